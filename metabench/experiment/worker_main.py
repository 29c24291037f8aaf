"""A worker process: it takes runs on standard input and answers on standard output. See `worker_pool`."""

import ctypes
import faulthandler
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from typing import IO, Any

import numpy as np
import psutil
from numba import typeof
from numba.core import event

from metabench.core.events import Listener, listening
from metabench.core.numba_internals import load_runtime, while_compiling
from metabench.core.scratch import OWNER_VARIABLE, remove_scratch_folders
from metabench.experiment import provenance, sources
from metabench.experiment.cells import Failure, Run
from metabench.experiment.execute import execute
from metabench.experiment.sources.code import Code
from metabench.experiment.sources.user_modules import isolated
from metabench.experiment.tracebacks import users_traceback
from metabench.experiment.worker_pool import ANSWER, Request, descendants
from metabench.task import Task

_IDLE_SECONDS = 600  # on a cluster, a worker's parent outlives the experiment
_ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER


class _ToParent(Listener):
    """A worker's messages go to the standard error stream that it shares with its parent."""

    def say(self, text: str) -> None:
        sys.stderr.write(f"{text}\n")


class Clock(event.Listener):
    """Measures CPU time and enforces the time limit. Both pause while numba compiles or loads code."""

    def __init__(self, report_to: IO[bytes]) -> None:
        self.report_to = report_to
        self.left: float | None = None
        self.depth, self.paused, self.since = 0, 0.0, 0.0

    def own(self) -> float:
        """Return this process's CPU time without the pauses."""
        return time.process_time() - self.paused

    def with_children(self) -> float:
        """Return the CPU time of this process and of all that the run has started."""
        start, ended = time.process_time(), os.times()
        seconds = ended.children_user + ended.children_system
        for process in descendants(os.getpid()):
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
        self.paused += time.process_time() - start
        return self.own() + seconds

    def limit(self, seconds: float | None) -> None:
        """Write a traceback to the parent after so many seconds, even from compiled code.

        The parent then ends us.
        """
        self.left, self.since = seconds, time.monotonic()
        faulthandler.cancel_dump_traceback_later()
        if seconds is not None:
            faulthandler.dump_traceback_later(max(seconds, 1e-3), file=self.report_to)

    def on_start(self, _: Any) -> None:
        """Pause when numba starts compiling."""
        self.depth += 1
        if self.depth == 1:
            self.paused -= time.process_time()
            faulthandler.cancel_dump_traceback_later()
            if self.left is not None:
                self.left -= time.monotonic() - self.since

    def on_end(self, _: Any) -> None:
        """Resume when numba has finished."""
        self.depth -= 1
        if self.depth == 0:
            self.paused += time.process_time()
            self.limit(self.left)


def _attempt(
    request: Request, task: Task, code: Code, clock: Clock, watch: provenance.Watch
) -> Run | Failure:
    """Make one run in this worker, and return it with what it used, or else why it failed."""
    if request.version != provenance.version("metabench"):
        return Failure(
            "the worker has another version of metabench than the command that started the experiment"
        )
    result: Run | Failure
    try:
        with ExitStack() as stack:
            if request.isolation_key:
                stack.enter_context(isolated())
                stack.enter_context(watch.files(request.base))
            search = sources.load(code)
            stack.callback(clock.limit, None)
            clock.limit(request.time_limit)
            seconds = clock.with_children if request.isolation_key else clock.own
            result = execute(
                task,
                search,
                request.seed,
                request.budget,
                request.params,
                traced=request.traced,
                clock=seconds,
            )
    except BaseException as error:  # even sys.exit() in a plug-in is that run's failure alone
        result = Failure(f"{type(error).__name__}: {error}".splitlines()[0], users_traceback(error))
    made_with = watch.take(request.base, programs=["octave"] if request.uses_octave else [])
    return result._replace(made_with=made_with) if isinstance(result, Run) else result


def _leave() -> None:
    """End this worker at once, with any processes and scratch folders that it made."""
    for process in descendants(os.getpid()):
        with suppress(psutil.Error):
            process.kill()
    remove_scratch_folders(os.environ[OWNER_VARIABLE])
    os._exit(0)


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Queue the requests that arrive from the parent, and end the worker when the parent has gone."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    except (EOFError, pickle.UnpicklingError):  # the parent has gone, however that came about
        pass
    except Exception:
        traceback.print_exc()
    finally:
        _leave()


def _guard(lifeline: int, pipes: list[IO[bytes]]) -> int:
    """End our whole process group when the parent goes, even if compiled code never lets `_listen` run."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1)
    command = ["/bin/sh", "-c", "read line; sleep 0.2; kill -s KILL 0"]
    guard = subprocess.Popen(command, stdin=lifeline, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(lifeline)

    def let_go() -> None:  # or the parent would wait for a forked child to close them
        for pipe in pipes:
            os.dup2(0, pipe.fileno(), inheritable=False)

    os.register_at_fork(after_in_child=let_go)
    return guard.pid


def main() -> None:
    """Answer requests for runs until the parent goes away."""
    gc.set_threshold(20_000)  # at Python's 700, collecting takes a tenth of the start-up
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a plug-in prints is a message
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    guard = _guard(int(sys.argv[1]), [requests, answers]) if os.name == "posix" else None
    faulthandler.enable(answers)
    clock, watch = Clock(answers), provenance.Watch()
    while_compiling(clock)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    load_runtime()  # or the first run would, while the parent waits
    typeof(np.empty(0))  # its first call imports modules, which would count as a run's time
    held: dict[str, Any] = {}
    while True:
        try:
            held.update(inbox.get(timeout=_IDLE_SECONDS))
        except queue.Empty:
            _leave()
        with listening(_ToParent()):
            result = _attempt(**held, clock=clock, watch=watch)
        may_leave_processes = held["request"].isolation_key and not held["request"].uses_octave
        left_processes = may_leave_processes and any(
            process.pid != guard for process in descendants(os.getpid())
        )
        answers.write(ANSWER + pickle.dumps((result, left_processes)))
        answers.flush()


if __name__ == "__main__":
    main()
