"""Small made-up tables with the habits that people's result files have."""

import numpy as np
import pytest
from made_files import save_workbook
from stats_commands import compared, means, refusal

from metabench.analysis.directions import measure_of
from metabench.api.comparisons import prepare_jobs

pytestmark = pytest.mark.usefixtures("here")

PLAIN = {("F1", "a"): 1, ("F1", "b"): 2, ("F2", "a"): 3, ("F2", "b"): 4}


@pytest.mark.parametrize(
    "text",
    [
        "problem,method,cost,route | F1,a,1,[0, 2, 1] | F1,b,2,[1, 2] | F2,a,3,[2, 0, 1] | F2,b,4,[1, 0]",
        "problem,method,cost,status | F1,a,1,done | F1,b,2,done | F2,a,3,done | F2,b,4,done",
        "problem,method,cost,mode | F1,a,1,standard | F1,b,2,standard | F2,a,3,standard | F2,b,4,standard",
        "problem;a;b | F1;1,0;2,0; | F2;3,0;4,0;",
        "problem,a,b | 0,F1,1.0,2.0 | 1,F2,3.0,4.0",
        ",,, | ,problem,a,b | ,F1,1.0,2.0 | ,F2,3.0,4.0",
        "problem,a cost,a ratio,b cost,b ratio | F1,1,0.5,2,0.6 | F2,3,0.7,4,0.8",
        "problem,a,a t(s),b,b t(s) | F1,1,0.5,2,0.6 | F2,3,0.7,4,0.8",
        "problem,method,IGD,S | F1,a,1,0.5 | F1,b,2,0.4 | F2,a,3,0.3 | F2,b,4,0.2",
        "problem,method,Mean error,Min value | F1,a,1,0 | F1,b,2,0 | F2,a,3,-5 | F2,b,4,-5",
        "problem,method,Mean cost,Mean fitness calls | F1,a,1,90 | F1,b,2,80 | F2,a,3,70 | F2,b,4,60",
        "problem,who,x,cost | F1,a,1-2-3-4-5,1 | F1,b,2-1-3-4-5,2 | F2,a,3-2-1-4-5,3 | F2,b,4-2-3-1-5,4",
        "problem,method,cost,opt_cost | F1,a,1,0.5 | F1,b,2,0.5 | F2,a,3,2.5 | F2,b,4,2.5",
        "problem,strategy,seed,fx | F1,a,7,1 | F1,b,7,2 | F2,a,7,3 | F2,b,7,4",
        "problem,a_sol,a_time,b_sol,b_time | F1,1,0.5,2,0.6 | F2,3,0.7,4,0.8",
        "problem,method,makespan,index | F1,a,1,17 | F1,b,2,23 | F2,a,3,11 | F2,b,4,29",
        "Função,Método,Distância média,Desvio | F1,a,1,0.5 | F1,b,2,0.4 | F2,a,3,0.3 | F2,b,4,0.2",
        "函数,算法,平均误差,耗时 | F1,a,1,0.5 | F1,b,2,0.4 | F2,a,3,0.3 | F2,b,4,0.2",
    ],
)
def test_one_table_written_in_many_ways(save, text):
    found = compared(save("r.csv", text))
    assert (means(found), found.maximise) == (PLAIN, False)


def test_an_array_over_several_lines_does_not_hide_the_commas(save):
    array = "\n ".join([" ".join(["1.23456789"] * 6)] * 1_000)
    rows = [f'{problem},{name},{value},"[{array}]"' for (problem, name), value in PLAIN.items()]
    assert means(compared(save("r.csv", " | ".join(["problem,method,cost,x", *rows])))) == PLAIN


def test_a_column_of_winners_names_no_problems(save):
    found = compared(save("F1.csv", "Metric,Fox,Hare,Better one | IGD,1.5,2.5,Fox | HV,0.4,0.6,Hare"))
    assert found.controls == {"IGD": "Fox", "HV": "Hare"}
    assert set(found.summary["dataset"]) == {"F1"}


