"""The tidy table: one row for each printed figure. It can be corrected by hand and read again."""

import re
from collections.abc import Iterable

import pandas as pd

from metabench.audit.figure import STATISTICS, PrintedFigure
from metabench.audit.reading.entries import parts
from metabench.audit.reading.labels import measure_named
from metabench.audit.reading.sources import Sheet
from metabench.core.errors import InputError, unknown
from metabench.tables.numerals import Mark

PRINTED = "printed.csv"
_ALWAYS = ("table", "objective", "dataset", "algorithm", "statistic", "printed")
_COLUMNS = (
    *_ALWAYS,
    "measure",
    "runs",
    "k",
    "scale",
    "unit",
    "better",
    "decimals",
    "column",
    "assumed",
    "line",
)
_WHOLE = ("runs", "k", "decimals", "line")


def tidy_frame(figures: Iterable[PrintedFigure]) -> pd.DataFrame:
    """Columns that no figure uses are left out, except those that a reviewer may want to fill."""
    rows = [
        ["" if getattr(one, name) is None else str(getattr(one, name)) for name in _COLUMNS]
        for one in figures
    ]
    frame = pd.DataFrame(rows, columns=list(_COLUMNS))
    return frame[[name for name in _COLUMNS if name in (*_ALWAYS, "runs", "k", "scale") or any(frame[name])]]


def read_tidy(sheet: Sheet, mark: Mark) -> list[PrintedFigure] | None:
    """The figures of a tidy table, or None if this is a table of another kind."""
    headers = ([cell.casefold() for cell in line.cells] for line in sheet.lines[:5])
    start, header = next(
        ((i, row) for i, row in enumerate(headers) if {"statistic", "printed"} <= set(row)), (0, [])
    )
    if not header:
        return None
    figures = []
    for number, cells in sheet.lines[start + 1 :]:
        given = {name: cell for name, cell in zip(header, cells, strict=False) if name in _COLUMNS and cell}
        if "printed" not in given:
            continue
        figure = PrintedFigure(**dict.fromkeys(_ALWAYS, "") | given)  # type: ignore[arg-type]
        figure.statistic = figure.statistic.casefold()
        figure.objective, figure.measure = measure_named(figure.objective), measure_named(figure.measure)
        if figure.statistic not in (*STATISTICS, "min", "max"):
            raise InputError(f"line {number}: {unknown('statistic', figure.statistic, STATISTICS)}")
        found = parts(figure.printed)
        if len(found) != 1 or not (text := found[0].text(mark)):
            raise InputError(f"line {number}: '{figure.printed}' is not one figure.")
        if text.endswith("Rejected") != figure.statistic.endswith("_reject"):
            raise InputError(f"line {number}: '{figure.printed}' is no {figure.statistic}.")
        figure.printed = text
        for name in given.keys() & _WHOLE:
            if not re.fullmatch(r"\d{1,9}", given[name]) or (name in ("runs", "k") and not int(given[name])):
                raise InputError(f"line {number}: {name} must be a whole number from 1, not '{given[name]}'.")
            setattr(figure, name, int(given[name]))
        figures.append(figure)
    return figures
