"""A checkpoint is whole and current, or its work is done again."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pymtjgl
from pymtjgl._base.parallel import parallel_map

Y = pymtjgl.simulate(12, 40).Y
GRID = {"lambda1": [0.02, 0.1, 0.2, 0.9], "lambda2": 0.05, "criterion": "bic"}


def logged(log, task):
    with open(log, "a") as file:
        file.write(f"{task}\n")
    if task == 3 and os.getenv("DIE"):
        os._exit(9)
    return np.full(1000, task**2)


def squares(log, folder):
    return [one[-1] for one in parallel_map(logged, str(log), range(6), n_jobs=1, checkpoint=folder)]


def test_a_killed_run_loses_only_the_work_in_flight(tmp_path):
    log, folder = tmp_path / "log", tmp_path / "saved"
    code = "import sys; from tests._base.test_checkpoints import squares; squares(*sys.argv[1:])"
    root = Path(__file__).parents[2]
    died = subprocess.run([sys.executable, "-c", code, log, folder], env=os.environ | {"DIE": "1"}, cwd=root)
    assert died.returncode == 9
    assert squares(log, folder) == [0, 1, 4, 9, 16, 25]
    assert log.read_text().split() == list("0123345")


def test_damaged_files_are_redone(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    squares(log := tmp_path / "log", "~/saved")
    cut, zeroed, empty, swapped, whole, _ = sorted((tmp_path / "saved").rglob("*.npz"))
    cut.write_bytes(cut.read_bytes()[:3000])
    zeroed.write_bytes(zeroed.read_bytes()[:3000] + b"\1" * 64 + zeroed.read_bytes()[3064:])
    empty.write_bytes(b"")
    swapped.write_bytes(whole.read_bytes())
    assert squares(log, "~/saved") == [0, 1, 4, 9, 16, 25]
    assert len(log.read_text().split()) == 6 + 4


def count(folder):
    return len(list(folder.rglob("*.npz")))


def test_only_the_same_data_and_settings_are_served(tmp_path):
    first, files = pymtjgl.tune(Y, **GRID, checkpoint=tmp_path).table, count(tmp_path)
    for order in "CF":
        copies = [pd.DataFrame(np.array(x, order=order), columns=x.columns, copy=False) for x in Y]
        assert_frame_equal(pymtjgl.tune(copies, **GRID, checkpoint=tmp_path).table, first)
    assert count(tmp_path) == files > 0
    for data, options in [([Y[0], Y[1] * 1.001], {}), (Y, {"penalty": "group"}), (Y, {"tol": 1e-6})]:
        pymtjgl.tune(data, **GRID, **options, checkpoint=tmp_path)
        assert files < (files := count(tmp_path))


RIDGE = """
import pymtjgl
WEIGHT = 1
def scaled(x):
    return WEIGHT * x
class Ridge(pymtjgl.Penalty):
    degree = 2
    def coupling(self, z):
        return scaled((z * z).sum(0))
    def prox(self, a, lam1, lam2):
        return pymtjgl.soft_threshold(a, lam1) / (1 + 2 * scaled(lam2))
"""


@pytest.mark.filterwarnings("ignore:the best point", "ignore:bic chose")
@pytest.mark.parametrize("edit", [("WEIGHT = 1", "WEIGHT = 9"), ("WEIGHT * x", "9 * WEIGHT * x")])
def test_an_edit_to_the_users_penalty_is_noticed(tmp_path, edit):
    def run(source, **how):
        exec(source, names := {"__name__": "mine"})
        return pymtjgl.tune(Y, penalty=names["Ridge"](), **GRID, **how).table

    before, files = run(RIDGE, checkpoint=tmp_path), count(tmp_path)
    assert_frame_equal(run(RIDGE, checkpoint=tmp_path), before)
    assert count(tmp_path) == files
    after = run(RIDGE.replace(*edit), checkpoint=tmp_path)
    assert_frame_equal(after, run(RIDGE.replace(*edit)))
    assert not after.equals(before)
