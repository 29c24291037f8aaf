"""Define a paper to be audited, and the state of an audit while its checks run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from metabench.audit.evidence import Evidence
from metabench.audit.fits import Fit
from metabench.audit.printed_value import SUSPECT, Fault, PrintedValue, Summary
from metabench.core.phrases import capital
from metabench.records.observations import Note, TableStatus

if TYPE_CHECKING:
    from metabench.experiment.config import Config


class Claim(BaseModel):
    """One of a paper's headline claims, with the name of the test that decides it."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    claim: str
    test: Literal["ranks_first", "best_mean", "beats", "bests_reached"]
    algorithm: str = ""
    rival: str = ""
    """For `beats`, this is the competitor that `algorithm` is said to beat."""
    count: int = 0
    """For `best_mean`, this is the number of datasets on which the mean is said to be the best."""
    measure: str | None = None
    tables: list[str] = []
    """Together with `measure`, these select the printed values that are relevant to the claim."""


class JudgedClaim(NamedTuple):
    """A claim with the audit's finding on it, which is one row of claims.csv."""

    claim: str
    finding: str
    """This is decided by our runs alone. The printed means appear only in the evidence."""
    evidence: str
    in_short: str


class About(BaseModel):
    """The contents of a built-in paper's paper.yaml. For a user's own table, every field is empty."""

    model_config = ConfigDict(extra="forbid")

    short: str = ""
    """This is a short name for the paper, used in headings."""
    title: str = ""
    authors: str = ""
    published: str = ""
    doi: str = ""
    config: str = ""
    """This is the name of a bundled config, or of a file in the paper's folder."""
    readings: dict[str, str] = {}
    """For each column that we interpret differently from the paper, this says how we read it."""
    inferred: dict[str, str] = {}
    """For each dataset, this says what we inferred about its preprocessing."""
    unidentified: dict[str, str] = {}
    """For each dataset that we could not identify, this says why our data may not be the paper's."""
    claims: list[Claim] = []

    @property
    def citation(self) -> str:
        """Return the paper's reference as a sentence, or an empty string if it has no title."""
        return f'{self.authors}, "{self.title}", {self.published}. DOI {self.doi}.' if self.title else ""


@dataclass(frozen=True)
class Paper:
    """The printed values of a paper or a single table, and what is known of how they were obtained."""

    name: str
    """This is the folder of a built-in paper, or the file name of a table."""
    printed_values: list[PrintedValue]
    notes: list[Note]
    about: About = field(default_factory=About)
    protocol: Config | None = None
    """This config describes the paper's runs. If there is one, all tables describe the same runs."""
    checks: Callable[[Audit], None] | None = None
    """This function makes the paper's own checks, and is called after the general ones."""
    tables: list[TableStatus] = field(default_factory=list)
    """For a whole paper, this says what became of each of its tables."""


@dataclass
class Audit:
    """An audit of one paper, to which each check adds its faults and notes."""

    paper: Paper
    printed_values: list[PrintedValue]
    notes: list[Note]
    evidence: Evidence | None = None
    summaries: list[Summary] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    claims: list[JudgedClaim] = field(default_factory=list)
    fits: dict[tuple[str, str], Fit] = field(default_factory=dict)
    """For each table and measure, this is the objective and scaling that its values fit."""
    checks: dict[str, int] = field(default_factory=dict)
    """This counts the printed values that each check examined."""

    @cached_property
    def has_several_tables(self) -> bool:
        """Return whether the printed values come from more than one table."""
        return len({entry.table for entry in self.printed_values}) > 1

    def note(self, topic: str, text: str) -> None:
        """Add a note under a topic, unless the audit already has the same note."""
        if Note(topic, text) not in self.notes:
            self.notes.append(Note(topic, text))

    def checked(self, check: str, entries: Iterable[PrintedValue]) -> None:
        """Mark printed values as examined, and count them under the name of the check."""
        for entry in entries:
            entry.checked = True
            self.checks[check] = self.checks.get(check, 0) + 1

    def add_fault(
        self,
        rule: str,
        verdict: str,
        entries: Iterable[PrintedValue],
        clause: str,
        explanations: Iterable[PrintedValue] = (),
        *,
        needs_runs: bool = False,
    ) -> None:
        """Add one fault, whose reason is `clause` made into a sentence.

        If we had to assume something to read any of the values, the verdict is lowered to suspect. So it is
        if the fault `needs_runs`, and their number is only that in the paper's text.
        """
        entries = list(entries)
        if needs_runs and entries[0].runs_from:
            verdict = SUSPECT
        if any(entry.assumed for entry in entries):
            verdict = SUSPECT
        if not clause.startswith(("k ", "p ")):  # These symbols stay in lower case.
            clause = capital(clause)
        self.faults.append(Fault(rule, verdict, entries, f"{clause}.", list(explanations)))

    def faulty(self, *verdicts: str) -> set[PrintedValue]:
        """Return the printed values that are involved in a fault with one of the given verdicts."""
        return {entry for fault in self.faults if fault.verdict in verdicts for entry in fault.printed_values}
