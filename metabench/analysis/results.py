"""Finding and reading results: an experiment's folder, or a table from any other program."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis.identity import definitions, with_duplicates_marked
from metabench.analysis.layouts import FLAGS, NUMBERS, is_place
from metabench.analysis.measures import COST, GAIN
from metabench.analysis.roles import check_roles
from metabench.analysis.runs_file import NAMES, check_grid, read_runs
from metabench.analysis.summary import CELL
from metabench.core.errors import InputError, unknown
from metabench.core.files import LEDGER, from_text
from metabench.core.names import matches, name_key
from metabench.core.phrases import listing
from metabench.experiment.format1 import upgrade_manifest
from metabench.experiment.store import FORMAT
from metabench.tables.reader import Table, read_table

RUNS = "runs.csv"
MANIFEST = "manifest.json"

MANIFEST_LISTS = {"objectives": "name", "datasets": "name", "functions": "name", "algorithms": "label"}
"""A manifest's lists, and the key that names each entry."""

_TABLES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Results:
    name: str
    runs: pd.DataFrame
    """Always has `objective, dataset, group, algorithm, run`."""
    manifest: dict[str, Any]
    """Empty if there is none."""
    folder: Path | None
    """None for a file from another program, and for results that were joined."""
    source: Path | None = None
    """The folder or file that was read."""
    all_datasets: bool = True
    """False if some were chosen, so that the experiment's figures over all its datasets do not apply."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """If these are a subset of the results, the algorithms, datasets and objectives that were not chosen."""

    @property
    def titles(self) -> dict[str, str]:
        """Of the algorithms that have one, by label."""
        return {a["label"]: a["title"] for a in self.manifest.get("algorithms") or [] if a.get("title")}

    def only(self, runs: pd.DataFrame) -> "Results":
        """Some of the runs, with what the manifest says about them."""
        kept = {column: set(runs[column]) for column in CELL}
        kept["function"] = kept["dataset"]
        manifest = dict(self.manifest)
        for section in manifest.keys() & MANIFEST_LISTS:
            names, key = kept[section.removesuffix("s")], MANIFEST_LISTS[section]
            manifest[section] = [entry for entry in manifest[section] if entry[key] in names]
        if "missing" in manifest:
            manifest["missing"] = [
                gap for gap in manifest["missing"] if all(gap.get(c) in (None, *kept[c]) for c in CELL)
            ]
        offered = self.runs["dataset"][self.runs["objective"].isin(kept["objective"])]
        left_out = {c: [name for name in self.runs[c].unique() if name not in kept[c]] for c in CELL}
        all_datasets = set(offered) == kept["dataset"]
        return replace(self, runs=runs, manifest=manifest, all_datasets=all_datasets, left_out=left_out)


def find(path: Path | str) -> list[Path]:
    """The file or experiment that `path` names, or every experiment below it.

    With no experiment below it, a folder stands for its tables, or else for those of its subfolders.
    """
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
    found = found or _tables(path, "[!.~]*") or _tables(path, "[!.]*/[!.~]*")
    if not found:
        raise InputError(
            f"There is no {RUNS} in or below {path}. Run an experiment first, or name a CSV file of results."
        )
    return found


def _tables(folder: Path, pattern: str) -> list[Path]:
    """Those that another program may have written. Beside EvoCluster's runs lie their means and labels."""
    return sorted(folder.glob(pattern.replace("[!.~]*", "experiment_details.csv"))) or [
        file
        for file in sorted(folder.glob(pattern))
        if file.suffix.lower() in _TABLES and not any((up / LEDGER).exists() for up in (folder, file.parent))
    ]


def load(path: Path | str) -> Results:
    """Read one experiment, given as its folder or its runs.csv, or one file from another program."""
    path = Path(path)
    if path.is_dir() and not (path / RUNS).is_file():
        raise InputError(f"{path} is not an experiment's folder: it has no {RUNS}.")
    return _read([path], {})[0]


def load_all(paths: Sequence[Path], columns: Mapping[str, str]) -> list[Results]:
    """Everything that the paths name. `columns` gives roles to the columns of other programs' files."""
    sources = {source.resolve(): source for path in paths for source in find(path)}
    everything = _read(list(sources.values()), columns)
    in_folders = [found for found in everything if not found.folder and found.source not in paths]
    first: dict[tuple[str, ...], Results] = {}
    for found in in_folders:
        for cell in found.runs[CELL].drop_duplicates().itertuples(index=False):
            other = first.setdefault((str(found.source and found.source.parent), *cell), found)
            if other is not found:
                raise InputError(
                    f"{other.source} and {found.source} both hold {cell.algorithm} on {cell.dataset}. "
                    "Name the file to read, in place of its folder."
                )
    return everything


