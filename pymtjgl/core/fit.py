"""Screen, solve the blocks, and assemble the result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError, NoMinimiserError, listing
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit
from ..results.network import Network, sorted_pairs
from ..solvers.admm import admm
from ..solvers.dispatch import solve
from ..solvers.problem import Problem
from .batches import Batch, batches
from .limits import check_block
from .screening import screen


class Piece(NamedTuple):
    """One batch's share of a fit, in the user's units."""

    positions: Array
    values: Array
    loss: Array
    certificate: float
    iters: int


def fit(
    classes: Classes,
    settings: Settings,
    warm: Network | None = None,
    *,
    labels: Array | None = None,
    progress: bool = False,
) -> Fit:
    """Estimate the precision matrices; block diagonal over `labels`, if given. It never warns."""
    if settings.standardize:
        start = None if warm is None else _rescaled(warm, classes.deviations)
        plain = replace(settings, standardize=False)
        result = fit(classes.standardised, plain, start, labels=labels, progress=progress)
        shift = 2 * np.log(classes.deviations).sum(1)
        return replace(
            _rescaled(result, 1 / classes.deviations),
            settings=settings,
            loss=result.loss + shift,
            objective=result.objective + float(settings.weights @ shift),
        )
    check_diagonal(classes, settings)
    labels = screen(classes, settings) if labels is None else labels
    largest = int(np.bincount(labels).max())
    check_block(classes, settings, largest)
    with _progress(progress and largest >= 300, largest) as tick:
        pieces = [
            _solve(b, classes, settings, warm, tick)
            for b in batches(labels, padded=settings.solver == "auto")
        ]
    positions = np.hstack([piece.positions for piece in pieces])
    values = np.hstack([piece.values for piece in pieces])
    on_diagonal = positions[0] == positions[1]
    diagonal = np.zeros_like(classes.variances)
    diagonal[:, positions[0, on_diagonal]] = values[:, on_diagonal]
    loss = np.sum([piece.loss for piece in pieces], axis=0)
    penalty = ((2 - on_diagonal) * settings.penalty.value(values, *settings.lambdas(*positions))).sum()
    return Fit(
        classes.names,
        classes.features,
        diagonal,
        *sorted_pairs(positions[:, ~on_diagonal], values[:, ~on_diagonal]),
        settings,
        classes.sizes,
        loss,
        float(settings.weights @ loss + penalty),
        max(piece.certificate for piece in pieces),
        max(piece.iters for piece in pieces),
    )


def _rescaled(network: Any, scales: Array) -> Any:
    a, b = network.pairs
    values = network.values * scales[:, a] * scales[:, b]
    return replace(network, diagonal=network.diagonal * scales**2, values=values)


def _solve(
    batch: Batch, classes: Classes, settings: Settings, warm: Network | None, tick: Callable[[], object]
) -> Piece:
    problem = batch.problem(classes, settings)
    start = None if warm is None else batch.start(warm, problem)
    try:
        if settings.solver == "auto":
            solution = solve(problem, start, settings.rho, settings.target, settings.maxiter, tick)
        else:
            solution = admm(problem, start, settings.rho, settings.tol, settings.maxiter, tick)[0]
    except NoMinimiserError:
        names = listing(classes.features[batch.members[batch.members >= 0]])
        raise NoMinimiserError(
            f"there is no minimiser within double precision: the covariance of {names} is singular or "
            "indefinite (too few samples, or collinear features), and the penalty is too weak to make up "
            "for it. Raise lambda1"
        ) from None
    layout = batch.layout
    z = _truncated(solution.z, problem, settings)
    log_det = layout.log_det(z).sum(1)
    if settings.solver == "auto" and not np.isfinite(log_det).all():
        z, log_det = solution.z, layout.log_det(solution.z).sum(1)
    scale = layout.outer(problem.units)
    kept = np.flatnonzero(z.any(0) & (scale > 0))
    trace = (z[:, kept] * problem.covariance[:, kept] * (2 - layout.on_diagonal[kept])).sum(1)
    loss = trace - log_det - 2 * np.log(problem.units[batch.members >= 0]).sum()
    return Piece(
        batch.positions(kept), z[:, kept] * scale[kept], loss, solution.certificate.max(), solution.iters
    )


def _truncated(z: Array, problem: Problem, settings: Settings) -> Array:
    layout = problem.layout
    threshold: Any = settings.truncate
    if settings.solver == "auto":
        threshold = threshold * layout.outer(np.sqrt(np.abs(layout.diagonal(z))))
        if settings.penalty.fuses:
            # One threshold for all classes keeps fused values equal.
            threshold = threshold.min(0)
    return np.where((np.abs(z) < threshold) & ~layout.on_diagonal, 0, z)


def check_diagonal(classes: Classes, settings: Settings) -> None:
    """Refuse a diagonal entry that the objective drives to infinity or to zero."""
    own = np.arange(len(classes.features))
    lam1, lam2 = settings.lambdas(own, own)
    if lam1.max() >= 1e100:
        raise InputError("an infinite lambda on a penalised diagonal leaves no positive definite estimate")
    constant = classes.variances == 0
    coupling_holds = ~constant.all(0) if settings.penalty.fuses else settings.penalty.degree > 0
    unbounded = constant & (lam1 == 0) & ~((lam2 > 0) & coupling_holds)
    for k in np.flatnonzero(unbounded.any(1))[:1]:
        raise NoMinimiserError(
            f"class {classes.names[k]!r} is constant in {listing(classes.features[unbounded[k]])}, which "
            "makes the precision infinite: use prepare(Y, drop_constant=True), or penalize_diagonal=True"
        )


@contextmanager
def _progress(wanted: bool, largest: int) -> Iterator[Callable[[], object]]:
    """A function to call at each iteration, which counts them on a terminal once the fit takes a while."""
    if not wanted:
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=f"Fitting blocks of up to {largest:,} features", disable=None, delay=2, leave=False
    ) as bar:
        yield bar.update
