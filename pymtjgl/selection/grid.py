"""The joint estimators' grid over sparsity (λ1 or ω1) and similarity (λ2 or ω2), in the data's units."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.errors import InputError
from ..core.screening import emptying_lambda1, emptying_scale
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from .joint import Joint
from .path import STEP, Path, checked_axis
from .search import Search, end_of_axis

SIMILARITY_STEP = 3.0
MOST_EXTENSIONS = 10

TYPICAL_EDGE = 0.2
"""The size of an entry of Θ, on the correlation scale, at which λ2's pull is compared with λ1's."""

Axes = dict[str, tuple[float, ...]]


def checked_axes(**axes: Any) -> Axes:
    """The axes that were given, among lambda1, lambda2, omega1 and omega2."""
    given = {
        name: checked_axis(name, values, 1 if name == "omega2" else np.inf)
        for name, values in axes.items()
        if values is not None
    }
    if len({name[:-1] for name in given}) > 1:
        raise InputError("give the grid in lambda1 and lambda2, or in omega1 and omega2, not a mix")
    return given


def pull_of_lambda2(classes: Classes, settings: Settings) -> float:
    """How hard λ2 = 1 pulls on a typical edge of one class, where λ1 = 1 pulls with a force of 1."""
    variance = 1 if settings.standardize else np.median(classes.variances) or 1
    others = len(classes.names) - 1 if settings.penalty.fuses else 1
    return float((TYPICAL_EDGE / variance) ** (settings.penalty.degree - 1) * others)


def can_empty(settings: Settings) -> bool:
    """Whether λ2 alone can remove a pair from every class."""
    return not settings.penalty.fuses and 0 < settings.penalty.degree <= 1


def search_grid(search: Search, joint: Joint, classes: Classes, given: Axes) -> None:
    """Walk one path for each similarity. An automatic similarity grows while the best is at its end."""
    along, across = ("omega1", "omega2") if {"omega1", "omega2"} & given.keys() else ("lambda1", "lambda2")

    def path(similarity: float) -> Path:
        if along in given:
            return Path(along, given[along], {across: similarity})
        return Path(along, (_top(joint, classes, across, similarity),), {across: similarity}, STEP)

    if across in given or len(classes.names) == 1:
        search.walk([path(value) for value in given.get(across, (0.0,))])
        return
    values = [0.3, 0.1, 0.03] if across == "omega2" else _lambda2s(classes, joint.settings)
    if "lambda1" in given and can_empty(joint.settings):
        # The given λ1 may be too small to thin the graph, so λ2 starts where it leaves no edge.
        top = emptying(joint, classes, {"lambda1": 0.0, "lambda2": 1.0})
        if len(given[along]) == 1 and top > 0:
            search.walk([Path(across, (top,), {along: given[along][0]}, STEP)])
            return
        while values[0] < top:
            values.insert(0, values[0] * SIMILARITY_STEP)
    # A criterion with draws costs many fits a point, and changes smoothly, so it starts from two paths.
    first = 2 if search.job.criterion.draws and along not in given else len(values)
    values, smaller = values[:first], [*values[first:], 0.0]
    search.walk([path(value) for value in values])
    for _ in range(MOST_EXTENSIONS):
        best = search.best()
        if not (side := end_of_axis(across, best[across], values)):
            return
        larger = min(best[across] * SIMILARITY_STEP, 1 if across == "omega2" else np.inf)
        values.append(larger if side == "largest" else smaller.pop(0))
        search.walk([path(values[-1])], rival=best)


def emptying(joint: Joint, classes: Classes, point: dict[str, float]) -> float:
    """The smallest multiple of a point's lambdas that gives an empty graph."""
    return emptying_scale(classes, joint.at(point))


def _unlinking(classes: Classes, settings: Settings, lambda2: float) -> float:
    return emptying_lambda1(classes, replace(settings, lambda2=lambda2))


def _top(joint: Joint, classes: Classes, across: str, similarity: float) -> float:
    """The smallest sparsity that gives an empty graph."""
    if across == "omega2":
        return emptying(joint, classes, {"omega1": 1.0, "omega2": similarity}) or 1.0
    if not isinstance(joint.prior, float):
        return emptying(joint, classes, {"lambda1": 1.0, "lambda2": 0.0}) or 1.0
    settings = joint.settings
    return _unlinking(classes, settings, similarity) or _unlinking(classes, settings, 0.0) / 10 or 1.0


def _lambda2s(classes: Classes, settings: Settings) -> list[float]:
    """Values at which λ2's pull on a typical edge is a small share of the largest covariance."""
    largest = 0.15 * (_unlinking(classes, settings, 0.0) or 1.0) / pull_of_lambda2(classes, settings)
    return (largest / SIMILARITY_STEP ** np.arange(4)).tolist()