def test_soma_is_an_algorithm_and_no_sum(save):
    assert ("F1", "SOMA") in means(compared(save("r.csv", "problem,DE,SOMA,PSO | F1,1.5,2.5,3.5")))


def test_false_negatives_number_no_functions(save):
    for name, score, misses in (("iqr", 0.5, 19), ("birch", 0.7, 8)):
        save(f"d/{name}.csv", f"mcc,fn,fp | {score},{misses},2 | {score},{misses + 1},{misses}")
    assert means(compared("d")) == {("d", "iqr"): 0.5, ("d", "birch"): 0.7}


def test_a_size_names_the_problems(save):
    found = compared(save("r.csv", "Num towns,GA cost,SA cost | 5,40,41 | 8,60,62"))
    assert means(found)["Num towns=8", "SA"] == 62


def test_a_printed_data_frame_has_no_heading_over_its_index(save):
    found = means(compared(save("DE.txt", "    Best   Mean  Std | 1   0.5   1.5  0.2 | 2  10.5  11.5  0.3")))
    assert found == {("1", "DE"): 1.5, ("2", "DE"): 11.5}


def test_counts_among_the_measures_name_no_problems(save):
    found = compared(
        save("r.csv", "method,cluster_count,noise_count,ari,nmi | a,6,0,0.5,0.4 | b,3,9,0.7,0.6")
    )
    assert found.controls == {"ari": "b", "nmi": "b"}


def test_configurations_are_compared_with_one_another(save):
    found = compared(save("r.csv", "config,run,cost | small,1,5.5 | small,2,6.5 | large,1,3.5 | large,2,4.5"))
    assert means(found) == {("r", "small"): 6, ("r", "large"): 4}


def test_columns_of_very_different_sizes_are_not_offered_as_runs(save):
    assert "--columns" not in refusal(save("r.csv", "0.03,1.3,1.1,0.5,102000 | 0.02,1.2,0.9,0.4,69000"))


def test_a_name_may_have_a_word_that_is_a_statistic_by_itself(save):
    found = compared(save("r.csv", "problem,rank_standard_pso,rank_ff,standard_pso,ff | F1,1,2,3.5,4.5"))
    assert means(found) == {("F1", "standard_pso"): 3.5, ("F1", "ff"): 4.5}


def test_an_unknown_measure_takes_its_algorithms_from_the_times(save):
    save("r.csv", "problem,MK exact,Time Exact,MK grasp,Time GRASP | F1,270,0.5,280,0.1")
    assert means(compared("r.csv", maximise=False)) == {("F1", "Exact"): 270, ("F1", "GRASP"): 280}


def test_a_missing_value_may_give_its_reason(save):
    found = compared(save("r.csv", "problem,a,b | F1,1.5,2.5 | F2,N/A (too large),4.5 | F3,5.5,6.5"))
    assert found.summary["runs"].sum() == 5


def test_a_measure_that_a_caption_names_is_shown_in_words(save):
    text = "Table 3. Sum of intra-cluster distances. | Data,GA,PSO | Iris,102.4,104.3 | Wine,17020.3,16301.7"
    found = compared(save("r.csv", text))
    assert measure_of(found.measure).title == "sum of intra cluster distances"


def test_long_captions_name_what_they_differ_in(save):
    table = r"\begin{table}\caption{Mean accuracy of all methods on the %s data.}\begin{tabular}{ll}"
    table += r"Method & Accuracy \\ Fox & %s \\ Hare & 0.5 \\ \end{tabular}\end{table}"
    found = means(compared(save("r.tex", table % ("moss", 0.6) + table % ("fern", 0.7))))
    assert (found["moss", "Fox"], found["fern", "Fox"]) == (0.6, 0.7)


