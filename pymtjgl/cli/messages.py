"""Messages and exit codes."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .options import FIT_OPTIONS, flag

BAD_INPUT, NOT_CONVERGED, INTERRUPTED = 2, 3, 130

PHRASES = {
    "subjects=False": "--independent-rows",
    "n_jobs": "--jobs",
    "tune()": "tuning",
    "permutation_test looks": "The test of differences looks",
    "permutation_test": "--test",
}
NAME = "|".join(sorted((name for table in FIT_OPTIONS.values() for name in table), key=len, reverse=True))
VALUE = r"""True|False|"[^"]*"|'[^']*'|-?[\d.]*\d(?:e[-+]?\d+)?"""
ARGUMENT = re.compile(
    rf"""(?P<quoted>(?<![\w=])'[^']*'(?!\w))"""
    rf"|`(?P<ticked>{NAME})`"
    rf"|(?<![\w-])(?P<keyword>{NAME})=(?P<value>{VALUE})?"
    r"|(?<![\w-])(?P<bare>lambda[123]|maxiter|tol|drop_\w+|min_count|min_samples|rank_by|allow_missing|as_data)\b"
)


def respelled(message: str) -> str:
    """A message with Python's keyword arguments spelled as options. Quoted names are left alone."""

    def option(found: re.Match[str]) -> str:
        if found["quoted"]:
            return found[0]
        name, value = found["ticked"] or found["keyword"] or found["bare"], found["value"]
        if value == "False":
            return flag(f"no_{name}")
        return flag(name) if value in (None, "True") else flag(name) + " " + (value.strip("\"'") or "''")

    message = re.sub(r"\b(?:prepare|tune)\(Y, ([^()]*)\)", r"\1", message)
    for phrase, spelling in PHRASES.items():
        message = message.replace(phrase, spelling)
    return ARGUMENT.sub(option, message)


def tell(kind: str, message: object) -> None:
    """Print a warning or an error, as one line."""
    print(f"pymtjgl: {kind}: {' '.join(respelled(str(message)).split())}", file=sys.stderr)


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """This package's warnings so far. They are still shown as they come."""
    found, show = list[str](), warnings.showwarning

    def record(message: Any, category: type[Warning], *arguments: Any) -> None:
        if issubclass(category, UserWarning):
            found.append(str(message))
        show(message, category, *arguments)

    with warnings.catch_warnings():
        warnings.showwarning = record  # type: ignore[assignment]
        yield found


def exit_code(fits: Sequence[Any]) -> int:
    """0 if every fit converged. Otherwise this tells of the first that did not."""
    failed = [fit for fit in fits if not fit.converged]
    if failed:
        tell("error", failed[0].status())
    return NOT_CONVERGED if failed else 0
