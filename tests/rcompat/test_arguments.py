"""Arguments that stand for others, or contradict them."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymtjgl import JGL, InputError, admm_iters, admm_iters_unconnected, mtJGL, simulate, tune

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
