"""The simulator, the measures of recovery, and the study."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl import recovery, simulate
from pymtjgl.cli.main import main
from pymtjgl.results.conversion import as_network
from validation.optimality import covariances


def matrix(ab=0.0, ac=0.0, bc=0.0):
    return np.array([[1, ab, ac], [ab, 1, bc], [ac, bc, 1]])


@pytest.mark.parametrize(("p", "K", "parts", "most"), [(50, 2, 2, 10), (100, 3, 5, 10), (500, 2, 10, 20)])
def test_simulated_networks(p, K, parts, most):
    truth = simulate(p, 5, K).truth
    thetas, first = truth.to_numpy(), truth.summary().iloc[0]
    assert np.linalg.eigvalsh(thetas).min() > 0
    assert_allclose(np.einsum("kii->ki", np.linalg.inv(thetas)), 1)
    assert first.subnetworks == parts and 4 < first.max_degree <= most and p - parts <= first.edges < 1.3 * p
    assert ((truth.values[0] != 0) != (truth.values[1] != 0)).sum() == round(first.edges / 10)


def test_samples_follow_the_truth_and_the_seed():
    Y, truth = simulate(10, 100_000, seed=4)
    assert_allclose(covariances(Y), np.linalg.inv(truth.to_numpy()), atol=0.02)
    assert Y[1].equals(simulate(10, 100_000, seed=4).Y[1]) and not Y[1].equals(simulate(10, 100_000).Y[1])


def test_recovery_on_a_case_counted_out():
    truth = np.array([matrix(ab=0.3, ac=0.2), matrix(ab=0.4)])
    estimate = np.array([matrix(ab=0.2, bc=0.1), matrix(ab=0.3, bc=0.105)])
    found = recovery(estimate, truth)
    ratio = estimate @ np.linalg.inv(truth)
    expected = {"tp": 2, "fp": 2, "tn": 1, "fn": 1, "sensitivity": 2 / 3, "fpr": 2 / 3, "fdr": 0.5}
    expected |= {"mean_fpr": 0.75, "mean_fnr": 0.25, "de_tp": 1, "de_fp": 0, "de_fn": 1}
    expected |= {"altered_tp": 0, "altered_fp": 1, "l1_norm": 0.705, "sse": 0.07 + 0.105**2}
    expected["dkl"] = np.einsum("kii->", ratio) - np.linalg.slogdet(ratio)[1].sum() - 6
    assert found[list(expected)].to_dict() == pytest.approx(expected)


def test_comparing_fits():
    fits = {"x": [matrix(0.3, 0.2, 0.1), matrix(-0.3, 0, 0.2)], "y": [matrix(ac=0.2), matrix(bc=0.1)]}
    table = pymtjgl.compare(fits)
    assert table["edges"].tolist() == [3, 2, 1, 1] and table["max_degree"].tolist() == [2, 2, 1, 1]
    assert table[["altered", "sign_altered"]][::2].values.tolist() == [[2, 1], [2, 0]]
    regions = pymtjgl.altered_overlap(fits).set_index(["x", "y"])["edges"].to_dict()
    assert regions == {(True, True): 1, (True, False): 1, (False, True): 1}


def test_the_summary_takes_the_best_converged_fit_of_each_replicate():
    results = pymtjgl.run_study(3, [(12, 40)], ["group"], omega1=[0.05, 0.2, 0.5], omega2=[0.1])
    results.loc[results["omega1"] == 0.2, "converged"] = False
    chosen = results[results["converged"]].sort_values("bic").drop_duplicates("replicate")["dkl"]
    row = pymtjgl.summarise(results).set_index("criterion").loc["bic"]
    assert row["dkl"] == chosen.median() and row["converged"] == pytest.approx(2 / 3)
    assert row["dkl_mad"] == pytest.approx(1.4826 * (chosen - chosen.median()).abs().median())


def test_every_estimator_beats_chance_in_the_study():
    methods = ["fused", "hierarchical", "differential", "common plus unique", "neighborhood"]
    results = pymtjgl.run_study(1, [(12, 2000)], methods, omega1=[0.7, 0.1, 0.03, 0.01], omega2=[0.1])
    table = pymtjgl.sensitivity_at(results, 0.1).set_index("method")
    assert (table["altered_sensitivity"] > 0.5).all() and len(table) == 5
    assert (table["sensitivity"].drop("differential") > 0.5).all()
    axes = pymtjgl.plots.curves(results, 12, 2000)
    assert axes.shape == (2, 4) and [len(row[-1].lines) for row in axes] == [3, 2]
    plt.close("all")


def test_the_study_command(tmp_path):
    assert main(["study", "--replicates", "1", "--sizes", "6x30", "--out", str(tmp_path)]) == 0
    assert len(pd.read_csv(tmp_path / "results.csv")) == 4 * 3 * 20
    assert pd.read_csv(tmp_path / "summary.csv")["converged"].tolist() == [1] * 8
    assert (tmp_path / "curves_6x30.png").stat().st_size > 10_000


def test_the_correlation_factor_scales_the_correlations_and_keeps_the_graph():
    plain = simulate(10, 5, seed=4).truth
    Y, truth = simulate(10, 100_000, correlation_factor=0.5, seed=4)
    halved = (np.linalg.inv(plain.to_numpy()) + np.eye(10)) / 2
    assert_allclose(np.linalg.inv(truth.to_numpy()), halved, atol=1e-12)
    assert_allclose(covariances(Y), halved, atol=0.02)
    assert recovery(plain, truth)[["fp", "fn", "altered_fn"]].tolist() == [0, 0, 0]
    assert recovery(truth, truth)["dkl"] == pytest.approx(0, abs=1e-12) and recovery(plain, truth)["dkl"] > 1
    with pytest.raises(pymtjgl.InputError, match="correlation_factor"):
        simulate(correlation_factor=1.5)


def test_the_study_passes_on_the_correlation_factor():
    def edges_found(factor):
        grid = {"omega1": [0.2], "omega2": [0.1]}
        return pymtjgl.run_study(1, [(12, 2000)], ["group"], **grid, correlation_factor=factor)["tp"].item()

    assert edges_found(0.1) == 0 < edges_found(1)


def test_pairs_that_a_class_did_not_measure_are_neither_found_nor_missed():
    truth = np.array([matrix(ab=0.3, ac=0.2), matrix(ab=0.3, bc=0.4)])
    marginal = np.eye(3)
    marginal[:2, :2] = np.linalg.inv(np.linalg.inv(truth[1])[:2, :2])
    estimate = replace(as_network([truth[0], marginal]), measured=np.array([[1, 1, 1], [1, 1, 0]], bool))
    expected = {"tp": 3, "fp": 0, "tn": 1, "fn": 0, "dkl": 0, "sse": 0}
    expected |= {"altered_tp": 0, "altered_fp": 0, "altered_fn": 0, "altered_tn": 1}
    assert recovery(estimate, truth)[list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)
