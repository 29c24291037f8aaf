"""Read a file of printed tables, and say what was read, ignored and assumed."""

from collections import Counter
from typing import NamedTuple, get_args

from metabench.audit.figure import LEVELS, Note, PrintedFigure, listed
from metabench.audit.kinds import KINDS, UNKNOWN, kind_of
from metabench.audit.names import key
from metabench.audit.reading.captions import Caption, read_caption
from metabench.audit.reading.entries import parts
from metabench.audit.reading.figures import Reading, read_grid
from metabench.audit.reading.grids import grids
from metabench.audit.reading.labels import measure_named
from metabench.audit.reading.sources import Sheet, sheets
from metabench.audit.tidy import read_tidy
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.phrases import counted
from metabench.data.spec import Scale
from metabench.tables.numerals import JOIN, Mark, proven_marks

MAX_FIGURES = 20_000
SCALES = get_args(Scale)
_LAYOUT = (
    "A table needs headers or row labels that name its datasets, algorithms and statistics "
    "(best, worst, mean, std). In text from a PDF, each row must be on one line and end in a figure. "
    "Tabs or two spaces between the headers keep their words together."
)


class Stated(NamedTuple):
    """What the user says of a table, from its caption or the paper's text."""

    runs: int | None = None
    objective: str | None = None
    k: int | None = None
    scale: str | None = None
    decimal: str | None = None


def read_printed(content: bytes, name: str, stated: Stated) -> tuple[list[PrintedFigure], list[Note]]:
    """`name` is for tables without a number. The caller says which file an InputError is about."""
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
            start = f"the figures from line {grid.body[0].number} on" if grid.body else "some lines"
            title = f"Table {caption.table}" if caption.table else start
            try:
                reading = read_grid(grid, caption, mark) if grid.body else Reading()
            except InputError as error:
                unclear.append(error)
                whole.ignored.append(f"{title} ({error})")
                continue
            if not reading.figures and (caption.table or grid.body[1:]):
                reading = Reading(
                    ignored=reading.ignored[:3] or [f"{title}, whose headers were not understood"]
                )
            _from_caption(reading, caption, stated)
            _add(whole, reading, name, renumber=True)
    if not whole.figures:
        why = f" Left out: {listed(whole.ignored, 4)}." if whole.ignored else ""
        raise unclear[0] if unclear else InputError(f"it holds no figures to check.{why} {_LAYOUT}")
    if len(whole.figures) > MAX_FIGURES:
        raise InputError(f"it has {len(whole.figures):,} figures, and the limit is {MAX_FIGURES:,}.")
    _from_user(whole, stated)
    _name_the_ends(whole)
    notes = [Note("Read", _describe(whole.figures, form))]
    notes.append(Note("Ignored", f"{listed(whole.ignored, 30)}." if whole.ignored else "Nothing."))
    return whole.figures, notes + [Note("Assumed", text) for text in dict.fromkeys(whole.assumed)]


def _decimal_mark(found: list[Sheet], given: str | None) -> Mark:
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
    """Two grids never make one summary: a second with the same labels gets another name."""
    taken = {(figure.table, *figure.summary_key) for figure in whole.figures}
    titles = [figure.table or name for figure in reading.figures]
    suffix, count = "", 1
    while renumber and any(
        (title + suffix, *figure.summary_key) in taken
        for title, figure in zip(titles, reading.figures, strict=True)
    ):
        count += 1
        suffix = f" ({count})"
    for title, figure in zip(titles, reading.figures, strict=True):
        figure.table = title + suffix
    whole.figures += reading.figures
    whole.ignored += reading.ignored
    whole.assumed += reading.assumed


def _from_caption(reading: Reading, caption: Caption, stated: Stated) -> None:
    """A caption may mention a measure in passing, so that counts only if the figures are in its range."""
    unnamed = [figure for figure in reading.figures if not figure.objective]
    kind = kind_of(caption.measure)
    values = [float(figure.printed) for figure in unnamed if figure.statistic in LEVELS]
    outside = sum(not min(kind.low, kind.low * 100) <= value <= kind.high * 100 for value in values)
    if caption.measure and not stated.objective and values and outside <= max(len(values) // 10, 1):
        reading.assumed.append(f"The figures give {caption.measure}, which the caption mentions.")
        for figure in unnamed:
            figure.objective = caption.measure
    for figure in reading.figures:
        figure.runs = figure.runs or stated.runs or caption.runs
        figure.k = figure.k or stated.k or caption.k


def _from_user(whole: Reading, stated: Stated) -> None:
    """The table's own columns come first. An objective also replaces the name of a table's only measure."""
    objective = measure_named(stated.objective or "")
    if objective and kind_of(objective) is UNKNOWN:
        raise InputError(unknown("objective", objective, KINDS))
    named = {figure.objective for figure in whole.figures}
    if objective and len(named) == 1 and not named <= {"", objective}:
        whole.assumed.append(f"What the table calls {listed(named)} is {objective}.")
    for figure in whole.figures:
        if objective and (not figure.objective or len(named) == 1):
            figure.objective = objective
        figure.runs, figure.k = figure.runs or stated.runs, figure.k or stated.k
        scale = key(figure.scale or stated.scale or "")
        figure.scale = "none" if scale == "raw" else scale
        if figure.scale not in ("", *SCALES):
            raise InputError(unknown("scale", figure.scale, SCALES))
    for name in ("runs", "k"):
        own = {getattr(figure, name) for figure in whole.figures} - {getattr(stated, name)}
        if getattr(stated, name) and own:
            whole.assumed.append(f"Where the table gives {name} itself ({listed(sorted(own))}), that holds.")


def _name_the_ends(whole: Reading) -> None:
    """Min and Max become best and worst. Beside a Best or a Worst they may be either, and are left out."""
    has_ends = {(one.table, *one.summary_key) for one in whole.figures if one.statistic in ("best", "worst")}
    kept = []
    for figure in whole.figures:
        if figure.statistic in ("min", "max"):
            if (figure.table, *figure.summary_key) in has_ends:
                whole.ignored.append(f"'{figure.statistic}', which beside best or worst could be either end")
                continue
            figure.better = "higher" if figure.kind.maximise else "lower"
            figure.statistic = (
                "best" if (figure.statistic == "max") == bool(figure.kind.maximise) else "worst"
            )
        kept.append(figure)
    whole.figures = kept


def _describe(figures: list[PrintedFigure], form: str) -> str:
    found = [
        f"{counted(len(figures), 'figure')} from {form}: {listed((one.statistic for one in figures), 12)}."
    ]
    for title, names in (
        ("Tables", [one.table for one in figures] if len({one.table for one in figures}) > 1 else []),
        ("Datasets", [one.dataset for one in figures]),
        ("Algorithms", [one.algorithm for one in figures]),
        ("Measures", [one.quantity for one in figures]),
        ("Runs", [one.runs for one in figures]),
        ("k", [one.k for one in figures]),
    ):
        if any(names):
            found.append(f"{title}: {listed(filter(None, names))}.")
    return " ".join(found)
