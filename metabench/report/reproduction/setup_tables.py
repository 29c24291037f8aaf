"""The tables of a paper's datasets and parameters, as we ran them."""

from typing import Any

from metabench.audit.printed_value import REPRODUCED
from metabench.core.phrases import listing
from metabench.data.catalogue import CATALOGUE
from metabench.papers.layout import DatasetTable, Layout, ParameterTable
from metabench.records.manifest import Manifest
from metabench.records.tasks import DataInfo
from metabench.report.reproduction.side_by_side import DIFFERS, Cell, SideBySide

_SCALES = {"minmax": "scaled to 0-1", "zscore": "standardised", "uint16": "scaled to 0-65535"}


def _cell(ours: Any, printed: str = "") -> Cell:
    """Return the cell of a size or a setting, which is marked only if it is not the printed one."""
    shown = "" if ours is None else f"{ours:g}" if isinstance(ours, float) else str(ours)
    if not (printed and shown):
        return Cell(shown, shown, printed)
    if isinstance(ours, int | float) and ours == float(printed):
        return Cell(shown, shown, printed, verdict=REPRODUCED)
    return Cell(shown, shown, printed, DIFFERS, verdict=DIFFERS)


def _sentences(rows: list[tuple[list[str], list[Cell]]], what: str, remark: str) -> list[str]:
    """Say in which rows we depart from the printed sizes or settings."""
    sentences = []
    if any(cell.verdict for _, cells in rows for cell in cells):
        differing = [labels[0] for labels, cells in rows if any(cell.comparison for cell in cells)]
        exceptions = f", except for {listing(differing, 20)}" if differing else ""
        sentences.append(f"Our {what} are the printed ones{exceptions}.")
    return [*sentences, remark] if remark else sentences


def _preparation(data: DataInfo, manifest: Manifest) -> str:
    """Say in a few words how a dataset was changed before it was clustered."""
    changes = []
    if any(task.stand_in for task in manifest.tasks if task.dataset == data.name):
        changes.append("our stand-in")
    if data.missing is not None:
        changes.append(f"missing values: {_cell(data.missing).shown}")
    if data.scale != "none":
        changes.append(_SCALES.get(data.scale, data.scale))
    if data.entry.get("label_as_feature"):
        changes.append("label as a feature")
    return ", ".join(changes) or "none"


def dataset_table(manifest: Manifest, table: DatasetTable, layout: Layout) -> SideBySide:
    """Return the table of the datasets' sizes, with the number of clusters and the preparation."""
    rows = []
    for name in table.printed or manifest.dataset:
        printed = table.printed.get(name, [""] * 3)
        ours: list[Any] = [None] * 5
        if data := manifest.dataset.get(name):
            classes = CATALOGUE[data.built_in].classes if data.built_in else None
            k = f"2 to {data.k_max}" if data.k == "auto" else data.k
            ours = [data.rows, len(data.features), classes, k, _preparation(data, manifest)]
        rows.append(([layout.name(name, table)], list(map(_cell, ours, [*printed, "", ""]))))
    first, *headings = table.headings
    sentences = _sentences(rows, "sizes", table.remark)
    return SideBySide(table.caption, [first], [*headings, "Clusters", "Preparation"], rows, sentences)


def _settings(manifest: Manifest, label: str) -> dict[str, Any]:
    """Return an algorithm's population, budget, runs and parameters."""
    populations = {cell.population for cell in manifest.cells if cell.algorithm == label and cell.population}
    population = (
        f"{min(populations)} to {max(populations)}"
        if len(populations) > 1
        else max(populations, default=None)
    )
    budget = {
        name: manifest.config[name] for name in ("iterations", "evaluations") if manifest.config.get(name)
    }
    return {"population": population, **budget, "runs": manifest.runs, **manifest.algorithm[label].params}


def parameter_table(manifest: Manifest, table: ParameterTable, layout: Layout) -> SideBySide:
    """Return the table of every setting, with a column for each algorithm. The paper's come first."""
    ours = {label: _settings(manifest, label) for label in manifest.algorithm}
    labels = list(dict.fromkeys([*table.printed, *ours]))
    rows = []
    for name in dict.fromkeys(
        name for settings in (*table.printed.values(), *ours.values()) for name in settings
    ):
        cells = []
        for label in labels:
            printed = table.printed.get(label, {}).get(name, "")
            cells.append(
                _cell(
                    ours[label].get(name, "unused" if printed else None) if label in ours else None, printed
                )
            )
        rows.append(([table.names.get(name, name)], cells))
    headings = [layout.name(label) for label in labels]
    return SideBySide(
        table.caption, ["Parameter"], headings, rows, _sentences(rows, "settings", table.remark)
    )
