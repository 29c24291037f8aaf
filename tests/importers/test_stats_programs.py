"""`metabench stats` on other programs' results."""

import gzip

import pandas as pd
import pytest
from conftest import FIXTURES
from made_results import made_runs, write_experiment
from stats_commands import compared, means, refusal, stats

import metabench
from metabench.api.comparisons import prepare_jobs
from metabench.core.errors import InputError

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("name", "choices", "winners"),
    [
        ("higher-is-better.csv", {"measure": "VM"}, {"value": "good"}),
        ("higher-is-better.csv", {"measure": "HS"}, {"value": "good"}),
        ("higher-is-better.csv", {"measure": "Fmeasure"}, {"value": "good"}),
        ("indicators.csv", {}, {"HV": "good", "IGD": "good"}),
        ("objective-column.csv", {"measure": "SSE"}, {"SSE": "A", "TWCV": "A"}),
        ("own-column-names.csv", {}, {"value": "A"}),
        ("file-per-algorithm", {}, {"value": "A"}),
        ("no-dataset-column.csv", {"columns": {"run": "rows"}}, {"value": "C"}),
    ],
)
def test_the_reference_cases(name, choices, winners):
    assert compared(FIXTURES / "cases/results" / name, **choices).controls == winners


@pytest.mark.parametrize(
    "header",
    [
        "Algorithm,Problem,IndicatorName,ExecutionId,IndicatorValue",
        "Algorithm,Instance,MetricName,ExecutionId,MetricValue",
        "method,data set,objective,trial,value",
    ],
    ids=["jMetal", "SAES", "renamed"],
)
def test_each_indicator_has_its_own_direction(save, header):
    names = ["HV", "NHV", "IGD", "IGD+", "EP"]
    rows = [f"{who},ZDT1,{name},0,{value}" for name in names for who, value in (("low", 1), ("high", 2))]
    found = compared(save("summary.csv", " | ".join([header, *rows])))
    assert found.controls == dict.fromkeys(names, "low") | {"HV": "high"}


def test_an_unknown_indicator_is_asked_about_and_the_answer_settles_it_alone(save):
    save("r.csv", "algorithm,problem,metric,value | a,p,loss,1 | b,p,loss,2 | a,p,joy,1 | b,p,joy,2")
    assert "lower 'joy' better" in refusal("r.csv")
    assert "`--maximise` if higher is better, or `--minimise`" in refusal("r.csv")
    assert compared("r.csv", maximise=True).controls == {"loss": "a", "joy": "b"}
    assert compared("r.csv", objectives=["LOSS"]).controls == {"loss": "a"}
    assert compared("r.csv", measure="loss").controls == {"loss": "a"}


@pytest.mark.parametrize(
    ("column", "winner"),
    [
        *[(name, "high") for name in ("V-measure", "test_accuracy", "mean_f1", "Adjusted Rand Index")],
        *[(name, "low") for name in ("Error rate", "CPU time (s)", "best_fitness", "Davies-Bouldin")],
        *[(name, None) for name in ("CS", "score", "accuracy_loss", "neg_log_loss", "1 - accuracy")],
    ],
)
def test_a_measure_is_known_by_its_name_or_asked_about(save, column, winner):
    save("r.csv", f"dataset,algorithm,{column} | x,low,1 | x,high,2")
    for choices in ({}, {"measure": column}, {"columns": {"value": column}}):
        if winner:
            assert compared("r.csv", **choices).controls == {"value": winner}
        else:
            with pytest.raises(InputError, match="Its name does not tell"):
                compared("r.csv", **choices)


def test_our_own_objectives_are_minimised_whatever_they_are_called():
    runs = made_runs(objectives=["silhouette", "accuracy"])
    assert metabench.compare(runs).controls == {"silhouette": "mfo", "accuracy": "mfo"}
    assert metabench.compare(runs, measure="cs").controls["silhouette"] == "pso"
    with pytest.raises(InputError, match="`maximise=False`"):
        metabench.compare(runs.drop(columns="uses_labels"))


EVOCLUSTER = (
    "Dataset,Optimizer,objfname,k,ExecutionTime,SSE,CS,SC,Iter1,Iter2,Iter10 | "
    "iris,PSO,SC,3,0.5,7.1,0.8,0.5,0.0,0.4,0.25 | iris,PSO,SC,3,0.5,7.3,0.8,0.5,0.0,0.4,0.75 | "
    "iris,GWO,SC,3,0.4,9.1,0.7,0.3,1.7976931348623157e+308,0.9,0.8"
)


