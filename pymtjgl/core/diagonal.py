"""Refusing a diagonal entry that the objective drives to infinity or to zero."""

import numpy as np

from .._base.errors import InputError, NoMinimiserError, listing
from ..inputs.settings import ENDLESS
from .stack import Stack


def unbounded_diagonals(stack: Stack) -> dict[int, NoMinimiserError]:
    """The error of each job in which a constant feature has an infinite precision."""
    settings, errors = stack.settings, dict[int, NoMinimiserError]()
    if stack.variances.all() and not settings.penalize_diagonal:
        return errors
    own = np.arange(stack.count * stack.p)
    lam1, lam2 = settings.lambdas(own, own)
    if lam1.max() >= ENDLESS:
        raise InputError("an infinite lambda on a penalised diagonal leaves no positive definite estimate")
    constant = stack.variances == 0
    varying = ~constant if stack.measured is None else ~constant & stack.measured
    coupling_holds = varying.any(0) if settings.penalty.fuses else settings.penalty.degree > 0
    unbounded = (constant & (lam1 == 0) & ~((lam2 > 0) & coupling_holds)).reshape(-1, stack.count, stack.p)
    for k, job in np.argwhere(unbounded.any(2))[::-1].tolist():
        classes = stack.classes[job]
        errors[job] = NoMinimiserError(
            f"class {classes.names[k]!r} is constant in {listing(classes.features[unbounded[k, job]])}, "
            "which makes the precision infinite: use prepare(Y, drop_constant=True), or "
            "penalize_diagonal=True"
        )
    return errors
