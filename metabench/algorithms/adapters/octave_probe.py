"""Find out how MATLAB code spends its budget, from short calls on a toy function.

The calls find the form of the bounds that it accepts, a loop over its own independent runs, whether its
budget counts iterations or evaluations, and how many evaluations an iteration takes.
"""

import itertools
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from metabench.algorithms.adapters import matlab_code, octave_process
from metabench.core.errors import RunError

_SHORT, _LONG = 10, 30  # iterations


class Call(NamedTuple):
    """A call of the user's function, apart from its budget."""

    files: tuple[tuple[str, bytes], ...]
    main: str
    """The name of the file that holds the function."""
    roles: tuple[tuple[str, str | None], ...]
    statement: str
    """The Octave statement, with `{budget}`, `{lower}` and `{upper}` still to be filled in."""
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    population: int
    scalar_bounds: bool = False

    @property
    def names_evaluations(self) -> bool:
        """Return whether the budget argument is named like a number of evaluations, such as `MaxFEs`."""
        return any(matlab_code.counts_evaluations(name) for name, role in self.roles if role == "budget")

    def start(self, budget: int, rng: np.random.Generator) -> octave_process.Requests:
        """Start the call in Octave, and return its requests for costs and samples."""
        size = 1 if self.scalar_bounds else len(self.lower)
        lower, upper = literal(self.lower[:size]), literal(self.upper[:size])
        filled = self.statement.format(budget=budget, lower=lower, upper=upper)
        return octave_process.running().call(dict(self.files), filled, rng)

    def with_main(self, content: bytes) -> "Call":
        """Return the same call with other code in the main file."""
        return self._replace(files=tuple((dict(self.files) | {self.main: content}).items()))


class Pace(NamedTuple):
    """The rate at which a call spends evaluations."""

    first: float
    """The number of evaluations before the first iteration."""
    each: float
    """The number of evaluations in each iteration."""
    counts_evaluations: bool = False
    """Whether the budget argument is a number of evaluations."""


def literal(value: Any) -> str:
    """Write a number, a text or a list as an Octave expression."""
    if isinstance(value, str):
        return f"char({literal(list(value.encode()))})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return "[]" if value is None else repr(float(value))


def _evaluated(call: Call, budget: int) -> list[int]:
    """Make the call on a toy function, and return a hash of each solution that it evaluates."""
    octave, rng = octave_process.running(), np.random.default_rng(0)
    lower, upper = np.array(call.lower), np.array(call.upper)
    optimum, span = rng.uniform(lower, upper), np.where(upper > lower, upper - lower, 1)
    most_requests = 2 * _LONG * call.population * (call.population + len(lower))
    solutions: list[int] = []

    def toy(rows: np.ndarray) -> np.ndarray:
        solutions.extend(hash(row.tobytes()) for row in rows)
        return 1 + np.square((rows - optimum) / span).sum(axis=1)

    with closing(call.start(budget, rng)) as requests, np.errstate(all="ignore"):
        sampled_from = rng.bit_generator.state
        for kind, x in itertools.islice(requests, most_requests):
            if kind == octave_process.SAMPLE:
                rng.bit_generator.state = sampled_from  # so that two fresh starts look alike
                octave.answer(rng.uniform(lower, upper, (int(x.item()), len(lower))))
            else:
                octave.answer_costs(x, len(lower), toy)
    return solutions


def _pace(call: Call) -> Pace:
    """Measure the pace. Code that makes one evaluation for each unit of its budget counts evaluations."""
    population = call.population
    short, long = (len(_evaluated(call, budget)) for budget in (_SHORT, _LONG))
    each = (long - short) / (_LONG - _SHORT)
    if each < max(population / 2, 2) and population > 1:
        if call.names_evaluations:
            return Pace(0, population, counts_evaluations=True)
        fewer, more = (len(_evaluated(call, population * budget)) for budget in (_SHORT, _LONG))
        if 0.5 <= (more - fewer) / (population * (_LONG - _SHORT)) <= 1.5:
            return Pace(0, population, counts_evaluations=True)
    if each <= 0:
        return Pace(0, population)
    if each % 1:  # the cost varies, and the mean of all iterations is the better guess
        return Pace(0, (short + long) / (_SHORT + _LONG))
    return Pace(short - _SHORT * each, each)


def _as_one_run(call: Call) -> Call:
    """Cut a loop over the code's own independent runs to one pass.

    Each pass of such a loop spends the whole budget argument. It is also named like a run, or starts afresh:
    given the same random numbers, its second pass evaluates what the first did.
    """
    main, population = dict(call.files)[call.main], call.population
    budget = _SHORT * population  # long enough to make a difference also where it counts evaluations
    for loop in matlab_code.outer_loops(main, dict(call.roles)):
        once, twice = (call.with_main(matlab_code.with_passes(main, loop, n, same_seed=True)) for n in (1, 2))
        with suppress(RunError):  # the cut broke the code, so this loop does other work
            one_pass, two_passes = _evaluated(once, 3), _evaluated(twice, 3)
            second_pass = two_passes[len(one_pass) :]
            if len(second_pass) < len(one_pass) / 2:
                continue
            if len(_evaluated(once, _SHORT)) == len(one_pass) == len(_evaluated(once, budget)):
                continue  # a fixed amount of work, such as a search for a start
            named = any(matlab_code.counts_runs(loop[part].decode()) for part in ("counter", "count"))
            starts_afresh = second_pass[:population] == one_pass[:population]
            single = call.with_main(matlab_code.with_passes(main, loop, 1))
            if named or (starts_afresh and _pace(single).each >= 0.9 * population):
                return single
    return call


@lru_cache(maxsize=64)
def measure(call: Call) -> tuple[Call, Pace]:
    """Return the call in a form that works and makes one run, with its pace.

    Code that takes only one number for each bound gets that, where the bounds allow it. If no form works,
    the run itself will show the error.
    """
    forms = [call]
    if np.ptp(call.lower) == np.ptp(call.upper) == 0:
        forms.append(call._replace(scalar_bounds=True))
    for form in forms:
        with suppress(RunError):
            one_run = _as_one_run(form)
            return one_run, _pace(one_run)
    return call, Pace(0, call.population, call.names_evaluations)
