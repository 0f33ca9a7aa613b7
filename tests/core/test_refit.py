"""The unshrunk estimate on a fit's edges."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, Covariances, InputError, NoMinimiserError
from validation.optimality import covariances

Y = dict(zip("ab", pymtjgl.simulate(12, [60, 40], seed=1).Y))
FIT = JGL(Y, "group", 0.2, 0.02)
S = np.array(covariances(list(Y.values())))


def test_the_inverse_matches_the_covariances_on_each_class_s_edges():
    refitted, edges = FIT.refit(Y), FIT.to_numpy() != 0
    thetas = refitted.to_numpy()
    assert FIT.altered.any() and refitted.converged
    assert_array_equal(thetas != 0, edges)
    assert_allclose(np.linalg.inv(thetas)[edges], S[edges], atol=1e-4)
    assert_allclose(refitted.loss, 12 - np.linalg.slogdet(thetas)[1], atol=1e-3)


@pytest.mark.parametrize(
    "data",
    [
        {name: Y[name].iloc[:, ::-1].assign(other=Y[name].V1 ** 2) for name in "ba"},
        [x.to_numpy() for x in Y.values()],
        Covariances(S, [60, 40]),
    ],
)
def test_every_form_of_the_data(data):
    assert_allclose(FIT.refit(data).to_numpy(), FIT.refit(Y).to_numpy(), atol=1e-4)


def test_its_settings_reproduce_it_or_are_refused():
    shared = JGL(Y, "fused", 0.2, 5).refit(Y)
    assert_allclose(JGL(Y, shared).to_numpy(), shared.to_numpy(), atol=1e-3)
    with pytest.raises(InputError, match="own edges"):
        JGL(Y, FIT.refit(Y))


def test_other_data_are_refused():
    with pytest.raises(InputError, match="lacks the fit's features 'V1'"):
        FIT.refit({name: x.iloc[:, 1:] for name, x in Y.items()})
    with pytest.raises(InputError, match="the fit has the classes"):
        FIT.refit({"a": Y["a"], "c": Y["b"]})


def test_no_maximum():
    few = [x[:5] for x in Y.values()]
    with pytest.raises(NoMinimiserError, match="too few samples, 5"):
        JGL(few, "group", 0.02, 0).refit(few)
    twins = [x.assign(V2=x.V1) for x in Y.values()]
    with pytest.raises(NoMinimiserError, match="singular"):
        JGL(twins, "group", 0.2, 0).refit(twins)