def test_the_last_iteration_is_the_value_and_a_falling_curve_is_minimised(save):
    found = compared(save("experiment_details.csv", EVOCLUSTER))
    assert (means(found), found.controls) == ({("iris", "PSO"): 0.5, ("iris", "GWO"): 0.8}, {"SC": "PSO"})
    assert compared("experiment_details.csv", measure="SC").directions == {"SC": True}
    assert "higher or a lower" in refusal(save("up.csv", "dataset,algorithm,gen_1,gen_2 | x,a,1,2"))


def test_a_folder_that_holds_the_same_runs_twice_is_not_pooled(save):
    save("evo/experiment.csv", EVOCLUSTER)
    save("evo/copy.csv", EVOCLUSTER)
    assert "Name the file to read" in refusal("evo")


def test_evoclusters_folder_stands_for_its_runs(save):
    save("evo/experiment.csv", EVOCLUSTER.replace("0.25", "9"))
    save("evo/experiment_details.csv", EVOCLUSTER)
    save("evo/experiment_details_Labels.csv", "Dataset,Optimizer,objfname,k | iris,PSO,SC,3,0,1,2")
    assert means(compared("evo")) == {("iris", "PSO"): 0.5, ("iris", "GWO"): 0.8}


def test_saes_says_which_metrics_are_maximised(save):
    save("s/data.csv", "Algorithm,Instance,MetricName,MetricValue | a,p,P,1 | b,p,P,2 | a,p,Q,1 | b,p,Q,2")
    save("s/metrics.csv", "MetricName,Maximize | P,True | Q,False")
    assert compared("s").controls == compared("s/metrics.csv", "s/data.csv").controls == {"P": "b", "Q": "a"}


@pytest.mark.parametrize(
    "text",
    [
        "Row,Run1,Run2 | iris,78,80",
        "Dataset,Fitness_1,Fitness_2 | iris,78,80",
        "Dataset,1,2 | iris,78,80",
        "Dataset,R1,R2 | iris.mat,78,80",
        "Dataset,Run,Result | iris,1,78 | iris,2,80",
        "Dataset,Seed,Best_score,Time | iris,11,78,0.3 | iris,12,80,0.3",
        "Dataset,Run,BestCost,NFE,Wall | iris,1,78,100,0.3 | iris,2,80,100,0.3",
        "dataset,run,sse,ari | iris,1,78,0.7 | iris,2,80,0.7",
        "dataset,Iter1,Iter2 | iris,99,78 | iris,99,80",
        "No.,dataset,seed,MY | 1,iris,5,78 | 2,iris,6,80",
        "Dataset,Algorithm,fval | iris,MY,78 | iris,MY,80",
    ],
)
def test_runs_and_times_are_not_taken_for_algorithms(save, here, text):
    write_experiment(here / "ours", made_runs())
    found = means(compared("ours", save("MY.csv", text)))
    assert (len(found), found["iris", "MY"]) == (10, 79)


def test_what_is_not_a_run_is_not_pooled_and_the_time_is_no_stand_in(save):
    save("r.csv", "dataset,k,algorithm,sse | x,2,a,100 | x,3,a,50")
    assert means(compared("r.csv")) == {("x k=2", "a"): 100, ("x k=3", "a"): 50}
    save("r.csv", "dataset,algorithm,score,time | x,a,1,3 | x,b,failed,1")
    assert "line 3: 'failed' is not a number" in refusal("r.csv")
    save("r.csv", "Function,D,Algorithm,Error,Time | F1,10,a,1,5 | F1,30,a,2,5")
    assert means(compared("r.csv")) == {("F1_d10", "a"): 1, ("F1_d30", "a"): 2}
    assert means(compared(save("r.csv", "Optimizer,objfname,Iter1,Iter2 | a,F1,5,4"))) == {("F1", "a"): 4}


@pytest.mark.parametrize("name", ["Optimum", "BKS", "fmin", "Time (s)"])
def test_a_column_about_the_problem_is_no_rival(save, name):
    (job,) = prepare_jobs(save("r.csv", f"Function,{name},a,b | F1,0,1.5,2.5"))
    assert means(job.comparison) == {("F1", "a"): 1.5, ("F1", "b"): 2.5}
    assert any(line.startswith("Ignored") and f"'{name}'" in line for line in job.results.reading)


