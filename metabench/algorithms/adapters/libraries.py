"""Run any optimiser of mealpy, or of its compiled fork clypto, with our objective, seed and budget.

The library's own loop runs, and an epoch is an iteration. Its schedules are in epochs, which cost from one
evaluation to many populations. So under a budget in evaluations, unless the parameter `epoch` is set, a short
run on a toy function measures that cost, and the schedule ends about when the budget does.
"""

import importlib
import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from metabench.algorithms.adapters.stepwise import stepwise
from metabench.algorithms.traits import suits
from metabench.core.errors import InputError, needs_extra, unknown_algorithm
from metabench.problem import Problem, Search

LIBRARIES = ("clypto", "mealpy")
"""The prefixes in LIBRARY:NAME, which are also the names of the distributions and of our extras."""

_USUAL_EPOCHS, _MOST_EPOCHS = 1_000, 100_000  # constructors refuse more, and some refuse a few
_PROBED_EPOCHS = 10

_NEVER_MOVES = "its whales never move, and it loses to random search. Use the built-in `woa`."
_NEVER_SHRINKS = "its population never shrinks, which is what the L stands for. The built-in `lshade` does."
_MISNAMED = {
    ("clypto", "OriginalWOA"): _NEVER_MOVES,
    ("clypto", "L_SHADE"): _NEVER_SHRINKS,
    ("mealpy", "L_SHADE"): _NEVER_SHRINKS,
}
"""These faults were seen in clypto 2026b0 and mealpy 3.0.2. A test fails if a library repairs one."""


def _find(library: str, name: str) -> tuple[ModuleType, type]:
    """Return the library's module and its optimiser class of this name, in any letter case."""
    try:
        module = importlib.import_module(library)
    except ImportError:
        raise InputError(needs_extra(f"{library}:{name}", library, library)) from None
    optimisers = module.get_all_optimizers(verbose=False)
    for known, kind in optimisers.items():
        if known.lower() == name.lower():
            return module, kind
    raise InputError(unknown_algorithm(name, optimisers))


def misnamed(library: str, name: str) -> str | None:
    """Return why an optimiser is known not to be the algorithm that its name says, or else None."""
    return _MISNAMED.get((library, _find(library, name)[1].__name__))


def _solve(
    module: ModuleType,
    optimiser: Any,
    problem: Problem,
    cost: Callable[[np.ndarray], float],
    rng: np.random.Generator,
    after_epoch: Callable[[], None] = lambda: None,
) -> None:
    """Run the library's optimiser on `cost` within the problem's bounds, calling `after_epoch` each epoch."""
    # An object, not a dictionary: from a dictionary clypto draws its random solutions unseeded.
    box = module.FloatVar(lb=problem.lower.copy(), ub=problem.upper.copy())
    task = module.Problem(obj_func=cost, bounds=box, minmax="min", log_to=None)
    first, draw, evolve = (
        list(problem.sample(rng, problem.population)),
        task.generate_solution,
        optimiser.evolve,
    )

    def generate_solution(*arguments: Any, **options: Any) -> np.ndarray:
        """Return our first population one solution at a time, and the library's own draws after that."""
        return first.pop() if first else draw(*arguments, **options)

    def one_epoch(epoch: int) -> None:
        evolve(epoch)
        after_epoch()

    task.generate_solution, optimiser.evolve = generate_solution, one_epoch
    with np.errstate(all="ignore"):
        optimiser.solve(task, seed=int(rng.integers(2**31)))


def adapt(library: str, name: str) -> Search:
    """Return a library's optimiser as an algorithm, whose parameters are those of its constructor."""
    module, kind = _find(library, name)

    def build(population: int, epochs: int, params: dict[str, Any]) -> Any:
        optimiser = kind(pop_size=population, epoch=min(epochs, _MOST_EPOCHS), **params)
        optimiser.epoch = epochs
        return optimiser

    def epochs_within(problem: Problem, evaluations: int, params: dict[str, Any]) -> int:
        """Estimate how many epochs fit in the evaluations, from a short run on a toy function."""
        calls = itertools.count(-problem.population)

        def toy(x: np.ndarray) -> float:
            next(calls)
            return float(np.square(x - (problem.lower + 2 * problem.upper) / 3).sum())

        probe = build(problem.population, _USUAL_EPOCHS, params)
        probe.epoch = _PROBED_EPOCHS
        _solve(module, probe, problem, toy, np.random.default_rng(0))
        return max(1, math.ceil((evaluations - problem.population) / max(next(calls) / _PROBED_EPOCHS, 1)))

    @suits(min_population=5)
    def search(
        problem: Problem, rng: np.random.Generator, *, epoch: int | None = None, **params: Any
    ) -> Iterator[None]:
        def cost(x: np.ndarray) -> float:
            return problem.evaluate(np.asarray(x)[None])[0]

        epochs = (
            epoch or problem.max_iterations or epochs_within(problem, problem.max_evaluations or 1, params)
        )
        optimiser = build(problem.population, epochs, params)
        yield from stepwise(lambda pause: _solve(module, optimiser, problem, cost, rng, pause))

    def validate(population: int, params: dict[str, Any]) -> None:
        """Check the parameters by constructing the optimiser."""
        kind(pop_size=population, **{**params, "epoch": params.get("epoch") or _USUAL_EPOCHS})

    ours = list(inspect.signature(search).parameters.values())[:3]
    theirs = [
        parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=Any)
        for parameter in inspect.signature(kind.__init__).parameters.values()  # type: ignore[misc]
        if parameter.default is not parameter.empty and parameter.name not in ("epoch", "pop_size")
    ]
    search.__signature__ = inspect.Signature(ours + theirs)  # type: ignore[attr-defined]
    search.validate = validate  # type: ignore[attr-defined]
    return search
