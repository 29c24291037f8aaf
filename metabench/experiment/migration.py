"""The one step that carries the runs of store format 1 over to today's format.

Runs of format 2 need none. `old_manifests` reads the manifests of both formats.
"""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from metabench.clustering.task import ClusteringTask
from metabench.core.events import say
from metabench.core.phrases import listing
from metabench.experiment import store
from metabench.experiment.cells import Cell, Run
from metabench.experiment.provenance import version
from metabench.experiment.recording import as_recorded
from metabench.experiment.sources.code import digest_of
from metabench.records.manifest import CellName

_CORE_DIGEST = "49db111df478c795cf9eb8ef1309d656948aa945d8852bdbeadd1c16ffe0d405"
"""The digest of version 0.1.0's own source, which was part of every key."""


def _old_keys(folder: Path, stored: dict[str, list[int]]) -> dict[CellName, list[str]]:
    """Return those of the keys that hold runs of format 1, by the name of their cell."""
    found = defaultdict(list)
    for key, numbers in stored.items():
        run = next(filter(None, (store.read(folder, key, number) for number in numbers)), None)
        if run and run.made_with == store.FORMAT_1:
            found[run.row["objective"], run.row["dataset"], run.row["algorithm"]].append(key)
    return found


def _may_be_from(cell: Cell, key: str, folder: Path) -> bool:
    """Return whether runs that format 1 stored under `key` may have been made by the cell's present code.

    For a user's algorithm, the key is computed again as format 1 did, and differs if the code was edited.
    """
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
    spec = [*cell.name, cell.base_seed, task.slots, task.automatic, *cell.budget, cell.params]
    spec += [task.data_digest, _CORE_DIGEST]
    for libraries in candidates:
        about = [spec, digest_of(content, cell.code.name, []), [libraries.get(name) for name in versions]]
        if (
            hashlib.sha256(json.dumps(about, sort_keys=True, default=as_recorded).encode()).hexdigest()[:24]
            == key
        ):
            return True
    return False


def _upgraded(run: Run, cell: Cell) -> Run | None:
    """Return the run with today's scores and its labels, or None if its centres do not score its value."""
    if not math.isclose(cell.task.cost_of(run.solution, 0), run.row["value"], rel_tol=1e-9, abs_tol=1e-300):
        return None
    if cell.budget.evaluations:
        spent = run.row["evaluations"] / cell.budget.evaluations
    else:
        spent = int(run.marks[:, 0].max(initial=0)) / (cell.budget.iterations or 1)
    scores, labels = cell.task.scores(run.solution)
    return run._replace(row=run.row | scores | {"budget_spent": spent}, labels=labels)


def migrate(folder: Path, cells: Sequence[Cell], runs: int) -> None:
    """Copy the format 1 runs that these cells lack to their keys. The repeat check then decides on them."""
    stored, keys = store.contents(folder), {cell.key for cell in cells}
    lacking = {cell.key: set(range(1, runs + 1)) - set(stored.get(cell.key, [])) for cell in cells}
    if not any(lacking.values()):
        return
    old_keys = _old_keys(folder, {key: numbers for key, numbers in stored.items() if key not in keys})
    edited = []
    for cell in cells:
        for key in old_keys.get(cell.name, []):
            old = [store.read(folder, key, number) for number in sorted(lacking[cell.key])]
            same_seed = [run for run in old if run and run.row["seed"] == cell.seed(run.row["run"])]
            if same_seed and not _may_be_from(cell, key, folder):
                edited.append(cell.algorithm)
                continue
            for run in filter(None, (_upgraded(run, cell) for run in same_seed)):
                store.save(folder, cell.key, run)
    if edited:
        say(
            f"Making runs of {listing(dict.fromkeys(edited))} again: an earlier metabench stored them, and "
            "their code or settings may have changed since."
        )
