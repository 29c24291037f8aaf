"""Cut the grids of a file into tables, each with its caption, its headers and its rows of values."""

import re
from collections import Counter
from itertools import groupby, pairwise, takewhile
from operator import not_
from pathlib import Path

import numpy as np

from metabench.core.errors import InputError
from metabench.core.groups import grouped
from metabench.core.names import plain_name
from metabench.importers import pasted
from metabench.importers.captions import TITLE
from metabench.importers.labels import is_count
from metabench.importers.table import LONGEST_TITLE, Table, decimal_mark
from metabench.importers.vocabulary import is_name, is_problem, parse, role, words
from metabench.tables.cells import is_void, is_whole, is_word, parts
from metabench.tables.grid import Grid, Row, joined, trimmed
from metabench.tables.numerals import Mark

_FRACTION = re.compile(r"-?\d+\.\d+")


def find_tables(
    path: Path, grids: list[Grid], decimal: Mark | None = None, *, is_paper: bool = False
) -> list[Table]:
    """Return the tables in a file's grids. `decimal` is the decimal mark, if the user gave it.

    In a paper, a table of whole numbers such as 1,000 does not put the other tables in doubt.
    """
    found: list[Table] = []
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0]
    for grid in grids:
        for position, table in enumerate(_tables(grid), 0 if grid.sheet else len(found)):
            title = table.caption.splitlines()[-1] if table.caption else ""
            names = {"title": title, "sheet": grid.sheet, "file": stem, "folder": path.resolve().parent.name}
            for place, name in (names | {"path": path}).items():
                table.origins[place] = np.full(len(table.cells), name, dtype=object)
            table.position = position
            table.caption = table.caption or (grid.sheet if TITLE.match(grid.sheet) else "")
            found.append(table)
    for alike in grouped(found, lambda table: repr(table.head)).values():
        _shorten_titles(alike)
    may_group = any(grid.separator == ";" for grid in grids)
    for together in [[table] for table in found] if is_paper else [found]:
        try:
            mark = decimal or decimal_mark(path, together, may_group=may_group)
        except InputError:
            if not is_paper:
                raise
            mark, together[0].doubt = "point", "A comma in a number separates thousands."
        for table in together:
            table.mark = mark
    return found


def _shorten_titles(tables: list[Table]) -> None:
    """Call tables with the same headers by the words in which their long titles differ."""
    titles = [TITLE.sub("", table.origins["title"][0]).split() for table in tables]
    shared = set(titles[0]).intersection(*titles)
    for table, title in zip(tables, titles, strict=True):
        own = " ".join(word for word in title if word not in shared).strip(".,:")
        if own and len(title) > LONGEST_TITLE:
            table.origins["title"][:] = own


def _text(cells: list[str]) -> str:
    """Return a row's cells as one text. A label that spans several of them counts once."""
    return " ".join(cell for cell, _ in groupby(cells) if cell)


def _has_values(cells: list[str], spaced: bool) -> bool:
    """Return whether a row holds values.

    Headers and titles may hold whole numbers too, but seldom end in them.
    """
    if spaced:
        return bool(pasted.row_of_numbers(cells)) and not TITLE.match(_text(cells))
    if _FRACTION.fullmatch(cells[-1]):
        return True
    filled = [cell for cell in cells if cell]
    numbers = [cell for cell in filled if parts(cell)]
    if TITLE.match(cells[0]) and len(cells[0].split()) > 2:
        return False
    if not numbers:
        return len(filled) > 1 and all(map(is_void, filled[-2:]))
    return not all(map(is_whole, numbers)) or not is_word(filled[-1])


def _shape(cells: list[str]) -> tuple[bool, ...]:
    """Return which cells of a row hold numbers."""
    return tuple(bool(parts(cell)) for cell in cells)


