"""Draft a config that repeats the experiment in a printed table, as far as we recognise it."""

import json
from pathlib import Path

from metabench.audit.fits import BestKnown
from metabench.audit.paper import Audit
from metabench.audit.printed_value import PrintedValue, first
from metabench.clustering.objectives import OBJECTIVES
from metabench.core.files import safe_name
from metabench.core.phrases import listed
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.paper_names import built_in_algorithm, built_in_datasets, versus
from metabench.functions.suites import SUITES
from metabench.records.file_names import PRINTED
from metabench.records.measures import general_name

DRAFT = "draft.yaml"
_FALLBACKS = ("kmeans", "pso")


def _dataset(entry: PrintedValue, best_known: BestKnown | None, scale: str, automatic: bool) -> str:
    """Return the YAML for one dataset in a config, leaving out the settings that have their defaults.

    `best_known` is the best known value that the table fits, if any. `automatic` says that the algorithms
    choose k themselves.
    """
    matched = best_known or {}
    name = matched.get("dataset") or built_in_datasets(entry.dataset)[0]
    settings = {"name": name, "scale": entry.scale or scale, "k": entry.k or matched.get("k")}
    if CATALOGUE[name].missing:
        settings["missing"] = matched.get("missing") or "drop"
    if automatic or settings["k"] == CATALOGUE[name].classes:
        del settings["k"]
    given = [f"{key}: {value}" for key, value in settings.items() if value and value != "none"]
    return f"{{{', '.join(given)}}}" if len(given) > 1 else name


def _datasets(audit: Audit, entries: list[PrintedValue], automatic: bool) -> dict[str, str]:
    """Return the config entry of each printed dataset that is built in, by its built-in name."""
    datasets: dict[str, str] = {}
    for entry in entries:
        if not built_in_datasets(entry.dataset):
            continue
        fit = audit.fits.get((entry.table, entry.quantity))
        best_known = fit.likely.get(entry.dataset) if fit else None
        written = _dataset(entry, best_known, fit.scale if fit else "", automatic)
        datasets.setdefault(built_in_datasets(entry.dataset)[0], written)
    return datasets


def _objectives(audit: Audit, entries: list[PrintedValue], automatic: bool) -> list[str]:
    """Return the objectives that the paper most likely optimised.

    A validity index that is printed beside a sum of distances or another score is most likely a further score
    of the same runs, and not an objective.
    """
    if stated := [name for name in OBJECTIVES if any(one.optimised == name for one in entries)]:
        return stated
    named = {general_name(one.objective) for one in entries} | {fit.objective for fit in audit.fits.values()}
    found = [name for name in OBJECTIVES if name in named]
    sums = [name for name in found if OBJECTIVES[name].power]
    if sums:
        return sums
    if found and named <= set(found):
        return found
    return ["db" if automatic else "distance_sum"]


def _functions(entries: list[PrintedValue]) -> list[str]:
    """Return a config's entry for each suite and dimension whose functions the paper prints."""
    numbers: dict[tuple[str, int], set[int]] = {}
    for entry in entries:
        function = entry.function
        if function and (suite := SUITES.get(function.suite)) and function.number in suite.numbers:
            dimension = entry.dimension or suite.usual_dimension
            if dimension in suite.dimensions and function.number:
                numbers.setdefault((function.suite, dimension), set()).add(function.number)
    return [
        f"{{suite: {suite}, dimension: {dimension}, only: {sorted(only)}}}"
        for (suite, dimension), only in numbers.items()
    ]


def draft_config(audit: Audit) -> str | None:
    """Return the text of a draft config for an audited table, or None if none of its problems is built in.

    The datasets and algorithms that are not built in are named in the config and in the audit's notes.
    """
    from metabench.algorithms.registry import ALGORITHMS
    from metabench.algorithms.traits import traits_of

    entries = [first(summary) for summary in audit.summaries]
    printed = list(dict.fromkeys(name for one in entries for name in versus(one.algorithm) if name))
    ours = list(dict.fromkeys(filter(None, map(built_in_algorithm, printed))))
    finds_k = [name for name in ours if traits_of(ALGORITHMS[name]).k == "auto"]
    has_datasets = any(built_in_datasets(one.dataset) for one in entries)
    functions = [] if has_datasets else _functions(entries)
    automatic = has_datasets and (bool(finds_k) or any(one.quantity == "k" for one in entries))
    objectives = _objectives(audit, entries, automatic)

    def suits(name: str) -> bool:
        """Return whether an algorithm supports the draft's objectives and its way of choosing k."""
        traits = traits_of(ALGORITHMS[name])
        if functions:
            return not traits.objectives and traits.k is None
        takes_objectives = set(objectives) <= set(traits.objectives or objectives)
        return takes_objectives and traits.k in (None, "auto" if automatic else "fixed")

    datasets = _datasets(audit, entries, automatic)
    lacking = {
        "algorithms": [name for name in printed if not built_in_algorithm(name)],
        "datasets": [
            one.dataset
            for one in entries
            if one.dataset and not (built_in_datasets(one.dataset) or (functions and one.function))
        ],
    }
    remarks = [
        f"These {kind} are not built in: {listed(names, 20)}." for kind, names in lacking.items() if names
    ]
    if unsuited := [name for name in ours if not suits(name)]:
        remarks.append(f"These need a config of their own, with another k or objective: {listed(unsuited)}.")
    for remark in remarks:
        audit.note("Remark", remark)
    if not datasets and not functions:
        return None
    algorithms = [name for name in ours if suits(name)] or [next(filter(suits, _FALLBACKS))]
    most_classes = max((CATALOGUE[name].classes for name in datasets), default=0)
    runs = next((entry.runs for entry in entries if entry.runs), 20)
    lines = [
        "# A draft from the printed table. Take the budget and the population from the paper,",
        "# and add its own algorithm as {name: FILE.py:FUNCTION, label: ITS_PRINTED_NAME}.",
        *(f"# {' '.join(remark.split())}" for remark in remarks),
        f"name: {json.dumps(safe_name(Path(audit.paper.name).stem))}",
        f"paper: {PRINTED}",
        f"runs: {min(runs, 1000)}",
        "population: 50",
        "iterations: 200",
        *([f"objective: [{', '.join(objectives)}]"] if datasets else []),
        *(["k: auto", f"k_max: {max(10, 2 * most_classes)}"] if automatic else []),
        f"algorithms: [{', '.join(algorithms)}]",
        "functions:" if functions else "datasets:",
        *(f"  - {entry}" for entry in functions or datasets.values()),
    ]
    return "\n".join(lines) + "\n"
