"""Finding a user's data and code again. Results hold no copy of them and no absolute path.

Where a file lay is noted in the user's own cache. Failing that, it is sought from the folders above the
results. Either way it counts only if it is still what the runs used.
"""

import os
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from metabench.core.errors import InputError, Unavailable
from metabench.core.files import write_atomic
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.experiment import sources
from metabench.experiment.entries import DatasetEntry
from metabench.experiment.provenance import file_digest
from metabench.experiment.sources.code import Code, digest_of

_MOST_LEVELS = 2  # above the config's folder; the names of higher ones would tell about the user's disk


def project_folders(base: Path) -> list[Path]:
    """List the config's folder, and the folders just above it that may still belong to the project."""
    return [base, *(parent for parent in base.parents[:_MOST_LEVELS] if parent.name)]


def _note(digest: str) -> Path:
    return user_cache_path("metabench") / "originals" / Path(digest).name


def remember(digest: str, path: Path) -> None:
    with suppress(OSError):
        write_atomic(_note(digest), bytes(path.resolve()))


def _noted(digest: str) -> Path | None:
    try:
        return Path(os.fsdecode(_note(digest).read_bytes()))
    except OSError:
        return None


def _places(digest: str, written: str, folder: Path) -> Iterator[Path]:
    nearby = [base / Path(written).expanduser() for base in (*folder.resolve().parents[:3], Path.cwd())]
    return (place for place in dict.fromkeys([_noted(digest), *nearby]) if place and place.is_file())


def dataset_entries(manifest: dict[str, Any]) -> dict[str, DatasetEntry]:
    entries = map(DatasetEntry.model_validate, (manifest.get("config") or {}).get("datasets") or [])
    return {entry.title: entry for entry in entries}


def find_dataset(folder: Path, manifest: dict[str, Any], name: str) -> tuple[Dataset, Path | None] | None:
    """The points that the runs used and their file, if it is not built in."""
    about: dict[str, Any] = next(
        (dataset for dataset in manifest.get("datasets") or [] if dataset["name"] == name), {}
    )
    entry = dataset_entries(manifest).get(name)
    if entry is None or "checksum" not in about or about.get("withheld"):
        return None
    for path in _places(about["checksum"], entry.path, folder) if entry.path else [None]:
        with suppress(InputError, Unavailable):
            dataset = load(entry.model_copy(update={"path": path and str(path), "label": name}))
            if dataset.checksum == about["checksum"]:
                return dataset, path
    return None


def points_of(folder: Path, manifest: dict[str, Any], name: str) -> Dataset | None:
    found = find_dataset(folder, manifest, name)
    return found[0] if found else None


def find_file(folder: Path, name: str, digest: str) -> Path | None:
    """Any other file that the runs read."""
    return next(
        (path.resolve() for path in _places(digest, name, folder) if file_digest(path) == digest), None
    )


def split_name(written: str) -> tuple[str, str]:
    """my.py:search as its file and the rest, with the colon."""
    file, colon, function = written.rpartition(":")
    return (file, colon + function) if file.lower().endswith(".py") else (written, "")


def find_base(folder: Path, manifest: dict[str, Any]) -> Path:
    """The folder of the config that made these results."""
    noted = _noted(digest_of([cell["key"] for cell in manifest["cells"]]))
    return noted.resolve() if noted and noted.is_dir() else Path.cwd()


def find_working_folder(manifest: dict[str, Any]) -> Path | None:
    """Return the folder from which the experiment was run, against which its code opened relative paths."""
    return _noted(digest_of([cell["key"] for cell in manifest["cells"]], "working folder"))


def find_code(folder: Path, written: str, digest: str, base: Path) -> Code | None:
    """The code of a user's file as the config in `base` wrote it. This runs that file."""
    file, function = split_name(written)
    for path in [base / file, *_places(digest, file, folder)]:
        for working_folder in (Path.cwd(), base):
            with suppress(InputError), chdir(working_folder):
                code = sources.find(f"{path}{function}", base)
                if code.digest == digest:
                    return code
    return None
