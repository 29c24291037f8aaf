"""Finding and reading results: an experiment's folder, or a table from any other program."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from metabench.analysis.runs_file import read_runs
from metabench.core.errors import InputError
from metabench.core.files import from_text

RUNS = "runs.csv"
MANIFEST = "manifest.json"
FORMAT = 1


@dataclass(frozen=True)
class Results:
    name: str
    runs: pd.DataFrame
    """Always has `objective, dataset, group, algorithm, run`."""
    manifest: dict[str, Any]
    """Empty if there is none."""
    folder: Path | None
    """None for a file from another program."""


def find(path: Path | str) -> list[Path]:
    """The file or experiment that `path` names, or every experiment below it."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give an experiment's folder or a CSV file of results.")
    if not path.is_dir():
        return [path]
    found = []
    for folder, children, files in os.walk(path):
        if RUNS in files:
            found.append(Path(folder))
            if Path(folder) == path:
                break
        children[:] = sorted(name for name in children if not name.startswith(".") and name != "store")
    if not found:
        raise InputError(
            f"There is no {RUNS} in or below {path}. Run an experiment first, or name a CSV file of results."
        )
    return found


def load(path: Path | str) -> Results:
    """Read one experiment, given as its folder or its runs.csv, or one file from another program."""
    path = Path(path)
    if path.name == RUNS and path.with_name(MANIFEST).is_file():
        path = path.parent
    if not path.is_dir():
        return Results(path.stem, read_runs(path), {}, None)
    if not (path / RUNS).is_file():
        raise InputError(f"{path} is not an experiment's folder: it has no {RUNS}.")
    manifest = read_manifest(path / MANIFEST)
    runs = read_runs(path / RUNS, ours=bool(manifest))
    return Results(str(manifest.get("name") or path.resolve().name), runs, manifest, path)


def read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    advice = "Run the experiment again to rewrite it, or move it away."
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. {advice}") from None
    if not isinstance(manifest, dict) or manifest.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} is not a manifest that this version of metabench can read. {advice}")
    return manifest


def side_table(results: Results, name: Path, needs: list[str], *, text: bool = False) -> pd.DataFrame:
    """Another table that metabench wrote in the experiment's folder. It has no rows if it is not there.

    With `text`, figures stay as they are written.
    """
    if results.folder is None or not (results.folder / name).is_file():
        return pd.DataFrame(columns=needs)
    path = results.folder / name
    names = {column: from_text for column in ("objective", "algorithm") if column in needs}
    try:
        if text:
            table = pd.read_csv(path, dtype=str, keep_default_na=False).fillna("").map(from_text)
        else:
            table = pd.read_csv(path, converters=names)
            table = table.astype(dict.fromkeys(table.columns.difference(list(names)), float))
        table[needs]  # raises if one is missing
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read {path} ({error}). Run the experiment again, or remove the file."
        ) from None
    return table.rename(columns=from_text)
