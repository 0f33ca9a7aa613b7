"""The default solver for a penalty that is not convex, and so the rule that picks one stationary point."""

import numpy as np

from .._base.arrays import Array
from ..penalties import Power
from ..penalties.unmeasured import AmongMeasured
from .active_set import active_set
from .majorise_minimise import SEQUENCE_ITERATIONS, majorise_minimise
from .problem import Problem, Solution, Stop, Tick
from .unbounded import singular_blocks


def stationary_point(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Each block's stationary point from a cold start, or that from `warm` if it is better.

    A warm start alone can be a trap: where a penalty is endlessly steep at zero, an empty fit is stationary.
    """
    cold = _descend(problem, None, target, maxiter, tick)
    if warm is None:
        return cold
    other = _descend(problem, warm, target, maxiter, tick)
    better = (other.certificate <= target) & (
        (cold.certificate > target) | (problem.objectives(other.z) < problem.objectives(cold.z))
    )
    entries = np.repeat(better, problem.layout.entries)
    return cold._replace(
        z=np.where(entries, other.z, cold.z),
        w=np.where(entries, other.w, cold.w),
        certificate=np.where(better, other.certificate, cold.certificate),
    ).after(other)


def _descend(problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick) -> Solution:
    layout, penalty = problem.layout, problem.penalty
    whole = penalty.whole if isinstance(penalty, AmongMeasured) else penalty
    if whole != Power(-0.5) or layout.size == 1 or not problem.lam2.any():
        return majorise_minimise(problem, warm, target, maxiter, tick)
    solution = singular_blocks(problem.convexified(None))
    for at in [at for at, stop in enumerate(solution.stop) if stop is not Stop.NO_MINIMISER]:
        blocks, one = np.array([at]), problem.block(at)
        start = None if warm is None else layout.take(warm, blocks)
        found = active_set(one, start, target, SEQUENCE_ITERATIONS * maxiter, tick)
        if found.certificate[0] > target:  # The convex solver copes with far worse conditioning.
            found = majorise_minimise(one, found.z, target, maxiter, tick).after(found)
        solution = solution.updated(blocks, found)
    return solution
