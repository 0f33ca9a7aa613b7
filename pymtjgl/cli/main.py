"""The `pymtjgl` command."""

import argparse
import io
import shlex
import sys
import warnings
from collections.abc import Sequence

from .._base.errors import ConvergenceWarning, InputError
from .messages import BAD_INPUT, INTERRUPTED, tell
from .parser import make_parser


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
            warnings.showwarning = lambda message, *_, **__: tell("warning", message)
            # The result's own status is reported last, as an error.
            warnings.filterwarnings("ignore", "Did not converge", ConvergenceWarning)
            command = argparse.Namespace(command=shlex.join(["pymtjgl", *words]))
            arguments = make_parser().parse_args(words, command)
            return arguments.run(arguments)
    except (InputError, ImportError, OSError) as error:
        tell("error", error)
    except MemoryError:
        tell("error", "out of memory: fit fewer features with --top, or raise --lambda1")
    except KeyboardInterrupt:
        tell("error", "interrupted")
        return INTERRUPTED
    return BAD_INPUT
