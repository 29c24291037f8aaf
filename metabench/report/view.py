"""One objective's results, with the names and warnings that all its tables and figures share."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis.compare import ALL, Comparison, listing
from metabench.analysis.measures import describe
from metabench.analysis.results import Results
from metabench.analysis.summary import cell_means

MARKS = {
    "uses_labels": ("†", "Saw the true labels, so this is not unsupervised clustering."),
    "stand_in": ("‡", "Stand-in data, generated here: the paper's own are not published."),
}
_VALUES = {"rand": "rand (1 - RI)", "silhouette": "-silhouette", "calinski_harabasz": "-calinski_harabasz"}


def plain(text: object) -> str:
    """On one line, and without control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(text))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _gap(entry: dict[str, Any]) -> str:
    """An entry of the manifest's `missing` as a phrase."""
    what = " on ".join(str(entry[key]) for key in ("algorithm", "dataset") if entry.get(key))
    runs = entry.get("runs")
    runs = len(runs) if isinstance(runs, list) else runs
    return f"{count(runs, 'run')} of {what}" if runs and entry.get("algorithm") else what or "all runs"


def experiment_notes(results: Results) -> list[str]:
    """What is missing and why, whose algorithms these are, and the manifest's own notes."""
    manifest = results.manifest
    reasons: dict[str, dict[str, None]] = {}
    for entry in manifest.get("missing") or []:
        under = f" under {entry['objective']}" if entry.get("objective") else ""
        reasons.setdefault(str(entry.get("reason") or "no reason given"), {})[_gap(entry) + under] = None
    notes = [f"Missing {listing(gaps)}: {reason}" for reason, gaps in reasons.items()]
    if borrowed := _borrowed(results):
        notes.append(f"From the clypto library, and not checked against their papers: {listing(borrowed)}.")
    return [plain(note) for note in (*notes, *(manifest.get("notes") or []))]


def _borrowed(results: Results) -> list[str]:
    return [a["label"] for a in results.manifest.get("algorithms") or [] if a.get("origin") == "clypto"]


class View:
    def __init__(self, results: Results, comparison: Comparison, objective: str) -> None:
        self.results, self.comparison, self.objective = results, comparison, objective
        self.measure, self.maximise = comparison.measure, comparison.maximise
        self.runs = results.runs[results.runs["objective"] == objective]
        self.summary = self.rows("summary")
        self.datasets: list[str] = list(self.summary["dataset"].unique())
        self.algorithms: list[str] = list(self.summary["algorithm"].unique())
        self.control = comparison.controls.get(objective, "")
        self.notes = [plain(note) for note in comparison.notes[objective]]
        self._marked = {mark: set(self.summary["dataset"][self.summary[mark]]) for mark in MARKS}
        self._places = tuple(self.summary[name].factorize()[0] for name in ("dataset", "algorithm"))
        self._borrowed = set(_borrowed(results))

    def rows(self, table: str, group: str | None = None) -> pd.DataFrame:
        """This objective's part of one of the comparison's tables."""
        frame = getattr(self.comparison, table)
        frame = frame[frame["objective"] == self.objective]
        return frame if group is None else frame[frame["group"] == group]

    def grid(self, column: str) -> pd.DataFrame:
        """A column of the summary, as datasets by algorithms."""
        return self.arrange(self.summary[column].to_numpy(dtype=float))

    def arrange(self, values: np.ndarray) -> pd.DataFrame:
        """A value for each row of the summary, as datasets by algorithms."""
        grid = np.full((len(self.datasets), len(self.algorithms)), np.nan)
        grid[self._places] = values
        return pd.DataFrame(grid, index=self.datasets, columns=self.algorithms)

    def has(self, column: str) -> bool:
        return column in self.runs and bool(self.runs[column].notna().any())

    def means(self, column: str) -> pd.DataFrame:
        """Of a column of the runs, as datasets by algorithms."""
        return self.arrange(cell_means(self.runs, column))

    @cached_property
    def groups(self) -> list[str]:
        """The ranked groups, less one that only repeats `all`."""
        sizes = self.rows("ranks").groupby("group", sort=False)["datasets"].first()
        return [group for group, size in sizes.items() if group == ALL or size < sizes[ALL]]

    @cached_property
    def automatic_k(self) -> bool:
        """Whether the algorithms chose the number of clusters."""
        if not self.has("k"):
            return False
        if datasets := self.results.manifest.get("datasets"):
            return any(dataset.get("k") == "auto" for dataset in datasets)
        return bool(self.runs.groupby("dataset")["k"].nunique().max() > 1)

    @property
    def value_title(self) -> str:
        return plain(_VALUES.get(self.objective, self.objective))

    @property
    def title(self) -> str:
        """What is compared, such as `sse` or `ARI under sse`."""
        return self.value_title if self.measure == "value" else self.under(describe(self.measure).title)

    def under(self, what: str) -> str:
        return plain(what if self.objective == "value" else f"{what} under {self.objective}")

    @property
    def direction(self) -> str:
        return {None: "neither way is better", True: "higher is better", False: "lower is better"}[
            self.maximise
        ]

    def algorithm(self, name: str) -> str:
        return plain(f"{name} (clypto)" if name in self._borrowed and "clypto" not in name else name)

    def signs(self, datasets: Iterable[str]) -> str:
        datasets = set(datasets)
        return "".join(sign for mark, (sign, _) in MARKS.items() if datasets & self._marked[mark])

    def dataset(self, name: str) -> str:
        return plain(name) + self.signs([name])

    def members(self, group: str) -> list[str]:
        return (
            self.datasets if group == ALL else list(self.summary["dataset"][self.summary["group"] == group])
        )

    def group(self, name: str) -> str:
        return plain(name) + self.signs(self.members(name))

    def caveats(self, datasets: Iterable[str] | None = None) -> list[str]:
        """The lines that go under every table and figure of these datasets (by default, all)."""
        signs = self.signs(self.datasets if datasets is None else datasets)
        lines = [f"{sign} {meaning}" for sign, meaning in MARKS.values() if sign in signs]
        missing = self.results.manifest.get("missing") or []
        gaps = dict.fromkeys(_gap(e) for e in missing if e.get("objective") in (None, self.objective))
        if gaps:
            lines.append(plain(f"Lacks {listing(gaps)}."))
        return lines

    def rank_caveats(self) -> list[str]:
        """The same for anything ranked over datasets, which leaves out the incomplete ones."""
        left_out = self._incomplete
        return self.caveats() + [f"Leaves out what is incomplete: {listing(left_out)}."] * bool(left_out)

    @cached_property
    def _incomplete(self) -> list[str]:
        holes = self.grid("mean").dropna(how="all", axis="columns").isna().any(axis="columns")
        return [plain(name) for name in holes.index[holes]]

    def sampling(self) -> list[str]:
        if "sampled" not in self.runs or not self.runs["sampled"].any():
            return []
        names = self.runs["dataset"][self.runs["sampled"]].unique()
        return [plain(f"Silhouette and CS are computed on a sample of the points of {listing(names)}.")]


def views(results: Results, comparison: Comparison) -> list[View]:
    return [View(results, comparison, objective) for objective in comparison.notes]
