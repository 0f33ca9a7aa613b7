"""Scoring on covariances that no data could have, such as those from pairwise complete samples.

The likelihood of an indefinite matrix grows without limit as the penalty falls. A negative eigenvalue of
the correlations also shows how large their errors are, so every eigenvalue is raised to that size.
"""

import numpy as np

from .._base.arrays import Array
from ..inputs.classes import KEPT_FEATURES, Classes

ROUNDING = 1e-8
"""A correlation matrix whose eigenvalues are above minus this is only singular."""


def floored(correlations: Array, least: float = 0) -> Array:
    """Each matrix of a stack, with no eigenvalue below `least` or the size of its most negative one."""
    values, vectors = np.linalg.eigh(correlations)
    raised = np.maximum(values, np.maximum(-values[:, :1], least))
    return vectors * raised[:, None] @ vectors.swapaxes(1, 2)


def repairs(classes: Classes) -> Array | None:
    """What to add to each covariance before a fit is scored on it; None if none is indefinite."""
    if classes.has_scores or classes.given is None and len(classes.features) > KEPT_FEATURES:
        return None
    correlations, scales = classes.standardised.covariances(), classes.deviations
    try:
        np.linalg.cholesky(correlations + ROUNDING * np.eye(len(classes.features)))
    except np.linalg.LinAlgError:
        return (floored(correlations) - correlations) * scales[:, :, None] * scales[:, None]
    return None
