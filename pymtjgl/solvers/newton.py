"""The solver of last resort: a proximal point method whose steps are found by semismooth Newton.

It is slower per step than the main solver, but ill conditioning does not hold it up, and it needs
no feasible start. So it also finds out when a problem has no minimiser.
"""

from collections.abc import Callable

import numpy as np
import scipy

from ..errors import NoMinimiserError
from ..linalg import Array, dot
from .problem import Problem, Solution

DIRECT_UNKNOWNS = 4000
"""Larger Newton systems are solved by conjugate gradients."""


def newton(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Callable[[], object]
) -> Solution:
    """Solve one block."""
    layout = problem.layout
    centre, w = next(problem.guesses(warm))
    diagonal, boldness, iters = layout.diagonal(centre), 1.0, 0
    best: Solution | None = None
    halved_at = 0
    while True:
        # Long steps end sooner but are harder to solve. The first is between the two curvatures' extremes.
        own = diagonal / np.sqrt(problem.weights)[..., None]
        gentle = (own / np.sqrt(diagonal * layout.diagonal(w))).min(0)
        # They also magnify rounding, which has to stay below the accuracy that is next in reach.
        allowed = min(1e-3, max(target, 1e-3 * best.certificate[0]) if best else 1) / layout.size
        precise = (own / (diagonal * layout.diagonal(w))).min(0) * max(allowed * 1e15, 1) ** 0.5
        length = layout.outer(
            np.minimum.reduce([boldness * gentle, 30 * own.max(0), np.maximum(precise, gentle)])
        )
        step, start = _ProximalStep(problem, centre, length, w), iters
        while iters < min(maxiter, start + 30) and (iters == start or not step.is_solved()):
            iters += 1
            tick()
            if not step.improve():
                break
        found = Solution(step.z, step.feasible, problem.certificate(step.z, step.feasible), iters)
        if best is None or best.certificate[0] > min(1e-3, 2 * found.certificate[0]):
            halved_at = iters
        if best is None or found.certificate[0] <= best.certificate[0]:
            best = found
        # Once it is near, each round gains digits unless rounding forbids it.
        if best.certificate[0] <= target or iters >= maxiter or iters > halved_at + 25:
            return best._replace(iters=iters)
        centre, w, diagonal = step.z, step.w, layout.diagonal(step.theta)
        if (diagonal * layout.diagonal(w)).max() > 1e13:
            raise NoMinimiserError
        boldness = min(boldness * _growth(iters - start), 1e100)


def _growth(steps: int) -> float:
    """The easier one proximal step was, the longer the next may be."""
    return 4 if steps < 4 else 2 if steps < 10 else 1.3 if steps < 30 else 0.3


