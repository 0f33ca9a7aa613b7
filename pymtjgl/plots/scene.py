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
from .positions import node_positions
from .style import GREY, INK, NEGATIVE, caption, key, legend_below, points

HUBS_NAMED = 40
"""How many nodes of a large network are named by default."""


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


def draw_scene(
    scene: Scene,
    colouring: Colouring,
    ax: Any,
    *,
    k: int | None = None,
    labels: int | None = None,
    colours: pd.DataFrame | None = None,
    sizes: pd.DataFrame | None = None,
    centres: Any = (),
    nothing: str = "No edges",
) -> Any:
    """Draw the edges, nodes, legend and title, of all classes or of the k-th. `centres` stand out."""
    network, nodes = scene.edges.network, scene.nodes
    names, present = network.features[nodes], colouring.sizes != 0
    total, shown = present.sum(), (present & scene.drawn).sum()
    note = f"The {shown:,} strongest of {total:,} edges" * int(shown < total) if total else nothing
    if shown < total and (k is not None or len(centres) or scene.edges.differs.any()):
        note = f"{shown:,} of {total:,} edges; the weaker ones are left out"
    caption(ax, "" if k is None else network.classes[k], note)
    keys = _draw_edges(scene, colouring, ax)

    spacing = points(ax).min() / max(len(nodes), 12) ** 0.5
    every = len(nodes) <= SMALL if labels is None else check_count("labels", labels, 0) >= len(nodes)
    inside = every and sizes is None and spacing > 42 and max(map(len, names), default=0) <= INSIDE
    usual = min(0.42 * spacing, 27) if inside else np.clip(0.2 * spacing, 2.5, 11)
    fill, colour_keys = fills(None if colours is None else colours.iloc[nodes], k, ax)
    diameter, size_keys = diameters(None if sizes is None else sizes.iloc[nodes], k, usual)
    diameter, central = np.broadcast_to(diameter, len(nodes)), np.isin(nodes, centres)
    lacking = (
        np.zeros(len(nodes), bool) if k is None or network.measured is None else ~network.measured[k, nodes]
    )
    if lacking.any():
        ax.scatter(*scene.xy[lacking].T, usual**2, GREY, "x", linewidths=1.2, zorder=2)
        keys.append(key(f"not measured ({lacking.sum():,})", ls="", marker="x", color=GREY))
    outline = {"edgecolors": INK, "linewidths": np.where(central, 2.2, 0.6), "zorder": 2}
    ax.scatter(*scene.xy.T, np.where(lacking, 0, diameter**2), fill, **outline)

    ax.set_axis_off()
    ax.update_datalim(scene.extent)
    ax.margins(0.07)
    ax.autoscale_view()
    legend_below(ax, keys + colour_keys + size_keys, colouring.title)
    if inside:
        for name, xy in zip(names, scene.xy):
            write_name(ax, name, xy, fontsize=min(NAME_POINTS + 1, 1.4 * usual / max(len(name), 3)))
    else:
        edges = scene.edges
        ends = [edges.pairs[:, scene.drawn & own].ravel() for own in (present, edges.differs)]
        degree, differences = (np.bincount(own, minlength=len(network.features))[nodes] for own in ends)
        most = None if every else HUBS_NAMED if labels is None else labels
        name_nodes(ax, names, scene.xy, diameter / 2, np.lexsort([-degree, -differences, ~central]), most)
    return ax


def _draw_edges(scene: Scene, colouring: Colouring, ax: Any) -> list[Any]:
    """Draw strong edges wide and dark, on a scale that all classes share. Returns the legend's keys."""
    collections, colors = optional("matplotlib.collections", "plots"), optional("matplotlib.colors", "plots")
    share = np.abs(colouring.sizes) / np.abs(scene.edges.strongest).max(initial=1e-300)
    crowding = min(1.0, (150 / max(scene.drawn.sum(), 1)) ** 0.3) * min(1.0, points(ax).min() / 400) ** 0.5
    dashes = (colouring.sizes < 0) & all(kind.colour != NEGATIVE for kind in colouring.kinds)
    keys = []
    for kind in colouring.kinds:
        own = np.flatnonzero(kind.members & scene.drawn)
        if len(own := own[np.argsort(share[own])]):
            shades = colors.to_rgba_array(kind.colour, 0.2 + 0.8 * share[own] ** 0.8 if kind.faint else 1)
            lines = collections.LineCollection(
                scene.xy[np.searchsorted(scene.nodes, scene.edges.pairs[:, own].T)],
                colors=shades,
                linewidths=crowding * ((0.5 if kind.faint else 1.3) + 3.5 * share[own]),
                linestyles=[(0, (2.5, 1.2)) if dashed else "solid" for dashed in dashes[own]],
                zorder=1,
            )
            ax.add_collection(lines)
        if total := kind.members.sum():
            count = f"{len(own):,} of " * int(len(own) < total) + f"{total:,}"
            keys.append(key(f"{kind.label} ({count})", color=kind.colour, lw=2.5))
    return keys + [key("negative", color=INK, ls=(0, (2.5, 1.2)))] * bool((dashes & scene.drawn).any())
