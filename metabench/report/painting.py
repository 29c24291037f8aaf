"""Turning drawings into files: side by side in processes, and not at all if nothing has changed.

The helpers are plain `python -m` processes that read drawings from a pipe. Unlike those of `multiprocessing`
they never import the caller's script and are never forked, so they are safe in an unguarded script or a
notebook. They end when the pipe closes, and whatever they fail to draw is drawn here.
"""

import gc
import hashlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from metabench.report.drawing import KEPT, Drawing

DIGESTS = "figures/digests.json"
"""For each figure, one digest of what it was drawn from and of its two files."""
_RUNS = "runs"  # the key there of the digest of the runs that were drawn
FIGURES_PER_PROCESS = 3
"""Fewer do not repay the start of one."""
MOST_PROCESSES = 8


class Picture(NamedTuple):
    png: bytes
    pdf: bytes
    webp: bytes
    """The page's copy, a fraction of the PNG's size."""


def _picture(png: bytes, pdf: bytes) -> Picture:
    image, webp = Image.open(BytesIO(png)).convert("RGB"), BytesIO()
    image.thumbnail((16383, 16383))  # WebP's limit
    image.save(webp, "webp", quality=82, method=0)
    return Picture(png, pdf, webp.getvalue())


def paint(drawing: Drawing) -> Picture:
    from metabench.report import plots, style

    collecting = gc.isenabled()
    gc.disable()  # a figure makes a great many objects, and searching them for garbage takes a sixth longer
    try:
        with style.styled():
            return _picture(*style.save(getattr(plots, drawing.plot)(**drawing.data)))
    finally:
        if collecting:
            gc.enable()


@cache
def _code() -> bytes:
    names = ("drawing.py", "plots.py", "style.py", "wrapping.py")
    return version("matplotlib").encode() + b"".join(Path(__file__).with_name(n).read_bytes() for n in names)


def _digest(drawing: Drawing, png: bytes, pdf: bytes) -> str:
    inputs = BytesIO()
    pickler = pickle.Pickler(inputs)
    pickler.fast = True  # so that the bytes do not depend on which equal objects are the same object
    pickler.dump((drawing.plot, drawing.data))
    return hashlib.sha256(_code() + inputs.getvalue() + png + pdf).hexdigest()[:24]


def _digests(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / DIGESTS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def earlier_figures(folder: Path, runs_digest: str, *, own_folder: bool) -> list[str]:
    """List the figures that an earlier report of the same runs left, by their paths without the suffix.

    An experiment's own folder never holds figures of other runs, since `run` removes them.
    """
    digests = _digests(folder)
    if not own_folder and digests.get(_RUNS) != runs_digest:
        return []
    stems = [stem for stem in digests if stem.startswith("figures/") and ".." not in stem.split("/")]
    return [stem for stem in stems if all((folder / f"{stem}.{form}").is_file() for form in ("png", "pdf"))]


def _unchanged(drawings: dict[str, Drawing], folder: Path) -> Iterator[tuple[str, Picture]]:
    digests = _digests(folder)
    for stem, drawing in drawings.items():
        with suppress(OSError):
            png, pdf = ((folder / f"{stem}.{form}").read_bytes() for form in ("png", "pdf"))
            if drawing.plot == KEPT or digests.get(stem) == _digest(drawing, png, pdf):
                yield stem, _picture(png, pdf)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_helper() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
    )


_ready: list[subprocess.Popen[bytes]] = []


def _stop(helpers: list[subprocess.Popen[bytes]]) -> None:
    while helpers:
        with suppress(OSError), helpers.pop() as helper:
            helper.kill()


@contextmanager
def head_start() -> Iterator[None]:
    """Lets a helper import matplotlib on a spare core while the caller prepares what is to be drawn."""
    if _cores() > 1 and not _ready:
        with suppress(OSError):
            _ready.append(_start_helper())
    try:
        yield
    finally:
        _stop(_ready)


def _feed(
    helper: subprocess.Popen[bytes], queue: deque[tuple[str, Drawing]], done: dict[str, Picture]
) -> None:
    assert helper.stdin and helper.stdout
    ended = (IndexError, OSError, EOFError, ValueError, pickle.UnpicklingError)
    with suppress(*ended), helper.stdin, helper.stdout:
        while True:
            stem, drawing = queue.popleft()
            pickle.dump(drawing, helper.stdin)
            helper.stdin.flush()
            done[stem] = Picture(*pickle.load(helper.stdout))


def _paint_all(drawings: dict[str, Drawing]) -> dict[str, Picture]:
    # Those with the most panels go first, so that all processes finish at about the same time.
    queue = deque(sorted(drawings.items(), key=lambda item: -len(item[1].data.get("panels", ()))))
    done: dict[str, Picture] = {}
    helpers, feeders = [], []
    try:
        with suppress(OSError):
            for _ in range(min(_cores(), MOST_PROCESSES, len(queue) // FIGURES_PER_PROCESS) - 1):
                helpers.append(_ready.pop() if _ready else _start_helper())
                feeders.append(threading.Thread(target=_feed, args=(helpers[-1], queue, done), daemon=True))
                feeders[-1].start()
        while True:
            try:
                stem, drawing = queue.popleft()
            except IndexError:
                break
            done[stem] = paint(drawing)
        for feeder in feeders:
            feeder.join()
    finally:
        _stop(helpers)
    return {stem: done.get(stem) or paint(drawing) for stem, drawing in drawings.items()}


def pictures(
    drawings: dict[str, Drawing], folder: Path, runs_digest: str
) -> tuple[dict[str, Picture], dict[str, bytes]]:
    """The pictures, and the files that belong in `folder`. A key is a path in it, less the suffix."""
    found = dict(_unchanged(drawings, folder))
    found |= _paint_all({stem: drawing for stem, drawing in drawings.items() if stem not in found})
    files: dict[str, bytes] = {}
    digests = {_RUNS: runs_digest}
    for stem, drawing in drawings.items():
        png, pdf, _ = found[stem]
        files |= {f"{stem}.png": png, f"{stem}.pdf": pdf}
        digests[stem] = _digest(drawing, png, pdf)
    return found, {**files, DIGESTS: json.dumps(digests, indent=1).encode()}


if __name__ == "__main__":
    import_module("metabench.report.plots")
    with suppress(EOFError):
        while True:
            pickle.dump(tuple(paint(pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
            sys.stdout.buffer.flush()
