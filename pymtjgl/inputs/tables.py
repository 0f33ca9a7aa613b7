"""One table of numbers, from whatever holds it."""

import math
import re
import sys
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, TooLargeError, listing
from .._base.memory import available_memory

ID_HEADER = re.compile(
    r"(?i)|x|#|no\.?|nr|row\W?(name|number)?s?|index|unnamed: \d+|(.*[\W_])?id"
    r"|(sample|subject|patient)\W?(id)?"
)
"""Headers of columns that number or name the rows."""
R_INTEGER_NA = -(2**31)
"""How R stores a missing integer or logical value. It reaches Python as this number."""
DENSE_BYTES = 24
"""For each cell of a sparse table: the dense values, their centred copy, and the scores."""
NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Table(NamedTuple):
    """Rows by columns. `values` may be the caller's own array, so it is never written to."""

    values: Array
    columns: pd.Index | None
    rows: pd.Index | None


@lru_cache(maxsize=8)
def default_features(p: int) -> pd.Index:
    """V1 to Vp, as in R."""
    return pd.Index([f"V{j}" for j in range(1, p + 1)])


def is_r_object(x: object) -> bool:
    """Whether rpy2 made it."""
    return type(x).__module__.startswith("rpy2.")


def is_anndata(x: object) -> bool:
    """Whether it is an AnnData, without importing that package."""
    return isinstance(x, getattr(sys.modules.get("anndata"), "AnnData", ()))


def is_r_missing(value: object) -> bool:
    """Whether a single value is one of R's NAs, as rpy2 or reticulate hand them over."""
    if is_r_object(value):
        return type(value).__name__.startswith("NA")
    return isinstance(value, int | float | np.number) and bool(value == R_INTEGER_NA)


def without_r_missing(frame: pd.DataFrame) -> pd.DataFrame:
    """The same columns, of any type, with R's NAs made missing."""
    return frame.mask(frame.astype(object).map(is_r_missing).astype(bool))


def r_names(names: Any) -> list[str] | None:
    """An rpy2 names attribute; R's NULL is not iterable."""
    return [str(name) for name in names] if hasattr(names, "__iter__") else None


def _from_r(x: Any) -> Any:
    def column(vector: Any) -> Any:
        if "character" in vector.rclass:
            return np.array(list(vector), dtype=object)
        values = np.array(vector)
        if "factor" in vector.rclass:
            return pd.Categorical.from_codes(np.maximum(values, 0) - 1, pd.Index(list(vector.levels)))
        return values

    if "data.frame" in x.rclass:
        return pd.DataFrame(dict(enumerate(map(column, x)))).set_axis(r_names(x.names), axis=1)
    return pd.DataFrame(column(x), columns=r_names(x.colnames)) if "matrix" in x.rclass else column(x)


def as_frame_or_array(x: Any, what: str) -> pd.DataFrame | Array:
    """A table from any library as pandas or NumPy holds it, with its columns' types unchanged."""
    if isinstance(x, pd.DataFrame):
        return x
    if is_anndata(x):
        if x.X is None:
            raise InputError(f"{what} is an AnnData without X: pass a layer, as adata.to_df(layer)")
        values = as_frame_or_array(x.to_memory().X if x.isbacked else x.X, what)
        return pd.DataFrame(values, x.obs_names, x.var_names, copy=False)
    if is_r_object(x):
        x = _from_r(x)
    elif hasattr(x, "toarray"):
        if (needed := DENSE_BYTES * math.prod(x.shape)) > available_memory():
            raise TooLargeError(f"{what} needs {needed / 1e9:.1f} GB as a dense table: select features first")
        x = x.toarray()
    elif hasattr(x, "to_pandas"):
        x = x.to_pandas()
    elif hasattr(x, "columns"):
        x = pd.DataFrame(np.asarray(x), columns=list(x.columns))
    if isinstance(x, pd.DataFrame):
        return x
    try:
        x = np.asanyarray(x)
    except ValueError:
        raise InputError(f"{what} has rows of different lengths") from None
    if x.ndim != 2:
        raise InputError(f"{what} must be a table of rows by columns, but has shape {x.shape}")
    return x if x.dtype.kind in "biuf" else pd.DataFrame(x)


def as_table(x: Any, what: str) -> Table:
    """Float values and their labels. Missing values, R's included, become NaN; text is refused."""
    x = as_frame_or_array(x, what)
    if isinstance(x, pd.DataFrame):
        table = Table(_numbers(x, what), _names(x.columns, what), x.index)
    else:
        values = x.astype(float, copy=False)
        table = Table(
            values if type(x) is np.ndarray else np.asarray(np.ma.filled(values, np.nan)), None, None
        )
    # Floats are searched too, as joining or converting columns makes a float of the integer.
    # R's other NA is a signalling NaN, which NumPy would warn of in every sum.
    if table.values.min(initial=0) > R_INTEGER_NA:
        return table
    missing = (table.values == R_INTEGER_NA) | np.isnan(table.values)
    return table._replace(values=np.where(missing, np.nan, table.values))


def _names(columns: pd.Index, what: str) -> pd.Index | None:
    if columns.dtype.kind == "i" and columns.equals(pd.RangeIndex(len(columns))):
        return None
    if columns.inferred_type != "string" or columns.hasnans or columns.name is not None:
        columns = pd.Index([str(name) for name in columns])
    if not columns.is_unique:
        raise InputError(
            f"{what} repeats the names {listing(columns[columns.duplicated()].unique())}: rename them"
        )
    return columns


def _numbers(frame: pd.DataFrame, what: str) -> Array:
    dtypes = frame.dtypes.tolist()
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(dtypes)):
        return frame.to_numpy(dtype=float)
    frame = frame.copy(deep=False)
    for at, dtype in enumerate(dtypes):
        if dtype.kind in "biuf":
            continue
        column = frame.iloc[:, at].astype(object)
        missing = column.isna() | column.map(is_r_missing).astype(bool)
        other = column[~(missing | column.map(lambda value: isinstance(value, NUMBERS)).astype(bool))]
        if len(other) or dtype.name == "category":
            found = f"holds {other.iloc[0]!r} in row {other.index[0]}" if len(other) else "is categorical"
            raise InputError(
                f"column {column.name!r} of {what} {found}, not a real number: "
                "drop the column, make it the index, convert it, or name it in prepare's covariates="
            )
        frame.isetitem(at, np.where(missing, np.nan, column).astype(float))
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
        remedy = "give the same features throughout"
        if what.startswith("class "):
            remedy += ', or use prepare(Y, features="shared") or "all"'
        raise InputError(f"{what} {' and '.join(found)}: " + remedy)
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
