"""The default solver: dual descent, Newton where that stalls, and reweighting where it is not convex."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..errors import NoMinimiserError
from ..linalg import Array, dot
from .dual import Descent, Stuck
from .newton import DIRECT_UNKNOWNS, newton
from .primal import settle
from .problem import Problem, Solution

Tick = Callable[[], object]


def solve(
    problem: Problem, warm: Array | None, rho: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Solve a batch until each block's certificate is at most `target`."""
    _refuse_if_singular(problem.convexified(None))
    caution = float(np.clip(1 / rho, 0.01, 100))
    method = _convex if problem.penalty.convex else _reweighted
    return method(problem, warm, caution, target, maxiter, tick)


def _refuse_if_singular(problem: Problem) -> None:
    """Where nothing holds it back, Θ grows for ever along a direction in which the data do not vary."""
    layout = problem.layout
    free = ~layout.by_block(problem.lam1).any(-1)
    coupled = layout.by_block(problem.lam2).max(-1) > 0
    suspect = free & (~coupled | problem.penalty.fuses)
    if layout.size == 1 or not suspect.any():
        return
    covariances = layout.unpack(problem.covariance)[:, suspect]
    covariances[:, coupled[suspect]] = covariances[:, coupled[suspect]].mean(0)
    deviations = np.sqrt(np.einsum("...ii->...i", covariances))
    correlations = covariances / deviations[..., None] / deviations[..., None, :]
    if np.linalg.eigvalsh(correlations).min() < 1e-14 * layout.size:
        raise NoMinimiserError


def _convex(
    problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    layout = problem.layout
    blank = np.zeros_like(problem.covariance)
    z, w, certificate, iters = Solution(blank, blank.copy(), np.full(layout.count, np.inf), 0)
    estimate = warm
    with suppress(Stuck):
        descent = Descent(problem, warm, caution, tick)
        # Newton's cost is cubic in the support's size, so the larger that is, the later it takes over.
        for until, unknowns in [(80, 300), (200, 1500), (maxiter - 100, DIRECT_UNKNOWNS), (maxiter, 0)]:
            descent.descend(target / 4, min(until, maxiter))
            newton_is_next = descent.point.support.size <= unknowns * layout.count
            if descent.point.residual <= target / 4 or newton_is_next or until >= maxiter:
                z, w, certificate, iters = descent.run(target, min(until, maxiter))
                if certificate.max() <= target or newton_is_next or until >= maxiter:
                    break
        estimate = descent.point.theta.astype(float)
    spent = iters
    for at in np.flatnonzero(certificate > target).tolist() if spent < maxiter else ():
        start = None if estimate is None else layout.by_block(estimate)[:, at]
        one = newton(problem.block(at), start, target, maxiter - spent, tick)
        layout.by_block(z)[:, at], layout.by_block(w)[:, at] = one.z, one.w
        certificate[at], iters = one.certificate[0], max(iters, spent + one.iters)
    return Solution(z, w, certificate, iters)


def _reweighted(
    problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Minimise the penalty's convex majorant, take the majorant at the result, and repeat."""
    first = problem.convexified(warm)
    solution = _convex(first, warm, caution, max(target, 1e-3), maxiter, tick)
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
        solution = _convex(problem.convexified(z), z, 1, target / 4, maxiter, tick)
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
