"""What one cell of a printed table holds: `1.20E+03*`, `96.7 ± 0.3`, `0.76 (4)`, `<0.001`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from metabench.tables.numerals import Mark

REJECTED, NOT_REJECTED = "Rejected", "Not Rejected"

LARGEST = 1e150
"""Beyond this a value's square would overflow."""

_RAISED = re.compile("[\u2070\u00b9\u00b2\u00b3\u2074-\u207b]+")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_TIMES = r"[\u00d7x*\u00b7\u22c5]\s*10\s*\^?\s*(?P<power>[+-]?\d{1,3})"
_NUMBER = re.compile(
    r"(?P<sign>[<\u2264]\s*|[+-]\s?)?"
    r"(?P<digits>\d{1,3}(?:[ ,.'\u2019]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?|[.,]\d+)"
    rf"(?:\s*(?P<exponent>[eE](?:\s?[+?-]\s?)?\d{{1,3}})|\s*{_TIMES})?(?![\d.,])\s*(?P<percent>%)?"
)
_SIGNS = r"[*+=~#\u2020\u2021\u00a7\u2217\u2248\u2190-\u2193\u25b2-\u25e6\u2022\u2605\u2713-\u2718\u2218-]"
_MARKS = re.compile(
    rf"(?:\s|\^\(?[\w,*+=-]+\)?|\^|[(\[]\s*{_SIGNS}+\s*[)\]]|\[\d+\]|(?!\+\s*\d){_SIGNS}(?!\d)|[a-d](?!\w))*"
)
_JOINER = re.compile(r"[(\[]?\s*±\s*|\+\s*|[(\[/]\s*|")
_COMMON_FACTOR = re.compile(rf"\((.+)±(.+)\)\s*({_TIMES}|[eE][+-]?\d+)")
_TALLY = re.compile(r"\(?\d{1,3} ?[/-] ?\d{1,3} ?[/-] ?\d{1,3}\)?")
_NOTHING = re.compile(
    rf"(?:{_SIGNS}|[\s?./()±]|n\.?/?a\.?|#n/a|nan|null|none|inf|\u221e)*|{_TALLY.pattern}", re.IGNORECASE
)
_CITATION = re.compile(r"\[[\d,-]+\]|\((19|20)\d\d\)")
_DECISION = re.compile(
    r"(not? |fail(?:ed|s)? to |do not )?reject(?:ed)?|(accept|retain)(?:ed)?", re.IGNORECASE
)


class Spanned(NamedTuple):
    """The text of a table cell, with the number of rows and columns that the cell spans."""

    text: str
    rows: int = 1
    columns: int = 1


class CellNumber(NamedTuple):
    """One number of a cell."""

    joiner: str
    """What leads up to it: nothing, ±, + or (."""
    sign: str
    digits: str
    exponent: str = ""
    percent: bool = False

    def text(self, mark: Mark) -> str | None:
        """With a decimal point, no thousands marks and exactly the printed digits, if `mark` allows it."""
        if self.digits in (REJECTED, NOT_REJECTED):
            return self.digits
        if "?" in self.exponent:
            return None
        whole, point, decimals = self.digits.partition("." if mark == "point" else ",")
        if not re.fullmatch(r"\d*|[1-9]\d{0,2}(\D\d{3})+", whole) or not re.fullmatch(r"[\d ]*", decimals):
            return None
        whole = re.sub(r"\D", "", whole) or "0"
        text = f"{self.sign}{whole}{'.' if point else ''}{decimals.replace(' ', '')}{self.exponent}"
        return text if abs(float(text.lstrip("<"))) + float(f"1{self.exponent}") < LARGEST else None


def clean(text: str) -> str:
    """One spelling for spaces, minus signs, ± and raised digits. An exponent whose sign is lost gets a ?."""
    if not text.isascii():
        text = _RAISED.sub(lambda raised: "^" + raised[0], text)
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    text = re.sub(r"(\.\d+[eE])\s+(?=\d\d\b)", r"\1?", text)
    return " ".join(re.sub(r"\+ ?/ ?-(?!/)|\+-(?= ?\d)|[_^] ?±", "±", text).split())


@lru_cache(maxsize=2**16)
def parts(cell: str) -> tuple[CellNumber, ...]:
    """The numbers of a cell without its marks, or none if it holds anything else."""
    if len(cell) > 120 or _TALLY.fullmatch(cell):
        return ()
    if decision := _DECISION.fullmatch(cell):
        return (CellNumber("", "", NOT_REJECTED if any(decision.groups()) else REJECTED),)
    if shared := _COMMON_FACTOR.match(cell):
        cell = f"{shared[1].strip()}{shared[3]} ± {shared[2].strip()}{shared[3]}{cell[shared.end() :]}"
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
    if "±" in joiner:
        joiner = "±"
    elif first and joiner in ("", "+"):
        joiner = ""
    elif joiner != "+":
        joiner = "("
    sign = (number["sign"] or "").strip().replace("\u2264", "<").replace("+", "")
    exponent = f"e{number['power']}" if number["power"] else (number["exponent"] or "").replace(" ", "")
    return CellNumber(joiner, sign, number["digits"], exponent, bool(number["percent"]))


def is_void(cell: str) -> bool:
    """Empty, a mark for a missing value, a lone sign such as +, or a tally such as 5/2/1."""
    return len(cell) < 30 and _NOTHING.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not is_void(cell) and not parts(cell)


def is_whole(cell: str) -> bool:
    return re.fullmatch(r"\d{1,9}", cell) is not None


def split_values(cells: list[str]) -> tuple[list[str], list[str]]:
    """The cells up to the last word, and the values or gaps after it."""
    if cells[-2:-1] == ["Not"]:
        cells = [*cells[:-2], " ".join(cells[-2:])]
    end = max((j + 1 for j, cell in enumerate(cells) if is_word(cell)), default=0)
    if end and cells[end + 1 :] and _CITATION.fullmatch(cells[end]):
        end += 1
    return cells[:end], cells[end:]


def row_of_numbers(words: list[str]) -> list[str]:
    """The values that end a line of words, unless it is more like a sentence, a formula or a page number."""
    labels, values = split_values(words)
    if len(labels) > 10 or re.search(r"(?<!k)=", "".join(labels)):
        return []
    return [] if len(values) == 1 and (is_whole(values[0]) or len(labels) > 4) else values
