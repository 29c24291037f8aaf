"""A config's datasets, objectives and functions as tasks. A user's own function is tried before any run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metabench.clustering.objectives import OBJECTIVES, Objective
from metabench.clustering.task import ClusteringTask, check_k
from metabench.clustering.user_objective import from_function
from metabench.core.errors import Advice, InputError
from metabench.core.user_functions import frozen
from metabench.data.dataset import Dataset
from metabench.experiment import sources
from metabench.experiment.cells import params_digest
from metabench.experiment.config import Config, ConfigFile
from metabench.experiment.entries import DatasetEntry, FunctionEntry, ObjectiveEntry
from metabench.experiment.params import Given, changed, check_params
from metabench.experiment.sources.code import Code, digest_of
from metabench.experiment.sources.user_modules import isolated, seeded
from metabench.experiment.tracebacks import users_traceback
from metabench.functions.suites import suite_tasks
from metabench.functions.task import OBJECTIVE, FunctionTask, bind_users
from metabench.tables.yamlfile import Place


class UsersFunction(NamedTuple):
    code: Code
    function: Callable[..., Any]
    params: dict[str, Any]
    digest: str


def users_function(
    entry: ObjectiveEntry | FunctionEntry, given: Given, file: ConfigFile, place: Place
) -> UsersFunction:
    with file.at(*place):
        if not callable(entry.name) and ":" not in str(entry.name):
            raise InputError(f"write your own function as FILE.py:FUNCTION, not {entry.name}.")
        code = sources.find(entry.name, file.base)
        with sources.fresh(code) as function:
            pass
    params = changed(function, check_params(function, entry.params, file, place, given), given)
    digest = digest_of(code.digest, params_digest(params))
    return UsersFunction(code, function, params, digest)


@contextmanager
def _trying(what: str) -> Iterator[None]:
    try:
        with isolated(), seeded(0):
            yield
    except (Exception, SystemExit) as error:
        raise InputError(f"{what} failed when it was tried.\n{users_traceback(error)}") from None


def objective_of(entry: ObjectiveEntry, file: ConfigFile, place: Place) -> tuple[Objective, Code | None]:
    if entry.built_in:
        return OBJECTIVES[entry.name], None
    code, function, params, digest = users_function(entry, ("points", "centres"), file, place)
    name = entry.label or code.label
    if name == OBJECTIVE:
        raise file.error(place, f"'{OBJECTIVE}' is kept for benchmark functions. Give it another `label`.")
    title = (function.__doc__ or "").strip().partition("\n")[0].removesuffix(".") or "user's own objective"
    return from_function(name, title, partial(sources.load, code), params, digest), code


def clustering_task(
    config: Config, entry: DatasetEntry, dataset: Dataset, objective: Objective
) -> ClusteringTask:
    k, name = entry.k or config.k, dataset.name
    if objective.needs_labels and dataset.labels is None:
        raise InputError(
            f"the objective {objective.name} compares clusters with the true labels, and {name} has none.",
            Advice("Name them, as with {}, or choose another objective.", "label_column", "last"),
        )
    if k == "auto":
        slots = entry.k_max or config.k_max
        if slots is None:
            raise InputError(
                "`k: auto` needs the most clusters to try.", Advice("Set {} or so.", "k_max", 10)
            )
    else:
        slots = dataset.classes if k == "classes" else int(k)
        if slots is None:
            raise InputError(
                f"{name} has no labels to count classes from.",
                Advice("Set {} or so,", "k", 3),
                Advice("or name the labels, as with {}.", "label_column", "last"),
            )
        if entry.k_max:
            raise InputError("k_max goes with `k: auto`.")
    if slots < objective.least_k:
        raise InputError(f"{objective.name} needs at least two clusters, but k is {slots}.")
    check_k(dataset.points, slots, name, "k_max" if k == "auto" else "k")
    test_value = None
    if objective.call:
        points = frozen(dataset.points)
        centres = np.random.default_rng(0).uniform(
            points.min(axis=0), points.max(axis=0), (slots, points.shape[1])
        )
        with _trying(f"the objective {objective.name}"):
            test_value, _ = objective.call(points, centres)
    return ClusteringTask(dataset, objective, slots, k == "auto", config.start, test_value)


def _bounds(entry: FunctionEntry, dimension: int) -> np.ndarray:
    if not {len(entry.lower), len(entry.upper)} <= {1, dimension}:
        raise InputError(
            f"lower has {len(entry.lower)} numbers and upper has {len(entry.upper)}. "
            f"Each needs {dimension}, or one for all dimensions."
        )
    bounds = np.array([np.broadcast_to(bound, dimension) for bound in (entry.lower, entry.upper)], float)
    if (wrong := np.flatnonzero(bounds[0] > bounds[1])).size:
        raise InputError(f"lower is above upper in dimension {wrong[0] + 1}.")
    return bounds


def function_tasks(
    entry: FunctionEntry, file: ConfigFile, place: Place
) -> tuple[list[FunctionTask], Code | None]:
    if entry.suite:
        with file.at(*place):
            return suite_tasks(entry.suite, entry.dimension, entry.only), None
    code, _, params, digest = users_function(entry, ("x",), file, place)
    bind, label = partial(bind_users, partial(sources.load, code), params), entry.label or code.label
    tasks = []
    with file.at(*place):
        for dimension in dict.fromkeys(entry.dimension or [max(len(entry.lower), len(entry.upper))]):
            name = f"{label}_d{dimension}" if len(entry.dimension) > 1 else label
            bounds = _bounds(entry, dimension)
            with _trying(f"the function {label}"):
                rng = np.random.default_rng(0)
                (value,) = bind(rng)(rng.uniform(bounds[0], bounds[1], (1, dimension)))
            group = entry.group or "user"
            tasks.append(
                FunctionTask(name, group, bounds, bind, entry.optimum, code_digest=digest, test_value=value)
            )
    return tasks, code


def entry_for(task: FunctionTask, entry: FunctionEntry) -> FunctionEntry:
    """An entry that gives this one of `entry`'s tasks alone."""
    if task.suite:
        return FunctionEntry(
            suite=task.suite, dimension=[int(task.group.rpartition("_d")[2])], only=[task.number or 0]
        )
    return entry.model_copy(update={"label": task.name, "dimension": [task.size.dimension]})
