"""An unpacked pack: what it claims, what of it can be run here, and what the checks have found."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from metabench.api.pack_results import RESULTS, packing_versions
from metabench.experiment import provenance
from metabench.experiment.cells import Run
from metabench.experiment.collect import read_store
from metabench.experiment.folder import read_results, read_solutions
from metabench.experiment.manifest import machine
from metabench.records.manifest import CellName, Manifest

Claimed = dict[CellName, dict[int, Run]]
"""The pack's runs, by cell and run number."""

_NOTHING = np.empty(0)


@dataclass
class Findings:
    """What the checks have found. Each is said as soon as it is known."""

    say: Callable[[str], None]
    faults: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        """Return one line that begins with `Verified`, `Partly verified` or `NOT VERIFIED`."""
        if self.faults:
            return f"NOT VERIFIED. {self.faults[0]}"
        if not self.unchecked:
            return "Verified."
        shown = self.unchecked
        if len(shown) > 8:
            shown = [*shown[:7], f"{len(shown) - 7} more, listed above"]
        return f"Partly verified. Nothing is wrong in what was checked. Not checked: {'; '.join(shown)}."

    def fault(self, sentence: str) -> None:
        """Record that something in the pack is not as it claims."""
        self.faults.append(sentence)
        self.say(sentence)

    def not_checked(self, what: str, why: str) -> None:
        """Record that something could not be checked, and why."""
        if what not in self.unchecked:
            self.unchecked.append(what)
            self.say(f"Not checked: {what}. {why}")


@dataclass
class OpenedPack:
    """A pack in the folder that it was unpacked to."""

    folder: Path
    manifest: Manifest

    @property
    def results_folder(self) -> Path:
        """The folder of its runs, tables and report."""
        return self.folder / RESULTS

    @property
    def has_store(self) -> bool:
        """Return whether it holds each run's solution. The packs of version 0.2.0 hold only runs.csv."""
        return bool(self.manifest.packing.versions) or (self.results_folder / "store").is_dir()

    @property
    def packed_by_this_version(self) -> bool:
        """Return whether its tables and report were written by the very code that is running."""
        return self.manifest.packing.versions.get("metabench") == packing_versions()["metabench"]

    @cached_property
    def platform_differences(self) -> list[str]:
        """List the ways in which this platform differs from the one that made the runs."""
        here = {name: provenance.version(name) for name in self.manifest.versions if name != "metabench"}
        here |= {"python": platform.python_version(), "system": machine()["system"], "cpu": machine()["cpu"]}
        there = self.manifest.versions | self.manifest.machine
        differing = [name for name in here if here[name] != there.get(name)]
        return [f"{name} {there.get(name)} there, {here[name] or 'absent'} here" for name in differing]

    @cached_property
    def differences(self) -> list[str]:
        """List the differences of platform, and of metabench's version, from where the runs were made."""
        runs = [run for of_cell in self.claimed.values() for run in of_cell.values()]
        made_by = {run.made_with.versions.get("metabench") for run in runs}
        is_ours = made_by == {provenance.version("metabench")}
        return self.platform_differences + ([] if is_ours else ["another version of metabench"])

    @cached_property
    def claimed(self) -> Claimed:
        """Return the runs that the pack reports, by objective, dataset and algorithm, and then by number."""
        if not self.has_store:
            return self._from_tables()
        stored = read_store(self.results_folder, self.manifest)
        return {cell: {run.row["run"]: run for run in runs} for cell, runs in stored.items()}

    def _from_tables(self) -> Claimed:
        """Read runs.csv. Only each cell's best run has its solution, in a table of its own."""
        claimed: Claimed = {}
        for row in read_results(self.results_folder).runs.to_dict("records"):
            cell = row["objective"], row["dataset"], row["algorithm"]
            claimed.setdefault(cell, {})[row["run"]] = Run(row, _NOTHING, _NOTHING, _NOTHING, _NOTHING)
        for (objective, dataset, algorithm), runs in claimed.items():
            table = read_solutions(self.results_folder, self.manifest, (objective, dataset))
            own = table[table["algorithm"] == algorithm].drop(
                columns=["algorithm", "cluster"], errors="ignore"
            )
            best = min(runs, key=lambda number: runs[number].row["value"])
            runs[best] = runs[best]._replace(solution=own.to_numpy(float))
        return claimed

    def describe(self, cell: CellName) -> str:
        """Name a cell in a message, with its objective if its problem has several."""
        objective, dataset, algorithm = cell
        has_several = sum(task.dataset == dataset for task in self.manifest.tasks) > 1
        return f"{algorithm} on {dataset}" + (f" under {objective}" if has_several else "")
