"""An audit in the terminal, from the tables that it writes."""

import sys
import textwrap
from collections.abc import Mapping

import pandas as pd

from metabench.audit.printed_value import AUDIT, CLAIMS, FAULTY, FINDINGS, NOTES, VERDICTS

WIDTH = 80
LISTED = 10
"""How many faults the terminal shows."""


def _say(text: str, indent: int = 0, hang: int = 2) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    plain = "".join(c if c.isprintable() else " " for c in text).encode(encoding, "replace").decode(encoding)
    first, rest = " " * indent, " " * (indent + hang)
    print(textwrap.fill(plain, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False))


def _spoken(word: str) -> str:
    return word.replace("_", " ")


def _result(title: str, notes: pd.DataFrame) -> None:
    _say(f"{title}: {' '.join(notes['text'][notes['topic'] == 'Result'])}")


def _counts(verdicts: pd.Series) -> str:
    counts = verdicts.value_counts()
    return ", ".join(f"{counts[verdict]} {_spoken(verdict)}" for verdict in VERDICTS if verdict in counts)


def places(faults: pd.DataFrame, figures: pd.DataFrame) -> list[str]:
    """Such as 'Table 3, GWO on Iris'. The table and the measure are named if the paper has several."""
    with_table = figures["table"].nunique() > 1
    with_measure = len(figures.filter(["objective", "measure"]).drop_duplicates()) > 1
    found = []
    for fault in faults.itertuples():
        names = " on ".join(filter(None, [fault.algorithm, fault.dataset]))
        tables = "Tables" if " and " in fault.table else "Table"
        parts = [
            f"{tables} {fault.table}" if with_table else "",
            names,
            fault.measure if with_measure else "",
        ]
        found.append(", ".join(filter(None, parts)) or "The table")
    return found


def show_brief(title: str, tables: Mapping[str, pd.DataFrame], more: str = "") -> None:
    """Where `more` says how to see the rest, the claims are only counted."""
    figures, claims = tables[AUDIT], tables[CLAIMS]
    print()
    _result(title, tables[NOTES])
    if (values := figures["part"] == "values").any():
        _say(f"Values: {_counts(figures['verdict'][values])}.", 2)
    if more and len(claims):
        counts = claims["finding"].value_counts()
        _say(f"Claims: {', '.join(f'{count} {_spoken(name)}' for name, count in counts.items())}.", 2)
    if more:
        _say(more, 2)
    else:
        _claims(claims, 2)


def _claims(claims: pd.DataFrame, indent: int) -> None:
    for claim in claims.itertuples():
        _say(f"{claim.claim}: {_spoken(claim.finding).upper()}", indent)
        _say(claim.in_short, indent + 2, 0)


def show_full(title: str, tables: Mapping[str, pd.DataFrame]) -> None:
    figures, faults, notes = tables[AUDIT], tables[FINDINGS], tables[NOTES]
    for note in notes[notes["topic"] != "Result"].itertuples():
        _say(f"{note.topic + ':':<9}{note.text}", 0, 9)
    print()
    _result(title, notes)
    gravest = faults.sort_values("verdict", key=lambda verdicts: verdicts.map(FAULTY.index), kind="stable")
    for place, fault in zip(places(gravest[:LISTED], figures), gravest.itertuples(), strict=False):
        _say(f"{place} ({_spoken(fault.verdict)}). {fault.reason}", 2)
    if len(faults) > LISTED:
        _say(f"... and {len(faults) - LISTED} more in {FINDINGS}.", 2)
    print()
    for part, same in figures.groupby("part", sort=False):
        _say(f"{str(part).capitalize()} ({len(same)}): {_counts(same['verdict'])}.")
    _claims(tables[CLAIMS], 0)
    print()
