"""Many fits at once: the one routine behind a single fit, tuning, permutations and the bootstrap.

Jobs that are alike become one stack. It is screened into blocks, blocks of like size are solved as
batches, and the pieces are assembled into fits.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from .._base.errors import NoMinimiserError
from .._base.progress import progress
from .._base.threads import one_blas_thread
from ..results.fit import Fit
from ..results.network import Network
from ..solvers.dispatch import solve_blocks
from .adaptive import in_two_stages
from .assembly import assembled
from .batches import batches
from .diagonal import unbounded_diagonals
from .limits import check_memory, planned
from .pieces import Piece, finished, have_closed_form, solved_singles
from .screening import Screening, screened
from .stack import Job, Stack, stackable
from .working_set import solve_sparse

THREADS_START, THREADS_PAY = 64, 250


def fit_many(jobs: Sequence[Job], warm: Sequence[Network | None] | None = None) -> list[Fit | None]:
    """The fit of each job, or None where there is no minimiser. It never warns.

    Under a penalty that is not convex a job starts cold, since its start would decide its answer.
    """
    fits: list[Fit | None] = [None] * len(jobs)
    for numbers in stackable(jobs):
        stack = Stack([jobs[number] for number in numbers])
        starts = [warm[n] if warm and stack.settings.penalty.convex else None for n in numbers]
        for number, outcome in zip(numbers, fit_stack(stack, starts)):
            if isinstance(outcome, Fit):
                fits[number] = outcome
    return fits


def fit_stack(
    stack: Stack, starts: Sequence[Network | None], screening: Screening | None = None
) -> list[Fit | NoMinimiserError]:
    """Each job's fit, or the error that says why it has none."""
    if stack.settings.adaptive:
        return in_two_stages(stack.jobs, starts, fit_stack)
    if refused := unbounded_diagonals(stack):
        rest = [job for job in range(stack.count) if job not in refused]
        others = fit_stack(Stack([stack.jobs[j] for j in rest]), [starts[j] for j in rest]) if rest else []
        outcomes = refused | dict(zip(rest, others))
        return [outcomes[job] for job in range(stack.count)]
    with _threads_for(stack.p):
        pieces = list(_pieces(stack, screening or screened(stack), stack.joined(starts)))
    return assembled(stack, pieces)


def _threads_for(size: int) -> AbstractContextManager[None]:
    """Matrices of middling size are large enough for BLAS to start its threads, but not to gain by them."""
    return one_blas_thread() if THREADS_START < size <= THREADS_PAY else nullcontext()


def _pieces(stack: Stack, screening: Screening, warm: Network | None) -> Iterator[Piece]:
    settings, labels = stack.settings, screening.labels
    sizes = np.bincount(labels)
    sparse, cost = planned(stack, screening, warm)
    check_memory(stack, cost.memory.max(), int(sizes.max()))
    waiting = np.ones(len(sizes), bool)
    waiting[list(sparse)] = False
    alone = np.flatnonzero(sizes[labels] == 1)
    if len(alone) and len(easy := alone[have_closed_form(stack, alone)]):
        waiting[labels[easy]] = False
        yield solved_singles(stack, easy)
    padded = settings.solver == "auto"
    # Only the blocks that the penalty itself keeps apart stay apart when they are solved as one.
    is_exact = screening.links is not None and settings.blocks is None and settings.penalty.convex
    merged = padded and is_exact and stack.count == 1
    with progress(f"Fitting blocks of up to {sizes.max():,} features") as tick:
        while sparse:
            yield finished(stack, *solve_sparse(stack, sparse.popitem()[1], warm, tick))
        for batch in batches(labels, waiting, len(stack.variances), padded=padded, merged=merged):
            problem = batch.problem_in(stack)
            start = None if warm is None else batch.start(warm, problem)
            with _threads_for(batch.layout.size):
                piece = finished(stack, batch, problem, solve_blocks(problem, settings, start, tick))
            yield piece
