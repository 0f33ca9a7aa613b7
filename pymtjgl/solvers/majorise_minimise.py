"""Majorise-minimise, for any penalty that is not convex.

A majorant is a convex penalty that touches the real one at the estimate and lies above it elsewhere. Each
round solves the problem with the majorant in the penalty's place, which lowers the real objective:

    Θ ← argmin likelihood(Θ) + majorant(Θ; estimate).

For a penalty that is concave in a norm the majorant is its tangent, and the method is the local linear
approximation of Zou and Li (2008). An estimate is stationary exactly when it minimises its own majorant,
so the certificate bounds the distance between the two.
"""

from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from .convex import minimise
from .problem import Problem, Solution, Stop, Tick

METHOD = "majorise-minimise"

ROUGH_ACCURACY = 0.25
"""Each majorant is minimised to this share of the target, which leaves the rest for the estimate's move."""

LAST_ACCURACY = 2e-4, 0.05
"""The last ones get a share within these bounds. It is one over the variance inflation, which is the factor
by which an error in the estimate grows in the gradient."""

ROUGH_TARGETS = tuple(10.0**-digits for digits in range(2, 14))
"""These are met first, since a majorant far from the answer is not worth an accurate minimiser."""

SEQUENCE_ITERATIONS = 10
"""A method that solves a whole sequence of problems may take this many times `maxiter` iterations."""

MOMENTUM = 0.5
"""The majorant is taken this share of the last move ahead of the estimate to speed up the slow tail."""


def majorise_minimise(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> Solution:
    """A stationary point of each block, reached from `warm` or else from the penalty's own first majorant."""
    targets = [rough for rough in ROUGH_TARGETS if rough > 2 * target] + [target]
    solution = minimise(problem.convexified(warm), warm, ROUGH_ACCURACY * targets[0], maxiter, tick)
    for reached, wanted in zip([targets[0], *targets], targets):
        active = np.flatnonzero(solution.certificate <= reached)
        solution = _uncertified(solution, np.full(problem.layout.count, np.inf))
        accuracy = wanted * (_last_share(problem, solution) if wanted == target else ROUGH_ACCURACY)
        solution = _rounds(
            problem, solution, active, wanted, accuracy, maxiter, tick, is_rough=reached > wanted == target
        )
    return solution


def _last_share(problem: Problem, solution: Solution) -> float:
    inflation = problem.layout.diagonal(solution.z) * problem.layout.diagonal(problem.covariance)
    return float(np.clip(1 / np.fmax.reduce(inflation, None, initial=1), *LAST_ACCURACY))


def _rounds(
    problem: Problem,
    solution: Solution,
    active: Array,
    target: float,
    accuracy: float,
    maxiter: int,
    tick: Tick,
    is_rough: bool,
) -> Solution:
    """Go on with each active block until it is certified, runs out of iterations, or its majorant fails.

    An estimate that `is_rough` is not accepted as it is. It can be near its majorant's minimiser in norm,
    and yet far from stationary in its small entries.
    """
    z = anchor = problem.layout.take(solution.z, active)
    w = problem.layout.take(solution.w, active)
    while active.size:
        part = problem.blocks(active)
        layout = part.layout
        new = minimise(part.convexified(anchor), z, accuracy, maxiter, tick, warm_dual=w)
        solved = new.certificate <= target
        # In the user's units alone, the features of the largest precision would hide the others' moves.
        unit_free = replace(part, units=(part.units > 0) / np.sqrt(abs(layout.diagonal(new.z))))
        distance = np.maximum(
            *(one.certificate_after(new.z, new.certificate, z) for one in (part, unit_free))
        )
        # However small a pair is, it is not stationary if it is about to vanish or to appear.
        distance[layout.by_block(z.any(0) != new.z.any(0)).any(-1)] = np.inf
        near = distance <= target
        distance[layout.by_block(anchor != z).any((0, 2)) | is_rough], is_rough = np.inf, False
        ended = ~solved | (distance <= target)
        ahead = new.z + MOMENTUM * (new.z - z) * np.repeat(~near, layout.entries)
        z = np.where(np.repeat(distance <= target, layout.entries), z, new.z)
        rounds = Solution.of(METHOD, z, new.w, distance, 1, new.stop).after(new)
        solution = solution.updated(active, _uncertified(rounds, distance))
        kept = np.flatnonzero(~ended & (solution.iters_by_block[active] < SEQUENCE_ITERATIONS * maxiter))
        z, w, anchor = (layout.take(x, kept) for x in (z, new.w, np.where(ahead * z > 0, ahead, z)))
        active = active[kept]
    return solution


def _uncertified(solution: Solution, certificate: Array) -> Solution:
    """The solution of a majorant, which has not by that alone converged on the real problem."""
    stop = tuple(Stop.MAXITER if one is Stop.CONVERGED else one for one in solution.stop)
    return solution._replace(certificate=certificate, stop=stop)
