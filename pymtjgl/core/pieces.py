"""From a solver's answer to the matrices that the user gets: truncated, certified, in the data's units."""

from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array
from ..inputs.settings import DEFAULT_TRUNCATE, Settings
from ..penalties.fused import Fused
from ..penalties.ordered import Ordered
from ..solvers.problem import Problem, Solution, Stop
from .batches import Batch
from .stack import Stack

TRUNCATION = "truncation"
"""In place of a solver's reason to stop: it converged, but `truncate` then moved the estimate too far."""

PAIRWISE = Fused, Ordered
"""The penalties that add up the absolute differences of pairs of classes."""


class Piece(NamedTuple):
    """Some blocks' share of their fits."""

    positions: Array
    """(2, m): the entries that are not zero, the diagonal among them."""
    values: Array
    jobs: Array
    """The job of each block. The fields below also have one item for each block."""
    loss: Array
    penalty: Array
    certificate: Array
    iterations: dict[str, Array]
    stop: tuple[str, ...]
    at_fault: dict[int, Array]
    """For each block that has no minimiser, the features that are most to blame."""


def have_closed_form(stack: Stack, features: Array) -> Array:
    """Which of these features, none of which has an edge, need no solver."""
    settings = stack.settings
    is_pairwise = type(settings.penalty) in PAIRWISE
    if settings.solver == "admm" or settings.penalize_diagonal and not is_pairwise:
        return np.zeros(len(features), bool)
    if is_pairwise or not settings.penalty.fuses:
        return np.ones(len(features), bool)
    # Where the classes' variances are equal, as after standardising, fusing changes nothing.
    return np.ptp(stack.variances[:, features], axis=0) == 0


def solved_singles(stack: Stack, features: Array) -> Piece:
    """Features with no edge, whose precision is the inverse of their variance, once that is penalised."""
    settings, zeros = stack.settings, np.zeros(len(features))
    fitted = variances = stack.variances.take(features, 1)
    charged, measured = zeros, 1 if stack.measured is None else stack.measured[:, features]
    if settings.penalize_diagonal or type(settings.penalty) in PAIRWISE and (variances != variances[0]).any():
        # Only the classes' order enters the subgradient, and inverting reverses it. So the conditions on
        # the variances are those of a prox.
        penalty, lam1, lam2 = stack.penalty_at(features, features)
        steps = np.repeat(1 / settings.weights[:, None], len(features), 1)
        fitted = penalty.prox_by_class(variances + lam1 * steps, steps, zeros, lam2)
        charged = penalty.value(measured / fitted, lam1, lam2)
    loss = variances / fitted
    if stack.deviations is not None:
        fitted = fitted * stack.deviations[:, features] ** 2
    loss = (loss + np.log(fitted)) * measured
    positions, stop = np.array([features, features]), (Stop.CONVERGED,) * len(features)
    return Piece(positions, 1 / fitted, features // stack.p, loss, charged, zeros, {}, stop, {})


def finished(stack: Stack, batch: Batch, problem: Problem, solution: Solution) -> Piece:
    """The solution of a batch, as it goes into the fits."""
    layout, settings, z = problem.layout, stack.settings, solution.z
    at_fault = {}
    if Stop.NO_MINIMISER in solution.stop:
        failed = np.flatnonzero([stop is Stop.NO_MINIMISER for stop in solution.stop]).tolist()
        at_fault = {block: batch.members[block, problem.features_at_fault(z, block)] for block in failed}
        z = z.copy()
        layout.by_block(z)[:, failed] = layout.by_block(layout.on_diagonal)[0]
    scale = layout.outer(problem.units)
    is_real = scale > 0
    if not is_real.all():
        z = np.where(is_real, z, layout.on_diagonal)
    z, certificate, log_det = _truncated(problem, settings, z, solution.certificate)
    stop: tuple[str, ...] = solution.stop
    if (spoilt := (certificate > settings.target) & (solution.certificate <= settings.target)).any():
        stop = tuple(TRUNCATION if by_truncation else own for by_truncation, own in zip(spoilt, stop))

    z = z * is_real
    kept = np.flatnonzero(z.any(0))
    block, entry = np.divmod(kept, layout.entries)
    z, copies = z.take(kept, 1), 2.0 - layout.on_diagonal[kept]
    traces = [np.bincount(block, row, layout.count) for row in z * problem.covariance.take(kept, 1) * copies]
    log_units = np.log(problem.units + (problem.units == 0)).sum(-1)
    charged = problem.penalty.value(z, problem.lam1.take(kept), problem.lam2.take(kept, -1)) * copies
    return Piece(
        np.array([batch.members[block, layout.rows[entry]], batch.members[block, layout.columns[entry]]]),
        z * scale.take(kept, -1),
        batch.members[:, 0] // stack.p,
        np.array(traces) - log_det - 2 * log_units,
        np.bincount(block, charged, layout.count) * (settings.weights[0] / problem.weights[0, 0]),
        certificate,
        dict(solution.iterations),
        stop,
        at_fault,
    )


def _truncated(problem: Problem, settings: Settings, z: Array, certificate: Array) -> tuple[Array, ...]:
    """z without its tiny entries, with the certificates and the log determinants of the result."""
    layout = problem.layout
    threshold: Any = settings.truncate
    if settings.solver == "auto":
        threshold = layout.outer(np.sqrt(threshold * np.abs(layout.diagonal(z))))
        if settings.penalty.fuses:
            # One threshold for all classes keeps fused values equal.
            threshold = threshold.min(0)
    tiny = (np.abs(z) < threshold) & (z != 0) & ~layout.on_diagonal
    if not tiny.any():
        return z, certificate, layout.log_det(z)
    truncated = np.where(tiny, 0, z)
    after, log_det = problem.certificate_after(z, certificate, truncated), layout.log_det(truncated)
    if settings.solver == "admm":
        return truncated, after, log_det
    # A block is left whole if it would not stay positive definite, or if merely clearing its rounding
    # would cost the accuracy that was asked for.
    whole = ~np.isfinite(log_det).all(0)
    if settings.truncate <= DEFAULT_TRUNCATE:
        whole |= (after > settings.target) & (certificate <= settings.target)
    if not whole.any():
        return truncated, after, log_det
    layout.by_block(truncated)[:, whole] = layout.by_block(z)[:, whole]
    return truncated, np.where(whole, certificate, after), layout.log_det(truncated)
