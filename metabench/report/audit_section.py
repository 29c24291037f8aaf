"""What the page says about a paper's claims and printed figures. templates/audit.html shows it."""

from pathlib import Path
from typing import Any

import pandas as pd

from metabench.analysis.results import Results, side_table
from metabench.report.table import Entry, TextTable
from metabench.report.view import View

VERDICTS = {
    "impossible": "Arithmetic rules out the figure, alone or together with those printed beside it.",
    "ours_worse": "Our runs did worse than printed, beyond run-to-run spread and rounding.",
    "ours_better": "Our runs did better than printed, beyond run-to-run spread and rounding.",
    "reproduced": "Our runs agree with the printed figure, within run-to-run spread and rounding.",
    "not_comparable": "There is nothing to set beside the printed figure.",
}
_CURVES = (
    "'As curves' judges the paper's result tables again, with Worst, Mean and Std read as figures of one "
    "run's convergence curve rather than of the runs' final values."
)
_AUDIT = ["table", "objective", "dataset", "algorithm", "statistic", "printed", "ours", "verdict", "reason"]


def _ours(text: str) -> str:
    try:
        return f"{float(text):.8g}"
    except ValueError:
        return text


def _figures(results: Results, parts: list[View]) -> dict[str, Any] | None:
    """The verdicts counted by printed table, and then each verdict's cells."""
    cells = side_table(results, Path("audit.csv"), _AUDIT, text=True)
    if cells.empty:
        return None
    signs = {(view.objective, name): view.signs([name]) for view in parts for name in view.datasets}
    cells["dataset"] += [signs.get(key, "") for key in zip(cells["objective"], cells["dataset"], strict=True)]
    cells["ours"] = cells["ours"].map(_ours)
    totals = cells["verdict"].value_counts()
    verdicts = list(dict.fromkeys([*VERDICTS, *totals.index]))
    sources = ("Table " + cells["table"]).mask(cells["statistic"] == "centres", "Centres")
    counts = pd.crosstab(sources, cells["verdict"])
    counts = counts.reindex(index=sources.unique(), columns=verdicts, fill_value=0)
    rows = [[Entry(str(text)) for text in row] for row in counts.itertuples()]
    caveats = list(dict.fromkeys(line for view in parts for line in view.caveats()))
    header = ["Printed in", *(verdict.replace("_", " ") for verdict in verdicts)]
    blocks = [rows, [[Entry("All"), *(Entry(str(totals.get(verdict, 0))) for verdict in verdicts)]]]
    columns = [name for name in _AUDIT if name != "verdict" and (name != "objective" or len(parts) > 1)]
    if "curve_verdict" in cells:  # the MFO paper's second reading
        columns[-1:-1] = ["curve_ours", "curve_verdict"]
        cells["curve_ours"] = cells["curve_ours"].map(_ours)
        cells["curve_verdict"] = cells["curve_verdict"].str.replace("_", " ")
        curves = cells["curve_verdict"].value_counts()
        blocks.append([[Entry("As curves"), *(Entry(str(curves.get(name, 0))) for name in header[1:])]])
        caveats.append(_CURVES)
    return {
        "cells": len(cells),
        "counts": TextTable(
            "audit", "Verdicts on the paper's printed figures", header, blocks, notes=caveats
        ),
        "columns": columns,
        "verdicts": [
            {
                "name": verdict,
                "meaning": VERDICTS.get(verdict, ""),
                "rows": cells.loc[cells["verdict"] == verdict, columns].to_numpy().tolist(),
            }
            for verdict in verdicts
            if verdict in totals
        ],
    }


def audit_section(results: Results, parts: list[View]) -> dict[str, Any] | None:
    """The argument of the macros in audit.html, or None if these results were not audited."""
    claims = side_table(results, Path("claims.csv"), ["claim", "finding", "evidence"], text=True)
    figures = _figures(results, parts)
    if claims.empty and figures is None:
        return None
    return {"claims": claims.to_dict("records"), "figures": figures}
