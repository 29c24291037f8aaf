"""How users name columns."""

import re
import unicodedata
from collections.abc import Sequence

from metabench.core.errors import InputError, unknown


def find_column(names: Sequence[str], wanted: int | str, where: str, kind: str = "column") -> str:
    """The name that `wanted` means: a name in any case, a position from 1 or from -1, `first` or `last`.

    A name wins over a position, so that 2020 finds the column of that year.
    """
    word = unicodedata.normalize("NFC", str(wanted).strip())
    if word in names:
        return word
    alike = [name for name in names if name.casefold() == word.casefold()]
    if len(alike) == 1:
        return alike[0]
    word = {"first": "1", "last": "-1"}.get(word.lower(), word)
    if not re.fullmatch(r"[+-]?[0-9]{1,18}", word):
        raise InputError(f"{where}: {unknown(kind, word, names)}")
    if not 1 <= abs(position := int(word)) <= len(names):
        raise InputError(f"{where}: there is no {kind} {position}. Positions run from 1 to {len(names)}.")
    return names[position - (position > 0)]


def find_columns(names: Sequence[str], wanted: Sequence[int | str], where: str) -> list[str]:
    """Commas part an item into several columns, unless the whole item is a column's name."""
    known = {name.casefold() for name in names}
    words = []
    for item in map(str, wanted):
        words += [item] if item.strip().casefold() in known else item.split(",")
    return list(dict.fromkeys(find_column(names, word, where) for word in words if word.strip()))
