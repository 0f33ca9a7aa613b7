"""Connected components, and the members of each."""

import numpy as np

from .arrays import Array


def component_labels(p: int, first: Array, second: Array) -> Array:
    """The connected component of each of p nodes, numbered from 0 by lowest member."""
    # SciPy's csgraph spends longer on checking its input than a small fit can afford. Here each component
    # joins its lowest neighbour, which halves their number every two rounds at worst.
    nodes, lowest = np.arange(p), np.arange(p)
    while len(apart := (first != second).nonzero()[0]):
        first, second = first[apart], second[apart]
        np.minimum.at(lowest, np.maximum(first, second), np.minimum(first, second))
        while ((further := lowest[lowest]) != lowest).any():
            lowest = further
        first, second = lowest[first], lowest[second]
    return ((lowest == nodes).cumsum() - 1)[lowest]


def groups(labels: Array) -> list[Array]:
    """The positions that carry each of the labels 0, 1, …"""
    order, ends = np.argsort(labels, kind="stable"), np.bincount(labels).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends)]
