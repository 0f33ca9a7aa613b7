"""One table of numbers, from whatever holds it."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, listing

ID_HEADER = re.compile(
    r"(?i)|x|#|no\.?|nr|row\W?(name|number)?s?|index|unnamed: \d+|(.*[\W_])?id"
    r"|(sample|subject|patient)\W?(id)?"
)
"""Headers of columns that number or name the rows."""


class Table(NamedTuple):
    """Rows by columns. `values` may be the caller's own array, so it is never written to."""

    values: Array
    columns: pd.Index | None
    rows: pd.Index | None


def default_features(p: int) -> pd.Index:
    """V1 to Vp, as in R."""
    return pd.Index([f"V{j}" for j in range(1, p + 1)])


def is_r_object(x: object) -> bool:
    """Whether rpy2 made it."""
    return type(x).__module__.startswith("rpy2.")


def r_names(names: Any) -> list[str] | None:
    """An rpy2 names attribute; R's NULL is not iterable."""
    return [str(name) for name in names] if hasattr(names, "__iter__") else None


def _from_r(x: Any) -> Any:
    def numbers(vector: Any) -> Array:
        if "factor" in vector.rclass:
            return np.array([f"level {code}" for code in vector])
        values = np.array(vector)
        return (
            np.where(values == np.iinfo(np.int32).min, np.nan, values) if values.dtype.kind == "i" else values
        )

    if "data.frame" in x.rclass:
        return pd.DataFrame(dict(enumerate(map(numbers, x)))).set_axis(r_names(x.names), axis=1)
    return pd.DataFrame(numbers(x), columns=r_names(x.colnames)) if "matrix" in x.rclass else numbers(x)


def as_table(x: Any, what: str) -> Table:
    """Float values and their labels. Missing values become NaN; text is refused."""
    if is_r_object(x):
        x = _from_r(x)
    if hasattr(x, "toarray"):
        x = x.toarray()
    elif hasattr(x, "to_pandas"):
        x = x.to_pandas()
    elif hasattr(x, "columns") and not isinstance(x, pd.DataFrame):
        x = pd.DataFrame(np.asarray(x), columns=list(x.columns))
    if not isinstance(x, pd.DataFrame):
        try:
            x = np.asanyarray(x)
        except ValueError:
            raise InputError(f"{what} has rows of different lengths") from None
        if x.ndim != 2:
            raise InputError(f"{what} must be a table of rows by columns, but has shape {x.shape}")
        if x.dtype.kind in "biuf":
            return Table(np.asarray(np.ma.filled(x.astype(float, copy=False), np.nan)), None, None)
        x = pd.DataFrame(x)
    unnamed = x.columns.dtype.kind == "i" and x.columns.equals(pd.RangeIndex(x.shape[1]))
    columns = None if unnamed else x.columns.to_flat_index().map(str).rename(None)
    if columns is not None and columns.has_duplicates:
        raise InputError(
            f"{what} repeats the names {listing(columns[columns.duplicated()].unique())}: rename them"
        )
    return Table(_numbers(x, what), columns, x.index)


def _numbers(frame: pd.DataFrame, what: str) -> Array:
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind in "biuf":
            continue
        column = frame.iloc[:, at]
        is_number = column.map(lambda value: isinstance(value, int | float | np.integer | np.floating))
        other = column[~(is_number.astype(bool) | column.isna())]
        if len(other) or dtype.name == "category":
            found = f"holds {other.iloc[0]!r} in row {other.index[0]}" if len(other) else "is categorical"
            raise InputError(
                f"column {column.name!r} of {what} {found}, not a real number: "
                "drop the column, make it the index, or convert it"
            )
    if any(dtype.kind == "O" for dtype in set(frame.dtypes)):
        frame = frame.where(frame.notna(), np.nan)
    return frame.to_numpy(dtype=float, na_value=np.nan)


def reordered(table: Table, features: pd.Index, what: str) -> Array | slice:
    """The positions of the features among the table's columns: by name if it has names."""
    if table.columns is None:
        if table.values.shape[1] != len(features):
            raise InputError(
                f"{what} has {table.values.shape[1]} columns, but there are {len(features)} features"
            )
        return slice(None)
    if table.columns.equals(features):
        return slice(None)
    faults = {
        "lacks": features.difference(table.columns),
        "has the extra": table.columns.difference(features),
    }
    if found := [f"{fault} features {listing(names)}" for fault, names in faults.items() if len(names)]:
        raise InputError(f"{what} {' and '.join(found)}: give the same features throughout")
    return table.columns.get_indexer(features)


def square_matrix(table: Table, features: pd.Index, what: str, *, infinite: bool = False) -> Array:
    """An exactly symmetric copy in the features' order. Asymmetry beyond rounding is refused."""
    values = table.values
    if values.shape[0] != values.shape[1]:
        raise InputError(f"{what} must be square, not {values.shape[0]} x {values.shape[1]}")
    order = reordered(table, features, what)
    rows = None if table.rows is None else table.rows.map(str)
    named_rows = table.columns is not None and rows is not None and set(rows) == set(features)
    values = values[reordered(Table(values, rows, None), features, what) if named_rows else order][:, order]
    faulty = np.isnan(values) if infinite else ~np.isfinite(values)
    fault = "a missing or infinite value"
    if not faulty.any():
        size = np.sqrt(np.abs(np.nan_to_num(values.diagonal(), posinf=0)))
        with np.errstate(invalid="ignore"):
            allowed = 1e-6 * np.maximum(np.minimum(abs(values), abs(values.T)), 1e-2 * np.outer(size, size))
            faulty, fault = np.abs(values - values.T) > allowed, "a value that is not symmetric"
    if faulty.any():
        a, b = np.argwhere(faulty)[0]
        raise InputError(f"{what} has {fault} at ({features[a]!r}, {features[b]!r})")
    return (values + values.T) / 2
