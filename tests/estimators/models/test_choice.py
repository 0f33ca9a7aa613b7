"""The models with their lambdas left out, their results, and their refusals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl import Covariances, InputError, garrote, hub_glasso, latent_glasso
from validation.models.simulations import with_factors, with_hubs
from validation.optimality import covariances, distance

GIVEN = [(garrote, (0.02,)), (hub_glasso, (0.3, 0.2, 0.6)), (latent_glasso, (0.1, 0.02, 0.6))]


@pytest.mark.parametrize("count", [0, 2])
def test_the_default_finds_the_hubs_that_there_are(count):
    result = hub_glasso(with_hubs(40, 300, count, seed=1)[0])
    assert result.hubs == [["V1", "V2"][:count]] and result.converged
    assert result.tuning.chosen["lambda1"] == result.lambdas["lambda1"] == result.lambdas["lambda2"]


@pytest.mark.parametrize("count", [0, 2])
def test_the_default_finds_the_factors_that_there_are(count):
    Y, truth = with_factors(40, 300, count, seed=1)
    result = latent_glasso(Y)
    found = pymtjgl.recovery(result, truth)
    assert result.ranks == [count] and found["sensitivity"] > 0.7 and found["fdr"] < 0.3


@pytest.mark.parametrize("n", [25, 300])
def test_the_default_garrote_finds_edges_with_or_without_an_inverse(n):
    Y, truth = with_factors(30, n, 0, seed=1, K=2)
    found = pymtjgl.recovery(garrote(Y), truth)
    assert found["sensitivity"] > (0.8 if n > 30 else 0.1) and found["fdr"] < 0.3


@pytest.mark.parametrize("estimator", [garrote, hub_glasso, latent_glasso])
def test_the_default_is_free_of_units_and_can_be_fitted_again(estimator):
    [x], units = with_factors(20, 100, 1, seed=2)[0], np.geomspace(1e-3, 1e3, 20)
    plain, scaled = estimator(x), estimator(x * units)
    assert plain.values.size and distance(scaled.to_numpy() * np.outer(units, units), plain.to_numpy()) < 1e-3
    options = {"start": plain.start} if estimator is garrote else {"standardize": True, "adaptive": True}
    assert distance(estimator(x, **plain.lambdas, **options).to_numpy(), plain.to_numpy()) < 1e-3


@pytest.mark.filterwarnings("ignore:the best point")
@pytest.mark.parametrize("criterion", ["ebic", "cv", "stars"])
@pytest.mark.parametrize(("estimator", "lambdas"), GIVEN)
def test_lists_are_grids_for_any_criterion(estimator, lambdas, criterion):
    Y = with_factors(8, 60, 1, seed=2, K=2)[0]
    options = {"cv": {"folds": 2}, "stars": {"resamples": 2, "threshold": 0.3}}.get(criterion, {})
    result = estimator(Y, [5, lambdas[0]], *lambdas[1:], criterion=criterion, **options)
    assert len(result.tuning.table) == 2 and result.tuning.table[criterion].notna().all()
    assert distance(result.to_numpy(), estimator(Y, **result.lambdas).to_numpy()) < 1e-3


def test_loadings_make_the_low_rank_part_and_scores_follow_the_factor():
    rng = np.random.default_rng(0)
    factor = rng.normal(size=200)
    table = pd.DataFrame(np.outer(factor, np.ones(15)) + rng.normal(size=(200, 15))).rename(
        index="s{}".format
    )
    result = latent_glasso(table, 0.3, mu=1)
    [loadings], [scores] = result.loadings, result.scores
    assert loadings.shape == (15, 1) and (loadings > 0).to_numpy().all() and scores.index.equals(table.index)
    assert_allclose(loadings @ loadings.T, result.low_rank[0])
    assert_allclose(scores, (table - table.mean()).to_numpy() @ loadings.to_numpy())
    assert np.corrcoef(scores["factor1"], factor)[0, 1] > 0.95
    gaps = pymtjgl.prepare([table.mask(rng.random(table.shape) < 0.3)], allow_missing=True)
    assert np.corrcoef(latent_glasso(gaps, 0.3, mu=1).scores[0]["factor1"], factor)[0, 1] > 0.93


@pytest.mark.parametrize(("estimator", "lambdas"), GIVEN)
def test_results_come_from_covariances_too_and_are_saved_whole(estimator, lambdas, tmp_path):
    Y = with_factors(8, 60, 1, seed=2, K=2)[0]
    assert (
        distance(
            estimator(Covariances(list(covariances(Y)), 60), *lambdas).theta, estimator(Y, *lambdas).theta
        )
        < 1e-4
    )
    result = estimator(Y, None, *lambdas[1:])
    pymtjgl.save(result, tmp_path / "result.npz")
    again = pymtjgl.load(tmp_path / "result.npz")
    assert repr(again) == repr(result) and "Converged" in repr(again) and again.edges().equals(result.edges())
    assert again.tuning.table.equals(result.tuning.table)


@pytest.mark.parametrize(
    ("estimator", "arguments", "message"),
    [
        (garrote, {"lambda1": -1}, "zero or positive"),
        (garrote, {"start": [np.eye(8)] * 2}, "start has 2 classes"),
        (garrote, {"lambda1": 0.1, "criterion": "bic"}, "nothing to choose"),
        (hub_glasso, {"lambda1": 1, "lambda2": 0, "lambda3": 0}, "nothing is penalised"),
        (hub_glasso, {"rho": 1}, "no option 'rho'"),
        (latent_glasso, {"mu": 0}, "mu must be above 0"),
        (latent_glasso, {"lambda1": 0}, "lambda1 must be above 0"),
        (latent_glasso, {"penalty": "hierarchical"}, "convex"),
    ],
)
def test_bad_arguments(estimator, arguments, message):
    with pytest.raises(InputError, match=message):
        estimator(with_factors(8, 20, 0, seed=0)[0], **arguments)


@pytest.mark.parametrize("estimator", [garrote, hub_glasso, latent_glasso])
def test_too_many_features_are_refused_and_one_feature_is_fitted(estimator):
    rng = np.random.default_rng(0)
    with pytest.raises(pymtjgl.TooLargeError, match="keep at most"):
        estimator(rng.normal(size=(3, 200_000)))
    x = rng.normal(size=(30, 1))
    assert estimator(x).diagonal.item() == pytest.approx(1 / x.var(), rel=1e-4)
