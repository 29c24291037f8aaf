"""Run MATLAB code of the form `MYALG(N, MaxIter, lb, ub, dim, fobj)` as an algorithm, through Octave.

The code runs its own loop, and we see only its calls of `fobj`; what it returns is not used. `octave_probe`
measures how many evaluations an iteration takes. That gives the MaxIter that fits a budget in evaluations,
and the points on the convergence curve at which iterations end.
"""

import inspect
import keyword
import math
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from metabench.algorithms.adapters import matlab_code, octave_process
from metabench.algorithms.adapters.matlab_code import MatlabCode
from metabench.algorithms.adapters.octave_probe import Call, Pace, literal, measure
from metabench.core.errors import RunError
from metabench.problem import Problem, Search

_MARGIN = 1.04  # on MaxIter, where the cost of an iteration varies, so that the budget is rarely left unspent


def _prepare(code: MatlabCode, problem: Problem, params: dict[str, Any]) -> Call:
    """Build the call of the user's function for this problem and these parameters."""
    function, files = matlab_code.for_octave(code, our_start=problem.start != "uniform")
    ours = {"population": problem.population, "dimension": len(problem.lower), "cost": "@metabench_cost"}
    roles = matlab_code.arguments(code)
    params = {name: 1 for name in roles if matlab_code.counts_runs(name)} | params
    given = [
        str(ours.get(role, f"{{{role}}}")) if role else literal(params.get(name))
        for name, role in roles.items()
    ]
    while given[-1] == "[]":  # so that `nargin` tells the code to use its own default
        given.pop()
    bounds = tuple(problem.lower.tolist()), tuple(problem.upper.tolist())
    statement = f"{function}({', '.join(given)});"
    main = f"{function}.m"
    return Call(tuple(files.items()), main, tuple(roles.items()), statement, *bounds, problem.population)


def _run(call: Call, budget: int, pace: Pace, problem: Problem, rng: np.random.Generator) -> Iterator[None]:
    """Run the call, answer its requests from the problem, and yield at the estimated end of each iteration.

    Under a budget in iterations, the last iteration ends only when the function returns.
    """
    octave, last = octave_process.running(), problem.max_iterations or math.inf
    first, each, _ = pace
    start_kept = problem.start == "uniform"
    with closing(call.start(budget, rng)) as requests:
        for kind, x in requests:
            if kind == octave_process.SAMPLE:
                octave.answer(problem.sample(rng, int(x.item())))
                start_kept = True
                continue
            if not start_kept:
                raise RunError(
                    f"`start: {problem.start}` cannot apply, because this code does not take its first "
                    "population from initialization(N, dim, ub, lb)"
                )
            octave.answer_costs(x, len(problem.lower), problem.evaluate)
            while problem.iterations + 1 <= min((problem.evaluations - first) / each, last - 1):
                yield
    if 2 * problem.evaluations >= first + last * each:  # and not if it gave up early
        while problem.iterations < last:
            yield


def _budget_argument(pace: Pace, problem: Problem) -> int:
    """Return the MaxIter or MaxFEs with which the code spends the problem's budget."""
    if problem.max_evaluations is None:
        iterations = problem.max_iterations or 1
        return iterations * problem.population if pace.counts_evaluations else iterations
    if pace.counts_evaluations:
        return problem.max_evaluations
    margin = _MARGIN if pace.each % 1 else 1
    return max(2, math.ceil(margin * (problem.max_evaluations - pace.first) / pace.each))


def adapt(code: MatlabCode) -> Search:
    """Return MATLAB code as an algorithm, whose parameters are the arguments beyond the usual six."""
    octave_process.program()
    roles = matlab_code.arguments(code)

    def prepare(problem: Problem, params: dict[str, Any]) -> tuple[Call, Pace]:
        return measure(_prepare(code, problem, params))

    def search(problem: Problem, rng: np.random.Generator, /, **params: Any) -> Iterator[None]:
        call, pace = prepare(problem, params)
        yield from _run(call, _budget_argument(pace, problem), pace, problem, rng)

    ours = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ("_problem", "_rng")]
    default = None if re.search(r"\b(nargin|exist)\b", code.text()) else inspect.Parameter.empty
    theirs = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=1 if matlab_code.counts_runs(name) else default
        )
        for name, role in roles.items()
        if role is None and name.isidentifier() and not keyword.iskeyword(name)
    ]
    search.__signature__ = inspect.Signature(ours + theirs)  # type: ignore[attr-defined]
    search.prepare = prepare  # type: ignore[attr-defined]
    search.__doc__ = f"The MATLAB code in {code.main}, run by Octave."
    return search
