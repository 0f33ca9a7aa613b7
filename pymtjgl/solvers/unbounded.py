"""Finding the blocks that have no minimiser."""

import numpy as np

from .problem import Problem, Solution, Stop

SINGULAR = 1e-14
"""A correlation matrix is singular to double precision below this eigenvalue for each of its rows."""


def singular_blocks(problem: Problem) -> Solution:
    """A solution in which no block is solved yet, but those that are plainly unbounded are marked.

    Where nothing holds it back, Θ grows for ever along a direction in which the data do not vary.
    """
    layout = problem.layout
    z, w = np.zeros((2, *problem.covariance.shape))
    stop = [Stop.MAXITER] * layout.count
    unheld = ~layout.by_block(problem.lam1).any(-1)
    if layout.size > 1 and unheld.any():
        coupled = (problem.lam2 != 0).reshape(-1, layout.count, layout.entries).any((0, 2))
        for block in np.flatnonzero(unheld & (~coupled | problem.penalty.fuses)).tolist():
            one = problem.block(block)
            # Fused classes can grow only together.
            packed = (
                (one.weights * one.covariance).sum(0, keepdims=True) if coupled[block] else one.covariance
            )
            scaled = packed / one.layout.outer(np.sqrt(one.layout.diagonal(packed)))
            shifted = scaled - SINGULAR * layout.size * one.layout.on_diagonal
            for k in np.flatnonzero(one.layout.log_det(shifted) == -np.inf):
                vectors = one.layout.eigh(one.layout.unpack(scaled[k : k + 1]))[1]
                layout.by_block(z)[k, block] = one.layout.outer(vectors[0, :, 0])
                stop[block] = Stop.NO_MINIMISER
    return Solution(z, w, np.full(layout.count, np.inf), {}, tuple(stop))
