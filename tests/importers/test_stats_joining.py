"""Other programs' results beside our own: their units, their names and their benchmark functions."""

import pytest
from made_reports import function_runs
from made_results import made_runs, write_experiment
from stats_commands import compared, means, refusal

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("column", "value", "expected"), [("error", 0.25, 25), ("error", 25, 25), ("error %", 0.25, 0.25)]
)
def test_error_rates_are_brought_to_percent(save, here, column, value, expected):
    write_experiment(here / "ours", made_runs().assign(error=lambda runs: 20 * runs["error"]))
    save("m.csv", f"dataset,algorithm,{column} | iris,mine,{value}")
    assert means(compared("ours", "m.csv", measure="error"))["iris", "mine"] == expected


def test_error_rates_that_could_be_in_either_unit_are_refused(save, here):
    write_experiment(here / "ours", made_runs())
    save("m.csv", "dataset,algorithm,error | iris,mine,0.25")
    assert "fractions or percentages" in refusal("ours m.csv --measure error")


def test_another_measure_is_not_ranked_with_our_objective(save, here):
    write_experiment(here / "ours", made_runs())
    save("m.csv", "dataset,algorithm,accuracy | iris,mine,0.9")
    assert "holds 'accuracy', where the other results hold" in refusal("ours m.csv")


def test_every_source_of_one_algorithm_keeps_its_own_runs(save, here):
    write_experiment(here / "ours", made_runs())
    files = [save(f"{n}/theirs.csv", f"dataset,algorithm,run,sse | iris,PSO,1,{n}") for n in (71, 72)]
    found = {name: mean for (dataset, name), mean in means(compared("ours", *files)).items() if "(" in name}
    assert sorted(found.values()) == [71, 72] and all(name.lower().startswith("pso (") for name in found)


def test_a_function_that_could_be_of_two_suites_is_not_matched_silently(save, here):
    runs, manifest = function_runs(["a", "b"], 3)
    write_experiment(here / "ours", runs, **manifest)
    save("m.csv", "function,algorithm,dim,error | F1,mine,30,2.5")
    assert "could be those of classic and classic_shifted" in refusal("ours m.csv")
    assert "Did you mean 'classic'" in refusal("ours m.csv --suite clasic")
    assert means(compared("ours", "m.csv", suite="classic"))["classic_f1_d30", "mine"] == 2.5


@pytest.mark.parametrize(("maximised", "winner"), [("F", "low"), ("T", "high")])
def test_the_info_files_of_coco_and_iohexperimenter(save, maximised, winner):
    for name, values in (("low", (1.5, 2.5)), ("high", (4e2, 6e2))):
        runs = ", ".join(f"{n}:500|{value:.1e}" for n, value in enumerate(values, 1))
        head = f"suite = 'bbob', funcId = 3, DIM = 5, maximization = \"{maximised}\", algId = '{name}'"
        save(f"data/{name}/exp_f3.info", f"{head}\n% a comment\ndata_f3/exp_f3_DIM5.dat, {runs}")
    found = compared("data")
    assert means(found) == {("f3", "low"): 2, ("f3", "high"): 500} and found.controls == {"value": winner}
