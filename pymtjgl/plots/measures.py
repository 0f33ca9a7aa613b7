"""Centralities, intervals and stability, as one row of dots per feature or pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_choice, check_count
from .._base.errors import InputError
from ..results.bootstrap import Bootstrap
from ..results.centrality import MEASURES
from ..results.edge_stability import EdgeStability
from .edges import network_of
from .style import GREY, MARKERS, axes, caption, colour, key, legend_below, literal, panels

USUAL = ("strength", "expected_influence", "closeness", "betweenness")

STABLE = 0.7
"""The correlation that the centrality-stability coefficient asks for."""


def centrality(
    fit: Any,
    ax: Any = None,
    *,
    measures: str | Sequence[str] | None = None,
    features: Any = None,
    max_features: int = 30,
) -> Any:
    """Draw each feature's centralities in each class, with a panel per measure.

    Parameters
    ----------
    fit : Fit, Network, Tuning or Bootstrap
        The result of `bootstrap` adds the intervals.
    ax : list of Axes, optional
        One per measure.
    measures : str or list of str, optional
        Columns of `fit.centrality()`. By default strength, expected influence, closeness and betweenness.
    features : list of names or positions, optional
        By default the `max_features` that are highest in the first measure.

    Returns
    -------
    array of Axes
    """
    network, measures = network_of(fit), _checked_measures(measures, fit)
    if isinstance(fit, Bootstrap):
        table = fit.centrality
    else:
        table = network.centrality().reset_index().melt(["class", "feature"], var_name="measure")
    if features is None:
        means = table[table["measure"] == measures[0]].groupby("feature", sort=False)["value"].mean()
        rows = means.nlargest(check_count("max_features", max_features)).index
    else:
        rows = network.features[[network.position(feature) for feature in features]].unique()
    axs = panels(ax, len(measures), (2.4 + 1 / len(measures), _height(rows, network.classes)), columns=6)
    for measure, one in zip(measures, axs):
        keys = _dots(
            one, table[table["measure"] == measure].set_index("feature"), "value", rows, network.classes
        )
        one.set_xlabel(measure.replace("_", " "))
        one.tick_params(labelleft=one is axs[0])
    note = f"{len(rows):,} of {len(network.features):,} features" * (len(rows) < len(network.features))
    caption(axs[0], note)
    legend_below(axs[0].figure if ax is None else axs[0], keys, _level(fit))
    return axs


def intervals(result: Bootstrap, ax: Any = None, *, max_edges: int = 30) -> Any:
    """Draw the `max_edges` strongest edges' partial correlations, with their intervals from `bootstrap`.

    Whether two classes' intervals overlap is no test of a difference. Returns the axes.
    """
    table = _checked(result, Bootstrap, "bootstrap").table
    table = table[table.groupby(["feature1", "feature2"])["partial_correlation"].transform("any")]
    ax = _pair_dots(table, "partial_correlation", result.fit.classes, ax, max_edges, _level(result))
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    ax.set_xlabel("partial correlation")
    return ax


def frequencies(result: EdgeStability, ax: Any = None, *, max_edges: int = 30) -> Any:
    """Draw how often `edge_stability` found each of the `max_edges` most frequent pairs. Returns the axes."""
    classes = _checked(result, EdgeStability, "edge_stability").fit.classes
    table = result.table.melt(["feature1", "feature2"], [f"frequency_{name}" for name in classes], "class")
    table["class"] = table["class"].str.removeprefix("frequency_")
    ax = _pair_dots(table, "value", classes, ax, max_edges, "Differences untested" * (len(classes) > 1))
    ax.set(xlabel=f"share of {result.resamples} subsamples with the edge", xlim=(-0.03, 1.03))
    return ax


def stability(result: Bootstrap, ax: Any = None, *, measures: str | Sequence[str] | None = None) -> Any:
    """Draw how well the centralities keep their order as samples are dropped, with a panel per class.

    A line is the mean correlation with the centralities of all samples, and its band reaches down to the
    value that 95% of the draws pass. The legend gives the stability coefficients. Returns the array of axes.
    """
    classes = _checked(result, Bootstrap, "bootstrap").fit.classes
    table, measures = result.case_dropping, _checked_measures(measures, result)
    axs = panels(ax, len(classes), (4.6, 4.4))
    for name, one in zip(classes, axs):
        keys = []
        for at, measure in enumerate(measures):
            rows = table[(table["class"] == name) & (table["measure"] == measure)].sort_values("dropped")
            look = {"color": colour(at), "marker": MARKERS[at], "markersize": 4}
            one.plot(rows["dropped"], rows["mean"], **look)
            one.fill_between(rows["dropped"], rows["lower"], rows["mean"], color=colour(at), alpha=0.12, lw=0)
            keys.append(
                key(f"{measure.replace('_', ' ')} ({result.stability.loc[name, measure]:.2f})", **look)
            )
        one.axhline(STABLE, color=GREY, linestyle="dashed", linewidth=0.8)
        one.set(xlabel="share of the samples dropped", ylabel="correlation with all samples", ylim=(0, 1.02))
        caption(one, name)
        legend_below(one, keys, "Stability coefficient")
    return axs


def _checked(result: Any, kind: type, function: str) -> Any:
    if not isinstance(result, kind):
        raise InputError(f"this plot needs the result of {function}, not a {type(result).__name__}")
    return result


def _checked_measures(measures: str | Sequence[str] | None, result: Any) -> list[str]:
    held = list(result.stability.columns if isinstance(result, Bootstrap) else MEASURES)
    if measures is None:
        return [measure for measure in USUAL if measure in held] or held
    listed = [measures] if isinstance(measures, str) else list(measures)
    for measure in listed or [""]:
        check_choice("each of measures", measure, held)
    return list(dict.fromkeys(listed))


def _level(result: Any) -> str:
    return f"{100 * result.level:g}% bootstrap intervals" if isinstance(result, Bootstrap) else ""


def _height(rows: pd.Index, classes: Sequence[str]) -> float:
    return 1.8 + len(rows) * (0.12 + 0.04 * min(len(classes), 8))


def _pair_dots(
    table: pd.DataFrame, value: str, classes: Sequence[str], ax: Any, most: int, title: str
) -> Any:
    table = table.set_index(["feature1", "feature2"])
    values = table[value].groupby(level=[0, 1], sort=False)
    sizes = table[value].abs().groupby(level=[0, 1], sort=False).mean()
    rows = (
        values.mean()[sizes.nlargest(check_count("max_edges", most)).index].sort_values(ascending=False).index
    )
    ax = axes(ax, (6.4, _height(rows, classes)))
    keys = _dots(ax, table, value, rows, classes)
    caption(
        ax,
        f"The top {len(rows):,} of {len(sizes):,} pairs"
        if len(rows) < len(sizes)
        else "No edges" * sizes.empty,
    )
    legend_below(ax, keys, title)
    return ax


def _dots(ax: Any, table: pd.DataFrame, value: str, rows: pd.Index, classes: Sequence[str]) -> list[Any]:
    """One row for each of `rows`, with each class's value and any interval. Returns the legend's keys."""
    keys = []
    for k, name in enumerate(classes):
        own = table[table["class"] == name].reindex(rows)
        y = np.arange(len(rows)) + 0.7 * ((k + 0.5) / len(classes) - 0.5)
        look = {"color": colour(k), "marker": MARKERS[k % len(MARKERS)], "markersize": 3.5, "linestyle": ""}
        if "lower" in own:
            ax.hlines(y, own["lower"], own["upper"], color=colour(k), linewidth=1.1)
        ax.plot(own[value], y, **look)
        keys.append(key(name, **look))
    for row in range(0, len(rows), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", linewidth=0, zorder=-1)
    names = [" – ".join(row) if isinstance(row, tuple) else row for row in rows]
    ax.set_yticks(range(len(rows)), map(literal, names), fontsize=8)
    ax.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    ax.ticklabel_format(axis="x", scilimits=(-3, 5), useMathText=True)
    return keys
