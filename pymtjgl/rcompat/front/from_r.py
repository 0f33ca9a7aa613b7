"""R's arguments, as the package takes them.

The R half describes each value as a list whose first item names its kind. Numbers always arrive as doubles,
and text as positions in a list of labels, so that an NA of any type is a NaN on the way.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ...inputs.forms import Covariances
from ...inputs.prepared import Prepared
from .stored import from_bytes


def from_r(node: Any) -> Any:
    """The value that the R function `describe` made this node of."""
    match node:
        case ["number", value]:
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case ["matrix", values, columns, rows, marks]:
            table = pd.DataFrame(_quiet(values), _rows(rows, len(values)), _names(columns), copy=False)
            return _marked(table, marks)
        case ["array", values]:
            return _quiet(values)
        case ["list", items, names]:
            members = [from_r(item) for item in items]
            return members if names is None else dict(zip(_names(names), members))
        case ["vector", column, names]:
            values = np.asarray(_column(column))
            return values if names is None else pd.Series(values, _names(names))
        case ["frame", items, columns, rows, marks]:
            table = pd.DataFrame(dict(enumerate(map(_column, items))))
            return _marked(table.set_axis(_names(columns), axis=1).set_axis(_rows(rows, len(table))), marks)
        case ["prepared", tables, record]:
            return Prepared(from_r(tables), **from_bytes(record))
        case ["covariances", matrices, sizes]:
            given = from_r(sizes)
            return Covariances(from_r(matrices), given.to_dict() if isinstance(given, pd.Series) else given)
        case ["stored", content]:
            return from_bytes(content)
    return node


def _quiet(values: np.ndarray) -> np.ndarray:
    """R's NA is a signalling NaN, on which NumPy's arithmetic would warn."""
    missing = np.isnan(values)
    return np.where(missing, np.nan, values) if missing.any() else values


def _column(node: Any) -> Any:
    kind, values, *labels = node
    values = _quiet(values)
    if kind == "numbers":
        return np.array(values)
    if kind == "times":
        return pd.to_datetime(values, unit="s")
    coded = pd.Categorical.from_codes(np.nan_to_num(values).astype(int) - 1, pd.Index(labels[0], object))
    return coded if kind == "factor" else np.asarray(coded, object)


def _names(names: str | list[str] | None) -> Any:
    """reticulate makes a plain string of a character vector of length 1."""
    return None if names is None else _index((names,) if isinstance(names, str) else tuple(names))


@lru_cache(maxsize=8)
def _index(names: tuple[str, ...]) -> pd.Index:
    """A script's loop sends the same names each time, and pandas takes long to index them."""
    return pd.Index(names)


def _rows(rows: Any, count: int) -> pd.Index:
    """Rows without names count from 1, so that messages and reports name them as R does."""
    if rows is None:
        return pd.RangeIndex(1, count + 1)
    return pd.Index(rows.astype(np.int64)) if isinstance(rows, np.ndarray) else _names(rows)


def _marked(table: pd.DataFrame, marks: dict[str, Any] | None) -> pd.DataFrame:
    if marks:
        table.attrs = marks
    return table
