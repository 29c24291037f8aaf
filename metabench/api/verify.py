"""`metabench verify`: do a pack's runs repeat?"""

import hashlib
import math
import platform
import random
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Any

import numpy as np

from metabench.analysis import results
from metabench.analysis.pairs import rank_sum
from metabench.api.pack import CONFIG, RESULTS
from metabench.api.run import messages
from metabench.core.errors import InputError
from metabench.experiment import archive, originals, provenance
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.config import read_config
from metabench.experiment.dispatch import Dispatch, Todo, count_workers, workers
from metabench.experiment.manifest import machine
from metabench.experiment.plan import Plan, make_plan
from metabench.experiment.runner import made

ALPHA = 0.01
FEWEST_RUNS, MOST_RUNS = 5, 30
"""Of a cell, for comparing distributions."""

Claimed = dict[tuple[str, int], float]
"""The pack's value of each (key, run number)."""


def _plan(folder: Path, manifest: dict[str, Any], beside: Path) -> Plan:
    """For the datasets that are at hand: in the pack, built in, or withheld but in the current folder."""
    config, file = read_config(folder / CONFIG)
    entries, listed = [], {about["name"]: about | {"withheld": False} for about in manifest["datasets"]}
    for entry in config.datasets:
        if entry.path and not (folder / entry.path).is_file():
            alone = entry.model_dump(exclude_defaults=True) | {"path": Path(entry.path).name}
            sought = {"config": {"datasets": [alone]}, "datasets": list(listed.values())}
            found = originals.find_dataset(beside / RESULTS, sought, entry.title)
            if not found or not found[1]:
                print(f"Not checked: {entry.title}, whose data is not in the pack or in the current folder.")
                continue
            entry = entry.model_copy(update={"path": str(found[1].resolve())})
        entries.append(entry)
    if not entries and not config.functions:
        raise InputError("No run can be made again without the data. Ask for a pack made with --with-data.")
    plan = make_plan(config.model_copy(update={"datasets": entries, "time_limit": None}), file)
    for reason in plan.unavailable.values():
        print(f"Not checked: {reason}")
    return plan


def _not_what_ran(plan: Plan, manifest: dict[str, Any]) -> list[str]:
    """Whose settings, data or code in the pack are not those behind its results."""
    if manifest["format"] == 1:  # its keys were made another way
        return []
    keys = {cell["key"] for cell in manifest["cells"]}
    return [f"{cell.algorithm} on {cell.dataset}" for cell in plan.cells if cell.key not in keys]


def _claimed(plan: Plan, folder: Path) -> Claimed:
    keys = {(cell.objective, cell.dataset, cell.algorithm): cell.key for cell in plan.cells}
    rows = (
        results.load(folder).runs[["objective", "dataset", "algorithm", "run", "value"]].to_numpy().tolist()
    )
    return {(keys[o, d, a], int(run)): value for o, d, a, run, value in rows if (o, d, a) in keys}


def _sample(plan: Plan, claimed: Claimed, runs: int, rng: random.Random) -> Todo:
    """For each algorithm, spread over as many of its cells as can be."""
    todo: Todo = {}
    numbers = range(1, plan.config.runs + 1)
    for label in plan.variants:
        cells = [cell for cell in plan.cells if cell.algorithm == label]
        turns = []
        for cell in cells:
            held = [number for number in numbers if (cell.key, number) in claimed]
            turns += [
                (turn, rng.random(), number, cell) for turn, number in enumerate(rng.sample(held, len(held)))
            ]
        todo |= {(cell.key, number): cell for _, _, number, cell in sorted(turns, key=lambda t: t[:2])[:runs]}
    return todo


def _values(plan: Plan, todo: Todo, dispatch: Dispatch) -> Claimed:
    """NaN for a run that failed."""

    def value(answer: Run | Failure) -> float:
        return answer.row["value"] if isinstance(answer, Run) else math.nan

    return {
        (cell.key, number): value(answer) for cell, number, answer in made(plan, todo, dispatch, messages())
    }


