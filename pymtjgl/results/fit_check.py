"""The result of `check_fit`."""

from dataclasses import dataclass

import pandas as pd

from .base import Result
from .fit import Fit
from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class FitCheck(Result):
    """How a fit from R compares with ours, and how each compares with the optimum.

    Attributes
    ----------
    difference : float
        The Frobenius distance between the two fits, over all classes, relative to the size of ours.
    table : DataFrame
        One row for each `fit`, "R" and "pymtjgl": its relative `distance` from the optimum; the `excess` of
        its objective over the optimum's, which is infinite unless it is positive definite; its `edges`; how
        many of the optimum's it has `missed`; and how many are `extra`. Each class's edges count separately.
    disputed : DataFrame
        The edges that only one of the two fits has, largest first: `feature1, feature2, class`, and the
        partial correlations in `R`, in `pymtjgl` and at the `optimum`.
    fit : Fit
        Ours, with the given options.
    theirs : Network
    optimum : Fit
        Ours, run to a much tighter tolerance. Its `certificate` bounds its own error.
    notes : tuple of str
    """

    difference: float
    table: pd.DataFrame
    disputed: pd.DataFrame
    fit: Fit
    theirs: Network
    optimum: Fit
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        edges = f"{len(self.disputed):,} edge{'s' * (len(self.disputed) != 1)}"
        lines = [
            f"The two fits differ by {self.difference:.1e} of their size, and in {edges}.",
            f"Against the optimum, which is certified to {self.optimum.certificate:.0e}:",
            self.table.to_string(index=False, float_format="{:.1e}".format),
        ]
        return "\n".join([*lines, *self.notes])
