"""The L-BFGS estimate of an inverse Hessian, kept for each block of a stack.

With the last steps as the rows of S, the changes of the gradient as the rows of Y, R the upper triangle
of S Yᵀ and D its diagonal, the two-loop recursion is (Byrd, Nocedal and Schnabel 1994)

    α = R⁻¹ S q,     r = H₀ (q - Yᵀα),     H q = r + Sᵀ R⁻ᵀ (D α - Y r)

This form takes a few matrix products where the recursion takes four vector operations for each pair. That
pays on a stack or a large block. One small block is quicker with the recursion itself.

Once pairs are being dropped, H₀ is scaled by how far the last step s should have gone. With q the negative
gradient at its start, a quadratic is least at sᵀq / sᵀy times s. The usual scale, sᵀy / yᵀH₀y, would cost a
second product with H₀.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from .._base.arrays import Array
from .._base.blas import dot, routine, vector_routines
from .._base.linalg import block_dots

PAIRS = 5
"""Twice as many save about one iteration in fifty, and cost more than that."""

LONGEST_LOOPED = 100_000
"""On longer vectors, the recursion's passes no longer find them in the cache."""

LEAST_CURVATURE = 1e-30
"""A pair with less is left out, since H would not be positive definite."""

LEAST_SCALE, MOST_SCALE, SCALE_POWER = 0.3, 2.0, 0.7
"""The bounds on that multiple, and a power that tempers it, since one step is little evidence."""


def two_loop(
    q: Array, pairs: Sequence[tuple[Array, Array, float]], initial: Callable[[Array], Array]
) -> Array:
    """H q by the recursion itself, from pairs (s, y, sᵀy) of flat arrays. It uses q up."""
    times, add = vector_routines(q)
    flat, alphas = q.ravel(), []
    for s, y, curvature in reversed(pairs):
        alphas.append(alpha := times(s, flat) / curvature)
        add(y, flat, flat.size, -alpha)
    flat = initial(flat.reshape(q.shape)).ravel()
    for s, y, curvature in pairs:
        add(s, flat, flat.size, alphas.pop() - times(y, flat) / curvature)
    return flat.reshape(q.shape)


class SingleMemory:
    """The last few pairs of one block. It has the methods of `Memory`."""

    def __init__(self) -> None:
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=PAIRS)
        self.scale = 1.0

    def add(self, new: Array, old: Array, new_descent: Array, old_descent: Array) -> None:
        s, y = (new - old).ravel(), (old_descent - new_descent).ravel()
        if (curvature := dot(s, y)) > LEAST_CURVATURE:
            if len(self.pairs) == PAIRS:
                best = dot(s, old_descent) / curvature
                self.scale = min(max(best, LEAST_SCALE), MOST_SCALE) ** SCALE_POWER
            self.pairs.append((s, y, curvature))

    def times(self, q: Array, initial: Callable[[Array], Array]) -> Array:
        return two_loop(q.copy(), self.pairs, lambda q: initial(np.multiply(q, self.scale, out=q)))

    def convert(self, ratio: Array) -> None:
        self.pairs = deque(((s * ratio.ravel(), y / ratio.ravel(), c) for s, y, c in self.pairs), PAIRS)

    def forget(self, blocks: Array) -> None:
        if blocks[0]:
            self.pairs.clear()

    def keep(self, blocks: Array) -> None:
        pass


class Memory:
    """The last few pairs of each block, in a ring."""

    def __init__(self, like: Array) -> None:
        count = like.shape[1]
        self.steps, self.changes = np.zeros((2, PAIRS, *like.shape), like.dtype)
        self.inverse = np.zeros((count, PAIRS, PAIRS), like.dtype)
        """R⁻¹. A pair that is not in use has a row and a column of zeros."""
        self.curvatures = np.zeros((count, PAIRS, 1), like.dtype)
        self.scale = np.ones((count, 1), like.dtype)
        self.added = 0

    def add(self, new: Array, old: Array, new_descent: Array, old_descent: Array) -> None:
        """Replace the oldest pair by that of a move."""
        slot, self.added = self.added % PAIRS, self.added + 1
        step = np.subtract(new, old, out=self.steps[slot])
        change = np.subtract(old_descent, new_descent, out=self.changes[slot])
        products = _products(self.steps, change)
        curvature = self.curvatures[:, slot] = products[:, slot]
        reciprocal = np.where(curvature > LEAST_CURVATURE, 1 / curvature, 0)
        self.inverse[:, slot] = self.inverse[:, :, slot] = 0
        self.inverse[:, :, slot] = (self.inverse @ products)[..., 0] * -reciprocal
        self.inverse[:, slot, slot] = reciprocal[:, 0]
        if self.added > PAIRS:
            best = np.reshape(block_dots(step, old_descent), (-1, 1)) * reciprocal
            np.copyto(self.scale, best.clip(LEAST_SCALE, MOST_SCALE) ** SCALE_POWER, where=reciprocal > 0)

    def times(self, q: Array, initial: Callable[[Array], Array]) -> Array:
        """H q, where `initial` applies H₀."""
        if not self.added:
            return initial(q)
        alpha = self.inverse @ _products(self.steps, q)
        r = initial(_added(q * self.scale, -alpha * self.scale[..., None], self.changes))
        beta = self.inverse.swapaxes(1, 2) @ (self.curvatures * alpha - _products(self.changes, r))
        return _added(r, beta, self.steps)

    def convert(self, ratio: Array) -> None:
        """Go on in the precision of `ratio`, and in units in which the steps are that many times larger."""
        self.steps, self.changes = self.steps * ratio, self.changes / ratio
        self.inverse, self.curvatures = self.inverse.astype(ratio.dtype), self.curvatures.astype(ratio.dtype)

    def forget(self, blocks: Array) -> None:
        """Drop all the pairs of these blocks."""
        self.inverse[blocks] = 0

    def keep(self, blocks: Array) -> None:
        """Go on with these blocks alone."""
        self.steps, self.changes = self.steps.take(blocks, 2), self.changes.take(blocks, 2)
        self.inverse, self.curvatures = self.inverse[blocks], self.curvatures[blocks]
        self.scale = self.scale[blocks]


def memory_for(like: Array) -> Memory | SingleMemory:
    """The quicker form for (K, count, entries) arrays like this one."""
    return SingleMemory() if like.shape[1] == 1 and like.size <= LONGEST_LOOPED else Memory(like)


def _products(rows: Array, vector: Array) -> Array:
    """Each row's inner product with the vector, (count, pairs, 1)."""
    if vector.shape[1] == 1:
        columns = rows.reshape(len(rows), -1).T
        return routine("gemv", rows.dtype)(1.0, columns, vector.ravel(), trans=1)[None, :, None]
    return (rows.transpose(1, 2, 0, 3) @ vector[..., None]).sum(0)


def _added(vector: Array, coefficients: Array, rows: Array) -> Array:
    """The vector, after a combination of the rows has been added to it in place."""
    if vector.shape[1] == 1:
        columns, multiply = rows.reshape(len(rows), -1).T, routine("gemv", rows.dtype)
        flat = multiply(1.0, columns, coefficients.ravel(), 1.0, vector.ravel(), overwrite_y=1)
        return flat.reshape(vector.shape)
    vector += (coefficients.swapaxes(1, 2) @ rows.transpose(1, 2, 0, 3))[:, :, 0]
    return vector
