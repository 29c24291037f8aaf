"""Read a file of printed tables, and report what was read, ignored and assumed."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from metabench.core.errors import InputError, unknown
from metabench.core.groups import grouped
from metabench.core.names import plain_name
from metabench.core.phrases import counted, listed, with_noun
from metabench.data.spec import Scale
from metabench.functions.suites import SUITES
from metabench.importers.blocks import find_tables
from metabench.importers.captions import Caption, caption_of, suits_values
from metabench.importers.functions import identify_functions
from metabench.importers.layout import Context
from metabench.importers.paper_tables import (
    captioned_tables,
    chosen,
    is_paper,
    may_hold_results,
    record,
    runs_from_text,
    statistics_named,
)
from metabench.importers.printed_table import Reading, read_table
from metabench.importers.table import Table, stacked
from metabench.importers.tidy import read_tidy
from metabench.importers.vocabulary import ERROR_VALUE, measure_named
from metabench.records.measures import KINDS, UNKNOWN, kind_of
from metabench.records.observations import LEVELS, Note, Observation, TableStatus
from metabench.tables.documents import is_pdf, read_document
from metabench.tables.grid import Grid
from metabench.tables.numerals import Mark

MAX_BYTES = 2_000_000
MAX_PDF_BYTES = 100_000_000
MAX_VALUES = 50_000
SCALES = get_args(Scale)
_LAYOUT = (
    "A table needs headers or row labels that name its datasets, algorithms and statistics "
    "(best, worst, mean, std). In text from a PDF, each row must be on one line and end in a number. "
    "Tabs or two spaces between the headers keep their words together."
)


class Stated(NamedTuple):
    """The settings that the user gives for a table, taken from its caption or the paper's text."""

    runs: int | None = None
    objective: str | None = None
    k: int | None = None
    scale: str | None = None
    decimal: str | None = None
    columns: Mapping[str, str] | None = None
    suite: str | None = None
    tables: Collection[str] | None = None
    """The numbers of the only tables to read."""


class Printed(NamedTuple):
    """The values in a file, with notes on how they were read."""

    values: list[Observation]
    notes: list[Note]
    tables: list[TableStatus]
    """What became of each table, if the file is a whole paper."""


def read_printed(content: bytes, path: Path, stated: Stated) -> Printed:
    """Read a file of tables, or a whole paper."""
    limit = MAX_PDF_BYTES if is_pdf(content) else MAX_BYTES
    if len(content) > limit:
        raise InputError(f"{path} has over {limit:,} bytes, the limit. Give only the tables to be checked.")
    if stated.decimal and stated.decimal.lower() not in get_args(Mark):
        raise InputError(unknown("decimal mark", stated.decimal, get_args(Mark)))
    if stated.suite and stated.suite not in SUITES:
        raise InputError(f"--suite names an {unknown('suite', stated.suite, SUITES)}")
    given: Mark | None = (
        None if not stated.decimal else "comma" if stated.decimal.lower() == "comma" else "point"
    )
    document = read_document(path, content, as_shown=True)
    statuses: dict[str, TableStatus] = {}
    if is_paper(document):
        tables, statuses = captioned_tables(path, document, given)
        if not statuses:
            raise InputError(f"{path} has prose, and no table under a caption such as 'Table 3.'")
    else:
        tables = stacked(find_tables(path, document.grids, given))
    try:
        if stated.tables:
            wanted = chosen(stated.tables, statuses or {caption_of(table).table for table in tables} - {""})
            tables = [table for table in tables if caption_of(table).table in wanted]
            statuses = {number: status for number, status in statuses.items() if number in wanted}
        whole = (
            _read_paper(tables, statuses, stated)
            if statuses
            else _read_all(document.grids, tables, path.stem, stated)
        )
        if len(whole.values) > MAX_VALUES:
            raise InputError(
                f"it has {len(whole.values):,} values, and the limit is {MAX_VALUES:,}. Choose some with "
                "--tables."
            )
        _from_user(whole, stated)
    except InputError as error:
        raise error.at(str(path)) from None
    _name_the_ends(whole)
    identify_functions(whole.values)
    on_runs = runs_from_text(whole.values, document.prose) if statuses else []
    notes = [Note("Read", _describe(whole.values, document.form))] if whole.values else []
    notes += [Note("Read", layout) for layout in whole.layouts if len(whole.layouts) == 1]
    notes.append(Note("Ignored", f"{listed(whole.ignored, 30)}." if whole.ignored else "Nothing."))
    notes += [Note("Assumed", text) for text in dict.fromkeys(whole.assumed)]
    return Printed(whole.values, notes + on_runs, list(statuses.values()))


