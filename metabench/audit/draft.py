"""A config that would run again what a table describes, as far as we recognise it."""

import json
from pathlib import Path

from metabench.audit.figure import PrintedFigure, first, listed
from metabench.audit.floors import Record
from metabench.audit.kinds import general_name
from metabench.audit.names import built_in_algorithm, copies, versus
from metabench.audit.paper import Audit
from metabench.audit.tidy import PRINTED
from metabench.clustering.objectives import OBJECTIVES
from metabench.core.files import safe_name
from metabench.data.catalogue import CATALOGUE

DRAFT = "draft.yaml"
_FALLBACKS = ("kmeans", "pso")


def _dataset(figure: PrintedFigure, record: Record | None, scale: str, automatic: bool) -> str:
    name = record["dataset"] if record else copies(figure.dataset)[0]
    entry = {"name": name, "scale": figure.scale or scale, "k": figure.k or (record and record["k"])}
    if CATALOGUE[name].missing:
        entry["missing"] = (record and record["missing"]) or "drop"
    if automatic or entry["k"] == CATALOGUE[name].classes:
        del entry["k"]
    given = [f"{key}: {value}" for key, value in entry.items() if value and value != "none"]
    return f"{{{', '.join(given)}}}" if given[1:] else name


def _objectives(audit: Audit, figures: list[PrintedFigure], automatic: bool) -> list[str]:
    """Indices printed beside a sum or a score are most likely further scores of the same runs."""
    named = {general_name(one.objective) for one in figures} | {fit.objective for fit in audit.fits.values()}
    found = [name for name in OBJECTIVES if name in named]
    sums = [name for name in found if OBJECTIVES[name].power]
    if sums or (found and named <= set(found)):
        return sums or found
    return ["db" if automatic else "distance_sum"]


def draft_config(audit: Audit) -> str | None:
    """None if no dataset is one of ours. What we lack is named in the config and in the audit's notes."""
    from metabench.algorithms.registry import ALGORITHMS
    from metabench.algorithms.traits import traits_of

    figures = [first(summary) for summary in audit.summaries]
    printed = list(dict.fromkeys(name for one in figures for name in versus(one.algorithm) if name))
    ours = list(dict.fromkeys(filter(None, map(built_in_algorithm, printed))))
    finds_k = [name for name in ours if traits_of(ALGORITHMS[name]).k == "auto"]
    automatic = bool(finds_k) or any(one.quantity == "k" for one in figures)
    objectives = _objectives(audit, figures, automatic)

    def suits(name: str) -> bool:
        traits = traits_of(ALGORITHMS[name])
        takes_objectives = set(objectives) <= set(traits.objectives or objectives)
        return takes_objectives and traits.k in (None, "auto" if automatic else "fixed")

    datasets: dict[str, str] = {}
    for figure in figures:
        fit = audit.fits.get((figure.table, figure.quantity))
        if copies(figure.dataset):
            record = fit.likely.get(figure.dataset) if fit else None
            entry = _dataset(figure, record, fit.scale if fit else "", automatic)
            datasets.setdefault(copies(figure.dataset)[0], entry)
    lacking = {
        "algorithms": [name for name in printed if not built_in_algorithm(name)],
        "datasets": [one.dataset for one in figures if one.dataset and not copies(one.dataset)],
    }
    gaps = [f"We lack these {kind}: {listed(names, 20)}." for kind, names in lacking.items() if names]
    if unsuited := [name for name in ours if not suits(name)]:
        gaps.append(f"These need a config of their own, with another k or objective: {listed(unsuited)}.")
    for gap in gaps:
        audit.note("Remark", gap)
    if not datasets:
        return None
    algorithms = [name for name in ours if suits(name)] or [next(filter(suits, _FALLBACKS))]
    most_classes = max(CATALOGUE[name].classes for name in datasets)
    lines = [
        "# A draft from the printed table. Take the budget and the population from the paper,",
        "# and add its own algorithm as {name: FILE.py, label: ITS_PRINTED_NAME}.",
        *(f"# {' '.join(gap.split())}" for gap in gaps),
        f"name: {json.dumps(safe_name(Path(audit.paper.name).stem))}",
        f"paper: {PRINTED}",
        f"runs: {min(next((one.runs for one in figures if one.runs), 20), 1000)}",
        "population: 50",
        "iterations: 200",
        f"objective: [{', '.join(objectives)}]",
        *(["k: auto", f"k_max: {max(10, 2 * most_classes)}"] if automatic else []),
        f"algorithms: [{', '.join(algorithms)}]",
        "datasets:",
        *(f"  - {entry}" for entry in datasets.values()),
    ]
    return "\n".join(lines) + "\n"
