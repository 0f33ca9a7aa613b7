"""The matrix function f(M) = (M + √(M² + 4t I)) / 2, along a converging sequence of symmetric matrices.

For t > 0 it is the proximal step of -t log det, and for t = 0 the projection on the positive semidefinite
matrices. Near a matrix M₀ = Q diag(d) Qᵀ, the Daleckii-Krein formula gives

    f(M₀ + Δ) = f(M₀) + Q (Γ ∘ QᵀΔQ) Qᵀ + O(‖Δ‖²),   Γ_ij = (f(d_i) + f(d_j)) / (s_i + s_j),

with s = √(d² + 4t). That takes four products in single precision, several times less than a new
eigendecomposition, and far less where f(M₀) has a low rank.
"""

import numpy as np

from .._base.arrays import Array


class MatrixRoot:
    """f at one matrix after another. `factor` F has f(M₀) = F Fᵀ, and `values` are the nonzero f(d)."""

    def __init__(self) -> None:
        self.t = -1.0

    def __call__(self, matrix: Array, t: float, reach: float) -> Array:
        """f(matrix): by the expansion if the last decomposed matrix is within `reach`, or else exactly."""
        if t == self.t and reach > 0:
            change = np.subtract(matrix, self.centre, out=np.empty(matrix.shape, np.float32))
            if np.vdot(change, change) < reach**2:
                half = self.kept @ (self.slopes * (self.kept.T @ change @ self.vectors) @ self.vectors.T)
                return self.at_centre + (half + half.T)
        self._decompose(matrix, t)
        return self.at_centre

    def _decompose(self, matrix: Array, t: float) -> None:
        d, vectors = np.linalg.eigh(matrix)
        spreads = np.sqrt(d * d + 4 * t)
        values = np.divide(2 * t, spreads - d, out=(spreads + d) / 2, where=d < 0)
        first = np.count_nonzero(values == 0)
        self.t, self.centre, self.values = t, matrix, values[first:]
        self.factor = vectors[:, first:] * np.sqrt(self.values)
        self.at_centre = self.factor @ self.factor.T
        self.vectors = vectors.astype(np.float32)
        self.kept = self.vectors[:, first:]
        # Γ is these slopes plus their transpose, and they are zero in the rows that are left out.
        self.slopes = (self.values[:, None] / (spreads[first:, None] + spreads)).astype(np.float32)
