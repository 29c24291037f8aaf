"""Classical baselines, and algorithms that hand back labels."""

import itertools

import numpy as np
import pandas as pd
import pytest
import twins
from helpers import dataset, experiment, objective, solved, values
from hypothesis import given
from hypothesis import strategies as st
from made_reports import view_of
from made_results import task
from packs import members, stored_runs, verdict, with_runs, with_tables_remade
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn import cluster, metrics

import metabench
from metabench.algorithms.pam import medoids_of
from metabench.api.report import report
from metabench.clustering.objectives import OBJECTIVES
from metabench.core.errors import InputError, RunError

DBSCAN = {"name": "sklearn:DBSCAN", "label": "dbscan", "params": {"eps": 0.5}}


@given(seed=st.integers(0, 2**32), k=st.integers(1, 5))
def test_pam_equals_a_plain_build_and_swap(seed, k):
    points = np.random.default_rng(seed).normal(size=(25, 3))
    distances = cdist(points, points)

    def cost(medoids):
        return distances[list(medoids)].min(axis=0).sum()

    plain = []
    for _ in range(k):
        plain.append(min(range(25), key=lambda new: cost([*plain, new])))
    while True:
        swaps = (
            [*plain[:slot], new, *plain[slot + 1 :]] for new, slot in itertools.product(range(25), range(k))
        )
        if cost(best := min(swaps, key=cost)) > cost(plain) - 1e-12:
            break
        plain = best
    assert cost(medoids_of(points, k)) == pytest.approx(cost(plain))


@pytest.mark.parametrize("m", [1.5, 2.0])
def test_fcm_ends_at_a_minimum_of_bezdeks_objective(m):
    points = dataset("iris_fisher").points

    def bezdek(centres):  # with the best memberships put in
        return (
            (cdist(points, centres.reshape(3, 4), "sqeuclidean") ** (1 / (1 - m))).sum(axis=1) ** (1 - m)
        ).sum()

    ours = solved("fcm", objective("iris_fisher"), 3, params={"m": m}, evaluations=5).best
    assert bezdek(ours) == pytest.approx(minimize(bezdek, points[[0, 60, 120]].ravel() + 0.01).fun, rel=1e-8)


@pytest.mark.parametrize("name", ["sse", "distance_sum", "db", "calinski_harabasz", "silhouette", "rand"])
def test_labels_are_scored_as_they_are_and_not_by_their_nearest_means(name):
    points, classes = dataset("iris").points, dataset("iris").labels
    labels = np.where(np.arange(150) % 7 == 0, (classes + 1) % 3, classes)
    steps = np.concatenate([points[labels == j] - points[labels == j].mean(axis=0) for j in range(3)])
    expected = {
        "sse": np.square(steps).sum(),
        "distance_sum": np.linalg.norm(steps, axis=1).sum(),
        "db": metrics.davies_bouldin_score(points, labels),
        "calinski_harabasz": -metrics.calinski_harabasz_score(points, labels),
        "silhouette": -metrics.silhouette_score(points, labels),
        "rand": 1 - metrics.rand_score(classes, labels),
    }
    problem = solved(lambda problem, rng: 10 * labels + 5, objective("iris", name), 3, evaluations=9)
    assert problem.best_value == pytest.approx(expected[name], rel=1e-7)


@pytest.mark.parametrize("name", OBJECTIVES)
def test_no_objective_values_another_number_of_clusters_or_noise(name):
    for labels in (np.arange(150) % 4, np.arange(150) % 2, np.arange(150) % 4 - 1, np.full(150, -1)):
        assert np.isnan(
            solved(lambda p, rng, own=labels: own, objective("iris", name), 3, evaluations=9).best_value
        )


def test_what_is_returned_beside_evaluated_centres():
    cost, centres = objective("iris"), dataset("iris").points[[0, 60, 120]]
    value = twins.cost("distance_sum", dataset("iris").points, centres)
    for returned in (
        lambda done: 2 - done.labels,
        lambda done: (centres, done.value),
        lambda done: centres.ravel(),
    ):
        problem = solved(lambda p, rng, own=returned: own(p.assign(centres)), cost, 3, evaluations=9)
        assert problem.best_value == pytest.approx(value) and not problem.flags
    with pytest.raises(RunError, match="not a whole number for each of the 150 points"):
        solved(lambda problem, rng: np.zeros(149, int), cost, 3, evaluations=9)