def _read(sources: list[Path], columns: Mapping[str, str]) -> list[Results]:
    check_roles(columns)
    read, tables = {}, {}
    for source in sources:
        folder = source if source.is_dir() else source.parent
        if source in (folder, folder / RUNS) and (manifest := read_manifest(folder / MANIFEST)):
            name = str(manifest.get("name") or folder.resolve().name)
            runs = with_duplicates_marked(_own_runs(folder / RUNS), definitions(manifest))
            read[source] = Results(name, runs, manifest, folder, source)
        else:
            tables[source] = read_table(source / RUNS if source.is_dir() else source, header=True)
    ways = _take_directions(tables) if len(sources) > 1 else {}
    sources = [source for source in sources if source in read or source in tables]
    header = list(dict.fromkeys(word for table in tables.values() for word in table.columns))
    for role, word in columns.items():
        if not tables:
            raise InputError("Columns can be named only in a file from another program, and there is none.")
        if not matches(word, header) and not is_place(role, word):
            raise InputError(f"{listing(map(str, tables), 3)}: {unknown('column', word, header)}")
    for source, table in tables.items():
        beside = {name for found in read.values() for name in found.runs["dataset"].unique()}
        runs = read_runs(table, columns, beside if len(sources) > 1 else None)
        if ways and "indicator" in runs:
            runs["indicator"] = runs["indicator"].replace(ways)
        if source.is_dir():
            read[source] = Results(source.resolve().name, runs, {}, source, source)
        else:
            read[source] = Results(source.stem, runs, {}, None, source)
    return [read[source] for source in sources]


def _take_directions(tables: dict[Path, Table]) -> dict[str, str]:
    """Take out a table that only says which indicators are maximised, as SAES's metrics.csv does."""
    for source, table in tables.items():
        if list(map(name_key, table.columns)) == ["metricname", "maximize"]:
            del tables[source]
            ways = {"true": GAIN, "false": COST}
            return {name: ways.get(way.casefold(), name) for name, way in table.cells.to_numpy()}
    return {}


def _own_runs(path: Path) -> pd.DataFrame:
    try:
        cells = pd.read_csv(path, dtype=str, keep_default_na=False).fillna("")
        if lacking := [name for name in (*NAMES, "run") if name not in cells]:
            raise ValueError(f"it has no column '{lacking[0]}'")
        runs = pd.DataFrame({name: _own_column(cells[name]) for name in cells})
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {path} ({error}). If you edited it, move it to another folder, where it is read as "
            "any table. Running the experiment again restores it."
        ) from None
    if runs.empty:
        raise InputError(f"{path} has no rows, since no run succeeded.")
    check_grid(runs.set_axis(runs.index + 2), path)
    return runs


def _own_column(cells: pd.Series) -> pd.Series | np.ndarray:
    """Python converts the numbers, since pandas' parser may be off in the last digit."""
    if cells.name in NAMES:
        return cells.map(from_text)
    if cells.name in (*FLAGS, "feasible"):
        return cells.str.casefold() == "true"
    texts = cells.tolist()
    if all(map(str.isdigit, texts)):
        return pd.to_numeric(cells)
    try:
        return np.array([float(text or "nan") for text in texts])
    except ValueError:
        if cells.name in NUMBERS:
            raise
        return cells


def read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    advice = "Run the experiment again to rewrite it, or move it away."
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. {advice}") from None
    version = manifest.get("format", 1) if isinstance(manifest, dict) else None
    with suppress(AttributeError, LookupError, TypeError):
        if version in (1, FORMAT):
            return upgrade_manifest(manifest) if version == 1 else manifest
    raise InputError(f"{path} is not a manifest that this version of metabench can read. {advice}")


def side_table(results: Results, name: Path, needs: list[str], *, text: bool = False) -> pd.DataFrame:
    """Another table that metabench wrote in the experiment's folder. It has no rows if it is not there.

    With `text`, figures stay as they are written. Without, only the rows of the algorithms chosen are kept.
    """
    if name.name == "ecdf.csv" and not results.all_datasets:
        return pd.DataFrame(columns=needs)
    if results.folder is None or not (results.folder / name).is_file():
        return pd.DataFrame(columns=needs)
    path = results.folder / name
    names = {column: from_text for column in ("objective", "algorithm") if column in needs}
    try:
        if text:
            table = pd.read_csv(path, dtype=str, keep_default_na=False).fillna("").map(from_text)
        else:
            table = pd.read_csv(path, converters=names, keep_default_na=False, na_values=[""])
            table = table.astype(dict.fromkeys(table.columns.difference(list(names)), float))
        table[needs]  # raises if one is missing
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read {path} ({error}). Run the experiment again, or remove the file."
        ) from None
    for column in [] if text else names:
        table = table[table[column].isin(results.runs[column].unique())]
    return table.rename(columns=from_text)
