"""The command line's options."""

import argparse
import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from .._base.errors import InputError
from .._base.version import __version__
from ..penalties import NAMED

Command = Callable[[argparse.Namespace], int]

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


def flag(name: str) -> str:
    """How the command line spells a keyword argument."""
    return "--" + name.replace("_", "-")


def make_parser(commands: Mapping[str, Command]) -> argparse.ArgumentParser:
    """The parser, which puts the chosen command in `run`."""
    parser = _Parser(prog="pymtjgl", description="Estimate and compare the networks of several classes.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True)

    def command(name: str) -> argparse.ArgumentParser:
        about = inspect.getdoc(commands[name])
        sub = subparsers.add_parser(name, help=about, description=about)
        sub.add_argument(
            "--out", type=Path, required=name != "demo", metavar="DIR", help="the folder for results"
        )
        sub.add_argument("--overwrite", **FLAG, help="replace earlier results there")
        sub.set_defaults(run=commands[name])
        return sub

    fit = command("fit")
    fit.add_argument("files", nargs="+", metavar="FILE", help="one table per class, or one with all classes")
    for title, table in [
        ("reading", READING),
        ("preparing", PREPARING),
        ("fitting", FITTING),
        ("tuning", TUNING),
    ]:
        group = fit.add_argument_group(title)
        for name, (text, how) in table.items():
            group.add_argument(flag(name), help=text, default=argparse.SUPPRESS, **how)
    fit.add_argument(
        "--shock",
        nargs="?",
        const="robust",
        choices=["robust", "jump"],
        help="first split the features into blocks",
    )
    command("demo")
    study = command("study")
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
