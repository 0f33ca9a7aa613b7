"""Calls to SciPy's BLAS and LAPACK.

NumPy's and SciPy's wheels each bring a BLAS thread pool, and alternating between them makes the pools
fight for the cores. So all work large enough to be threaded goes through SciPy.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import scipy

from .arrays import Array

LONGEST_VECTOR = 2**30
"""BLAS counts entries in 32 bits, and does nothing if the count overflows. Longer vectors go in pieces."""

LARGEST_UNTHREADED = 2**18
"""OpenBLAS starts no threads for a product of matrices that takes only this many multiplications."""

LARGEST_SOLVED = 128
"""OpenBLAS inverts a small triangle without blocking, at a third of the speed of a triangular solve."""


@lru_cache
def routine(name: str, dtype: np.dtype) -> Any:
    """The BLAS or LAPACK routine for this precision."""
    full_name = ("s" if dtype == np.float32 else "d") + name
    return getattr(scipy.linalg.blas, full_name, None) or getattr(scipy.linalg.lapack, full_name)


def _pieces(a: Array, b: Array) -> list[tuple[Array, Array]]:
    a, b = a.ravel(), b.ravel()
    return [
        (a[at : at + LONGEST_VECTOR], b[at : at + LONGEST_VECTOR]) for at in range(0, a.size, LONGEST_VECTOR)
    ]


def dot(a: Array, b: Array) -> float:
    """The sum of elementwise products."""
    if 0 < a.size <= LONGEST_VECTOR:
        return routine("dot", a.dtype)(a.ravel(), b.ravel())
    return sum((dot(*pair) for pair in _pieces(a, b)), 0.0)


def add_scaled(target: Array, factor: float, source: Array) -> None:
    """`target += factor * source` on C-contiguous arrays, with no temporary."""
    for x, y in _pieces(source, target):
        routine("axpy", target.dtype)(x, y, y.size, factor)


def vector_routines(like: Array) -> tuple[Any, Any]:
    """BLAS's `dot(x, y)` and `axpy(x, y, size, factor)` for flat arrays like this, for a tight loop."""
    if like.size <= LONGEST_VECTOR:
        return routine("dot", like.dtype), routine("axpy", like.dtype)
    return dot, lambda x, y, size, factor: add_scaled(y, factor, x)


def cross(a: Array, b: Array) -> Array:
    """`a @ b.T` for C-contiguous matrices."""
    return routine("gemm", a.dtype)(1.0, b.T, a.T, trans_a=1).T


def stacked_product(a: Array, b: Array) -> Array:
    """a @ b for stacks of matrices. Those of `a` are in C order, and those of `b` in either order."""
    if a.shape[1] * a.shape[2] * b.shape[2] <= LARGEST_UNTHREADED:
        return a @ b
    multiply, products = routine("gemm", a.dtype), np.empty((*a.shape[:2], b.shape[2]), a.dtype)
    for left, right, product in zip(a, b, products):
        is_transposed = right.flags.f_contiguous
        multiply(1.0, right if is_transposed else right.T, left.T, 0.0, product.T, is_transposed, 0, 1)
    return products


def times_symmetric(rows: Array, lowers: Sequence[Array]) -> Array:
    """Each stack of rows times its own symmetric matrix, given as the lower half of a Fortran-ordered one."""
    multiply, images = routine("symm", rows.dtype), np.empty(rows.shape, rows.dtype)
    for k, lower in enumerate(lowers):
        multiply(1.0, lower, rows[k].T, 0.0, images[k].T, 0, 1, 1)
    return images


def cholesky(lower: Array) -> float:
    """Factorise a Fortran-ordered matrix in place. Its log determinant is -inf unless positive definite."""
    if routine("potrf", lower.dtype)(lower, 1, 0, 1)[1]:
        return -np.inf
    log_det = 2 * float(np.add.reduce(np.log(lower.diagonal().astype(float))))
    return log_det if abs(log_det) < np.inf else -np.inf


def inverse_from_cholesky(factor: Array) -> Array:
    """The lower triangle of (L Lᵀ)⁻¹. It uses the factor up."""
    return routine("lauum", factor.dtype)(_inverted_triangle(factor), 1, 1)[0]


@lru_cache(16)
def identity_stack(count: int, size: int, dtype: np.dtype) -> Array:
    """Identity matrices to copy, which is quicker than making them."""
    return np.tile(np.eye(size, dtype=dtype), (count, 1, 1))


def divided(matrix: Array, lower: Array) -> Array:
    """A Fortran-ordered matrix times L⁻¹, in place. On AVX-512, L⁻¹ on the left takes 60% longer."""
    return routine("trsm", lower.dtype)(1.0, lower, matrix, 1, 1, 0, 0, 1)


def _inverted_triangle(lower: Array) -> Array:
    size, dtype = len(lower), lower.dtype
    if size <= LARGEST_SOLVED:
        return divided(identity_stack(1, size, dtype)[0].copy().T, lower)
    half, multiply = size // 2, routine("trmm", dtype)
    top, bottom = _inverted_triangle(lower[:half, :half]), _inverted_triangle(lower[half:, half:])
    top, bottom = np.asfortranarray(top), np.asfortranarray(bottom)
    corner = multiply(1.0, top, lower[half:, :half], side=1, lower=1)
    lower[half:, :half] = multiply(-1.0, bottom, corner, lower=1, overwrite_b=1)
    lower[:half, :half], lower[half:, half:] = top, bottom
    return lower
