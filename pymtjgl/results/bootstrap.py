"""The result of `bootstrap`."""

from dataclasses import dataclass

import pandas as pd

from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """The outcome of `bootstrap`.

    Attributes
    ----------
    table : DataFrame
        One row per pair and class: the fit's `partial_correlation`, its interval from `lower` to `upper`, and
        the `frequency` with which it is an edge. A pair that is not listed is no edge of the fit, and its
        interval holds only zero.
    centrality : DataFrame
        One row per `class`, `feature` and `measure`: the fit's `value`, `lower` and `upper`.
    stability : DataFrame
        Classes by measures: the centrality-stability coefficient. It is the largest share of the samples, up
        to 0.75, that can be dropped while the measure correlates above 0.7 with the fit's in 95% of draws.
    case_dropping : DataFrame
        For each `class`, `measure` and share `dropped`, the `mean` of that correlation, and the `lower` value
        that 95% of the draws reach.
    fit : Fit
    level : float
    resamples : int
        How many converged, and so count.
    notes : tuple of str
        What the intervals mean, which rows were kept together, and how many refits failed.
    """

    table: pd.DataFrame
    centrality: pd.DataFrame
    stability: pd.DataFrame
    case_dropping: pd.DataFrame
    fit: Fit
    level: float
    resamples: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        lines = [
            f"{100 * self.level:g}% intervals of the edges, from {self.resamples} bootstrap draws",
            repr(self.table),
            "Share of the samples that can be dropped before a centrality changes its order",
            self.stability.to_string(float_format="{:.2f}".format),
        ]
        return "\n".join([*lines, *self.notes])
