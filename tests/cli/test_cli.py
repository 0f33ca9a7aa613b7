"""The command line."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pymtjgl
from pymtjgl.cli.main import main
from pymtjgl.io.storage import load

Y = dict(zip("AB", pymtjgl.simulate(12, 80, subnetworks=3).Y))
FIT = "fit A.csv B.csv --out out "
LAMBDAS = "--lambda1 0.2 --lambda2 0.05 "


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in Y.items():
        table.to_csv(f"{name}.csv", index=False)
    return tmp_path / "out"


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)


def run(line):
    return main(line.split())


def test_fit_writes_what_python_gives(folder, capsys):
    assert run(FIT + LAMBDAS + "--penalty group") == 0
    assert capsys.readouterr().out.startswith("Read 2 classes and 12 features")
    expected = pymtjgl.JGL(Y, "group", 0.2, 0.05).edges()
    assert len(expected) > 5
    pd.testing.assert_frame_equal(pd.read_csv("out/edges.csv"), expected)
    report = (folder / "report.html").read_text("utf-8")
    assert "A: 80 samples" in report and "--penalty group" in report


def test_without_matplotlib_only_the_report_is_missing(folder, capsys, no_plots):
    assert run(FIT + "--expo -1/2 --lambda1 0.2 --lambda2 0.001 --standardize") == 0
    assert "report.html was not written" in capsys.readouterr().err
    expected = pymtjgl.mtJGL(pymtjgl.prepare(Y, standardize=True), "-1/2", 0.2, 0.001)
    np.testing.assert_allclose(load(folder / "fit.npz").to_numpy(), expected.to_numpy())


def test_tuning_and_then_overwriting(folder, capsys, no_plots):
    assert run(FIT + "--lambda2 0.05 --jobs 1") == 0
    table = pd.read_csv("out/tuning.csv")
    assert load("out/fit.npz").settings.lambda1 == pytest.approx(table.lambda1[table.bic.idxmin()])
    before = (folder / "edges.csv").read_bytes()
    assert run(FIT + LAMBDAS) == 2
    assert "--overwrite" in capsys.readouterr().err and (folder / "edges.csv").read_bytes() == before
    assert run(FIT + LAMBDAS + "--overwrite --shock") == 0
    assert load("out/fit.npz").partition.nunique() > 1 and not (folder / "tuning.csv").exists()


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("fit absent.csv --out out", 2, "absent.csv"),
        ("fit A.csv --class-column kind --out out", 2, "--class-column names 'kind'"),
        (FIT + "--lambda1 -1 --lambda2 0", 2, "lambda1 must be"),
        (FIT + "--penalty lasso", 2, "invalid choice"),
        (FIT + LAMBDAS + "--criterion aic", 2, "both lambdas are given"),
        ("fit A.csv gaps.csv --out out " + LAMBDAS, 2, "with --drop-incomplete\n"),
        (FIT + LAMBDAS + "--maxiter 1 --solver admm", 3, "Did not converge"),
    ],
)
def test_an_error_is_one_line(line, code, message, capsys, monkeypatch):
    monkeypatch.setattr("pymtjgl.cli.output.write_report", lambda *args, **options: None)
    Y["B"].mask(Y["B"] > 2).to_csv("gaps.csv", index=False)
    assert run(line) == code
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


def test_the_demo_needs_no_extras():
    blocked = "matplotlib networkx rdata openpyxl sklearn"
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({blocked!r}.split())); "
        "runpy.run_module('pymtjgl', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", code, "demo"], capture_output=True, text=True, check=True)
    rows = [line.split() for line in done.stdout.splitlines()[2:]]
    assert [row[0] for row in rows] == ["1/2", "3/2", "-1/2", "2"]
    assert all(float(row[4]) > 0.7 and float(row[5]) > 0.9 for row in rows)
