"""Symmetric matrices stored as one triangle, and the few operations that solvers need on them.

NumPy's and SciPy's wheels each bring a BLAS thread pool, and alternating between them makes the pools
fight for the cores. So all work large enough to be threaded goes through SciPy.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from .arrays import Array, Operator

STACKED_SIZE = 16
"""Up to this many rows, one stacked NumPy call beats a loop of LAPACK calls."""


@lru_cache
def _routine(name: str, dtype: np.dtype) -> Any:
    full_name = ("s" if dtype == np.float32 else "d") + name
    return getattr(scipy.linalg.blas, full_name, None) or getattr(scipy.linalg.lapack, full_name)


def dot(a: Array, b: Array) -> float:
    """The sum of elementwise products."""
    return _routine("dot", a.dtype)(a.ravel(), b.ravel()) if a.size else 0.0


def add_scaled(target: Array, factor: float, source: Array) -> None:
    """`target += factor * source` on C-contiguous arrays, with no temporary."""
    _routine("axpy", target.dtype)(source.ravel(), target.ravel(), target.size, factor)


def cross(a: Array, b: Array) -> Array:
    """`a @ b.T` for C-contiguous matrices."""
    return _routine("gemm", a.dtype)(1.0, b.T, a.T, trans_a=1).T


class Triangles:
    """The layout of `count` symmetric `size` x `size` matrices per class, as a (K, entries) array."""

    def __init__(self, count: int, size: int) -> None:
        self.count, self.size = count, size
        self.rows, self.columns = np.nonzero(~np.tri(size, k=-1, dtype=bool))
        self.diagonal_at = np.flatnonzero(self.rows == self.columns)
        self.on_diagonal = np.tile(self.rows == self.columns, count)

    @staticmethod
    def of(count: int, size: int) -> "Triangles":
        """The fastest layout for these dimensions."""
        return (Triangles if size <= STACKED_SIZE and count > 1 or size == 1 else LargeTriangles)(count, size)

    def by_block(self, packed: Array) -> Array:
        """A view of shape (..., count, entries of one triangle)."""
        return packed.reshape(*packed.shape[:-1], self.count, -1)

    def diagonal(self, packed: Array) -> Array:
        """The diagonals, (..., count, size)."""
        return self.by_block(packed).take(self.diagonal_at, axis=-1)

    def outer(self, vectors: Array) -> Array:
        """The packed outer products of (..., count, size) vectors with themselves."""
        products = vectors.take(self.rows, axis=-1) * vectors.take(self.columns, axis=-1)
        return products.reshape(*vectors.shape[:-2], -1)

    def pack(self, matrices: Array) -> Array:
        """One triangle of (..., count, size, size) matrices."""
        flat = matrices.reshape(*matrices.shape[:-2], -1)
        return flat.take(self.rows * self.size + self.columns, axis=-1).reshape(*matrices.shape[:-3], -1)

    def unpack(self, packed: Array) -> Array:
        """Exactly symmetric (..., count, size, size) matrices."""
        position = np.empty((self.size, self.size), np.intp)
        position[self.rows, self.columns] = position[self.columns, self.rows] = np.arange(len(self.rows))
        return self.by_block(packed).take(position, axis=-1)

    def log_det(self, packed: Array) -> Array:
        """Log determinants, (K, count); -inf for a matrix that is not positive definite."""
        values = np.linalg.eigvalsh(self.unpack(packed))
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(values, 0)).sum(-1)

    def inverse(self, packed: Array) -> tuple[Array, Array] | None:
        """The inverses and each class's summed log determinant; None unless all are positive definite."""
        if self.size == 1:
            return (1 / packed, np.log(packed).sum(1, dtype=float)) if packed.min() > 0 else None
        matrices = self.unpack(packed)
        try:
            pivots = np.linalg.cholesky(matrices).diagonal(axis1=-2, axis2=-1)
            return self.pack(np.linalg.inv(matrices)), 2 * np.log(pivots).sum((1, 2), dtype=float)
        except np.linalg.LinAlgError:
            return None

    def operator(self, packed: Array) -> Operator:
        """The function that multiplies (K, count, r, size) row vectors by the matrices."""
        matrices = self.unpack(packed)
        return lambda vectors: vectors @ matrices

    def times(self, matrices: Array, packed: Array) -> Array:
        """Dense (1, count, size, size) matrices, which may be mostly zeros, times packed ones."""
        if self.count > 1 or self.size < 300 or np.count_nonzero(matrices) > matrices.size / 100:
            return self.operator(packed)(matrices)
        return (scipy.sparse.csr_array(matrices[0, 0]) @ self.unpack(packed)[0, 0])[None, None]

    def symmetrised(self, left: Array, right: Array) -> Array:
        """`left.T @ right` plus its transpose, packed, for (K, count, r, size) factors."""
        product = left.swapaxes(-1, -2) @ right
        return self.pack(product + product.swapaxes(-1, -2))

    def combine(self, coefficients: Array, vectors: Array) -> Array:
        """`coefficients @ vectors` over the leading (K, count) axes."""
        return coefficients @ vectors

    def gram(self, left: Array, right: Array) -> Array:
        """`left @ right.T` over the leading (K, count) axes."""
        return left @ right.swapaxes(-1, -2)

    def eigh(self, matrices: Array) -> tuple[Array, Array]:
        """Eigenvalues, and eigenvectors as rows, of dense symmetric matrices."""
        values, vectors = np.linalg.eigh(matrices)
        return values, vectors.swapaxes(-1, -2)


