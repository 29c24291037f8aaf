"""Any optimiser of clypto, the fork of mealpy, under our objective, seed and budget.

We do not vouch for them. They own their loop, so the budget is in evaluations. Their schedules are in epochs,
which cost from one evaluation to several populations. Unless the parameter `epoch` is set, a few epochs on a
toy function measure that cost, so that the schedule ends about when the budget does.
"""

import inspect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from metabench.algorithms.traits import suits
from metabench.core.errors import InputError, unknown
from metabench.problem import Problem, Search

_MOST_EPOCHS = 100_000  # clypto refuses more
_TRIAL_EPOCHS, _PROBED = 1_000, 5


def adapt(name: str) -> Search:
    """The optimiser as an algorithm, whose parameters are those of its constructor."""
    try:
        import clypto
    except ImportError:
        raise InputError(
            "clypto is not installed. In metabench's folder, run: pip install '.[clypto]'"
        ) from None
    optimisers = clypto.get_all_optimizers(verbose=False)
    found = next((kind for known, kind in optimisers.items() if known.lower() == name.lower()), None)
    if found is None:
        raise InputError(unknown("clypto optimiser", name, optimisers))

    def solve(
        problem: Problem, cost: Callable[[np.ndarray], float], params: dict[str, Any], **options: Any
    ) -> None:
        box = clypto.FloatVar(lb=problem.lower.copy(), ub=problem.upper.copy())
        # An object, not a dictionary: from a dictionary clypto draws its first population unseeded.
        task = clypto.Problem(obj_func=cost, bounds=box, minmax="min")
        with np.errstate(all="ignore"):
            found(pop_size=problem.population, **params).solve(task, **options)

    def epochs(problem: Problem, params: dict[str, Any]) -> int:
        calls = itertools.count(-problem.population)

        def toy(x: np.ndarray) -> float:
            next(calls)
            return float(np.square(x - problem.lower).sum())

        solve(problem, toy, {**params, "epoch": _TRIAL_EPOCHS}, seed=0, termination={"max_epoch": _PROBED})
        each = max(next(calls) / _PROBED, 1)
        return min(_MOST_EPOCHS, math.ceil((problem.max_evaluations or 1) / each))

    @suits(min_population=5)
    def search(
        problem: Problem, rng: np.random.Generator, *, epoch: int | None = None, **params: Any
    ) -> None:
        params["epoch"] = epoch or epochs(problem, params)
        solve(
            problem, lambda x: problem.evaluate(np.asarray(x)[None])[0], params, seed=int(rng.integers(2**31))
        )

    def validate(population: int, params: dict[str, Any]) -> None:
        found(pop_size=population, **{"epoch": _TRIAL_EPOCHS, **params})

    ours = list(inspect.signature(search).parameters.values())[:3]
    theirs = [
        parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=Any)
        for parameter in inspect.signature(found.__init__).parameters.values()
        if parameter.default is not parameter.empty and parameter.name not in ("epoch", "pop_size")
    ]
    search.__signature__ = inspect.Signature(ours + theirs)  # type: ignore[attr-defined]
    search.validate = validate  # type: ignore[attr-defined]
    return search
