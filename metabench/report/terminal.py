"""Tables for a terminal. A table too wide for it is cut into panels; a number never is."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from metabench.analysis.compare import Comparison
from metabench.analysis.results import Results
from metabench.report.cell_tables import cell_tables
from metabench.report.conclusions import conclusions
from metabench.report.significance_tables import significance_tables
from metabench.report.table import Entry, TextTable
from metabench.report.view import count, experiment_notes, plain, views

LONGEST_NAME = 24
"""Longer names wrap."""
NARROWEST = 60


def console(*, stderr: bool = False) -> Console:
    """One that reads no markup or emoji codes in what it prints."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    screen.width = max(screen.width, NARROWEST)
    return screen


def _text(screen: Console, text: str, style: str = "") -> Text:
    return Text(text.encode(screen.encoding, "replace").decode(screen.encoding), style)


def _say(screen: Console, text: str, style: str = "") -> None:
    screen.print(_text(screen, text, style))


def _sign(cell: Entry) -> str:
    return "*" if cell.best else cell.mark


def _widths(table: TextTable) -> list[int]:
    widths = []
    for place, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        widest = max(cell_len(cell.text) for cell in cells)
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
                grid.add_column(_text(screen, name), width=width + roomy, overflow="fold")
            else:  # rich would drop a trailing space from right-justified text
                grid.add_column(
                    _text(screen, name.rjust(width + roomy - 1)), width=width + roomy, overflow="fold"
                )
        for row in panel.rows:
            names = [_text(screen, cell.text) for cell in row[: panel.keys]]
            figures = [
                _text(screen, cell.text.rjust(width + roomy - 1) + _sign(cell), "bold" * cell.best)
                for cell, width in zip(row[panel.keys :], widths[panel.keys :], strict=True)
            ]
            grid.add_row(*names, *figures)
        screen.print(grid)
    starred = any(cell.best for row in table.rows for cell in row)
    for note in ["* Best in its row, at full precision."] * starred + table.notes:
        _say(screen, note, "dim")


def show(results: Results, comparison: Comparison, *, full: bool) -> None:
    """Every objective's tables, and last, where the eye lands, the conclusions."""
    screen, runs = console(), results.runs
    sizes = ", ".join(count(runs[name].nunique(), name) for name in ("algorithm", "dataset"))
    _say(screen, f"{plain(results.name)}: {sizes}", "bold underline")
    parts = views(results, comparison)
    for view in parts:
        for table in (*cell_tables(view, signs=False, extras=full), *significance_tables(view, extras=full)):
            print_table(screen, table)
    for view in parts:
        screen.print()
        _say(screen, f"Conclusions on {view.title}, {view.direction}", "bold")
        for line in (*conclusions(view), *view.notes, *view.caveats()):
            _say(screen, line)
    if notes := experiment_notes(results):
        screen.print()
        _say(screen, "Notes", "bold")
        for note in notes:
            _say(screen, note)
    screen.print()
