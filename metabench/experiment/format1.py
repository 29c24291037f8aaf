"""Folders of format 1: reading their manifests, and carrying their runs over."""

import hashlib
import json
import math
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from metabench.clustering import best_known as known_values
from metabench.clustering.objectives import OBJECTIVES
from metabench.clustering.task import ClusteringTask
from metabench.experiment import store
from metabench.experiment.cells import Cell, Run, plain
from metabench.experiment.provenance import version
from metabench.experiment.sources.code import digest_of
from metabench.task import Facts

_CORE_DIGEST = "49db111df478c795cf9eb8ef1309d656948aa945d8852bdbeadd1c16ffe0d405"


def upgrade_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """What format 2 would say. Format 1 knew only built-in objectives, and no functions."""
    datasets = {dataset["name"]: dataset for dataset in manifest.get("datasets") or []}
    tasks = []
    for objective, name in dict.fromkeys((c["objective"], c["dataset"]) for c in manifest.get("cells") or []):
        data = datasets[name]
        key = data["checksum"], data["k"], objective
        saw_labels = OBJECTIVES[objective].needs_labels or data["label_as_feature"]
        known = known_values.best_known(*key), known_values.lower_bound(*key)
        tasks.append(Facts(objective, name, data["group"], *known, saw_labels, data["stand_in"])._asdict())
    used = (manifest.get("config") or {}).get("objective") or []
    objectives = [
        {"name": name, "title": known.title, "negated": known.negated, "uses_labels": known.needs_labels}
        for name, known in OBJECTIVES.items()
        if name in used
    ]
    algorithms = []
    for entry in manifest.get("algorithms") or []:
        library = None if entry.get("origin") in ("built-in", "plug-in") else entry.get("origin")
        added = {
            "title": entry["label"],
            "library": library,
            "about": "",
            "family": entry["label"],
            "swept": {},
        }
        algorithms.append(added | entry)
    return {"objectives": objectives, "functions": [], "tasks": tasks} | manifest | {"algorithms": algorithms}


def stored_cells(folder: Path, keys: dict[str, list[int]]) -> dict[tuple[str, str, str], list[str]]:
    """Which of these keys hold runs of format 1, by objective, dataset and algorithm."""
    found = defaultdict(list)
    for key, numbers in keys.items():
        run = next(filter(None, (store.read(folder, key, number) for number in numbers)), None)
        if run and not run.made_with:
            found[run.row["objective"], run.row["dataset"], run.row["algorithm"]].append(key)
    return found


def may_be_from(cell: Cell, key: str, folder: Path) -> bool:
    """Whether the key can hold runs of the cell's code. It shows whether a user's file was edited."""
    task = cell.task
    if not isinstance(task, ClusteringTask) or task.objective.digest:
        return False
    if not cell.code.files:
        return True
    versions = {name: version(name) for name in ("numpy", "numba")}
    candidates = [versions]
    with suppress(OSError, ValueError, LookupError, TypeError):
        candidates.append(json.loads((folder / "manifest.json").read_bytes())["versions"])
    content = sorted((module, source.splitlines()) for module, (_, source) in cell.code.files.items())
    names = cell.objective, cell.dataset, cell.algorithm
    spec = [*names, cell.base_seed, task.slots, task.automatic, *cell.budget, cell.params]
    spec += [task.data_digest, _CORE_DIGEST]
    for libraries in candidates:
        about = [spec, digest_of(content, cell.code.name, []), [libraries.get(name) for name in versions]]
        if hashlib.sha256(json.dumps(about, sort_keys=True, default=plain).encode()).hexdigest()[:24] == key:
            return True
    return False


def upgrade_run(run: Run, cell: Cell, repeated: Run) -> Run | None:
    """With today's scores and its labels. None if its centres do not score its value: it was spoiled."""
    task = cell.task
    if not math.isclose(task.cost_of(run.solution, 0), run.row["value"], rel_tol=1e-9, abs_tol=1e-300):
        return None
    if cell.budget.evaluations:
        spent = run.row["evaluations"] / cell.budget.evaluations
    else:
        spent = int(run.marks[:, 0].max(initial=0)) / (cell.budget.iterations or 1)
    scores, labels = task.scores(run.solution)
    row = {"read_points": repeated.row["read_points"]} | run.row | scores | {"budget_spent": spent}
    return run._replace(row=row, labels=labels)
