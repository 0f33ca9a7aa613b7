"""The matrix function f(M) = (M + √(M² + 4t I)) / 2, along a converging sequence of symmetric matrices.

For t > 0 it is the proximal step of -t log det, and for t = 0 the projection on the positive semidefinite
matrices. Near a matrix M₀ = Q diag(d) Qᵀ, the Daleckii-Krein formula gives

    f(M₀ + Δ) = f(M₀) + Q (Γ ∘ QᵀΔQ) Qᵀ + O(‖Δ‖²),   Γ_ij = (f(d_i) + f(d_j)) / (s_i + s_j),

with s = √(d² + 4t). That takes four products in single precision, under half the cost of a new
eigendecomposition, and far less where f(M₀) has a low rank.
"""

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.blas import dot


class MatrixRoot:
    """f at one matrix after another. `factor` F has f(M₀) = F Fᵀ, and `values` are the nonzero f(d)."""

    def __init__(self) -> None:
        self.t = -1.0

    def __call__(self, matrix: Array, t: float, reach: float) -> Array:
        """f(matrix), with an error of about reach² / ‖M‖. It is exact at a reach of 0."""
        if t == self.t and reach > 0:
            change = np.subtract(matrix, self.centre, out=np.empty(matrix.shape, np.float32))
            if dot(change, change) < reach**2:
                return self._expanded(change) if self.values.size else self.at_centre
        self._decompose(matrix, t)
        return self.at_centre

    def _expanded(self, change: Array) -> Array:
        product = scipy.linalg.blas.sgemm
        rotated = product(1, self.vectors, product(1, change.T, self.kept), trans_a=1)
        rotated *= self.slopes
        half = product(1, product(1, self.vectors, rotated), self.kept, trans_b=1)
        return self.at_centre + (half + half.T)

    def _decompose(self, matrix: Array, t: float) -> None:
        if t == 0 and (np.abs(matrix).sum(1) + 2 * matrix.diagonal()).max() < 0:
            # By Gershgorin's theorem no eigenvalue is positive, and then their values do not matter.
            d, vectors = matrix.diagonal(), np.eye(len(matrix))
        else:
            d, vectors, _ = scipy.linalg.lapack.dsyevd(matrix.T, lower=1)
        spreads = np.sqrt(d * d + 4 * t)
        values = np.divide(2 * t, spreads - d, out=(spreads + d) / 2, where=d < 0)
        first = np.count_nonzero(values == 0)
        self.t, self.centre, self.values = t, matrix, values[first:]
        self.factor = vectors[:, first:] * np.sqrt(self.values)
        self.at_centre = _gram(self.factor)
        self.vectors = vectors.astype(np.float32)
        self.kept = self.vectors[:, first:]
        # Γ is these slopes plus their transpose, and they are zero in the columns that are left out.
        self.slopes = (self.values[:, None] / (spreads[first:, None] + spreads)).astype(np.float32).T


def _gram(factor: Array) -> Array:
    """F Fᵀ, exactly symmetric."""
    if not factor.size:
        return np.zeros((len(factor),) * 2)
    upper = scipy.linalg.blas.dsyrk(1, factor)
    np.einsum("ii->i", upper)[:] /= 2
    return np.add(upper, upper.T, order="C")
