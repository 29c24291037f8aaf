"""The built-in sets, and what preparation does to them."""

import csv
import hashlib
import socket
import struct

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pydantic import ValidationError
from scipy import stats
from sklearn.preprocessing import minmax_scale

from metabench.core.errors import InputError
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.generators import GAUSSIANS, SHAPES
from metabench.data.load import describe, load
from metabench.data.prepare import scaled
from metabench.data.spec import DatasetSpec

REAL = [name for name, entry in CATALOGUE.items() if entry.origin != "generated"]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("METABENCH_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


def built_in(name, **options):
    return load(DatasetSpec(name=name, **options))


def test_catalogue_holds_every_reference_set_that_has_a_source(shared):
    assert set(REAL) == {path.stem for path in (shared / "datasets").glob("*.csv")} - {"vowel"}
    with (shared / "datasets/downloads/pins.csv").open() as file:
        pins = {row["url"]: row["sha256"] for row in csv.DictReader(file)}
    downloads = [entry for entry in CATALOGUE.values() if entry.origin == "download"]
    assert {e.copy + name: digest for e in downloads for name, digest in e.files.items()} == pins


@pytest.mark.parametrize("name", REAL)
def test_set_and_appended_label_equal_the_reference(name, shared, monkeypatch):
    monkeypatch.setenv("METABENCH_DATA", str(shared / "datasets/downloads"))
    with (shared / "datasets" / f"{name}.csv").open() as file:
        header, *rows = csv.reader(file)
    points = np.array([[float(cell or -7) for cell in row[:-1]] for row in rows])
    classes = [row[-1] for row in rows]
    positions = {name: position for position, name in enumerate(sorted(set(classes)), 1)}
    numbers = np.array([int(cell) if cell.isdigit() else positions[cell] for cell in classes])

    data, entry = built_in(name, missing=-7, label_as_feature=True), CATALOGUE[name]
    np.testing.assert_array_equal(data.points, np.column_stack([points, numbers]))
    np.testing.assert_array_equal(data.labels, np.unique(numbers, return_inverse=True)[1])
    assert data.features == tuple(header)
    assert (entry.rows, entry.features, entry.classes) == (*points.shape, len(positions))
    assert entry.missing == sum(row.count("") for row in rows)
    assert data.points.flags.c_contiguous and data.labels.dtype == np.int64 and not data.stand_in


def test_readme_gives_every_sets_credit_source_licence_and_checksums():
    readme = (ROOT / "datasets/README.md").read_text(encoding="utf-8")
    for entry in map(CATALOGUE.get, REAL):
        row = next(line for line in readme.splitlines() if line.startswith(f"| `{entry.name}` |"))
        assert all(fact in row for fact in (entry.credit, entry.source, entry.licence))
        assert all(f"{digest}  {name}" in readme for name, digest in entry.files.items())


@pytest.mark.parametrize("name", GAUSSIANS)
def test_gaussian_stand_ins_follow_their_parameters(name):
    data = built_in(name)
    assert data.stand_in and data.group == "synthetic"
    for code, (size, mean, covariance) in enumerate(GAUSSIANS[name]):
        offsets = data.points[data.labels == code] - mean
        assert len(offsets) == size
        mahalanobis = np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(covariance), offsets)
        assert stats.kstest(mahalanobis, stats.chi2(len(mean)).cdf).pvalue > 0.001


@pytest.mark.parametrize("name", SHAPES)
def test_shape_stand_ins_are_their_curves_plus_noise(name):
    u = (np.arange(150) + 0.5) / 150
    moon, ring, wave = np.exp(1j * np.pi * u), np.exp(2j * np.pi * u), 4j * u - np.sin(2 * np.pi * u)
    curves = {
        "s_shape": (wave, wave + 0.8),
        "nested_circles": (ring, 2 * ring),
        "close_moons": (moon, 1 + 0.7j - moon),
        "separate_moons": (moon, 1 + 0.5j - moon),
        "joint_circles": (ring, ring + 1.2),
        "separate_circles": (ring, ring + 2.5),
    }
    data = built_in(name)
    noise = data.points.ravel() - np.concatenate(curves[name]).view(float)
    assert stats.kstest(noise, stats.norm(0, 0.05).cdf).pvalue > 0.001
    assert data.labels.tolist() == [0] * 150 + [1] * 150


