"""Putting the blocks' pieces together into each job's fit."""

from itertools import compress

import numpy as np

from .._base.arrays import Array
from .._base.errors import NoMinimiserError, listing
from ..inputs.classes import Classes
from ..results.fit import Fit
from ..solvers.problem import Stop
from .pieces import Piece
from .stack import Stack

SLOW = Stop.MAXITER, Stop.ROUNDING

NEARLY_SINGULAR = 100
"""The variance inflation from which ill conditioning is what holds a fit up."""


def assembled(stack: Stack, pieces: list[Piece]) -> list[Fit | NoMinimiserError]:
    """Each job's fit, or the error that says why it has none."""
    count, p = stack.count, stack.p
    diagonal, pairs, values, starts = _matrices(stack, pieces)
    loss, penalty, certificate = np.zeros((count, len(diagonal))), np.zeros(count), np.zeros(count)
    iters, ran = np.zeros(count, int), dict[str, Array]()
    for piece in pieces:
        for k, row in enumerate(piece.loss):
            loss[:, k] += np.bincount(piece.jobs, row, count)
        penalty += np.bincount(piece.jobs, piece.penalty, count)
        np.maximum.at(certificate, piece.jobs, piece.certificate)
        np.maximum.at(iters, piece.jobs, sum(piece.iterations.values()))
        for method, counts in piece.iterations.items():
            ran.setdefault(method, np.zeros(count, bool))[piece.jobs[counts > 0]] = True
    figures = zip((loss @ stack.settings.weights + penalty).tolist(), certificate.tolist(), iters.tolist())
    used = np.array(list(ran.values()), bool).reshape(-1, count).T.tolist()
    stops = _stops(pieces, certificate, stack.settings.target)
    outcomes: list[Fit | NoMinimiserError] = []
    for job, ((classes, settings), (objective, worst, most)) in enumerate(zip(stack.jobs, figures)):
        own = slice(starts[job], starts[job + 1])
        # Copies, so that a fit that is kept does not keep its whole stack in memory.
        network = diagonal[:, job * p : (job + 1) * p].copy(), pairs[:, own].copy(), values[:, own].copy()
        outcomes.append(
            Fit(
                classes.names,
                classes.features,
                *network,
                settings,
                classes.sizes,
                loss[job].copy(),
                objective,
                worst,
                most,
                methods=tuple(compress(ran, used[job])),
                stop=stops.get(job, Stop.CONVERGED.value),
                cause=_cause(classes, network[0])
                if stops.get(job) in SLOW and settings.solver == "auto"
                else "",
                measured=classes.measured,
            )
        )
    for piece in pieces:
        for block, features in piece.at_fault.items():
            job = piece.jobs[block]
            outcomes[job] = NoMinimiserError(
                "there is no minimiser within double precision: the covariance of "
                f"{listing(stack.classes[job].features[features % p])} is singular or indefinite (too few "
                "samples, or collinear features), and the penalty is too weak to make up for it. "
                "Raise lambda1"
            )
    return outcomes


def _matrices(stack: Stack, pieces: list[Piece]) -> tuple[Array, Array, Array, list[int]]:
    """The diagonals, the sorted pairs (within their jobs), their values, and where each job's begin."""
    a, b = np.concatenate([piece.positions for piece in pieces], axis=1)
    values = np.concatenate([piece.values for piece in pieces], axis=1)
    (own,), (edges,) = (a == b).nonzero(), (a != b).nonzero()
    diagonal = np.ones_like(stack.variances)
    diagonal[:, a[own]] = values.take(own, 1)
    if stack.measured is not None:
        diagonal[~stack.measured] = 1
    # Each feature lies in one block, whose entries already ascend, so one key is enough.
    edges = edges[a[edges].argsort(kind="stable")]
    pairs = np.array([a[edges], b[edges]])
    starts = pairs[0].searchsorted(np.arange(0, (stack.count + 1) * stack.p, stack.p)).tolist()
    if stack.count > 1:
        pairs -= pairs[0] // stack.p * stack.p
    return diagonal, pairs, values.take(edges, 1), starts


def _cause(classes: Classes, diagonal: Array) -> str:
    """The class and the features that the others predict almost exactly, if there are any."""
    inflation = classes.variances * diagonal
    k = int(inflation.max(1).argmax())
    if not (worst := inflation[k].max()) > NEARLY_SINGULAR:
        return ""
    features = np.argsort(-inflation[k], kind="stable")[: (inflation[k] > NEARLY_SINGULAR).sum()]
    return (
        f"class {classes.names[k]!r} is nearly singular in {listing(classes.features[features])} (variance "
        f"inflation up to {worst:.0e}), since lambda1 is tiny beside their variances"
    )


def _stops(pieces: list[Piece], certificate: Array, target: float) -> dict[int, str]:
    """For each job that did not converge, why the work on its worst block ended."""
    if certificate.max() <= target:
        return {}
    return {
        int(piece.jobs[block]): str(piece.stop[block])
        for piece in pieces
        for block in np.flatnonzero(
            ~(piece.certificate <= target) & ~(piece.certificate < certificate[piece.jobs])
        )
    }
