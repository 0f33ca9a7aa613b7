"""Symmetric matrices stored as one triangle, and the few operations that solvers need on them."""

import math
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .arrays import UNCHECKED, Array
from .blas import cholesky, divided, dot, identity_stack, inverse_from_cholesky, routine

STACKED_SIZE = 100
"""Up to this many rows, NumPy's stacked products of whole matrices beat a loop over triangles."""

SOLVED_SIZE = 64
"""Up to this many rows, one call of LAPACK's solver beats the three calls that do less arithmetic."""

SWEPT_SIZE = 16
"""Up to this many rows, elimination on a whole stack at once beats a loop of LAPACK calls."""


def block_dots(a: Array, b: Array) -> Any:
    """The inner product on each block of (K, count, m) arrays, as a number if there is only one block."""
    if a.shape[1] == 1:
        return np.float64(dot(a, b))
    return np.einsum("kbe,kbe->b", a, b).astype(float)


class Triangles:
    """The layout of `count` symmetric `size` x `size` matrices per class, as a (K, entries) array.

    The methods also take such an array split by block, (K, count, entries of one triangle).
    """

    def __init__(self, count: int, size: int) -> None:
        self.count, self.size, self.entries = count, size, size * (size + 1) // 2
        index, self._twos = np.arange(size), np.full(size, 2.0)
        self.diagonal_at = index * size - index * (index - 1) // 2
        self.on_diagonal = np.zeros(count * self.entries, bool)
        self.by_block(self.on_diagonal)[:, self.diagonal_at] = True

    @staticmethod
    def of(count: int, size: int) -> Triangles:
        """The fastest layout for these dimensions."""
        return _small_layout(count, size) if size <= STACKED_SIZE else LargeTriangles(count, size)

    @cached_property
    def rows(self) -> Array:
        """The row of each entry of one triangle."""
        return np.repeat(np.arange(self.size), np.arange(self.size, 0, -1))

    @cached_property
    def columns(self) -> Array:
        """The column of each entry of one triangle, which is never before its row."""
        return np.arange(self.entries) - (self.diagonal_at - np.arange(self.size)).take(self.rows)

    @cached_property
    def _in_matrix(self) -> Array:
        return self.rows * self.size + self.columns

    @cached_property
    def _in_triangle(self) -> Array:
        position = np.empty((self.size, self.size), np.intp)
        position[self.rows, self.columns] = position[self.columns, self.rows] = np.arange(self.entries)
        return position

    def by_block(self, packed: Array) -> Array:
        """A view of shape (..., count, entries of one triangle)."""
        return packed if packed.ndim > 2 else packed.reshape(packed.shape[:-1] + (self.count, self.entries))

    def take(self, packed: Array, blocks: Array) -> Array:
        """The blocks at these positions, packed."""
        return self.by_block(packed).take(blocks, -2).reshape((len(packed), -1) if packed.ndim > 1 else -1)

    def diagonal(self, packed: Array) -> Array:
        """The diagonals, (..., count, size)."""
        return self.by_block(packed).take(self.diagonal_at, -1)

    def outer(self, vectors: Array) -> Array:
        """The packed outer products of (..., count, size) vectors with themselves."""
        products = vectors.take(self.rows, -1, mode=UNCHECKED)
        products *= vectors.take(self.columns, -1, mode=UNCHECKED)
        return products.reshape(vectors.shape[:-2] + (-1,))

    def pack(self, matrices: Array) -> Array:
        """One triangle of (..., count, size, size) matrices."""
        return self._triangles(matrices).reshape(matrices.shape[:-3] + (-1,))

    def _triangles(self, matrices: Array) -> Array:
        return matrices.reshape(-1, self.size**2).take(self._in_matrix, 1, mode=UNCHECKED)

    def unpack(self, packed: Array) -> Array:
        """Exactly symmetric (..., count, size, size) matrices."""
        return self.by_block(packed).take(self._in_triangle, -1, mode=UNCHECKED)

    def lower(self, triangle: Array) -> Array:
        """One packed triangle as the lower half of a Fortran-ordered matrix."""
        return routine("tpttr", triangle.dtype)(self.size, triangle.ravel(), "L")[0]

    def triangle(self, lower: Array) -> Array:
        """The reverse of `lower`."""
        return routine("trttp", lower.dtype)(lower, "L")[0]

    def log_det(self, packed: Array) -> Array:
        """Log determinants, (K, count); -inf for a matrix that is not positive definite."""
        return self._swept(packed)[1] if self._is_swept(packed) else self._factorised(packed)

    def inverses(self, packed: Array) -> tuple[Array, Array]:
        """The inverses, and `log_det`. Where that is -inf, the inverse is meaningless."""
        if self._is_swept(packed):
            return self._swept(packed)
        inverses = identity_stack(packed.size // self.entries, self.size, packed.dtype).copy()
        log_dets = self._factorised(packed, inverses.swapaxes(1, 2))
        return self._triangles(inverses).reshape(packed.shape), log_dets

    def inverse(self, packed: Array) -> tuple[Array, Array] | None:
        """The inverses and each class's summed log determinant; None unless all are positive definite."""
        inverses, log_dets = self.inverses(packed)
        return (inverses, log_dets.sum(1)) if log_dets.min() > -np.inf else None

    def _factorised(self, packed: Array, identities: Array | None = None) -> Array:
        """Log determinants by Cholesky's method. Any Fortran-ordered identities become the inverses."""
        factors = self.unpack(packed).reshape(-1, self.size, self.size).swapaxes(1, 2)
        if identities is not None and self.size <= SOLVED_SIZE:
            solve = routine("posv", packed.dtype)
            failures = [solve(factors[at], identities[at], 1, 1, 1)[2] for at in range(len(factors))]
        else:
            factorise, square = routine("potrf", packed.dtype), routine("lauum", packed.dtype)
            failures = [factorise(factors[at], 1, 0, 1)[1] for at in range(len(factors))]
            for identity, factor in zip(() if identities is None else identities, factors):
                square(divided(identity, factor), 1, 1)
        if any(failures):
            factors[np.flatnonzero(failures)] = np.nan
        log_dets = np.log(factors.diagonal(0, 1, 2).astype(float)).dot(self._twos)
        if not math.isfinite(sum(log_dets.tolist())):
            log_dets[~np.isfinite(log_dets)] = -np.inf
        return log_dets.reshape(-1, self.count)

    def _is_swept(self, packed: Array) -> bool:
        return self.size <= SWEPT_SIZE and len(packed) * self.count >= 3 * (self.size - 1)

    def _swept(self, packed: Array) -> tuple[Array, Array]:
        """Gauss-Jordan elimination by the symmetric sweep operator, with the stack as the last axis."""
        stack = packed.reshape(-1, self.entries).T.take(self._in_triangle, axis=0)
        pivots = np.empty(stack.shape[1:], stack.dtype)
        with np.errstate(all="ignore"):
            for at in range(self.size):
                row = stack[at].copy()
                pivots[at] = row[at]
                scaled = row / row[at]
                stack -= row[:, None] * scaled
                scaled[at] = -1 / row[at]
                stack[at] = stack[:, at] = scaled
            log_dets = np.log(pivots).sum(0, dtype=float)
        log_dets[~np.isfinite(log_dets)] = -np.inf
        inverses = -stack.reshape(self.size**2, -1).T.take(self._in_matrix, axis=1)
        return inverses.reshape(packed.shape), log_dets.reshape(-1, self.count)

    def times(self, packed: Array, vectors: Array) -> Array:
        """Each matrix times its own vector, (K, count, size)."""
        return (self.unpack(packed) @ vectors[..., None])[..., 0]

    def misfit(self, z: Array, w: Array, units: Array) -> tuple[Array, Array]:
        """tr((Z W - I)²), infinite unless Z is positive definite; and ‖D (Z W Z - Z) D‖², with D the units.

        Both are (K, count).
        """
        matrices = self.unpack(z)
        products = matrices @ self.unpack(w)
        products.reshape(-1, self.size**2)[:, :: self.size + 1] -= 1
        traces = abs(np.einsum("kbij,kbji->kb", products, products))
        traces[self.log_det(z) == -np.inf] = np.inf
        squares, weights = np.square(products @ matrices), np.square(units)
        return traces, (weights[..., None, :] @ squares @ weights[..., None])[..., 0, 0]

    def sandwich(self, matrices: Array, packed: Array) -> Array:
        """M X M, packed, for symmetric (K, count, size, size) matrices M and packed X."""
        return self._triangles(matrices @ self.unpack(packed) @ matrices).reshape(packed.shape)

    def eigh(self, matrices: Array) -> tuple[Array, Array]:
        """Eigenvalues, and eigenvectors as rows, of dense symmetric matrices."""
        values, vectors = np.linalg.eigh(matrices)
        return values, vectors.swapaxes(-1, -2)

    def symmetrised(self, left: Array, right: Array) -> Array:
        """`left.T @ right` plus its transpose, packed, for (K, count, r, size) factors."""
        product = left.swapaxes(-1, -2) @ right
        return self.pack(product + product.swapaxes(-1, -2))


_small_layout = lru_cache(64)(Triangles)


class LargeTriangles(Triangles):
    """The same operations, one matrix at a time through LAPACK."""

    def unpack(self, packed: Array) -> Array:
        matrices = np.empty((packed.size // self.entries, self.size, self.size), packed.dtype)
        for matrix, one in zip(matrices, packed.reshape(-1, self.entries)):
            np.add(lower := self.lower(one), lower.T, out=matrix)
            np.fill_diagonal(matrix, one.take(self.diagonal_at))
        return matrices.reshape(self.by_block(packed).shape[:-1] + (self.size, self.size))

    def outer(self, vectors: Array) -> Array:
        products = np.zeros((vectors.size // self.size, self.entries), vectors.dtype)
        for vector, triangle in zip(vectors.reshape(-1, self.size), products):
            routine("spr", vectors.dtype)(self.size, 1.0, vector, triangle, lower=1, overwrite_ap=1)
        return products.reshape(*vectors.shape[:-2], -1)

    def log_det(self, packed: Array) -> Array:
        triangles = packed.reshape(-1, self.entries)
        return np.reshape([cholesky(self.lower(one)) for one in triangles], (-1, self.count))

    def inverses(self, packed: Array) -> tuple[Array, Array]:
        triangles = packed.reshape(-1, self.entries)
        inverses, log_dets = np.empty(triangles.shape, packed.dtype), np.empty(len(triangles))
        for at, one in enumerate(triangles):
            log_dets[at] = cholesky(lower := self.lower(one))
            inverses[at] = self.triangle(inverse_from_cholesky(lower)) if log_dets[at] > -np.inf else 0
        return inverses.reshape(packed.shape), log_dets.reshape(-1, self.count)

    def times(self, packed: Array, vectors: Array) -> Array:
        pairs = zip(packed.reshape(-1, self.entries), vectors.reshape(-1, self.size))
        products = [routine("spmv", packed.dtype)(self.size, 1.0, *pair, lower=1) for pair in pairs]
        return np.reshape(products, vectors.shape)

    def misfit(self, z: Array, w: Array, units: Array) -> tuple[Array, Array]:
        # With Z = L Lᵀ and M = Lᵀ W L - I they are ‖M‖² and ‖D L M Lᵀ D‖², which takes half the work.
        z, w = z.reshape(-1, self.entries), w.reshape(-1, self.entries)
        found, multiply = np.full((2, len(z)), np.inf), routine("trmm", np.dtype(np.float32))
        for at, own_units in enumerate(np.resize(units, (len(z), self.size))):
            if cholesky(factor := self.lower(z[at])) > -np.inf:
                half = routine("sygst", z.dtype)(self.lower(w[at]), factor, 2, 1, 1)[0]
                diagonal = np.einsum("ii->i", half)
                diagonal[:] = (diagonal - 1) / 2
                found[0, at] = 2 * (dot(half.T, half.T) + dot(diagonal, diagonal))
                # M is small already, so no more digits cancel, and single precision will do.
                scale = np.sqrt((z[at].take(self.diagonal_at) * own_units**2).max()) or 1
                factor = np.multiply(factor, (own_units / scale)[:, None], dtype=np.float32, order="F")
                half = multiply(1.0, factor, half.astype(np.float32), lower=1, overwrite_b=1)
                half = multiply(1.0, factor, half, side=1, lower=1, trans_a=1, overwrite_b=1)
                step = (half + half.T).ravel("K")
                found[1, at] = dot(step, step) * scale**4
        return found[0].reshape(-1, self.count), found[1].reshape(-1, self.count)

    def sandwich(self, matrices: Array, packed: Array) -> Array:
        # With H the lower half of X, its diagonal halved, M X M = (M H) M + M (M H)ᵀ.
        triangles = packed.reshape(-1, self.entries).copy()
        triangles[:, self.diagonal_at] /= 2
        multiply, update = routine("trmm", packed.dtype), routine("syr2k", packed.dtype)
        for one, matrix in zip(triangles, matrices.reshape(-1, self.size, self.size)):
            half = multiply(1.0, self.lower(one), matrix.T, side=1, lower=1)
            one[:] = self.triangle(update(1.0, half, matrix.T, lower=1))
        return triangles.reshape(packed.shape)

    def eigh(self, matrices: Array) -> tuple[Array, Array]:
        decompose = routine("syevd", matrices.dtype)
        values, vectors = np.empty(matrices.shape[:-1], matrices.dtype), np.empty_like(matrices)
        for at in np.ndindex(matrices.shape[:2]):
            values[at], vectors[at].T[:], _ = decompose(matrices[at].T, lower=1)
        return values, vectors

    def symmetrised(self, left: Array, right: Array) -> Array:
        update = routine("syr2k", left.dtype)
        pairs = zip(*(stack.reshape(-1, *stack.shape[2:]) for stack in (left, right)))
        return np.array([self.triangle(update(1.0, a.T, b.T, lower=1)) for a, b in pairs]).reshape(
            len(left), -1
        )
