"""The result of choosing on a grid."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .base import Result


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result):
    """The outcome of `tune`, or of choosing any other estimator's parameters.

    Attributes
    ----------
    best : Fit, or the estimator's own result
        The fit to all the data at the chosen point.
    table : DataFrame
        One row per grid point: the parameters, `aic, bic, ebic, edges, converged, best`, and a column named
        after any other criterion. With "cv" or "stars", `constant_columns` counts the columns that the
        draws made constant, which are fitted as unconnected.
    criterion : str
    fits : list, or None
        With `keep_fits`, one per row of `table`; None where there is no minimiser.
    parameters : tuple of str
        The columns of `table` that span the grid. The first one varies along each path.
    notes : tuple of str
        Whatever casts doubt on the choice.
    """

    best: Any
    table: pd.DataFrame
    criterion: str
    fits: list[Any] | None = None
    parameters: tuple[str, ...] = ("lambda1", "lambda2")
    notes: tuple[str, ...] = ()

    @property
    def chosen(self) -> pd.Series:
        """The chosen row of `table`."""
        return self.table[self.table["best"]].iloc[0]

    def __repr__(self) -> str:
        names = ("lambda1", "lambda2") if "omega1" in self.parameters else sorted(self.parameters)
        values = ", ".join(f"{name}={self.chosen[name]:.4g}" for name in names)
        if getattr(getattr(self.best, "settings", None), "standardize", False):
            values += ", on correlations"
        head = f"Chosen by {self.criterion} among {len(self.table)} points: {values}"
        return "\n".join([head, repr(self.best), *self.notes])
