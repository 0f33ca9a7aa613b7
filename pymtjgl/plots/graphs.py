"""Networks as nodes and edges."""

from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.optional import optional
from ..results.network import Network, as_network
from .layout import layout
from .style import GREY, INK, PINK, axes, colour, literal, panels

SIZE = (8.0, 7.0)


class _Scene(NamedTuple):
    """The part of a network that is drawn."""

    network: Network
    edges: Array
    """Positions in the network's pairs."""
    nodes: Array
    """Positions in its features."""
    ends: Array
    """(2, edges) positions in `nodes`."""
    xy: Array
    note: str


def network(
    fit: Any,
    ax: Any = None,
    *,
    features: Any = None,
    max_edges: int | None = 400,
    labels: int = 40,
    seed: int = 0,
) -> Any:
    """Draw all classes in one picture, with shared edges grey and each class's own in its colour.

    An edge's width shows its largest partial correlation, and it is dashed if that is negative.

    Parameters
    ----------
    fit : Fit, Network or list of matrices
    ax : Axes, optional
    features : list of names or positions, optional
        Draw these and the edges among them. By default, all features that have an edge.
    max_edges : int or None
        Draw only this many, the strongest; the title then says so. None draws all.
    labels : int
        Name at most this many nodes, hubs first. A name that would cover another is left out.
    seed : int
        Of the layout.

    Returns
    -------
    Axes
    """
    whole = as_network(fit)
    chosen = None if features is None else _positions(whole, features)
    return _overlay(_scene(whole, chosen, chosen, max_edges, seed), axes(ax, SIZE), labels, None)


def neighbourhood(
    fit: Any, features: Any, ax: Any = None, *, max_edges: int | None = 400, labels: int = 40, seed: int = 0
) -> Any:
    """Draw the named features, their neighbours in any class, and the edges among them; see `network`."""
    whole = as_network(fit)
    centres = _positions(whole, features)
    near = np.union1d(centres, whole.pairs[:, np.isin(whole.pairs, centres).any(0)])
    return _overlay(_scene(whole, near, centres, max_edges, seed), axes(ax, SIZE), labels, centres)


def side_by_side(
    fit: Any,
    ax: Any = None,
    *,
    features: Any = None,
    max_edges: int | None = 400,
    labels: int = 15,
    seed: int = 0,
) -> Any:
    """Draw each class on its own axes, all with one layout; see `network`. Returns the array of axes."""
    whole = as_network(fit)
    chosen = None if features is None else _positions(whole, features)
    scene, axs = _scene(whole, chosen, chosen, max_edges, seed), panels(ax, len(whole.classes), (5.0, 5.2))
    shared: Any = whole.values[:, scene.edges].all(0)
    for k, (name, one) in enumerate(zip(whole.classes, axs)):
        strength = whole.edge_correlations[k, scene.edges]
        kinds = [("all classes", GREY, shared), ("not all classes", colour(k), ~shared & (strength != 0))]
        one.set_title(f"{literal(name)}\n{scene.note}".strip(), fontsize=10)
        _draw(scene, one, kinds, strength, labels, None)
    return axs


def _positions(network: Network, features: Any) -> Array:
    listed = [features] if isinstance(features, str | int | np.integer) else features
    return np.unique(np.array([network.position(feature) for feature in listed], int))


def _scene(
    network: Network, among: Array | None, always: Array | None, max_edges: int | None, seed: int
) -> _Scene:
    always = np.zeros(0, int) if always is None else always
    edges = np.arange(network.pairs.shape[1])
    if among is not None:
        edges = edges[np.isin(network.pairs, among).all(0)]
    note = "" if len(edges) else "No edges"
    if max_edges is not None and len(edges) > (most := check_count("max_edges", max_edges)):
        note = f"The {most:,} strongest of {len(edges):,} edges"
        strength = np.abs(network.edge_correlations[:, edges]).max(0)
        edges = edges[np.lexsort([strength, np.isin(network.pairs[:, edges], always).any(0)])[-most:]]
    nodes = np.union1d(always, network.pairs[:, edges])
    ends = np.searchsorted(nodes, network.pairs[:, edges])
    return _Scene(network, edges, nodes, ends, layout(len(nodes), ends, seed), note)


