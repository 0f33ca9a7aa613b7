"""The objects in R's .rds and .RData files, with no R installed.

rdata parses the file. Its own conversion merges repeated names, turns some NAs into values, and fails on
a whole workspace for one function in it, so the parsed objects are converted here, and only when asked for.
"""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.errors import InputError, listing
from ..._base.optional import optional
from ...inputs.tables import default_features
from ..table import check_size, numbered, reading_as

ZSTD_START = b"\x28\xb5\x2f\xfd"
TIME_UNITS = {"Date": "D", "POSIXct": "s"}
SPARSE = {f"{kind}{shape}{order}Matrix" for kind in "dl" for shape in "gs" for order in "CRT"}
"""The Matrix package's general and symmetric sparse classes."""


@dataclass(frozen=True, eq=False)
class RObject:
    """One parsed object, and the encoding of the strings in it that declare none."""

    parsed: Any
    encoding: str

    def _of(self, parsed: Any) -> RObject:
        return replace(self, parsed=parsed.referenced_object or parsed)

    @property
    def kind(self) -> str:
        """R's type, as rdata names it: REAL, INT, LGL, STR, VEC for a list, S4 and so on."""
        return "NILVALUE" if self.parsed is None else self.parsed.info.type.name

    def _pairs(self, parsed: Any) -> dict[str, RObject]:
        pairs = {}
        while parsed is not None and parsed.info.type.name == "LIST":
            if parsed.tag is not None:
                pairs[str(self._text(self._of(parsed.tag).parsed.value))] = self._of(parsed.value[0])
            parsed = parsed.value[1]
        return pairs

    def _text(self, char: Any) -> str | None:
        if char.value is None or char.value.isascii():
            return None if char.value is None else char.value.decode()
        with reading_as(f"{self.encoding} text", "set `encoding` (cp1252)"), warnings.catch_warnings():
            warnings.simplefilter("error")  # rdata only warns of bytes that it cannot decode.
            return str(
                optional("rdata", "files").conversion.convert_char(char, default_encoding=self.encoding)
            )

    @cached_property
    def attributes(self) -> dict[str, RObject]:
        return {} if self.parsed is None else self._pairs(self.parsed.attributes)

    def __getitem__(self, name: str) -> RObject:
        """An attribute or slot, which is NULL if it is absent."""
        return self.attributes.get(name) or replace(self, parsed=None)

    @cached_property
    def classes(self) -> list[str]:
        return self["class"].names() or []

    @property
    def items(self) -> list[RObject]:
        return [self._of(item) for item in self.parsed.value] if self.kind == "VEC" else []

    @cached_property
    def members(self) -> dict[str, RObject]:
        """What a list, workspace or environment holds. Empty and repeated names are made distinct."""
        if self.kind == "ENV":
            buckets = [self.parsed.value.frame, *(self.parsed.value.hash_table.value or ())]
            return {name: member for bucket in buckets for name, member in self._pairs(bucket).items()}
        if self.kind == "LIST":
            return self._pairs(self.parsed)
        names = self["names"].names() or [""] * len(self.items)
        if self.items and len(self.shape) == 2 and all(axes := self.dimnames()):
            names = [f"{row} {column}" for column in axes[1] or () for row in axes[0] or ()]
        return dict(zip(numbered(name or f"class{k}" for k, name in enumerate(names, 1)), self.items))

    @property
    def is_atomic(self) -> bool:
        return self.kind in ("REAL", "INT", "LGL", "STR")

    @property
    def is_vector(self) -> bool:
        return self.is_atomic and len(self.shape) == 1

    @property
    def is_matrix(self) -> bool:
        return self.is_atomic and len(self.shape) == 2 or bool({*SPARSE, "dgeMatrix"} & set(self.classes))

    @property
    def is_frame(self) -> bool:
        return "data.frame" in self.classes or {"listData", "nrows"} <= set(self.attributes)

    @property
    def shape(self) -> tuple[int, ...]:
        for name in ("dim", "Dim"):
            if name in self.attributes:
                return tuple(map(int, self[name].numbers()))
        return (len(self.parsed.value),)

    def names(self) -> list[str] | None:
        """A vector of names, or None for NULL."""
        return ["" if pd.isna(name) else str(name) for name in self.vector()] if self.is_atomic else None

    def numbers(self) -> Array:
        """The values as floats, with NaN for NA and for the codes that SPSS declares missing."""
        values = np.ma.filled(np.ma.asarray(self.parsed.value).astype(float), np.nan)
        if "na_values" in self.attributes:
            values[np.isin(values, self["na_values"].numbers())] = np.nan
        if "na_range" in self.attributes:
            low, high = self["na_range"].numbers()
            values[(low <= values) & (values <= high)] = np.nan
        if "integer64" in self.classes:
            whole = values.view(np.int64)
            values = np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
        # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
        return np.where(np.isnan(values), np.nan, values)

    def vector(self) -> Any:
        """The values as write.csv would show them: numbers, text, or a factor's levels."""
        if self.kind == "STR":
            return np.array([self._text(char) for char in self.parsed.value], object)
        values = self.numbers()
        if "factor" in self.classes:
            levels = np.array([None, *self["levels"].vector()], object)
            return pd.Categorical(
                levels[np.nan_to_num(values).astype(int)], pd.Series(levels).dropna().unique()
            )
        if self.kind == "LGL":
            return np.where(np.isnan(values), np.array(None), np.where(values == 1, "TRUE", "FALSE"))
        for name in TIME_UNITS.keys() & self.classes:
            return pd.to_datetime(values, unit=TIME_UNITS[name], errors="coerce").to_numpy()
        return values

    def value_labels(self) -> dict[float, str]:
        """What the codes stand for, in a column that haven read from SPSS or Stata."""
        labels = self["labels"]
        return dict(zip(labels.vector(), labels["names"].names() or ())) if labels.is_atomic else {}

    def dimnames(self) -> list[list[str] | None]:
        names = (self["Dimnames"] if self.kind == "S4" else self["dimnames"]).items
        return [axis.names() for axis in names] or [None, None]

    def matrix(self) -> Any:
        """The numbers of a dense or sparse matrix."""
        if self.kind == "STR":
            raise InputError("it holds a matrix of text: save numbers, or a data frame")
        check_size(*self.shape)
        if not SPARSE & set(self.classes):
            return (self["x"] if self.kind == "S4" else self).numbers().reshape(self.shape, order="F")
        from scipy import sparse

        values, order = self["x"].numbers(), self.classes[0][2]
        first, second = (self[slot].parsed.value for slot in {"C": "ip", "R": "jp", "T": "ij"}[order])
        if order == "T":
            matrix = sparse.coo_array((values, (first, second)), self.shape)
        else:
            matrix = (sparse.csc_array if order == "C" else sparse.csr_array)(
                (values, first, second), self.shape
            )
            matrix.check_format()
        if self.classes[0][1] == "s":
            matrix = matrix + sparse.triu(matrix, 1).T + sparse.tril(matrix, -1).T
        return matrix

    def named_matrix(self) -> pd.DataFrame:
        """A dense matrix under its names, or R's default ones."""
        rows, columns = self.dimnames()
        return pd.DataFrame(self.matrix(), rows, columns or default_features(self.shape[1]))

    def frame(self) -> pd.DataFrame:
        """A data frame or Bioconductor DataFrame. Columns that are matrices are spread, as by write.csv."""
        if self.kind == "S4":
            holder, rows, size = self["listData"], self["rownames"].names(), int(self["nrows"].numbers()[0])
        else:
            holder, stored = self, self["row.names"].vector()
            # R stores the names 1 to n as NA and n.
            compact = len(stored) == 2 and pd.isna(stored[0])
            rows, size = (None, abs(int(stored[1]))) if compact else (stored, len(stored))
        names, columns = [], []
        for name, column in zip(holder["names"].names() or (), holder.items):
            if not column.is_atomic:
                names.append(name)
                columns.append(np.full(size, f"<{(column.classes or ['list'])[0]}>", object))
            elif column.is_vector or column.shape[1] == 1:
                names.append(name)
                columns.append(column.vector())
            else:
                parts = column.dimnames()[1] or range(1, column.shape[1] + 1)
                names += [f"{name}.{part}" for part in parts]
                columns += list(column.vector().reshape(column.shape[::-1]))
        frame = pd.DataFrame(dict(enumerate(columns)), range(size)).set_axis(
            pd.Index(names, dtype=object), axis=1
        )
        return frame if rows is None else frame.set_axis(pd.Index(rows))


