"""One objective's results, with the names and warnings that all its tables and figures share."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis.compare import ALL, Comparison, duplicates
from metabench.analysis.measures import describe
from metabench.analysis.results import Results
from metabench.analysis.summary import cell_means
from metabench.analysis.ties import snap
from metabench.core.files import without_paths
from metabench.core.phrases import counted, listing, one_line

MARKS = {
    "uses_labels": ("†", "Saw the true labels, so this is not unsupervised clustering."),
    "stand_in": ("‡", "Stand-in data, generated here: the paper's own are not published."),
}


def _gap(entry: dict[str, Any]) -> str:
    """An entry of the manifest's `missing` as a phrase."""
    what = " on ".join(str(entry[key]) for key in ("algorithm", "dataset") if entry.get(key))
    runs = entry.get("runs")
    runs = len(runs) if isinstance(runs, list) else runs
    return f"{counted(runs, 'run')} of {what}" if runs and entry.get("algorithm") else what or "all runs"


def experiment_notes(results: Results) -> list[str]:
    """What is missing and why, whose algorithms these are, and the manifest's own notes."""
    manifest = results.manifest
    reasons: dict[str, dict[str, None]] = {}
    for entry in manifest.get("missing") or []:
        under = f" under {entry['objective']}" if entry.get("objective") else ""
        reasons.setdefault(str(entry.get("reason") or "no reason given"), {})[_gap(entry) + under] = None
    notes = [f"Missing {listing(gaps)}: {reason}" for reason, gaps in reasons.items()]
    libraries: dict[str, list[str]] = {}
    for label, entry in _entries(results).items():
        if entry.get("library"):
            libraries.setdefault(entry["library"], []).append(label)
    for library, labels in libraries.items():
        notes.append(f"From the {library} library, and not checked against their papers: {listing(labels)}.")
    return [one_line(without_paths(str(note))) for note in (*notes, *(manifest.get("notes") or []))]


def _entries(results: Results) -> dict[str, dict[str, Any]]:
    """What the manifest says of each algorithm that these results hold, by label."""
    known = {entry["label"]: entry for entry in results.manifest.get("algorithms") or []}
    return {label: known.get(label, {}) for label in results.runs["algorithm"].unique()}


def _titles(entries: dict[str, dict[str, Any]]) -> dict[str, str]:
    """No two read alike, and a library's algorithm names its library."""
    titles = {label: entry.get("title") or label for label, entry in entries.items()}
    uses = Counter(titles.values())
    for label, title in titles.items():
        if uses[title] > 1 and title != label:
            title = f"{title} ({label})"
        library = entries[label].get("library")
        if library and library not in title:
            title = f"{title} ({library})"
        titles[label] = one_line(title)
    return titles


