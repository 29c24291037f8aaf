"""manifest.json: all that is needed to repeat an experiment, and to rebuild its tables from the store."""

import json
import platform
from collections import Counter
from importlib.metadata import version
from typing import Any

import joblib
from llvmlite.binding import get_host_cpu_name

from metabench.clustering.objectives import SUMS
from metabench.experiment.cells import Failure
from metabench.experiment.params import defaults
from metabench.experiment.plan import Plan
from metabench.experiment.store import FORMAT
from metabench.experiment.variants import Variant

_LIBRARIES = ("metabench", "numpy", "numba", "scipy", "scikit-learn", "pandas", "joblib", "cmaes")


def machine() -> dict[str, Any]:
    system = " ".join(filter(None, [platform.system(), platform.machine(), *platform.libc_ver()]))
    return {"system": system, "cpu": get_host_cpu_name(), "cores": joblib.cpu_count()}


def _name(variant: Variant) -> str:
    return (
        variant.code.name if variant.code.origin == "built-in" or variant.code.pickled else variant.entry.name
    )


def _resolved(plan: Plan) -> dict[str, Any]:
    config = plan.config.model_dump(exclude={"algorithms", "datasets"}, exclude_none=True)
    if not any(entry.k == "auto" for entry in plan.config.datasets) and plan.config.k != "auto":
        config.pop("k_max", None)
    config["algorithms"] = [
        {"name": _name(variant), "label": label}
        | variant.entry.model_dump(include={"population", "population_per_feature"}, exclude_none=True)
        | {"params": variant.params}
        for label, variant in plan.variants.items()
    ]
    config["datasets"] = [entry.model_dump(exclude_defaults=True) for entry in plan.config.datasets]
    return config


def _missing(plan: Plan, failures: dict[tuple[str, int], Failure]) -> list[dict[str, Any]]:
    runs = plan.config.runs * len(plan.variants) * len(plan.config.objective)
    missing = [
        {
            "objective": None,
            "dataset": name,
            "algorithm": None,
            "runs": runs,
            "reason": "the data could not be had",
        }
        for name in plan.unavailable
    ]
    counts = Counter(key for key, _ in failures)
    first = {key: failure.reason for (key, _), failure in sorted(failures.items(), reverse=True)}
    for cell in plan.cells:
        if cell.key in counts:
            where = {"objective": cell.objective, "dataset": cell.dataset, "algorithm": cell.algorithm}
            missing.append({**where, "runs": counts[cell.key], "reason": first[cell.key]})
    return missing


def make_manifest(plan: Plan, failures: dict[tuple[str, int], Failure]) -> dict[str, Any]:
    shape = {cell.dataset: cell for cell in plan.cells}
    libraries = [
        *_LIBRARIES,
        *{"clypto" for variant in plan.variants.values() if variant.code.origin == "clypto"},
    ]
    sums = {cell.objective for cell in plan.cells if cell.automatic and cell.objective in SUMS}
    manifest = {
        "format": FORMAT,
        "name": plan.config.name,
        "paper": plan.config.paper,
        "config": _resolved(plan),
        "datasets": [
            {
                "name": name,
                "group": dataset.group,
                "rows": len(dataset.points),
                "features": dataset.features,
                "k": "auto" if shape[name].automatic else shape[name].slots,
                "k_max": shape[name].slots if shape[name].automatic else None,
                "checksum": dataset.checksum,
                "label_as_feature": dataset.label_as_feature,
                "stand_in": dataset.stand_in,
            }
            for name, dataset in plan.datasets.items()
        ],
        "algorithms": [
            {
                "label": label,
                "name": _name(v),
                "origin": v.code.origin,
                "params": defaults(v.search) | v.params,
            }
            for label, v in plan.variants.items()
        ],
        "cells": [
            {name: getattr(cell, name) for name in ("objective", "dataset", "algorithm", "population", "key")}
            for cell in plan.cells
        ],
        "versions": {"python": platform.python_version(), **{name: version(name) for name in libraries}},
        "machine": machine(),
        "missing": _missing(plan, failures),
        "notes": [
            f"{name} falls with every added centre, so under it `k: auto` tends to k_max."
            for name in sorted(sums)
        ],
    }
    return json.loads(json.dumps(manifest, default=repr))
