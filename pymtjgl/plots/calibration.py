"""The two pictures behind `shockSelect`'s choice."""

from typing import Any

import numpy as np

from .._base.errors import InputError
from ..results.partition_choice import PartitionChoice
from .style import COLOURS, GREY, axes


def dimension_jump(selection: PartitionChoice, ax: Any = None) -> Any:
    """Draw the best partition's dimension against the cost of a parameter, with the largest jump.

    Parameters
    ----------
    selection : the result of `shockSelect`
    ax : matplotlib axes, optional

    Returns
    -------
    The axes
    """
    dimensions, jump, ax = _table(selection).df.to_numpy(), selection.Djump, axes(ax)
    inner = jump.breakpoints[1:]
    costs = [inner[0] / 2, *inner, 1.5 * max(inner[-1], 2 * jump.kappa)]
    ax.stairs(dimensions[jump.models], costs, baseline=None, color=COLOURS[0], lw=2, label="Best partition")
    ax.axvline(jump.kappa, color=COLOURS[1], ls=":", label=f"Largest jump: κ = {jump.kappa:.3g}")
    ax.axvline(2 * jump.kappa, color=COLOURS[2], ls="--", label="Cost charged: 2κ")
    _mark(ax, selection, "jump", 2 * jump.kappa)
    ax.set(xscale="log", xlabel="Cost per parameter", ylabel="Dimension", title="Dimension jump")
    ax.legend()
    return ax


def robust_regression(selection: PartitionChoice, ax: Any = None) -> Any:
    """Draw each partition's log-likelihood against its dimension, with the line through the largest.

    Parameters
    ----------
    selection : the result of `shockSelect`
    ax : matplotlib axes, optional

    Returns
    -------
    The axes
    """
    table, line, ax = _table(selection), selection.DDSE, axes(ax)
    x, y, start = table.df.to_numpy(), table.loglike.to_numpy(), line.starts[line.chosen]
    ax.plot(x[:start], y[:start], ".", color=GREY, label="Other partitions")
    ax.plot(x[start:], y[start:], ".", color=COLOURS[0], label="Partitions in the regression")
    ends = np.array([0, x[-1]])
    heights = line.intercepts[line.chosen] + line.kappa * ends
    ax.plot(ends, heights, color=COLOURS[1], lw=1, label=f"Slope: κ = {line.kappa:.3g}")
    row = selection.model("robust")
    _mark(ax, selection, "robust", x[row], y[row])
    ax.set(xlabel="Dimension", ylabel="Log-likelihood", title="Robust regression")
    ax.legend()
    return ax


def _table(selection: Any) -> Any:
    if not hasattr(selection, "Djump"):
        raise InputError(f"this plot needs the result of shockSelect, not a {type(selection).__name__}")
    return selection.table


def _mark(ax: Any, selection: PartitionChoice, calibration: str, x: float, y: float | None = None) -> None:
    blocks, dimension = selection.table.loc[selection.model(calibration), ["blocks", "df"]]
    label = f"Selected: {blocks:.0f} blocks, dimension {dimension:.0f}"
    ax.plot(x, dimension if y is None else y, "o", ms=10, mfc="none", mew=2, color=COLOURS[2], label=label)
