"""The algorithms against their authors' programs and their papers."""

from bisect import bisect

import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES
from helpers import dataset, objective, solved
from scipy.stats import mannwhitneyu

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import traits_of
from metabench.clustering.cost import Cost
from metabench.clustering.scores import partition_scores
from metabench.clustering.space import Space
from metabench.problem import Budget, Problem, solve

pytestmark = pytest.mark.slow

ORIGINAL = pd.read_csv(FIXTURES / "original_code_runs.csv")
WITH_LABEL = {"label_as_feature": True}


@pytest.mark.parametrize("algorithm", ["mfo", "mvo", "gwo", "hho"])
@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("aggregation", 7)])
def test_cannot_be_told_from_the_authors_program(algorithm, name, k):
    theirs = ORIGINAL.query("dataset == @name and algorithm == @algorithm")["final"]
    ours = [
        solved(algorithm, objective(name), k, seed, population=30, iterations=100).best_value
        for seed in range(60)
    ]
    assert len(theirs) == 60
    assert mannwhitneyu(ours, theirs, method="asymptotic").pvalue > 0.001


@pytest.mark.parametrize("algorithm", ["woa", "sca"])
@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("aggregation", 7)])
def test_the_curves_of_woa_and_sca_are_those_of_the_authors_program(algorithm, name, k):
    theirs = pd.read_csv(FIXTURES / "original_code_woa_sca.csv")
    theirs = theirs.query("dataset == @name and algorithm == @algorithm")
    runs = [solved(algorithm, objective(name), k, seed, population=30, iterations=100) for seed in range(60)]
    assert len(theirs) == 60
    for column, iteration in (("best_at_10", 10), ("best_at_50", 50), ("final", 100)):
        ours = [run.improved_to[bisect(run.improved_at, 30 * iteration) - 1] for run in runs]
        assert mannwhitneyu(ours, theirs[column], method="asymptotic").pvalue > 0.001


@pytest.mark.parametrize(("algorithm", "peer"), [("lshade", "LSHADE"), ("jso", "jSO"), ("abc", "ABC")])
def test_cannot_be_told_from_minionpy(algorithm, peer):
    """On a skewed ellipsoid the digits gained show the rate of convergence, which any wrong step changes."""
    minionpy = pytest.importorskip("minionpy")
    rng = np.random.default_rng(0)
    skew, optimum = np.eye(6) + rng.normal(size=(6, 6)) / 8, rng.uniform(-20, 20, 6)
    own, budget = traits_of(ALGORITHMS[algorithm]).population, 6_000

    def ellipsoid(rows):
        return np.square((np.reshape(rows, (len(rows), 6)) - optimum) @ skew).sum(axis=1)

    population, box, ours, theirs = own(6) if own else 30, np.repeat([[-100.0], [100.0]], 6, axis=1), [], []
    options = {"x_tol": 0.0, "population_size": population, "bound_strategy": "reflect-random"}
    for seed in range(30):
        problem = Problem(ellipsoid, box, Budget(population, evaluations=budget))
        solve(ALGORITHMS[algorithm], problem, np.random.default_rng(seed))
        ours.append(problem.best_value)
        optimiser = getattr(minionpy, peer)(
            lambda rows: ellipsoid(rows).tolist(),
            [(-100, 100)] * 6,
            maxevals=budget,
            seed=seed,
            options=options,
        )
        theirs.append(optimiser.optimize().fun)
    assert mannwhitneyu(ours, theirs, method="asymptotic").pvalue > 0.001


def test_fa_yarpiz_gives_the_value_that_fa_gave_in_the_first_release():
    run = solved("fa_yarpiz", objective("iris"), 3, 245691185665466, population=10, iterations=20)
    assert (run.best_value, run.evaluations) == (pytest.approx(99.0014810396695, rel=1e-9), 910)


def firefly_best(algorithms, name, index, preparation, printed, tolerance):
    """The best of up to 20 runs of each algorithm; it stops at the first that is near the printed value."""
    best, cost = None, objective(name, f"{index}_yarpiz", **preparation)
    for seed in range(20):
        for algorithm in algorithms:
            run = solved(algorithm, cost, 10, seed, automatic=True, population=25, iterations=200)
            assert run.evaluations <= 65_025
            best = run if best is None or run.best_value < best.best_value else best
            if abs(best.best_value - printed) <= tolerance:
                return best
    pytest.fail(f"the best of 20 runs is {best.best_value}, not {printed}")


