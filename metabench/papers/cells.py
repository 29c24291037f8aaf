"""A printed cell, and what the audit has found out about it."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files

import pandas as pd

from metabench.audit import feasibility
from metabench.audit.feasibility import Conflict, Span
from metabench.audit.verdicts import IMPOSSIBLE, NOT_COMPARABLE, Judgement

Key = tuple[str, str, str]
"""Objective, dataset, algorithm."""


@dataclass
class Cell:
    table: str
    objective: str
    dataset: str
    algorithm: str
    statistic: str
    printed: str
    decimals: str = ""
    """The table's precision, where it drops trailing zeros."""
    ours: float = math.nan
    judgement: Judgement | None = None
    conflicts: dict[str, str] = field(default_factory=dict)
    """Reasons by the name of the rule that is broken."""
    notes: list[str] = field(default_factory=list)
    extra: dict[str, object] = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return self.objective, self.dataset, self.algorithm

    @property
    def span(self) -> Span:
        if self.printed.startswith("<"):
            return Span(0.0, float(self.printed[1:]))
        if self.printed.endswith("Rejected"):
            rejected = float(self.printed == "Rejected")
            return Span(rejected, rejected)
        return feasibility.span(self.printed, int(self.decimals) if self.decimals else None)

    def judge(self, judgement: Judgement) -> None:
        self.ours, self.judgement = judgement.ours, judgement


def read_printed(name: str) -> list[dict[str, str]]:
    text = (files("metabench.papers") / "printed" / f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def printed_cells(paper: str) -> list[Cell]:
    return [Cell(**row) for row in read_printed(paper)]  # type: ignore[arg-type]


def grouped(cells: Iterable[Cell], *tables: int) -> dict[Key, dict[str, Cell]]:
    """The cells of some tables by objective, dataset and algorithm, and then by statistic."""
    groups: dict[Key, dict[str, Cell]] = defaultdict(dict)
    for cell in cells:
        if int(cell.table) in tables:
            groups[cell.key][cell.statistic] = cell
    return dict(groups)


def spans(group: Mapping[str, Cell]) -> dict[str, Span]:
    return {name: cell.span for name, cell in group.items()}


def rule_out(group: Mapping[str, Cell], conflict: Conflict) -> None:
    """Mark every figure that takes part in a conflict."""
    reason = conflict.reason
    if len(conflict.statistics) > 1:
        figures = ", ".join(f"{name} {group[name].printed}" for name in conflict.statistics)
        reason = f"At least one of these is wrong: {figures}. {reason}"
    for name in conflict.statistics:
        group[name].conflicts[conflict.rule] = reason


def printed_runs(cells: Iterable[Cell]) -> pd.DataFrame:
    """Printed means in the shape of runs, one to a cell, so that they can be ranked and tested."""
    rows = [(*cell.key, float(cell.printed)) for cell in cells]
    return pd.DataFrame(rows, columns=["objective", "dataset", "algorithm", "value"])


def frame(cells: Iterable[Cell]) -> pd.DataFrame:
    """The rows of audit.csv. Arithmetic comes first; `against_ours` is the verdict without it."""
    rows = []
    for cell in cells:
        found = cell.judgement
        against = found.verdict if found else NOT_COMPARABLE
        reasons = [*cell.conflicts.values(), *([found.reason] if found else []), *cell.notes]
        rows.append(
            {
                **{name: getattr(cell, name) for name in _SHOWN},
                "verdict": IMPOSSIBLE if cell.conflicts else against,
                "reason": " ".join(reasons),
                "rule": " ".join(cell.conflicts),
                "against_ours": against,
                "low": found.expected.low if found else math.nan,
                "high": found.expected.high if found else math.nan,
                **cell.extra,
            }
        )
    return pd.DataFrame(rows)


_SHOWN = ("table", "objective", "dataset", "algorithm", "statistic", "printed", "ours")
