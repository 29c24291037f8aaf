"""An audit in the terminal, from the tables that it writes."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from rich.console import Console

from metabench.analysis.compare import Comparison
from metabench.audit.printed_value import FAULTY, VERDICTS, in_words
from metabench.cli import results_display
from metabench.cli.terminal import console, print_table, print_text
from metabench.records.file_names import AUDIT, CLAIMS, FINDINGS, NOTES
from metabench.records.results import Results
from metabench.report.audit_section import places
from metabench.report.reproduction.side_by_side import SideBySide, sign_of
from metabench.report.table import EMPTY, Entry, TextTable

MOST_FAULTS = 10
"""How many faults the terminal shows."""


def _print_result(screen: Console, title: str, notes: pd.DataFrame) -> None:
    screen.print()
    print_text(screen, f"{title}: {' '.join(notes['text'][notes['topic'] == 'Result'])}", hang=2)


def _counts(part: str, verdicts: pd.Series) -> str:
    """Return a sentence that counts the verdicts on one part of a paper, such as its ranks and tests."""
    counts = verdicts.value_counts()
    each = ", ".join(f"{counts[verdict]} {in_words(verdict)}" for verdict in VERDICTS if verdict in counts)
    return f"Verdicts on the {part} ({len(verdicts)}): {each}."


def _print_claims(screen: Console, claims: pd.DataFrame, indent: int) -> None:
    for claim in claims.itertuples():
        print_text(screen, f"{claim.claim}: {in_words(claim.finding).upper()}", indent=indent, hang=2)
        print_text(screen, claim.in_short, indent=indent + 2)


def show_brief(title: str, tables: Mapping[str, pd.DataFrame], more: str = "") -> None:
    """Print the counts of verdicts and the claims.

    If `more` says how to see the rest, claims are only counted.
    """
    screen, printed, claims = console(), tables[AUDIT], tables[CLAIMS]
    _print_result(screen, title, tables[NOTES])
    if (values := printed["part"] == "values").any():
        print_text(screen, _counts("values", printed["verdict"][values]), indent=2, hang=2)
    if not more:
        _print_claims(screen, claims, indent=2)
        return
    if len(claims):
        counts = [f"{count} {in_words(name)}" for name, count in claims["finding"].value_counts().items()]
        print_text(screen, f"Claims: {', '.join(counts)}.", indent=2, hang=2)
    print_text(screen, more, indent=2, hang=2)


def show_full(title: str, tables: Mapping[str, pd.DataFrame]) -> None:
    """Print what was read and assumed, the gravest faults, the counts of verdicts and the claims."""
    screen, printed, faults, notes = console(), tables[AUDIT], tables[FINDINGS], tables[NOTES]
    for note in notes[notes["topic"] != "Result"].itertuples():
        topic = "Table " if note.topic == "Table" else f"{note.topic + ':':<9}"
        print_text(screen, f"{topic}{note.text}", hang=9)
    _print_result(screen, title, notes)
    by_gravity = faults.sort_values("verdict", key=lambda verdicts: verdicts.map(FAULTY.index), kind="stable")
    shown = by_gravity[:MOST_FAULTS]
    for place, fault in zip(places(shown, printed), shown.itertuples(), strict=True):
        print_text(screen, f"{place} ({in_words(fault.verdict)}). {fault.reason}", indent=2, hang=2)
    if len(faults) > MOST_FAULTS:
        print_text(screen, f"... and {len(faults) - MOST_FAULTS} more in {FINDINGS}.", indent=2)
    screen.print()
    if printed["verdict"].isin(FAULTY).sum() > len(faults):
        print_text(screen, "A fault can involve several values, and each of them gets a verdict.")
    for part, same in printed.groupby("part", sort=False):
        print_text(screen, _counts(str(part), same["verdict"]), hang=2)
    _print_claims(screen, tables[CLAIMS], indent=0)
    screen.print()


def _six_digits(text: str) -> str:
    """Round a number that is written with decimals to six digits, or to a whole number if it has more."""
    whole, _, decimals = text.partition(".")
    if not decimals.isdigit():
        return text
    return f"{float(text):.{min(len(decimals), max(0, 6 - len(whole)))}f}"


def _on_two_lines(table: SideBySide) -> TextTable:
    """Give the printed values of each row a line of their own under ours, and round both to fit."""
    rows = []
    for (name,), cells in table.rows:
        ours = [Entry(_six_digits(cell.shown) or EMPTY, mark=sign_of(cell.comparison)) for cell in cells]
        printed = [Entry(_six_digits(cell.printed), mark=sign_of(cell.fault)) for cell in cells]
        rows += [[Entry(name), *ours], [Entry("  printed"), *printed]]
    header = [*table.label_headings, *table.columns]
    return TextTable("", f"{table.caption}, rounded", header, [rows], notes=table.legend())


def show_run_of_paper(results: Results, comparison: Comparison, folder: Path) -> None:
    """Print the conclusions and the audit's counts, and end with the paper's main values beside ours."""
    from metabench.papers import paper_title
    from metabench.report.reproduction.document import on_screen

    main_values = on_screen(results)
    if main_values:
        results_display.show_headlines(results, comparison)
    else:
        results_display.show_brief(results, comparison)
    show_brief(paper_title(str(results.manifest.paper)), results.audit, f"For more: metabench audit {folder}")
    if main_values:
        print_table(console(), _on_two_lines(main_values))
