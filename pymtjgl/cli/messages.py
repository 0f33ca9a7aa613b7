"""Messages and exit codes."""

import re
import sys
from collections.abc import Sequence

from ..results.fit import Fit
from .options import PREPARING, READING, flag

BAD_INPUT, NOT_CONVERGED, INTERRUPTED = 2, 3, 130


def tell(kind: str, message: object) -> None:
    """One line, with Python's keyword arguments spelled as options."""
    names = "|".join([*READING, *PREPARING])
    pattern = rf"`({names})`|(?:prepare\(Y, )?\b({names})=True(?:\))?"
    text = re.sub(pattern, lambda found: flag(found[1] or found[2]), str(message))
    print(f"pymtjgl: {kind}: {' '.join(text.split())}", file=sys.stderr)


def exit_code(fits: Sequence[Fit]) -> int:
    failed = [fit for fit in fits if not fit.converged]
    if failed:
        tell("error", failed[0].status())
    return NOT_CONVERGED if failed else 0
