"""From a config to its cells. Everything that can be refused is refused here, before any run."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import owns_loop, traits_of
from metabench.clustering.objectives import SUMS
from metabench.core.errors import InputError, Unavailable, unknown
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.experiment.cells import Cell
from metabench.experiment.code import core_digest
from metabench.experiment.config import AlgorithmEntry, Config, DatasetEntry, Source, validate
from metabench.experiment.params import defaults
from metabench.experiment.variants import Variant, expand

MOST_RUNS = 1_000_000
MOST_GENES = 20_000_000
"""Population x dimension."""


@dataclass
class Plan:
    config: Config
    variants: dict[str, Variant]
    custom: bool
    """Whether options made it another experiment than the config's."""
    datasets: dict[str, Dataset] = field(default_factory=dict)
    cells: list[Cell] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)


def check_k(points: np.ndarray, k: int, name: str, key: str = "k") -> None:
    """Refuse more clusters than distinct points."""
    if len(np.unique(points[: 20 * k], axis=0)) < k and (distinct := len(np.unique(points, axis=0))) < k:
        raise InputError(
            f"{key} is {k}, but {name} has only {distinct} distinct points. Set `{key}: {distinct}` or less."
        )


def check_suits(
    variant: Variant, objective: str, automatic: bool, population: int, dimension: int, in_iterations: bool
) -> None:
    """Refuse an algorithm that does not suit the encoding, the objective, the sizes or the budget."""
    label, traits = variant.label, traits_of(variant.search)
    if traits.k == ("fixed" if automatic else "auto"):
        need = "a fixed k, not `k: auto`" if automatic else "`k: auto` with a k_max, not a fixed k"
        raise InputError(f"{label} needs {need}.")
    if traits.objectives and objective not in traits.objectives:
        raise InputError(
            f"{label} does not suit the objective {objective}, only {', '.join(traits.objectives)}."
        )
    if population < traits.min_population:
        raise InputError(f"{label} needs a population of at least {traits.min_population}, not {population}.")
    if dimension > (traits.max_dimension or dimension):
        raise InputError(
            f"{label} is limited to {traits.max_dimension:,} dimensions (k x features), not {dimension:,}."
        )
    if population * dimension > MOST_GENES:
        raise InputError(
            f"population {population:,} x dimension {dimension:,} is past the limit of {MOST_GENES:,}."
        )
    if in_iterations and owns_loop(variant.search):
        raise InputError(
            f"{label} never yields, so it has no iterations. Give a budget such as `evaluations: 50000`. "
            "If it returns another generator, write `yield from` in place of `return`."
        )
    if hasattr(variant.search, "validate"):
        try:
            variant.search.validate(population, variant.params)
        except (ValueError, TypeError) as error:
            raise InputError(f"{label} refuses these settings: {error}") from None


def _by_label(
    items: Sequence[Any], labels: Sequence[str], places: Sequence[Any], source: Source
) -> dict[str, Any]:
    seen: set[str] = set()
    for label, place in zip(labels, places, strict=True):
        if label.strip().casefold() in seen:
            raise source.error(place, f"'{label}' is listed twice. Give one of them another `label`.")
        seen.add(label.strip().casefold())
    return dict(zip(labels, items, strict=True))


def _matching(word: str, labels: Sequence[str]) -> list[str]:
    return [label for label in labels if label.casefold() == word.strip().casefold()]


def _choose(
    listed: dict[str, Any],
    words: Sequence[str],
    names: dict[str, object],
    add: Callable[[str], tuple[str, Any]],
    option: str,
) -> dict[str, Any]:
    """What the words name in the config, by label or else by name. Other words are added."""
    chosen: dict[str, Any] = {}
    for word in dict.fromkeys(words):
        labels = _matching(word, list(listed)) or [
            key for key, name in names.items() if _matching(word, [str(name)])
        ]
        for label, item in [(label, listed[label]) for label in labels] or [add(word)]:
            if chosen.setdefault(label, item) is not item:
                raise InputError(
                    f"{option}: two are called '{label}'. List them in the config, each with a `label`."
                )
    return chosen


def _choose_algorithms(variants: dict[str, Variant], words: Sequence[str]) -> dict[str, Variant]:
    def add(word: str) -> tuple[str, Variant]:
        file, _, function = word.rpartition(":")
        if file.endswith(".py"):  # relative to this folder, unlike the config's own paths
            word = f"{Path(file).expanduser().resolve()}:{function}"
        elif not file and not word.endswith(".py") and word.lower() not in ALGORITHMS:
            raise InputError(f"--algorithms: {unknown('algorithm', word, [*variants, *ALGORITHMS])}")
        (added,) = expand(AlgorithmEntry(name=word), Source("--algorithms"), ())
        return added.label, added

    return _choose(
        variants, words, {label: v.entry.name for label, v in variants.items()}, add, "--algorithms"
    )


