"""The correlations that can stand in for Pearson's covariance."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, TooLargeError
from .._base.memory import check_room
from .moments import is_constant, mean_over_pairs, overlap_shrinkage
from .polychoric import polychoric
from .tables import as_table, square_matrix

Correlation = str | Callable[[pd.DataFrame], Any]
NAMED = ("pearson", "spearman", "polychoric")

MOST_POLYCHORIC_FEATURES = 5000
"""Each pair is an optimisation of its own, and this many features have twelve million pairs."""
WORKING_MATRICES = 10
"""About how many p x p arrays are alive while one class's matrix is made."""


def needs_whole_matrix(correlation: Correlation | None) -> bool:
    """Whether it must be computed for all pairs at once. The others are products of two columns."""
    return callable(correlation) or correlation == "polychoric"


def check_size(correlation: Correlation | None, K: int, p: int) -> None:
    """Refuse a correlation whose p x p matrices are out of reach."""
    remedy = 'keep fewer features with top=, or use correlation="spearman", which needs no such matrix'
    if correlation == "polychoric" and p > MOST_POLYCHORIC_FEATURES:
        raise TooLargeError(
            f"a polychoric matrix can have {MOST_POLYCHORIC_FEATURES:,} features, not {p:,}: {remedy}"
        )
    if needs_whole_matrix(correlation):
        check_room(p, 8 * (K + WORKING_MATRICES), f" for this correlation: {remedy}")


def whole_matrix(correlation: Correlation | None, x: Array, features: pd.Index, name: str) -> Array:
    """One class's matrix. A feature that is constant, or has no values, gets zeros."""
    p, present = len(features), np.flatnonzero(~np.isnan(x).all(0))
    x, features = x[:, present], features[present]
    varies = ~is_constant(x)
    if callable(correlation):
        what = f"the matrix that correlation= gave for class {name!r}"
        with np.errstate(invalid="ignore", divide="ignore"):
            table = as_table(correlation(pd.DataFrame(x, columns=features)), what)
        if table.values.shape != (len(features),) * 2:
            raise InputError(
                f"{what} has shape {table.values.shape}, for {len(features)} features: the function gets "
                "samples in rows, and must correlate the columns"
            )
        # Most functions give NaN for a constant feature, which a fold can make.
        undefined = np.isnan(table.values) & ~np.outer(varies, varies)
        found = square_matrix(table._replace(values=np.where(undefined, 0, table.values)), features, what)
    else:
        found, counts = polychoric(x)
        found *= overlap_shrinkage(counts, mean_over_pairs(1.0 - np.isnan(x)))
        np.fill_diagonal(found, 1)
    matrix = np.zeros((p, p))
    matrix[np.ix_(present, present)] = found * np.outer(varies, varies)
    return matrix
