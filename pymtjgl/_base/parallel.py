"""The one map through which every run of many fits goes."""

import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from .checks import check_count
from .errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")
Folder = str | os.PathLike[str] | None


def parallel_map(
    function: Callable[[Any, Task], Result],
    shared: Any,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    description: str = "Fitting",
) -> list[Result]:
    """`[function(shared, task) for task in tasks]`, on joblib's active backend.

    Results are saved in the `checkpoint` folder as they arrive, under a hash of the function, `shared`,
    the task and this package's source. So a rerun finds only results that it would compute again.
    """
    import joblib
    from tqdm import tqdm

    if n_jobs is not None and check_count("n_jobs", n_jobs, -1) == 0:
        raise InputError("n_jobs must be a number of workers, or -1 for all cores")
    results: dict[int, Result] = {}
    files: list[Path] = []
    if checkpoint is not None:
        run = joblib.hash((function.__module__, function.__qualname__, shared, _source_hash()))
        folder = Path(checkpoint, run)
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / f"{joblib.hash(task)}.pickle" for task in tasks]
        results = {at: pickle.loads(file.read_bytes()) for at, file in enumerate(files) if file.exists()}
    calls = [
        joblib.delayed(_run)(function, shared, task, at) for at, task in enumerate(tasks) if at not in results
    ]
    workers = joblib.Parallel(n_jobs and int(n_jobs), return_as="generator_unordered", batch_size=1)
    with tqdm(
        desc=description, total=len(tasks), initial=len(results), disable=None, delay=2, leave=False
    ) as bar:
        for at, result in workers(calls):
            results[at] = result
            if files:
                _write_whole(files[at], pickle.dumps(result))
            bar.update()
    return [results[at] for at in range(len(tasks))]


def _run(function: Callable[[Any, Task], Result], shared: Any, task: Task, at: int) -> tuple[int, Result]:
    # One BLAS thread, even with one worker: rounding, and so the result, then never depends on their number.
    with _thread_pools().limit(limits=1):
        return at, function(shared, task)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _source_hash() -> str:
    import joblib

    return joblib.hash([file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))])


def _write_whole(path: Path, content: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)
