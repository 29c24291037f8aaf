"""`metabench tune`: the same number of trials for each algorithm, and a config for the sets not tuned on."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import track

from metabench.api.run import messages
from metabench.core.errors import InputError, Unavailable, needs_extra
from metabench.core.files import csv_bytes, locked, publish, refuse_foreign, safe_name, write_atomic
from metabench.experiment import tuning
from metabench.experiment.config import Config, ConfigFile, read_config
from metabench.experiment.dispatch import count_workers, workers
from metabench.experiment.entries import DatasetEntry
from metabench.experiment.originals import split_name
from metabench.experiment.plan import Plan, Target, choose_targets, entries_for, make_plan, targets_of
from metabench.experiment.provenance import file_digest
from metabench.experiment.runner import Outcome, run_missing
from metabench.experiment.sources.code import digest_of
from metabench.experiment.tuning import TRIALS
from metabench.experiment.variants import Variant
from metabench.tables.yamlfile import to_yaml


def _signed(body: str) -> str:
    """With a first line by which we know a file of ours that nobody has edited."""
    return f"# Written by metabench tune ({digest_of(body)[:8]}).\n{body}"


def _claim(out: Path) -> None:
    if out.exists():
        text = out.read_text("utf-8", errors="replace") if out.is_file() else ""
        if text != _signed(text.partition("\n")[2]):
            raise InputError(
                f"{out} exists, and is not an unedited config from `tune`. Choose another --out."
            )
    folder = next(parent for parent in out.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {out}. Choose another --out.")


def _held_out(config: Config, file: ConfigFile, train: Sequence[str]) -> dict[str, Target]:
    """Another preparation of a training set is no test either."""

    def data(target: Target) -> object:
        entry = target.entry
        if not isinstance(entry, DatasetEntry):
            return target.function and target.function.name
        return entry.name or ((file.base / str(entry.path)).resolve(), entry.sheet)

    targets = targets_of(config, file)
    trained = {data(target) for target in choose_targets(targets, train, "--train").values()}
    if left := {label: target for label, target in targets.items() if data(target) not in trained}:
        return left
    raise InputError("--train takes every dataset of the config, and leaves none to test on. Add some.")


def _training_plan(
    config: Config, file: ConfigFile, train: Sequence[str], **options: Any
) -> tuple[Plan, list[Variant]]:
    if not any(entry.tune for entry in config.algorithms):
        raise file.error(
            ("algorithms",), "none has ranges to tune, as in {name: pso, tune: {w: [0.2, 0.9]}}."
        )
    for n, entry in enumerate(config.algorithms):
        if entry.tune and entry.sweep:
            raise file.error(("algorithms", n), "give sweep or tune, not both.")
    plan = make_plan(config, file, datasets=train, **options)
    for reason in plan.unavailable.values():
        raise Unavailable(reason)
    tuned = [variant for variant in plan.variants.values() if variant.entry.tune]
    for variant in tuned:
        tuning.ranges_of(variant, plan, file)
    return plan, tuned


def _moved(value: Any, base: Path, folder: Path) -> Any:
    """A config's content with its paths taken from another folder."""
    if isinstance(value, list):
        return [_moved(item, base, folder) for item in value]
    if not isinstance(value, dict):
        return value
    moved = {
        key: item if key in ("params", "ranges", "chosen") else _moved(item, base, folder)
        for key, item in value.items()
    }
    for key in value.keys() & {"name", "path", "paper"}:
        file, function = split_name(str(value[key]))
        if not Path(file).is_absolute() and (key == "path" or Path(file).suffix) and (base / file).is_file():
            moved[key] = Path(os.path.relpath(base / file, folder)).as_posix() + function
    return moved["name"] if list(moved) == ["name"] else moved


def _tuned_config(
    config: Config, best: Sequence[tuple[Variant, dict[str, Any]]], held_out: dict[str, Target]
) -> dict[str, Any]:
    """`best` has each tuned algorithm with the record of its tuning."""
    content = config.model_dump(exclude_unset=True, exclude={"name", "datasets", "functions"})
    for variant, record in best:
        entry = content["algorithms"][variant.place[1]]
        del entry["tune"]
        entry["params"] = variant.params
        if variant.population:
            entry["population"] = variant.population
            entry.pop("population_per_feature", None)
        entry["tuned"] = record
    for key, entries in entries_for(held_out).items():
        if entries:
            content[key] = [entry.model_dump(exclude_defaults=True) for entry in entries]
    return content


def tune(
    config: str | Path,
    *,
    train: Sequence[str],
    trials: int,
    out: str | Path,
    runs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    trust_stored: bool = False,
) -> pd.DataFrame:
    """Write the tuned config to `out`, and return the trials. Their runs are kept in results/NAME-tuning."""
    if not find_spec("optuna"):
        raise InputError(needs_extra("tune", "Optuna", "tune"))
    console, out = messages(), Path(out)
    given, file = read_config(config)
    held_out = _held_out(given, file, train)
    plan, tuned = _training_plan(given, file, train, runs=runs, seed=seed)
    folder = Path("results", f"{safe_name(str(given.name))}-tuning")
    _claim(out)
    refuse_foreign(folder, [TRIALS])
    rows, best = [], []
    with workers(count_workers(plan, jobs), None, console.print) as dispatch, locked(folder):

        def make_runs(trial: Plan, place: Path) -> Outcome:
            return run_missing(trial, place, dispatch, Console(quiet=True), trust_stored=trust_stored)

        for variant in tuned:
            each = tuning.trials_of(plan, variant, file, trials, folder / safe_name(variant.label), make_runs)
            tried = list(
                track(
                    each, "Tuning", trials, console=console, transient=True, disable=not console.is_terminal
                )
            )
            failed = [trial for trial in tried if trial.failure]
            if len(failed) == trials:
                raise InputError(f"Every trial of {variant.label} failed. The first:\n{failed[0].failure}")
            if failed:
                console.print(
                    f"{len(failed)} trials of {variant.label} failed. The first:\n{failed[0].failure}"
                )
            winner = min((trial for trial in tried if not trial.failure), key=lambda trial: trial.score)
            shown = ", ".join(
                f"{n} = {v:.4g}" if isinstance(v, float) else f"{n} = {v}" for n, v in winner.settings.items()
            )
            console.print(
                f"{variant.label}: trial {tried.index(winner) + 1} of {trials} is best, with {shown}."
            )
            record = {"train": list(plan.targets), "trials": trials, "runs": plan.config.runs}
            record |= {"ranges": tuning.ranges_of(variant, plan, file), "chosen": winner.settings}
            best.append((tuning.with_settings(variant, winner.settings), record))
            for number, trial in enumerate(tried, 1):
                rows.append(
                    {"algorithm": variant.label, "trial": number, "score": trial.score}
                    | {f"params.{name}": value for name, value in trial.settings.items()}
                )
        table = pd.DataFrame(rows)
        publish(folder, "trials", {TRIALS: csv_bytes(table)})
    for _, record in best:
        record |= {
            "path": os.path.relpath(folder / TRIALS, plan.base),
            "digest": file_digest(folder / TRIALS),
        }
    content = _moved(_tuned_config(given, best, held_out), plan.base, out.resolve().parent)
    write_atomic(out, _signed(to_yaml(content)).encode())
    console.print(f"Wrote {out}, which leaves out the training sets. The trials are in {folder / TRIALS}.")
    return table
