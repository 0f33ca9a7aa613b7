"""Orthant-wise L-BFGS (Andrew and Gao, 2007) for exponent -1/2, on a fixed set of pairs of one block.

While no pair is zero in every class, the objective is a smooth function F plus λ1 ‖z‖₁, with

    ∇F = w (S - Θ⁻¹) - λ2 z / ‖z‖³.

Each iteration takes the subgradient of least norm, multiplies it by an L-BFGS estimate of the inverse
Hessian, and backtracks along that direction. A value that would change its sign stops at zero.

The problem has a great many local minima, and L-BFGS magnifies a rounding error until it leads to another
one. So every step is rounded to a grid that is fine beside the step, but far coarser than rounding error.
That wipes out the error at each iteration. Whatever the order of the sums, the iterates are the same.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.blas import dot, routine
from ..penalties.base import length, soft_threshold
from .lbfgs_memory import two_loop
from .problem import Problem, Tick

MEMORY = 10
"""The number of steps from which L-BFGS estimates the curvature."""

STEP_BITS = 10
"""The grid of a step is this many bits below its largest value."""

FIRST_STEP = 0.3
"""The preconditioner ignores that pairs overlap, so its own step is about three times too long."""

OVERLAP_CURVATURE = 0.3
"""Added to each pair's own curvature, in the units of correlations, to stand for its neighbours."""

SUFFICIENT_DECREASE = 1e-4
"""Armijo's customary constant."""

BACKTRACKS = 20
"""Each divides the step by three, so the last trial is about 1e-9 of the first."""


CANCELLED = 1e-9
"""Steps on one grid can cancel a value exactly. Less than this share of it is what rounding has left."""

RIDGE = 1e-8
"""Keeps the preconditioner's diagonal block positive definite in spite of rounding."""


def on_grid(values: Array) -> Array:
    """The values, rounded to about `STEP_BITS` bits of the largest.

    Dividing by π keeps round numbers, such as the correlations of an exact design, off the grid's midpoints.
    """
    grid = np.ldexp(1 / np.pi, np.frexp(np.pi * np.abs(values).max(initial=0))[1] - STEP_BITS)
    return np.rint(values / grid) * grid


class Point(NamedTuple):
    """The objective, halved so that a pair counts once, and its derivatives on the chosen entries."""

    z: Array
    objective: float
    gradient: Array
    """Of the smooth part."""
    subgradient: Array
    """The one of least norm, which is zero at a stationary point."""
    norms: Array
    """‖z‖ over the classes that λ2 couples, and infinity where there are none."""
    inverse: Array
    """Θ⁻¹, on all entries."""


