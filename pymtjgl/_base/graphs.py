"""Connected components, and the members of each."""

import numpy as np
import pandas as pd
import scipy

from .arrays import Array


def component_labels(p: int, first: Array, second: Array) -> Array:
    """The connected component of each of p nodes, numbered from 0 by lowest member."""
    # Built in the very form that csgraph works on, as its conversions cost more than its search.
    starts = np.bincount(first + 1, minlength=p + 1).cumsum()
    graph = scipy.sparse.csr_matrix((np.ones(len(first)), second[np.argsort(first)], starts), shape=(p, p))
    return pd.factorize(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])[0]


def groups(labels: Array) -> list[Array]:
    """The positions that carry each of the labels 0, 1, …"""
    order, ends = np.argsort(labels, kind="stable"), np.bincount(labels).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends)]