def _overlay(scene: _Scene, ax: Any, labels: int, centres: Array | None) -> Any:
    correlations = scene.network.edge_correlations[:, scene.edges]
    present, flips = correlations != 0, scene.network.sign_altered[scene.edges]
    count, shared = present.sum(0), present.all(0)
    kinds = [("all classes", GREY, shared & ~flips), ("some classes", INK, (count > 1) & ~shared & ~flips)]
    for k, name in enumerate(scene.network.classes):
        kinds.append((f"only {literal(name)}", colour(k), present[k] & (count == 1) & ~shared))
    kinds.append(("sign differs", PINK, flips))
    ax.set_title(scene.note, fontsize=10)
    strength = correlations[np.abs(correlations).argmax(0), np.arange(len(count))]
    _draw(scene, ax, kinds, strength, labels, centres)
    return ax


def _draw(
    scene: _Scene,
    ax: Any,
    kinds: list[tuple[str, str, Array]],
    strength: Array,
    labels: int,
    centres: Array | None,
) -> None:
    collections, lines = optional("matplotlib.collections", "plots"), optional("matplotlib.lines", "plots")
    crowding = min(1.0, (150 / max(len(scene.edges), 1)) ** 0.35)
    largest = np.abs(scene.network.edge_correlations[:, scene.edges]).max(initial=1e-300)
    widths, segments = crowding * (0.9 + 2.2 * np.abs(strength) / largest), scene.xy[scene.ends.T]
    keys = []
    for name, shade, chosen in kinds:
        for style, part in [("solid", chosen & (strength > 0)), ("dashed", chosen & (strength < 0))]:
            look = {"colors": shade, "linewidths": widths[part], "linestyles": style, "zorder": 1}
            if part.any():
                ax.add_collection(collections.LineCollection(segments[part], **look))
        if chosen.any():
            keys.append(lines.Line2D([], [], color=shade, lw=2, label=f"{name} ({chosen.sum():,})"))
    if (strength < 0).any():
        keys.append(lines.Line2D([], [], color=INK, ls="dashed", label="negative"))
    degree = np.bincount(scene.ends.ravel(), minlength=len(scene.nodes))
    central = np.isin(scene.nodes, [] if centres is None else centres)
    sizes = crowding**2 * (12 + 8 * np.sqrt(degree)) + 60 * central
    ax.scatter(*scene.xy.T, sizes, np.where(central, INK, "white"), edgecolors=INK, linewidths=0.6, zorder=2)
    ax.set_axis_off()
    ax.margins(0.06)
    if keys:
        ax.legend(
            handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, fontsize=9
        )
    _name_nodes(scene, ax, np.lexsort([-degree, ~central]), check_count("labels", labels, 0))


def _name_nodes(scene: _Scene, ax: Any, order: Array, most: int) -> None:
    ax.autoscale_view()
    points = ax.transData.transform(scene.xy) * 72 / ax.figure.dpi
    taken: list[tuple[float, float, float]] = []
    for node in order[: 5 * most]:
        name, (x, y) = scene.network.features[scene.nodes[node]], points[node]
        half = 2.6 * len(name) + 2  # Half the width of 8-point text.
        # Long names use up the allowance sooner, or they would bury the edges.
        if sum(max(1, w / 25) for *_, w in taken) >= most:
            break
        if all(abs(x - u) > half + w or abs(y - v) > 11 for u, v, w in taken):
            taken.append((x, y, half))
            backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
            place = {"xytext": (0, 5), "textcoords": "offset points", "ha": "center"}
            ax.annotate(literal(name), scene.xy[node], fontsize=8, bbox=backing, **place)
