"""The `pymtjgl` command."""

import argparse
import inspect
import io
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from .blocks import shock
from .errors import ConvergenceWarning, InputError, listing, optional
from .files import read_classes, save, write_edges, write_graphml
from .files.exports import write_table
from .metrics import recovery
from .penalties import NAMED, choose_penalty
from .prepare import prepare
from .report import write_report
from .result import Fit
from .rstyle.estimators import JGL, mtJGL
from .selection import tune
from .simulate import simulate
from .version import __version__

BAD_INPUT, NOT_CONVERGED, INTERRUPTED = 2, 3, 130
RESULTS = ("edges.csv", "altered_edges.csv", "fit.npz", "tuning.csv", "network.graphml", "report.html")

FLAG: dict[str, Any] = {"action": "store_true"}
NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
LAMBDA: dict[str, Any] = {"nargs": "+", "type": float, "metavar": "X"}

# Each table lists keyword arguments of one function, with their help and how they are parsed.
READING: dict[str, tuple[str, dict[str, Any]]] = {
    "class_column": ("the column, row or GEO attribute that holds the classes", {"metavar": "NAME"}),
    "samples": ("a sample sheet with sample names and classes", {"metavar": "FILE"}),
    "classes": ("the classes to keep, in order", NAMES),
    "features_in": ("which way the tables lie", {"choices": ["rows", "columns"]}),
    "id_column": ("the columns that name the rows; '' for none", NAMES),
    "drop": ("rows and columns to leave out; patterns such as 'AFFX-*' work", NAMES),
    "part": ("the sheet of a workbook, or the object in an R file", {"metavar": "NAME"}),
    "header": ("whether the first row holds names", {"action": argparse.BooleanOptionalAction}),
    "decimal": ("the decimal mark, . or ,", {"metavar": "MARK"}),
    "label_case": ("for class labels that differ only in case", {"choices": ["ignore", "keep"]}),
    "encoding": ("of text files (default: utf-8)", {"metavar": "NAME"}),
}
PREPARING: dict[str, tuple[str, dict[str, Any]]] = {
    "drop_incomplete": ("drop samples with missing values", FLAG),
    "log2": ("take logarithms", FLAG),
    "offset": ("add this before --log2", {"type": float, "metavar": "X"}),
    "drop_constant": ("drop features that are constant in a class", FLAG),
    "top": ("keep the N most variable features, by MAD over median", {"type": int, "metavar": "N"}),
    "keep": ("features to keep besides the top ones", NAMES),
    "nonparanormal": ("replace values by normal scores", FLAG),
    "standardize": ("scale each feature to variance 1 in each class", FLAG),
}
FITTING: dict[str, tuple[str, dict[str, Any]]] = {
    "penalty": ("default: fused", {"choices": list(NAMED)}),
    "expo": ("an exponent of the power family, such as 3/2 or -1/2", {}),
    "lambda1": ("sparsity; tuned if left out or given several values", LAMBDA),
    "lambda2": ("similarity of the classes; tuned likewise", LAMBDA),
    "weights": ("of the classes (default: equal)", {"choices": ["equal", "sample.size"]}),
    "penalize_diagonal": ("penalize the diagonal too", FLAG),
    "maxiter": ("the most iterations", {"type": int, "metavar": "N"}),
    "tol": ("default: 1e-5", {"type": float, "metavar": "X"}),
    "solver": ("admm repeats R's iteration", {"choices": ["auto", "admm"]}),
}
TUNING: dict[str, tuple[str, dict[str, Any]]] = {
    "criterion": ("default: bic", {"choices": ["aic", "bic", "ebic", "cv", "stars"]}),
    "seed": ("for cv and stars (default: 0)", {"type": int, "metavar": "N"}),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pymtjgl", description="Estimate and compare the networks of several classes.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True)

    def command(name: str, run: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        about = inspect.getdoc(run)
        sub = commands.add_parser(name, help=about, description=about)
        sub.add_argument(
            "--out", type=Path, required=name != "demo", metavar="DIR", help="the folder for results"
        )
        sub.add_argument("--overwrite", **FLAG, help="replace earlier results there")
        sub.set_defaults(run=run)
        return sub

    fit = command("fit", _fit)
    fit.add_argument("files", nargs="+", metavar="FILE", help="one table per class, or one with all classes")
    for title, table in [
        ("reading", READING),
        ("preparing", PREPARING),
        ("fitting", FITTING),
        ("tuning", TUNING),
    ]:
        group = fit.add_argument_group(title)
        for name, (text, how) in table.items():
            group.add_argument(_flag(name), help=text, default=argparse.SUPPRESS, **how)
    fit.add_argument(
        "--shock",
        nargs="?",
        const="robust",
        choices=["robust", "jump"],
        help="first split the features into blocks",
    )
    command("demo", _demo)
    study = command("study", _study)
    study.add_argument("--replicates", type=int, required=True, metavar="N", help="data sets of each size")
    study.add_argument(
        "--sizes", nargs="+", type=_size, metavar="PxN", help="features by samples, as in 100x50"
    )
    for sub in (fit, study):
        sub.add_argument("--jobs", type=int, metavar="N", help="how many processes to use")
    return parser


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)x(\d+)", text)):
        raise argparse.ArgumentTypeError(f"write features by samples as in 100x50, not {text!r}")
    return int(found[1]), int(found[2])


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
            arguments = _parser().parse_args(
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
    text = re.sub(pattern, lambda found: _flag(found[1] or found[2]), str(message))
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
    from .study import run_study, summarise

    out = arguments.out
    _claim(arguments, ["results.csv", "summary.csv"])
    sizes = {"sizes": arguments.sizes} if arguments.sizes else {}
    results = run_study(arguments.replicates, **sizes, n_jobs=arguments.jobs, checkpoint=out / "checkpoint")
    write_table(results, out / "results.csv")
    summary = summarise(results)
    summary = summary.reset_index(drop=summary.index.names == [None])
    write_table(summary, out / "summary.csv")
    print(summary.to_string(index=False, float_format="{:.4g}".format))
    try:
        pyplot = optional("matplotlib.pyplot", "plots")
    except ImportError as error:
        _tell("warning", f"the curves were not drawn; {error}")
        return 0
    from .plots.study import curves

    for p, n in results[["p", "n"]].drop_duplicates().itertuples(index=False):
        figure = curves(results, p, n).flat[0].figure
        figure.savefig(out / f"curves_{p}x{n}.png", dpi=150)
        pyplot.close(figure)
    return 0