@pytest.mark.parametrize(
    "form",
    ["Dim {},pop=50,F=0.9 | ,GA,PSO | F1,{},2.5", ",{} dimensions,Function,GA,PSO | ,,F1,{},2.5"],
    ids=["corner", "margin"],
)
def test_a_title_among_the_headers_gives_the_dimension(save, form):
    found = means(compared(save("a.csv", form.format(10, 1.5)), save("b.csv", form.format(30, 3.5))))
    assert (found["F1_d10", "GA"], found["F1_d30", "GA"]) == (1.5, 3.5)


def test_blocks_side_by_side_each_with_numbered_runs(here):
    def sheet(scale):
        runs = [
            [run, scale * value, None, run, 2.0 * scale * value] for run, value in enumerate([3, 1, 2], 1)
        ]
        top = [["GA", None, None, "PSO", None], [None, "Fitness", None, None, "Fitness"]]
        return [*top, *runs, ["Mean", 2.0 * scale, None, "Mean", 4.0 * scale]]

    found = compared(save_workbook(here / "r.xlsx", {"Sphere": sheet(1.5), "Ackley": sheet(150.5)}))
    assert means(found) == {
        ("Sphere", "GA"): 3,
        ("Sphere", "PSO"): 6,
        ("Ackley", "GA"): 301,
        ("Ackley", "PSO"): 602,
    }
    assert set(found.summary["runs"]) == {3}


def test_functions_of_two_suites_stay_apart(save):
    text = "Function,Algorithm,Mean | F1,a,{} | F1,b,9"
    found = compared(save("CEC-2014/r.csv", text.format(1)), save("CEC-2017/r.csv", text.format(2)))
    assert (means(found)["F1 of cec2014", "a"], means(found)["F1 of cec2017", "a"]) == (1, 2)


def test_numbered_files_with_the_same_algorithms_are_asked_about(save):
    files = [save(f"r_{n}.csv", f"Function,Algorithm,Mean | F1,a,{n} | F1,b,9") for n in (2, 5)]
    assert "If each file has other problems, give `--columns dataset=Function+file`" in refusal(
        " ".join(files)
    )
    found = means(compared(*files, columns={"dataset": "Function+file"}))
    assert {value for (_, name), value in found.items() if name == "a"} == {2, 5}


def test_a_curve_in_each_runs_file_even_if_it_wanders(save):
    noise = np.random.default_rng(0).normal(size=120)
    for name, run in np.ndindex(2, 3):
        curve = [*(np.linspace(90, 10, 120) + noise), name + run + 2.5]
        save(f"d/{['ga', 'pso'][name]}_sphere_run{run}.csv", " | ".join(map(str, curve)))
    assert means(compared("d")) == {("sphere", "ga"): 3.5, ("sphere", "pso"): 4.5}


def test_rows_that_only_resemble_their_neighbours_are_no_curve(save):
    waves = 5 + np.sin(np.arange(200) / 5)
    save("r.csv", " | ".join(["GA,PSO", *(f"{value},{value + 1}" for value in waves)]))
    assert "Are its rows runs or datasets?" in refusal("r.csv")


def test_a_coordinate_is_no_rival_of_the_fitness(save):
    for name in ("ga", "pso"):
        save(
            f"d/{name}_fitness.csv",
            "Generation,Best_Fitness,Best_Y | 1,9.5,2.5 | 2,7.5,1.5 | 3,4.5,0.5 | 4,3.5,0",
        )
    assert set(means(compared("d")).values()) == {3.5}


def test_a_setting_that_an_algorithm_lacks_belongs_to_the_others(save):
    save("r.csv", "dataset,method,k,sse | x,a,2,9.5 | x,a,3,7.5 | x,b,2,8.5 | x,b,3,6.5 | x,c,,5.5")
    assert {name: value for (_, name), value in means(compared("r.csv")).items()} == {
        "a (k=2)": 9.5,
        "a (k=3)": 7.5,
        "b (k=2)": 8.5,
        "b (k=3)": 6.5,
        "c": 5.5,
    }


