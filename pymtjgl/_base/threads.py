"""Holding BLAS to one thread for a while."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_holders: list[list[int]] = []
"""Each BLAS's threads from before the limit, once for each block that holds it."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit every BLAS to one thread. Blocks in several threads may overlap, so the last to end lifts it."""
    with _lock:
        _holders.append(_holders[0] if _holders else [blas.num_threads for blas in _libraries()])
        if len(_holders) == 1:
            _set_threads([1] * len(_holders[0]))
    try:
        yield
    finally:
        with _lock:
            before = _holders.pop()
            if not _holders:
                _set_threads(before)


def _set_threads(counts: list[int]) -> None:
    for blas, count in zip(_libraries(), counts):
        blas.set_num_threads(count)
        # threadpoolctl would otherwise ignore every other thread from now on.
        if blas.internal_api == "openblas":
            blas.clear_controlling_thread()


@cache
def _libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