class View:
    def __init__(self, results: Results, comparison: Comparison, objective: str) -> None:
        self.results, self.comparison, self.objective = results, comparison, objective
        self.measure, self.maximise = comparison.measure, comparison.directions[objective]
        self.runs = results.runs[results.runs["objective"] == objective]
        self._rows: dict[tuple[str, str | None], pd.DataFrame] = {}
        self.summary = self.rows("summary")
        self.datasets: list[str] = list(self.summary["dataset"].unique())
        self.algorithms: list[str] = list(self.summary["algorithm"].unique())
        self.control = comparison.controls.get(objective, "")
        self.notes = [one_line(note) for note in comparison.notes[objective]]
        self._marked = {mark: set(self.summary["dataset"][self.summary[mark]]) for mark in MARKS}
        self._places = tuple(self.summary[name].factorize()[0] for name in ("dataset", "algorithm"))
        self.tolerance = comparison.tolerance
        self.picked = comparison.picked.get(objective, False)
        manifest = results.manifest
        self.config: dict[str, Any] = manifest.get("config") or {}
        self.entries = _entries(results)
        self._titles = _titles(self.entries)
        self.about: dict[str, Any] = next(
            (entry for entry in manifest.get("objectives") or [] if entry["name"] == objective), {}
        )
        self.functions = {
            entry["name"]: entry
            for entry in manifest.get("functions") or []
            if entry["name"] in self.datasets
        }
        self.noun = "function" if self.functions else "dataset"

    def tied(self, values: np.ndarray) -> np.ndarray:
        """The values, made equal where the tests take them for a tie."""
        return snap(values, self.tolerance)

    def rows(self, table: str, group: str | None = None) -> pd.DataFrame:
        """This objective's part of one of the comparison's tables."""
        if (table, group) not in self._rows:
            frame = getattr(self.comparison, table)
            frame = frame[frame["objective"] == self.objective]
            self._rows[table, group] = frame if group is None else frame[frame["group"] == group]
        return self._rows[table, group]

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
        """The objective in plain words, if the manifest has them."""
        if self.functions:  # `heading` has the long form
            if len(self.without_optimum) == len(self.functions):
                return "function value"
            return "error or function value" if self.without_optimum else "error"
        return one_line(self.about.get("title") or self.objective)

    @cached_property
    def without_optimum(self) -> list[str]:
        """The functions whose optimum is not known, so that their results are values and not errors."""
        return [name for name, entry in self.functions.items() if entry.get("optimum") is None]

    @cached_property
    def distinct_datasets(self) -> list[str]:
        """The datasets, without second copies of one problem."""
        same_as = duplicates(self.runs)
        first: dict[str, str] = {}
        for name in self.datasets:
            first.setdefault(same_as.get(name, name), name)
        return list(first.values())

    @cached_property
    def most_feasible(self) -> pd.DataFrame:
        """Whether each algorithm has the highest fraction of feasible runs on each dataset."""
        fractions = self.grid("feasible")
        return ~fractions.lt(fractions.max(axis="columns"), axis="index")

    @property
    def heading(self) -> str:
        """The title, with the name that configs and files have for the objective."""
        if self.functions and len(self.without_optimum) == len(self.functions):
            return self.title
        name = one_line(self.about.get("title", "") if self.functions else self.objective)
        return self.title if name in self.title or self.objective == "value" else f"{self.title} ({name})"

    @property
    def title(self) -> str:
        """What is compared, such as `sum of squared errors` or `ARI under sse`."""
        return self.value_title if self.measure == "value" else self.under(describe(self.measure).title)

    def under(self, what: str) -> str:
        """Names the objective only where there are several."""
        if len(self.comparison.notes) == 1:
            return one_line(what)
        return one_line(f"{what} on the functions" if self.functions else f"{what} under {self.objective}")

    @property
    def direction(self) -> str:
        return {None: "neither way is better", True: "higher is better", False: "lower is better"}[
            self.maximise
        ]

    def algorithm(self, name: str) -> str:
        return self._titles.get(name, name)

    def family(self, name: str) -> str:
        """The title that a variant shares with the others of its sweep; else the algorithm's own."""
        entry = self.entries[name]
        if not entry.get("swept"):
            return self.algorithm(name)
        titled = entry.get("title") not in (None, name)
        return one_line(entry["title"].rsplit(" (", 1)[0] if titled else entry["family"])

    @cached_property
    def by_rank(self) -> list[str]:
        """The algorithms, best first."""
        ranks = self.rows("ranks", ALL).set_index("algorithm")["mean_rank"].astype(float)
        return list(ranks.reindex(self.algorithms).sort_values(kind="stable").index)

    @property
    def correction(self) -> str:
        """How the p-values of the tests against the control are adjusted."""
        if self.picked:
            return "Holm's correction over all pairs, since the control was picked by its results"
        return "Holm's correction over the rivals of the control, which was named"

    def signs(self, datasets: Iterable[str]) -> str:
        datasets = set(datasets)
        return "".join(sign for mark, (sign, _) in MARKS.items() if datasets & self._marked[mark])

    def dataset(self, name: str) -> str:
        return one_line(name) + self.signs([name])

    def members(self, group: str) -> list[str]:
        return (
            self.datasets if group == ALL else list(self.summary["dataset"][self.summary["group"] == group])
        )

    def group(self, name: str) -> str:
        return one_line(name) + self.signs(self.members(name))

    def caveats(self, datasets: Iterable[str] | None = None) -> list[str]:
        """The lines that go under every table and figure of these datasets (by default, all)."""
        datasets = list(self.datasets if datasets is None else datasets)
        signs = self.signs(datasets)
        lines = [f"{sign} {meaning}" for sign, meaning in MARKS.values() if sign in signs]
        values = [name for name in datasets if name in self.without_optimum]
        if values and len(self.without_optimum) < len(self.functions) and self.measure == "value":
            lines.append(
                one_line(
                    f"Results are errors from the optimum, except on {listing(values)}, where none is known."
                )
            )
        missing = self.results.manifest.get("missing") or []
        gaps = dict.fromkeys(_gap(e) for e in missing if e.get("objective") in (None, self.objective))
        if gaps:
            lines.append(one_line(f"Lacks {listing(gaps)}."))
        return lines

    def rank_caveats(self) -> list[str]:
        """The same for anything ranked over datasets, which leaves out the incomplete ones."""
        lines = self.caveats()
        if self._incomplete:
            lines.append(f"Leaves out what is incomplete: {listing(self._incomplete)}.")
        return lines + self.subset()

    def subset(self) -> list[str]:
        """Return a sentence on what was left out, if these results are a subset of the experiment."""
        parts = [
            f"{counted(len(names), 'problem' if kind == 'dataset' else kind)} ({listing(names, 5)})"
            for kind, names in self.results.left_out.items()
            if names
        ]
        return (
            [one_line(f"This is a subset of the results, which leaves out {listing(parts)}.")]
            if parts
            else []
        )

    @cached_property
    def _incomplete(self) -> list[str]:
        holes = self.grid("mean").dropna(how="all", axis="columns").isna().any(axis="columns")
        return [one_line(name) for name in holes.index[holes]]

    def sampling(self) -> list[str]:
        if "sampled" not in self.runs or not self.runs["sampled"].any():
            return []
        names = self.runs["dataset"][self.runs["sampled"]].unique()
        return [
            one_line(f"Scores that compare pairs of points use a sample of the points of {listing(names)}.")
        ]


def views(results: Results, comparison: Comparison) -> list[View]:
    return [View(results, comparison, objective) for objective in comparison.notes]


def sizes(parts: list[View]) -> str:
    runs, nouns = parts[0].results.runs, {view.noun for view in parts}
    problems = counted(runs["dataset"].nunique(), nouns.pop() if len(nouns) == 1 else "problem")
    return f"{counted(runs['algorithm'].nunique(), 'algorithm')}, {problems}, {counted(len(runs), 'result')}"
