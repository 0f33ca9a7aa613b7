"""The estimator that the options ask for."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._base.errors import InputError
from ..estimators.models.garrote import garrote
from ..estimators.models.hub import hub_glasso
from ..estimators.models.latent import latent_glasso
from ..estimators.shock.fitting import shock
from ..io.pairs import read_pairs
from ..penalties import choose_penalty
from ..rcompat.estimators import JGL
from ..selection.tuning import tune
from .options import FITTING, TUNING, flag, given


class Model(NamedTuple):
    """A choice of --model: its function, its lambdas, and its options besides those that all models take."""

    function: Callable[..., Any]
    lambdas: tuple[str, ...]
    options: tuple[str, ...] = ()


EVERY_MODEL_TAKES = ("maxiter", "tol", "criterion")
PENALISED = ("penalty", "expo", "weights")
MODELS = {
    "joint": Model(
        JGL, ("lambda1", "lambda2"), (*PENALISED, "penalize_diagonal", "solver", "edges", "prior", "shock")
    ),
    "garrote": Model(garrote, ("lambda1",)),
    "hub": Model(hub_glasso, ("lambda1", "lambda2", "lambda3")),
    "latent": Model(latent_glasso, ("lambda1", "lambda2", "mu"), PENALISED),
}


def checked_model(options: Mapping[str, Any]) -> Model:
    """The chosen model. An option that it does not take is refused."""
    model = MODELS[name := options.get("model", "joint")]
    for option in given(options, [*FITTING, *TUNING, "shock"]):
        if option not in (*model.lambdas, *model.options, *EVERY_MODEL_TAKES):
            raise InputError(f"{flag(option)} does not go with --model {name}")
    return model


def is_tuned(options: Mapping[str, Any]) -> bool:
    """Whether some lambda is left out, or has several values."""
    return any(len(options.get(name, ())) != 1 for name in checked_model(options).lambdas)


def estimate(Y: Any, options: dict[str, Any], resampling: Mapping[str, Any]) -> tuple[Any, Any]:
    """The fit, and the tuning that chose it, if any."""
    model, arguments = checked_model(options), given(options, [*FITTING, *TUNING])
    arguments |= {name: value[0] for name, value in given(options, model.lambdas).items() if len(value) == 1}
    if "expo" in arguments:
        arguments["penalty"] = choose_penalty(arguments.get("penalty"), arguments.pop("expo"))
    if is_tuned(options):
        arguments |= resampling
    elif choosing := given(options, TUNING):
        raise InputError(f"{flag(next(iter(choosing)))} acts on tuning, but the lambdas are given")
    if "prior" in arguments:
        arguments["prior"] = read_pairs(arguments["prior"], **given(options, ["encoding"]))
    if "shock" in options:
        return shock(Y, calibration=options["shock"], **arguments), None
    if model.function is JGL and is_tuned(options):
        tuning = tune(Y, **arguments)
        return tuning.best, tuning
    fit = model.function(Y, **arguments)
    return fit, getattr(fit, "tuning", None)