def _read_one(table: Table, caption: Caption, stated: Stated) -> Reading:
    """Return the values of one table, with what its caption adds."""
    reading = read_table(table, caption, Context(stated.columns or {}, is_printed=True))
    _from_caption(reading, caption, stated)
    _without_false_acronyms(reading)
    return reading


def _without_false_acronyms(reading: Reading) -> None:
    """Leave out the values under an acronym such as RI if none of them suits the measure that we call so."""
    levels = [entry for entry in reading.values if entry.statistic in LEVELS and len(entry.quantity) <= 2]
    for measure, entries in grouped(levels, lambda entry: entry.quantity).items():
        kind = kind_of(measure)
        if len(entries) > 2 and all(float(entry.printed) > 100 * kind.high for entry in entries):
            reading.values = [entry for entry in reading.values if entry.quantity != measure]
            reading.ignored.append(f"'{measure.upper()}', whose values are too large for {kind.phrase}")


def _read_paper(tables: list[Table], statuses: dict[str, TableStatus], stated: Stated) -> Reading:
    """Read each table of a paper, and record in `statuses` what became of it."""
    whole, ignored, assumed = Reading(), [], []
    for table in tables:
        caption = caption_of(table)
        try:
            reading = _read_one(table, caption, stated) if may_hold_results(table) else Reading()
            if reading.doubts:
                raise reading.doubts[0]
            if not reading.values and (reading.layouts or {"mean", "std"} <= statistics_named(table)):
                raise InputError("it is unclear which of its values belong together.")
        except InputError as error:
            record(statuses, caption.table, 0, error)
            continue
        record(statuses, caption.table, len(reading.values), None)
        if reading.values:
            _add(whole, reading, "", renumber=True)
            ignored += [(text, caption.table) for text in reading.ignored]
            assumed += [(text.removesuffix("."), caption.table) for text in reading.assumed]
    whole.ignored = _with_tables(ignored)
    whole.assumed = [f"{text}." for text in _with_tables(assumed)]
    return whole


def _with_tables(notes: list[tuple[str, str]]) -> list[str]:
    """Return each distinct note, followed by the numbers of the tables that it is paired with."""
    found = []
    for text, same in grouped(notes, lambda note: note[0]).items():
        tables = with_noun("Table", (number for _, number in same))
        found.append(f"{text} ({tables})")
    return found


def _read_all(grids: list[Grid], tables: list[Table], name: str, stated: Stated) -> Reading:
    """Read a tidy table, or else each of the tables. One that is unclear is skipped and listed."""
    whole, unclear = Reading(), []
    for grid in grids:
        _add(whole, Reading(read_tidy(grid, tables[0].mark if tables else "point")), name, renumber=False)
    for table in [] if whole.values else tables:
        caption = caption_of(table)
        title = (
            f"Table {caption.table}"
            if caption.table
            else f"the values from line {table.origins['line'][0]} on"
        )
        try:
            reading = _read_one(table, caption, stated)
        except InputError as error:
            unclear.append(error)
            whole.ignored.append(f"{title} ({error})")
            continue
        if not reading.values and (caption.table or len(table.cells) > 1):
            reading = Reading(ignored=reading.ignored[:3] or [f"{title}, whose headers were not understood"])
        _add(whole, reading, name, renumber=True)
    if not whole.values:
        why = f" Left out: {listed(whole.ignored, 4)}." if whole.ignored else ""
        raise (
            unclear[0]
            if len(unclear) == len(tables) > 0
            else InputError(f"it holds no values to check.{why} {_LAYOUT}")
        )
    return whole


def _add(whole: Reading, reading: Reading, name: str, *, renumber: bool) -> None:
    """Add the values and notes of one table to those of the whole file.

    With `renumber`, a second table with the same labels gets another name, so that values from two tables
    never form one summary.
    """
    taken = {(entry.table, *entry.summary_key) for entry in whole.values}
    titles = [entry.table or name for entry in reading.values]
    suffix, count = "", 1
    while renumber and any(
        (title + suffix, *entry.summary_key) in taken
        for title, entry in zip(titles, reading.values, strict=True)
    ):
        count += 1
        suffix = f" ({count})"
    for title, entry in zip(titles, reading.values, strict=True):
        entry.table = title + suffix
    whole.values += reading.values
    whole.layouts += reading.layouts
    whole.ignored += reading.ignored
    whole.assumed += reading.assumed


