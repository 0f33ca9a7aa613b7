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

ROUNDED = 15
"""In a part with more nodes, a few far ones would squeeze the rest into a knot, so they are drawn inwards."""

WIDEST = 2.0
"""A part is at most this times the root of its number of nodes across, however closely they cluster."""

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
    for members, shape in zip(parts, _packed(shapes)):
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
    """Positions around the origin, at which the nearest node is typically one unit away."""
    import networkx

    count = len(graph)
    if count == 1:
        return np.zeros((1, 2))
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
    if count > ROUNDED:
        radii = np.maximum(np.hypot(*positions.T), 1e-9)
        even = np.sqrt((radii.argsort().argsort() + 0.5) / count)
        positions *= ((radii / radii.max() + 2 * even) / radii)[:, None]
    return positions / max(np.median(nearest_others(positions)[0]), np.ptp(positions) / (WIDEST * count**0.5))


def nearest_others(points: Array) -> tuple[Array, Array]:
    """The distance from each point to the nearest other one, and which that is."""
    distances, nearest = scipy.spatial.KDTree(points).query(points, 2)
    return distances[:, 1], nearest[:, 1]


def _by_module(graph: Any, modules: list[list[int]], seed: int) -> Array:
    """Each module around a centre of its own. The centres are laid out as a network of modules."""
    import networkx

    label = {node: at for at, members in enumerate(modules) for node in members}
    between = networkx.empty_graph(len(modules))
    between.add_edges_from(((label[a], label[b]) for a, b in graph.edges if label[a] != label[b]), weight=1)
    shapes = [_whole(_part(graph, members), seed) for members in modules]
    centres, radii = _connected(between, seed), np.array([np.ptp(one, axis=0).mean() / 2 for one in shapes])
    distances, nearest = nearest_others(centres)
    centres *= np.quantile((radii + radii[nearest] + 1) / np.maximum(distances, 0.1), 0.6)
    positions = np.zeros((len(graph), 2))
    for members, centre, shape in zip(modules, centres, shapes):
        positions[members] = centre + shape - shape.mean(0)
    return positions


def _packed(shapes: list[Array]) -> list[Array]:
    """The shapes moved apart, in rows of whichever width best fills the picture."""
    sizes = np.reshape([np.ptp(shape, axis=0) + 1 for shape in shapes], (-1, 2))
    widths = np.sqrt(WIDTH_TO_HEIGHT * sizes.prod(1).sum()) * np.linspace(0.9, 1.4, 11)
    corners = min(
        (_in_rows(sizes, width) for width in widths),
        key=lambda own: ((own + sizes) / [WIDTH_TO_HEIGHT, 1]).max(initial=0),
    )
    return [(shape - shape.min(0) + corner) * [1, -1] for shape, corner in zip(shapes, corners)]


def _in_rows(sizes: Array, width: float) -> Array:
    """The corner of each box. A low box goes under the one before it, where the row has room."""
    corners, left, right, top, filled, bottom = [], 0.0, 0.0, 0.0, 0.0, 0.0
    for w, h in sizes.tolist():
        if filled + h > bottom:
            left, filled = right, top
        if left and left + w > width:
            left, right, top, filled = 0.0, 0.0, bottom, bottom
        corners.append((left, filled))
        right, filled, bottom = max(right, left + w), filled + h, max(bottom, filled + h)
    return np.reshape(corners, (-1, 2))
