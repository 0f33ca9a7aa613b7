"""The result of `shockSelect`, with its two calibrations."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_choice
from .base import Result
from .partitions import Tree

CALIBRATIONS = ("robust", "jump")

LEVEL = 0.01
"""The chance of finding any block at all among independent Gaussian features."""


@dataclass(frozen=True, eq=False)
class Jump(Result):
    """The calibration by dimension jump.

    Attributes
    ----------
    model : int
    kappa : float
        The breakpoint at which the dimension falls most.
    breakpoints, models : arrays
        `models[i]` is the best at a cost per parameter from `breakpoints[i]` to the next.
    """

    model: int
    kappa: float
    breakpoints: Array
    models: Array

    @property
    def table(self) -> pd.DataFrame:
        """One row per `breakpoint`, with the `model` that is best from there on."""
        return pd.DataFrame({"breakpoint": self.breakpoints, "model": self.models})


@dataclass(frozen=True, eq=False)
class Regression(Result):
    """The calibration by robust regression.

    Attributes
    ----------
    model : int
    chosen : int
        The regression in the middle of the last long run that selects one model.
    starts, slopes, intercepts, models : arrays
        Regression i fits the models from `starts[i]` on, and its slope selects `models[i]`.
    """

    model: int
    chosen: int
    starts: Array
    slopes: Array
    intercepts: Array
    models: Array

    @property
    def table(self) -> pd.DataFrame:
        """One row per regression: `start, slope, intercept, model`."""
        columns = {"start": self.starts, "slope": self.slopes, "intercept": self.intercepts}
        return pd.DataFrame(columns | {"model": self.models})

    @property
    def kappa(self) -> float:
        """The chosen regression's slope."""
        return float(self.slopes[self.chosen])


@dataclass(frozen=True, eq=False, repr=False)
class PartitionChoice(Result):
    """The partitions that the two calibrations select, and how.

    Attributes
    ----------
    features : Index of str
    table : DataFrame
        The candidate partitions, fine to coarse: `threshold, blocks, largest, df, loglike`.
    Djump, DDSE : Jump, Regression
        The calibrations. Their `model` is a row of the table.
    p_value : float
        Of the strongest correlation, times the number of pairs. Above 0.01, every feature stands alone.
    """

    features: pd.Index
    tree: Tree
    table: pd.DataFrame
    Djump: Jump
    DDSE: Regression
    p_value: float

    def model(self, calibration: str = "robust") -> int:
        """The row of `table` that is selected, by "robust" regression or by dimension "jump"."""
        check_choice("calibration", calibration, CALIBRATIONS)
        return 0 if self.p_value > LEVEL else (self.DDSE if calibration == "robust" else self.Djump).model

    def partition(self, calibration: str = "robust") -> pd.Series:
        """Each feature's block, numbered from 1 by first appearance."""
        return pd.Series(self.tree[self.model(calibration)] + 1, self.features, name="block")

    @property
    def SHDJlabels(self) -> Array:
        """The labels that the dimension jump selects."""
        return self.partition("jump").to_numpy(copy=True)

    @property
    def SHRRlabels(self) -> Array:
        """The labels that robust regression selects."""
        return self.partition("robust").to_numpy(copy=True)

    @property
    def capusheOutput(self) -> dict[str, Any]:
        """Both calibrations, and the dimensions that AIC and BIC would select, under R's names."""
        table = self.table
        by = {f"{name.upper()}_capushe": int(table.df[table[name].idxmin()]) for name in ("aic", "bic")}
        return {"DDSE": self.DDSE, "Djump": self.Djump, **by}

    def __repr__(self) -> str:
        rows = self.table.loc[[self.model(name) for name in CALIBRATIONS], :"loglike"]  # type: ignore[misc]
        note = f"\nNo correlation stands out from chance (p = {self.p_value:.2g})" * (self.p_value > LEVEL)
        shown = rows.set_axis(["robust regression", "dimension jump"]).to_string()
        return f"Selected from {len(self.table)} partitions of {len(self.features)} features:\n{shown}{note}"
