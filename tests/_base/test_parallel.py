"""Many fits: workers, checkpoints and a Dask cluster."""

import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_info

import pymtjgl
from pymtjgl._base.parallel import parallel_map

Y = pymtjgl.simulate(12, 40).Y
GRID = {"lambda1": [0.02, 0.1, 0.2, 0.9], "lambda2": 0.05}


@pytest.mark.parametrize(
    "run",
    [
        lambda **how: pymtjgl.tune(Y, criterion="cv", **GRID, **how),
        lambda **how: pymtjgl.edge_stability(Y, 0.2, 0.05, resamples=8, **how),
        lambda **how: pymtjgl.permutation_test(Y, 0.2, 0.05, permutations=19, **how),
    ],
)
def test_the_seed_alone_decides_the_result(run):
    assert_frame_equal(run(n_jobs=2).table, run().table, check_exact=True)
    assert not run(seed=1).table.equals(run().table)


def test_workers_use_one_blas_thread():
    threads = parallel_map(lambda *_: {pool["num_threads"] for pool in threadpool_info()}, None, [0])
    assert threads == [{1}]


def logged(log, task):
    with open(log, "a") as file:
        file.write(f"{task}\n")
    if task == 3 and os.environ.get("DIE"):
        os._exit(9)
    return task**2


def test_a_killed_run_loses_only_the_work_in_flight(tmp_path):
    log, folder = str(tmp_path / "log"), str(tmp_path / "saved")
    code = "import sys; from tests._base.test_parallel import *; "
    code += "parallel_map(logged, sys.argv[1], range(6), checkpoint=sys.argv[2])"
    root = Path(__file__).parents[2]
    died = subprocess.run([sys.executable, "-c", code, log, folder], env=os.environ | {"DIE": "1"}, cwd=root)
    assert died.returncode == 9
    assert parallel_map(logged, log, range(6), checkpoint=folder) == [0, 1, 4, 9, 16, 25]
    assert Path(log).read_text().split() == list("0123345")


def test_a_checkpoint_serves_only_the_same_data_and_settings(tmp_path, monkeypatch):
    first = pymtjgl.tune(Y, **GRID, checkpoint=tmp_path).table
    monkeypatch.setattr("pymtjgl.selection.tuning.fit_path", lambda *_: pytest.fail("fitted again"))
    for order in "CF":
        copies = [pd.DataFrame(np.array(x, order=order), columns=x.columns, copy=False) for x in Y]
        assert_frame_equal(pymtjgl.tune(copies, **GRID, checkpoint=tmp_path).table, first)
    for data, options in [([Y[0], Y[1] * 1.001], {}), (Y, {"penalty": "group"}), (Y, {"tol": 1e-6})]:
        with pytest.raises(pytest.fail.Exception, match="fitted again"):
            pymtjgl.tune(data, **GRID, **options, checkpoint=tmp_path)


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    def run(**how):
        return pymtjgl.permutation_test(Y, 0.1, 0.05, permutations=300, **how).table

    def saved():
        return len(list(tmp_path.rglob("*.pickle")))

    def kill_midway(pid):
        deadline = time.monotonic() + 60
        while saved() < 20 and time.monotonic() < deadline:
            time.sleep(0.01)
        psutil.Process(pid).kill()
        done_by_then.append(saved())

    done_by_then = []
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        killer = Thread(target=kill_midway, args=[min(client.run(os.getpid).values())])
        killer.start()
        found = run(n_jobs=-1, checkpoint=tmp_path)
        killer.join()
    assert 20 <= done_by_then[0] < 300
    assert_frame_equal(found, run(), check_exact=True)
