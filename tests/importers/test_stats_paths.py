"""`metabench stats` on the results that a user chooses: several paths, or a part of one."""

import pandas as pd
import pytest
from made_results import made_runs, task, write_experiment
from stats_commands import compared, means, refusal, stats

import metabench
from metabench.api.comparisons import prepare_jobs
from metabench.clustering.task import clustering_definition

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    "text",
    [
        "Dataset,Algorithm,Value | IRIS,mine,77 | IRIS,mine,77.2 | Wine,mine,771 | R15,mine,7701",
        "dataset,objective,algorithm,fitness | iris,SSE,mine,77.1 | wine,SSE,mine,771 | r15,SSE,mine,7701",
        "dataset,algorithm,SSE | iris,mine,77.1 | wine,mine,771 | r15,mine,7701",
        "Iris,Wine,r15 | 77,771,7701 | 77.2,771,7701",
        "problem,run,cost | iris,1,77.1 | wine,1,771 | r15,1,7701",
    ],
)
def test_another_programs_file_stands_beside_our_runs(save, here, text):
    write_experiment(here / "ours", made_runs())
    found = compared(save("mine.csv", text), "ours")
    assert found.controls == {"sse": "mine"}
    mine = found.summary.query("algorithm == 'mine'")
    assert mine[["dataset", "group", "mean", "best_known"]].to_numpy().tolist() == [
        ["iris", "uci", 77.1, 77],
        ["wine", "uci", 771, 770],
        ["r15", "shape", 7701, 7700],
    ]


def test_a_value_from_elsewhere_sets_no_record(save, here):
    write_experiment(here / "ours", made_runs())
    (job,) = prepare_jobs(["ours", save("mine.csv", "dataset,mine | iris,7 | wine,769.99")])
    assert not job.comparison.summary["beats_record"].any()
    assert "On iris, mine is below the best value known" in job.results.manifest.notes[-1]


def test_joined_results_have_a_folder_of_their_own(save, here):
    write_experiment(here / "ours", made_runs())
    stats(f"ours {save('mine.csv', 'dataset,mine | iris,70 | wine,700 | r15,7000')}")
    assert len(pd.read_csv("results/ours+mine-stats/summary.csv")) == 12
    assert not (here / "ours/summary.csv").exists()


def test_one_algorithm_in_two_paths_is_never_pooled(save, here):
    runs = made_runs()
    write_experiment(here / "a", runs)
    write_experiment(here / "b", runs.query("algorithm != 'gwo'").replace({"pso": "de"}))
    found = compared("a", "b", "./a", save("theirs.csv", "dataset,PSO | iris,1 | wine,2 | r15,3"))
    counts = found.summary.query("dataset == 'iris'").set_index("algorithm")["runs"]
    assert counts.to_dict() == {"mfo": 8, "gwo": 8, "pso": 8, "de": 8, "pso (theirs)": 1}


def test_results_that_cannot_be_joined_are_refused(save, here):
    write_experiment(
        here / "a", made_runs(), tasks=[task("iris", definition=clustering_definition("1", 3, None))]
    )
    write_experiment(
        here / "b", made_runs(), tasks=[task("iris", definition=clustering_definition("2", 3, None))]
    )
    write_experiment(here / "two", made_runs(objectives=["sse", "db"]))
    assert "differ in this: points or scaling" in refusal("a b")
    assert "`--objectives sse`" in refusal(f"two {save('m.csv', 'dataset,mine | iris,1')}")
    assert compared("two", "m.csv", objectives=["db"]).summary["objective"].tolist() == ["db"] * 10
    assert "no problem or algorithm in common" in refusal(f"a {save('m.csv', 'dataset,mine | lily,1')}")
    save("m.csv", "dataset,algorithm,accuracy,CS | iris,mine,1,1")
    assert "does not tell" in refusal("a m.csv --measure cs")
    assert "maximised in some" in refusal("a m.csv --columns value=accuracy")
    assert means(compared("a", "m.csv", measure="accuracy"))["iris", "mine"] == 1
    assert "`--measure ari`" in refusal(f"a {save('m.csv', 'dataset,algorithm,ARI | iris,mine,1')}")


def test_a_subset_leaves_the_full_tables_alone(here):
    runs = made_runs()
    write_experiment(here / "e", runs, algorithms=[{"label": "gwo", "title": "Grey wolf"}])
    stats("e")
    full = (here / "e/summary.csv").read_bytes()
    stats("e --algorithms PSO --algorithms 'grey wolf' --datasets uci --control 'Grey wolf'")
    (chosen,) = here.glob("e/subsets/*/stats/wilcoxon.csv")
    assert pd.read_csv(chosen)[["dataset", "control", "algorithm"]].to_numpy().tolist() == [
        ["iris", "gwo", "pso"],
        ["wine", "gwo", "pso"],
    ]
    assert (here / "e/summary.csv").read_bytes() == full
    assert "Did you mean 'wine'" in refusal("e --datasets iris,win")
    found = metabench.compare(runs, algorithms=["gwo", "pso"], datasets=["r15"])
    assert list(means(found)) == [("r15", "gwo"), ("r15", "pso")]
