"""What `stats` and `report` share: which results some paths name, and where their output goes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from metabench.analysis import results
from metabench.analysis.choices import choose, find_control, find_measure
from metabench.analysis.compare import Comparison, compare_runs
from metabench.analysis.from_store import restore
from metabench.analysis.joining import join
from metabench.analysis.results import MANIFEST, RUNS, Results
from metabench.analysis.ties import TOLERANCE
from metabench.core.errors import InputError
from metabench.core.files import publish, safe_name
from metabench.core.names import matches
from metabench.core.phrases import one_line
from metabench.report.terminal import console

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


@dataclass(frozen=True)
class Job:
    results: Results
    """Only what was chosen."""
    comparison: Comparison
    folder: Path
    subfolder: str
    """Empty, or such as `measures/<measure>/` or `subsets/<names>/`."""

    @property
    def destination(self) -> Path:
        return self.folder / self.subfolder

    def publish(self, section: str, files: Mapping[str, bytes]) -> None:
        """Each subfolder is a section of the experiment's folder, so a new run outdates them all."""
        section = f"{section} {self.subfolder}".strip()
        publish(self.folder, section, {self.subfolder + name: content for name, content in files.items()})


def tell(message: str) -> None:
    console(stderr=True).print(one_line(message), soft_wrap=True)


def _distinct(path: Paths) -> list[Path]:
    paths: dict[Path, Path] = {}
    for given in [path] if isinstance(path, Path | str) else path:
        paths.setdefault(Path(given).resolve(), Path(given))
    return list(paths.values())


def tree_of(path: Paths) -> Path | None:
    """The path, if it is one folder of experiments, each of which is compared by itself."""
    first, *others = _distinct(path)
    if others or any(found == first or not found.is_dir() for found in results.find(first)):
        return None
    return first


def _refusals(everything: list[Results], check: Callable[[Results], str]) -> dict[int, InputError]:
    """The places of the experiments that have no such measure or control. It is an error if none has."""
    refusals = {}
    for place, found in enumerate(everything):
        try:
            check(found)
        except InputError as error:
            refusals[place] = error
    if len(refusals) == len(everything):
        raise refusals[0].at(str(everything[0].source or everything[0].name))
    return refusals


def _chosen(everything: list[Results], choices: Choices) -> list[tuple[Results, str]]:
    """What is left of each experiment, and the subfolder that keeps its tables apart from the whole's."""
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
            tell(f"Skipping {found.source}, which has none of the runs chosen.")
        elif len(runs) == len(found.runs):
            chosen.append((found, ""))
        else:
            chosen.append((found.only(runs), f"subsets/{safe_name('+'.join(words))}/"))
    return chosen


def _control(found: Results, named: str | None) -> str | None:
    if named is not None:
        return find_control(found.runs, named, found.titles)
    in_config = (found.manifest.get("config") or {}).get("control")
    return in_config if in_config in set(found.runs["algorithm"]) else None


def _is_objective(measure: str, found: Results) -> bool:
    """Whether a word names some of the rows, as an indicator's does, and no column."""
    return bool(matches(measure, found.runs["objective"].unique())) and not matches(
        measure, found.runs.columns
    )


def prepare(path: Paths, *, out: Path | str | None = None, **choices: Unpack[Choices]) -> list[Job]:
    """Read and compare everything before anything is written. Only a tree gives more than one job."""
    paths = _distinct(path)
    for given in paths:
        restore(given)
    tree = tree_of(path)
    measure, maximise, control = (
        choices.get("measure", "value"),
        choices.get("maximise"),
        choices.get("control"),
    )
    everything = results.load_all(paths, choices.get("columns") or {})
    if (
        measure != "value"
        and not choices.get("objectives")
        and all(_is_objective(measure, f) for f in everything)
    ):
        measure, choices["objectives"] = "value", [measure]
    if len(everything) > 1 and not tree:
        name = "+".join(path.resolve().stem for path in paths)
        everything = [join(everything, name, measure, maximise, choices.get("objectives"))]
    chosen = _chosen(everything, choices)
    unmeasured = _refusals([found for found, _ in chosen], lambda found: find_measure(found.runs, measure))
    for place, error in unmeasured.items():
        tell(f"Skipping {chosen[place][0].source}. {error}")
    chosen = [entry for place, entry in enumerate(chosen) if place not in unmeasured]
    lacking = _refusals([found for found, _ in chosen], lambda found: _control(found, control) or "")

    jobs = []
    for place, (found, subfolder) in enumerate(chosen):
        if place in lacking:
            tell(f"{found.source} has no algorithm '{control}', so it keeps its own control.")
        comparison = compare_runs(
            found.runs,
            measure,
            maximise,
            _control(found, None if place in lacking else control),
            choices.get("alpha", 0.05),
            choices.get("tolerance", TOLERANCE),
        )
        if measure != "value" and comparison.measure != "value":
            subfolder += f"measures/{safe_name(comparison.measure)}/"
        folder = found.folder or Path("results") / f"{safe_name(found.name)}-stats"
        if out is not None:
            target = Path(out) / folder.relative_to(tree) if tree else Path(out)
            if target.resolve() != folder.resolve():
                folder, subfolder = target, ""
        if folder != found.folder and (folder / RUNS).exists() and (folder / MANIFEST).exists():
            raise InputError(
                f"{folder} holds another experiment, whose tables would be replaced. Choose another --out."
            )
        jobs.append(Job(found, comparison, folder, subfolder))
    return jobs
