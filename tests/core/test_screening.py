"""Screening in tiles and from remembered pairs, and the lambdas at which a network empties."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pymtjgl import JGL, simulate
from pymtjgl.core import batches, candidates, screening
from pymtjgl.core.screening import emptying_lambda1, emptying_scale, screen
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.settings import checked_settings
from pymtjgl.inputs.sparse_lambda import SparseLambda

CLASSES = as_classes([3 * x for x in simulate(60, 30, subnetworks=10).Y])
PRIOR = SparseLambda.of(60, 1, np.array([[0, 5], [40, 50]]), [0.1, 3])


@pytest.fixture(params=["whole", "remembered", "too many links"])
def route(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(candidates, "TILE", 16)
    if request.param == "remembered":
        monkeypatch.setattr(candidates, "KEPT_FEATURES", 10)
        monkeypatch.setattr(candidates, "STRONG_PER_FEATURE", 8)
        yield
        assert candidates._remembered
        candidates._remembered.clear()
    else:
        monkeypatch.setattr(screening, "MOST_LINKS", 1e6 if request.param == "whole" else 3)
        yield


@pytest.mark.parametrize("lambda1", [3.0, 5.5, 5.5 * PRIOR, 5.5 * PRIOR.dense()])
def test_the_blocks_are_those_of_the_rule(route, lambda1):
    weights = np.array([1, 0.8])
    floor = lambda1.dense() if isinstance(lambda1, SparseLambda) else lambda1
    excess = np.maximum(np.abs(CLASSES.covariances()) * weights[:, None, None] - floor, 0)
    reach = np.linalg.matrix_power(1.0 * (np.linalg.norm(excess, axis=0) > 0.3) + np.eye(60), 60) > 0
    settings = checked_settings(CLASSES, lambda1, 0.3, penalty="group", weights=weights)
    emptying_lambda1(CLASSES, settings)
    labels = screen(CLASSES, settings)
    assert_array_equal(labels[:, None] == labels, reach)


@pytest.mark.parametrize(
    ("lambda1", "options"),
    [
        (1.0, {"penalty": "fused", "standardize": True}),
        (0.0, {"penalty": "group", "weights": [1, 2]}),
        (PRIOR, {"penalty": "group"}),
        (PRIOR.dense(), {"penalty": "power 2"}),
    ],
)
def test_the_network_empties_exactly_at_the_emptying_lambdas(route, lambda1, options):
    settings = checked_settings(CLASSES, lambda1, 0.1, **options)
    scale, top = emptying_scale(CLASSES, settings), emptying_lambda1(CLASSES, settings)
    for factor, empty in (1 + 1e-7, True), (1 - 1e-7, False):
        scaled = replace(settings, lambda1=factor * scale * lambda1, lambda2=factor * scale * 0.1)
        assert (screen(CLASSES, scaled).max() == 59) == empty
        assert (screen(CLASSES, replace(settings, lambda1=factor * top)).max() == 59) == empty


def test_pairs_that_no_scale_unlinks_are_left_out():
    assert emptying_scale(CLASSES, checked_settings(CLASSES, 0, 0.1, penalty="fused")) == 0


@pytest.mark.parametrize("penalty", ["group", "fused"])
def test_small_blocks_solved_as_one_give_the_same_network(monkeypatch, penalty):
    Y = simulate(24, 400, subnetworks=3).Y
    merged = JGL(Y, penalty, 0.15, 0.02)
    monkeypatch.setattr(batches, "MOST_MERGED", 0)
    apart = JGL(Y, penalty, 0.15, 0.02, tol=1e-8)
    assert len(apart.components()[0]) >= 3
    assert_array_equal(merged.pairs, apart.pairs)
    assert merged.to_numpy() == pytest.approx(apart.to_numpy(), abs=1e-4)
