"""Read a file of results as grids: a PDF, a workbook, HTML, LaTeX, Markdown, or delimited text."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from string import ascii_letters, digits
from unicodedata import normalize

from metabench.core.errors import InputError
from metabench.core.files import from_text
from metabench.tables.formats import delimited_rows, sample, text_lines
from metabench.tables.grid import Cell, Document, Grid, Row, retyped
from metabench.tables.separators import find_separator
from metabench.tables.text import decode
from metabench.tables.workbook import open_workbook, sheet_rows

MAX_CELLS = 30_000_000
MAX_MARKUP = 2_000_000
"""The most characters of HTML or LaTeX, which take far longer to parse than delimited text."""

_MARKDOWN_RULE = re.compile(r"^[ |]*:?-+:? *\|[ |:-]*$", re.MULTILINE)
_LOST_MINUS = re.compile(r"[\x01-\x08\x0e-\x19](?<=\d[eE].)(?=\d)")
"""Some PDFs give a control character for the minus of an exponent."""
_PLAIN = str.maketrans("", "", f"{ascii_letters}{digits}.+-_\0")
_NEEDS_TIDYING = re.compile(r"[^!-~\0 ]|[$\\']| [ \0]|\0 |^ | $")
_SPLIT_LIST = re.compile(r"(?<![^\0 ])\[[\d\0 .eE+-]*\](?![^\0 ])")
_FORMULA = re.compile(r"\$.+\$|\\(pm|times|\()")


def read_document(path: Path, content: bytes, *, as_shown: bool = False) -> Document:
    """Return a file's grids and prose. Its format is told from its content.

    With `as_shown`, a workbook's numbers have only the digits that it shows.
    """
    if is_pdf(content):
        from metabench.tables.pdf import pdf_document  # its library is slow to import

        return pdf_document(path, content)
    if content.startswith(b"PK\x03\x04"):
        with open_workbook(path, content) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            rows = {sheet.title: _tidy(path, sheet_rows(sheet, as_shown=as_shown)) for sheet in visible}
        return Document("a workbook", [Grid(own, title) for title, own in rows.items()])
    text = _LOST_MINUS.sub("-", decode(content))
    if re.search(r"\x00|(?:[\x01-\x08\x0e-\x19].{0,3}){4}", text[:4096].rstrip("\0")):
        raise InputError(f"{path} is no PDF, text or xlsx workbook. Save the table as CSV or plain text.")
    start = text[:MAX_MARKUP]
    is_html = re.search(r"<t[rd][\s>]", start, re.IGNORECASE)
    if not is_html and not _is_latex(start):
        return Document("text", [_text_grid(path, text)], start)
    if len(text) > MAX_MARKUP:
        raise InputError(f"{path} has over {MAX_MARKUP:,} characters, the limit. Give only its tables.")
    from metabench.tables import html, latex  # their libraries are slow to import

    try:
        grids = html.html_grids(text) if is_html else latex.latex_grids(text)
    except InputError as error:
        raise error.at(str(path)) from None
    return Document("HTML" if is_html else "LaTeX", [Grid(_tidy(path, grid.rows)) for grid in grids], text)


def is_pdf(content: bytes) -> bool:
    """Return whether a file starts as a PDF does."""
    return b"%PDF-" in content[:1024]


def _is_latex(text: str) -> bool:
    """Return whether a text has a LaTeX table, or is mostly the rows of one."""
    if "&" not in text or "\\\\" not in text:
        return False
    lines = [line for line in text.splitlines() if re.search(r"\d", line)]
    rows = [line for line in lines if "&" in line]
    return bool(re.search(r"\\begin\{(tabul|longtable)", text)) or 2 * len(rows) > len(lines)


def _text_grid(path: Path, text: str) -> Grid:
    """Split Markdown or delimited text into cells."""
    lines = text_lines(path, text)
    head = sample(lines, len)
    numeric = [line for line in head if 5 * sum(map(str.isdigit, line[:200])) > len(line[:200])]
    is_prose = 2 * len(numeric) < len(head) and len(head) > 20
    separator = (
        "|"
        if _MARKDOWN_RULE.search("".join(head))
        else find_separator(path, numeric if is_prose and numeric else head, None)
    )
    rows: Iterable[Row]
    if separator == "|":
        rows = enumerate(map(_markdown_cells, chain(head, lines)), 1)
    elif separator in " \0":
        rows = (
            (number, [line.replace("\t", "  ").strip()]) for number, line in enumerate(chain(head, lines), 1)
        )
    else:
        rows = delimited_rows(path, chain(head, lines), separator)
        if "[" in text:
            rows = ((number, _with_whole_lists(cells, separator)) for number, cells in rows)
    return Grid(_tidy(path, rows, keep_spaces=separator == " "), separator=separator)


def _with_whole_lists(cells: list[str], separator: str) -> list[str]:
    """Put a list such as [1.5, 2, 3] back into one cell, if it was written without quotes."""
    text = _SPLIT_LIST.sub(lambda found: found[0].replace("\0", separator), "\0".join(cells))
    return text.split("\0")


def _markdown_cells(line: str) -> list[str]:
    """Split a row of a Markdown table into cells, without the signs for bold, italics and code."""
    line = line.replace("<sup>", "^").replace("<br>", " ").strip().removeprefix("|").removesuffix("|")
    cells = []
    for source in re.split(r"(?<!\\)\|", line):
        text = re.sub(r"\*\*|__|`|</?(b|i|u|em|strong|sub|sup)>", "", source)
        text = re.sub(r"(?<![\w\\])\*([\w.+-]+)\*", r"\1", text)
        text = re.sub(r"\\([|*_])", r"\1", text.strip(" _"))
        cells.append(Cell(text, is_bold=True) if source.lstrip().startswith("**") else text)
    return cells


def _tidy(path: Path, rows: Iterable[Row], *, keep_spaces: bool = False) -> list[Row]:
    """Return the rows with single spaces and formulas as plain text, without empty rows and ruled lines."""
    kept, count = [], 0
    for number, cells in rows:
        count += len(cells)
        if count > MAX_CELLS:
            raise InputError(
                f"{path} has more than {MAX_CELLS:,} cells, the limit. Keep only the final values."
            )
        joined = "\0".join(cells)
        if joined.translate(_PLAIN) and _NEEDS_TIDYING.search(joined):
            cells = [retyped(cell, _tidy_cell(cell, keep_spaces)) for cell in cells]
        if joined.strip("\0\n\t -=:_+|"):
            kept.append((number, cells))
    return kept


def _tidy_cell(cell: str, keep_spaces: bool) -> str:
    """Return a cell's text as a reader sees it."""
    if _FORMULA.search(cell) and len(cell) < 2_000:
        from metabench.tables.latex import plain_text

        cell = plain_text(cell)
    return from_text(normalize("NFC", cell if keep_spaces else " ".join(cell.split())))