class _ProximalStep:
    """Minimising the objective plus ‖Z - centre‖² / (2·length), through its smooth dual in W."""

    def __init__(self, problem: Problem, centre: Array, length: Array, w: Array) -> None:
        self.problem, self.centre, self.length = problem, centre, length
        self.share = np.where(problem.layout.on_diagonal, 0.5, 1)
        if not self._move_to(w):
            raise NoMinimiserError

    def _move_to(self, w: Array) -> bool:
        inverse = self.problem.layout.inverse(w)
        if inverse is not None:
            self.w, self.theta = w, inverse[0]
            self.a = self.centre + self.length * self.problem.weights * (w - self.problem.covariance)
            self.z, self.feasible = self.problem.split(self.a, self.length)
            self.gradient = self.share * (self.theta - self.z)
        return inverse is not None

    def is_solved(self) -> bool:
        """Whether what is left to do is small beside the step itself."""
        left, moved = self.theta - self.z, self.z - self.centre
        return dot(left, left / self.length) <= 0.01 * dot(moved, moved / self.length)

    def improve(self) -> bool:
        """One Newton step, shortened until the concave objective is still rising at its end."""
        try:
            start, change = self.w, self._direction()
        except np.linalg.LinAlgError:
            return False
        slope, fraction = dot(self.gradient, change), 1.0
        for _ in range(25 if slope > 0 else 0):
            if not self._move_to(start + fraction * change / self.problem.weights):
                fraction /= 3
            elif (end_slope := dot(self.gradient, change)) >= -0.1 * slope:
                return True
            else:
                fraction *= float(np.clip(slope / (slope - end_slope), 0.3, 0.9))
        return not self._move_to(start)

    def _movable(self) -> tuple[Array, Array]:
        """Where Z can move: r entries and (K, r) vectors u, with length · (the prox's Jacobian) = Σ u uᵀ."""
        problem, at = self.problem, np.flatnonzero(self.z.any(0))
        a, length = self.a[:, at], self.length[at]
        lambdas = length * problem.lam1[at], length * problem.lam2[..., at]
        nudge = 1e-8 * np.abs(a).max(0)
        nudged = [problem.penalty.prox(a + e[:, None] * nudge, *lambdas) for e in np.eye(len(a))]
        jacobians = ((np.array(nudged) - self.z[:, at]) / nudge).T
        # Differences are noisy, but a true Jacobian is symmetric with eigenvalues from 0 to 1.
        values, vectors = np.linalg.eigh((jacobians + jacobians.swapaxes(1, 2)) / 2)
        entry, which = np.nonzero(values > 1e-6)
        sizes = np.sqrt(np.minimum(values[entry, which], 1) * length[entry])
        return at[entry], vectors[entry, :, which].T * sizes

    def _direction(self) -> Array:
        """The Λ with Θ Λ Θ / w + length · J Λ = Θ - Z, through one unknown per free value of Z."""
        layout, (at, u) = self.problem.layout, self._movable()
        scaled = self.w * np.sqrt(self.problem.weights)
        dense, multiply, share = layout.unpack(scaled), layout.operator(scaled), self.share[at]

        def sandwich(packed: Array) -> Array:
            return layout.pack(multiply(layout.operator(packed)(dense)))

        def spread(y: Array) -> Array:
            return np.array([np.bincount(at, own * y / share, self.a.shape[1]) for own in u])

        def gather(packed: Array) -> Array:
            return (u * packed[:, at]).sum(0)

        rows, columns, right = layout.rows[at], layout.columns[at], gather(sandwich(self.theta - self.z))
        if len(at) <= DIRECT_UNKNOWNS:
            y = _solve_dense(_system(dense[:, 0], u, rows, columns), 1 / share, right)
        else:
            own = 1 / share + (u * u * layout.outer(layout.diagonal(scaled))[:, at]).sum(0)
            system = scipy.sparse.linalg.LinearOperator(
                (len(at),) * 2, lambda y: y / share + gather(sandwich(spread(y))), dtype=float
            )
            jacobi = scipy.sparse.diags(1 / own)
            y = scipy.sparse.linalg.cg(system, right, rtol=1e-6, maxiter=500, M=jacobi)[0]
        change = sandwich(self.theta - self.z - spread(y))
        # Along u that difference nearly cancels, but y gives it directly.
        return change + spread((y / share - gather(change)) * share / (u * u).sum(0))


def _system(matrices: Array, u: Array, rows: Array, columns: Array) -> Array:
    """Σ_k u_k u_kᵀ ∘ (W_k ⊗ W_k) on the given entries."""
    system = np.zeros((len(rows),) * 2)
    for w, own in zip(matrices, u):
        first, second = w.take(rows, 1) * own, w.take(columns, 1)
        for start in range(0, len(rows), 64):
            part = slice(start, start + 64)
            a, b = rows[part], columns[part]
            system[part] += (first[a] * second[b] + first[b] * second[a]) * own[part, None]
    return system


def _solve_dense(system: Array, added: Array, right: Array) -> Array:
    diagonal = np.einsum("ii->i", system)
    diagonal += added + 4e-16 * diagonal
    if not len(right):
        return right
    factor = scipy.linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)
    return scipy.linalg.cho_solve(factor, right, check_finite=False)
