"""Put the lines of a table from a PDF into columns, by where their phrases stand."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from metabench.records.observations import Box
from metabench.tables.cells import clean, is_void, is_whole
from metabench.tables.grid import Cell
from metabench.tables.pdf_lines import Line, is_number, merged, with_signs
from metabench.tables.pdf_text import Sheet, Word

_UNKNOWN_SIGN = "A sign that the PDF's font leaves unnamed is a minus before a number, and ± between two."
_UNFINISHED = re.compile(r"(±|\d[eE][-+\u2212]?|\u00d7)$")

Placed = dict[int, Word]
"""The phrases of one row, by column."""


class Block(NamedTuple):
    """Rows of headers above rows of values, all of one width."""

    head: list[list[str]]
    body: list[list[str]]


class _Columns(NamedTuple):
    """Where the columns of a block stand."""

    spans: list[tuple[float, float]]
    first_value: int
    """The first column that holds mostly numbers with decimals, or else numbers."""

    def of(self, word: Word) -> int:
        """Return the column that a phrase overlaps most, or else the nearest."""
        overlaps = [min(word.right, right) - max(word.left, left) for left, right in self.spans]
        touched = [j for j, overlap in enumerate(overlaps) if overlap > 0]
        if touched and touched[0] < self.first_value and not is_number(word.text):
            return touched[0]
        return overlaps.index(max(overlaps))


def _has_values(line: Line) -> bool:
    """Return whether a line is a row of values. A header may hold whole numbers, but little else."""
    return line.is_row and not (
        all(is_whole(word.text) for word in line.numbers)
        and not is_number(line.phrases[-1].text)
        and not is_void(line.phrases[-1].text)
    )


def blocks_of(sheet: Sheet, lines: list[Line]) -> list[Block]:
    """Return the blocks of a table. A line of headers after rows of values starts another."""
    return [_block(sheet, head, body) for head, body in _split(sheet, lines) if any(map(_has_values, body))]


def _split(sheet: Sheet, lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Yield the lines of each block's header and body."""
    rows = [line for line in lines if _has_values(line)]
    if not rows:
        return
    usual = median(len(line.numbers) for line in rows)
    start = median(line.numbers[min(len(line.numbers) - 1, 1)].left for line in rows)
    head: list[Line] = []
    body: list[Line] = []
    for line in lines:
        names = [one for one in line.phrases if one.right > start and re.search(r"[^\W\d]{2}|\w\d", one.text)]
        names = [one for one in names if not is_number(one.text) and not is_void(one.text)]
        is_header = not _has_values(line) and (len(names) > 1 or (names and usual < 3))
        if is_header and body:
            yield head, body
            head, body = [], []
        is_label = not names and not line.numbers and head and len(line.phrases) == 1
        if (
            body
            or _has_values(line)
            or (is_label and (_is_near(line, rows) or _is_ruled_off(sheet, head[-1], line, line.phrases)))
        ):
            body.append(line)
        else:
            head.append(line)
    yield head, body


def _is_near(line: Line, rows: list[Line]) -> bool:
    """Return whether a line is too near a row of values to be a row of its own."""
    return any(abs(row.baseline - line.baseline) < 0.85 * line.size for row in rows)


def _is_ruled_off(sheet: Sheet, above: Line, line: Line, words: list[Word]) -> bool:
    """Return whether a ruled line runs between two lines, over or under any of some words."""
    between = [rule for rule in sheet.rules if above.baseline < rule.height < line.baseline]
    return any(rule.left < word.middle < rule.right for rule in between for word in words)


def _find_columns(body: list[Line]) -> _Columns:
    """Return the columns that the fullest rows have, and further ones for what fits in none of those."""
    counts = Counter(len(line.numbers) for line in body if line.numbers)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    full = [line for line in body if len(line.numbers) >= usual]
    spans = _overlapping([word for line in full for word in line.numbers])
    for lines in (full, body):
        others = [word for line in lines for word in line.phrases]
        others = [
            word for word in others if all(word.right <= left or word.left >= right for left, right in spans)
        ]
        if lines is body:  # a lone value between two columns belongs to both
            others = [
                word
                for word in others
                if not spans[0][0] < word.left < spans[-1][1] or not is_number(word.text)
            ]
        spans = sorted(spans + _overlapping(others))
    columns = _Columns(spans, 0)
    numbers = [word for line in full for word in line.numbers]
    values = [word for word in numbers if not is_whole(word.text)] or numbers
    return _Columns(spans, min(map(columns.of, values)))


def _overlapping(words: list[Word]) -> list[tuple[float, float]]:
    """Return the stretches that some words cover. A word that alone would bridge two is passed over."""
    spans: list[tuple[float, float]] = []
    for word in sorted(words, key=lambda word: word.right - word.left):
        met = [(left, right) for left, right in spans if left < word.right and right > word.left]
        if len(met) > 1 and not is_number(word.text):
            continue
        spans = [span for span in spans if span not in met]
        edges = [word.left, word.right, *(edge for span in met for edge in span)]
        spans.append((min(edges), max(edges)))
    return sorted(spans)


