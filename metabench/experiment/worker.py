"""A worker process: it takes runs on standard input and answers on standard output. See `workers`."""

import ctypes
import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
import time
from functools import lru_cache
from typing import IO, Any

from numba.core import event

from metabench.clustering.objectives import Objective, Space
from metabench.data.dataset import Dataset
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.code import Code, core_digest, load, users_traceback
from metabench.experiment.execute import execute
from metabench.experiment.workers import ANSWER

_IDLE_SECONDS = 600  # on a cluster, a worker's parent outlives the experiment


class Clock(event.Listener):
    """CPU time and the time limit, both paused while numba compiles or loads compiled code."""

    def __init__(self, report_to: IO[bytes]) -> None:
        self.report_to = report_to
        self.left: float | None = None
        self.depth, self.compiling, self.since = 0, 0.0, 0.0

    def __call__(self) -> float:
        return time.process_time() - self.compiling

    def limit(self, seconds: float | None) -> None:
        """After this long, write where the run stands and exit. This works even inside compiled code."""
        self.left, self.since = seconds, time.monotonic()
        faulthandler.cancel_dump_traceback_later()
        if seconds is not None:
            faulthandler.dump_traceback_later(max(seconds, 1e-3), exit=True, file=self.report_to)

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.compiling -= time.process_time()
            faulthandler.cancel_dump_traceback_later()
            if self.left is not None:
                self.left -= time.monotonic() - self.since

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.compiling += time.process_time()
            self.limit(self.left)


@lru_cache(1)
def _space(dataset: Dataset) -> Space:
    return Space(dataset.points)


@lru_cache(1)
def _objective(dataset: Dataset, name: str) -> Objective:
    return Objective(_space(dataset), name, dataset.labels)


_search = lru_cache(1)(load)


def _attempt(
    cell: Cell, run: int, dataset: Dataset, code: Code, limit: float | None, clock: Clock
) -> Run | Failure:
    if cell.core_digest != core_digest():
        return Failure(
            "the worker has another version of metabench than the command that started the experiment"
        )
    try:
        search, objective = _search(code), _objective(dataset, cell.objective)
        clock.limit(limit)
        return execute(cell, run, search, objective, dataset.labels, clock)
    except BaseException as error:  # even sys.exit() in a plug-in is that run's failure alone
        return Failure(f"{type(error).__name__}: {error}".splitlines()[0], users_traceback(error))
    finally:
        clock.limit(None)


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:  # the parent has gone, however that came about
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # die with the parent, even if compiled code never lets `_listen` run
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a plug-in prints is a message
    faulthandler.enable(answers)
    clock = Clock(answers)
    event.register("numba:compiler_lock", clock)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    held: dict[str, Any] = {}
    while True:
        try:
            held.update(inbox.get(timeout=_IDLE_SECONDS))
        except queue.Empty:
            os._exit(0)
        answers.write(ANSWER + pickle.dumps(_attempt(**held, clock=clock)))
        answers.flush()


if __name__ == "__main__":
    main()
