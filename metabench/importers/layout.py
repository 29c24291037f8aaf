"""The layout of a table: what each column of labels and each row of headers names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.core.errors import InputError, unknown
from metabench.core.groups import grouped
from metabench.core.names import matches
from metabench.core.phrases import capital, listed
from metabench.importers.table import OUTER, Table
from metabench.importers.vocabulary import role as role_named
from metabench.tables.cells import parts

NAMES = ("dataset", "algorithm")
ROLES = ("algorithm", "dataset", "value", "run", "checkpoint", "objective", "group", "ignore")
"""The roles that a user can give with `--columns`."""
PLACES = ("header", "rows", *OUTER)
"""What a user can name in place of a column."""

_PLURALS = {
    "algorithm": "algorithms",
    "dataset": "problems",
    "dimension": "dimensions",
    "setting": "settings of the problem",
    "variant": "settings of the algorithm",
    "k": "numbers of clusters",
    "objective": "objectives",
    "indicator": "measures",
    "terms": "statistics or measures",
    "run": "runs",
    "checkpoint": "checkpoints",
    "group": "groups of problems",
}
_WHERE = {
    "header": "the header",
    "rows": "the rows",
    "section": "the lines between the rows",
    "title": "the title",
    "sheet": "the sheet names",
    "file": "the file names",
    "folder": "the folder names",
}


@dataclass(eq=False)
class Axis:
    """One label for each row of a table, or for each column of values, all with the same role."""

    labels: np.ndarray
    place: str
    """Where the labels stand: `column`, `section`, or one of PLACES."""
    heading: str = ""
    role: str = ""
    """A role in vocabulary.yaml, `variant`, or `skip` where a label is the reason to leave values out."""
    is_given: bool = False
    """Whether the user gave the role."""
    is_leading: bool = True
    """Whether it stands before the results, as settings do, and not after them, as outcomes do."""

    @property
    def across(self) -> bool:
        """Return whether it labels columns, and not rows."""
        return self.place == "header"

    @property
    def distinct(self) -> list[str]:
        """Return its labels without repeats and blanks, in their order."""
        return [label for label in pd.unique(self.labels) if label]

    @property
    def is_stated(self) -> bool:
        """Return whether the user or its column's heading gave its role."""
        return self.is_given or (self.place == "column" and role_named(self.heading) == self.role)

    @property
    def is_flag(self) -> bool:
        """Return whether its labels only say yes or no."""
        return {label.lower() for label in self.distinct} <= {"yes", "no", "true", "false"}

    @property
    def name(self) -> str:
        """Return the word by which `--columns` refers to it."""
        return self.heading if self.place == "column" else self.place

    @property
    def where(self) -> str:
        """Return a phrase that locates it in the table."""
        if self.place != "column":
            return _WHERE[self.place]
        return f"column {self.heading}" if self.heading.isdecimal() else f"the column '{self.heading}'"

    def with_heading(self) -> np.ndarray:
        """Return its labels with the column's heading before each number, as in `M=3`."""
        if self.place != "column" or self.heading.isdecimal():
            return self.labels
        return self.mapped(
            {one: f"{self.heading}={one}" if parts(one) else one for one in self.distinct}
        ).labels

    def mapped(self, labels: Mapping[str, str], role: str = "") -> "Axis":
        """Return an axis in the same place with each label replaced, or blank if `labels` lacks it."""
        codes, own = pd.factorize(self.labels)
        replaced = np.array([labels.get(label, "") for label in own], dtype=object)[codes]
        return Axis(replaced, self.place, self.heading, role, self.is_given, self.is_leading)


Choices = Mapping[str, Mapping[str, str]]
"""The ways to read a table: the `--columns` that follows from each condition."""


class Unclear(InputError):
    """A table has no layout that passes the checks, or more than one."""

    def __init__(self, reason: str, choices: Choices | None = None) -> None:
        """Say what is unclear. Only those choices will be offered that prove to give a valid layout."""
        super().__init__(reason)
        self.choices = choices or {}
        self.table: Table | None = None


