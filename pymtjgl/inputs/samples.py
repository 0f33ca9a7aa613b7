"""Checks that a table can be fitted as samples by features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError
from .tables import ID_HEADER, Table, reordered

MISSING_REMEDY = (
    "use the incomplete samples with prepare(Y, allow_missing=True), "
    "or drop them with prepare(Y, drop_incomplete=True)"
)


def checked_samples(
    table: Table, features: pd.Index, what: str, allow_missing: bool, allow_empty: bool
) -> Array:
    """One class's values in the features' order. `allow_empty` lets a column have no values at all."""
    n = len(table.values)
    if n < 2:
        raise InputError(f"{what} has {n} sample{'s' * (n != 1)}; a covariance needs at least 2")
    # With one memory order, equal data round alike and find the same checkpoint.
    x = np.asfortranarray(table.values[:, reordered(table, features, what)])
    if not np.isfinite(x).all():
        missing = np.isnan(x)
        allowed = missing & np.where(missing.all(0), allow_empty, allow_missing)
        bad = np.argwhere(~np.isfinite(x) & ~allowed)
        for i, j in bad[:1]:
            remedy = MISSING_REMEDY if missing[i, j] else "replace it with a number, or with NaN"
            if missing[:, j].all():
                remedy = 'the class lacks that feature, so use prepare(Y, features="all") or "shared"'
            raise InputError(
                f"{what} has {len(bad)} missing or infinite value{'s' * (len(bad) > 1)}, the first "
                f"({x[i, j]}) in column {features[j]!r}, row {i if table.rows is None else table.rows[i]}: "
                + remedy
            )
    check_is_samples(table.values, features if table.columns is None else table.columns, what)
    return x


def check_is_samples(x: Array, features: pd.Index, what: str) -> None:
    """Refuse a covariance matrix, and a column of row numbers."""
    n, p = x.shape
    if n == p and np.abs(x - x.T).max() <= 1e-7 * np.abs(x).max():
        raise InputError(
            f"{what} is a symmetric matrix, not samples by features: "
            "pass covariances as Covariances(matrices, sizes)"
        )
    for j in (x[-1] - x[0] == n - 1).nonzero()[0] if n > 4 else ():
        if ID_HEADER.fullmatch(features[j]) and (np.diff(x[:, j]) == 1).all():
            raise InputError(
                f"column {features[j]!r} of {what} numbers the rows: drop it, or make it the index"
            )


def check_variances(variances: Array, names: Sequence[str], features: pd.Index) -> None:
    """Refuse variances that are negative, or whose products would overflow."""
    usable = (variances == 0) | (variances > 1e-60) & (variances < 1e60)
    if not usable.all():
        k, j = np.argwhere(~usable)[0].tolist()
        raise InputError(
            f"feature {features[j]!r} has variance {variances[k, j]:.3g} in class {names[k]!r}: "
            "variances must lie between 1e-60 and 1e60"
        )


def checked_sizes(sizes: Any, names: Sequence[str]) -> Array:
    """The sample sizes that go with covariance matrices."""
    if isinstance(sizes, Mapping):
        sizes = [{str(key): size for key, size in sizes.items()}.get(name) for name in names]
    sizes = [sizes] * len(names) if np.ndim(sizes) == 0 else list(sizes)
    if len(sizes) != len(names):
        raise InputError(f"there are {len(names)} covariance matrices but {len(sizes)} sample sizes")
    return np.array([check_count(f"the sample size of class {k!r}", n, 2) for k, n in zip(names, sizes)])
