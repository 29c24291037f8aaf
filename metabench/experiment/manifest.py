"""manifest.json: all that is needed to repeat an experiment, and to rebuild its tables from the store."""

import inspect
import json
import os
import platform
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from llvmlite.binding import get_host_cpu_name

from metabench.clustering.task import ClusteringTask
from metabench.core.files import without_paths
from metabench.experiment import originals, provenance, store
from metabench.experiment.cells import Failure, Provenance, plain
from metabench.experiment.entries import DatasetEntry, FunctionEntry, ObjectiveEntry
from metabench.experiment.params import defaults
from metabench.experiment.plan import Plan
from metabench.experiment.sources.code import Code, digest_of
from metabench.experiment.tuning import tuning_record
from metabench.experiment.variants import Variant
from metabench.functions.task import OBJECTIVE, TITLE

_LIBRARIES = ("metabench", "numpy", "numba", "scipy", "pandas")


def machine() -> dict[str, Any]:
    system = " ".join(filter(None, [platform.system(), platform.machine(), *platform.libc_ver()]))
    return {"system": system, "cpu": get_host_cpu_name(), "cores": joblib.cpu_count()}


def _shown(value: Any) -> Any:
    """With functions by their names, and without absolute paths."""
    if isinstance(value, dict):
        return {
            key: item if key in ("label", "title", "group") else _shown(item) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_shown(item) for item in value]
    if isinstance(value, str | os.PathLike):
        return without_paths(os.fspath(value))
    return getattr(value, "__name__", type(value).__name__) if callable(value) else value


def _with_relative_paths(value: Any, base: Path, changed: set[str]) -> Any:
    """Return parameters with each absolute path written from `base`, or as its last name if it lies far away.

    The new spellings are added to `changed`.
    """
    if isinstance(value, dict):
        return {key: _with_relative_paths(item, base, changed) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_relative_paths(item, base, changed) for item in value]
    if not isinstance(value, str | os.PathLike) or (text := os.fspath(value)) == without_paths(text):
        return _shown(value)
    path = Path(os.path.realpath(os.path.expanduser(text)))
    is_near = os.path.isabs(os.path.expanduser(text)) and any(
        map(path.is_relative_to, originals.project_folders(base))
    )
    shown = Path(os.path.relpath(path, base)).as_posix() if is_near else without_paths(text)
    if not shown:  # such as the separator "/"
        return text
    changed.add(shown)
    return shown


def _path_parameters(plan: Plan) -> list[str]:
    """List the values in the resolved config's parameters that were absolute paths."""
    changed: set[str] = set()
    entries: list[Any] = [*plan.variants.values(), *plan.config.objective, *plan.config.functions]
    _with_relative_paths([entry.params for entry in entries], plan.base, changed)
    return sorted(changed)


def _name(variant: Variant) -> str:
    return _shown(variant.entry.name) if variant.code.path or variant.code.library else variant.code.name


def _entry(entry: DatasetEntry | FunctionEntry | ObjectiveEntry, base: Path) -> Any:
    if isinstance(entry, ObjectiveEntry) and entry.built_in:
        return entry.name
    content = entry.model_dump(exclude_defaults=True)
    if "params" in content:
        return _shown(content) | {"params": _with_relative_paths(content["params"], base, set())}
    return _shown(content)


def resolved_config(plan: Plan) -> dict[str, Any]:
    """A config that makes the same runs, with each variant of a sweep written out."""
    lists = ("objective", "algorithms", "datasets", "functions")
    config = plan.config.model_dump(exclude=set(lists), exclude_none=True)
    if not any(entry.k == "auto" for entry in plan.config.datasets) and plan.config.k != "auto":
        config.pop("k_max", None)
    if config["start"] == "uniform" or not plan.config.datasets:
        del config["start"]
    if "paper" in config:
        config["paper"] = _shown(config["paper"])
    config["objective"] = [_entry(entry, plan.base) for entry in plan.config.objective]
    config["algorithms"] = []
    for label, variant in plan.variants.items():
        entry = {
            "name": _name(variant),
            "label": label,
            "title": variant.title if variant.entry.title else None,
            "population": variant.population,
            "population_per_feature": variant.entry.population_per_feature,
            "params": _with_relative_paths(variant.params, plan.base, set()),
            "tuned": _shown(tuning_record(variant)),
        }
        config["algorithms"].append({key: value for key, value in entry.items() if value is not None})
    for key in ("datasets", "functions"):
        if entries := getattr(plan.config, key):
            config[key] = [_entry(entry, plan.base) for entry in entries]
    return json.loads(json.dumps(config, default=plain))


def _missing(plan: Plan, failures: dict[tuple[str, int], Failure]) -> list[dict[str, Any]]:
    runs = plan.config.runs * len(plan.variants) * len(plan.config.objective)
    missing: list[dict[str, Any]] = [
        {
            "objective": None,
            "dataset": name,
            "algorithm": None,
            "runs": runs,
            "reason": "the data could not be had",
        }
        for name in plan.unavailable
    ]
    numbers = defaultdict(list)
    for key, number in sorted(failures):
        numbers[key].append(number)
    first = {key: failure.reason for (key, _), failure in sorted(failures.items(), reverse=True)}
    for cell in plan.cells:
        if cell.key in numbers:
            where = {"objective": cell.objective, "dataset": cell.dataset, "algorithm": cell.algorithm}
            missing.append(
                where
                | {
                    "runs": len(numbers[cell.key]),
                    "numbers": numbers[cell.key],
                    "reason": without_paths(first[cell.key]),
                }
            )
    return missing


