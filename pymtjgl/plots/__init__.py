"""Plots in matplotlib. Each takes axes to draw on, or makes a figure, and returns the axes."""

from .calibration import dimension_jump, robust_regression
from .charts import criterion, heatmaps, overlap, paths, roc
from .graphs import neighbourhood, network, side_by_side
from .study import curves

__all__ = [
    "criterion",
    "curves",
    "dimension_jump",
    "heatmaps",
    "neighbourhood",
    "network",
    "overlap",
    "paths",
    "robust_regression",
    "roc",
    "side_by_side",
]
