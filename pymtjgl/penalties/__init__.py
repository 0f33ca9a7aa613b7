"""The penalties, and how arguments name them."""

from fractions import Fraction
from typing import Any

from .._base.checks import check_choice
from .._base.errors import InputError
from .base import Penalty, soft_threshold
from .fused import Fused
from .ordered import Ordered
from .power import Power
from .shared_support import Hierarchical, Maximum
from .verify import verified

__all__ = ["NAMED", "Fused", "Penalty", "Power", "choose_penalty", "soft_threshold", "verified"]

NAMED: dict[str, Penalty] = {
    "fused": Fused(),
    "ordered": Ordered(),
    "group": Power(0.5),
    "maximum": Maximum(),
    "hierarchical": Hierarchical(),
}


def choose_penalty(penalty: str | Penalty | None = None, expo: Any = None) -> Penalty:
    """The penalty that a `penalty` or an `expo` argument names; fused, as in R, if neither is given."""
    if expo is not None:
        if penalty not in (None, "group"):
            raise InputError(f"expo selects the power family, so it cannot go with penalty={penalty!r}")
        return Power(_exponent(expo))
    if isinstance(penalty, Penalty):
        return penalty
    if isinstance(penalty, str) and penalty.startswith("power "):
        return Power(_exponent(penalty.removeprefix("power ")))
    check_choice("penalty", "fused" if penalty is None else penalty, NAMED)
    return NAMED[penalty or "fused"]


def _exponent(expo: Any) -> float:
    try:
        value = float(Fraction(str(expo).replace("−", "-").replace(" ", "")))
    except ValueError, ZeroDivisionError:
        raise InputError(f"expo must be a number or a fraction such as '3/2', not {expo!r}") from None
    if not (value > 0 or value == -0.5):
        raise InputError(f"expo must be positive or -1/2, not {expo!r}")
    return value
