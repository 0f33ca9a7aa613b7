"""Choosing the lambdas."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import pymtjgl
from pymtjgl import JGL, ConvergenceWarning, InputError, TooLargeError, tune
from pymtjgl.core.path import fit_path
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


@pytest.mark.parametrize("penalty", ["fused", "group", "maximum", "power 2"])
def test_the_automatic_grid_starts_empty_and_finds_the_edges(penalty):
    tuning = tune(Y, penalty=penalty, criterion="bic")
    assert (tuning.table.groupby("lambda2")["edges"].first() == 0).all()
    assert pymtjgl.recovery(tuning.best, TRUTH)[["sensitivity", "specificity"]].min() > 0.5
    top = tuning.table.iloc[0]
    assert JGL(Y, penalty, 0.99 * top.lambda1, top.lambda2).values.size


def test_the_automatic_grid_grows_until_the_best_point_is_inside():
    many = pymtjgl.simulate(8, 50_000).Y
    table = tune(many, penalty="group", lambda2=0, criterion="bic").table
    assert len(table) > 12 and 0 < table["best"].argmax() < len(table) - 1


@pytest.mark.parametrize("c", [1e-3, 1e3])
def test_the_automatic_grid_follows_the_units(c):
    scaled = tune([x * c for x in Y], expo="3/2", criterion="bic").best.to_numpy() * c**2
    assert_allclose(scaled, tune(Y, expo="3/2", criterion="bic").best.to_numpy(), atol=1e-4)


def test_with_lambda1_at_zero_lambda2_starts_at_the_empty_graph():
    many, truth = pymtjgl.simulate(10, 40, 20, altered=0)
    for lambda1 in (0, [0, 0.01]):
        tuning = tune(many, penalty="group", lambda1=lambda1)
        assert tuning.table.query("lambda1 == 0")["edges"].min() == 0
        assert tuning.best.values.size and pymtjgl.recovery(tuning.best, truth)["specificity"] > 0.9


@pytest.mark.parametrize("criterion", ["ebic", "refit"])
def test_pairwise_correlations_of_noise_give_no_edges(criterion):
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (20, 18))).mask(rng.random((20, 18)) < 0.3).corr().to_numpy()
    grid = np.geomspace(0.01, 1, 20) * np.abs(np.triu(ratings, 1)).max()
    with warnings.catch_warnings(action="ignore"):
        tuning = tune(pymtjgl.Covariances([ratings], 20), lambda1=grid, criterion=criterion)
    assert tuning.table["edges"].max() > 80 and not tuning.best.values.size
    assert "not positive semidefinite" in tuning.notes[0]


def test_a_path_among_many_features_takes_short_steps_and_ends_soon():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((40, 1500)) * 0.6 + rng.standard_normal((40, 1))
    edges = tune([x], edges=300).table["edges"]
    assert edges.max() < 2000


def test_a_path_ends_where_memory_does(monkeypatch):
    def within_memory(*arguments, **options):
        for fit in fit_path(*arguments, **options):
            if fit.pairs.shape[1] > 8:
                raise TooLargeError("too large")
            yield fit

    monkeypatch.setattr("pymtjgl.selection.joint.fit_path", within_memory)
    tuning = tune(Y)
    assert 0 < tuning.best.pairs.shape[1] <= 8 and "would not fit in memory" in tuning.notes[0]


def test_stars_ends_at_the_first_unstable_point():
    table = tune(Y, lambda2=0.05, criterion="stars", resamples=5).table
    assert (table["stars"] > 0.05).tolist() == [False] * (len(table) - 1) + [True]


def test_cross_validation_with_a_correlation_is_free_of_units():
    losses = [
        tune(pymtjgl.prepare([x * c for x in Y], correlation="spearman"), criterion="cv", **GRID).table["cv"]
        for c in (1, 100)
    ]
    assert_allclose(*losses, rtol=1e-6)


def test_folds_keep_a_subject_s_rows_together():
    noise = np.random.default_rng(0).standard_normal((30, 12)).repeat(3, axis=0)
    together, apart = (tune([noise], criterion="cv", subjects=s).best for s in ([np.arange(90) // 3], False))
    assert together.values.size < 10 < apart.values.size


def test_a_given_grid_warns_on_its_edge():
    with pytest.warns(UserWarning, match="smallest lambda1"):
        assert "smallest lambda1" in tune(Y, lambda1=[0.5, 0.4], lambda2=0.01).notes[0]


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
