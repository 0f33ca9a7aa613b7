"""Preparing raw tables."""

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose

from pymtjgl import InputError, prepare
from pymtjgl.inputs.annotated import Annotated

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


def test_top_ranks_values_of_any_sign_by_variance():
    ratios = np.random.default_rng(1).normal([-5, 0.01, 0, 9], [2, 0.1, 3, 0.5], (2, 50, 4))
    assert list(prepare(ratios, top=2)["class1"]) == ["V1", "V3"]
    with pytest.warns(UserWarning, match="by chance"):
        prepare(prepare(ratios, standardize=True), top=2)


def test_patchy_features_are_named():
    even = np.arange(30) % 2 == 0
    patchy = {name: x.assign(b=x["b"].where(even), e=x["e"].where(~even)) for name, x in Y.items()}
    with pytest.raises(InputError, match="0 complete samples of 30.* from 'b', 'e' .*allow_missing=True"):
        prepare(patchy, drop_incomplete=True)


def test_probes_collapse_to_the_brightest_of_each_gene():
    genes = pd.DataFrame({"entrez": [7, 7, np.nan, 9, 9, 7]}, list("abcdef"))
    tables = {name: x.assign(b=x["b"] + 1000, d=x["d"] + 1000) for name, x in Y.items()}
    for data, collapse in [(Annotated(tables, None, genes), "entrez"), (tables, genes["entrez"].to_dict())]:
        found = prepare(data, collapse=collapse, top=1, keep=["7", "9"])
        assert found["A"].equals(tables["A"][["b", "d"]].set_axis(["7", "9"], axis=1))
        assert found.feature_annotations["probe"].to_dict() == {"7": "b", "9": "d"}


def test_the_record_continues_through_a_second_call():
    found = prepare(prepare(Y, log2=True, top=4), top=3, correlation="spearman")
    assert len(found.dropped) == 3
    assert found.methods() == (
        "Values were log2-transformed. "
        "The 4 features with the highest variance across all samples were kept, which left 4 of 6. "
        "The 3 features with the highest variance across all samples were kept, which left 3 of 4. "
        "The networks were fitted to Spearman correlations."
    )
