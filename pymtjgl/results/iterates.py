"""The result of `admm_iters`."""

from dataclasses import dataclass

from .._base.arrays import Array
from .base import Result


@dataclass(frozen=True, eq=False)
class Iterates(Result):
    """Where R's iteration stopped: dense `theta`, sparse `Z`, and `diff` = Σ |theta - Z|."""

    theta: list[Array]
    Z: list[Array]
    diff: float
    iters: int
    converged: bool
