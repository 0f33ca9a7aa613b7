"""What the package raises and warns with."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data or an argument cannot be used; the message names which, and the remedy."""


class NoMinimiserError(InputError):
    """The objective falls without limit, so there is nothing to estimate."""


class TooLargeError(InputError):
    """The job would not fit in this machine's memory."""


class ConvergenceWarning(UserWarning):
    """A fit stopped before its certificate met the tolerance."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def sentence(message: str) -> str:
    """A warning as a sentence."""
    return f"{message[0].upper()}{message[1:].rstrip('.')}."
