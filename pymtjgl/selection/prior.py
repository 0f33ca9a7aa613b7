"""What is known of the network beforehand, as multipliers on λ1."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, listing
from ..inputs.settings import ENDLESS, checked_lambda
from ..inputs.sparse_lambda import SparseLambda

KNOWN_PAIR = 0.5
"""The multiplier of a listed pair, where the table gives none."""


class Prior(NamedTuple):
    """The multipliers, the keys of the pairs that they favour, and what to tell the user."""

    multipliers: Any = 1.0
    favoured: Array | None = None
    notes: tuple[str, ...] = ()


def checked_prior(prior: Any, features: pd.Index) -> Prior:
    """A p x p matrix of multipliers, or a table of pairs of names."""
    if prior is None:
        return Prior()
    table = pd.DataFrame(prior) if isinstance(prior, list | tuple | dict | np.ndarray) else prior
    if not isinstance(table, pd.DataFrame) or table.shape[1] < 2:
        raise InputError("prior must be a p x p matrix of multipliers, or a table of pairs of feature names")
    if len(table) == table.shape[1] and all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        return _of_matrix(prior, features)
    return _of_pairs(table, features)


def _of_matrix(prior: Any, features: pd.Index) -> Prior:
    matrix = np.asarray(checked_lambda("prior", prior, features)).clip(max=ENDLESS)
    a, b = np.triu_indices(len(features), 1)
    above = matrix[a, b]
    if np.isin(above, (0, 1)).all() and above.mean() < 0.5:
        raise InputError(
            "prior looks like an adjacency matrix, but its entries multiply lambda1, so known pairs need the "
            f"smaller ones: pass 1 - {1 - KNOWN_PAIR} * adjacency, or a table of the known pairs"
        )
    return Prior(matrix, (a * len(features) + b)[above < np.median(above)])


def _of_pairs(table: pd.DataFrame, features: pd.Index) -> Prior:
    ends = table[["feature1", "feature2"]] if {"feature1", "feature2"} <= set(table) else table.iloc[:, :2]
    pairs = np.array([features.get_indexer(names.astype(str)) for _, names in ends.items()])
    values = np.asarray(table["multiplier"]) if "multiplier" in table else np.full(len(table), KNOWN_PAIR)
    if values.dtype.kind not in "iuf" or not (values >= 0).all():
        raise InputError("the prior's column 'multiplier' must hold numbers that are zero or positive")
    usable = (pairs >= 0).all(0) & (pairs[0] != pairs[1])
    if not usable.any():
        raise InputError(
            f"no row of prior names two features of Y: it has {listing(ends.to_numpy().ravel()[:4])}, "
            f"where Y has {listing(features[:3])}"
        )
    multipliers = SparseLambda.of(len(features), 1, pairs[:, usable], np.minimum(values[usable], ENDLESS))
    note = (
        f"{(~usable).sum():,} of the prior's {len(table):,} rows do not name two features, and were ignored."
    )
    return Prior(multipliers, multipliers.keys[multipliers.values < 1], () if usable.all() else (note,))
