"""`metabench run`: make an experiment's runs, and write its tables and its report."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from metabench.analysis.compare import COLUMNS, Comparison
from metabench.api.outputs import write_outputs
from metabench.core.events import say
from metabench.core.files import holds, locked, publish, refuse_foreign, safe_name, written
from metabench.core.phrases import counted
from metabench.data.load import describe
from metabench.experiment import originals
from metabench.experiment.collect import collect, read_store
from metabench.experiment.config_reading import read_config
from metabench.experiment.dispatch import count_workers, workers
from metabench.experiment.folder import manifest_bytes, read_results
from metabench.experiment.manifest import make_manifest, resolved_config, versions_of
from metabench.experiment.plan import Plan, make_plan
from metabench.experiment.runner import Outcome, run_missing
from metabench.experiment.sources.code import digest_of
from metabench.experiment.tuning import trials_table
from metabench.records import file_names as names
from metabench.records.columns import CELL
from metabench.records.results import Results

if TYPE_CHECKING:
    from metabench.audit.paper import Paper


@dataclass(frozen=True)
class Experiment:
    """What `run` returns. The data frames are the files of the same names in `folder`."""

    folder: Path
    missing: list[dict[str, Any]]
    """The runs that failed or could not be made, and why. Empty when all is done."""
    runs: pd.DataFrame
    summary: pd.DataFrame
    stats: Comparison | None
    """Has `ranks`, `friedman`, `holm`, `wilcoxon`, `signed_rank` and more. None if no run succeeded."""
    results: Results | None = None
    """The runs with their manifest, convergence curves and best solutions. None if no run succeeded."""


def default_folder(plan: Plan) -> Path:
    """Return an experiment's folder. An unnamed config's is a hash of its settings that affect a run."""
    if not plan.config.name:
        config, _ = resolved_config(plan)
        config.pop("trace", None)
        return Path("results", f"experiment-{digest_of(config | {'runs': None})[:8]}")
    name = safe_name(plan.config.name)
    return Path("results", f"{name}-custom" if plan.is_customised else name)


def _is_tuned(plan: Plan) -> bool:
    return any(variant.entry.tuned for variant in plan.variants.values())


def _about_datasets(plan: Plan) -> list[str]:
    """Return a line on each dataset, with its number of clusters unless that is its number of classes."""
    lines = []
    for planned in plan.tasks:
        if dataset := planned.dataset:
            k = planned.task.info.k
            lines.append(describe(dataset) + ("" if k in (None, dataset.classes) else f"; k = {k}"))
    return list(dict.fromkeys(lines))


def _claim(folder: Path, plan: Plan) -> None:
    """Refuse now, and not after the runs, a folder in which a user's own file has one of our names."""
    files = [names.MANIFEST, names.RUNS, names.ECDF, names.SUMMARY, names.SWEEP, names.SHIFT]
    files += [names.ABLATION, names.CEC_SCORE, names.WORKBOOK]
    files += [names.PAGE, names.PAPER, names.METHODS, names.REFERENCES, *map(names.tests_file, COLUMNS)]
    if plan.config.paper:
        files += [names.AUDIT, names.CLAIMS, names.FINDINGS, names.NOTES, names.PRINTED]
        files.append(names.REPRODUCTION_PAGE)
    if _is_tuned(plan):
        files.append(names.TRIALS)
    files += [
        names.task_file(kind, *planned.task.info.key) for kind in names.TASK_FOLDERS for planned in plan.tasks
    ]
    refuse_foreign(folder, files)


def _would_only_lose(folder: Path, outcome: Outcome, results: Results) -> bool:
    """Return whether every new run failed, so that new tables would only lack runs that the old ones hold."""
    missing = results.manifest.missing
    if outcome.made or outcome.unchecked or not missing or not (folder / names.SUMMARY).is_file():
        return False
    if results.runs.empty:
        return True
    before, now = (runs.groupby(CELL).size() for runs in (read_results(folder).runs, results.runs))
    shrinking = [cell for cell, count in before.items() if count > now.get(cell, 0)]
    return any(entry.covers(cell) for entry in missing for cell in shrinking)


def _description_files(plan: Plan, results: Results, folder: Path) -> dict[str, bytes]:
    """Return the content of manifest.json, and of trials.csv if any algorithm was tuned."""
    files = {names.MANIFEST: manifest_bytes(results.manifest)}
    if not _is_tuned(plan):
        return files
    earlier = folder / names.TRIALS
    if trials := trials_table(plan):
        files[names.TRIALS] = trials
    elif holds(folder, files) and names.TRIALS in written(folder, "about") and earlier.is_file():
        files[names.TRIALS] = earlier.read_bytes()
    return files


def _with_points(results: Results, plan: Plan) -> Results:
    points = {planned.task.info.key: planned.dataset.points for planned in plan.tasks if planned.dataset}
    details = {key: replace(own, points=points.get(key)) for key, own in results.details.items()}
    return replace(results, details=details)


def _finish(plan: Plan, paper: "Paper | None", folder: Path, outcome: Outcome, *, report: bool) -> Experiment:
    """Read the stored runs once, and write everything that follows from them."""
    manifest = make_manifest(plan, outcome.failures, paper.name if paper else None)
    stored = read_store(folder, manifest, outcome.at_hand)
    used = [run.made_with for run in chain(*stored.values())]
    manifest = replace(manifest, versions=versions_of({name for one in used for name in one.versions}))
    results, tables = collect(manifest, stored, folder)
    done = Experiment(folder, list(map(asdict, manifest.missing)), pd.DataFrame(), pd.DataFrame(), None)
    if _would_only_lose(folder, outcome, results):
        say(
            f"No new run succeeded, so the tables in {folder} are still those of the experiment before "
            "this one."
        )
        return done
    originals.remember(plan, {path: digest for one in used for path, digest in one.files.items()})
    description = _description_files(plan, results, folder)
    publish(folder, "about", description, outdates_rest=not holds(folder, description | tables))
    publish(folder, "runs", tables)
    if lacking := manifest.missing_count:
        say(
            f"{counted(lacking, 'run is', 'runs are')} missing, for the reasons in "
            f"{folder / names.MANIFEST}. Run the config again to retry only those."
        )
    if results.runs.empty:
        return done
    job = write_outputs(_with_points(results, plan), folder, paper, report=report)
    return replace(
        done, runs=results.runs, summary=job.comparison.summary, stats=job.comparison, results=job.results
    )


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
) -> Experiment:
    """Run a config (a path, a bundled name or a dictionary), reusing the runs already stored in `out`.

    The keywords are the options of `metabench run`. Bad input raises InputError before any run is made.
    """
    settings, file = read_config(config)
    paper = None
    if settings.paper:
        from metabench.api.audit import find_paper  # the audit is slow to import

        with file.at("paper"):
            paper = find_paper(settings.paper, file.base)
    plan = make_plan(settings, file, runs=runs, seed=seed, algorithms=algorithms, datasets=datasets)
    folder = Path(out) if out else default_folder(plan)
    count = count_workers(plan, jobs)
    _claim(folder, plan)
    with ExitStack() as until_written:
        with workers(count, scheduler) as dispatch:
            until_written.enter_context(locked(folder))
            for line in [*_about_datasets(plan), *plan.unavailable.values(), *plan.skipped]:
                say(line)
            outcome = run_missing(
                plan, folder, dispatch, trust_stored=trust_stored, workers=None if scheduler else count
            )
        if report:
            from metabench.report.painting import head_start

            until_written.enter_context(head_start())
        return _finish(plan, paper, folder, outcome, report=report)
