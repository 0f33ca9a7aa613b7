"""Neighbourhood selection (Meinshausen and Bühlmann, 2006): one lasso per feature."""

from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.checks import check_choice, check_number
from .._base.errors import NoMinimiserError
from ..results.conversion import from_matrices
from ..results.network import Network
from .working_set import checked_classes, grown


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
    classes = checked_classes(Y)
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
        if len(larger := grown(working, excess)) == len(working):
            return beta
        working = larger
        pulls = correlations[j, working]
        heights = np.append(pulls - lam[working], -pulls - lam[working])
        system = np.vstack([np.vstack([factor[working], -factor[working]]).T, heights])
        unit = np.append(np.zeros(factor.shape[1]), 1)
        parts = scipy.optimize.nnls(system, unit, maxiter=30 * len(heights))[0]
        beta[working] = np.subtract(*np.split(parts / (1 - heights @ parts), 2))
