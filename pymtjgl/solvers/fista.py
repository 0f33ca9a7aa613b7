"""Accelerated proximal gradient on Θ itself, for exponent -1/2.

That penalty makes thousands of pairs shift from class to class before they settle. These short, cheap
steps get through that several times sooner than reweighting does.
"""

from collections.abc import Callable

import numpy as np

from .._base.arrays import Array, Precision
from .._base.linalg import dot
from .problem import Problem, Solution

ADMIT_BELOW = 0.01
"""Absent pairs may enter only this near to stationarity. Let in sooner, nearly all pairs would."""


def settle(
    problem: Problem, start: Array, target: float, maxiter: int, tick: Callable[[], object]
) -> Solution:
    """Descend from a positive definite start to a certified stationary point, if the iterations allow."""
    walk = _Walk(problem, start, maxiter, tick)
    residual = 3e-5
    dtype: Precision = np.float32
    while True:
        while walk.descend(residual, dtype):
            pass
        solution = walk.solution()
        worst = solution.certificate.max()
        if worst <= target or walk.iters >= maxiter or residual < 1e-15:
            return solution
        residual, dtype = residual * np.clip(0.6 * target / worst, 0.03, 0.9), np.float64


class _Walk:
    def __init__(self, problem: Problem, start: Array, maxiter: int, tick: Callable[[], object]) -> None:
        self.problem, self.maxiter, self.tick = problem, maxiter, tick
        self.point, self.admitted = start, start.any(0)
        self.last, self.step, self.streak, self.iters = start, 0.1, 0, 0

    def solution(self) -> Solution:
        """One more step, on all pairs, with the certificate of the penalty's tangent there."""
        problem, point = self.problem, self.point.astype(float)
        inverse = problem.layout.inverse(point)
        pull = 0 if inverse is None else problem.weights * (inverse[0] - problem.covariance)
        z, w = problem.split(point + self.step * pull, self.step)
        return Solution(z, w, problem.certificate(z, w), self.iters)

    def descend(self, until: float, dtype: Precision) -> bool:
        """Step on the admitted pairs down to a residual; or admit more on the way, and return True."""
        problem, layout, step = self.problem, self.problem.layout, self.step
        dense = self.point.astype(dtype)
        inverse = layout.inverse(dense)
        if inverse is None:
            return False
        at = np.flatnonzero(self.admitted)
        flat = (at + np.arange(0, dense.size, dense.shape[1])[:, None]).ravel()
        covariance, weights = problem.covariance.astype(dtype), problem.weights.astype(dtype)
        own, share = covariance.take(at, 1), np.where(layout.on_diagonal[at], 0.5, 1).astype(dtype)
        lam1, lam2 = (np.minimum(lam[at], 1e18).astype(dtype) for lam in (problem.lam1, problem.lam2))
        bar = np.where(self.admitted, 1e18, np.minimum(problem.lam1, 1e18)).astype(dtype)
        z, y, streak = self.last.take(at, 1).astype(dtype), dense.take(at, 1), self.streak
        gradient, entering = weights * (own - inverse[0].take(at, 1)), np.zeros_like(self.admitted)
        while self.iters < self.maxiter:
            new_z = problem.penalty.prox(y - step * gradient, step * lam1, step * lam2)
            moved, onward = new_z - y, new_z - z
            residual = (dot(moved, moved) / dot(y, y)) ** 0.5 / step
            if residual < ADMIT_BELOW and (streak % 4 == 0 or residual < until):
                if step > np.finfo(dtype).eps:  # A step lost in rounding only looks stationary.
                    entering = np.any(np.abs(covariance - inverse[0]) * weights > bar, axis=0)
                if entering.any() or residual < until:
                    break
            streak = streak + 1 if dot(moved, onward) >= 0 else 1
            new_y = new_z + (streak - 1) / (streak + 2) * onward
            dense.ravel()[flat] = new_y.ravel()
            self.iters += 1
            self.tick()
            trial = layout.inverse(dense)
            if trial is None:
                step, streak = max(step / (1 if streak > 1 else 3), 1e-30), 0
                continue
            new_gradient = weights * (own - trial[0].take(at, 1))
            s, change = new_y - y, new_gradient - gradient
            curvature = max(dot(s * share, change), 1e-30)
            if 0 < (safe := dot(s * share, s) / curvature) < step / 1.3:
                step, streak = 0.7 * safe, 0
                continue
            step = min(max(0.9 * curvature / max(dot(change * share, change), 1e-30), 0.8 * step), 1.1 * step)
            z, y, gradient, inverse = new_z, new_y, new_gradient, trial
        dense.ravel()[flat] = y.ravel()
        self.point, self.last, self.step, self.streak = dense, np.zeros_like(dense), step, streak
        self.last.ravel()[flat] = z.ravel()
        self.admitted |= entering
        return bool(entering.any())
