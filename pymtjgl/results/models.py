"""The results of `garrote`, `hub_glasso` and `latent_glasso`."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import listing
from .fit import status_line
from .network import Network
from .tuning import Tuning


@dataclass(frozen=True, eq=False, repr=False)
class ModelFit(Network):
    """Estimated precision matrices under a model with parameters of its own.

    Attributes
    ----------
    lambdas : dict
        The parameters, under the names of their arguments.
    standardize : bool
        Whether they act on each class's correlations. The estimate keeps the data's units.
    adaptive : bool
        Whether this is a second fit, in which they were lowered for what the first one found.
    sizes, loss, objective, iters
        As in `Fit`.
    certificate : float
        A bound on the relative Frobenius distance of the precision matrices from the optimum.
    target : float
        The largest certificate that counts as converged.
    tuning : Tuning or None
        The search, if any parameter was chosen.
    notes : tuple of str
        Whatever casts doubt on the result.
    """

    lambdas: dict[str, float]
    standardize: bool
    adaptive: bool
    sizes: Array
    loss: Array
    objective: float
    certificate: float
    target: float
    iters: int
    tuning: Tuning | None = field(default=None, kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def converged(self) -> bool:
        """Whether the certificate meets the tolerance."""
        return bool(self.certificate <= self.target)

    def status(self) -> str:
        """One line on convergence."""
        remedy = "raise maxiter, tol or lambda1" + ", or use standardize=True" * (not self.standardize)
        return status_line(self.certificate, self.target, self.iters, remedy)

    def _structure(self) -> list[str]:
        return []

    def _lines(self) -> list[str]:
        values = ", ".join(f"{name}={value:.4g}" for name, value in self.lambdas.items())
        source = "Fitted at" if self.tuning is None else f"Chosen by {self.tuning.criterion}:"
        head = f"{source} {values}{', on correlations' * self.standardize}{', adaptive' * self.adaptive}"
        return [*super()._lines(), *self._structure(), head, self.status(), *self.notes]


@dataclass(frozen=True, eq=False, repr=False)
class GarroteFit(ModelFit):
    """The result of `garrote`. `start` is the estimate whose entries were shrunk."""

    start: Network


@dataclass(frozen=True, eq=False, repr=False)
class HubFit(ModelFit):
    """The result of `hub_glasso`: `theta` is Z + V + Vᵀ.

    Attributes
    ----------
    hub_columns : list of DataFrame
        For each class, the columns of V that are not zero.
    """

    hub_columns: list[pd.DataFrame]

    @property
    def hubs(self) -> list[list[str]]:
        """Each class's hubs, by name."""
        return [list(columns) for columns in self.hub_columns]

    def _structure(self) -> list[str]:
        return [
            f"Hubs in {name}: {listing(hubs, 10) or 'none'}" for name, hubs in zip(self.classes, self.hubs)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class LatentFit(ModelFit):
    """The result of `latent_glasso`: `theta` is the network given the latent factors.

    The observed features have the precision matrix `theta` less `low_rank`.

    Attributes
    ----------
    penalty : str
    loadings : list of DataFrame
        For each class, features by factors, strongest first; `low_rank` is `loadings @ loadings.T`.
    scores : list of DataFrame, or None
        For each class, samples by factors: each factor's expected value given the sample. None for
        covariance input.
    """

    penalty: str
    loadings: list[pd.DataFrame]
    scores: list[pd.DataFrame] | None = None

    @property
    def ranks(self) -> list[int]:
        """Each class's number of factors."""
        return [loadings.shape[1] for loadings in self.loadings]

    @cached_property
    def low_rank(self) -> list[pd.DataFrame]:
        """Each class's low-rank part, dense and labelled like `theta`."""
        products = (loadings.to_numpy() @ loadings.to_numpy().T for loadings in self.loadings)
        return [0 * theta + product for theta, product in zip(self.theta, products)]

    def observed_precisions(self) -> Array:
        """The (K, p, p) precision matrices of the features alone, with the factors integrated out."""
        return self.to_numpy() - np.nan_to_num(self.low_rank)

    def _structure(self) -> list[str]:
        return [f"Number of latent factors in each class: {' '.join(map(str, self.ranks))}"]
