"""The main solver: preconditioned L-BFGS on the proximal gradient step of the dual problem.

The gradient step from Λ is r = Θ - Z, with Z = prox(Λ + Θ) (see `scaled_dual`). L-BFGS takes -r for a
gradient, and gives the direction d = H r. The next point lies on the projection arc

    Λ(t) = prox_{t P*}(Λ + t (t d + (1 - t) r + Z))

where adding Z keeps at their bounds the entries that the gradient step pushes there. As t shrinks this
turns into a proximal gradient step of length t, so a short enough step lowers the dual objective. The
scheme follows Bertsekas's two-metric projection (1982), with L-BFGS for the metric.

An iteration costs one Cholesky inverse per class. Each block of a stack has its own memory and its own t.
"""

import numpy as np

from .._base.arrays import Array, Precision
from .._base.linalg import block_dots
from .lbfgs_memory import memory_for
from .preconditioner import Preconditioner, preconditioner_at
from .problem import Problem
from .scaled_dual import DualPoint, ScaledDual

METHOD = "dual L-BFGS"

SINGLE_FROM = 500
"""On fewer entries, single precision saves less than its conversions cost."""

NEAR = 0.1
"""A start with a smaller residual is taken as it is."""

SHORTEN, LENGTHEN = 2.5, 1.4
"""The factors by which t changes after a point is refused, and after one is accepted."""

SHORT, STALL_BELOW = 1e-3, 1e-10
"""The t at which single precision is suspected, and that at which the search gives up."""

DRIFT = 0.2
"""The units and the preconditioner are renewed when the logs of the diagonal have moved this far.

It is a mean of fourth powers, so that among hundreds of features one alone has to move much further.
"""

SETTLED = 0.01
"""Below this residual the diagonal hardly moves, so its drift is checked only now and then."""

REFIT_AFTER = 5, 50
"""The fewest and the most iterations between scheduled preconditioners. The gap doubles in between."""

NEARLY_DONE = 30
"""Within this factor of the wanted residual, a new preconditioner would not repay its cost."""

SINGLE_FLOOR, DOUBLE_FLOOR = 2e-7, 1e-16
"""The least residual that each precision resolves. In single precision it grows as the root of the size."""

PROGRESS = 0.8
"""An iteration is idle unless it takes the residual below this share of the last one that was not."""

MOST_IDLE = {np.float32: 20, np.float64: 40}
"""The idle iterations that show a precision to be spent."""

UNWATCHED = 18
"""No precision can be found idle in this many iterations."""

NEAR_ROUNDING = 1e-9
"""In double precision, idle iterations are put down to rounding only below this residual."""


def iteration_cost(classes: int, size: int) -> float:
    """Roughly, in microseconds: Python's overhead, the passes over the entries, and the inverses."""
    return 200 + classes * size**2 * (0.025 + 1e-5 * size)


