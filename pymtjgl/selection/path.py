"""A line of points from sparse to dense, given or automatic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._base.errors import InputError
from ..inputs.classes import Classes
from .estimator import Point, Row

STEP = 0.8
"""The usual ratio of a value to the one before it, on an automatic path."""

DEPTH = 1e-4
"""An automatic path ends at this share of its first value, if the criterion has not ended it."""

FIRST_STEP = 60
"""Over p, the largest first fall in the logarithm. Among thousands of features, one usual step can lead
from no edges to more than memory holds."""

GROWTH = 0.3
"""A step that was shortened aims to add this share of the edges, and one more for every two features."""


@dataclass(frozen=True)
class Path:
    """Falling values of the parameter `name`, with the others `fixed`.

    With a `step`, the path is automatic: it goes on from its one value by that ratio, until the criterion
    finds it past the best point.
    """

    name: str
    values: tuple[float, ...]
    fixed: Point = field(default_factory=dict)
    step: float | None = None

    def points(self, rows: Sequence[Row], classes: Classes) -> Iterator[Point]:
        """The points. The caller adds to `rows` as it goes, and the length of each step follows them."""
        for value in self.values:
            yield {self.name: value} | self.fixed
        if self.step is None:
            return
        p, longest = len(classes.features), -np.log(self.step)
        fall = shortest = min(longest, FIRST_STEP / p)
        while (value := value * float(np.exp(-fall))) > DEPTH * self.values[0]:
            yield {self.name: value} | self.fixed
            if shortest < longest and len(rows) > 1:
                # Edges multiply along a path. The added ten keep the first few from deciding the step.
                before, now = rows[-2]["edges"] + 10, rows[-1]["edges"] + 10
                allowed = np.log(1 + GROWTH + p / 2 / now) / max(np.log(now / before), 1e-3)
                fall = float(np.clip(fall * min(allowed, 2), shortest / 4, longest))


def checked_axis(name: str, values: Any, most: float = np.inf) -> tuple[float, ...]:
    """The distinct values that a user gave for a parameter, descending."""
    axis = np.atleast_1d(values)
    numeric = axis.ndim == 1 and axis.size > 0 and axis.dtype.kind in "iuf"
    if not (numeric and ((axis >= 0) & (axis <= most)).all()):
        limits = f"from 0 to {most:g}" if most < np.inf else "that are zero or positive"
        given = "a matrix" if axis.ndim > 1 else repr(values)
        raise InputError(f"{name} must be a number or a list of numbers {limits}, not {given}")
    return tuple(np.unique(axis.astype(float))[::-1].tolist())
