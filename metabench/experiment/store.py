"""The store: one finished run a file. docs/results.md describes the format."""

import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from metabench.core.errors import InputError
from metabench.core.files import write_atomic
from metabench.experiment.cells import Run

FORMAT = 1


def _path(folder: Path, key: str, run: int) -> Path:
    return folder / "store" / f"{key}-{run}.npz"


def save(folder: Path, key: str, run: Run) -> None:
    arrays = run._asdict()
    about = json.dumps({"format": FORMAT, "key": key, "row": arrays.pop("row")})
    content = io.BytesIO()
    np.savez_compressed(content, about=np.frombuffer(about.encode(), np.uint8), **arrays)
    write_atomic(_path(folder, key, run.row["run"]), content.getvalue())


def read(folder: Path, key: str, run: int) -> Run | None:
    """The stored run; None if there is none, or if it is damaged and so has to be made again."""
    path = _path(folder, key, run)
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes())) as file:
            about = json.loads(file["about"].tobytes())
            if about["format"] <= FORMAT:
                found = Run(about["row"], *(file[name] for name in Run._fields[1:]))
                return found if (about["key"], found.row["run"]) == (key, run) else None
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None
    raise InputError(f"{path} has format {about['format']}, from a later metabench. Upgrade to read it.")
