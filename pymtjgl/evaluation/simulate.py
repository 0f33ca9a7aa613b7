"""Simulated classes with known networks, after section 5.3.1 of Ben Addi (2022)."""

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.checks import check_count, check_number
from .._base.errors import InputError
from ..inputs.tables import default_features
from ..results.network import Network, sorted_pairs
from ..results.simulations import Simulation, WeakenedTruth


def simulate(
    p: int = 100,
    n: int | list[int] = 100,
    K: int = 2,
    *,
    subnetworks: int | None = None,
    altered: float = 0.1,
    correlation_factor: float = 1.0,
    seed: int | None = 0,
) -> Simulation:
    """Draw K classes whose networks are scale-free and mostly the same.

    Degrees follow a power law with exponent 2.3, capped at 10 (20 from p = 500). Each class after
    the first differs from it in a share of the edges, three in five of them lost and the rest new.
    All features have variance 1.

    Parameters
    ----------
    p, K : int
        Numbers of features and classes.
    n : int or list of K ints
        Samples per class.
    subnetworks : int, optional
        Unconnected parts of equal size. By default 2, 5 and 10 for p = 50, 100 and 500, as in the thesis.
    altered : float
        The share of edges that differ from the first class.
    correlation_factor : float
        Every correlation is multiplied by this number, which is at most 1. Below 1 the precision matrices
        are no longer sparse, and `truth.graph` holds the edges that `recovery` looks for.
    seed : int, optional

    Returns
    -------
    Simulation
        `Y`, one DataFrame per class, and `truth`.
    """
    p, K = check_count("p", p), check_count("K", K)
    sizes = [check_count("n", size, 2) for size in (list(np.atleast_1d(n)) * K if np.ndim(n) == 0 else n)]  # type: ignore[union-attr]
    parts = (
        max(min(p // 20, 5), p // 50, 1) if subnetworks is None else check_count("subnetworks", subnetworks)
    )
    if len(sizes) != K or parts > p or not 0 <= altered <= 1:
        raise InputError("simulate needs one n or K of them, at most p subnetworks, and altered from 0 to 1")
    check_correlation_factor(correlation_factor)
    rng = np.random.default_rng(seed)
    members = np.array_split(np.arange(p), parts)
    first = [_scale_free(len(block), 20 if p >= 500 else 10, rng) for block in members]
    graphs = [first] + [_altered(first, altered, rng) for _ in range(K - 1)]
    samples = [np.empty((size, p)) for size in sizes]
    sparse, weakened = [], []
    for at, block in enumerate(members):
        strengths = rng.uniform(0.1, 0.4, first[at].shape) * rng.choice([-1, 1], first[at].shape)
        thetas = np.array([_precision(graph[at] * strengths) for graph in graphs])
        sparse.append(thetas)
        if correlation_factor < 1:
            thetas = _weakened(thetas, correlation_factor)
            weakened.append(thetas)
        for theta, x in zip(thetas, samples):
            noise = rng.standard_normal((len(block), len(x)))
            x[:, block] = scipy.linalg.solve_triangular(np.linalg.cholesky(theta).T, noise).T
    features, names = default_features(p), tuple(f"class{k + 1}" for k in range(K))
    truth = Network(names, features, *_joined(members, sparse))
    if weakened:
        truth = WeakenedTruth(names, features, *_joined(members, weakened), truth)
    return Simulation([pd.DataFrame(x, columns=features) for x in samples], truth)


def check_correlation_factor(factor: float) -> None:
    """Refuse a factor that would remove the correlations, or could make the covariances indefinite."""
    if factor != 1:
        check_number("correlation_factor, if not 1,", factor, below=1)


def _joined(members: list[Array], blocks: list[Array]) -> tuple[Array, Array, Array]:
    """The diagonal, pairs and values of the network that has these consecutive (K, m, m) blocks."""
    pairs, values = [], []
    for positions, thetas in zip(members, blocks):
        a, b = np.nonzero(np.triu(thetas.any(0), 1))
        pairs.append(positions[np.array([a, b])])
        values.append(thetas[:, a, b])
    diagonal = np.hstack([np.einsum("kii->ki", thetas) for thetas in blocks])
    return diagonal, *sorted_pairs(np.hstack(pairs), np.hstack(values))


def _weakened(thetas: Array, factor: float) -> Array:
    """The precision matrices that result when every correlation is multiplied by the factor."""
    return np.linalg.inv(factor * np.linalg.inv(thetas) + (1 - factor) * np.eye(thetas.shape[1]))


def _scale_free(size: int, most: int, rng: np.random.Generator) -> Array:
    """The upper triangle of a connected graph whose degrees are near a draw from the power law."""
    degrees = np.arange(1, most + 1)
    spare = np.sort(rng.choice(degrees, size, p=degrees**-2.3 / (degrees**-2.3).sum()))[::-1].copy()
    graph, degree = np.zeros((size, size), bool), np.zeros(size, int)
    for new in range(1, size):
        wish = (spare[:new] - degree[:new]).clip(1e-6) * (degree[:new] < most)
        old = rng.choice(new, p=wish / wish.sum())
        graph[old, new] = True
        degree[[old, new]] += 1
    ends = rng.permutation(np.repeat(np.arange(size), (spare - degree).clip(0)))
    graph[np.minimum(ends[:-1:2], ends[1::2]), np.maximum(ends[:-1:2], ends[1::2])] = True
    return np.triu(graph, 1)


def _altered(blocks: list[Array], share: float, rng: np.random.Generator) -> list[Array]:
    flat = np.concatenate([block.ravel() for block in blocks])
    allowed = np.concatenate([~np.tri(len(block), dtype=bool).ravel() for block in blocks])
    count = round(share * flat.sum())
    lost = round(0.6 * count)
    for candidates, wanted in [(np.flatnonzero(flat), lost), (np.flatnonzero(allowed & ~flat), count - lost)]:
        flat[rng.choice(candidates, min(wanted, len(candidates)), replace=False)] ^= True
    parts = np.split(flat, np.cumsum([block.size for block in blocks])[:-1])
    return [part.reshape(block.shape) for part, block in zip(parts, blocks)]


def _precision(upper: Array) -> Array:
    """A precision matrix on these edges, whose inverse has a unit diagonal."""
    strengths = upper + upper.T
    strengths /= 1.5 * np.maximum(np.abs(strengths).sum(1, keepdims=True), 1e-300)
    theta = (strengths + strengths.T) / 2
    # Averaging can undo diagonal dominance at a hub, so the smallest eigenvalue is held at 0.1.
    theta += np.eye(len(theta)) * max(1, 0.1 - np.linalg.eigvalsh(theta)[0])
    deviations = np.sqrt(np.linalg.inv(theta).diagonal())
    return theta * np.outer(deviations, deviations)
