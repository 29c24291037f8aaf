"""Check 2: each run's stored solution scores its value and its scores."""

from typing import Any

import numpy as np

from metabench.api.verification.opened import Findings, OpenedPack
from metabench.clustering.agreement import OF_THE_PAIRING
from metabench.core.errors import RunError
from metabench.core.phrases import listing
from metabench.experiment.cells import Run
from metabench.experiment.execute import execute
from metabench.experiment.plan import Plan
from metabench.experiment.reuse import differing_columns
from metabench.experiment.sources.user_modules import isolated, seeded
from metabench.problem import Budget
from metabench.records.manifest import CellName
from metabench.records.measures import SCORES
from metabench.task import Task

_ROUNDING = 1e-9
_NEAR_ZERO = 1e-10  # on another platform, a sum that cancels to almost 0 keeps no digit


def _cost(task: Task, run: Run, seed: int) -> float:
    with seeded(seed):
        return task.cost_of(run.solution, seed)


def _is_noisy(task: Task, run: Run) -> bool:
    costs = [_cost(task, run, seed) for seed in range(4)]
    return not np.isnan(costs[0]) and len(set(costs)) > 1


def _scores_its_value(pack: OpenedPack, task: Task, run: Run) -> bool:
    """Return whether evaluating a run's stored solution gives the value that the run reports."""
    cost = _cost(task, run, 0)
    if np.isinf(cost):
        return not run.feasible
    slack = _ROUNDING * abs(cost) + (_NEAR_ZERO if pack.differences else 0.0)
    ends = task.values(np.array([cost - slack, cost + slack]))
    return bool(ends.min() <= run.row["value"] <= ends.max())


def _absent_scores(pack: OpenedPack, scores: dict[str, Any], run: Run) -> list[str]:
    """List the scores that a run lacks, apart from those that the version which made it did not have."""
    newer = OF_THE_PAIRING if pack.differences else ()
    return [name for name in scores if name not in run.row and name not in newer]


def _wrong_for_labels(pack: OpenedPack, task: Task, run: Run) -> list[str]:
    """List what does not follow from the labels of a run that handed back only those."""
    try:
        again = execute(task, lambda problem, rng: run.labels, run.row["seed"], Budget(evaluations=1))
    except RunError:
        return ["labels"]
    scores = {name: value for name, value in again.row.items() if name in (*SCORES, "value")}
    wrong = differing_columns(scores, run.row) + _absent_scores(pack, scores, run)
    if again.solution.shape != run.solution.shape or not np.allclose(again.solution, run.solution):
        wrong.append("centres")
    return wrong


def _wrong_scores(pack: OpenedPack, task: Task, run: Run) -> list[str]:
    """List the scores of a run, and its labels, that do not follow from its stored solution."""
    if not run.feasible or not pack.manifest.has_current_scores:
        return []
    with seeded(run.row["seed"]):
        scores, labels = task.scores(run.solution)
    wrong = differing_columns(scores, run.row) + _absent_scores(pack, scores, run)
    if pack.has_store and not np.array_equal(labels, run.labels):
        wrong.append("labels")
    return wrong


def _inconsistency(run: Run, budget: int | None, task: Task | None) -> str:
    """Say what is impossible in a run's own numbers, if anything. This needs no solution."""
    value, evaluations = run.row["value"], run.row["evaluations"]
    if task and task.info.lower_bound and value < task.info.lower_bound * (1 - _ROUNDING):
        return f"claims {value:.10g}, below the certified lower bound {task.info.lower_bound:.10g}"
    spent = run.row.get("budget_spent")
    if budget and (evaluations > budget or (spent is not None and round(spent * budget) != evaluations)):
        return f"claims {evaluations} evaluations, which does not agree with its budget"
    ends_at_value = np.array_equal(run.improved_to[-1:], [value], equal_nan=True)
    if run.improved_to.size and (not ends_at_value or run.improved_at[-1] > evaluations):
        return "has a convergence curve that does not end at its value"
    return ""


def _check_cell(pack: OpenedPack, cell: CellName, task: Task, findings: Findings) -> tuple[int, str]:
    """Return how many of a cell's solutions hold, and what is wrong with the first that does not."""
    checked = 0
    for number, run in pack.claimed[cell].items():
        if not run.solution.size:
            continue
        from_labels = run.row.get("from_labels", False)
        if not from_labels and not _scores_its_value(pack, task, run):
            if _is_noisy(task, run):
                findings.say(f"{cell[1]} is noisy, so the runs of {cell[2]} on it can only be repeated.")
                return 0, ""
            found = task.values(np.array([_cost(task, run, 0)]))[0]
            scores = "is not a valid one" if np.isnan(found) else f"scores {found:.12g}"
            return (
                checked,
                f"Run {number} of {pack.describe(cell)} claims {run.row['value']:.12g}, but its solution "
                f"{scores}.",
            )
        if wrong := (_wrong_for_labels if from_labels else _wrong_scores)(pack, task, run):
            return (
                checked,
                f"The solution of run {number} of {pack.describe(cell)} does not give its {listing(wrong)}.",
            )
        checked += 1
    return checked, ""


def _note_absent_solutions(pack: OpenedPack, findings: Findings) -> None:
    """Record runs without a solution: as not checked if there is a reason, or else as a fault."""
    if not pack.has_store:
        findings.not_checked(
            "the solution of each run", "A pack of this age holds only the best of each cell."
        )
        return
    for cell, runs in pack.claimed.items():
        if all(run.solution.size for run in runs.values()):
            continue
        if cell[1] in pack.manifest.withheld:
            findings.not_checked(f"the solutions on {cell[1]}", "They are withheld with its data.")
        else:
            findings.fault(f"Some runs of {pack.describe(cell)} have no solution.")


def check_solutions(pack: OpenedPack, plan: Plan, findings: Findings) -> None:
    """Evaluate every stored solution once, and compare it with its run's row."""
    tasks = {planned.task.info.key: planned.task for planned in plan.tasks}
    users_own = {planned.task.info.key for planned in plan.tasks if planned.codes}
    budgets = {cell.name: cell.evaluations for cell in pack.manifest.cells}
    _note_absent_solutions(pack, findings)
    checked = 0
    for cell, runs in pack.claimed.items():
        task = tasks.get(cell[:2])
        for number, run in runs.items():
            if reason := _inconsistency(run, budgets.get(cell), task):
                findings.fault(f"Run {number} of {pack.describe(cell)} {reason}.")
                return
        if task is None:
            continue
        may_lack_a_file = cell[:2] in users_own and pack.manifest.packing.left_out
        try:
            with isolated():
                count, fault = _check_cell(pack, cell, task, findings)
        except Exception as error:
            if cell[:2] not in users_own:
                raise
            findings.not_checked(f"the solutions on {cell[1]}", f"The pack's code fails here: {error}")
            continue
        checked += count
        if fault and may_lack_a_file:
            findings.not_checked(
                f"the solutions on {cell[1]}", "They score otherwise without the withheld files."
            )
        elif fault:
            findings.fault(fault)
            return
    if checked:
        findings.say(f"Evaluated again, the solutions of {checked:,} runs give the stored values and scores.")
