"""The default solver for a convex problem: dual L-BFGS, and semismooth Newton on the blocks it leaves."""

import numpy as np

from .._base.arrays import Array
from .dual_lbfgs import METHOD, DualLBFGS, iteration_cost
from .feasible_start import feasible_start
from .newton_system import DIRECT_UNKNOWNS, step_cost
from .preconditioner import LARGEST_KRONECKER
from .problem import Problem, Solution, Stop, Tick
from .semismooth_newton import semismooth_newton
from .unbounded import singular_blocks

STACK_ENTRIES = 100_000
"""Small blocks iterate together up to this many entries, which spreads Python's cost and fits the cache."""

CERTIFICATE_PER_RESIDUAL = 4
"""The usual ratio on real data, which times the first certificate. Later ones go by the block's own."""

RATIO_PER_ITERATION, LARGEST_RATIO = 0.25, 8
"""The ratio grows with the conditioning, and so do the iterations. A slow block's is taken from those."""

AIM = 0.7
"""After a certificate that fails, the next aims this far below the target. One costs over an iteration."""

LEAST_TAKEN_OUT = 10_000
"""Fewer entries than this cost less to carry along in a stack than to certify and take out."""

PATIENCE, JUDGED_EVERY = 40, 10
"""L-BFGS takes this many iterations before its progress is judged, and this many between judgements."""

EXACT = 1e-13
"""Newton's method cannot improve on this certificate."""

CLOSE, STEPS_IF_CLOSE, STEPS_IF_FAR = 1e-3, 4, 10
"""About how many steps Newton's method takes from below this residual, and from above it."""

SHARE_BEFORE_NEWTON = 0.4
"""The most of `maxiter` that a slow L-BFGS may use where Newton's method could follow it."""


def minimise(
    problem: Problem,
    warm: Array | None,
    target: float,
    maxiter: int,
    tick: Tick,
    first_length: float = 1,
    warm_dual: Array | None = None,
) -> Solution:
    """Solve each block until its certificate is at most `target`, or say why it cannot be done.

    `warm_dual` is the W that came with `warm`. On an ill-conditioned block, the inverse is a poor substitute.
    """
    solution = singular_blocks(problem)
    waiting = np.flatnonzero([stop is not Stop.NO_MINIMISER for stop in solution.stop])
    # Points that are not positive definite give infinities, and are refused by their objective.
    with np.errstate(all="ignore"):
        for blocks in _stacks(problem, waiting):
            stack = problem.blocks(blocks)
            z, w = (None if x is None else problem.layout.take(x, blocks) for x in (warm, warm_dual))
            if z is None or w is None:
                z, w = stack.start(z)
            part = _iterate(DualLBFGS(stack, z, w, first_length), target, maxiter, tick)
            for at in np.flatnonzero(part.certificate > target).tolist():
                if (left := maxiter - part.iters_by_block[at]) > 0:
                    own = None if warm is None else problem.layout.take(warm, blocks[at : at + 1])
                    finished = _finish(stack.block(at), part.block(at), own, target, left, tick)
                    part = part.updated(np.array([at]), finished)
            solution = solution.updated(blocks, part)
    return solution


