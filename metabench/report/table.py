"""A table as text, before the terminal, LaTeX, Markdown or the page gives it a form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

EMPTY = "-"


class Entry(NamedTuple):
    text: str
    best: bool = False
    mark: str = ""
    """The outcome of a test: +, = or -."""


@dataclass(frozen=True)
class TextTable:
    name: str
    """For its files."""
    title: str
    header: list[str]
    blocks: list[list[list[Entry]]]
    """Rows, in blocks that a page break must not part."""
    keys: int = 1
    """How many columns at the left name the row."""
    notes: list[str] = field(default_factory=list)
    extra: bool = False
    """Left out of the default terminal output, and folded in the page."""

    @property
    def rows(self) -> list[list[Entry]]:
        return [row for block in self.blocks for row in block]

    @property
    def printed_notes(self) -> list[str]:
        """The notes, for the forms that set the best in bold."""
        bold = any(cell.best for row in self.rows for cell in row)
        return ["The best in each row, at full precision, is bold."] * bold + self.notes

    def panels(self, widths: Sequence[float], room: float) -> list["TextTable"]:
        """Cut into the fewest even parts that fit in `room`; each repeats the columns that name the row."""
        keys, rest = list(range(self.keys)), range(self.keys, len(self.header))
        for parts in range(1, len(rest) + 1):
            size = math.ceil(len(rest) / parts)
            cuts = [keys + list(rest[start : start + size]) for start in range(0, len(rest), size)]
            if all(sum(widths[i] for i in cut) <= room for cut in cuts):
                break
        return [
            replace(
                self,
                header=[self.header[i] for i in cut],
                blocks=[[[row[i] for i in cut] for row in block] for block in self.blocks],
            )
            for cut in cuts
        ]


def number(value: float, digits: int = 7) -> str:
    """So many significant digits, with an exponent only for the very large and very small."""
    if not math.isfinite(value):
        return EMPTY if math.isnan(value) else f"{value}"
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    if not -3 <= size < 9:
        return f"{value:.{min(digits, 5) - 2}e}"
    return f"{value:.{min(max(digits - 1 - size, 0), max(digits - 1, 6))}f}"


def fixed(value: float, decimals: int) -> str:
    if not math.isfinite(value) or abs(value) >= 1e9:
        return number(value)
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def p_value(p: float) -> str:
    return EMPTY if math.isnan(p) else f"{p:.4f}" if p >= 1e-3 else f"{p:.1e}"
