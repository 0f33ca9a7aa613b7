"""Anderson acceleration of a fixed-point iteration x ← g(x) (Walker and Ni, 2011).

With residuals r = g(x) - x, the next point is g(x) - ΔG c. The columns of ΔG and ΔR are the last few
changes of g and r, and c minimises ‖r - ΔR c‖.
"""

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.blas import dot

SHORTEST, LONGEST, CACHED_VALUES = 6, 12, 200_000
"""How many changes are kept. A long memory helps hard problems, and is cheap while it stays in the cache."""

RIDGE = 1e-6
"""Added to the normal equations' diagonal, relatively, as the changes are kept in single precision."""

MOST_GROWTH = 2.0
"""An extrapolated point whose residual is this many times the last one is dropped for the plain step."""

STALL = 10
"""Extrapolation can stall at a kink. After this many steps with no new low, as many plain ones follow."""


class Anderson:
    """The memory of one iteration."""

    def __init__(self, size: int) -> None:
        memory = min(max(CACHED_VALUES // size, SHORTEST), LONGEST)
        self.value_changes, self.residual_changes = np.empty((2, memory, size), np.float32)
        self.gram = np.empty((memory, memory))
        self.forget()

    def forget(self) -> None:
        """Start afresh, as is needed whenever g changes."""
        self.count, self.lowest, self.stalled = 0, np.inf, 0
        self.last: tuple[Array, Array, float] | None = None

    def next_point(self, point: Array, value: Array) -> tuple[Array, float]:
        """The point to try next, given value = g(point), and the norm of this point's residual."""
        residual = np.subtract(value, point, out=np.empty(point.shape, np.float32)).ravel()
        size = dot(residual, residual) ** 0.5
        last, self.last = self.last, (value, residual, size)
        self.stalled = 0 if size < 0.99 * self.lowest and self.stalled < STALL else self.stalled + 1
        self.lowest = min(self.lowest, size)
        if self.stalled >= 2 * STALL:
            self.forget()
        if last is None or self.last is None or self.stalled >= STALL:
            return value, size
        last_value, last_residual, last_size = last
        if self.count and not size <= MOST_GROWTH * last_size:
            self.forget()
            return last_value, size
        slot, used = self.count % len(self.gram), min(self.count + 1, len(self.gram))
        self.count += 1
        np.subtract(value.ravel(), last_value.ravel(), out=self.value_changes[slot])
        np.subtract(residual, last_residual, out=self.residual_changes[slot])
        changes = self.residual_changes[:used]
        self.gram[slot, :used] = self.gram[:used, slot] = _times(changes.T, changes[slot], 1)
        gram = self.gram[:used, :used]
        ridge = np.diag(RIDGE * gram.diagonal() + np.finfo(np.float32).tiny)
        coefficients = np.linalg.solve(gram + ridge, _times(changes.T, residual, 1)).astype(np.float32)
        return value - _times(self.value_changes[:used].T, coefficients, 0).reshape(value.shape), size


def _times(matrix: Array, vector: Array, transposed: int) -> Array:
    return scipy.linalg.blas.sgemv(1.0, matrix, vector, trans=transposed)
