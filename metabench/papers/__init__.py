"""Load the built-in papers, each of which is a folder in this package.

A folder holds `paper.yaml` (see `audit.paper.About`) and the printed tables as `printed.*`, in any form that
the audit reads. It may also hold `layout.yaml` (see `layout.Layout`), printed centroids in `centres.csv`, and
`checks.py`, whose `check(audit)` is called after the general checks.
"""

import csv
import importlib
from pathlib import Path

from metabench.audit.evidence import algorithm_settings, dataset_settings
from metabench.audit.paper import About, Paper
from metabench.audit.printed_value import PrintedValue, to_audit
from metabench.core.groups import grouped
from metabench.experiment.config import Config
from metabench.experiment.config_reading import read_config
from metabench.experiment.paper_names import find_algorithm, find_dataset
from metabench.importers.printed import Stated, read_printed
from metabench.papers.layout import Layout
from metabench.records.observations import TESTS, Note
from metabench.tables.yamlfile import read_yaml


def built_in() -> dict[str, Path]:
    """Return the folder of each built-in paper, by the paper's name."""
    return {path.parent.name: path.parent for path in sorted(Path(__path__[0]).glob("*/paper.yaml"))}


def about(name: str) -> About:
    """Read a built-in paper's paper.yaml, and resolve its `config` to a name or path that `run` accepts."""
    folder = built_in()[name]
    found = About.model_validate(read_yaml(folder / "paper.yaml")[0])
    if (folder / found.config).is_file():
        found.config = str(folder / found.config)
    return found


def paper_title(name: str) -> str:
    """Return the few words by which a built-in paper is known, or else the name of the table's file."""
    return about(name).short if name in built_in() else name


def load_layout(name: str) -> Layout | None:
    """Read a built-in paper's layout.yaml. Returns None for any other paper, or if it has none."""
    folder = built_in().get(name)
    if folder is None or not (folder / "layout.yaml").is_file():
        return None
    return Layout.model_validate(read_yaml(folder / "layout.yaml")[0])


def printed_centres(name: str) -> dict[tuple[str, str], list[list[str]]]:
    """Return a built-in paper's centroids by table and dataset, as a row of coordinates for each."""
    rows = csv.DictReader((built_in()[name] / "centres.csv").read_text(encoding="utf-8").splitlines())
    tables = grouped(rows, lambda row: (row["table"], row["dataset"]))
    return {key: [row["coordinates"].split() for row in rows] for key, rows in tables.items()}


def load_paper(name: str) -> Paper:
    """Load a built-in paper with its printed values, its config and its own checks."""
    folder, described = built_in()[name], about(name)
    protocol, _ = read_config(described.config)
    (table,) = folder.glob("printed.*")
    observations, notes, _ = read_printed(table.read_bytes(), Path(name), Stated())
    entries = to_audit(observations)
    _apply_protocol(entries, protocol)
    for entry in entries:
        entry.line = None  # a line of our copy means nothing to a reader of the paper
        entry.assumed = entry.assumed or described.readings.get(entry.column or entry.quantity, "")
    for assumptions in (described.readings, described.inferred, described.unidentified):
        notes += [Note("Assumed", text) for text in assumptions.values()]
    checks = None
    if (folder / "checks.py").is_file():
        checks = importlib.import_module(f"{__name__}.{name}.checks").check
    return Paper(name, entries, notes, described, protocol, checks)


def _apply_protocol(entries: list[PrintedValue], protocol: Config) -> None:
    """Give each printed value the config's names, and the number of runs, k and scale that it states."""
    datasets, algorithms = dataset_settings(protocol), algorithm_settings(protocol)
    built_in_sets = {label: settings["name"] for label, settings in datasets.items()}
    objectives = [entry.label or entry.name for entry in protocol.objective]
    for entry in entries:
        entry.dataset = find_dataset(entry.dataset, built_in_sets) or entry.dataset
        entry.algorithm = find_algorithm(entry.algorithm, dict.fromkeys(algorithms, ())) or entry.algorithm
        entry.runs = entry.runs or protocol.runs
        if len(objectives) == 1 and entry.objective != objectives[0]:
            entry.objective, entry.measure = objectives[0], entry.quantity
        if entry.dataset in datasets and entry.statistic not in TESTS:
            k, entry.scale = (datasets[entry.dataset][name] for name in ("k", "scale"))
            entry.k = k if isinstance(k, int) else None
