"""Estimates of the inverse of the dual Hessian, with which L-BFGS starts.

The Hessian is Θ ⊗ Θ. With Θ scaled to a unit diagonal and its eigenvalues θ_i, the curvature along
u_i u_jᵀ + u_j u_iᵀ is θ_i θ_j, which is tiny for the strong factors of real data. But the penalty holds Λ
at its bounds on a share f of the entries, and a move that has to leave those out has a curvature near

    θ_i θ_j + f

Both estimates below invert that. Small blocks can afford dense products, and large ones cannot.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._base.arrays import UNCHECKED, Array
from .._base.blas import cholesky, cross, inverse_from_cholesky, product, routine
from .._base.linalg import LargeTriangles
from .scaled_dual import DualPoint, GradientStep, ScaledDual

LARGEST_KRONECKER = 100
"""Beyond this many features, two dense products cost more than the inverse that they would save."""

LARGEST_MILD, MILD_INFLATION = 200, 1.15
"""They still pay up to this size where the mean θ_aa · W_aa is so low that no factor stands out."""

PER_RESIDUAL = 0.3
"""Far from the optimum a move runs into more bounds than hold now, so f grows by this times the residual."""

DAMPING = 0.7
"""(θ_i + c)(θ_j + c) is nearest to θ_i θ_j + f, in iterations saved, where c is this multiple of √f."""

SHORTENING = 0.7
"""The factors miss the eigenvalues above the mean, so a full step along those would overshoot."""

ON_EDGES = 0.6
"""The curvature that a move's part on the edges adds, per unit of its square. Measured; 1 in theory."""

EXACT_FLOPS, EXACT_PER_FACTOR = 3, 8
"""The pairs of factors that are treated exactly may cost this many inverses, and be this many per factor."""

EDGES_PER_PAIR = 16
"""A sample of this many edges for each exact pair gives their curvature as well as all edges do."""


class Kronecker:
    """Q ↦ N Q N, with N = (Θ + c I)⁻¹, on each block of a stack."""

    def __init__(self, dual: ScaledDual, point: DualPoint, step: GradientStep) -> None:
        layout = self.layout = dual.layout
        z = step.z
        held = (z != 0).sum(-1, np.int32, keepdims=True) / layout.entries
        raised = 1 + DAMPING * np.sqrt(held + PER_RESIDUAL * step.residual[:, None])
        factors = np.where(layout.on_diagonal[: layout.entries], raised.astype(z.dtype), 1)
        inverses, log_dets = layout.inverses(point.theta * factors)
        inverses[log_dets == -np.inf] = 0
        root = np.sqrt(dual.class_unit * raised).astype(z.dtype)
        self.matrices = layout.unpack(inverses)
        self.matrices *= root[..., None] * root[..., None, :]

    def times(self, q: Array) -> Array:
        """The estimate, applied to q."""
        return self.layout.sandwich(self.matrices, q)

    def keep(self, blocks: Array) -> None:
        """Go on with these blocks alone."""
        self.layout = self.layout.of(len(blocks), self.layout.size)
        self.matrices = self.matrices.take(blocks, 1)


class _ClassFactors(NamedTuple):
    """What `Factors` holds for one class."""

    basis: Array
    """The leading eigenvectors of W, as rows."""
    scaled: Array
    """The same, in the units of the dual."""
    with_rest: Array
    """The extra weight of a factor paired with a direction outside the basis."""
    with_factors: Array
    """The extra weight of a pair of factors."""
    flat_pairs: Array
    """Where the flattest pairs are in `with_factors`."""
    with_flat: Array
    """The weights of those pairs, which are coupled."""


class Factors:
    """A diagonal, and a correction along the 2√p leading eigenvectors of W, on one large block.

    Two factors that lie in different clusters of features have no edges between them, so f overstates
    their curvature many times. For the flattest pairs of factors it is computed from the actual edges.
    """

    def __init__(
        self, dual: ScaledDual, point: DualPoint, step: GradientStep, previous: Factors | None
    ) -> None:
        assert isinstance(dual.layout, LargeTriangles)
        layout = self.layout = dual.layout
        z = step.z
        diagonal = layout.diagonal(point.theta)
        roots = np.sqrt(SHORTENING**0.5 * dual.class_unit / diagonal).astype(z.dtype)
        self.diagonal_weights = layout.by_block(layout.outer(roots * roots))
        at = np.flatnonzero(z[:, 0].any(0))
        nonzero = z[:, 0].take(at, 1)
        if dual.by_class:
            nonzero = nonzero * dual.unit[:, 0].take(at, 1)
        edges = np.array([layout.rows[at], layout.columns[at]])
        held = _held(nonzero, roots, dual.problem.penalty.fuses)
        damping = PER_RESIDUAL * step.residual[0]
        self.classes: list[_ClassFactors] = []
        for k, root in enumerate(roots[:, 0]):
            w = layout.lower(point.w[k] * layout.outer(np.sqrt(diagonal[k])))
            if previous:
                basis = previous.classes[k].basis.astype(z.dtype)
            else:
                basis = _subspace_step(w, _random_rows(int(2 * layout.size**0.5), layout.size, z.dtype))[0]
            basis, values = _subspace_step(w, basis)
            own = (held[k] > 0).nonzero()[0]
            self.classes.append(
                _weighed(basis, 1 / values, root, edges.take(own, 1), held[k].take(own), damping)
            )

    def times(self, q: Array) -> Array:
        """The estimate, applied to q."""
        symm, symv, syr2k = (routine(name, q.dtype) for name in ("symm", "symv", "syr2k"))
        result = q * self.diagonal_weights
        for own, total, factors in zip(q, result, self.classes):
            lower, scaled, flat = self.layout.lower(own), factors.scaled, factors.flat_pairs
            along = symm(1.0, lower, scaled.T, lower=1).T
            pairs = cross(along, scaled)
            weighed = factors.with_factors * pairs
            weighed.ravel()[flat] += symv(1.0, factors.with_flat, pairs.take(flat), lower=1)
            along *= factors.with_rest
            along += product(weighed, scaled)
            total += self.layout.triangle(syr2k(1.0, scaled.T, along.T, 0.0, lower, lower=1, overwrite_c=1))
        return result

    def keep(self, blocks: Array) -> None:
        """A large block is never in a stack with others."""


