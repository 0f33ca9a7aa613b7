"""Arguments that stand for others, or contradict them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymtjgl import JGL, InputError, admm_iters, admm_iters_unconnected, flsa2, mtJGL, simulate, tune

Y = simulate(8, [80, 50]).Y


@pytest.mark.parametrize("iterate", [admm_iters, admm_iters_unconnected])
def test_an_exponent_does_not_override_a_given_penalty(iterate):
    with pytest.raises(InputError, match="cannot go with penalty='fused'"):
        iterate(Y, 0.1, 0.05, penalty="fused", expo=2)
    assert_array_equal(iterate(Y, 0.1, 0.05, expo=2).Z, iterate(Y, 0.1, 0.05, "power 2").Z)


@pytest.mark.parametrize("function", [JGL, mtJGL])
def test_a_fit_or_a_tuning_stands_for_the_penalty_and_the_lambdas(function):
    fit, tuning = mtJGL(Y, "3/2", 0.1, 0.2, weights="sample.size", penalize_diagonal=True), tune(Y)
    for model, expected in [(fit, fit), (tuning, tuning.best)]:
        assert_allclose(function(Y, model).to_numpy(), expected.to_numpy(), atol=2e-4)
    with pytest.raises(InputError, match="its own"):
        function(Y, fit, 0.1, 0.2)


@pytest.mark.parametrize("function", [JGL, mtJGL])
def test_standardize_and_adaptive_are_off_unless_given_or_brought_by_a_tuning(function):
    def flags(*arguments, **options):
        settings = function(Y, *arguments, **options).settings
        return settings.standardize, settings.adaptive

    assert flags(lambda1=0.1, lambda2=0.05) == (False, False)
    assert flags(lambda1=0.1, lambda2=0.05, standardize=True, adaptive=True) == (True, True)
    assert flags(tuning := tune(Y)) == (True, True)
    assert flags(tuning, adaptive=False) == (True, False)


def test_a_list_of_vectors_holds_one_vector_per_class():
    assert_allclose(flsa2([np.array([1.0, 3]), np.array([2.0, -1])], 1, 0.5, 0.75, True), [[1, 1.75], [1, 0]])
