"""Tuning one algorithm with Optuna's TPE sampler. Trials come one after another, and their runs in parallel.

The sampler is seeded and every run is stored, so doing it again asks the same trials and finds them made.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console

from metabench.core.errors import InputError
from metabench.experiment import store
from metabench.experiment.config import ConfigFile
from metabench.experiment.dispatch import Dispatch
from metabench.experiment.params import defaults, spelled
from metabench.experiment.plan import Plan, cells_of
from metabench.experiment.runner import run_missing
from metabench.experiment.variants import Variant, check_setting, is_population

Settings = dict[str, Any]


class Tried(NamedTuple):
    settings: Settings
    score: float
    """Against the first trial that succeeded, from -1 to 1; lower is better. NaN if it failed."""
    failure: str = ""


def _is_range(values: list[Any]) -> bool:
    return len(values) == 2 and all(type(value) in (int, float) for value in values)


def ranges_of(variant: Variant, plan: Plan, file: ConfigFile) -> dict[str, list[Any]]:
    """Two numbers are the ends of a range. Anything else is a list of choices."""
    ranges = {}
    for written, values in variant.entry.tune.items():
        with file.at(*variant.place, "tune", written):
            sized = is_population(variant.search, written)
            name = "population" if sized else spelled(variant.search, written)
            checked = ranges[name] = [check_setting(variant.search, name, value) for value in values]
            if len(checked) < 2 or (_is_range(checked) and checked[0] >= checked[1]):
                raise InputError("give a range as [lowest, highest], or list the choices.")
            if sized and plan.config.iterations:
                raise InputError(
                    "under a budget in iterations a larger population gets more evaluations, and would win "
                    "for that alone. Give the budget in evaluations."
                )
        for value in checked if sized else []:
            cells_of(plan, [with_settings(variant, {name: value})], file)  # refuses one that is too small
    return ranges


def with_settings(variant: Variant, settings: Settings) -> Variant:
    params, population = variant.params | settings, variant.population
    if "population" in settings and is_population(variant.search, "population"):
        population = params.pop("population")
    return replace(variant, params=params, population=population)


def _distribution(values: list[Any]) -> Any:
    from optuna import distributions

    if not _is_range(values):
        return distributions.CategoricalDistribution(range(len(values)))
    low, high = values
    whole = isinstance(low, int) and isinstance(high, int)
    kind: Callable[..., Any] = distributions.IntDistribution if whole else distributions.FloatDistribution
    return kind(low, high, log=low > 0 and high >= 100 * low)


def _untuned(variant: Variant, plan: Plan, ranges: dict[str, list[Any]]) -> Settings:
    """The values that the algorithm has without tuning, where the ranges hold them, as Optuna takes them."""
    population = variant.population_on(next(iter(plan.tasks)), plan.config.population)
    usual = {"population": population} | defaults(variant.search) | variant.params
    found: Settings = {}
    for name, values in ranges.items():
        value = usual.get(name)
        if not _is_range(values) and value in values:
            found[name] = values.index(value)
        elif _is_range(values) and isinstance(value, int | float) and values[0] <= value <= values[1]:
            found[name] = value
    return found


def _means(
    plan: Plan, variant: Variant, file: ConfigFile, folder: Path, dispatch: Dispatch
) -> np.ndarray | str:
    """The mean value on each task, or why there is none."""
    try:
        trial = replace(plan, cells=cells_of(plan, [variant], file))
    except InputError as error:
        return str(error)
    for failure in run_missing(trial, folder, dispatch, Console(quiet=True)).failures.values():
        return failure.detail or failure.reason
    numbers = range(1, plan.config.runs + 1)
    runs = [[store.read(folder, cell.key, number) for number in numbers] for cell in trial.cells]
    return np.array([np.mean([run.row["value"] for run in cell if run]) for cell in runs])


def score(means: np.ndarray, reference: np.ndarray) -> float:
    """Each task weighs the same, whatever its units."""
    scale = abs(means) + abs(reference)
    return float(np.mean((means - reference) / np.where(scale > 0, scale, 1)))


def trials_of(
    plan: Plan, variant: Variant, file: ConfigFile, trials: int, folder: Path, dispatch: Dispatch
) -> Iterator[Tried]:
    """The first trial is the untuned algorithm."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    ranges = ranges_of(variant, plan, file)
    space = {name: _distribution(values) for name, values in ranges.items()}
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=plan.config.seed % 2**32))
    study.enqueue_trial(_untuned(variant, plan, ranges))
    reference = None
    for number in range(1, trials + 1):
        trial = study.ask(space)
        settings = {
            name: value if _is_range(ranges[name]) else ranges[name][value]
            for name, value in trial.params.items()
        }
        means = _means(plan, with_settings(variant, settings), file, folder / f"trial-{number}", dispatch)
        if isinstance(means, str):
            study.tell(trial, 1.0)  # the worst score, so that the sampler keeps away
            yield Tried(settings, np.nan, means)
            continue
        reference = means if reference is None else reference
        study.tell(trial, score(means, reference))
        yield Tried(settings, score(means, reference))
