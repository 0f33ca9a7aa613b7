"""The bootstrap and edge stability."""

import numpy as np
import pytest

import pymtjgl
from pymtjgl.inference.bootstrap import bootstrap

from .test_permutation import with_one_difference

FAST = {"measures": ["strength"], "n_jobs": 1}


def test_stability_counts_edges_and_altered_edges():
    found = pymtjgl.edge_stability(with_one_difference(), 0.3, 0.01, resamples=20)
    table = found.table.set_index(["feature1", "feature2"])[["frequency_a", "frequency_b", "altered"]]
    assert table.loc["V1", "V2"].tolist() == [1, 1, 0] and table.loc["V3", "V4"].tolist() == [1, 0, 1]
    assert found.resamples == 20


def test_an_interval_is_as_wide_as_theory_says_and_counts_subjects_not_rows():
    x = np.random.default_rng(0).standard_normal((200, 3))
    x[:, 1] += x[:, 0]
    ids = np.repeat(np.arange(200), 4)
    for Y, subjects in ([x], None), ([x[ids]], [ids]):
        edge = bootstrap(Y, 1e-3, 0, subjects=subjects, resamples=300, **FAST).table.iloc[0]
        assert edge.lower < edge.partial_correlation < edge.upper and edge.frequency == 1
        expected = 2 * 1.96 * (1 - edge.partial_correlation**2) / 200**0.5
        assert edge.upper - edge.lower == pytest.approx(expected, rel=0.2)


def test_centrality_is_stable_where_there_is_a_network_and_not_in_noise(tmp_path):
    Y = {
        "network": with_one_difference(300)["a"],
        "noise": np.random.default_rng(1).standard_normal((300, 8)),
    }
    fit = pymtjgl.JGL(Y, "group", 0.05, 0, return_whole_theta=True)
    found = bootstrap(Y, fit, resamples=40, n_jobs=1)
    assert (
        found.stability.loc["network", "strength"] == 0.75 and found.stability.loc["noise", "strength"] < 0.25
    )
    strength = found.centrality.query("measure == 'strength'")
    assert strength["value"].to_numpy() == pytest.approx(
        np.abs(fit.partial_correlations()).sum(1).ravel() - 1, abs=1e-3
    )
    assert strength["lower"].iloc[0] > 0.5 > strength["upper"].iloc[7]
    pymtjgl.save(found, tmp_path / "bootstrap.npz")
    assert repr(pymtjgl.load(tmp_path / "bootstrap.npz")) == repr(found)


def test_without_lambdas_the_tuned_fit_is_resampled():
    Y = with_one_difference()
    assert (bootstrap(Y, resamples=5, **FAST).fit.values == pymtjgl.tune(Y).best.values).all()


def test_a_feature_that_a_class_lacks_has_no_interval_there():
    Y = {name: pymtjgl.prepare([x])["class1"] for name, x in with_one_difference().items()}
    Y = pymtjgl.prepare({"a": Y["a"], "b": Y["b"].drop(columns="V3")}, features="all")
    found = bootstrap(Y, 0.2, 0.01, resamples=5, **FAST)
    assert set(found.table.query("feature1 == 'V3'")["class"]) == {"a"}
    assert set(found.centrality.query("feature == 'V3'")["class"]) == {"a"}
    row = pymtjgl.edge_stability(Y, 0.2, 0.01, resamples=5).table.query("feature1 == 'V3'").iloc[0]
    assert row["frequency_a"] == 1 and np.isnan(row["frequency_b"]) and row["altered"] == 0
