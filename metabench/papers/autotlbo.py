"""Kurada and Kanadam, "A Novel Evolutionary Automatic Data Clustering Algorithm using
Teaching-Learning-Based Optimization", IJISA 10(5), 2018."""

import math
from decimal import Decimal

import numpy as np

from metabench.audit.feasibility import Span
from metabench.data.dataset import Dataset
from metabench.papers import claims
from metabench.papers.cells import Cell, grouped, printed_cells, printed_runs
from metabench.papers.claims import Claim
from metabench.papers.evidence import Evidence

TITLE = "AutoTLBO (Kurada and Kanadam 2018)"
RIVALS = {"acde": "ACDE", "autoga": "AutoGA"}
COLUMNS = {
    "ari": ("ari", True, ""),
    "ri": ("ri", True, ""),
    "sil": ("mirkin", False, "We read SIL as the Mirkin index, 1 - RI."),
    "him": ("hubert", True, "We read HIM as Hubert's index, 2 RI - 1."),
    "cs": ("sil2", True, "We infer that the column CS holds the silhouette on squared distances."),
    "db": ("db", False, ""),
}
"""For each column of Table 1: our score, whether higher is better, and how we read it."""


def audit(evidence: Evidence) -> tuple[list[Cell], list[Claim]]:
    cells = printed_cells("autotlbo")
    rows = grouped(cells, 1, 2, 3)
    for (_, name, _), row in rows.items():
        dataset = evidence.dataset(name)
        assert dataset is not None  # all thirteen are bundled or generated
        if dataset.stand_in:
            evidence.unidentified[name] = "The paper does not define this dataset; ours is a stand-in."
        _identities(row)
        _ari_bounds(row["ari"], row["ri"], dataset)
        _count(row["k"], dataset, evidence)
        for statistic, (column, maximise, reading) in COLUMNS.items():
            evidence.judge_summary({"mean": row[statistic]}, column, maximise=maximise)
            row[statistic].notes += [reading] * bool(reading)
        errors = {"best": row["error_min"], "worst": row["error_max"], "mean": row["error"]}
        evidence.judge_summary(errors, "error")
        if not dataset.stand_in:
            _whole_points(row["error_min"], len(dataset.points))
        seconds = evidence.values(row["cpu_time"].key, "seconds")
        row["cpu_time"].ours = 1000 * seconds.mean() if seconds.size else math.nan
        row["cpu_time"].notes.append(
            "CPU time in milliseconds, on other hardware and with an unstated budget."
        )

    found = []
    ours, printed = evidence.runs_of(rows, "ari"), printed_runs(row["ari"] for row in rows.values())
    note = evidence.marks(ours).strip()
    for rival, title in RIVALS.items():
        claim = f"AutoTLBO beats {title} on ARI"
        found += claims.beats(claim, "autotlbo", rival, ours, printed, maximise=True, note=note)
    ours, printed = evidence.runs_of(rows, "error"), printed_runs(row["error"] for row in rows.values())
    for rival, title in RIVALS.items():
        found += claims.beats(f"AutoTLBO beats {title} on error", "autotlbo", rival, ours, printed, note=note)
    return cells, found


def _identities(row: dict[str, Cell]) -> None:
    """Both are linear in RI, so they hold for means. RI itself is in doubt only if neither agrees with it."""
    ri = row["ri"]
    for name, formula, (slope, offset) in (("sil", "1 - RI", (-1, 1)), ("him", "2 RI - 1", (2, -1))):
        implied = Span(*sorted(slope * end + offset for end in ri.span))
        row[name].extra["recomputed"] = round(implied.middle, 12)
        if not row[name].span.meets(implied):
            reason = f"{name.upper()} is {formula}, and the printed RI gives {implied.middle:.4f}."
            row[name].conflicts["identity"] = reason
    if row["sil"].conflicts and row["him"].conflicts:
        ri.conflicts["identity"] = "Neither the printed SIL nor the printed HIM agrees with this RI."


def ari_range(ri: Span, labels: np.ndarray) -> Span:
    """The ARI that a partition with this Rand index can have against these classes.

    1 - ARI = (1 - RI) / (p (1 - q) + q (1 - p)), where p and q are the shares of pairs that lie in one class
    and in one cluster. The divisor lies between p and 1 - p. The limits are linear, so they hold for means.
    """
    p = sum(math.comb(int(size), 2) for size in np.bincount(labels)) / math.comb(len(labels), 2)
    return Span(1 - (1 - ri.low) / min(p, 1 - p), 1 - (1 - ri.high) / max(p, 1 - p))


def _ari_bounds(ari: Cell, ri: Cell, dataset: Dataset) -> None:
    assert dataset.labels is not None
    limits = ari_range(ri.span, dataset.labels)
    limit = f"at most {limits.high:.4f}" if ari.span.low > limits.high else f"at least {limits.low:.4f}"
    if not dataset.stand_in and not ari.span.meets(limits):
        ari.conflicts["ari_bound"] = f"With these classes and the printed RI of {ri.printed}, ARI is {limit}."
    elif ari.span.low > ri.span.high:
        ari.conflicts["ari_bound"] = f"On any data ARI is at most RI, which is printed as {ri.printed}."
    elif not ari.span.meets(limits):
        ari.notes.append(f"If the paper's classes have our stand-in's sizes, its RI needs an ARI of {limit}.")


def _count(cell: Cell, dataset: Dataset, evidence: Evidence) -> None:
    """The mean number of clusters. Nearer to the number of classes is better."""
    runs, values, classes = evidence.paper_runs, evidence.values(cell.key, "k"), dataset.classes or 0
    # With 50 runs such a mean has two decimals, so printing it rounds nothing.
    if Decimal(cell.printed) * runs % 1:
        cell.conflicts["whole_numbers"] = f"A mean of {runs} whole numbers is a multiple of {1 / runs:g}."
    ours, printed = values.mean() if values.size else math.nan, float(cell.printed)
    nearer = abs(ours - classes) < abs(printed - classes)
    evidence.judge_summary({"mean": cell}, "k", maximise=nearer == (ours > printed), step=1)
    if cell.judgement:
        cell.notes.append(f"The data has {classes} classes, and nearer is better.")


def _whole_points(cell: Cell, rows: int) -> None:
    """Only a note, since the paper does not define its error rate."""
    low, high = (end * rows / 100 for end in cell.span)
    if math.ceil(low) > high:
        cell.notes.append(f"As a percentage of {rows} points it is no whole number of points.")
