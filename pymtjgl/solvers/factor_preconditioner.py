"""The preconditioner for a block with strong factors: a diagonal, corrected along W's leading eigenvectors.

With H the matrix that marks the entries at their bounds, a move X has the added curvature Σ_ab H_ab X_ab².
The share f of those entries gives only its average. So it is computed for two kinds of move:

- A factor u paired with one feature a adds Σ_b H_ab u_b², which is large at a hub and small at a leaf.
- Two factors in different clusters have no edges between them, and add almost nothing. The pairs of the
  strongest factors are solved for together, since eigenvectors can mix the clusters.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._base.arrays import UNCHECKED, Array
from .._base.blas import routine, stacked_product, times_symmetric
from .._base.linalg import LargeTriangles, Triangles
from .scaled_dual import DualPoint, ScaledDual

FACTORS, STRONG = 2, 0.9
"""The number of factors, and of those whose pairs are solved for, as multiples of √p."""

SHORTENING = 0.7
"""The factors miss the eigenvalues above the mean, so a full step along those would overshoot."""

ON_EDGES = 0.55
"""The curvature that a move's part on the edges adds, per unit of its square. Measured; 1 in theory."""

LEAST_FOR_FEATURE, LEAST_FOR_PAIR = 0.2, 0.01
"""Edges come and go, so these shares of f are added to the curvature that they have now."""


class Factors:
    """The estimate for one block. Its arrays have a leading axis of classes."""

    basis: Array
    """The leading eigenvectors of W, as rows."""

    def __init__(
        self, dual: ScaledDual, point: DualPoint, z: Array, damping: float, previous: Factors | None
    ) -> None:
        layout = self.layout = dual.layout
        size, diagonal = layout.size, layout.diagonal(point.theta)
        squares = SHORTENING**0.5 * dual.class_unit / diagonal
        self.scale = layout.outer(np.sqrt(squares).astype(z.dtype))
        lowers, roots = [layout.lower(w) for w in point.w], np.sqrt(diagonal)
        if previous:
            basis = previous.basis.astype(z.dtype, copy=False)
        else:
            basis = _subspace_step(lowers, roots, _random_rows(int(FACTORS * size**0.5), size, z.dtype))[0]
        self.basis, theta = _subspace_step(lowers, roots, basis)
        rank, strong = theta.shape[1], max(int(STRONG * size**0.5), 1)
        pairs = _pairs(strong, rank)
        self.strong_pairs = pairs.first * rank + pairs.second + rank**2 * np.arange(len(z))[:, None]
        self.mixed = np.s_[:, :strong, strong:]
        """To a strong factor, a weak one is a direction like any other."""

        held = _held(dual, z[:, 0], squares)
        products = self.basis.take(pairs.left, 1) * self.basis.take(pairs.right, 1)
        over_edges = times_symmetric(products, [layout.lower(one) for one in held])
        share = held.sum(1)[:, None, None] / layout.entries
        # The eigenvalues of Θ add up to its size, which gives the mean of those outside the basis.
        rest = np.maximum((size - theta.sum(1, keepdims=True)) / (size - rank), 1)
        unit = rest * rest + (share + damping)
        base = theta * rest + (LEAST_FOR_FEATURE * share + damping)
        self.with_features = unit / (ON_EDGES * over_edges.take(pairs.squares, 1) + base) - 1
        """The weight of a factor paired with each feature, less the 1 that the diagonal gives."""
        base = theta * theta.mT + damping
        self.with_factors = unit / 2 / (base + share) - 0.5
        """The same for two factors, and halved, since each pair stands twice."""
        self.with_factors[:, strong:, :strong], self.with_factors[:, :strong, :strong] = 0, -0.5

        count = len(pairs.first)
        sums = stacked_product(over_edges[:, :count], products[:, :count].mT).reshape(len(z), -1)
        curvature = sums.take(pairs.straight, 1, mode=UNCHECKED)
        curvature += sums.take(pairs.crossed, 1, mode=UNCHECKED)
        base = (base + LEAST_FOR_PAIR * share).take(self.strong_pairs)
        curvature[:, pairs.layout.diagonal_at] += base * ((1 + (pairs.first == pairs.second)) / ON_EDGES)
        self.with_strong = pairs.layout.inverses(curvature)[0]
        self.with_strong *= unit[:, 0] / ON_EDGES

    def times(self, q: Array) -> Array:
        """The estimate, applied to q."""
        layout, basis, columns = self.layout, self.basis, self.basis.mT
        multiply_add, rank_update = routine("spmv", q.dtype), routine("syr2k", q.dtype)
        result = q[:, 0] * self.scale
        lowers = [layout.lower(one) for one in result]
        along = times_symmetric(basis, lowers)
        pairs = stacked_product(along, columns)
        pairs[self.mixed] = 0
        # Features get their weights outside the basis, and what that moves into it is taken off again.
        along -= stacked_product(pairs, basis)
        along *= self.with_features
        weighed = pairs * self.with_factors - stacked_product(along, columns)
        weighed[self.mixed] = 0
        given, strong = pairs.take(self.strong_pairs), weighed.take(self.strong_pairs)
        for k in range(len(q)):
            multiply_add(given.shape[1], 1.0, self.with_strong[k], given[k], 1, 0, 1.0, strong[k], 1, 0, 1, 1)
        weighed.put(self.strong_pairs, strong)
        along += stacked_product(weighed, basis)
        for k, lower in enumerate(lowers):
            result[k] = layout.triangle(rank_update(1.0, columns[k], along[k].T, 1.0, lower, 0, 1, 1))
        result *= self.scale
        return result[:, None]

    def keep(self, blocks: Array) -> None:
        """The block is never in a stack with others."""


