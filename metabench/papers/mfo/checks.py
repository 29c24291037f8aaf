"""Check the MFO paper's printed cluster centres, and test another interpretation of its Tables 3-4.

The centres should give the printed Best. The tables may describe a convergence curve, and not final values.
"""

from decimal import Decimal

import numpy as np

from metabench.audit import feasibility, verdicts
from metabench.audit.evidence import Evidence
from metabench.audit.feasibility import NOISE, Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import (
    IN_CONFLICT,
    NOT_COMPARABLE,
    REPRODUCED,
    Judgement,
    PrintedValue,
    first,
)
from metabench.audit.summaries import spans
from metabench.core.errors import Unavailable
from metabench.data.catalogue import CATALOGUE
from metabench.data.load import load
from metabench.experiment.kinds.datasets import dataset_entries
from metabench.papers import printed_centres

ITERATIONS = 1000
CURVE = {"best": "value", "worst": "curve_start", "mean": "curve_mean", "std": "curve_std"}
"""For each printed statistic, this names the column of our runs that holds it for a convergence curve."""


def check(audit: Audit) -> None:
    """Compare the summaries with convergence curves, and score each table of printed cluster centres."""
    assert audit.evidence is not None
    _as_curves(audit, audit.evidence)
    bests = {first(one).dataset: one["best"] for one in audit.summaries if first(one).algorithm == "mfo"}
    for (table, dataset), texts in printed_centres("mfo").items():
        best = bests[dataset]
        entry = PrintedValue(table, *best.key, "centres", best.printed, span=best.span)
        audit.printed_values.append(entry)
        _score(audit, entry, texts, best)


def _as_curves(audit: Audit, evidence: Evidence) -> None:
    """Test whether each summary could describe the convergence curve of a single run.

    Best is then the end of the curve, Worst is its start, and Mean and Std are taken over its iterations.
    """
    in_conflict = audit.faulty(IN_CONFLICT)
    possible = []
    for summary in audit.summaries:
        sample = evidence.sample(first(summary))
        fits = feasibility.check(spans(summary), ITERATIONS, "lower") is None
        if in_conflict & set(summary.values()):
            possible.append(fits)
        for name, entry in summary.items():
            values, verdict = evidence.column(sample, CURVE[name]), NOT_COMPARABLE
            if not sample.obstacle and values.size >= verdicts.FEWEST_RUNS:
                verdict = verdicts.judge_summary({"mean": entry.span}, values, 1)["mean"].verdict
            entry.extra["curve_ours"] = values.mean() if values.size else np.nan
            entry.extra |= {"curve_verdict": verdict, "curve_possible": fits}
    audit.note(
        "Remark",
        f"Of the {len(possible)} inconsistent summaries, {sum(possible)} are possible if Worst, Mean and Std "
        "describe one run's convergence curve, and not the final values of 20 runs.",
    )


def _score(audit: Audit, entry: PrintedValue, texts: list[list[str]], best: PrintedValue) -> None:
    """Check that the printed cluster centres give MFO's printed Best, as the paper says they do.

    If they do, that Best is attainable, so it is removed from the faults that involve it.
    """
    from metabench.clustering.cost import score_centres  # It compiles, and only this check needs it.

    assert audit.paper.protocol is not None and audit.evidence is not None
    spec = next(entry for entry in dataset_entries(audit.paper.protocol) if entry.title == best.dataset)
    try:
        if CATALOGUE[best.dataset].origin == "download" and not audit.evidence.dataset(best.dataset):
            raise Unavailable("nothing is downloaded for a dataset that was not run")
        points = load(spec).points
    except Unavailable:
        entry.notes.append("The dataset is not available, so the centres were not scored.")
        return
    audit.checked("printed centres against the printed Best", [entry])
    entry.ours = score_centres(points, np.array(texts, float), best.objective)
    # Moving a centre by e changes each point's distance by at most e. The tables drop trailing zeros.
    unit = np.median([feasibility.last_place(Decimal(text)) for row in texts for text in row])
    slack = len(points) * np.sqrt(points.shape[1]) * unit + NOISE * entry.ours
    expected = Span(entry.ours, entry.ours).widened(slack)
    scores = f"The centres of Table {entry.table} score {entry.ours:.10g}"
    if not best.span.meets(expected):
        audit.add_fault(
            "centres", IN_CONFLICT, [entry, best], f"{scores}, not the printed Best of {best.printed}"
        )
        return
    entry.judge(Judgement(entry.ours, expected, REPRODUCED, f"{scores}, the printed Best."))
    best.notes.append(f"{scores}, so this value can be reached.")
    for fault in audit.faults:
        fault.printed_values = [other for other in fault.printed_values if other is not best]
        fault.explanations = [other for other in fault.explanations if other is not best]