def test_a_file_beside_ours_is_read_in_our_terms(save, here):
    write_experiment(here / "ours", made_runs())
    save("m.csv", "dataset,algorithm,J,accuracy | iris,mine,78,88")
    assert means(compared("ours", "m.csv", measure="accuracy"))["iris", "mine"] == 0.88
    assert compared("ours", "m.csv", columns={"value": "J"}).directions == {"sse": False}
    assert means(compared("ours", save("Iris.csv", "a,b | 78,79 | 80,81")))["iris", "b"] == 80
    scores = [save(f"{name}.csv", f"dataset,run,score | x,1,{n}") for n, name in enumerate("ab")]
    assert compared(*scores, maximise=True).controls == {"value": "b"}


def test_a_wide_table_named_for_a_score_is_maximised(save):
    assert compared(save("test_accuracy.csv", "dataset,a,b | x,0.9,0.8")).controls == {"value": "a"}
    assert "does not tell" in refusal(save("accuracy_loss.csv", "dataset,a,b | x,0.9,0.8"))


@pytest.mark.parametrize(
    ("rows", "asks"),
    [
        ("x,0.9,0.8 | y,0.5,1", True),
        ("x,91.5,88 | y,70.5,65", True),
        ("x,0.9,1e-9 | y,1e-4,0.002", False),
        ("x,96.6,97.3 | y,16292.2,16555.7", False),
    ],
)
def test_values_that_could_be_accuracies_are_asked_about(save, rows, asks):
    save("r.csv", f"dataset,a,b | {rows}")
    if asks:
        assert "could well be a score such as accuracy" in refusal("r.csv")
        assert compared("r.csv", maximise=True).maximise is True
    else:
        assert compared("r.csv").maximise is False


def test_a_file_per_algorithm(save):
    files = [
        save("history/best_fit/OriginalPSO_best_fit.csv", "sphere,ackley | 1,10 | 3,30"),
        save("history/best_fit/BaseGA_best_fit.csv", "ackley,sphere | 50,5 | 70,7"),
    ]
    save("history/convergence/BaseGA/sphere_convergence.csv", "trial_1,trial_2 | 9,9 | 5,7")
    expected = {
        ("sphere", "OriginalPSO"): 2,
        ("ackley", "OriginalPSO"): 20,
        ("sphere", "BaseGA"): 6,
        ("ackley", "BaseGA"): 60,
    }
    for paths in (["history"], ["history/best_fit"], files):
        assert means(compared(*paths)) == expected


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("a,b | 1,2 | 3,4", "run=rows", {("r", "a"): 2, ("r", "b"): 3}),
        ("a,b | 1,2 | 3,4", "dataset=rows", {("1", "a"): 1, ("1", "b"): 2, ("2", "a"): 3, ("2", "b"): 4}),
        ("dataset,a | x,1 | x,3 | y,4 | z,5", "run=rows", {("x", "a"): 2, ("y", "a"): 4, ("z", "a"): 5}),
        ("Method,moss,fern | a,1,2", "dataset=header", {("moss", "a"): 1, ("fern", "a"): 2}),
        ("dataset,10,20 | x,3.5,2.5", "algorithm=header", {("x", "10"): 3.5, ("x", "20"): 2.5}),
        ("dataset,10,20 | x,3.5,2.5", "checkpoint=header", {("x", "r"): 2.5}),
        (
            "dataset,algorithm,run,iteration,cost | x,a,1,1,9 | x,a,1,2,8 | x,b,1,1,7",
            "checkpoint=iteration",
            {("x", "a"): 8, ("x", "b"): 7},
        ),
    ],
)
def test_an_ambiguous_layout_is_asked_about_and_the_advice_works(save, text, answer, expected):
    assert f"`--columns {answer}`" in refusal(save("r.csv", text))
    stats(f"r.csv --columns {answer}")
    summary = pd.read_csv("results/r-stats/summary.csv", dtype={"dataset": str, "algorithm": str})
    assert summary.set_index(["dataset", "algorithm"])["mean"].to_dict() == expected


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("dataset,a | x,1 | x,3", {}, {("x", "a"): 2}),
        ("Method,iris,wine | a,1,2", {}, {("iris", "a"): 1, ("wine", "a"): 2}),
        ("Method,loss | a,1 | a,3", {}, {("r", "a"): 2}),
        ("dataset,run,value | x,1,1 | x,2,3", {}, {("x", "r"): 2}),
        (
            "dataset,algorithm,setup,value | x,a,old,1 | x,a,new,2",
            {},
            {("x", "a (old)"): 1, ("x", "a (new)"): 2},
        ),
        ("dataset,algorithm,setup,value | x,a,old,1 | x,a,new,2", {"ignore": "setup"}, {("x", "a"): 1.5}),
        (
            "p,load,q,a | x,1.5,7,2 | y,2.5,8,3",
            {"dataset": "p+load", "ignore": "q"},
            {("x load=1.5", "a"): 2, ("y load=2.5", "a"): 3},
        ),
    ],
)
def test_a_layout_with_one_reading_needs_no_question(save, text, columns, expected):
    assert means(compared(save("r.csv", text), columns=columns)) == expected


