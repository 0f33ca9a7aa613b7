"""Covariances from incomplete samples and chosen correlations, through every way of taking them."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl import JGL, Covariances, InputError, prepare
from pymtjgl.inputs import classes as module
from pymtjgl.inputs.classes import as_classes

RNG = np.random.default_rng(0)
COMPLETE = dict(zip("ab", pymtjgl.simulate(8, 120).Y))
PATCHY = {k: (3 * x + 50).mask(RNG.random(x.shape) < 0.05) for k, x in COMPLETE.items()}
RATINGS = {k: x.round().clip(-2, 2) for k, x in COMPLETE.items()}


def pairwise(x):
    return x.corr() * np.outer(x.std(ddof=0), x.std(ddof=0))


def polychoric(x):
    return as_classes(prepare(x, correlation="polychoric")).covariances()[0]


def kendall(x):
    return x.corr("kendall")


CASES = {
    "missing": (PATCHY, {"allow_missing": True}, pairwise),
    "pearson": (PATCHY, {"allow_missing": True, "correlation": "pearson"}, lambda x: x.corr()),
    "spearman": (RATINGS, {"correlation": "spearman"}, lambda x: x.corr("spearman")),
    "missing ranks": (PATCHY, {"allow_missing": True, "correlation": "spearman"}, lambda x: x.rank().corr()),
    "polychoric": (RATINGS, {"correlation": "polychoric"}, polychoric),
    "callable": (COMPLETE, {"correlation": kendall}, kendall),
}


@pytest.mark.parametrize("kept", [2000, 0], ids=["whole", "in tiles"])
@pytest.mark.parametrize("case", CASES)
def test_every_view_has_the_same_covariances(case, kept, monkeypatch):
    monkeypatch.setattr(module, "KEPT_FEATURES", kept)
    Y, options, reference = CASES[case]
    classes = as_classes(prepare(Y, **options))
    S, some = np.array([reference(x) for x in Y.values()]), np.array([5, 1, 2])
    assert_allclose(classes.covariances(), S, atol=1e-12)
    assert_allclose(classes.tile(slice(0, 3), slice(3, 8)), S[:, :3, 3:], atol=1e-12)
    assert_allclose(classes.columns(some).covariances(), S[:, some][:, :, some], atol=1e-12)
    assert_allclose(classes.only(1).covariances(), S[1:], atol=1e-12)
    scale = np.einsum("kii->ki", S) ** -0.5
    assert_allclose(classes.standardised.covariances(), S * scale[:, None] * scale[:, :, None], atol=1e-12)
    rows = np.arange(20, 110)
    part = [reference(x.iloc[rows]) for x in Y.values()]
    assert_allclose(classes.drawn([rows, rows])[0].covariances(), part, atol=1e-12)
    assert_allclose(classes.held_out([rows, rows]).covariances(), part, atol=1e-12)
    assert_allclose(classes.resampled(classes.values[::-1])[0].covariances(), S[::-1], atol=1e-12)


@pytest.mark.parametrize("case", CASES)
def test_the_options_survive_handling(case):
    Y, options, reference = CASES[case]
    prepared, S = prepare(Y, **options), [reference(x) for x in Y.values()]
    ways = [prepare, copy.copy, copy.deepcopy, lambda x: x.copy(), lambda x: pickle.loads(pickle.dumps(x))]
    for way in ways:
        assert_allclose(as_classes(way(prepared)).covariances(), S, atol=1e-12)
        assert way(prepared).methods() == prepared.methods()
    assert_allclose(as_classes(prepared.pick("b")).covariances(), S[1:], atol=1e-12)
    assert list(prepared) == ["a", "b"]
    expected = JGL(Covariances(S, 120), "group", 0.1, 0.02).to_numpy()
    assert_allclose(JGL(prepared, "group", 0.1, 0.02).to_numpy(), expected, atol=1e-6)


def test_tables_taken_out_keep_their_treatment_or_say_so():
    ranked = prepare(RATINGS, correlation="spearman")
    assert_allclose(as_classes([ranked["b"]]).covariances()[0], RATINGS["b"].corr("spearman"), atol=1e-12)
    with pytest.raises(InputError, match="allow_missing=True"):
        as_classes(dict(prepare(PATCHY, allow_missing=True)))
    for Y in (dict(prepare(COMPLETE, correlation=kendall)), [ranked["a"], RATINGS["b"]]):
        with pytest.raises(InputError, match=r"Y\.pick"):
            as_classes(Y)
    with pytest.warns(UserWarning, match=r"Y\.pick"):
        as_classes(dict(prepare(COMPLETE, covariates="V1")))
    assert not RATINGS["a"].attrs


@pytest.mark.parametrize("case", CASES)
def test_a_draw_can_make_a_column_constant_or_empty(case):
    Y, options, _ = CASES[case]
    classes = as_classes(prepare(Y, **options))
    values = [x.copy() for x in classes.values]
    values[0][:, 2], values[1][:, 3] = 1, np.nan
    drawn, constant = classes.resampled(values)
    S = drawn.covariances()
    assert constant == 2 and np.isfinite(S).all()
    assert_allclose(S[0, 2], np.eye(8)[2] * classes.variances[0, 2])
    assert_allclose(S[1, 3], np.eye(8)[3] * classes.variances[1, 3])


def test_a_pair_that_few_samples_share_is_no_edge_by_chance():
    x = np.random.default_rng(1).normal(size=(200, 10))
    x[:98, 0] = x[102:, 1] = np.nan
    x[98:102, 0] = x[98:102, 1]
    classes = as_classes(prepare(x, allow_missing=True, correlation="pearson"))
    counts = (~np.isnan(x)).T.astype(int) @ ~np.isnan(x)
    assert_allclose(classes.effective_sizes, counts[np.triu_indices(10, 1)].mean())
    assert 0 < classes.covariances()[0, 0, 1] < 0.2


def test_features_that_a_class_lacks():
    Y = {"a": COMPLETE["a"].drop(columns="V8"), "b": COMPLETE["b"].assign(V2=np.nan).iloc[:, ::-1]}
    with pytest.raises(InputError, match='features="shared"'):
        prepare(Y)
    assert list(prepare(Y, features="shared")["b"]) == ["V1", "V3", "V4", "V5", "V6", "V7"]
    prepared = prepare(Y, features="all", standardize=True, drop_constant=True, drop_incomplete=True)
    classes = as_classes(prepare(prepared))
    assert np.argwhere(~classes.measured).tolist() == [[0, 7], [1, 1]] and not classes.incomplete
    assert_allclose(classes.covariances()[0, :7, :7], Y["a"].corr() * 119 / 120)
    drawn, constant = classes.drawn([np.arange(50)] * 2)
    assert not constant and drawn.covariances()[1, 1].tolist() == np.eye(8)[1].tolist()
    assert classes.columns(np.array([0, 2])).measured is None


def test_a_column_constant_up_to_rounding_is_constant():
    Y = {k: x.assign(V3=np.resize([0.3, 0.1 + 0.2], 120)) for k, x in COMPLETE.items()}
    assert "V3" not in prepare(Y, drop_constant=True)["a"]
    with pytest.raises(InputError, match="'V3'.*no variance"):
        prepare(Y, standardize=True)
    for form in (Y, prepare(Y, correlation="spearman")):
        with pytest.raises(InputError, match="constant in 'V3'"):
            JGL(form, "group", 0.1, 0)
    assert_allclose(as_classes(COMPLETE["a"] + 1e12).variances[0], COMPLETE["a"].var(ddof=0), rtol=1e-3)


@pytest.mark.parametrize("dtype", ["int32", "int64", float, object])
def test_the_missing_integer_of_r_is_missing(dtype):
    x = RATINGS["a"].astype("int32")
    x.iloc[4, 2] = -(2**31)
    for table in (x.astype(dtype), x.to_numpy().astype(dtype)):
        with pytest.raises(InputError, match="1 missing.*'V3', row 4"):
            as_classes([table])
    with pytest.raises(InputError, match="no class label for 1 of"):
        as_classes(x.astype(dtype).groupby("V3"))


def test_one_table_is_one_class_and_groups_are_several():
    for table in (COMPLETE["a"], COMPLETE["a"].to_numpy(), COMPLETE["a"].to_numpy().tolist()):
        assert_allclose(as_classes(table).covariances(), [COMPLETE["a"].cov(ddof=0)])
    grouped = pd.concat([x.assign(arm=k) for k, x in COMPLETE.items()]).groupby("arm")
    assert module.varying_classes(grouped).names == ("a", "b")


def test_anndata_brings_its_annotations():
    anndata, sparse = pytest.importorskip("anndata"), pytest.importorskip("scipy.sparse")
    cells = pd.DataFrame({"kind": ["t", "b"] * 60, "depth": RNG.random(120)}).rename(str)
    data = anndata.AnnData(sparse.csr_matrix(COMPLETE["a"]), cells, pd.DataFrame(index=list("stuvwxyz")))
    Y = {kind: data[data.obs["kind"] == kind] for kind in "tb"}
    classes = as_classes(Y)
    assert list(classes.features) == list("stuvwxyz") and list(classes.annotations[1].index[:2]) == ["1", "3"]
    assert_allclose(classes.values[1], COMPLETE["a"][1::2])
    assert abs(prepare(Y, covariates="depth")["b"]["s"].corr(cells["depth"])) < 1e-12
    with pytest.raises(InputError, match="class_column"):
        as_classes(data)


def test_a_few_missing_values_cost_the_default_network_little():
    Y, truth = pymtjgl.simulate(40, 200, subnetworks=4)
    rng, true = np.random.default_rng(2), np.triu(truth.to_numpy(), 1) != 0
    patchy = prepare([x.mask(rng.random(x.shape) < 0.05) for x in Y], allow_missing=True)
    found = [np.triu(pymtjgl.tune(data).best.to_numpy(), 1) != 0 for data in (Y, patchy)]
    complete, incomplete = (2 * (edges & true).sum() / (edges.sum() + true.sum()) for edges in found)
    assert incomplete > complete - 0.05 > 0.5