def _usual_shape(rows: list[Row]) -> tuple[bool, ...] | None:
    """Return the shape of most rows, if they have numbers. Such a row holds values, however it ends."""
    shapes = Counter(_shape(cells) for _, cells in rows[:100])
    return next((one for one, count in shapes.items() if any(one) and 2 * count > shapes.total()), None)


def _has_shape(cells: list[str], usual: tuple[bool, ...] | None, *, follows_values: bool) -> bool:
    """Return whether a row has the `usual` shape, although its numbers may be missing.

    A cell such as `nan` is a missing number. So is a blank one, if the row follows others and has its names.
    """
    if not usual or len(cells) != len(usual):
        return False
    names = [cell for cell, is_number in zip(cells, usual, strict=True) if not is_number]
    numbers = [cell for cell, is_number in zip(cells, usual, strict=True) if is_number]
    may_be_blank = follows_values and len(names) > 1 and all(names) and len(set(cells) - {""}) > 1
    return not any(map(parts, names)) and not any(map(is_word, numbers)) and (may_be_blank or all(numbers))


def _is_numbered_header(cells: list[str]) -> bool:
    """Return whether a row above any values numbers the columns, as in `folds:,0,1,2` or `,10,30,50`."""
    start = next((j for j, cell in enumerate(cells) if parts(cell)), len(cells))
    numbers = [cell for cell in cells if parts(cell)]
    if len(numbers) < 2 or not all(map(str.isdecimal, numbers)):
        return False
    has_only_headings = start > 0 and all(role(cell) or not cell for cell in cells[:start])
    return has_only_headings or (
        is_count(numbers) and len(numbers) > 2 and numbers == sorted(numbers, key=int)
    )


def _is_first_problem(cells: list[str], above: list[str]) -> bool:
    """Return whether a row starts with a problem, such as Step or seeds, under a complete header."""
    return is_problem(cells[0]) and len(set(above)) == len(cells) and all(map(is_word, above[1:]))


def _belongs_with(cells: list[str], row: list[str], spaced: bool) -> bool:
    """Return whether a line without values, such as a name or a failed run, belongs with this `row`."""
    text = _text(cells)
    if TITLE.match(text) or role(text) or role(cells[0]):
        return False
    if spaced:
        few = len(cells) < min(max(len(pasted.split_values(row)[1]), 2), 5)
        return len(text.split()) <= 8 and (is_name(text) or (few and not parse(text).statistics))
    if not any(cell and cell != cells[0] for cell in cells):
        return len(text.split()) <= 8
    odd = [
        plain_name(cell)
        for cell, usual in zip(cells[1:], row[1:], strict=False)
        if parts(usual) and is_word(cell)
    ]
    has_names = len(row) > 2 and all(map(is_word, row[:2])) and all(cells[:2])
    return set(odd) <= words("failures") or (len(odd) == 1 and has_names)


def _cut(rows: list[Row], spaced: bool) -> tuple[list[tuple[list[Row], list[Row]]], list[Row]]:
    """Return each stretch of rows of values with the lines above it, and the lines left at the end."""
    stretches: list[tuple[list[Row], list[Row]]] = []
    above: list[Row] = []
    usual = None if spaced else _usual_shape(rows)
    for row in rows:
        may_be_header = bool(above) or not stretches
        has_values = _has_values(row[1], spaced) or _has_shape(
            row[1], usual, follows_values=not may_be_header
        )
        is_first_problem = bool(above) and _is_first_problem(row[1], above[-1][1])
        if not has_values or (may_be_header and not is_first_problem and _is_numbered_header(row[1])):
            above.append(row)
            continue
        among: list[Row] = []
        while above and _belongs_with(above[-1][1], row[1], spaced):
            if not stretches and not (above[1:] and (spaced or _may_be_data(above[-1][1], row[1]))):
                break
            among.insert(0, above.pop())
        if above or not stretches:
            stretches.append((above, []))
        stretches[-1][1].extend([*among, row])
        above = []
    body = stretches[-1][1] if stretches and not spaced else []
    for _, cells in list(above) if body else []:  # the last runs may have failed
        if (
            not any(cells[1:])
            or len(cells) != len(body[0][1])
            or not _belongs_with(cells, body[0][1], spaced)
        ):
            break
        body.append(above.pop(0))
    return stretches, above


