"""Random block-diagonal networks."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.graphs import groups
from .._base.memory import check_room
from ..inputs.settings import checked_labels
from ..results.simulations import BlockNetwork


def simulateBlockDiagNetwork(p: int, labels: Any, *, seed: Any = None) -> BlockNetwork:
    """Draw a network in which each block is a complete graph, from the same distribution as in R.

    Unlike R, blocks of any size and labels of any kind work, and `PCor` has the right sign.

    Parameters
    ----------
    p : int
        The number of features, named g1 to gp. The matrices are dense, and need 24p² bytes.
    labels : sequence of p block labels
    seed : int or Generator, optional

    Returns
    -------
    BlockNetwork
        Its `sample(n)` draws data.
    """
    p = check_count("p", p)
    check_room(p, 24)
    names = pd.Index([f"g{j + 1}" for j in range(p)])
    codes = checked_labels(labels.to_numpy() if isinstance(labels, pd.Series) else labels, names)
    rng = np.random.default_rng(seed)
    adjacency, correlations, partial = np.zeros((p, p), int), np.eye(p), np.eye(p)
    for members in groups(codes):
        m, block = len(members), np.ix_(members, members)
        lower = np.tril(rng.uniform(-1, 1, (m, m)), -1) + np.diag(rng.uniform(0, 0.1, m))
        precision = 10 * lower @ lower.T + np.diag(rng.uniform(0.001, 0.005, m))
        adjacency[block] = 1 - np.eye(m)
        correlations[block] = _unit_diagonal(np.linalg.inv(precision))
        partial[block] = 2 * np.eye(m) - _unit_diagonal(precision)
    A, C, PCor = (
        pd.DataFrame(matrix, names, names, copy=False) for matrix in (adjacency, correlations, partial)
    )
    return BlockNetwork(A, C, PCor, np.array(labels))


def _unit_diagonal(matrix: Array) -> Array:
    return (matrix + matrix.T) / 2 / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