Preconditioner = Kronecker | Factors


def preconditioner_at(
    dual: ScaledDual, point: DualPoint, step: GradientStep, last: Preconditioner | None
) -> Preconditioner:
    """The estimate that suits the blocks."""
    layout = dual.layout
    if layout.size <= LARGEST_KRONECKER or (
        layout.size <= LARGEST_MILD
        and (layout.diagonal(point.theta) * layout.diagonal(point.w)).mean() < MILD_INFLATION
    ):
        return Kronecker(dual, point, step)
    return Factors(dual, point, step, last if isinstance(last, Factors) else None)


def _held(z: Array, roots: Array, fuses: bool) -> Array:
    """How firmly each entry of Λ is held, from 0 to about 1.

    Classes that share a value can still trade their parts of it. The prox spreads a move over them evenly,
    which costs more where the others' curvature is larger.
    """
    if not fuses:
        return (z != 0).astype(z.dtype)
    sharing, flatness = np.zeros_like(z), (roots**4).mean((1, 2))
    for values in z:
        sharing += abs(z - values) <= 1e-6 * abs(z)  # A change of units has rounded them.
    return np.where(sharing > 1, (flatness * (1 / flatness).mean())[:, None] / sharing**2, 1) * (z != 0)


@lru_cache(1)
def _random_rows(count: int, size: int, dtype: np.dtype) -> Array:
    return np.random.default_rng(0).random((count, size), dtype) - 0.5


def _subspace_step(lower: Array, basis: Array) -> tuple[Array, Array]:
    """One step of subspace iteration: orthonormal rows and their eigenvalues, largest first."""
    images = routine("symm", lower.dtype)(1.0, lower, basis.T, lower=1).T.astype(float)
    squares, rotation, _ = routine("syevd", images.dtype)(cross(images, images))
    values = np.sqrt(np.maximum(squares[::-1], 1e-12 * squares[-1]))
    return product(rotation.T[::-1] / values[:, None], images).astype(lower.dtype), values


def _flattest_pairs(theta: Array, limit: float, most: int) -> tuple[Array, Array]:
    """The pairs i ≤ j of ascending θ with the least curvature, if it is below the limit; at least one."""
    order = np.arange(len(theta))
    is_pair, products = order[:, None] <= order, theta[:, None] * theta
    count = min(max(int(np.count_nonzero(is_pair & (products < limit))), 1), most)
    # A weak factor is a poor eigenvector, so it counts twice against its pairs.
    costs = products * theta
    i, j = (is_pair & ~(costs > np.partition(costs[is_pair], count - 1)[count - 1])).nonzero()
    return i[:count], j[:count]


def _weighed(
    basis: Array, theta: Array, root: Array, edges: Array, held: Array, damping: float
) -> _ClassFactors:
    """The inverse curvatures of one class, relative to that of two directions outside the basis."""
    rank, size = basis.shape
    share = float(held.sum()) / (size * (size + 1) / 2) + damping
    rest = max((size - theta.sum()) / (size - rank), 1)  # The eigenvalues of Θ add up to its size.
    unit = rest * rest + share
    with_rest, with_factors = unit / (theta * rest + share), unit / (theta[:, None] * theta + share)

    most = min(EXACT_PER_FACTOR * rank, int((EXACT_FLOPS * size**3 / max(len(held), size)) ** 0.5))
    i, j = _flattest_pairs(theta, share - 2 * damping, most)
    if (stride := len(held) // (EDGES_PER_PAIR * len(i) + size)) > 1:
        weights = np.where(edges[0] == edges[1], 1, stride * (np.arange(len(held)) % stride == 0))
        kept = np.flatnonzero(weights)
        edges, held = edges.take(kept, 1), held.take(kept) * weights.take(kept).astype(held.dtype)
    first, second = (basis[: j.max() + 1].take(ends, 1, mode=UNCHECKED) for ends in edges)
    first *= np.sqrt(held)
    on_edges, norm, top = np.empty((len(i), len(held)), basis.dtype), np.where(i == j, 0.5, 0.5**0.5), 0
    for own, count in enumerate(np.bincount(i).tolist()):
        rows = np.multiply(first[own], second[own : own + count], on_edges[top : top + count])
        rows += second[own] * first[own : own + count]
        top += count
    norms = norm * norm[:, None]
    curvature = routine("syrk", basis.dtype)(2 * ON_EDGES, on_edges.T, trans=1, lower=1) * norms
    # Edges come and go, so no direction is taken to be wholly free of them.
    np.einsum("ii->i", curvature)[:] += theta[i] * theta[j] + share / 100 + damping
    cholesky(curvature := np.asfortranarray(curvature))
    with_flat = inverse_from_cholesky(curvature) * (2 * unit * norms)
    with_factors[i, j] = with_factors[j, i] = 0

    extra = (with_rest - 1)[:, None] * root**2, (with_factors - with_rest - with_rest[:, None] + 1) / 2
    by_rest, by_factors = (np.asarray(each, basis.dtype) for each in extra)
    return _ClassFactors(
        basis, basis * root, by_rest, by_factors, i * rank + j, np.asfortranarray(with_flat, basis.dtype)
    )
