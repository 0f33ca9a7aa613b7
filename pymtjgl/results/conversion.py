"""Networks from matrices, and from the results that hold one."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from ..inputs.forms import labelled_tables
from ..inputs.tables import square_matrix
from .base import Result
from .network import Network


def as_network(theta: Any, what: str = "theta", features: pd.Index | None = None) -> Network:
    """A fit, the fit in another result, or symmetric matrices. Unlabelled ones take `features` as names."""
    held = (
        [getattr(theta, name, None) for name in ("best", "fit", "network")]
        if isinstance(theta, Result)
        else []
    )
    for one in (theta, *held):
        if isinstance(one, Network):
            return one
    tables, names = labelled_tables(theta, what)
    if features is not None and all(table.columns is None for table in tables.values()):
        names = features
    matrices = np.array([square_matrix(t, names, f"{what} of class {k!r}") for k, t in tables.items()])
    return from_matrices(tuple(tables), names, matrices)


def from_matrices(classes: tuple[str, ...], features: pd.Index, matrices: Array) -> Network:
    """The network of symmetric (K, p, p) matrices."""
    a, b = np.nonzero(np.triu(matrices.any(0), 1))
    return Network(
        classes, features, np.einsum("kii->ki", matrices).copy(), np.array([a, b]), matrices[:, a, b]
    )
