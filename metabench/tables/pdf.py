"""Read the tables of a PDF as grids. A table is found by its caption, so prose is never taken for data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError
from metabench.tables.grid import Document, Grid
from metabench.tables.pdf_columns import Block, blocks_of
from metabench.tables.pdf_lines import Line, lines_of
from metabench.tables.pdf_regions import TABLE, Caption, Region, find_captions, region_at_top, region_of
from metabench.tables.pdf_text import MAX_CHARACTERS, Sheet, Word, open_pdf, read_sheets

_NO_TEXT = "it has no text layer: its numbers are drawn or scanned"
_SCANNED = "the page is a scan, whose recognised text cannot be trusted"


def pdf_document(path: Path, content: bytes) -> Document:
    """Return a grid for each block of each table in a PDF, and all of its text."""
    with open_pdf(path, content) as document:
        texts = [_text_of(path, page) for page in document]
        if not any(map(str.strip, texts)):
            raise InputError(
                f"{path} has no text layer: its pages are pictures. Type its tables into a file."
            )
        running = _running_lines(texts)

        @cache
        def sheets(page: int) -> list[Sheet]:
            found = read_sheets(document[page - 1], page) if page <= len(texts) else []
            return [own for sheet in found if (own := _without_margins(sheet, running)).words]

        pages = [page for page, text in enumerate(texts, 1) if re.search(TABLE, text)]
        captions = [(sheet, one) for page in pages for sheet in sheets(page) for one in find_captions(sheet)]
        return Document("a PDF", list(_grids(captions, sheets)), "\n".join(texts))


def _text_of(path: Path, page: Any) -> str:
    """Return the text of a page, without the hyphens that end its lines."""
    text = page.get_textpage()
    if text.count_chars() > MAX_CHARACTERS:
        raise InputError(f"{path} has a page of over {MAX_CHARACTERS:,} characters, the limit. Leave it out.")
    return re.sub("[\x02\ufffe]", "", text.get_text_range())


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text)


def _running_lines(texts: list[str]) -> set[str]:
    """Return the letters of the lines that start or end many pages, as a journal's name does."""
    ends = [{_letters(line) for line in [*text.splitlines()[:3], *text.splitlines()[-3:]]} for text in texts]
    counts = Counter(letters for page in ends for letters in page)
    return {letters for letters, pages in counts.items() if pages > max(2, len(texts) / 3) and letters}


def _without_margins(sheet: Sheet, running: set[str]) -> Sheet:
    """Return a sheet without its running heads, its page number and a manuscript's line numbers."""
    lines = lines_of(sheet.words)
    dropped = [
        word
        for inwards in (lines[:2], lines[:-4:-1])
        for line in takewhile(lambda line: _is_marginal(line, running), inwards)
        for word in line.words
    ]
    gone = set(map(id, dropped + _line_numbers(lines)))
    return sheet._replace(words=[word for word in sheet.words if id(word) not in gone])


def _is_marginal(line: Line, running: set[str]) -> bool:
    """Return whether a line is a page number, or is made of the lines that run through the paper."""
    rest = letters = _letters(line.text)
    for known in sorted(running, key=len, reverse=True):
        rest = rest.replace(known, "")
    is_running = not rest and len(letters) > 5 and not re.match(TABLE, line.text)
    return is_running or re.fullmatch(r"(Page )?\d{1,5}( of \d+)?", line.text) is not None


def _line_numbers(lines: list[Line]) -> list[Word]:
    """Return the words that number a manuscript's lines, in a margin that holds nothing else."""
    words = [word for line in lines for word in line.words]
    margin = min((word.left for word in words if not word.text.isdecimal()), default=0)
    numbers = [word for word in words if word.right < margin - word.size / 2]
    return numbers if len(numbers) > 4 else []


def _count_rows(region: Region) -> int:
    return sum(line.is_row for line in region.lines)


def _regions(captions: list[tuple[Sheet, Caption]]) -> list[Region]:
    """Return the table of each caption. All stand under their captions or all above, as most of them do."""
    under, above = ([region_of(sheet, caption, step) for sheet, caption in captions] for step in (1, -1))
    has_rows = [sum(_count_rows(region) > 1 for region in regions) for regions in (under, above)]
    return above if has_rows[1] > has_rows[0] else under


def _grids(captions: list[tuple[Sheet, Caption]], sheets: Callable[[int], list[Sheet]]) -> Iterator[Grid]:
    """Yield the grids of all tables, each with its continuations on later pages."""
    tables: dict[str, tuple[str, Sheet, Region, list[Block]]] = {}
    for (sheet, caption), region in zip(captions, _regions(captions), strict=True):
        blocks = [] if sheet.is_scanned else _with_overleaf(sheet, region, sheets)
        if caption.number not in tables or (blocks and not tables[caption.number][3]):
            tables[caption.number] = region.caption, sheet, region, blocks
        elif caption.is_continued or region.caption[:40] == tables[caption.number][0][:40]:
            tables[caption.number][3].extend(blocks)
        elif blocks:  # the paper uses a number twice
            tables[f"{caption.number} {len(tables)}"] = region.caption, sheet, region, blocks
    numbers = count(1)
    for text, sheet, region, blocks in tables.values():
        if not blocks:
            reason = _SCANNED if sheet.is_scanned else _NO_TEXT if region.is_blank else ""
            yield Grid([(0, [text])], page=sheet.page, unreadable=reason)
        for block in _continued(blocks):
            rows = [(next(numbers), cells) for cells in (*block.head, *block.body) if any(cells)]
            yield Grid([(0, [text]), *rows], page=sheet.page)


def _with_overleaf(sheet: Sheet, region: Region, sheets: Callable[[int], list[Sheet]]) -> list[Block]:
    """Return the blocks of a table, with those that go on at the top of the next pages without a caption."""
    blocks = blocks_of(sheet, region.lines)
    while blocks and region.reaches_end:
        following = [one for one in sheets(sheet.page + 1) if one.turns == sheet.turns]
        if not following:
            break
        sheet, region = following[0], region_at_top(following[0])
        more = blocks_of(sheet, region.lines)
        if not more or abs(len(more[0].body[0]) - len(blocks[-1].body[0])) > bool(more[0].head):
            break
        blocks += more
    return blocks


def _continued(blocks: list[Block]) -> list[Block]:
    """Join each block to the one before it if it is as wide, and has the same header or none."""
    found: list[Block] = []
    for block in blocks:
        last = found[-1] if found else None
        if not last or len(block.body[0]) != len(last.body[0]):
            found.append(block)
        elif block.head in ([], last.head):
            last.body.extend(block.body)
        else:  # it may have new names over the same statistics
            found.append(block._replace(head=block.head + last.head[len(block.head) :]))
    return found
