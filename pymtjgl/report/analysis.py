"""All that a report describes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.checks import check_number
from .._base.errors import InputError
from ..plots.edges import Edges, edges_of
from ..results.network import Network
from ..results.permutation_test import PermutationTest
from ..results.refit import Refit
from ..results.tuning import Tuning

LEVEL = 0.05
"""The level of the global tests, and of the family-wise error."""


@dataclass(frozen=True)
class Analysis:
    """An estimate with its edges, the tuning that chose it, the test, the data and further doubts."""

    result: Any
    edges: Edges
    tuning: Tuning | None
    test: PermutationTest | None
    data: Any
    notes: tuple[str, ...]
    fdr: float

    @property
    def network(self) -> Network:
        """The estimate's network."""
        return self.edges.network

    @property
    def is_tuned(self) -> bool:
        """Whether the tuning chose this estimate, or the edges of this refit, and not some other one."""
        if self.tuning is None:
            return False
        best, own = getattr(self.tuning.best, "network", self.tuning.best), self.network
        same_values = isinstance(own, Refit) or np.array_equal(best.values, own.values)
        return np.array_equal(best.pairs, own.pairs) and same_values


def analysis_of(fit: Any, tuning: Any, test: Any, data: Any, notes: Any, fdr: float) -> Analysis:
    """Check the arguments of `write_report`."""
    check_number("fdr", fdr, below=1)
    if isinstance(fit, PermutationTest):
        raise InputError("a report needs a fit or a tuning first: give the test as test=")
    if tuning is None:
        tuning = fit if isinstance(fit, Tuning) else getattr(fit, "tuning", None)
    elif not isinstance(tuning, Tuning):
        raise InputError(f"tuning must be the result of tune, not a {type(tuning).__name__}")
    result, notes = fit.best if isinstance(fit, Tuning) else fit, [notes] if isinstance(notes, str) else notes
    return Analysis(result, edges_of(result, test, fdr), tuning, test, data, tuple(map(str, notes)), fdr)
