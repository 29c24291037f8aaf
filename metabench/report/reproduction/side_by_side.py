"""A table whose cells hold our value and the printed one, and the forms in which it is written."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from metabench.audit.printed_value import BETTER, IMPOSSIBLE, IN_CONFLICT, REPRODUCED, SUSPECT, WORSE
from metabench.core.phrases import one_line
from metabench.report.table import EMPTY, Entry, TextTable

DIFFERS = "differs"
"""The comparison of a size, a setting or a test result that is not ours, where neither is the better."""
UNSETTLED = "unsettled"
"""That of a test whose decision is not ours, although another set of our runs could give it."""

MARKS = {
    REPRODUCED: ("≈", "ours agrees, within the spread between runs"),
    BETTER: ("+", "ours is better"),
    WORSE: ("\N{MINUS SIGN}", "ours is worse"),
    DIFFERS: ("≠", "ours differs"),
    UNSETTLED: ("~", "our test decides otherwise, but another set of our runs could give the printed result"),
    IMPOSSIBLE: ("✗", "the printed value is impossible"),
    IN_CONFLICT: ("!", "the printed value conflicts with others in the paper"),
    SUSPECT: ("?", "the printed value is ruled out only if we read it rightly"),
}
"""The sign and the meaning of each verdict. The first five follow our value, and the rest the printed one."""


class Cell(NamedTuple):
    """Our value and the printed one, either of which may be absent."""

    ours: float | str = ""
    """At full precision."""
    shown: str = ""
    """Ours, rounded for reading."""
    printed: str = ""
    comparison: str = ""
    """How ours compares with the printed value, if they were compared."""
    fault: str = ""
    """The audit's verdict on the printed value, if it has a fault."""
    verdict: str = ""
    """Its verdict in audit.csv."""


def sign_of(verdict: str) -> str:
    """Return the mark of a comparison or a fault, or an empty text if it has none."""
    return MARKS[verdict][0] if verdict in MARKS else ""


@dataclass(frozen=True)
class SideBySide:
    """One of a paper's tables. A row is named by its labels, and has a cell for each of the `columns`."""

    caption: str
    label_headings: list[str]
    columns: list[str]
    rows: list[tuple[list[str], list[Cell]]]
    sentences: list[str] = field(default_factory=list)
    """What agrees, what does not, and why."""
    caveats: list[str] = field(default_factory=list)
    """The meanings of the footnote signs in its labels."""
    not_compared: list[str] = field(default_factory=list)
    """The reasons why some of our values are not compared with the printed ones."""

    def legend(self) -> list[str]:
        """Return the lines that say how to read the cells, with only the marks that are used."""
        cells = [cell for _, cells in self.rows for cell in cells]
        if not any(cell.printed for cell in cells):
            return self.caveats
        used = {verdict for cell in cells for verdict in (cell.comparison, cell.fault)}
        meanings = [f"{sign} {meaning}" for verdict, (sign, meaning) in MARKS.items() if verdict in used]
        marks = [f"Marks: {'; '.join(meanings)}."] if meanings else []
        unmarked = ["Where ours has no mark:", *self.not_compared] if self.not_compared else []
        return ["Our value stands above the printed one.", *marks, *unmarked, *self.caveats]

    def text_table(self, title: str, *, with_printed: bool) -> TextTable:
        """Return the table as text. Rows that share their first label form a block, which shows it once."""

        def entry(cell: Cell) -> Entry:
            """Return a table entry with our value and, if wanted, the printed value and their signs."""
            shown = one_line(cell.shown) or EMPTY
            if not with_printed:
                return Entry(shown)
            printed = f"{one_line(cell.printed)}\N{NO-BREAK SPACE}{sign_of(cell.fault)}".strip()
            return Entry(shown, flag=sign_of(cell.comparison), printed=printed)

        keys, blocks = len(self.label_headings), []
        for _, rows in groupby(self.rows, lambda row: row[0][0] if keys > 1 else ""):
            block = []
            for place, (labels, cells) in enumerate(rows):
                shown = ["", *labels[1:]] if place and keys > 1 else labels
                block.append([*(Entry(one_line(label)) for label in shown), *map(entry, cells)])
            blocks.append(block)
        header = [one_line(heading) for heading in (*self.label_headings, *self.columns)]
        notes = self.legend() if with_printed else self.caveats
        return TextTable("", one_line(title), header, blocks, keys, notes)

    def frame(self) -> pd.DataFrame:
        """Return the table for a CSV file, with columns for our value, the printed one and the verdict."""
        header = list(self.label_headings)
        columns: list[tuple[float | str, ...]] = list(zip(*(labels for labels, _ in self.rows), strict=True))
        for place, heading in enumerate(self.columns):
            for part in ("ours", "printed", "verdict"):
                values = tuple(getattr(cells[place], part) for _, cells in self.rows)
                if part == "ours" or any(values):
                    header.append(f"{heading} {part}")
                    columns.append(values)
        return pd.DataFrame(zip(*columns, strict=True), columns=header, dtype=object)
