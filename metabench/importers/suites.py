"""Match the benchmark functions in another program's results with ours, by their number and dimension."""

import re
from dataclasses import replace

import pandas as pd

from metabench.analysis.directions import BETTER, LOWER
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.names import name_words
from metabench.core.phrases import listed
from metabench.importers.vocabulary import numbered_function, words
from metabench.records.results import Results
from metabench.records.tasks import TaskInfo
from metabench.records.tolerances import NEAR_ZERO

RENUMBERED = "cec2017_renumbered"
"""CEC 2017 as its final report counts it: without the second function, from 1 to 29."""


def match_functions(theirs: Results, tasks: list[TaskInfo], suite: str | None) -> Results:
    """Return results with our names for the functions that we ran too, and their values as errors.

    `suite` is the suite that the user says they are of.
    """
    tasks = [task for task in tasks if task.suite and task.number]
    suites = {task.suite or "" for task in tasks}
    if suite and suite.removesuffix("_renumbered") not in suites:
        raise InputError(
            f"--suite names an {unknown('suite', suite, [*suites, *[RENUMBERED] * ('cec2017' in suites)])}"
        )
    if not tasks or "dimension" not in theirs.runs:
        return theirs
    runs, notes = theirs.runs.copy(), []
    pairs = list(zip(runs["dataset"], runs["dimension"], strict=True))
    problems = {pair: found for pair in set(pairs) if (found := _number_and_dimension(*pair))}
    if problems and (
        chosen := suite or _suite_of(theirs, suites, {number for number, _ in problems.values()})
    ):
        own = [task for task in tasks if task.suite == chosen.removesuffix("_renumbered")]
        names = {}
        for pair, (number, dimension) in problems.items():
            number += chosen == RENUMBERED and number > 1
            same = [task for task in own if task.number == number and dimension in (None, task.dimension)]
            if len(same) > 1:
                raise InputError(
                    f"{theirs.source} does not say in which dimension it ran {pair[0]}. Give it a column "
                    "'dim'."
                )
            names[pair] = (
                same[0].dataset
                if same
                else f"{own[0].suite}_f{number}" + (f"_d{dimension}" if dimension else "")
            )
        runs["dataset"] = [names.get(pair, pair[0]) for pair in pairs]
        notes.append(
            _note(theirs, chosen, has_dimensions=all(dimension for _, dimension in problems.values()))
        )
    optima = runs["dataset"].map({task.dataset: task.optimum for task in tasks}).astype(float)
    if _holds_values(theirs, runs[theirs.measure], optima):
        errors = runs[theirs.measure] - optima.fillna(0)
        runs[theirs.measure] = (
            errors.mask(errors.abs() <= NEAR_ZERO, 0.0) if "cec" in "".join(suites) else errors
        )
        runs = runs.drop(columns=runs.filter(like="reported_").columns)
        notes.append(
            f"The values in {theirs.name} are the functions' own, so each optimum was subtracted, as in ours."
        )
    if optima.notna().any() and "error" in name_words(theirs.measure):
        runs = runs.rename(columns={theirs.measure: "value"}).assign(**{BETTER: LOWER})
        theirs = replace(theirs, measure="value")
    return replace(theirs, runs=runs, reading=theirs.reading + notes)


def _number_and_dimension(name: str, dimension: str) -> tuple[int, int | None] | None:
    """Return the number and dimension of a function that is named like F5 or F5_d10, or else None."""
    found = numbered_function(name)
    if not found or found.suite:  # a name with a suite is already one of ours
        return None
    dimension = dimension or found.dimension
    return found.number, int(dimension) if dimension.isdecimal() else None


def _suite_of(theirs: Results, ours: set[str], numbers: set[int]) -> str | None:
    """Return which of our suites some numbered functions are of, or None.

    Raises InputError if that is unclear.
    """
    years = re.findall(r"cec[ _-]?(?:20)?(\d\d)", str(theirs.source).lower())
    possible = {f"cec20{years[-1]}"} if years else {theirs.runs["suite"].iloc[0]} - {""} or ours
    options = sorted(possible & ours)
    if "cec2017" in options and 2 in numbers and 30 not in numbers:
        raise InputError(
            f"{theirs.source} has a function 2 and no function 30. CEC 2017 has two numberings: ours "
            "counts 1 and 3 "
            "to 30, and the organisers' final report 1 to 29.",
            Advice("If it counts to 29, give {}.", "suite", RENUMBERED),
            Advice("If its function 3 is our function 3, give {}.", "suite", "cec2017"),
        )
    if len(options) > 1:
        advice = [Advice("For one, give {}.", "suite", options[0])]
        raise InputError(f"The functions in {theirs.source} could be those of {listed(options)}.", *advice)
    return options[0] if options else None


def _note(theirs: Results, suite: str, *, has_dimensions: bool) -> str:
    """Say how the functions were matched."""
    by = "number and dimension" if has_dimensions else "number, and taken to have our dimension"
    text = (
        f"The functions in {theirs.name} were matched with those of "
        f"{suite.removesuffix('_renumbered')} by {by}."
    )
    if suite == RENUMBERED:
        return (
            f"{text} Its numbering is the final report's, 1 to 29, so its functions 2 to 29 are our 3 to 30."
        )
    if suite == "cec2017":
        return (
            f"{text} Its numbering is taken to be the first, as ours is (1, and 3 to 30); if it "
            f"counts 1 to 29, give --suite {RENUMBERED}."
        )
    return text


def _holds_values(theirs: Results, numbers: pd.Series, optima: pd.Series) -> bool:
    """Return whether numbers are the functions' own values, and not errors.

    Raises InputError if they may be either.
    """
    numbers, optima = numbers[optima.fillna(0) != 0], optima[optima.fillna(0) != 0]
    label = set(name_words(f"{theirs.measure} {theirs.name}"))
    if numbers.empty or "error" in label or "errors" in label or theirs.runs["suite"].iloc[0]:
        return False
    may_be_values, may_be_errors = (
        not (numbers < optima - 1e-3 * optima.abs()).any(),
        not (numbers < -1e-3).any(),
    )
    if not may_be_values or not may_be_errors:
        return may_be_values
    if optima.nunique() >= 5 or not label.isdisjoint(words("costs")):
        return True
    if theirs.runs["dataset"][numbers.index].str.startswith(("cec", "classic")).all():
        return False  # it uses our names, and so our errors
    raise InputError(
        f"The numbers in {theirs.source} could be the functions' values or their errors, and ours are "
        "errors. "
        "Put 'error' or 'fitness' in the name of their column or file."
    )
