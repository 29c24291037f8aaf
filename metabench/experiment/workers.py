"""Each thread that joblib or Dask lends us drives a worker process of its own.

A pool of processes fails as a whole when one of them dies. This way a crash, a hang or a kill is known to
belong to one run, and the same holds on this machine and on a cluster.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metabench.experiment.cells import Cell, Failure, Run

if TYPE_CHECKING:
    from metabench.data.dataset import Dataset
    from metabench.experiment.code import Code

ANSWER = b"\0"
"""Starts a pickled answer. Anything else on the pipe is a dying worker's traceback."""

_TRIES = 3  # for a run whose worker is killed from outside
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-u", "-m", "metabench.experiment.worker"]
        self.process: Any = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,
        )
        self.holds: dict[str, str] = {}

    def ask(self, request: dict[str, Any], **cargo: tuple[str, Any]) -> Run | Failure | str:
        """The answer, or the worker's last words. Cargo is sent only when its digest changes."""
        request = request | {
            name: item for name, (digest, item) in cargo.items() if self.holds.get(name) != digest
        }
        self.holds = {name: digest for name, (digest, _) in cargo.items()}
        with contextlib.suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            pickle.dump(request, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            start = self.process.stdout.read(1)
            if start == ANSWER:
                return pickle.load(self.process.stdout)
            return (start + self.process.stdout.read()).decode(errors="replace")
        return ""

    def stop(self) -> int:
        self.process.kill()
        status = self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self.process.stdout.close()
        return status


_lock = threading.Lock()
_workers: dict[tuple[str, int], _Worker] = {}
_stopped: set[str] = set()


def _own_frames(last_words: str) -> str:
    """The frames of a faulthandler report that are not ours or Python's."""
    ours = (str(Path(__file__).parent.parent), str(Path(threading.__file__)), "<frozen")
    frames = re.findall(r'^  File "(.*)", (line \d+.*)$', last_words, re.MULTILINE)
    return "\n".join(
        f'  File "{file}", {line}' for file, line in reversed(frames) if not file.startswith(ours)
    )


def run_in_worker(
    experiment: str, cell: Cell, run: int, dataset: Dataset, code: Code, limit: float | None
) -> tuple[str, int, Run | Failure]:
    """Make one run. `experiment` is a token by which `stop_workers` finds the processes."""
    slot = (experiment, threading.get_ident())
    request = {"cell": cell, "run": run, "limit": limit}
    for _ in range(_TRIES):
        with _lock:
            if experiment in _stopped:
                return cell.key, run, Failure("the experiment was stopped")
            if slot in _workers and _workers[slot].process.poll() is not None:
                _workers.pop(slot).stop()
            worker = _workers[slot] = _workers.get(slot) or _Worker()
        answer = worker.ask(request, dataset=(cell.data_digest, dataset), code=(code.digest, code))
        if not isinstance(answer, str):
            return cell.key, run, answer
        status = worker.stop()
        if answer.startswith("Timeout"):
            return cell.key, run, Failure(f"stopped at the time limit of {limit:g} s", _own_frames(answer))
        if answer or status >= 0:
            how = answer.splitlines()[0] if answer else f"exit status {status}"
            return cell.key, run, Failure(f"the interpreter crashed ({how})", _own_frames(answer))
    return (
        cell.key,
        run,
        Failure(f"its worker was killed {_TRIES} times (signal {-status}); is memory short?"),
    )


def stop_workers(experiment: str) -> None:
    with _lock:
        _stopped.add(experiment)
        leaving = [_workers.pop(slot) for slot in list(_workers) if slot[0] == experiment]
    for worker in leaving:
        worker.process.kill()
    for worker in leaving:
        worker.stop()