@dataclass
class Layout:
    """The columns of a table that hold values, and the axes that label those values."""

    columns: list[int]
    axes: list[Axis]
    ignored: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    doubts: list[Unclear] = field(default_factory=list)
    """Questions to which the layout is only the likeliest answer.

    `stats` asks them, and the audit notes them.
    """

    def having(self, *roles: str) -> list[Axis]:
        """Return the axes that have any of these roles."""
        return [axis for axis in self.axes if axis.role in roles]

    def lacking(self) -> list[str]:
        """Return which of `dataset` and `algorithm` no axis has as its role yet."""
        return [name for name in NAMES if not self.having(name)]

    def name_of(self, role: str) -> str:
        """Return the word by which `--columns` refers to the axis with this role."""
        return next((axis.name for axis in self.having(role)), "file")

    def doubt(self, reason: str, choices: Choices | None = None) -> None:
        """Note what is unclear about the layout, and the choices that would settle it."""
        self.doubts.append(Unclear(reason, choices))

    def describe(self) -> str:
        """Return the layout in plain words."""
        sentences = []
        for role, plural in _PLURALS.items():
            places = []
            for where, axes in grouped(self.having(role), lambda axis: axis.where).items():
                labels = (label for axis in axes for label in axis.distinct)
                places.append(where if role in ("run", "checkpoint") else f"{where} ({listed(labels, 4)})")
            if places:
                sentences.append(f"{capital(plural)} are in {' and in '.join(places)}.")
        return " ".join(sentences)


class Context(NamedTuple):
    """What is known of a table from outside it."""

    columns: Mapping[str, str] = {}
    """The column or place that the user gave for each role."""
    datasets: Collection[str] = ()
    algorithms: Collection[str] = ()
    """The names in the results that it is to be compared with, as `plain_name` gives them."""
    is_printed: bool = False
    """Whether it is audited, so that it needs no names for its algorithms or problems."""

    def named(self, headings: Sequence[str]) -> dict[str, str]:
        """Return the role that the user gave to each of these headings, and to places such as `file`.

        Of `dataset=A+B`, A names the problem and B is a setting of it. The same holds for an algorithm.
        """
        roles: dict[str, str] = {}
        for role, text in self.columns.items():
            if role not in ROLES:
                raise InputError(f"A column is given an {unknown('role', role, ROLES)}")
            for position, word in enumerate([text] if matches(text, headings) else text.split("+")):
                further = {"dataset": "setting", "algorithm": "variant"}.get(role, role)
                for name in (matches(word, headings) or matches(word, PLACES))[:1]:
                    if name in roles:
                        raise InputError(f"Column '{name}' is given two roles. Give it one.")
                    roles[name] = further if position else {"objective": "indicator"}.get(role, role)
        return roles


def groups_of(axes: Sequence[Axis], size: int) -> np.ndarray:
    """Number the combinations of labels on some axes from 0, and return the number of each row or column."""
    numbers = np.zeros(size, dtype=np.int64)
    for axis in axes:
        codes, labels = pd.factorize(axis.labels)
        numbers = pd.factorize(numbers * len(labels) + codes)[0]
    return numbers


def sources_of(table: Table) -> np.ndarray:
    """Number the files and sheets that a table's rows come from, and return the number of each row."""
    return groups_of([Axis(table.origins[place], place) for place in ("path", "sheet")], len(table.cells))


def counted_within(groups: np.ndarray) -> np.ndarray:
    """Return labels that count the rows of each group from 1."""
    return (pd.Series(groups).groupby(groups).cumcount() + 1).astype(str).to_numpy(object)


def label_counts(axis: Axis, groups: np.ndarray) -> pd.Series:
    """Count the rows by their `group` and their `label` on an axis."""
    return pd.DataFrame({"group": groups, "label": pd.factorize(axis.labels)[0]}).value_counts()


def varies(axis: Axis, groups: np.ndarray) -> bool:
    """Return whether an axis has more than one label, other than a blank, within any of the groups."""
    filled = axis.labels != ""
    return len(label_counts(Axis(axis.labels[filled], axis.place), groups[filled])) > len(set(groups[filled]))
