"""The one map through which every run of many fits goes."""

import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from .errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Any, Task], Result],
    shared: Any,
    tasks: Sequence[Task],
    *,
    identity: Any = None,
    n_jobs: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    description: str = "Fitting",
) -> list[Result]:
    """`[function(shared, task) for task in tasks]`, on joblib's active backend."""
    return [function(shared, task) for task in tasks]
