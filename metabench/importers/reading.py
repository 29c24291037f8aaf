"""Read other programs' files as results, or say what is unclear, with advice that has been tried."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from metabench.analysis.directions import BETTER
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.names import matches
from metabench.core.phrases import listing
from metabench.importers.blocks import find_tables
from metabench.importers.final_values import observe_series, observe_tables
from metabench.importers.layout import PLACES, Choices, Context, Unclear
from metabench.importers.named_formats import read_named, stated_directions
from metabench.importers.paper_tables import statistics_named
from metabench.importers.pooling import KEYS
from metabench.importers.runs import to_results, with_names
from metabench.importers.table import Table, stacked
from metabench.records.results import Results
from metabench.tables.documents import read_document
from metabench.tables.formats import read_bytes
from metabench.tables.grid import Grid

Columns = Mapping[str, str]


def read_files(
    files: Mapping[Path, Path], context: Context, measure: str, ours: Collection[str]
) -> list[Results]:
    """Read files, each with the path by which the user named it.

    `ours` are our own experiments' objectives.
    """
    stated: dict[str, str] = {}
    named, tables, empty = {}, [], []
    for file in files:
        if len(files) > 1 and (ways := stated_directions(file)):
            stated |= ways
        elif series := read_named(file):
            named[file] = series
        else:
            document = read_document(file, read_bytes(file))
            found = find_tables(file, document.grids)
            empty += [] if found else [file]
            if found and document.grids[0].page:  # a paper also lists its functions and parameters
                found = [table for table in found if "mean" in statistics_named(table)] or found
            tables += found
    if 2 * len(empty) >= len(files):
        raise _no_numbers(empty[0])
    tables = stacked(tables)

    def read(columns: Columns) -> list[Results]:
        parts = observe_tables(tables, context._replace(columns=columns))
        found = pd.concat([*parts, observe_series(named)] if named else parts, ignore_index=True)
        if empty:
            found["reading"] += f"\nSkipped, for lack of any rows of numbers: {listing(empty, 5)}."
        if stated:
            found[BETTER] = found["indicator"].map(stated).fillna(found[BETTER])
        return [
            _results(part, source, measure, ours, columns)
            for source, part in _parts(with_names(found), files)
        ]

    return _with_advice(read, context.columns, tables)


def read_grid(grid: Grid, name: Path, columns: Columns, measure: str) -> Results:
    """Read one table that is already in memory."""
    tables = find_tables(name, [grid])
    if not tables:
        raise _no_numbers(name)

    def read(columns: Columns) -> list[Results]:
        found = pd.concat(observe_tables(tables, Context(columns)), ignore_index=True)
        return [to_results(with_names(found), measure, (), columns)]

    return _with_advice(read, columns, tables)[0]


def _no_numbers(path: Path) -> InputError:
    """Return the error for a file in which no table was found."""
    return InputError(f"{path} has no rows of numbers. Check that it is the right file.")


def _with_advice(
    read: Callable[[Columns], list[Results]], columns: Columns, tables: list[Table]
) -> list[Results]:
    """Read tables with the user's `columns`. If they are unclear, refuse them with the choices that work."""
    headings = [name for table in tables for name in table.names]
    for text in columns.values():
        for word in [text] if matches(text, headings) else text.split("+"):
            if not matches(word, [*headings, *PLACES]):
                raise InputError(f"--columns names an {unknown('column', word, dict.fromkeys(headings))}")
    try:
        return read(columns)
    except Unclear as error:
        offers = list(_working(read, columns, error.choices, depth=1))
        advice = [Advice(f"\n If {condition}, give {{}}.", "columns", offer) for condition, offer in offers]
        if error.table is None:
            raise InputError(*error.parts, *advice) from None
        place = listing(dict.fromkeys(error.table.origins["path"]), 3)
        rows = f"\n Its first rows are:\n{error.table.first_rows()}"
        raise InputError(f"{place}:", *error.parts, rows, *advice) from None


def _working(
    read: Callable[[Columns], object], columns: Columns, choices: Choices, depth: int
) -> Iterator[tuple[str, Columns]]:
    """Yield the choices with which the tables can be read, answering up to `depth` further questions too."""
    for condition, choice in choices.items():
        both = {**columns, **choice}
        try:
            read(both)
        except Unclear as further:
            for more, offer in _working(read, both, further.choices, depth - 1) if depth else ():
                if offer.items() >= choice.items():
                    yield f"{condition} and {more}", offer
        except InputError:
            continue
        else:
            yield condition, both


def _parts(found: pd.DataFrame, files: Mapping[Path, Path]) -> Iterator[tuple[Path, pd.DataFrame]]:
    """Split observations by the paths that the user gave.

    Files of one layout stay together unless they overlap. If they are numbered, as in `results_10.csv`, or
    their layout is a guess, the overlap may mean anything. They then stay together, and it is asked about.
    """
    if len(files) == 1:
        yield next(iter(files.values())), found
        return
    given = found["path"].map(files)
    is_file, keys = given == found["path"], [*KEYS, "terms", "run"]
    for _, part in found.groupby(np.where(is_file, found["files"], given.astype(str)), sort=False):
        is_numbered = len({re.sub(r"\d+", "", str(path)) for path in part["path"].unique()}) == 1
        is_unclear = part["algorithm"].nunique() > 1 and (is_numbered or not part["is_stated"].all())
        are_rivals = is_file[part.index].all() and not is_unclear
        if are_rivals and part.drop_duplicates([*keys, "path"]).duplicated(keys).any():
            yield from part.groupby("path", sort=False)
        else:
            yield given[part.index[0]], part


def _results(
    found: pd.DataFrame, source: Path, measure: str, ours: Collection[str], columns: Columns
) -> Results:
    """Return the observations from one path as results, or raise an error that names the path."""
    try:
        results = to_results(found, measure, ours, columns)
    except InputError as error:
        if not str(error).startswith(str(source)):
            error.parts = (f"{source}:", *error.parts)
        raise
    return replace(results, name=source.resolve().name if source.is_dir() else source.stem, source=source)
