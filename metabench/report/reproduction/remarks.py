"""The sentences under a table that count what agrees with our runs and what has a fault."""

from collections import Counter
from collections.abc import Iterator

from metabench.audit.printed_value import BETTER, IMPOSSIBLE, IN_CONFLICT, REPRODUCED, SUSPECT, WORSE
from metabench.core.phrases import counted, listing
from metabench.report.reproduction.side_by_side import DIFFERS, UNSETTLED, Cell

_OUTCOMES = {BETTER: "are better for", WORSE: "are worse for", DIFFERS: "differ from"}
_FAULTS = {IMPOSSIBLE: "impossible", IN_CONFLICT: "in conflict with others in the paper", SUSPECT: "suspect"}


def _agreement(cells: list[Cell]) -> str:
    """Say how many printed values our runs agree with, beat and fall short of."""
    counts, everything = Counter(cell.comparison for cell in cells), counted(len(cells), "printed value")
    if counts[""] == len(cells):
        return "Our runs are not compared with the printed values."
    if counts[REPRODUCED] == len(cells):
        return f"Our runs agree with {'all ' if len(cells) > 1 else 'the '}{everything}."
    clauses = [f"agree with {counts[REPRODUCED] or 'none'} of the {everything}"]
    clauses += [f"{words} {counts[outcome]}" for outcome, words in _OUTCOMES.items() if counts[outcome]]
    if counts[UNSETTLED]:
        clauses.append(f"leave {counts[UNSETTLED]} unsettled")
    if counts[""]:
        clauses.append(f"are not compared with {counts['']}")
    return f"Our runs {listing(clauses)}."


def remarks(cells: list[Cell]) -> Iterator[str]:
    """Yield the sentences on the cells of one table."""
    yield _agreement(cells)
    decisions = [cell for cell in cells if cell.shown.endswith("Rejected")]
    if decisions:
        same = sum(cell.shown == cell.printed for cell in decisions)
        yield f"We reach the printed decision in {same} of the {counted(len(decisions), 'test')}."
    faults = Counter(cell.fault for cell in cells)
    found = [
        f"{faults[fault]} {'is' if faults[fault] == 1 else 'are'} {words}"
        for fault, words in _FAULTS.items()
        if faults[fault]
    ]
    if found:
        yield f"Of the printed values, {listing(found)}; findings.csv gives the reasons."
