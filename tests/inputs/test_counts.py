"""Counts: recognising, filtering and normalising them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pymtjgl import InputError, prepare
from pymtjgl.inputs.counts import check_not_raw_counts, tmm_factors

RNG = np.random.default_rng(0)
LIBRARIES = RNG.lognormal(0, 0.5, (80, 1))


def counts(typical, p=60):
    return RNG.poisson(LIBRARIES * RNG.lognormal(np.log(typical), 1, p))


def test_agreement_with_edger():
    i, j = np.ogrid[1:6, 1:41]
    x = (i * j * j * 7 % 101) * (1 + i * (j % 5 == 0)) * i
    # From calcNormFactors, and the first gene of cpm(log = TRUE).
    assert_allclose(tmm_factors(x), [1.163051, 1.111595, 1.055959, 0.9012366, 0.8127725], atol=1e-6)
    found = prepare([x[:2], x[2:]], normalize="tmm", min_count=0)
    first = np.concatenate([table["V1"] for table in found.values()])
    assert_allclose(first, [11.22606, 12.04763, 12.5624, 12.93277, 13.17806], atol=1e-5)


@pytest.mark.parametrize("method", ["cpm", "tmm", "clr"])
def test_library_size_no_longer_links_the_features(method):
    x = counts(300)
    prepared = prepare(x, normalize=method)
    assert np.median(np.corrcoef(x.T)) > 0.9 and abs(np.median(prepared["class1"].corr())) < 0.1
    check_not_raw_counts(prepared)


def test_the_centred_log_ratio():
    assert_allclose(
        prepare([[0, 3, 15], [1, 1, 1]], normalize="clr")["class1"],
        np.outer([1, 0], np.log([1 / 4, 1, 4])),
        atol=1e-12,
    )


def test_the_filter_keeps_a_gene_of_one_class_and_those_named():
    a, b = np.full((2, 6, 4), 100.0) + np.arange(6)[:, None] * 2
    a[:, 1:3], b[:, 2], a[:, 3], b[:, 3] = 0, 1, 2, 2
    assert list(prepare([a, b], normalize="cpm")["class1"]) == ["V1", "V2"]
    assert list(prepare([a, b], normalize="cpm", min_samples=7, keep="V4")["class1"]) == ["V1", "V4"]


@pytest.mark.parametrize("x", [counts(500, 12), counts(10), counts(0.25, 500)], ids=["deep", "low", "sparse"])
def test_raw_counts_are_recognised(x):
    with pytest.raises(InputError, match='normalize="tmm"'):
        check_not_raw_counts([x[:40], x[40:]])


@pytest.mark.parametrize(
    "x",
    [
        np.column_stack([RNG.integers(1, 8, (80, 40)), RNG.integers(18, 90, 80), 1000 * counts(40, 1)]),
        counts(1).clip(0, 3),
        counts(40).clip(0, 100),
        counts(10, 12).clip(0, 63),
        counts(500) + 0.5,
    ],
    ids=["ratings, age and income", "symptoms", "sliders", "sum scores", "intensities"],
)
def test_other_data_are_not_taken_for_counts(x):
    assert check_not_raw_counts([x]) is None


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (-counts(10), {"normalize": "cpm"}, "needs the raw counts"),
        (counts(10) * (np.arange(80) != 3)[:, None], {"normalize": "tmm"}, "no counts in the samples '3'"),
        (RNG.dirichlet(np.ones(9), 20), {"normalize": "clr"}, "proportions"),
        (counts(0.1), {"normalize": "clr", "offset": 0}, "give a positive offset"),
        (counts(10), {"normalize": "cpm", "min_count": 1e9}, "no feature is left"),
        (counts(10), {"normalize": "cpm", "log2": True}, "takes logarithms itself"),
        (counts(10), {"min_count": 5}, "only with normalize"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(InputError, match=message):
        prepare(x, **options)
