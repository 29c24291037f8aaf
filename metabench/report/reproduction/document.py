"""A paper's tables and figures in its own order, made from an experiment's results and its audit."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from metabench import papers
from metabench.core.files import safe_name
from metabench.core.phrases import capital, listing, one_line
from metabench.papers.layout import (
    Axis,
    CentroidTable,
    DatasetTable,
    Figure,
    Item,
    Layout,
    ParameterTable,
    ValueTable,
)
from metabench.records.file_names import AUDIT, CLAIMS, NOTES, REPRODUCTION
from metabench.records.results import Results
from metabench.report.drawing import Drawing
from metabench.report.reproduction import figures
from metabench.report.reproduction.centroid_tables import centroid_table
from metabench.report.reproduction.setup_tables import dataset_table, parameter_table
from metabench.report.reproduction.side_by_side import SideBySide
from metabench.report.reproduction.value_tables import as_printed, labelled, value_table
from metabench.report.table import TextTable

_CAVEATS = {"uses_labels": "The runs saw the true labels on", "stand_in": "Our data is a stand-in for"}
_HOW_TO_READ = (
    "Each table has our value above the printed one. Ours agrees if the printed value, allowing for its "
    "rounding, lies in the 99% interval of what another set of our runs could give. The printed values are "
    "also checked against one another, and a conflict says that one of them is wrong, not which or why. A "
    "summary is the printed best, worst, mean and spread of one algorithm on one problem."
)


@dataclass(frozen=True)
class Exhibit:
    """One table or figure of the paper."""

    heading: str
    """Such as `Table 3`."""
    name: str
    """The name of its files, without the suffix."""
    caption: str
    sentences: list[str]
    table: SideBySide | None = None
    drawing: Drawing | None = None
    """None for a table, and for a figure whose input is absent."""

    @property
    def stem(self) -> str:
        """The path of its files in the experiment's folder, without the suffix."""
        return f"{REPRODUCTION}/{self.name}"

    @property
    def side_by_side(self) -> TextTable | None:
        """The table as text, with the printed values."""
        return self.table.text_table(self.caption, with_printed=True) if self.table else None


@dataclass(frozen=True)
class Reproduction:
    """Everything that reproduction/README.md shows."""

    title: str
    paragraphs: list[str]
    exhibits: list[Exhibit]
    claims: list[dict[str, str]]
    not_drawn: ClassVar[str] = (
        "It is not drawn, because these results lack the runs, curves or data that it needs."
    )

    @property
    def drawings(self) -> dict[str, Drawing]:
        """The figures that can be drawn, by the paths of their files."""
        return {exhibit.stem: exhibit.drawing for exhibit in self.exhibits if exhibit.drawing}

    @property
    def undrawn(self) -> list[str]:
        """The paths of the figures whose input is absent."""
        return [exhibit.stem for exhibit in self.exhibits if not exhibit.table and not exhibit.drawing]


def _layout(paper: str, values: pd.DataFrame) -> Layout:
    """Return a built-in paper's layout, or else the one that follows from the printed tables."""
    if found := papers.load_layout(paper):
        return found
    tables = values[values["statistic"] != "centres"].groupby("table", sort=False)
    return Layout(items=[as_printed(rows, number) for number, rows in tables])


def _table(results: Results, item: Item, layout: Layout, values: pd.DataFrame) -> SideBySide | None:
    """Return one of the paper's tables, or None if the audit holds nothing of it."""
    if isinstance(item, DatasetTable):
        return dataset_table(results.manifest, item, layout)
    if isinstance(item, ParameterTable):
        return parameter_table(results.manifest, item, layout)
    own = values[values["table"] == item.number]
    if own.empty:
        return None
    if isinstance(item, CentroidTable):
        audited = next(own.itertuples())
        printed = papers.printed_centres(str(results.manifest.paper))[item.number, audited.dataset]
        return centroid_table(results, audited, printed, item)
    assert isinstance(item, ValueTable)
    return value_table(own, item, layout)


def _figure(results: Results, item: Figure, layout: Layout, values: pd.DataFrame) -> Exhibit:
    """Return one of the paper's figures, with the caveats of the runs that it shows."""
    chosen = figures.Selection(results, item, layout)
    sentences = [item.remark] if item.remark else []
    if absent := [chosen.name(dataset) for dataset in item.datasets if dataset not in chosen.datasets]:
        sentences.append(f"These results lack {listing(absent)}.")
    for column, words in _CAVEATS.items():
        flagged = set(results.runs["dataset"][results.runs[column]]) if column in results.runs else set()
        names = [chosen.name(dataset) for dataset in chosen.datasets if dataset in flagged]
        if len(names) == len(chosen.datasets) > 1:
            sentences.append(f"{words} every dataset here.")
        elif names:
            sentences.append(f"{words} {listing(names, 20)}.")
    drawing = figures.drawing(chosen, values)
    return Exhibit(f"Figure {item.number}", f"figure-{item.number}", item.caption, sentences, drawing=drawing)


def reproduction(results: Results) -> Reproduction | None:
    """Return the reproduction of the paper that these results were audited against, if there is one."""
    paper, audit = results.manifest.paper, results.audit.get(AUDIT, pd.DataFrame())
    if not paper or audit.empty:
        return None
    values = labelled(audit)
    layout, exhibits = _layout(paper, values), []
    for item in layout.items:
        if isinstance(item, Figure):
            exhibits.append(_figure(results, item, layout, values))
        elif (table := _table(results, item, layout, values)) and table.rows:
            heading = one_line(f"Table {item.number}") if item.number else capital(item.kind)
            name = safe_name(f"table-{item.number}") if item.number else item.kind
            exhibits.append(
                Exhibit(heading, name, one_line(item.caption), list(map(one_line, table.sentences)), table)
            )
    notes = results.audit[NOTES]
    opening = [" ".join(notes["text"][notes["topic"] == topic]) for topic in ("Paper", "Result")]
    paragraphs = [opening[0], layout.introduction, _HOW_TO_READ, opening[1]]
    title = papers.paper_title(paper)
    claims = results.audit[CLAIMS].to_dict("records")
    return Reproduction(one_line(title), [one_line(text) for text in paragraphs if text], exhibits, claims)


def on_screen(results: Results) -> SideBySide | None:
    """Return the printed values that `run` shows beside ours, on the datasets that were run."""
    layout = papers.load_layout(results.manifest.paper or "")
    if not layout or not (shown := layout.on_screen):
        return None
    values = labelled(results.audit[AUDIT])
    values = values[values["table"].isin(shown.tables) & (values["statistic"] == shown.statistic)]
    values = values[values["ours"].notna()]
    if values.empty:
        return None
    columns: list[Axis] = ["objective", "algorithm"] if values["objective"].nunique() > 1 else ["algorithm"]
    table = ValueTable(
        kind="values", caption=shown.title, rows={"dataset": "Dataset"}, columns=columns, names=shown.names
    )
    return value_table(values, table, layout)
