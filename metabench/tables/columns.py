"""Find the columns that a user refers to by name or position, and limit the number of columns."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from metabench.core.errors import InputError, unknown

MAX_COLUMNS = 100_000


def check_column_count(path: Path, count: int) -> None:
    """Check that a file does not have more than MAX_COLUMNS columns."""
    if count > MAX_COLUMNS:
        raise InputError(
            f"{path} has more than {MAX_COLUMNS:,} columns, which is the limit. "
            "Remove columns, or check that the file has one row on each line."
        )


def find_column(names: Sequence[str], wanted: int | str, where: str, kind: str = "column") -> str:
    """Return the name of the column that `wanted` refers to, or raise InputError.

    `wanted` is a name in any letter case, a position (from 1, or from -1 at the end), `first` or `last`. A
    name takes precedence over a position, so that 2020 finds the column of that year. `where` and `kind` are
    used in the error message.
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
    position = int(word)
    if position == 0 or abs(position) > len(names):
        raise InputError(f"{where}: there is no {kind} {position}. Positions run from 1 to {len(names)}.")
    return names[position - 1] if position > 0 else names[position]


def find_columns(names: Sequence[str], wanted: Sequence[int | str], where: str) -> list[str]:
    """Return the names of the columns that the items of `wanted` refer to, without repeats.

    An item may list several columns separated by commas, unless the whole item is a column's name.
    """
    known = {name.casefold() for name in names}
    words = []
    for item in map(str, wanted):
        words += [item] if item.strip().casefold() in known else item.split(",")
    return list(dict.fromkeys(find_column(names, word, where) for word in words if word.strip()))
