"""The result of `edge_stability`."""

from dataclasses import dataclass

import pandas as pd

from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class EdgeStability(Result):
    """The outcome of `edge_stability`.

    Attributes
    ----------
    table : DataFrame
        One row per pair that is ever an edge, most stable first: `frequency_<class>`, the share of
        subsamples in which it is an edge of that class; `altered`, the share in which it is altered; and
        `in_fit`, whether the fit to all the data has it. A high `altered` is no evidence of a difference.
    fit : Fit
    resamples : int
        How many converged, and so count.
    constant_columns : int
        How often a subsample made a column constant. It is then unconnected in that class.
    notes : tuple of str
        Which rows were kept together, and how many refits failed.
    """

    table: pd.DataFrame
    fit: Fit
    resamples: int
    constant_columns: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([f"Edge frequencies in {self.resamples} subsamples", repr(self.table), *self.notes])
