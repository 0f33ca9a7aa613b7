"""The choice of a method for a problem."""

import numpy as np

from .._base.arrays import Array
from .._base.errors import NoMinimiserError
from .convex import solve_convex
from .majorise_minimise import majorise_minimise
from .problem import Problem, Solution, Tick


def solve(
    problem: Problem, warm: Array | None, rho: float, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Solve a batch until each block's certificate is at most `target`."""
    _refuse_if_singular(problem.convexified(None))
    caution = float(np.clip(1 / rho, 0.01, 100))
    method = solve_convex if problem.penalty.convex else majorise_minimise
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
