"""Tables for a terminal. A table too wide for it is cut into panels; a number never is."""

from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from metabench.analysis.compare import ALL, Comparison
from metabench.analysis.results import Results
from metabench.core.phrases import counted, one_line
from metabench.report import conclusions, marks, shift
from metabench.report.cell_tables import cell_tables, means
from metabench.report.decision import ranking
from metabench.report.significance_tables import significance_tables
from metabench.report.table import Entry, TextTable, fixed
from metabench.report.view import View, experiment_notes, sizes, views

LONGEST_NAME = 28
"""Longer names wrap."""
NARROWEST = 60
ONE_SCREEN = 38
"""Lines."""
_BRIEF_SIZES = [
    (20, 8, 9),
    (12, 8, 9),
    (12, 4, 9),
    (12, 4, 4),
    (8, 4, 3),
    (6, 4, 2),
    (5, 3, 1),
    (3, 3, 1),
    (0, 3, 1),
]


def console(*, stderr: bool = False) -> Console:
    """One that reads no markup or emoji codes in what it prints."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    screen.width = max(screen.width, NARROWEST)
    return screen


def _say(screen: Console, text: str, style: str = "") -> None:
    screen.print(Text(text, style))


def _sign(cell: Entry) -> str:
    return "*" if cell.best else cell.mark


def _widths(table: TextTable) -> list[int]:
    widths = []
    for place, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        widest = max(cell_len(cell.flag + cell.text) for cell in cells)
        if place < table.keys:
            widths.append(min(max(widest, cell_len(name), 1), LONGEST_NAME))
        else:
            widths.append(max(widest, min(cell_len(name), LONGEST_NAME)) + 1)  # and room for a sign
    return widths


def print_table(screen: Console, table: TextTable) -> None:
    screen.print()
    _say(screen, table.title, "bold")
    for panel in table.panels([width + 1 for width in _widths(table)], screen.width + 1):
        widths = _widths(panel)
        roomy = sum(widths) + 2 * len(widths) <= screen.width
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=0, header_style="")
        for place, (name, width) in enumerate(zip(panel.header, widths, strict=True)):
            if place < panel.keys:
                grid.add_column(Text(name), width=width + roomy, overflow="fold")
            else:  # rich would drop a trailing space from right-justified text
                grid.add_column(Text(name.rjust(width + roomy - 1)), width=width + roomy, overflow="fold")
        for row in panel.rows:
            names = [Text(cell.text) for cell in row[: panel.keys]]
            figures = [
                Text(
                    (cell.flag + cell.text).rjust(width + roomy - 1) + _sign(cell),
                    "bold" if cell.best else "",
                )
                for cell, width in zip(row[panel.keys :], widths[panel.keys :], strict=True)
            ]
            grid.add_row(*names, *figures)
        screen.print(grid)
    best = ["* The best, with any ties."] if any(cell.best for row in table.rows for cell in row) else []
    if best or table.notes:
        _say(screen, " ".join([*best, *table.notes]), "dim")


def show(results: Results, comparison: Comparison, *, full: bool) -> None:
    """Every objective's tables, and last, where the eye lands, the conclusions."""
    screen, parts = console(), views(results, comparison)
    _say(screen, f"{one_line(results.name)}: {sizes(parts)}", "bold underline")
    for view in parts:
        for table in (*cell_tables(view, signs=False, extras=full), *significance_tables(view, extras=full)):
            print_table(screen, table)
    for view in parts:
        screen.print()
        _say(screen, f"Conclusions on {view.heading}, {view.direction}", "bold")
        for line in (*conclusions.conclusions(view), *view.notes, *view.caveats()):
            _say(screen, line)
    if notes := experiment_notes(results):
        screen.print()
        _say(screen, "Notes", "bold")
        for note in notes:
            _say(screen, note)
    screen.print()


def _leaderboard(view: View, most: int, width: int) -> TextTable:
    """The means of the `most` best algorithms, best first, on as many datasets as fit."""
    names, cells, headings = view.by_rank[:most], means(view, 5, signs=False), marks.headings(view)
    if view.control and view.control not in names:
        names = [*names[:-1], view.control]
    header, rows = ["Algorithm"], [[Entry(headings[name])] for name in names]
    if view.groups and len(view.datasets) > 1:
        ranks = ranking(view, ALL).reindex(names)
        header.append("Rank")
        rows = [[*row, Entry(fixed(rank, 2))] for row, rank in zip(rows, ranks, strict=True)]
    table, shown = TextTable("", "", header, [rows]), 0
    for dataset in view.datasets:
        column = [cells[dataset][view.algorithms.index(name)] for name in names]
        rows = [[*row, entry] for row, entry in zip(table.rows, column, strict=True)]
        wider = TextTable("", "", [*table.header, view.dataset(dataset)], [rows])
        if shown and sum(_widths(wider)) + len(wider.header) > width + 1:
            break
        table, shown = wider, shown + 1
    signs = "".join(entry.flag for row in table.rows for entry in row)
    notes = marks.legend(signs + "".join(headings[name].removeprefix(view.algorithm(name)) for name in names))
    sizes = (
        (len(view.algorithms) - len(names), "more algorithm"),
        (len(view.datasets) - shown, f"more {view.noun}"),
    )
    if more := [counted(number, noun) for number, noun in sizes if number]:
        notes.append(f"Not shown: {' and '.join(more)}.")
    return replace(table, title=f"Mean {view.heading}, {view.direction}", notes=notes)


def _brief(screen: Console, parts: list[View], algorithms: int, names: int, sentences: int) -> None:
    """At most so many algorithms in a table, names in a list, and sentences for an objective."""
    for view in parts:
        if algorithms:
            print_table(screen, _leaderboard(view, algorithms, screen.width))
            screen.print()
        else:
            screen.print()
            _say(screen, f"{view.heading}, {view.direction}", "bold")
        lines = conclusions.briefly(view, names)[:sentences]
        warnings = [*conclusions.below_optimum(view), *shift.bias(view), *marks.start(view)]
        for line in (*lines, *warnings, *view.rank_caveats()):
            _say(screen, line)


def show_brief(results: Results, comparison: Comparison) -> None:
    """One screen: the means and the conclusions, in as much detail as fits."""
    screen, parts = console(), views(results, comparison)
    _say(screen, f"{one_line(results.name)}: {sizes(parts)}", "bold underline")
    for size in _BRIEF_SIZES[-1:] if len(parts) > 3 else _BRIEF_SIZES:
        with screen.capture() as trial:
            _brief(screen, parts, *size)
        if trial.get().count("\n") < ONE_SCREEN:
            _brief(screen, parts, *size)
            return
    fitting = max(1, len(parts) * (ONE_SCREEN - 4) // trial.get().count("\n"))
    _brief(screen, parts[:fitting], *size)
    if fitting < len(parts):
        _say(screen, f"Not shown: {counted(len(parts) - fitting, 'more objective')}.", "dim")
