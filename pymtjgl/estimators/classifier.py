"""The joint graphical lasso as a scikit-learn classifier."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.errors import InputError, listing
from .._base.optional import optional
from ..core.fit import fit
from ..inputs.classes import as_classes
from ..inputs.settings import checked_settings
from ..results.fit import warn_unless_converged

base: Any = optional("sklearn.base", "sklearn")
validation = optional("sklearn.utils.validation", "sklearn")
multiclass = optional("sklearn.utils.multiclass", "sklearn")


class JointGraphicalLasso(base.ClassifierMixin, base.BaseEstimator):
    """Quadratic discriminant analysis with jointly estimated sparse precision matrices.

    `score` is the accuracy, as for any classifier. To select by held-out likelihood instead, pass
    `scoring=JointGraphicalLasso.log_likelihood`.

    Parameters
    ----------
    penalty : str or Penalty, optional
        Fused, unless `expo` is given.
    expo : str or float, optional
        Selects the power family, as in `mtJGL`.
    lambda1, lambda2, weights, penalize_diagonal, maxiter, tol
        As in `JGL`.

    Attributes
    ----------
    classes_ : (K,) array
    priors_ : (K,) array
        Each class's share of the samples.
    means_ : (K, p) array
    precision_ : (K, p, p) array
        Built when asked for.
    fit_ : Fit
        With the edges, plots and certificate.
    """

    def __init__(
        self,
        penalty: Any = None,
        expo: Any = None,
        lambda1: Any = 0.1,
        lambda2: Any = 0.05,
        weights: Any = "equal",
        penalize_diagonal: bool = False,
        maxiter: int = 1000,
        tol: float = 1e-5,
    ) -> None:
        self.penalty = penalty
        self.expo = expo
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.weights = weights
        self.penalize_diagonal = penalize_diagonal
        self.maxiter = maxiter
        self.tol = tol

    def fit(self, X: Any, y: Any) -> JointGraphicalLasso:
        """Fit one network for each class in `y`, from samples by features `X`."""
        X, y = validation.validate_data(self, X, y, dtype=float)
        multiclass.check_classification_targets(y)
        classes = np.unique(y)
        names = getattr(self, "feature_names_in_", None)
        Y = {label: pd.DataFrame(X[y == label], columns=names) for label in classes}
        checked = as_classes(Y)
        self.fit_ = fit(checked, checked_settings(checked, **self.get_params()))
        warn_unless_converged(self.fit_)
        self.classes_, self.priors_ = classes, self.fit_.sizes / len(X)
        self.means_ = np.array([table.mean() for table in Y.values()])
        return self

    @property
    def precision_(self) -> Array:
        validation.check_is_fitted(self)
        return self.fit_.to_numpy()

    def _log_densities(self, X: Any) -> Array:
        """(n, K) Gaussian log densities."""
        validation.check_is_fitted(self)
        X = validation.validate_data(self, X, dtype=float, reset=False)
        densities = []
        for mean, theta in zip(self.means_, self.fit_.to_scipy()):
            centred = X - mean
            log_det = np.log(
                np.abs(scipy.sparse.linalg.splu(scipy.sparse.csc_matrix(theta)).U.diagonal())
            ).sum()
            densities.append(log_det - np.einsum("ij,ij->i", centred @ theta, centred))
        return (np.transpose(densities) - X.shape[1] * np.log(2 * np.pi)) / 2

    def predict_log_proba(self, X: Any) -> Array:
        """The log of each class's posterior probability, (n, K)."""
        return scipy.special.log_softmax(self._log_densities(X) + np.log(self.priors_), axis=1)

    def predict_proba(self, X: Any) -> Array:
        """Each class's posterior probability, (n, K)."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Array:
        """The most probable class of each sample."""
        best = self.predict_log_proba(X).argmax(1)
        return self.classes_[best]

    def log_likelihood(self, X: Any, y: Any) -> float:
        """The mean log density of the samples, each under its own class.

        As a scorer it also takes a `Pipeline` that ends in this estimator.
        """
        model: Any = self
        while isinstance(model, optional("sklearn.pipeline", "sklearn").Pipeline):
            X, model = model[:-1].transform(X) if len(model) > 1 else X, model[-1]
        densities, y = model._log_densities(X), validation.column_or_1d(y)
        validation.check_consistent_length(densities, y)
        own = pd.Index(model.classes_).get_indexer(y)
        if (own < 0).any():
            raise InputError(f"y has classes that were not fitted: {listing(np.unique(y[own < 0]))}")
        return float(densities[np.arange(len(y)), own].mean())