def _choose_datasets(entries: dict[str, DatasetEntry], words: Sequence[str]) -> dict[str, DatasetEntry]:
    def add(word: str) -> tuple[str, DatasetEntry]:
        if word.lower() not in CATALOGUE:
            raise InputError(f"--datasets: {unknown('dataset', word, [*entries, *CATALOGUE])}")
        return word.lower(), DatasetEntry(name=word)

    return _choose(
        entries, words, {title: e.name or e.path for title, e in entries.items()}, add, "--datasets"
    )


def _slots(config: Config, entry: DatasetEntry, dataset: Dataset) -> tuple[int, bool]:
    """The number of slots in a solution, and whether k is automatic."""
    k, name = entry.k or config.k, dataset.name
    if "rand" in config.objective and dataset.labels is None:
        raise InputError(
            f"the objective rand compares clusters with the true labels, and {name} has none. "
            "Name them with `label_column: ...`, or choose another objective."
        )
    slots = entry.k_max or config.k_max if k == "auto" else dataset.classes if k == "classes" else int(k)
    if slots is None and k == "auto":
        raise InputError("`k: auto` needs the most clusters to try, such as `k_max: 10`.")
    if slots is None:
        raise InputError(
            f"{name} has no labels to count classes from. Set `k: 3` or so, or `label_column: ...`."
        )
    if k != "auto" and entry.k_max:
        raise InputError("k_max goes with `k: auto`.")
    if slots < 2 and (index := next((name for name in config.objective if name not in SUMS), None)):
        raise InputError(f"{index} needs at least two clusters, but k is 1.")
    check_k(dataset.points, slots, name, "k_max" if k == "auto" else "k")
    return slots, k == "auto"


def _cells(plan: Plan, dataset: Dataset, slots: int, automatic: bool, source: Source) -> list[Cell]:
    config, features = plan.config, dataset.points.shape[1]
    labels = b"" if dataset.labels is None else dataset.labels.astype("<i8").tobytes()
    data_digest = hashlib.sha256(dataset.checksum.encode() + labels).hexdigest()
    libraries = [version("numpy"), version("numba")]
    cells = []
    for variant in plan.variants.values():
        entry, usual = variant.entry, defaults(variant.search)
        population = entry.population or features * (entry.population_per_feature or 0) or config.population
        params = {
            name: value
            for name, value in variant.params.items()
            if name not in usual or repr(usual[name]) != repr(value)
        }
        for objective in config.objective:
            with source.at(*variant.place):
                check_suits(
                    variant,
                    objective,
                    automatic,
                    population,
                    slots * (features + automatic),
                    bool(config.iterations),
                )
            spec = (
                objective,
                dataset.name,
                variant.label,
                config.seed,
                slots,
                automatic,
                population,
                config.iterations,
                config.evaluations,
                params,
                data_digest,
                core_digest(),
            )
            text = json.dumps([spec, variant.code.digest, libraries], sort_keys=True, default=_plain)
            cells.append(Cell(*spec, key=hashlib.sha256(text.encode()).hexdigest()[:24]))
    return cells


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)


def make_plan(
    config: Config,
    source: Source,
    *,
    runs: int | None = None,
    seed: int | None = None,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
) -> Plan:
    expanded = [
        v for n, entry in enumerate(config.algorithms) for v in expand(entry, source, ("algorithms", n))
    ]
    variants = _by_label(expanded, [v.label for v in expanded], [v.place for v in expanded], source)
    places = {entry.title: ("datasets", n) for n, entry in enumerate(config.datasets)}
    titles = [entry.title for entry in config.datasets]
    entries = _by_label(config.datasets, titles, [("datasets", n) for n in range(len(titles))], source)
    control = config.control and next(iter(_matching(config.control, list(variants))), None)
    if config.control and not control:
        raise source.error(("control",), unknown("algorithm", config.control, variants))
    if config.k_max and "auto" not in [config.k, *(entry.k for entry in config.datasets)]:
        raise source.error(("k_max",), "k_max goes with `k: auto`.")

    before = (config.runs, config.seed, set(variants), set(entries))
    variants = _choose_algorithms(variants, algorithms) if algorithms else variants
    entries = _choose_datasets(entries, datasets) if datasets else entries
    changes: dict[str, Any] = {
        name: value for name, value in (("runs", runs), ("seed", seed)) if value is not None
    }
    changes |= {"control": control if control in variants else None, "datasets": list(entries.values())}
    config = validate(dict(config) | changes, Source("options"))
    plan = Plan(config, variants, before != (config.runs, config.seed, set(variants), set(entries)))
    total = config.runs * len(variants) * len(entries) * len(config.objective)
    if total > MOST_RUNS:
        raise source.error((), f"this makes {total:,} runs, past the limit of {MOST_RUNS:,}.")

    for title, entry in entries.items():
        try:
            with source.at(*places.get(title, ())):
                dataset = plan.datasets[title] = load(entry, source.base)
                slots, automatic = _slots(config, entry, dataset)
        except Unavailable as error:
            plan.unavailable[title] = str(error)
        else:
            plan.cells += _cells(plan, dataset, slots, automatic, source)
    plan.cells.sort(key=lambda cell: config.objective.index(cell.objective))
    return plan
