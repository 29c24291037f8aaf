"""Each check on a layout, on a small table that would be misread without it."""

import numpy as np
import pytest
from stats_commands import means, refusal

from metabench.api.comparisons import prepare_jobs

pytestmark = pytest.mark.usefixtures("here")

NOISE = np.random.default_rng(0).uniform(200, 300, 400).round(2).tolist()
SIZES = [30, 8, 52, 14, 70, 21]


def rows(header, lines):
    return " | ".join([header, *lines])


def reading(path):
    (job,) = prepare_jobs(path)
    return means(job.comparison), " ".join(job.results.reading)


UNCLEAR = {
    "is part of a sentence": "method,cost | Best cost for GA:,1.5 | Best cost for DE:,2.5",
    "is no name for an algorithm": "problem,GA,DE,we made the run again with a much larger budget | F1,2,3,4",
    "too many for algorithms": rows(
        ",".join(["problem", *(f"{a}{b}x" for a in "hjkqvw" for b in "hjkqvw")]),
        [",".join([name, *map(str, NOISE[start : start + 36])]) for name, start in (("F1", 0), ("F2", 40))],
    ),
    "split its algorithms into 40 variants": rows(
        "problem,algorithm,popsize,cost",
        (f"F1,{'ab'[n % 2]},{10 + n},{NOISE[n]}" for n in range(40)),
    ),
    "holds counts": rows(
        "problem,wid,GA,DE", (f"F{n},{size},{n}.5,{n}.75" for n, size in enumerate(SIZES, 1))
    ),
    "do not improve along": rows(
        "problem,algorithm,iteration,cost",
        (f"F1,{'ab'[n // 30]},{n % 30 + 1},{NOISE[n]}" for n in range(60)),
    ),
    "it is unclear which of": "who,where,when,loss | red,north,dawn,2 | red,south,dusk,3 | "
    "red,north,dusk,4 | blue,north,dawn,5 | blue,south,dusk,6 | blue,north,dusk,7",
    "line 3: the row has no name": "problem,GA,DE | F1,1.5,2.5 | ,3.5,4.5 | F3,5.5,6.5",
    "line 3: the algorithm has no name": "problem,algorithm,cost | F1,a,1.5 | F1,,2.5 | F2,a,3.5 | F2,b,4.5",
    "may not be runs": "problem,algorithm,cost,zone | F1,a,1.5,hot | F1,a,2.5,hot | F1,a,3.5,cold | "
    "F1,b,4.5,cold | F1,b,5.5,hot | F1,b,6.5,cold",
    "neither the results of runs nor": "problem,algorithm,std | F1,a,1.5 | F1,b,2.5",
}


@pytest.mark.parametrize("message", UNCLEAR)
def test_a_table_that_fails_a_check_is_refused_with_the_cause(save, message):
    assert message in refusal(save("r.csv", UNCLEAR[message]))


def test_a_file_of_times_is_no_algorithm(save):
    for name in ("GA", "DE", "times"):
        save(f"d/{name}.csv", "problem,run,value | F1,1,2.5 | F1,2,3.5")
    assert "may hold times" in refusal("d")


def test_files_whose_names_would_be_both_algorithm_and_problem(save):
    for name in ("fox", "hare"):
        save(f"d/{name}.csv", "run,cost | 1,2.5 | 2,3.5")
    assert "neither the files nor their names say" in refusal("d")


def test_a_column_of_sizes_among_the_algorithms_is_left_out_and_named(save):
    lines = (f"F{n},{n}.5,{n}.75,{size}" for n, size in enumerate(SIZES, 1))
    found, said = reading(save("r.csv", rows("problem,GA,DE,Graph size", lines)))
    assert {algorithm for _, algorithm in found} == {"GA", "DE"} and "'Graph size'" in said


@pytest.mark.parametrize("last", ["Gesamt,12.75,21.75", "Gemiddeld,4.25,7.25"])
def test_a_row_of_sums_or_means_is_known_by_its_values_in_any_language(save, last):
    found, said = reading(save("r.csv", f"problem,GA,DE | x,1.25,2.25 | y,3.25,9.25 | z,8.25,10.25 | {last}"))
    assert {problem for problem, _ in found} == {*"xyz"} and "sums up other values" in said


