"""Hard input, through every way in."""

import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl import JGL, Covariances, InputError, NoMinimiserError
from pymtjgl.cli.main import main
from validation.optimality import covariances, distance, violation

A, B = pymtjgl.simulate(14, 40, subnetworks=3).Y


def through_the_estimator(Y, lambda1=0.2, lambda2=0.05):
    labels = np.repeat(list(Y), [len(x) for x in Y.values()])
    estimator = pymtjgl.JointGraphicalLasso(penalty="group", lambda1=lambda1, lambda2=lambda2)
    return np.array(estimator.fit(pd.concat(Y.values()), labels).precision_)


WAYS = {
    "JGL": lambda Y, l1=0.2, l2=0.05: JGL(Y, "group", l1, l2).to_numpy(),
    "mtJGL": lambda Y, l1=0.2, l2=0.05: pymtjgl.mtJGL(Y, "1/2", l1, l2).to_numpy(),
    "tune": lambda Y, l1=0.2, l2=0.05: pymtjgl.tune(
        Y, penalty="group", lambda1=l1, lambda2=l2
    ).best.to_numpy(),
    "shock": lambda Y, l1=0.2, l2=0.05: pymtjgl.shock(Y, "group", l1, l2).to_numpy(),
}
OTHER_WAYS = {
    "admm_iters": lambda Y: pymtjgl.admm_iters(Y, 0.2, 0.05, "group"),
    "differential_network": lambda Y: pymtjgl.differential_network(Y, 0.5),
    "permutation_test": lambda Y: pymtjgl.permutation_test(Y, 0.2, 0.05, penalty="group", permutations=3),
}
BAD = {
    "one row": (B[:1], "'b' has 1 sample"),
    "no rows": (B[:0], "'b' has 0 samples"),
    "constant": (B.assign(V3=2.5), "'b' is constant in 'V3'"),
    "NaN": (B.mask(B.iat[4, 2] == B), r"'b' has 1 missing.*'V3', row 4"),
    "Inf": (B.mask((B.iat[4, 2] == B), np.inf), r"'b' has 1 missing or infinite.*'V3', row 4"),
    "NA": (B.astype("Float64").mask(B.iat[4, 2] == B), r"'b' has 1 missing.*'V3', row 4"),
    "masked": (np.ma.masked_equal(B.to_numpy(), B.iat[4, 2]), r"'b' has 1 missing.*'V3', row 4"),
    "text": (B.assign(V3="x"), "'V3' of class 'b' holds 'x'"),
    "complex": (B * 1j, "not a real number"),
    "lacking": (B.drop(columns="V3"), "'b' lacks features 'V3'"),
    "repeated": (B.rename(columns={"V3": "V2"}), "repeats the names 'V2'"),
    "too narrow": (B.to_numpy()[:, 1:], "13 columns, but there are 14"),
    "one dimension": (B["V1"], "must be a table"),
    "covariance": (B.cov(), r"Covariances\(matrices, sizes\)"),
    "overflow": (B * 1e200, "variances must lie between"),
}


@pytest.mark.parametrize("way", WAYS | OTHER_WAYS)
@pytest.mark.parametrize("fault", BAD)
def test_bad_data_is_named(way, fault):
    table, message = BAD[fault]
    with pytest.raises(InputError, match=message):
        (WAYS | OTHER_WAYS)[way]({"a": A, "b": table})


