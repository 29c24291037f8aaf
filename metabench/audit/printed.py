"""Read a file of printed tables, and report what was read, ignored and assumed."""

from collections import Counter
from typing import NamedTuple, get_args

from metabench.audit.kinds import KINDS, UNKNOWN, kind_of
from metabench.audit.names import plain_name
from metabench.audit.printed_value import LEVELS, Note, PrintedValue, listed
from metabench.audit.reading.captions import Caption, read_caption
from metabench.audit.reading.entries import parts
from metabench.audit.reading.grids import grids
from metabench.audit.reading.labels import measure_named
from metabench.audit.reading.sources import Sheet, sheets
from metabench.audit.reading.values import Reading, read_grid
from metabench.audit.tidy import read_tidy
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.phrases import counted
from metabench.data.spec import Scale
from metabench.tables.numerals import JOIN, Mark, proven_marks

MAX_VALUES = 20_000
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


def read_printed(content: bytes, name: str, stated: Stated) -> tuple[list[PrintedValue], list[Note]]:
    """Return the values in a file of tables, and notes on how they were read.

    `name` is given to tables without a number. An InputError does not name the file; the caller adds that.
    """
    form, found = sheets(content)
    mark = _decimal_mark(found, stated.decimal)
    whole = Reading()
    unclear: list[InputError] = []
    for sheet in found:
        if (tidy := read_tidy(sheet, mark)) is not None:
            _add(whole, Reading(tidy), name, renumber=False)
            continue
        for grid in grids(sheet):
            caption = read_caption(grid.caption)
            start = f"the values from line {grid.body[0].number} on" if grid.body else "some lines"
            title = f"Table {caption.table}" if caption.table else start
            try:
                reading = read_grid(grid, caption, mark) if grid.body else Reading()
            except InputError as error:
                unclear.append(error)
                whole.ignored.append(f"{title} ({error})")
                continue
            if not reading.printed_values and (caption.table or grid.body[1:]):
                reading = Reading(
                    ignored=reading.ignored[:3] or [f"{title}, whose headers were not understood"]
                )
            _from_caption(reading, caption, stated)
            _add(whole, reading, name, renumber=True)
    if not whole.printed_values:
        why = f" Left out: {listed(whole.ignored, 4)}." if whole.ignored else ""
        if unclear:
            raise unclear[0]
        raise InputError(f"it holds no values to check.{why} {_LAYOUT}")
    if len(whole.printed_values) > MAX_VALUES:
        raise InputError(f"it has {len(whole.printed_values):,} values, and the limit is {MAX_VALUES:,}.")
    _from_user(whole, stated)
    _name_the_ends(whole)
    notes = [Note("Read", _describe(whole.printed_values, form))]
    notes.append(Note("Ignored", f"{listed(whole.ignored, 30)}." if whole.ignored else "Nothing."))
    return whole.printed_values, notes + [Note("Assumed", text) for text in dict.fromkeys(whole.assumed)]


def _decimal_mark(found: list[Sheet], given: str | None) -> Mark:
    """Return the decimal mark that the user gave, or else the one that most of the numbers imply."""
    if given:
        if given.lower() not in get_args(Mark):
            raise InputError(unknown("decimal mark", given, get_args(Mark)))
        return "comma" if given.lower() == "comma" else "point"
    numbers = [part for sheet in found for line in sheet.lines for cell in line.cells for part in parts(cell)]
    spelled = Counter(part.digits + ("e0" if part.exponent else "") for part in numbers)
    votes = Counter[Mark]()
    for text, count in spelled.items():
        votes.update(dict.fromkeys(proven_marks([text.replace(JOIN, "")]), count))
    if votes:
        return votes.most_common(1)[0][0]
    if either := next((text for text in spelled if "," in text), None):
        raise InputError(
            f"{either} may be a fraction or thousands.",
            Advice("For a fraction, give {}.", "decimal", "comma"),
            Advice("For thousands, give {}.", "decimal", "point"),
        )
    return "point"


