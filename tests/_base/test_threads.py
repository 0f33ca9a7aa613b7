"""The limit on BLAS's threads."""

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
