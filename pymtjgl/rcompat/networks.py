"""JGL's functions on networks. Each takes a fit or a list of matrices, and gives one result per class.

An edge is any entry that is not zero; R's mix of that rule and a threshold of 1e-5 depends on the units.
"""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError
from ..results.conversion import as_network


def subnetworks(theta: Any) -> list[list[list[str]]]:
    """The names in each connected component of two or more features."""
    network = as_network(theta)
    names = network.features.to_numpy()
    return [[names[members].tolist() for members in found] for found in network.components()]


def net_degree(theta: Any) -> list[pd.Series]:
    """Each feature's number of edges."""
    return [degrees for _, degrees in as_network(theta).degrees().items()]


def net_hubs(theta: Any, nhubs: int = 10) -> list[pd.Series]:
    """The highest degrees, with ties in the features' order. Unlike R, it never pads with NA."""
    count = check_count("nhubs", nhubs, 0)
    return [degrees.sort_values(ascending=False, kind="stable").iloc[:count] for degrees in net_degree(theta)]


def net_edges(theta: Any) -> list[pd.DataFrame]:
    """The edges, as tables of `feature1` and `feature2` in place of R's igraph edge sequences."""
    network = as_network(theta)
    return [network.pair_table(row != 0) for row in network.values]


def net_neighbors(theta: Any, index: int | str) -> list[list[str]]:
    """The names of a feature's neighbours. `index` is a name, or a position from 0 in what is passed."""
    network = as_network(theta)
    own = network.position(index)
    touching = (network.pairs == own).any(0)
    others = network.pairs.sum(0) - own
    return [network.features[np.sort(others[touching & (row != 0)])].tolist() for row in network.values]


def make_adj_matrix(theta: Any, separate: bool = False) -> Array | list[Array]:
    """Σ_k 2^k · [entry of class k is not zero], diagonal included; or one 0/1 matrix per class."""
    present = [(matrix != 0).astype(np.int64) for matrix in as_network(theta).to_scipy()]
    if separate:
        return [matrix.toarray() for matrix in present]
    if len(present) > 63:
        raise InputError("one matrix holds at most 63 classes: use separate=True")
    return sum((matrix * 2**k for k, matrix in enumerate(present[1:], 1)), present[0]).toarray()
