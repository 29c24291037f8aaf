"""Read the tables of an HTML page as grids, with Beautiful Soup."""

import re
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup

from metabench.tables.grid import Cell, Grid, Spanned, check_spanned_size, spanned_grid


def html_grids(text: str) -> list[Grid]:
    """Return a grid for each table of a page. Bare rows, with no table around them, are one table."""
    page = BeautifulSoup(text if "<table" in text.lower() else f"<table>{text}</table>", "html.parser")
    for tag in page.find_all(["script", "style", "annotation"]):
        tag.decompose()
    for tag in page.find_all(["sup", "br", "p", "div"]):
        tag.insert_before("^" if tag.name == "sup" else " ")
    for tag in page.find_all("msup"):
        for power in tag.find_all(recursive=False)[1:]:
            power.insert_before("^")
    return [spanned_grid(_caption(table), _rows(table)) for table in page.find_all("table")]


def _caption(table: Any) -> str:
    """Return a table's own caption, or else the nearest text above it that starts like `Table 3`."""
    if table.caption:
        return table.caption.get_text()
    for tag in table.find_all_previous(True, limit=30):
        if tag.name in ("td", "table"):
            break
        own = tag.get_text().strip() if not tag.find("table") else ""
        if re.match(r"Table\s+\w+\W+\w", own, re.IGNORECASE):
            return own
    return ""


def _span(cell: Any, name: str) -> int:
    """Return a cell's rowspan or colspan, which browsers limit to 1,000."""
    given = str(cell.get(name, "")).strip()
    return min(max(int(given), 1), 1000) if given.isdecimal() and len(given) < 9 else 1


def _rows(table: Any) -> Iterator[tuple[int, dict[int, Spanned]]]:
    """Yield each row's number and its cells by column.

    Cells and rows need no end tags, so each text and each cell goes to the nearest that encloses it.
    """
    rows: dict[int, list[Any]] = {}
    texts: dict[int, str] = {}
    for cell in table.find_all(["td", "th"]):
        if cell.find_parent("table") is table:
            rows.setdefault(id(cell.find_parent("tr")), []).append(cell)
    for string in table.strings:
        owner = id(string.find_parent(["td", "th"]))
        texts[owner] = texts.get(owner, "") + string
    taken_until: dict[int, int] = {}
    for number, cells in enumerate(rows.values(), 1):
        placed, j = {}, 0
        for cell in cells:
            while taken_until.get(j, 0) >= number:
                j += 1
            text, bold = texts.get(id(cell), ""), cell.find(["b", "strong"])
            if bold and text.lstrip().startswith(bold.get_text().strip() or "\0"):
                text = Cell(text, is_bold=True)
            placed[j] = Spanned(text, _span(cell, "rowspan"), _span(cell, "colspan"))
            taken_until |= dict.fromkeys(range(j, j + placed[j].columns), number + placed[j].rows - 1)
            j += placed[j].columns
            check_spanned_size(j)
        yield number, placed
