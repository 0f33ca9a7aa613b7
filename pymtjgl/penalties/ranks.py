"""Sorting each entry's classes, and working on as many entries at a time as the processor's cache holds."""

from collections.abc import Callable

import numpy as np

from .._base.arrays import Array

CACHED_BYTES = 2**18
"""A few arrays of this size fit in a level 2 cache, which a prox with many passes over them needs."""


def in_chunks(function: Callable[[Array, Array], Array], a: Array, lam: Array) -> Array:
    """`function(a, lam)`, computed on a few columns at a time."""
    width = max(CACHED_BYTES // (len(a) * a.itemsize), 1)
    if a.shape[1] <= width:
        return function(a, lam)
    parts = (slice(start, start + width) for start in range(0, a.shape[1], width))
    return np.hstack([function(np.ascontiguousarray(a[:, part]), lam[part]) for part in parts])


def sort_classes(a: Array) -> tuple[Array, Array]:
    """Each column in ascending order, and the flat position there of each value of `a`.

    Counting comparisons works on whole rows, which is faster than NumPy's argsort of each short column.
    """
    K, m = a.shape
    counter = np.min_scalar_type(K)
    ranks = np.empty((K, m), counter)
    ranks[:] = np.arange(K, dtype=counter)[:, None]
    for gap in range(1, K):
        inverted = (a[:-gap] > a[gap:]).view(np.uint8)
        ranks[:-gap] += inverted
        ranks[gap:] -= inverted
    positions = np.multiply(ranks, m, dtype=np.intp)
    positions += np.arange(m)
    ascending = np.empty(a.size, a.dtype)
    ascending[positions] = a
    return ascending.reshape(K, m), positions
