"""The method for large sparse blocks, held to the dense one on problems that are small enough for both."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, simulate
from pymtjgl.core import limits, working_set
from pymtjgl.core.fit import fit
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.settings import checked_settings
from pymtjgl.inputs.sparse_lambda import SparseLambda
from pymtjgl.solvers.selected_inverse import Elimination
from validation.optimality import distance

Y = [x.to_numpy() for x in simulate(70, [60, 40, 50], K=3, subnetworks=2, seed=3).Y]
UNITS = np.exp(np.random.default_rng(0).normal(0, 0.2, (3, 70)))


def chain(p, n=200):
    """Each feature is correlated 0.7 with the one before, so all are one block with few edges."""
    x = np.random.default_rng(0).standard_normal((2, n, p))
    for j in range(1, p):
        x[..., j] = 0.7 * x[..., j - 1] + 0.51**0.5 * x[..., j]
    return list(x)


def by_both_methods(monkeypatch, classes, settings, warm=None):
    dense = fit(classes, replace(settings, tol=1e-11))
    monkeypatch.setattr(limits, "SPARSE_HANDICAP", 1e-4)
    monkeypatch.setattr(working_set, "DENSE_ITERATIONS", 1e9)
    sparse = fit(classes, settings, warm)
    assert "sparse L-BFGS" in sparse.methods and "sparse L-BFGS" not in dense.methods
    assert sparse.converged and distance(sparse.to_numpy(), dense.to_numpy()) <= sparse.certificate + 1e-10
    assert_allclose(sparse.loss, dense.loss, rtol=1e-4)
    assert sparse.objective == pytest.approx(dense.objective, rel=1e-7)
    return sparse


@pytest.mark.parametrize("density", [0, 0.01, 0.04, 1])
def test_the_selected_inverse_is_the_inverse(density):
    rng, size = np.random.default_rng(1), 150
    rows, columns = np.nonzero(np.triu(rng.random((size, size)) < density) | np.eye(size, dtype=bool))
    matrix = np.zeros((size, size))
    matrix[rows, columns] = matrix[columns, rows] = rng.standard_normal(len(rows))
    matrix += np.eye(size) * (0.5 - (lowest := np.linalg.eigvalsh(matrix)[0]))
    elimination, exact = Elimination(size, rows, columns), np.linalg.inv(matrix)
    inverse = elimination.inverse(matrix[rows, columns])
    assert_allclose(inverse.values, exact[rows, columns], atol=1e-12)
    assert inverse.log_det == pytest.approx(np.linalg.slogdet(matrix)[1])
    scales, strips = rng.uniform(1, 2, size), [slice(top, top + 64) for top in range(0, size, 64)]
    tiles = list(elimination.whole(inverse, scales, strips))
    for down, across, tile in tiles:
        assert_allclose(tile, (exact * scales * scales[:, None])[down, across], atol=1e-12)
    assert len(tiles) == 6 and lowest < 0
    assert elimination.inverse((matrix - np.eye(size))[rows, columns]) is None


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "group"},
        {"penalty": "group", "tol": 1e-10, "truncate": 0},
        {"penalty": "fused", "standardize": True, "weights": [1, 2, 1.5]},
        {"penalty": "ordered"},
        {"penalty": "maximum", "penalize_diagonal": True},
        {"penalty": "power 2", "blocks": np.arange(70) % 2},
    ],
)
def test_it_reaches_the_dense_answer(monkeypatch, options):
    classes = as_classes([x * units for x, units in zip(Y, UNITS)])
    by_both_methods(monkeypatch, classes, checked_settings(classes, 0.25, 0.03, **options))


def test_an_edge_that_screening_does_not_link_enters(monkeypatch):
    """Features 0 and 2 are uncorrelated causes of feature 1, so given it they are dependent."""
    S = np.array([[[1, 0.65, 0], [0.65, 1, 0.65], [0, 0.65, 1]]])
    classes = as_classes(pymtjgl.Covariances(100 * S, 50))
    settings = checked_settings(classes, 10, 0, penalty="group")
    monkeypatch.setattr(limits, "SPARSE_CALLS", 5e3)
    found = by_both_methods(monkeypatch, classes, settings)
    assert found.methods == ("sparse L-BFGS",) and found.to_numpy()[0, 0, 2] > 0


@pytest.mark.parametrize("default", [0.4, np.inf])
def test_a_sparse_lambda_and_a_warm_start(monkeypatch, default):
    classes = as_classes(Y)
    warm = JGL(Y, "group", 0.3, 0.02)
    pairs = np.hstack([warm.pairs, [np.arange(69), np.arange(1, 70)]])
    settings = checked_settings(classes, SparseLambda.of(70, default, pairs, 0.05), 0.02, penalty="group")
    by_both_methods(monkeypatch, classes, settings, warm)


def test_features_that_a_class_lacks(monkeypatch):
    tables = [pd.DataFrame(x).rename(columns=str).iloc[:, 5 * k :] for k, x in enumerate(Y)]
    classes = as_classes(pymtjgl.prepare(tables, features="all"))
    found = by_both_methods(monkeypatch, classes, checked_settings(classes, 0.2, 0.05))
    assert_array_equal(found.to_numpy()[2, :10], np.eye(70)[:10])


def test_the_dense_methods_take_over_from_it(monkeypatch):
    monkeypatch.setattr(limits, "SPARSE_HANDICAP", 1e-4)
    few = [x[:10] for x in Y]
    found = JGL(few, "group", 0.01, 0.001)
    assert found.converged and found.methods[:2] == ("sparse L-BFGS", "dual L-BFGS")
    with pytest.raises(pymtjgl.NoMinimiserError):
        JGL(few, "group", 0, 0)


def test_a_long_chain_needs_no_square_matrix(monkeypatch):
    monkeypatch.setattr("pymtjgl._base.memory.available_memory", lambda: 1e8)
    classes = as_classes(chain(2500))
    settings = checked_settings(classes, 0.4, 0.02, penalty="group")
    cost = limits.forecast(classes, settings)
    tracemalloc.start()
    found = fit(classes, settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cost.feasible and cost.largest == 2500 and cost.pairs >= found.pairs.shape[1] >= 2499
    assert found.converged and found.methods == ("sparse L-BFGS",) and peak < 8 * 2500**2
    assert not limits.forecast(classes, replace(settings, screening="none")).feasible
