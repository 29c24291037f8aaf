"""Read the words and the ruled lines of a PDF's pages, with pypdfium2.

Spaces in a PDF's text are unreliable, so words are told apart by the gaps between their characters alone.
Lengths without a unit are in ems, the size of the type.
"""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from metabench.core.errors import InputError

MAX_PAGES = 300
MAX_CHARACTERS = 50_000
"""The most characters on one page. A page of dense tables has about 15,000."""

UNKNOWN_SIGN = "\ufffd"
"""This stands for a character whose font does not say what it is."""

_WORD_GAP = 0.13
_WIDEST_DIGIT = 0.72
_MOST_OBJECTS = 30_000
_BOLD = re.compile(r"bold|black|demi|heavy|medi(?!um)|[-.]Bd?I?\b|BX|CMB\d|CMMIB", re.IGNORECASE)
_ODD_SIGNS = str.maketrans({"\u00fe": "+", "\u00a1": UNKNOWN_SIGN, "\u00bc": "=", "\u00c0": UNKNOWN_SIGN})
"""Some publishers' fonts give their signs the codes of these letters."""


@dataclass
class Word:
    """Characters without a gap between them, on a page that is turned so that they are upright."""

    text: str
    left: float
    right: float
    baseline: float
    """This grows downwards."""
    size: float
    is_bold: bool = False

    @property
    def middle(self) -> float:
        """Return the horizontal position of its centre."""
        return (self.left + self.right) / 2


class Rule(NamedTuple):
    """A horizontal ruled line."""

    height: float
    left: float
    right: float


class Sheet(NamedTuple):
    """All that is upright on a page after some clockwise quarter turns."""

    page: int
    turns: int
    words: list[Word]
    rules: list[Rule]
    is_scanned: bool


