"""The block methods, against independent computations and on the inputs that R's shock gets wrong."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from pymtjgl import JGL, Covariances, Fit, InputError
from pymtjgl.estimators.shock import slope
from pymtjgl.estimators.shock.fitting import cluster_glasso, shock
from pymtjgl.estimators.shock.glasso_path import networkInferenceGlassoBIC
from pymtjgl.estimators.shock.likelihood import computeLoglikeFromPartition
from pymtjgl.estimators.shock.select import shockSelect
from pymtjgl.estimators.shock.stability import adjusted_rand_index, partition_stability
from pymtjgl.estimators.shock.tree import thresholdAbsSPath
from pymtjgl.evaluation.block_simulator import simulateBlockDiagNetwork
from pymtjgl.inputs import classes as classes_module

TRUTH = np.arange(40) % 8


def modules(n=60, seed=0, labels=TRUTH, strength=1.5):
    """Each block shares one factor."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, len(labels))) + strength * rng.normal(size=(n, labels.max() + 1))[:, labels]


def noise(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def components(linked):
    return pd.factorize(scipy.sparse.csgraph.connected_components(linked)[1])[0] + 1


@pytest.mark.parametrize("x", [noise(20, 14), noise(9, 2), noise(8, 16) > 0], ids=["plain", "two", "ties"])
def test_the_path_is_every_distinct_thresholding(x):
    r = np.abs(np.corrcoef(x.T)).round(10)
    expected = dict.fromkeys(tuple(components(r > t)) for t in np.unique(np.append(r, 0)))
    path = thresholdAbsSPath(x)
    assert [tuple(labels) for labels in path["partitionList"]] == list(expected)
    for labels, threshold in zip(path.partitionList[:-1], path.lambdaPath):
        assert_array_equal(labels, components(r > threshold))


def test_the_tree_needs_no_whole_matrix(monkeypatch):
    monkeypatch.setattr(classes_module, "KEPT_FEATURES", 10)
    x = noise(25, 900)
    selection = shockSelect(x)
    single = scipy.cluster.hierarchy.linkage(1 - np.abs(np.corrcoef(x.T))[np.triu_indices(900, 1)], "single")
    assert_allclose(selection.tree.strengths, 1 - single[:, 2], atol=1e-12)


@pytest.mark.parametrize("center", [False, True])
def test_the_likelihood_is_the_gaussian_density(center):
    x = modules()[:, :12] + 3
    shifted = x - center * x.mean(0)
    sigma = shifted.T @ shifted / len(x) * (TRUTH[:12, None] == TRUTH[:12])
    result = computeLoglikeFromPartition(TRUTH[:12], pd.DataFrame(x), center=center)
    assert result["loglike"] == pytest.approx(
        scipy.stats.multivariate_normal(cov=sigma).logpdf(shifted).sum()
    )
    assert result.df == 4


@pytest.mark.parametrize(
    "labels",
    [
        [0, 0, 1, 1],
        (1, 1, 3, 3),
        list("bbaa"),
        pd.Categorical(list("xxyy")),
        {"V3": 5, "V1": 2, "V4": 5, "V2": 2},
    ],
)
def test_labels_of_any_kind(labels):
    x = noise(20, 4)
    result = computeLoglikeFromPartition(labels, x.tolist())
    assert (result.loglike, result.df) == (computeLoglikeFromPartition([1, 1, 2, 2], x).loglike, 2)
    assert np.isfinite(result.loglike)


def test_singular_blocks_are_excluded_by_rank():
    def loglike(x, center):
        return computeLoglikeFromPartition(np.ones(x.shape[1]), 1000 * x, center=center).loglike

    for seed in range(10):
        x = noise(10, 11, seed)
        assert loglike(x, False) == loglike(x[:, :10], True) == loglike(np.vstack([x, x]), True) == -np.inf
        assert np.isfinite([loglike(x[:, :10], False), loglike(x[:, :9], True)]).all()


def test_the_table_sums_the_classes_likelihoods():
    Y = [modules(30), 5 * modules(45, 1)]
    table, partitions = shockSelect(Y).table, thresholdAbsSPath(Y).partitionList[::-1]
    for row, labels in zip(table.itertuples(), partitions):
        each = [computeLoglikeFromPartition(labels, x, center=True) for x in Y]
        assert row.loglike == pytest.approx(sum(one.loglike for one in each))
        assert (row.df, row.blocks) == (2 * each[0].df, labels.max())
    assert table.largest.max() < 30 <= np.bincount(partitions[len(table)]).max()


@pytest.mark.parametrize("seed", range(4))
def test_the_partition_ignores_row_order_units_and_means(seed):
    rng = np.random.default_rng(seed)
    x = simulateBlockDiagNetwork(70, np.arange(70) % 10, seed=rng).sample(30, rng).to_numpy()
    first = shockSelect(x)
    assert 1 < first.SHRRlabels.max() < 70
    covariance = Covariances([np.cov(x.T)], 30)
    for other in (
        rng.permutation(x),
        1000 * x,
        x + 10,
        x * 10.0 ** rng.integers(-8, 9, 70),
        pd.DataFrame(x),
        covariance,
    ):
        second = shockSelect(other)
        assert_array_equal(second.table.df, first.table.df)
        assert_array_equal(second["SHDJlabels"], first.SHDJlabels)
        assert_array_equal(second["SHRRlabels"], first.SHRRlabels)


def test_clear_modules_are_found():
    selection = shockSelect(modules(200))
    assert_array_equal(selection.SHDJlabels, TRUTH + 1)
    assert_array_equal(selection.SHRRlabels, TRUTH + 1)
    assert selection.capusheOutput["BIC_capushe"] == 80
    assert "robust regression" in repr(selection)


@pytest.mark.parametrize("K", [1, 3])
def test_noise_has_no_blocks_beyond_the_stated_level(K):
    found = [shockSelect(list(noise(100 * K, 15, seed).reshape(K, 100, 15))) for seed in range(60)]
    assert sum(min(one.SHDJlabels.max(), one.SHRRlabels.max()) < 15 for one in found) <= 3


def test_the_dimension_jump_follows_its_definition():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x = np.cumsum(rng.integers(1, 30, 25))
        y = 40 * np.log(x) + np.cumsum(rng.exponential(3, 25))
        jump = slope.dimension_jump(x, y)
        ratios = np.sort([(y[b] - y[a]) / (x[b] - x[a]) for a, b in combinations(range(25), 2)])
        falls = np.array(
            [x[np.argmax(y - (k - 1e-9) * x)] - x[np.argmax(y - (k + 1e-9) * x)] for k in ratios]
        )
        assert jump.kappa == pytest.approx(ratios[falls == falls.max()][-1])
        assert jump.model == np.argmax(y - 2 * jump.kappa * x)


@pytest.mark.parametrize("count", [60, 1500])
def test_the_regression_is_robust(count):
    x = np.arange(count) * 10
    y = 0.5 * x + noise(count, 1)[:, 0] * 0.1
    y[-2] += 20 * count
    line = slope.robust_regression(x, y)
    assert np.polyfit(x, y, 1)[0] > 0.505
    assert line.slopes[0] == pytest.approx(0.5, abs=1e-3)


def changed(x, column, values):
    x[:, column] = values
    return x


@pytest.mark.parametrize("function", [shockSelect, shock, partition_stability])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (noise(50, 10), "11 candidate partitions"),
        (noise(50, 1), "11 candidate partitions"),
        (noise(5, 12), "11 candidate partitions"),
        (changed(modules(), 2, np.nan), "missing.*'V3'"),
        (changed(modules(), 2, 7), "constant in 'V3'"),
        (changed(modules(), 2, 1 - 2 * modules()[:, 5]), "'V3', 'V6' is singular"),
        (np.cov(modules().T), "Covariances"),
        (pd.DataFrame(modules()).assign(name="a"), "'name'"),
        ([modules(), modules()[:1]], "'class2' has 1 sample"),
    ],
)
def test_bad_data_names_the_cause(function, x, message):
    with pytest.raises(InputError, match=message):
        function(x)