class DualLBFGS:
    """The state of the iteration on a stack of blocks. Its caller decides when each block is done."""

    def __init__(
        self, problem: Problem, z: Array, w: Array, first_length: float = 1, *, resume: bool = False
    ):
        """Start from a guess at Z and W. With `resume`, W is feasible, and is taken as it is."""
        count = problem.layout.count
        # Single precision doubles the speed of all but the smallest stacks.
        for dtype in (np.float32, np.float64) if z.size > SINGLE_FROM and not resume else (np.float64,):
            self.dual = ScaledDual(problem, problem.layout.diagonal(z), dtype)
            if (self._resume if resume else self._start)(*self.dual.scaled(z, w)):
                break
        self.stalled = self.point.objective == np.inf
        """Whether each block has no positive definite W to go on from, or has reached its rounding error."""
        self.memory = memory_for(self.step.z)
        self.preconditioner: Preconditioner | None = None
        self.iters, self.refit_at, self.noise = 0, 0, self.dual.noise(self.point.objective)
        self.is_troubled = first_length != 1
        """Whether t and the progress need watching. Most small fits end first, and save the calls."""
        self.length = np.full(count, float(first_length))
        self.best, self.best_at = self.step.residual.copy(), np.zeros(count, int)

    def _start(self, z: Array, subgradient: Array) -> bool:
        """Halve Λ + Z once if that helps, and shrink it until it is feasible. That draws W towards S."""
        point = self.dual.evaluate(subgradient + z)
        searching, is_stepped = point.objective == np.inf, False
        if np.count_nonzero(searching) < len(searching):
            self._go_to(point)
            searching, is_stepped = searching | (self.step.residual > NEAR), True
        trials = self.dual.shrunken(z, subgradient)
        while np.count_nonzero(searching) and (trial := next(trials, None)):
            if np.count_nonzero(better := searching & (trial.objective < point.objective)):
                point, is_stepped = point.replaced(better, trial), False
            searching = point.objective == np.inf
        return np.inf not in point.objective.tolist() if is_stepped else self._go_to(point)

    def _resume(self, z: Array, subgradient: Array) -> bool:
        """Take so short a step that it only projects Λ again."""
        return self._go_to(self.dual.along_arc(subgradient, z.copy(), SHORT**2))

    def _go_to(self, point: DualPoint) -> bool:
        self.point, self.step = point, self.dual.gradient_step(point)
        return np.inf not in point.objective

    def advance(self, wanted: Array) -> None:
        """Try one point on each block's arc, and move there if it is no worse. `wanted` are residuals."""
        self._adapt(wanted)
        assert self.preconditioner
        dual, old, step = self.dual, self.point, self.step
        move = self.memory.times(step.change, self.preconditioner.times)
        if self.is_troubled and self.length.min() < 1:
            move += (step.change - move) * (1 - np.minimum(self.length, 1)).astype(move.dtype)[:, None]
        move += step.z
        new = dual.along_arc(old.subgradient, move, self.length if self.is_troubled else 1.0)
        self.iters += 1
        accepted = new.objective <= old.objective + self.noise
        if self.is_troubled or not all(accepted.tolist()):
            self.length = np.where(accepted, np.minimum(LENGTHEN * self.length, 1), self.length / SHORTEN)
            self.is_troubled = True
            self.stalled |= self.length < STALL_BELOW
            if not accepted.any():
                return
            new = new.replaced(~accepted, old)
        self.point, self.step = new, dual.gradient_step(new)
        self.memory.add(new.subgradient, old.subgradient, self.step.change, step.change)
        if self.is_troubled:
            progressed = self.step.residual < PROGRESS * self.best
            self.best[progressed], self.best_at[progressed] = self.step.residual[progressed], self.iters

    def _adapt(self, wanted: Array) -> None:
        """Keep the units and the preconditioner fitted to the estimate, and the precision ahead of it."""
        dual, residual = self.dual, self.step.residual
        least = SINGLE_FLOOR * dual.layout.size**0.5 if dual.dtype is np.float32 else DOUBLE_FLOOR
        idle = MOST_IDLE[dual.dtype]
        self.is_troubled |= self.iters >= UNWATCHED
        residuals = residual.tolist()  # Quicker than NumPy's reductions, on the usual few.
        if self.is_troubled or min(residuals) < least:
            spent = (residual < least) & (2 * wanted < least) | (self.iters > self.best_at + idle)
            spent = (spent | (self.length < SHORT)) & (residual > wanted)
            if dual.dtype is np.float64:
                self.stalled |= spent & (np.minimum(self.best, residual) < NEAR_ROUNDING)
            elif spent.any():
                return self._rescale(np.ones_like(spent), np.float64)
        due = self.iters >= self.refit_at
        if due:
            self.refit_at = self.iters + min(self.iters + REFIT_AFTER[0], REFIT_AFTER[1])
        if due or max(residuals) > SETTLED:
            squares = np.square(np.log(dual.layout.diagonal(self.point.theta) / dual.diagonal))
            drifted = block_dots(squares, squares) > DRIFT**4 * len(squares) * dual.layout.size
            if np.count_nonzero(drifted):
                return self._rescale(np.atleast_1d(drifted), dual.dtype)
        if due and (not self.preconditioner or (residual > NEARLY_DONE * wanted).any()):
            self._renew_preconditioner()

    def _renew_preconditioner(self) -> None:
        last = self.preconditioner
        self.preconditioner = preconditioner_at(self.dual, self.point, self.step, last, self.iters)

    def _rescale(self, blocks: Array, dtype: Precision) -> None:
        """Measure these blocks in the units of their present estimate."""
        old = self.dual
        diagonal = np.where(blocks[:, None], old.layout.diagonal(self.point.theta), old.diagonal)
        self.dual = ScaledDual(old.problem, diagonal, dtype)
        ratio = self.dual.unit / old.unit
        subgradient = self.point.subgradient * ratio
        if dtype is old.dtype:
            self.point = self.point._replace(subgradient=subgradient)
            self.step = self.dual.gradient_step(self.point)
            self.memory.forget(blocks | (self.dual.by_class != old.by_class))
        else:
            z = self.step.z / ratio
            if not (self._resume(z, subgradient) or self._start(z, subgradient)):
                self.stalled |= self.point.objective == np.inf
            self.memory.convert(np.broadcast_to(ratio, z.shape))
            self.memory.forget(self.length < 1)
            self.length = np.ones(len(blocks))
        self.noise = self.dual.noise(self.point.objective)
        self.best[blocks], self.best_at[blocks] = self.step.residual[blocks], self.iters
        self._renew_preconditioner()

    def certified(self, blocks: Array) -> tuple[Array, Array, Array]:
        """Z, W and the certificate after one more gradient step on these blocks, in double precision.

        Where the certificate is infinite, W is the last one that was positive definite.
        """
        dual, problem = self.dual, self.dual.problem.blocks(blocks)
        a = self.point.subgradient + self.step.z + self.step.change
        a, unit, dual_unit = (
            x.take(blocks, -2).reshape(x.shape[:-2] + (-1,)).astype(float, copy=False)
            for x in (a, dual.unit, dual.dual_unit)
        )
        z, w = problem.split(a * unit, step := unit * dual_unit)
        certificate = problem.certificate(z, w, step)
        z, w, far = problem.layout.by_block(z), problem.layout.by_block(w), certificate == np.inf
        if np.count_nonzero(far):
            w[:, far] = self.point.w[:, blocks[far]]
        return z, w, certificate

    def keep(self, blocks: Array) -> None:
        """Go on with these blocks alone."""
        self.dual = self.dual.blocks(blocks)
        self.point, self.step = self.point.take(blocks), self.step.take(blocks)
        self.memory.keep(blocks)
        if self.preconditioner:
            self.preconditioner.keep(blocks)
        self.stalled, self.length, self.noise, self.best, self.best_at = (
            each[blocks] for each in (self.stalled, self.length, self.noise, self.best, self.best_at)
        )
