"""The progress bar of a long job."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

DELAY = 0.5
"""Seconds before a bar appears, so that quick jobs print nothing."""

_outer_bar: ContextVar[Any] = ContextVar("outer_bar", default=None)


@contextmanager
def progress(description: str, total: int | None = None, done: int = 0) -> Iterator[Callable[..., object]]:
    """A function to call with the number of steps just done, 1 by default.

    The bar shows on a terminal or in a notebook, with the time left if `total` is known. A job inside
    another one gets no bar of its own, and only keeps the clock of the outer one running.
    """
    if (outer := _outer_bar.get()) is not None:
        yield lambda steps=1: outer.update(0)
    elif not _is_watched():
        yield lambda steps=1: None
    else:
        from tqdm import tqdm

        with tqdm(desc=description, total=total, initial=done, delay=DELAY, leave=False, miniters=0) as bar:
            token = _outer_bar.set(bar)
            try:
                yield bar.update
            finally:
                _outer_bar.reset(token)


def _is_watched() -> bool:
    """Whether someone sees this process's messages. A worker's bar would garble that of its parent."""
    return (
        multiprocessing.parent_process() is None
        and sys.stderr is not None
        and (sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__)
    )
