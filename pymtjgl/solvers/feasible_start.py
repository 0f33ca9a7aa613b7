"""A start for the dual problem, where shrinking the covariances does not make them positive definite.

That happens if S is indefinite, or singular in directions that λ1 does not cover. The remedy is the
"phase I" of barrier methods (Boyd and Vandenberghe 2004, section 11.4). With D the variances, the problem
with S + δD in place of S has a start for a large δ. Its solution keeps W well inside the cone, so δ can
then fall by most of W's smallest eigenvalue, and so on until δ = 0.

If no start exists, δ stops short of zero while Θ grows along a direction in which the objective falls
without limit. That direction proves that there is no minimiser.
"""

from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from .dual_lbfgs import METHOD, DualLBFGS
from .problem import Problem, Solution, Stop, Tick

CUT = 0.8
"""The share of W's smallest eigenvalue by which δ falls in each round."""

CENTRED, MOST_STEPS = 0.01, 15
"""A round ends at this residual, or after this many iterations."""

SMALLEST_MARGIN = 1e-11
"""If W cannot be kept this far inside the cone, Θ is beyond double precision."""


def feasible_start(problem: Problem, maxiter: int, tick: Tick) -> Solution:
    """A positive definite W for one block, with its inverse as z; or else the reason why none was found."""
    layout, (z, w) = problem.layout, problem.start(None)
    variances, scale = w, layout.outer(np.sqrt(layout.diagonal(w)))

    def margin(packed: Array) -> Array:
        return layout.eigh(layout.unpack(packed / scale))[0][..., 0]

    shift, iters, stop = 1 - np.minimum(margin(problem.covariance), 0), 0, Stop.MAXITER
    z, w = z / (1 + shift), problem.covariance + shift * variances
    while iters < maxiter:
        search = DualLBFGS(
            replace(problem, covariance=problem.covariance + shift * variances), z, w, resume=True
        )
        while not search.stalled[0] and search.iters < min(MOST_STEPS, maxiter - iters):
            search.advance(np.zeros(1))
            tick()
            if search.step.residual[0] < CENTRED:
                break
        iters += search.iters
        if search.stalled[0] and not search.iters:
            stop = Stop.ROUNDING
            break
        z, w = search.point.theta[:, 0], search.point.w[:, 0]
        room, sparse = margin(w), (search.step.z * search.dual.unit)[:, 0]
        is_thin = room.min() < SMALLEST_MARGIN
        if (
            is_thin
            and search.step.residual[0] < CENTRED
            or problem.falls_along(sparse)
            or problem.falls_along(z)
        ):
            z, stop = z * scale, Stop.NO_MINIMISER
            break
        if is_thin:
            stop = Stop.ROUNDING
            break
        cut = np.minimum(CUT * room, shift)
        shift, w = shift - cut, w - cut * variances
        z = layout.inverses(w)[0]
        if not shift.any():
            stop = Stop.CONVERGED
            break
    return Solution.of(METHOD, z, w, np.full(1, np.inf), iters, stop)
