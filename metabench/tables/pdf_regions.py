"""Find the captions on a PDF's page, and the lines of the table that belongs to each."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from metabench.tables.pdf_lines import Line, lines_of
from metabench.tables.pdf_text import Rule, Sheet, Word

TABLE = r"(?:T ?able|T ?ABLE|Tab\.|Cuadro|Tabla|Tabela|Tabelle|Tableau)"
_CAPTION = re.compile(
    rf"{TABLE} ?((?:[A-Z]\.?)?\d+(?:[.-]\d+)?[a-z]?|[IVXL]+)"
    r"(?:$| ?[.:|\u2013\u2014-](?!\d) ?(.*)| ((?![a-z]|,).*|cont(?:inued|\b).*))"
)
_OTHER_CAPTION = re.compile(r"(Fig(ure|ura|\.)?|FIG(URE|\.)?|Algorithm) ?\d+\b")
_CONTINUED = re.compile(r"\W*cont(inued|inuation|\b)", re.IGNORECASE)
_WIDEST_GAP = 4.0
"""No two lines of a table are more ems apart than this."""

Extent = tuple[float, float]
EVERYWHERE: Extent = (-math.inf, math.inf)


class Caption(NamedTuple):
    """The start of a table's caption."""

    number: str
    line: Line
    """Its first line, without what stands beside it in another column."""

    @property
    def is_continued(self) -> bool:
        """Return whether it only says that an earlier table goes on."""
        found = _CAPTION.fullmatch(self.line.text)
        return bool(found and _CONTINUED.match(found[2] or found[3] or ""))


class Region(NamedTuple):
    """The lines of a table on one page."""

    caption: str
    lines: list[Line]
    reaches_end: bool = False
    """Whether nothing follows it on the page, so that it may go on overleaf."""
    is_blank: bool = False
    """Whether the page has no text where the table should be."""


def find_captions(sheet: Sheet) -> list[Caption]:
    """Return the captions of a sheet's tables, from the top. A sentence that names a table is none."""
    found = []
    for word in sheet.words:
        if not re.match(f"{TABLE}|T$", word.text):
            continue
        beside = [one for one in sheet.words if abs(one.baseline - word.baseline) < 0.3 * word.size]
        if any(0 <= word.left - one.right < 0.9 * word.size for one in beside if one is not word):
            continue
        line = Line(sorted((one for one in beside if one.left >= word.left), key=_left)).split(1.4)[0]
        line = _up_to_gutter(line, _middle(sheet))
        if (match := _CAPTION.fullmatch(line.text)) and not _follows_prose(sheet, word):
            found.append(Caption(match[1], line))
    return sorted(found, key=lambda caption: (round(caption.line.baseline), caption.line.words[0].left))


def _middle(sheet: Sheet) -> float:
    """Return the horizontal middle of a sheet's text, where the gutter between two columns would be."""
    return (min(word.left for word in sheet.words) + max(word.right for word in sheet.words)) / 2


def _up_to_gutter(line: Line, middle: float) -> Line:
    """Return the part of a line before a wide gap in the middle of the page, or all of it if it has none."""
    for count, (before, word) in enumerate(pairwise(line.words), 1):
        if before.right < middle < word.left and word.left - before.right > 0.85 * line.size:
            return Line(line.words[:count])
    return line


def _left(word: Word) -> float:
    return word.left


def _follows_prose(sheet: Sheet, word: Word) -> bool:
    """Return whether a word continues an unfinished sentence from the line above it."""
    above = [
        one
        for one in sheet.words
        if 0.8 < (word.baseline - one.baseline) / word.size < 1.45 and one.left > word.left - 2 * word.size
    ]
    line = Line(sorted(above, key=_left)).split(1.0)[0] if above else None
    return bool(line and line.is_prose and line.text[-1] != "." and line.words[0].left < word.right)


def _lines_in(sheet: Sheet, extent: Extent) -> list[Line]:
    """Return the lines of the words in one column of a sheet."""
    return lines_of([word for word in sheet.words if extent[0] <= word.middle <= extent[1]])


def _extent(sheet: Sheet, caption: Caption, step: int) -> Extent:
    """Return the part of the page's width that a table takes. `step` is 1 if it is under its caption.

    Its first long ruled line tells. Without one, it takes one column if prose or a caption is in the other.
    """
    line = caption.line
    left, right, size = line.words[0].left, line.words[-1].right, line.size
    near = [rule for rule in sheet.rules[::step] if 0 < step * (rule.height - line.baseline) < 12 * size]
    near = [
        rule for rule in near if rule.left < right and rule.right > left and rule.right - rule.left > 8 * size
    ]
    if near:
        widest = max(near, key=lambda rule: (round((rule.right - rule.left) / size / 3), -step * rule.height))
        is_first_wide = 2.2 * (near[0].right - near[0].left) > widest.right - widest.left
        rule = near[0] if is_first_wide else widest
        return _widened(sheet, line, (min(rule.left, left) - size, max(rule.right, right) + size / 2), step)
    middle = _middle(sheet)
    if left < middle < right:
        return EVERYWHERE
    halves = [(-math.inf, middle), (middle, math.inf)]
    own, other = halves if right <= middle else halves[::-1]
    beside = [
        one for one in _lines_in(sheet, other) if -size < step * (one.baseline - line.baseline) < 9 * size
    ]
    return own if sum(one.is_prose or _is_caption(one) for one in beside) > 2 or left > middle else EVERYWHERE


