"""Make the runs that the store lacks, and store each as it arrives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from metabench.core.errors import InputError
from metabench.core.phrases import listing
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
    unchecked: set[str] = field(default_factory=set)
    """The keys of the cells whose stored runs are left out, because their repeat check failed to run."""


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
    return listing(dict.fromkeys(cell.algorithm for cell in cells))


def _try_again(
    plan: Plan, checks: Sequence[reuse.RepeatCheck], dispatch: Dispatch, console: Console
) -> dict[tuple[str, int], Run | Failure]:
    todo = {check.run: check.cell for check in checks}
    return {(cell.key, number): answer for cell, number, answer in made(plan, todo, dispatch, console)}


def _repeat_checks(
    plan: Plan, checks: Sequence[reuse.RepeatCheck], folder: Path, dispatch: Dispatch, console: Console
) -> list[tuple[reuse.RepeatCheck, Run | Failure, bool]]:
    """Return each check with its new run, and whether that repeats. Nothing is stored or set aside.

    A user's run that differs is made once more, to tell changed code from code that never repeats.
    """
    answers = _try_again(plan, checks, dispatch, console)
    results, differing = [], []
    for check in checks:
        answer, stored = answers[check.run], store.read(folder, check.key, check.numbers[0])
        repeated = isinstance(answer, Run) and stored is not None and reuse.repeats(answer, stored)
        if isinstance(answer, Run) and not repeated and check.cell.has_user_code:
            differing.append((check, answer))
        else:
            results.append((check, answer, repeated))
    second_answers = _try_again(plan, [check for check, _ in differing], dispatch, console)
    for check, first in differing:
        second = second_answers[check.run]
        if isinstance(second, Run) and not reuse.repeats(second, first):
            raise InputError(
                f"{check.cell.algorithm} on {check.cell.dataset} is not repeatable: the same seed gave two "
                "different runs, so its stored runs cannot be checked against today's code. Draw every "
                "random number from `rng`, or in an objective or function from np.random, which metabench "
                "seeds. Do not use the clock or an unseeded generator. To use the stored runs without this "
                "check, add --trust-stored (in Python, trust_stored=True)."
            )
        results.append((check, second, False))
    return results


def _valid_runs(
    plan: Plan, folder: Path, dispatch: Dispatch, console: Console, outcome: Outcome, trust_stored: bool
) -> set[tuple[str, int]]:
    """Return the stored runs that hold after the repeat checks, and say why any others do not."""
    found = reuse.survey(
        _in_order(plan.cells), plan.config.runs, folder, plan.base, trust_stored=trust_stored
    )
    kept, new_runs = defaultdict(list), {}
    for check, answer, repeated in _repeat_checks(plan, found.checks, folder, dispatch, console):
        cell = check.cell
        if isinstance(answer, Failure):
            outcome.unchecked.add(cell.key)
            failure = answer._replace(reason=f"a stored run could not be repeated: {answer.reason}")
            outcome.failures |= {(cell.key, number): failure for number in range(1, plan.config.runs + 1)}
            continue
        new_runs[check.run] = answer
        if repeated:
            found.valid.update((cell.key, number) for number in reuse.keep(check, answer, folder, plan.base))
            kept[check.why].append(cell)
        else:
            reuse.discard(check, folder)
            why = check.why or "something that they depend on has changed"
            found.outdated[f"{why}, and a stored run did not repeat"].append(cell)
    for (key, number), run in new_runs.items():
        if (key, number) not in found.valid:
            store.save(folder, key, run)
            found.valid.add((key, number))
    saved = {cell.key for why, cells in kept.items() if why for cell in cells}
    for why, cells in kept.items():
        if why:
            console.print(f"Keeping the runs of {_names(cells)}: {why}, but a stored run repeated.")
    for why, cells in found.outdated.items():
        if lost := [cell for cell in cells if cell.key not in saved]:
            console.print(f"Making runs of {_names(lost)} again: {why}.")
    if unchecked := [cell for cell in plan.cells if cell.key in outcome.unchecked]:
        console.print(
            f"The stored runs of {_names(unchecked)} are left out of the tables where one of them failed to "
            "run again. They stay in the store, and are used once the error is gone."
        )
    return found.valid - outcome.failures.keys()


def run_missing(
    plan: Plan, folder: Path, dispatch: Dispatch, console: Console, *, trust_stored: bool = False
) -> Outcome:
    """Check the stored runs, and make those that the store lacks."""
    outcome, numbers = Outcome(), range(1, plan.config.runs + 1)
    valid = _valid_runs(plan, folder, dispatch, console, outcome, trust_stored)
    wanted = {(cell.key, number): cell for cell in _in_order(plan.cells) for number in numbers}
    todo = {run: cell for run, cell in wanted.items() if run not in valid and run not in outcome.failures}
    console.print(f"{len(wanted):,} runs: {len(valid):,} already stored, {len(todo):,} to make.")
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
    """Whether a file that a stored run read has been edited since."""
    run = store.read(folder, key, number)
    return bool(run and run.made_with and edited_files(run.made_with, plan.base))
