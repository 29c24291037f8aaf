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
_FALLBACK = "kmeans"


def _dataset(figure: PrintedFigure, record: Record | None, scale: str, automatic: bool) -> str:
    name = record["dataset"] if record else copies(figure.dataset)[0]
    entry = {"name": name, "scale": figure.scale or scale, "k": figure.k or (record and record["k"])}
    if CATALOGUE[name].missing:
        entry["missing"] = (record and record["missing"]) or "drop"
    if automatic or entry["k"] == CATALOGUE[name].classes:
        del entry["k"]
    given = [f"{key}: {value}" for key, value in entry.items() if value and value != "none"]
    return f"{{{', '.join(given)}}}" if given[1:] else name


def draft_config(audit: Audit) -> str | None:
    """None if no dataset is one of ours. What we lack is named in the config and in the audit's notes."""
    from metabench.algorithms.registry import ALGORITHMS
    from metabench.algorithms.traits import traits_of

    figures = [first(summary) for summary in audit.summaries]
    printed = list(dict.fromkeys(name for one in figures for name in versus(one.algorithm) if name))
    ours = list(dict.fromkeys(filter(None, map(built_in_algorithm, printed))))
    automatic = any(one.quantity == "k" for one in figures) or any(
        traits_of(ALGORITHMS[name]).k == "auto" for name in ours
    )
    objectives = [fit.objective for fit in audit.fits.values()]
    objectives += [
        general_name(one.objective) for one in figures if general_name(one.objective) in OBJECTIVES
    ]
    objectives = list(dict.fromkeys(objectives)) or ["db" if automatic else "distance_sum"]

    def suits(name: str) -> bool:
        traits = traits_of(ALGORITHMS[name])
        return traits.k in (None, "auto" if automatic else "fixed") and set(objectives) <= set(
            traits.objectives or objectives
        )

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
    algorithms = [name for name in ours if suits(name)] or [_FALLBACK if suits(_FALLBACK) else "pso"]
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
        *(["k: auto"] if automatic else []),
        f"algorithms: [{', '.join(algorithms)}]",
        "datasets:",
        *(f"  - {entry}" for entry in datasets.values()),
    ]
    return "\n".join(lines) + "\n"
