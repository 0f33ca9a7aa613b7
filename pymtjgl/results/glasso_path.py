"""The result of `networkInferenceGlassoBIC`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .tuning import Tuning


@dataclass(frozen=True, eq=False, repr=False)
class GlassoPath(Tuning):
    """A tuning of the graphical lasso on the correlation scale, with R's names for its parts.

    `table`, `fits` and every path follow the ascending `penaltieslist`.
    """

    @property
    def penaltieslist(self) -> Array:
        """The values of λ1."""
        return self.table["lambda1"].to_numpy()

    @property
    def pathBIC(self) -> Array:
        """R's score, -BIC / 2, so the largest is best. It is -inf for a fit that did not converge."""
        return np.where(self.table["converged"], -self.table["bic"] / 2, -np.inf)

    @property
    def Theta(self) -> pd.DataFrame:
        """The best precision matrix."""
        return self.best.theta[0]

    @property
    def Sigma(self) -> pd.DataFrame:
        """Its inverse."""
        return pd.DataFrame(np.linalg.inv(self.Theta), self.best.features, self.best.features)

    @property
    def A(self) -> pd.DataFrame:
        """Its adjacency matrix, with ones on the diagonal as in R."""
        return (self.Theta != 0).astype(int)

    @cached_property
    def pathTheta(self) -> list[Array]:
        """`Theta` at each penalty."""
        lacking = np.full((len(self.best.features),) * 2, np.nan)
        return [lacking if one is None else one.to_numpy()[0] for one in self.fits or ()]

    @cached_property
    def pathSigma(self) -> list[Array]:
        """`Sigma` at each penalty."""
        return [np.linalg.inv(theta) for theta in self.pathTheta]

    @cached_property
    def pathA(self) -> list[Array]:
        """`A` at each penalty."""
        return [(theta != 0).astype(int) for theta in self.pathTheta]

    @property
    def resGlasso(self) -> dict[str, Array]:
        """The path as R's `glassopath` lays it out: `w` and `wi` are (p, p, penalties)."""
        return {
            "w": np.dstack(self.pathSigma),
            "wi": np.dstack(self.pathTheta),
            "rholist": self.penaltieslist,
        }
