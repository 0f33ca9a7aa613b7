"""Worker processes that join a job once it proves long, when the user has asked for no number of them."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from typing import Any

from .memory import available_memory, resident_memory
from .threads import one_blas_thread

Finish = Callable[[int, Any], None]

START_COST = 1.0
"""The seconds of work that repay a worker's start. That takes most of them, and slows this process too."""

JUDGED_EVERY = 0.1
"""Seconds between estimates of the work that is waiting."""

IDLE_TIMEOUT = 30
"""Seconds for which a worker waits for the next job."""


def run_task(call: Callable[[Any], Any], at: int, task: Any) -> tuple[int, Any]:
    """Run a task in a worker, and return its position and its outcome."""
    with one_blas_thread():
        return at, call(task)


def _end_with(parent: int) -> None:
    """Make a worker end when its parent does. After a kill it would wait on its pipe for ever."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Worker:
    """One process, which is started only once there is enough work to pay for it."""

    shareable_seconds = 0.0
    """How long this process has spent in maps. Many short maps in a row add up to a long job."""

    def __init__(self, rank: int) -> None:
        self.due = START_COST * (1 + rank / 4)
        self.executor: Any = None
        self.process: Any = None

    def assist(self, job: _Job) -> None:
        """Take tasks while there are any. One that fails here goes back, to raise its error in the caller."""
        import psutil
        from joblib.externals.loky import ProcessPoolExecutor

        while _Worker.shareable_seconds < self.due:
            if job.is_over.wait(JUDGED_EVERY):
                return
            if _Worker.shareable_seconds + job.seconds_waiting() >= self.due:
                break
        # A task may need as much memory as this process holds, and this process may need as much again.
        if available_memory() < 3 * resident_memory():
            return
        try:
            self.executor = self.executor or ProcessPoolExecutor(
                1, timeout=IDLE_TIMEOUT, initializer=_end_with, initargs=[os.getpid()]
            )
            self.executor.submit(run_task, bool, 0, 0).result()
            self.process = psutil.Process(self.executor.submit(os.getpid).result())
            while job.run_next(lambda *one: self.executor.submit(run_task, job.call, *one).result()):
                pass
        except BaseException:
            self.stop()

    def stop(self) -> None:
        """End the process, with any task that it is running."""
        import psutil

        executor, process, self.executor, self.process = self.executor, self.process, None, None
        # loky's own `kill_workers` crashes its manager thread if a task has just been submitted.
        if process is not None:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if executor is not None:
            executor.shutdown(wait=False)


class _Job:
    """The tasks of one map, which several threads take in turn."""

    def __init__(self, call: Callable[[Any], Any], waiting: deque[Any], finish: Finish) -> None:
        self.call, self.waiting, self.finish = call, waiting, finish
        self.taken: list[Future[None]] = []
        self.lock, self.is_over = threading.Lock(), threading.Event()
        self.start = time.monotonic()

    def seconds_waiting(self) -> float:
        """How long the last task would wait at the rate so far, if the running one is half done."""
        return (len(self.waiting) - 0.5) * (time.monotonic() - self.start) / max(len(self.taken) - 0.5, 0.5)

    def run_next(self, run: Callable[[int, Any], tuple[int, Any]]) -> bool:
        """Run a waiting task, if there is one. It goes on waiting if `run` fails."""
        done: Future[None] = Future()
        with self.lock:
            if not self.waiting or self.is_over.is_set():
                return False
            one = self.waiting.popleft()
            self.taken.append(done)
        try:
            self.finish(*run(*one))
        except BaseException:
            self.waiting.appendleft(one)
            raise
        finally:
            done.set_result(None)
        return True

    def is_complete(self) -> bool:
        """Whether every task is done. If none is waiting, this first waits for those that are running."""
        with self.lock:
            if self.waiting:
                return False
            taken = list(self.taken)
        wait(taken)
        with self.lock:
            return not self.waiting and len(taken) == len(self.taken)


@cache
def _workers() -> list[_Worker]:
    import joblib

    return [_Worker(rank) for rank in range(joblib.cpu_count() - 1)]


def share_out(call: Callable[[Any], Any], waiting: deque[Any], finish: Finish) -> None:
    """Work through the tasks here, so that no time is lost while the workers start."""
    workers, job = _workers()[: len(waiting) - 1], _Job(call, waiting, finish)
    try:
        for worker in workers:
            with suppress(RuntimeError):  # The process may be at its limit of threads.
                threading.Thread(target=worker.assist, args=[job], daemon=True).start()
        while not job.is_complete():
            job.run_next(lambda at, task: (at, call(task)))
    except BaseException:
        job.is_over.set()
        for worker in workers:
            worker.stop()
        raise
    finally:
        job.is_over.set()
        _Worker.shareable_seconds += time.monotonic() - job.start
