"""Packed symmetric matrices, against NumPy on the dense ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymtjgl._base import blas
from pymtjgl._base.linalg import Triangles

# One shape for each way to invert: by sweeps, by either LAPACK loop, one by one, and by halves.
SHAPES = [(5, 1), (20, 6), (2, 6), (2, 40), (2, 70), (1, 330)]


def positive_definite(count, size, seed=0):
    x = np.random.default_rng(seed).standard_normal((2, count, size, size + 5))
    return x @ x.swapaxes(-1, -2) / size + np.eye(size)


@pytest.mark.parametrize(("count", "size"), SHAPES)
def test_operations_agree_with_dense_ones(count, size):
    layout, a, b = (
        Triangles.of(count, size),
        positive_definite(count, size),
        positive_definite(count, size, 1),
    )
    packed, other, vectors = layout.pack(a), layout.pack(b), b[..., 0]
    inverses, log_dets = layout.inverses(packed)
    assert_allclose(layout.unpack(inverses), np.linalg.inv(a), atol=1e-12)
    assert_allclose(log_dets, np.linalg.slogdet(a)[1])
    assert_allclose(layout.log_det(packed), log_dets)
    assert_allclose(layout.unpack(layout.sandwich(a, other)), a @ b @ a, atol=1e-10)
    assert_allclose(layout.times(packed, vectors), (a @ vectors[..., None])[..., 0], atol=1e-12)
    assert_allclose(layout.unpack(layout.outer(vectors)), vectors[..., None] * vectors[..., None, :])
    misfit = a @ b - np.eye(size)
    traces, squares = layout.misfit(packed, other, vectors[:1])
    assert_allclose(traces, np.einsum("kbij,kbji->kb", misfit, misfit))
    steps = vectors[:1, ..., None] * (misfit @ a) * vectors[:1, ..., None, :]
    assert_allclose(squares, (steps**2).sum((2, 3)), rtol=1e-4)
    assert_allclose(layout.inverses(packed.astype(np.float32))[0], inverses, atol=1e-4)


@pytest.mark.parametrize(("count", "size"), SHAPES)
def test_an_indefinite_matrix_spoils_no_other(count, size):
    layout, a = Triangles.of(count, size), positive_definite(count, size)
    a[0, 0, -1, -1] = -1
    inverses, log_dets = layout.inverses(layout.pack(a))
    assert_array_equal(np.argwhere(log_dets == -np.inf), [[0, 0]])
    assert_allclose(layout.unpack(inverses)[1], np.linalg.inv(a[1]), atol=1e-12)
    assert layout.inverse(layout.pack(a)) is None
    assert layout.misfit(layout.pack(a), inverses, a[..., 0])[0][0, 0] == np.inf


def test_vectors_longer_than_blas_can_count_go_in_pieces(monkeypatch):
    def short_only(name, dtype):
        return lambda x, *rest: real(name, dtype)(x, *rest) if x.size <= 7 else 0

    real = blas.routine
    monkeypatch.setattr(blas, "routine", short_only)
    monkeypatch.setattr(blas, "LONGEST_VECTOR", 7)
    a, b = np.arange(30.0), np.ones(30)
    assert blas.dot(a, b) == 435
    blas.add_scaled(b, 2, a)
    assert_array_equal(b, 1 + 2 * a)


@pytest.mark.parametrize("size", [5, 70])
def test_stacked_products_agree_with_numpy_in_either_order(size):
    a, b = np.random.default_rng(0).standard_normal((2, 3, size, size + 2))
    assert_allclose(blas.stacked_product(a, b.mT), a @ b.mT, atol=1e-12)
    assert_allclose(blas.stacked_product(a, b.mT.copy()), a @ b.mT, atol=1e-12)