def read_r(path: Path, encoding: str = "utf-8") -> RObject:
    """The object in an .rds file, or the workspace in an .RData file."""
    rdata, content = optional("rdata", "files"), path.read_bytes()
    if content.startswith(ZSTD_START):
        raise InputError('it is compressed with zstd, which is not read: save it with compress = "gzip"')
    with reading_as("R data", "save plain matrices with saveRDS"), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Of an ending that does not match the contents.
        parsed = rdata.parser.parse_data(content)
    # In the C locale R declares ASCII, whatever bytes its strings hold.
    declared = parsed.extra.encoding not in (None, "ANSI_X3.4-1968", "US-ASCII") and encoding == "utf-8"
    return RObject(parsed.object, parsed.extra.encoding if declared else encoding)


def chosen_part(whole: RObject, part: str | None) -> list[str]:
    """The steps of a path such as `study$expr`. A workspace's only object need not be named."""
    steps = part.split("$") if part else []
    if whole.kind == "LIST" and len(whole.members) == 1 and steps[:1] != list(whole.members):
        return [*whole.members, *steps]
    return steps


def member(members: dict[str, RObject], name: str) -> RObject:
    if name not in members:
        raise InputError(f"`part` names {name!r}, but the choices are {listing(members, 10) or 'none'}")
    return members[name]


def is_jgl_fit(found: RObject) -> bool:
    return {"theta", "connected"} <= set(found.members)
