"""The `fit` command."""

import argparse
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._base.errors import InputError, listing
from ..estimators.shock.fitting import shock
from ..inputs.prepare import prepare
from ..io.classes import read_classes
from ..penalties import choose_penalty
from ..rcompat.estimators import JGL
from ..results.fit import Fit
from ..selection.tuning import tune
from .messages import exit_code
from .options import FITTING, PREPARING, READING, TUNING
from .output import RESULTS, claim, write_results


def _given(arguments: argparse.Namespace, table: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in table}


def _describe(Y: Mapping[str, pd.DataFrame]) -> str:
    features = next(iter(Y.values())).columns
    lines = [
        f"Read {len(Y)} class{'es' * (len(Y) > 1)} and {len(features)} features ({listing(features, 3)})"
    ]
    lines += [f"  {name}: {len(table)} samples ({listing(table.index, 3)})" for name, table in Y.items()]
    return "\n".join(lines)


def fit_command(arguments: argparse.Namespace) -> int:
    """Fit networks to files, and write the edges, the fit and a report."""
    Y = read_classes(*arguments.files, **_given(arguments, READING))
    print(notes := _describe(Y))
    claim(arguments, RESULTS)
    if steps := _given(arguments, PREPARING):
        Y = prepared = prepare(Y, **steps)
        print(done := prepared.report())
        notes += f"\n{done}"
    fit, tuning = _estimate(Y, arguments)
    print(fit)
    write_results(fit, arguments.out, tuning, {"Input": f"{arguments.command}\n\n{notes}"})
    return exit_code([fit])


def _estimate(Y: Any, arguments: argparse.Namespace) -> tuple[Fit, Any]:
    options, choosing = _given(arguments, FITTING), _given(arguments, TUNING)
    options["penalty"] = choose_penalty(options.get("penalty"), options.pop("expo", None))
    if len(Y) == 1:
        options.setdefault("lambda2", [0.0])
    fixed = [name for name in ("lambda1", "lambda2") if len(options.get(name, ())) == 1]
    options |= {name: options[name][0] for name in fixed}
    if arguments.jobs is not None:
        choosing["n_jobs"] = arguments.jobs
    if len(fixed) == 2 and choosing:
        raise InputError(
            "--criterion, --seed and --jobs act on tuning, but both lambdas are given: omit one or the other"
        )
    if arguments.shock:
        return shock(Y, calibration=arguments.shock, **options, **choosing), None
    if len(fixed) == 2:
        return JGL(Y, **options), None
    tuning = tune(Y, **options, **choosing)
    best = tuning.best.settings
    print(f"Chose lambda1 = {best.lambda1:.4g} and lambda2 = {best.lambda2:.4g} by {tuning.criterion}")
    return tuning.best, tuning
