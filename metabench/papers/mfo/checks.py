"""The printed centres against the printed Best, and Tables 3-4 read as figures of a convergence curve."""

import csv
from decimal import Decimal
from pathlib import Path

import numpy as np

from metabench.audit import feasibility, verdicts
from metabench.audit.evidence import Evidence
from metabench.audit.feasibility import NOISE, Span
from metabench.audit.figure import (
    IN_CONFLICT,
    NOT_COMPARABLE,
    REPRODUCED,
    Judgement,
    PrintedFigure,
    first,
    grouped,
)
from metabench.audit.paper import Audit
from metabench.audit.summaries import spans
from metabench.core.errors import Unavailable
from metabench.data.catalogue import CATALOGUE
from metabench.data.load import load

ITERATIONS = 1000
CURVE = {"best": "value", "worst": "curve_start", "mean": "curve_mean", "std": "curve_std"}


def check(audit: Audit) -> None:
    assert audit.evidence is not None
    _as_curves(audit, audit.evidence)
    bests = {first(one).dataset: one["best"] for one in audit.summaries if first(one).algorithm == "mfo"}
    for (table, dataset), texts in printed_centres().items():
        best = bests[dataset]
        figure = PrintedFigure(table, *best.key, "centres", best.printed, span=best.span)
        audit.figures.append(figure)
        _score(audit, figure, texts, best)


def printed_centres() -> dict[tuple[str, str], list[list[str]]]:
    """Tables 10-21 by table and dataset: a row of coordinates for each centre."""
    rows = csv.DictReader(Path(__file__).with_name("centres.csv").read_text(encoding="utf-8").splitlines())
    tables = grouped(rows, lambda row: (row["table"], row["dataset"]))
    return {name: [row["coordinates"].split() for row in rows] for name, rows in tables.items()}


def _as_curves(audit: Audit, evidence: Evidence) -> None:
    """Best as the end of one run's curve, Worst as its start, and Mean and Std over its iterations."""
    in_conflict = audit.faulty(IN_CONFLICT)
    possible = []
    for summary in audit.summaries:
        sample = evidence.sample(first(summary))
        fits = feasibility.check(spans(summary), ITERATIONS, "lower") is None
        if in_conflict & set(summary.values()):
            possible.append(fits)
        for name, figure in summary.items():
            values, verdict = evidence.column(sample, CURVE[name]), NOT_COMPARABLE
            if not sample.obstacle and values.size >= verdicts.FEWEST_RUNS:
                verdict = verdicts.judge_summary({"mean": figure.span}, values, 1)["mean"].verdict
            figure.extra["curve_ours"] = values.mean() if values.size else np.nan
            figure.extra |= {"curve_verdict": verdict, "curve_possible": fits}
    audit.note(
        "Remark",
        f"Of the {len(possible)} inconsistent summaries, {sum(possible)} are possible if Worst, Mean and Std "
        "describe one run's convergence curve, and not the final values of 20 runs.",
    )


def _score(audit: Audit, figure: PrintedFigure, texts: list[list[str]], best: PrintedFigure) -> None:
    """The paper says that these centres give MFO's printed Best. If they do, that Best is cleared."""
    from metabench.clustering.cost import score_centres  # compiles, and only this check needs it

    assert audit.paper.protocol is not None and audit.evidence is not None
    spec = next(entry for entry in audit.paper.protocol.datasets if entry.title == best.dataset)
    try:
        if CATALOGUE[best.dataset].origin == "download" and not audit.evidence.dataset(best.dataset):
            raise Unavailable("nothing is downloaded for a set that was not run")
        points = load(spec).points
    except Unavailable:
        figure.notes.append("The dataset is not at hand, so the centres were not scored.")
        return
    audit.checked("printed centres against the printed Best", [figure])
    figure.ours = score_centres(points, np.array(texts, float), best.objective)
    # Moving a centre by e changes each point's distance by at most e. The tables drop trailing zeros.
    unit = np.median([feasibility.last_place(Decimal(text)) for row in texts for text in row])
    slack = len(points) * np.sqrt(points.shape[1]) * unit + NOISE * figure.ours
    expected = Span(figure.ours, figure.ours).widened(slack)
    scores = f"The centres of Table {figure.table} score {figure.ours:.10g}"
    if not best.span.meets(expected):
        audit.accuse(
            "centres", IN_CONFLICT, [figure, best], f"{scores}, not the printed Best of {best.printed}"
        )
        return
    figure.judge(Judgement(figure.ours, expected, REPRODUCED, f"{scores}, the printed Best."))
    best.notes.append(f"{scores}, so this value can be reached.")
    for fault in audit.faults:
        fault.figures = [other for other in fault.figures if other is not best]
        fault.explanations = [other for other in fault.explanations if other is not best]
