"""Run an experiment from start to finish: the body of `metabench run`, and its Python form."""

import json
import shlex
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.console import Console

from metabench.analysis import results
from metabench.analysis.compare import COLUMNS, Comparison
from metabench.analysis.from_store import files_from_store
from metabench.api.stats import stats
from metabench.core.files import holds, locked, publish, refuse_foreign, safe_name, written
from metabench.data.load import describe
from metabench.experiment.config import read_config
from metabench.experiment.dispatch import count_workers, workers
from metabench.experiment.manifest import make_manifest, remember_originals, resolved_config, used_by_runs
from metabench.experiment.plan import Plan, make_plan
from metabench.experiment.runner import Outcome, run_missing
from metabench.experiment.sources.code import digest_of
from metabench.experiment.tuning import TRIALS, trials_table
from metabench.report.terminal import show_brief

if TYPE_CHECKING:
    from metabench.audit.paper import Paper

_FILES = (
    "manifest.json",
    "runs.csv",
    "summary.csv",
    "sweep.csv",
    "ecdf.csv",
    "report.html",
    "stats/shift.csv",
)
_PAPER = ("paper.tex", "methods.tex", "references.bib")
_AUDIT = ("audit.csv", "claims.csv", "findings.csv", "audit_notes.csv", "printed.csv")
_FOR_EACH_TASK = ("convergence", "centres", "labels", "solutions")


@dataclass(frozen=True)
class Experiment:
    """What `run` gives back. The frames are the files of the same names in `folder`."""

    folder: Path
    missing: list[dict[str, Any]]
    """The runs that failed or could not be made, and why. Empty when all is done."""
    runs: pd.DataFrame
    summary: pd.DataFrame
    stats: Comparison | None
    """Has `ranks`, `friedman`, `holm`, `wilcoxon`, `signed_rank` and more. None if no run succeeded."""


def messages() -> Console:
    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def default_folder(plan: Plan) -> Path:
    """A config without a name is named after all that it says but its runs, so that it can be extended."""
    if not plan.config.name:
        return Path("results", f"experiment-{digest_of(resolved_config(plan) | {'runs': None})[:8]}")
    name = safe_name(plan.config.name)
    return Path("results", f"{name}-custom" if plan.custom else name)


def _claim(folder: Path, plan: Plan) -> None:
    """Refuse now, not after the runs, a folder in which a user's own file has one of our names."""
    tasks = {f"{safe_name(cell.objective)}/{safe_name(cell.dataset)}.csv" for cell in plan.cells}
    names = [
        *_FILES,
        *_PAPER,
        *(_AUDIT if plan.config.paper else ()),
        *([TRIALS] if any(variant.entry.tuned for variant in plan.variants.values()) else []),
        *(f"stats/{name}.csv" for name in COLUMNS),
    ]
    refuse_foreign(folder, [*names, *(f"{kind}/{task}" for kind in _FOR_EACH_TASK for task in sorted(tasks))])


def _would_only_lose(folder: Path, outcome: Outcome, manifest: dict[str, Any], any_run: bool) -> bool:
    """Whether all that was tried failed, and new tables would lack runs that the folder's tables hold."""
    if outcome.made or outcome.unchecked or not manifest["missing"] or not (folder / "summary.csv").is_file():
        return False
    if not any_run:
        return True
    held = results.load(folder).runs
    for gap in manifest["missing"]:
        rows = held
        for column in ("objective", "dataset", "algorithm"):
            rows = rows[rows[column] == gap[column]] if gap[column] else rows
        if len(rows) > (manifest["config"]["runs"] - gap["runs"] if gap["algorithm"] else 0):
            return True
    return False


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    scheduler: str | None = None,
    report: bool = True,
    trust_stored: bool = False,
    show: bool = False,
) -> Experiment:
    """Run a config (a path, a bundled name or a dictionary), reusing the runs already stored in `out`.

    The options are those of `metabench run`; `show` prints the main table. Bad input raises InputError.
    """
    console = messages()
    settings, file = read_config(config)
    paper = None
    if settings.paper:
        from metabench.api.audit import find_paper

        with file.at("paper"):
            paper = find_paper(settings.paper, file.base)
    plan = make_plan(settings, file, runs=runs, seed=seed, algorithms=algorithms, datasets=datasets)
    folder = Path(out) if out else default_folder(plan)
    count = count_workers(plan, jobs)
    _claim(folder, plan)
    with ExitStack() as until_written:
        with workers(count, scheduler, console.print) as dispatch:
            until_written.enter_context(locked(folder))
            for line in [*map(describe, plan.datasets.values()), *plan.unavailable.values()]:
                console.print(line)
            outcome = run_missing(plan, folder, dispatch, console, trust_stored=trust_stored)
        if report:
            from metabench.report.painting import head_start

            until_written.enter_context(head_start())
        return _write(plan, paper, folder, outcome, console, report=report, show=show)


def _write(
    plan: Plan,
    paper: "Paper | None",
    folder: Path,
    outcome: Outcome,
    console: Console,
    *,
    report: bool,
    show: bool,
) -> Experiment:
    used = used_by_runs(plan, folder)
    manifest = make_manifest(plan, used, outcome.failures)
    manifest["paper"] = paper.name if paper else None
    tables = files_from_store(folder, manifest)
    any_run, missing = "ecdf.csv" in tables, manifest["missing"]
    done = Experiment(folder, missing, pd.DataFrame(), pd.DataFrame(), None)
    if _would_only_lose(folder, outcome, manifest, any_run):
        console.print(
            f"No new run succeeded, so {folder} keeps the tables of the experiment before this one."
        )
        return done
    remember_originals(plan, used)
    about = {"manifest.json": (json.dumps(manifest, indent=1, ensure_ascii=False) + "\n").encode()}
    if any(variant.entry.tuned for variant in plan.variants.values()):
        earlier = (
            (folder / TRIALS).read_bytes()
            if TRIALS in written(folder, "about") and (folder / TRIALS).is_file()
            else None
        )
        if trials := trials_table(plan) or (holds(folder, about) and earlier):
            about[TRIALS] = trials
    publish(folder, "about", about, outdates_rest=not holds(folder, about | tables))
    publish(folder, "runs", tables)
    if any_run:
        (comparison,), held = stats(folder, show=False), results.load(folder)
        if show:
            show_brief(held, comparison)
        if paper:
            from metabench.api.audit import audit_experiment

            audit_experiment(folder, paper, show=show)
        if report:
            from metabench.api.report import report as write_report

            write_report(folder, show=False)
        done = Experiment(folder, missing, held.runs, comparison.summary, comparison)
        if show:
            page = f"Open {folder / 'report.html'} for the report. " if report else ""
            console.print(f"{page}For all the tables and tests: metabench stats {shlex.quote(str(folder))}")
    if lacking := sum(gap["runs"] for gap in missing):
        console.print(
            f"{lacking:,} runs are missing; {folder / 'manifest.json'} says why. A rerun tries only those."
        )
    return done
