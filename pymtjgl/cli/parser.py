"""The commands, and the options that each takes."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .._base.errors import InputError
from .._base.version import __version__
from .check import CHECK_OPTIONS, check_command
from .demo import demo_command
from .fit import fit_command
from .options import FIT_OPTIONS, FLAG, STUDY, Table, flag
from .r_install import R_INSTALL, r_install_command
from .study import study_command


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def make_parser() -> argparse.ArgumentParser:
    """The parser, which puts the chosen command in `run`. An option that is not given gets no attribute."""
    parser = _Parser(prog="pymtjgl", description="Estimate and compare the networks of several classes.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True)

    def command(name: str, run: Callable[..., int], groups: dict[str, Table]) -> argparse.ArgumentParser:
        about = inspect.getdoc(run)
        sub = commands.add_parser(name, help=about, description=about)
        sub.set_defaults(run=run)
        for title, table in groups.items():
            group = sub.add_argument_group(title)
            for option, (text, how) in table.items():
                group.add_argument(flag(option), help=text, default=argparse.SUPPRESS, **how)
        return sub

    fit = command("fit", fit_command, FIT_OPTIONS)
    fit.add_argument("files", nargs="+", metavar="FILE", help="one table per class, or one with all classes")
    demo, study = command("demo", demo_command, {}), command("study", study_command, {"the study": STUDY})
    for sub in (fit, demo, study):
        sub.add_argument(
            "--out", type=_folder, required=sub is not demo, metavar="DIR", help="the folder for results"
        )
        sub.add_argument("--overwrite", **FLAG, help="replace earlier results there")
    check = command("check", check_command, CHECK_OPTIONS)
    check.add_argument("files", nargs="+", metavar="FILE", help="the data that R's JGL was given")
    command("r-install", r_install_command, {"where": R_INSTALL})
    return parser


def _folder(text: str) -> Path:
    return Path(text).expanduser()
