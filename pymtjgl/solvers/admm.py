"""The ADMM iteration of Danaher, Wang and Witten (2014), step for step as R's JGL takes it.

Θ ← argmin likelihood(Θ) + ρ/2 ‖Θ - Z + U‖²     (one eigendecomposition per class)
Z ← prox_{P/ρ}(Θ + U)
U ← U + Θ - Z
"""

import numpy as np

from .._base.arrays import Array
from .problem import Problem, Solution, Stop, Tick


def admm(
    problem: Problem,
    warm: Array | None,
    rho: float,
    tol: float,
    maxiter: int,
    tick: Tick,
    rho_increment: float = 1,
) -> tuple[Solution, Array]:
    """Iterate until Θ stops moving, as R does. Returns the solution, and the last dense Θ."""
    layout, weights, covariance = problem.layout, problem.weights, problem.covariance
    theta, w = problem.start(warm, fused=False)
    z, u = np.zeros_like(theta), np.zeros_like(theta)
    if warm is not None and np.array_equal(theta, warm):
        z, u = theta, weights * (w - covariance) / rho
    copies = np.where(layout.on_diagonal, 1, 2)
    iters, movement = 0, np.inf
    while iters < max(maxiter, 1) and movement > tol:
        previous, theta = theta, _likelihood_step(problem, z - u, rho)
        z, w = problem.split(theta + u, step := 1 / rho)
        u = u + (theta - z)
        movement = ((np.abs(theta - previous) * copies).sum(1) / (np.abs(previous) * copies).sum(1)).sum()
        rho *= rho_increment
        iters += 1
        tick()
    stop = Stop.MAXITER if movement > tol else Stop.SMALL_CHANGE
    return Solution.of("ADMM", z, w, problem.certificate(z, w, step), iters, stop), theta


def _likelihood_step(problem: Problem, near: Array, rho: float) -> Array:
    """The Θ that minimises the likelihood term plus ρ/2 ‖Θ - near‖²."""
    layout, stiffness = problem.layout, rho / problem.weights
    d, vectors = layout.eigh(layout.unpack(problem.covariance - stiffness * near))
    stiffness = stiffness[..., None]
    root = np.sqrt(d * d + 4 * stiffness) + np.abs(d)
    values = np.where(d > 0, 2 / root, root / (2 * stiffness))
    return layout.symmetrised(vectors * (values[..., None] / 2), vectors)
