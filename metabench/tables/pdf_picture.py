"""Draw parts of a PDF's pages, with some cells outlined."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageDraw

from metabench.records.observations import Box
from metabench.tables.pdf_text import open_pdf, upright

_SCALE = 1.8
"""Pixels for each point."""
_MOST_PIXELS = 3000
"""A page is drawn no larger than this on its longer side."""
_ROOM_FOR_LABELS, _ROOM_FOR_HEADER, _ROOM_AROUND = 140, 45, 24
"""How many points are shown left of a table's values, above them, and around the outlined cells."""
_OUTLINE = "#d1242f"


class Excerpt(NamedTuple):
    """The cells to outline on one page, and a box around all the values of their table there."""

    cells: Sequence[Box]
    table: Box


def draw_excerpts(path: Path, content: bytes, excerpts: Sequence[Excerpt]) -> Iterator[bytes]:
    """Yield a PNG of each excerpt, with its table's header above it."""
    with open_pdf(path, content) as document:

        @lru_cache(maxsize=4)
        def drawn(number: int, turns: int) -> tuple[Image.Image, Any]:
            page = document[number - 1]
            page.set_rotation(90 * turns)
            bitmap = page.render(scale=min(_SCALE, _MOST_PIXELS / max(page.get_size())), grayscale=True)
            return bitmap.to_pil(), bitmap.get_posconv(page)

        for excerpt in excerpts:
            yield _draw(*drawn(*excerpt.table[:2]), excerpt)


def _pixels(positions: Any, box: Box) -> tuple[int, int, int, int]:
    """Return a box in the pixels of its page's picture."""
    corners = []
    for x, y in ((box.left, box.top), (box.right, box.bottom)):
        corners += positions.to_bitmap(*upright(x, y, box.turns))  # each of these turns undoes itself
    return corners[0], corners[1], corners[2], corners[3]


def _draw(page: Image.Image, positions: Any, excerpt: Excerpt) -> bytes:
    """Return the PNG of one excerpt. Rows between the header and the cells are left out."""
    cells = reduce(Box.union, excerpt.cells)
    wide = excerpt.table._replace(left=excerpt.table.left - _ROOM_FOR_LABELS, right=excerpt.table.right + 8)
    header = wide._replace(top=wide.top - _ROOM_FOR_HEADER, bottom=wide.top)
    rows = wide._replace(top=cells.top - _ROOM_AROUND, bottom=cells.bottom + _ROOM_AROUND)
    strips = [header.union(rows)] if rows.top < header.bottom + _ROOM_AROUND else [header, rows]
    areas = [_within(_pixels(positions, strip), page) for strip in strips]
    height = sum(bottom - top + 6 for _, top, _, bottom in areas) - 6
    picture = Image.new("RGB", (areas[0][2] - areas[0][0], height), "silver")
    picture.paste(page.crop(areas[0]))
    picture.paste(page.crop(areas[-1]), (0, height - areas[-1][3] + areas[-1][1]))
    right_by, down_by = -areas[-1][0], height - areas[-1][3]
    for cell in excerpt.cells:
        left, top, right, bottom = _pixels(positions, cell)
        outline = (left + right_by - 3, top + down_by - 1, right + right_by + 3, bottom + down_by + 1)
        ImageDraw.Draw(picture).rectangle(outline, outline=_OUTLINE, width=2)
    picture.quantize(32, Image.Quantize.FASTOCTREE).save(png := BytesIO(), "PNG")
    return png.getvalue()


def _within(area: tuple[int, int, int, int], page: Image.Image) -> tuple[int, int, int, int]:
    """Return an area cut to the page, and at least one pixel large."""
    left, top = (min(max(start, 0), size - 1) for start, size in zip(area[:2], page.size, strict=True))
    return left, top, max(min(area[2], page.width), left + 1), max(min(area[3], page.height), top + 1)