def _place(words: list[Word], columns: _Columns) -> Placed:
    """Put the phrases of a line into columns. Two numbers in one column make its cell unreadable."""
    placed: Placed = {}
    for word in words:
        j = columns.of(word)
        if j not in placed:
            placed[j] = word
        else:
            clash = is_number(placed[j].text) and is_number(word.text) and word.text[0] not in "(±"
            placed[j] = merged(placed[j], word, " ? " if clash else " ")
    return placed


def _wrapped(upper: Word, lower: Word) -> Word:
    """Return a cell that goes over two lines."""
    is_one_word = upper.text[-1] == "-" or _UNFINISHED.search(upper.text)
    return merged(upper, lower, "" if is_one_word else " ")


def _body_rows(body: list[Line], columns: _Columns) -> list[Placed]:
    """Return a block's rows. A line of labels alone goes to the row that it is nearest to or wraps from."""
    placed = {line: _place(line.phrases, columns) for line in body}
    rows = [line for line in body if max(placed[line]) >= columns.first_value]
    pitch = median([b.baseline - a.baseline for a, b in pairwise(rows)] or [1.2 * body[0].size])
    for above, line in zip([None, *body], body, strict=False):
        nearest = min(rows, key=lambda row: abs(row.baseline - line.baseline + 0.1 * line.size))
        before = placed.get(above, {}) if above else {}
        if line in rows:
            goes_on = all(
                j in before and _UNFINISHED.search(before[j].text)
                for j in placed[line]
                if j >= columns.first_value
            )
            target = above if goes_on else None
        elif abs(nearest.baseline - line.baseline) < 0.8 * pitch:
            target = nearest
        else:
            is_wrapped = (
                line.text[0].islower() or line.text[0] == "(" or bool(above and above.text[-1] == "-")
            )
            target = above if is_wrapped and before.keys() >= placed[line].keys() else None
        if target in placed and target is not None:
            for j, word in placed.pop(line).items():
                pair = sorted([word, *filter(None, [placed[target].get(j)])], key=lambda one: one.baseline)
                placed[target][j] = _wrapped(*pair) if pair[1:] else word
    return list(placed.values())


def _header_line(line: Line, columns: _Columns) -> Placed:
    """Put a line of headers into columns. Where they are set so close as to run together, go word by word."""
    by_word = _place(line.words, columns)
    values = range(columns.first_value, len(columns.spans))
    return (
        by_word
        if all(j in by_word for j in values) and len(line.phrases) > 1
        else _place(line.phrases, columns)
    )


def _head_rows(sheet: Sheet, head: list[Line], columns: _Columns) -> list[Placed]:
    """Return a block's rows of headers. Lines that only wrap the same headers become one row."""
    rows: list[Placed] = []
    corner: Placed = {}
    last = None
    for line in head:
        placed = _header_line(line, columns)
        own = {j: word for j, word in placed.items() if j >= columns.first_value}
        corner = _stack(corner, {j: word for j, word in placed.items() if j not in own})
        if own and last and _only_wraps(sheet, last, line, rows[-1], own):
            rows[-1] = _stack(rows[-1], own)
        elif own:
            rows.append(own)
        last = line if own else last
    return [*rows[:-1], rows[-1] | corner] if rows else []


def _stack(upper: Placed, lower: Placed) -> Placed:
    """Return two lines of headers as one."""
    return upper | lower | {j: _wrapped(upper[j], lower[j]) for j in upper.keys() & lower.keys()}


def _only_wraps(sheet: Sheet, above: Line, line: Line, upper: Placed, lower: Placed) -> bool:
    """Return whether a line of headers continues the one above it, and is no level of its own."""
    if line.baseline - above.baseline < 0.85 * line.size and not _repeats(lower):
        return True
    is_ruled_off = _is_ruled_off(sheet, above, line, list(upper.values()))
    in_brackets = {j for j, word in lower.items() if word.text.startswith("(")}
    goes_on = next(iter(upper.values())).text.endswith("-") or in_brackets == upper.keys()
    is_title = len(upper) == 1 < len(lower) and not goes_on
    return not (is_ruled_off or is_title or (_repeats(lower) and len(lower) >= len(upper)))


def _repeats(row: Placed) -> bool:
    """Return whether many of a row's headers come twice, as Mean and Std do under each algorithm."""
    return len({word.text for word in row.values()}) <= 0.7 * len(row)


def _block(sheet: Sheet, head: list[Line], body: list[Line]) -> Block:
    """Return the cells of a block."""
    columns = _find_columns(body)

    def cells(row: Placed) -> list[str]:
        return [_cell(sheet, row[j]) if j in row else "" for j in range(len(columns.spans))]

    return Block(
        list(map(cells, _head_rows(sheet, head, columns))), list(map(cells, _body_rows(body, columns)))
    )


def _cell(sheet: Sheet, word: Word) -> Cell:
    """Return a phrase as a cell, with its place on the page."""
    text, is_guess = with_signs(word.text)
    top, bottom = word.baseline - 0.85 * word.size, word.baseline + 0.25 * word.size
    box = Box(sheet.page, sheet.turns, word.left, top, word.right, bottom)
    return Cell(clean(text), word.is_bold, box, _UNKNOWN_SIGN if is_guess else "")
