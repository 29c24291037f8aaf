"""The form in which every file format gives its tables: rows of text, with their line numbers."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from metabench.core.errors import InputError
from metabench.records.observations import Box
from metabench.tables.cells import parts

MAX_SPANNED_CELLS = 200_000

Row = tuple[int, list[str]]
"""A line number and its cells."""


class Cell(str):
    """The text of a cell in a format that says more about it. Other cells are plain strings."""

    is_bold: bool
    box: Box | None
    doubt: str
    """What was assumed in reading its characters."""

    def __new__(cls, text: str, is_bold: bool = False, box: Box | None = None, doubt: str = "") -> Self:
        """Make a cell."""
        cell = super().__new__(cls, text)
        cell.is_bold, cell.box, cell.doubt = is_bold, box, doubt
        return cell


def retyped(cell: str, text: str) -> str:
    """Return a cell with another text, keeping its emphasis and its place."""
    return Cell(text, cell.is_bold, cell.box, cell.doubt) if isinstance(cell, Cell) else text


def joined(first: str, second: str) -> str:
    """Return two cells as one, with the emphasis of the first and a box around both."""
    text = f"{first} {second}".strip()
    if isinstance(first, Cell) and isinstance(second, Cell) and first.box and second.box:
        return Cell(text, first.is_bold, first.box.union(second.box), first.doubt or second.doubt)
    return retyped(first or second, text)


class Grid(NamedTuple):
    """The cells of one table, sheet or text file. A sheet or a file may hold titles and several tables."""

    rows: list[Row]
    sheet: str = ""
    """The name of its sheet, if it is from a workbook."""
    separator: str | None = None
    """The separator of delimited text.

    If it is a space, empty cells are lost and a name may be several cells.
    """
    page: int | None = None
    unreadable: str = ""
    """Why it has no rows but its caption, if it is a table that could not be read."""


class Document(NamedTuple):
    """The tables of a file, and the text around them."""

    form: str
    """The name of its format, for messages."""
    grids: list[Grid]
    prose: str = ""


class Spanned(NamedTuple):
    """The text of a cell, with the number of rows and columns that it spans."""

    text: str
    rows: int = 1
    columns: int = 1


def trimmed(cells: list[str]) -> list[str]:
    """Return a row without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def check_spanned_size(cells: int) -> None:
    """Refuse a table in HTML or LaTeX whose merged cells cover too many positions."""
    if cells > MAX_SPANNED_CELLS:
        raise InputError(
            f"a table has more than {MAX_SPANNED_CELLS:,} cells, which is the limit. Save it as CSV."
        )


def spanned_grid(caption: str, rows: Iterable[tuple[int, dict[int, Spanned]]]) -> Grid:
    """Return the grid of a table with merged cells, with its caption as the first row.

    Each row is a line number and its cells by column. A label fills all the positions that it spans, whereas
    a number stays in the first.
    """
    rows = list(rows)
    placed: dict[tuple[int, int], str] = {}
    size = 0
    for i, (_, cells) in enumerate(rows):
        for j, cell in cells.items():
            text = retyped(cell.text, " ".join(cell.text.split()))
            first, last = (i, i + cell.rows - 1) if cell.rows > 0 else (i + cell.rows + 1, i)
            covered = range(max(first, 0), min(last + 1, len(rows)))
            size += len(covered) * cell.columns
            check_spanned_size(size)
            if text and parts(text) and not text.isdigit():
                placed[i, j] = text
            elif text:
                placed |= {(row, j + step): text for row in covered for step in range(cell.columns)}
    columns = sorted({j for _, j in placed})
    check_spanned_size(len(columns) * len(rows))
    filled = [(line, [placed.get((i, j), "") for j in columns]) for i, (line, _) in enumerate(rows)]
    return Grid([row for row in [(0, [" ".join(caption.split())]), *filled] if any(row[1])])
