"""`metabench cluster` on files as people have them: its segments, their descriptions and their formats."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES, ROOT
from helpers import experiment
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from metabench.api import cluster as api
from metabench.api.cluster_profile import descriptions
from metabench.api.cluster_search import find_clusters
from metabench.core.errors import InputError
from metabench.data.load import load
from metabench.data.spec import DatasetSpec

CASES = FIXTURES / "cases" / "data"


@pytest.fixture
def run(here, monkeypatch):
    """Clusters a file or a frame, and gives the summary's lines and the rows written."""
    monkeypatch.setattr(api, "cluster_picture", lambda *_, **__: b"picture")

    def run(data, k="auto", **options):
        if isinstance(data, pd.DataFrame):
            data.to_csv("data.csv", index=False)
            data = "data.csv"
        done = api.cluster(DatasetSpec(path=data, **options), str(k), Path("out.csv"), None, 1, force=True)
        return done.summary, pd.read_csv("out.csv", sep=None, engine="python")

    return run


def amounts(seed=0, rows=300):
    """One cloud of correlated, log-normal amounts."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(np.exp(5 + rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 3))), columns=[*"abc"])


@pytest.mark.parametrize(
    ("name", "k", "words"),
    [
        ("skewed-spend.csv", 2, "Logarithms were taken"),
        ("skewed-not-rings.csv", 2, "More weight was given to use_rate"),
        ("survey-year.csv", 3, "year (a year)"),
        ("text-labels.mat", 3, "kinds ("),
        ("records.json", 3, "Used 2 features"),
        ("genes-by-time.csv", 3, "15 rows each"),
    ],
)
def test_the_made_up_cases(run, name, k, words):
    lines, rows = run(CASES / name)
    assert rows["cluster"].max() == k and words in " ".join(lines) and "ring" not in " ".join(lines[1:])


def test_groups_in_skewed_data_are_the_true_ones(run):
    rows = run(CASES / "skewed-spend.csv")[1]
    assert adjusted_rand_score(rows["cluster"], rows.index % 2) > 0.85
    for k in ("auto", 2):
        rows = run(CASES / "skewed-not-rings.csv", k)[1]
        assert adjusted_rand_score(rows["cluster"], rows["use_rate"] > 0.5) == 1


def test_text_in_a_mat_file_can_be_the_label(run):
    rows = run(CASES / "text-labels.mat", "classes", label_column="kinds")[1]
    assert adjusted_rand_score(rows["cluster"], rows["kinds"]) == 1


@pytest.mark.slow
def test_the_public_cases(run, shared):
    folder = shared / "cases/public/data"
    rows = run(folder / "wholesale.csv")[1]
    assert adjusted_rand_score(rows["cluster"], rows["Channel"]) > 0.48
    lines, rows = run(folder / "penguins.csv")
    assert rows["cluster"].max() == 3 and rows["cluster"].isna().sum() == 2 and "year (a year)" in lines[2]
    assert "ring" not in " ".join(run(folder / "airports.csv")[0])
    assert "2 overlapping clusters" in run(folder / "grades_km_input.csv")[0][0]
    assert len(run(folder / "cars.json")[1]) == 406
    assert run(folder / "fisheriris.mat", "classes")[1]["cluster"].max() == 3


@pytest.mark.parametrize("seed", range(4))
def test_one_cloud_of_amounts_is_divided_and_said_to_overlap(run, seed):
    lines, rows = run(amounts(seed))
    assert "overlapping clusters" in lines[0] and rows["cluster"].value_counts(normalize=True).min() > 0.1


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal"])
@pytest.mark.parametrize("rows", [40, 500])
def test_noise_is_one_cluster_with_advice(run, draw, rows):
    lines, written = run(
        pd.DataFrame(getattr(np.random.default_rng(3), draw)(size=(rows, 4)), columns=[*"abcd"])
    )
    assert set(written["cluster"]) == {1} and "the best choice is --k " in lines[1]


def test_the_profile_is_in_the_files_units(run):
    lines, rows = run(amounts(), 3)
    profile = pd.read_csv("out.profile.csv").set_index(["cluster", "feature"]).sort_index()
    groups = rows.groupby("cluster")[[*"abc"]]
    np.testing.assert_allclose(profile["mean"], groups.mean().stack())
    np.testing.assert_allclose(profile["median"], groups.median().stack())
    logs = np.log(rows[[*"abc"]])
    standard = (logs - logs.mean()) / logs.std(ddof=0)
    np.testing.assert_allclose(
        profile["difference"], standard.groupby(rows["cluster"]).mean().stack(), atol=1e-8
    )
    sizes = rows["cluster"].value_counts()
    assert all(any(line.startswith(f"Cluster {c}: {sizes[c]} rows") for line in lines) for c in sizes.index)


def test_a_far_outlier_is_named_and_takes_no_segment_for_itself(run):
    frame = amounts().assign(balance=np.random.default_rng(1).normal(size=300))
    frame.loc[41, "balance"] = -900
    lines, rows = run(frame)
    assert "line 43 (balance -900)" in lines[-1] and rows["cluster"].value_counts().min() > 20


def test_years_and_ranks_are_named_but_not_used_unless_kept(run):
    rng = np.random.default_rng(0)
    frame = amounts().assign(gradyear=rng.integers(2001, 2009, 300), world_rank=rng.integers(1, 90, 300))
    assert "Not used: gradyear (a year), world_rank (a rank)." in " ".join(run(frame, 2)[0])
    assert "Used 4 features" in " ".join(run(frame, 2, keep=["gradyear"])[0])


@settings(max_examples=10)
@given(st.lists(st.sampled_from([1e-3, 1.0, 1e4]), min_size=3, max_size=3))
def test_the_segments_of_amounts_do_not_depend_on_their_units(units):
    points = amounts(rows=120).to_numpy()
    assert adjusted_rand_score(find_clusters(points, 3).labels, find_clusters(points * units, 3).labels) == 1


FRAME = pd.DataFrame({"name": ["a, b", "=c", "é", "d"], "x": [0.1, 1 / 3, 9.5, 9.25], "n": [3, 4, 70, 71]})
WRITERS = {
    "records.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("records"), indent=1)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 4, "rows": FRAME.to_dict("records")})),
    "marked.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("records")), "utf-16"),
    "lines.jsonl": lambda path: path.write_text("\r\n".join(map(json.dumps, FRAME.to_dict("records")))),
    "plain.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_index("name").to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_json_and_parquet_are_read_exactly(tmp_path, name):
    WRITERS[name](tmp_path / name)
    points = load(DatasetSpec(path=name, ignore=["name"]), tmp_path).points
    assert points.tolist() == FRAME[["x", "n"]].to_numpy().tolist()


@pytest.mark.slow
def test_an_experiment_takes_json_and_parquet(tmp_path):
    names = ["records.json", "plain.parquet"]
    for name in names:
        WRITERS[name](tmp_path / name)
    done = experiment(
        tmp_path,
        algorithms=["kmeans_pp"],
        objective="sse",
        datasets=[{"path": name, "ignore": "name", "k": 2} for name in names],
    )
    np.testing.assert_allclose(done.runs["value"], 1 + ((1 / 3 - 0.1) ** 2 + 0.25**2) / 2)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b'[{"a": 1}, {"a": ', "JSON"),
        (b'{"a": {"0": 1}, "b": {"0": 2}}', "not a list of records"),
        (b"[]", "not a list of records"),
        (b"[" * 100_000, "JSON|deep"),
        (b"PAR1\x15 and no more", "damaged Parquet"),
    ],
    ids=range(5),
)
def test_broken_files_are_refused_with_the_cause(read, content, why):
    with pytest.raises(InputError, match=why):
        read(content, "data.json")


def test_an_image_is_sent_to_an_experiment(run):
    with pytest.raises(InputError, match=r"is an image.*metabench run"):
        run(ROOT / "configs/camera.png")


def test_a_skewed_amount_that_is_typical_by_its_median_is_not_called_low_by_its_mean(run):
    lines, rows = run(pd.read_csv(ROOT / "examples/customers.csv"), 3)
    ratios = rows.groupby("cluster")["spend"].median() / rows["spend"].median()
    assert ratios.between(0.9, 1.1).tolist() == [True, False, False]
    first, second, third = (line for line in lines if line.startswith("Cluster "))
    assert "spend" not in first and "low spend (median" in second and "high spend (median" in third


def test_an_amount_that_is_mostly_zero_is_described_by_its_mean_in_every_cluster():
    profile = pd.DataFrame(
        {"cluster": [1, 2], "size": [70, 30], "feature": "loans", "difference": [-0.6, 1.5]}
    )
    profile = profile.assign(mean=[0, 90], median=[0, 60], overall_mean=27, overall_median=0)
    first, second = descriptions(profile, ["loans"])
    assert "low loans (mean 0, overall mean 27)" in first and "high loans (mean 90," in second
