"""From a config to its cells. Everything that can be refused is refused here, before any run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from metabench.algorithms.registry import ALGORITHMS
from metabench.clustering.objectives import Objective
from metabench.core.errors import InputError, Unavailable, unknown, unknown_algorithm
from metabench.core.limits import MAX_ALGORITHMS
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.experiment import tasks
from metabench.experiment.cells import Cell
from metabench.experiment.config import Config, ConfigFile, validate
from metabench.experiment.entries import AlgorithmEntry, DatasetEntry, FunctionEntry
from metabench.experiment.params import changed
from metabench.experiment.sources.code import Code
from metabench.experiment.variants import Variant, check_needs_no_points, check_suits, variants_of
from metabench.functions.task import FunctionTask
from metabench.problem import Budget
from metabench.tables.yamlfile import Place
from metabench.task import Task

MOST_RUNS = 1_000_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Target:
    """One of the config's datasets or functions."""

    entry: DatasetEntry | FunctionEntry
    place: Place
    function: FunctionTask | None = None
    code: Code | None = None


@dataclass
class Plan:
    config: Config
    base: Path
    """The config's folder."""
    variants: dict[str, Variant]
    targets: dict[str, Target]
    custom: bool
    """Whether options made it another experiment than the config's."""
    objectives: list[tuple[Objective, Code | None]] = field(default_factory=list)
    datasets: dict[str, Dataset] = field(default_factory=dict)
    tasks: dict[Task, bool] = field(default_factory=dict)
    """For each, whether it runs code of the user's."""
    cells: list[Cell] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)


def _by_label(labelled: Sequence[tuple[str, Item, Place]], file: ConfigFile) -> dict[str, Item]:
    seen: set[str] = set()
    for label, _, place in labelled:
        if label.strip().casefold() in seen:
            raise file.error(place, f"'{label}' is listed twice. Give one of them another `label`.")
        seen.add(label.strip().casefold())
    return {label: item for label, item, _ in labelled}


def _matching(word: str, names: dict[str, Sequence[object]]) -> list[str]:
    """The labels that the word names: as a label if it is one, or else as any of their other names."""
    word = word.strip().casefold()
    return [label for label in names if label.casefold() == word] or [
        label for label, others in names.items() if word in [str(other).casefold() for other in others]
    ]


def _choose(
    listed: dict[str, Item],
    words: Sequence[str],
    names: dict[str, Sequence[object]],
    add: Callable[[str], tuple[str, Item]],
    option: str,
) -> dict[str, Item]:
    """What the words name in the config. Other words are added."""
    chosen: dict[str, Item] = {}
    for word in dict.fromkeys(words):
        for label, item in [(label, listed[label]) for label in _matching(word, names)] or [add(word)]:
            if chosen.setdefault(label, item) is not item:
                raise InputError(
                    f"{option}: two are called '{label}'. List them in the config, each with a `label`."
                )
    return chosen


def _choose_algorithms(variants: dict[str, Variant], words: Sequence[str]) -> dict[str, Variant]:
    def add(word: str) -> tuple[str, Variant]:
        if ":" not in word and "." not in word and word.lower() not in ALGORITHMS:
            raise InputError(f"--algorithms: {unknown_algorithm(word, [*variants, *ALGORITHMS])}")
        (added,) = variants_of(AlgorithmEntry(name=word), ConfigFile("--algorithms"), ())  # a path from here
        return added.label, added

    names: dict[str, Sequence[object]] = {
        label: [v.entry.name, v.family, v.title] for label, v in variants.items()
    }
    return _choose(variants, words, names, add, "--algorithms")


def choose_targets(targets: dict[str, Target], words: Sequence[str], option: str) -> dict[str, Target]:
    def add(word: str) -> tuple[str, Target]:
        if word.lower() not in CATALOGUE:
            raise InputError(f"{option}: {unknown('dataset', word, [*targets, *CATALOGUE])}")
        return word.lower(), Target(DatasetEntry(name=word), ())

    names: dict[str, Sequence[object]] = {}
    for label, target in targets.items():
        others = [target.function.suite, target.function.group] if target.function else [target.entry.path]  # type: ignore[union-attr]
        names[label] = [name for name in (target.entry.name, *others) if name]
    return _choose(targets, words, names, add, option)


def targets_of(config: Config, file: ConfigFile) -> dict[str, Target]:
    targets = [(entry.title, Target(entry, ("datasets", n))) for n, entry in enumerate(config.datasets)]
    for n, entry in enumerate(config.functions):
        functions, code = tasks.function_tasks(entry, file, ("functions", n))
        targets += [(task.name, Target(entry, ("functions", n), task, code)) for task in functions]
    return _by_label([(label, target, target.place) for label, target in targets], file)


