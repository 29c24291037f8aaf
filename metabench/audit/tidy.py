"""Write and read the tidy table, which has one row for each printed value.

A user can correct it by hand and audit it again.
"""

import re
from collections.abc import Iterable

import pandas as pd

from metabench.audit.printed_value import STATISTICS, PrintedValue
from metabench.audit.reading.entries import parts
from metabench.audit.reading.labels import measure_named
from metabench.audit.reading.sources import Line, Sheet
from metabench.core.errors import InputError, unknown
from metabench.core.names import folded
from metabench.tables.numerals import Mark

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


def tidy_frame(entries: Iterable[PrintedValue]) -> pd.DataFrame:
    """Return the tidy table of the given values.

    Columns that no value uses are left out, except those that a reviewer may want to fill in.
    """
    rows = []
    for entry in entries:
        fields = [getattr(entry, name) for name in _COLUMNS]
        rows.append(["" if field is None else str(field) for field in fields])
    frame = pd.DataFrame(rows, columns=list(_COLUMNS))
    kept = [name for name in _COLUMNS if name in (*_ALWAYS, "runs", "k", "scale") or any(frame[name])]
    return frame[kept]


def read_tidy(sheet: Sheet, mark: Mark) -> list[PrintedValue] | None:
    """Return the values of a tidy table, or None if the sheet holds another kind of table."""
    for position, line in enumerate(sheet.lines[:5]):
        header = [folded(cell) for cell in line.cells]
        if "statistic" in header and "printed" in header:
            return _read_rows(header, sheet.lines[position + 1 :], mark)
    return None


def _read_rows(header: list[str], lines: list[Line], mark: Mark) -> list[PrintedValue]:
    """Read the lines under a tidy table's header, skipping those without a printed value."""
    entries = []
    for number, cells in lines:
        given = {name: cell for name, cell in zip(header, cells, strict=False) if name in _COLUMNS and cell}
        if "printed" in given:
            entries.append(_read_row(given, number, mark))
    return entries


def _read_row(given: dict[str, str], number: int, mark: Mark) -> PrintedValue:
    """Validate the cells of line `number`, given by column, and return the value that they describe."""
    entry = PrintedValue(**dict.fromkeys(_ALWAYS, "") | given)  # type: ignore[arg-type]
    entry.statistic = folded(entry.statistic)
    entry.objective, entry.measure = measure_named(entry.objective), measure_named(entry.measure)
    if entry.statistic not in (*STATISTICS, "min", "max"):
        raise InputError(f"line {number}: {unknown('statistic', entry.statistic, STATISTICS)}")
    found = parts(entry.printed)
    text = found[0].text(mark) if len(found) == 1 else None
    if not text:
        raise InputError(f"line {number}: '{entry.printed}' is not a single value.")
    is_decision, needs_decision = text.endswith("Rejected"), entry.statistic.endswith("_reject")
    if is_decision != needs_decision:
        raise InputError(f"line {number}: '{entry.printed}' is not a valid value of {entry.statistic}.")
    entry.printed = text
    for name in given.keys() & _WHOLE:
        least = 1 if name in ("runs", "k") else 0
        if not re.fullmatch(r"\d{1,9}", given[name]) or int(given[name]) < least:
            raise InputError(
                f"line {number}: {name} must be a whole number of at least {least}, not '{given[name]}'."
            )
        setattr(entry, name, int(given[name]))
    return entry
