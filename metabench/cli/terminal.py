"""The one renderer for the terminal: sentences, tables, messages and progress bars."""

import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from metabench.core.events import Advance, Listener
from metabench.core.phrases import one_line
from metabench.report.table import Entry, TextTable

LONGEST_NAME = 28
"""Longer names wrap in a table."""
NARROWEST = 60


def console(*, stderr: bool = False) -> Console:
    """Return a console that reads no markup or emoji codes in what it prints."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    screen.width = max(screen.width, NARROWEST)
    return screen


def print_line(text: str) -> None:
    """Print one line of a result without wrapping it, so that a script can read it."""
    print(one_line(text), flush=True)


def print_message(text: str) -> None:
    """Print a message, which may have several lines, to standard error."""
    print("\n".join(map(one_line, text.split("\n"))), file=sys.stderr, flush=True)


def print_text(screen: Console, text: str, style: str = "", *, indent: int = 0, hang: int = 0) -> None:
    """Print a paragraph. It is indented by `indent`, and its later lines by `hang` more."""
    first, rest = " " * indent, " " * (indent + hang)
    lines = textwrap.fill(
        one_line(text), screen.width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    screen.print(Text(lines, style))


def print_list(screen: Console, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table of text, whose columns wrap to fit the screen."""
    table = RichTable(*header, box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*map(str, row))
    screen.print(table, "")


def _sign(cell: Entry) -> str:
    return "*" if cell.best else cell.mark


def column_widths(table: TextTable) -> list[int]:
    """Return the width in characters of each column of a table."""
    widths = []
    for place, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        widest = max(cell_len(cell.flag + cell.text) for cell in cells)
        if place < table.keys:
            widths.append(min(max(widest, cell_len(name), 1), LONGEST_NAME))
        else:
            widths.append(max(widest, min(cell_len(name), LONGEST_NAME)) + 1)  # and room for a sign
    return widths


def print_table(screen: Console, table: TextTable) -> None:
    """Print a table of results. One that is too wide is cut into panels, and a number never is."""
    screen.print()
    print_text(screen, table.title, "bold")
    for panel in table.panels([width + 1 for width in column_widths(table)], screen.width + 1):
        widths = column_widths(panel)
        roomy = sum(widths) + 2 * len(widths) <= screen.width
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=0, header_style="")
        for place, (name, width) in enumerate(zip(panel.header, widths, strict=True)):
            if place < panel.keys:
                grid.add_column(Text(name), width=width + roomy, overflow="fold")
            else:  # rich would drop a trailing space from right-justified text
                grid.add_column(Text(name.rjust(width + roomy - 1)), width=width + roomy, overflow="fold")
        for row in panel.rows:
            names = [Text(cell.text) for cell in row[: panel.keys]]
            numbers = [
                Text(
                    (cell.flag + cell.text).rjust(width + roomy - 1) + _sign(cell),
                    "bold" if cell.best else "",
                )
                for cell, width in zip(row[panel.keys :], widths[panel.keys :], strict=True)
            ]
            grid.add_row(*names, *numbers)
        screen.print(grid)
    best = ["* The best, with any ties."] if any(cell.best for row in table.rows for cell in row) else []
    for note in (*best, *table.notes):
        print_text(screen, note, "dim", hang=2)


class Terminal(Listener):
    """Shows the messages and the progress of work on standard error."""

    def say(self, text: str) -> None:
        """Print a message."""
        print_message(text)

    @contextmanager
    def progress(self, total: float | None) -> Iterator[Advance]:
        """Show a progress bar for the length of a block, if standard error is a terminal."""
        screen = console(stderr=True)
        if not screen.is_terminal:
            yield lambda amount, description: None
            return
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

        times = [TimeElapsedColumn(), "elapsed,", TimeRemainingColumn(), "left"] if total else []
        columns: list[Any] = [TextColumn("{task.description}", markup=False), BarColumn(), *times]
        with Progress(
            *columns, console=screen, transient=True, refresh_per_second=2, speed_estimate_period=120
        ) as bars:
            bar = bars.add_task("Starting", total=total)
            yield lambda amount, description: bars.update(bar, advance=amount, description=description)
