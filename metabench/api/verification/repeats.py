"""Check 3: a sample of the runs, which the author cannot foresee, repeats."""

import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from metabench.analysis.pairs import rank_sum
from metabench.api.verification.opened import Findings, OpenedPack
from metabench.core.phrases import listing
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.dispatch import Todo
from metabench.experiment.plan import Plan
from metabench.experiment.reuse import differing_columns, repeats
from metabench.experiment.runner import Answers
from metabench.records.manifest import CellName
from metabench.records.measures import SCORES

ALPHA = 0.01
"""The chance, over all cells, of rejecting honest runs that can only be compared in distribution."""
FEWEST_RUNS, MOST_RUNS = 5, 30
"""The fewest and the most runs of a cell in the rank-sum test."""

MakeRuns = Callable[[Plan, Todo], Answers]


def draw_sample(plan: Plan, numbers: dict[CellName, list[int]], size: int) -> Todo:
    """Draw so many of these runs for each algorithm, spread over as many of its cells as possible."""
    rng = random.SystemRandom()
    todo: Todo = {}
    for label in plan.variants:
        candidates = []
        for cell in (cell for cell in plan.cells if cell.algorithm == label):
            held = numbers.get(cell.name, [])
            shuffled = rng.sample(held, len(held))
            candidates += [((turn, rng.random()), number, cell) for turn, number in enumerate(shuffled)]
        candidates.sort(key=lambda candidate: candidate[0])
        todo |= {(cell.key, number): cell for _, number, cell in candidates[:size]}
    return todo


def _differences(pack: OpenedPack, ours: Run, theirs: Run) -> list[str]:
    """List what differs between a run that was made here and the pack's, time aside."""
    differing = differing_columns(ours.row, theirs.row)
    if not pack.manifest.has_current_scores:
        differing = [name for name in differing if name in ("value", "evaluations")]
    for title, name in (
        ("curve", "improved_to"),
        ("curve", "improved_at"),
        ("curve", "marks"),
        ("solution", "solution"),
        ("trace", "trace"),
    ):
        new, old = getattr(ours, name), getattr(theirs, name)
        is_held = old.size or (pack.has_store and title == "curve")
        if is_held and (
            new.shape != old.shape or not np.allclose(new, old, rtol=1e-9, atol=0, equal_nan=True)
        ):
            differing.append(title)
    return list(dict.fromkeys(differing))


def _compare_distributions(
    pack: OpenedPack, plan: Plan, cells: list[Cell], make_runs: MakeRuns, findings: Findings
) -> None:
    """Compare each cell's values with new ones by the rank-sum test, with Bonferroni's correction."""
    alpha = ALPHA / len(cells)
    for cell in cells:
        claimed, where = pack.claimed[cell.name], pack.describe(cell.name)
        numbers = random.SystemRandom().sample(list(claimed), min(len(claimed), MOST_RUNS))
        apart = np.arange(len(numbers), dtype=float)
        if (cell.code.source, cell.code.name) == ("built_in", "cmaes") and "cmaes" in pack.manifest.versions:
            findings.not_checked(
                f"the runs of {where}", "They come from the library cmaes, which this version no longer uses."
            )
            continue
        if len(numbers) < FEWEST_RUNS or rank_sum(apart, apart + len(numbers)).p_value > alpha:
            findings.not_checked(
                f"the runs of {where}", f"{len(numbers)} runs are too few to compare in distribution."
            )
            continue
        answers = make_runs(plan, {(cell.key, number): cell for number in numbers}).values()
        ours = np.array([answer.row["value"] for answer in answers if isinstance(answer, Run)])
        if len(ours) < len(numbers):
            findings.not_checked(f"the runs of {where}", "Some of them fail here.")
        elif np.isnan(ours).any():
            findings.not_checked(f"the runs of {where}", "They have no values to compare in distribution.")
        elif (p := rank_sum(ours, np.array([claimed[n].row["value"] for n in numbers])).p_value) <= alpha:
            findings.fault(f"The runs of {where} differ in distribution (rank-sum p = {p:.2g}).")
        else:
            findings.say(f"{where}: {len(numbers)} runs agree in distribution (rank-sum p = {p:.2g}).")


