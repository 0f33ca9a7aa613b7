"""Regressing covariates out of the features.

Each class has its own intercept and slopes. So a covariate that differs between the classes, or that only
varies in one of them, cannot carry one class's means or effects into another's residuals.
"""

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError
from .moments import centred, standard_scores

NEGLIGIBLE = 1e-10
"""A direction of the design, or a residual, with less than this share of the variance is rounding."""
ENTRIES_AT_ONCE = 2_000_000
"""Bounds the memory taken by the regressions of features that have missing values."""


def design_matrix(covariates: pd.DataFrame, name: str) -> Array:
    """Numbers as they are, and one indicator for each level of anything else.

    A missing value is a level of its own, or, among numbers, gets an indicator.
    """
    columns = [np.empty((len(covariates), 0))]
    for label, column in covariates.infer_objects().items():
        if column.dtype.kind in "mM":
            column = (column - column.min()) / pd.Timedelta(days=1)
        if column.dtype.kind in "biuf":
            numbers = column.to_numpy(dtype=float, na_value=np.nan)[:, None]
            if np.isinf(numbers).any():
                raise InputError(f"covariate {label!r} has an infinite value in class {name!r}")
            columns += [numbers, np.isnan(numbers)]
        else:
            codes, levels = pd.factorize(column, use_na_sentinel=False)
            if len(levels) == len(column):
                raise InputError(
                    f"covariate {label!r} is not numeric, and differs in every sample of class {name!r}, "
                    "so it would explain everything: convert it to numbers, or leave it out"
                )
            columns.append(codes[:, None] == np.arange(len(levels)))
    return orthonormal(np.hstack(columns))


def orthonormal(design: Array) -> Array:
    """Orthonormal, centred columns with the design's span: one for each degree of freedom that it uses."""
    if not design.shape[1]:
        return design
    basis, lengths, _ = np.linalg.svd(standard_scores(design), full_matrices=False)
    return basis[:, lengths**2 > NEGLIGIBLE * len(design)]


def residuals(x: Array, basis: Array) -> Array:
    """What least squares on an intercept and an orthonormal basis leaves of each column's values."""
    left, variances = centred(x)
    missing = np.isnan(x)
    left -= basis @ (basis.T @ left)
    basis = np.column_stack([np.full(len(x), len(x) ** -0.5), basis])
    patchy = np.flatnonzero(missing.any(0))
    step = max(ENTRIES_AT_ONCE // basis.size, 1)
    for columns in (patchy[start : start + step] for start in range(0, len(patchy), step)):
        own = basis * ~missing.T[columns, :, None]
        inverse = np.linalg.pinv(own.swapaxes(1, 2) @ own, NEGLIGIBLE, hermitian=True)
        left[:, columns] -= (own @ (inverse @ (own.swapaxes(1, 2) @ left.T[columns, :, None])))[..., 0].T
    left[missing] = np.nan
    # What is left of a feature that the covariates explain wholly must count as constant.
    return left * (centred(left)[1] > NEGLIGIBLE**2 * variances)
