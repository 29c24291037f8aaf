"""The tables of an experiment's setup: the algorithms' parameters, and the datasets."""

from typing import Any

from metabench.core.files import without_paths
from metabench.core.phrases import one_line
from metabench.records.manifest import AlgorithmInfo
from metabench.records.tasks import DataInfo
from metabench.report.table import Entry, TextTable
from metabench.report.view import View


def families(view: View) -> dict[str, list[AlgorithmInfo]]:
    """Return the algorithms by title, with the variants of a sweep together under its title."""
    found: dict[str, list[AlgorithmInfo]] = {}
    for label, about in view.about.items():
        found.setdefault(view.family(label), []).append(about)
    return found


def _setting(value: Any) -> str:
    """Write a parameter's value as a paper would."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        value = float(f"{value:.6g}")  # as a tuned one has 17 digits
    return "automatic" if value is None else str(value).removesuffix(".0")


def _settings_of(view: View, about: AlgorithmInfo) -> dict[str, str]:
    """Return an algorithm's parameters as text, and its population unless that is the usual one."""
    cells = [cell for cell in view.manifest.cells if cell.algorithm == about.label]
    sizes = sorted({cell.population for cell in cells if cell.population})
    settings = {}
    if sizes and sizes != [view.manifest.config.get("population")]:
        settings["population"] = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else str(sizes[0])
    return settings | {name: _setting(value) for name, value in about.params.items()} | about.rules


def _parameters(view: View, variants: list[AlgorithmInfo]) -> str:
    """Describe the parameters of one algorithm or sweep. An ablation has only those that set it apart."""
    values: dict[str, dict[str, None]] = {}
    for about in variants:
        for name, value in _settings_of(view, about).items():
            values.setdefault(name, {})[value] = None
    settings, opening = {name: " / ".join(taken) for name, taken in values.items()}, ""
    if parent := view.about.get(variants[0].parent or ""):
        inherited = _settings_of(view, parent)
        settings = {name: value for name, value in settings.items() if inherited.get(name) != value}
        opening = f"as {view.algorithm(parent.label)}" + (", but " if settings else "")
    text = opening + ", ".join(f"{name} = {value}" for name, value in settings.items())
    unset = "the library's defaults" if variants[0].library else "none" if variants[0].name else "not known"
    return one_line(without_paths(text)) or unset


def _settings(view: View) -> TextTable:
    rows = [[Entry(title), Entry(_parameters(view, variants))] for title, variants in families(view).items()]
    has_dimension = any("D" in rule for about in view.about.values() for rule in about.rules.values())
    notes = ["D is the number of variables in a solution."] if has_dimension else []
    return TextTable(
        "parameters", "The algorithms' parameters", ["Algorithm", "Parameters"], [rows], 2, notes
    )


def used_datasets(parts: list[View]) -> list[DataInfo]:
    """Return the datasets that were clustered."""
    used = {name for view in parts for name in view.datasets}
    return [data for data in parts[0].manifest.datasets if data.name in used and not data.thresholds]


def _dataset_table(parts: list[View]) -> TextTable | None:
    """Return the table of the datasets' sizes, or None if no problem has data."""
    rows = []
    for data in used_datasets(parts):
        view = next(view for view in parts if data.name in view.datasets)
        k = f"found, up to {data.k_max}" if data.k_max else data.k
        sizes = [data.rows, len(data.features), k]
        rows.append([Entry(view.dataset(data.name)), *(Entry(str(size or "")) for size in sizes)])
    notes = list(dict.fromkeys(line for view in parts for line in view.caveats()))
    header = ["Dataset", "Points", "Features", "Clusters"]
    return TextTable("datasets", "The datasets", header, [rows], notes=notes) if rows else None


def setup_tables(parts: list[View]) -> list[TextTable]:
    """Return the tables of parameters and datasets, as far as the manifest has them."""
    tables = [_settings(parts[0]) if parts[0].manifest.algorithms else None, _dataset_table(parts)]
    return [table for table in tables if table]