class LargeTriangles(Triangles):
    """The same operations, one matrix at a time through LAPACK."""

    def _lower(self, packed: Array) -> list[Array]:
        expand = _routine("tpttr", packed.dtype)
        return [expand(self.size, one, uplo="L")[0] for one in packed.reshape(-1, len(self.rows))]

    def _each(self, function: Callable[..., Array], *stacks: Array) -> Array:
        results = [function(*parts) for parts in zip(*(s.reshape(-1, *s.shape[2:]) for s in stacks))]
        return np.array(results).reshape(*stacks[0].shape[:2], *results[0].shape)

    def _cholesky(self, lower: Array) -> float:
        """Factorise in place, and return the log determinant."""
        failed = _routine("potrf", lower.dtype)(lower, lower=1, clean=0, overwrite_a=1)[1]
        return -np.inf if failed else 2 * sum(map(math.log, lower.diagonal().tolist()))

    def log_det(self, packed: Array) -> Array:
        return np.reshape([self._cholesky(lower) for lower in self._lower(packed)], (-1, self.count))

    def inverse(self, packed: Array) -> tuple[Array, Array] | None:
        invert, shrink = _routine("potri", packed.dtype), _routine("trttp", packed.dtype)
        inverses = np.empty(packed.shape, packed.dtype)
        log_dets = np.zeros(len(packed))
        slots = inverses.reshape(-1, len(self.rows))
        for at, lower in enumerate(self._lower(packed)):
            log_det = self._cholesky(lower)
            if not log_det > -np.inf:
                return None
            log_dets[at // self.count] += log_det
            slots[at] = shrink(invert(lower, lower=1, overwrite_c=1)[0], uplo="L")[0]
        return inverses, log_dets

    def operator(self, packed: Array) -> Operator:
        lowers, multiply = self._lower(packed), _routine("symm", packed.dtype)

        def apply(vectors: Array) -> Array:
            pairs = zip(lowers, vectors.reshape(-1, *vectors.shape[2:]))
            products = [multiply(1.0, lower, rows.T, lower=1).T for lower, rows in pairs]
            return np.array(products).reshape(vectors.shape)

        return apply

    def symmetrised(self, left: Array, right: Array) -> Array:
        update, shrink = _routine("syr2k", left.dtype), _routine("trttp", left.dtype)
        packed = self._each(lambda a, b: shrink(update(1.0, a.T, b.T, lower=1), uplo="L")[0], left, right)
        return packed.reshape(len(left), -1)

    def combine(self, coefficients: Array, vectors: Array) -> Array:
        multiply = _routine("gemm", vectors.dtype)
        return self._each(lambda c, v: multiply(1.0, v.T, c.T).T, coefficients, vectors)

    def gram(self, left: Array, right: Array) -> Array:
        return self._each(cross, left, right)

    def eigh(self, matrices: Array) -> tuple[Array, Array]:
        decompose = _routine("syevd", matrices.dtype)
        values, vectors = np.empty(matrices.shape[:-1], matrices.dtype), np.empty_like(matrices)
        for at in np.ndindex(matrices.shape[:2]):
            values[at], vectors[at].T[:], _ = decompose(matrices[at].T, lower=1)
        return values, vectors
