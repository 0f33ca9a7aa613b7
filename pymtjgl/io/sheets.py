"""From a grid of text to measurements, set apart from the names and class labels around them."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._base.errors import InputError, listing
from ..inputs.tables import ID_HEADER
from .cells import NUMBER, WHOLE, has_fraction
from .numbers import MISSING, to_numbers

SAMPLE_HEADER = re.compile(
    r"(?i)(sample|subject|patient|participant|individual|donor)s?[\W_]?(id|name|no|number)?"
)
FEATURE_HEADER = re.compile(
    r"(?i)((gene|probe(set)?|feature|protein|transcript|entrez|ensembl)s?[\W_]?)+(id|name|symbol)?|id_ref|symbol"
)
CLASS_HEADER = re.compile(
    r"(?i)(class|group|condition|label|status|treatment|diagnosis|phenotype|(sub)?type)(e?s)?"
)
TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|mean|average")


@dataclass(frozen=True)
class Options:
    """The arguments of `read_classes` that bear on a single file."""

    class_column: str | None
    id_column: list[str] | None
    drop: list[str]
    decimal: str | None
    alone: bool
    """Whether this table must hold its own class labels, if there are any."""

    def dropped(self, names: pd.Index) -> np.ndarray:
        """Which of the names `drop` matches."""
        return np.array([any(name == d or fnmatchcase(name, d) for d in self.drop) for name in names], bool)


class Sheet(NamedTuple):
    """Measurements as the file lays them out."""

    values: pd.DataFrame
    features_in: str | None = None
    """Either "rows" or "columns", if the file itself shows which."""
    annotations: pd.DataFrame | None = None
    """Columns that may hold the classes, with one row per sample."""


def parse_sheet(cells: pd.DataFrame, options: Options) -> Sheet:
    """Set apart the columns that name the rows, and the column or row that names the classes."""
    cells = cells.loc[:, ~options.dropped(cells.columns)]
    if cells.empty:
        raise InputError("`drop` leaves nothing of it")
    features_in, annotations = None, None
    of_features = bool(FEATURE_HEADER.fullmatch(cells.columns[0])) and _is_text(cells.iloc[:, 0])
    is_class = np.array([_names_classes(cells, at, options, of_features) for at in range(cells.shape[1])])
    if is_class.any():
        features_in, annotations, cells = "columns", cells.loc[:, is_class], cells.loc[:, ~is_class]
    ids = _id_columns(cells, options.id_column)
    labels, cells = cells.iloc[:, ids], cells.iloc[:, np.setdiff1d(np.arange(cells.shape[1]), ids)]
    names = _row_names(labels, len(options.id_column or ()))
    kept = ~options.dropped(names)
    if annotations is None:
        pattern = re.escape(options.class_column) if options.class_column else CLASS_HEADER.pattern
        is_class = np.array([bool(re.fullmatch(pattern, name)) for name in names]) & kept & options.alone
        if is_class.any():
            features_in, annotations = "rows", cells[is_class].set_axis(names[is_class]).T
            kept &= ~is_class
    else:
        annotations = annotations[kept]
    for name in [*names[kept][-1:], *cells.iloc[-1:, :1][kept[-1:]].to_numpy().ravel(), *cells.columns[-1:]]:
        if TOTAL.fullmatch(name):
            raise InputError(f"{name!r} looks like a summary, not data: name it in `drop`, or rename it")
    if "" in cells.columns:
        raise InputError("a column of measurements has no name: give it one in the header")
    values = pd.DataFrame(to_numbers(cells[kept], options.decimal), names[kept], list(cells.columns))
    for header, meaning in [(SAMPLE_HEADER, "columns"), (FEATURE_HEADER, "rows")]:
        if features_in is None and any(map(header.fullmatch, labels.columns)):
            features_in = meaning
    return Sheet(values, features_in, annotations)


def _is_text(column: pd.Series) -> bool:
    """Whether most cells that are filled in hold something other than a number."""
    filled = [cell for cell in column.iloc[:200] if cell.lower() not in MISSING]
    return 2 * sum(not NUMBER.fullmatch(cell) for cell in filled) > len(filled)


def _names_classes(cells: pd.DataFrame, at: int, options: Options, of_features: bool) -> bool:
    name = cells.columns[at]
    if not options.alone or name in (options.id_column or ()):
        return False
    if options.class_column is not None:
        return name == options.class_column
    if of_features or not CLASS_HEADER.fullmatch(name):
        return False
    return 2 * cells.iloc[:, at].nunique() <= len(cells) + 2


def _has_id_header(name: str) -> bool:
    return any(header.fullmatch(name) for header in (ID_HEADER, SAMPLE_HEADER, FEATURE_HEADER))


def _id_columns(cells: pd.DataFrame, given: list[str] | None) -> list[int]:
    if absent := [name for name in given or () if name and name not in cells.columns]:
        raise InputError(f"`id_column` names {listing(absent)}, but the columns are {listing(cells.columns)}")
    found = [list(cells.columns).index(name) for name in given or () if name in cells.columns]
    if given == [""]:
        return found
    for at, name in enumerate(cells.columns):
        if at in found or at and not _has_id_header(name):
            continue
        column = cells.iloc[:, at]
        whole = all(WHOLE.fullmatch(cell) or TOTAL.fullmatch(cell) for cell in column)
        steps = np.diff([float(cell) for cell in column if WHOLE.fullmatch(cell)])
        # Headers such as "x", "NO" and "protein" also name measurements, so there the values must agree.
        agree = (steps > 0).all() or not at and column.is_unique and name.lower() not in ("x", "no")
        sure = _has_id_header(name) and (
            agree or name.lower().endswith("id") or SAMPLE_HEADER.fullmatch(name)
        )
        words = _is_text(column) and (_has_id_header(name) or _are_names(column))
        if words or whole and (sure or len(steps) > 3 and (steps == 1).all()) or not (at or name):
            found.append(at)
        elif (
            whole and not at and given is None and column.is_unique and _all_fractional(cells.iloc[:50, 1:50])
        ):
            raise InputError(
                f"column {name!r} may hold IDs or data: set `id_column` to {name!r}, or to '' for none"
            )
    return found


def _are_names(column: pd.Series) -> bool:
    """Whether text is neither labels of a few groups, nor numbers in a form such as 12%."""
    return 2 * column.nunique() > len(column) and any(letter.isalpha() for letter in "".join(column))


def _all_fractional(cells: pd.DataFrame) -> bool:
    return not cells.empty and all(has_fraction(list(column)) for _, column in cells.items())


def _row_names(labels: pd.DataFrame, chosen: int) -> pd.Index:
    """The first `chosen` columns joined, or else the one that names the rows best."""
    columns = [column for _, column in labels.items()]
    if not columns:
        return pd.Index([str(number) for number in range(1, len(labels) + 1)])
    if chosen:
        return pd.Index([" ".join(row) for row in zip(*columns[:chosen])])
    return pd.Index(list(min(columns, key=lambda column: (not column.is_unique, not _is_text(column)))))
