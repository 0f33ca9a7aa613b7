"""The nodes of a network's picture: their colours, sizes and names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_choice
from .._base.errors import InputError, listing
from .._base.optional import optional
from ..results.centrality import MEASURES
from ..results.network import Network
from .style import GREY, INK, LETTER_WIDTH, key, literal, points

FILLS = [
    *("#F2B8A0", "#A9D4EE", "#A5DBC5", "#F5DB8B", "#D9B8DD", "#C9CF8F"),
    *("#9FA8E0", "#E88FA5", "#7CC4C4", "#C8A98A"),
]
"""Pale, so that a name can be read on them, and unlike the edges' colours."""

NUMBERED = ("module", "block")
"""Columns of these names, as `modules()` and `partition` give them, number groups from 1."""

NAME_POINTS = 8
INSIDE = 4
"""In a small network, names of at most this many letters stand inside their nodes."""

SIDES = np.array([[0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, 1], [1, -1], [-1, -1]])


def node_values(network: Network, option: str, given: Any) -> pd.DataFrame | None:
    """What `node_color` or `node_size` asks for: a row per feature, and a column, or one per class."""
    if given is None:
        return None
    if isinstance(given, str):
        check_choice(f"{option}, if not a column of values,", given, ("module", *MEASURES))
        if given != "module":
            values = network.centrality()[given].unstack("class")[list(network.classes)]
            return values.reindex(network.features).rename_axis(columns=given.replace("_", " "))
        given = network.modules()
    if not isinstance(given, pd.Series | Mapping):
        if np.shape(given) != (len(network.features),):
            raise InputError(
                f"{option} must be a Series or dict by feature, one value for each of the "
                f"{len(network.features)} features, or the name of a centrality"
            )
        given = pd.Series(given, network.features)
    column = pd.Series(given).rename(str)
    if not column.index.is_unique or not column.index.isin(network.features).any():
        raise InputError(
            f"{option} must be labelled, once each, by features such as {listing(network.features, 3)}"
        )
    if column.name in NUMBERED and column.dtype.kind == "i":
        column = column[column > 0].astype("category").cat.rename_categories(f"{column.name} {{}}".format)
    return column.reindex(network.features).to_frame().rename_axis(columns=column.name)


def _column(values: pd.DataFrame, k: int | None) -> pd.Series:
    if values.shape[1] == 1:
        return values.iloc[:, 0]
    return values.mean(axis=1) if k is None else values.iloc[:, k]


def _is_amount(values: pd.DataFrame) -> bool:
    return all(pd.api.types.is_numeric_dtype(kind) and kind.kind != "b" for kind in values.dtypes)


def _heading(values: pd.DataFrame, k: int | None) -> str:
    name = values.columns.name
    return "" if name is None else "mean " * (k is None and values.shape[1] > 1) + str(name)


def fills(values: pd.DataFrame | None, k: int | None, ax: Any) -> tuple[Any, list[Any]]:
    """Each node's colour in class k, and the legend's keys. Numbers get a colour bar, on one scale."""
    if values is None:
        return "white", []
    column, heading = _column(values, k), _heading(values, k)
    if _is_amount(values):
        matplotlib, numbers = optional("matplotlib", "plots"), values.to_numpy(float, na_value=np.nan)
        low, high = (
            np.fmin.reduce(numbers, None, initial=np.inf),
            np.fmax.reduce(numbers, None, initial=-np.inf),
        )
        # Both ends of the scale stay pale enough for a name to be read on them.
        shades = ["#67A9CF", "#F7F7F7", "#EF8A62"] if low < 0 < high else ["#FFFFD9", "#A1DAB4", "#3C9FC8"]
        scale = matplotlib.colors.CenteredNorm(0, max(-low, high)) if low < 0 < high else None
        bar = optional("matplotlib.cm", "plots").ScalarMappable(
            scale or matplotlib.colors.Normalize(min(low, high), max(low, high)),
            matplotlib.colors.LinearSegmentedColormap.from_list("", shades).with_extremes(bad="white"),
        )
        ax.figure.colorbar(bar, ax=ax, shrink=0.4, aspect=15, label=literal(heading))
        return bar.to_rgba(column.to_numpy(float, na_value=np.nan)), []
    groups = pd.Categorical(column).remove_unused_categories()
    names = list(map(str, groups.categories))
    # No colour stands for two groups: the largest groups get one each, and the rest share grey.
    largest = np.sort(np.argsort(-groups.value_counts().to_numpy(), kind="stable")[: len(FILLS)])
    shade = np.full(len(names) + 1, GREY, object)
    shade[largest], shade[-1] = FILLS[: len(largest)], "white"
    entries = [(names[at], shade[at]) for at in largest] + [("other", GREY)] * (len(names) > len(FILLS))
    return list(shade[groups.codes]), [_dot(name, 8, fill) for name, fill in entries]


