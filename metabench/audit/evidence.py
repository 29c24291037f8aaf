"""Runs as evidence on a paper: which of them can stand beside a printed figure."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metabench.records.results import Results
from metabench.analysis.summary import samples
from metabench.records.columns import CELL
from metabench.audit.figure import Key, PrintedFigure
from metabench.audit.kinds import UNKNOWN, general_name
from metabench.audit.names import find_algorithm, find_dataset, key
from metabench.audit.paper import Audit
from metabench.audit.verdicts import FEWEST_RUNS
from metabench.core.errors import InputError
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.config import Config
from metabench.experiment.config_reading import read_config
from metabench.records.measures import ANY_SUM

Settings = dict[str, Any]


class Sample(NamedTuple):
    """Our runs of what a figure describes, in its units."""

    key: Key | None
    values: np.ndarray
    unfit: str = ""
    """Why they say nothing of the paper's algorithms."""
    other_data: str = ""
    """Why they may be of other data. Our algorithms still meet there on equal terms."""

    @property
    def obstacle(self) -> str:
        return self.unfit or self.other_data


def dataset_settings(config: Config) -> dict[str, Settings]:
    """What decides a run's result, by the names that results carry."""
    found = {}
    for entry in config.datasets:
        k = entry.k or config.k
        found[entry.title] = {
            **entry.model_dump(include={"name", "scale", "missing", "ignore", "label_as_feature"}),
            "k": CATALOGUE[entry.name].classes if k == "classes" and entry.name else k,
            "k_max": (entry.k_max or config.k_max) if k == "auto" else None,
        }
    return found


def algorithm_settings(config: Config) -> dict[str, Settings]:
    """The seed and the number of runs are no part of a protocol, nor is a parameter at its default."""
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
    def shown(value: object) -> str:
        return "unset" if value is None else str(value)

    changed = [name for name in theirs | ours if ours.get(name) != theirs.get(name)]
    return [f"{name} is {shown(ours.get(name))}, not {shown(theirs.get(name))}" for name in changed]


