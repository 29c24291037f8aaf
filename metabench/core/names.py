"""Comparing names that people spell in different ways. Every such comparison starts here."""

import re
import unicodedata
from collections.abc import Iterable, Mapping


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
    """List the names that a word means: exactly if possible, or else in any letter case or by title."""
    names, titles = list(names), titles or {}
    for written in (str, folded):
        for shown in (names, [titles.get(name, name) for name in names]):
            if found := [n for n, text in zip(names, shown, strict=True) if written(text) == written(word)]:
                return found
    return []
