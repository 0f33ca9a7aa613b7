"""The limit on BLAS's threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

from pymtjgl._base.threads import one_blas_thread

from .test_parallel import blas_threads


def test_overlapping_limits_last_until_both_have_ended():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


def test_another_thread_can_be_the_one_to_lift_the_limit():
    first, second, before = one_blas_thread(), one_blas_thread(), blas_threads()
    if before == {1}:
        pytest.skip("BLAS has only one thread here")
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads() == before