@contextmanager
def open_pdf(path: Path, content: bytes) -> Iterator[Any]:
    """Open a PDF. Damage that shows while it is read raises InputError."""
    try:
        with pypdfium2.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise InputError(
                    f"{path} has {len(document):,} pages, and the limit is {MAX_PAGES}. "
                    "Save the pages with tables as a PDF of their own."
                )
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is encrypted. Open it, and save a copy without a password.") from None
        raise InputError(f"{path} is a damaged PDF. Download or save it again.") from None


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """Return a point of a PDF's page as distances to the right and downwards, after some quarter turns."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def read_sheets(page: Any, number: int) -> list[Sheet]:
    """Return a page's words and ruled lines, for each direction in which it has text."""
    text = page.get_textpage()
    by_turns: dict[int, list[Word]] = {}
    for turns, character in _characters(text):
        _append(by_turns.setdefault(turns, []), character)
    lines = _thin_paths(page)
    middle = raw.FPDFText_GetTextObject(text, text.count_chars() // 2)
    is_scanned = raw.FPDFTextObj_GetTextRenderMode(middle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return [
        Sheet(number, turns, words, _rules(lines, turns), is_scanned) for turns, words in by_turns.items()
    ]


@cache
def _is_bold(font: bytes) -> bool:
    """Return whether a font's name shows that it is bold."""
    return _BOLD.search(font.decode("latin-1").rpartition("+")[2]) is not None


def _characters(text: Any) -> Iterator[tuple[int, Word]]:
    """Yield each visible character of a page as a word, with the quarter turns that make it upright."""
    box, matrix, font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    x, y, handle = ctypes.c_double(), ctypes.c_double(), text.raw
    for i in range(text.count_chars()):
        character = _character(handle, i)
        if character == " ":
            continue
        raw.FPDFText_GetMatrix(handle, i, matrix)
        angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        size = abs(raw.FPDFText_GetFontSize(handle, i)) * math.hypot(matrix.c, matrix.d)
        if not (abs(angle - round(angle)) < 0.05 and 0 < size < 30):  # a watermark
            continue
        turns = round(angle) % 4
        raw.FPDFText_GetLooseCharBox(handle, i, box)
        raw.FPDFText_GetCharOrigin(handle, i, x, y)
        raw.FPDFText_GetFontInfo(handle, i, font, len(font), None)
        left, baseline = upright(x.value, y.value, turns)
        right = max(upright(box.left, box.top, turns)[0], upright(box.right, box.bottom, turns)[0])
        if character.isdigit() and right - left > _WIDEST_DIGIT * size:
            character = _wide_digit(character, text.get_charbox(i), turns)
        yield turns, Word(character, left, right, baseline, size, _is_bold(font.value))


def _character(handle: Any, index: int) -> str:
    """Return one character of a page's text."""
    code = raw.FPDFText_GetUnicode(handle, index)
    if 32 < code < 127:
        return chr(code)
    if code in (32, 160) or 0x2000 <= code <= 0x200F or raw.FPDFText_IsGenerated(handle, index):
        return " "
    if raw.FPDFText_IsHyphen(handle, index):
        return "-"
    return chr(code).translate(_ODD_SIGNS) if code < 0x110000 and chr(code).isprintable() else UNKNOWN_SIGN


def _wide_digit(digit: str, ink: tuple[float, float, float, float], turns: int) -> str:
    """Return the sign that a font gives a digit's code, going by its shape, or the digit if it is one."""
    width, height = ink[2] - ink[0], ink[3] - ink[1]
    if turns % 2:
        width, height = height, width
    if height > 1.2 * width:
        return digit
    if height < 0.25 * width:
        return "-"
    return {"1": "+", "3": "\u00d7", "5": "=", "6": "±"}.get(digit, UNKNOWN_SIGN)


def _append(words: list[Word], character: Word) -> None:
    """Add a character to the last word if it follows that closely, and else start a new word.

    A raised part of a word starts with ^, and a lowered part of a number with _.
    """
    last = words[-1] if words else None
    if last is None:
        words.append(character)
        return
    gap, rise = (character.left - last.right) / last.size, (last.baseline - character.baseline) / last.size
    if not (-0.7 < gap < _WORD_GAP and abs(rise) < 0.6):
        words.append(character)
        return
    is_small = character.size < 0.9 * last.size or rise > 0.3
    if is_small and rise > 0.15 and "^" not in last.text:
        last.text += "^"
    elif is_small and rise < -0.1 and "_" not in last.text and re.search(r"\.\d", last.text):
        last.text += "_"
    if character.text.isdigit() and not any(map(str.isdigit, last.text)):
        last.is_bold = character.is_bold  # a sign comes from another font
    last.text += character.text
    last.right = max(last.right, character.right)


def _thin_paths(page: Any) -> list[tuple[float, float, float, float]]:
    """Return the bounds of the drawn objects that may be ruled lines."""
    found = []
    edges = [ctypes.c_float() for _ in range(4)]
    for i in islice(range(raw.FPDFPage_CountObjects(page)), _MOST_OBJECTS):
        drawn = raw.FPDFPage_GetObject(page, i)
        if raw.FPDFPageObj_GetType(drawn) in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            raw.FPDFPageObj_GetBounds(drawn, *edges)
            left, bottom, right, top = (edge.value for edge in edges)
            if min(right - left, top - bottom) < 3:
                found.append((left, bottom, right, top))
    return found


def _rules(paths: list[tuple[float, float, float, float]], turns: int) -> list[Rule]:
    """Return the horizontal lines among some thin paths, from the top. Pieces that touch are one line."""
    pieces = []
    for left, bottom, right, top in paths:
        (x1, y1), (x2, y2) = upright(left, bottom, turns), upright(right, top, turns)
        if abs(x2 - x1) > 5:
            pieces.append(Rule(round((y1 + y2) / 2), min(x1, x2), max(x1, x2)))
    rules: list[Rule] = []
    for piece in sorted(pieces):
        if rules and rules[-1].height == piece.height and piece.left < rules[-1].right + 2:
            rules[-1] = rules[-1]._replace(right=max(rules[-1].right, piece.right))
        else:
            rules.append(piece)
    return rules
