"""What a reader is asked for, and the table that it gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, TooLargeError, listing
from .._base.memory import available_memory
from .cells import texts

MOST_CELLS = 10**9
"""Rows times columns: 30,000 genes in 33,000 cells, which take 8 GB as numbers."""
MOST_NAMES = 3 * 10**6
"""Rows, or columns. The largest methylation arrays have under a million."""
FEW_CELLS = 2 * 10**7
"""Up to this many, the free memory is not asked for."""
BYTES_PER_CELL = 16
"""A table is held twice while it is split into classes."""


@dataclass(frozen=True)
class Request:
    """The arguments of `read_classes` that bear on how a file is read."""

    class_column: str | None = None
    id_column: tuple[str, ...] | None = None
    annotations: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    as_data: tuple[str, ...] = ()
    part: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    sample_sheet: bool = False
    """Whether the file describes samples, and so need hold no numbers."""
    listed: frozenset[str] = frozenset()
    """Every name in the sample sheet, if there is one."""

    @property
    def named(self) -> set[str]:
        """The columns and rows that are said to be no measurements."""
        return {self.class_column or "", *(self.id_column or ()), *self.annotations} - {""}


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as the file lays them out, and what is known of their rows and columns."""

    cells: pd.DataFrame
    """Under the header's names. The index holds numbers that `locate` understands."""
    rows: pd.Index | None = None
    """The rows' names, once they are known."""
    about_rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    about_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Annotations, in the order of the rows, or of the columns."""
    features_in: str | None = None
    """Either "rows" or "columns", if the file shows which."""
    evidence: str = ""
    """What shows it, as a clause that can follow "because"."""
    certain: bool = False
    """Whether that evidence is more than a hint, so that `features_in` cannot overrule it."""
    only_measurements: bool = False
    """Whether the cells are a matrix, with no names or labels among them."""
    by_format: bool = False
    """Whether the format itself says what the samples and features are, so that no rule need doubt them."""
    labelled: bool = False
    """Whether annotations were stored beside the table, and not found among its columns."""
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    """What the codes in a column stand for, as SPSS records it."""
    decimal: str | None = None
    locate: Callable[[int], str] = "row {}".format
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, size in zip(("about_rows", "about_columns"), self.cells.shape):
            about = getattr(self, name)
            about = about.set_axis(range(size)) if about.shape[1] else pd.DataFrame(index=range(size))
            object.__setattr__(self, name, about)

    @property
    def columns(self) -> pd.Index:
        return self.cells.columns

    @property
    def row_names(self) -> pd.Index:
        """The rows' names, or else their numbers."""
        return pd.RangeIndex(1, len(self.cells) + 1).astype(str) if self.rows is None else self.rows

    def noting(self, *sentences: str) -> Table:
        return replace(self, notes=(*self.notes, *sentences))

    def lying(self, features_in: str, evidence: str, certain: bool = False) -> Table:
        return replace(self, features_in=features_in, evidence=evidence, certain=certain)

    def as_defined(self, features_in: str, evidence: str) -> Table:
        """The table of a format that fixes its direction, and keeps its annotations apart."""
        table = self.lying(features_in, evidence, certain=True)
        return replace(table, only_measurements=True, by_format=True, labelled=True)

    def take_rows(self, chosen: Array) -> Table:
        """The rows where `chosen` is true."""
        if chosen.all():
            return self
        rows = None if self.rows is None else self.rows[chosen]
        return replace(self, cells=self.cells[chosen], rows=rows, about_rows=self.about_rows[chosen])

    def take_columns(self, chosen: Array) -> Table:
        """The columns where `chosen` is true."""
        if chosen.all():
            return self
        return replace(self, cells=self.cells.loc[:, chosen], about_columns=self.about_columns[chosen])

    def columns_apart(self, chosen: Array) -> Table:
        """Turn columns into annotations of the rows."""
        if not chosen.any():
            return self
        apart = self.cells.loc[:, chosen].copy()
        for at, name in enumerate(apart.columns):
            if labels := self.value_labels.get(name):
                apart.isetitem(at, apart.iloc[:, at].astype(object).map(lambda x, to=labels: to.get(x, x)))
        return replace(self.take_columns(~chosen), about_rows=beside(self.about_rows, apart))

    def rows_apart(self, chosen: Array) -> Table:
        """Turn rows into annotations of the columns."""
        if not chosen.any():
            return self
        apart = self.cells[chosen].astype(object).set_axis(self.row_names[chosen]).T
        return replace(self.take_rows(~chosen), about_columns=beside(self.about_columns, apart))

    def leaving_out(self, rows: Array, reason: str) -> Table:
        """Without these rows, and with a note of why."""
        if not rows.any():
            return self
        return self.take_rows(~rows).noting(f"Left out {listing(self.row_names[rows])}: {reason}.")

    def of_features(self, samples: Array, name_column: str, evidence: str) -> Table:
        """The table of a format that has one row per feature, and says which columns are samples."""
        rows = texts(self.cells.iloc[:, list(self.columns).index(name_column)])
        return replace(self.columns_apart(~samples), rows=rows).as_defined("rows", evidence)


def beside(*frames: pd.DataFrame) -> pd.DataFrame:
    """Annotations side by side, by position. A repeated name is numbered, so that none is lost."""
    joined = pd.concat([frame.reset_index(drop=True) for frame in frames], axis=1)
    return joined.set_axis(numbered(joined.columns), axis=1)


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with the repeats of "a" as "a (2)", "a (3)" and so on."""
    counts: dict[str, int] = {}
    distinct = []
    for first in names:
        name = first
        while name in counts:
            counts[first] += 1
            name = f"{first} ({counts[first]})"
        counts[name] = 1
        distinct.append(name)
    return distinct


def matching(names: pd.Index, patterns: tuple[str, ...]) -> Array:
    """Which names are among these names, or fit one of them as a pattern such as "AFFX-*"."""
    found = np.array(names.isin(patterns))
    for pattern in patterns:
        if set(pattern) & set("*?["):
            found |= np.array([fnmatchcase(name, pattern) for name in names], bool)
    return found


def matrix_table(values: Any, rows: Any, columns: Any, **known: Any) -> Table:
    """The table of a dense or sparse matrix of measurements."""
    check_size(*values.shape)
    dense = values.astype(float).toarray() if hasattr(values, "toarray") else np.asarray(values, float)
    cells = pd.DataFrame(dense, pd.RangeIndex(1, len(dense) + 1), texts(columns), copy=False)
    return Table(cells, None if rows is None else texts(rows), only_measurements=True, **known)


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past the limit, or that the free memory cannot hold."""
    cells = int(rows) * int(columns)
    size, remedy = f"it has at least {rows:,} rows of {columns:,} cells", "save only the part that you need"
    if max(rows, columns) > MOST_NAMES:
        raise TooLargeError(f"{size}, and the limit is {MOST_NAMES:,} rows or columns: {remedy}")
    if cells > MOST_CELLS:
        raise TooLargeError(f"{size}, and the limit is {MOST_CELLS:,} cells: {remedy}")
    if cells > FEW_CELLS and BYTES_PER_CELL * cells > (free := available_memory()):
        raise TooLargeError(f"{size}, which need more than the {free / 1e9:.1f} GB that is free: {remedy}")


@contextmanager
def reading_as(kind: str, remedy: str = "save or fetch it again") -> Iterator[None]:
    """Explain a library's failure on a damaged file, which can raise an error of any type."""
    try:
        yield
    except InputError, ImportError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"it cannot be read as {kind} ({error}): {remedy}") from error
