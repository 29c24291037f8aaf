"""What the page says about a paper's claims and printed values. templates/audit.html shows it."""

from typing import Any

import pandas as pd

from metabench.audit.printed_value import FAULTY
from metabench.records.file_names import AUDIT, CLAIMS, FINDINGS, NOTES
from metabench.records.results import Results
from metabench.report.table import Entry, TextTable
from metabench.report.view import View

MEANINGS = {
    "impossible": "The printed value is ruled out by itself: it is out of range, or below a proven bound.",
    "in_conflict": "The printed value is one of several that cannot all be true.",
    "suspect": "The printed value is ruled out only under a reading or a preparation that we inferred.",
    "ours_worse": "Our runs did worse than printed, beyond run-to-run spread and rounding.",
    "ours_better": "Our runs did better than printed, beyond run-to-run spread and rounding.",
    "reproduced": "Our runs agree with the printed value, within run-to-run spread and rounding.",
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


def places(faults: pd.DataFrame, printed: pd.DataFrame) -> list[str]:
    """Name where each fault lies, as in 'Table 3, GWO on Iris'.

    The table and the measure come only if needed.
    """
    table_names = set(printed["table"])
    with_table = len(table_names) > 1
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
    header = ["", *(verdict.replace("_", " ") for verdict in verdicts)]
    return TextTable("audit", "Verdicts on the printed values", header, [rows], notes=caveats)


def audit_section(results: Results, parts: list[View]) -> dict[str, Any] | None:
    """Return the content of the macros in audit.html, or None if these results were not audited."""
    if AUDIT not in results.audit or results.audit[AUDIT].empty:
        return None
    printed, faults = results.audit[AUDIT].copy(), results.audit[FINDINGS].copy()
    claims, notes = results.audit[CLAIMS], results.audit[NOTES]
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
        "columns": columns,
        "printed": {
            verdict: printed.loc[printed["verdict"] == verdict, columns].to_numpy().tolist()
            for verdict in MEANINGS
            if verdict not in shown_as_faults
        },
    }
