"""Parse what one cell of a printed table holds, such as `1.20E+03*`, `96.7 ± 0.3`, `0.76 (4)` or `<0.001`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from metabench.records.observations import NOT_REJECTED, REJECTED
from metabench.tables.numerals import MISSING, Mark, with_point

_RAISED = re.compile("[\u2070\u00b9\u00b2\u00b3\u2074-\u207b]+")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_TIMES = r"[\u00d7x*\u00b7\u22c5]\s*10\s*\^?\s*(?P<power>[+-]?\d{1,3})"
_NUMBER = re.compile(
    r"(?P<sign>[<\u2264]\s*|[+-]\s?)?"
    r"(?P<digits>\d{1,3}(?:[ ,.'\u2019]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?|[.,]\d+)"
    rf"(?:\s*(?P<exponent>[eE](?:\s?[+?-]\s?)?\d{{1,3}})|\s*{_TIMES})?(?![\d.,])\s*(?P<percent>%)?"
)
_SIGNS = (
    r"[*+=~#\u2020\u2021\u00a7\u2217\u2248\u2261\u2190-\u2193\u25b2-\u25e6\u2022\u2605\u2713-\u2718\u2218-]"
)
_MARKS = re.compile(
    rf"(?:\s|\^\(?[\w,*+=-]+\)?|\^|[(\[]\s*{_SIGNS}+\s*[)\]]|\[\d+\]|(?!\+\s*\d){_SIGNS}(?!\d)|[a-d](?!\w))*"
)
_JOINER = re.compile(r"[(\[]?\s*±\s*|\+\s*|[(\[/]\s*|")
_COMMON_FACTOR = re.compile(rf"\((.+)±(.+)\)\s*({_TIMES}|[eE][+-]?\d+)")
_TALLY = re.compile(r"\(?\d{1,3} ?[/-] ?\d{1,3} ?[/-] ?\d{1,3}\)?")
_FOOTNOTES = r"[ ^\u2020\u2021\u00a7\u2191\u2193\u2261\u25e6]*"
_OUTCOME = re.compile(rf"(?:^|[\d)\]]){_FOOTNOTES}[(\[]? ?([+=~\u2248-]) ?[)\]]?{_FOOTNOTES}$")
_NOTHING = re.compile(
    rf"(?:{_SIGNS}|[\s?./()±]|n\.?/?a\.?|nan|none|inf|infinity|\u221e)*|{_TALLY.pattern}|n/a \(.*\)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"(-?)(\d+(?:\.\d+)?)([eE][+-]?\d{1,3})?")
_DECISION = re.compile(
    r"(not? |fail(?:ed|s)? to |do not )?reject(?:ed)?|(accept|retain)(?:ed)?", re.IGNORECASE
)


class CellNumber(NamedTuple):
    """One number of a cell."""

    joiner: str
    """What leads up to it: nothing, ±, + or (."""
    sign: str
    digits: str
    exponent: str = ""
    percent: bool = False

    def text(self, mark: Mark) -> str | None:
        """Return the number with a decimal point and exactly its printed digits, if `mark` allows it."""
        if self.digits in (REJECTED, NOT_REJECTED):
            return self.digits
        digits = with_point(self.digits, mark)
        return f"{self.sign}{digits}{self.exponent}" if digits and "?" not in self.exponent else None

    def value(self, mark: Mark) -> float:
        """Return the number as a float. It is NaN for a test's decision, a bound or unreadable digits."""
        text = self.text(mark)
        return float(text) if text and text[-1].isdigit() and self.sign != "<" else float("nan")


def clean(text: str) -> str:
    """Return text with one spelling for spaces, minus signs, ± and raised digits.

    An exponent whose sign was lost in copying gets a question mark in its place.
    """
    if not text.isascii():
        text = _RAISED.sub(lambda raised: "^" + raised[0], text)
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    text = re.sub(r"(\.\d+[eE])\s+(?=\d\d\b)", r"\1?", text)
    return " ".join(re.sub(r"\+ ?/ ?-(?!/)|\+-(?= ?\d)|[_^] ?±", "±", text).split())


@lru_cache(maxsize=2**16)
def parts(cell: str) -> tuple[CellNumber, ...]:
    """Return the numbers in a cell without their footnote marks, or none if it holds anything else."""
    if plain := _PLAIN.fullmatch(cell):
        return (CellNumber("", plain[1], plain[2], plain[3] or ""),)
    cell = clean(cell)
    if len(cell) > 120 or _TALLY.fullmatch(cell):
        return ()
    if decision := _DECISION.fullmatch(cell):
        return (CellNumber("", "", NOT_REJECTED if any(decision.groups()) else REJECTED),)
    if shared := _COMMON_FACTOR.match(cell):
        cell = f"{shared[1].strip()}{shared[3]} ± {shared[2].strip()}{shared[3]}{cell[shared.end() :]}"
    cell = re.sub(r"(?<=\d)_ ?(\d+[.,][\d.eE+-]*\d)", r" (\1)", cell)  # a spread that is set as a subscript
    cell = re.sub(r"^([<\u2264]? ?)10\^([+-]?\d+)", r"\g<1>1e\2", cell).lstrip("*")
    found: list[CellNumber] = []
    at = 0
    while at < len(cell):
        joiner = _JOINER.match(cell, at)
        assert joiner is not None
        number = _NUMBER.match(cell, joiner.end())
        if not number or (found and not joiner[0] and (cell[at - 1] != " " or number["sign"])):
            return ()
        found.append(_part(joiner[0].strip(), number, first=not found))
        at = number.end()
        if cell[at : at + 1] in (")", "]") and joiner[0][:1] in ("(", "["):
            at += 1
        marks = _MARKS.match(cell, at)
        assert marks is not None
        at = marks.end()
    return tuple(found)


def _part(joiner: str, number: re.Match[str], *, first: bool) -> CellNumber:
    """Return one number of a cell, from its match and the sign that joins it to the one before."""
    if "±" in joiner:
        joiner = "±"
    elif first and joiner in ("", "+"):
        joiner = ""
    elif joiner != "+":
        joiner = "("
    sign = (number["sign"] or "").strip().replace("\u2264", "<").replace("+", "")
    exponent = f"e{number['power']}" if number["power"] else (number["exponent"] or "").replace(" ", "")
    return CellNumber(joiner, sign, number["digits"], exponent, bool(number["percent"]))


def mark_of(cell: str) -> str:
    """Return +, = or - if a cell ends in that mark for a test's outcome, or else ""."""
    found = _OUTCOME.search(clean(cell))
    return found[1].replace("~", "=").replace("\u2248", "=") if found else ""


def tally_of(cell: str) -> list[str]:
    """Return the three counts in a cell such as `17/6/7`, or none if it holds anything else."""
    return re.findall(r"\d+", cell) if _TALLY.fullmatch(clean(cell)) else []


def is_void(cell: str) -> bool:
    """Return whether a cell holds no finite number and no word, as a lone sign or a tally does."""
    return cell.lower() in MISSING or (len(cell) < 30 and _NOTHING.fullmatch(clean(cell)) is not None)


@lru_cache(maxsize=2**16)
def is_word(cell: str) -> bool:
    """Return whether a cell holds text, and neither numbers nor a marker of a missing value."""
    return not _PLAIN.fullmatch(cell) and not parts(cell) and not is_void(cell)


def is_whole(cell: str) -> bool:
    """Return whether a cell holds a whole number, which may be written as 3.0."""
    return re.fullmatch(r"\d{1,19}([.,]0)?", cell) is not None
