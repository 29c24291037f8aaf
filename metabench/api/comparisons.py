"""What `stats` and `report` share: which experiments a path names, and where their output goes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from metabench.analysis.choices import find_control, find_measure
from metabench.analysis.compare import Comparison, compare
from metabench.analysis.results import MANIFEST, RUNS, Results, find, load
from metabench.core.errors import InputError
from metabench.core.files import publish, safe_name
from metabench.report.terminal import console
from metabench.report.view import plain


@dataclass(frozen=True)
class Job:
    results: Results
    comparison: Comparison
    folder: Path
    subfolder: str
    """Empty, or `measures/<measure>/`."""

    @property
    def destination(self) -> Path:
        return self.folder / self.subfolder

    def publish(self, section: str, files: Mapping[str, bytes]) -> None:
        """Each measure is a section of the experiment's folder, so a new run outdates them all."""
        section = f"{section} {self.subfolder}".strip()
        publish(self.folder, section, {self.subfolder + name: content for name, content in files.items()})


def tell(message: str) -> None:
    console(stderr=True).print(plain(message), soft_wrap=True)


def is_tree(path: Path) -> bool:
    return find(path) != [path]


def _refusals(
    everything: dict[Path, Results], check: Callable[[pd.DataFrame, str], str], name: str
) -> dict[Path, InputError]:
    """The experiments that have no such measure or control. It is an error if none has."""
    refusals = {}
    for path, results in everything.items():
        try:
            check(results.runs, name)
        except InputError as error:
            refusals[path] = error
    if len(refusals) == len(everything):
        path, first = next(iter(refusals.items()))
        raise InputError(f"{path}: {first}")
    return refusals


def prepare(
    path: Path,
    *,
    control: str | None,
    alpha: float,
    measure: str,
    maximise: bool | None,
    out: Path | str | None,
) -> list[Job]:
    """Read and compare everything before anything is written."""
    everything = {source: load(source) for source in find(path)}
    for source, error in _refusals(everything, find_measure, measure).items():
        tell(f"Skipping {source}. {error}")
        del everything[source]
    lacking = {} if control is None else _refusals(everything, find_control, control)
    jobs = []
    for source, results in everything.items():
        chosen = control
        if source in lacking:
            tell(f"{source} has no algorithm '{control}', so it keeps its own control.")
        if chosen is None or source in lacking:
            chosen = (results.manifest.get("config") or {}).get("control")
            chosen = chosen if chosen in set(results.runs["algorithm"]) else None
        comparison = compare(results.runs, measure=measure, maximise=maximise, control=chosen, alpha=alpha)
        folder = results.folder or Path("results") / f"{safe_name(results.name)}-stats"
        subfolder = "" if comparison.measure == "value" else f"measures/{safe_name(comparison.measure)}/"
        if out is not None and (target := Path(out) / source.relative_to(path)).resolve() != folder.resolve():
            folder, subfolder = target, ""
        if folder != results.folder and (folder / RUNS).exists() and (folder / MANIFEST).exists():
            raise InputError(
                f"{folder} holds another experiment, whose tables would be replaced. Choose another --out."
            )
        jobs.append(Job(results, comparison, folder, subfolder))
    return jobs
