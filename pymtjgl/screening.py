"""Exact screening: the blocks over which the solution is block diagonal."""

from collections.abc import Iterator
from dataclasses import replace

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
        return np.zeros(p, int) if settings.blocks is None else settings.blocks
    labels = np.arange(p)
    for rows, columns in tiles(p, 768 if settings.screening == "fast" else 192):
        # Only a pair that joins two blocks can matter, and it must be above λ1 in some class.
        open_pairs = labels[rows, None] != labels[columns]
        if settings.blocks is not None:
            open_pairs &= settings.blocks[rows, None] == settings.blocks[columns]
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


def emptying_lambda1(classes: Classes, settings: Settings) -> float:
    """The smallest scalar λ1 at which no pair is linked."""
    found = 0.0
    for rows, columns in tiles(len(classes.features)):
        pulls = classes.tile(rows, columns) * settings.weights[:, None, None]
        strength = np.abs(pulls).max(0)
        if settings.blocks is not None:
            strength *= settings.blocks[rows, None] == settings.blocks[columns]
        a, b = np.nonzero((np.triu(strength, 1) if rows == columns else strength) > found)
        if not len(a):
            continue
        high, pulls = strength[a, b].max(), pulls[:, a, b]
        forbidden, lam2 = replace(settings, lambda1=0.0).lambdas(a + rows.start, b + columns.start)
        pulls, lam2 = pulls[:, forbidden == 0], lam2[forbidden == 0]
        # Bisect, keeping only the pairs that are still linked at the lower end.
        low, link = found, linked(settings, pulls, np.full(len(lam2), found), lam2)
        while link.any() and high - low > 1e-9 * high:
            pulls, lam2, middle = pulls[:, link], lam2[link], (low + high) / 2
            link = linked(settings, pulls, np.full(len(lam2), middle), lam2)
            low, high, link = (middle, high, link) if link.any() else (low, middle, ~link)
        found = float(high) if link.any() else found
    return found
