"""The result of choosing on a grid."""

from dataclasses import dataclass

import pandas as pd

from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result):
    """The outcome of `tune`.

    Attributes
    ----------
    best : Fit
        The fit to all the data at the chosen point.
    table : DataFrame
        One row per grid point: `lambda1, lambda2, aic, bic, ebic, edges, converged, best`, and `omega1,
        omega2` for such a grid. With "cv" or "stars", a column of that name; `constant_columns` then
        counts the columns that the draws made constant, which are fitted as unconnected.
    criterion : str
    fits : list of Fit, or None
        With `keep_fits`, one per row of `table`; None where there is no minimiser.
    """

    best: Fit
    table: pd.DataFrame
    criterion: str
    fits: list[Fit | None] | None

    def __repr__(self) -> str:
        chosen = self.best.settings
        head = f"Chosen by {self.criterion} among {len(self.table)} points"
        return f"{head}: lambda1={chosen.lambda1:.4g}, lambda2={chosen.lambda2:.4g}\n{self.best!r}"
