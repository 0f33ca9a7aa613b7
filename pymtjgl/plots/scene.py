"""The part of a network that a figure shows, and how it is drawn on one pair of axes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError, listing
from .._base.optional import optional
from .edges import SMALL, Colouring, Edges
from .nodes import INSIDE, NAME_POINTS, diameters, fills, name_nodes, write_name
from .positions import nearest_others, node_positions
from .style import GREY, INK, NEGATIVE, caption, key, legend_below, points, settle

ROOM_PER_NAME = 5500
"""In square points. By default, a large network gets about 40 names in a figure of its own."""


DISCS = (16, 27)
"""The least and the largest diameter, in points, of a node that holds its name."""

CLEAR_EDGES = 60
"""Names keep off this many of the strongest edges, where they can."""


class Scene(NamedTuple):
    """Nodes with their places, and the edges among them."""

    edges: Edges
    drawn: Array
    """For each of the edges, whether there is room for it."""
    nodes: Array
    """Ascending positions in the network's features."""
    xy: Array
    extent: Array
    """Points that the axes must cover, which are the same wherever the same positions are given."""


def scene_of(edges: Edges, always: Array, positions: Any, max_edges: int | None, seed: int) -> Scene:
    """The strongest edges, with their nodes and the nodes `always`."""
    most = None if max_edges is None else check_count("max_edges", max_edges)
    drawn, features = np.zeros(edges.pairs.shape[1], bool), edges.network.features
    drawn[edges.ranked(always)[:most]] = True
    nodes = np.union1d(always, edges.pairs[:, drawn]).astype(int)
    if positions is None:
        ends = np.searchsorted(nodes, edges.pairs[:, drawn])
        xy = node_positions(len(nodes), ends, np.abs(edges.strongest[drawn]), seed)
        return Scene(edges, drawn, nodes, xy, xy)
    given = _checked_positions(positions, features)
    if len(lacking := features[nodes].difference(given.index)):
        raise InputError(
            f"positions lacks the features {listing(lacking)}: add them, or give layout() every fit and test "
            "that is to be drawn"
        )
    return Scene(edges, drawn, nodes, given.loc[features[nodes]].to_numpy(), given.to_numpy())


def _checked_positions(positions: Any, features: pd.Index) -> pd.DataFrame:
    shapes = "a table of x and y by feature, a dict from feature to (x, y), or a (p, 2) array"
    try:
        if isinstance(positions, Mapping):
            positions = pd.DataFrame(list(positions.values()), list(positions))
        elif not isinstance(positions, pd.DataFrame) or isinstance(positions.index, pd.RangeIndex):
            positions = pd.DataFrame(positions).set_axis(features)
        table = (positions[["x", "y"]] if {"x", "y"} <= set(positions) else positions).astype(float)
    except (ValueError, TypeError) as error:
        raise InputError(f"positions must be {shapes}") from error
    table = table.rename(index=str)
    if table.shape[1] != 2 or not table.index.is_unique or not np.isfinite(table.to_numpy()).all():
        raise InputError(f"positions must be {shapes}, with two finite numbers for each feature, once")
    return table


class NodeStyle(NamedTuple):
    """What `node_values` gives for colours and sizes, the most names, and the features that stand out."""

    colours: pd.DataFrame | None
    sizes: pd.DataFrame | None
    labels: int | None
    centres: Any = ()


def draw_scene(
    scene: Scene, colourings: Mapping[int | None, Colouring], axs: Any, style: NodeStyle, *, own_figure: bool
) -> None:
    """Draw a panel for each colouring. Its key is the class that it shows, or None for all of them."""
    names, labels = scene.edges.network.features[scene.nodes], style.labels
    settle(axs[0].figure)
    room = points(axs[0]).min()
    spacing = room / max(len(names), 12) ** 0.5
    every = len(names) <= (SMALL if labels is None else check_count("labels", labels, 0))
    roomy = min(_closest(scene, axs[0]), DISCS[1])
    short = max(map(len, names), default=0) <= INSIDE
    inside = every and short and style.sizes is None and roomy >= DISCS[0]
    usual = roomy if inside else np.clip(0.17 * spacing, 2.5, 11)
    drawn = []
    for (k, colouring), ax in zip(colourings.items(), axs):
        _title(scene, colouring, ax, k, plain=k is None and not len(style.centres))
        keys = _draw_edges(scene, colouring, ax, room)
        diameter, class_keys, shared_keys = _draw_nodes(scene, style, ax, k, usual)
        if ax is axs[-1] and len(axs) > 1 and own_figure:
            legend_below(ax.figure, shared_keys)
        elif ax is axs[-1]:
            class_keys += shared_keys
        legend_below(ax, keys + class_keys, colouring.title)
        drawn.append(diameter)
    settle(axs[0].figure)
    most = None if every else int(room**2 / ROOM_PER_NAME) if labels is None else labels
    ranked = scene.edges.ranked()
    strong = ranked[scene.drawn[ranked]][:CLEAR_EDGES]
    ends = np.searchsorted(scene.nodes, scene.edges.pairs[:, strong])
    for ax, diameter in zip(axs, drawn):
        if inside:
            for name, xy in zip(names, scene.xy):
                write_name(ax, name, xy, fontsize=min(NAME_POINTS + 1, 1.3 * usual / max(len(name), 3)))
        else:
            name_nodes(ax, names, scene.xy, diameter / 2, ends, _naming_order(scene, style.centres), most)


