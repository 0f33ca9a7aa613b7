"""Outcomes of finished tasks, kept on disk so that an interrupted run can resume.

Each is an archive, with checksums and no code. It is filed under a hash of everything that decides it:
the task, the data, the settings, the user's own code, and the releases of the libraries.
"""

import dataclasses
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .archive import DamagedError, class_name, decode, open_archive, write_archive

Folder = str | os.PathLike[str] | None

VERSIONED = {"pymtjgl", "numpy", "scipy", "pandas", *sys.stdlib_module_names}
"""The packages whose code `_releases` identifies."""


class Checkpoint:
    """The files of one map."""

    def __init__(self, folder: Any, function: Callable[..., Any], shared: Any, tasks: Sequence[Any]) -> None:
        self.known: dict[str, Any] = {}
        """The user's own objects, such as a penalty, which an outcome may refer to."""
        own = Path(folder).expanduser() / self._hash((function, shared, _releases()))
        own.mkdir(parents=True, exist_ok=True)
        self.files = [own / f"{self._hash(task)}.npz" for task in tasks]

    def _hash(self, value: Any) -> str:
        digest = hashlib.sha256()
        _Fingerprinter(digest.update, self.known).dump(value)
        return digest.hexdigest()[:32]

    def read(self) -> dict[int, Any]:
        """The outcomes that are there and whole, by their tasks' positions."""
        outcomes = {}
        for at, file in enumerate(self.files):
            with suppress(FileNotFoundError, DamagedError), open_archive(file) as (header, arrays):
                name, outcome = decode(header["value"], arrays, self.known)
                if name == file.name:
                    outcomes[at] = outcome
        return outcomes

    def write(self, at: int, outcome: Any) -> None:
        """Keep one outcome."""
        write_archive((self.files[at].name, outcome), self.files[at], compress=False, known=self.known)


class _Fingerprinter(pickle.Pickler):
    """Feeds a value to a hash. Where pickle would only name the user's code, this takes its content."""

    def __init__(self, update: Callable[[bytes], None], known: dict[str, Any]) -> None:
        super().__init__(SimpleNamespace(write=update))
        self.fast = True  # Otherwise equal values would differ by which of their parts are one object.
        self.known = known
        self.entered: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            return value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).digest()
        if isinstance(value, int | float | np.number | np.bool_):
            return repr(np.asarray(value).item())  # An archive gives NumPy's numbers back as Python's.
        if isinstance(value, pd.Index):
            return value.tolist()
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, property | staticmethod | classmethod):
            return [value.fget if isinstance(value, property) else value.__func__]
        if isinstance(value, ModuleType):
            file = None if _is_versioned(value.__name__) else getattr(value, "__file__", None)
            return value.__name__, file and Path(file).read_bytes()
        if isinstance(value, FunctionType | type):
            return self._code(value)
        if not _is_versioned(type(value).__module__):
            self.known[class_name(value)] = value
        elif dataclasses.is_dataclass(value):  # Its cached properties do not count.
            return type(value), [getattr(value, field.name) for field in dataclasses.fields(value)]
        return None

    def _code(self, value: Any) -> Any:
        name = value.__module__, value.__qualname__
        if id(value) in self.entered or _is_versioned(value.__module__) and not _is_closure(value):
            return name
        self.entered.add(id(value))
        if isinstance(value, type):
            skipped = ("_abc_", "__dataclass_", "__dict__", "__weakref__", "__slotnames__", "__annotat")
            return name, value.__bases__, {k: v for k, v in vars(value).items() if not k.startswith(skipped)}
        used = {key: value.__globals__[key] for key in _names(value.__code__) if key in value.__globals__}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return name, value.__code__, value.__defaults__, value.__kwdefaults__, cells, used


def _is_versioned(module: str | None) -> bool:
    return (module or "").partition(".")[0] in VERSIONED


def _is_closure(value: Any) -> bool:
    return "<locals>" in value.__qualname__ and isinstance(value, FunctionType)


def _names(code: CodeType) -> Iterator[str]:
    """The global names that a function may read, in its nested functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _releases() -> tuple[Any, ...]:
    source = [file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return (
        hashlib.sha256(b"".join(source)).digest(),
        sys.version,
        np.__version__,
        scipy.__version__,
        pd.__version__,
    )
