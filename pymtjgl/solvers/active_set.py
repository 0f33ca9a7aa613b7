"""A greedy active-set method for exponent -1/2, on one block.

The penalty λ2 / ‖z‖ is charged only to the pairs that some class has. A solution is stationary in those
pairs, and has w |S - Θ⁻¹| ≤ λ1 in every class at the others. Each round of the method

1. descends on the present pairs, until they are nearer to stationarity than the worst absent pair is;
2. adds each absent pair that breaks its bound by more than any other pair of either of its features does;
3. removes each pair that would keep its bound if it were absent, but only once, so that it cannot cycle.

Every pair costs at least 2 √(λ1 λ2), so a good solution has few. A pair that enters explains much of its
neighbours' covariance, and most of them then never need to. That is why so few enter at a time.
A search that ends quickly is repeated with a more optimistic test for removal, and the best end is kept.
"""

import numpy as np

from .._base.arrays import Array
from ..penalties.base import length, soft_threshold
from .orthant_lbfgs import OrthantLBFGS, Point, on_grid
from .problem import Problem, Solution, Stop, Tick

METHOD = "active set"

STEPS_PER_ROUND = 20
"""After this many steps the preconditioner is renewed, and the absent pairs are looked at again."""

TIE = 1e-7
"""Breaches this close, relatively, are equal but for rounding. Such pairs enter together."""

NEGLIGIBLE_BREACH = 1e-11
"""A pair that lies on its bound, as at the largest λ1 of a grid, stays out whichever way it is rounded."""

CLOSE_BOUNDS = 4
"""Where the bounds on a pair's curvature are within this factor, a repeated search goes by the lower one."""

MOST_INFLATION = 20
"""The largest mean θ_aa · (Θ⁻¹)_aa at which steps on Θ pay. The Hessian's condition grows as its square."""

SMALLEST_RESIDUAL = 1e-14
"""The rounding error of a correlation that comes from an inverse."""


SEARCH_RESIDUAL = 1e-3
"""The residual at which a search ends. It is fixed, so that `tol` affects only the last descent."""

SEARCHES, SEARCH_ITERATIONS = 4, 400
"""Searches are repeated within these limits. Long ones make so many choices that their luck evens out."""


def active_set(problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick) -> Solution:
    """A stationary point, reached from `warm` or else from the empty graph."""
    search = _Search(problem, problem.start(warm)[0], maxiter, tick)
    best, lowest = None, np.inf
    for repeat in range(SEARCHES):
        search.removed[:] = False
        point = search.run(SEARCH_RESIDUAL, optimistic=repeat > 0)
        if not point or point.objective == lowest:
            break
        if point.objective < lowest:
            best, lowest = search.theta.copy(), point.objective
        if search.iters > SEARCH_ITERATIONS:
            break
    goal, w, certificate = target, problem.covariance.copy(), np.full(1, np.inf)
    if best is not None:
        search.removed[:] = True
        search.move_to(best)
        while certificate[0] > target and goal > SMALLEST_RESIDUAL and (point := search.run(goal)):
            certificate = problem.certificate(search.theta, w := _dual(search.descent, point))
            # Aim a little below what the certificate needs, as it costs several iterations.
            goal = search.descent.residual(point) * max(target / max(certificate[0], target) / 2, 0.01)
    certificate[certificate > target] = np.inf  # Any such figure may belong to an earlier iterate.
    stop = Stop.MAXITER if search.iters >= maxiter else Stop.ROUNDING
    return Solution.of(METHOD, search.theta, w, certificate, search.iters, stop)


class _Search:
    """The estimate, the descent on its pairs, and the pairs that have had their one removal."""

    def __init__(self, problem: Problem, theta: Array, maxiter: int, tick: Tick) -> None:
        self.problem, self.maxiter, self.tick, self.iters = problem, maxiter, tick, 0
        self.scales = np.sqrt(problem.start(None)[1].take(problem.layout.diagonal_at, 1))
        self.removed = np.zeros(theta.shape[1], bool)
        self.move_to(theta)

    def _count(self) -> None:
        self.iters += 1
        self.tick()

    def move_to(self, theta: Array) -> None:
        """Begin a new descent, on the pairs that `theta` has."""
        self.theta, self.descent = theta, OrthantLBFGS(self.problem, theta, self.scales, self._count)
        self.point = self.descent.evaluate(theta.take(self.descent.entries, 1))

    def _inflation(self, point: Point) -> float:
        layout, real = self.problem.layout, self.problem.relative_units.any(0)
        return float((layout.diagonal(self.theta) * layout.diagonal(point.inverse))[:, real].mean())

    def run(self, final: float, optimistic: bool = False) -> Point | None:
        """Rounds until no pair changes and the residual is at most `final`. None if that is out of reach."""
        problem, goal = self.problem, np.inf
        while (point := self.point) and (left := self.maxiter - self.iters) > 0:
            if self.descent.residual(point) > final:
                point = self.point = self.descent.descend(point, goal, min(STEPS_PER_ROUND, left))
            if not point or self._inflation(point) > MOST_INFLATION:
                break
            residual, pull = (
                self.descent.residual(point),
                problem.weights * (point.inverse - problem.covariance),
            )
            breaching, breaches = _breaches(problem, self.theta, pull, self.scales)
            is_near = residual <= max(goal, breaches.max(initial=final))
            entering = _matching(problem, breaching, breaches) if is_near else breaching[:0]
            leaving = _needless(self.descent, point, pull, self.removed, optimistic)
            goal = breaches.max(initial=final)
            if entering.size or leaving.size:
                self.removed[leaving] = True
                _exchange(problem, self.theta, entering, leaving, pull, self.scales)
                self.move_to(self.theta)
            elif not breaches.size and residual <= final:
                return point
        return None


