"""Where to draw each node."""

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.graphs import component_labels, groups

PIVOTS = 30
REFINED = 1000
"""Larger components keep their first placement, which needs no matrix of all distances."""


def layout(count: int, pairs: Array, seed: int) -> Array:
    """(count, 2) positions at which edges are about one unit long, with the components in rows by size."""
    rng = np.random.default_rng(seed)
    graph = scipy.sparse.csr_matrix((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
    parts = sorted(groups(component_labels(count, *pairs)), key=len, reverse=True)
    shapes = [_component(graph[members][:, members], rng) for members in parts]
    sizes = [shape.max(0) + 1 for shape in shapes]
    width = max([np.sqrt(1.3 * sum(w * h for w, h in sizes)), *(w for w, _ in sizes)])
    positions, left, top, height = np.zeros((count, 2)), 0.0, 0.0, 0.0
    for members, shape, (w, h) in zip(parts, shapes, sizes):
        if left + w > width:
            left, top, height = 0.0, top + height, 0.0
        positions[members] = (shape + [left, top]) * [1, -1]
        left, height = left + w, max(height, h)
    return positions


def _component(graph: "scipy.sparse.csr_matrix", rng: np.random.Generator) -> Array:
    n = graph.shape[0]
    if n <= 2:
        return np.array([[0, 0], [0.8, 0.6]])[:n]
    pivots = rng.permutation(n)[:PIVOTS]
    steps = scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=pivots if n > REFINED else None).T
    # Classical scaling on the distances to a few pivots.
    squares = (steps if n > REFINED else steps[:, pivots]) ** 2
    squares = squares - squares.mean(0)
    u, s, _ = np.linalg.svd(squares - squares.mean(1, keepdims=True), full_matrices=False)
    x = u[:, :2] * np.sqrt(s[:2])
    x = x * steps.max() / np.ptp(x, axis=0).max() + rng.normal(0, 0.1, (n, 2))
    if n <= REFINED:
        # Stress majorisation: each node moves to where the others, at their distances, would have it.
        weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
        for _ in range(150):
            pull = weights * steps / np.maximum(scipy.spatial.distance.cdist(x, x), 1e-9)
            x = (weights @ x + pull.sum(1, keepdims=True) * x - pull @ x) / weights.sum(1, keepdims=True)
    # Dense components have short paths, and would otherwise get no more room than a small one.
    x = x - x.min(0)
    return x * max(1, np.sqrt(n) / x.max())
