"""Made-up experiments that are hard to show: long names, benchmark functions and a sweep."""

import itertools

import numpy as np
from made_results import made_manifest, made_runs

from metabench.api.compare import compare
from metabench.experiment.folder import with_details
from metabench.records.manifest import Manifest
from metabench.records.results import Results
from metabench.report.view import views

LONG = [f"improved_adaptive_{word}_moth_flame_optimiser" for word in "ABCDEFGHIJKL"]
"""They differ only in the middle."""


def view_of(runs, manifest=None, folder=None, **options):
    runs = runs if "objective" in runs else runs.assign(objective="value")
    results = Results("study", runs, made_manifest(**manifest) if manifest else Manifest(), folder)
    return views(with_details(results), compare(runs, **options))[0]


def function_runs(algorithms, functions, runs=5, suites=("classic", "classic_shifted")):
    """Runs and their manifest. The first algorithm leans to the origin: it reaches 1e-300 unless shifted."""
    entries = [
        {
            "objective": "function",
            "kind": "function",
            "title": "error",
            "best_known": 0,
            "absolute_targets": True,
            "dataset": f"{suite}_f{number}_d30",
            "group": f"{suite}_d30",
            "suite": suite,
            "number": number,
            "dimension": 30,
            "optimum": 0,
            "unshifted": None if suite == "classic" else f"classic_f{number}_d30",
            "at_origin": suite == "classic",
        }
        for suite in suites
        for number in range(1, functions + 1)
    ]
    table = made_runs([entry["dataset"] for entry in entries], algorithms, runs, ["function"])
    about = table["dataset"].map({entry["dataset"]: entry for entry in entries})
    place = table["algorithm"].map(algorithms.index)
    number, noise = about.str["number"], np.random.default_rng(0).uniform(1, 1.3, len(table))
    value = noise * 10.0 ** (number % 6 * 3 - 6) * (1 + place)
    value = value.mask((place == 0) & about.str["at_origin"], 1e-300 * noise * (number % 2))
    value = value.mask((number == 3) & (place == 1), -1e-15 * noise)
    table = table.assign(value=value, best_known=0.0, group=about.str["group"])
    columns = "objective dataset group algorithm run value evaluations seconds best_known uses_labels"
    manifest = {
        "tasks": entries,
        "algorithms": [
            {"label": name, "name": "mine", "origin": "file", "params": {}} for name in algorithms
        ],
        "config": {"runs": runs, "population": 30, "evaluations_per_dimension": 1000},
    }
    return table[columns.split()], manifest


def sweep_runs():
    """Runs and their manifest. `f` matters most and is best at 0.5; `cr` is best at 0.9."""
    settings = [{"f": f, "cr": cr} for f, cr in itertools.product([0.3, 0.5, 0.8, 1.0], [0.1, 0.5, 0.9])]
    entries = [
        {
            "label": f"differential_evolution_f={setting['f']}_cr={setting['cr']}",
            "name": "de",
            "origin": "built-in",
            "family": "differential_evolution",
            "family_title": "differential_evolution",
            "params": setting,
            "swept": setting,
        }
        for setting in settings
    ]
    runs = made_runs(algorithms=[entry["label"] for entry in entries], runs=4)
    swept = runs["algorithm"].map({entry["label"]: entry["swept"] for entry in entries})
    noise = np.random.default_rng(0).uniform(0, 0.001, len(runs))
    runs["value"] = runs["best_known"] * (1.1 + (swept.str["f"] - 0.5).abs() - 0.1 * swept.str["cr"] + noise)
    return runs, {"algorithms": entries}
