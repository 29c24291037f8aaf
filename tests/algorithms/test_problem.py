import numpy as np
import pytest
from helpers import objective, solved

from metabench.clustering.cost import Cost
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.core.errors import RunError
from metabench.problem import Budget

LINE = np.array([[0.0], [1], [10], [11]])


def line(**budget):
    return ClusteringProblem(Cost(Space(LINE), "sse"), 2, Budget(**budget))


def test_a_row_out_of_bounds_is_scored_and_counted_but_never_the_best():
    problem = line(evaluations=9)
    values = problem.evaluate([[5, 5], [-0.5, 10.5], [np.nan, 1], [4, 5]])
    assert values.tolist() == [102, 3, np.inf, 86]
    assert (problem.best.tolist(), problem.best_value, problem.evaluations, problem.outside) == (
        [4, 5],
        86,
        4,
        2,
    )
    assert (list(problem.improved_at), list(problem.improved_to)) == ([1, 4], [102, 86])


def test_evaluate_changes_nothing_and_the_best_is_no_alias():
    problem, rows = line(evaluations=9), np.array([[0.5, 10.5], [-3, 20]])
    problem.evaluate(rows)
    assert rows.tolist() == [[0.5, 10.5], [-3, 20]]
    rows[:] = problem.best[:] = 0
    assert problem.best.tolist() == [0.5, 10.5]


def test_an_empty_batch_is_legal_and_a_bare_vector_is_explained():
    problem = line(evaluations=1)
    assert problem.evaluate([]).size == problem.evaluate(np.empty((0, 2))).size == problem.evaluations == 0
    with pytest.raises(RunError, match=r"x\[None\]"):
        problem.evaluate(np.zeros(2))


def test_the_end_of_the_budget_passes_except_exception():
    def stubborn(problem, rng):
        while True:
            try:
                problem.evaluate(problem.sample(rng, 10))
            except Exception:
                continue

    assert solved(stubborn, objective("iris"), 3, evaluations=25).evaluations == 25


def test_progress_is_the_share_spent_in_either_unit():
    def watching(problem, rng):
        while True:
            seen.append(problem.progress)
            problem.evaluate(problem.sample(rng, 5))
            yield

    for budget in ({"iterations": 4}, {"evaluations": 20}):
        seen = []
        solved(watching, objective("iris"), 3, **budget)
        assert seen == [0, 0.25, 0.5, 0.75]


def test_an_algorithm_that_only_yields_cannot_spin_for_ever():
    def idle(problem, rng):
        while True:
            yield

    with pytest.raises(RunError, match="no evaluation"):
        solved(idle, objective("iris"), 3, evaluations=10)


def test_an_algorithm_that_forgets_to_yield_cannot_either():
    def busy(problem, rng):
        while True:
            problem.evaluate(np.zeros((100_000, 2)))
        yield

    with pytest.raises(RunError, match="without a yield"):
        solved(busy, Cost(Space(LINE), "sse"), 2, iterations=10)


def test_only_a_full_set_of_centres_becomes_the_best():
    problem = line(evaluations=9)
    problem.assign([[0], [5]])
    assert problem.assign([[0], [1], [10], [11]]).value == 0
    assert (problem.best_value, problem.evaluations) == (62, 2)


def test_the_points_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        line(iterations=1).points[0] = 3


def test_refine_wakes_two_slots_and_reseeds_small_clusters():
    problem = ClusteringProblem(objective("iris", "db"), 5, Budget(evaluations=99), automatic=True)
    rng = np.random.default_rng(0)
    genes = problem.sample(rng, 30).reshape(30, 5, 5)
    genes[:, :, -1] = 0.1
    rows, _ = problem.refine(genes.reshape(30, -1), rng, how="reseed")
    assert ((rows.reshape(genes.shape)[:, :, -1] >= 0.5).sum(axis=1) == 2).all()

    genes[0] = [*problem.lower[:4], 1]  # five active slots in one place
    (row,), _ = problem.refine(genes[:1].reshape(1, -1), rng, how="reseed")
    np.testing.assert_allclose(problem.centres(row).mean(axis=0), problem.points.mean(axis=0))
    assert np.ptp(problem.centres(row)[:, 2]) < 1.5  # blocks in row order would be classes, 4 cm apart
