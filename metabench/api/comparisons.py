"""What `stats` and `report` share: which results some paths name, and where their output goes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from metabench.analysis.choices import choose, find_control, find_measure
from metabench.analysis.compare import compare_runs
from metabench.analysis.directions import is_ours
from metabench.analysis.ties import TOLERANCE
from metabench.api.outputs import Job, default_control
from metabench.core.errors import InputError
from metabench.core.events import say
from metabench.core.files import safe_name
from metabench.core.names import matches
from metabench.core.phrases import listing
from metabench.experiment.folder import restore, with_details
from metabench.importers import loading
from metabench.importers.measures import with_usual_direction
from metabench.records.file_names import MANIFEST, RUNS
from metabench.records.results import Results

Paths = Path | str | Sequence[Path | str]


class Choices(TypedDict, total=False):
    """The options of `stats` and `report`, as `metabench.compare` takes them."""

    control: str | None
    alpha: float
    measure: str
    maximise: bool | None
    tolerance: float
    algorithms: Sequence[str] | None
    datasets: Sequence[str] | None
    objectives: Sequence[str] | None
    columns: Mapping[str, str] | None
    suite: str | None


def _distinct(path: Paths) -> list[Path]:
    """Return the paths as a list, without those that name the same file again."""
    given = [Path(path)] if isinstance(path, Path | str) else map(Path, path)
    paths: dict[Path, Path] = {}
    for one in given:
        paths.setdefault(one.resolve(), one)
    return list(paths.values())


def tree_of(path: Paths) -> Path | None:
    """Return the path if it is one folder of experiments, each of which is compared by itself."""
    first, *others = _distinct(path)
    if others or any(found == first or not found.is_dir() for found in loading.find(first)):
        return None
    return first


def _refusals(everything: list[Results], check: Callable[[Results], object]) -> dict[int, InputError]:
    """Return the errors of the experiments that fail a check, by index. If all fail, the first is raised."""
    refusals = {}
    for index, found in enumerate(everything):
        try:
            check(found)
        except InputError as error:
            refusals[index] = error
    if len(refusals) == len(everything):
        raise refusals[0].at(str(everything[0].source or everything[0].name))
    return refusals


def _chosen(everything: list[Results], choices: Choices) -> list[tuple[Results, str]]:
    """Return the chosen runs of each experiment, with the subfolder that keeps a subset's tables apart."""
    wanted = {
        "algorithm": choices.get("algorithms"),
        "dataset": choices.get("datasets"),
        "objective": choices.get("objectives"),
    }
    titles = {label: title for found in everything for label, title in found.titles.items()}
    words = [word for words in wanted.values() for word in words or []]
    chosen = []
    for found, runs in zip(everything, choose([f.runs for f in everything], wanted, titles), strict=True):
        if runs.empty:
            say(f"Skipping {found.source}, which has none of the runs chosen.")
        elif len(runs) == len(found.runs):
            chosen.append((found, ""))
        else:
            chosen.append((found.only(runs), f"subsets/{safe_name('+'.join(words))}/"))
    return chosen


def _column(found: Results, measure: str) -> str:
    """Return the column to compare: the one that the user named, or else the one that holds the results."""
    return found.measure if measure == "value" or not is_ours(found.runs) else measure


def _with_measure(chosen: list[tuple[Results, str]], measure: str) -> list[tuple[Results, str]]:
    """Skip the experiments that do not have the measure."""
    lacking = _refusals(
        [found for found, _ in chosen], lambda found: find_measure(found.runs, _column(found, measure))
    )
    for index, error in lacking.items():
        say(f"Skipping {chosen[index][0].source}. {error}")
    return [entry for index, entry in enumerate(chosen) if index not in lacking]


def _controls(everything: list[Results], named: str | None) -> list[str | None]:
    """Return each experiment's control: the named one if it has it, or else its config's."""
    if named is None:
        return [default_control(found) for found in everything]
    lacking = _refusals(everything, lambda found: find_control(found.runs, named, found.titles))
    for index in lacking:
        say(f"{everything[index].source} has no algorithm '{named}', so it keeps its own control.")
    return [
        default_control(found) if index in lacking else find_control(found.runs, named, found.titles)
        for index, found in enumerate(everything)
    ]


def _is_objective(measure: str, found: Results) -> bool:
    """Return whether the measure that the user chose is the name of an objective, and not of a column."""
    return bool(matches(measure, found.runs["objective"].unique())) and not matches(
        measure, found.runs.columns
    )


def _place(found: Results, subfolder: str, out: Path | str | None, tree: Path | None) -> tuple[Path, str]:
    """Return the folder and the subfolder for one comparison's output."""
    folder = found.folder or Path("results") / f"{safe_name(found.name)}-stats"
    if out is not None:
        target = Path(out) / folder.relative_to(tree) if tree else Path(out)
        if target.resolve() != folder.resolve():
            folder, subfolder = target, ""
    if folder != found.folder and (folder / RUNS).exists() and (folder / MANIFEST).exists():
        raise InputError(
            f"{folder} holds another experiment, whose tables would be replaced. Choose another --out."
        )
    return folder, subfolder


def prepare_jobs(
    path: Paths, *, out: Path | str | None = None, details: bool = False, **choices: Unpack[Choices]
) -> list[Job]:
    """Read and compare everything before anything is written. Only a tree gives more than one job.

    With `details`, the results also have the curves, solutions and audits that a report shows.
    """
    paths = _distinct(path)
    for given in paths:
        restore(given)
    tree = tree_of(path)
    measure, maximise = choices.get("measure", "value"), choices.get("maximise")
    everything = loading.load_all(paths, choices.get("columns") or {}, measure)
    names_objective = measure != "value" and all(_is_objective(measure, found) for found in everything)
    if names_objective and not choices.get("objectives"):
        measure, choices["objectives"] = "value", [measure]
    if details:
        everything = [with_details(found) for found in everything]
    if len(everything) > 1 and not tree:
        from metabench.importers.joining import join  # the vocabulary is slow to load

        everything = [
            join(
                everything, paths[0].resolve().stem, measure, choices.get("objectives"), choices.get("suite")
            )
        ]
    if len(paths) > 1:
        name = (
            listing((path.resolve().stem for path in paths), 4, last="+")
            .replace(", ", "+")
            .replace(" and ", "+")
        )
        everything = [replace(found, name=name) for found in everything]
    chosen = _with_measure(_chosen(everything, choices), measure)
    controls = _controls([found for found, _ in chosen], choices.get("control"))
    alpha, tolerance = choices.get("alpha", 0.05), choices.get("tolerance", TOLERANCE)
    jobs = []
    for (found, subfolder), control in zip(chosen, controls, strict=True):
        column = find_measure(found.runs, _column(found, measure))
        runs = with_usual_direction(found.runs, column)
        comparison = compare_runs(runs, column, maximise, control, alpha, tolerance)
        if measure != "value" and comparison.measure != "value":
            subfolder += f"measures/{safe_name(comparison.measure)}/"
        jobs.append(Job(found, comparison, *_place(found, subfolder, out, tree)))
    return jobs