def test_labels_may_follow_the_last_yield():
    def search(problem, rng):
        yield from range(problem.max_iterations)
        return np.arange(150) // 50

    assert solved(search, objective("iris", "rand"), 3, iterations=4).best_value == 0


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("baselines")
    (home / "mine.py").write_text(
        "def thirds(problem, rng):\n    return problem.points[:, 0].argsort().argsort() * 3 // "
        "len(problem.points)"
    )
    algorithms = ["de", "fcm", "pam", "sklearn:kmeans", "sklearn:GaussianMixture", "mine.py:thirds", DBSCAN]
    return experiment(
        home,
        algorithms=algorithms,
        datasets=["iris", "seeds"],
        objective="sse",
        evaluations=None,
        iterations=5,
    )


@pytest.mark.slow
def test_a_clusterers_partition_gets_every_score_but_no_unfair_rank(study):
    iris = dataset("iris")
    labels = cluster.DBSCAN(eps=0.5).fit_predict(iris.points)
    row = study.runs.query("algorithm == 'dbscan' and dataset == 'iris'").iloc[0]
    assert (row["k"], row["noise"], row["feasible"]) == (2, np.mean(labels < 0), True) and np.isnan(
        row["value"]
    )
    assert row["ari"] == pytest.approx(metrics.adjusted_rand_score(iris.labels, labels))
    assert row["silhouette"] == pytest.approx(metrics.silhouette_score(iris.points, labels))
    assert pd.read_csv(study.folder / "labels/sse/iris.csv")["dbscan"].tolist() == (labels + 1).tolist()
    ranks = study.stats.ranks.query("group == 'all'")
    assert "dbscan" not in set(ranks["algorithm"]) and set(ranks["datasets"]) == {2} and len(ranks) == 6
    assert "dbscan" in set(metabench.compare(study.runs, measure="ari").ranks["algorithm"])
    assert "Not ranked on the objective: 6 of 42 runs (dbscan" in report(study.folder).read_text()
    assert not view_of(study.runs, {"tasks": [task("iris", k=3)]}).fewer_clusters["dbscan"].any()


@pytest.mark.slow
def test_k_means_gets_k_and_the_seed_and_its_value_is_its_inertia(study):
    for row in study.runs.query("algorithm == 'sklearn:kmeans'").itertuples():
        seed = int(np.random.default_rng(row.seed).integers(2**32))
        direct = cluster.KMeans(3, random_state=seed).fit(dataset(row.dataset).points)
        assert row.value == pytest.approx(direct.inertia_, rel=1e-4)
    assert set(study.results.ecdf["algorithm"]) == {"de"}


@pytest.mark.slow
def test_label_runs_resume_pack_and_verify_and_forged_labels_are_caught(study, tmp_path, capsys):
    again = metabench.run(study.folder.parent / "study.yaml", out=study.folder, report=False)
    assert again.runs["seconds"].tolist() == study.runs["seconds"].tolist()
    packed = members(metabench.pack(study.folder, out=tmp_path / "a.zip"))
    assert verdict(packed, tmp_path / "b.zip", capsys, runs=1) == "Verified."
    runs = stored_runs(packed, tmp_path)
    key = next(key for key, run in runs.items() if run.row["algorithm"] == "dbscan")
    runs[key] = runs[key]._replace(row=runs[key].row | {"ari": 0.99})
    assert "does not give its ari" in verdict(
        with_tables_remade(with_runs(packed, runs)), tmp_path / "c.zip", capsys
    )


@pytest.mark.slow
def test_a_clusterer_alone_still_gets_a_report(tmp_path):
    done = experiment(tmp_path, algorithms=[DBSCAN | {"params": {"eps": 1e-9}}])
    assert np.isnan(values(done)).all() and set(done.runs["k"]) == {0}
    assert "Not ranked on the objective" in report(done.folder).read_text()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sklearn:DBSCANN", "Did you mean 'DBSCAN'"),
        ("sklearn:LinearRegression", "unknown scikit-learn clusterer"),
        ({"name": "sklearn:DBSCAN", "params": {"epsilon": 1}}, "unknown parameter 'epsilon'"),
        ({"name": "sklearn:DBSCAN", "params": {"eps": -1}}, "'eps' parameter"),
    ],
)
def test_a_wrong_clusterer_is_refused_before_any_run(tmp_path, entry, message):
    with pytest.raises(InputError, match=message):
        experiment(tmp_path, algorithms=[entry])
    assert not (tmp_path / "out").exists()
