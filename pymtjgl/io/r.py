"""R's .rds and .RData files, with no R installed."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError, listing
from .._base.optional import optional
from ..inputs.classes import by_class
from ..inputs.tables import default_features
from .sheets import Options, Sheet, parse_sheet

R_ENDINGS = (".rds", ".rda", ".rdata")


def read_r(path: Path, part: str | None) -> Any:
    """The object in a file, or the part of it that a path such as `study$expr` names."""
    rdata = optional("rdata", "files")
    content = path.read_bytes()
    try:
        with warnings.catch_warnings():
            # rdata warns of each class that it leaves as a plain list, which is the form wanted here.
            warnings.simplefilter("ignore", UserWarning)
            parsed = rdata.parser.parse_data(content, extension=path.suffix.lower())
            found = rdata.conversion.convert(parsed, default_encoding="utf-8")
    except Exception as error:  # Its parser has no error type of its own.
        raise InputError(
            f"cannot read {path.name} as R data ({error}): save plain matrices with saveRDS"
        ) from error
    steps = part.split("$") if part else []
    if path.suffix.lower() != ".rds" and len(r_parts(found)) == 1 and steps[:1] != r_parts(found):
        steps = r_parts(found) + steps  # A workspace's only object need not be named.
    for name in steps:
        if not (isinstance(found, dict) and name in found):
            raise InputError(
                f"`part` names {name!r}, but the choices are {listing(r_parts(found)) or 'none'}"
            )
        found = found[name]
    return found


def r_parts(found: Any) -> list[str]:
    return [str(name) for name in found] if isinstance(found, dict) else []


def _is_table(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 2


def r_matrix(x: Any) -> pd.DataFrame:
    values = x.to_pandas() if hasattr(x, "to_pandas") else x
    frame = pd.DataFrame(values)
    if any(dtype.kind not in "biuf" for dtype in set(frame.dtypes)):
        raise InputError("it holds a matrix of text: save numbers, or a data frame")
    n, p = frame.shape
    columns = default_features(p) if frame.columns.equals(pd.RangeIndex(p)) else frame.columns.map(str)
    rows = pd.RangeIndex(1, n + 1) if frame.index.equals(pd.RangeIndex(n)) else frame.index
    return pd.DataFrame(frame.to_numpy(float), rows.map(str), columns)


def _sheet(x: Any, options: Options) -> Sheet:
    if not isinstance(x, pd.DataFrame):
        values = r_matrix(x)
        return Sheet(values.loc[~options.dropped(values.index), ~options.dropped(values.columns)])
    # As text, a data frame's ID and class columns are found just as in the CSV file of it.
    cells = x.astype(object).where(x.notna(), "").map(str).astype(object).rename(columns=str)
    cells.insert(0, "", x.index.map(str), allow_duplicates=True)
    return parse_sheet(cells.set_axis(range(1, len(x) + 1)), options)


def r_tables(path: Path, part: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tables in an R file, and the vectors stored beside a single one."""
    found = read_r(path, part)
    if _is_table(found):
        return {path.stem: found}, {}
    if isinstance(found, dict) and {"theta", "connected"} <= set(found):
        raise InputError("it holds a JGL fit, not data: open it with read_jgl")
    members = by_class(found, "it") if isinstance(found, dict | list) else {}
    tables = {name: x for name, x in members.items() if _is_table(x)}
    others = {name: x for name, x in members.items() if name not in tables}
    if tables and (
        not others or len(tables) == 1 and all(getattr(x, "ndim", 0) == 1 for x in others.values())
    ):
        return tables, others
    choice = f": choose among {listing(members, 10)} with `part`, as in 'outer$inner'" if members else ""
    raise InputError(f"it is not a matrix, a data frame or a list of them{choice}")


def r_sheet(table: Any, vectors: dict[str, Any], options: Options) -> Sheet:
    """A matrix or data frame, with the vectors that have one label per sample as its annotations."""
    sheet = _sheet(table, options)
    for features_in, size in zip(("columns", "rows"), sheet.values.shape):
        labels = {name: pd.Series(np.asarray(x, object)) for name, x in vectors.items() if len(x) == size}
        if labels and sheet.annotations is None:
            return Sheet(sheet.values, features_in, pd.DataFrame(labels).fillna("").map(str))
    if vectors and sheet.annotations is None:
        raise InputError(
            f"{listing(vectors)} does not label every sample: choose the table alone with `part`"
        )
    return sheet
