"""A row of the agreement table, and every tolerance that the comparisons with R use."""

from typing import NamedTuple

TOLERANCES = {
    "exact": 0,
    "same iteration": 1e-9,
    "optimum": 1e-4,
    # R's fused prox for K > 2 treats values within 1e-4 of each other as tied.
    "tie rule": 1e-3,
    # A peer that offers no tolerance stops by JGL's rule, which bounds the last step and not the error.
    "default stop": 1e-3,
    # Half of the last digit that the source prints.
    "published": 5e-3,
}


class Check(NamedTuple):
    subject: str
    case: str
    error: float
    standard: str
    """A key of TOLERANCES."""

    @property
    def passed(self):
        return bool(self.error <= TOLERANCES[self.standard])