class _Pairs(NamedTuple):
    """Positions that depend only on the numbers of factors."""

    left: Array
    right: Array
    """The factors of each elementwise product: the strong pairs i ≤ j, and then each weak factor twice."""
    first: Array
    second: Array
    """The strong pairs alone."""
    squares: Array
    """Where each factor's product with itself is."""
    layout: LargeTriangles
    """That of the strong pairs' curvature."""
    straight: Array
    crossed: Array
    """The curvature between (i, j) and (k, l) has two terms: products ik with jl, and il with jk."""


@lru_cache(2)
def _pairs(strong: int, rank: int) -> _Pairs:
    among, weak = Triangles(1, strong), np.arange(strong, rank)
    left, right = np.concatenate([among.rows, weak]), np.concatenate([among.columns, weak])
    count, at = among.entries, among.unpack(np.arange(among.entries))[0]
    layout = LargeTriangles(1, count)
    a, b, c, d = left[layout.rows], right[layout.rows], left[layout.columns], right[layout.columns]
    terms = at[a, c] * count + at[b, d], at[a, d] * count + at[b, c]
    return _Pairs(left, right, among.rows, among.columns, np.flatnonzero(left == right), layout, *terms)


def _held(dual: ScaledDual, z: Array, squares: Array) -> Array:
    """How firmly each entry of Λ is held, from 0 to about 1.

    Classes that share a value can still trade their parts of it. The prox spreads a move over them evenly,
    which costs more where the others' curvature is larger.
    """
    is_edge = z != 0
    held = is_edge.astype(z.dtype)
    if dual.problem.penalty.fuses:
        at = is_edge.any(0).nonzero()[0]
        values = z.take(at, 1) * (dual.unit[:, 0].take(at, 1) if dual.by_class else 1)
        sharing, flatness = np.zeros_like(values), np.square(squares).sum(2)
        for own in values:
            sharing += abs(values - own) <= 1e-6 * abs(values)  # A change of units has rounded them.
        firmness = np.where(sharing > 1, flatness * (1 / flatness).mean() / sharing**2, 1) * (values != 0)
        for row, own in zip(held, firmness):
            row[at] = own
    return held


@lru_cache(1)
def _random_rows(count: int, size: int, dtype: np.dtype) -> Array:
    return np.random.default_rng(0).random((count, size), dtype) - 0.5


def _subspace_step(lowers: list[Array], roots: Array, basis: Array) -> tuple[Array, Array]:
    """One step of subspace iteration on W, scaled by the roots of Θ's diagonal.

    It gives orthonormal rows, and a column of Θ's eigenvalues along them, smallest first.
    """
    images = np.multiply(times_symmetric(basis * roots, lowers), roots, dtype=float)
    decompose = routine("syevd", images.dtype)
    values, vectors, _ = zip(*map(decompose, stacked_product(images, images.mT)))
    squares, rotations = np.array(values)[:, ::-1, None], np.array(vectors).mT[:, ::-1]
    theta = np.maximum(squares, 1e-12 * squares[:, :1]) ** -0.5
    return stacked_product(rotations * theta, images).astype(basis.dtype), theta.astype(basis.dtype)
