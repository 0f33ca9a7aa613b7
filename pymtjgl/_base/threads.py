"""Holding BLAS to one thread for a while."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_holders: list[Any] = []
"""The one limit that is in force, once for each block that holds it."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit every BLAS to one thread. Blocks in several threads may overlap, so the last to end lifts it."""
    with _lock:
        _holders.append(_holders[0] if _holders else _thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
