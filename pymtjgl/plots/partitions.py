"""What `.plot()` draws for the parts of a choice of blocks."""

from typing import Any

import numpy as np

from ..results.partition_choice import Jump, Regression
from ..results.partition_stability import PartitionStability
from ..results.partitions import Likelihood, ThresholdPath
from .style import axes, colour


def best_models(jump: Jump, ax: Any = None) -> Any:
    """Draw which partition is best at each cost of a parameter."""
    ax = axes(ax)
    ax.step(jump.breakpoints, jump.models, where="post", color=colour(0))
    ax.axvline(jump.kappa, color=colour(1), ls=":", label="Largest jump in dimension")
    ax.set(xlabel="Cost per parameter", ylabel="Row of the best partition")
    ax.legend(frameon=False)
    return ax


def slopes(regression: Regression, ax: Any = None) -> Any:
    """Draw the slope of each robust regression against the partition at which it starts."""
    ax = axes(ax)
    ax.plot(regression.starts, regression.slopes, ".-", color=colour(0))
    ax.plot(
        regression.starts[regression.chosen], regression.kappa, "*", color=colour(1), ms=14, label="chosen"
    )
    ax.set(xlabel="Row of the regression's first partition", ylabel="Slope")
    ax.legend(frameon=False)
    return ax


def block_counts(path: ThresholdPath, ax: Any = None) -> Any:
    """Draw the number of blocks at each threshold."""
    ax, table = axes(ax), path.table
    ax.plot(table["threshold"], table["blocks"], ".-", color=colour(0))
    ax.set(xlabel="Threshold on the absolute correlation", ylabel="Blocks")
    return ax


def block_sizes(likelihood: Likelihood, ax: Any = None) -> Any:
    """Draw the sizes of a partition's blocks, largest first."""
    ax, sizes = axes(ax), np.sort(likelihood.table["size"])[::-1]
    ax.stairs(sizes, np.arange(len(sizes) + 1) + 0.5, fill=True, color=colour(0))
    ax.locator_params(integer=True)
    ax.set(xlabel="Blocks, largest first", ylabel="Features")
    return ax


def agreement(result: PartitionStability, ax: Any = None) -> Any:
    """Draw how well the partitions of the subsamples agree with that of all samples, and with each other."""
    ax, indices = axes(ax), [result.with_full, np.ravel(result.between)]
    ax.boxplot(indices, widths=0.5, medianprops={"color": colour(1)})
    ax.set_xticks([1, 2], ["with all samples", "with each other"])
    ax.set(
        ylabel="Adjusted Rand index of the subsamples", ylim=(np.hstack(indices).min(initial=0) - 0.03, 1.03)
    )
    return ax