def _has_other_scores_only(cell: Cell, differing: list[str]) -> bool:
    """Return whether a repeated run has the pack's objective value but other scores, such as ARI.

    `differing` names the columns that differ. Rounding on another platform does not explain this, unless
    different partitions can share a value, as under a label-based objective or the user's own.
    """
    may_tie = cell.task.info.uses_labels or cell.has_users_task
    return not may_tie and "value" not in differing and not SCORES.keys().isdisjoint(differing)


def _judge_difference(
    pack: OpenedPack, plan: Plan, cell: Cell, ours: Run, make_runs: MakeRuns, findings: Findings
) -> bool:
    """Judge a run that differs from the pack's.

    Returns whether its cell is to be compared in distribution.
    """
    number, where = ours.row["run"], pack.describe(cell.name)
    theirs = pack.claimed[cell.name][number]
    differing = _differences(pack, ours, theirs)
    sentence = f"Run {number} of {where} differs in its {listing(differing, 4)}"
    if differing[0] in theirs.row:
        sentence += (
            f": {differing[0]} is {theirs.row[differing[0]]} in the pack and {ours.row[differing[0]]} here"
        )
    if cell.has_user_code and (left_out := pack.manifest.packing.left_out):
        findings.not_checked(
            f"the runs of {where}", f"They differ without {listing(left_out)}, which is withheld."
        )
        return False
    if cell.has_user_code:
        (again,) = make_runs(plan, {(cell.key, number): cell}).values()
        if not isinstance(again, Run) or not repeats(again, ours):
            findings.not_checked(
                f"the exact runs of {where}", "Its code gives different runs under one seed."
            )
            return True
    if pack.differences and not _has_other_scores_only(cell, differing):
        findings.say(f"{sentence}.")
        return True
    findings.fault(f"{sentence}.")
    return False


def _check_missing_runs(
    pack: OpenedPack, plan: Plan, size: int, make_runs: MakeRuns, findings: Findings
) -> None:
    """Try the runs that the pack reports as failed. Where it should repeat, they must fail here too."""
    if pack.platform_differences:
        return
    depend_on_machine = [
        entry for entry in pack.manifest.missing if plan.config.time_limit and "time limit" in entry.reason
    ]
    numbers = {
        cell.name: [n for n in range(1, plan.config.runs + 1) if n not in pack.claimed.get(cell.name, {})]
        for cell in plan.cells
        if cell.name in pack.claimed and not any(entry.covers(cell.name) for entry in depend_on_machine)
    }
    todo = draw_sample(plan, numbers, size)
    for (key, number), answer in make_runs(plan, todo).items():
        if isinstance(answer, Run):
            findings.fault(
                f"The pack leaves out run {number} of {pack.describe(todo[key, number].name)} as failed, "
                "but it succeeds."
            )
            return


def check_sample_repeats(
    pack: OpenedPack, plan: Plan, size: int, make_runs: MakeRuns, findings: Findings
) -> None:
    """Make `size` runs of each algorithm again, and compare them with the pack's."""
    if pack.differences:
        findings.not_checked(
            "repetition on the author's platform and version",
            f"Rounding can change a run, and these differ: {'; '.join(pack.differences)}.",
        )
    _check_missing_runs(pack, plan, size, make_runs, findings)
    plan = replace(plan, config=plan.config.model_copy(update={"time_limit": None}))
    todo = draw_sample(plan, {cell: list(runs) for cell, runs in pack.claimed.items()}, size)
    repeated: dict[str, list[bool]] = {cell.algorithm: [] for cell in todo.values()}
    differing: dict[str, tuple[Cell, Run]] = {}
    for (key, number), answer in make_runs(plan, todo).items():
        cell = todo[key, number]
        same = isinstance(answer, Run) and not _differences(pack, answer, pack.claimed[cell.name][number])
        repeated[cell.algorithm].append(same)
        if isinstance(answer, Failure):
            findings.not_checked(
                f"the runs of {pack.describe(cell.name)}", f"They fail here: {answer.reason}"
            )
        elif not same:
            differing.setdefault(key, (cell, answer))
    for label, outcomes in repeated.items():
        findings.say(f"{label}: {sum(outcomes)} of {len(outcomes)} sampled runs repeat.")
    in_distribution = [
        cell
        for cell, ours in differing.values()
        if _judge_difference(pack, plan, cell, ours, make_runs, findings)
    ]
    if in_distribution and not findings.faults:
        _compare_distributions(pack, plan, in_distribution, make_runs, findings)
