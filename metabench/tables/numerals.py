"""Parse numbers with decimal points or commas, thousands separators, and markers of missing values.

A column's cells come as blocks of text joined by NUL, which is compact and can be searched in one call.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np

JOIN = "\0"
UNITS = "$€£¥₹₩₺₽₪₫₱₦฿%"
AMOUNT = re.compile(
    rf"[+\u2212-]?(?P<before>[A-Z]{{0,2}}[{UNITS}]|(?:USD|EUR|GBP|CHF|INR|SEK|Rs\.?|Rp|kr)\s)?\s*"
    rf"(?:[+\u2212-]?\d(?:[\d.,'\s]*\d)?|-)(?P<after>\s?[{UNITS}]|\s?°[CF]?|\s[^\W\d_]{{1,6}})?"
)
"""The pattern of a number with a currency or a unit, such as R$ 5,50 or 81 kg."""
_SPREADSHEET_ERRORS = (
    "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! "
    "#nv #wert! #zahl! #bezug! #n/d #¡div/0! #¡valor! #¡num! #¡ref! #valor! #valeur! #nombre! #valore!"
)
_MARKERS = ["", "?", "-", "--", ".", "\u2013", "\u2014", "na", "n/a", "<na>", "nan", "null", "none"]
MISSING = frozenset([*_MARKERS, *_SPREADSHEET_ERRORS.split()])

Mark = Literal["point", "comma"]
_SWAP = str.maketrans(",.", ".,")
_GROUPED = re.compile(r"([+-]?)(\d*|[1-9]\d{0,2}([, '\u2019])\d{3}(?:\3\d{3})*)(\.\d*)?")


def _cell(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that matches one whole cell of a block, with an optional sign."""
    return re.compile(rf"(?<![^\0])[+\u2212-]?(?:{pattern})(?![^\0])")


def _proof(mark: str, other: str) -> re.Pattern[str]:
    """Compile a pattern for a cell that is a number only if `mark` is the decimal mark."""
    return _cell(
        rf"(?![1-9]\d{{0,2}}{mark}\d{{3}}(?![^\0]))\d*{mark}\d+(?:[eE][+-]?\d+)?"
        rf"|[1-9]\d{{0,2}}(?:(?:(?:{other}|\s)\d{{3}})+{mark}\d+|(?:{other}\d{{3}}){{2,}})"
    )


_SIGN: dict[Mark, str] = {"point": ".", "comma": ","}
_PROOF: dict[Mark, re.Pattern[str]] = {"point": _proof(r"\.", ","), "comma": _proof(",", r"\.")}
_EITHER = {mark: _cell(rf"[1-9]\d{{0,2}}[{sign}]\d{{3}}") for mark, sign in _SIGN.items()}
_ROUND_THOUSAND, _UNDER_A_THOUSAND = _cell(r"[1-9]\d{0,2}\.\d\d0"), _cell(r"[1-9]\d{0,2}")


def with_point(digits: str, mark: Mark) -> str | None:
    """Rewrite digits with a decimal point and no thousands separators, or return None if they are no number.

    Every printed digit is kept, so that 1.200,50 gives 1200.50.
    """
    found = _GROUPED.fullmatch(digits.translate(_SWAP) if mark == "comma" else digits)
    if not found or not any(map(str.isdigit, digits)):
        return None
    return found[1] + (re.sub(r"\D", "", found[2]) or "0") + (found[4] or "")


def number(cell: str, mark: Mark = "point") -> float | None:
    """Return the value of a cell as the nearest float64, NaN if it is missing, or None if it is text."""
    if cell.lower() in MISSING:
        return np.nan
    if not cell.isascii():  # not all of NFKC, which would read a footnote's 5² as 52
        cell = "".join(c if c.isdigit() else unicodedata.normalize("NFKC", c) for c in cell)
        cell = cell.replace("\u2212", "-").replace("\u221e", "inf")
    try:
        return None if "_" in cell else float(cell.translate(_SWAP) if mark == "comma" else cell)
    except ValueError:
        digits = with_point(cell, mark)
        return float(digits) if digits else None


def kind(cell: str) -> Literal["missing", "number", "text"]:
    """Classify a cell as a missing value, a number (under either decimal mark) or text."""
    if cell.lower() in MISSING:
        return "missing"
    return "text" if number(cell) is None and number(cell, "comma") is None else "number"


def unit_of(cell: str) -> str:
    """Return the currency or unit that is written beside a number, or "" if there is none."""
    amount = AMOUNT.fullmatch(cell)
    return (amount["before"] or amount["after"] or "").strip() if amount else ""


def parse(block: str, mark: Mark) -> tuple[np.ndarray, np.ndarray]:
    """Return the values in a block and a mask of the cells that are text. Those cells have the value NaN."""
    if "_" not in block:
        try:
            with_points = block if mark == "point" else block.translate(_SWAP)
            values = np.array(with_points.split(JOIN), dtype=float)
            return values, np.zeros(len(values), bool)
        except ValueError:
            pass
    cells = block.split(JOIN)
    read = {cell: number(cell, mark) for cell in set(cells)}
    found = [read[cell] for cell in cells]
    return np.array(found, dtype=float), np.array([value is None for value in found])


def proven_marks(blocks: Iterable[str]) -> set[Mark]:
    """Return the decimal marks that some cell proves to be in use.

    For example, 5,1 proves that the comma is a decimal mark, whereas 1,234 proves nothing.
    """
    found: set[Mark] = set()
    for block in blocks:
        for mark, proof in _PROOF.items():
            other = _SIGN["comma" if mark == "point" else "point"]
            possible = _SIGN[mark] in block or re.search(rf"\{other}\d\d\d\{other}", block)
            if mark not in found and possible and proof.search(block):
                found.add(mark)
    return found


def doubtful(blocks: list[str], proven: set[Mark]) -> str | None:
    """Return a cell such as 1,234 whose mark may be a decimal mark or a thousands separator, or None.

    `proven` holds the decimal marks that other cells prove to be in use.
    """

    def first(pattern: re.Pattern[str], sign: str = "") -> str | None:
        """Return the first cell that matches the pattern, searching only the blocks that contain `sign`."""
        for block in blocks:
            if sign in block and (match := pattern.search(block)):
                return match[0]
        return None

    if proven == {"point"}:
        return None
    if proven != {"comma"} and (cell := first(_EITHER["comma"], ",")):
        return cell
    if "comma" in proven:
        return first(_EITHER["point"], ".")
    # A program that writes 1.2 as 1.200 would not write 15 without decimals, so 1.200 may mean 1200.
    cell = first(_ROUND_THOUSAND, ".")
    return cell if cell and first(_UNDER_A_THOUSAND) else None
