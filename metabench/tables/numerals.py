"""Numbers as people write them: decimal points or commas, thousands marks, and marks for a missing value.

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
"""A number with a currency or a unit, such as R$ 5,50 or 81 kg."""
MISSING = frozenset(
    ["", "?", "-", "--", ".", "\u2013", "\u2014", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
)

Mark = Literal["point", "comma"]
_SWAP = str.maketrans(",.", ".,")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '\u2019])\d{3}(\1\d{3})*(\.\d*)?")


def _cell(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\0])[+\u2212-]?(?:{pattern})(?![^\0])")


def _proof(mark: str, other: str) -> re.Pattern[str]:
    """Matches a cell that is a number only if `mark` is the decimal mark."""
    return _cell(
        rf"(?![1-9]\d{{0,2}}{mark}\d{{3}}(?![^\0]))\d*{mark}\d+(?:[eE][+-]?\d+)?"
        rf"|[1-9]\d{{0,2}}(?:(?:(?:{other}|\s)\d{{3}})+{mark}\d+|(?:{other}\d{{3}}){{2,}})"
    )


_SIGN: dict[Mark, str] = {"point": ".", "comma": ","}
_PROOF: dict[Mark, re.Pattern[str]] = {"point": _proof(r"\.", ","), "comma": _proof(",", r"\.")}
_EITHER = {mark: _cell(rf"[1-9]\d{{0,2}}[{sign}]\d{{3}}") for mark, sign in _SIGN.items()}
_ROUND_THOUSAND, _UNDER_A_THOUSAND = _cell(r"[1-9]\d{0,2}\.\d\d0"), _cell(r"[1-9]\d{0,2}")


def number(cell: str, mark: Mark = "point") -> float | None:
    """The nearest float64, NaN for a missing mark, or None for text."""
    if mark == "comma" and cell != ".":
        cell = cell.translate(_SWAP)
    if not cell.isascii():  # not all of NFKC, which would read a footnote's 5² as 52
        cell = "".join(c if c.isdigit() else unicodedata.normalize("NFKC", c) for c in cell)
        cell = cell.replace("\u2212", "-").replace("\u221e", "inf")
    try:
        return None if "_" in cell else float(cell)
    except ValueError:
        if cell.lower() in MISSING:
            return np.nan
        grouped = _GROUPED.fullmatch(cell)
        return float(cell.replace(grouped[1], "")) if grouped else None


def kind(cell: str) -> Literal["missing", "number", "text"]:
    """What a cell is, under either decimal mark."""
    if cell.lower() in MISSING:
        return "missing"
    return "text" if number(cell) is None and number(cell, "comma") is None else "number"


def unit_of(cell: str) -> str:
    """The currency or unit beside a number, or ""."""
    amount = AMOUNT.fullmatch(cell)
    return (amount["before"] or amount["after"] or "").strip() if amount else ""


def parse(block: str, mark: Mark) -> tuple[np.ndarray, np.ndarray]:
    """A block's values, and which of its cells are text (NaN among the values)."""
    if "_" not in block:
        try:
            values = np.array((block if mark == "point" else block.translate(_SWAP)).split(JOIN), dtype=float)
            return values, np.zeros(len(values), bool)
        except ValueError:
            pass
    cells = block.split(JOIN)
    read = {cell: number(cell, mark) for cell in set(cells)}
    found = [read[cell] for cell in cells]
    return np.array(found, dtype=float), np.array([value is None for value in found])


def proven_marks(blocks: Iterable[str]) -> set[Mark]:
    """The decimal marks that some cell proves to be in use: 5,1 proves the comma, and 1,234 nothing."""
    found: set[Mark] = set()
    for block in blocks:
        for mark, proof in _PROOF.items():
            rival = _SIGN["comma" if mark == "point" else "point"]
            possible = _SIGN[mark] in block or re.search(rf"\{rival}\d\d\d\{rival}", block)
            if mark not in found and possible and proof.search(block):
                found.add(mark)
    return found


def doubtful(blocks: list[str], proven: set[Mark]) -> str | None:
    """A cell such as 1,234 that could be a fraction or thousands, given the marks proven around it."""

    def first(pattern: re.Pattern[str], sign: str = "") -> str | None:
        return next((hit[0] for block in blocks if sign in block and (hit := pattern.search(block))), None)

    if proven == {"point"}:
        return None
    if proven != {"comma"} and (cell := first(_EITHER["comma"], ",")):
        return cell
    if "comma" in proven:
        return first(_EITHER["point"], ".")
    # Nothing that writes fractions gives 1.200 beside 15.
    return cell if (cell := first(_ROUND_THOUSAND, ".")) and first(_UNDER_A_THOUSAND) else None
