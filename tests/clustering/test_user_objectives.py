"""An objective that a user wrote, the first population, and what a run says of its effort."""

import shutil

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from helpers import dataset, experiment, objective, solved, values
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import metabench
from metabench.clustering.problem import ClusteringProblem
from metabench.problem import Budget

EXAMPLES = ROOT / "examples"
IRIS = dataset("iris").points
SSE = """
def sse(points, centres, *, weight: float = 1.0):
    return weight * ((points[:, None] - centres) ** 2).sum(2).min(1).sum()
"""


def best_centres(folder, name):
    return pd.read_csv(folder / f"centres/{name}/iris.csv").iloc[:, 2:].to_numpy()


def test_the_examples_mix_with_a_built_in_objective(tmp_path):
    shutil.copy(EXAMPLES / "objectives.py", tmp_path)
    fuzzy = {"name": "objectives.py:fuzzy", "label": "fcm", "params": {"m": 3}}
    done = experiment(tmp_path, objective=["sse", fuzzy, "objectives.py:cosine"], evaluations=200)
    best = done.runs.loc[done.runs.groupby("objective")["value"].idxmin()].set_index("objective")
    squared = cdist(IRIS, best_centres(done.folder, "fcm"), "sqeuclidean")
    assert best["value"]["fcm"] == pytest.approx(
        ((squared**-0.5).sum(axis=1) ** -2).sum()
    )  # the reduced form
    angles = cdist(IRIS, best_centres(done.folder, "cosine"), "cosine")
    assert best["value"]["cosine"] == pytest.approx(angles.min(axis=1).sum())
    assert best["ari"]["cosine"] == pytest.approx(
        adjusted_rand_score(dataset("iris").labels, angles.argmin(axis=1))
    )
    labels = pd.read_csv(done.folder / "labels/cosine/iris.csv")
    assert labels["mfo"].tolist() == (angles.argmin(axis=1) + 1).tolist()
    assert best["best_known"].notna().to_dict() == {"cosine": False, "fcm": False, "sse": True}


def test_an_edit_or_a_parameter_makes_the_runs_again(tmp_path):
    (tmp_path / "my.py").write_text(SSE)
    first = experiment(tmp_path, objective="my.py:sse")
    assert values(first) == pytest.approx(values(experiment(tmp_path, "ours", objective="sse")))
    assert first.runs["best_known"].isna().all()
    doubled = experiment(tmp_path, objective={"name": "my.py:sse", "params": {"weight": 2}})
    (tmp_path / "my.py").write_text(SSE.replace("1.0", "2.0"))
    assert (
        values(experiment(tmp_path, objective="my.py:sse"))
        == values(doubled)
        == [2 * v for v in values(first)]
    )


@pytest.mark.parametrize(
    ("body", "entry", "message"),
    [
        ("return 1 / 0", {}, r"(?s)line 2.*1 / 0.*ZeroDivisionError"),
        ("return float('nan')", {}, r'(?s)returned NaN.*my\.py", line 1'),
        ("return points.sum(axis=1)", {}, "not one number"),
        ("return 1.0, [0, 1]", {}, "labels of shape"),
        ("points -= 1", {}, "read-only"),
        ("return 1.0", {"params": {"mm": 2}}, "Did you mean 'm'"),
        ("return 1.0", {"params": {"m": "two"}}, "params.m"),
        ("return 1.0", {"name": "my.py:g"}, "unknown function 'g'"),
    ],
)
def test_a_faulty_objective_is_refused_before_any_run(tmp_path, body, entry, message):
    (tmp_path / "my.py").write_text(f"def f(points, centres, *, m=2.0):\n    {body}\n")
    with pytest.raises(metabench.InputError, match=message):
        experiment(tmp_path, objective={"name": "my.py:f"} | entry)
    assert not (tmp_path / "out").exists()


def test_a_nan_in_the_middle_of_a_run_fails_it_and_points_at_the_function(tmp_path, capsys):
    (tmp_path / "my.py").write_text(
        "calls = []\ndef f(points, centres):\n    calls.append(1)\n"
        "    return float('nan') if len(calls) > 9 else 1\n"
    )
    (gap,) = experiment(tmp_path, objective="my.py:f").missing
    assert gap["runs"] == 3 and "returned NaN" in gap["reason"]
    assert capsys.readouterr().err.count('my.py", line 2, in f') == 1


def test_a_function_serves_in_a_dictionary_and_in_the_estimator(tmp_path):
    def manhattan(points, centres):
        distances = np.abs(points[:, None] - centres).sum(axis=2)
        return distances.min(axis=1).sum(), distances.argmin(axis=1)

    config = {
        "runs": 1,
        "evaluations": 60,
        "objective": manhattan,
        "algorithms": ["acde"],
        "datasets": ["iris"],
    }
    done = metabench.run(config | {"k": "auto", "k_max": 4, "population": 10}, out=tmp_path, report=False)
    assert values(done) == [pytest.approx(manhattan(IRIS, best_centres(tmp_path, "manhattan"))[0])]
    fitted = metabench.MetaheuristicClustering(
        3, algorithm="de", objective=manhattan, evaluations=300, random_state=0
    ).fit(IRIS)
    value, labels = manhattan(IRIS, fitted.cluster_centers_)
    assert fitted.objective_ == pytest.approx(value) and np.array_equal(fitted.labels_, labels)


@pytest.mark.parametrize("automatic", [False, True])
def test_a_start_draws_centres_from_the_points(automatic):
    def first(start):
        problem = ClusteringProblem(
            objective("iris"), 3, Budget(evaluations=200), automatic=automatic, start=start
        )
        rows = problem.sample(np.random.default_rng(0), 200)
        assert not problem.read_points
        return rows.reshape(600, -1)[:, :4], problem.evaluate(rows).mean()

    (_, uniform), (points, drawn), (spread, seeded) = map(first, ("uniform", "points", "kmeans_pp"))
    assert cdist(np.vstack([points, spread]), IRIS).min(axis=1).max() == 0
    assert uniform > drawn > seeded


def test_runs_say_who_read_the_points_and_how_much_was_spent(tmp_path):
    runs = experiment(
        tmp_path, algorithms=["mfo", "cmaes", "kmeans"], start="points", runs=1, evaluations=500
    ).runs
    assert runs["read_points"].tolist() == [False, False, True]
    assert (
        runs["budget_spent"].tolist() == (runs["evaluations"] / 500).tolist()
        and runs["budget_spent"][2] < 0.1
    )


def test_charge_counts_against_an_exact_budget():
    def search(problem, rng):
        while True:
            problem.evaluate(problem.sample(rng, 2))
            problem.charge(8)
            yield

    assert solved(search, objective("iris"), 3, iterations=3).evaluations == 30
    problem = solved(search, objective("iris"), 3, evaluations=25)
    assert (problem.evaluations, problem.iterations) == (25, 2)
