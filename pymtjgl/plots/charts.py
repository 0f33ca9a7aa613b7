"""Heat maps, and curves over a grid of lambdas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.checks import check_choice, check_count
from .._base.errors import InputError
from .._base.optional import optional
from ..evaluation.metrics import altered_overlap, recovery
from ..results.network import as_network
from .style import DASHES, GREY, INK, axes, colour, literal, panels

SYMBOLS = {"lambda1": "λ1", "lambda2": "λ2", "omega1": "ω1", "omega2": "ω2"}


def heatmaps(
    fit: Any, ax: Any = None, *, features: Any = None, max_features: int = 60, scaled: bool = True
) -> Any:
    """Draw each class's precision matrix, without its diagonal, on one colour scale.

    Parameters
    ----------
    fit : Fit, Network or list of matrices
    ax : list of Axes, optional
        One per class.
    features : list of names or positions, optional
        By default the `max_features` with most edges, with neighbours kept together.
    scaled : bool
        Show partial correlations; if False, the entries themselves.

    Returns
    -------
    array of Axes
    """
    network = as_network(fit)
    matrices, axs = network.to_scipy(), panels(ax, len(network.classes), (5.0, 4.8))
    if features is None:
        degree = network.degrees().sum(axis=1).to_numpy()
        shown = np.sort(np.argsort(-degree, kind="stable")[: check_count("max_features", max_features)])
        joined = scipy.sparse.csr_matrix(sum(abs(matrix[shown][:, shown]) for matrix in matrices))
        shown = shown[scipy.sparse.csgraph.reverse_cuthill_mckee(joined, symmetric_mode=True)]
    else:
        shown = np.array([network.position(feature) for feature in features])
    blocks = np.array([matrix[shown][:, shown].toarray() for matrix in matrices])
    if scaled:
        scale = np.sqrt(network.diagonal[:, shown])
        blocks /= -scale[:, :, None] * scale[:, None]
    np.einsum("kii->ki", blocks)[:] = 0
    limit, names = np.abs(blocks).max() or 1, [literal(name) for name in network.features[shown]]
    part = f"\n{len(shown):,} of {len(network.features):,} features" * (len(shown) < len(network.features))
    for name, block, one in zip(network.classes, blocks, axs):
        image = one.imshow(block, cmap="RdBu_r", vmin=-limit, vmax=limit, interpolation="nearest")
        ticks = range(len(shown) if len(shown) <= 60 else 0)
        size = min(8, 230 / len(shown))
        one.set_xticks(ticks, names[: len(ticks)], rotation=90, fontsize=size)
        one.set_yticks(ticks, names[: len(ticks)], fontsize=size)
        one.tick_params(length=0)
        one.set_title(literal(name) + part, fontsize=10)
    axs[0].figure.colorbar(image, ax=list(axs), shrink=0.7, label="partial correlation" if scaled else "θ")
    return axs


def _grid(table: pd.DataFrame) -> tuple[str, str]:
    """The grid's two parameters; the first is the one to put along the axis."""
    first, second = ("omega1", "omega2") if "omega1" in table else ("lambda1", "lambda2")
    return (first, second) if table[first].nunique() > 1 else (second, first)


def criterion(tuning: Any, ax: Any = None, *, name: str | None = None) -> Any:
    """Draw the criterion over the grid, with the chosen point and any that did not converge.

    Parameters
    ----------
    tuning : Tuning
        What `tune` returned.
    ax : Axes, optional
    name : str, optional
        Another column of its table to draw, such as "aic" or "edges".

    Returns
    -------
    Axes
    """
    table, name = tuning.table, name or tuning.criterion
    check_choice("name", name, list(table.columns))
    ax, (along, across) = axes(ax), _grid(table)
    curves = table.sort_values(along).groupby(across)
    shades = optional("matplotlib", "plots").colormaps["viridis"](np.linspace(0, 0.85, len(curves)))
    for at, (shade, (value, rows)) in enumerate(zip(shades, curves)):
        label = f"{SYMBOLS[across]} = {value:.3g}" if at % -(-len(curves) // 10) == 0 else None
        ax.plot(rows[along], rows[name], ".-", color=shade, label=label)
    best = tuning.best.settings
    chosen = table[(table.lambda1 == best.lambda1) & (table.lambda2 == best.lambda2)]
    ax.plot(chosen[along], chosen[name], "*", color=colour(1), markersize=14, label="chosen")
    if len(failed := table[~table.converged.astype(bool)]):
        ax.plot(failed[along], failed[name], "x", color=INK, label="did not converge")
    ax.set(xlabel=SYMBOLS[along], ylabel=name.upper() if name in ("aic", "bic", "ebic", "cv") else name)
    _scale(ax, table[along].to_numpy())
    ax.legend(fontsize=8, frameon=False)
    return ax


def _scale(ax: Any, x: Array) -> None:
    if 0 < 10 * x.min() < x.max():
        ticker = optional("matplotlib.ticker", "plots")
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if x.max() < 1e3 * x.min() else (1,)))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")


