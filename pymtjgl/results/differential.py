"""The result of `differential_network`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError
from .base import Result
from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class Difference(Network):
    """A difference of two precision matrices, which has no partial correlations."""

    @property
    def edge_correlations(self) -> Array:  # type: ignore[override]
        raise InputError("a difference of precision matrices has no partial correlations: use its `delta`")

    @property
    def edge_weights(self) -> Array:
        """(1, E) differences."""
        return self.values

    def _quantities(self) -> dict[str, Array]:
        return {"theta": self.values}


@dataclass(frozen=True, eq=False, repr=False)
class DifferentialNetwork(Result):
    """An estimate of Θ_2 - Θ_1.

    Attributes
    ----------
    network : Network
        The estimate as a sparse network of one class.
    lambda1 : float
    certificate : float
        The largest relative fault in the linear programme's optimality conditions.
    """

    network: Network
    lambda1: float
    certificate: float

    @property
    def delta(self) -> pd.DataFrame:
        """The estimate, dense and labelled."""
        return self.network.theta[0]

    @property
    def converged(self) -> bool:
        """Whether the optimality conditions hold to 1e-6."""
        return self.certificate <= 1e-6

    @cached_property
    def entries(self) -> int:
        """How many entries of one triangle, diagonal included, are not zero."""
        return int(np.count_nonzero(self.network.diagonal)) + self.network.values.size

    def edges(self) -> pd.DataFrame:
        """One row per pair that differs, largest first: `feature1, feature2, delta`."""
        values = self.network.values[0]
        order = np.argsort(-np.abs(values), kind="stable")
        return self.network.pair_table(order, {"delta": values[order]})

    @property
    def table(self) -> pd.DataFrame:
        """The same as `edges()`."""
        return self.edges()

    def __repr__(self) -> str:
        return (
            f"Differential network {self.network.classes[0]} at lambda1={self.lambda1:.4g}: "
            f"{self.network.values.size} edges among {len(self.network.features)} features"
        )
