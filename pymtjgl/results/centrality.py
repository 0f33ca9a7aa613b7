"""Measures of each feature's place in a network, and the network's modules."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.checks import check_choice, check_count, check_number
from .._base.graphs import component_labels, groups

if TYPE_CHECKING:
    from .network import Network

MEASURES = ("degree", "strength", "expected_influence", "closeness", "betweenness", "predictability")

PATH_ENTRIES = 2**22
"""Sources are taken in groups, so that their table of distances along each edge is at most this large."""

TIE = 1e-12
"""Two paths whose lengths differ by less than this share are equally short."""


def centrality(network: Network) -> pd.DataFrame:
    """Six measures of each feature in each class, from the partial correlations ρ.

    Returns
    -------
    DataFrame
        Rows are (class, feature), without the features that a class lacks. `degree` counts a feature's
        edges, `strength` is Σ|ρ| and `expected_influence` is Σρ. An edge has length 1/|ρ|: `closeness` is 1
        over the summed distances, times the squared share of the other features that can be reached, and
        `betweenness` counts the pairs of others whose shortest path passes through the feature.
        `predictability` is the share of its variance that its neighbours explain in the fitted model.
    """
    index = pd.MultiIndex.from_product([network.classes, network.features], names=["class", "feature"])
    table = pd.DataFrame(centrality_values(network).reshape(len(index), -1), index, list(MEASURES))
    return table.dropna(subset="degree").astype({"degree": int})


def centrality_values(network: Network, measures: Sequence[str] = MEASURES) -> Array:
    """The (K, p, measures) values, with NaN for a feature that a class lacks."""
    p = len(network.features)
    measured = np.ones(network.diagonal.shape, bool) if network.measured is None else network.measured
    values = np.zeros((*measured.shape, len(MEASURES)))
    for own, entries, correlations, has in zip(values, network.values, network.edge_correlations, measured):
        pairs, rho = network.pairs[:, entries != 0], correlations[entries != 0]
        tails, heads, weights = pairs.ravel(), pairs[::-1].ravel(), np.tile(rho, 2)
        own[:, :3] = np.transpose([np.bincount(tails, w, p) for w in (None, np.abs(weights), weights)])
        labels = component_labels(p, *pairs)
        arcs_of = groups(np.append(labels[tails], p))
        for members, arcs in zip(groups(labels), arcs_of):
            if len(arcs):
                tail, head = np.searchsorted(members, [tails[arcs], heads[arcs]])
                if "closeness" in measures or "betweenness" in measures:
                    distances, own[members, 4] = _shortest_paths(tail, head, 1 / np.abs(weights[arcs]))
                    own[members, 3] = ((len(members) - 1) / (has.sum() - 1)) ** 2 / distances
                if "predictability" in measures:
                    own[members, 5] = _predictability(tail, head, weights[arcs])
    values[~measured] = np.nan
    return values[:, :, [MEASURES.index(name) for name in measures]]


def _shortest_paths(tail: Array, head: Array, lengths: Array) -> tuple[Array, Array]:
    """Each node's summed distances and its betweenness, in one connected graph.

    This is Brandes's (2001) accumulation, done for many sources at once, nearest nodes first.
    """
    size = tail.max() + 1
    graph = scipy.sparse.csr_matrix((lengths, (tail, head)), (size, size))
    summed, between = np.zeros((2, size))
    for sources in np.array_split(np.arange(size), min(size, 1 + size * len(tail) // PATH_ENTRIES)):
        distance = scipy.sparse.csgraph.dijkstra(graph, indices=sources)
        summed[sources] = distance.sum(1)
        rank = distance.argsort(1).argsort(1)
        source, arc = np.nonzero(distance[:, tail] + lengths <= distance[:, head] * (1 + TIE))
        before, after = source * size + tail[arc], source * size + head[arc]
        steps = [(before[own], after[own]) for own in groups(rank.ravel()[after])]
        paths = (rank.ravel() == 0).astype(float)
        for nearer, farther in steps:
            np.add.at(paths, farther, paths[nearer])
        onward = np.zeros_like(paths)
        for nearer, farther in reversed(steps):
            np.add.at(onward, nearer, onward[farther] + 1 / paths[farther])
        between += (paths * onward).reshape(rank.shape).sum(0, where=rank > 0)
    return summed, between / 2


def _predictability(tail: Array, head: Array, rho: Array) -> Array | float:
    """1 - 1 / (θ_aa Σ_aa), or NaN if the matrix is not positive definite, and so is no model."""
    theta = np.eye(tail.max() + 1, order="F")
    theta[tail, head] = -rho
    factor, failed = scipy.linalg.lapack.dpotrf(theta, overwrite_a=True)
    return np.nan if failed else 1 - 1 / scipy.linalg.lapack.dpotri(factor, overwrite_c=True)[0].diagonal()


def modules(network: Network, of: str | None = None, *, resolution: float = 1, seed: int = 0) -> pd.Series:
    """Groups of features that are tied more to each other than to the rest, by the Louvain method.

    Parameters
    ----------
    of : str, optional
        One class. By default an edge weighs its mean absolute partial correlation over the classes.
    resolution : float
        Larger values give more and smaller modules.
    seed : int
        For the order in which the method visits the features.

    Returns
    -------
    Series
        Each feature's module, numbered from 1 by falling size, or 0 for a feature with no edge.
    """
    import networkx

    check_number("resolution", resolution)
    weights = np.abs(network.edge_correlations)
    if of is not None:
        check_choice("of", of, network.classes)
        weights = weights[[network.classes.index(of)]]
    present = weights.any(0)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(zip(*network.pairs[:, present].tolist(), weights.mean(0)[present].tolist()))
    found = networkx.community.louvain_communities(
        graph, "weight", resolution, seed=check_count("seed", seed, 0)
    )
    labels = np.zeros(len(network.features), int)
    for number, members in enumerate(sorted(found, key=lambda own: (-len(own), min(own))), 1):
        labels[list(members)] = number
    return pd.Series(labels, network.features, name="module")
