"""Estimators that solve one small problem per feature, and then make the result symmetric.

Each problem is solved on a working set of features, which grows until the optimality conditions hold for
all of them. Neither estimate need be positive definite.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .errors import InputError, NoMinimiserError, check_choice, check_number, listing
from .inputs import Classes, varying_classes
from .linalg import Array
from .memory import check_room
from .network import Network, from_matrices
from .parallel import parallel_map

BYTES_PER_ENTRY = 50
"""Peak memory, divided by K p²."""


def neighborhood_selection(Y: Any, lambda1: float, *, rule: str = "or") -> Network:
    """Regress each feature on all others by the lasso (Meinshausen and Bühlmann, 2006), class by class.

    Feature j's coefficients minimise ‖x_j - X β‖² / n + `lambda1` ‖β‖₁ on centred data. R's
    `glasso(approx=TRUE)` halves the first term, so its `rho` is `lambda1 / 2`.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    lambda1 : float
    rule : {"or", "and"}
        Whether an edge needs one of its two regressions to select it, or both.

    Returns
    -------
    Network
        θ_jj is 1 / (S_jj - S_j · β), and θ_aj is the mean of -β_a θ_jj and its mirror image.
    """
    check_number("lambda1", lambda1)
    check_choice("rule", rule, ("or", "and"))
    classes = _checked_classes(Y)
    thetas = classes.covariances()
    for name, theta, deviations in zip(classes.names, thetas, np.sqrt(classes.variances)):
        correlations = theta / np.outer(deviations, deviations)
        factor = _square_root(correlations, name)
        for j, deviation in enumerate(deviations):
            beta = _lasso(correlations, factor, j, lambda1 / 2 / deviations / deviation)
            unexplained = max(1 - beta @ correlations[j], np.finfo(float).eps)
            beta[j] = -1
            theta[j] = -beta / unexplained / deviations / deviation
    mirrored = thetas.swapaxes(1, 2)
    kept = (thetas != 0) & (mirrored != 0) | (rule == "or")
    return from_matrices(classes.names, classes.features, (thetas + mirrored) / 2 * kept)


def _square_root(correlations: Array, name: str) -> Array:
    """Rows, one per feature and as short as the rank allows, whose inner products are the correlations."""
    values, vectors = scipy.linalg.eigh(correlations)
    if values[0] < -1e-10 * values[-1]:
        raise NoMinimiserError(f"the covariance of class {name!r} is indefinite: use JGL, which can allow it")
    kept = values > 1e-14 * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])


def _lasso(correlations: Array, factor: Array, j: int, lam: Array) -> Array:
    """The lasso's dual is a least-distance problem, which nonnegative least squares solves exactly."""
    beta, working = np.zeros(len(lam)), np.zeros(0, int)
    while True:
        excess = np.abs(correlations[j] - beta[working] @ correlations[working]) / lam - 1
        excess[j] = 0
        if len(grown := _grown(working, excess)) == len(working):
            return beta
        working = grown
        pulls = correlations[j, working]
        heights = np.append(pulls - lam[working], -pulls - lam[working])
        system = np.vstack([np.vstack([factor[working], -factor[working]]).T, heights])
        unit = np.append(np.zeros(factor.shape[1]), 1)
        parts = scipy.optimize.nnls(system, unit, maxiter=30 * len(heights))[0]
        beta[working] = np.subtract(*np.split(parts / (1 - heights @ parts), 2))


def _grown(working: Array, excess: Array) -> Array:
    """The working set, with the features outside it that break the optimality conditions most."""
    faulty = np.setdiff1d(np.flatnonzero(excess > 1e-9), working)
    return np.append(working, faulty[np.argsort(-excess[faulty])[: max(20, len(working))]])


@dataclass(frozen=True, eq=False, repr=False)
class CommonPlusUnique(Network):
    """Precision matrices as a part that the classes share, plus parts that sum to zero."""

    @property
    def common(self) -> pd.DataFrame:
        """The mean of the classes' matrices, as a DataFrame."""
        return sum(self.theta) / len(self.classes)

    @property
    def unique(self) -> list[pd.DataFrame]:
        """Each class's matrix less the common one; exactly zero where the classes agree."""
        differs = np.ptp(self.to_numpy(), axis=0) > 0
        return [(theta - self.common).where(differs, 0) for theta in self.theta]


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
    classes = _checked_classes(Y)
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
        if len(grown := _grown(working, np.maximum(misfit.max(0), gain) - 1)) == len(working):
            column = np.zeros((K, p))
            column[:, working] = solved[0]
            return column
        working = grown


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


def _checked_classes(Y: Any) -> Classes:
    classes = varying_classes(Y)
    K, p = classes.variances.shape
    check_room(p, BYTES_PER_ENTRY * K, ", or use JGL, which screens them")
    return classes
