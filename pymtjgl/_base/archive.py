"""Values in one file that holds no code: a NumPy archive of plain arrays, with a JSON header.

In the header, a number, text or null stands for itself. Any other value is a list whose first item names
its kind. Saved results and checkpoints both use this form.
"""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .atomic import replacing
from .errors import InputError

VERSION = 2
HEADER = "pymtjgl"

KINDS: dict[str, type] = {}
"""The classes that a file may name. Their names and those of their fields are part of the format."""


class UnstorableError(InputError):
    """The value is of a class that no file may name."""


class DamagedError(InputError):
    """The file is not a whole archive."""


def stored[Kind: type](kind: Kind) -> Kind:
    """Let a dataclass or named tuple of this package be stored, field by field."""
    if kind.__module__.startswith("pymtjgl."):
        KINDS[kind.__name__] = kind
    return kind


def write_archive(
    value: Any, path: str | Path, *, compress: bool = True, known: Mapping[str, Any] | None = None
) -> None:
    """Write a value. Objects of the classes in `known` are only named, and the reader supplies them."""
    encoder = _Encoder(known or {})
    header = json.dumps({"version": VERSION, "value": encoder.encode(value)}).encode()
    arrays: dict[str, Any] = {HEADER: np.frombuffer(header, np.uint8), **encoder.arrays}
    with replacing(path) as draft, draft.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, **arrays)


@contextmanager
def open_archive(path: str | Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The header and the arrays. A failed checksum, or a failure to decode them, raises `DamagedError`."""
    content = Path(path).expanduser().read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
        yield json.loads(arrays.pop(HEADER).tobytes()), arrays
    except InputError:
        raise
    except (
        LookupError,
        ValueError,
        TypeError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise DamagedError(f"{path} is damaged, or save() did not write it") from error


def class_name(value: object) -> str:
    """The key of a value in `known`."""
    return type(value).__qualname__


class _Encoder:
    def __init__(self, known: Mapping[str, Any]) -> None:
        self.known = known
        self.arrays: dict[str, Any] = {}
        self.indexes: dict[int, tuple[pd.Index, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if KINDS.get(type(value).__name__) is type(value):
            kind: Any = type(value)
            names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
            return [
                "object",
                type(value).__name__,
                {name: self.encode(getattr(value, name)) for name in names},
            ]
        if type(value) in (list, tuple):
            return [type(value).__name__, *map(self.encode, value)]
        if type(value) is dict:
            return ["dict", *([self.encode(key), self.encode(item)] for key, item in value.items())]
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            self.arrays[name := str(len(self.arrays))] = value
            return ["array", name]
        if isinstance(value, pd.Index):
            # The fits of one tuning share their features' names, which are then stored once.
            if id(value) not in self.indexes:
                self.indexes[id(value)] = value, self._index(value)
            return self.indexes[id(value)][1]
        if isinstance(value, pd.Series):
            return ["series", self._column(value), self.encode(value.index), self.encode(value.name)]
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column) for _, column in value.items()]
            return ["frame", columns, self.encode(value.index), self.encode(value.columns)]
        if class_name(value) in self.known:
            return ["known", class_name(value)]
        raise UnstorableError(type(value).__name__)

    def _index(self, index: pd.Index) -> Any:
        if isinstance(index, pd.RangeIndex):
            return ["range", index.start, index.stop, index.step, self.encode(index.name)]
        levels = [self._column(index.get_level_values(at)) for at in range(index.nlevels)]
        return ["index", levels, self.encode(list(index.names))]

    def _column(self, column: Any) -> Any:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
            return self.encode(column.to_numpy())
        if isinstance(column.dtype, pd.CategoricalDtype):
            coded = column.array
            return ["categorical", self.encode(coded.codes), self.encode(coded.categories), coded.ordered]
        cells = [None if cell is pd.NA else self.encode(cell) for cell in column.tolist()]
        dtype = None if column.dtype == object else str(column.dtype)
        return ["cells", self.encode(np.frombuffer(json.dumps(cells).encode(), np.uint8)), dtype]


def decode(node: Any, arrays: Mapping[str, Any], known: Mapping[str, Any] | None = None) -> Any:
    """The value that a part of the header describes."""

    def value(part: Any) -> Any:
        return decode(part, arrays, known)

    match node:
        case ["object", kind, fields]:
            return KINDS[kind](**{name: value(field) for name, field in fields.items()})
        case ["list", *items]:
            return [value(item) for item in items]
        case ["tuple", *items]:
            return tuple(value(item) for item in items)
        case ["dict", *items]:
            return {value(key): value(item) for key, item in items}
        case ["array", name]:
            return arrays[name]
        case ["cells", text, dtype]:
            return pd.Series([value(cell) for cell in json.loads(value(text).tobytes())], dtype=dtype).array
        case ["categorical", codes, categories, ordered]:
            return pd.Categorical.from_codes(value(codes), value(categories), ordered)
        case ["range", start, stop, step, name]:
            return pd.RangeIndex(start, stop, step, name=value(name))
        case ["index", [level], names]:
            return pd.Index(value(level), name=value(names)[0])
        case ["index", levels, names]:
            return pd.MultiIndex.from_arrays([value(level) for level in levels], names=value(names))
        case ["series", column, index, name]:
            return pd.Series(value(column), value(index), name=value(name))
        case ["frame", columns, index, names]:
            frame = pd.DataFrame(dict(enumerate(map(value, columns))), value(index))
            return frame.set_axis(value(names), axis=1)
        case ["known", name]:
            return (known or {})[name]
        case list():
            raise ValueError(f"unknown kind of value: {node[:1]}")
    return node
