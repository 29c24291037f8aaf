"""What the page says about a paper's claims and printed figures. templates/audit.html shows it."""

from pathlib import Path
from typing import Any

import pandas as pd

from metabench.analysis.results import Results, side_table
from metabench.audit.printed_value import AUDIT, CLAIMS, FAULTY, FINDINGS, NOTES
from metabench.report.audit_terminal import places
from metabench.report.table import Entry, TextTable
from metabench.report.view import View

MEANINGS = {
    "impossible": "The figure is ruled out by itself: it is out of range, or below a proven bound.",
    "in_conflict": "The figure is one of several that cannot all be true.",
    "suspect": "The figure is ruled out only under a reading or a preparation that we inferred.",
    "ours_worse": "Our runs did worse than printed, beyond run-to-run spread and rounding.",
    "ours_better": "Our runs did better than printed, beyond run-to-run spread and rounding.",
    "reproduced": "Our runs agree with the printed figure, within run-to-run spread and rounding.",
    "consistent": "The figure was checked and nothing conflicts, but there are no runs to set beside it.",
    "not_comparable": "No check applies to the figure.",
}
_COLUMNS = ["table", "objective", "dataset", "algorithm", "statistic", "printed", "ours", "reason"]


def _ours(text: str) -> str:
    try:
        return f"{float(text):.8g}"
    except ValueError:
        return text


def _counts(figures: pd.DataFrame, caveats: list[str]) -> TextTable:
    """Values are counted apart from ranks and tests, and from repeats."""
    verdicts = [verdict for verdict in MEANINGS if verdict in set(figures["verdict"])]
    rows = [
        [Entry(str(part).capitalize()), *(Entry(str((same["verdict"] == name).sum())) for name in verdicts)]
        for part, same in figures.groupby("part", sort=False)
    ]
    header = ["", *(verdict.replace("_", " ") for verdict in verdicts)]
    return TextTable("audit", "Verdicts on the printed figures", header, [rows], notes=caveats)


def audit_section(results: Results, parts: list[View]) -> dict[str, Any] | None:
    """The argument of the macros in audit.html, or None if these results were not audited."""
    figures = side_table(results, Path(AUDIT), [*_COLUMNS, "verdict"], text=True)
    if figures.empty:
        return None
    claims = side_table(results, Path(CLAIMS), ["claim", "finding", "evidence"], text=True)
    notes = side_table(results, Path(NOTES), ["topic", "text"], text=True)
    faults = side_table(
        results, Path(FINDINGS), ["table", "dataset", "algorithm", "verdict", "reason"], text=True
    )
    figures["part"] = figures.get("part", "values")
    figures["ours"] = figures["ours"].map(_ours)
    signs = {(view.objective, name): view.signs([name]) for view in parts for name in view.datasets}
    figures["dataset"] += [
        signs.get(key, "") for key in zip(figures["objective"], figures["dataset"], strict=True)
    ]
    columns = [name for name in _COLUMNS if name != "objective" or figures["objective"].nunique() > 1]
    faults["place"] = places(faults, figures)
    shown_as_faults = FAULTY if len(faults) else ()
    values = figures["verdict"][figures["part"] == "values"].value_counts()
    return {
        "citation": " ".join(notes["text"][notes["topic"] == "Paper"]),
        "result": " ".join(notes["text"][notes["topic"] == "Result"]),
        "notes": notes[~notes["topic"].isin(["Paper", "Result"])].to_dict("records"),
        "claims": claims.to_dict("records"),
        "values": {verdict: int(values[verdict]) for verdict in MEANINGS if verdict in values},
        "counts": _counts(figures, list(dict.fromkeys(line for view in parts for line in view.caveats()))),
        "meanings": MEANINGS,
        "faults": {name: faults[faults["verdict"] == name].to_dict("records") for name in shown_as_faults},
        "columns": columns,
        "figures": {
            verdict: figures.loc[figures["verdict"] == verdict, columns].to_numpy().tolist()
            for verdict in MEANINGS
            if verdict not in shown_as_faults
        },
    }
