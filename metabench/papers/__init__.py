"""The built-in papers. Each is a folder here, found by listing them.

A folder holds `paper.yaml` (see `audit.paper.About`), the printed tables as `printed.*` in any form that the
audit reads, and perhaps `checks.py`, whose `check(audit)` is called after the general checks.
"""

import importlib
from pathlib import Path

from metabench.audit.evidence import algorithm_settings, dataset_settings
from metabench.audit.figure import TESTS, Note, PrintedFigure
from metabench.audit.names import find_algorithm, find_dataset
from metabench.audit.paper import About, Paper
from metabench.audit.printed import Stated, read_printed
from metabench.experiment.config import Config
from metabench.experiment.config_reading import read_config
from metabench.tables.yamlfile import read_yaml


def built_in() -> dict[str, Path]:
    """Each paper's folder, by its name."""
    return {path.parent.name: path.parent for path in sorted(Path(__path__[0]).glob("*/paper.yaml"))}


def about(name: str) -> About:
    """Its `config` is one that `run` takes."""
    folder = built_in()[name]
    found = About.model_validate(read_yaml(folder / "paper.yaml")[0])
    if (folder / found.config).is_file():
        found.config = str(folder / found.config)
    return found


def load_paper(name: str) -> Paper:
    folder, described = built_in()[name], about(name)
    protocol, _ = read_config(described.config)
    (table,) = folder.glob("printed.*")
    figures, notes = read_printed(table.read_bytes(), name, Stated())
    _under_protocol(figures, protocol)
    for figure in figures:
        figure.line = None
        figure.assumed = figure.assumed or described.readings.get(figure.column or figure.quantity, "")
    for assumptions in (described.readings, described.inferred, described.unidentified):
        notes += [Note("Assumed", text) for text in assumptions.values()]
    checks = None
    if (folder / "checks.py").is_file():
        checks = importlib.import_module(f"{__name__}.{name}.checks").check
    return Paper(name, figures, notes, described, protocol, checks)


def _under_protocol(figures: list[PrintedFigure], protocol: Config) -> None:
    """Give each figure the config's names, and the number of runs, k and scale that the config states."""
    datasets, algorithms = dataset_settings(protocol), algorithm_settings(protocol)
    built_in_sets = {label: settings["name"] for label, settings in datasets.items()}
    objectives = [entry.label or entry.name for entry in protocol.objective]
    for figure in figures:
        figure.dataset = find_dataset(figure.dataset, built_in_sets) or figure.dataset
        figure.algorithm = find_algorithm(figure.algorithm, dict.fromkeys(algorithms, ())) or figure.algorithm
        figure.runs = figure.runs or protocol.runs
        if len(objectives) == 1 and figure.objective != objectives[0]:
            figure.objective, figure.measure = objectives[0], figure.quantity
        if figure.dataset in datasets and figure.statistic not in TESTS:
            k, figure.scale = (datasets[figure.dataset][name] for name in ("k", "scale"))
            figure.k = k if isinstance(k, int) else None
