"""The result of `admm_iters`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .base import Result
from .conversion import as_network
from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class Iterates(Result):
    """Where R's iteration stopped: dense `theta`, sparse `Z`, and `diff` = Σ |theta - Z|."""

    theta: list[Array]
    Z: list[Array]
    diff: float
    iters: int
    converged: bool

    @property
    def network(self) -> Network:
        """The sparse iterates `Z`."""
        return as_network([np.diag(z) if z.ndim == 1 else z for z in self.Z])

    @property
    def table(self) -> pd.DataFrame:
        """The edges of `Z`."""
        return self.network.edges()

    def __repr__(self) -> str:
        state = "near" if self.converged else "far from"
        return f"ADMM stopped {state} the optimum after {self.iters} iterations (diff {self.diff:.3g})"
