"""The solver of last resort: the proximal point method, with each step found by semismooth Newton.

A proximal step minimises the objective plus ‖Z - C‖² / (2σ), and its result is the next centre C. The
step's dual is concave and smooth in Λ, with the gradient

    (S + Λ / w)⁻¹ - prox_{σP}(C + σΛ)

which Newton's method drives to zero (`newton_system`). This is the scheme of Zhang, Zhang, Sun and Toh
(2020) for the group graphical lasso, except that the log determinant stays in the dual as a barrier.

A step costs much more than one of L-BFGS, but ill conditioning does not hold it up, and it needs no
feasible start. So it also finds out when a problem has no minimiser.
"""

import numpy as np

from .._base.arrays import Array
from .._base.blas import dot
from .newton_system import Jacobian, newton_direction
from .problem import Problem, Solution, Stop, Tick

METHOD = "semismooth Newton"

STEPS_PER_CENTRE = 30
"""A proximal step that takes more Newton steps than this is tried again with a shorter σ."""

LONGEST = 30
"""σ is at most this times θ_aa θ_bb. A proximal step then gains over a digit, and longer ones are harder."""

NEAR = 1e-3
"""Below this certificate, each proximal step should at least halve it."""

IDLE_ROUNDS = 5
"""After this many steps that do not, rounding is taken to forbid it."""

ROUNDED = 1e-7
"""The same goes for Newton steps that do not shrink Θ - Z, once it is below this share of Z."""

UNSOLVABLE, UNREPRESENTABLE = 1e8, 1e13
"""Limits on θ_aa · W_aa, the variance inflation. Newton's system has about its square as condition number,
and beyond the second limit S itself does not determine the estimate."""

DOUBTFUL, MOST_FAILURES = 1e7, 5
"""From this inflation on, rounding is to blame once so many proximal steps have failed."""

SHORTEST_REACH = 1e-6
"""If a σ this far below the shortest fails too, shortening it is no remedy."""

TRIAL_ROUNDS = 3
"""If one of this many first steps from a warm start fails, the start is at fault, and a cold one is tried."""

RETAINED_IF_SHORT, RETAINED_IF_FULL = 0.7, 0.02
"""The share of the Jacobian that outlasts a Newton step that was cut short, and a full one."""

WARM_REACH = 10
"""From a warm start, the first σ is this many times that of a cold one."""