def _may_be_data(cells: list[str], row: list[str]) -> bool:
    """Return whether a line above a file's first `row` of values is a lone name, or a run without a value."""
    if cells[0] and cells[0] == row[0]:
        return True
    if _is_numbered_header(cells):
        return False
    others = {plain_name(cell) for cell in cells[1:] if is_word(cell) and cell != cells[0]}
    return not others or not others.isdisjoint(words("failures") - {"error"})


def _tables(grid: Grid) -> list[Table]:
    """Return the tables of one grid. A header after rows of values starts another table."""
    rows, spaced = pasted.split_lines(grid.rows) if grid.separator in (" ", "\0") else (grid.rows, False)
    if rows and grid.separator in (None, ",", ";"):
        rows = _squared(rows, is_sheet=grid.separator is None)
    runs, below = _cut(rows, spaced)
    found: list[Table] = []
    for above, body in runs:
        titles = [i for i, (_, cells) in enumerate(above) if TITLE.match(_text(cells))]
        top = [cells for _, cells in (above[titles[-1] :] if titles else above[-6:])]
        body, labels, left_out = pasted.aligned_body(_with_spreads(body, spaced), top[bool(titles) :], spaced)
        if not body:
            continue
        head, doubt = pasted.aligned_head(top[bool(titles) :], labels, len(body[0][1]), spaced)
        caption = "\n".join(map(_text, top[: len(top) - len(head)]))
        if found and not titles and TITLE.match(found[-1].caption) and len(above) < 4:  # it continues
            caption = "\n".join([found[-1].caption.splitlines()[0], caption])
        for start, end in _folds(head, body):
            part = (
                [(line, cells[start:end]) for line, cells in body if any(cells[start:end])] if end else body
            )
            found.append(_table(caption, [row[start:end] for row in head], part, left_out, doubt))
    if found and len(below) <= 3:  # a footnote, or a caption under the table
        found[-1].caption = " ".join([found[-1].caption, *(_text(cells) for _, cells in below)]).strip()
    return [table for table in found if table.cells.size]


def _squared(rows: list[Row], *, is_sheet: bool) -> list[Row]:
    """Return the rows of a sheet or CSV file with their header in place, and without empty outer columns."""
    header = rows[0][1]
    start = 0 if header[0] else min(len(list(takewhile(not_, cells))) for _, cells in rows)
    end = max(len(trimmed(cells)) for _, cells in rows)
    if is_sheet:  # its rows end at their last value
        rows = [(line, cells + [""] * (end - len(cells))) for line, cells in rows]
    elif len(header) == end - 1 and is_count([cells[0] for _, cells in rows[1:99]]):
        rows = [(rows[0][0], ["", *header]), *rows[1:]]  # it has no cell for the rows' numbers
    if start == 0 and all(len(cells) <= end for _, cells in rows):
        return rows
    return [(line, cells[start:end]) for line, cells in rows]


def _folds(head: list[list[str]], body: list[Row]) -> list[tuple[int, int | None]]:
    """Return the columns of each part of a table that is folded, so that its headings come again."""
    top = next((row for row in head if role(row[0]) in ("dataset", "algorithm")), [""])
    starts = [j for j, cell in enumerate(top) if cell == top[0] and (j == 0 or top[j - 1] != cell)]
    if len(starts) < 2 and head and len(body) < 200:
        columns = list(zip(*(cells for _, cells in body), strict=True))
        starts = _names_come_again(head[-1], columns) or _first_column_comes_again(columns)
    elif not all(any(is_word(cells[j]) for _, cells in body) for j in starts):
        starts = []
    return list(pairwise([*starts, len(body[0][1])])) if starts[1:] else [(0, None)]


