"""Draws of rows. All are made before any work is shared out, so they depend on the seed alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..errors import InputError, check_count
from ..inputs import Classes
from ..linalg import Array
from ..network import Network
from ..result import Fit

Draw = tuple[Array, ...]
"""Row positions, one array per class."""


def generator(seed: Any) -> np.random.Generator:
    """The random generator for a user's seed."""
    return np.random.default_rng(None if seed is None else check_count("seed", seed, 0))


def drawn(classes: Classes, draw: Draw) -> tuple[Classes, int]:
    """The classes on those rows, and how many columns that made constant."""
    return classes.resampled([x[rows] for x, rows in zip(classes.values, draw)])


def folds(classes: Classes, count: Any, rng: np.random.Generator) -> list[Draw]:
    """The training rows of each fold, cut within each class."""
    count = check_count("folds", count, 2)
    _check_sizes(classes, f"{count}-fold cross-validation", max(count, 4))
    fold_of = [rng.permutation(n) % count for n in classes.sizes]
    return [tuple(np.flatnonzero(own != fold) for own in fold_of) for fold in range(count)]


def subsamples(classes: Classes, count: Any, rng: np.random.Generator) -> list[Draw]:
    """Rows without replacement: 80% of a class, or 10√n where that is fewer, as is usual for StARS."""
    _check_sizes(classes, "subsampling", 3)
    sizes = [(n, int(min(0.8 * n, 10 * n**0.5))) for n in classes.sizes]
    return [
        tuple(np.sort(rng.choice(n, size, replace=False)) for n, size in sizes)
        for _ in range(check_count("resamples", count, 2))
    ]


def _check_sizes(classes: Classes, purpose: str, least: int) -> None:
    for name, x in zip(classes.names, classes.samples(purpose)):
        if len(x) < least:
            raise InputError(
                f"{purpose} needs at least {least} samples per class, but class {name!r} has {len(x)}"
            )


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