def _dataset(task: ClusteringTask) -> dict[str, Any]:
    dataset = task.dataset
    return {
        "name": dataset.name,
        "group": dataset.group,
        "rows": len(dataset.points),
        "features": dataset.features,
        "k": "auto" if task.automatic else task.slots,
        "k_max": task.slots if task.automatic else None,
        "checksum": dataset.checksum,
        "with_labels": None if dataset.labels is None else task.data_digest[:16],
        "label_as_feature": dataset.label_as_feature,
        "stand_in": dataset.stand_in,
        "left_out": np.setdiff1d(np.arange(dataset.rows[-1]), dataset.rows, assume_unique=True) + 1,
    }


def _code(code: Code | None) -> dict[str, str]:
    return {"code": code.digest} if code and (code.path or code.pickled) else {}


def _algorithm(variant: Variant) -> dict[str, Any]:
    return {
        "label": variant.label,
        "name": _name(variant),
        "title": variant.title,
        "origin": variant.code.origin,
        "library": variant.code.library,
        "params": _shown(defaults(variant.search) | variant.params),
        "about": without_paths((inspect.getdoc(variant.search) or "").partition("\n")[0]),
        "family": variant.family,
        "swept": _shown(variant.swept),
        **({"tuned": _shown(tuning_record(variant))} if variant.entry.tuned else {}),
        **_code(variant.code),
    }


def used_by_runs(plan: Plan, folder: Path) -> Provenance:
    """All that the first run of each cell used."""
    used = Provenance(dict.fromkeys(_LIBRARIES, ""), {})
    for cell in plan.cells:
        run = store.read(folder, cell.key, 1)
        if run and run.made_with:
            used.versions.update(run.made_with.versions)
            used.files.update({path: digest for path, digest in run.made_with.files.items() if digest})
    return used


def remember_originals(plan: Plan, used: Provenance) -> None:
    originals.remember(digest_of([cell.key for cell in plan.cells]), plan.base)
    originals.remember(digest_of([cell.key for cell in plan.cells], "working folder"), Path.cwd())
    for path, digest in used.files.items():
        originals.remember(digest, plan.base / path)
    for name, target in plan.targets.items():
        if isinstance(target.entry, DatasetEntry) and target.entry.path:
            originals.remember(plan.datasets[name].checksum, plan.base / Path(target.entry.path).expanduser())
    codes = {variant.code for variant in plan.variants.values()} | {t.code for t in plan.targets.values()}
    for code in codes | {code for _, code in plan.objectives}:
        if code and code.path:
            originals.remember(code.digest, Path(code.path))


def make_manifest(plan: Plan, used: Provenance, failures: dict[tuple[str, int], Failure]) -> dict[str, Any]:
    clustering = [task for task in plan.tasks if isinstance(task, ClusteringTask)]
    objectives = [
        {"name": o.name, "title": o.title, "negated": o.negated, "uses_labels": o.needs_labels, **_code(code)}
        for o, code in plan.objectives
    ]
    functions = [
        {
            key: getattr(task, key)
            for key in ("name", "group", "suite", "number", "optimum", "unshifted", "at_origin")
        }
        | {"dimension": task.size.dimension, **_code(target.code)}
        for target in plan.targets.values()
        if (task := target.function)
    ]
    if functions:
        objectives.append({"name": OBJECTIVE, "title": TITLE, "negated": False, "uses_labels": False})
    falling = {task.objective.name for task in clustering if task.automatic and task.objective.power}
    versions = {name: provenance.version(name) for name in sorted(used.versions) if provenance.version(name)}
    versions["metabench"] = version("metabench")
    config = resolved_config(plan)
    manifest = {
        "format": store.FORMAT,
        "name": plan.config.name or "experiment",
        "paper": config.get("paper"),
        "config": config,
        "objectives": objectives,
        "datasets": [_dataset(task) for task in {task.dataset: task for task in clustering}.values()],
        "functions": functions,
        "algorithms": [_algorithm(variant) for variant in plan.variants.values()],
        "tasks": [task.facts._asdict() for task in plan.tasks],
        "test_values": [
            {
                "objective": task.facts.objective,
                "dataset": task.facts.dataset,
                "value": repr(float(task.test_value)),
            }
            for task in plan.tasks
            if task.test_value is not None
        ],
        "cells": [
            {
                **{name: getattr(cell, name) for name in ("objective", "dataset", "algorithm", "key")},
                "population": cell.budget.population,
                "evaluations": cell.budget.evaluations,
            }
            for cell in plan.cells
        ],
        "path_parameters": _path_parameters(plan),
        "read": {digest: Path(path).name for path, digest in sorted(used.files.items())},
        "versions": {"python": platform.python_version(), **versions},
        "machine": machine(),
        "missing": _missing(plan, failures),
        "notes": [
            f"{name} falls with every added centre, so under it `k: auto` tends to k_max."
            for name in sorted(falling)
        ],
    }
    return json.loads(json.dumps(manifest, default=plain))
