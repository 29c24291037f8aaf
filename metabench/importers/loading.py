"""Finding and reading results: an experiment's folder, or a table from any other program."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from metabench.analysis.directions import COST, GAIN
from metabench.core.errors import InputError, unknown
from metabench.core.files import LEDGER
from metabench.core.names import matches, name_key
from metabench.core.phrases import listing
from metabench.experiment.folder import read_results
from metabench.importers.layouts import is_place
from metabench.importers.roles import check_roles
from metabench.importers.runs_file import read_runs
from metabench.records.columns import CELL
from metabench.records.file_names import MANIFEST, RUNS
from metabench.records.results import Results
from metabench.tables.reader import Table, read_table

_TABLES = (".csv", ".tsv", ".xlsx")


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
        if source in (folder, folder / RUNS) and (folder / MANIFEST).exists():
            read[source] = read_results(folder, source)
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
            read[source] = Results(source.resolve().name, runs, folder=source, source=source)
        else:
            read[source] = Results(source.stem, runs, source=source)
    return [read[source] for source in sources]


def _take_directions(tables: dict[Path, Table]) -> dict[str, str]:
    """Take out a table that only says which indicators are maximised, as SAES's metrics.csv does."""
    for source, table in tables.items():
        if list(map(name_key, table.columns)) == ["metricname", "maximize"]:
            del tables[source]
            ways = {"true": GAIN, "false": COST}
            return {name: ways.get(way.casefold(), name) for name, way in table.cells.to_numpy()}
    return {}
