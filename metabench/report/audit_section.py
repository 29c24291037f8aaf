"""What the page says about a paper's claims and printed values. templates/audit.html shows it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from metabench.audit.printed_value import FAULTY, in_words
from metabench.records.file_names import AUDIT, CLAIMS, FINDINGS, NOTES
from metabench.report.table import Entry, TextTable
from metabench.report.view import View

MEANINGS = {
    "impossible": "The printed value is ruled out by itself: it is out of range, or below a certified bound.",
    "in_conflict": "The printed value is one of several that cannot all be true.",
    "suspect": "The printed value is ruled out only under a reading or a preparation that we inferred.",
    "ours_worse": "The rerun by metabench did worse than printed, beyond run-to-run spread and rounding.",
    "ours_better": "The rerun by metabench did better than printed, beyond run-to-run spread and rounding.",
    "reproduced": "The rerun by metabench agrees with the printed value, within run-to-run spread and "
    "rounding.",
    "consistent": "The printed value was checked and nothing conflicts, but there are no runs to set "
    "beside it.",
    "not_comparable": "No check applies to the printed value.",
}
_COLUMNS = ["table", "objective", "dataset", "algorithm", "statistic", "printed", "ours", "reason"]


def _ours(text: str) -> str:
    """Round our own value from audit.csv to eight digits for display. Other text is returned as it is."""
    try:
        return f"{float(text):.8g}"
    except ValueError:
        return text


def places(faults: pd.DataFrame, printed: pd.DataFrame, *, with_table: bool = False) -> list[str]:
    """Name where each fault lies, as in 'Table 3, GWO on Iris'.

    The table and the measure come only if needed, or the table if `with_table` asks for it.
    """
    table_names = set(printed["table"])
    with_table |= len(table_names) > 1
    with_measure = len(printed.filter(["objective", "measure"]).drop_duplicates()) > 1
    found = []
    for fault in faults.itertuples():
        names = " on ".join(filter(None, [fault.algorithm, fault.dataset]))
        tables = "Table" if fault.table in table_names else "Tables"
        parts = [
            f"{tables} {fault.table}" if with_table else "",
            names,
            fault.measure if with_measure else "",
        ]
        found.append(", ".join(filter(None, parts)) or "The table")
    return found


def _counts(printed: pd.DataFrame, caveats: list[str]) -> TextTable:
    """Return the table of verdicts, in which values are counted apart from ranks, tests and repeats."""
    verdicts = [verdict for verdict in MEANINGS if verdict in set(printed["verdict"])]
    rows = [
        [Entry(str(part).capitalize()), *(Entry(str((same["verdict"] == name).sum())) for name in verdicts)]
        for part, same in printed.groupby("part", sort=False)
    ]
    header = ["", *map(in_words, verdicts)]
    return TextTable("audit", "Verdicts on the printed values", header, [rows], notes=caveats)


def audit_section(tables: Mapping[str, pd.DataFrame], parts: list[View]) -> dict[str, Any] | None:
    """Return the content of the macros in audit.html, or None if the audit has no values."""
    if AUDIT not in tables or tables[AUDIT].empty:
        return None
    printed, faults = tables[AUDIT].copy(), tables[FINDINGS].copy()
    claims, notes = tables[CLAIMS], tables[NOTES]
    printed["ours"] = printed["ours"].map(_ours)
    signs = {(view.objective, name): view.signs([name]) for view in parts for name in view.datasets}
    printed["dataset"] += [
        signs.get(key, "") for key in zip(printed["objective"], printed["dataset"], strict=True)
    ]
    columns = [name for name in _COLUMNS if name != "objective" or printed["objective"].nunique() > 1]
    faults["place"] = places(faults, printed)
    shown_as_faults = FAULTY if len(faults) else ()
    values = printed["verdict"][printed["part"] == "values"].value_counts()
    return {
        "citation": " ".join(notes["text"][notes["topic"] == "Paper"]),
        "result": " ".join(notes["text"][notes["topic"] == "Result"]),
        "notes": notes[~notes["topic"].isin(["Paper", "Result"])].to_dict("records"),
        "claims": claims.to_dict("records"),
        "values": {verdict: int(values[verdict]) for verdict in MEANINGS if verdict in values},
        "counts": _counts(printed, list(dict.fromkeys(line for view in parts for line in view.caveats()))),
        "meanings": MEANINGS,
        "faults": {name: faults[faults["verdict"] == name].to_dict("records") for name in shown_as_faults},
        "columns": ["rerun" if name == "ours" else name for name in columns],
        "printed": {
            verdict: printed.loc[printed["verdict"] == verdict, columns].to_numpy().tolist()
            for verdict in MEANINGS
            if verdict not in shown_as_faults
        },
    }
