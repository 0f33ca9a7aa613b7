"""Select the partition."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..errors import InputError, check_choice, listing
from ..inputs import Classes, varying_classes
from ..linalg import Array
from ..result import LikeAList
from .likelihood import path_table
from .slope import Jump, Regression, dimension_jump, robust_regression
from .tree import Tree, spanning_tree

CALIBRATIONS = ("robust", "jump")

FEWEST_MODELS = 11

LEVEL = 0.01
"""The chance of finding any block at all among independent Gaussian features."""


@dataclass(frozen=True, eq=False, repr=False)
class Selection(LikeAList):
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


def shockSelect(expdata: Any) -> Selection:
    """Split the features into independent blocks, by the slope heuristic.

    Unlike R, the result does not depend on the rows' order, the units or the means, the regression is
    robust, and features among which no correlation stands out from chance all stay alone.

    Parameters
    ----------
    expdata : samples-by-features table, or several classes as for `JGL`
        Several classes get one partition, from the sum of their log-likelihoods. No block can have as
        many features as the smallest class has samples.

    Returns
    -------
    Selection
        With `SHDJlabels` from the dimension jump and `SHRRlabels` from robust regression.
    """
    return select(varying_classes(expdata))


def select(classes: Classes) -> Selection:
    """`shockSelect` on checked classes."""
    n, p = classes.sizes.min(), len(classes.features)
    if n < 3:
        smallest = classes.names[classes.sizes.argmin()]
        raise InputError(f"class {smallest!r} has {n} samples, and a block of two features needs 3: drop it")
    tree = spanning_tree(classes)
    table, singular = path_table(classes, tree)
    if 0 < len(singular) < n:
        cause = (
            f"the covariance of {listing(classes.features[singular])} is singular or indefinite, so no "
            "partition can join them: drop duplicated or collinear features, and repeated samples"
        )
        if len(singular) == 2 or len(table) < FEWEST_MODELS:
            raise InputError(cause)
        warnings.warn(cause, stacklevel=3)
    if len(table) < FEWEST_MODELS:
        raise InputError(
            f"the slope heuristic needs {FEWEST_MODELS} candidate partitions (models), but {p} features and "
            f"{n} samples give {len(table)}: fit them without blocks by tune(), or use cluster_glasso()"
        )
    dimensions, loglikes = table.df.to_numpy(), table.loglike.to_numpy()
    table["aic"] = 2 * dimensions - 2 * loglikes
    table["bic"] = np.log(classes.sizes).mean() * dimensions - 2 * loglikes
    calibrations = dimension_jump(dimensions, loglikes), robust_regression(dimensions, loglikes)
    return Selection(classes.features, tree, table, *calibrations, _p_value(classes, tree.pairs[:, 0]))


def _p_value(classes: Classes, pair: Array) -> float:
    """Bonferroni's bound for the strongest pair, with the classes combined by Fisher's method.

    The slope heuristic cannot stand in for this test: it charges the strongest of all pairs no more than
    any other parameter, and so finds blocks in pure noise.
    """
    p = len(classes.features)
    squares = classes.blocks(pair[None])[:, 0, 0, 1] ** 2 / classes.variances[:, pair].prod(1)
    each = scipy.special.betainc(classes.sizes / 2 - 1, 0.5, 1 - squares)
    combined = scipy.special.gammaincc(len(each), -np.log(each.clip(1e-300)).sum())
    return float(min(1, combined * p * (p - 1) / 2))
