"""Short ways to make a dataset, a run or a command."""

import subprocess
import sys
from functools import cache

import numpy as np
from conftest import need
from forked import run_forked

import metabench
from metabench.algorithms.registry import ALGORITHMS
from metabench.clustering.cost import Cost
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.core.errors import Unavailable
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.problem import Budget, solve
from metabench.tables.yamlfile import to_yaml

COMMAND = [sys.executable, "-m", "metabench"]


@cache
def dataset(name, **preparation):
    try:
        return load(DatasetSpec(name=name, **preparation))
    except Unavailable:
        need(False, f"{name} is a download, and METABENCH_DATA does not hold it")


@cache
def objective(name, cost="distance_sum", **preparation):
    data = dataset(name, **preparation)
    return Cost(Space(data.points), cost, data.labels)


def solved(algorithm, cost, slots, seed=0, params=None, automatic=False, **settings):
    problem = ClusteringProblem(cost, slots, Budget(**settings), automatic=automatic)
    solve(ALGORITHMS.get(algorithm, algorithm), problem, np.random.default_rng(seed), **(params or {}))
    return problem


def cli(*arguments, cwd, status=0, **options):
    """Run a command in another process. With options for `subprocess.run`, that is a new interpreter."""
    words = list(map(str, arguments))
    if options:
        done = subprocess.run(
            [*COMMAND, *words], cwd=cwd, capture_output=True, text=True, timeout=300, **options
        )
    else:
        done = run_forked(words, cwd)
    assert done.returncode == status, done.stderr
    assert status != 2 or "Traceback" not in done.stderr or "failed as it was loaded" in done.stderr
    return done


def experiment(home, out="out", jobs=1, **config):
    """Run a small config from a file in `home`, so that its paths are taken from there."""
    usual = {"runs": 3, "population": 8, "evaluations": 80, "algorithms": ["mfo"], "datasets": ["iris"]}
    content = {key: value for key, value in (usual | config).items() if value is not None}
    (home / "study.yaml").write_text(to_yaml(content), encoding="utf-8")
    return metabench.run(home / "study.yaml", out=home / out, jobs=jobs, report=False)


def values(done, algorithm=None):
    runs = done.runs if algorithm is None else done.runs[done.runs["algorithm"] == algorithm]
    return runs["value"].tolist()
