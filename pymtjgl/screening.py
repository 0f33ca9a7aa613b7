"""Exact screening: the blocks over which the solution is block diagonal."""

from collections.abc import Iterator

import numpy as np

from .inputs import Classes, Settings
from .linalg import Array
from .network import component_labels


def tiles(p: int, size: int = 768) -> Iterator[tuple[slice, slice]]:
    """Square pieces that cover the upper triangle, so that no p x p matrix is needed."""
    for top in range(0, p, size):
        for left in range(top, p, size):
            yield slice(top, top + size), slice(left, left + size)


def linked(settings: Settings, pulls: Array, lam1: Array, lam2: Array) -> Array:
    """Whether pairs with these (K, m) weighted covariances are linked: their unit-step prox is not zero."""
    if not settings.penalty.convex:
        return (np.abs(pulls) > lam1).any(0)
    return settings.penalty.prox(pulls, lam1, lam2).any(0)


def screen(classes: Classes, settings: Settings) -> Array:
    """Each feature's block, numbered from 0."""
    p = len(classes.features)
    if settings.screening == "none":
        return np.zeros(p, int)
    labels = np.arange(p)
    for rows, columns in tiles(p, 768 if settings.screening == "fast" else 192):
        # Only a pair that joins two blocks can matter, and it must be above λ1 in some class.
        open_pairs = labels[rows, None] != labels[columns]
        if not open_pairs.any():
            continue
        tile = classes.tile(rows, columns)
        lambda1 = settings.lambda1[rows, columns] if isinstance(settings.lambda1, np.ndarray) else settings.lambda1
        open_pairs &= np.any([np.abs(s) * w > lambda1 for s, w in zip(tile, settings.weights)], axis=0)
        a, b = np.nonzero(np.triu(open_pairs) if rows == columns else open_pairs)
        if not len(a):
            continue
        pulls = tile[:, a, b] * settings.weights[:, None]
        a, b = a + rows.start, b + columns.start
        link = linked(settings, pulls, *settings.lambdas(a, b))
        labels = component_labels(labels.max() + 1, labels[a[link]], labels[b[link]])[labels]
    return labels


def largest_covariance(classes: Classes, weights: Array) -> float:
    """max w_k |S_k,ab| over pairs: at this λ1 every penalty gives an empty graph."""
    largest = 0.0
    for rows, columns in tiles(len(classes.features)):
        sizes = np.abs(classes.tile(rows, columns))
        if rows == columns:
            np.einsum("kii->ki", sizes)[:] = 0
        largest = max(largest, float((sizes.max((1, 2)) * weights).max()))
    return largest