class Evidence:
    def __init__(self, results: Results, audit: Audit) -> None:
        self.runs, self._audit, self._foreign = results.runs, audit, not results.manifest.is_known
        self._samples = cache(lambda column: samples(self.runs, column) if column in self.runs else {})
        self._datasets: dict[str, Settings] = {}
        self._algorithms: dict[str, Settings] = {}
        if config := results.manifest.config:
            try:
                ours, _ = read_config(config)
            except InputError as error:
                raise error.at(f"The config in the manifest of {results.folder} cannot be read") from None
            self._datasets, self._algorithms = dataset_settings(ours), algorithm_settings(ours)
        protocol = audit.paper.protocol
        self._theirs = (dataset_settings(protocol), algorithm_settings(protocol)) if protocol else None
        self._objectives = list(self.runs["objective"].unique())
        built_in = {name: self._datasets.get(name, {}).get("name") for name in self.runs["dataset"].unique()}
        others: dict[str, list[str]] = {label: [] for label in self.runs["algorithm"].unique()}
        others |= {about.label: [about.title, about.name] for about in results.manifest.algorithms if about.label in others}
        self.dataset = cache(lambda name: find_dataset(name, built_in))
        self.algorithm = cache(lambda name: find_algorithm(name, others))

    def _objective(self, figure: PrintedFigure) -> tuple[str | None, str]:
        """Our name for the objective, and the column of the runs that holds the figure's measure."""
        name, column = figure.objective, figure.measure or "value"
        fit = self._audit.fits.get((figure.table, figure.quantity))
        for same in (
            [ours for ours in self._objectives if key(ours) == key(name)],
            [ours for ours in self._objectives if general_name(ours) == name],
            [ours for ours in self._objectives if fit and fit.objective == ours and name in ("", ANY_SUM)],
        ):
            if len(same) == 1:
                return same[0], column
        only = self._objectives[0] if len(self._objectives) == 1 else None
        if name in self.runs and not figure.measure:
            return only, name
        unnamed = name in ("", ANY_SUM, "error value") or self._foreign or (fit and figure.kind is UNKNOWN)
        return (only if unnamed else None), column

    def sample(self, figure: PrintedFigure, algorithm: str | None = None) -> Sample:
        """For the figure's own algorithm, or for another on the same problem."""
        objective, column = self._objective(figure)
        dataset, label = self.dataset(figure.dataset), self.algorithm(algorithm or figure.algorithm)
        if not figure.dataset and self.runs["dataset"].nunique() == 1:
            dataset = self.runs["dataset"].iloc[0]
        if objective is None and len(self._objectives) > 1:
            return Sample(None, np.empty(0), "It is unclear which of our objectives this is of.")
        if objective is None or dataset is None or label is None:
            return Sample(None, np.empty(0), "We did not run this.")
        cell = objective, dataset, label
        values = self._samples(column).get(cell, np.empty(0))
        if column != "value":
            values = values * figure.whole / figure.kind.scale_in_runs
        elif figure.kind.negatable and figure.value > 0:
            values = -values
        return Sample(
            cell, values, self._unfit(figure, cell, column, values), self._other_data(figure, dataset)
        )

    def _unfit(self, figure: PrintedFigure, cell: Key, column: str, values: np.ndarray) -> str:
        if cell not in self._samples("value"):
            return "We did not run this."
        if differences := self._departures(figure, cell):
            return f"Our runs follow another protocol: {'; '.join(differences)}."
        if not values.size:
            return f"Our runs have no {column}."
        if values.size < FEWEST_RUNS:
            return f"A comparison needs {FEWEST_RUNS} runs, and we have {values.size}."
        return "" if np.isfinite(values).all() else f"Some of our runs have an infinite {column}."

    def _departures(self, figure: PrintedFigure, cell: Key) -> list[str]:
        objective, dataset, label = cell
        ours = self._datasets.get(dataset, {})
        if self._theirs:
            datasets, algorithms = self._theirs
            if not ours or label not in self._algorithms:
                return ["the manifest does not say how they were made"]
            found = _differences(ours, datasets.get(figure.dataset, ours))
            return found + _differences(
                self._algorithms[label], algorithms.get(label, self._algorithms[label])
            )
        stated: Settings = {"scale": figure.scale, "k": figure.k}
        fit = self._audit.fits.get((figure.table, figure.quantity))
        if fit and fit.hits and figure.dataset in fit.likely and ours:
            stated |= {"scale": fit.scale, "objective": fit.objective}
        ours = ours | {"objective": objective}
        stated = {
            name: value for name, value in stated.items() if value and ours.get(name, "classes") != "classes"
        }
        return _differences({name: ours[name] for name in stated}, stated)

    def _other_data(self, figure: PrintedFigure, dataset: str) -> str:
        name = self._datasets.get(dataset, {}).get("name")
        if self._theirs and name and CATALOGUE[name].stand_in:
            return "The paper does not define this dataset; ours is a stand-in."
        return self._audit.paper.about.unidentified.get(figure.dataset, "")

    def column(self, sample: Sample, name: str) -> np.ndarray:
        """Another column of the same runs, without its empty cells."""
        return self._samples(name).get(sample.key, np.empty(0)) if sample.key else np.empty(0)

    def classes(self, sample: Sample) -> int | None:
        name = self._datasets.get(sample.key[1], {}).get("name") if sample.key else None
        return CATALOGUE[name].classes if name else None

    def runs_of(self, figures: Iterable[PrintedFigure]) -> pd.DataFrame:
        """The runs that bear on a claim about these figures, under the figures' names."""
        found = ((figure, self.sample(figure)) for figure in figures)
        rows = [
            (*figure.key, value) for figure, sample in found if not sample.unfit for value in sample.values
        ]
        return pd.DataFrame(rows, columns=[*CELL, "value"]).astype({"value": float})

    def marks(self, figures: Iterable[PrintedFigure]) -> str:
        """Sentences on the true labels and the stand-ins behind our runs of these figures."""
        used = {sample.key[1] for sample in map(self.sample, figures) if sample.key and not sample.unfit}
        words = {"uses_labels": "our runs saw the true labels", "stand_in": "our data is a stand-in"}
        counts = {name: len(used & self.marked(name)) for name in words}
        return " ".join(f"On {n} of {len(used)} datasets {words[name]}." for name, n in counts.items() if n)

    def marked(self, mark: str) -> set[str]:
        return set(self.runs["dataset"][self.runs[mark].eq(True)]) if mark in self.runs else set()
