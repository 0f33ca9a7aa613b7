"""What all plots share."""

import textwrap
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

GREY, SAND, PINK, INK = "#808080", "#B8A67E", "#CC79A7", "#222222"
POSITIVE, NEGATIVE = "#2166AC", "#C0392B"
DASHES = ["solid", "dashed", "dotted", "dashdot"]
MARKERS = "os^Dv<>ph*"

LEGEND_POINTS = 9
LETTER_WIDTH = 0.58
"""The width of an average letter, over the size of the font."""


def colour(k: int) -> str:
    """The colour of the k-th class or curve."""
    return COLOURS[k % len(COLOURS)]


def axes(ax: Any = None, size: tuple[float, float] = (6.4, 4.4)) -> Any:
    """The given axes, or those of a new figure."""
    return panels(None, 1, size)[0] if ax is None else ax


def panels(given: Any, count: int, size: tuple[float, float] = (4.6, 4.6), columns: int = 3) -> Any:
    """A flat array of `count` axes: those given, or new ones of this size each, in rows."""
    if given is not None:
        flat = np.ravel(given)
        if len(flat) != count:
            raise InputError(f"this plot needs {count} axes, not {len(flat)}")
        return flat
    figure = optional("matplotlib.pyplot", "plots").figure(layout="constrained")
    rows, columns = -(-count // columns), min(count, columns)
    figure.set_size_inches(size[0] * columns, size[1] * rows)
    return np.array([figure.add_subplot(rows, columns, at + 1) for at in range(count)])


def literal(name: object) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    return str(name).replace("$", r"\$")


def caption(ax: Any, *lines: str) -> None:
    """Set the title, wrapped to the width of the axes."""
    letters = max(20, int(points(ax)[0] / (10 * LETTER_WIDTH)))
    ax.set_title("\n".join(textwrap.fill(literal(line), letters) for line in lines if line), fontsize=10)


def points(ax: Any) -> Any:
    """The width and height of the axes, in points."""
    return ax.bbox.size * 72 / ax.figure.dpi


def settle(figure: Any) -> None:
    """Give the axes the sizes that they will be drawn at, so that `points` can be relied on."""
    if engine := figure.figure.get_layout_engine():
        engine.execute(figure.figure)


def key(label: str, **look: Any) -> Any:
    """An entry for a legend. Its label is plain text."""
    return optional("matplotlib.lines", "plots").Line2D([], [], label=label, **look)


def legend_below(ax: Any, keys: list[Any], title: str = "") -> None:
    """A legend under axes or a figure, with as many columns as the width holds, and long labels wrapped."""
    if not keys:
        return
    handle = 7  # The room for a key's line and margins, in letters.
    letters = max(25, int(points(ax)[0] / (LEGEND_POINTS * LETTER_WIDTH)))
    labels = [textwrap.fill(literal(one.get_label()), letters - handle) for one in keys]
    columns = letters // (handle + max(len(line) for label in labels for line in label.splitlines() or [""]))
    rows = -(-len(keys) // max(columns, 1))
    place: dict[str, Any] = {"loc": "outside lower center"}
    if ax is not ax.figure:
        # The legend starts under the ticks and their label, where there are any.
        drop = 32 * ax.axison / LEGEND_POINTS
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 0.3 + drop}
    ax.legend(
        keys,
        # Older releases of matplotlib drop a label that starts with an underscore.
        [" " * label.startswith("_") + label for label in labels],
        title=textwrap.fill(title, letters),
        ncols=-(-len(keys) // rows),
        **place,
        frameon=False,
        fontsize=LEGEND_POINTS,
        title_fontsize=LEGEND_POINTS,
    )
