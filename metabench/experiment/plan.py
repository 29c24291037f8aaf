"""From a config to its cells. Everything that can be refused is refused here, before any run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from metabench.core.errors import Unavailable, unknown_algorithm
from metabench.core.limits import MAX_ALGORITHMS
from metabench.experiment.cells import Cell
from metabench.experiment.config import Config, ConfigFile, by_label
from metabench.experiment.config_reading import validate
from metabench.experiment.kinds.base import PlannedTask
from metabench.experiment.params import changed
from metabench.experiment.selection import Targets, choose_algorithms, matching
from metabench.experiment.suitability import check_needs_no_points, check_suits
from metabench.experiment.variants import Variant, variants_of
from metabench.problem import Budget

MOST_RUNS = 1_000_000


@dataclass
class Plan:
    """An experiment that is ready to run."""

    config: Config
    base: Path
    """The config's folder."""
    variants: dict[str, Variant]
    """The algorithms, with each setting of a sweep by itself, by label."""
    is_customised: bool = False
    """Whether options such as --runs made it another experiment than the config's."""
    tasks: list[PlannedTask] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    """The datasets that could not be downloaded, each with the reason."""


def cells_of(plan: Plan, variants: Sequence[Variant], file: ConfigFile) -> list[Cell]:
    """Return a cell for each task of the plan and each of these algorithms, which must suit it."""
    config, cells = plan.config, []
    params = {variant.label: changed(variant.search, variant.params) for variant in variants}
    for planned in plan.tasks:
        task, info, per_dimension = planned.task, planned.task.info, config.evaluations_per_dimension
        evaluations = per_dimension * task.size.dimension if per_dimension else config.evaluations
        for variant in variants:
            budget = Budget(variant.population_on(task, config.population), config.iterations, evaluations)
            with file.at(*variant.place):
                check_suits(
                    variant.label,
                    variant.search,
                    variant.params,
                    task,
                    budget,
                    own_objective=bool(planned.code),
                )
            cell = Cell(
                info.objective,
                info.dataset,
                variant.label,
                config.seed,
                budget,
                params[variant.label],
                task,
                variant.code,
                bool(planned.code),
            )
            cells.append(cell)
    return cells


def _variants(config: Config, file: ConfigFile) -> dict[str, Variant]:
    """Expand the config's algorithms and sweeps into variants, by label. Labels and titles must differ."""
    expanded = []
    for number, entry in enumerate(config.algorithms):
        expanded += variants_of(entry, file, ("algorithms", number))
    variants = by_label([(variant.label, variant, variant.place) for variant in expanded], file)
    by_label([(variant.title, None, variant.place) for variant in expanded], file)
    return variants


def _control(config: Config, variants: dict[str, Variant], file: ConfigFile) -> str | None:
    """Return the label of the algorithm that the config names as the control, if it names one."""
    if not config.control:
        return None
    if labels := matching(config.control, {label: [variant.title] for label, variant in variants.items()}):
        return labels[0]
    raise file.error(("control",), unknown_algorithm(config.control, variants))


def _check_size(config: Config, variants: dict[str, Variant], targets: Targets, file: ConfigFile) -> None:
    """Refuse an experiment that has too many algorithms or too many runs."""
    if len(variants) > MAX_ALGORITHMS:
        message = (
            f"these are {len(variants):,} algorithms with their variants, past the limit of {MAX_ALGORITHMS}."
        )
        raise file.error(("algorithms",), message)
    total = config.runs * len(variants) * sum(len(target.objectives) for target in targets.values())
    if total > MOST_RUNS:
        raise file.error((), f"this makes {total:,} runs, past the limit of {MOST_RUNS:,}.")


def _load_tasks(plan: Plan, targets: Targets) -> None:
    """Load the problems, and put their tasks into the plan, an objective at a time."""
    loaded = []
    for name in targets.names():
        try:
            loaded += targets.tasks(name)
        except Unavailable as error:
            plan.unavailable[name] = str(error)
    objectives = list(dict.fromkeys(planned.task.info.objective for planned in loaded))
    plan.tasks = sorted(loaded, key=lambda planned: objectives.index(planned.task.info.objective))


def _check_plugins_need_no_points(plan: Plan, file: ConfigFile) -> None:
    """If some task has no data points, refuse any algorithm that turns out to ask for them."""
    task = next((planned.task for planned in plan.tasks if planned.task.info.k is None), None)
    if task is None:
        return
    for variant in {variant.code: variant for variant in plan.variants.values()}.values():
        with file.at(*variant.place):
            check_needs_no_points(variant, task, variant.population_on(task, plan.config.population))


def make_plan(
    config: Config,
    file: ConfigFile,
    *,
    runs: int | None = None,
    seed: int | None = None,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
) -> Plan:
    """Load and check all that a config names. The keywords are the options of `metabench run`."""
    variants, targets = _variants(config, file), Targets(config, file)
    control = _control(config, variants, file)
    if unused := targets.unused_settings():
        key = next(iter(unused))
        raise file.error((key,), unused[key])
    before = (config.runs, config.seed, set(variants), set(targets.names()))
    options: dict[str, Any] = {"runs": runs, "seed": seed}
    changes = {name: value for name, value in options.items() if value is not None}
    if algorithms:
        variants = choose_algorithms(variants, algorithms)
    if datasets:
        targets.keep(targets.chosen(datasets, "--datasets"))
        changes |= targets.entries()
    changes["control"] = control if control in variants else None
    config = validate(dict(config) | changes, ConfigFile("options"))
    _check_size(config, variants, targets, file)
    is_customised = before != (config.runs, config.seed, set(variants), set(targets.names()))
    plan = Plan(config, file.base.resolve(), variants, is_customised)
    _load_tasks(plan, targets)
    plan.cells = cells_of(plan, list(variants.values()), file)
    _check_plugins_need_no_points(plan, file)
    return plan
