"""Worker processes, each driven by one of the threads that joblib or Dask provides.

A pool of processes fails as a whole when one of them dies. This way a crash, a hang or a kill is known to
belong to one run, and the same holds on this machine and on a cluster.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil

from metabench.core.scratch import OWNER_VARIABLE, remove_scratch_folders
from metabench.experiment.cells import Failure, Run
from metabench.experiment.tracebacks import users_frames
from metabench.problem import Budget
from metabench.task import Task

if TYPE_CHECKING:
    from metabench.experiment.sources.code import Code

ANSWER = b"\0"
"""Starts a pickled answer. Anything else on the pipe is the traceback of a crash or of the time limit."""

_TRIES = 3  # for a run whose worker goes without a word, as when it is killed from outside
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class Request(NamedTuple):
    """One run to make, without its task and its code, which a worker keeps while they stay the same."""

    key: str
    number: int
    seed: int
    budget: Budget
    params: dict[str, Any]
    isolation_key: str
    uses_octave: bool
    time_limit: float | None
    base: Path
    version: str | None
    traced: bool = False


def _children(pid: int) -> list[int]:
    """List a process's children from Linux's own record, where psutil would scan every process."""
    threads = f"/proc/{pid}/task"
    return [
        int(child)
        for thread in os.listdir(threads)
        for child in Path(threads, thread, "children").read_bytes().split()
    ]


def descendants(pid: int) -> list[psutil.Process]:
    """List the processes that a process has started, directly or not."""
    with suppress(OSError, psutil.Error):  # this is not Linux, or a thread or a process ended meanwhile
        family = _children(pid)
        for child in family:
            family += _children(child)
        return list(map(psutil.Process, family))
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _pickled(message: dict[str, Any], *, theirs: bool) -> bytes:
    """Pickle a message. The parameters of a user's code can hold functions of the user's too."""
    from metabench.experiment.sources.pickling import pickled

    return pickled(message) if theirs else pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


class _Worker:
    def __init__(self) -> None:
        """Start a worker process, with a pipe whose closing tells it that its parent has died."""
        lifeline, self._lifeline = os.pipe()
        self._name = os.urandom(8).hex()
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "metabench.experiment.worker_main", str(lifeline)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {OWNER_VARIABLE: self._name, "MPLBACKEND": "Agg"},
            start_new_session=True,
            pass_fds=[lifeline] if os.name == "posix" else [],
        )
        os.close(lifeline)
        self.isolation_key, self.spent, self._killed = "", False, False
        self._holds: dict[str, str] = {}
        self.is_left_over = False

    def can_run(self, isolation_key: str) -> bool:
        """Return whether the worker is alive, and nothing in it could affect code with this key.

        One that is left from an earlier experiment has the folder and environment variables of that time,
        which only built-in code ignores.
        """
        is_fresh = not self.isolation_key and not self.is_left_over
        return (is_fresh or self.isolation_key == isolation_key) and self.process.poll() is None

    def ask(self, request: Request, task: Task, code: Code) -> Run | Failure | str:
        """Send one request, and return the answer, or what the worker wrote as it crashed."""
        digests = {"task": task.digest, "code": f"{code.digest} {code.path}"}
        large = {"task": task, "code": code}
        message = {name: large[name] for name, digest in digests.items() if self._holds.get(name) != digest}
        self._holds, self.isolation_key, self.spent = digests, request.isolation_key, True
        content = _pickled({"request": request, **message}, theirs=bool(request.isolation_key))
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.process.stdin.write(content)
            self.process.stdin.flush()
            start = self.process.stdout.read(1)
            if start == ANSWER:
                answer, self.spent = pickle.load(self.process.stdout)
                return answer
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(0.2)  # while it finishes writing
            self.kill()
            return (start + self.process.stdout.read()).decode(errors="replace")
        return ""

    def kill(self) -> None:
        """Kill the worker with every process that it has started, and remove its temporary folders."""
        if self._killed:
            return
        self._killed = True
        family = descendants(self.process.pid) if self.isolation_key and self.process.poll() is None else []
        if os.name == "posix":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for process in (self.process, *family):
            with suppress(psutil.Error):
                process.kill()
        if self.isolation_key:
            self.process.wait()
            remove_scratch_folders(self._name)

    def close(self) -> int:
        """Kill the worker, release its pipes, and return its exit status."""
        self.kill()
        status = self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()
        self.process.stdout.close()
        os.close(self._lifeline)
        return status


_lock = threading.Lock()
_idle: dict[str, list[_Worker]] = defaultdict(list)
_busy: dict[str, set[_Worker]] = defaultdict(set)
_stopped: set[str] = set()
_SPARE = ""  # in place of an experiment's token
if os.name == "posix":
    os.register_at_fork(after_in_child=_idle.clear)  # the workers stay with the process that started them


@contextmanager
def head_start() -> Iterator[None]:
    """Start one worker ahead of need, so that it imports while the parent does."""
    _idle[_SPARE].append(_Worker())
    try:
        yield
    finally:
        for worker in _idle.pop(_SPARE):
            worker.close()


def _take(experiment: str, isolation_key: str) -> _Worker | None:
    """Return a worker for a run. One that has run other people's code is never reused for different code."""
    with _lock:
        if experiment in _stopped:
            return None
        idle = _idle[experiment] or _idle[_SPARE]
        worker = idle.pop() if idle else None
        if worker and not worker.can_run(isolation_key):
            worker.close()
            worker = None
        worker = worker or _Worker()
        _busy[experiment].add(worker)
        return worker


def _give_back(experiment: str, worker: _Worker) -> int | None:
    """Make a worker idle again, or close it and return its exit status if it cannot be reused."""
    with _lock:
        _busy[experiment].discard(worker)
        if not worker.spent and experiment not in _stopped:
            _idle[experiment].append(worker)
            return None
    return worker.close()


def run_in_worker(
    experiment: str, request: Request, task: Task, code: Code
) -> tuple[str, int, Run | Failure]:
    """Make one run. `experiment` is a token by which `stop_workers` finds the processes."""
    return request.key, request.number, _answer(experiment, request, task, code)


def _answer(experiment: str, request: Request, task: Task, code: Code) -> Run | Failure:
    """Have a worker process make one run, and try another worker if that one dies."""
    for _ in range(_TRIES):
        worker = _take(experiment, request.isolation_key)
        if worker is None:
            return Failure("the experiment was stopped")
        try:
            answer = worker.ask(request, task, code)
        finally:
            status = _give_back(experiment, worker)
        if not isinstance(answer, str):
            return answer
        if answer.startswith("Timeout"):
            return Failure(f"stopped at the time limit of {request.time_limit:g} s", users_frames(answer))
        if answer:
            return Failure(f"the interpreter crashed ({answer.splitlines()[0]})", users_frames(answer))
    return Failure(f"its worker crashed or was killed {_TRIES} times (status {status}); is memory short?")


def keep_one_worker(experiment: str) -> None:
    """Keep a worker that has run only built-in code, as starting one takes longer than a small experiment."""
    with _lock:
        clean = [worker for worker in _idle[experiment] if not worker.isolation_key]
        if clean and not _idle[_SPARE]:
            clean[0].is_left_over = True
            _idle[experiment].remove(clean[0])
            _idle[_SPARE].append(clean[0])


def stop_workers(experiment: str) -> None:
    """End the workers of one experiment, and every process that they have started."""
    with _lock:
        _stopped.add(experiment)
        idle, busy = _idle.pop(experiment, []), _busy.pop(experiment, set())
    for worker in (*idle, *busy):
        worker.kill()
    for worker in idle:  # a busy one is closed by its own thread
        worker.close()
