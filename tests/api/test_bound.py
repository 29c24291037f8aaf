"""`metabench bound`, its certificates, and the shipped ones."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from helpers import COMMAND, dataset
from typer.testing import CliRunner

from metabench import CertificateRefused, InputError, bound, check_bound
from metabench.cli.app import app
from metabench.clustering.best_known import certificate_file, lower_bound, record_name, records
from metabench.clustering.bounds.certificate import check_certificate, read_certificate

pytestmark = pytest.mark.slow

SHIPPED = {record_name(record): record for record in records() if record["lower_bound"]}
IRIS = certificate_file(SHIPPED["iris-k3-distance_sum"])
TARGETS = {
    5e-4: "flame jain r15 d31 aggregation compound pathbased spiral iris iris_fisher wine thyroid seeds "
    "breast wdbc cmc",
    2e-3: "glass",
    2e-2: "yeast",
}


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["bound", *map(str, words)], catch_exceptions=False)


def test_the_command_proves_iris_and_its_certificate_holds(command):
    done = command("iris", "--k", 3)
    written = read_certificate(Path("iris-k3-distance_sum-bound.json"))
    assert 96.65 < written.lower_bound < written.best_found == pytest.approx(96.655482118)
    assert f"{written.lower_bound:.10g}" in done.stdout and "Solved" in done.stdout
    assert command("iris", "--check", "iris-k3-distance_sum-bound.json").exit_code == 0

    assert "Kept" in command("iris", "--k", 3, "--seconds", 0).stderr
    assert read_certificate(Path("iris-k3-distance_sum-bound.json")) == written


@pytest.mark.parametrize(
    "words",
    [["iris_fisher"], ["iris", "--scale", "minmax"], ["iris", "--k", 4], ["iris", "--objective", "sse"]],
)
def test_a_certificate_is_refused_for_anything_else(command, words):
    done = command(*words, "--check", IRIS)
    assert done.exit_code == 1 and "refused" in done.stdout


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda c: {"lower_bound": 97.0}, "above its own solution"),
        (lambda c: {"lower_bound": c["best_found"]}, "do not give"),
        (lambda c: {"lower_bound": float("nan")}, "finite"),
        (lambda c: {"best_found": 96.655}, "scores 96.65548"),
        (lambda c: {"best_found": 97.0}, "scores 96.65548"),
        (lambda c: {"k": 4}, "do not give"),
        (lambda c: {"k": 2}, "more than k = 2"),
        (lambda c: {"k": True}, "integer"),
        (lambda c: {"objective": "db"}, "objective"),
        (lambda c: {"multipliers": c["multipliers"][1:]}, "149 multipliers"),
        (lambda c: {"multipliers": [float("nan")] * 150}, "finite"),
        (lambda c: {"multipliers": [1e100] * 150}, "do not give"),
        (lambda c: {"multipliers": [1e308] * 150}, "less than"),
        (lambda c: {"labels": [-1] * 150}, "labels"),
        (lambda c: {"search": None}, "do not give"),
        (lambda c: {"search": c["search"] | {"axes": [[1.0]]}}, "axes"),
        (lambda c: {"search": c["search"] | {"axes": [[0.0] * 4] * 4}}, "do not give"),
        (lambda c: {"search": c["search"] | {"boxes": 0}}, "twice the boxes"),
        (lambda c: {"note": "x" * 3_000_000}, "too large"),
    ],
)
def test_an_altered_certificate_is_refused(tmp_path, change, reason):
    content = json.loads(IRIS.read_bytes())
    (tmp_path / "c.json").write_text(json.dumps(content | change(content)))
    with pytest.raises(CertificateRefused, match=reason):
        check_bound("iris", tmp_path / "c.json")


def test_a_certificate_saved_again_by_an_editor_holds(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(json.loads(IRIS.read_bytes()), indent=4), encoding="utf-16")
    assert check_bound("iris", tmp_path / "c.json").k == 3


@pytest.mark.parametrize("content", ["a,b\n1,2\n3,4\n", '{"k": 3}', "[" * 100_000])
def test_out_never_replaces_another_file(tmp_path, content):
    (tmp_path / "mine").write_text(content)
    for out in (tmp_path / "mine", tmp_path):
        with pytest.raises(InputError, match="not a certificate"):
            bound("iris", 3, out=out)
    assert (tmp_path / "mine").read_text() == content


@pytest.mark.parametrize("k", [1, 5, 6])
def test_a_certificate_holds_no_value_of_the_data(command, tmp_path, k):
    points = np.random.default_rng(0).uniform(100, 200, (6, 2))
    pd.DataFrame(points, columns=["a", "b"]).to_csv("mine.csv", index=False)
    command("mine.csv", "--k", k, "--out", "c.json")
    numbers = []
    json.loads((tmp_path / "c.json").read_bytes(), parse_float=lambda text: numbers.append(float(text)))
    assert not np.isclose(points.reshape(-1, 1), numbers, rtol=1e-4).any()
    assert check_bound("mine.csv", "c.json").gap < 1e-3


@pytest.mark.parametrize(
    ("data", "k", "settings", "message"),
    [
        ("iris", 151, {}, "from 1 to"),
        ("iris", 2.5, {}, "whole number"),
        ("iris", 3, {"objective": "db"}, "distance_sum"),
        ("iris", 3, {"seconds": float("nan")}, "finite"),
        ([[1, 2], [3]], 1, {}, "array of real numbers"),
        ([[1, 2], [3, np.nan]], 1, {}, "missing"),
        (np.zeros(200_001), 2, {}, "at most 200,000 rows"),
    ],
)
def test_bad_requests_are_refused(data, k, settings, message):
    with pytest.raises(InputError, match=message):
        bound(data, k, **settings)


def test_many_features_get_a_weak_bound_and_a_word(command):
    pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300))).add_prefix("x").to_csv("w.csv", index=False)
    assert "300 features are too many" in command("w.csv", "--k", 3, "--out", "c.json").stdout
    assert 0.1 < check_bound("w.csv", "c.json").gap < 0.5


def test_one_far_point_does_not_spoil_the_bound():
    iris = dataset("iris").points
    assert bound(np.vstack([iris, iris[0] + 1e8]) + 1e9, 4).lower_bound == pytest.approx(96.655, rel=1e-3)


@pytest.mark.skipif(sys.platform == "win32", reason="signals cannot be sent")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_certificate_that_holds(tmp_path, number):
    arguments = [*COMMAND, "bound", "ionosphere", "--k", "2", "--seconds", "600", "--out", "c.json"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "c.json").exists():
            time.sleep(0.02)
        time.sleep(0.2)
        process.send_signal(number)
        assert "Stopped early" in process.communicate(timeout=60)[0]
    assert check_bound("ionosphere", tmp_path / "c.json").lower_bound > 400


def test_gr666_comes_close_to_its_proven_optimum(shared):
    found = bound(shared / "references" / "gr666.csv", 50, objective="sse", seconds=10)
    assert 35179.5 * 0.995 < found.lower_bound < 35179.6


def test_the_shipped_certificates_match_the_index_and_meet_the_targets():
    page = (ROOT / "docs" / "bounds.md").read_text(encoding="utf-8")
    for record in SHIPPED.values():
        certificate = read_certificate(certificate_file(record))
        for key in ("checksum", "k", "objective", "lower_bound"):
            assert getattr(certificate, key) == record[key]
        assert certificate.best_found == pytest.approx(record["value"], rel=1e-4)
        assert record["scale"] != "none" or f"|{record['value']:.10g}|{record['lower_bound']:.8g}|" in page
        for gap, names in TARGETS.items():
            if record["dataset"] in names.split() and record_name(record).endswith("distance_sum"):
                assert record["scale"] != "none" or certificate.gap < gap


def test_the_quicker_shipped_certificates_hold():
    proven = 0
    for record in SHIPPED.values():
        certificate = read_certificate(certificate_file(record))
        search = certificate.search
        if search.boxes * len(certificate.labels) < 3e7 if search else record["scale"] == "zscore":
            data = dataset(record["dataset"], scale=record["scale"], missing=record["missing"])
            check_certificate(certificate, data)
            proven += 1
    assert proven > 50


def test_no_committed_run_is_under_a_bound():
    compared = 0
    for path in ROOT.glob("results/*/manifest.json"):
        least = pd.read_csv(path.with_name("runs.csv")).groupby(["dataset", "objective"])["value"].min()
        for entry in json.loads(path.read_bytes())["datasets"]:
            for objective, value in least[entry["name"]].items():
                if proven := lower_bound(entry["checksum"], entry["k"], objective):
                    assert proven <= value
                    compared += 1
    assert compared >= 20
