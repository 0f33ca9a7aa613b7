"""Preparing raw tables."""

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose

from pymtjgl import InputError, prepare

RAW = np.random.default_rng(0).lognormal(5, np.linspace(0.1, 1, 6), (2, 30, 6))
Y = {name: pd.DataFrame(x, columns=list("abcdef")) for name, x in zip("AB", RAW)}


def test_log2_filter_and_standardise():
    logged = np.log2(RAW + 1)
    pooled = np.vstack(logged)
    spread = scipy.stats.median_abs_deviation(pooled) / np.median(pooled, axis=0)
    kept = sorted({0, *np.argsort(-spread)[:2]})
    found = prepare(Y, log2=True, offset=1, top=2, rank_by="mad_over_median", keep=["a"], standardize=True)
    assert_allclose(list(found.values()), scipy.stats.zscore(logged[..., kept], axis=1, ddof=1))
    assert len(found.dropped) == 3 and "Dropped 3 features" in found.report()
    assert_allclose(list(Y.values()), RAW, rtol=0)


def test_the_nonparanormal_transform_sees_only_ranks():
    found = prepare(Y, nonparanormal=True)["A"]
    assert_allclose(found, prepare(RAW**3, nonparanormal=True)["class1"])
    assert_allclose(found.std(), 1)
    assert (np.abs(scipy.stats.skew(found)) < 1e-10).all()


def test_dropping_is_on_request_and_reported():
    faulty = {"A": Y["A"].assign(b=1.0), "B": Y["B"].mask(Y["B"] == RAW[1, 7, 2])}
    with pytest.raises(InputError, match="'B', column 'c', row 7.*drop_incomplete"):
        prepare(faulty)
    with pytest.raises(InputError, match="'A', column 'b'.*drop_constant"):
        prepare(faulty, drop_incomplete=True, standardize=True)
    found = prepare(faulty, drop_incomplete=True, drop_constant=True)
    assert [x.shape for x in found.values()] == [(30, 5), (29, 5)]
    assert found.dropped[["what", "name"]].values.tolist() == [["feature", "b"], ["sample", "7"]]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (RAW - 200, {"log2": True}, "give an offset"),
        (RAW - 1000, {"top": 2, "rank_by": "mad_over_median"}, "needs positive values"),
        (Y, {"top": 2, "keep": ["z"]}, "not in the data: 'z'"),
        (Y, {"keep": ["a"]}, "only together with top"),
        (Y, {"offset": 1}, "only with log2"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        prepare(data, **options)
