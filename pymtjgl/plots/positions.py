"""Where to draw each node. NetworkX lays out each connected part, and the parts are then set in rows."""

from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.checks import check_count

MOST_AT_ONCE = 200
"""Kamada and Kawai's method takes all distances, so a larger part is laid out module by module."""

WEAKEST = 0.1
"""Added to each edge's share of the strongest, so that none is drawn over 3.3 times as long as another."""

RADIUS = 0.6
"""Times the root of a part's number of nodes, this radius leaves about one unit between them."""

WIDTH_TO_HEIGHT = 1.2


def node_positions(count: int, pairs: Array, strengths: Array, seed: int) -> Array:
    """(count, 2) positions, about one unit apart, at which strong edges are short."""
    import networkx

    seed, graph = check_count("seed", seed, 0), networkx.Graph()
    graph.add_nodes_from(range(count))
    graph.add_weighted_edges_from(zip(*pairs.tolist(), strengths.tolist()))
    return _whole(graph, seed)


def _whole(graph: Any, seed: int) -> Array:
    import networkx

    parts = sorted(map(sorted, networkx.connected_components(graph)), key=len, reverse=True)
    shapes = [_connected(_part(graph, members), seed) for members in parts]
    positions = np.zeros((len(graph), 2))
    for members, shape in zip(parts, _in_rows(shapes)):
        positions[members] = shape
    return positions


def _part(graph: Any, members: list[int]) -> Any:
    """The graph among these nodes, numbered from 0 in their order."""
    number, part = {node: at for at, node in enumerate(members)}, type(graph)()
    part.add_nodes_from(range(len(members)))
    edges = graph.edges(members, data="weight")
    part.add_weighted_edges_from((number[a], number[b], weight) for a, b, weight in edges if b in number)
    return part


def _connected(graph: Any, seed: int) -> Array:
    """Positions around the origin, over an area that grows with the number of nodes."""
    import networkx

    count = len(graph)
    if count <= 3:
        found = networkx.circular_layout(graph)
    elif count <= MOST_AT_ONCE:
        strongest = max(weight for *_, weight in graph.edges(data="weight")) or 1
        for *_, edge in graph.edges(data=True):
            edge["length"] = (WEAKEST + edge["weight"] / strongest) ** -0.5
        start = networkx.spring_layout(graph, iterations=30, weight=None, seed=seed)
        found = networkx.kamada_kawai_layout(graph, pos=start, weight="length")
    elif 1 < len(modules := networkx.community.louvain_communities(graph, threshold=1e-2, seed=seed)) < count:
        return _by_module(graph, [sorted(members) for members in modules], seed)
    else:
        found = networkx.spiral_layout(sorted(graph, key=graph.degree, reverse=True), resolution=2.4)
    positions = np.array([found[node] for node in range(count)])
    return positions * RADIUS * count**0.5


def _by_module(graph: Any, modules: list[list[int]], seed: int) -> Array:
    """Each module around a centre of its own. The centres are laid out as a network of modules."""
    import networkx

    label = {node: at for at, members in enumerate(modules) for node in members}
    between = networkx.empty_graph(len(modules))
    for a, b, weight in graph.edges(data="weight"):
        if (ends := (label[a], label[b]))[0] != ends[1]:
            between.add_edge(*ends, weight=weight + between.get_edge_data(*ends, {"weight": 0})["weight"])
    centres, radii = _connected(between, seed), RADIUS * np.sqrt([len(members) for members in modules])
    distances, nearest = (own[:, 1] for own in scipy.spatial.KDTree(centres).query(centres, 2))
    centres *= np.quantile((radii + radii[nearest]) / np.maximum(distances, 0.1), 0.75)
    positions = np.zeros((len(graph), 2))
    for members, centre in zip(modules, centres):
        shape = _whole(_part(graph, members), seed)
        positions[members] = centre + shape - shape.mean(0)
    return positions


def _in_rows(shapes: list[Array]) -> list[Array]:
    """The shapes moved apart, into rows. A low shape goes under the one before it where there is room."""
    sizes = [np.ptp(shape, axis=0) + 1 for shape in shapes]
    width = max([np.sqrt(WIDTH_TO_HEIGHT * sum(w * h for w, h in sizes)), *(w for w, _ in sizes)])
    placed, left, right, top, filled, bottom = [], 0.0, 0.0, 0.0, 0.0, 0.0
    for shape, (w, h) in zip(shapes, sizes):
        if filled + h > bottom:
            left, filled = right, top
        if left and left + w > width:
            left, right, top, filled = 0.0, 0.0, bottom, bottom
        placed.append((shape - shape.min(0) + [left, filled]) * [1, -1])
        right, filled, bottom = max(right, left + w), filled + h, max(bottom, filled + h)
    return placed
