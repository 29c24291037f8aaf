"""The optimisers of clypto and mealpy: the adapter, and the screen."""

import threading

import numpy as np
import pytest

import metabench
from metabench.algorithms.adapters.libraries import LIBRARIES, adapt
from metabench.core.errors import InputError
from metabench.experiment import screening
from metabench.problem import Budget, Problem, solve

pytestmark = pytest.mark.slow

both = pytest.mark.parametrize("library", LIBRARIES)
BOX = np.repeat([[-5.0], [9.0]], 4, axis=1)


def scored(library, name, seed=0, population=10, **budget):
    def cost(batch):
        rows.extend(batch.tolist())
        return np.square(batch - 1).sum(axis=1)

    rows = []
    problem = Problem(cost, BOX, Budget(population, **budget))
    solve(adapt(library, name), problem, np.random.default_rng(seed))
    return problem, np.array(rows)


@both
@pytest.mark.parametrize("name", ["OriginalPSO", "OriginalSA", "OriginalTLO"])
def test_it_repeats_silently_and_spends_the_budget_whatever_an_epoch_costs(library, name, capfd, caplog):
    first, again, other = (scored(library, name, seed, evaluations=303)[1] for seed in (1, 1, 2))
    assert len(first) == 303 and np.array_equal(first, again) and not np.array_equal(first, other)
    assert capfd.readouterr() == ("", "") and not caplog.records


@both
@pytest.mark.parametrize(("name", "each"), [("OriginalPSO", 10), ("OriginalTLO", 20)])
def test_an_epoch_is_an_iteration(library, name, each):
    problem, rows = scored(library, name, iterations=6)
    assert problem.marks.tolist() == [[epoch, 10 + epoch * each] for epoch in range(1, 7)]
    assert sorted(rows[:10].tolist()) == sorted(problem.sample(np.random.default_rng(0), 10).tolist())
    for thread in threading.enumerate():
        if thread.name == "stepwise":
            thread.join(5)
            assert not thread.is_alive()


@both
def test_the_schedule_ends_with_the_budget(library):
    """GWO's last epoch puts every wolf at the mean of the leaders, if that gains."""
    in_epochs = scored(library, "OriginalGWO", iterations=30)[1]
    assert np.ptp(in_epochs[-10:], axis=0).max() == 0 < np.ptp(in_epochs[-20:-10], axis=0).max()
    assert np.array_equal(scored(library, "OriginalGWO", evaluations=310)[1], in_epochs)


@pytest.mark.parametrize("name", ["clypto:OriginalPSO", "mealpy:OriginalWOA"])
def test_sound_optimisers_pass_the_screen(name):
    assert screening.library_refusal(*name.split(":")) is None


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("clypto:originalwoa", "never move"),
        ("mealpy:L_SHADE", "never shrinks"),
        ("clypto:OriginalArchOA", "outside the bounds"),
        ("clypto:OriginalGA", "no better than random search"),
        ("clypto:OriginalPSS", "Not repeatable"),
    ],
)
def test_an_unsound_one_is_refused_before_any_run(tmp_path, name, reason):
    with pytest.raises(InputError, match=reason):
        metabench.run({"algorithms": [name], "datasets": ["iris"], "iterations": 5}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@both
def test_l_shade_is_still_misnamed(library):
    assert set(np.diff(scored(library, "L_SHADE", population=20, iterations=10)[0].marks[:, 1])) == {20}


def test_clyptos_whales_still_never_move():
    clypto = pytest.importorskip("clypto")
    whales, ends = clypto.WOA.OriginalWOA, []
    for epochs in (1, 9):
        optimiser, box = whales(epoch=epochs, pop_size=10), clypto.FloatVar(lb=BOX[0], ub=BOX[1])
        optimiser.solve(clypto.Problem(obj_func=lambda x: np.square(x).sum(), bounds=box), seed=0)
        ends.append(sorted(whale.solution.tolist() for whale in optimiser.pop))
    assert ends[0] == ends[1]