def _rule_beside(sheet: Sheet, caption: Line) -> Rule | None:
    """Return the top line of a table that stands right of its narrow caption, or None if none does."""
    left, right, size = caption.words[0].left, caption.words[-1].right, caption.size
    near = [rule for rule in sheet.rules if -1.5 * size < rule.height - caption.baseline < 6 * size]
    if any(rule.left < right and rule.right > left and rule.height > caption.baseline for rule in near):
        return None
    level = [rule for rule in near if rule.height < caption.baseline and right < rule.left < left + 20 * size]
    return level[0] if level else None


def _widened(sheet: Sheet, caption: Line, extent: Extent, step: int) -> Extent:
    """Widen a table's extent over the words that stick out of its ruled lines."""
    size, (left, right) = caption.size, extent
    cut = [
        word
        for word in sheet.words
        if 0 < step * (word.baseline - caption.baseline) < 12 * size
        and word.left < right - size
        and word.right > left + size
    ]
    return min([left, *(word.left for word in cut)]), max([right, *(word.right for word in cut)])


def _is_caption(line: Line) -> bool:
    """Return whether a line starts the caption of a table or a figure."""
    return bool(_CAPTION.fullmatch(line.text) or _OTHER_CAPTION.match(line.text))


def _caption_lines(sheet: Sheet, lines: list[Line], extent: Extent) -> list[Line]:
    """Return the lines of the caption that `lines` start with."""
    taken = lines[:1]
    for line in lines[1:10]:
        last = taken[-1]
        is_ruled_off = any(
            last.baseline < rule.height < line.baseline and rule.left < extent[1] and rule.right > extent[0]
            for rule in sheet.rules
        )
        is_one_run = len(line.split(1.0)) == 1 and 2 * len(line.numbers) <= len(line.phrases)
        if is_ruled_off or not is_one_run or line.baseline - last.baseline > 2.1 * max(line.size, last.size):
            break
        taken.append(line)
    return taken


def table_lines(lines: list[Line], start: float, step: int) -> Iterator[Line]:
    """Yield lines from the height `start` on, until prose, a caption or a wide gap ends the table."""
    height = start
    for line in lines:
        is_far = step * (line.baseline - height) > _WIDEST_GAP * max(line.size, 7)
        if is_far or line.is_prose or _is_caption(line):
            return
        yield line
        height = line.baseline


def _without_tail(lines: list[Line]) -> list[Line]:
    """Return a table's lines up to its last row, with the rest of a label that wraps."""
    end = max(
        (i + 1 for i, line in enumerate(lines) if len(line.phrases) > 1 and not line.is_prose), default=0
    )
    is_close = end and lines[end:] and lines[end].baseline - lines[end - 1].baseline < 1.3 * lines[end].size
    return lines[: end + bool(is_close and len(lines[end].words) < 4)]


def region_of(sheet: Sheet, caption: Caption, step: int) -> Region:
    """Return the table under a caption if `step` is 1, or above it if `step` is -1."""
    beside = _rule_beside(sheet, caption.line) if step > 0 else None
    extent = (caption.line.words[0].left - 1, beside.left) if beside else _extent(sheet, caption, step)
    lines = _lines_in(sheet, extent)
    at = min(range(len(lines)), key=lambda i: abs(lines[i].baseline - caption.line.baseline))
    lines[at] = lines[at].between(caption.line.words[0].left, math.inf) or caption.line
    own = _caption_lines(sheet, lines[at:], extent)
    text = re.sub(r"(?<=[a-z])- (?=[a-z])", "", " ".join(line.text for line in own))
    text = re.sub(rf"{TABLE} ?{re.escape(caption.number)}\W*", f"Table {caption.number}. ", text, count=1)
    if step < 0:
        return Region(text, _without_tail(list(table_lines(lines[:at][::-1], own[0].baseline, -1))[::-1]))
    rest = lines[at + len(own) :]
    if beside:
        rest = [line for line in _lines_in(sheet, beside[1:]) if line.baseline > beside.height]
        own = own[:1]
    found = list(table_lines(rest, own[-1].baseline, 1))
    table = _without_tail(found)
    notes = [line.text for line in rest[len(table) : len(table) + 2] if "bold" in line.text.lower()]
    is_blank = not rest or rest[0].baseline - own[-1].baseline > _WIDEST_GAP * own[-1].size
    return Region(" ".join([text, *notes]), table, len(table) == len(rest), is_blank)


def region_at_top(sheet: Sheet) -> Region:
    """Return the lines at the top of a page that may continue a table from the page before."""
    lines = lines_of(sheet.words)
    table = _without_tail(list(table_lines(lines, lines[0].baseline, 1))) if lines else []
    return Region("", table, len(table) == len(lines))
