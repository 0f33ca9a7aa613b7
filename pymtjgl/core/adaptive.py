"""The second stage of an adaptive fit (Zou and Li 2008; Fan, Feng and Wu 2009).

The lasso shrinks strong edges, and then adds false ones to make up for it. So the fit is made again, with
the lambdas of each pair that the first fit found multiplied by 1 / (1 + √N |ρ| / 3). Here |ρ| is the pair's
mean absolute partial correlation, and N counts the samples of all classes. It is one step towards a
logarithmic penalty, and both stages are convex if the penalty is.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import Array
from ..inputs.settings import Lambda, Settings
from ..inputs.sparse_lambda import SparseLambda
from ..penalties.base import Penalty
from ..results.fit import Fit
from ..results.network import Network
from .stack import Job, Stack

HALVING = 3.0
"""A partial correlation of this many standard errors, about the least that stands out, halves a lambda."""


def in_two_stages(
    jobs: Sequence[Job], starts: Sequence[Network | None], solve: Callable[..., list[Any]]
) -> list[Any]:
    """Each adaptive job's fit, or its error. `solve` takes a stack of plain jobs and their starts."""
    outcomes = solve(
        Stack([(classes, replace(settings, adaptive=False)) for classes, settings in jobs]), starts
    )
    firsts = {j: first for j, first in enumerate(outcomes) if _goes_on(first)}
    if firsts:
        stack = Stack([(jobs[j][0], _second_stage(first)) for j, first in firsts.items()])
        seconds = solve(
            stack, [first if stack.settings.penalty.convex else None for first in firsts.values()]
        )
        for j, second in zip(firsts, seconds):
            outcomes[j] = second
    return [
        replace(outcome, settings=settings) if isinstance(outcome, Fit) else outcome
        for outcome, (_, settings) in zip(outcomes, jobs)
    ]


def _goes_on(first: Any) -> bool:
    """A first stage that failed is the outcome, and so is one with no edge to reweight."""
    return isinstance(first, Fit) and first.converged and first.values.size > 0


def lambda_factors(correlations: Array, sizes: Array) -> Array:
    """What the second stage multiplies each pair's lambdas by, given (K, m) partial correlations."""
    return 1 / (1 + sizes.sum() ** 0.5 * (sizes / sizes.sum() @ np.abs(correlations)) / HALVING)


def lowers_lambda2(penalty: Penalty) -> bool:
    """Whether λ2 shrinks an edge. One that only ties the classes together stays as it is."""
    return not penalty.fuses and penalty.degree > 0


def _second_stage(first: Fit) -> Settings:
    settings, p = first.settings, len(first.features)
    factors = lambda_factors(first.edge_correlations, first.sizes)
    lambda2 = settings.lambda2
    if lowers_lambda2(settings.penalty):
        lambda2 = _lowered(lambda2, p, first.pairs, factors)
    return replace(settings, lambda1=_lowered(settings.lambda1, p, first.pairs, factors), lambda2=lambda2)


def _lowered(lam: Lambda, p: int, pairs: Array, factors: Array) -> Lambda:
    a, b = pairs
    if isinstance(lam, np.ndarray):
        lam = lam.copy()
        lam[a, b] = lam[b, a] = lam[a, b] * factors
        return lam
    if isinstance(lam, SparseLambda):
        return SparseLambda.of(
            p, lam.default, np.hstack([pairs, lam.pairs]), np.r_[lam[a, b] * factors, lam.values]
        )
    return SparseLambda.of(p, lam, pairs, lam * factors) if lam else lam
