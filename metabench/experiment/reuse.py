"""Which stored runs still hold.

A run is found by its cell's key, so other settings, data or code never meet it. If a file that it read has
been edited, it is made again. If only a version differs, one run of the cell is made again as a trial: if
that repeats, the others are kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metabench.experiment import format1, store
from metabench.experiment.cells import Cell, Failure, Provenance, Run
from metabench.experiment.provenance import changed_versions, edited_files, version

_FORMAT_1 = "an earlier metabench stored them"


class Recheck(NamedTuple):
    """Stored runs of one cell that were made under other versions."""

    cell: Cell
    key: str
    """Under which they are stored."""
    numbers: list[int]
    """The first is the one to repeat."""
    why: str


@dataclass
class Survey:
    sound: set[tuple[str, int]] = field(default_factory=set)
    trials: list[Recheck] = field(default_factory=list)
    outdated: dict[str, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    """The cells whose runs have to be made again, by the reason."""


def _trial(cell: Cell, key: str, evaluations: dict[int, int], why: str) -> Recheck:
    """The longest run is the likeliest to meet a change, and the last to show a plug-in's stale state."""
    numbers = sorted(evaluations, reverse=True)
    return Recheck(
        cell, key, numbers if cell.company else sorted(numbers, key=lambda n: -evaluations[n]), why
    )


def survey(cells: Sequence[Cell], runs: int, folder: Path, base: Path) -> Survey:
    """Runs that an edit has outdated are set aside at once."""
    found, numbers, keys = Survey(), range(1, runs + 1), {cell.key for cell in cells}
    for cell in cells:
        older: dict[str, dict[int, int]] = defaultdict(dict)
        for number in numbers:
            run = store.read(folder, cell.key, number)
            if not run or not run.made_with:
                continue
            if edited := edited_files(run.made_with, base):
                store.set_aside(folder, cell.key, number)
                found.outdated[f"{edited[0]} has changed"].append(cell)
            elif why := changed_versions(run.made_with):
                older[why][number] = run.row["evaluations"]
            else:
                found.sound.add((cell.key, number))
        found.trials += [_trial(cell, cell.key, evaluations, why) for why, evaluations in older.items()]
    if len(found.sound) < len(cells) * runs:
        others = {key: stored for key, stored in store.contents(folder).items() if key not in keys}
        _survey_format1(found, cells, numbers, folder, format1.stored_cells(folder, others))
    return found


def _survey_format1(
    found: Survey,
    cells: Sequence[Cell],
    numbers: range,
    folder: Path,
    keys: dict[tuple[str, str, str], list[str]],
) -> None:
    pending = {(trial.key, number) for trial in found.trials for number in trial.numbers} | found.sound
    for cell in cells:
        lacking = [number for number in numbers if (cell.key, number) not in pending]
        for key in keys.get((cell.objective, cell.dataset, cell.algorithm), []):
            runs = {number: store.read(folder, key, number) for number in lacking}
            rows = {n: run.row for n, run in runs.items() if run and run.row["seed"] == cell.seed(n)}
            if rows and format1.may_be_from(cell, key, folder):
                evaluations = {number: row["evaluations"] for number, row in rows.items()}
                found.trials.append(_trial(cell, key, evaluations, _FORMAT_1))
            elif rows:
                found.outdated[f"{_FORMAT_1}, and their code or settings may have changed since"].append(cell)


def _repeats(new: Run, old: Run) -> bool:
    """Scores may round otherwise, but the search itself must be the same to the last bit."""
    parts = ("solution", "improved_at", "improved_to", "marks")
    if not all(np.array_equal(getattr(new, part), getattr(old, part)) for part in parts):
        return False
    figures = [name for name, value in new.row.items() if name != "seconds" and not isinstance(value, str)]
    if not old.made_with:  # its scores are worked out anew
        figures = ["evaluations"]
    ours, theirs = (np.array([run.row.get(name) for name in figures], float) for run in (new, old))
    return np.allclose(ours, theirs, rtol=1e-9, atol=1e-12, equal_nan=True)


def conclude(trial: Recheck, answer: Run | Failure, folder: Path) -> list[int]:
    """Keep the trial's runs if its first has repeated, or else set them aside. Returns those kept."""
    cell, kept = trial.cell, []
    first = store.read(folder, trial.key, trial.numbers[0])
    if not isinstance(answer, Run) or not first or not _repeats(answer, first):
        for number in trial.numbers if trial.key == cell.key else []:
            store.set_aside(folder, cell.key, number)
        return []
    assert answer.made_with
    for number in trial.numbers:
        run = store.read(folder, trial.key, number)
        if run and not run.made_with:
            run = format1.upgrade_run(run, cell, answer)
        if run:
            libraries, files = run.made_with or answer.made_with
            versions = {name: version(name) or "" for name in libraries}
            store.save(folder, cell.key, run._replace(made_with=Provenance(versions, files)))
            kept.append(number)
    return kept