def test_the_user_may_name_a_column_of_objectives(save):
    save("r.csv", "dataset,algorithm,cost_of,loss | x,a,sse,1 | x,a,sse,3 | x,a,db,")
    summary = compared("r.csv", columns={"objective": "cost_of"}).summary
    assert summary.set_index("objective")["runs"].to_dict() == {"sse": 2, "db": 0}


def test_files_that_could_be_algorithms_or_datasets_are_asked_about(save):
    save("d/p.csv", "x,y | 1,2")
    save("d/q.csv", "x,y | 3,4")
    assert "`--columns dataset=header,algorithm=file`" in refusal("d")
    assert means(compared("d", columns={"algorithm": "file"}))["y", "q"] == 4
    assert means(compared("d", columns={"dataset": "file"}))["q", "y"] == 4


@pytest.mark.parametrize(
    "text",
    [
        "dataset,base,model | F1,1.5,2.5 | F2,3.5,4.5",
        ",F1,F2 | base,1.5,3.5 | model,2.5,4.5",
        "Algorithm,F1,F2 | base,1.5,3.5 | model,2.5,4.5",
        "solver,problem,objective | base,F1,1.5 | model,F1,2.5 | base,F2,3.5 | model,F2,4.5",
    ],
)
def test_what_a_column_holds_counts_as_well_as_its_name(save, text):
    expected = {("F1", "base"): 1.5, ("F1", "model"): 2.5, ("F2", "base"): 3.5, ("F2", "model"): 4.5}
    found = compared(save("r.csv", text))
    assert (means(found), found.controls) == (expected, {"value": "base"})


def test_a_data_frame_may_have_categories_and_numbers_for_names():
    runs = made_runs()[["objective", "dataset", "algorithm", "value"]]
    assert metabench.compare(runs.astype({"dataset": "category", "algorithm": "category"})).controls == {
        "sse": "mfo"
    }
    numbered = runs.assign(objective=1, dataset=runs["dataset"].factorize()[0])
    assert metabench.compare(numbered, datasets=["2"]).summary["dataset"].tolist() == [2, 2, 2]


def test_runs_in_columns_and_dimensions_in_a_column(save, here):
    text = b"Function,Dim,Algorithm,Run 1,Run 2\nF1,10,a,1,3\nF1,30,a,5,7\n"
    (here / "r.csv.gz").write_bytes(gzip.compress(text))
    assert means(compared("r.csv.gz")) == {("F1_d10", "a"): 2, ("F1_d30", "a"): 6}


def test_columns_are_named_on_the_command_line_and_in_python(save):
    save("r.csv", "who,where,value,Hit accuracy | a,x,5,0.1 | b,x,6,0.2")
    assert "--columns algorithm=who,dataset=where" in refusal("r.csv")
    stats("r.csv --columns algorithm=WHO,dataset=where --columns 'value=hit accuracy' --out o")
    assert pd.read_csv("o/stats/ranks.csv")["mean_rank"].tolist() == [2, 1]
    columns = {"algorithm": "who", "dataset": "where", "value": "Hit accuracy"}
    assert metabench.compare(pd.read_csv("r.csv"), columns=columns).controls == {"value": "b"}
    assert "Did you mean 'who'" in refusal("r.csv --columns algorithm=whoo")
    assert "Did you mean 'algorithm'" in refusal("r.csv --columns algoritm=who")
    assert "two columns" in refusal("r.csv --columns algorithm=who --columns algorithm=where")
    assert "takes pairs" in refusal("r.csv --columns who")