def entries_for(targets: dict[str, Target]) -> dict[str, list[Any]]:
    """The config's `datasets` and `functions` that give just these."""
    functions: list[FunctionEntry] = []
    for target in targets.values():
        if target.function and isinstance(target.entry, FunctionEntry):
            entry = tasks.entry_for(target.function, target.entry)
            last = functions[-1] if functions else None
            if last and entry.suite and (last.suite, last.dimension) == (entry.suite, entry.dimension):
                last.only = [*last.only, *entry.only]
            else:
                functions.append(entry)
    return {"datasets": [t.entry for t in targets.values() if not t.function], "functions": functions}


def cells_of(plan: Plan, variants: Sequence[Variant], file: ConfigFile) -> list[Cell]:
    config, cells = plan.config, []
    params = {variant.label: changed(variant.search, variant.params) for variant in variants}
    for task, users_task in plan.tasks.items():
        facts, per_dimension = task.facts, config.evaluations_per_dimension
        evaluations = per_dimension * task.size.dimension if per_dimension else config.evaluations
        for variant in variants:
            budget = Budget(variant.population_on(task, config.population), config.iterations, evaluations)
            with file.at(*variant.place):
                check_suits(variant.label, variant.search, variant.params, task, budget)
            code, names = variant.code, (facts.objective, facts.dataset, variant.label)
            company = "" if code.source == "built_in" else code.digest
            if users_task:
                company += " on a user's task"
            has_user_code = users_task or code.origin == "plug-in"
            settings = config.seed, budget, params[variant.label]
            cells.append(Cell(*names, *settings, task, code, company, has_user_code))
    return cells


def _add_tasks(plan: Plan, file: ConfigFile) -> None:
    config = plan.config
    if config.datasets:
        found = [
            tasks.objective_of(entry, file, ("objective", n)) for n, entry in enumerate(config.objective)
        ]
        _by_label([(objective.name, None, ("objective", n)) for n, (objective, _) in enumerate(found)], file)
        plan.objectives = found
    for title, target in plan.targets.items():
        if isinstance(target.entry, DatasetEntry):
            try:
                with file.at(*target.place):
                    plan.datasets[title] = load(target.entry, file.base)
            except Unavailable as error:
                plan.unavailable[title] = str(error)
    for objective, code in plan.objectives:
        for title, dataset in plan.datasets.items():
            target = plan.targets[title]
            assert isinstance(target.entry, DatasetEntry)
            with file.at(*target.place):
                plan.tasks[tasks.clustering_task(config, target.entry, dataset, objective)] = bool(code)
    plan.tasks |= {target.function: bool(target.code) for target in plan.targets.values() if target.function}


def make_plan(
    config: Config,
    file: ConfigFile,
    *,
    runs: int | None = None,
    seed: int | None = None,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
) -> Plan:
    expanded = [
        v for n, entry in enumerate(config.algorithms) for v in variants_of(entry, file, ("algorithms", n))
    ]
    variants = _by_label([(variant.label, variant, variant.place) for variant in expanded], file)
    _by_label([(variant.title, None, variant.place) for variant in expanded], file)
    targets = targets_of(config, file)
    control = None
    if config.control:
        control = next(
            iter(_matching(config.control, {label: [v.title] for label, v in variants.items()})), None
        )
        if not control:
            raise file.error(("control",), unknown_algorithm(config.control, variants))
    if config.k_max and "auto" not in [config.k, *(entry.k for entry in config.datasets)]:
        raise file.error(("k_max",), "k_max goes with `k: auto`.")
    if config.start != "uniform" and not config.datasets:
        raise file.error(("start",), f"`start: {config.start}` draws from points, and functions have none.")

    before = (config.runs, config.seed, set(variants), set(targets))
    changes: dict[str, Any] = {
        name: value for name, value in (("runs", runs), ("seed", seed)) if value is not None
    }
    if algorithms:
        variants = _choose_algorithms(variants, algorithms)
    if len(variants) > MAX_ALGORITHMS:
        raise file.error(
            ("algorithms",),
            f"these are {len(variants):,} algorithms with their variants, past the limit of "
            f"{MAX_ALGORITHMS}.",
        )
    if datasets:
        targets = choose_targets(targets, datasets, "--datasets")
        changes |= entries_for(targets)
    changes["control"] = control if control in variants else None
    config = validate(dict(config) | changes, ConfigFile("options"))
    functions = [target.function for target in targets.values() if target.function]
    total = config.runs * len(variants) * (len(config.datasets) * len(config.objective) + len(functions))
    if total > MOST_RUNS:
        raise file.error((), f"this makes {total:,} runs, past the limit of {MOST_RUNS:,}.")

    custom = before != (config.runs, config.seed, set(variants), set(targets))
    plan = Plan(config, file.base.resolve(), variants, targets, custom)
    _add_tasks(plan, file)
    plan.cells = cells_of(plan, list(variants.values()), file)
    for variant in {v.code: v for v in variants.values()}.values() if functions else []:
        with file.at(*variant.place):
            check_needs_no_points(
                variant, functions[0], variant.population_on(functions[0], config.population)
            )
    return plan
