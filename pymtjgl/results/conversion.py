"""Networks from matrices, from the results that hold one, and on each other's pairs."""

from collections.abc import Sequence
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


def united_pairs(networks: Sequence[Network]) -> tuple[Array, list[Array]]:
    """The pairs that any of the networks has, and where each network's own pairs stand among them."""
    keys = [network.pair_keys for network in networks]
    union = np.unique(np.concatenate(keys))
    return np.array(np.divmod(union, len(networks[0].features))), [
        np.searchsorted(union, own) for own in keys
    ]


def on_pairs(network: Network, pairs: Array, places: Array) -> Network:
    """The same matrices with an entry for each of `pairs`, among which its own stand at `places`."""
    values = np.zeros((len(network.classes), pairs.shape[1]))
    values[:, places] = network.values
    return Network(
        network.classes, network.features, network.diagonal, pairs, values, measured=network.measured
    )
