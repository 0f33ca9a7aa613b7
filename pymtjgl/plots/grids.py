"""Curves over the grid of a tuning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_choice
from .._base.errors import InputError
from .._base.optional import optional
from ..results.tuning import Tuning
from .edges import network_of
from .style import DASHES, GREY, INK, axes, colour, literal

SCORES = {
    "aic": "AIC",
    "bic": "BIC",
    "ebic": "extended BIC",
    "cv": "cross-validated loss",
    "stars": "StARS instability",
    "refit": "score of the refitted edges",
}

MOST_KEYS = 10


def symbol(parameter: str) -> str:
    """A parameter's name in Greek letters."""
    return parameter.replace("lambda", "λ").replace("omega", "ω").replace("mu", "μ")


def score_column(tuning: Tuning) -> str:
    """The column of the table by which the point was chosen."""
    return "pairs" if tuning.criterion == "edges" else tuning.criterion


def grid_axes(tuning: Tuning) -> list[str]:
    """The grid's parameters, with the first that varies in front."""
    return sorted(tuning.parameters, key=lambda name: tuning.table[name].nunique() == 1)


def grid_curves(tuning: Tuning) -> list[tuple[str, pd.DataFrame]]:
    """The table's rows along the first axis, for each value of the other parameters, with its label."""
    along, *others = grid_axes(tuning)
    table = tuning.table.sort_values(along)
    curves = [rows for _, rows in table.groupby(others)] if others else [table]
    return [(_point(rows.iloc[0], others), rows) for rows in curves]


def _point(row: pd.Series, names: Sequence[str]) -> str:
    return ", ".join(f"{symbol(name)} = {row[name]:.3g}" for name in names)


def criterion(tuning: Any, ax: Any = None, *, name: str | None = None) -> Any:
    """Draw the criterion over the grid, with the chosen point and any that did not converge.

    Parameters
    ----------
    tuning : Tuning
        What `tune` or `tune_differential` returned, or a result that holds its `tuning`.
    ax : Axes, optional
    name : str, optional
        Another column of its table to draw, such as "aic" or "edges".

    Returns
    -------
    Axes
    """
    if not isinstance(tuning := getattr(tuning, "tuning", tuning), Tuning):
        raise InputError("this plot needs a tuning: call tune, or leave out the estimator's lambdas")
    table, name = tuning.table, name or score_column(tuning)
    check_choice("name", name, list(table.columns))
    ax, along, curves = axes(ax), grid_axes(tuning)[0], grid_curves(tuning)
    shades = optional("matplotlib", "plots").colormaps["viridis"](np.linspace(0, 0.85, len(curves)))
    for at, (shade, (label, rows)) in enumerate(zip(shades, curves)):
        keyed = at % -(-len(curves) // MOST_KEYS) == 0 or rows["best"].any()
        ax.plot(rows[along], rows[name], ".-", color=shade, label=label if keyed else None)
    chosen = table[table["best"]]
    ax.plot(chosen[along], chosen[name], "*", color=colour(1), markersize=14, label="chosen")
    if len(failed := table[~table["converged"].astype(bool)]):
        ax.plot(failed[along], failed[name], "x", color=INK, label="did not converge")
    ax.set(xlabel=symbol(along), ylabel=SCORES.get(name, name))
    _scale(ax, table[along].to_numpy())
    ax.legend(fontsize=8, frameon=False)
    return ax


def _scale(ax: Any, x: Array) -> None:
    x = x[np.isfinite(x)]
    if len(x) and 0 < 10 * x.min() < x.max():
        ticker = optional("matplotlib.ticker", "plots")
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if x.max() < 1e3 * x.min() else (1,)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")


def fits_of(tuning: Any) -> list[Any]:
    """The fit at each grid point of a tuning, or the fits in a list."""
    fits = getattr(tuning, "fits", tuning)
    if fits is None:
        raise InputError("this plot needs the fit at each grid point: call tune with keep_fits=True")
    return list(fits)


def paths(tuning: Any, ax: Any = None, *, edges: Sequence[tuple[Any, Any]] | int = 6) -> Any:
    """Draw precision entries against the parameter that varies, one colour per edge and one dash per class.

    Parameters
    ----------
    tuning : Tuning
        From `tune(..., keep_fits=True)`. If several parameters vary, the others stay at their chosen values.
    ax : Axes, optional
    edges : list of pairs of features, or int
        A number takes that many of the strongest.

    Returns
    -------
    Axes
    """
    every, table, best = fits_of(tuning), tuning.table.reset_index(drop=True), network_of(tuning)
    (along, *others), chosen = grid_axes(tuning), tuning.chosen
    rows = table[(table[others] == chosen[others]).all(axis=1) & table["converged"]].sort_values(along)
    ax = axes(ax, (7.6, 4.4))
    fits: list[Any] = [network_of(every[at]) for at in rows.index]
    if isinstance(edges, int):
        fullest = max(fits, key=lambda fit: fit.pairs.shape[1])
        pairs = fullest.pairs.T[np.argsort(-np.abs(fullest.edge_weights).max(0))[:edges]].tolist()
    else:
        pairs = [sorted(map(best.position, pair)) for pair in edges]
    for at, (a, b) in enumerate(pairs):
        # The sum over no matching pair is the zero of an absent edge.
        entries = [
            fit.diagonal[:, a] if a == b else fit.values[:, ((a, b) == fit.pairs.T).all(1)].sum(1)
            for fit in fits
        ]
        for k, path in enumerate(np.transpose(entries)):
            ax.plot(rows[along], path, color=colour(at), linestyle=DASHES[k % len(DASHES)])
        ax.plot([], [], color=colour(at), label=literal(f" {best.features[a]} – {best.features[b]}"))
    for k, name in enumerate(best.classes):
        ax.plot([], [], color=INK, linestyle=DASHES[k % len(DASHES)], label=literal(f" {name}"))
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set(xlabel=symbol(along), ylabel="θ", title=_point(chosen, others))
    _scale(ax, rows[along].to_numpy())
    ax.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
