"""The choice of a method for a problem."""

from .._base.arrays import Array
from ..inputs.settings import Settings
from .admm import admm
from .convex import minimise
from .nonconvex import stationary_point
from .problem import Problem, Solution, Tick

TRUNCATION_MARGIN = 0.9
"""The default solver aims this far below the target, since truncation then adds to the certificate."""

SHORTEST_FIRST_STEP = 0.01
"""`rho` sets the length of the first step, as a share of the full one, down to this."""


def solve_blocks(problem: Problem, settings: Settings, warm: Array | None, tick: Tick) -> Solution:
    """Solve every block by the solver that the settings name. A block with no minimiser says so in `stop`."""
    target, maxiter = TRUNCATION_MARGIN * settings.target, settings.maxiter
    if settings.solver == "admm":
        solution = admm(problem, warm, settings.rho, settings.tol, maxiter, tick)[0]
    elif problem.penalty.convex:
        solution = minimise(
            problem, warm, target, maxiter, tick, min(max(settings.rho, SHORTEST_FIRST_STEP), 2)
        )
    else:
        solution = stationary_point(problem, warm, target, maxiter, tick)
    return solution.judged(settings.target)
