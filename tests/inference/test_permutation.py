"""The permutation test."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import pymtjgl
from pymtjgl.inference import refits
from pymtjgl.inference.contrasts import unit_contrasts
from pymtjgl.inference.shuffling import _even_out_missing
from pymtjgl.inference.tally import holm, p_values, tally
from pymtjgl.inputs.covariates import orthonormal, residuals
from pymtjgl.inputs.resampling import Resampler
from validation.accuracy import differences
from validation.accuracy.networks import Design, band, draw

BOTH_STATISTICS = pytest.mark.parametrize("lambdas", [(), (0.1, 0.01)])
permutation_test = partial(pymtjgl.permutation_test, n_jobs=1)


def with_one_difference(n=150):
    """V1-V2 is an edge of both classes, and V3-V4 of the first alone."""
    Y = np.random.default_rng(1).standard_normal((2, n, 8))
    Y[:, :, 1] += Y[:, :, 0]
    Y[0, :, 3] += Y[0, :, 2]
    return {"a": Y[0], "b": Y[1] + 5}


def pairs(table):
    return table[["feature1", "feature2"]].to_numpy().tolist()


@BOTH_STATISTICS
def test_the_one_difference_is_found(lambdas, tmp_path):
    found = permutation_test(with_one_difference(), *lambdas, permutations=99)
    assert found.p_value == 0.01 and found.strength_p_value <= 0.05 and len(found.table) > 2
    assert pairs(found.table.query("p_fwer <= 0.05")) == pairs(found.significant(0.05)) == [["V3", "V4"]]
    assert found.table["partial_correlation_a"][0] == pytest.approx(0.5**0.5 - 1.5 * sum(lambdas), abs=0.07)
    assert set(found.features.query("p_fwer <= 0.05")["feature"]) == {"V3", "V4"}
    assert len(found.null) == 99 and found.null["statistic"].max() < found.statistic
    pymtjgl.save(found, tmp_path / "test.npz")
    assert repr(pymtjgl.load(tmp_path / "test.npz")) == repr(found)


def test_an_edge_that_changes_sign_is_found_though_the_pooled_classes_lack_it():
    Y = with_one_difference()
    Y["b"][:, 3] -= Y["b"][:, 2]
    assert pairs(permutation_test(Y, permutations=39).significant(0.025)) == [["V3", "V4"]]


def test_many_small_differences_are_found_together():
    rng = np.random.default_rng(0)
    Y = rng.standard_normal((2, 40, 100))
    Y[0] += 0.4 * rng.standard_normal((40, 1))
    assert permutation_test(Y, permutations=39).p_value == 0.025


def test_the_false_discovery_rate_finds_most_altered_edges_and_few_others():
    Y, (first, second) = draw(band, Design((400, 400)), 0)
    found, altered = differences.ours(Y), first != second
    assert (found & altered).sum() >= 0.7 * altered.sum() and (found & ~altered).sum() <= 3


def test_adjusted_p_values_by_hand():
    observed, shuffled = np.array([5.0, 3, 2.5, 0]), np.zeros((9, 4))
    shuffled[0], shuffled[1] = [0, 0, 4, 0], [3, 0, 0, 0]
    found = p_values(observed, tally(observed, shuffled, list(shuffled)))
    assert found["p_value"] == pytest.approx([0.1, 0.1, 0.2, 1])
    assert found["p_fwer"] == pytest.approx([0.1, 0.3, 0.3, 1])
    assert found["p_fdr"] == pytest.approx([0.1, 5 / 30, 0.2, 1])
    assert holm(np.array([0.03, 0.01, 0.04])) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("options", [{}, {"lambda1": 0.1, "lambda2": 0.01, "standardize": True}])
def test_standardising_or_taking_logs_beforehand_changes_nothing(options):
    raw = {name: np.round(np.exp(x + 2)) + 1 for name, x in with_one_difference(40).items()}
    first = permutation_test(raw, permutations=19, **options)
    for steps in ({"standardize": True}, {"log2": True}):
        other = permutation_test(pymtjgl.prepare(raw, **steps), permutations=19, **options)
        pd.testing.assert_frame_equal(other.table, first.table)
        assert other.p_value == first.p_value


def test_lambdas_act_in_the_units_of_the_data():
    Y = with_one_difference()
    small = permutation_test(Y, 0.1, 0.01, permutations=9)
    large = permutation_test({name: 10 * x for name, x in Y.items()}, 10, 1, permutations=9)
    assert large.statistic == pytest.approx(small.statistic, rel=1e-3)


def test_the_level_is_neither_too_high_nor_too_low():
    def p_value(seed):
        return permutation_test(
            **differences.other_margins(np.random.default_rng(seed), 4), permutations=3, seed=seed
        ).strength_p_value

    # Binomial(400, 0.25) lies in this range 99% of the time, and one of 0.35 below 4% of the time.
    assert 78 <= sum(p_value(seed) == 0.25 for seed in range(400)) <= 123


@pytest.mark.parametrize("design", ["other_margins", "series", "replicates", "paired", "batches", "gaps"])
def test_designs_that_break_a_plain_shuffle_keep_the_level(design):
    """With this many features, shuffling the rows as they are rejects nearly always."""
    assert differences.level(partial(getattr(differences, design), p=50), 8)["global"] <= 2 / 8


@pytest.mark.parametrize("sizes", [(8, 9), (12, 60)])
def test_the_coarse_ranks_of_a_small_class_are_no_difference(sizes):
    rejected = differences.level(partial(differences.near_copies, sizes=sizes), 10)
    assert rejected["pair FDR"] <= 0.3 and rejected["strength"] <= 0.2


def test_swapping_within_subjects_has_the_power_that_shuffling_paired_rows_lacks():
    first = np.random.default_rng(0).standard_normal((100, 6))
    second = first + 0.1 * np.random.default_rng(1).standard_normal((100, 6))
    second[:, 1] += 0.15 * second[:, 0]
    paired = permutation_test([first, second], subjects=[range(100)] * 2, permutations=39)
    assert paired.p_value <= 0.05 and "100 of the subjects are in more than one class" in repr(paired)
    assert permutation_test([first, second], permutations=39).p_value > 0.5


@BOTH_STATISTICS
def test_follow_ups_say_which_classes_differ(lambdas):
    Y = with_one_difference(300)
    found = permutation_test({"a": Y["a"], "b": Y["b"][:150], "c": Y["b"][150:]}, *lambdas, permutations=79)
    assert found.pairwise.query("p_fwer <= 0.05")[["class1", "class2"]].sum(axis=1).tolist() == ["ab", "ac"]
    strong = found.pairwise_table.query("p_fwer <= 0.02")
    assert pairs(strong) == [["V3", "V4"]] * 2 and strong["class2"].tolist() == ["b", "c"]


@BOTH_STATISTICS
def test_a_feature_that_a_class_lacks_is_no_difference(lambdas):
    Y = {name: pd.DataFrame(x).add_prefix("x") for name, x in with_one_difference().items()}
    Y = pymtjgl.prepare({"a": Y["a"], "b": Y["b"].drop(columns="x3")}, features="all")
    found = permutation_test(Y, *lambdas, permutations=39)
    assert found.p_value > 0.05 and "x3" not in np.ravel(pairs(found.table)) and "'x3'" in found.notes[0]
    assert found.features.set_index("feature")["p_value"].isna().to_dict() == {
        f"x{j}": j == 3 for j in range(8)
    }


def test_a_chosen_correlation_is_computed_in_every_shuffle():
    seen = set()

    def kendall(table):
        seen.add(round(table.iloc[:, 2].corr(table.iloc[:, 3]), 9))
        return table.corr("kendall")

    Y = pymtjgl.prepare([x[:, :4] for x in with_one_difference(60).values()], correlation=kendall)
    assert permutation_test(Y, permutations=19).p_value == 0.05 and len(seen) >= 40


def test_a_failed_refit_counts_against_the_data(monkeypatch):
    real = refits.fit_many
    monkeypatch.setattr(
        refits,
        "fit_many",
        lambda jobs, warm: [None if at > 14 else fit for at, fit in enumerate(real(jobs, warm))],
    )
    with pytest.warns(pymtjgl.ConvergenceWarning, match="4 of 19"):
        found = permutation_test(with_one_difference(), 0.1, 0.01, permutations=19)
    assert found.p_value == found.table["p_fwer"][0] == 0.25


@pytest.mark.parametrize(("repeats", "left"), [(1, 9), (3, 36)])
def test_contrasts_keep_the_scatter_and_leave_the_units_uncorrelated(repeats, left):
    rng, units = np.random.default_rng(0), np.repeat(np.arange(12), repeats)
    basis = orthonormal(rng.standard_normal((12, 2))[units])
    x = residuals(np.eye(len(units)), basis)
    (contrasts,), (rows,) = unit_contrasts([x], [basis], Resampler(("a",), (units,)), rng)
    assert len(contrasts) == left and contrasts.T @ contrasts == pytest.approx(x.T @ x)
    others = units[rows] != units[rows, None]
    assert (contrasts @ contrasts.T)[others] == pytest.approx(0)


def test_gaps_that_come_together_in_one_class_come_together_in_the_other():
    values = [np.ones((10, 3)), np.ones((20, 3))]
    values[0][:3, :2] = np.nan
    assert _even_out_missing(values, np.random.default_rng(0)) == 12
    assert sorted(np.isnan(values[1]).sum(1)) == [0] * 14 + [2] * 6


def test_few_subjects_are_pointed_out_and_cannot_give_a_small_p_value():
    subjects = np.repeat(np.arange(6), 50).reshape(2, -1)
    found = permutation_test(with_one_difference(), subjects=subjects, permutations=199)
    assert "only 20 ways" in found.notes[-1] and found.p_value > 0.05 and found.significant(0.05).empty


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda Y: [Y["a"]], {}, "at least two classes"),
        (lambda Y: [x[:, :1] for x in Y.values()], {}, "two features"),
        (lambda Y: pymtjgl.Covariances([np.eye(3)] * 2, 20), {}, "samples themselves"),
        (dict, {"penalty": "group"}, "no option 'penalty'"),
        (dict, {"lambda1": 0.1}, "lambda2 is required"),
    ],
)
def test_bad_arguments_are_refused(change, options, message):
    with pytest.raises(pymtjgl.InputError, match=message):
        permutation_test(change(with_one_difference()), **options)
