"""Each feature's neighbours, by forward selection on a correlation matrix."""

import numpy as np

from .._base.arrays import Array

AT_ONCE = 128
"""Features whose neighbours are chosen together, which bounds the memory used."""

COLLINEAR = 0.01
"""A feature with less than this share of its variance left adds nothing to the neighbours so far."""


def forward_selection(correlations: Array, least: float, most: int) -> tuple[Array, Array]:
    """Add the neighbour with the largest squared partial correlation, while that is above `least`.

    Returns the (p, most) neighbours, followed by -1, and at (a, b) the variance of b given a's neighbours.
    """
    p = len(correlations)
    neighbours, left = np.full((p, most), -1), np.ones_like(correlations)
    for start in range(0, p, AT_ONCE):
        active = np.arange(start, min(start + AT_ONCE, p))
        # Each step adds one row to the Cholesky factor of each active feature's neighbours.
        covariances, factors = correlations[active], np.empty((len(active), 0, p), correlations.dtype)
        for step in range(most):
            own = np.arange(len(active))
            variances = left[active]
            unexplained = variances[own, active]
            gains = np.square(covariances) / np.where(variances > COLLINEAR, variances, np.inf)
            gains[own, active] = 0
            best = gains.argmax(1)
            on = np.flatnonzero((gains[own, best] > least * unexplained) & (unexplained > COLLINEAR))
            if not len(on):
                break
            active, best, covariances, factors, own = (
                active[on],
                best[on],
                covariances[on],
                factors[on],
                own[: len(on)],
            )
            row = correlations[best] - np.einsum("as,asp->ap", factors[own, :, best], factors)
            row /= np.sqrt(row[own, best])[:, None]
            covariances -= row[own, active][:, None] * row
            left[active] -= np.square(row)
            factors, neighbours[active, step] = np.concatenate([factors, row[:, None]], axis=1), best
    return neighbours, left.clip(min=COLLINEAR)
