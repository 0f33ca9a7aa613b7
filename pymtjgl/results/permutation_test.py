"""The result of `permutation_test`."""

from dataclasses import dataclass

import pandas as pd

from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Result):
    """The outcome of `permutation_test`.

    Attributes
    ----------
    statistic, p_value : float
        The global test: the sum over pairs of their squared `difference`.
    table : DataFrame
        One row per pair that is an edge of the fit, largest first: `difference`, the range of its partial
        correlations across classes; `p_value`; `p_fwer`, adjusted by the largest difference in each
        permutation; and `p_fdr`, adjusted by Benjamini and Hochberg's rule over all p(p - 1)/2 pairs.
    fit : Fit
    permutations, constant_columns : int
        As in `EdgeStability`.
    """

    statistic: float
    p_value: float
    table: pd.DataFrame
    fit: Fit
    permutations: int
    constant_columns: int

    def __repr__(self) -> str:
        return (
            f"Test that all classes have the same network: p = {self.p_value:.3g} "
            f"({self.permutations} permutations)\n"
            f"Pairs that differ at a family-wise level of 0.05: {(self.table['p_fwer'] <= 0.05).sum()}"
        )
