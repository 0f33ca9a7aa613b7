"""The main solver: preconditioned L-BFGS on the proximal gradient step of the dual problem.

An iteration costs one Cholesky inverse per class, about a tenth of the eigendecomposition in ADMM.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from .._base.arrays import Array, Precision
from .._base.linalg import add_scaled, dot
from .preconditioner import Frame, Point
from .problem import Problem, Solution

MEMORY = 5
SINGLE_PRECISION_ENTRIES = 3000
"""Larger problems iterate in float32 while that makes progress. Certificates are always float64."""


class Stuck(Exception):
    """No positive definite point could be found to go on from."""


class Descent:
    """The state of the iteration, which can be continued to ever smaller residuals."""

    def __init__(
        self, problem: Problem, warm: Array | None, caution: float, tick: Callable[[], object]
    ) -> None:
        self.tick, self.iters, self.refresh_at = tick, 0, 0
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
        self.merits: deque[float] = deque(maxlen=5)
        fastest = np.float32 if problem.covariance.size > SINGLE_PRECISION_ENTRIES else np.float64
        for dtype in dict.fromkeys([fastest, np.float64]):
            for z, w in problem.guesses(warm):
                self.frame = Frame(problem, problem.layout.diagonal(z), dtype, caution)
                # A warm start that needs much shrinking is from too far away to beat a cold one.
                halvings = 3 if z is warm and problem.penalty.degree > 0 else np.finfo(dtype).nmant // 2 + 4
                if point := self._best_multiple(self.frame.locate(z, w), halvings):
                    self._restart(point)
                    return
        raise Stuck

    def _best_multiple(self, a: Array, halvings: int) -> Point | None:
        """Halving `a` draws W towards S along a segment that is positive definite and, soon, feasible."""
        best = None
        for _ in range(halvings):
            point = self.frame.evaluate(a.copy())
            if best and not (point and point.merit < best.merit):
                break
            best, a = point, a / 2
        return best

    def _restart(self, point: Point) -> None:
        self.pairs.clear()
        self.scale = 0.5
        self._rebase(point)

    def _rebase(self, point: Point) -> None:
        self.point, self.best, self.best_at = point, point.residual, self.iters
        self.merits.clear()
        self.merits.append(point.merit)

    def _reframe(self, dtype: Precision, caution: float) -> None:
        old, z = self.frame, self.frame.primal(self.point)
        diagonal = old.problem.layout.diagonal(self.point.theta)
        while caution < 1e10:
            self.frame = Frame(old.problem, diagonal, dtype, caution)
            if point := self.frame.evaluate(self.frame.locate(z, self.point.w)):
                if old.factors is not None:
                    self.frame.factors = old.factors.astype(dtype)
                    self.frame.deflate(point)
                return self._restart(point)
            caution *= 4
        raise Stuck

    def retarget(self, problem: Problem) -> None:
        """Go on from here under another penalty."""
        self.frame.aim(problem)
        if point := self.frame.evaluate(self.point.moved(0)):
            self._rebase(point)
        else:
            self._reframe(self.frame.dtype, 4 * self.frame.caution)

    def _direction(self) -> Array:
        q = self.point.step.copy()
        alphas = []
        for s, y, curvature in reversed(self.pairs):
            alphas.append(dot(s, q) / curvature)
            add_scaled(q, -alphas[-1], y)
        direction = self.frame.precondition(q, self.point, self.scale)
        for (s, y, curvature), alpha in zip(self.pairs, reversed(alphas)):
            add_scaled(direction, alpha - dot(y, direction) / curvature, s)
        return direction

    def _refresh(self) -> None:
        """Keep the frame fitted to the estimate, and its precision ahead of the residual."""
        frame, point = self.frame, self.point
        due = self.iters >= self.refresh_at
        if frame.dtype is np.float32 and (self.iters > self.best_at + 20 or point.residual < 3e-7):
            self._reframe(np.float64, frame.caution)
        elif (
            (point.residual > 0.01 or due)
            and frame.is_stale(point)
            or (due and frame.caution > 4 and self.scale > 4)
        ):
            self._reframe(frame.dtype, max(1, frame.caution / 4))
        if due:
            # On a small block, finding factors pays only once the problem proves hard.
            if frame.problem.layout.size >= (40 if self.iters < 25 else 6):
                self.frame.deflate(self.point)
            self.refresh_at = self.iters + min(self.iters + 3, 50)

    def advance(self) -> None:
        """Take one step that lowers the merit, or else shorten the gradient step."""
        self._refresh()
        frame, old = self.frame, self.point
        noise = 20 * float(np.finfo(frame.dtype).eps) * (frame.diagonal.size + abs(old.merit))
        move = self._direction()
        for attempt in range(4):
            self.iters += 1
            self.tick()
            new = frame.evaluate(old.moved(move))
            if new and new.merit <= max(self.merits) + noise:
                break
            move = move / 4 if attempt < 2 else old.step
        else:
            return self._reframe(frame.dtype, 4 * frame.caution)
        if attempt == 3:
            self.pairs.clear()
        self.point = new
        self.merits.append(new.merit)
        if new.residual < self.best:
            self.best, self.best_at = new.residual, self.iters
        move, change = new.x - old.x, old.step - new.step
        if (attempt or self.iters > self.best_at + 3) and (moved := dot(move, move)):
            # Along a stiff direction the gradient step itself overshoots, and would swing for ever.
            stiffness = dot(move, (old.theta - new.theta) / frame.unit) / moved
            if stiffness > (2 if self.iters > self.best_at + 3 else 6):
                return self._reframe(frame.dtype, frame.caution * min(max(stiffness / 2, 2), 100))
        curvature = dot(move, change)
        if curvature > 0:
            self.pairs.append((move, change, curvature))
            scaled = change * frame.gain
            for pinned in (old.support, new.support):
                scaled.ravel()[pinned] = change.take(pinned)
            self.scale = (1 if frame.factors is None else 0.7) * curvature / dot(scaled, scaled)

    def is_stalled(self) -> bool:
        """Whether rounding has put an end to progress."""
        return self.best < 1e-16 or self.best < 1e-9 and self.iters > self.best_at + 40

    def descend(self, residual: float, until: int) -> None:
        """Advance to the given residual, or the given iteration count."""
        while self.point.residual > residual and self.iters < until and not self.is_stalled():
            self.advance()

    def solution(self) -> Solution:
        """The current estimate, with its certificate."""
        z, w = self.frame.exact_pair(self.point)
        return Solution(z, w, self.frame.problem.certificate(z, w), self.iters)

    def run(self, target: float, until: int) -> Solution:
        """Iterate until the certificate is at most `target`, or the iteration count reaches `until`."""
        residual = target / 4
        while True:
            self.descend(residual, until)
            solution = self.solution()
            worst = solution.certificate.max()
            if worst <= target or self.iters >= until or self.is_stalled():
                return solution
            residual = self.point.residual * max(0.01, 0.7 * target / worst)
