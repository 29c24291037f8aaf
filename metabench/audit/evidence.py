"""Find the runs that correspond to a printed value, and decide whether they are comparable with it."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metabench.analysis.summary import samples
from metabench.audit.fits import Fit, sum_objectives
from metabench.audit.printed_value import Key, PrintedValue
from metabench.audit.verdicts import FEWEST_RUNS
from metabench.core.errors import InputError
from metabench.core.names import plain_name
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.config import Config
from metabench.experiment.config_reading import read_config
from metabench.experiment.kinds.datasets import dataset_entries
from metabench.experiment.paper_names import find_algorithm, find_dataset
from metabench.records.columns import CELL
from metabench.records.measures import ANY_SUM, UNKNOWN, general_name
from metabench.records.results import Results

Settings = dict[str, Any]


class AuditContext(NamedTuple):
    """What an audit knows of a paper's experiment, which decides whether our runs are comparable with it."""

    protocol: Config | None
    """This config describes the paper's runs, if they are known."""
    unidentified: Mapping[str, str]
    """For each dataset that we could not identify, this says why our data may not be the paper's."""
    fits: Mapping[tuple[str, str], Fit]
    """For each table and measure, this is the objective and scaling that its values fit."""


class Sample(NamedTuple):
    """Our runs of the experiment that a printed value describes, converted to its units."""

    key: Key | None
    values: np.ndarray
    unfit: str = ""
    """This says why the runs are no evidence about the paper's algorithms. It is empty if they are."""
    other_data: str = ""
    """This says why the runs may be on other data. They still compare our algorithms fairly."""

    @property
    def obstacle(self) -> str:
        """Return why the runs cannot be compared with the printed value, or an empty string if they can."""
        return self.unfit or self.other_data


def dataset_settings(config: Config) -> dict[str, Settings]:
    """Return the settings of each dataset that affect a run, by the dataset's name in the results."""
    found = {}
    for entry in dataset_entries(config):
        k = entry.k or config.k
        found[entry.title] = {
            **entry.model_dump(include={"name", "scale", "missing", "ignore", "label_as_feature"}),
            "k": CATALOGUE[entry.name].classes if k == "classes" and entry.name else k,
            "k_max": (entry.k_max or config.k_max) if k == "auto" else None,
        }
    return found


def algorithm_settings(config: Config) -> dict[str, Settings]:
    """Return the settings of each algorithm that affect a run, by the algorithm's label.

    The seed, the number of runs and parameters at their defaults are left out, as they are no part of a
    protocol.
    """
    from metabench.algorithms.registry import ALGORITHMS  # slow to import

    shared = config.model_dump(include={"iterations", "evaluations", "evaluations_per_dimension", "start"})
    found = {}
    for entry in config.algorithms:
        defaults = getattr(ALGORITHMS.get(str(entry.name)), "__kwdefaults__", None) or {}
        found[entry.label or str(entry.name)] = {
            "name": entry.name,
            **shared,
            "population": None if entry.population_per_feature else entry.population or config.population,
            "population_per_feature": entry.population_per_feature,
            **{name: value for name, value in entry.params.items() if value != defaults.get(name)},
        }
    return found


def _differences(ours: Settings, theirs: Settings) -> list[str]:
    """Return a clause such as `k is 3, not auto` for each setting in which we differ from the paper."""

    def shown(value: object) -> str:
        """Write the value of a setting for a message."""
        return "unset" if value is None else str(value)

    changed = [name for name in theirs | ours if ours.get(name) != theirs.get(name)]
    return [f"{name} is {shown(ours.get(name))}, not {shown(theirs.get(name))}" for name in changed]


