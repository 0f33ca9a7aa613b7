"""Plots in matplotlib. Each takes axes to draw on, or makes a figure, and returns the axes."""

from .calibration import dimension_jump, robust_regression
from .charts import heatmaps, overlap, roc
from .graphs import differences, layout, neighbourhood, network, side_by_side
from .grids import criterion, paths
from .measures import centrality, frequencies, intervals, stability
from .study import curves

__all__ = [
    "centrality",
    "criterion",
    "curves",
    "differences",
    "dimension_jump",
    "frequencies",
    "heatmaps",
    "intervals",
    "layout",
    "neighbourhood",
    "network",
    "overlap",
    "paths",
    "robust_regression",
    "roc",
    "side_by_side",
    "stability",
]
