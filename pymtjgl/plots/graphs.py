"""Networks as nodes and edges."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_choice
from .._base.errors import InputError
from ..results.network import Network
from ..results.permutation_test import PermutationTest
from .edges import FDR, SMALL, Edges, edges_of
from .nodes import node_values
from .positions import node_positions
from .scene import NodeStyle, draw_scene, scene_of
from .style import axes, panels

SIZE, PANEL = (8.0, 7.4), (5.6, 6.0)


def network(
    fit: Any,
    ax: Any = None,
    *,
    test: Any = None,
    fdr: float = FDR,
    features: Any = None,
    positions: Any = None,
    edge_color: str = "class",
    node_color: Any = None,
    node_size: Any = None,
    max_edges: int | None = 400,
    labels: int | None = None,
    seed: int = 0,
) -> Any:
    """Draw all classes in one picture. An edge is the wider and darker, the larger its partial correlation.

    Parameters
    ----------
    fit : Fit, Network, Tuning or list of matrices
    ax : Axes, optional
    test, fdr : PermutationTest, float
        Colour the pairs that differ at this false discovery rate, and no others.
    features : list of names or positions, optional
        Draw these and the edges among them. By default, those that have an edge, or all of up to 60.
    positions : DataFrame, dict or (p, 2) array, optional
        Each feature's x and y, such as `layout` gives.
    edge_color : {"class", "sign"}
        By default, colours tell classes apart, and negative edges are dashed. One class is coloured by sign.
    node_color, node_size : Series, dict, list or str, optional
        A value for each feature, or the name of a column of `fit.centrality()`. Colours also take groups,
        and "module".
    max_edges : int or None
        Draw only this many, the strongest; the title then says so. None draws all.
    labels : int, optional
        Name at most this many nodes, hubs first. By default, all of up to 60 nodes, or as many as suit.
    seed : int
        Of the layout.

    Returns
    -------
    Axes
    """
    edges, always = _among(edges_of(fit, test, fdr), features)
    return _overlay(edges, always, ax, positions, edge_color, node_color, node_size, max_edges, labels, seed)


def neighbourhood(
    fit: Any, features: Any, ax: Any = None, *, test: Any = None, fdr: float = FDR, **options: Any
) -> Any:
    """Draw the named features, their neighbours in any class, and the edges among them; see `network`."""
    edges = edges_of(fit, test, fdr)
    centres = _positions(edges.network, features)
    near, _ = _among(edges, np.union1d(centres, edges.pairs[:, np.isin(edges.pairs, centres).any(0)]))
    return _overlay(near, centres, ax, centres=centres, **options)


def differences(test: Any, ax: Any = None, *, fdr: float = FDR, features: Any = None, **options: Any) -> Any:
    """Draw the pairs that `permutation_test` found to differ at this false discovery rate, and no others.

    A pair has the colour of the class in which it is strongest. The options are those of `network`.
    """
    if not isinstance(test, PermutationTest):
        raise InputError(
            f"this plot needs the result of permutation_test, not a {type(test).__name__}: the edges that "
            "a fit has in some classes only are no evidence of a difference"
        )
    if any(isinstance(options.get(name), str) for name in ("node_color", "node_size")):
        raise InputError("a test has no centralities or modules: give a column of values, one per feature")
    edges, always = _among(edges_of(test, fdr=fdr), features)
    if features is None and options.get("positions") is None:
        always = always[:0]
    return _overlay(edges, always, ax, **options)


def side_by_side(
    fit: Any,
    ax: Any = None,
    *,
    features: Any = None,
    positions: Any = None,
    node_color: Any = None,
    node_size: Any = None,
    max_edges: int | None = 400,
    labels: int | None = None,
    seed: int = 0,
) -> Any:
    """Draw each class on its own axes, with one layout and one scale, and edges coloured by their sign.

    The options are those of `network`. Returns the array of axes.
    """
    edges, always = _among(edges_of(fit), features)
    scene = scene_of(edges, always, positions, max_edges, seed)
    style, K = NodeStyle(*_node_columns(edges, node_color, node_size), labels), len(edges.network.classes)
    axs = panels(ax, K, PANEL)
    draw_scene(scene, {k: edges.by_sign(k) for k in range(K)}, axs, style, own_figure=ax is None)
    return axs


def layout(*fits: Any, seed: int = 0) -> pd.DataFrame:
    """One layout for several fits or tests, to pass as `positions`. Features are matched by name.

    Returns
    -------
    DataFrame
        `x` and `y` of each feature that has an edge or a difference in any of them, or of all of up to 60.
    """
    if not fits:
        raise InputError("layout needs at least one fit")
    every = [edges_of(fit) for fit in fits]
    names = pd.Index(np.concatenate([one.network.features for one in every])).unique()
    pairs = np.hstack([np.sort(names.get_indexer(one.network.features)[one.pairs], axis=0) for one in every])
    strengths = pd.Series(np.abs(np.hstack([one.strongest for one in every]))).groupby(list(pairs)).max()
    ends = np.array(strengths.index.tolist(), int).reshape(-1, 2).T
    nodes = np.arange(len(names)) if len(names) <= SMALL else np.unique(ends)
    xy = node_positions(len(nodes), np.searchsorted(nodes, ends), strengths.to_numpy(), seed)
    return pd.DataFrame(xy, names[nodes].rename("feature"), ["x", "y"])


def _positions(network: Network, features: Any) -> Array:
    listed = [features] if isinstance(features, str | int | np.integer) else features
    return np.unique(np.array([network.position(feature) for feature in listed], int))


def _among(edges: Edges, features: Any) -> tuple[Edges, Array]:
    """The edges among these features, and the nodes to draw even if they have none."""
    if features is None:
        p = len(edges.network.features)
        return edges, np.arange(p if p <= SMALL else 0)
    chosen = _positions(edges.network, features)
    return edges.only(np.flatnonzero(np.isin(edges.pairs, chosen).all(0))), chosen


def _node_columns(edges: Edges, node_color: Any, node_size: Any) -> tuple[Any, Any]:
    network = edges.network
    return node_values(network, "node_color", node_color), node_values(network, "node_size", node_size)


def _overlay(
    edges: Edges,
    always: Array,
    ax: Any,
    positions: Any = None,
    edge_color: str = "class",
    node_color: Any = None,
    node_size: Any = None,
    max_edges: int | None = 400,
    labels: int | None = None,
    seed: int = 0,
    centres: Any = (),
) -> Any:
    check_choice("edge_color", edge_color, ("class", "sign"))
    scene = scene_of(edges, always, positions, max_edges, seed)
    style, ax = NodeStyle(*_node_columns(edges, node_color, node_size), labels, centres), axes(ax, SIZE)
    colouring = edges.by_class() if edge_color == "class" else edges.by_sign()
    draw_scene(scene, {None: colouring}, [ax], style, own_figure=False)
    return ax