def test_collinear_features_end_the_path_with_a_warning():
    x = modules()
    with pytest.warns(UserWarning, match="singular"):
        selection = shockSelect(changed(x, 0, x[:, 1] + x[:, 2]))
    assert len(set(selection.SHRRlabels[:3])) > 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: shock(x, calibration="lm"), "calibration"),
        (lambda x: shock(x, lambda1=0.1, colour=1), "no option"),
        (lambda x: shock(x, 0.1, 0.02), "penalty comes before"),
        (lambda x: shock(x, blocks=TRUTH), "chosen here"),
        (lambda x: shockSelect(x[:2]), "needs 3"),
        (lambda x: cluster_glasso(x, 41), "only 40"),
        (lambda x: computeLoglikeFromPartition([1, 2], x), "2 labels for 40"),
        (lambda x: computeLoglikeFromPartition([None] * 40, x), "missing"),
        (lambda x: networkInferenceGlassoBIC(x[:, :1]), "one feature"),
        (lambda x: networkInferenceGlassoBIC(changed(x, 0, 1)), "constant in 'V1'"),
        (lambda x: networkInferenceGlassoBIC([x, x]), "one table"),
        (lambda x: partition_stability(x, 60), "keep 3 to 59"),
        (lambda x: adjusted_rand_index([1, 2], [1]), "2 and 1 labels"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(modules())


def test_the_glasso_path_is_aligned_optimal_and_reaches_low():
    x = simulateBlockDiagNetwork(6, [1] * 6, seed=0).sample(40, 1) * np.arange(1, 7)
    path, r = networkInferenceGlassoBIC(x, 25), np.corrcoef(x.T)
    assert path.penaltieslist[-1] == pytest.approx(np.abs(np.triu(r, 1)).max())
    assert [a.sum() == 6 for a in path.pathA] == [False] * 24 + [True]
    for rho, theta, sigma, score in zip(path.penaltieslist, path.pathTheta, path.pathSigma, path.pathBIC):
        assert_array_equal(theta, theta.T)
        signs = np.sign(theta) * (1 - np.eye(6))
        assert_allclose((sigma - r)[theta != 0], rho * signs[theta != 0], atol=1e-4)
        assert np.abs(sigma - r).max() <= rho + 1e-4
        fitness = np.linalg.slogdet(theta)[1] - (theta * r).sum()
        assert score == pytest.approx(20 * fitness - np.log(40) * np.abs(signs).sum() / 4)
    best = path.pathBIC.argmax()
    assert path.penaltieslist[best] == path.best.settings.lambda1 < 0.01
    assert_array_equal(path["Theta"], path.resGlasso["wi"][..., best])
    assert_allclose(path.Sigma @ path.Theta, np.diag(np.diag(path.A)), atol=1e-9)


def test_the_simulator_takes_any_blocks_and_signs_partial_correlations():
    labels = np.array([0, 1, 1, 2, 2, 2, 2])
    network = simulateBlockDiagNetwork(7, labels, seed=0)
    theta = np.linalg.inv(network.C)
    assert_array_equal(network["A"], (labels[:, None] == labels) - np.eye(7))
    assert_allclose(network.PCor, 2 * np.eye(7) - theta / np.sqrt(np.outer(*[np.diag(theta)] * 2)), atol=1e-9)
    assert network.PCor.loc["g2", "g3"] == pytest.approx(network.C.loc["g2", "g3"])
    assert_allclose(network.sample(20_000, 0).cov(), network.C, atol=0.05)


@pytest.mark.parametrize("penalty", ["fused", "group"])
def test_shock_is_the_joint_fit_with_no_edge_between_blocks(penalty):
    Y = {"a": modules(), "b": modules(50, 1)}
    fit = shock(Y, penalty, 0.1, 0.05)
    assert_array_equal(fit.partition, TRUTH + 1)
    expected = JGL(Y, penalty, np.where(TRUTH[:, None] == TRUTH, 0.1, np.inf), 0.05)
    assert_allclose(fit.to_numpy(), expected.to_numpy(), atol=2e-4)
    assert isinstance(fit, Fit) and fit.converged and fit.classes == ("a", "b")
    assert pickle.loads(pickle.dumps(fit)).partition.equals(fit.partition)


@pytest.mark.parametrize("Y", [modules(200), [modules(100), modules(100, 1)]], ids=["one", "two"])
def test_shock_chooses_its_lambdas(Y):
    fit = shock(Y, calibration="jump")
    assert_array_equal(TRUTH[fit.pairs[0]], TRUTH[fit.pairs[1]])
    assert fit.pairs.shape[1] > 70
    assert_allclose(shock(Y, fit, calibration="jump").to_numpy(), fit.to_numpy())


def test_cluster_glasso_reads_its_arguments_as_jgl_does():
    Y = [modules(), modules(50, 1)]
    expected = JGL(Y, "group", 0.1, 0.02)
    for arguments in [("group", 0.1, 0.02), (expected,)]:
        assert_allclose(cluster_glasso(Y, 1, *arguments).to_numpy(), expected.to_numpy(), atol=1e-4)


def test_shock_on_noise_has_no_edges():
    assert shock(noise(100, 15)).edges().empty


@pytest.mark.parametrize("count", [1, 5, 300])
def test_cluster_glasso_uses_average_linkage(count):
    x = noise(30, 300)
    tree = scipy.cluster.hierarchy.linkage(1 - np.abs(np.corrcoef(x.T))[np.triu_indices(300, 1)], "average")
    expected = scipy.cluster.hierarchy.cut_tree(tree, count)[:, 0]
    assert_array_equal(cluster_glasso(x, count, lambda1=0.7).partition, pd.factorize(expected)[0] + 1)


def test_the_rand_index():
    rng = np.random.default_rng(0)
    cases = [
        *rng.integers(0, 4, (20, 2, 15)),
        ([1], [2]),
        ([1, 2], [3, 4]),
        ([1, 1], [1, 2]),
        ([1, 1], [2, 2]),
    ]
    for a, b in cases:
        assert adjusted_rand_index(a, b) == pytest.approx(adjusted_rand_score(a, b))
    named = pd.Series(list("aabbc"), list("vwxyz"))
    assert adjusted_rand_index(named, named[::-1]) == 1


def test_stability_tells_strong_modules_from_weak():
    strong, weak = (partition_stability(modules(strength=s), 40, 8) for s in (2, 0.7))
    assert strong.between.mean() > 0.9 > 0.6 > weak.between.mean()
    assert strong.labels.shape == (40, 8) and len(strong.between) == 28
    assert weak.with_full[3] == adjusted_rand_index(weak.partition, weak.labels[3])


def test_stability_counts_columns_that_a_draw_makes_constant():
    result = partition_stability(changed(modules(), 0, np.arange(60) == 0), 0.5, 10)
    assert 0 < result.constant_columns < 10 and result.failed == 0


def test_the_calibration_plots():
    from matplotlib.figure import Figure

    from pymtjgl.plots.calibration import dimension_jump, robust_regression

    selection = shockSelect(modules(200))
    for plot, ax in zip([dimension_jump, robust_regression], Figure().subplots(2)):
        assert plot(selection, ax) is ax
        assert "Selected: 8 blocks, dimension 80" in [text.get_text() for text in ax.get_legend().texts]
