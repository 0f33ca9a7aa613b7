"""Exact screening: the blocks over which the solution is block diagonal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.graphs import component_labels
from ..inputs.classes import Classes
from ..inputs.settings import Settings


def tiles(p: int, size: int = 768) -> Iterator[tuple[slice, slice]]:
    """Square pieces that cover the upper triangle, so that no p x p matrix is needed."""
    for top in range(0, p, size):
        for left in range(top, p, size):
            yield slice(top, top + size), slice(left, left + size)


def linked(settings: Settings, pulls: Array, lam1: Array, lam2: Array) -> Array:
    """Whether pairs with these (K, m) weighted covariances are linked: their unit-step prox is not zero."""
    if not settings.penalty.convex:
        return settings.penalty.live(pulls, lam1, lam2)
    return np.any(settings.penalty.prox(pulls, lam1, lam2), axis=0)


def _pieces(classes: Classes, settings: Settings) -> Iterator[tuple[Any, Any, Array]]:
    """Rows and columns of the covariances, with a mask, that cover once each pair that may be an edge."""
    blocks, size = settings.blocks, 768 if settings.screening == "fast" else 192
    order = np.arange(len(classes.features))
    if blocks is not None:
        # In this order a block's pairs lie near the diagonal, and most tiles have none.
        order = np.argsort(blocks, kind="stable")
        order = order[np.bincount(blocks)[blocks[order]] > 1]
    for rows, columns in tiles(len(order), size):
        a, b = order[rows], order[columns]
        mask = a[:, None] < b if rows == columns else np.ones((1, 1), bool)
        if blocks is None:
            yield rows, columns, mask
        elif blocks[a[-1]] >= blocks[b[0]]:
            yield a, b, mask & (blocks[a, None] == blocks[b])


def _candidates(
    classes: Classes, settings: Settings, rows: Any, columns: Any, mask: Array, floor: Any
) -> tuple[Array, Array, Array]:
    """The masked pairs whose weighted covariance is above `floor` in some class, and those covariances."""
    tile = classes.tile(rows, columns)
    above = np.zeros(tile.shape[1:], bool)
    for covariances, weight in zip(tile, settings.weights):
        above |= np.abs(covariances) > floor / weight * (1 - 1e-15)
    a, b = np.divmod(np.flatnonzero(mask & above), tile.shape[2])
    everyone = np.arange(len(classes.features))
    return everyone[rows][a], everyone[columns][b], tile[:, a, b] * settings.weights[:, None]


def screen(classes: Classes, settings: Settings) -> Array:
    """Each feature's block, numbered from 0."""
    p = len(classes.features)
    if settings.screening == "none":
        return np.zeros(p, int) if settings.blocks is None else settings.blocks
    labels = np.arange(p, dtype=np.int32)
    for rows, columns, mask in _pieces(classes, settings):
        # Only a pair that would join two blocks can matter.
        mask = mask & (labels[rows, None] != labels[columns])
        if not mask.any():
            continue
        floor = (
            settings.lambda1[rows][:, columns]
            if isinstance(settings.lambda1, np.ndarray)
            else settings.lambda1
        )
        a, b, pulls = _candidates(classes, settings, rows, columns, mask, floor)
        link = linked(settings, pulls, *settings.lambdas(a, b))
        if link.any():
            merged = component_labels(labels.max() + 1, labels[a[link]], labels[b[link]])
            labels = merged.astype(np.int32)[labels]
    return labels


def emptying_lambda1(classes: Classes, settings: Settings) -> float:
    """The smallest scalar λ1 at which no pair is linked."""
    found = 0.0
    for rows, columns, mask in _pieces(classes, settings):
        a, b, pulls = _candidates(classes, settings, rows, columns, mask, found)
        forbidden, lam2 = replace(settings, lambda1=0.0).lambdas(a, b)
        link = (forbidden == 0) & linked(settings, pulls, np.full(len(a), found), lam2)
        # Bisect, keeping only the pairs that are still linked at the lower end.
        low, high = found, float(np.abs(pulls[:, link]).max(initial=found))
        smallest_gap = 1e-9 * high
        while high - low > smallest_gap:
            pulls, lam2, middle = pulls[:, link], lam2[link], (low + high) / 2
            link = linked(settings, pulls, np.full(len(lam2), middle), lam2)
            low, high, link = (middle, high, link) if link.any() else (low, middle, ~link)
        found = high
    return found