def test_a_column_that_tells_repeated_run_numbers_apart_is_a_setting(save):
    rows = [
        f"x,{name},{k},{run},{k + run}" for name, k in (("a", 8), ("a", 16), ("b", 1)) for run in (1, 3, 2)
    ]
    found = means(compared(save("r.csv", " | ".join(["dataset,method,K_Clusters,run,cost", *rows]))))
    assert (found["x", "a (K_Clusters=8)"], found["x", "a (K_Clusters=16)"]) == (10, 18)


def test_an_empty_file_among_many_is_skipped_and_named(save):
    for name, text in (("a", "F1,1.5"), ("b", "F1,2.5"), ("c", "")):
        save(f"d/{name}.csv", f"problem,cost | {text}")
    (job,) = prepare_jobs("d")
    assert means(job.comparison) == {("F1", "a"): 1.5, ("F1", "b"): 2.5}
    assert any(line.startswith("Skipped") and "c.csv" in line for line in job.results.reading)
    assert "c.csv has no rows of numbers" in refusal("d/a.csv d/c.csv")


def test_a_best_value_above_the_mean_shows_that_higher_is_better(save):
    assert compared(save("r.csv", "problem,method,Best,Mean | x,a,9,7 | x,b,8,6")).maximise is True


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        ("otsu.csv", "image,GA,PSO | x,2400.5,2410.5", "Is a higher or a lower"),
        ("r.csv", "image,method,fitness,PSNR | x,a,2400.5,12 | x,b,2410.5,14", "Is a higher or a lower"),
        ("r.csv", "instance,z1,z2,z3,z4,z5,z6,z7 | x,5,3,4,6,2,7,1", "`--columns run=header`"),
        ("r.csv", "dataset,base_test_acc,test_acc,gain | x,91.5,93.5,1.02", "may be measures"),
        (
            "r.csv",
            ",moss,,fern, | ,MAE,MSE,MAE,MSE | fox,1.5,2,3,4 | hare,2.5,3,4,5",
            "problems or algorithms",
        ),
        (
            "r.csv",
            "Method,Keskm. aeg,Keskm. hind,Katseid | a,0.5,151.5,10 | b,0.7,145.5,10",
            "they are problems",
        ),
        ("r.csv", "problem,method,Best,Mean,Std | x,a,1,2,1 | x,b,1,3,2 | x,a,1,2,1", "a has a second value"),
        (
            "r.csv",
            "problem,method,fitness | x,a,83.5 | x,b,84.5 | y,a,95.5 | y,b,94.5",
            "Is a higher or a lower",
        ),
        (
            "r.csv",
            "file,Num_Items,BT_Value,GWO_Value | x,10,456,450 | y,30,1230,878",
            "Is a higher or a lower",
        ),
        ("r.csv", "Teste;FO;Tempo | BIN;64.5;421 | REAL;2.5;243", "`--columns algorithm=Teste,value=FO`"),
        ("r.csv", "dataset,a,b | x,0.0,1.0 | y,0.003,0.6 | z,0.0,0.0", "could well be a score"),
        ("r.csv", "alg,fitness | Random,-4.5 | GA,-2.5 | SA,-3.5", "Is a higher or a lower"),
        (
            "r.csv",
            " | ".join([",GA,PSO", *(f"{n},43{n % 3}.5,61{n % 4}.5" for n in range(1, 9))]),
            "may number the runs",
        ),
        ("r.csv", "Method,ARI,Dim | raw,0.6,128 | PCA,0.7,20", "`--columns ignore=Dim`"),
    ],
)
def test_what_has_two_readings_is_asked_about(save, name, text, question):
    assert question in refusal(save(name, text))


def test_a_role_in_two_places_is_described_in_one_sentence(save):
    rows = "Dataset Criteria PSO DE | Iris Best 96.6 96.7 | Mean 97 98 | Wine Best 16 17 | Mean 18 19"
    (job,) = prepare_jobs([save("table.txt", f"Table 3. Sum of intra-cluster distances. | {rows}")])
    said = " ".join(job.results.reading)
    assert said.count("Statistics or measures are in") == 1
    assert "the column 'Criteria' (Best and Mean) and in the title" in said
