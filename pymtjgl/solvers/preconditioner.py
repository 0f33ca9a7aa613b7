"""Estimates of the inverse of the dual Hessian, with which L-BFGS starts.

The Hessian is Θ ⊗ Θ. With Θ scaled to a unit diagonal and its eigenvalues θ_i, the curvature along
u_i u_jᵀ + u_j u_iᵀ is θ_i θ_j, which is tiny for the strong factors of real data. But the penalty holds Λ
at its bounds on a share f of the entries, and a move that has to leave those out has a curvature near

    θ_i θ_j + f

Small blocks can afford to invert that by dense products, as below. The others use `factor_preconditioner`.
"""

import numpy as np

from .._base.arrays import Array
from .factor_preconditioner import Factors
from .scaled_dual import DualPoint, GradientStep, ScaledDual

LARGEST_KRONECKER = 100
"""Beyond this many features, two dense products cost more than the inverse that they would save."""

LARGEST_MILD, MILD_INFLATION = 200, 1.15
"""They still pay up to this size where the mean θ_aa · W_aa is so low that no factor stands out."""

SMALLEST_FACTORED = 50
"""On fewer features, Python's cost for `Factors` is more than that of the iterations that it saves."""

JUDGED_FROM, SLOW_RATE = 5, 0.4
"""A small block changes to `Factors` if, over this many iterations or more, its residual fell no faster."""

PER_RESIDUAL = 0.3
"""Far from the optimum a move runs into more bounds than hold now, so f grows by this times the residual."""

DAMPING = 0.7
"""(θ_i + c)(θ_j + c) is nearest to θ_i θ_j + f, in iterations saved, where c is this multiple of √f."""


class Kronecker:
    """Q ↦ N Q N, with N = (Θ + c I)⁻¹, on each block of a stack."""

    def __init__(self, dual: ScaledDual, point: DualPoint, step: GradientStep) -> None:
        layout = self.layout = dual.layout
        z = step.z
        held = (z != 0).sum(-1, np.int32, keepdims=True) / layout.entries
        raised = 1 + DAMPING * np.sqrt(held + PER_RESIDUAL * step.residual[:, None])
        factors = np.where(layout.on_diagonal[: layout.entries], raised.astype(z.dtype), 1)
        inverses, log_dets = layout.inverses(point.theta * factors)
        inverses[log_dets == -np.inf] = 0
        root = np.sqrt(dual.class_unit * raised).astype(z.dtype)
        self.matrices = layout.unpack(inverses)
        self.matrices *= root[..., None] * root[..., None, :]

    def times(self, q: Array) -> Array:
        """The estimate, applied to q."""
        return self.layout.sandwich(self.matrices, q)

    def keep(self, blocks: Array) -> None:
        """Go on with these blocks alone."""
        self.layout = self.layout.of(len(blocks), self.layout.size)
        self.matrices = self.matrices.take(blocks, 1)


Preconditioner = Kronecker | Factors


def preconditioner_at(
    dual: ScaledDual, point: DualPoint, step: GradientStep, last: Preconditioner | None, iters: int
) -> Preconditioner:
    """The estimate that suits the blocks after this many iterations."""
    layout, previous = dual.layout, last if isinstance(last, Factors) else None
    if layout.count > 1 or layout.size < SMALLEST_FACTORED:
        has_factors = False
    elif layout.size <= LARGEST_KRONECKER:
        has_factors = bool(previous) or iters >= JUDGED_FROM and step.residual[0] > SLOW_RATE**iters
    else:
        has_factors = (
            layout.size > LARGEST_MILD
            or (layout.diagonal(point.theta) * layout.diagonal(point.w)).mean() > MILD_INFLATION
        )
    if has_factors:
        return Factors(dual, point, step.z, PER_RESIDUAL * float(step.residual[0]), previous)
    return Kronecker(dual, point, step)
