"""Tell a whole paper from a file of tables, and keep account of what became of each of its tables."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from metabench.core.errors import InputError, unknown
from metabench.core.phrases import counted, listed
from metabench.importers.blocks import find_tables
from metabench.importers.captions import TITLE, runs_stated
from metabench.importers.table import Table
from metabench.importers.vocabulary import parse
from metabench.records.observations import READ, UNREADABLE, WITHOUT_RESULTS, Note, Observation, TableStatus
from metabench.tables.grid import Document
from metabench.tables.numerals import Mark

_SENTENCE = re.compile(r"(?:\b[a-z]{2,},? ){5}")
_CITED = re.compile(r"\[\d+\]|\b(19|20)\d\d\)|et al")
_OF_RESULTS = re.compile(r"result|compar|perform|obtained|achiev|accura|error", re.IGNORECASE)
_FEWEST_SENTENCES = 3
_LONGEST_CAPTION = 6
"""More lines than this between `Table 3` and some numbers are prose."""


def is_paper(document: Document) -> bool:
    """Return whether a file has prose, so that only what stands under a caption is a table."""
    if document.form != "text":
        return document.form == "a PDF" or "\\begin{document}" in document.prose
    lines = [line for line in document.prose.splitlines() if not TITLE.match(line)]
    widths = Counter(len(cells) for _, cells in document.grids[0].rows)
    is_delimited = any(width > 1 and 2 * count > widths.total() for width, count in widths.items())
    sentences = sum(_SENTENCE.search(line) is not None for line in lines)
    return sentences >= _FEWEST_SENTENCES and not is_delimited


def _title(text: str) -> str:
    """Return the number of the table that a caption starts with, or "" for a sentence or other text."""
    found = TITLE.match(text)
    return found[1] if found and not re.match(r",| (?!cont(inued|\b))[a-z]", text[found.end() :]) else ""


def captioned_tables(
    path: Path, document: Document, mark: Mark | None
) -> tuple[list[Table], dict[str, TableStatus]]:
    """Return the tables that have a caption, and the status of each caption before its table is read."""
    statuses: dict[str, TableStatus] = {}
    for grid in document.grids:
        for _, cells in grid.rows if grid.separator else grid.rows[:1]:
            if number := _title(" ".join(cells)):
                outcome = UNREADABLE if grid.unreadable else WITHOUT_RESULTS
                reason = grid.unreadable or "it has no rows of numbers"
                statuses.setdefault(number, TableStatus(number, grid.page, outcome, reason))
    tables = find_tables(path, document.grids, mark, is_paper=True)
    return [
        one for one in tables if _title(one.caption) and one.caption.count("\n") < _LONGEST_CAPTION
    ], statuses


def statistics_named(table: Table) -> set[str]:
    """Return the statistics that a table's headers and first labels name."""
    return {name for label in table.first_labels if len(label) < 40 for name in parse(label).statistics}


def may_hold_results(table: Table) -> bool:
    """Return whether a table's caption or labels speak of results. Others list functions or parameters."""
    if not statistics_named(table).isdisjoint(["mean", "median", "std", "best", "rank", "p"]):
        return True
    caption = parse(table.caption)
    return bool(
        _OF_RESULTS.search(table.caption) or caption.tests or {"mean", "rank", "p"} & set(caption.statistics)
    )


def record(statuses: dict[str, TableStatus], number: str, count: int, error: InputError | None) -> None:
    """Note that `count` values were read from one block of a table, or why it could not be read."""
    status = statuses.setdefault(number, TableStatus(number, None, WITHOUT_RESULTS, ""))
    cause = re.split(r", from line|(?<=[^A-Z])\. [A-Z]", str(error))[0]  # a paper cannot follow the advice
    if status.outcome == READ:
        statuses[number] = status._replace(reason=f"a part was left out: {cause}") if error else status
    elif count:
        left_out = f"a part was left out: {status.reason}" if status.outcome == UNREADABLE else ""
        statuses[number] = status._replace(outcome=READ, reason=left_out)
    elif error:
        statuses[number] = status._replace(outcome=UNREADABLE, reason=cause)
    elif status.outcome != UNREADABLE:
        statuses[number] = status._replace(
            reason="its labels name no statistic, or no algorithms and problems"
        )


def chosen(wanted: Collection[str], numbers: Collection[str]) -> set[str]:
    """Return the numbers of the tables that the user asked for, in the file's own spelling."""
    spellings = {number.lower(): number for number in numbers}
    for number in wanted:
        if number.lower() not in spellings:
            raise InputError(f"--tables names an {unknown('table', number, numbers)}")
    return {spellings[number.lower()] for number in wanted}


def runs_from_text(entries: list[Observation], prose: str) -> list[Note]:
    """Give the paper's number of runs to the values that have none, if its text states just one.

    Results that are often copied from other papers get none: those of an algorithm with a citation, and those
    in a table about a single problem, such as an engineering design.
    """
    lacking = [one for one in entries if not one.runs and one.dataset and not _CITED.search(one.algorithm)]
    stated = runs_stated(prose)
    if not lacking or not stated:
        return []
    if len(stated) > 1:
        return [
            Note(
                "Assumed",
                f"The text states several numbers of runs ({listed(stated)}), so the audit uses only the "
                "numbers that the tables themselves give.",
            )
        ]
    ((runs, sentence),) = stated.items()
    for entry in lacking:
        entry.runs, entry.runs_from = runs, "text"
    return [Note("Assumed", f'Where a table does not say, there were {counted(runs, "run")}: "{sentence}"')]
