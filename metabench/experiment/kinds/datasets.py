"""A config's `datasets`, each of which is clustered under every one of its objectives."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from metabench.clustering.objectives import OBJECTIVES, Objective
from metabench.clustering.task import ClusteringTask, check_k
from metabench.clustering.user_objective import from_function
from metabench.core.errors import Advice, InputError
from metabench.core.user_functions import frozen
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.experiment import sources
from metabench.experiment.config import Config, ConfigFile, by_label
from metabench.experiment.entries import K, KMax, ObjectiveEntry
from metabench.experiment.kinds.base import Kind, PlannedTask, Target
from metabench.experiment.kinds.user_code import own_definition, trying, users_functions
from metabench.experiment.recording import as_recorded
from metabench.experiment.sources.code import Code
from metabench.functions.task import OBJECTIVE
from metabench.records.tasks import DataInfo
from metabench.tables.yamlfile import Place


class DatasetEntry(DatasetSpec):
    """A dataset in a config, which may have its own number of clusters."""

    k: K | None = None
    k_max: KMax | None = None


def dataset_entries(config: Config) -> list[DatasetEntry]:
    """Return a config's datasets."""
    return config.entries(Datasets.key)


def objective_name(entry: ObjectiveEntry) -> str:
    """Return the name that an objective has in the results."""
    return entry.label or getattr(entry.name, "__name__", None) or str(entry.name).strip().rpartition(":")[2]


def objective_of(entry: ObjectiveEntry, file: ConfigFile, place: Place) -> tuple[Objective, Code | None]:
    """Return the objective that an entry names, with its code if it is the user's own."""
    if entry.built_in:
        return OBJECTIVES[entry.name], None
    ((code, function, params, digest),) = users_functions(
        [entry.name], entry.params, ("points", "centres"), file, place
    )
    name = entry.label or code.label
    if name == OBJECTIVE:
        raise file.error(place, f"'{OBJECTIVE}' is kept for benchmark functions. Give it another `label`.")
    title = (function.__doc__ or "").strip().partition("\n")[0].removesuffix(".") or "custom objective"
    return from_function(name, title, partial(sources.load_function, code), params, digest), code


def _count_slots(config: Config, entry: DatasetEntry, dataset: Dataset) -> int:
    """Return the number of clusters, or the most to try if it is automatic."""
    k = entry.k or config.k
    if k == "auto":
        if most := entry.k_max or config.k_max:
            return most
        raise InputError(
            "`k: auto` needs k_max, the largest number of clusters to try.",
            Advice("Set {} or so.", "k_max", 10),
        )
    slots = dataset.classes if k == "classes" else int(k)
    if slots is None:
        raise InputError(
            f"k is not set, and {dataset.name} has no labels to count classes from.",
            Advice("Set {} or so,", "k", 3),
            Advice("or name the labels, as with {}.", "label_column", "last"),
        )
    if entry.k_max:
        raise InputError("k_max goes with `k: auto`. Remove k_max, or set k to auto.")
    return slots


def _check_objective_suits(objective: Objective, dataset: Dataset) -> None:
    """Refuse an objective that needs the true labels if the dataset has none."""
    if objective.needs_labels and dataset.labels is None:
        raise InputError(
            f"the objective {objective.name} compares clusters with the true labels, and {dataset.name} "
            "has none.",
            Advice(
                "Say which column holds them, as with {}, or choose another objective.",
                "label_column",
                "last",
            ),
        )


def _test_value(objective: Objective, dataset: Dataset, slots: int) -> float:
    """Try a user's objective on fixed random centres, and return its value."""
    assert objective.call
    points, rng = frozen(dataset.points), np.random.default_rng(0)
    centres = rng.uniform(points.min(axis=0), points.max(axis=0), (slots, points.shape[1]))
    with trying(f"the objective {objective.name}"):
        return objective.call(points, centres)[0]


def _describe(entry: DatasetEntry, dataset: Dataset, slots: int, automatic: bool) -> DataInfo:
    """Describe a prepared dataset for the manifest. `slots` is k, or k_max if k is automatic."""
    dropped = np.setdiff1d(np.arange(dataset.rows[-1]), dataset.rows, assume_unique=True) + 1
    return DataInfo(
        dataset.name,
        rows=len(dataset.points),
        features=list(dataset.features),
        k="auto" if automatic else slots,
        k_max=slots if automatic else None,
        checksum=dataset.checksum,
        left_out=dropped.tolist(),
        built_in=entry.name,
        scale=entry.scale,
        missing=entry.missing,
        entry=as_recorded(entry.model_dump(exclude_defaults=True)),
        image=list(dataset.image),
    )


class Datasets(Kind):
    """Clustering problems: built-in datasets and users' files."""

    key, entry, built_in = "datasets", DatasetEntry, CATALOGUE

    @cached_property
    def _objectives(self) -> list[tuple[ObjectiveEntry, Objective, Code | None]]:
        """Load the config's objectives, each with its entry and any code. Two may not share a name."""
        loaded = []
        for number, entry in enumerate(self.config.objective):
            place = ("objective", number)
            objective, code = objective_of(entry, self.file, place)
            loaded.append((objective.name, (entry, objective, code), place))
        return list(by_label(loaded, self.file).values())

    def _file_of(self, entry: DatasetEntry) -> Path | None:
        return (self.file.base / Path(entry.path).expanduser()).resolve() if entry.path else None

    def targets(self, entry: Any, place: Place) -> list[Target]:
        """Return the one dataset that an entry names."""
        objectives = tuple(map(objective_name, self.config.objective))
        aliases = tuple(filter(None, [entry.name, entry.path]))
        source = entry.name or (self._file_of(entry), entry.sheet)
        return [Target(entry.title, entry, place, objectives, aliases, source)]

    def tasks(self, target: Target) -> list[PlannedTask]:
        """Load the dataset, and return a task for each objective."""
        entry, objectives, planned = target.entry, self._objectives, []
        automatic = (entry.k or self.config.k) == "auto"
        with self.file.at(*target.place):
            dataset = load(entry, self.file.base)
            for _, objective, _ in objectives:
                _check_objective_suits(objective, dataset)
            slots = _count_slots(self.config, entry, dataset)
            check_k(dataset.points, slots, dataset.name, "k_max" if automatic else "k")
            data = _describe(entry, dataset, slots, automatic)
            for written, objective, code in objectives:
                if slots < objective.least_k:
                    raise InputError(
                        f"{objective.name} needs at least two clusters, but k is {slots}. Raise k, or "
                        "choose another objective."
                    )
                own = (
                    own_definition(code.digest, written.params, _test_value(objective, dataset, slots))
                    if code
                    else {}
                )
                task = ClusteringTask(dataset, objective, slots, automatic, self.config.start, own)
                note = ""
                if automatic and objective.power:
                    note = (
                        f"{objective.name} falls with every added centre, so under it `k: auto` tends "
                        "to k_max."
                    )
                planned.append(
                    PlannedTask(task, (code,) if code else (), dataset, data, self._file_of(entry), note)
                )
        return planned

    def unused_settings(self) -> dict[str, str]:
        """Return `k_max` if no k is automatic, and `start` if there are no points to start from."""
        config, entries, unused = self.config, dataset_entries(self.config), {}
        if config.k_max and "auto" not in [config.k, *(entry.k for entry in entries)]:
            unused["k_max"] = "k_max goes with `k: auto`."
        if config.start != "uniform" and not entries:
            unused["start"] = f"`start: {config.start}` draws from points, and functions have none."
        return unused
