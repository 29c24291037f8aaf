"""One objective's results, with the names and caveats that all its tables and figures share."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from metabench.analysis.cec_score import cec_scores
from metabench.analysis.compare import Comparison, compare_runs, duplicates
from metabench.analysis.directions import measure_of
from metabench.analysis.summary import cell_means, not_comparable
from metabench.analysis.ties import snap
from metabench.core.files import without_paths
from metabench.core.phrases import counted, listing, one_line
from metabench.records.columns import ALL
from metabench.records.manifest import AlgorithmInfo, MissingRuns
from metabench.records.measures import INTERNAL_INDICES
from metabench.records.results import Results, TaskDetails
from metabench.report.problem_sets import names_among_all, problem_sets

MARKS = {
    "uses_labels": ("†", "Saw the true labels, so this is not unsupervised clustering."),
    "stand_in": ("‡", "Stand-in data, generated here: the paper's own are not published."),
}
_QUALITY = ("ari", "nmi", "accuracy", "psnr", "ssim")
_DIRECTIONS = {None: "neither way is better", True: "higher is better", False: "lower is better"}


def _which_runs(missing: MissingRuns) -> str:
    """Return a phrase such as `3 runs of pso on iris` for some missing runs."""
    names = " on ".join(filter(None, [missing.algorithm, missing.dataset]))
    if missing.runs and missing.algorithm:
        return f"{counted(missing.runs, 'run')} of {names}"
    return names or "all runs"


def _algorithms(results: Results) -> dict[str, AlgorithmInfo]:
    """Return what is known of each algorithm in these results.

    Of another program's, that is only its label.
    """
    known = results.manifest.algorithm
    return {label: known.get(label, AlgorithmInfo(label)) for label in results.runs["algorithm"].unique()}


def experiment_notes(results: Results) -> list[str]:
    """Return notes on the whole experiment: what is missing and why, and which libraries were used."""
    reasons: dict[str, dict[str, None]] = {}
    for missing in results.manifest.missing:
        under = f" under {missing.objective}" if missing.objective else ""
        reasons.setdefault(missing.reason, {})[_which_runs(missing) + under] = None
    notes = [f"Missing {listing(runs)}: {reason}" for reason, runs in reasons.items()]
    libraries: dict[str, list[str]] = {}
    for label, about in _algorithms(results).items():
        if about.library:
            libraries.setdefault(about.library, []).append(label)
    for library, labels in libraries.items():
        notes.append(f"From the {library} library, and not checked against their papers: {listing(labels)}.")
    return [
        one_line(without_paths(note))
        for note in (*notes, *results.protocols, *results.manifest.notes, *results.manifest.skipped)
    ]


def _titles(algorithms: dict[str, AlgorithmInfo]) -> dict[str, str]:
    """Return a distinct title for each label. That of a library's algorithm names the library."""
    titles = {label: about.title or label for label, about in algorithms.items()}
    uses = Counter(titles.values())
    for label, title in titles.items():
        if uses[title] > 1 and title != label:
            title = f"{title} ({label})"
        library = algorithms[label].library
        if library and library not in title:
            title = f"{title} ({library})"
        titles[label] = one_line(title)
    return titles


