"""The common-plus-unique estimator of Lee and Liu (2015): one linear programme per column."""

import warnings
from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.checks import check_number
from .._base.errors import InputError, NoMinimiserError, listing
from .._base.parallel import parallel_map
from ..results.common_plus_unique import CommonPlusUnique
from ..results.conversion import from_matrices
from .working_set import checked_classes, grown


def common_plus_unique(
    Y: Any,
    lambda1: float,
    lambda2: float | None = None,
    *,
    nu: float | None = None,
    n_jobs: int | None = None,
) -> CommonPlusUnique:
    """Estimate Θ_k = M + R_k with Σ_k R_k = 0, by the linear programme of Lee and Liu (2015).

    It minimises ‖M‖₁ + `nu` Σ_k ‖R_k‖₁, column by column. Of the two estimates of each pair, the one that
    is smaller over all classes is kept. With one class this is CLIME.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    lambda1 : float
        The bound on the mean of S_k Θ_k - I over the classes, entry by entry; the thesis's η1. Below 1.
    lambda2 : float, optional
        The bound in each class, η2. At least `lambda1`, which is its default.
    nu : float, optional
        The cost of the unique parts; 1 / √K by default.
    n_jobs : int, optional

    Returns
    -------
    CommonPlusUnique
        A `Network` with `common` and `unique`.
    """
    classes = checked_classes(Y)
    lambda2 = lambda1 if lambda2 is None else lambda2
    nu = len(classes.names) ** -0.5 if nu is None else nu
    check_number("lambda1", lambda1, below=1)
    check_number("lambda2", lambda2)
    check_number("nu", nu)
    if lambda2 < lambda1:
        raise InputError(
            "lambda2 bounds each class and lambda1 their mean, so lambda2 must be at least lambda1"
        )
    deviations = np.sqrt(classes.variances.mean(0))
    units = np.outer(deviations, deviations)
    shared = classes.covariances() / units, deviations, lambda1, lambda2, nu, classes.features
    columns = parallel_map(_column, shared, range(len(units)), n_jobs=n_jobs, description="Solving columns")
    thetas = np.stack(columns, axis=2) / units
    sizes = np.abs(thetas).sum(0)
    smaller = np.triu(np.where(sizes <= sizes.T, thetas, thetas.swapaxes(1, 2)))
    network = from_matrices(classes.names, classes.features, smaller)
    if (faulty := (network.diagonal <= 0).any(0)).any():
        warnings.warn(
            f"the diagonal is not positive at {listing(classes.features[faulty])}, so partial correlations "
            "are undefined there: lower the lambdas, or standardise the features",
            stacklevel=2,
        )
    return CommonPlusUnique(
        network.classes, network.features, network.diagonal, network.pairs, network.values
    )


def _column(shared: tuple[Array, Array, float, float, float, Any], j: int) -> Array:
    """Column j of every class, (K, p), in units in which the variances are near 1."""
    covariances, deviations, lambda1, lambda2, nu, features = shared
    K, p = covariances.shape[:2]
    # In these units, each feature's bounds and costs carry this weight.
    weights, unit, working = deviations[j] / deviations, np.arange(p) == j, np.array([j])
    bounds = np.outer([lambda1] + [lambda2] * K, weights)
    while True:
        rows = covariances[:, working]
        solved = _programme(rows[:, :, working], bounds[:, working], weights[working], nu)
        if solved is None and len(working) == p:
            raise NoMinimiserError(
                f"no column for {features[j]!r} meets the constraints, as a covariance is singular or nearly "
                "so: raise lambda1 and lambda2"
            )
        if solved is None:
            working = np.append(working, np.setdiff1d(np.arange(p), working))
            continue
        fitted, pulls = np.einsum("ckw,kwp->ckp", solved, rows)
        misfit = np.abs(np.vstack([fitted.mean(0), fitted]) - unit) / bounds
        gain = np.maximum(np.abs(pulls.sum(0)), np.ptp(pulls, axis=0) / (2 * nu)) / weights
        if len(larger := grown(working, np.maximum(misfit.max(0), gain) - 1)) == len(working):
            column = np.zeros((K, p))
            column[:, working] = solved[0]
            return column
        working = larger


def _programme(covariances: Array, bounds: Array, weights: Array, nu: float) -> Array | None:
    """The first feature's (K, m) columns, stacked on each class's multipliers; None if infeasible."""
    K, m = covariances.shape[:2]
    # The unknowns are M and each R_k, split into positive and negative parts.
    by_class = np.hstack([np.vstack(list(covariances)), scipy.linalg.block_diag(*covariances)])
    product = np.vstack([by_class.reshape(K, m, -1).mean(0), by_class])
    sums, unit = np.kron([0] + [1] * K, np.eye(m)), np.tile(np.arange(m) == 0, K + 1)
    result = scipy.optimize.linprog(
        np.tile(np.kron([1] + [nu] * K, weights), 2),
        np.block([[product, -product], [-product, product]]),
        np.append(bounds.ravel() + unit, bounds.ravel() - unit),
        np.hstack([sums, -sums]),
        np.zeros(m),
        options={"presolve": False},
    )
    if not result.success:
        return None
    parts, multipliers = (np.subtract(*v.reshape(2, K + 1, m)) for v in (result.x, result.ineqlin.marginals))
    parts[np.abs(parts) < 1e-10] = 0
    columns = parts[0] + parts[1:]
    columns[np.abs(columns) < 1e-10] = 0
    return np.array([columns, multipliers[0] / K + multipliers[1:]])