def diameters(values: pd.DataFrame | None, k: int | None, usual: float) -> tuple[Any, list[Any]]:
    """Each node's diameter in points in class k, and the legend's keys. Its area follows the value."""
    if values is None:
        return usual, []
    if not _is_amount(values):
        raise InputError("node_size needs numbers: give groups as node_color")
    numbers = values.to_numpy(float, na_value=np.nan)
    if not len(known := numbers[np.isfinite(numbers)]):
        return usual, []
    low, high = known.min(), known.max()

    def diameter(value: Any) -> Any:
        return usual * np.sqrt(np.interp(np.nan_to_num(value, nan=low), [low, high], [0.4, 2.2]))

    ends = [_dot(f"{_heading(values, k)} {end:.2g}".strip(), diameter(end)) for end in sorted({low, high})]
    return diameter(_column(values, k).to_numpy(float, na_value=np.nan)), ends


def _dot(label: str, diameter: float, fill: str = "white") -> Any:
    return key(label, ls="", marker="o", ms=min(diameter, 16), mfc=fill, mec=INK, mew=0.6)


def name_nodes(
    ax: Any, names: pd.Index, xy: Array, radii: Array, ends: Array, order: Array, most: int | None
) -> None:
    """Name nodes in this order, each on its freest side. With a `most`, one with no free side is skipped."""
    centres = ax.transData.transform(xy) * 72 / ax.figure.dpi
    corner = ax.bbox.p0 * 72 / ax.figure.dpi
    # Boxes are rows of a centre and half a width and height. Nodes, and the stubs of the edges that leave
    # them, come first, and count for less than names.
    starts, stops = centres[ends.ravel()], centres[ends[::-1].ravel()]
    stubs = starts + 12 * (stops - starts) / np.maximum(np.hypot(*(stops - starts).T), 12)[:, None]
    reach = np.append(radii, np.full(len(stubs), 2))
    boxes, costs = np.column_stack([np.vstack([centres, stubs]), reach, reach]), np.full(len(reach), 0.2)
    for node in order if most is None else order[: 5 * most]:
        if len(boxes) - len(reach) == most:
            break
        half = np.array([len(names[node]) * LETTER_WIDTH * NAME_POINTS + 3, NAME_POINTS + 1.5]) / 2
        offsets = SIDES * (half + (radii[node] + 1) / np.hypot(*SIDES.T)[:, None])
        spots = centres[node] + offsets
        shared = (half + boxes[:, 2:] - np.abs(spots[:, None] - boxes[:, :2])).clip(0, 2 * half).prod(2)
        outside = (np.abs(spots - corner - points(ax) / 2) + half - points(ax) / 2).clip(0).sum(1)
        side = (shared @ costs + 10 * outside).argmin()
        if most is None or not shared[side, len(reach) :].any():
            boxes, costs = np.vstack([boxes, [*spots[side], *half]]), np.append(costs, 1)
            backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.4}
            write_name(ax, names[node], xy[node], offsets[side], bbox=backing)


def write_name(ax: Any, name: str, xy: Array, offset: Any = (0, 0), **look: Any) -> None:
    """Write a name at a distance, in points, from its node."""
    place = {"xytext": tuple(offset), "textcoords": "offset points", "ha": "center", "va": "center_baseline"}
    ax.annotate(literal(name), tuple(xy), **{"fontsize": NAME_POINTS} | place | look)
