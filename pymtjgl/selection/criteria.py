"""What a grid point is scored by."""

from collections.abc import Iterable

import numpy as np

from .._base.arrays import Array
from ..inputs.classes import Classes
from ..inputs.resampling import Draw
from ..results.fit import Fit
from ..results.network import Network


def held_out_loss(fit: Fit, classes: Classes, training: Draw) -> float:
    """Σ [(x - mean)ᵀ Θ_k (x - mean) - log det Θ_k] over the rows left out, about the training mean."""
    total = 0.0
    for theta, loss, x, rows in zip(fit.to_scipy(), fit.loss, classes.values, training):
        centred = (x - x[rows].mean(0)).T
        distances = (centred * (theta @ centred)).sum(0)
        # A column that the fold made constant was fitted with its variance in the full data.
        filled = theta.diagonal() @ np.where(np.ptp(x[rows], axis=0) == 0, x.var(0), 0)
        log_det = distances[rows].mean() + filled - loss
        total += float((np.delete(distances, rows) - log_det).sum())
    return total


def edge_keys(network: Network) -> Array:
    """One integer for each edge of each class."""
    k, at = np.nonzero(network.values)
    return network.pair_keys[at] * len(network.classes) + k


def instability(edges: Iterable[Array], count: int, possible: int) -> float:
    """The mean of 2f(1 - f) over possible edges, where f is the share of the draws that have the edge."""
    shares = np.unique(np.concatenate(list(edges)), return_counts=True)[1] / count
    return float((2 * shares * (1 - shares)).sum() / max(possible, 1))
