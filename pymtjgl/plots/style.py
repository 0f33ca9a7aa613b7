"""What all plots share."""

from typing import Any

import numpy as np

from .._base.errors import InputError
from .._base.optional import optional

COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#882255",
    "#999933",
    "#44AA99",
    "#661100",
]
"""From the colour-blind-safe palettes of Okabe and Ito, and of Tol."""

GREY, PINK, INK = "#A6A6A6", "#CC79A7", "#222222"
DASHES = ["solid", "dashed", "dotted", "dashdot"]


def colour(k: int) -> str:
    """The colour of the k-th class or curve."""
    return COLOURS[k % len(COLOURS)]


def axes(ax: Any = None, size: tuple[float, float] = (6.4, 4.4)) -> Any:
    """The given axes, or those of a new figure."""
    return panels(None, 1, size)[0] if ax is None else ax


def panels(given: Any, count: int, size: tuple[float, float] = (4.6, 4.6), figure: Any = None) -> Any:
    """A flat array of `count` axes: those given, or new ones of this size each, three to a row."""
    if given is not None:
        flat = np.ravel(given)
        if len(flat) != count:
            raise InputError(f"this plot needs {count} axes, not {len(flat)}")
        return flat
    if figure is None:
        figure = optional("matplotlib.pyplot", "plots").figure(layout="constrained")
    rows, columns = -(-count // 3), min(count, 3)
    figure.set_size_inches(size[0] * columns, size[1] * rows)
    return np.array([figure.add_subplot(rows, columns, at + 1) for at in range(count)])


def literal(name: object) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    return str(name).replace("$", r"\$")
