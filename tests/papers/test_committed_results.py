"""The tables under results/ come from the code as it stands."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

from metabench.experiment.config_reading import read_config
from metabench.experiment.execute import execute
from metabench.experiment.manifest import machine
from metabench.experiment.plan import make_plan

pytestmark = pytest.mark.slow

RESULTS = ROOT / "results"


def made_again(name, manifest):
    """Each sampled cell's first run, beside the cell's committed runs."""
    runs = pd.read_csv(RESULTS / name / "runs.csv").set_index(["objective", "dataset", "algorithm", "run"])
    runs = runs.sort_index()
    plan = make_plan(
        *read_config(name), datasets=["flame", "glass"] if name != "autotlbo_paper" else ["wine"]
    )
    assert not manifest["missing"] and len(runs) == len(manifest["cells"]) * plan.config.runs
    for cell in plan.cells:
        run = execute(
            cell.task,
            plan.variants[cell.algorithm].search,
            cell.seed(1),
            cell.budget,
            cell.params,
            scored=False,
        )
        yield cell, run, runs.loc[cell.objective, cell.dataset, cell.algorithm]


@pytest.mark.parametrize("name", ["mfo_paper", "firefly_paper", "autotlbo_paper", "leaderboard"])
def test_a_sample_of_runs_repeats(name):
    """On another platform a last bit can send a run another way, so there it need only be like the others."""
    manifest = json.loads((RESULTS / name / "manifest.json").read_text())
    same_platform = (
        manifest["machine"]["system"] == machine()["system"]
        and manifest["versions"]["numpy"] == np.__version__
    )
    alike = []
    for cell, run, committed in made_again(name, manifest):
        values = committed["value"]
        slack = np.ptp(values) + 1e-6 * abs(values.mean())
        alike.append(values.min() - slack <= run.row["value"] <= values.max() + slack)
        if same_platform and cell.algorithm != "cmaes":  # it rounds as each CPU's linear algebra does
            assert run.row["value"] == pytest.approx(values[1], rel=1e-12)
            assert run.row["evaluations"] == committed["evaluations"][1]
    assert np.mean(alike) >= 0.9
