"""What the package raises and warns with."""

import importlib
import numbers
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

import numpy as np


class InputError(ValueError):
    """The data or an argument cannot be used; the message names which, and the remedy."""


class NoMinimiserError(InputError):
    """The objective falls without limit, so there is nothing to estimate."""


class TooLargeError(InputError):
    """The job would not fit in this machine's memory."""


class ConvergenceWarning(UserWarning):
    """A fit stopped before its certificate met the tolerance."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the named options."""
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{name} must be one of {listing(choices, 10)}, not {value!r}")


def check_number(name: str, value: Any, *, above: float = 0, below: float = np.inf) -> None:
    """Refuse anything but a number strictly between two bounds."""
    if not (isinstance(value, numbers.Real) and above < float(value) < below):
        limits = f"above {above:g}" + (f" and below {below:g}" if below < np.inf else "")
        raise InputError(f"{name} must be a finite number {limits}, not {value!r}")


def check_count(name: str, value: Any, least: int = 1) -> int:
    """A whole number as an int; R users and reticulate pass them as floats."""
    if not (isinstance(value, numbers.Real) and least <= float(value) < np.inf and value % 1 == 0):
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(float(value))


def optional(module: str, extra: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module}: run pip install ".[{extra}]" in the pymtjgl folder, '
            f"or pip install {module.split('.')[0].replace('sklearn', 'scikit-learn')}"
        ) from error