def _breaches(problem: Problem, theta: Array, pull: Array, scales: Array) -> tuple[Array, Array]:
    """The absent pairs that break their bound, and by how much in the units of correlations."""
    at = np.flatnonzero((np.abs(pull) > problem.lam1).any(0) & ~theta.any(0))
    unit = scales[:, problem.layout.rows[at]] * scales[:, problem.layout.columns[at]] * problem.weights**0.5
    breaches = length(soft_threshold(pull[:, at], problem.lam1[at]) / unit)
    return at[breaches > NEGLIGIBLE_BREACH], breaches[breaches > NEGLIGIBLE_BREACH]


def _matching(problem: Problem, pairs: Array, breaches: Array) -> Array:
    """The pairs whose breach is the largest of both their features."""
    a, b, largest = problem.layout.rows[pairs], problem.layout.columns[pairs], np.zeros(problem.layout.size)
    np.maximum.at(largest, a, breaches)
    np.maximum.at(largest, b, breaches)
    return pairs[breaches >= (1 - TIE) * np.maximum(largest[a], largest[b])]


def _needless(descent: OrthantLBFGS, point: Point, pull: Array, removed: Array, optimistic: bool) -> Array:
    """The pairs whose pull, were they set to zero, would keep its bound or point the other way."""
    problem, layout = descent.problem, descent.problem.layout
    at, z = descent.entries[layout.size :], point.z[:, layout.size :]
    a, b = layout.diagonal_at[layout.rows[at]], layout.diagonal_at[layout.columns[at]]
    # The likelihood's curvature along a pair is greatest if nothing else moves, and least if all else does.
    greatest, spread = (x[:, a] * x[:, b] + x[:, at] ** 2 for x in (point.inverse, descent.theta))
    least = 1 / spread
    curvature = np.where(optimistic & (greatest < CLOSE_BOUNDS * least), least, greatest)
    without = pull[:, at] + problem.weights * curvature * z
    needless = ((np.abs(without) <= problem.lam1[at]) | (without * z < 0)).all(0)
    return at[needless & np.isfinite(point.norms[layout.size :]) & ~removed[at]]


def _exchange(
    problem: Problem, theta: Array, entering: Array, leaving: Array, pull: Array, scales: Array
) -> None:
    """Give new pairs one proximal gradient step, and set old ones to zero, in place."""
    layout, changed = problem.layout, np.append(entering, leaving)
    a, b = layout.rows[changed], layout.columns[changed]
    products = (scales[:, a] * scales[:, b])[:, : len(entering)]
    step = 1 / (problem.weights * products**2).max(0)
    lambdas = step * problem.lam1[entering], step * problem.lam2[..., entering]
    values = on_grid(problem.penalty.prox(step * pull[:, entering], *lambdas) * products) / products
    sizes = np.abs(np.hstack([values, theta[:, leaving]]))
    theta[:, entering], theta[:, leaving] = values, 0
    # Raising both diagonal entries as well makes each change positive semidefinite.
    for own, size, ratio in zip(theta, sizes, scales[:, b] / scales[:, a]):
        own[layout.diagonal_at] += np.bincount(
            np.append(a, b), np.append(size * ratio, size / ratio), layout.size
        )


def _dual(descent: OrthantLBFGS, point: Point) -> Array:
    """S + Λ / w, for the subgradient Λ of the penalty that comes nearest to making that Θ⁻¹."""
    problem = descent.problem
    pull = problem.weights * (point.inverse - problem.covariance)
    subgradient = np.clip(pull, -problem.lam1, problem.lam1)
    subgradient[:, descent.entries] = pull[:, descent.entries] + point.subgradient / descent.share
    return problem.covariance + subgradient / problem.weights
