"""Refusing an algorithm that does not suit a task or a budget, before any run."""

from contextlib import suppress
from typing import Any

import numpy as np

from metabench.algorithms.traits import owns_loop, traits_of
from metabench.clustering.problem import ClusteringProblem
from metabench.core.errors import Advice, InputError
from metabench.experiment import sources
from metabench.experiment.variants import Variant
from metabench.problem import Budget, Problem, Search, solve
from metabench.records.tasks import TaskInfo
from metabench.task import Task

MOST_GENES = 20_000_000
"""The limit on the population size times the dimension."""
_CLUSTERING_ONLY = {name for name in {*dir(ClusteringProblem)} - {*dir(Problem)} if name[0] != "_"}


def _needs_points(label: str, info: TaskInfo) -> InputError:
    """Return the error for a clustering algorithm that is given a problem without data points."""
    return InputError(
        f"{label} needs the points of a dataset, and {info.dataset} is a {info.kind}. "
        f"Run it in a config without {info.kind}s."
    )


def _check_problem(label: str, search: Search, info: TaskInfo, own_objective: bool) -> None:
    """Refuse an algorithm that does not suit the task's kind, its k or its objective."""
    traits = traits_of(search)
    if traits.k and info.k is None:
        raise _needs_points(label, info)
    if traits.k == "fixed" and info.k == "auto":
        raise InputError(
            f"{label} needs a fixed k, not `k: auto`. Set k to a number, or remove this algorithm."
        )
    if traits.k == "auto" and info.k != "auto":
        raise InputError(
            f"{label} chooses the number of clusters itself. Set `k: auto` and a k_max, or remove this "
            "algorithm."
        )
    # A user's objective may borrow the name of one for which a built-in algorithm is made.
    borrows_name = own_objective and getattr(search, "__module__", "").startswith("metabench.")
    if traits.objectives and (info.objective not in traits.objectives or borrows_name):
        suitable = f"{'the built-in ' if borrows_name else ''}{', '.join(traits.objectives)}"
        raise InputError(
            f"{label} cannot optimise the objective {info.objective}, only {suitable}. Choose another "
            "objective, or remove this algorithm."
        )


def _check_budget(label: str, search: Search, dimension: int, budget: Budget) -> None:
    """Refuse a population, dimension or kind of budget that the algorithm cannot work with."""
    traits, population = traits_of(search), budget.population
    if population < traits.min_population:
        raise InputError(
            f"{label} needs a population of at least {traits.min_population}, not {population}. Raise "
            "its `population`."
        )
    if traits.max_dimension and dimension > traits.max_dimension:
        raise InputError(
            f"{label} can search at most {traits.max_dimension:,} variables, and this problem has "
            f"{dimension:,} (for a dataset, k times its features). Remove the algorithm or the problem."
        )
    if population * dimension > MOST_GENES:
        raise InputError(
            f"A population of {population:,} solutions with {dimension:,} variables each is past the "
            f"limit of {MOST_GENES:,} numbers. Use a smaller population, or a problem with fewer variables."
        )
    if budget.iterations and owns_loop(search):
        raise InputError(
            f"The code of {label} has no `yield` to mark the end of an iteration, so its budget cannot "
            "be given in iterations.",
            Advice("Give a budget such as {}.", "evaluations", 50_000),
            "If it returns another generator, write `yield from` in place of `return`.",
        )


def _check_library(label: str, search: Any, population: int, params: dict[str, Any]) -> None:
    """A library's optimiser must accept the settings, and pass our short test of optimisers."""
    from metabench.experiment import screening  # SciPy's statistics are slow to import

    try:
        search.validate(population, params)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{label} refuses these settings, so change its population or `params`. Its library says: {error}"
        ) from None
    if reason := screening.library_refusal(*search.library):
        raise InputError(reason)


def check_suits(
    label: str, search: Search, params: dict[str, Any], task: Task, budget: Budget, *, own_objective: bool
) -> None:
    """Refuse an algorithm that does not suit the encoding, the objective, the sizes or the budget."""
    _check_problem(label, search, task.info, own_objective)
    _check_budget(label, search, task.size.dimension, budget)
    if hasattr(search, "library"):
        _check_library(label, search, budget.population, params)


def check_needs_no_points(variant: Variant, task: Task, population: int) -> None:
    """Refuse a plug-in that uses the points of a dataset on a task that has none.

    It need not declare that it uses them. If its code names them, a short run shows whether it does.
    """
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
                raise _needs_points(variant.label, task.info) from None
