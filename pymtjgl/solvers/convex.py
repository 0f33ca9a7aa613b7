"""The default solver: dual descent, Newton where that stalls, and reweighting where it is not convex."""

from contextlib import suppress

import numpy as np

from .._base.arrays import Array
from .dual_lbfgs import Descent, Stuck
from .problem import Problem, Solution, Tick
from .semismooth_newton import DIRECT_UNKNOWNS, newton


def solve_convex(
    problem: Problem, warm: Array | None, caution: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    layout = problem.layout
    blank = np.zeros_like(problem.covariance)
    z, w, certificate, iters = blank, blank.copy(), np.full(layout.count, np.inf), 0
    estimate = warm
    with suppress(Stuck):
        descent = Descent(problem, warm, caution, tick)
        # Newton's cost is cubic in the support's size, so the larger that is, the later it takes over.
        for until, unknowns in [(80, 300), (200, 1500), (maxiter - 100, DIRECT_UNKNOWNS), (maxiter, 0)]:
            descent.descend(target / 4, min(until, maxiter))
            newton_is_next = descent.point.support.size <= unknowns * layout.count
            if descent.point.residual <= target / 4 or newton_is_next or until >= maxiter:
                z, w, certificate, iters, *_ = descent.run(target, min(until, maxiter))
                if certificate.max() <= target or newton_is_next or until >= maxiter:
                    break
        estimate = descent.point.theta.astype(float)
    spent = iters
    for at in np.flatnonzero(certificate > target).tolist() if spent < maxiter else ():
        start = None if estimate is None else layout.by_block(estimate)[:, at]
        one = newton(problem.block(at), start, target, maxiter - spent, tick)
        layout.by_block(z)[:, at], layout.by_block(w)[:, at] = one.z, one.w
        certificate[at], iters = one.certificate[0], max(iters, spent + one.iters)
    return Solution.of("dual L-BFGS", z, w, certificate, iters).judged(target)


def minimise(problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick) -> Solution:
    """Solve each block of a convex problem until its certificate is at most `target`."""
    return solve_convex(problem, warm, 1, target, maxiter, tick)
