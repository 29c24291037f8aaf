"""A user's table written again, with one more column."""

import re
from collections.abc import Iterable, Iterator, Sequence

from metabench.tables.numerals import AMOUNT, JOIN, UNITS, kind
from metabench.tables.reader import Table

_WITHOUT_UNITS = str.maketrans("", "", UNITS)
_PHONE = re.compile(r"\+\d+ [\d ()./-]+")
"""The space after its first number makes it no formula."""


def _cell(text: str, separator: str) -> str:
    """Text that a spreadsheet would run gets an apostrophe. A number in any form is no such text."""
    if (
        text.lstrip().startswith(("=", "+", "-", "@"))
        and kind(text.translate(_WITHOUT_UNITS).strip()) == "text"
        and not (AMOUNT.fullmatch(text.strip()) or _PHONE.fullmatch(text))
    ):
        text = "'" + text
    if re.search(f'[{separator}"\\r\\n]|^ ', text) or (separator == " " and not text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _cells(block: str, separator: str) -> list[str]:
    plain = separator != " " and not re.search(
        f'[{separator}"\\r\\n]|(?<![^\\0])(\\s|[=+@]|-(?![0-9.]+(\\0|$)))', block
    )
    return block.split(JOIN) if plain else [_cell(cell, separator) for cell in block.split(JOIN)]


def with_column(table: Table, name: str, values: Iterable[str]) -> Iterator[bytes]:
    """The cells and separator as they were, in UTF-8. A table without column names is given x1, x2, ..."""
    separator = (table.separator or ",").replace(JOIN, ",")
    if table.separator == JOIN and any("," in block for block in table.verbatim[0][1]):
        separator = ";"  # one column of decimal commas
    names: Sequence[str] = [written for written, _ in table.verbatim]
    if not table.has_header:
        names = [f"x{position}" for position in table.columns]
    yield f"{separator.join(_cells(JOIN.join([*names, name]), separator))}\n".encode()
    added = (_cell(value, separator) for value in values)
    for blocks in zip(*(blocks for _, blocks in table.verbatim), strict=True):
        rows = zip(*(_cells(block, separator) for block in blocks), added, strict=False)
        yield "".join(f"{separator.join(row)}\n" for row in rows).encode()
