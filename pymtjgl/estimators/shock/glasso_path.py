"""The graphical lasso on one block, tuned by BIC."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._base.checks import check_count
from ..._base.errors import InputError
from ...core.fit import fit
from ...inputs.settings import checked_settings
from ...inputs.single import varying_classes
from ...results.fit import Fit, warn_unless_converged
from ...results.glasso_path import GlassoPath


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
