"""A printed figure, and what the audit finds out about it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from metabench.audit.feasibility import Span
from metabench.audit.kinds import kind_of
from metabench.core.phrases import listing
from metabench.records.measures import Measure

AUDIT, FINDINGS, CLAIMS, NOTES = "audit.csv", "findings.csv", "claims.csv", "audit_notes.csv"

IMPOSSIBLE, IN_CONFLICT, SUSPECT = FAULTY = ("impossible", "in_conflict", "suspect")
REPRODUCED, BETTER, WORSE = "reproduced", "ours_better", "ours_worse"
CONSISTENT, NOT_COMPARABLE = "consistent", "not_comparable"
VERDICTS = (*FAULTY, WORSE, BETTER, REPRODUCED, CONSISTENT, NOT_COMPARABLE)

LEVELS = ("best", "worst", "mean", "median")
SPREADS = ("std", "variance")
OMNIBUS = tuple(f"{test}{part}" for test in ("friedman", "iman_davenport") for part in ("", "_p", "_reject"))
HOLM = ("holm_z", "holm_p", "holm_adjusted", "holm_threshold", "holm_reject")
PAIR_P = ("rank_sum_p", "signed_rank_p", "p")
TESTS = ("rank", "mean_rank", "rank_total", *OMNIBUS, *HOLM, *PAIR_P, "r_plus", "r_minus")
STATISTICS = (*LEVELS, *SPREADS, *TESTS)

Item = TypeVar("Item")
Group = TypeVar("Group")
Key = tuple[str, str, str]
"""Objective, dataset, algorithm."""


class Judgement(NamedTuple):
    """What our runs say of a figure."""

    ours: float
    expected: Span
    verdict: str
    reason: str


class Note(NamedTuple):
    """A sentence on the audit as a whole, under a topic such as Read, Ignored, Assumed or Checked."""

    topic: str
    text: str


@dataclass(eq=False)
class PrintedFigure:
    """The fields up to `line` are the columns of the tidy table."""

    table: str
    objective: str
    dataset: str
    algorithm: str
    statistic: str
    printed: str
    measure: str = ""
    """The score that it gives, if it is not a value of the objective."""
    runs: int | None = None
    k: int | None = None
    scale: str = ""
    unit: str = ""
    better: str = ""
    """`lower` or `higher`, where best and worst were printed as Min and Max."""
    decimals: int | None = None
    """The table's precision, where it drops trailing zeros."""
    column: str = ""
    """A name to show in place of the statistic."""
    assumed: str = ""
    """What we inferred in reading it. Nothing that rests on this is worse than suspect."""
    line: int | None = None

    span: Span = field(default=Span(-math.inf, math.inf))
    """The true values that it may stand for."""
    repeats: "PrintedFigure | None" = None
    """The same figure in an earlier table."""
    checked: bool = False
    ours: float = math.nan
    judgement: Judgement | None = None
    notes: list[str] = field(default_factory=list)
    extra: dict[str, object] = field(default_factory=dict)
    """Further columns of audit.csv."""

    @property
    def key(self) -> Key:
        return self.objective, self.dataset, self.algorithm

    @property
    def names(self) -> str:
        return " on ".join(filter(None, [self.algorithm, self.dataset])) or "the table"

    @property
    def quantity(self) -> str:
        return self.measure or self.objective

    @property
    def kind(self) -> Measure:
        return kind_of(self.quantity)

    @property
    def summary_key(self) -> tuple[object, ...]:
        """Figures that share this describe the same runs by the same measure."""
        return *self.key, self.measure, self.k, self.scale, self.runs

    @property
    def value(self) -> float:
        return self.span.middle

    @property
    def whole(self) -> float:
        """What a share of 1 is printed as."""
        return 100.0 if self.unit == "%" and self.kind.is_fraction else 1.0

    @property
    def part(self) -> str:
        """Under which heading its verdict is counted."""
        if self.repeats:
            return "repeated values"
        if self.statistic in TESTS:
            return "ranks and tests"
        return "values" if self.statistic in STATISTICS else self.statistic

    def __str__(self) -> str:
        return f"{(self.column or self.statistic).replace('_', ' ')} {self.printed}"

    def judge(self, judgement: Judgement) -> None:
        self.ours, self.judgement = judgement.ours, judgement


Summary = dict[str, PrintedFigure]
"""The figures of one set of runs, by statistic."""


def first(summary: Summary) -> PrintedFigure:
    return next(iter(summary.values()))


def levels(summary: Summary) -> list[PrintedFigure]:
    return [summary[name] for name in LEVELS if name in summary]


@dataclass(eq=False)
class Fault:
    """One thing that is wrong, however many figures it touches."""

    rule: str
    verdict: str
    figures: list[PrintedFigure]
    reason: str
    explanations: list[PrintedFigure] = field(default_factory=list)
    """The figures of which any one, if it alone were wrong, would explain the fault."""
    likeliest: PrintedFigure | None = None


def listed(items: Iterable[object], most: int = 8) -> str:
    """The distinct items as a phrase."""
    return listing(dict.fromkeys(map(str, items)), most)


def grouped(items: Iterable[Item], by: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    groups: dict[Group, list[Item]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups
