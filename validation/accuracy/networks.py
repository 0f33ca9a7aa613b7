"""Classes with known networks, of several kinds, and the scores of an estimate against them."""

from typing import NamedTuple

import numpy as np
import scipy

SMALLEST_EIGENVALUE = 0.15


def band(p, rng):
    """Each feature is joined to the next, and every other one also to the one after."""
    upper = np.eye(p, k=1, dtype=bool)
    upper[np.arange(0, p - 2, 2), np.arange(2, p, 2)] = True
    return upper


def lattice(p, rng):
    """A grid six features wide."""
    return np.eye(p, k=6, dtype=bool) | np.eye(p, k=1, dtype=bool) & (np.arange(p) % 6 > 0)


def hubs(p, rng):
    """Stars of eight features."""
    upper, own = np.zeros((p, p), bool), np.arange(p)
    upper[own // 8 * 8, own] = own % 8 > 0
    return upper


def attachment(p, rng):
    """A tree in which a new feature prefers to join one that has many edges already."""
    upper, ends = np.zeros((p, p), bool), [0]
    for new in range(1, p):
        old = rng.choice(ends)
        upper[old, new] = True
        ends += [old, new]
    return upper


def neighbours(p, rng):
    """Points in a square, each joined to the two nearest."""
    places = rng.random((p, 2))
    graph = np.zeros((p, p), bool)
    graph[np.arange(p)[:, None], scipy.spatial.KDTree(places).query(places, [2, 3])[1]] = True
    return np.triu(graph | graph.T)


def noise(p, rng):
    """No edges."""
    return np.zeros((p, p), bool)


KINDS = band, lattice, hubs, attachment, neighbours


class Design(NamedTuple):
    """How to draw one data set. Each class after the first has a share of its edges moved elsewhere."""

    sizes: tuple[int, ...]
    p: int = 60
    moved: float = 0.08
    missing: float = 0


def draw(kind, design, seed):
    """Each class's samples, in units that differ from feature to feature, and its true edges."""
    rng, p = np.random.default_rng(seed), design.p
    # Most partial correlations are positive, as in expression data and questionnaires.
    strengths = rng.uniform(0.18, 0.38, (p, p)) * rng.choice([-1, 1], (p, p), p=[0.7, 0.3])
    graphs = [first := kind(p, rng)]
    for _ in design.sizes[1:]:
        graph, count = first.copy(), round(design.moved * first.sum())
        for among in (first, np.triu(~first, 1)):
            graph.flat[rng.choice(np.flatnonzero(among), count, replace=False)] ^= True
        graphs.append(graph)
    upper = np.array(graphs) * strengths
    thetas = upper + upper.swapaxes(1, 2)
    thetas += np.eye(p) * max(1, SMALLEST_EIGENVALUE - np.linalg.eigvalsh(thetas).min())
    units = 10 ** rng.uniform(-1, 1, p)
    Y = [
        rng.multivariate_normal(np.zeros(p), np.linalg.inv(theta), n, method="cholesky") * units
        for theta, n in zip(thetas, design.sizes)
    ]
    return [np.where(rng.random(x.shape) < design.missing, np.nan, x) for x in Y], np.array(graphs)


def scores(estimate, truth):
    """F1, the false discovery rate and the number of edges, from (K, p, p) matrices."""
    found = np.triu(np.asarray(estimate) != 0, 1)
    right, edges = (found & truth).sum(), found.sum()
    return {
        "F1": 2 * right / max(edges + truth.sum(), 1),
        "FDR": (edges - right) / max(edges, 1),
        "edges": edges,
    }
