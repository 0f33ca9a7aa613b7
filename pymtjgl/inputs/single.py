"""Input to the methods that also take one bare table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._base.errors import InputError, listing
from .classes import Classes, Covariances, as_classes
from .tables import is_r_object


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
