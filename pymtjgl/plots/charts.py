"""Heat maps, and comparisons of fits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.checks import check_count
from .._base.optional import optional
from ..evaluation.metrics import altered_overlap, recovery
from ..results.differential import Difference
from ..results.fit_check import FitCheck
from .edges import network_of
from .grids import fits_of
from .style import DASHES, GREY, axes, caption, colour, key, legend_below, literal, panels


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
    network = network_of(fit)
    matrices, axs = network.to_scipy(), panels(ax, len(network.classes), (5.0, 4.8))
    if features is None:
        degree = network.degrees().sum(axis=1).to_numpy()
        shown = np.sort(np.argsort(-degree, kind="stable")[: check_count("max_features", max_features)])
        joined = scipy.sparse.csr_matrix(sum(abs(matrix[shown][:, shown]) for matrix in matrices))
        shown = shown[scipy.sparse.csgraph.reverse_cuthill_mckee(joined, symmetric_mode=True)]
    else:
        shown = np.array([network.position(feature) for feature in features])
    blocks = np.array([matrix[shown][:, shown].toarray() for matrix in matrices])
    if scaled := scaled and not isinstance(network, Difference):
        scale = np.sqrt(network.diagonal[:, shown])
        blocks /= -scale[:, :, None] * scale[:, None]
    np.einsum("kii->ki", blocks)[:] = 0
    limit, names = np.abs(blocks).max() or 1, [literal(name) for name in network.features[shown]]
    if network.measured is not None:
        has = network.measured[:, shown]
        blocks[~(has[:, :, None] & has[:, None])] = np.nan
    shades = optional("matplotlib", "plots").colormaps["RdBu"].with_extremes(bad=GREY)
    part = f"{len(shown):,} of {len(network.features):,} features" * (len(shown) < len(network.features))
    for name, block, one in zip(network.classes, blocks, axs):
        image = one.imshow(block, cmap=shades, vmin=-limit, vmax=limit, interpolation="nearest")
        ticks = range(len(shown) if len(shown) <= 60 else 0)
        size = min(8, 230 / len(shown))
        one.set_xticks(ticks, names[: len(ticks)], rotation=90, fontsize=size)
        one.set_yticks(ticks, names[: len(ticks)], fontsize=size)
        one.tick_params(length=0)
        caption(one, name, part, "Grey: not measured" * bool(np.isnan(block).any()))
    axs[0].figure.colorbar(image, ax=list(axs), shrink=0.7, label="partial correlation" if scaled else "θ")
    return axs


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
        scores = pd.DataFrame([recovery(fit, truth) for fit in fits_of(fits) if fit is not None])
        points = scores[[f"{prefix}fpr", f"{prefix}sensitivity"]].to_numpy(float)
        x, y = points[np.lexsort(points.T[::-1])].T
        ax.plot(x, y, ".", color=colour(at), linestyle=DASHES[at % len(DASHES)], label=literal(f" {name}"))
    ax.set(xlabel="false positive rate", ylabel="true positive rate", ylim=(-0.02, 1.02))
    ax.set_title("Differential edges" if differential else "Edges")
    ax.legend(frameon=False, loc="lower right")
    return ax


def against_r(check: FitCheck, ax: Any = None) -> Any:
    """Draw the partial correlations of R's fit against ours, for each pair that is an edge in either."""
    ax, on = axes(ax, (5.2, 5.6)), ["feature1", "feature2", "class"]
    both = check.theirs.edges().merge(check.fit.edges(), "outer", on, suffixes=("_r", "")).fillna(0)
    keys = []
    for k, name in enumerate(check.fit.classes):
        own, look = both[both["class"] == name], {"color": colour(k), "marker": ".", "linestyle": ""}
        ax.plot(own["partial_correlation_r"], own["partial_correlation"], **look)
        keys.append(key(name, **look))
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8, zorder=0)
    ax.set(xlabel="partial correlation in R", ylabel="partial correlation in pymtjgl")
    legend_below(ax, keys)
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
    ax.set(xlabel="altered edges, untested, in exactly these fits")
    ax.margins(x=0.12)
    return ax