def semismooth_newton(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> Solution:
    """Solve one block."""
    layout = problem.layout
    centre, w = problem.start(warm)
    if warm is None:  # The classes start alike, as their own variances mislead where the penalty fuses them.
        centre[:], w[:] = centre.min(0), w.max(0)
    diagonal, subgradient = layout.diagonal(centre), problem.weights * (w - problem.covariance)
    best, stop = (centre, w, np.full(1, np.inf)), Stop.MAXITER
    reach, iters, rounds, idle_rounds, failures = 1.0 if warm is None else WARM_REACH, 0, 0, 0, 0
    jacobian = Jacobian(problem)
    while best[2][0] > target and iters < maxiter and stop is Stop.MAXITER:
        # The shortest σ lies between the extremes of the two curvatures. `reach` multiplies it.
        own, inflation = diagonal / np.sqrt(problem.weights)[..., None], diagonal * layout.diagonal(w)
        shortest, longest = own / np.sqrt(inflation), LONGEST * own
        if not problem.penalty.has_prox_by_class:
            shortest, longest = shortest.min(0), longest.max(0)
        reach = min(reach, (longest / shortest).max())
        step = _ProximalStep(jacobian, centre, layout.outer(np.minimum(reach * shortest, longest)))
        if not step.move_to(subgradient):
            if warm is not None:
                return semismooth_newton(problem, None, target, maxiter, tick)
            stop = Stop.ROUNDING
            break
        steps = step.solve(maxiter - iters, tick)
        iters = min(iters + step.iters, maxiter)
        certificate = problem.certificate(step.z, step.feasible, step.length)
        idle_rounds = idle_rounds + 1 if best[2][0] < min(NEAR, 2 * certificate[0]) else 0
        if certificate[0] <= best[2][0]:
            best = step.z, step.feasible, certificate
        is_near = best[2][0] < NEAR
        if is_solved := step.is_solved():
            centre, subgradient, w, diagonal = step.z, step.subgradient, step.w, layout.diagonal(step.theta)
            reach *= 4 if steps < 4 else 2 if steps < 10 else 1.3  # The easier, the longer the next.
        elif warm is not None and rounds < TRIAL_ROUNDS and not is_near and iters < maxiter:
            cold = semismooth_newton(problem, None, target, maxiter - iters, tick)
            return cold.after(Solution.of(METHOD, *best, iters))
        else:
            reach, failures = reach * (0.03 if is_near else 0.3), failures + (not is_near)
        rounds += 1
        limit = UNREPRESENTABLE if is_solved or best[2][0] < np.inf else UNSOLVABLE
        limit = DOUBTFUL if failures >= MOST_FAILURES and not (is_solved or is_near) else limit
        if best[2][0] > target and (inflation.max() > limit or is_solved and problem.falls_along(centre)):
            growth = centre * layout.outer(np.sqrt(layout.diagonal(w)))
            return Solution.of(METHOD, growth, w, np.full(1, np.inf), iters, Stop.NO_MINIMISER)
        if idle_rounds > IDLE_ROUNDS or reach < SHORTEST_REACH:
            stop = Stop.ROUNDING
    return Solution.of(METHOD, *best, iters, stop).judged(target)


class _ProximalStep:
    """Minimising the objective plus ‖Z - centre‖² / (2 · length), through its smooth dual.

    The variable is Λ = weights · (W - S), since a long step would magnify the rounding in W itself.
    """

    def __init__(self, jacobian: Jacobian, centre: Array, length: Array) -> None:
        self.jacobian, self.problem, self.centre, self.length = jacobian, jacobian.problem, centre, length
        self.iters = 0
        self.share = np.where(self.problem.layout.on_diagonal, 0.5, 1)

    def move_to(self, subgradient: Array) -> bool:
        """Go to this Λ, unless its W is not positive definite."""
        w = self.problem.covariance + subgradient / self.problem.weights
        inverse = self.problem.layout.inverse(w)
        if inverse is not None:
            self.subgradient, self.w, self.theta = subgradient, w, inverse[0]
            self.a = self.centre + self.length * subgradient
            self.z, self.feasible = self.problem.split(self.a, self.length)
            self.gradient = self.share * (self.theta - self.z)
        return inverse is not None

    def solve(self, maxiter: int, tick: Tick) -> int:
        """Take at least one Newton step, and return how many it took."""
        lowest, idle = np.inf, 0
        for steps in range(1, STEPS_PER_CENTRE):
            tick()
            if not self._improve() or self.is_solved() or self.iters >= maxiter:
                return steps
            left = self._squared(self.theta - self.z)
            is_idle = left > lowest / 2 and left < ROUNDED**2 * self._squared(self.z)
            lowest, idle = min(lowest, left), (idle + 1) * is_idle
            if idle > IDLE_ROUNDS:
                break
        return STEPS_PER_CENTRE

    def _squared(self, change: Array) -> float:
        return dot(change, change / self.length)

    def is_solved(self) -> bool:
        """Whether what is left to do is under a tenth of the step itself, as Rockafellar's rule asks."""
        return self._squared(self.theta - self.z) <= 0.1**2 * self._squared(self.z - self.centre)

    def _improve(self) -> bool:
        """One Newton step, shortened by bisection until the slope has at least halved."""
        factor = self.jacobian.factor(self.a, self.z, self.length)
        change, iters = newton_direction(self.problem, self.w, self.theta - self.z, factor, self.length)
        self.iters += iters
        if change is None or not (slope := dot(self.gradient, change)) > 0:
            return False
        start, low, high, fraction = self.subgradient, 0.0, 1.0, 1.0
        while high - low > 1e-9:
            left = dot(self.gradient, change) / slope if self.move_to(start + fraction * change) else -np.inf
            # Stopping short of a kink would leave the next step to run into it again.
            if abs(left) <= 0.5 or left > 0 and fraction == 1:
                self.jacobian.retained = RETAINED_IF_FULL if fraction == 1 else RETAINED_IF_SHORT
                return True
            low, high = (fraction, high) if left > 0 else (low, fraction)
            fraction = (low + high) / 2
        return self.move_to(start + low * change) and low > 0
