"""Comparing names that people spell in different ways. Every such comparison starts here."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache


def folded(name: object) -> str:
    """Return a name in lower case with single spaces, so that `My  PSO` equals `my pso`."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def name_key(name: object, keep: str = "") -> str:
    """Return only a name's letters and digits, and any signs in `keep`, so that `F-measure` is `fmeasure`."""
    return re.sub(rf"[^\w{re.escape(keep)}]|_", "", folded(name))


def name_words(name: str, keep: str = "") -> list[str]:
    """Split a name into lower-case words, so that `CustomerID` and `customer_id` give the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    signs = "".join(f"|{re.escape(sign)}" for sign in keep)
    return re.findall(rf"[^\W_]+{signs}", folded(spaced))


def matches(word: str, names: Iterable[str], titles: Mapping[str, str] | None = None) -> list[str]:
    """List the names that a typed word means. `titles` gives the names' display titles.

    The first of these that finds any is used: the exact name, the exact title, the name in any letter
    case, and the title in any letter case.
    """
    names, titles = list(names), titles or {}
    shown = [titles.get(name, name) for name in names]
    for normalise in (str, folded):
        for texts in (names, shown):
            found = [
                name for name, text in zip(names, texts, strict=True) if normalise(text) == normalise(word)
            ]
            if found:
                return found
    return []


@lru_cache(maxsize=2**16)
def plain_name(name: str) -> str:
    """Return a name without its letter case, spacing, punctuation, citation or footnote mark."""
    return name_key(re.sub(r"\[[\d, -]*\]|\^\S*", "", name), keep="+")


def column_key(name: str) -> str:
    """Return a column's name in lower case, with underscores between its words."""
    return folded(name.replace("-", " ")).replace(" ", "_")
