"""The choice of a method for a problem."""

import numpy as np

from .._base.arrays import Array
from .._base.errors import NoMinimiserError
from ..inputs.settings import Settings
from .admm import admm
from .convex import solve_convex
from .majorise_minimise import majorise_minimise
from .problem import Problem, Solution, Stop, Tick

TRUNCATION_MARGIN = 0.9
"""The default solver aims this far below the target, since truncation then adds to the certificate."""


def solve_blocks(problem: Problem, settings: Settings, warm: Array | None, tick: Tick) -> Solution:
    """Solve every block by the solver that the settings name. A block with no minimiser says so in `stop`."""
    if settings.solver == "admm":
        solution = admm(problem, warm, settings.rho, settings.tol, settings.maxiter, tick)[0]
        return solution.judged(settings.target)
    try:
        z, w, certificate, iters, *_ = solve(
            problem, warm, settings.rho, TRUNCATION_MARGIN * settings.target, settings.maxiter, tick
        )
        return Solution.of("dual L-BFGS", z, w, certificate, iters).judged(settings.target)
    except NoMinimiserError:
        layout = problem.layout
        if layout.count == 1:
            z = np.zeros_like(problem.covariance) + layout.on_diagonal
            return Solution.of("dual L-BFGS", z, z, np.full(1, np.inf), 0, Stop.NO_MINIMISER)
    starts = [None if warm is None else layout.by_block(warm)[:, at] for at in range(layout.count)]
    parts = [solve_blocks(problem.block(at), settings, start, tick) for at, start in enumerate(starts)]
    z, w, certificate, counts = (np.hstack([part[field] for part in parts]) for field in range(4))
    return Solution.of("dual L-BFGS", z, w, certificate, counts, [part.stop[0] for part in parts])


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
