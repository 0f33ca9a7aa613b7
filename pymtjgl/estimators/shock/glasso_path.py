"""The graphical lasso on one block, tuned by BIC."""

from typing import Any

import numpy as np

from ..._base.checks import check_count
from ..._base.errors import InputError
from ...core.screening import emptying_lambda1
from ...inputs.classes import varying_classes
from ...inputs.settings import checked_settings
from ...results.glasso_path import GlassoPath
from ...selection.criteria import Criterion
from ...selection.joint import Joint
from ...selection.path import Path
from ...selection.search import Search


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
    classes = classes.standardised
    # The path gives the inverses too, and inverting magnifies an error.
    settings = checked_settings(classes, 0, 0, penalty="group", tol=1e-6)
    depth = 1e-4 if classes.sizes[0] > len(classes.features) else 1e-2
    penalties = np.geomspace(1, depth, count) * (emptying_lambda1(classes, settings) or 1)
    search = Search(Joint(settings), classes, Criterion("bic"), keep_fits=True)
    search.walk([Path("lambda1", tuple(penalties.tolist()), {"lambda2": 0.0})])
    found = search.tuning()
    table, fits = found.table[::-1].reset_index(drop=True), (found.fits or [])[::-1]
    return GlassoPath(found.best, table, found.criterion, fits, found.parameters, found.notes)
