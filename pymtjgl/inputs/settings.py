"""Everything about a fit but its data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.archive import stored
from .._base.arrays import Array
from .._base.checks import check_choice, check_count, check_number, checked_flag
from .._base.errors import InputError, listing
from ..penalties import choose_penalty, verified
from ..penalties.base import Penalty
from .classes import Classes
from .sparse_lambda import SparseLambda
from .tables import as_table, square_matrix

ENDLESS = 1e100
"""Stands for an infinite lambda, and still gives zero when multiplied by zero."""

DEFAULT_TRUNCATE = 1e-5
"""R's default. So small a threshold is meant to clear rounding, and not to change the estimate."""

Lambda = float | Array | SparseLambda


@stored
@dataclass(frozen=True, eq=False)
class Settings:
    """The checked arguments of a fit; `JGL` describes them."""

    penalty: Penalty
    lambda1: Lambda
    lambda2: Lambda
    weights: Array
    penalize_diagonal: bool = False
    solver: str = "auto"
    rho: float = 1.0
    maxiter: int = 1000
    tol: float = 1e-5
    screening: str = "fast"
    truncate: float = DEFAULT_TRUNCATE
    blocks: Array | None = None
    """One integer per feature; no edge may join two different ones."""
    standardize: bool = False
    """Whether the lambdas act on each class's correlations. The estimate keeps the data's units."""
    adaptive: bool = False
    """Whether a second fit follows, with smaller lambdas on the pairs that the first found strong."""

    @property
    def target(self) -> float:
        """The largest certificate that counts as converged. R's stopping rule is held to a looser one."""
        return 10 * self.tol if self.solver == "auto" else self.tol**0.5

    def lambdas(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The finite lambdas that act on the entries at these positions."""
        lam1, lam2 = np.empty(rows.shape), np.empty(rows.shape)
        for own, lam in (lam1, self.lambda1), (lam2, self.lambda2):
            if isinstance(lam, float | int):
                own.fill(min(lam, ENDLESS))
            else:
                np.minimum(lam[rows, columns], ENDLESS, out=own)
        if not self.penalty.fuses and np.count_nonzero(barred := lam2 == ENDLESS):
            lam1[barred], lam2[barred] = ENDLESS, 0
        if not self.penalize_diagonal:
            on_diagonal = rows == columns
            lam1[on_diagonal] = 0
            if not self.penalty.fuses:
                lam2[on_diagonal] = 0
        return lam1, lam2


def checked_settings(classes: Classes, lambda1: Any, lambda2: Any = None, **options: Any) -> Settings:
    """Check a fit's arguments. A fit or a tuning can stand for the lambdas and the penalty."""
    if not holds_a_model(lambda1):
        return _checked_settings(classes, lambda1, lambda2, **options)
    if lambda2 is not None or options.pop("penalty", None) or options.pop("expo", None):
        raise InputError("a fit or a tuning brings its own penalty and lambdas, so give no others")
    return _checked_settings(classes, **_model(getattr(lambda1, "best", lambda1), classes) | options)


def holds_a_model(value: Any) -> bool:
    """Whether it is a fit or a tuning."""
    return isinstance(getattr(getattr(value, "best", value), "settings", None), Settings)


def _model(fit: Any, classes: Classes) -> dict[str, Any]:
    """The arguments that say which problem a fit solved, labelled so that they follow the names."""
    if getattr(fit, "beyond_settings", False):
        raise InputError(
            "a refit holds each class to its own edges, which no lambdas can express: "
            "pass the fit that it came from"
        )
    settings, features = fit.settings, fit.features
    lambda1, lambda2 = (_by_name(lam, features, classes) for lam in (settings.lambda1, settings.lambda2))
    weights: Any = settings.weights
    if (weights == 1).all():
        weights = "equal"
    elif set(fit.classes) == set(classes.names):
        weights = dict(zip(fit.classes, weights))
    blocks = None if settings.blocks is None else pd.Series(settings.blocks, features)
    names = "penalty", "penalize_diagonal", "standardize", "adaptive"
    model = {name: getattr(settings, name) for name in names}
    return model | {"lambda1": lambda1, "lambda2": lambda2, "weights": weights, "blocks": blocks}


def _by_name(lam: Lambda, features: pd.Index, classes: Classes) -> Any:
    """A lambda over `features`, in a form that finds the same features among those of the classes."""
    if not isinstance(lam, SparseLambda):
        return pd.DataFrame(lam, features, features) if np.ndim(lam) else lam
    pairs = classes.features.get_indexer(features)[lam.pairs]
    kept = (pairs >= 0).all(0)
    return SparseLambda.of(len(classes.features), lam.default, pairs[:, kept], lam.values[kept])


def _checked_settings(
    classes: Classes,
    lambda1: Any,
    lambda2: Any,
    *,
    penalty: Any = None,
    expo: Any = None,
    weights: Any = "equal",
    penalize_diagonal: Any = False,
    solver: str = "auto",
    rho: Any = None,
    maxiter: Any = 1000,
    tol: Any = 1e-5,
    screening: str = "fast",
    truncate: Any = DEFAULT_TRUNCATE,
    blocks: Any = None,
    standardize: Any = False,
    adaptive: Any = False,
    **unknown: Any,
) -> Settings:
    """Check a fit's arguments."""
    if unknown:
        raise InputError(f"there is no option {listing(unknown)} here; JGL's documentation lists the options")
    rho = 1 if rho is None else rho
    screening = "memory.efficient" if screening == "memory_efficient" else screening
    check_choice("solver", solver, ("auto", "admm"))
    check_choice("screening", screening, ("fast", "memory.efficient", "none"))
    check_number("rho", rho)
    check_number("tol", tol, below=1)
    if not (np.ndim(truncate) == 0 and truncate == 0):
        check_number("truncate, if not 0,", truncate, below=1 if solver == "auto" else np.inf)
    return Settings(
        verified(choose_penalty(penalty, expo), len(classes.names)),
        checked_lambda("lambda1", lambda1, classes.features),
        checked_lambda("lambda2", lambda2, classes.features),
        _weights(weights, classes),
        checked_flag("penalize_diagonal", penalize_diagonal),
        solver,
        float(rho),
        check_count("maxiter", maxiter, 0),
        float(tol),
        screening,
        float(truncate),
        None if blocks is None else checked_labels(blocks, classes.features, "blocks"),
        checked_flag("standardize", standardize),
        checked_flag("adaptive", adaptive),
    )


def checked_lambda(name: str, value: Any, features: pd.Index) -> Lambda:
    """A number, or a symmetric matrix in the features' order; never negative."""
    if value is None:
        raise InputError(f"{name} is required: give a number or a p x p matrix, or let tune() choose it")
    if isinstance(value, SparseLambda) and value.size == len(features):
        return value
    checked: float | Array
    if type(value) is float:
        checked = value
    elif np.ndim(value) == 2:
        checked = square_matrix(as_table(value, name), features, name, infinite=True)
    elif np.size(value) == 1 and np.asarray(value).dtype.kind in "iuf":
        checked = float(np.asarray(value).item())
    else:
        hint = "; to try several values, use tune()" if np.size(value) > 1 else f", not {value!r}"
        raise InputError(f"{name} must be a number or a p x p matrix{hint}")
    if not (least := checked if isinstance(checked, float) else checked.min()) >= 0:
        raise InputError(f"{name} must be zero or positive, but holds {least}")
    return checked


def _weights(weights: Any, classes: Classes) -> Array:
    K = len(classes.names)
    if isinstance(weights, str):
        weights = "sample.size" if weights == "sample_size" else weights
        check_choice("weights, if not numbers,", weights, ("equal", "sample.size"))
        return np.ones(K) if weights == "equal" else classes.sizes / classes.sizes.sum()
    listed = weights
    if isinstance(weights, Mapping) or isinstance(weights, pd.Series) and weights.index.dtype.kind != "i":
        named = {str(name): weight for name, weight in weights.items()}
        listed = [named.get(name) for name in classes.names] if len(named) == K else []
    values = np.atleast_1d(listed)
    if values.shape != (K,) or values.dtype.kind not in "iuf" or not ((values > 0) & (values < np.inf)).all():
        raise InputError(
            f"weights must be one positive number for each of {listing(classes.names)}, not {weights!r}"
        )
    return values.astype(float)


def checked_labels(labels: Any, features: pd.Index | None = None, what: str = "labels") -> Array:
    """Labels of any kind, as 0, 1, … by first appearance. A Series or dict is matched by name."""
    if isinstance(labels, str | set) or not hasattr(labels, "__len__") or getattr(labels, "ndim", 1) != 1:
        raise InputError(f"{what} must be a sequence with one block label per feature")
    series = pd.Series(labels if isinstance(labels, pd.Series | Mapping) else list(labels))
    if features is not None:
        if len(series) != len(features):
            raise InputError(f"there are {len(series)} {what} for {len(features)} features: give one each")
        if not series.index.equals(pd.RangeIndex(len(series))):
            series = series.rename(str)
            if len(lacking := features.difference(series.index)):
                raise InputError(f"{what} lacks the features {listing(lacking)}: name them, or pass an array")
            series = series[features]
    if not len(series) or series.isna().any() or not series.map(np.isscalar).to_numpy(bool).all():
        raise InputError(f"{what} must hold one number or name per feature, with none missing")
    return pd.factorize(series)[0]