def _fits(tuning: Any) -> list[Any]:
    fits = getattr(tuning, "fits", tuning)
    if fits is None:
        raise InputError("this plot needs the fit at each grid point: call tune with keep_fits=True")
    return list(fits)


def paths(tuning: Any, ax: Any = None, *, edges: Sequence[tuple[Any, Any]] | int = 6) -> Any:
    """Draw precision entries against the parameter that varies, one colour per edge and one dash per class.

    Parameters
    ----------
    tuning : Tuning
        From `tune(..., keep_fits=True)`. If both parameters vary, the second stays at its chosen value.
    ax : Axes, optional
    edges : list of pairs of features, or int
        A number takes that many of the strongest.

    Returns
    -------
    Axes
    """
    fits, table, best = _fits(tuning), tuning.table.reset_index(drop=True), tuning.best
    ax, (along, across) = axes(ax, (7.6, 4.4)), _grid(table)
    chosen = table[(table.lambda1 == best.settings.lambda1) & (table.lambda2 == best.settings.lambda2)].iloc[
        0
    ]
    rows = table[(table[across] == chosen[across]) & table.converged].sort_values(along)
    fits = [fits[at] for at in rows.index]
    if isinstance(edges, int):
        fullest = max(fits, key=lambda fit: fit.pairs.shape[1])
        pairs = fullest.pairs.T[np.argsort(-np.abs(fullest.edge_correlations).max(0))[:edges]].tolist()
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
    ax.set(xlabel=SYMBOLS[along], ylabel="θ", title=f"{SYMBOLS[across]} = {chosen[across]:.3g}")
    _scale(ax, rows[along].to_numpy())
    ax.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def roc(curves: Any, truth: Any, ax: Any = None, *, differential: bool = False) -> Any:
    """Draw the share of true edges found against the share of absent ones reported.

    Parameters
    ----------
    curves : Tuning, list of fits, or a dict of either
        One curve each. A Tuning needs `keep_fits=True`.
    truth : Network or list of matrices
    ax : Axes, optional
    differential : bool
        Score the differential edges instead.

    Returns
    -------
    Axes
    """
    ax, prefix = axes(ax), "de_" * differential
    for at, (name, fits) in enumerate((curves if isinstance(curves, Mapping) else {"fits": curves}).items()):
        scores = pd.DataFrame([recovery(fit, truth) for fit in _fits(fits) if fit is not None])
        points = scores[[f"{prefix}fpr", f"{prefix}sensitivity"]].to_numpy(float)
        x, y = points[np.lexsort(points.T[::-1])].T
        ax.plot(x, y, ".", color=colour(at), linestyle=DASHES[at % len(DASHES)], label=literal(f" {name}"))
    ax.set(xlabel="false positive rate", ylabel="true positive rate", ylim=(-0.02, 1.02))
    ax.set_title("Differential edges" if differential else "Edges")
    ax.legend(frameon=False, loc="lower right")
    return ax


def overlap(fits: Mapping[str, Any], ax: Any = None) -> Any:
    """Draw how many altered edges each combination of fits, and no other fit, has.

    Parameters
    ----------
    fits : dict from name to fit
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    table = altered_overlap(fits)
    table, ax = table[table.edges > 0].sort_values("edges"), axes(ax)
    members = table.drop(columns="edges")
    names = [", ".join(map(literal, members.columns[row])) for row in members.to_numpy(bool)]
    ax.bar_label(ax.barh(range(len(table)), table.edges, color=colour(0)), fmt="{:,.0f}", padding=3)
    ax.set_yticks(range(len(table)), names)
    ax.set(xlabel="altered edges found by exactly these fits")
    ax.margins(x=0.12)
    return ax
