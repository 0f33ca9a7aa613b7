"""The default rule of `tune`: its score, its accuracy, and what it must not depend on."""

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, Covariances, InputError, tune
from pymtjgl.inputs.classes import as_classes
from pymtjgl.results.conversion import as_network
from pymtjgl.selection import recommended
from pymtjgl.selection.evidence import evidence
from pymtjgl.selection.refit_score import RefitScore
from pymtjgl.selection.regressions import refitted_deviance
from validation.accuracy.networks import Design, band, draw, hubs, lattice, noise, scores
from validation.optimality import covariances

Y, TRUTH = draw(lattice, Design((150, 90), p=24), 0)
TUNED = tune(Y)
TRUE_PAIRS = pd.DataFrame(TUNED.best.features.to_numpy()[np.argwhere(TRUTH[0])])


def test_the_deviance_is_that_of_plain_regressions():
    thetas = np.array([np.eye(4), np.eye(4)])
    thetas[:, 0, 1], thetas[0, 0, 2], thetas[:, 2, 3] = 0.2, 0.2, (0.2, -0.2)
    first, second = (scipy.stats.zscore(x[:90, :4]) for x in Y)
    both, in_first = np.vstack([first, second]), np.arange(180)[:, None] < 90
    only1, only2 = both * in_first, both * ~in_first
    predictors = [
        [both[:, 1], only1[:, 2]],
        [both[:, 0]],
        [only1[:, 0], only1[:, 3], only2[:, 3]],
        [only1[:, 2], only2[:, 2]],
    ]
    expected = sum(
        (178 - (len(x) + 1) / 2) * np.log(np.linalg.lstsq(np.transpose(x), y, rcond=None)[1][0] / 180) / 2
        for x, y in zip(predictors, both.T)
    )
    network = as_network(thetas + np.triu(thetas, 1).swapaxes(1, 2))
    assert refitted_deviance(as_classes([x[:90, :4] for x in Y]), network) == pytest.approx(
        expected, rel=1e-5
    )


@pytest.mark.parametrize(("first", "second", "best"), [(-15, -14, -30), (-14, -15, -30), (-15, -2, -15)])
def test_the_search_looks_around_a_runner_up_that_nearly_ties(monkeypatch, first, second, best):
    scores, top = {1: first, 4: second, 3.5: -30}, tune(Y[:1]).table["lambda1"].max()

    def score(self, estimator, sources, results):
        step = np.log(results[0].settings.lambda1 / top) / np.log(recommended.STEP)
        return {"pairs": 0, "altered": 0, "refit": scores.get(round(step, 2), 0.0)}

    monkeypatch.setattr(RefitScore, "score", score)
    assert tune(Y[:1], n_jobs=1).chosen["refit"] == best


def test_it_finds_the_network_with_few_false_edges():
    found = []
    for kind, sizes in [(band, (100, 100)), (hubs, (30, 170)), (lattice, (200,)), (band, (50,) * 4)]:
        data, truth = draw(kind, Design(sizes, p=40), 1)
        found.append(scores(tune(data).best.to_numpy(), truth))
    assert pd.DataFrame(found).F1.min() > 0.8 and pd.DataFrame(found).FDR.mean() < 0.2


def test_classes_with_other_networks_are_not_tied():
    data, truth = draw(band, Design((400, 400), p=24, moved=0.9), 0)
    chosen, tied = (scores(tune(data, omega2=w).best.to_numpy(), truth)["F1"] for w in (None, 0.5))
    assert chosen > 0.85 and tied < 0.7


@pytest.mark.parametrize("skewed", [False, True])
def test_noise_has_no_edges(skewed):
    data = draw(noise, Design((60, 60), p=30), 0)[0]
    tuning = tune([np.exp(1.5 * x / x.std(0)) for x in data] if skewed else data)
    assert not tuning.best.values.size and "No edges stand out" in tuning.notes[-1]
    assert ("far from normal" in tuning.notes[0]) == skewed


@pytest.mark.parametrize("size", [100, 30])
def test_halves_of_a_skewed_class_have_no_altered_edges(size):
    [x] = draw(band, Design((200,), p=24), 0)[0]
    fit = tune(np.split(np.exp(x / x.std(0)), [size])).best
    assert fit.pairs.shape[1] > 15 and not fit.altered.any()


@pytest.mark.parametrize("penalty", ["fused", "group", "power 2"])
def test_no_feature_s_units_matter(penalty):
    units = 10 ** np.random.default_rng(0).uniform(-4, 4, (2, 24))
    plain, scaled = (tune(data, penalty=penalty).best for data in (Y, [x * u for x, u in zip(Y, units)]))
    assert_array_equal(scaled.pairs, plain.pairs)
    assert_allclose(scaled.edge_correlations, plain.edge_correlations, atol=1e-4)


