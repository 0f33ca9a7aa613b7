"""The estimator that the options ask for."""

from collections.abc import Mapping
from typing import Any

from .._base.errors import InputError
from ..estimators.shock.fitting import shock
from ..io.pairs import read_pairs
from ..penalties import choose_penalty
from ..rcompat.estimators import JGL
from ..selection.tuning import tune
from .options import FITTING, TUNING, flag, given


def is_tuned(options: Mapping[str, Any]) -> bool:
    """Whether some lambda is left out, or has several values."""
    return len(options.get("lambda1", ())) != 1 or len(options.get("lambda2", ())) != 1


def estimate(Y: Any, options: dict[str, Any], resampling: Mapping[str, Any]) -> tuple[Any, Any]:
    """The fit, and the tuning that chose it, if any."""
    fitting, choosing = given(options, FITTING), given(options, TUNING)
    fitting["penalty"] = choose_penalty(fitting.get("penalty"), fitting.pop("expo", None))
    fitting |= {
        name: value[0] for name, value in fitting.items() if isinstance(value, list) and len(value) == 1
    }
    if is_tuned(options):
        fitting |= choosing | resampling
    elif choosing:
        raise InputError(f"{flag(next(iter(choosing)))} acts on tuning, but both lambdas are given")
    if "prior" in fitting:
        fitting["prior"] = read_pairs(fitting["prior"], **given(options, ["encoding"]))
    if "shock" in options:
        return shock(Y, calibration=options["shock"], **fitting), None
    if not is_tuned(options):
        return JGL(Y, **fitting), None
    tuning = tune(Y, **fitting)
    return tuning.best, tuning
