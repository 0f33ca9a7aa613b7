"""Workers, on each of joblib's backends and on a Dask cluster."""

import os
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from threading import Thread

import joblib
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_info, threadpool_limits

import pymtjgl
from pymtjgl._base import workers
from pymtjgl._base.parallel import parallel_map

Y = pymtjgl.simulate(12, 40).Y
GRID = {"lambda1": [0.02, 0.1, 0.2, 0.9], "lambda2": 0.05}


@pytest.mark.parametrize(
    "run",
    [
        lambda **how: pymtjgl.tune(Y, criterion="cv", **GRID, **how),
        lambda **how: pymtjgl.edge_stability(Y, 0.2, 0.05, resamples=8, **how),
        lambda **how: pymtjgl.permutation_test(Y, 0.2, 0.05, permutations=199, **how),
    ],
)
def test_the_seed_alone_decides_the_result(run):
    assert_frame_equal(run(n_jobs=2).table, run().table, check_exact=True)
    assert not run(seed=1).table.equals(run().table)


def blas_threads(*_):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("backend", "n_jobs"), [("loky", -2), ("threading", 2), ("multiprocessing", 2)])
def test_each_backend_uses_one_blas_thread_and_gives_the_others_back(backend, n_jobs):
    with threadpool_limits(2), joblib.parallel_config(backend=backend):
        assert parallel_map(blas_threads, None, range(12), n_jobs=n_jobs) == [{1}] * 12
        assert blas_threads() == {2}


def meeting(shared, task):
    """The caller waits until a worker has taken a task, which then ends in the given way."""
    caller, file, ending = shared
    if os.getpid() != caller:
        file.touch()
        ending()
    deadline = time.monotonic() + 60
    while not file.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return task, os.getpid()


@pytest.mark.parametrize(("ending", "processes"), [(int, 2), (lambda: os._exit(9), 1)], ids=["works", "dies"])
def test_a_worker_joins_a_long_job_unasked(tmp_path, monkeypatch, ending, processes):
    monkeypatch.setattr(workers, "_workers", lambda: [workers._Worker(0)])
    tasks, pids = zip(*parallel_map(meeting, (os.getpid(), tmp_path / "met", ending), range(4)))
    assert (tmp_path / "met").exists() and tasks == (0, 1, 2, 3) and len(set(pids)) == processes


@pytest.mark.parametrize(("taken", "waiting", "seconds"), [(1, 1, 10), (1, 30, 590), (21, 21, 10)])
def test_the_waiting_work_is_judged_by_the_rate_so_far(taken, waiting, seconds):
    job = workers._Job(int, deque(range(waiting)), print)
    job.taken, job.start = [None] * taken, job.start - 10
    assert job.seconds_waiting() == pytest.approx(seconds, rel=0.1)


def test_a_worker_does_not_outlive_a_killed_caller():
    code = """
import os, time
from pymtjgl._base import workers
from pymtjgl._base.parallel import parallel_map
workers._workers = lambda: [workers._Worker(0)]
def task(caller, _):
    if os.getpid() != caller:
        print(os.getpid(), flush=True)
    time.sleep(100)
parallel_map(task, os.getpid(), [0, 1])
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as caller:
        worker = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(divmod, 1, [3, 2, 1, 0])


def slow_square(_, task):
    time.sleep(0.01)
    return task**2


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    def saved():
        return len(list(tmp_path.glob("*/*.npz")))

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
        found = parallel_map(slow_square, None, range(200), n_jobs=-1, checkpoint=tmp_path)
        killer.join()
        tuning = pymtjgl.tune(Y, criterion="cv", **GRID, n_jobs=-1)
    assert 20 <= done_by_then[0] < 200 and found == [task**2 for task in range(200)]
    assert_frame_equal(tuning.table, pymtjgl.tune(Y, criterion="cv", **GRID).table, check_exact=True)