def _differences(manifest: dict[str, Any]) -> list[str]:
    """How this platform differs from the one that made the runs."""
    here = {name: provenance.version(name) for name in manifest["versions"] if name != "metabench"}
    here |= {"python": platform.python_version(), "system": machine()["system"], "cpu": machine()["cpu"]}
    there = manifest["versions"] | manifest["machine"]
    return [
        f"{name} {there.get(name)} there, {ours} here"
        for name, ours in here.items()
        if ours != there.get(name)
    ]


def _agree(plan: Plan, cells: list[Cell], claimed: Claimed, dispatch: Dispatch) -> bool:
    """By the rank-sum test on each cell, with Bonferroni's correction."""
    agreed = True
    for cell in cells:
        todo = dict.fromkeys([run for run in claimed if run[0] == cell.key][:MOST_RUNS], cell)
        ours, theirs = (
            np.array(list(_values(plan, todo, dispatch).values())),
            np.array([claimed[run] for run in todo]),
        )
        where, alpha = f"{cell.algorithm} on {cell.dataset}", ALPHA / len(cells)
        apart = np.arange(len(todo), dtype=float)
        if np.isnan(ours).any():
            print(f"{where}: some runs fail here.")
        elif len(todo) < FEWEST_RUNS or rank_sum(apart, apart + len(todo)).p_value > alpha:
            print(f"{where}: {len(todo)} runs are too few to compare in distribution.")
        elif (p := rank_sum(ours, theirs).p_value) <= alpha:
            print(f"{where}: the runs differ in distribution (rank-sum p = {p:.2g}).")
        else:
            print(f"{where}: {len(todo)} runs agree in distribution (rank-sum p = {p:.2g}).")
            continue
        agreed = False
    return agreed


def _repeat(plan: Plan, manifest: dict[str, Any], claimed: Claimed, todo: Todo, dispatch: Dispatch) -> bool:
    found = _values(plan, todo, dispatch)
    differing = [run for run in todo if not math.isclose(found[run], claimed[run], rel_tol=1e-9)]
    for label in plan.variants:
        tried = [run for run, cell in todo.items() if cell.algorithm == label]
        same = len(set(tried) - set(differing))
        print(
            f"{label}: {same} of {len(tried)} runs repeat." if tried else f"{label}: no run could be checked."
        )
    for key, number in differing[:10]:
        cell, values = todo[key, number], f"{claimed[key, number]!r} in the pack, {found[key, number]!r} here"
        print(f"Run {number} of {cell.algorithm} on {cell.dataset} differs: {values}.")
    if not differing:
        return bool(todo)
    if not (differences := _differences(manifest)):
        return False
    print(f"This is another platform ({'; '.join(differences)}), where a last digit can turn a run.")
    return _agree(plan, list({todo[run].key: todo[run] for run in differing}.values()), claimed, dispatch)


def verify(path: str | Path, *, runs: int = 5, jobs: int | None = None) -> bool:
    """Make `runs` runs of each algorithm again, print what is found, and return whether the pack holds."""
    print("This runs the code in the pack, with your rights. Verify only a pack that you trust.", flush=True)
    beside = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        if altered := archive.unpack(Path(path), folder):
            print(f"NOT VERIFIED. Altered since it was packed: {', '.join(map(repr, altered[:10]))}.")
            return False
        manifest = results.read_manifest(folder / RESULTS / results.MANIFEST)
        if not manifest.get("cells"):
            raise InputError(f"{path} is not a pack: it holds no results.")
        if lacking := ", ".join(manifest.get("left_out", [])):
            print(
                f"The pack lacks {lacking}, which its code reads. What needs that cannot be verified.",
                flush=True,
            )
        stack.enter_context(chdir(folder))  # the code may open files by relative paths
        plan = _plan(folder, manifest, beside)
        if altered := _not_what_ran(plan, manifest):
            print(f"NOT VERIFIED. The code, data or settings were altered since the runs of {altered[0]}.")
            return False
        claimed = _claimed(plan, folder / RESULTS)
        rng = random.Random(hashlib.sha256(repr(sorted(claimed.items())).encode()).digest())
        with workers(count_workers(plan, jobs), None, messages().print) as dispatch:
            holds = _repeat(plan, manifest, claimed, _sample(plan, claimed, runs, rng), dispatch)
    print("Verified." if holds else "NOT VERIFIED.")
    return holds