@pytest.mark.parametrize("fault", ["one row", "constant", "NaN", "Inf", "text", "lacking", "covariance"])
def test_bad_data_in_the_estimator_and_on_the_command_line(fault, tmp_path, capsys):
    Y = {"a": A, "b": BAD[fault][0]}
    for name, table in Y.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    files = [str(tmp_path / f"{name}.csv") for name in Y]
    options = ["--features-in", "columns", "--penalty", "group", "--lambda1", "0.2", "--lambda2", "0.05"]
    assert main(["fit", *files, *options, "--out", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert error.count("\n") == 1 and any(clue in error for clue in ("V3", "1 sample", "symmetric"))
    with pytest.raises(ValueError, match="V3|1 sample|symmetric|NaN|infinity|string"):
        through_the_estimator(Y)


def test_a_column_of_row_numbers_is_never_a_feature():
    with pytest.raises(InputError, match="'id' of class 'class1' numbers the rows"):
        JGL([x.assign(id=np.arange(1, 41)) for x in (A, B)], "group", 0.2, 0.05)


@pytest.mark.parametrize("way", [*WAYS.values(), through_the_estimator])
def test_units_dtypes_and_the_callers_data(way):
    Y = {"a": (A * 10).round(), "b": (B * 10).round()}
    before = copy.deepcopy(Y)
    expected = way(Y, 20, 5)
    assert all(Y[name].equals(before[name]) for name in Y) and np.triu(expected, 1).any()
    for dtype in ("int8", "Int64", "float32", "Float64", object):
        assert_allclose(way({k: x.astype(dtype) for k, x in Y.items()}, 20, 5), expected, atol=1e-7)
    for c in (1e-5, 1e3):
        scaled = way({k: x * c for k, x in Y.items()}, 20 * c**2, 5 * c**2)
        assert_allclose(scaled * c**2, expected, atol=1e-6)


@pytest.mark.parametrize("way", [WAYS["JGL"], WAYS["tune"], through_the_estimator])
@pytest.mark.parametrize(
    ("change", "lambda1", "lambda2"),
    [
        (lambda x: x * np.geomspace(1e-4, 1e4, 14), 0.2, 0.05),
        (lambda x: x[:4] * 30, 0.5, 0.1),
        (lambda x: x.assign(V2=x["V1"], V4=x["V3"] + 1e-6 * x["V4"]), 0.01, 0.001),
        (lambda x: x, 0, 0),
        (lambda x: x[:6], 0, 0.1),
    ],
    ids=["mixed units", "p > n", "collinear", "no penalty", "lambda2 alone"],
)
def test_hard_data_gives_the_optimum(way, change, lambda1, lambda2):
    Y = {"a": change(A), "b": change(B)}
    optimum = JGL(Y, "group", lambda1, lambda2, tol=1e-10, truncate=0).to_numpy()
    assert violation(optimum, covariances(Y.values()), "group", lambda1, lambda2) < 1e-6
    assert distance(way(Y, lambda1, lambda2), optimum) < 1e-4


def test_ten_classes():
    Y = pymtjgl.simulate(6, 30, K=10).Y
    fit = JGL(Y, "fused", 0.1, 0.01, tol=1e-9)
    entry = fit.to_numpy()[:, :2, :2]
    assert fit.values.size and len(np.unique(entry[:, 0, 0])) < 10
    reference = pymtjgl.admm_iters(Y, 0.1, 0.01, tol=1e-12, maxiter=5000).Z
    assert_allclose(fit.to_numpy(), reference, atol=1e-7)


def test_an_indefinite_matrix_is_not_repaired():
    S = np.array([[[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]]] * 2)
    fit = JGL(Covariances(S, 50), "group", 0.45, 0.01, tol=1e-9)
    assert violation(fit.to_numpy(), S, "group", 0.45, 0.01) < 1e-7
    with pytest.raises(NoMinimiserError, match="indefinite"):
        JGL(Covariances(S, 50), "group", 0.1, 0.01)


@pytest.mark.parametrize("penalty", ["group", "fused", "power 2"])
def test_more_unpenalised_features_than_samples(penalty):
    lambdas = np.full((14, 14), 0.2)
    lambdas[:6, :6] = 0
    with pytest.raises(NoMinimiserError, match="singular"):
        JGL([A[:4], B[:4]], penalty, lambdas, lambdas)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "Fused"}, "one of 'fused', .*'group'"),
        ({"lambda1": None}, "lambda1 is required"),
        ({"lambda1": -0.1}, "lambda1 must be zero or positive"),
        ({"lambda2": np.nan}, "lambda2 must be zero or positive"),
        ({"lambda1": [0.1, 0.2]}, r"use tune\(\)"),
        ({"lambda1": "0.1"}, "must be a number"),
        ({"lambda2": np.ones((3, 3))}, "lambda2 has 3 columns"),
        ({"lambda1": np.triu(np.ones((14, 14)))}, "not symmetric"),
        ({"weights": "Equal"}, "'equal', 'sample.size'"),
        *[({"weights": bad}, "one positive number for each") for bad in (2, [1, 0], [1, -1], [1, 1, 1])],
        ({"rho": 0}, "rho must be"),
        ({"tol": 0}, "tol must be"),
        ({"maxiter": 2.5}, "maxiter must be a whole number"),
        ({"penalize_diagonal": "FALSE"}, "True or False"),
        ({"screening": "quick"}, "screening must be one of"),
        ({"solver": "newton"}, "solver must be one of"),
        ({"warm": [np.full((14, 14), np.nan)] * 2}, "warm .* missing"),
        ({"warm": [np.eye(14)]}, "warm has 1 classes"),
        ({"penalty": "hierarchical", "solver": "admm"}, "only by solver='auto'"),
        ({"penalty": "power -1"}, "positive or -1/2"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        JGL([A, B], **{"lambda1": 0.2, "lambda2": 0.05} | options)


@pytest.mark.parametrize("by", ["tissue", ["tissue"], np.repeat(["a", "b"], 40)], ids=str)
def test_a_grouped_table_gives_the_classes(by):
    table = pd.concat([A, B])
    if len(by) != len(table):
        table["tissue"] = pd.Categorical(np.repeat(["a", "b"], 40), ["a", "b", "unused"])
    fit = JGL(table.groupby(by, observed=False), "group", 0.2, 0.05)
    assert fit.edges().equals(JGL({"a": A, "b": B}, "group", 0.2, 0.05).edges())
    assert len(fit.edges())


@pytest.mark.parametrize("way", WAYS)
def test_every_way_takes_a_grouped_table(way):
    grouped = pd.concat([A, B]).groupby(np.repeat(["a", "b"], 40))
    assert_allclose(WAYS[way](grouped), WAYS[way]([A, B]))


def test_a_grouped_table_loses_no_row():
    with pytest.raises(InputError, match="no class label for 3 of its rows"):
        JGL(A.groupby(np.array(["a"] * 37 + [None] * 3)), "group", 0.2, 0.05)


def test_rs_missing_number_raises_no_warning():
    x = np.random.default_rng(0).normal(size=(30, 4))
    signalling, quiet = x.copy(), x.copy()
    signalling.view(np.uint64)[0, 0], quiet[0, 0] = 0x7FF00000000007A2, np.nan
    fits = [JGL(pymtjgl.prepare([one], allow_missing=True), "group", 0.1, 0) for one in (signalling, quiet)]
    assert_allclose(*(fit.to_numpy() for fit in fits))