class Evidence:
    """The runs of one experiment, looked up by the names that a paper prints.

    `dataset(name)` and `algorithm(name)` return our label for a printed name, or None if no run has it.
    """

    def __init__(self, results: Results, audit: AuditContext) -> None:
        """Index the runs and read the settings with which they were made."""
        self.runs, self._audit, self._foreign = results.runs, audit, not results.manifest.is_known
        self._samples = cache(lambda column: samples(self.runs, column) if column in self.runs else {})
        self._datasets: dict[str, Settings] = {}
        self._algorithms: dict[str, Settings] = {}
        self._tasks = {task.dataset: task for task in results.manifest.tasks if task.optimum is not None}
        if not audit.protocol:  # Only the data matters then, so the config need not be valid on this machine.
            for data in results.manifest.datasets:
                self._datasets[data.name] = {"name": data.built_in, "scale": data.scale, "k": data.k}
        elif config := results.manifest.config:
            try:
                ours, _ = read_config(config)
            except InputError as error:
                raise error.at(f"The config in the manifest of {results.folder} cannot be read") from None
            self._datasets, self._algorithms = dataset_settings(ours), algorithm_settings(ours)
        protocol = audit.protocol
        self._theirs = (dataset_settings(protocol), algorithm_settings(protocol)) if protocol else None
        self._objectives = list(self.runs["objective"].unique())
        built_in = {name: self._datasets.get(name, {}).get("name") for name in self.runs["dataset"].unique()}
        others: dict[str, list[str]] = {label: [] for label in self.runs["algorithm"].unique()}
        for about in results.manifest.algorithms:
            if about.label in others:
                others[about.label] = [about.title, about.name]
        self.dataset = cache(lambda name: find_dataset(name, built_in))
        self.algorithm = cache(lambda name: find_algorithm(name, others))

    def _objective(self, entry: PrintedValue) -> tuple[str | None, str]:
        """Return our name for a value's objective, and the column of the runs that holds its measure."""
        name, column = entry.objective, entry.measure or "value"
        fit = self._audit.fits.get((entry.table, entry.quantity))
        # Try the exact name, then a variant of that measure, and then the objective that the table fits.
        for same in (
            [ours for ours in self._objectives if plain_name(ours) == plain_name(name)],
            [ours for ours in self._objectives if general_name(ours) == name],
            [ours for ours in self._objectives if fit and fit.objective == ours and name in ("", ANY_SUM)],
        ):
            if len(same) == 1:
                return same[0], column
        only = self._objectives[0] if len(self._objectives) == 1 else None
        if name in self.runs and not entry.measure:
            return only, name
        if entry.function and self._tasks:
            return next(iter(self._tasks.values())).objective, column
        is_our_sum = name == ANY_SUM and only in sum_objectives()
        unnamed = not name or is_our_sum or self._foreign or (fit and entry.kind is UNKNOWN)
        return (only if unnamed or (name == "error value" and self._tasks) else None), column

    def _function(self, entry: PrintedValue) -> str | None:
        """Return our name for the numbered function that a value is about, if exactly one of ours fits."""
        function = entry.function
        if not function or function.number is None:
            return None
        same = [task for task in self._tasks.values() if task.number == function.number]
        same = [task for task in same if function.suite in ("", task.suite)]
        if entry.dimension:  # Some functions of a suite have a dimension of their own.
            same = [
                task
                for task in same
                if entry.dimension == task.dimension or task.group.endswith(f"_d{entry.dimension}")
            ]
        return same[0].dataset if len(same) == 1 else None

    def sample(self, entry: PrintedValue, algorithm: str | None = None) -> Sample:
        """Return our runs for a printed value, or those of another `algorithm` on the same problem."""
        objective, column = self._objective(entry)
        dataset, label = self.dataset(entry.dataset), self.algorithm(algorithm or entry.algorithm)
        dataset = dataset or self._function(entry)
        if not entry.dataset and self.runs["dataset"].nunique() == 1:
            dataset = self.runs["dataset"].iloc[0]
        if objective is None and len(self._objectives) > 1:
            return Sample(None, np.empty(0), "It is unclear which of our objectives this value belongs to.")
        if objective is None and dataset and label:
            return Sample(None, np.empty(0), f"Our runs have no {entry.quantity.replace('_', ' ')}.")
        if objective is None or dataset is None or label is None:
            return Sample(None, np.empty(0), "We did not run this.")
        if entry.unit == "%" and not entry.quantity and not self._foreign:
            return Sample(None, np.empty(0), "The table does not say what this is a percentage of.")
        cell = objective, dataset, label
        values = self._samples(column).get(cell, np.empty(0))
        if dataset in self._tasks and column == "value" and (optimum := self._tasks[dataset].optimum):
            holds = "errors" if entry.quantity == "error value" else entry.function and entry.function.holds
            if not holds:
                return Sample(
                    None, np.empty(0), "It is unclear whether this is the function's value or its error."
                )
            values = values + optimum * (holds == "values")  # Our runs hold errors.
        elif column != "value":
            values = values * entry.whole / entry.kind.scale_in_runs
        elif entry.kind.negatable and entry.value > 0:
            values = -values
        return Sample(
            cell, values, self._unfit(entry, cell, column, values), self._other_data(entry, dataset)
        )

    def _unfit(self, entry: PrintedValue, cell: Key, column: str, values: np.ndarray) -> str:
        """Return why the runs are no evidence about the paper's algorithm, or an empty string."""
        if cell not in self._samples("value"):
            return "We did not run this."
        if differences := self._departures(entry, cell):
            return f"Our runs follow another protocol: {'; '.join(differences)}."
        if not values.size:
            return f"Our runs have no {column}."
        if values.size < FEWEST_RUNS:
            return f"A comparison needs {FEWEST_RUNS} runs, and we have {values.size}."
        return "" if np.isfinite(values).all() else f"Some of our runs have an infinite {column}."

    def _departures(self, entry: PrintedValue, cell: Key) -> list[str]:
        """List the ways in which our runs depart from the paper's stated or inferred settings."""
        objective, dataset, label = cell
        ours = self._datasets.get(dataset, {})
        if self._theirs:
            datasets, algorithms = self._theirs
            if not ours or label not in self._algorithms:
                return ["the manifest does not say how they were made"]
            found = _differences(ours, datasets.get(entry.dataset, ours))
            return found + _differences(
                self._algorithms[label], algorithms.get(label, self._algorithms[label])
            )
        stated: Settings = {"scale": entry.scale, "k": entry.k}
        if entry.optimised and general_name(objective) != entry.optimised:
            stated["objective"] = entry.optimised
        fit = self._audit.fits.get((entry.table, entry.quantity))
        if fit and fit.hits and entry.dataset in fit.likely and ours:
            stated |= {"scale": fit.scale, "objective": fit.objective}
        ours = ours | {"objective": objective}
        stated = {name: value for name, value in stated.items() if value and ours.get(name)}
        return _differences({name: ours[name] for name in stated}, stated)

    def _other_data(self, entry: PrintedValue, dataset: str) -> str:
        """Return why our dataset may not be the paper's, or an empty string."""
        name = self._datasets.get(dataset, {}).get("name")
        if self._theirs and name and CATALOGUE[name].stand_in:
            return "The paper does not define this dataset; ours is a stand-in."
        return self._audit.unidentified.get(entry.dataset, "")

    def column(self, sample: Sample, name: str) -> np.ndarray:
        """Return another column of a sample's runs, without its missing values."""
        return self._samples(name).get(sample.key, np.empty(0)) if sample.key else np.empty(0)

    def classes(self, sample: Sample) -> int | None:
        """Return the number of classes in a sample's dataset, or None if it is not built in."""
        name = self._datasets.get(sample.key[1], {}).get("name") if sample.key else None
        return CATALOGUE[name].classes if name else None

    def runs_of(self, entries: Iterable[PrintedValue]) -> pd.DataFrame:
        """Return the runs that are relevant to a claim about these values, under the paper's names."""
        rows = []
        for entry in entries:
            sample = self.sample(entry)
            if not sample.unfit:
                rows += [(*entry.key, value) for value in sample.values]
        return pd.DataFrame(rows, columns=[*CELL, "value"]).astype({"value": float})

    def caveats(self, entries: Iterable[PrintedValue]) -> str:
        """Return sentences that say where our runs of these values used true labels or stand-in data."""
        used = {sample.key[1] for sample in map(self.sample, entries) if sample.key and not sample.unfit}
        words = {"uses_labels": "our runs used the true labels", "stand_in": "our data is a stand-in"}
        counts = {name: len(used & self.marked(name)) for name in words}
        return " ".join(f"On {n} of {len(used)} datasets {words[name]}." for name, n in counts.items() if n)

    def marked(self, mark: str) -> set[str]:
        """Return the datasets whose runs have a flag, such as `uses_labels` or `stand_in`, set."""
        return set(self.runs["dataset"][self.runs[mark].eq(True)]) if mark in self.runs else set()
