"""The linear system of a semismooth Newton step.

With J the Jacobian of the prox at the step length σ, the change X in Λ solves

    Θ X Θ / w + σ J X = Θ - Z

J is zero wherever Z is, and σ J = U Uᵀ has one column for each value that Z is free to move. By the
Woodbury identity the system needs only that many unknowns y:

    (I + Uᵀ (w W ⊗ W) U) y = Uᵀ (w W (Θ - Z) W),     X = w W (Θ - Z - U y) W

An entry that has just left a kink of the prox has J = 0, so the next step would throw it straight back,
and the line search would cut that step short. So J keeps a fading share of what it was.
"""

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.blas import cholesky, routine
from .._base.memory import is_free
from .problem import Problem

DIRECT_UNKNOWNS = 6000
"""Larger systems are solved by conjugate gradients. At this size the matrix takes 288 MB."""

MOST_GRADIENTS = 500
"""The iterations of conjugate gradients in one step. Any number gives a direction of ascent."""

GRADIENTS_PER_ITERATION = 10
"""This many of them count as one iteration, so that `maxiter` bounds the time on a large block too."""

NUDGE = 1e-8
"""The relative size of the differences that give J: the square root of the precision."""

UNRESOLVED = 1e-6
"""An eigenvalue of J this near to 0 or to 1 differs from it only by the error of those differences."""

FORGOTTEN = 1e-9
"""What is left of an earlier J is dropped below this, which saves its unknown."""

ROWS_AT_ONCE = 64
"""The matrix is built in strips that stay in the cache."""


def step_cost(classes: int, size: int, unknowns: Array) -> Array:
    """Roughly, in microseconds: Python's overhead, the work on whole matrices, and solving the system."""
    whole = classes * size**2 * (0.2 + 1e-4 * size)
    return 800 + whole + unknowns**2 * (0.004 * classes + 1e-5 * unknowns)


class Jacobian:
    """J, with what it retains of earlier steps. In units of √σ it is symmetric."""

    def __init__(self, problem: Problem) -> None:
        K = len(problem.weights)
        self.problem = problem
        self.entries: Array = np.empty(0, np.intp)
        self.matrices: Array = np.empty((0, K, K))
        self.retained = 0.0
        """The share of this J that the next one keeps, in the directions where it would be zero."""

    def factor(self, a: Array, z: Array, length: Array) -> tuple[Array, Array]:
        """U where Z is the prox of `a`: the entry of each column, and its (K, columns) values."""
        at = np.flatnonzero(z.any(0))
        values, vectors = _eigenpairs(self.problem, at, a[:, at], z[:, at], length[..., at])
        own, rest = ((vectors * part[:, None]) @ vectors.swapaxes(1, 2) for part in (values, values == 0))
        entries = np.union1d(self.entries, at)
        matrices, now = np.zeros((len(entries), len(z), len(z))), np.searchsorted(entries, at)
        matrices[np.searchsorted(entries, self.entries)] = self.retained * self.matrices
        matrices[now] = own + rest @ matrices[now] @ rest
        values, vectors = np.linalg.eigh(matrices)
        self.entries, self.matrices = (x[values[:, -1] > FORGOTTEN] for x in (entries, matrices))
        row, which = np.nonzero(values > FORGOTTEN)
        return entries[row], vectors[row, :, which].T * np.sqrt(
            length[..., entries[row]] * values[row, which]
        )


def newton_direction(
    problem: Problem, w: Array, misfit: Array, factor: tuple[Array, Array], length: Array
) -> tuple[Array | None, int]:
    """X, or None if rounding makes the system singular; and the iterations that it counts as.

    `misfit` is Θ - Z, and `factor` is U.
    """
    layout, (at, u) = problem.layout, factor
    scaled = w * np.sqrt(problem.weights)
    dense, share = layout.unpack(scaled), np.where(layout.on_diagonal[at], 0.5, 1)
    if not len(at):
        return layout.sandwich(dense, misfit), 1

    def spread(y: Array, along: Array = u) -> Array:
        return np.array([np.bincount(at, own * y / share, w.shape[1]) for own in along])

    def gather(packed: Array) -> Array:
        return (u * packed[:, at]).sum(0)

    right, iterates = gather(layout.sandwich(dense, misfit)), list[Array]()
    if len(at) <= DIRECT_UNKNOWNS and is_free(10 * len(at) ** 2):
        lower = _lower_triangle(dense[:, 0], u, layout.rows[at], layout.columns[at])
        diagonal = np.einsum("ii->i", lower)
        diagonal += 1 / share + 2 * np.finfo(float).eps * diagonal
        if cholesky(lower) == -np.inf:
            return None, 1
        y = routine("potrs", lower.dtype)(lower, right, lower=1)[0]
    else:
        own = 1 / share + (u * u * layout.outer(layout.diagonal(scaled))[:, at]).sum(0)
        system = scipy.sparse.linalg.LinearOperator(
            (len(at),) * 2, lambda y: y / share + gather(layout.sandwich(dense, spread(y))), dtype=float
        )
        jacobi = scipy.sparse.diags(1 / own)
        y = scipy.sparse.linalg.cg(
            system, right, rtol=UNRESOLVED, maxiter=MOST_GRADIENTS, M=jacobi, callback=iterates.append
        )[0]
    change = layout.sandwich(dense, misfit - spread(y))
    # Along U that difference nearly cancels, but y gives it directly.
    dual_u = u / length[..., at]
    change += spread((y / share - gather(change)) * share / (u * dual_u).sum(0), dual_u)
    return change, 1 + len(iterates) // GRADIENTS_PER_ITERATION


def _eigenpairs(problem: Problem, at: Array, a: Array, z: Array, length: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of J at these entries. They need nothing but the prox."""
    units, lam1, lam2 = np.sqrt(length), problem.lam1[at], problem.lam2[..., at]
    z, subgradient = z / units, (a - z) / units
    # Any shorter step along the same subgradient has the same prox. Where both parts are of one
    # size, differences are accurate, and give the penalty's curvature.
    size = np.abs(z).max(0)
    short = size / np.maximum(np.abs(subgradient).max(0), size)
    a, nudge, steps = z + short * subgradient, NUDGE * size, short * length

    def prox(point: Array) -> Array:
        if steps.ndim == 2:
            return problem.penalty.prox_by_class(point * units, steps, lam1, lam2) / units
        return problem.penalty.prox(point * units, steps * lam1, steps * lam2) / units

    nudged = np.array([prox(a + e[:, None] * nudge) for e in np.eye(len(a))])
    jacobians = ((nudged - prox(a)) / nudge).T
    values, vectors = np.linalg.eigh((jacobians + jacobians.swapaxes(1, 2)) / 2)
    curvature = np.maximum(1 / np.maximum(values, UNRESOLVED) - 1 - UNRESOLVED, 0) / short[:, None]
    return (values > UNRESOLVED) / (1 + curvature), vectors


def _lower_triangle(matrices: Array, u: Array, rows: Array, columns: Array) -> Array:
    """Σ_k u_k u_kᵀ ∘ (W_k ⊗ W_k) on the given entries, in Fortran order."""
    system = np.zeros((len(rows),) * 2)
    for w, own in zip(matrices, u):
        first, second = w.take(rows, 1) * own, w.take(columns, 1)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            strip = slice(start, start + ROWS_AT_ONCE)
            a, b = rows[strip], columns[strip]
            terms, crossed = first[a, start:], first[b, start:]
            terms *= second[b, start:]
            crossed *= second[a, start:]
            terms += crossed
            terms *= own[strip, None]
            system[strip, start:] += terms
    return system.T
