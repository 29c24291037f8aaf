"""The tables under results/ come from the code as it stands."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import need
from helpers import solved

from metabench.clustering.objectives import Objective, Space
from metabench.experiment.config import read_config
from metabench.experiment.manifest import machine
from metabench.experiment.plan import make_plan

RESULTS = Path(__file__).parent.parent / "results"


@pytest.mark.parametrize("name", ["mfo_paper", "firefly_paper", "autotlbo_paper", "leaderboard"])
def test_a_sample_of_runs_repeats(name):
    manifest = json.loads((RESULTS / name / "manifest.json").read_text())
    same = (
        manifest["machine"]["system"] == machine()["system"]
        and manifest["versions"]["numpy"] == np.__version__
    )
    need(same, "values repeat to the last bit only on the platform that made them")
    runs = pd.read_csv(RESULTS / name / "runs.csv").set_index(["objective", "dataset", "algorithm", "run"])
    plan = make_plan(
        *read_config(name), datasets=["flame", "glass"] if name != "autotlbo_paper" else ["wine"]
    )
    assert not manifest["missing"] and len(runs) == len(manifest["cells"]) * plan.config.runs
    for cell in plan.cells:
        if cell.algorithm != "cmaes":  # it rounds as each CPU's linear algebra does
            data = plan.datasets[cell.dataset]
            settings = {
                key: getattr(cell, key) for key in ("automatic", "population", "iterations", "evaluations")
            }
            run = solved(
                cell.algorithm,
                Objective(Space(data.points), cell.objective, data.labels),
                cell.slots,
                cell.seed(1),
                cell.params,
                **settings,
            )
            committed = runs.loc[cell.objective, cell.dataset, cell.algorithm, 1]
            assert (run.best_value, run.evaluations) == (
                pytest.approx(committed["value"], rel=1e-12),
                committed["evaluations"],
            )