def test_stand_ins_never_change():
    checksums = "".join(built_in(name).checksum for name in [*GAUSSIANS, *SHAPES])
    assert hashlib.sha256(checksums.encode()).hexdigest()[:16] == "2e6cd767408a1eb0"


def test_scales_match_other_libraries():
    raw = built_in("wine").points
    np.testing.assert_allclose(built_in("wine", scale="minmax").points, minmax_scale(raw), atol=1e-14)
    np.testing.assert_allclose(built_in("wine", scale="zscore").points, stats.zscore(raw, ddof=1), atol=1e-13)
    coarse = built_in("wine", scale="uint16").points
    assert (coarse == np.rint(coarse)).all()
    assert np.abs(coarse - 65535 * minmax_scale(raw)).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("scale", ["minmax", "zscore", "uint16"])
@given(points=arrays(float, (6, 3), elements=st.floats(-1e50, 1e50)), constant=st.floats(-1e50, 1e50))
def test_scaling_is_finite_keeps_order_and_zeroes_constants(scale, points, constant):
    points[:, 1] = constant
    result = scaled(points.copy(), scale)
    assert np.isfinite(result).all() and not result[:, 1].any()
    assert (np.diff(np.take_along_axis(result, points.argsort(axis=0), axis=0), axis=0) >= 0).all()


def test_label_is_appended_after_scaling():
    data = built_in("glass", scale="minmax", label_as_feature=True)
    assert data.points[:, :-1].max() == 1
    assert set(data.points[:, -1]) == {1, 2, 3, 5, 6, 7}


def test_missing_cells():
    with pytest.raises(InputError, match=r"row 24.*bare_nuclei.*16 .*missing: drop.*missing: median"):
        built_in("breast")
    marked = built_in("breast", missing=-1).points
    is_missing = marked == -1
    dropped = built_in("breast", missing="drop")
    assert dropped.rows.tolist() == np.flatnonzero(~is_missing.any(axis=1)).tolist()
    assert len(dropped.labels) == 683 and (dropped.points == marked[dropped.rows]).all()
    assert set(built_in("breast", missing="median").points[is_missing]) == {np.median(dropped.points[:, 5])}
    assert set(built_in("breast", missing=0).points[is_missing]) == {0}


def test_ignore_works_on_built_in_sets():
    assert built_in("wdbc_with_id", ignore=["ID"]).checksum == built_in("wdbc").checksum


def test_checksum_covers_shape_and_values_only():
    def checksum(rows, name="a"):
        return Dataset(name, "user", np.array(rows)).checksum

    assert checksum([[0.0, 1.5]]) == hashlib.sha256(struct.pack("<qqdd", 1, 2, 0, 1.5)).hexdigest()
    assert checksum([[0.0, 1.5]]) == checksum([[-0.0, 1.5]], "b") != checksum([[0.0], [1.5]])


def test_names_groups_and_description():
    data = built_in("IRIS", label="flowers", group="mine")
    assert data.group == "mine"
    assert describe(data) == (
        "flowers: 150 rows, 4 features (sepal_length, sepal_width, petal_length, petal_width), "
        "label 'label' with 3 classes"
    )


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"name": "irsi"}, "Did you mean 'iris'"),
        ({"name": "mine.csv"}, "path: mine.csv"),
        ({}, "either `name`"),
        ({"name": "iris", "path": "a.csv"}, "either `name`"),
        ({"name": "iris", "header": False}, "for files"),
        ({"name": "iris", "missing": "mean"}, "drop, median or"),
        ({"name": "iris", "missing": True}, "drop, median or"),
        ({"name": "iris", "missing": float("nan")}, "drop, median or"),
        ({"path": "a.csv", "ignore": [False]}, "in quotes"),
        ({"name": "iris", "scael": "none"}, "Extra inputs"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(ValidationError, match=message):
        DatasetSpec(**spec)
