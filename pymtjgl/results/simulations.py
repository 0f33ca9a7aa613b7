"""What the simulators return."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.archive import stored
from .._base.arrays import Array
from .._base.checks import check_count
from .base import Result
from .conversion import as_network
from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class WeakenedTruth(Network):
    """The precision matrices of covariances whose correlations were all scaled down.

    Scaling fills each subnetwork with small entries. `graph` is the sparse network before it, whose edges
    are the ones that `recovery` counts as true.
    """

    graph: Network


@stored
class Simulation(NamedTuple):
    """Samples, and the precision matrices that they were drawn from."""

    Y: list[pd.DataFrame]
    truth: Network

    @property
    def table(self) -> pd.DataFrame:
        """The true edges."""
        return self.truth.edges()

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the true network."""
        return self.truth.plot(ax, **options)


@dataclass(frozen=True, eq=False)
class BlockNetwork(Result):
    """The adjacency matrix `A`, the correlations `C`, the partial correlations `PCor`, and the `labels`."""

    A: pd.DataFrame
    C: pd.DataFrame
    PCor: pd.DataFrame
    labels: Array

    @property
    def network(self) -> Network:
        """The network whose partial correlations are `PCor`."""
        return as_network([2 * np.eye(len(self.A)) - self.PCor * self.A])

    @property
    def table(self) -> pd.DataFrame:
        """Its edges."""
        return self.network.edges()

    def sample(self, n: int, seed: Any = None) -> pd.DataFrame:
        """Draw n Gaussian samples with mean 0 and covariance `C`."""
        noise = np.random.default_rng(seed).standard_normal((check_count("n", n), len(self.C)))
        return pd.DataFrame(noise @ np.linalg.cholesky(self.C).T, columns=self.C.columns)
