"""A config's algorithms: checked, with their sweeps expanded, and refused where they do not suit a task."""

import itertools
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from metabench.algorithms.traits import owns_loop, traits_of
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.task import ClusteringTask
from metabench.core.errors import Advice, InputError
from metabench.core.limits import MAX_ALGORITHMS
from metabench.experiment import sources
from metabench.experiment.config import ConfigFile, explain
from metabench.experiment.entries import AlgorithmEntry, Population
from metabench.experiment.params import check_params, check_value, parameters, spelled
from metabench.experiment.sources.code import Code
from metabench.problem import Budget, Problem, Search, solve
from metabench.tables.yamlfile import Place
from metabench.task import Task

MOST_GENES = 20_000_000
"""Population x dimension."""

_CLUSTERING_ONLY = {name for name in {*dir(ClusteringProblem)} - {*dir(Problem)} if name[0] != "_"}


@dataclass(frozen=True)
class Variant:
    """An algorithm with one setting of its parameters: a column of the tables."""

    family: str
    """Its label, less the values swept."""
    swept: dict[str, Any]
    code: Code
    search: Search
    params: dict[str, Any]
    """Those that the config sets."""
    population: int | None
    entry: AlgorithmEntry
    place: Place

    @property
    def label(self) -> str:
        return self.family + "".join(f"_{setting}" for setting in self._settings)

    @property
    def title(self) -> str:
        if not self.entry.title:
            return self.label
        return f"{self.entry.title} ({', '.join(self._settings)})" if self.swept else self.entry.title

    @property
    def _settings(self) -> list[str]:
        return [f"{name}={str(value).removesuffix('.0')}" for name, value in self.swept.items()]

    def population_on(self, task: Task, usual: int) -> int:
        if self.population:
            return self.population
        if self.entry.population_per_feature:
            return self.entry.population_per_feature * task.size.features
        own = traits_of(self.search).population
        return own(task.size.dimension) if own else usual


def is_population(search: Search, name: str) -> bool:
    """Under `sweep` and `tune` the population can be named like a parameter."""
    return name.lower() == "population" and spelled(search, name) not in parameters(search)


def check_setting(search: Search, name: str, value: Any) -> Any:
    if not is_population(search, name):
        return check_value(search, name, value)
    try:
        return TypeAdapter(Population).validate_python(value)
    except ValidationError as error:
        raise InputError(explain(error)[1]) from None


def _choices(entry: AlgorithmEntry, search: Search, file: ConfigFile, place: Place) -> dict[str, list[Any]]:
    if math.prod(map(len, entry.sweep.values())) > MAX_ALGORITHMS:
        raise file.error(place, f"this sweep has more than {MAX_ALGORITHMS:,} variants, the limit.")
    choices: dict[str, list[Any]] = {}
    for written, values in entry.sweep.items():
        with file.at(*place, "sweep", written):
            sized = is_population(search, written)
            name = "population" if sized else spelled(search, written)
            if name in choices or (sized and (entry.population or entry.population_per_feature)):
                raise InputError(f"{name} is set twice.")
            choices[name] = [check_setting(search, name, value) for value in values]
    return choices


def expand(
    entry: AlgorithmEntry, code: Code, search: Search, file: ConfigFile, place: Place
) -> list[Variant]:
    choices = _choices(entry, search, file, place)
    fixed = check_params(search, entry.params, file, place, set_elsewhere=choices)
    variants = []
    for values in itertools.product(*choices.values()):
        swept = dict(zip(choices, values, strict=True))
        params, population = fixed | swept, entry.population
        if "population" in swept and is_population(search, "population"):
            population = params.pop("population")
        variants.append(
            Variant(entry.label or code.label, swept, code, search, params, population, entry, place)
        )
    return variants


def variants_of(entry: AlgorithmEntry, file: ConfigFile, place: Place) -> list[Variant]:
    with file.at(*place):
        code = sources.find(entry.name, file.base)
        with sources.fresh(code) as search:
            parameters(search)  # refuses a function of another form
    return expand(entry, code, search, file, place)


def check_suits(label: str, search: Search, params: dict[str, Any], task: Task, budget: Budget) -> None:
    """Refuse an algorithm that does not suit the encoding, the objective, the sizes or the budget."""
    traits, population, dimension = traits_of(search), budget.population, task.size.dimension
    objective, own_objective = task.facts.objective, False
    if isinstance(task, ClusteringTask):
        own_objective = bool(task.objective.digest)
        if traits.k == "fixed" and task.automatic:
            raise InputError(f"{label} needs a fixed k, not `k: auto`.")
        if traits.k == "auto" and not task.automatic:
            raise InputError(f"{label} needs `k: auto` with a k_max, not a fixed k.")
    elif traits.k:
        raise _needs_points(label, task)
    built_in = search.__module__.startswith("metabench.") if hasattr(search, "__module__") else False
    if traits.objectives and (objective not in traits.objectives or (own_objective and built_in)):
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
    if budget.iterations and owns_loop(search):
        raise InputError(
            f"{label} never yields, so it has no iterations.",
            Advice("Give a budget such as {}.", "evaluations", 50_000),
            "If it returns another generator, write `yield from` in place of `return`.",
        )
    if hasattr(search, "validate"):
        try:
            search.validate(population, params)
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(f"{label} refuses these settings: {error}") from None


def _needs_points(label: str, task: Task) -> InputError:
    return InputError(
        f"{label} needs the points of a dataset, and {task.facts.dataset} is a function. "
        "Run it in a config without functions."
    )


def check_needs_no_points(variant: Variant, task: Task, population: int) -> None:
    """A plug-in need not declare that it uses the points. If its code names them, a short run shows it."""
    code = variant.code
    text = b"".join([code.pickled, *(content for _, content in code.files.values())])
    if code.keeps_process or not any(name.encode() in text for name in _CLUSTERING_ONLY):
        return
    budget = Budget(population, evaluations=4 * population)
    with suppress(SystemExit), sources.fresh(code) as search:
        problem = task.problem(budget, 0)
        try:
            solve(search, problem, np.random.default_rng(0), **variant.params)
        except Exception as error:  # any other fault is for the runs to report
            if isinstance(error, AttributeError) and error.obj is problem and error.name in _CLUSTERING_ONLY:
                raise _needs_points(variant.label, task) from None
