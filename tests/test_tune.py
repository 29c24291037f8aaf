"""`metabench tune`."""

import pytest

import metabench
from metabench.experiment.config import read_config
from metabench.experiment.plan import make_plan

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
    assert list(plan.targets) == ["points", "classic_f9_d2"] and plan.config.control == "mine"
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
