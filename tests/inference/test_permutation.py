"""Edge stability and the permutation test."""

import numpy as np
import pytest

import pymtjgl
from validation.level import null_p_values


def with_one_difference(n=150):
    """V1-V2 is an edge of both classes, and V3-V4 of the first alone."""
    Y = np.random.default_rng(0).standard_normal((2, n, 8))
    Y[:, :, 1] += Y[:, :, 0]
    Y[0, :, 3] += Y[0, :, 2]
    return {"a": Y[0], "b": Y[1] + 5}


def test_stability_tells_shared_from_altered_edges():
    found = pymtjgl.edge_stability(with_one_difference(), 0.3, 0.01, resamples=20)
    table = found.table.set_index(["feature1", "feature2"])[["frequency_a", "frequency_b", "altered"]]
    assert table.loc["V1", "V2"].tolist() == [1, 1, 0] and table.loc["V3", "V4"].tolist() == [1, 0, 1]
    assert found.resamples == 20


def test_the_test_finds_the_one_difference():
    found = pymtjgl.permutation_test(with_one_difference(), 0.1, 0.01, permutations=99)
    assert found.p_value == 0.01 and len(found.table) > 2
    assert found.table.query("p_fwer <= 0.05")[["feature1", "feature2"]].values.tolist() == [["V3", "V4"]]
    assert (found.table[["p_fwer", "p_fdr"]].min(axis=1) >= found.table["p_value"]).all()


@pytest.mark.parametrize("standardise", [False, True])
def test_the_level_holds_with_unequal_sizes_and_means(standardise):
    p_values = np.array([null_p_values((5, (8, 30), standardise, 9), seed) for seed in range(80)])
    # Each count is binomial(80, 0.2) at most, which lies in this range 99.9% of the time.
    assert all(5 <= count <= 29 for count in (p_values <= 0.2).sum(0)[:2])


def test_one_class_is_refused():
    with pytest.raises(pymtjgl.InputError, match="at least two classes"):
        pymtjgl.permutation_test([with_one_difference()["a"]], 0.1, 0.01)
