"""Checks beyond those on `Y`: a bare table, a partition, and room for dense matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, TooLargeError, listing
from ..fit import available_memory
from ..inputs import Classes, Covariances, as_classes
from ..inputs.tables import is_r_object
from ..linalg import Array


def one_or_more_classes(Y: Any) -> Classes:
    """Check one table, or several classes."""
    if is_r_object(Y):
        several = "list" in Y.rclass
    elif isinstance(Y, list | tuple):
        several = not all(isinstance(row, list | tuple | np.ndarray) and _is_flat(row) for row in Y)
    else:
        several = isinstance(Y, Mapping | Classes | Covariances) or getattr(Y, "ndim", 2) == 3
    return as_classes(Y if several else [Y])


def _is_flat(row: Any) -> bool:
    return len(row) > 0 and np.ndim(row[0]) == 0


def varying_classes(Y: Any) -> Classes:
    """Check one table or several classes, in which every feature varies."""
    classes = one_or_more_classes(Y)
    for name, variances in zip(classes.names, classes.variances):
        if not variances.all():
            raise InputError(
                f"class {name!r} is constant in {listing(classes.features[variances == 0])}, so correlations "
                "and precisions are undefined there: drop them, or use prepare(Y, drop_constant=True)"
            )
    return classes


def checked_labels(labels: Any, features: pd.Index | None = None, what: str = "labels") -> Array:
    """Labels of any kind, as 0, 1, … by first appearance. A Series or dict is matched by name."""
    if isinstance(labels, str | set) or not hasattr(labels, "__len__") or getattr(labels, "ndim", 1) != 1:
        raise InputError(f"{what} must be a sequence with one block label per feature")
    series = pd.Series(labels if isinstance(labels, pd.Series | Mapping) else list(labels))
    if features is not None:
        if len(series) != len(features):
            raise InputError(f"there are {len(series)} {what} for {len(features)} features: give one each")
        if not series.index.equals(pd.RangeIndex(len(series))):
            series = series.rename(str)
            if len(lacking := features.difference(series.index)):
                raise InputError(f"{what} lacks the features {listing(lacking)}: name them, or pass an array")
            series = series[features]
    if not len(series) or series.isna().any() or not series.map(np.isscalar).to_numpy(bool).all():
        raise InputError(f"{what} must hold one number or name per feature, with none missing")
    return pd.factorize(series)[0]


def check_room(p: int, bytes_per_entry: int, alternative: str = "") -> None:
    """Refuse a method that needs this many bytes for each entry of a p x p matrix, if they are not free."""
    if bytes_per_entry * p**2 > (available := available_memory()):
        raise TooLargeError(
            f"{p:,} features need about {bytes_per_entry * p**2 / 1e9:.1f} GB, but {available / 1e9:.1f} GB "
            f"is free: keep at most {int((available / bytes_per_entry) ** 0.5):,} features{alternative}"
        )
