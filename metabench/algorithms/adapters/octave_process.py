"""Keep one Octave process that runs successive calls and requests costs from us through a pipe.

mfiles/metabench_serve.m is the other end. Each call has a new folder of its own, new seeds, and no variables
or functions left from the call before. What it prints is dropped, unless Octave crashes.
"""

import contextlib
import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import IO, cast

import numpy as np

from metabench.core.errors import InputError, RunError
from metabench.core.scratch import scratch_folder

ENDED, COSTS, SAMPLE = range(3)
"""The kinds of message that Octave sends."""
Requests = Generator[tuple[int, np.ndarray], None, None]

_MFILES = Path(__file__).with_name("mfiles")
_MOST_REFUSALS = 10_000  # after the budget, for code that catches the error with which we stop it
_OLDEST_VERSION = 7  # the first with jsonencode
_LAST_WORDS = 600  # bytes

_of_thread = threading.local()


def _installed() -> str | None:
    """Return the path of Octave on the PATH, or None if there is none."""
    return shutil.which("octave-cli") or shutil.which("octave")


@cache
def _version_of(executable: str) -> str | None:
    """Return the version that an Octave executable reports, or None if it reports none."""
    printed = subprocess.run([executable, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"version (\d+(?:\.\d+)*)", printed)
    return found[1] if found else None


def version() -> str | None:
    """Return the version of the Octave on the PATH, or None if there is none."""
    executable = _installed()
    return _version_of(executable) if executable else None


def program() -> str:
    """Return the path of Octave. Raises InputError if it is absent or too old."""
    executable, found = _installed(), version()
    if executable and found and int(found.split(".")[0]) >= _OLDEST_VERSION:
        return executable
    cause = f"{executable} is version {found or 'unknown'}" if executable else "`octave` is not on the PATH"
    raise InputError(
        f"MATLAB code needs GNU Octave {_OLDEST_VERSION} or newer, and {cause}. Install it with "
        "`sudo apt install octave` or `brew install octave`, or from https://octave.org/download."
    )


def running() -> "Octave":
    """Return this thread's Octave process, starting one if none is running."""
    octave = getattr(_of_thread, "octave", None)
    if octave is None or octave.process.poll() is not None:
        octave = _of_thread.octave = Octave()
    return octave


def _end(process: subprocess.Popen[bytes], printed: IO[bytes], owner: int) -> None:
    """Kill Octave and close its output file, unless this is a fork of the process that started it."""
    if os.getpid() == owner:
        process.kill()
        process.communicate()
        printed.close()


class Octave:
    """A running Octave process, with the pipes through which it requests costs and samples."""

    def __init__(self) -> None:
        command = [program(), "--norc", "--quiet", "--no-history", "--no-window-system"]
        command += ["--eval", f"addpath(pwd(), fullfile(pwd(), 'toolbox')); metabench_serve('{os.devnull}')"]
        self._printed = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._printed, cwd=_MFILES
        )
        self._to, self._from = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._kill = weakref.finalize(self, _end, self.process, self._printed, os.getpid())
        self._unanswered = False

    def call(self, files: dict[str, bytes], statement: str, rng: np.random.Generator) -> Requests:
        """Run the statement in a folder of these files, and yield each request for the caller to answer.

        Closing the generator stops the call.
        """
        self._printed.seek(0)
        self._printed.truncate()
        with scratch_folder() as temporary:
            folder = Path(temporary).resolve()
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            texts = [struct.pack("d", len(text)) + text for text in (bytes(folder), statement.encode())]
            try:
                self._send(b"".join(texts) + rng.integers(2**32, size=4).astype(np.float64).tobytes())
                while (request := self._receive())[0] != ENDED:
                    self._unanswered = True
                    yield request
            except GeneratorExit:
                if self._kill.alive:  # when Python exits, Octave is ended first
                    self._stop()
                raise
            except BaseException:
                self._kill()
                raise
        if failure := request[1].astype(np.uint8).tobytes().decode(errors="replace"):
            raise RunError(_explain(failure, folder, files))

    def answer(self, numbers: np.ndarray) -> None:
        """Send a matrix to Octave as the answer to its pending request."""
        self._send(struct.pack("2d", *numbers.shape) + (numbers.tobytes("F") or bytes(8)))
        self._unanswered = False

    def _stop(self) -> None:
        """Refuse every request until the call ends. Kill Octave if it does not end or we are interrupted."""
        ended = False
        try:
            for _ in range(_MOST_REFUSALS):
                if self._unanswered:
                    self.answer(np.empty((0, 0)))
                if ended := self._receive()[0] == ENDED:
                    break
                self._unanswered = True
        except RunError:  # it has ended already
            pass
        finally:
            if not ended:
                self._kill()

    def _send(self, message: bytes) -> None:
        with contextlib.suppress(OSError):  # Octave has ended, which the next `_receive` reports
            self._to.write(message)
            self._to.flush()

    def _receive(self) -> tuple[int, np.ndarray]:
        """Return the kind and the matrix of Octave's next message. Raises RunError if Octave has ended."""
        head = self._from.read(24)
        if len(head) < 24:
            self._printed.seek(max(0, self._printed.tell() - _LAST_WORDS))
            last_words = self._printed.read().decode(errors="replace")
            raise RunError(f"Octave ended in the middle of the run.\n{last_words}".strip())
        kind, rows, columns = map(int, struct.unpack("3d", head))
        return kind, np.frombuffer(self._from.read(8 * rows * columns)).reshape(columns, rows).T


def _explain(failure: str, folder: Path, files: dict[str, bytes]) -> str:
    """Return Octave's error message, followed by the user's lines that led to it, innermost first."""
    identifier, message, frames = json.loads(failure)
    lines = [message.replace(f"{folder}{os.sep}", "").strip()]
    for file, number in frames:
        name = Path(file).relative_to(folder).as_posix() if Path(file).is_relative_to(folder) else ""
        source = files.get(name, b"").splitlines()
        if 0 < number <= len(source):
            lines.append(f"  {name}, line {number}: {source[number - 1].decode(errors='replace').strip()}")
    if identifier == "Octave:undefined-function":
        lines.append(
            "If that is a function of a MATLAB toolbox, put a file of its name beside the algorithm."
        )
    return "\n".join(lines)
