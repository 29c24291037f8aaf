"""A paper to be audited, and an audit of it in progress."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from metabench.audit.figure import SUSPECT, Fault, Note, PrintedFigure, Summary

if TYPE_CHECKING:
    from metabench.audit.claims import JudgedClaim
    from metabench.audit.evidence import Evidence
    from metabench.audit.floors import Fit
    from metabench.experiment.config import Config


class Claim(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    claim: str
    test: Literal["ranks_first", "best_mean", "beats", "bests_reached"]
    algorithm: str = ""
    rival: str = ""
    count: int = 0
    """For `best_mean`: on how many datasets."""
    measure: str | None = None
    tables: list[str] = []
    """With `measure`, these choose the printed figures that bear on it."""


class About(BaseModel):
    """What a built-in paper's paper.yaml says. For a reviewer's table it is all empty."""

    model_config = ConfigDict(extra="forbid")

    short: str = ""
    """A few words by which to name it."""
    title: str = ""
    authors: str = ""
    published: str = ""
    doi: str = ""
    config: str = ""
    """The name of a bundled config, or of a file in the paper's folder."""
    readings: dict[str, str] = {}
    """By column, how we read it where that is not what the paper says."""
    inferred: dict[str, str] = {}
    """By dataset, what we inferred of its preparation."""
    unidentified: dict[str, str] = {}
    """By dataset, why our data may not be the paper's."""
    claims: list[Claim] = []

    @property
    def citation(self) -> str:
        return f'{self.authors}, "{self.title}", {self.published}. DOI {self.doi}.' if self.title else ""


@dataclass(frozen=True)
class Paper:
    name: str
    """A built-in paper's folder, or the name of a table's file."""
    figures: list[PrintedFigure]
    notes: list[Note]
    about: About = field(default_factory=About)
    protocol: Config | None = None
    """How its runs were made. A paper that has one describes the same runs in all its tables."""
    checks: Callable[[Audit], None] | None = None
    """Checks of its own, made after the general ones."""


@dataclass
class Audit:
    paper: Paper
    figures: list[PrintedFigure]
    notes: list[Note]
    evidence: Evidence | None = None
    summaries: list[Summary] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    claims: list[JudgedClaim] = field(default_factory=list)
    fits: dict[tuple[str, str], Fit] = field(default_factory=dict)
    """By table and measure, the objective and preparation that its figures fit."""
    checks: dict[str, int] = field(default_factory=dict)
    """How many figures each check looked at."""

    def note(self, topic: str, text: str) -> None:
        if Note(topic, text) not in self.notes:
            self.notes.append(Note(topic, text))

    def checked(self, check: str, figures: Iterable[PrintedFigure]) -> None:
        for figure in figures:
            figure.checked = True
            self.checks[check] = self.checks.get(check, 0) + 1

    def accuse(
        self,
        rule: str,
        verdict: str,
        figures: Iterable[PrintedFigure],
        clause: str,
        explanations: Iterable[PrintedFigure] = (),
    ) -> None:
        """Record one fault. Whatever rests on an assumption of ours is only suspect."""
        figures = list(figures)
        if any(figure.assumed for figure in figures):
            verdict = SUSPECT
        if not clause.startswith(("k ", "p ")):
            clause = clause[0].upper() + clause[1:]
        self.faults.append(Fault(rule, verdict, figures, f"{clause}.", list(explanations)))

    def faulty(self, *verdicts: str) -> set[PrintedFigure]:
        return {figure for fault in self.faults if fault.verdict in verdicts for figure in fault.figures}
