"""Majorise-minimise, for the penalties that are not convex."""

from contextlib import suppress

import numpy as np

from .._base.arrays import Array
from .._base.linalg import dot
from .convex import solve_convex
from .dual_lbfgs import Descent, Stuck
from .fista import settle
from .problem import Problem, Solution, Tick
from .semismooth_newton import DIRECT_UNKNOWNS


def majorise_minimise(
    problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Minimise the penalty's convex majorant, take the majorant at the result, and repeat."""
    first = problem.convexified(warm)
    solution = solve_convex(first, warm, caution, max(target, 1e-3), maxiter, tick)
    z, iters = solution.z, solution.iters
    if not np.isfinite(solution.certificate).all():
        return solution
    # Gradient steps on Θ are of no use once its entries dwarf the covariances.
    if problem.penalty.degree < 0 and problem.layout.diagonal(z).mean() < 30:
        solution = settle(problem, z, target, 20 * maxiter, tick)
        iters += solution.iters
        if solution.certificate.max() <= target:
            return solution._replace(iters=iters)
        z = solution.z if np.isfinite(problem.layout.log_det(solution.z)).all() else z
    with suppress(Stuck):
        solution = _follow_majorants(problem, z, target, maxiter, tick)
        iters += solution.iters
        if solution.certificate.max() <= target:
            return solution._replace(iters=iters)
        z = solution.z if np.isfinite(problem.layout.log_det(solution.z)).all() else z
    # Too ill conditioned for the main solver alone: solve each majorant in full.
    rounds = maxiter // 20 if np.count_nonzero(z) <= DIRECT_UNKNOWNS * problem.layout.count else 0
    for _ in range(rounds):
        solution = solve_convex(problem.convexified(z), z, 1, target / 4, maxiter, tick)
        iters += solution.iters
        if solution.certificate.max() > target:
            break
        if _has_settled(solution.z, z, target):
            return solution._replace(iters=iters)
        z = solution.z
    return solution._replace(z=z, certificate=np.full(problem.layout.count, np.inf), iters=iters)


def _follow_majorants(problem: Problem, z: Array, target: float, rounds: int, tick: Tick) -> Solution:
    """One descent, whose penalty is replaced whenever it has cut its residual tenfold."""
    descent = Descent(problem.convexified(z), z, 1, tick)
    check_at = target / 4
    for _ in range(rounds):
        descent.descend(min(1e-3, descent.point.residual / 10), descent.iters + 50)
        previous, z = z, descent.frame.primal(descent.point)
        # Reaching ahead shortens the slow tail. The last majorant must touch at the estimate itself.
        ahead = z + 0.5 * (z - previous) * (descent.point.residual > check_at / 10)
        descent.retarget(problem.convexified(np.where(ahead * z > 0, ahead, z)))
        if descent.point.residual <= max(check_at, 1e-13):
            descent.retarget(problem.convexified(z))
            solution = descent.solution()
            worst = solution.certificate.max()
            if worst <= target and _has_settled(solution.z, z, target):
                return solution
            if descent.point.residual <= 1e-13:
                break
            check_at = min(
                check_at, descent.point.residual * np.clip(0.6 * target / max(worst, target), 0.01, 0.9)
            )
    return descent.solution()._replace(certificate=np.full(problem.layout.count, np.inf))


def _has_settled(z: Array, anchor: Array, target: float) -> bool:
    """Whether a majorant's minimiser is, to within the target, the point at which it touches the penalty."""
    change = z - anchor
    return np.array_equal(z.any(0), anchor.any(0)) and dot(change, change) <= (target / 4) ** 2 * dot(z, z)
