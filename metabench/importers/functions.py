"""Work out which benchmark functions a printed table is about, and how low a result on each can be.

Three things decide that: which function it is, whether the table holds values or errors, and for some the
dimension. Whatever the table, its caption or the user does not state is recorded as assumed.
"""

from statistics import median

from metabench.core.groups import grouped
from metabench.functions.classic import FUNCTIONS
from metabench.functions.suites import SUITES, cec_optimum
from metabench.importers.vocabulary import ERROR_VALUE, is_test_function, numbered_function
from metabench.records.observations import LEVELS, Function, Observation

_LOWEST_VARIANT = {20: -3.32237}
"""Papers define Hartmann's function with either of two coefficients, and the other one gives this optimum."""
_SLACK = 2e-5
"""Papers round the functions' constants, which moves an optimum by less than this fraction."""
_NEAR_ZERO = 1e-6

Rows = dict[str, list[Observation]]
"""The best, worst, mean and median values on each function."""


def identify_functions(entries: list[Observation]) -> None:
    """Set `function` for the results on benchmark functions among a paper's printed values."""
    results = [one for one in entries if one.quantity in ("", ERROR_VALUE) and one.unit != "%"]
    for table in grouped(results, lambda one: (one.table, one.quantity, one.suite)).values():
        levels = [one for one in table if one.statistic in LEVELS and _is_function(one)]
        rows = grouped(levels, lambda one: one.dataset)
        functions = _functions(rows) if rows else {}
        for entry in table:
            entry.function = functions.get(entry.dataset)


def _is_function(entry: Observation) -> bool:
    """Return whether a value's problem is named like a function. A bare number needs a suite or an error."""
    if entry.dataset.isdecimal():
        return bool(entry.suite or entry.quantity)
    return bool(numbered_function(entry.dataset) or is_test_function(entry.dataset))


def _number(name: str) -> int | None:
    found = numbered_function(name)
    return found.number if found else None


def _values(row: list[Observation]) -> list[float]:
    return [float(entry.printed.lstrip("<")) for entry in row]


def _optimum(suite: str, entry: Observation) -> float | None:
    """Return the lowest value of the function that an entry names in a suite, or None if it is unknown."""
    found = numbered_function(entry.dataset)
    number = found.number if found else 0
    if not found or suite not in SUITES or not 1 <= number <= max(SUITES[suite].numbers):
        return None
    if suite.startswith("cec"):  # under the other numbering of CEC 2017, no optimum is lower
        return cec_optimum(suite, number)
    function, dimension = FUNCTIONS[number], int(found.dimension or entry.dimension or 0)
    if function.optimum and not function.dimension and not dimension:
        return None
    optimum = _LOWEST_VARIANT.get(number, function.optimum) * (1 if function.dimension else dimension)
    return optimum - _SLACK * abs(optimum)


def _reaches(row: list[Observation], optimum: float | None) -> bool:
    """Return whether a row's values bear out an optimum other than 0: one is near it, and few are below."""
    if not optimum:
        return False
    margin = max(0.01 * abs(optimum), 3e-4)
    return median(_values(row)) > optimum - margin / 3 and any(
        abs(one - optimum) < margin for one in _values(row)
    )


def _functions(rows: Rows) -> dict[str, Function]:
    """Return what is known of each function of one table."""
    example = next(iter(rows.values()))[0]
    ours = {found.suite for found in map(numbered_function, rows) if found and found.suite}
    suite = example.suite or (ours.pop() if len(ours) == 1 else "")
    if example.quantity == ERROR_VALUE:
        return {
            name: Function(suite, _number(name), "errors", 0.0)
            for name in rows
            if not _is_mostly_below(rows[name], 0)
        }
    optima = {name: _optimum(suite or "classic", row[0]) for name, row in rows.items()}
    if not suite:
        return _without_suite(rows, optima)
    holds, assumed = _values_or_errors(rows, optima)
    found = {}
    for name, optimum in optima.items():
        floor = optimum if holds == "values" or optimum is None else min(optimum, 0.0)
        if floor is not None and _is_mostly_below(rows[name], floor):
            floor = None  # the paper means another function
        found[name] = Function(suite, _number(name), holds, floor, assumed if floor else "")
    return found


def _is_mostly_below(row: list[Observation], floor: float) -> bool:
    """Return whether most of a row's values, and more than one, are clearly below a floor."""
    return sum(one < floor - 0.01 * abs(floor) for one in _values(row)) > max(len(row) / 2, 1)


def _values_or_errors(rows: Rows, optima: dict[str, float | None]) -> tuple[str, str]:
    """Return whether a table on a known suite holds `values` or `errors`, or "", and what that assumes."""
    telling = [(_values(rows[name]), optimum) for name, optimum in optima.items() if optimum]
    if any(optimum < 0 and median(values) < 0 for values, optimum in telling):
        return "values", ""  # errors are not negative
    if any(median(values) < optimum for values, optimum in telling):
        return "errors", ""
    is_just_above = any(optimum <= min(values) and max(values) < 1.5 * optimum for values, optimum in telling)
    return (
        ("values", "the table holds the functions' values and not their errors")
        if is_just_above
        else ("", "")
    )


def _without_suite(rows: Rows, optima: dict[str, float | None]) -> dict[str, Function]:
    """Infer floors in a table that names no suite, from the classic optima and the zeros that it reaches."""
    reached = {name for name, optimum in optima.items() if _reaches(rows[name], optimum)}
    found = {}
    for name, row in rows.items():
        number, values = _number(name), _values(row)
        is_in_run = number is not None and number < 14 and optima[name] == 0 and min(values) >= 0
        if len(reached) > 2 and (name in reached or is_in_run):
            assumed = f"{name} is function {number} of the 23 classic ones"
            found[name] = Function("classic", number, "values", optima[name], assumed)
        elif 0 <= min(values) < _NEAR_ZERO:
            found[name] = Function(
                "", number, "", 0.0, f"{name} has the optimum 0, as its best results suggest"
            )
        else:
            found[name] = Function("", number)
    return found
