"""Lines of cells, cut into tables: each a caption, rows of headers and rows of values, all one width."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from metabench.audit.reading import alignment
from metabench.audit.reading.entries import is_void, is_whole, is_word, parts, row_of_numbers, split_values
from metabench.audit.reading.labels import is_name, parse, role
from metabench.audit.reading.sources import Line, Sheet

TITLE = re.compile(r"[#* ]*(?:table|tab\.) ?([A-Z]?\d+[a-z]?|[IVX]+)\b", re.IGNORECASE)


@dataclass
class Grid:
    caption: str
    head: list[list[str]]
    body: list[Line]
    left_out: list[str] = field(default_factory=list)
    """Sentences on the lines that could not be lined up."""
    doubt: str = ""
    """What was assumed in lining the headers up, if another way would fit too."""


def _text(line: Line) -> str:
    """Its cells as one text. A label that spans several of them counts once."""
    return " ".join(cell for cell, _ in groupby(line.cells) if cell)


def _has_numbers(line: Line, spaced: bool) -> bool:
    """Headers and titles may hold whole numbers too, but seldom end in them."""
    if spaced:
        return bool(row_of_numbers(line.cells)) and not TITLE.match(_text(line))
    if TITLE.match(line.cells[0]) and len(line.cells[0].split()) > 2:
        return False
    filled = [cell for cell in line.cells if cell]
    numbers = [cell for cell in filled if parts(cell)]
    if len(line.cells) < 2 or not numbers:
        return len(filled) > 1 and all(map(is_void, filled[-2:]))
    return not all(map(is_whole, numbers)) or not is_word(filled[-1])


def _is_aside(line: Line, row: Line, spaced: bool) -> bool:
    """Return whether a line without values belongs among rows like this one, as a dataset's name may."""
    text = _text(line)
    if TITLE.match(text) or len(text.split()) > 8 or role(text):
        return False
    if spaced:
        few = len(line.cells) < min(max(len(split_values(row.cells)[1]), 2), 5)
        return is_name(text) or (few and not parse(text).statistics)
    first_number = next((j for j, cell in enumerate(row.cells) if parts(cell) and not is_whole(cell)), 1)
    return set(line.cells) == {text} or not any(map(is_word, line.cells[max(first_number, 1) :]))


def grids(sheet: Sheet) -> list[Grid]:
    """A header after rows of values starts another table, which keeps the caption unless it has its own."""
    tables: list[tuple[list[Line], list[Line]]] = []
    above: list[Line] = []
    for line in sheet.lines:
        if not _has_numbers(line, sheet.spaced):
            above.append(line)
            continue
        asides: list[Line] = []
        while above and (tables or len(above) > 1) and _is_aside(above[-1], line, sheet.spaced):
            asides.insert(0, above.pop())
        if above or not tables:
            tables.append((above, []))
        tables[-1][1].extend([*asides, line])
        above = []

    found: list[Grid] = []
    for top, body in tables:
        grid = _grid(top, _rejoined(body, sheet.spaced), sheet.spaced)
        if found and not TITLE.match(grid.caption) and TITLE.match(found[-1].caption) and len(top) < 4:
            grid.caption = "\n".join([found[-1].caption.splitlines()[0], grid.caption])
        found += _side_by_side(grid)
    if found and len(above) <= 3:  # a footnote, or a caption under the table
        found[-1].caption = " ".join([found[-1].caption, *map(_text, above)]).strip()
    return found


def _side_by_side(grid: Grid) -> list[Grid]:
    """A long table may be folded, so that its first heading comes again further right."""
    top = next((row for row in grid.head if role(row[0]) in ("dataset", "algorithm")), [""])
    starts = [j for j, cell in enumerate(top) if cell == top[0] and (j == 0 or top[j - 1] != cell)]
    if len(starts) < 2 or not all(any(is_word(line.cells[j]) for line in grid.body) for j in starts):
        return [grid]
    return [
        replace(
            grid,
            head=[row[start:end] for row in grid.head],
            body=[Line(number, cells[start:end]) for number, cells in grid.body if any(cells[start:end])],
        )
        for start, end in pairwise([*starts, len(top)])
    ]


def _rejoined(body: list[Line], spaced: bool) -> list[Line]:
    """Put a spread such as (0.1) or ± 0.1 back with its value, from the next cell or the next line."""
    rows: list[Line] = []
    for number, cells in body:
        cells = list(cells)
        filled = [cell for cell in cells if cell]
        if spaced and not any(map(is_word, filled)):
            cells = filled = re.findall(r"\([^()]*\)|±[^±]*", "".join(filled)) or filled
        spreads = all(is_void(cell) or (parts(cell) and parts(cell)[0].joiner) for cell in filled)
        if rows and spreads and len(cells) <= len(rows[-1].cells):
            for back, cell in enumerate(reversed(cells), 1):
                if parts(cell):
                    rows[-1].cells[-back] += f" {cell}"
            continue
        for j in range(len(cells) - 1, 0, -1):
            if cells[j].startswith("±") or (cells[j - 1] == "±" and parts(cells[j])):
                cells[j - 1 : j + 1] = [f"{cells[j - 1]} {cells[j]}", ""]
        rows.append(Line(number, [cell for cell in cells if cell] if spaced else cells))
    return rows


def _grid(top: list[Line], body: list[Line], spaced: bool) -> Grid:
    titles = [i for i, line in enumerate(top) if TITLE.match(_text(line))]
    top = top[titles[-1] :] if titles else top[-6:]
    candidates = [line.cells for line in top[1 if titles else 0 :]]
    rows, labels, left_out = alignment.body(body, candidates, spaced)
    if not rows:
        return Grid(" ".join(map(_text, top)), [], [], left_out)
    head, doubt = alignment.head(candidates, labels, len(rows[0].cells), spaced)
    caption = " ".join(_text(line) for line in top[: len(top) - len(head)])
    return Grid(caption, head, rows, left_out, doubt)
