"""Checking a fit from R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pymtjgl import JGL, InputError, gcrit, load, save, simulate, write_rds
from pymtjgl.cli.main import main
from pymtjgl.io.fit_check import check_fit
from validation.optimality import covariances, distance

Y = simulate(12, 80).Y


def test_distances_and_objectives_are_those_of_the_dense_matrices(tmp_path):
    theirs, best = JGL(Y, "group", 0.3, 0.05), JGL(Y, "group", 0.15, 0.05, tol=1e-10)
    write_rds(theirs, tmp_path / "fit.rds")
    check = check_fit(Y, 0.15, 0.05, penalty="group", r_fit=tmp_path / "fit.rds")
    r, ours = check.table.itertuples()
    dense, optimum = theirs.to_numpy(), best.to_numpy()
    objectives = [-gcrit(theta, covariances(Y), [1, 1], 0.15, 0.05, False) for theta in (dense, optimum)]
    assert_allclose([r.distance, r.excess], [distance(dense, optimum), np.subtract(*objectives)], rtol=1e-6)
    assert r.missed == ((dense == 0) & (optimum != 0)).sum() / 2 == len(check.disputed) - r.extra > 0
    assert ours.distance <= check.fit.certificate and abs(ours.excess) < 1e-7
    save(check, tmp_path / "check.npz")
    assert repr(load(tmp_path / "check.npz")) == repr(check) and "far from the optimum" in repr(check)


def test_features_and_classes_are_matched_by_name_or_else_by_position():
    named = dict(zip("ab", Y))
    theta = JGL(named, "fused", 0.15, 0.05, return_whole_theta=True).theta
    shuffled = {"b": theta[1].iloc[::-1, ::-1], "a": theta[0].iloc[::-1, ::-1]}
    check = check_fit(named, 0.15, 0.05, r_fit=shuffled)
    assert check.difference == 0 and not check.notes
    check = check_fit([y.add_prefix("x") for y in Y], 0.15, 0.05, r_fit=theta)
    assert check.difference == 0 and "by position" in check.notes[0]
    with pytest.raises(InputError, match="1 classes and 12 features, but the data have 2"):
        check_fit(Y, 0.15, 0.05, r_fit=theta[:1])


def test_the_zero_matrix_that_r_returns_for_large_variances():
    r = check_fit(Y, 0.15, 0.05, r_fit=np.zeros((2, 12, 12))).table.iloc[0]
    assert (r["distance"], r["excess"], r["edges"]) == (1, np.inf, 0)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, table in zip("ab", Y):
        table.to_csv(f"{name}.csv", index=False)
    write_rds(JGL(Y, "group", 0.2, 0.05, solver="admm"), "fit.rds")
    words = ["check", "a.csv", "b.csv", "--r-fit", "fit.rds", "--penalty", "group", "--lambda2", "0.05"]
    assert main([*words, "--lambda1", "0.2"]) == 0
    assert "and in 0 edges" in capsys.readouterr().out
    assert main([*words, "--lambda1", "0.1"]) == 0
    assert "only one of the fits has" in capsys.readouterr().out
    assert main(words) == 2
