"""The one map through which every long run of independent tasks goes."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from .checkpoints import Checkpoint, Folder
from .checks import check_count
from .errors import InputError
from .progress import progress
from .threads import one_blas_thread
from .workers import Finish, run_task, share_out

__all__ = ["Folder", "parallel_map"]


def parallel_map[Task, Outcome](
    function: Callable[[Any, Task], Outcome],
    shared: Any,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    description: str = "Fitting",
) -> list[Outcome]:
    """`[function(shared, task) for task in tasks]`, with the same outcomes for any number of workers.

    With `n_jobs`, or inside `joblib.parallel_config`, the tasks run on joblib's active backend. Otherwise
    they start here, and the other cores join in if the job proves long. Outcomes are kept in the
    `checkpoint` folder as they arrive, so they must be of the kinds that an archive holds.
    """
    if n_jobs is not None and (n_jobs := check_count("n_jobs", n_jobs, -(2**16))) == 0:
        raise InputError("n_jobs must be a number of workers, or -1 for all cores")
    saved = None if checkpoint is None else Checkpoint(checkpoint, function, shared, tasks)
    outcomes = {} if saved is None else saved.read()
    waiting = deque((at, task) for at, task in enumerate(tasks) if at not in outcomes)
    # Rounding depends on the number of BLAS threads, so tasks that may run side by side always get one.
    threads = one_blas_thread() if len(tasks) > 1 else nullcontext()
    with progress(description, len(tasks), len(outcomes)) as advance, threads:

        def finish(at: int, outcome: Any) -> None:
            if saved is not None:
                saved.write(at, outcome)
            outcomes[at] = outcome
            advance()

        if len(waiting) <= 1 or n_jobs == 1:
            for at, task in waiting:
                finish(at, function(shared, task))
        elif n_jobs is None and not _is_configured():
            share_out(partial(function, shared), waiting, finish)
        else:
            _on_joblib(partial(function, shared), list(waiting), finish, n_jobs)
    return [outcomes[at] for at in range(len(tasks))]


def _is_configured() -> bool:
    """Whether the caller has set up joblib, or is itself one worker among several."""
    from joblib.parallel import get_active_backend

    backend, n_jobs = get_active_backend()
    return n_jobs is not None or bool(backend.nesting_level) or multiprocessing.parent_process() is not None


def _on_joblib(call: Callable[[Any], Any], waiting: list[Any], finish: Finish, n_jobs: int | None) -> None:
    import joblib

    streams = joblib.parallel.get_active_backend()[0].supports_return_generator
    # A backend that returns nothing until the end gets a few tasks per worker at a time.
    step = len(waiting) if streams else 4 * joblib.effective_n_jobs(n_jobs)
    with joblib.Parallel(
        n_jobs, return_as="generator_unordered" if streams else "list", batch_size=1
    ) as pool:
        for start in range(0, len(waiting), step):
            for pair in pool(joblib.delayed(run_task)(call, *one) for one in waiting[start : start + step]):
                finish(*pair)
