"""MATLAB code of the form `MYALG(N, MaxIter, lb, ub, dim, fobj)` as an algorithm, run by Octave.

The code owns its loop, and we see only its calls of `fobj`; what it returns is not used. Two short calls on a
toy function measure how many evaluations it makes at the start and in each iteration. That gives the MaxIter
that fits a budget in evaluations, and the places in the curve at which iterations end.
"""

import inspect
import itertools
import keyword
import math
import re
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from metabench.algorithms.adapters import matlab_code, octave_process
from metabench.algorithms.adapters.matlab_code import MatlabCode
from metabench.core.errors import RunError
from metabench.problem import Problem, Search

_PROBES = (10, 30)  # iterations
_MARGIN = 1.04  # on MaxIter, where the cost of an iteration varies, so that the budget is rarely left unspent


class _Call(NamedTuple):
    """All of a call but its budget."""

    files: tuple[tuple[str, bytes], ...]
    statement: str
    """With `{budget}`, `{lower}` and `{upper}` still to fill in."""
    lower: tuple[float, ...]
    upper: tuple[float, ...]

    def start(self, budget: int, rng: np.random.Generator) -> octave_process.Requests:
        filled = self.statement.format(budget=budget, lower=_literal(self.lower), upper=_literal(self.upper))
        return octave_process.running().call(dict(self.files), filled, rng)


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return f"char({_literal(list(value.encode()))})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return "[]" if value is None else repr(float(value))


def _toy_evaluations(call: _Call, budget: int, lower: np.ndarray, upper: np.ndarray, most: int) -> int:
    octave, rng, count = octave_process.running(), np.random.default_rng(0), 0
    optimum, span = rng.uniform(lower, upper), np.where(upper > lower, upper - lower, 1)

    def toy(rows: np.ndarray) -> np.ndarray:
        nonlocal count
        count += len(rows)
        return 1 + np.square((rows - optimum) / span).sum(axis=1)

    with closing(call.start(budget, rng)) as requests, np.errstate(all="ignore"):
        for kind, x in itertools.islice(requests, most):
            if kind == octave_process.SAMPLE:
                octave.answer(rng.uniform(lower, upper, (int(x.item()), len(lower))))
            else:
                octave.answer_costs(x, len(lower), toy)
    return count


@lru_cache(maxsize=64)
def _measure(call: _Call, population: int, unit: int) -> tuple[_Call, float, float]:
    """The call in a form that works, the evaluations before its first iteration, and those of each.

    `unit` is one iteration as its argument counts it. Code that takes only one number for each bound gets
    that, where the bounds allow it. If no form works, the run itself will show the error.
    """
    lower, upper = np.array(call.lower), np.array(call.upper)
    forms = [call]
    if np.ptp(lower) == np.ptp(upper) == 0:
        forms.append(call._replace(lower=call.lower[:1], upper=call.upper[:1]))
    most = 2 * _PROBES[1] * population * (population + len(lower))
    for form in forms:
        try:
            short, long = (_toy_evaluations(form, unit * count, lower, upper, most) for count in _PROBES)
        except RunError:
            continue
        each = (long - short) / (_PROBES[1] - _PROBES[0])
        if each <= 0 or unit > 1:
            return form, 0, population
        if each % 1:  # the cost varies, and the mean of all iterations is the better guess
            return form, 0, (short + long) / sum(_PROBES)
        return form, short - _PROBES[0] * each, each
    return call, 0, population


def _prepare(code: MatlabCode, problem: Problem, params: dict[str, Any]) -> _Call:
    function, files = matlab_code.for_octave(code, our_start=problem.start != "uniform")
    ours = {"population": problem.population, "dimension": len(problem.lower), "cost": "@metabench_cost"}
    given = [
        str(ours.get(role, f"{{{role}}}")) if role else _literal(params.get(name))
        for name, role in matlab_code.arguments(code).items()
    ]
    while given[-1] == "[]":  # so that `nargin` tells the code to use its own default
        given.pop()
    bounds = tuple(problem.lower.tolist()), tuple(problem.upper.tolist())
    return _Call(tuple(files.items()), f"{function}({', '.join(given)});", *bounds)


def _run(
    call: _Call, budget: int, first: float, each: float, problem: Problem, rng: np.random.Generator
) -> Iterator[None]:
    """The last of a budget's iterations ends only when the function returns."""
    octave, last = octave_process.running(), problem.max_iterations or math.inf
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


def adapt(code: MatlabCode) -> Search:
    """The function as an algorithm. Its arguments beyond the usual six are its parameters."""
    octave_process.program()
    roles = matlab_code.arguments(code)
    in_evaluations = any(matlab_code.counts_evaluations(name) for name in roles if roles[name] == "budget")

    def search(problem: Problem, rng: np.random.Generator, /, **params: Any) -> Iterator[None]:
        unit = problem.population if in_evaluations else 1
        call, first, each = _measure(_prepare(code, problem, params), problem.population, unit)
        if problem.max_evaluations is None:
            budget = unit * (problem.max_iterations or 1)
        elif in_evaluations:
            budget = problem.max_evaluations
        else:
            margin = _MARGIN if each % 1 else 1
            budget = max(2, math.ceil(margin * (problem.max_evaluations - first) / each))
        yield from _run(call, budget, first, each, problem, rng)

    ours = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ("_problem", "_rng")]
    default = None if re.search(r"\b(nargin|exist)\b", code.text()) else inspect.Parameter.empty
    theirs = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, role in roles.items()
        if role is None and name.isidentifier() and not keyword.iskeyword(name)
    ]
    search.__signature__ = inspect.Signature(ours + theirs)  # type: ignore[attr-defined]
    search.__doc__ = f"The MATLAB code in {code.main}, run by Octave."
    return search
