"""One config for a whole paper: skipped algorithms, ablations, and all mistakes at once."""

import pytest
from conftest import FIXTURES
from helpers import cli
from packs import members, verdict

import metabench
from metabench.core.errors import InputError
from metabench.experiment.config_reading import read_config
from metabench.experiment.plan import make_plan

BASE = "runs: 2\npopulation: 8\nevaluations: 80\n"


@pytest.fixture
def plan(save):
    return lambda text, **options: make_plan(*read_config(save("study.yaml", text)), **options)


@pytest.mark.slow
def test_what_cannot_run_on_a_problem_is_skipped_in_one_line_and_the_pack_verifies(save, here, capsys):
    save("mine.py", "def search(problem, rng): |     problem.assign(problem.points[:problem.slots])")
    save(
        "study.yaml",
        BASE + "algorithms: [de, kmeans, mine.py:search] | datasets: iris | functions: "
        "{suite: classic, only: [1, 2]}",
    )
    lines = cli("run", "study.yaml", "--no-report", cwd=here).stderr.splitlines()
    assert [line for line in lines if "skipped" in line] == [
        f"{name} is skipped on the functions, since it needs the points of a dataset."
        for name in ("kmeans", "search")
    ]
    packed = members(metabench.pack("results/study", out="a.zip"))
    assert verdict(packed, here / "b.zip", capsys, runs=1) == "Verified."


def test_an_algorithm_is_skipped_where_k_does_not_suit_it_and_refused_if_that_is_everywhere(plan):
    text = (
        BASE + "algorithms: [de, kmeans] | objective: db | datasets: [iris, {name: wine, k: auto, k_max: 5}]"
    )
    made = plan(text)
    assert [cell.name[1:] for cell in made.cells] == [("iris", "de"), ("iris", "kmeans"), ("wine", "de")]
    assert made.skipped == ["kmeans is skipped on wine, since it needs a fixed k, not `k: auto`."]
    with pytest.raises(InputError, match="kmeans cannot run on wine"):
        plan(text, datasets=["wine"])


def test_an_ablation_has_its_parents_settings_apart_from_its_own(plan):
    made = plan(
        BASE + "datasets: iris | algorithms: | - {like: Mine, label: a, params: {CR: 1}}"
        " | - {name: de, label: mine, population: 12, params: {f: 0.8, cr: 0.2}} | - "
        "{like: a, label: b, sweep: {f: [0.1]}}"
    )
    assert {label: (v.entry.like, v.population, v.params) for label, v in made.variants.items()} == {
        "a": ("mine", 12, {"f": 0.8, "cr": 1}),
        "mine": (None, 12, {"f": 0.8, "cr": 0.2}),
        "b_f=0.1": ("a", 12, {"f": 0.1, "cr": 1}),
    }


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{like: gwo, label: a}", "unknown algorithm 'gwo'"),
        ("{like: a, label: a}", "unknown algorithm 'a'"),
        ("{like: de}", "a `label` of its own"),
        ("{like: de, label: a, params: {levy: false}}", "unknown parameter 'levy'"),
        ("{like: de, label: a, tune: {f: [0, 1]}}", "Remove its own `tune`"),
    ],
)
def test_a_faulty_ablation_is_refused(plan, entry, message):
    with pytest.raises(InputError, match=message):
        plan(BASE + f"datasets: iris | algorithms: [de, {entry}]")


@pytest.mark.slow
def test_an_ablation_takes_the_tuned_parameters(save, here):
    text = (FIXTURES / "python/tune_ablation.yaml").read_text()
    save(
        "study.yaml",
        text.replace(
            "name: de, label: no_crossover, params: {f: 1.5,", "like: full, label: no_crossover, params: {"
        ),
    )
    cli("tune", "study.yaml", "--train", "seeds,iris", "--trials", 5, "--out", "tuned.yaml", cwd=here)
    done = metabench.run("tuned.yaml", report=False)
    full, ablation, _ = done.results.manifest.algorithms
    assert (
        ablation.params == {"f": full.params["f"], "cr": 1}
        and full.params["f"] < 1.5
        and ablation.parent == "full"
    )
    assert set(done.runs["algorithm"]) == {"full", "no_crossover"}


@pytest.mark.parametrize("settings", ["runs: 2 | seed: 1", "runs: 0 | sead: 1"])
def test_all_mistakes_are_reported_at_once_each_with_its_line(plan, settings):
    with pytest.raises(InputError) as raised:
        plan(
            f"{settings} | evaluations: 80 | algorithms: | - psoo | - {{name: de, params: {{ff: 1, cr: 7}}}}"
            " | datasets: | - {path: absent.csv} | - {name: iris, k: 999} | functions: "
            "{suite: classic, only: 99}"
        )
    head, *lines = str(raised.value).splitlines()
    expected = [1, 2] * ("sead" in settings) + [5, 6, 6, 8, 9, 10]
    assert [int(line.split("line ")[1].split()[0]) for line in lines] == expected
    assert head == f"there are {len(expected)} mistakes."


def test_one_slip_is_one_mistake(plan):
    for text in (
        BASE + "algoritms: de | datasets: iris",
        "evaluatons: 9 | algorithms: de | datasets: iris",
        BASE + "algorithms: de | dataset: iris",
    ):
        with pytest.raises(InputError, match=r"^study.yaml, line \d \(\w+\): unknown key .*\?$"):
            plan(text)