def _names_come_again(headings: list[str], columns: list[tuple[str, ...]]) -> list[int]:
    """Return the columns of names that stand before values with the same heading, if there are several."""
    pairs = enumerate(pairwise(columns))
    starts = [j for j, (names, values) in pairs if all(map(is_word, names)) and all(map(parts, values))]
    return starts if starts[1:] and len({headings[j + 1] for j in starts}) == 1 else []


def _first_column_comes_again(columns: list[tuple[str, ...]]) -> list[int]:
    """Return the first column, and those that start as it does and follow an empty one."""
    alike = [j for j, column in enumerate(columns) if column[:3] == columns[0][:3]]
    return [j for j in alike if j == 0 or not any(columns[j - 1])]


def _lone_name(cells: list[str]) -> str:
    """Return the name in a row that holds nothing else, or ""."""
    name, *others = set(cells) - {""} or {""}
    return name if cells[1:] and not others and is_word(name) and not parse(name).statistics else ""


def _is_title(cells: list[str]) -> bool:
    """Return whether a row of headers holds only a title and perhaps parameters, as in `Dim 10,,pop=50`."""
    others = [cell for cell in cells[1:] if cell]
    parameters = {cell.partition("=")[0] for cell in others if "=" in cell}
    return is_word(cells[0]) and not role(cells[0]) and len(parameters) == len(others) != 1


def _table(caption: str, head: list[list[str]], body: list[Row], left_out: list[str], doubt: str) -> Table:
    """Make a table. A name alone on a line labels the next row: in its first cell if that is free."""
    if head[1:] and _is_title(head[0]):
        caption, head = f"{caption}\n{head[0][0]}".strip(), head[1:]
    elif head and not role(head[-1][0]) and not any(cells[0] for _, cells in body):  # a title in the margin
        caption = f"{caption}\n{head[-1][0]}".strip()
    rows, lines, sections, waiting = [], [], [], ""
    for line, cells in body:
        name = _lone_name(cells) if cells[-1] in ("", cells[0]) else ""
        if name:
            waiting = name
            continue
        rows.append([waiting, *cells[1:]] if waiting and not cells[0] else cells)
        sections.append(waiting if cells[0] else "")
        lines.append(line)
        waiting = ""
    origins = {"line": np.array(lines), "section": np.array(sections, dtype=object)}
    return Table(caption, head, np.array(rows, dtype=object), origins, left_out=left_out, doubt=doubt)


def _with_spreads(body: list[Row], spaced: bool) -> list[Row]:
    """Put a spread such as (0.1) or ± 0.1 back with its value, from the next cell or the next line."""
    rows: list[Row] = []
    for line, cells in body:
        text = "\0" + "\0".join(cells)
        if "±" not in text and "\0(" not in text and "\0[" not in text:
            rows.append((line, cells))
            continue
        cells, filled = list(cells), [cell for cell in cells if cell]
        if spaced and not any(map(is_word, filled)):
            cells = filled = re.findall(r"\([^()]*\)|±[^±]*", "".join(filled)) or filled
        only_spreads = all(is_void(cell) or (parts(cell) and parts(cell)[0].joiner) for cell in filled)
        if rows and only_spreads and len(cells) <= len(rows[-1][1]):
            for back, cell in enumerate(reversed(cells), 1):
                rows[-1][1][-back] = joined(rows[-1][1][-back], cell if parts(cell) else "")
            continue
        for j in range(len(cells) - 1, 0, -1):
            if cells[j].startswith("±") or (cells[j - 1] == "±" and parts(cells[j])):
                cells[j - 1 : j + 1] = [joined(cells[j - 1], cells[j]), ""]
        rows.append((line, [cell for cell in cells if cell] if spaced else cells))
    return rows
