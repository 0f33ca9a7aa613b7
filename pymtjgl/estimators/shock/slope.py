"""The slope heuristic: find κ, the gain per parameter of mere overfitting, and charge twice that.

Models come as ascending, distinct dimensions with their log-likelihoods, and are named by position.
"""

import numpy as np

from ..._base.arrays import Array
from ...results.partition_choice import Jump, Regression

MOST_REGRESSIONS = 500
"""With more models than this, the regressions start at evenly spaced ones."""


def best_model(dimensions: Array, loglikes: Array, kappa: float) -> int:
    """The model that minimises -loglike + 2κ · dimension; the smallest, on a tie."""
    return int(np.argmin(2 * kappa * dimensions - loglikes))


def dimension_jump(dimensions: Array, loglikes: Array) -> Jump:
    """Walk the models' convex hull from the largest, and take κ at the largest fall; the last, on a tie."""
    x, y = dimensions.tolist(), loglikes.tolist()

    def slope(a: int, b: int) -> float:
        return (y[b] - y[a]) / (x[b] - x[a])

    hull: list[int] = []
    for at in range(int(np.argmax(loglikes)), -1, -1):
        while len(hull) > 1 and slope(at, hull[-1]) <= slope(hull[-1], hull[-2]):
            hull.pop()
        hull.append(at)
    breakpoints = np.array([0, *map(slope, hull[1:], hull)])
    falls = -np.diff(dimensions[hull], prepend=x[hull[0]])
    kappa = float(breakpoints[falls == falls.max()][-1])
    return Jump(
        hull[np.searchsorted(breakpoints, 2 * kappa, "right") - 1], kappa, breakpoints, np.array(hull)
    )


def robust_regression(dimensions: Array, loglikes: Array, share: float = 0.1) -> Regression:
    """Regress on ever fewer of the largest models, and take the last run that holds `share` of the slopes."""
    last = len(dimensions) - 2
    starts = np.linspace(0, last, min(last + 1, MOST_REGRESSIONS)).round().astype(int)
    # Measuring from the largest model keeps the sums of squares accurate.
    x, y = (dimensions - dimensions[-1]).astype(float), loglikes - loglikes[-1]
    parts = np.array_split(starts, min(len(starts), 1 + len(starts) * len(x) // 50_000))
    slopes, heights = np.hstack([_bisquare(x[part[0] :], y[part[0] :], part - part[0]) for part in parts])
    models = np.array([best_model(dimensions, loglikes, slope) for slope in slopes])
    firsts = np.flatnonzero(np.diff(models, prepend=-1))
    lengths = np.diff(firsts, append=len(models))
    run = np.flatnonzero(lengths >= min(share * len(models), int(lengths.max())))[-1]
    chosen = int(firsts[run] + lengths[run] // 2)
    intercepts = heights + loglikes[-1] - slopes * dimensions[-1]
    return Regression(int(models[chosen]), chosen, starts, slopes, intercepts, models)


def _bisquare(x: Array, y: Array, starts: Array) -> Array:
    """Slopes and intercepts of Tukey's M-estimate on each tail of the points, all at once.

    The tuning constant, scale and stopping rule are the defaults of R's `rlm`, so that the slopes agree.
    """
    used, counts = np.arange(len(x)) >= starts[:, None], len(x) - starts
    middle = starts[:, None] + np.transpose([(counts - 1) // 2, counts // 2])
    lines = _lines(x, y, used.astype(float))
    residuals = (y - lines[0, :, None] * x - lines[1, :, None]) * used
    moving = np.arange(len(starts))
    for _ in range(20):
        sizes = np.sort(np.abs(residuals), axis=1)
        scale = np.take_along_axis(sizes, middle[moving], 1).mean(1) / 0.6745
        # A line that meets half of its points is final.
        rough = (scale > 1e-13 * np.abs(y).max()) & (counts[moving] > 2)
        moving, before = moving[rough], residuals[rough]
        weights = (1 - np.minimum((before / (4.685 * scale[rough, None])) ** 2, 1)) ** 2 * used[moving]
        lines[:, moving] = _lines(x, y, weights)
        residuals = (y - lines[0, moving, None] * x - lines[1, moving, None]) * used[moving]
        changed = ((residuals - before) ** 2).sum(1) > 1e-8 * (before**2).sum(1)
        moving, residuals = moving[changed], residuals[changed]
        if not len(moving):
            break
    return lines


def _lines(x: Array, y: Array, weights: Array) -> Array:
    """Weighted least squares, one line for each row of weights."""
    weights = weights / weights.sum(1, keepdims=True)
    mean_x, mean_y = (weights * x).sum(1), (weights * y).sum(1)
    centred = x - mean_x[:, None]
    weights *= centred
    slopes = (weights * (y - mean_y[:, None])).sum(1) / (weights * centred).sum(1)
    return np.array([slopes, mean_y - slopes * mean_x])
