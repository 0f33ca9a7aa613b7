"""Majorise-minimise, for the penalties that are not convex."""

import numpy as np

from .._base.arrays import Array
from .._base.linalg import dot
from .convex import minimise
from .fista import settle
from .problem import Problem, Solution, Tick


def majorise_minimise(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Minimise the penalty's convex majorant, take the majorant at the result, and repeat."""
    first = problem.convexified(warm)
    solution = minimise(first, warm, max(target, 1e-3), maxiter, tick)
    z, iters = solution.z, solution.iters
    if not np.isfinite(solution.certificate).all():
        return solution
    # Gradient steps on Θ are of no use once its entries dwarf the covariances.
    if problem.penalty.degree < 0 and problem.layout.diagonal(z).mean() < 30:
        solution = settle(problem, z, target, 20 * maxiter, tick)
        iters += solution.iters
        if solution.certificate.max() <= target:
            return Solution.of("majorise-minimise", *solution[:3], iters)
        z = solution.z if np.isfinite(problem.layout.log_det(solution.z)).all() else z
    for _ in range(maxiter):
        solution = minimise(problem.convexified(z), z, target / 4, maxiter, tick)
        iters += solution.iters
        if solution.certificate.max() > target:
            break
        if _has_settled(solution.z, z, target):
            return Solution.of("majorise-minimise", *solution[:3], iters)
        z = solution.z
    return Solution.of("majorise-minimise", z, solution.w, np.full(problem.layout.count, np.inf), iters)


def _has_settled(z: Array, anchor: Array, target: float) -> bool:
    """Whether a majorant's minimiser is, to within the target, the point at which it touches the penalty."""
    change = z - anchor
    return np.array_equal(z.any(0), anchor.any(0)) and dot(change, change) <= (target / 4) ** 2 * dot(z, z)
