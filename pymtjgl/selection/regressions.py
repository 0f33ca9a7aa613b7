"""How well a set of edges fits without any penalty, by regressing each feature on its neighbours.

Half the sum over the features of n log(residual variance) is the deviance of the pseudo-likelihood. It
stands in for that of the maximum likelihood fit, needs no iteration and no p x p matrix, and exists as
long as each feature has fewer neighbours than there are samples.
"""

import numpy as np

from .._base.arrays import Array
from ..inputs.classes import Classes
from ..results.network import Network
from .indefinite import floored

RIDGE = 1e-8
"""Keeps the regressions solvable where features are collinear."""

BATCH = 20_000
"""The most neighbours whose samples are gathered at once."""


def coefficients(network: Network) -> tuple[Array, Array]:
    """Each coefficient's pair, and (K, m) the classes that share it. A pair has one for each sign."""
    signs = np.hstack([network.values > 0, network.values < 0])
    used = np.flatnonzero(signs.any(0))
    return used % max(network.pairs.shape[1], 1), signs[:, used]


def refitted_deviance(classes: Classes, network: Network, sizes: Array | None = None) -> float:
    """The deviance of the network's edges on the classes' correlations, less that of no edges.

    Classes in which a pair has the same sign share its coefficient. `sizes` are the numbers of independent
    samples, by default the classes' effective sizes.
    """
    classes = classes.standardised
    freedom = np.maximum((classes.effective_sizes if sizes is None else sizes) - 1, 1)
    pair, holders = coefficients(network)
    strength = np.tile(np.abs(network.edge_correlations).max(0)[pair], 2)
    ends = network.pairs[:, pair]
    order = np.lexsort((-strength, ends.ravel()))
    feature, neighbour, holders = (
        ends.ravel()[order],
        ends[::-1].ravel()[order],
        np.tile(holders, 2)[:, order],
    )
    degrees = np.bincount(feature, minlength=len(classes.features))
    starts = degrees.cumsum() - degrees
    # Beyond this a regression nears an exact fit, so a feature's weaker neighbours earn nothing.
    degrees = np.minimum(degrees, max(int(freedom.sum() / 2), 1))
    # Regressions are solved in stacks, padded to a power of two. The feature itself comes last.
    widths, deviance = 2 ** np.frexp(degrees)[1], 0.0
    for width in np.unique(widths[degrees > 0]):
        alike = np.flatnonzero(widths == width)
        for own in np.array_split(alike, -(-len(alike) * width // BATCH)):
            real = np.arange(width) < degrees[own, None]
            at = (starts[own, None] + np.arange(width)) * real
            members, present = np.where(real, neighbour[at], own[:, None]), holders[:, at] & real
            present[..., -1] = True
            residuals = _residual_variances(classes, freedom / freedom.sum(), members, present)
            # With Bartlett's correction, a neighbour that is only noise earns 1 on average.
            deviance += float((freedom.sum() - (degrees[own] + 1) / 2) @ np.log(residuals)) / 2
    return deviance


def _residual_variances(classes: Classes, shares: Array, members: Array, present: Array) -> Array:
    """For each row of features, the share of the last one's variance that the others leave unexplained."""
    covariances = classes.blocks(members) * present[..., None] * present[:, :, None]
    pooled = np.tensordot(shares, covariances, 1)
    variances = pooled[:, -1, -1] + RIDGE
    if not classes.has_scores:
        # What missing values and ordinal items add to the standard error of a pooled correlation.
        noise = (1 / classes.effective_sizes.sum() - 1 / classes.sizes.sum()) ** 0.5
        pooled = floored(pooled, noise / 2)
    pooled += RIDGE * np.eye(members.shape[1])
    return np.minimum(np.linalg.cholesky(pooled)[:, -1, -1] ** 2 / variances, 1)
