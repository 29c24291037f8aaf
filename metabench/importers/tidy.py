"""Write and read the tidy table, which has one row for each printed value.

A user can correct it by hand and audit it again.
"""

import re
from collections.abc import Iterable
from dataclasses import fields

import pandas as pd

from metabench.core.errors import InputError, unknown
from metabench.core.names import folded
from metabench.importers.printed_table import printed_text
from metabench.importers.vocabulary import measure_named
from metabench.records.observations import STATISTICS, Observation
from metabench.tables.cells import parts
from metabench.tables.grid import Grid
from metabench.tables.numerals import Mark

_ALWAYS = ("table", "objective", "dataset", "algorithm", "statistic", "printed")
_COLUMNS = [field.name for field in fields(Observation) if field.name not in ("box", "block", "function")]
_WHOLE = ("runs", "k", "decimals", "dimension", "page", "line")


def tidy_frame(entries: Iterable[Observation]) -> pd.DataFrame:
    """Return the tidy table of the given values.

    Columns that no value uses are left out, except those that a reviewer may want to fill in.
    """
    rows = []
    for entry in entries:
        cells = [getattr(entry, name) for name in _COLUMNS]
        rows.append(["" if field is None else str(field) for field in cells])
    frame = pd.DataFrame(rows, columns=list(_COLUMNS))
    kept = [name for name in _COLUMNS if name in (*_ALWAYS, "runs", "k", "scale") or any(frame[name])]
    return frame[kept]


def read_tidy(grid: Grid, mark: Mark) -> list[Observation]:
    """Return the values of a tidy table, or none if the grid holds another kind of table."""
    entries: list[Observation] = []
    header: list[str] = []
    for number, cells in grid.rows:
        given = {name: cell for name, cell in zip(header, cells, strict=False) if name in _COLUMNS and cell}
        if "printed" in given:
            entries.append(_read_row(given, number, mark))
        elif {"statistic", "printed"} <= set(map(folded, cells)):
            header = list(map(folded, cells))
    return entries


def _read_row(given: dict[str, str], number: int, mark: Mark) -> Observation:
    """Validate the cells of line `number`, given by column, and return the value that they describe."""
    entry = Observation(**dict.fromkeys(_ALWAYS, "") | given)  # type: ignore[arg-type]
    entry.statistic = folded(entry.statistic)
    entry.objective, entry.measure = measure_named(entry.objective), measure_named(entry.measure)
    if entry.statistic not in (*STATISTICS, "min", "max"):
        raise InputError(f"line {number}: {unknown('statistic', entry.statistic, STATISTICS)}")
    found = parts(entry.printed)
    text = printed_text(found[0], mark) if len(found) == 1 else None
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