@pytest.mark.parametrize(
    ("name", "preparation", "printed"),
    [
        ("iris", {"scale": "zscore"}, 0.5700),
        ("thyroid", {"scale": "zscore"}, 0.4813),
        ("hepatitis", {"missing": 1}, 0.4318),
        ("compound", WITH_LABEL, 0.4931),
    ],
)
def test_firefly_db_best(name, preparation, printed):
    best = firefly_best(["hfapso", "hvsfapso"], name, "db", preparation, printed, 0.001)
    assert len(best.centres(best.best)) == 2


@pytest.mark.parametrize("algorithm", ["hfapso", "hcfapso", "hvsfapso"])
def test_firefly_cs_on_glass(algorithm):
    assert round(firefly_best([algorithm], "glass", "cs", {}, 0.0608, 5e-5).best_value, 4) == 0.0608


@pytest.mark.parametrize(
    ("name", "preparation", "printed"),
    [
        ("hepatitis", {"missing": 1}, 0.5298),
        ("jain", WITH_LABEL, 0.6546),
        ("spiral", WITH_LABEL, 0.6861),
        ("pathbased", WITH_LABEL, 0.6493),
    ],
)
def test_crazy_fireflies_give_table_4(name, preparation, printed):
    assert firefly_best(["hcfapso"], name, "cs", preparation, printed, 2e-4).best_value == pytest.approx(
        printed, abs=2e-4
    )


def test_random_craziness_no_longer_switches_the_slots_off():
    def mean_k(craziness):
        cost, settings = objective("r15", "cs"), {"automatic": True, "population": 15, "iterations": 30}
        runs = [
            solved("hcfapso", cost, 10, seed, {"craziness": craziness, "vd": 0.5}, **settings)
            for seed in range(8)
        ]
        return np.mean([len(run.centres(run.best)) for run in runs])

    assert mean_k("random") > mean_k("constant") + 1


def on_iris(algorithm, cost, seed):
    population = 40 if algorithm == "acde" else 50
    run = solved(algorithm, cost, 20, seed, automatic=True, population=population, evaluations=10_000)
    return cost.space.labels(run.centres(run.best))


@pytest.mark.parametrize(
    ("algorithm", "cost", "expected"),
    [
        ("autotlbo", "rand", {"k": (3.05, 0.15), "ari": (0.925, 0.025)}),
        ("acde", "rand", {"ari": (0.955, 0.025)}),
        ("autoga", "rand", {"ari": (0.825, 0.045)}),
        ("autotlbo", "db", {"k": (2, 0), "db": (0.383, 5e-4), "ari": (0.568, 5e-4)}),
        ("acde", "db", {"k": (2, 0), "db": (0.383, 5e-4), "ari": (0.568, 5e-4)}),
        ("acde", "cs", {"k": (3, 0), "cs": (0.595, 5e-4), "error": (32.0, 0.05)}),
    ],
)
def test_automatic_clustering_of_iris(algorithm, cost, expected):
    supervised = cost == "rand"
    cost, classes = objective("iris_fisher", cost), dataset("iris_fisher").labels
    runs = pd.DataFrame(
        partition_scores(cost.space, on_iris(algorithm, cost, seed), classes) for seed in range(20)
    )
    # Without labels the figures are those of one partition. About 1 ACDE run in 100 finds a still lower CS,
    # 0.592 with k = 4, so the mean would depend on the seeds.
    typical = runs.mean() if supervised else runs.median()
    assert {name: typical[name] for name in expected} == {
        n: pytest.approx(m, abs=w) for n, (m, w) in expected.items()
    }


@pytest.mark.parametrize("algorithm", ["autotlbo", "acde", "autoga"])
@pytest.mark.parametrize("cost", ["cs", "db", "rand"])
def test_scrambling_the_labels_matters_only_under_rand(algorithm, cost):
    data = dataset("iris_fisher")
    orders = (data.labels, np.random.default_rng(0).permutation(data.labels))
    true, scrambled = (on_iris(algorithm, Cost(Space(data.points), cost, labels), 0) for labels in orders)
    assert np.array_equal(true, scrambled) == (cost != "rand")
