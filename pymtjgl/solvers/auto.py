"""The default solver: the main iteration, Newton where that stalls, and reweighting where it is not convex."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..errors import NoMinimiserError
from ..linalg import Array
from .dual import Descent, Stuck
from .newton import DIRECT_UNKNOWNS, newton
from .problem import Problem, Solution
import os
R1=float(os.environ.get("R1",.3)); R0=float(os.environ.get("R0",1e-2))
Tick = Callable[[], object]


def solve(problem: Problem, warm: Array | None, rho: float, target: float, maxiter: int, tick: Tick) -> Solution:
    """Solve a batch until each block's certificate is at most `target`."""
    _refuse_if_singular(problem.convexified(None))
    caution = float(np.clip(1 / rho, 0.01, 100))
    method = _convex if problem.penalty.convex else _reweighted
    return method(problem, warm, caution, target, maxiter, tick)


def _refuse_if_singular(problem: Problem) -> None:
    """Where nothing holds it back, Θ grows for ever along a direction in which the data do not vary."""
    layout = problem.layout
    free = ~layout.by_block(problem.lam1).any(-1)
    coupled = layout.by_block(problem.lam2).any(-1)
    suspect = free & (~coupled | problem.penalty.fuses)
    if layout.size == 1 or not suspect.any():
        return
    covariances = layout.unpack(problem.covariance)[:, suspect]
    covariances[:, coupled[suspect]] = covariances[:, coupled[suspect]].mean(0)
    deviations = np.sqrt(np.einsum("...ii->...i", covariances))
    correlations = covariances / deviations[..., None] / deviations[..., None, :]
    if np.linalg.eigvalsh(correlations).min() < 1e-14 * layout.size:
        raise NoMinimiserError


def _convex(problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick) -> Solution:
    layout = problem.layout
    newton_is_cheap = problem.covariance.size <= DIRECT_UNKNOWNS * layout.count
    blank = np.zeros_like(problem.covariance)
    z, w, certificate, iters = Solution(blank, blank.copy(), np.full(layout.count, np.inf), 0)
    estimate = warm
    with suppress(Stuck):
        descent = Descent(problem, warm, caution, tick)
        z, w, certificate, iters = descent.run(target, min(maxiter, 200) if newton_is_cheap else maxiter)
        estimate = descent.point.theta.astype(float)
    spent = iters
    for at in np.flatnonzero(certificate > target) if spent < maxiter else ():
        start = None if estimate is None else layout.by_block(estimate)[:, at]
        one = newton(problem.block(at), start, target, maxiter - spent, tick)
        layout.by_block(z)[:, at], layout.by_block(w)[:, at] = one.z, one.w
        certificate[at], iters = one.certificate[0], max(iters, spent + one.iters)
    return Solution(z, w, certificate, iters)


def _reweighted(problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick) -> Solution:
    """Minimise the penalty's convex majorant, take the majorant at the result, and repeat."""
    descent = Descent(problem.convexified(warm), warm, caution, tick)
    descent.descend(1e-4, maxiter)
    check_at = target / 8
    for rounds in range(maxiter):
        anchor = descent.frame.primal(descent.point)
        descent.retarget(problem.convexified(anchor))
        if os.environ.get("DEBUG"): print(rounds, descent.iters, anchor.any(0).sum(), (anchor!=0).sum(), f"{descent.point.residual:.1e}", descent.frame.caution, descent.frame.dtype.__name__)
        if descent.point.residual <= check_at:
            solution = descent.solution()
            worst = solution.certificate.max()
            if worst <= target and np.array_equal(solution.z.any(0), anchor.any(0)):
                return solution
            check_at = descent.point.residual * np.clip(0.6 * target / worst, 0.01, 0.9)
        descent.descend(min(R0, R1 * descent.point.residual), descent.iters + 30)
    return descent.solution()._replace(certificate=np.full(problem.layout.count, np.inf))
