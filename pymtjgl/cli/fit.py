"""The `fit` command: read, prepare, estimate, test, and write."""

import argparse
import shutil
from collections.abc import Mapping
from typing import Any

from .._base.errors import InputError, listing, sentence
from ..inference.permutation import permutation_test
from ..inputs.annotated import Annotated
from ..inputs.counts import check_not_raw_counts
from ..inputs.prepare import prepare
from ..io.classes import read_classes
from .estimate import checked_model, estimate, is_tuned
from .folder import claimed
from .messages import exit_code, recorded_warnings, respelled, tell
from .options import LAMBDAS, PREPARING, RESAMPLING, flag, given, reading
from .output import RESULTS, write_results

CHECKPOINT = ".pymtjgl-checkpoint"
"""The folder within --out from which a killed run resumes. It is removed once the results are written."""

MOST_TESTED = 5000
"""More features are tested only on request, since each shuffle costs their number squared."""

LATENT_NOTE = (
    "The test compares the observed features' networks, so a difference may be due to latent factors."
)


def fit_command(arguments: argparse.Namespace) -> int:
    """Estimate the classes' networks, test how they differ, and write tables and a report."""
    options, out = vars(arguments), arguments.out
    checked_model(options)
    inputs = [*arguments.files, *given(options, ["samples", "prior"]).values()]
    with claimed(out, RESULTS, arguments.overwrite, inputs), recorded_warnings() as warned:
        Y = _read(options)
        print(described := _describe(Y))
        if steps := given(options, PREPARING):
            Y = prepare(Y, **steps)
            print(done := respelled(Y.report()))
            described += f"\n{done}"
        tested = options.get("test", len(Y) > 1 and not given(options, LAMBDAS))
        if len(Y) == 1 and "lambda1" in options and options.get("model") in (None, "joint", "latent"):
            options.setdefault("lambda2", [0.0])
        resampling = _resampling(options, tested) | {"checkpoint": out / CHECKPOINT}
        fit, tuning = estimate(Y, options, resampling)
        print(_summary(fit if hasattr(fit, "tuning") else tuning or fit))
        test, notes = _test(Y, options, resampling) if tested else (None, [])
        # A result's own notes reach the report by themselves.
        noted = " ".join(note for one in (tuning, test) for note in getattr(one, "notes", ())).lower()
        notes += [sentence(respelled(text)) for text in warned if text.lower() not in noted]
        sections = {"Input": f"{arguments.command}\n\n{described}"}
        write_results(out, fit, tuning, test, data=Y, notes=notes, sections=sections, spelling=respelled)
        shutil.rmtree(out / CHECKPOINT, ignore_errors=True)
    return exit_code([fit])


def _read(options: Mapping[str, Any]) -> Annotated:
    Y = read_classes(*options["files"], **reading(options))
    if not given(options, ["normalize", "log2"]):
        check_not_raw_counts(Y)
    return Y


def _describe(Y: Annotated) -> str:
    features = next(iter(Y.values())).columns
    lines = [
        f"Read {len(Y)} class{'es' * (len(Y) > 1)} and {len(features)} features ({listing(features, 3)})"
    ]
    lines += [f"  {name}: {len(table)} samples ({listing(table.index, 3)})" for name, table in Y.items()]
    return "\n".join([*lines, *map(respelled, Y.notes)])


def _summary(result: Any) -> str:
    """A result as Python prints it, but with its notes' advice in the command's own options."""
    text = repr(result)
    for note in getattr(result, "notes", ()):
        text = text.replace(note, respelled(note))
    return text


def _resampling(options: Mapping[str, Any], tested: bool) -> dict[str, Any]:
    """The arguments that tuning and the test share. An option that would have no effect is refused."""
    if not tested and "permutations" in options:
        raise InputError("--permutations acts on the test of differences: add --test")
    if (idle := given(options, RESAMPLING)) and not (tested or is_tuned(options)):
        name = flag(next(iter(idle)))
        raise InputError(
            f"{name} acts on tuning and tests, but the lambdas are given: omit it, or add --test"
        )
    if "subjects" in options and "independent_rows" in options:
        raise InputError("--subjects and --independent-rows contradict each other: give one")
    resampling = given(options, ["subjects", "seed"]) | {"n_jobs": options.get("jobs")}
    return resampling | ({"subjects": False} if "independent_rows" in options else {})


def _test(Y: Annotated, options: Mapping[str, Any], resampling: dict[str, Any]) -> tuple[Any, list[str]]:
    """The test, or the reason why there is none. The network is worth writing either way."""
    is_asked_for = bool(given(options, ["test", "permutations"]))
    try:
        if not is_asked_for and next(iter(Y.values())).shape[1] > MOST_TESTED:
            raise InputError(f"with over {MOST_TESTED:,} features that is slow: use --top, or add --test")
        test = permutation_test(Y, **given(options, ["permutations"]), **resampling)
    except InputError as error:
        if is_asked_for:
            raise
        tell("warning", note := f"The differences were not tested: {error}")
        return None, [respelled(note)]
    print(_summary(test))
    return test, [LATENT_NOTE] if options.get("model") == "latent" else []
