"""The `pymtjgl` command."""

import argparse
import io
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .blocks import shock
from .errors import ConvergenceWarning, InputError, listing, optional
from .files import read_classes, save, write_edges, write_graphml
from .files.exports import write_table
from .metrics import recovery
from .options import FITTING, PREPARING, READING, TUNING, flag, make_parser
from .penalties import choose_penalty
from .prepare import prepare
from .report import write_report
from .result import Fit
from .rstyle.estimators import JGL, mtJGL
from .selection import tune
from .simulate import simulate
from .study import run_study, summarise

BAD_INPUT, NOT_CONVERGED, INTERRUPTED = 2, 3, 130
RESULTS = ("edges.csv", "altered_edges.csv", "fit.npz", "tuning.csv", "network.graphml", "report.html")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code: 0, 2 for bad input, or 3 for a fit that did not converge."""
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if "--expo" in words[:-1]:  # argparse would take -1/2 for an option.
        at = words.index("--expo")
        words[at : at + 2] = [f"--expo={words[at + 1]}"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
            # The result's own status is reported last, as an error.
            warnings.filterwarnings("ignore", "Did not converge", ConvergenceWarning)
            arguments = make_parser({"fit": _fit, "demo": _demo, "study": _study}).parse_args(
                words, argparse.Namespace(command=shlex.join(["pymtjgl", *words]))
            )
            return arguments.run(arguments)
    except (InputError, ImportError, OSError) as error:
        _tell("error", error)
    except MemoryError:
        _tell("error", "out of memory: fit fewer features with --top, or raise --lambda1")
    except KeyboardInterrupt:
        _tell("error", "interrupted")
        return INTERRUPTED
    return BAD_INPUT


def _tell(kind: str, message: object) -> None:
    """One line, with Python's keyword arguments spelled as options."""
    names = "|".join([*READING, *PREPARING])
    pattern = rf"`({names})`|(?:prepare\(Y, )?\b({names})=True(?:\))?"
    text = re.sub(pattern, lambda found: flag(found[1] or found[2]), str(message))
    print(f"pymtjgl: {kind}: {' '.join(text.split())}", file=sys.stderr)


def _given(arguments: argparse.Namespace, table: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in table}


def _claim(arguments: argparse.Namespace, names: Sequence[str]) -> None:
    """Make sure, before any long work, that the results have somewhere to go."""
    earlier = [name for name in names if (arguments.out / name).exists()]
    if earlier and not arguments.overwrite:
        raise InputError(
            f"{arguments.out} already holds {listing(earlier)}: choose another --out, or add --overwrite"
        )
    if arguments.out.is_file():
        raise InputError(f"--out must be a folder, but {arguments.out} is a file")
    arguments.out.mkdir(parents=True, exist_ok=True)


def _describe(Y: Mapping[str, pd.DataFrame]) -> str:
    features = next(iter(Y.values())).columns
    lines = [
        f"Read {len(Y)} class{'es' * (len(Y) > 1)} and {len(features)} features ({listing(features, 3)})"
    ]
    lines += [f"  {name}: {len(table)} samples ({listing(table.index, 3)})" for name, table in Y.items()]
    return "\n".join(lines)


def _fit(arguments: argparse.Namespace) -> int:
    """Fit networks to files, and write the edges, the fit and a report."""
    Y = read_classes(*arguments.files, **_given(arguments, READING))
    print(notes := _describe(Y))
    _claim(arguments, RESULTS)
    if steps := _given(arguments, PREPARING):
        Y = prepared = prepare(Y, **steps)
        print(done := prepared.report())
        notes += f"\n{done}"
    fit, tuning = _estimate(Y, arguments)
    print(fit)
    _write(fit, arguments.out, tuning, {"Input": f"{arguments.command}\n\n{notes}"})
    return _exit_code([fit])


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


def _write(fit: Fit, out: Path, tuning: Any, sections: Mapping[str, Any]) -> None:
    edges, altered, stored, grid, graph, report = (out / name for name in RESULTS)
    save(fit, stored)
    for path in (edges, altered, grid, graph, report):  # None may be left over from another fit.
        path.unlink(missing_ok=True)
    write_edges(fit, edges)
    write_edges(fit, altered, altered=True)
    if tuning is not None:
        write_table(tuning.table, grid)
    extras: dict[Path, Callable[[], None]] = {
        graph: lambda: write_graphml(fit, graph),
        report: lambda: write_report(fit, report, tuning=tuning, sections=sections),
    }
    for path, write in extras.items():
        try:
            write()
        except ImportError as error:
            _tell("warning", f"{path.name} was not written; {error}")
    print(f"Wrote {', '.join(name for name in RESULTS if (out / name).exists())} in {out}")


def _exit_code(fits: Sequence[Fit]) -> int:
    failed = [fit for fit in fits if not fit.converged]
    if failed:
        _tell("error", failed[0].status())
    return NOT_CONVERGED if failed else 0


def _demo(arguments: argparse.Namespace) -> int:
    """Simulate two classes, and show how well four penalties recover their networks."""
    if arguments.out:
        _claim(arguments, RESULTS)
    Y, truth = simulate(p=50, n=400)
    notes = f"Simulated 2 classes of 400 samples and 50 features, with {len(truth.edges())} edges in all"
    print(notes)
    fits, rows = [], []
    for expo, lambda2 in {"1/2": 0.05, "3/2": 0.05, "-1/2": 0.001, "2": 0.05}.items():
        fits.append(fit := mtJGL(Y, expo, 0.15, lambda2))
        scores = recovery(fit, truth)[["sensitivity", "specificity", "fdr"]]
        rows.append(
            {
                "expo": expo,
                "lambda1": fit.settings.lambda1,
                "lambda2": lambda2,
                "edges": len(fit.edges()),
                **scores,
            }
        )
    table = pd.DataFrame(rows)
    print(table.to_string(index=False, float_format="{:.3f}".format))
    if arguments.out:
        _write(
            fits[0],
            arguments.out,
            None,
            {"Input": notes, "Recovery of the true edges": table.set_index("expo")},
        )
    return _exit_code(fits)


def _study(arguments: argparse.Namespace) -> int:
    """Run the thesis's simulation study; a run that was stopped carries on."""
    out = arguments.out
    _claim(arguments, ["results.csv", "summary.csv"])
    sizes = {"sizes": arguments.sizes} if arguments.sizes else {}
    results = run_study(arguments.replicates, **sizes, n_jobs=arguments.jobs, checkpoint=out / "checkpoint")
    write_table(results, out / "results.csv")
    summary = summarise(results)
    write_table(summary, out / "summary.csv")
    print(summary.to_string(index=False, float_format="{:.4g}".format))
    try:
        pyplot = optional("matplotlib.pyplot", "plots")
    except ImportError as error:
        _tell("warning", f"the curves were not drawn; {error}")
        return 0
    from .plots import curves

    for p, n in results[["p", "n"]].drop_duplicates().itertuples(index=False):
        figure = curves(results, p, n).flat[0].figure
        figure.savefig(out / f"curves_{p}x{n}.png", dpi=150)
        pyplot.close(figure)
    return 0