class View:
    """The runs and the comparison under one objective, arranged for tables, figures and sentences.

    As in runs.csv, `datasets` are the names of its problems, whatever their kind. Ablations are not among
    its `algorithms`: each parent has a view of its own with them, in `ablations`.
    """

    def __init__(self, results: Results, comparison: Comparison, objective: str) -> None:
        """Select the runs, summaries and tests of one objective."""
        self.results, self.manifest, self.comparison = results, results.manifest, comparison
        self.objective, self.measure = objective, comparison.measure
        self.maximise = comparison.directions[objective]
        self.tolerance = comparison.tolerance
        self.control = comparison.controls.get(objective, "")
        self.picked = comparison.picked.get(objective, False)
        self._is_only_objective = results.runs["objective"].nunique() == 1
        self.notes = [one_line(note) for note in comparison.notes[objective]]
        self._rows: dict[tuple[str, str | None], pd.DataFrame] = {}
        self._by_score: dict[str, View] = {}
        self.ablations = {
            parent: View(results, study, objective)
            for parent, study in comparison.ablations.items()
            if objective in study.notes
        }
        ablated = {a for parent, study in self.ablations.items() for a in study.algorithms if a != parent}
        self.all_cells = self.rows("summary")
        self.summary = self.all_cells[~self.all_cells["algorithm"].isin(ablated)]
        runs = results.runs[results.runs["objective"] == objective]
        self.runs = runs[runs["algorithm"].isin(self.summary["algorithm"])]
        self.datasets: list[str] = list(self.summary["dataset"].unique())
        self.algorithms: list[str] = list(self.summary["algorithm"].unique())
        self.about = _algorithms(results)
        known = self.manifest.task
        self.tasks = {name: known[objective, name] for name in self.datasets if (objective, name) in known}
        self.kind = next((task.kind for task in self.tasks.values()), "dataset")
        self.noun = "problem" if self.kind == "image" else self.kind  # one image gives several
        self.problem_sets = problem_sets(list(self.tasks.values()))
        self._names = names_among_all(list(self.tasks.values()))
        self._titles = _titles(self.about)
        self._marked = {mark: set(self.summary["dataset"][self.summary[mark]]) for mark in MARKS}
        self._indices = tuple(self.summary[name].factorize()[0] for name in ("dataset", "algorithm"))

    def tied(self, values: np.ndarray) -> np.ndarray:
        """Return the values, made equal where the tests take them for a tie."""
        return snap(values, self.tolerance)

    def rows(self, table: str, group: str | None = None) -> pd.DataFrame:
        """Return this objective's rows of one of the comparison's tables, or only those of one group."""
        if (table, group) not in self._rows:
            frame = getattr(self.comparison, table)
            frame = frame[frame["objective"] == self.objective]
            self._rows[table, group] = frame if group is None else frame[frame["group"] == group]
        return self._rows[table, group]

    def grid(self, column: str) -> pd.DataFrame:
        """Return a column of the summary as a table of datasets by algorithms."""
        return self.arrange(self.summary[column].to_numpy(dtype=float))

    def arrange(self, values: np.ndarray) -> pd.DataFrame:
        """Arrange a value for each row of the summary as a table of datasets by algorithms."""
        grid = np.full((len(self.datasets), len(self.algorithms)), np.nan)
        grid[self._indices] = values
        return pd.DataFrame(grid, index=self.datasets, columns=self.algorithms)

    def has(self, column: str) -> bool:
        """Return whether any run has a value in this column."""
        return column in self.runs and bool(self.runs[column].notna().any())

    def means(self, column: str) -> pd.DataFrame:
        """Return the means of a column of the runs as a table of datasets by algorithms."""
        return self.arrange(cell_means(self.runs, column))

    def details(self, dataset: str) -> TaskDetails:
        """Return the curves, best solutions and points of one problem, as far as they are at hand."""
        return self.results.details.get((self.objective, dataset)) or TaskDetails()

    @cached_property
    def groups(self) -> list[str]:
        """The groups that are ranked, without one that only repeats `all`."""
        sizes = self.rows("ranks").groupby("group", sort=False)["datasets"].first()
        return [group for group, size in sizes.items() if group == ALL or size < sizes[ALL]]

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
        """Return whether each algorithm has the highest fraction of feasible runs on each dataset."""
        fractions = self.grid("feasible")
        return ~fractions.lt(fractions.max(axis="columns"), axis="index")

    @cached_property
    def fewer_clusters(self) -> pd.DataFrame:
        """The fraction of each cell's runs that ended with fewer clusters than were asked for."""
        asked = {name: task.k for name, task in self.tasks.items() if isinstance(task.k, int)}
        found = self.runs.reindex(columns=["k"])["k"]
        is_short = found < self.runs["dataset"].map(asked).astype(float)
        is_short &= ~not_comparable(self.runs, "value")  # as with DBSCAN, which finds its own k
        return self.arrange(cell_means(self.runs.assign(is_short=is_short), "is_short"))

    def may_be_best(self, column: str) -> pd.DataFrame:
        """Return whether each cell may be marked as the best of its dataset in a column of the runs.

        An internal validity index cannot be compared between different numbers of clusters.
        """
        if column not in INTERNAL_INDICES or not self.has("k"):
            return self.most_feasible
        has_one_k = self.runs.groupby("dataset")["k"].nunique() <= 1
        return self.most_feasible.mul(has_one_k[self.datasets], axis="index").astype(bool)

    @cached_property
    def quality_scores(self) -> list[str]:
        """Those of the usual scores, such as ARI, that are shown beside the values."""
        return [score for score in _QUALITY if self.measure == "value" and self.tasks and self.has(score)]

    def by_score(self, score: str) -> "View":
        """Return the same runs compared by a score for which higher is better, against the same control."""
        if score not in self._by_score:
            runs = self.runs.drop(columns="ablation_of", errors="ignore")
            options = self.control or None, self.comparison.alpha, self.tolerance
            comparison = compare_runs(runs, score, True, *options, was_picked=self.picked)
            self._by_score[score] = View(self.results, comparison, self.objective)
        return self._by_score[score]

    @cached_property
    def cec_scores(self) -> pd.DataFrame:
        """The ranking of the CEC 2022 competition, which has no rows on other problems."""
        scores = cec_scores(self.results, self.comparison)
        return scores[scores["group"].isin([ALL, *self.summary["group"]]) & (self.kind == "function")]

    @cached_property
    def by_rank(self) -> list[str]:
        """The algorithms, best first."""
        ranks = self.rows("ranks", ALL).set_index("algorithm")["mean_rank"].astype(float)
        return list(ranks.reindex(self.algorithms).sort_values(kind="stable").index)

    @property
    def may_have_clusters(self) -> bool:
        """Return whether solutions are cluster centres, or nothing is known of them."""
        return not self.tasks or any(task.k is not None for task in self.tasks.values())

    @property
    def outcomes(self) -> str:
        """What the scores are of."""
        return "segmented images" if self.has("psnr") else "final partitions"

    @cached_property
    def automatic_k(self) -> bool:
        """Return whether the algorithms chose the number of clusters."""
        if not self.has("k"):
            return False
        if self.tasks:
            return any(task.k == "auto" for task in self.tasks.values())
        return bool(self.runs.groupby("dataset")["k"].nunique().max() > 1)

    @cached_property
    def with_optimum(self) -> list[str]:
        """The problems whose values are errors from a declared optimum."""
        return [name for name, task in self.tasks.items() if task.optimum is not None]

    @property
    def value_title(self) -> str:
        """What a run's value is in plain words, or the objective's name if the manifest does not say."""
        titles = sorted({task.title for task in self.tasks.values() if task.title})
        return one_line(" or ".join(titles) or self.objective)

    @property
    def title(self) -> str:
        """What is compared, such as `sum of squared distances` or `ARI under sse`."""
        return self.value_title if self.measure == "value" else self.under(measure_of(self.measure).title)

    @property
    def heading(self) -> str:
        """The title, with the objective's name in configs and files, or with the meaning of an error."""
        name = one_line(self.objective)
        if self.with_optimum and self.measure == "value":
            return f"{self.title} (an error is the value minus the optimum)"
        return self.title if name in self.title or name == "value" else f"{self.title} ({name})"

    def under(self, what: str) -> str:
        """Add the objective to a phrase, if the results have several."""
        if self._is_only_objective:
            return one_line(what)
        of_this_kind = {task.objective for task in self.manifest.tasks if task.kind == self.kind}
        if len(of_this_kind) == 1 < len({task.kind for task in self.manifest.tasks}):
            return one_line(f"{what} on the {self.kind}s")
        return one_line(f"{what} under {self.objective}")

    @property
    def direction(self) -> str:
        """Which way is better, as a phrase."""
        return _DIRECTIONS[self.maximise]

    @property
    def correction(self) -> str:
        """How the p-values of the tests against the control are adjusted, as a phrase."""
        if self.picked:
            return "Holm's correction over all pairs, since the control was picked by its results"
        return "Holm's correction over the control's competitors"

    def algorithm(self, label: str) -> str:
        """Return an algorithm's title."""
        return self._titles.get(label, label)

    def family(self, label: str) -> str:
        """Return the title of an algorithm's sweep, or its own title if it is in none."""
        about = self.about[label]
        return one_line(about.family_title) if about.swept else self.algorithm(label)

    def signs(self, datasets: Iterable[str]) -> str:
        """Return the footnote signs that apply to any of these datasets."""
        datasets = set(datasets)
        return "".join(sign for mark, (sign, _) in MARKS.items() if datasets & self._marked[mark])

    def dataset(self, name: str) -> str:
        """Return a dataset's name with its footnote signs."""
        return self._names.get(name, one_line(name)) + self.signs([name])

    @property
    def suite(self) -> str:
        """The suite and dimension, if all problems share them and so go by their numbers alone."""
        return self.problem_sets[0].title if len(self.problem_sets) == 1 else ""

    @property
    def suite_note(self) -> str:
        """A sentence that says what F1, F2 and so on are, if their names do not."""
        return f"The problems are {self.suite}." if self.suite else ""

    def members(self, group: str) -> list[str]:
        """List the datasets of a group."""
        return (
            self.datasets if group == ALL else list(self.summary["dataset"][self.summary["group"] == group])
        )

    def group(self, name: str) -> str:
        """Return a group's name with the footnote signs of its datasets."""
        return one_line(name) + self.signs(self.members(name))

    def caveats(self, datasets: Iterable[str] | None = None) -> list[str]:
        """Return the lines that go under every table and figure of these datasets, by default of all."""
        datasets = list(self.datasets if datasets is None else datasets)
        signs = self.signs(datasets)
        lines = [f"{sign} {meaning}" for sign, meaning in MARKS.values() if sign in signs]
        as_values = [name for name in datasets if name in self.tasks and name not in self.with_optimum]
        if as_values and self.with_optimum and self.measure == "value":
            lines.append(
                f"Results are errors from the optimum, except on {listing(as_values)}, where none is known."
            )
        missing = [entry for entry in self.manifest.missing if entry.objective in (None, self.objective)]
        if missing:
            lines.append(f"These results lack {listing(dict.fromkeys(map(_which_runs, missing)))}.")
        return [one_line(line) for line in lines]

    def rank_caveats(self) -> list[str]:
        """Return the caveats for ranks over datasets, which leave out any with a missing algorithm."""
        lines = self.caveats()
        if self._incomplete:
            lines.append(f"Leaves out what is incomplete: {listing(self._incomplete)}.")
        return lines + self.subset()

    @cached_property
    def _incomplete(self) -> list[str]:
        lacking = self.grid("mean").dropna(how="all", axis="columns").isna().any(axis="columns")
        return [one_line(name) for name in lacking.index[lacking]]

    def subset(self) -> list[str]:
        """Return a sentence on what was left out, if these results are a subset of the experiment."""
        parts = [
            f"{counted(len(names), 'problem' if column == 'dataset' else column)} ({listing(names, 5)})"
            for column, names in self.results.left_out.items()
            if names
        ]
        return (
            [one_line(f"This is a subset of the results, which leaves out {listing(parts)}.")]
            if parts
            else []
        )

    def sampling(self) -> list[str]:
        """Return a sentence on the datasets whose pairwise scores come from a sample, if there are any."""
        if "sampled" not in self.runs or not self.runs["sampled"].any():
            return []
        names = self.runs["dataset"][self.runs["sampled"]].unique()
        return [
            one_line(f"Scores that compare pairs of points use a sample of the points of {listing(names)}.")
        ]


def views(results: Results, comparison: Comparison) -> list[View]:
    """Return a view for each objective of a comparison."""
    return [View(results, comparison, objective) for objective in comparison.notes]


def sizes(parts: list[View]) -> str:
    """Say how many algorithms, problems and results there are."""
    runs, nouns = parts[0].results.runs, {view.noun for view in parts}
    problems = counted(runs["dataset"].nunique(), nouns.pop() if len(nouns) == 1 else "problem")
    has_seeds = "seed" in runs and runs["seed"].notna().all()  # otherwise a row may be a mean
    results = counted(len(runs), "run" if has_seeds else "result")
    return f"{counted(runs['algorithm'].nunique(), 'algorithm')}, {problems}, {results}"