class OrthantLBFGS:
    """A descent from `theta` that moves the diagonal and the pairs that some class has."""

    def __init__(self, problem: Problem, theta: Array, scales: Array, tick: Tick) -> None:
        layout = problem.layout
        self.problem, self.theta, self.tick = problem, theta, tick
        self.entries = np.append(layout.diagonal_at, np.flatnonzero(theta.any(0) & ~layout.on_diagonal))
        self.share = np.where(layout.on_diagonal[self.entries], 0.5, 1)
        self.covariance = problem.covariance.take(self.entries, 1)
        self.lam1 = problem.lam1[self.entries] * self.share
        self.lam2 = np.atleast_2d(problem.lam2[..., self.entries] * self.share)
        self.unit = 1 / (scales[:, layout.rows[self.entries]] * scales[:, layout.columns[self.entries]])
        self.history: deque[tuple[Array, Array]] = deque(maxlen=MEMORY)

    def evaluate(self, z: Array) -> Point | None:
        """The point with these values, or None if it is not positive definite."""
        self.tick()
        weights = self.problem.weights
        self.theta[:, self.entries] = z
        factored = self.problem.layout.inverse(self.theta)
        if factored is None:
            return None
        inverse, log_dets = factored
        norms = length(z * (self.lam2 > 0))
        norms[norms == 0] = np.inf
        linear = (weights * self.covariance * z).sum(0) * self.share + self.lam1 * np.abs(z).sum(0)
        objective = (linear + self.lam2.max(0) / norms).sum() - dot(log_dets, weights) / 2
        gradient = weights * self.share * (self.covariance - inverse.take(self.entries, 1))
        gradient -= self.lam2 / norms**3 * z
        least = np.where(z == 0, soft_threshold(gradient, self.lam1), gradient + np.copysign(self.lam1, z))
        return Point(z, objective, gradient, least, norms, inverse)

    def residual(self, point: Point) -> float:
        """The largest breach of stationarity, in the units of correlations."""
        return float(np.abs(point.subgradient * self.unit / self.problem.weights**0.5).max())

    def radial(self, point: Point) -> Array:
        """For each entry, the u with u uᵀ the penalty's curvature along z. Across z it is negative."""
        return np.sqrt(2 * self.lam2 / point.norms**5) * point.z

    def descend(self, point: Point, goal: float, steps: int) -> Point | None:
        """Take at least one step, and stop at a residual of `goal`. None if not even one can be taken."""
        preconditioner, reached = Preconditioner(self.problem, self.entries, point, self.radial(point)), None
        for _ in range(steps):
            if not (new := self._step(point, preconditioner)):
                break
            point = reached = new
            if self.residual(point) <= goal:
                break
        return reached

    def _step(self, point: Point, preconditioner: Preconditioner) -> Point | None:
        """The next iterate, or None if no step lowers the objective."""
        z, move = point.z, self._direction(point, preconditioner) / self.unit
        orthant = np.sign(np.where(z == 0, -point.subgradient, z))
        rounding = 1e-14 * (abs(point.objective) + self.problem.layout.size)
        for _ in range(BACKTRACKS):
            new = z + on_grid(move) * self.unit
            new *= new * orthant > CANCELLED * np.abs(z)
            # λ2 / ‖z‖ rises too steeply near zero for any quadratic model, so a pair may at most halve.
            collapsing = np.isfinite(point.norms) & (2 * length(new * (self.lam2 > 0)) < point.norms)
            new[:, collapsing] = z[:, collapsing] / 2
            trial, promised = self.evaluate(new), min(dot(point.subgradient, new - z), 0)
            if trial and trial.objective <= point.objective + SUFFICIENT_DECREASE * promised + rounding:
                self.history.append((new - z, trial.gradient - point.gradient))
                return trial
            move /= 3
        self.theta[:, self.entries] = z
        return None

    def _direction(self, point: Point, preconditioner: Preconditioner) -> Array:
        """The two-loop recursion, on the values that are nonzero or about to be."""
        free = (point.z != 0) | (point.subgradient != 0)
        radial = self.radial(point)
        masked = ((s * free, y * free) for s, y in self.history)
        pairs = [(s.ravel(), y.ravel(), curvature) for s, y in masked if (curvature := dot(s, y)) > 0]
        scale = FIRST_STEP
        for _, y, curvature in pairs[-1:]:
            scale = curvature / dot(y, preconditioner.solve(y.reshape(free.shape), free, radial))
        return two_loop(-point.subgradient, pairs, lambda q: scale * preconditioner.solve(q, free, radial))


class Preconditioner:
    """An estimate of the likelihood's Hessian, w Θ⁻¹ ⊗ Θ⁻¹, at one point.

    Strong factors make that Hessian ill conditioned. So each pair moves together with its two diagonal
    entries, as would be best were its features alone, which cancels most of a factor that they share. The
    diagonal's own block, w Θ⁻¹ ∘ Θ⁻¹ / 2, is inverted exactly.
    """

    def __init__(self, problem: Problem, entries: Array, point: Point, radial: Array) -> None:
        layout, pairs, inverse = problem.layout, entries[problem.layout.size :], point.inverse
        variances = inverse.take(layout.diagonal_at, 1)
        starts = np.arange(0, variances.size, layout.size)[:, None]
        self.ends = layout.rows[pairs] + starts, layout.columns[pairs] + starts
        first, second = (variances.take(end) for end in self.ends)
        covariances = inverse.take(pairs, 1)
        squares = covariances**2 / (first * second)
        self.followers = [2 * covariances / (1 + squares) / own for own in (first, second)]
        own_curvature = (1 - squares) ** 2 / (1 + squares)
        self.curvature = problem.weights * first * second * (own_curvature + OVERLAP_CURVATURE)
        block = problem.weights / 2 * inverse**2
        block[:, layout.diagonal_at] *= 1 + RIDGE
        block[:, layout.diagonal_at] += radial[:, : layout.size] ** 2
        self.diagonal_inverses = layout.inverses(block)[0]

    def solve(self, gradient: Array, free: Array, radial: Array) -> Array:
        """The estimate's inverse times the gradient, with the penalty's radial curvature added."""
        size = gradient.shape[1] - self.curvature.shape[1]
        diagonal, u = np.ascontiguousarray(gradient[:, :size]), radial[:, size:]
        shared = sum(one * diagonal.take(end) for one, end in zip(self.followers, self.ends))
        # The Sherman-Morrison formula, for each pair.
        reciprocal = free[:, size:] / self.curvature
        pairs = reciprocal * (gradient[:, size:] - shared)
        pairs -= reciprocal * u * ((u * pairs).sum(0) / (1 + (reciprocal * u * u).sum(0)))
        multiply = routine("spmv", gradient.dtype)
        step = np.hstack(
            [multiply(size, 1.0, m, x, lower=1) for m, x in zip(self.diagonal_inverses, diagonal)]
        )
        for one, end in zip(self.followers, self.ends):
            step -= np.bincount(end.ravel(), (one * pairs).ravel(), step.size)
        return np.hstack([step.reshape(diagonal.shape), pairs])
