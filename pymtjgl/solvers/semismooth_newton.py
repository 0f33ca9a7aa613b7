"""The solver of last resort: a proximal point method whose steps are found by semismooth Newton.

It is slower per step than the main solver, but ill conditioning does not hold it up, and it needs
no feasible start. So it also finds out when a problem has no minimiser.
"""

from collections.abc import Callable

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.errors import NoMinimiserError
from .._base.linalg import dot
from .problem import Problem, Solution, Stop

DIRECT_UNKNOWNS = 4000
"""Larger Newton systems are solved by conjugate gradients."""

MOST_INFLATION = 1e8
"""Newton's system has about the square of θ_aa · W_aa as its condition number."""


def semismooth_newton(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Callable[[], object]
) -> Solution:
    try:
        z, w, certificate, iters, *_ = newton(problem, warm, target, maxiter, tick)
    except NoMinimiserError:
        z = np.zeros_like(problem.covariance) + problem.layout.on_diagonal
        return Solution.of("semismooth Newton", z, z, np.full(1, np.inf), 1, Stop.NO_MINIMISER)
    return Solution.of(
        "semismooth Newton", z, w, certificate, iters, Stop.MAXITER if iters >= maxiter else Stop.ROUNDING
    )


def newton(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Callable[[], object]
) -> Solution:
    """Solve one block."""
    layout = problem.layout
    centre, w = problem.start(warm)
    first = centre
    diagonal, x = layout.diagonal(centre), problem.weights * (w - problem.covariance)
    best = Solution(centre, w, np.full(1, np.inf), 0)
    boldness, iters, idle_rounds = 1.0, 0, 0
    # Once it is near, each round gains digits unless rounding forbids it.
    while best.certificate[0] > target and iters < maxiter and idle_rounds <= 5:
        # Long steps end sooner but are harder to solve. The first is between the two curvatures' extremes.
        own, inflation = diagonal / np.sqrt(problem.weights)[..., None], diagonal * layout.diagonal(w)
        gentle, longest = (own / np.sqrt(inflation)).min(0), 30 * own.max(0)
        boldness = min(boldness, (longest / gentle).max())
        step = _ProximalStep(problem, centre, layout.outer(np.minimum(boldness * gentle, longest)), x)
        steps = step.solve(min(30, maxiter - iters), tick)
        iters += steps
        certificate, is_near = problem.certificate(step.z, step.feasible), best.certificate[0] < 1e-3
        idle_rounds = idle_rounds + 1 if is_near and certificate[0] > best.certificate[0] / 2 else 0
        if certificate[0] <= best.certificate[0]:
            best = Solution(step.z, step.feasible, certificate, iters)
        if step.is_solved():
            centre, x, w, diagonal = step.z, step.x, step.w, layout.diagonal(step.theta)
            boldness *= _growth(steps)
            if inflation.max() > 1e13 or problem.falls_along(centre):
                raise NoMinimiserError
        elif centre is first and warm is not None and boldness < 0.03:  # The start itself is at fault.
            cold = newton(problem, None, target, maxiter - iters, tick)
            return cold._replace(iters=iters + cold.iters)
        elif inflation.max() > MOST_INFLATION and best.certificate[0] == np.inf:
            raise NoMinimiserError
        else:
            boldness *= 0.03 if is_near else 0.3
    return best._replace(iters=iters)


def _growth(steps: int) -> float:
    """The easier one proximal step was, the longer the next may be."""
    return 4 if steps < 4 else 2 if steps < 10 else 1.3


class _ProximalStep:
    """Minimising the objective plus ‖Z - centre‖² / (2·length), through its smooth dual.

    The variable is Λ = weights · (W - S), since a long step would magnify the rounding in W itself.
    """

    def __init__(self, problem: Problem, centre: Array, length: Array, x: Array) -> None:
        self.problem, self.centre, self.length = problem, centre, length
        self.share = np.where(problem.layout.on_diagonal, 0.5, 1)
        if not self._move_to(x):
            raise NoMinimiserError

    def _move_to(self, x: Array) -> bool:
        w = self.problem.covariance + x / self.problem.weights
        inverse = self.problem.layout.inverse(w)
        if inverse is not None:
            self.x, self.w, self.theta = x, w, inverse[0]
            self.a = self.centre + self.length * x
            self.z, self.feasible = self.problem.split(self.a, self.length)
            self.gradient = self.share * (self.theta - self.z)
        return inverse is not None

    def solve(self, most: int, tick: Callable[[], object]) -> int:
        """Take at least one Newton step, and return how many it took."""
        for steps in range(1, most + 1):
            tick()
            if not self._improve() or self.is_solved():
                return steps
        return most

    def is_solved(self) -> bool:
        """Whether what is left to do is small beside the step itself."""
        left, moved = self.theta - self.z, self.z - self.centre
        return dot(left, left / self.length) <= 0.01 * dot(moved, moved / self.length)

    def _improve(self) -> bool:
        """One Newton step, shortened to near the top of the concave objective."""
        try:
            start, change = self.x, self._direction()
        except np.linalg.LinAlgError:
            return False
        slope, low, high, fraction = dot(self.gradient, change), 0.0, 1.0, 1.0
        for _ in range(30 if slope > 0 else 0):
            left = dot(self.gradient, change) / slope if self._move_to(start + fraction * change) else -np.inf
            # Stopping short of a kink would leave the next step to run into it again.
            if abs(left) <= 0.5 or left > 0 and fraction == 1:
                return True
            low, high = (fraction, high) if left > 0 else (low, fraction)
            fraction = (low + high) / 2
        return self._move_to(start + low * change) and low > 0

    def _movable(self) -> tuple[Array, Array]:
        """Where Z can move: r entries and (K, r) vectors u, with length · (the prox's Jacobian) = Σ u uᵀ."""
        problem, at = self.problem, np.flatnonzero(self.z.any(0))
        z, length = self.z[:, at], self.length[at]
        # Any shorter step along the same subgradient has the same prox. Where both parts are of one
        # size, differences are accurate, and give the penalty's curvature.
        pull = (self.a[:, at] - z) / length
        size = np.abs(z).max(0)
        short = size / np.maximum(np.abs(pull).max(0), size / length)
        a, nudge = z + short * pull, 1e-8 * size
        lambdas = short * problem.lam1[at], short * problem.lam2[..., at]
        nudged = np.array([problem.penalty.prox(a + e[:, None] * nudge, *lambdas) for e in np.eye(len(a))])
        jacobians = ((nudged - problem.penalty.prox(a, *lambdas)) / nudge).T
        values, vectors = np.linalg.eigh((jacobians + jacobians.swapaxes(1, 2)) / 2)
        entry, which = np.nonzero(values > 1e-6)
        curvature = np.maximum(1 / values[entry, which] - 1 - 1e-6, 0) / short[entry]
        return at[entry], vectors[entry, :, which].T / np.sqrt(1 / length[entry] + curvature)

    def _direction(self) -> Array:
        """The Λ with Θ Λ Θ / w + length · J Λ = Θ - Z, through one unknown per free value of Z."""
        layout, (at, u) = self.problem.layout, self._movable()
        scaled = self.w * np.sqrt(self.problem.weights)
        dense, share = layout.unpack(scaled), self.share[at]

        def sandwich(packed: Array) -> Array:
            return layout.sandwich(dense, packed)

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
