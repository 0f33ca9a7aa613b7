"""Checks of single arguments."""

import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

from .errors import InputError, listing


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


def checked_flag(name: str, value: Any) -> bool:
    """True or False; the text "FALSE" would otherwise count as true."""
    if not (isinstance(value, bool | int | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)