@pytest.mark.parametrize("penalty", ["fused", "group", "maximum", "hierarchical", "power 3/2", "power -1/2"])
def test_the_tuning_reproduces_its_best_fit(penalty):
    tuning = tune(Y, penalty=penalty)
    assert tuning.best.converged and tuning.best.settings.tol == 1e-5
    assert tuning.chosen.refit == tuning.table.refit.min()
    assert_allclose(JGL(Y, tuning).edge_correlations, tuning.best.edge_correlations, atol=1e-6)
    assert scores(tuning.best.to_numpy(), TRUTH)["F1"] > 0.7


def test_the_adaptive_fit_is_two_plain_ones():
    settings, z = TUNED.best.settings, [scipy.stats.zscore(x) for x in Y]
    first = JGL(z, "fused", settings.lambda1, settings.lambda2, weights=[1.25, 0.75])
    strengths = np.average(np.abs(first.partial_correlations()), axis=0, weights=[150, 90])
    lambda1 = settings.lambda1 / (1 + 240**0.5 * strengths / 3)
    second = JGL(z, "fused", lambda1, settings.lambda2, weights=[1.25, 0.75])
    assert_allclose(TUNED.best.partial_correlations(), second.partial_correlations(), atol=1e-3)


def test_covariances_give_the_same_network():
    given = tune(Covariances(covariances(Y), [150, 90])).best
    assert_allclose(given.partial_correlations(), TUNED.best.partial_correlations(), atol=1e-4)


def test_given_lambdas_keep_the_data_s_units():
    best = tune(Y, lambda1=0.2, lambda2=0.05).best
    assert_allclose(best.to_numpy(), JGL(Y, "fused", 0.2, 0.05).to_numpy())
    assert tune(Y, lambda2=0).best.settings.standardize


def test_replicates_count_as_one_sample():
    data = [x.repeat(3, axis=0) for x in draw(noise, Design((40, 40), p=20), 0)[0]]
    subjects = [np.arange(120) // 3, 40 + np.arange(120) // 3]
    assert_allclose(evidence(as_classes(data), subjects).sizes, 40, rtol=0.05)
    assert not tune(data, subjects=subjects).best.values.size
    assert tune(data, subjects=False).best.pairs.shape[1] > 20


@pytest.mark.parametrize(("wanted", "criterion"), [(5, "refit"), (150, "refit"), (40, "bic")])
def test_a_wanted_number_of_pairs(wanted, criterion):
    assert tune(Y, edges=wanted, criterion=criterion).best.pairs.shape[1] == pytest.approx(wanted, abs=2)


@pytest.mark.parametrize("penalty", ["fused", "group"])
def test_a_right_prior_finds_more(penalty):
    few = [x[:30] for x in Y]
    plain, helped = (tune(few, penalty=penalty, prior=prior).best for prior in (None, TRUE_PAIRS))
    assert scores(helped.to_numpy(), TRUTH)["F1"] > scores(plain.to_numpy(), TRUTH)["F1"] + 0.15


def test_a_prior_as_a_table_or_a_matrix():
    matrix = 1 - 0.5 * (TRUTH[0] | TRUTH[0].T)
    listed = tune(Y, prior=[*TRUE_PAIRS.to_numpy()[:, ::-1].tolist(), ("V1", "absent")])
    assert_allclose(listed.best.edge_correlations, tune(Y, prior=matrix).best.edge_correlations, atol=1e-4)
    assert_allclose(JGL(Y, listed).edge_correlations, listed.best.edge_correlations, atol=1e-6)
    assert "1 of the prior's" in listed.notes[-1]
    forbidden = tune(Y, prior=TRUE_PAIRS.assign(multiplier=np.inf)).best.to_numpy()
    assert not forbidden[:, TRUTH[0]].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edges": 1000}, "only 276 pairs"),
        ({"edges": 10, "lambda1": 0.1}, "give no lambda1"),
        ({"prior": [("a", "b")]}, "no row of prior names"),
        ({"prior": 0.5}, "matrix of multipliers"),
        ({"prior": TRUTH[0] | TRUTH[0].T}, "adjacency matrix"),
        ({"prior": TRUE_PAIRS.assign(multiplier=-1)}, "zero or positive"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        tune(Y, **options)


def test_a_tuning_is_saved_whole(tmp_path):
    pymtjgl.save(TUNED, tmp_path / "tuning.npz")
    loaded = pymtjgl.load(tmp_path / "tuning.npz")
    assert repr(loaded) == repr(TUNED) and loaded.best.settings.adaptive
