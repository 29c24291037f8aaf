"""`metabench cluster`."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import cli, dataset
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score

from metabench.api import cluster
from metabench.core.errors import InputError
from metabench.data.spec import DatasetSpec


@pytest.mark.parametrize(("name", "k"), [("r15", 15), ("d31", 31), ("s1", 15)])
def test_cluster_finds_k(tmp_path, name, k):
    data = dataset(name)
    pd.DataFrame(data.points, columns=["x", "y"]).to_csv(tmp_path / "data.csv", index=False)
    assert f"k = {k} has the highest" in cli("cluster", "data.csv", "--k", "auto", cwd=tmp_path).stdout
    rows = pd.read_csv(tmp_path / "data-clusters.csv")
    assert np.array_equal(rows[["x", "y"]], data.points) and rows["cluster"].nunique() == k
    assert adjusted_rand_score(data.labels, rows["cluster"]) > 0.95
    chosen = pd.read_csv(tmp_path / "data-clusters.k.csv", index_col="k")["calinski_harabasz"]
    assert chosen[k] == pytest.approx(calinski_harabasz_score(data.points, rows["cluster"]), rel=1e-3)
    assert list(chosen.index) == list(range(2, 51))


def test_cluster_keeps_the_rows_as_they_were_and_overwrites_nothing(tmp_path):
    text = "name,x,y\n=1+1,0.10,1\nb,0.30,1.2\nc,?,5\nd,9.1,7.5\ne,9.4,7.1\nf,9.0,7.3\n"
    for name in ("data.csv", "mine.csv"):
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").symlink_to("data.csv")
    command = ("cluster", "data.csv", "--k", 2)
    assert "`--ignore name`" in cli(*command, cwd=tmp_path, status=2).stderr
    command += ("--ignore", "name", "--missing", "drop", "--out")
    for out, why in (("data.csv", "is the input"), ("link.csv", "is the input"), ("mine.csv", "exists")):
        assert why in cli(*command, out, cwd=tmp_path, status=2).stderr
        assert (tmp_path / out).read_text() == text
    for _ in range(2):
        cli(*command, "out.csv", cwd=tmp_path)
    expected = (
        "name,x,y,cluster\n'=1+1,0.10,1,2\nb,0.30,1.2,2\nc,?,5,\nd,9.1,7.5,1\ne,9.4,7.1,1\nf,9.0,7.3,1\n"
    )
    assert (tmp_path / "out.csv").read_text() == expected
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out.centres.csv"), [[1, 3, 27.5 / 3, 7.3], [2, 2, 0.2, 1.1]]
    )
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    for name in ("out.csv", "out.k.csv", "out.png"):
        shutil.copytree(tmp_path, copy := tmp_path.with_name(f"{tmp_path.name}-{name}"))
        (copy / name).write_text("my notes")
        with pytest.raises(InputError, match=f"{name} exists"):
            cluster.cluster(DatasetSpec(name="iris"), "2", copy / "out.csv", None, 1)


def test_a_few_much_repeated_points_are_their_own_clusters():
    scores = cluster.score_each_k(np.repeat([[0.1, 0], [5, 5], [0, 9], [7, 1]], 20, axis=0), None, 1)
    assert max(scores, key=scores.get) == 4
