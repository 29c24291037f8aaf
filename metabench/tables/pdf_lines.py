"""Arrange the words of a PDF's page in lines and phrases, and tell rows of numbers from prose."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

from metabench.tables.cells import clean, is_void, is_whole, parts
from metabench.tables.pdf_text import UNKNOWN_SIGN, Word

_SIGNS = f"[-+\u2212\u2013{UNKNOWN_SIGN}]"
_TIMES = f"[\u00d7x\u00b7\u2217*\u00c2{UNKNOWN_SIGN}]"
_GOES_ON = re.compile(
    rf"(\d[eE]\?|\d ?[eE]{_SIGNS}|[±(/<\u00d7\u00b7])\0[\d.(]"  # 1.2E- 03, ± 0.1
    rf"|\d\0([eE]$|[eE]{_SIGNS}|[eE]\d|±|[)%/]|{_TIMES}(10|$))|\d ?[eE]\0({_SIGNS}|\d\d$)"  # 1.2 E, 1.2E -
    rf"|\d ?{_TIMES}\0(10|\d+\.\d)|±\0|^{_SIGNS}\0[\d.]"
)
"""This matches the end of one word, NUL, and the start of the next, if both belong to one number."""


def with_signs(text: str) -> tuple[str, bool]:
    """Return a cell's text with the signs that its font left unknown, and whether one of them is a guess.

    An unknown sign in an exponent is a minus, since fonts keep their plus. One before a number may also be <.
    """
    text = text.replace("10^_", "10^-")  # a raised underscore, typed for a minus
    if UNKNOWN_SIGN not in text:
        return text, False
    text = re.sub(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=10\^)", "\u00d7", text)
    text = re.sub(rf"(\d ?[eE] ?|10\^){UNKNOWN_SIGN}", r"\1-", text)
    text, guesses = re.subn(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=\d+\.\d)", " ± ", text)
    text, more = re.subn(rf"^{UNKNOWN_SIGN} ?(?=[\d.])", "-", text)
    return text.replace(UNKNOWN_SIGN, "*" if re.search(r"\d", text) else ""), guesses + more > 0


def is_number(text: str) -> bool:
    """Return whether a phrase is a value of a table. A citation such as [12] is none."""
    text = with_signs(text)[0]
    return bool(parts(text)) and not re.fullmatch(r"\[\d+\]|\((19|20)\d\d\)", text)


def merged(first: Word, second: Word, between: str = " ") -> Word:
    """Return two words or phrases as one."""
    has_digits = any(map(str.isdigit, first.text))
    return replace(
        first,
        text=first.text + between + second.text,
        left=min(first.left, second.left),
        right=max(first.right, second.right),
        is_bold=first.is_bold if has_digits else second.is_bold,
    )


@dataclass(eq=False)
class Line:
    """The words on one baseline, from left to right."""

    words: list[Word]

    @cached_property
    def size(self) -> float:
        """Return the size of its type."""
        return median(word.size for word in self.words)

    @cached_property
    def baseline(self) -> float:
        """Return its distance from the top."""
        return median(word.baseline for word in self.words)

    @cached_property
    def text(self) -> str:
        """Return its words as one text."""
        return " ".join(word.text for word in self.words)

    @cached_property
    def phrases(self) -> list[Word]:
        """Return its words, joined where they are one number or one name."""
        numbers = self.words[:1]
        for before, word in pairwise(self.words):
            gap, last = (word.left - before.right) / self.size, numbers[-1]
            is_exponent = word.baseline < last.baseline - 0.2 * last.size and word.size < 0.9 * last.size
            if gap < 0.3 and is_exponent:
                numbers[-1] = merged(last, word, "" if "^" in last.text else "^")
            elif gap < (0.7 if "±" in last.text + word.text else 0.45) and _is_one_number(last, word, gap):
                numbers[-1] = merged(last, word, " " * (word.text[0].isdigit() and last.text[-1] in "eE"))
            else:
                numbers.append(word)
        found = numbers[:1]
        for word in numbers[1:]:
            if _is_one_phrase(found[-1], word, (word.left - found[-1].right) / self.size):
                found[-1] = merged(found[-1], word)
            else:
                found.append(word)
        return found

    @cached_property
    def numbers(self) -> list[Word]:
        """Return its phrases that are numbers."""
        return [phrase for phrase in self.phrases if is_number(phrase.text)]

    @cached_property
    def is_prose(self) -> bool:
        """Return whether it is mostly one long run of ordinary words, or such a run in each column."""
        runs = [part.words for part in self.split(1.0)]
        longest = max(runs, key=len)
        is_long = len(longest) >= 6 and (len(longest) >= 0.8 * len(self.words) or min(map(len, runs)) >= 6)
        ordinary = sum(re.fullmatch(r"[^\W\dA-Z]{2,}[,.;]?", word.text) is not None for word in longest)
        return ordinary >= 4 and is_long and 3 * ordinary > len(longest)

    @property
    def is_row(self) -> bool:
        """Return whether it looks like a table's row of values."""
        values = [phrase for phrase in self.phrases if phrase in self.numbers or is_void(phrase.text)]
        return bool(self.numbers) and len(self.phrases) > 1 and 3 * len(values) >= len(self.phrases)

    def split(self, gap: float) -> "list[Line]":
        """Split the line wherever its words are more than `gap` ems apart."""
        runs = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.left - before.right > gap * self.size:
                runs.append([])
            runs[-1].append(word)
        return [Line(words) for words in runs]

    def between(self, left: float, right: float) -> "Line | None":
        """Return the part of the line between two horizontal positions, or None if it has no word there."""
        words = [word for word in self.words if left <= word.middle <= right]
        return self if len(words) == len(self.words) else Line(words) if words else None


def _is_one_number(first: Word, second: Word, gap: float) -> bool:
    """Return whether two words are pieces of one number, as in `2.4E - 06`, `12 000` or `- 7.5`."""
    has_thousands = re.fullmatch(r"\D?\d{1,3}(\d{3})*\0\d{3}([.,]\d+)?", f"{first.text}\0{second.text}")
    return bool(_GOES_ON.search(f"{first.text}\0{second.text}") or (has_thousands and gap < 0.26))


def _is_one_phrase(first: Word, second: Word, gap: float) -> bool:
    """Return whether two neighbours belong in one cell. Two numbers do only if the second is in brackets."""
    if not is_number(first.text):
        is_value = is_number(second.text) and not is_whole(second.text)
        return gap < (0.5 if not is_value and not is_void(first.text) else 0.0) or (
            gap < 0.4 and first.text[-1] in "=,("
        )
    if is_number(second.text):
        return gap < 0.6 and second.text[0] in "(["
    is_mark = len(second.text) <= 3 and is_number(f"{first.text} {second.text}")
    return gap < (0.5 if is_mark else 0.4) and clean(second.text).lower() not in ("na", "n/a")


def lines_of(words: list[Word]) -> list[Line]:
    """Return words as lines from the top.

    Raised and lowered words of small type join the line beside them.
    """
    groups: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        first = groups[-1][0] if groups else None
        reach = 0.5 if first and not 0.85 < word.size / first.size < 1.15 else 0.3
        if first and word.baseline - first.baseline < reach * max(word.size, first.size):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [Line(_once(sorted(group, key=lambda word: word.left))) for group in groups]


def _once(words: list[Word]) -> list[Word]:
    """Return words without those that are printed over again, which is how some programs make them bold."""
    kept = words[:1]
    for word in words[1:]:
        if word.text != kept[-1].text or word.left - kept[-1].left > 0.2 * word.size:
            kept.append(word)
    return kept
