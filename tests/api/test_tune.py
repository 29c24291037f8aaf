"""`metabench tune`."""

import pytest
from packs import members, verdict

import metabench
from metabench.experiment.config_reading import read_config
from metabench.experiment.plan import make_plan

pytestmark = pytest.mark.slow

CONFIG = """\
runs: 2
evaluations: 40
population: 8
control: mine
algorithms:
  - {name: mine.py:search, label: mine, tune: {aim: [-10, 10], mode: [plain, spoiled]}}
  - {name: de, tune: {f: [0.2, 0.9], population: [4, 12]}}
  - mfo
datasets: [iris, {name: iris, label: iris_z, scale: zscore}, {path: points.csv, k: 2}]
functions: [{suite: classic, dimension: 2, only: [1, 9]}]
"""
MINE = """
def search(problem, rng, *, aim: float = 8.0, mode: str = "plain"):
    assert mode == "plain"
    yield problem.evaluate(problem.clip(0 * problem.lower[None] + aim))
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.yaml").write_text(CONFIG)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "points.csv").write_text("x,y\n0.5,1.5\n0.7,1.1\n2.5,3.1\n")
    return tmp_path


def tune(out="tuned/study.yaml", train=("classic_f1_d2", "iris"), trials=12, **options):
    return metabench.tune("study.yaml", train=train, trials=trials, out=out, **options)


def test_tuning_finds_better_settings_repeats_resumes_and_leaves_the_training_sets_out(home):
    first = tune(trials=5, jobs=1)
    stored = {path: path.stat().st_mtime_ns for path in home.glob("results/**/*.npz")}
    trials = tune(jobs=2)
    assert stored.items() <= {path: path.stat().st_mtime_ns for path in home.glob("results/**/*.npz")}.items()
    assert trials.query("trial <= 5").reset_index(drop=True).equals(first)
    assert trials["algorithm"].value_counts().to_dict() == {"mine": 12, "de": 12}
    mine = trials.query("algorithm == 'mine'")
    assert mine.iloc[0][["params.aim", "score"]].tolist() == [8, 0]
    assert (mine["score"].isna() == (mine["params.mode"] == "spoiled")).all() and mine["score"].isna().any()

    plan = make_plan(*read_config(home / "tuned/study.yaml"))
    assert [planned.task.info.dataset for planned in plan.tasks] == [
        "points",
        "classic_f9_d2",
    ] and plan.config.control == "mine"
    assert plan.variants["mine"].params["aim"] == mine["params.aim"][mine["score"].idxmin()] < 8
    best = trials.loc[trials.query("algorithm == 'de'")["score"].idxmin()]
    assert (plan.variants["de"].population, plan.variants["de"].params) == (
        best["params.population"],
        {"f": best["params.f"]},
    )
    assert not any(entry.tune for entry in plan.config.algorithms) and "mfo" in plan.variants


@pytest.mark.parametrize(
    ("old", "new", "options", "message"),
    [
        ("", "", {"out": "study.yaml"}, "exists, and is not an unedited config"),
        ("", "", {"out": "mine.py/x.yaml"}, "Cannot write"),
        ("", "", {"train": ["irsi"]}, "Did you mean 'iris'"),
        ("", "", {"train": ["iris", "points", "classic"]}, "leaves none to test on"),
        ("evaluations", "iterations", {}, "larger population gets more evaluations"),
        ("[4, 12]", "[2, 12]", {}, "at least 4"),
        ("[0.2, 0.9]", "[0.9, 0.2]", {}, "tune.f.*lowest, highest"),
        ("f: [", "ff: [", {}, "Did you mean 'f'"),
        ("tune:", "sweep:", {}, "none has ranges"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_any_run(home, old, new, options, message):
    (home / "study.yaml").write_text(CONFIG.replace(old, new))
    with pytest.raises(metabench.InputError, match=message):
        tune(**options)
    assert not (home / "results").exists()


def test_the_untuned_setting_is_tried_outside_the_range_and_a_pack_tells_of_the_tuning(home, capsys):
    (home / "study.yaml").write_text(
        "runs: 2\nevaluations: 200\npopulation: 10\ndatasets: [iris, wine]\n"
        "algorithms: [{name: de, tune: {f: [1.5, 2.0]}}, gwo]\n"
    )
    trials = tune(train=["iris"], trials=3, jobs=1)
    assert trials["params.f"][0] == 0.5 and trials["params.f"][1:].between(1.5, 2).all()
    done = metabench.run(home / "tuned/study.yaml", out=home / "out", jobs=1, report=False)
    files = members(metabench.pack(done.folder, out=home / "p.zip"))
    sentence = (
        b"de were tuned on the training set iris, in 3 trials of 2 runs on each, over these ranges: f from "
        b"1.5 to 2."
    )
    assert all(
        sentence in files[name] for name in ("README.md", "results/methods.tex", "results/report.html")
    )
    assert files["results/trials.csv"] == (home / "results/study-tuning/trials.csv").read_bytes()
    assert verdict(files, home / "p.zip", capsys) == "Verified."
