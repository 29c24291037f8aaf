"""Make the runs that the store lacks, and store each as it arrives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from metabench.experiment import reuse, store
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.dispatch import Dispatch, Todo
from metabench.experiment.plan import Plan
from metabench.experiment.provenance import edited_files

_PASSES = 3  # a file that is edited as runs read it outdates them, and they are made again


@dataclass
class Outcome:
    made: int = 0
    failures: dict[tuple[str, int], Failure] = field(default_factory=dict)
    """By key and run number."""


def _in_order(cells: Sequence[Cell]) -> list[Cell]:
    """A company at a time, so that workers seldom restart, and a dataset at a time, so that it is laid out
    once. Within that the longest go first, so that no core idles at the end."""
    heaviest = {cell.dataset: cell.effort for cell in sorted(cells, key=lambda cell: cell.effort)}
    return sorted(cells, key=lambda c: (c.company, -heaviest[c.dataset], c.dataset, c.objective, -c.effort))


def made(
    plan: Plan, todo: Todo, dispatch: Dispatch, console: Console
) -> Iterator[tuple[Cell, int, Run | Failure]]:
    """Each run as it arrives, under a progress bar. A fault is told the first time that it comes."""
    if not todo:
        return
    efforts, told = {cell.key: cell.effort for cell in todo.values()}, set()
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TimeElapsedColumn(),
        "elapsed,",
        TimeRemainingColumn(),
        "left",
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=120,
        disable=not console.is_terminal,
    ) as progress:
        bar = progress.add_task("Starting", total=sum(efforts[key] for key, _ in todo))
        for count, (key, number, answer) in enumerate(dispatch(plan, todo), 1):
            cell = todo[key, number]
            if isinstance(answer, Run):
                names = {"objective": cell.objective, "dataset": cell.dataset, "algorithm": cell.algorithm}
                answer = answer._replace(row=names | {"run": number} | answer.row)
            elif (fault := (cell.algorithm, answer.frames or answer.reason)) not in told:
                told.add(fault)
                console.print(f"{cell.algorithm} failed on {cell.dataset}, run {number}: {answer.reason}")
                if answer.detail:
                    console.print(answer.detail)
            progress.update(bar, advance=efforts[key], description=f"{count:,}/{len(todo):,} runs")
            yield cell, number, answer


def _names(cells: Sequence[Cell]) -> str:
    names = list(dict.fromkeys(cell.algorithm for cell in cells))
    return ", ".join(names if len(names) <= 8 else [*names[:7], f"{len(names) - 7} more"])


def _sound_runs(plan: Plan, folder: Path, dispatch: Dispatch, console: Console) -> set[tuple[str, int]]:
    """Those in the store, once the trials are over. Says why any others do not hold."""
    found = reuse.survey(_in_order(plan.cells), plan.config.runs, folder, plan.base)
    todo = {(trial.cell.key, trial.numbers[0]): trial.cell for trial in found.trials}
    answers = {(cell.key, number): answer for cell, number, answer in made(plan, todo, dispatch, console)}
    kept = defaultdict(list)
    for trial in found.trials:
        numbers = reuse.conclude(trial, answers[trial.cell.key, trial.numbers[0]], folder)
        found.sound.update((trial.cell.key, number) for number in numbers)
        if numbers:
            kept[trial.why].append(trial.cell)
        else:
            found.outdated[f"{trial.why}, and a trial run did not repeat"].append(trial.cell)
    for run, answer in answers.items():
        if isinstance(answer, Run) and run not in found.sound:
            store.save(folder, run[0], answer)
            found.sound.add(run)
    saved = {cell.key for cells in kept.values() for cell in cells}
    for why, cells in kept.items():
        console.print(f"Keeping the runs of {_names(cells)}: {why}, but a trial run repeated.")
    for why, cells in found.outdated.items():
        if lost := [cell for cell in cells if cell.key not in saved]:
            console.print(f"Making runs of {_names(lost)} again: {why}.")
    return found.sound


def run_missing(plan: Plan, folder: Path, dispatch: Dispatch, console: Console) -> Outcome:
    sound, numbers = _sound_runs(plan, folder, dispatch, console), range(1, plan.config.runs + 1)
    wanted = {(cell.key, number): cell for cell in _in_order(plan.cells) for number in numbers}
    todo = {run: cell for run, cell in wanted.items() if run not in sound}
    console.print(f"{len(wanted):,} runs: {len(sound):,} already stored, {len(todo):,} to make.")
    outcome = Outcome()
    for _ in range(_PASSES):
        readers = set()
        for cell, number, answer in made(plan, todo, dispatch, console):
            if isinstance(answer, Failure):
                outcome.failures[cell.key, number] = answer
                continue
            store.save(folder, cell.key, answer)
            outcome.made += 1
            if answer.made_with and answer.made_with.files:
                readers.add(cell.key)
        todo = {
            run: cell
            for run, cell in wanted.items()
            if cell.key in readers and _overtaken(plan, folder, *run)
        }
        for run in todo:
            store.set_aside(folder, *run)
        if todo:
            console.print(
                f"A file that {_names(list(todo.values()))} reads has changed, so runs are made again."
            )
    outcome.failures |= dict.fromkeys(todo, Failure("a file that it reads keeps changing"))
    return outcome


def _overtaken(plan: Plan, folder: Path, key: str, number: int) -> bool:
    """A file that is not here at all may lie on the worker's own machine."""
    run = store.read(folder, key, number)
    edited = edited_files(run.made_with, plan.base) if run and run.made_with else []
    return any((plan.base / path).exists() for path in edited)
