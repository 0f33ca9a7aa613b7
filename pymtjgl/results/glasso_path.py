"""The result of `networkInferenceGlassoBIC`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .base import Result
from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class GlassoPath(Result):
    """Graphical lasso fits on the correlation scale. Every path follows the ascending `penaltieslist`.

    Attributes
    ----------
    fits : list of Fit
    pathBIC : array
        R's score, -BIC / 2, so the largest is best. It is -inf for a fit that did not converge.
    """

    fits: list[Fit]
    penaltieslist: Array
    pathBIC: Array

    @property
    def best(self) -> Fit:
        """The fit with the best score."""
        return self.fits[int(self.pathBIC.argmax())]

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
        return [one.to_numpy()[0] for one in self.fits]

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

    def __repr__(self) -> str:
        return f"Best of {len(self.fits)} penalties: {self.best.settings.lambda1:.3g}\n{self.best!r}"
