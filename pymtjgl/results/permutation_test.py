"""The result of `permutation_test`."""

from dataclasses import dataclass

import pandas as pd

from .._base.checks import check_number
from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Result):
    """The outcome of `permutation_test`.

    Attributes
    ----------
    statistic, p_value : float
        The global test. With lambdas, its statistic is the sum of the pairs' squared differences. Without, it
        combines the evidence of a few large differences with that of many small ones.
    table : DataFrame
        One row per pair, strongest evidence first: `difference`, the range of its partial correlations across
        the classes; `statistic`; `p_value`; `p_fdr`, the false discovery rate of the list down to it;
        `p_fwer`, adjusted for the family-wise error; and `partial_correlation_<class>`. A pair that is not
        listed showed no sign of an edge, or was not measured in every class.
    features : DataFrame
        The test of whether each `feature` is rewired, with the same three p-values; NaN if not tested.
    strength, strength_p_value : Series, float
        Each class's sum of absolute partial correlations, and the test that these are equal.
    pairwise, pairwise_table : DataFrames
        With more than two classes, the global test of `class1` against `class2`, with Holm's `p_fwer`; and
        the rows of each such comparison's `table` that have a `p_value` of 0.05 or less.
    null : DataFrame
        For each shuffle, the global `statistic`, the `largest` of a pair, and the range of the `strength`.
    fit : Fit or None
        The fit to the data as they were given, if there were lambdas.
    permutations : int
    notes : tuple of str
        Which rows were kept together, what was left out, and anything that casts doubt on the test.
    """

    statistic: float
    p_value: float
    table: pd.DataFrame
    features: pd.DataFrame
    strength: pd.Series
    strength_p_value: float
    pairwise: pd.DataFrame
    pairwise_table: pd.DataFrame
    null: pd.DataFrame
    fit: Fit | None
    permutations: int
    notes: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes."""
        return tuple(self.strength.index)

    def significant(self, fdr: float = 0.1) -> pd.DataFrame:
        """The rows of `table` that differ at this false discovery rate."""
        check_number("fdr", fdr, below=1)
        return self.table[self.table["p_fdr"] <= fdr]

    def __repr__(self) -> str:
        def found(table: pd.DataFrame) -> str:
            return (
                f"{(table['p_fdr'] <= 0.1).sum():,} at a false discovery rate of 0.1, "
                f"{(table['p_fwer'] <= 0.05).sum():,} at a family-wise level of 0.05"
            )

        lines = [
            f"Test that all classes have the same network: p = {self.p_value:.3g} "
            f"({self.permutations} permutations)",
            f"Pairs that differ: {found(self.table)}",
            f"Features that are rewired: {found(self.features)}",
            f"Test of equal global strength: p = {self.strength_p_value:.3g}",
        ]
        if len(self.pairwise):
            differing = (self.pairwise["p_fwer"] <= 0.05).sum()
            lines.append(
                f"Pairs of classes that differ, family-wise at 0.05: {differing} of {len(self.pairwise)}"
            )
        return "\n".join([*lines, *self.notes])
