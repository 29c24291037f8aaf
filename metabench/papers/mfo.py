"""Singh et al., "Data Clustering Using Moth-Flame Optimization Algorithm", Sensors 21(12):4086, 2021."""

from collections import defaultdict
from decimal import Decimal

import numpy as np

from metabench.audit import feasibility, verdicts
from metabench.audit.feasibility import NOISE, Span
from metabench.papers import claims, rank_tables
from metabench.papers.cells import Cell, grouped, printed_cells, printed_runs, read_printed, spans
from metabench.papers.claims import Claim
from metabench.papers.evidence import Evidence

TITLE = "MFO clustering (Singh et al. 2021)"
OBJECTIVE = "distance_sum"
ALGORITHMS = ("mfo", "bha", "mvo", "hho", "gwo", "kmeans")
GROUPS = {"shape": (3, "Shape"), "uci": (4, "UCI")}
ITERATIONS = 1000
CURVE = {"best": "value", "worst": "curve_start", "mean": "curve_mean", "std": "curve_std"}
"""The other reading of Tables 3-4: the four figures describe one run's convergence curve."""


def audit(evidence: Evidence) -> tuple[list[Cell], list[Claim]]:
    cells = printed_cells("mfo")
    summaries = grouped(cells, 3, 4)
    for group in summaries.values():
        evidence.judge_summary(group)
        evidence.note_record(group["best"])
        _curve_reading(group, evidence)

    found = []
    for name, (table, title) in GROUPS.items():
        means = {key: group["mean"] for key, group in grouped(cells, table).items()}
        rank_tables.audit([cell for cell in cells if cell.dataset == name], means, ALGORITHMS, evidence)
        claim = f"MFO ranks first on the {title} sets"
        found += claims.ranks_first(claim, "mfo", evidence.runs_of(means), printed_runs(means.values()))
    printed = printed_runs(group["mean"] for group in summaries.values())
    claim = "MFO has the best mean on 10 of the 12 datasets"
    found += claims.best_mean_on(claim, "mfo", 10, evidence.runs_of(summaries), printed)

    for (number, dataset), texts in printed_centres().items():
        cells.append(_centres(number, texts, summaries[OBJECTIVE, dataset, "mfo"]["best"], evidence))
    return cells, found


def printed_centres() -> dict[tuple[str, str], list[list[str]]]:
    """Tables 10-21 by table and dataset: a row of coordinates for each centre."""
    tables = defaultdict(list)
    for row in read_printed("mfo_centres"):
        tables[row["table"], row["dataset"]].append(row["coordinates"].split())
    return dict(tables)


def _curve_reading(group: dict[str, Cell], evidence: Evidence) -> None:
    possible = feasibility.check(spans(group), ITERATIONS, minimised=True) is None
    for name, cell in group.items():
        values = evidence.values(cell.key, CURVE[name])
        verdict = verdicts.NOT_COMPARABLE
        if not evidence.obstacle(cell.key, CURVE[name]):
            verdict = verdicts.judge_summary({"mean": cell.span}, values, 1)["mean"].verdict
        cell.extra["curve_ours"] = values.mean() if values.size else np.nan
        cell.extra["curve_verdict"] = verdict
        cell.extra["curve_possible"] = possible


def _centres(table: str, texts: list[list[str]], best: Cell, evidence: Evidence) -> Cell:
    """The paper says that these centres give MFO's printed Best."""
    cell = Cell(table, *best.key, "centres", best.printed)
    dataset = evidence.dataset(best.dataset)
    if dataset is None:
        cell.notes.append("The dataset is not at hand, so the centres were not scored.")
        return cell
    from metabench.clustering.space import score_centres  # compiles, and only this check needs it

    cell.ours = score_centres(dataset.points, np.array(texts, float), OBJECTIVE)
    # Moving a centre by e changes each point's distance by at most e. The tables drop trailing zeros.
    unit = np.median([feasibility.last_place(Decimal(text)) for row in texts for text in row])
    rows, features = dataset.points.shape
    expected = Span(cell.ours, cell.ours).widened(rows * np.sqrt(features) * unit + NOISE * cell.ours)
    scores = f"The centres of Table {table} score {cell.ours:.10g}"
    if best.span.meets(expected):
        cell.judge(
            verdicts.Judgement(cell.ours, expected, verdicts.REPRODUCED, f"{scores}, the printed Best.")
        )
        best.notes.append(f"{scores}, so this value can be reached.")
        if best.conflicts:
            best.conflicts.clear()
            best.notes.append("The conflict in its group must lie with the other figures.")
    else:
        cell.conflicts["centres"] = f"{scores}, not the printed Best."
    return cell
