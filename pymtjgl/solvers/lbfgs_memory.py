"""The L-BFGS estimate of an inverse Hessian, kept for each block of a stack.

With the last steps as the rows of S, the changes of the gradient as the rows of Y, R the upper triangle
of S Yᵀ and D its diagonal, the two-loop recursion is (Byrd, Nocedal and Schnabel 1994)

    α = R⁻¹ S q,     r = H₀ (q - Yᵀα),     H q = r + Sᵀ R⁻ᵀ (D α - Y r)

This form takes a few matrix products where the recursion takes four vector operations for each pair.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .._base.arrays import Array
from .._base.blas import add_scaled, dot, routine

PAIRS = 5
"""Twice as many save about one iteration in fifty, and cost more than that."""


def two_loop(
    q: Array, pairs: Sequence[tuple[Array, Array, float]], initial: Callable[[Array], Array]
) -> Array:
    """H q by the recursion itself, from pairs (s, y, sᵀy) that cannot stay in a ring. It uses q up."""
    q, alphas = np.ascontiguousarray(q), []
    for s, y, curvature in reversed(pairs):
        alphas.append(dot(s, q) / curvature)
        add_scaled(q, -alphas[-1], y)
    r = np.ascontiguousarray(initial(q))
    for (s, y, curvature), alpha in zip(pairs, reversed(alphas)):
        add_scaled(r, alpha - dot(y, r) / curvature, s)
    return r


class Memory:
    """The last few pairs of each block, in a ring."""

    def __init__(self, like: Array) -> None:
        count = like.shape[1]
        self.steps, self.changes = np.zeros((2, PAIRS, *like.shape), like.dtype)
        self.inverse = np.zeros((count, PAIRS, PAIRS), like.dtype)
        """R⁻¹. A pair that is not in use has a row and a column of zeros."""
        self.curvatures = np.zeros((count, PAIRS, 1), like.dtype)
        self.added = 0

    def add(self, new: Array, old: Array, new_descent: Array, old_descent: Array) -> None:
        """Replace the oldest pair by that of a move."""
        slot, self.added = self.added % PAIRS, self.added + 1
        np.subtract(new, old, out=self.steps[slot])
        change = np.subtract(old_descent, new_descent, out=self.changes[slot])
        products = _products(self.steps, change)
        curvature = self.curvatures[:, slot] = products[:, slot]
        reciprocal = np.where(curvature > 1e-30, 1 / curvature, 0)
        self.inverse[:, slot] = self.inverse[:, :, slot] = 0
        self.inverse[:, :, slot] = (self.inverse @ products)[..., 0] * -reciprocal
        self.inverse[:, slot, slot] = reciprocal[:, 0]

    def times(self, q: Array, initial: Callable[[Array], Array]) -> Array:
        """H q, where `initial` applies H₀."""
        if not self.added:
            return initial(q)
        alpha = self.inverse @ _products(self.steps, q)
        r = initial(_added(q.copy(), -alpha, self.changes))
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
        return multiply(1.0, columns, coefficients.ravel(), 1.0, vector.ravel(), overwrite_y=1).reshape(
            vector.shape
        )
    vector += (coefficients.swapaxes(1, 2) @ rows.transpose(1, 2, 0, 3))[:, :, 0]
    return vector
