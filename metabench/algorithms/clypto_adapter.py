"""Any optimiser of clypto, the fork of mealpy, under our objective, seed and budget.

We do not vouch for them. They own their loop, so the budget is in evaluations. Their schedules are told
`evaluations / population` epochs; one that scores more than a population an epoch is stopped before its
schedule ends, unless the parameter `epoch` says fewer.
"""

import inspect
from typing import Any

import numpy as np

from metabench.algorithms.traits import suits
from metabench.errors import InputError, unknown
from metabench.problem import Problem, Search

_MOST_EPOCHS = 100_000  # clypto refuses more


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

    @suits(min_population=5)
    def search(
        problem: Problem, rng: np.random.Generator, *, epoch: int | None = None, **params: Any
    ) -> None:
        epoch = epoch or min(_MOST_EPOCHS, -(-(problem.max_evaluations or 1) // problem.population))
        task = {
            "obj_func": lambda x: problem.evaluate(np.asarray(x)[None])[0],
            "bounds": clypto.FloatVar(lb=problem.lower.copy(), ub=problem.upper.copy()),
            "minmax": "min",
        }
        with np.errstate(all="ignore"):
            optimiser = found(epoch=epoch, pop_size=problem.population, **params)
            optimiser.solve(task, seed=int(rng.integers(2**31)))

    ours = list(inspect.signature(search).parameters.values())[:3]
    theirs = [
        parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=Any)
        for parameter in inspect.signature(found.__init__).parameters.values()
        if parameter.default is not parameter.empty and parameter.name not in ("epoch", "pop_size")
    ]
    search.__signature__ = inspect.Signature(ours + theirs)  # type: ignore[attr-defined]
    search.validate = lambda size, params: found(pop_size=size, **{"epoch": 1000, **params})  # type: ignore[attr-defined]
    return search
