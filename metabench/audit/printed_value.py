"""Define a value printed in a paper, and the types that hold what the audit finds out about it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from metabench.audit.feasibility import Span
from metabench.records.measures import Measure, kind_of
from metabench.records.observations import LEVELS, STATISTICS, TESTS, Observation

IMPOSSIBLE, IN_CONFLICT, SUSPECT = FAULTY = ("impossible", "in_conflict", "suspect")
REPRODUCED, BETTER, WORSE = "reproduced", "ours_better", "ours_worse"
CONSISTENT, NOT_COMPARABLE = "consistent", "not_comparable"
VERDICTS = (*FAULTY, WORSE, BETTER, REPRODUCED, CONSISTENT, NOT_COMPARABLE)


def in_words(verdict: str) -> str:
    """Return a verdict as a reader sees it.

    A paper calls its own algorithm "ours", so our runs are the rerun.
    """
    return verdict.replace("ours_", "rerun_").replace("_", " ")


Key = tuple[str, str, str]
"""A key names an objective, a dataset and an algorithm, in that order."""


class Judgement(NamedTuple):
    """The outcome of comparing a printed value with our runs."""

    ours: float
    """This is the same statistic, computed from our runs."""
    expected: Span
    """Another set of runs like ours is expected to give a value in this interval."""
    verdict: str
    reason: str


@dataclass(eq=False)
class PrintedValue(Observation):
    """One number printed in a paper, with what the audit has found out about it."""

    span: Span = field(default=Span(-math.inf, math.inf))
    """The true value, before it was rounded for printing, lies in this interval."""
    repeats: "PrintedValue | None" = None
    """This is the same value in an earlier table, if the paper prints it more than once."""
    checked: bool = False
    ours: float = math.nan
    judgement: Judgement | None = None
    not_compared: str = ""
    """This says why our runs are no evidence about the value, if they are not."""
    notes: list[str] = field(default_factory=list)
    extra: dict[str, object] = field(default_factory=dict)
    """These are further columns of audit.csv, by name."""

    @property
    def key(self) -> Key:
        """Return the objective, dataset and algorithm that the value belongs to."""
        return self.objective, self.dataset, self.algorithm

    @property
    def kind(self) -> Measure:
        """Return the range, direction and other known properties of the measured quantity."""
        return kind_of(self.quantity)

    @property
    def value(self) -> float:
        """Return the value as a number, which is the midpoint of its span."""
        return self.span.middle

    @property
    def whole(self) -> float:
        """Return the number that stands for a fraction of 1: 100 for a percentage, and otherwise 1."""
        return 100.0 if self.unit == "%" and self.kind.is_fraction else 1.0

    @property
    def part(self) -> str:
        """Return the heading under which the value's verdict is counted."""
        if self.repeats:
            return "repeated values"
        if self.statistic in TESTS:
            return "ranks and tests"
        return "values" if self.statistic in STATISTICS else self.statistic

    @property
    def verdict_from_runs(self) -> str | None:
        """Return the verdict of the comparison with our runs, or None if it was not compared."""
        return self.judgement.verdict if self.judgement else None

    def __str__(self) -> str:
        """Return the statistic and the number, such as `mean 96.66`."""
        return f"{(self.column or self.statistic).replace('_', ' ')} {self.printed}"

    def leave_uncompared(self, reason: str) -> None:
        """Record why the value cannot be compared with our runs."""
        self.not_compared = reason
        self.notes.append(reason)

    def judge(self, judgement: Judgement) -> None:
        """Store the outcome of comparing the value with our runs."""
        self.ours, self.judgement = judgement.ours, judgement


Summary = dict[str, PrintedValue]
"""A summary holds the printed values of one set of runs, by statistic."""


def first(summary: Summary) -> PrintedValue:
    """Return the first value of a summary, whose labels also apply to the others."""
    return next(iter(summary.values()))


def levels(summary: Summary) -> list[PrintedValue]:
    """Return the best, worst, mean and median of a summary, leaving out any that are not printed."""
    return [summary[name] for name in LEVELS if name in summary]


@dataclass(eq=False)
class Fault:
    """One violation of a rule, however many printed values it involves."""

    rule: str
    verdict: str
    printed_values: list[PrintedValue]
    reason: str
    explanations: list[PrintedValue] = field(default_factory=list)
    """Any one of these values, if it alone were wrong, would explain the fault."""
    likeliest: PrintedValue | None = None
    """This is the explanation that is most likely, if one stands out."""


def to_audit(observations: Iterable[Observation]) -> list[PrintedValue]:
    """Return the numbers that were read from a table as printed values, of which nothing is known yet."""
    return [PrintedValue(**vars(observation)) for observation in observations]


def possible_signs(better: str) -> list[int]:
    """Return [1] if lower values are better, [-1] if higher ones are, and both if that is not known."""
    return {"lower": [1], "higher": [-1]}.get(better, [1, -1])
