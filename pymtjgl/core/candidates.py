"""The pairs whose covariance exceeds λ1 in some class, found tile by tile. No other pair can be linked."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .._base.arrays import Array
from .._base.progress import progress
from ..inputs.classes import KEPT_FEATURES, Classes
from ..inputs.sparse_lambda import SparseLambda
from .stack import MOST_ENTRIES, Stack

TILE = 512
SMALL_TILE = 192
"""The side of a tile under screening="memory.efficient"."""

STRONG_PER_FEATURE = 200
"""About this many covariances per feature are remembered. A sparse fit seldom reaches past them."""


class Candidates(NamedTuple):
    """Pairs of positions a < b."""

    a: Array
    b: Array
    pulls: Array
    """Their (K, m) weighted covariances."""

    def only(self, chosen: Array) -> Candidates:
        """Those that a mask marks."""
        at = np.flatnonzero(chosen)
        return Candidates(self.a.take(at), self.b.take(at), self.pulls.take(at, 1))

    def above(self, floor: Any) -> Candidates:
        """Those that reach the lowest value of `floor` in some class."""
        return self.only(np.abs(self.pulls).max(0) >= np.min(floor))

    @staticmethod
    def joined(parts: Sequence[Candidates]) -> Candidates:
        """One after the other."""
        if len(filled := [part for part in parts if len(part.a)]) == 1:
            return filled[0]
        return Candidates(*(np.concatenate(field, axis=-1) for field in zip(*parts)))


def tiles(p: int, size: int = TILE) -> Iterator[tuple[slice, slice]]:
    """Square pieces that cover the upper triangle, so that no p x p matrix is needed."""
    for top in range(0, p, size):
        for left in range(top, p, size):
            yield slice(top, top + size), slice(left, left + size)


def masked_tiles(stack: Stack) -> Iterator[tuple[Any, Any, Array]]:
    """Rows and columns of the covariances, with a mask, that cover once each pair that may be an edge."""
    settings, order = stack.settings, np.arange(stack.p)
    if isinstance(settings.lambda1, SparseLambda) and settings.lambda1.default == np.inf:
        return
    if (blocks := settings.blocks) is not None:
        # In this order a block's pairs lie near the diagonal, and most tiles have none.
        order = np.argsort(blocks, kind="stable")
        order = order[np.bincount(blocks)[blocks[order]] > 1]
    everywhere = list(tiles(len(order), SMALL_TILE if settings.screening == "memory.efficient" else TILE))
    bar = progress(f"Screening {stack.p:,} features", len(everywhere))
    with bar if len(everywhere) > 1 else nullcontext(lambda: None) as tick:
        for rows, columns in everywhere:
            a, b = order[rows], order[columns]
            mask = a[:, None] < b if rows == columns else np.ones((1, 1), bool)
            if blocks is None:
                yield rows, columns, mask
            elif blocks[a[-1]] >= blocks[b[0]]:
                yield a, b, mask & (blocks[a, None] == blocks[b])
            tick()


def exceeds(covariances: Array, weights: Array, floor: Any) -> Array:
    """Where the weighted covariance is above `floor` in some class, erring towards yes."""
    above = np.zeros(covariances.shape[1:], bool)
    for own, weight in zip(covariances, weights):
        above |= np.abs(own) > floor / weight * (1 - 1e-15)
    return above


def in_tile(stack: Stack, rows: Any, columns: Any, mask: Array, floor: Any) -> Candidates:
    """The masked pairs of a tile whose weighted covariance is above `floor` in some class."""
    tile, weights = stack.tile(rows, columns), stack.settings.weights
    above = exceeds(tile, weights, floor)
    if mask.size > 1 or not mask.item():
        above &= mask
    at, own = above.ravel().nonzero()[0], np.arange(stack.count * stack.p).reshape(stack.count, -1)
    pulls = tile.reshape(len(tile), -1).take(at, 1) * weights[:, None]
    # Rows and columns are counted on through all the jobs. This is quicker than `unravel_index`.
    height, width = above.shape[1:]
    row = at // width
    column = at - (row - row // height) * width
    return Candidates(own[:, rows].take(row), own[:, columns].take(column), pulls)


def listed(stack: Stack) -> Candidates:
    """The pairs at which a sparse λ1 is below its default, which is the floor of the tiles."""
    lambda1, blocks = stack.settings.lambda1, stack.settings.blocks
    if not isinstance(lambda1, SparseLambda):
        return Candidates(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((len(stack.variances), 0)))
    a, b = lambda1.pairs
    wanted = (a != b) & (lambda1.values < lambda1.default) & (blocks is None or blocks[a] == blocks[b])
    return at_pairs(stack, a[wanted], b[wanted])


def at_pairs(stack: Stack, a: Array, b: Array) -> Candidates:
    """Scattered pairs of one job, with their covariances."""
    classes, pairs = stack.classes[0], np.column_stack([a, b])
    chunks = np.array_split(pairs, len(a) * int(classes.sizes.max()) // MOST_ENTRIES + 1)
    covariances = np.hstack([classes.blocks(chunk)[..., 0, 1] for chunk in chunks])
    return Candidates(a, b, np.ascontiguousarray(covariances) * stack.settings.weights[:, None])


_remembered: WeakKeyDictionary[Classes, tuple[bytes, float, Candidates | None]] = WeakKeyDictionary()


def strongest(stack: Stack, needed: Any = np.inf) -> tuple[float, Candidates] | None:
    """A floor no higher than `needed`, and every pair above it; None if they are not worth keeping.

    A genome's covariances are too many to keep, and a tuning screens them dozens of times. So the
    strongest pairs of the latest data are remembered for as long as those data exist.
    """
    classes, settings = stack.classes[0], stack.settings
    if stack.p <= KEPT_FEATURES or settings.screening != "fast" or settings.blocks is not None:
        return None
    if isinstance(settings.lambda1, SparseLambda) and settings.lambda1.default == np.inf:
        return None
    wanted, key = STRONG_PER_FEATURE * stack.p // len(settings.weights), settings.weights.tobytes()
    known_key, floor, found = _remembered.get(classes, (None, 0.0, None))
    if known_key != key:
        # Two interleaved samples of the features tell roughly which floor leaves that many pairs.
        step = stack.p // TILE
        sample = np.abs(classes.tile(slice(0, None, step), slice(step // 2, None, step)))
        share = min(1, 2 * wanted / stack.p**2)
        floor = float(np.quantile((sample * settings.weights[:, None, None]).max(0), 1 - share))
        if floor > np.min(needed):
            return None
        found = _all_above(stack, floor, 3 * wanted)
        _remembered.clear()
        _remembered[classes] = key, floor, found
    return (floor, found) if found is not None and floor <= np.min(needed) else None


def _all_above(stack: Stack, floor: float, most: int) -> Candidates | None:
    parts = []
    for rows, columns, mask in masked_tiles(stack):
        parts.append(in_tile(stack, rows, columns, mask, floor))
        if (most := most - len(parts[-1].a)) < 0:
            return None
    return Candidates.joined(parts)
