"""Scoring on covariances that no data could have, such as those from pairwise complete samples."""

import numpy as np

from .._base.arrays import Array
from ..inputs.classes import Classes

ROUNDING = 1e-8
"""A correlation matrix whose eigenvalues are above minus this is only singular."""


def repairs(classes: Classes) -> Array | None:
    """What to add to each covariance before a fit is scored on it; None if none is indefinite.

    The likelihood of an indefinite matrix grows without limit as the penalty falls. A negative eigenvalue
    of the correlations also shows how large their errors are, so every eigenvalue is raised to that size.
    """
    if classes.given is None:
        return None
    added = np.zeros_like(classes.given)
    for k, scale in enumerate(classes.deviations):
        correlations = classes.given[k] / np.outer(scale, scale)
        try:
            np.linalg.cholesky(correlations + ROUNDING * np.eye(len(scale)))
        except np.linalg.LinAlgError:
            values, vectors = np.linalg.eigh(correlations)
            vectors *= scale[:, None]
            added[k] = vectors * np.maximum(-values[0] - values, 0) @ vectors.T
    return added if added.any() else None
