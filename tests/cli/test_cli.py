"""The command line."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pymtjgl
from pymtjgl.cli.main import main
from pymtjgl.cli.messages import respelled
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


def test_a_negative_exponent(folder):
    assert run(FIT + "--expo -1/2 --lambda1 0.2 --lambda2 0.001 --standardize") == 0
    expected = pymtjgl.mtJGL(pymtjgl.prepare(Y, standardize=True), "-1/2", 0.2, 0.001)
    np.testing.assert_allclose(load(folder / "fit.npz").to_numpy(), expected.to_numpy(), atol=1e-6)


def test_with_no_lambdas_it_chooses_and_tests(folder):
    assert run(FIT) == 0
    assert_frame_equal(pd.read_csv("out/edges.csv"), pymtjgl.tune(Y).best.edges(), atol=1e-4)
    assert_frame_equal(pd.read_csv("out/differences.csv"), pymtjgl.permutation_test(Y).table, atol=1e-4)
    assert "p_fdr" in pd.read_csv("out/altered_edges.csv")
    assert not [file for file in folder.iterdir() if file.name.startswith(".")]
    assert run(FIT + LAMBDAS + "--overwrite") == 0
    assert not (folder / "differences.csv").exists()
    assert set(pd.read_csv("out/altered_edges.csv").evidence) == {"untested"}
    assert run(FIT + LAMBDAS + "--overwrite --test --permutations 19") == 0
    assert load("out/test.npz").permutations == 19


def test_tuning_and_then_overwriting(folder, capsys):
    assert run(FIT + "--lambda2 0.05 --jobs 1 --criterion bic") == 0
    table = pd.read_csv("out/tuning.csv")
    assert load("out/fit.npz").settings.lambda1 == pytest.approx(table.lambda1[table.bic.idxmin()])
    before = (folder / "edges.csv").read_bytes()
    assert run(FIT + LAMBDAS) == 2
    assert "--overwrite" in capsys.readouterr().err and (folder / "edges.csv").read_bytes() == before
    assert run(FIT + LAMBDAS + "--overwrite --shock") == 0
    assert load("out/fit.npz").partition.nunique() > 1 and not (folder / "tuning.csv").exists()


@pytest.mark.parametrize(
    ("options", "call", "file"),
    [
        ("garrote --lambda1 0.05", lambda: pymtjgl.garrote(Y, 0.05), "edges.csv"),
        (f"hub {LAMBDAS} --lambda3 0.5", lambda: pymtjgl.hub_glasso(Y, 0.2, 0.05, 0.5), "hubs.csv"),
        (f"latent {LAMBDAS} --mu 0.3", lambda: pymtjgl.latent_glasso(Y, 0.2, 0.05, 0.3), "scores.csv"),
        (f"joint {LAMBDAS} --penalty ordered", lambda: pymtjgl.JGL(Y, "ordered", 0.2, 0.05), "edges.csv"),
    ],
    ids=["garrote", "hub", "latent", "ordered"],
)
def test_each_model(folder, options, call, file):
    assert run(f"{FIT} --model {options}") == 0
    np.testing.assert_allclose(load(folder / "fit.npz").to_numpy(), call().to_numpy(), atol=1e-4)
    assert len(pd.read_csv(folder / file))


def test_covariates_subjects_and_a_prior(folder):
    pairs = pd.DataFrame({"feature1": ["V1"], "feature2": ["V12"], "multiplier": [0.0]})
    pairs.to_excel("known.xlsx", index=False)
    for name, table in Y.items():
        table.assign(age=np.arange(80) % 7, person=np.arange(80)).to_csv(f"{name}.csv", index=False)
    assert run(FIT + "--covariates age --subjects person --prior known.xlsx --permutations 19") == 0
    fit = load("out/fit.npz")
    assert len(fit.features) == 12 and fit.theta[0].loc["V1", "V12"] != 0
    assert any("subject" in note for note in load("out/test.npz").notes)


@pytest.mark.filterwarnings("default::UserWarning")
@pytest.mark.parametrize("options", ["", "--shock"])
def test_a_warning_reaches_the_report_once(folder, capsys, options):
    assert run(f"{FIT} --lambda1 0.3 0.4 --lambda2 0 --criterion aic {options}") == 0
    assert "a better one may lie beyond" in capsys.readouterr().err
    assert (folder / "report.html").read_text("utf-8").count("a better one may lie beyond") == 1


def test_series_of_subjects_with_means_of_their_own(capsys):
    person = np.arange(80) // 16
    for name, table in Y.items():
        shifted = table + np.random.default_rng(ord(name)).normal(0, 2, (5, 12))[person]
        labels = [f"{name}{one}" for one in person]
        shifted.assign(person=labels, time=np.arange(80) % 16).to_csv(f"{name}.csv", index=False)
    line = FIT + "--subjects person --no-test --overwrite "
    assert run(line) == 2 and "'time'" in capsys.readouterr().err
    assert run(line + "--drop time") == 0 and "name the subjects in --covariates" in capsys.readouterr().out
    assert run(line + "--drop time --covariates person") == 0 and "own means" not in capsys.readouterr().out


def test_an_input_is_never_replaced(folder, capsys):
    folder.mkdir()
    Y["B"].to_csv(folder / "tuning.csv", index=False)
    assert run("fit A.csv out/tuning.csv --out out --overwrite " + LAMBDAS) == 2
    assert "would replace the input" in capsys.readouterr().err
    assert pd.read_csv("out/tuning.csv").shape == (80, 12)


def test_a_failed_write_leaves_the_old_set(folder, monkeypatch, capsys):
    def fill_the_disk(*_, **__):
        raise OSError(28, "No space left on device")

    assert run(FIT + LAMBDAS) == 0
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    monkeypatch.setattr("pymtjgl.cli.output.write_report", fill_the_disk)
    assert run(FIT + "--lambda1 0.1 --lambda2 0 --overwrite") == 2
    assert "No space left" in capsys.readouterr().err
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


def test_an_interrupted_run_resumes(folder, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("pymtjgl.cli.fit.write_results", interrupt)
        assert run(FIT) == 130
    monkeypatch.setattr("pymtjgl._base.checkpoints.Checkpoint.write", lambda *_: pytest.fail("done again"))
    assert run(FIT) == 0


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        (
            "use prepare(Y, drop_constant=True), or penalize_diagonal=True",
            "use --drop-constant, or --penalize-diagonal",
        ),
        (
            'raise lambda1, or use normalize="tmm" and top=',
            "raise --lambda1, or use --normalize tmm and --top",
        ),
        (
            "a class's column 'lambda1' needs `drop`, or header=False",
            "a class's column 'lambda1' needs --drop, or --no-header",
        ),
    ],
)
def test_messages_use_the_commands_own_names(python, shell):
    assert respelled(python) == shell


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("fit absent.csv --out out", 2, "absent.csv"),
        ("fit A.csv --class-column kind --out out", 2, "--class-column names 'kind'"),
        (FIT + "--lambda1 -1 --lambda2 0", 2, "lambda1 must be"),
        (FIT + "--penalty lasso", 2, "invalid choice"),
        (FIT + LAMBDAS + "--criterion aic", 2, "the lambdas are given"),
        (FIT + LAMBDAS + "--permutations 9", 2, "add --test"),
        (FIT + "--mu 1", 2, "does not go with --model joint"),
        ("fit counts.csv --out out", 2, "--normalize tmm"),
        ("fit A.csv gaps.csv --out out " + LAMBDAS, 2, "--allow-missing"),
        (FIT + LAMBDAS + "--maxiter 1 --solver admm", 3, "Did not converge"),
    ],
)
def test_an_error_is_one_line(line, code, message, capsys, monkeypatch):
    monkeypatch.setattr("pymtjgl.cli.output.write_report", lambda *args, **options: None)
    Y["B"].mask(Y["B"] > 2).to_csv("gaps.csv", index=False)
    np.exp(Y["A"].add(Y["A"].V1, axis=0) + 5).round().to_csv("counts.csv", index=False)
    assert run(line) == code
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


def test_the_demo_needs_no_extras():
    blocked = "matplotlib rdata openpyxl sklearn"
    code = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({blocked!r}.split())); "
        "runpy.run_module('pymtjgl', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", code, "demo"], capture_output=True, text=True, check=True)
    rows = [line.split() for line in done.stdout.splitlines()[2:]]
    assert [row[0] for row in rows] == ["1/2", "3/2", "-1/2", "2"]
    assert all(float(row[4]) > 0.7 and float(row[5]) > 0.9 for row in rows)