def test_a_row_that_says_avg_among_its_values_is_left_out(save):
    text = "problem,algorithm,trial no,cost,spare | x,a,1,2.5,1 | x,a,2,3.5,2 | x,a,,9.5,AVG | x,b,1,4.5,3"
    assert reading(save("r.csv", text))[0] == {("x", "a"): 3, ("x", "b"): 4.5}


def test_a_side_table_is_skipped_and_named(save):
    text = "problem,GA,DE | F1,1.5,2.5 | F2,3.5,4.5 |  | parameter,value | rate,0.5 | elite,2.5"
    found, said = reading(save("r.csv", text))
    assert len(found) == 4 and "Skipped" in said


def test_columns_cannot_give_one_column_two_roles(save):
    save("r.csv", "who,where,loss | red,north,2.5 | blue,north,1.5")
    assert "two roles" in refusal("r.csv --columns algorithm=who,dataset=who")


@pytest.mark.parametrize("name", ["Step", "seeds"])
@pytest.mark.parametrize("first", [(0, 0), (871, 731), (1, 2)])
def test_a_first_problem_whose_name_is_also_a_heading_is_kept(save, name, first):
    found, _ = reading(save("r.csv", f"problem,GA,DE | {name},{first[0]},{first[1]} | x,3.5,4.5 | y,5.5,7.5"))
    assert len(found) == 6 and (found[name, "GA"], found[name, "DE"]) == first


@pytest.mark.parametrize("name", ["Step", "Image", "x"])
@pytest.mark.parametrize("missing", ["nan", ""])
def test_a_missing_value_does_not_make_its_row_a_header(save, name, missing):
    values = {("y", "a"): (1.5, 2.5), ("y", "b"): (5.5, 3.5), (name, "a"): (missing, 8), (name, "b"): (9, 7)}
    lines = (f"{p},{a},{n},{v}" for (p, a), runs in values.items() for n, v in enumerate(runs, 1))
    found, _ = reading(save("r.csv", rows("problem,algorithm,run,cost", lines)))
    assert found == {("y", "a"): 2, ("y", "b"): 4.5, (name, "a"): 8, (name, "b"): 8}


@pytest.mark.parametrize("name", ["Average", "BestFit", "SD", "Optimal", "MSE"])
@pytest.mark.parametrize("counter", ["run,", ""])
def test_an_algorithm_with_runs_is_kept_whatever_its_name(save, name, counter):
    lines = (f"{counter and f'{n % 3},'}x,{['Single', 'Ward', name][n // 3]},{NOISE[n]}" for n in range(9))
    found, _ = reading(save("r.csv", rows(f"{counter}problem,algorithm,cost", lines)))
    assert len(found) == 3 and found["x", name] == pytest.approx(np.mean(NOISE[6:9]))


@pytest.mark.parametrize("name", ["RUN", "GA (p=0.1)", "P_PSO", "Min-Max"])
def test_an_algorithm_whose_name_holds_a_term_is_kept_in_a_header(save, name):
    found, _ = reading(save("r.csv", f"problem,DE,{name},PSO | x,25,18,31 | y,350,470,290"))
    assert len(found) == 6 and found["y", name] == 470


def test_a_problem_with_few_different_results_is_no_setting(save):
    for name, small in (("GA", (118, 117, 117, 116, 118)), ("DE", (116, 118, 115, 116, 116))):
        lines = (f"{value},{round(30 * NOISE[n + sum(small) % 100])}" for n, value in enumerate(small))
        save(f"d/{name}.csv", rows("moss,fern", lines))
    found, _ = reading("d")
    assert len(found) == 4 and found["moss", "GA"] == pytest.approx(117.2)


@pytest.mark.parametrize(
    "text",
    [
        "instance,FirstFit,BestFit,WorstFit | x,50,49,55 | y,104,103,112",
        "instance,algorithm,bins | x,FirstFit,50 | x,BestFit,49 | x,WorstFit,55 | "
        "y,FirstFit,104 | y,BestFit,103 | y,WorstFit,112",
    ],
)
def test_best_fit_is_an_algorithm_beside_first_fit(save, text):
    (job,) = prepare_jobs(save("r.csv", text), maximise=False)
    assert len(means(job.comparison)) == 6 and means(job.comparison)["y", "BestFit"] == 103
