"""Choosing the lambdas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import pymtjgl
from pymtjgl import JGL, ConvergenceWarning, InputError, tune
from pymtjgl.inputs import resampling
from pymtjgl.inputs.classes import as_classes
from validation.optimality import covariances

pytestmark = pytest.mark.filterwarnings("ignore:the best point has")
Y, TRUTH = pymtjgl.simulate(15, [80, 60], seed=3)
GRID = {"penalty": "group", "lambda1": [0.05, 0.15, 0.4], "lambda2": [0.01, 0.1]}


@pytest.mark.parametrize("criterion", ["aic", "bic", "ebic"])
def test_the_table_is_that_of_separate_fits(criterion):
    tuning = tune(Y, criterion=criterion, **GRID)
    fits = [JGL(Y, "group", row.lambda1, row.lambda2) for row in tuning.table.itertuples()]
    expected = np.array([(fit.aic, fit.bic, fit.ebic()) for fit in fits])
    assert_allclose(tuning.table[["aic", "bic", "ebic"]], expected, rtol=1e-5)
    at = tuning.table[criterion].argmin()
    assert len(fits) == 6 and tuning.table["best"].argmax() == at and tuning.fits is None
    assert_allclose(tuning.best.to_numpy(), fits[at].to_numpy(), atol=1e-4)


@pytest.mark.parametrize("penalty", ["fused", "group", "maximum", "hierarchical", "power 2", "power -1/2"])
def test_the_automatic_grid_starts_empty_and_finds_the_edges(penalty):
    tuning = tune(Y, penalty=penalty, criterion="bic")
    assert (tuning.table.groupby("lambda2")["edges"].first() == 0).all()
    assert pymtjgl.recovery(tuning.best, TRUTH)[["sensitivity", "specificity"]].min() > 0.5
    if tuning.best.settings.penalty.convex:
        top = tuning.table.iloc[0]
        assert JGL(Y, penalty, 0.99 * top.lambda1, top.lambda2).values.size


def test_the_automatic_grid_grows_until_the_best_point_is_inside():
    many = pymtjgl.simulate(8, 50_000).Y
    table = tune(many, penalty="group", lambda2=0).table
    assert len(table) > 12 and 0 < table["best"].argmax() < len(table) - 1


@pytest.mark.parametrize("c", [1e-3, 1e3])
def test_the_automatic_grid_follows_the_units(c):
    scaled = tune([x * c for x in Y], expo="3/2").best.to_numpy() * c**2
    assert_allclose(scaled, tune(Y, expo="3/2").best.to_numpy(), atol=1e-4)


def test_a_given_grid_warns_on_its_edge():
    with pytest.warns(UserWarning, match="smallest lambda1"):
        tune(Y, lambda1=[0.5, 0.4], lambda2=0.01)


def test_a_failed_point_is_never_chosen():
    with pytest.warns(ConvergenceWarning, match="1 of 3 grid points"):
        tuning = tune([x[:10] for x in Y], lambda1=[0.9, 0.7, 0], lambda2=0, criterion="aic", keep_fits=True)
    assert tuning.table["converged"].tolist() == [True, True, False] and tuning.fits[2] is None
    assert tuning.best.settings.lambda1 > 0


def test_an_empty_choice_warns():
    noise = np.random.default_rng(0).standard_normal((2, 40, 12))
    with pytest.warns(UserWarning, match="ebic chose the network with no edges"):
        assert tune(noise, penalty="group", criterion="ebic").best.edges().empty


def test_a_saturated_choice_warns():
    with pytest.warns(UserWarning, match="aic chose about as many edges"):
        tune([x[:8] for x in Y], penalty="group", lambda1=[0.5, 1e-3], lambda2=0, criterion="aic")


def test_a_grid_in_omega():
    table = tune(Y, expo=2, omega1=[0.1, 0.2], omega2=[0.1, 0.3]).table
    assert_allclose(table["lambda1"] + table["lambda2"] / 2**0.5, table["omega1"])
    assert_allclose(table["lambda2"] / 2**0.5 / table["omega1"], table["omega2"])


def test_cross_validation_against_a_plain_loop():
    total, values = 0, [x.to_numpy() for x in Y]
    for draw in resampling.resampler(as_classes(Y)).folds(3, resampling.generator(0)):
        training = [x[rows] for x, rows in zip(values, draw)]
        for theta, x, rows in zip(JGL(training, "group", 0.15, 0.1).to_numpy(), values, draw):
            left = np.delete(x, rows, axis=0) - x[rows].mean(0)
            total += np.trace(left @ theta @ left.T) - len(left) * np.linalg.slogdet(theta)[1]
    table = tune(Y, criterion="cv", folds=3, **GRID).table
    assert table.query("lambda1 == 0.15 and lambda2 == 0.1")["cv"].item() == pytest.approx(total, rel=1e-5)
    assert table["best"].argmax() == table["cv"].argmin()


def test_stars_against_a_plain_loop():
    tuning = tune(Y, penalty="group", lambda2=0.01, criterion="stars", resamples=8)
    table, chosen = tuning.table, tuning.best.settings.lambda1
    draws = resampling.resampler(as_classes(Y)).subsamples(8, resampling.generator(0))
    fits = [JGL([x.iloc[rows] for x, rows in zip(Y, draw)], "group", chosen, 0.01) for draw in draws]
    shares = np.mean([fit.to_numpy()[:, *np.triu_indices(15, 1)] != 0 for fit in fits], axis=0)
    at = table["best"].argmax()
    assert table["stars"][at] == pytest.approx((2 * shares * (1 - shares)).mean())
    assert table["stars"][: at + 1].max() <= 0.05 < table["stars"][at + 1]


def test_a_column_constant_only_within_a_fold_is_counted():
    rare = [x.assign(V1=np.arange(len(x)) == 0) for x in Y]
    table = tune(rare, criterion="cv", **GRID).table
    assert table["converged"].all() and (table["constant_columns"] == 2).all()


def test_covariances_give_the_same_table():
    given = pymtjgl.Covariances(covariances(Y), [80, 60])
    assert_frame_equal(tune(given, **GRID).table, tune(Y, **GRID).table, rtol=1e-5)
    with pytest.raises(InputError, match="needs the samples"):
        tune(given, criterion="cv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "BIC"}, "criterion must be one of"),
        ({"folds": 3}, "acts only with criterion='cv'"),
        ({"lambda1": 0.1, "omega2": 0.1}, "not a mix"),
        ({"lambda1": []}, "list of numbers"),
        ({"omega2": 2}, "from 0 to 1"),
        ({"penalty": "fused", "expo": 2}, "cannot go with"),
        ({"lamda1": 0.1}, "no option 'lamda1'"),
        ({"criterion": "cv", "folds": 70}, "class 'class2' has 60"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        tune(Y, **options)
