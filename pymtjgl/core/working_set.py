"""Solving a large block on a working set of pairs, which grows until no other pair would enter.

A pair outside the set is rightly zero if screening would not link it with S - Θ⁻¹ in place of S. That is
checked for every pair, tile by tile, so the certificate of the working set is that of the whole block.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from .._base.memory import is_free
from ..inputs.sparse_lambda import SparseLambda
from ..results.network import Network
from ..solvers.dispatch import TRUNCATION_MARGIN, solve_blocks
from ..solvers.problem import Problem, Solution, Stop, Tick
from ..solvers.selected_inverse import Inverse
from ..solvers.sparse_lbfgs import sparse_lbfgs
from .batches import Batch
from .candidates import TILE, Candidates, exceeds
from .limits import check_memory, dense_cost, sparse_cost
from .screening import linked
from .sparse_batch import SparseBatch
from .stack import Stack

DRIFT = 0.05
"""When the set must grow, it also takes the pairs that would enter if Θ⁻¹ changed by this share."""

DENSE_ITERATIONS = 50
"""The sparse method hands over once it has cost as much as this many dense iterations, or has used
three quarters of `maxiter`."""


def solve_sparse(
    stack: Stack, batch: SparseBatch, warm: Network | None, tick: Tick
) -> tuple[Batch, Problem, Solution]:
    """Solve the block. If the sparse method fails, the dense ones go on from there, where memory allows."""
    settings, members = stack.settings, batch.members
    dense, most = dense_cost(len(stack.variances), members.size), settings.maxiter
    if has_fallback := is_free(dense.memory):
        most = min(most - most // 4, int(DENSE_ITERATIONS * dense.flops / sparse_cost(batch.pattern).flops))
    done: Solution | None = None
    while True:
        problem = batch.problem_in(stack)
        start = None if warm is None else batch.start(warm, problem)
        left = most - (done.iters if done else 0)
        solution, factors = sparse_lbfgs(problem, start, TRUNCATION_MARGIN * settings.target, left, tick)
        done = solution.after(done) if done else solution
        if done.stop[0] is not Stop.CONVERGED:
            # Pairs outside the set are unchecked, so the set's own certificate says nothing of the block.
            done = done._replace(certificate=np.full(1, np.inf))
            break
        entering = _entering(stack, batch, factors, tick)
        del factors
        if entering is None:
            return batch, problem, done
        warm = batch.network(stack, problem, done.z)
        batch = SparseBatch.of(stack, members[0], Candidates.joined([batch.pairs(stack), entering]), warm)
        check_memory(stack, sparse_cost(batch.pattern).memory, members.size)
    if not has_fallback or done.iters >= settings.maxiter:
        return batch, problem, done
    warm, whole = batch.network(stack, problem, done.z), Batch(members)
    problem, rest = whole.problem_in(stack), replace(settings, maxiter=settings.maxiter - done.iters)
    return whole, problem, solve_blocks(problem, rest, whole.start(warm, problem), tick).after(done)


def _entering(stack: Stack, batch: SparseBatch, factors: list[Inverse], tick: Tick) -> Candidates | None:
    """The pairs to add to the working set; None if every pair outside it is rightly zero."""
    lambda1, weights = stack.settings.lambda1, stack.settings.weights
    if isinstance(lambda1, SparseLambda) and lambda1.default == np.inf:
        return None  # All the pairs that it allows are in the set already.
    parts, inverses = [], []
    for a, b, inverse in _inverse_tiles(stack, batch, factors):
        covariances = stack.tile(a, b)[:, 0]
        reach = np.abs(covariances - inverse)
        reach += DRIFT * np.abs(inverse)
        i, j = np.divmod(np.flatnonzero(exceeds(reach, weights, stack.lambda1_floor(a, b))), len(b))
        i, j = i[a[i] < b[j]], j[a[i] < b[j]]
        parts.append(Candidates(a[i], b[j], covariances[:, i, j] * weights[:, None]))
        inverses.append(inverse[:, i, j] * weights[:, None])
        tick()
    near = Candidates.joined(parts)
    outside = batch.lacks(near)
    near, inverse = near.only(outside), np.hstack(inverses)[:, outside]
    if not outside.any():
        return None
    (penalty, lam1, lam2), pulls = stack.penalty_at(near.a, near.b), near.pulls - inverse
    if not (enters := linked(penalty, pulls, lam1, lam2)).any():
        return None
    return near.only(enters | linked(penalty, pulls + np.copysign(DRIFT * inverse, pulls), lam1, lam2))


def _inverse_tiles(
    stack: Stack, batch: SparseBatch, factors: list[Inverse]
) -> Iterator[tuple[Array, Array, Array]]:
    """Features a and b, and Θ⁻¹ between them in the units of the stack, to cover the upper triangle."""
    members, pattern = batch.members[0], batch.pattern
    strips = [slice(top, top + TILE) for top in range(0, len(members), TILE)]
    scales = 1 / batch.solver_units(stack)[0]
    wholes = [plan.elimination.whole(own, scales, strips) for plan, own in zip(pattern.plans, factors)]
    for tiles in zip(*wholes):
        yield members[tiles[0][0]], members[tiles[0][1]], np.array([tile for _, _, tile in tiles])