def _stacks(problem: Problem, blocks: Array) -> list[Array]:
    """The blocks, in the groups that iterate together."""
    layout = problem.layout
    most = STACK_ENTRIES // (len(problem.weights) * layout.entries) if layout.size <= LARGEST_KRONECKER else 1
    stacks = -(-len(blocks) // max(most, 1))
    return np.array_split(blocks, stacks) if stacks > 1 else [blocks] * stacks


def _iterate(search: DualLBFGS, target: float, maxiter: int, tick: Tick) -> Solution:
    """Run L-BFGS, and take each block out of the stack once it is certified or given up."""
    K, count, entries = search.step.z.shape
    z, w = np.empty((2, K, count, entries))
    certificate, iterations, stalled = np.empty(count), np.empty(count, int), np.empty(count, bool)
    active, wanted = np.arange(count), np.full(count, target / CERTIFICATE_PER_RESIDUAL)
    while True:
        if (ratio := min(RATIO_PER_ITERATION * search.iters, LARGEST_RATIO)) > CERTIFICATE_PER_RESIDUAL:
            wanted = np.minimum(wanted, target / ratio)
        ended = search.stalled.copy()
        if search.iters >= maxiter or search.iters >= PATIENCE and search.iters % JUDGED_EVERY == 0:
            ended |= search.iters >= _allowed_iterations(search, wanted, maxiter)
        ready = (ended | (search.step.residual <= wanted)).nonzero()[0]
        is_worthwhile = len(ready) == len(active) or len(ready) * K * entries > LEAST_TAKEN_OUT
        if is_worthwhile or len(ready) and ended.any():
            at = active[ready]
            z[:, at], w[:, at], certificate[at] = search.certified(ready)
            iterations[at], stalled[at] = search.iters, search.stalled[ready]
            ended[ready] |= certificate[at] <= target
            if ended.all():
                break
            wanted[ready] = search.step.residual[ready] * np.maximum(AIM * target / certificate[at], 0.01)
            search.stalled[ready] |= ~(wanted[ready] > 0)
            if ended.any():
                kept = (~ended).nonzero()[0]
                search.keep(kept)
                active, wanted = active[kept], wanted[kept]
        search.advance(wanted)
        tick()
    stop = [Stop.ROUNDING if one else Stop.MAXITER for one in stalled.tolist()]
    solution = Solution.of(METHOD, z.reshape(K, -1), w.reshape(K, -1), certificate, iterations, stop)
    return solution.judged(target)


def _allowed_iterations(search: DualLBFGS, wanted: Array, maxiter: int) -> Array:
    """For each block, the iterations after which Newton's method is likely to be the quicker way."""
    z, size = search.step.z * search.dual.unit, search.dual.layout.size
    # Classes that share a value share an unknown.
    unknowns = (z[0] != 0).sum(-1) + ((z[1:] != 0) & ~np.isclose(z[1:], z[:-1], atol=0)).sum((0, 2))
    steps = np.where(search.best < CLOSE, STEPS_IF_CLOSE, STEPS_IF_FAR)
    newton = steps * step_cost(len(z), size, unknowns) / iteration_cost(len(z), size)
    # At the rate so far, from a residual near 1.
    remaining = search.iters * np.log(search.best / wanted) / np.log(1 / np.minimum(search.best, 0.99))
    # That can be optimistic, so L-BFGS also stops once it has cost twice as much as Newton's method would.
    is_slow = remaining > np.minimum(newton, maxiter - search.iters)
    allowed = np.where(is_slow, np.minimum(newton / 2, SHARE_BEFORE_NEWTON * maxiter), 2 * newton)
    return np.where(unknowns <= DIRECT_UNKNOWNS, np.minimum(allowed, maxiter), maxiter)


def _finish(
    problem: Problem, solution: Solution, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Go on with one block that L-BFGS has left uncertified, and count the iterations afresh."""
    layout = problem.layout
    if solution.stop[0] is Stop.ROUNDING and layout.log_det(solution.w).min() == -np.inf:
        newton_can_follow = solution.z.size <= DIRECT_UNKNOWNS
        solution = feasible_start(problem, min(PATIENCE, maxiter) if newton_can_follow else maxiter, tick)
        if solution.stop[0] is Stop.NO_MINIMISER:
            return solution
        if solution.stop[0] is Stop.CONVERGED:
            search = DualLBFGS(problem, solution.z, solution.w, resume=True)
            solution = _iterate(search, target, maxiter - solution.iters, tick).after(solution)
    if solution.stop[0] is Stop.CONVERGED or solution.iters >= maxiter:
        return solution
    if solution.certificate[0] < EXACT:
        return solution._replace(stop=(Stop.ROUNDING,))
    # On a block as hard as this, L-BFGS may well have left a warm start for a worse point.
    inverse = layout.inverse(solution.w)
    starts = [z for z in (warm, inverse[0] if inverse else None) if z is not None]
    start = min(starts, key=lambda z: problem.objectives(z)[0], default=None)
    newton = semismooth_newton(problem, start, target, maxiter - solution.iters, tick)
    if newton.stop[0] is not Stop.NO_MINIMISER and newton.certificate[0] > solution.certificate[0]:
        newton = newton._replace(z=solution.z, w=solution.w, certificate=solution.certificate)
    return newton.after(solution)