def _add(whole: Reading, reading: Reading, name: str, *, renumber: bool) -> None:
    """Add the values and notes of one table to those of the whole file.

    With `renumber`, a second table with the same labels gets another name, so that values from two tables
    never form one summary.
    """
    taken = {(entry.table, *entry.summary_key) for entry in whole.printed_values}
    titles = [entry.table or name for entry in reading.printed_values]
    suffix, count = "", 1
    while renumber and any(
        (title + suffix, *entry.summary_key) in taken
        for title, entry in zip(titles, reading.printed_values, strict=True)
    ):
        count += 1
        suffix = f" ({count})"
    for title, entry in zip(titles, reading.printed_values, strict=True):
        entry.table = title + suffix
    whole.printed_values += reading.printed_values
    whole.ignored += reading.ignored
    whole.assumed += reading.assumed


def _from_caption(reading: Reading, caption: Caption, stated: Stated) -> None:
    """Fill in the measure, runs and k that a table's labels omit, from the user's options or the caption.

    A caption may mention a measure in passing, so it is used only if the values are in that measure's range.
    """
    unnamed = [entry for entry in reading.printed_values if not entry.objective]
    kind = kind_of(caption.measure)
    values = [float(entry.printed) for entry in unnamed if entry.statistic in LEVELS]
    low, high = min(kind.low, kind.low * 100), kind.high * 100  # The values may be percentages.
    outside = [value for value in values if value < low or value > high]
    mostly_in_range = bool(values) and len(outside) <= max(len(values) // 10, 1)
    if caption.measure and not stated.objective and mostly_in_range:
        reading.assumed.append(f"The values are taken to be {caption.measure}, which the caption mentions.")
        for entry in unnamed:
            entry.objective = caption.measure
    for entry in reading.printed_values:
        entry.runs = entry.runs or stated.runs or caption.runs
        entry.k = entry.k or stated.k or caption.k


def _from_user(whole: Reading, stated: Stated) -> None:
    """Apply the user's options to the values for which the table has no such column.

    The objective is an exception: it also replaces the name of a table's only measure.
    """
    objective = measure_named(stated.objective or "")
    if objective and kind_of(objective) is UNKNOWN:
        raise InputError(unknown("objective", objective, KINDS))
    named = {entry.objective for entry in whole.printed_values}
    if objective and len(named) == 1 and not named <= {"", objective}:
        whole.assumed.append(f"What the table calls {listed(named)} is {objective}.")
    for entry in whole.printed_values:
        if objective and (not entry.objective or len(named) == 1):
            entry.objective = objective
        entry.runs, entry.k = entry.runs or stated.runs, entry.k or stated.k
        scale = plain_name(entry.scale or stated.scale or "")
        entry.scale = "none" if scale == "raw" else scale
        if entry.scale not in ("", *SCALES):
            raise InputError(unknown("scale", entry.scale, SCALES))
    for name in ("runs", "k"):
        own = {getattr(entry, name) for entry in whole.printed_values} - {getattr(stated, name)}
        if getattr(stated, name) and own:
            whole.assumed.append(
                f"Where the table gives {name} itself ({listed(sorted(own))}), that is used."
            )


def _name_the_ends(whole: Reading) -> None:
    """Rename Min and Max to best and worst, according to the direction of the measure.

    Beside a Best or a Worst they could be either extreme, so there they are left out.
    """
    has_ends = {
        (one.table, *one.summary_key) for one in whole.printed_values if one.statistic in ("best", "worst")
    }
    kept = []
    for entry in whole.printed_values:
        if entry.statistic in ("min", "max"):
            if (entry.table, *entry.summary_key) in has_ends:
                whole.ignored.append(f"'{entry.statistic}', which beside best or worst could be either one")
                continue
            entry.better = "higher" if entry.kind.maximise else "lower"
            best_end = "max" if entry.kind.maximise else "min"
            entry.statistic = "best" if entry.statistic == best_end else "worst"
        kept.append(entry)
    whole.printed_values = kept


def _describe(entries: list[PrintedValue], form: str) -> str:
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
