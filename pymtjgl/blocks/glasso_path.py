"""The graphical lasso on one block, tuned by BIC."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_count
from ..fit import fit
from ..inputs import checked_settings, varying_classes
from ..linalg import Array
from ..result import Fit, LikeAList, warn_unless_converged


@dataclass(frozen=True, eq=False, repr=False)
class GlassoPath(LikeAList):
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


def networkInferenceGlassoBIC(dataNet: Any, nb_rho: int = 100) -> GlassoPath:
    """Fit the graphical lasso to one block's correlations, and choose the penalty by BIC.

    Unlike R, the penalties are evenly spaced in the logarithm, from the largest correlation down to 1e-4
    of it (1e-2 unless there are more samples than features). They line up with the paths, and `Theta` is
    symmetric and converged.

    Parameters
    ----------
    dataNet : samples-by-features table
        At least two features.
    nb_rho : int
        The number of penalties.

    Returns
    -------
    GlassoPath
    """
    classes, count = varying_classes(dataNet), check_count("nb_rho", nb_rho, 2)
    if len(classes.names) > 1:
        raise InputError("dataNet must be one table; for several classes, use shock() or tune()")
    if len(classes.features) < 2:
        raise InputError("dataNet has one feature, and a network needs two: skip the blocks of size 1")
    scale = classes.variances[0] ** -0.5
    classes = replace(
        classes,
        variances=np.ones_like(classes.variances),
        values=tuple(x * scale for x in classes.values),
        given=None if classes.given is None else classes.given * np.outer(scale, scale),
    )
    depth = 1e-4 if classes.sizes[0] > len(scale) else 1e-2
    penalties = np.geomspace(depth, 1, count) * (np.abs(np.triu(classes.covariances(), 1)).max() or 1)
    fits: list[Fit] = []
    for rho in penalties[::-1]:
        fits.insert(
            0, fit(classes, checked_settings(classes, rho, 0, penalty="group"), fits[0] if fits else None)
        )
    worst = max(fits, key=lambda one: one.certificate)
    warn_unless_converged(worst.certificate, worst.iters, worst.settings)
    return GlassoPath(fits, penalties, np.array([-one.bic / 2 if one.converged else -np.inf for one in fits]))
