"""Small pieces of English that messages and reports share."""

import re
from collections.abc import Iterable


def counted(count: int, one: str, many: str = "") -> str:
    """Write a number with its noun, as in `1 row` and `1,200 rows`."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"


def listing(names: Iterable[object], most: int | None = 8, *, last: str = " and ") -> str:
    """Write names as a phrase, such as `a, b and c`. Past `most` names, the rest are only counted."""
    shown = list(map(str, names))
    if most and len(shown) > most:
        shown, last = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"], " and "
    return last.join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def one_line(text: object) -> str:
    """Return text on one line, and without control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(text))


def capital(text: str) -> str:
    """Return text with its first letter in upper case, and the rest unchanged."""
    return text[:1].upper() + text[1:]


def listed(items: Iterable[object], most: int = 8) -> str:
    """Write the items as a phrase such as `a, b and c`, naming each distinct item only once."""
    return listing(dict.fromkeys(map(str, items)), most)


def with_noun(noun: str, names: Iterable[object], most: int | None = 8) -> str:
    """Write a noun before some distinct names, as in `Table 3` and `Tables 3 and 7`."""
    distinct = dict.fromkeys(map(str, names))
    return f"{noun}{'s' if len(distinct) > 1 else ''} {listing(distinct, most)}"
