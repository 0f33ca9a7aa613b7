"""The fits that resampling repeats."""

import warnings
from typing import Any

from .._base.errors import ConvergenceWarning, NoMinimiserError
from ..core.fit import fit
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit, warn_unless_converged
from ..results.network import Network


def whole_fit(classes: Classes, settings: Settings) -> Fit:
    whole = fit(classes, settings, progress=True)
    warn_unless_converged(whole.certificate, whole.iters, settings, stacklevel=4)
    return whole


def refit(classes: Classes, settings: Settings) -> Network | None:
    try:
        result = fit(classes, settings)
    except NoMinimiserError:
        return None
    lean = Network(result.classes, result.features, result.diagonal, result.pairs, result.values)
    return lean if result.converged else None


def converged_only(outcomes: list[tuple[Any, int]]) -> tuple[list[Any], int]:
    kept = [outcome for outcome, _ in outcomes if outcome is not None]
    if not kept:
        raise NoMinimiserError("none of the refits converged: raise lambda1 or maxiter")
    if len(kept) < len(outcomes):
        message = f"{len(outcomes) - len(kept)} of {len(outcomes)} refits did not converge, and were left out"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return kept, sum(constant for _, constant in outcomes)