def _closest(scene: Scene, ax: Any) -> float:
    """A diameter, in points, at which no two nodes touch."""
    if len(scene.xy) < 2:
        return np.inf
    spans = np.maximum(np.ptp(scene.extent, axis=0), 1e-300)
    return 0.65 * nearest_others((scene.xy - scene.xy[0]) / spans * points(ax))[0].min()


def _title(scene: Scene, colouring: Colouring, ax: Any, k: int | None, plain: bool) -> None:
    edges, present = scene.edges, colouring.sizes != 0
    total, shown, note = present.sum(), (present & scene.drawn).sum(), ""
    if not total:
        note = (
            "No edges" if edges.fdr is None else f"No pair differs at a false discovery rate of {edges.fdr:g}"
        )
    elif shown < total and plain and not edges.differs.any():
        note = f"The {shown:,} strongest of {total:,} edges"
    elif shown < total:
        note = (
            f"{shown:,} of {total:,} {'pairs' if edges.differs.any() else 'edges'}; weaker ones are left out"
        )
    caption(ax, "" if k is None else edges.network.classes[k], note)


def _naming_order(scene: Scene, centres: Any) -> Array:
    """The centres first, then the nodes with most differences, and then the hubs."""
    ends = [scene.edges.pairs[:, own].ravel() for own in (scene.drawn, scene.drawn & scene.edges.differs)]
    counts = (np.bincount(np.searchsorted(scene.nodes, own), minlength=len(scene.nodes)) for own in ends)
    return np.lexsort([*(-count for count in counts), ~np.isin(scene.nodes, centres)])


def _draw_nodes(
    scene: Scene, style: NodeStyle, ax: Any, k: int | None, usual: float
) -> tuple[Array, list[Any], list[Any]]:
    """Returns their diameters, the legend's keys for this class, and those that all classes share."""
    nodes, measured, keys = scene.nodes, scene.edges.network.measured, []
    colours, sizes = (None if values is None else values.iloc[nodes] for values in style[:2])
    (fill, colour_keys), (diameter, size_keys) = fills(colours, k, ax), diameters(sizes, k, usual)
    lacking = np.zeros(len(nodes), bool) if k is None or measured is None else ~measured[k, nodes]
    if lacking.any():
        ax.scatter(*scene.xy[lacking].T, usual**2, "#BBBBBB", marker="x", linewidths=1.2, zorder=2)
        keys.append(key(f"not measured ({lacking.sum():,})", ls="", marker="x", color=GREY))
    outline = {"edgecolors": INK, "linewidths": np.where(np.isin(nodes, style.centres), 2.2, 0.6)}
    ax.scatter(*scene.xy.T, np.where(lacking, 0, diameter**2), fill, zorder=2, **outline)
    ax.set_axis_off()
    ax.update_datalim(scene.extent)
    ax.margins(0.07)
    ax.autoscale_view()
    return np.broadcast_to(diameter, len(nodes)), keys, colour_keys + size_keys


def _draw_edges(scene: Scene, colouring: Colouring, ax: Any, room: float) -> list[Any]:
    """Draw strong edges wide and dark, on a scale that all classes share. Returns the legend's keys."""
    collections, colors = optional("matplotlib.collections", "plots"), optional("matplotlib.colors", "plots")
    share = np.abs(colouring.sizes) / np.abs(scene.edges.strongest).max(initial=1e-300)
    crowding = min(1.0, (150 / max(scene.drawn.sum(), 1)) ** 0.3) * min(1.0, room / 450) ** 0.5
    dashes = (colouring.sizes < 0) & all(kind.colour != NEGATIVE for kind in colouring.kinds)
    keys = []
    for kind in colouring.kinds:
        own = np.flatnonzero(kind.members & scene.drawn)
        if len(own := own[np.argsort(share[own])]):
            shades = colors.to_rgba_array(kind.colour, 0.25 + 0.75 * share[own] ** 0.75 if kind.faint else 1)
            lines = collections.LineCollection(
                scene.xy[np.searchsorted(scene.nodes, scene.edges.pairs[:, own].T)],
                colors=shades,
                linewidths=crowding * ((0.5 if kind.faint else 1.3) + 4 * share[own]),
                linestyles=[(0, (2.5, 1.2)) if dashed else "solid" for dashed in dashes[own]],
                zorder=1,
            )
            ax.add_collection(lines)
        if total := kind.members.sum():
            count = f"{len(own):,} of " * int(len(own) < total) + f"{total:,}"
            keys.append(key(f"{kind.label} ({count})", color=kind.colour, lw=2.5))
    return keys + [key("negative", color=INK, ls=(0, (2.5, 1.2)))] * bool((dashes & scene.drawn).any())