def _from_caption(reading: Reading, caption: Caption, stated: Stated) -> None:
    """Fill in the measure, runs and k that a table's labels omit, from the user's options or the caption.

    A caption may mention a measure in passing, so it is used only if the values suit that measure.
    """
    unnamed = [entry for entry in reading.values if not entry.objective]
    values = [float(entry.printed) for entry in unnamed if entry.statistic in LEVELS]
    is_plausible = suits_values(caption.measure, values) and not _runs_the_other_way(caption.measure, unnamed)
    if not stated.objective and caption.measure in KINDS and is_plausible:
        assumption = f"The values are taken to be {caption.measure}, which the caption mentions."
        reading.assumed.append(f"{assumption} {KINDS[caption.measure].caveat}".strip())
        for entry in unnamed:
            entry.objective = caption.measure
    elif not stated.objective and caption.names_errors:
        for entry in unnamed:
            entry.objective = ERROR_VALUE
    for entry in reading.values:
        entry.runs = entry.runs or stated.runs or caption.runs
        entry.k = entry.k or stated.k or caption.k


def _runs_the_other_way(measure: str, entries: list[Observation]) -> bool:
    """Return whether a table's best values lie on the wrong side of its worst for a measure."""
    best, worst = (
        [float(one.printed) for one in entries if one.statistic == name] for name in ("best", "worst")
    )
    maximise = kind_of(measure).maximise
    return len(best) == len(worst) > 1 and maximise is not None and (sum(best) < sum(worst)) == maximise


def _from_user(whole: Reading, stated: Stated) -> None:
    """Apply the user's options to the values for which the table has no such column.

    The objective is an exception: it also replaces the name of a table's only measure.
    """
    objective = measure_named(stated.objective or "")
    if objective and kind_of(objective) is UNKNOWN:
        raise InputError(unknown("objective", objective, KINDS))
    named = {entry.objective for entry in whole.values}
    if objective and len(named) == 1 and not named <= {"", objective}:
        whole.assumed.append(f"What the table calls {listed(named)} is {objective}.")
    for entry in whole.values:
        if objective and (not entry.objective or len(named) == 1):
            entry.objective = objective
        entry.runs, entry.k = entry.runs or stated.runs, entry.k or stated.k
        entry.suite = entry.suite or stated.suite or ""
        scale = plain_name(entry.scale or stated.scale or "")
        entry.scale = "none" if scale == "raw" else scale
        if entry.scale not in ("", *SCALES):
            raise InputError(unknown("scale", entry.scale, SCALES))
    for name in ("runs", "k"):
        own = {getattr(entry, name) for entry in whole.values} - {getattr(stated, name)}
        if getattr(stated, name) and own:
            whole.assumed.append(
                f"Where the table gives {name} itself ({listed(sorted(own))}), that is used."
            )


def _name_the_ends(whole: Reading) -> None:
    """Rename Min and Max to best and worst, according to the direction of the measure.

    Beside a Best or a Worst they could be either extreme, so there they are left out.
    """
    has_ends = {(one.table, *one.summary_key) for one in whole.values if one.statistic in ("best", "worst")}
    kept = []
    for entry in whole.values:
        if entry.statistic in ("min", "max"):
            if (entry.table, *entry.summary_key) in has_ends:
                whole.ignored.append(f"'{entry.statistic}', which beside best or worst could be either one")
                continue
            entry.better = "higher" if kind_of(entry.quantity).maximise else "lower"
            best_end = "max" if kind_of(entry.quantity).maximise else "min"
            entry.statistic = "best" if entry.statistic == best_end else "worst"
        kept.append(entry)
    whole.values = kept


def _describe(entries: list[Observation], form: str) -> str:
    """Return sentences that count the values read and list their tables, datasets and other labels."""
    found = [
        f"{counted(len(entries), 'value')} from {form}: {listed((one.statistic for one in entries), 12)}."
    ]
    for title, names in (
        ("Tables", [one.table for one in entries] if len({one.table for one in entries}) > 1 else []),
        ("Datasets", [one.dataset for one in entries]),
        ("Algorithms", [one.algorithm for one in entries]),
        ("Measures", [one.quantity for one in entries]),
        ("Runs", [one.runs for one in entries]),
        ("k", [one.k for one in entries]),
    ):
        if any(names):
            found.append(f"{title}: {listed(filter(None, names))}.")
    return " ".join(found)
