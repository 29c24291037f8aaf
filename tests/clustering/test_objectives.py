import json

import numpy as np
import pytest
import twins
from conftest import FIXTURES
from helpers import dataset
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics

from metabench.clustering.cost import Cost, score_centres
from metabench.clustering.kernels import farthest, indices, memo, ranks
from metabench.clustering.kernels.tiles import members_of
from metabench.clustering.objectives import OBJECTIVES
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.problem import Budget

WITNESSES = json.loads((FIXTURES / "firefly-witnesses.json").read_text())
VARIANTS = {
    "raw": {},
    "zscore": {"scale": "zscore"},
    "fill_1": {"missing": 1},
    "with_label": {"label_as_feature": True},
}


@st.composite
def cases(draw):
    """Sizes around the edges of tiles and groups; blobs, heavy tails, and a grid full of ties."""
    n = draw(st.sampled_from([2, 5, 31, 32, 33, 150, 385, 700, 1025, 1100]))
    d, k = draw(st.sampled_from([1, 2, 3, 9])), draw(st.sampled_from([2, 3, 7, 40]))
    rng, kind = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(0, 2))
    if kind == 0:
        points = rng.normal(size=(n, d)) + 6 * rng.normal(size=(4, d))[rng.integers(4, size=n)]
    else:
        points = rng.standard_cauchy((n, d)) if kind == 1 else rng.integers(5, size=(n, d)).astype(float)
    centres = points[rng.integers(n, size=(2, k))] + (kind != 2) * rng.normal(size=(2, k, d))
    return points, centres, rng


@pytest.mark.parametrize("name", OBJECTIVES)
@given(case=cases(), automatic=st.booleans())
def test_kernel_equals_its_twin(name, case, automatic):
    points, genes, rng = case
    classes = rng.integers(3, size=len(points))
    if automatic:
        genes = np.dstack([genes, rng.random(genes.shape[:2]).round(1)])
    expected = [twins.cost(name, points, twins.active_centres(g) if automatic else g, classes) for g in genes]
    near_zero = 1e-14 * (name in ("silhouette", "rand"))
    np.testing.assert_allclose(
        Cost(Space(points), name, classes)(genes), expected, rtol=1e-12, atol=near_zero
    )


@given(case=cases())
def test_assign_gives_the_two_nearest_centres(case):
    points, (centres, _), _ = case
    problem = ClusteringProblem(Cost(Space(points), "sse"), len(centres), Budget(evaluations=2))
    found, squared = problem.assign(centres, second=True), cdist(points, centres, "sqeuclidean")
    nearest = squared.argsort(axis=1, kind="stable")[:, :2]
    assert np.array_equal([found.labels, found.second_labels], nearest.T)
    np.testing.assert_allclose([found.squared, found.second_squared], np.sort(squared)[:, :2].T, rtol=1e-12)
    assert found.value == problem.evaluate(centres.reshape(1, -1))[0]


@given(case=cases(), steps=st.integers(0, 3))
def test_refine_equals_its_twin(case, steps):
    points, _, rng = case
    points = points + rng.normal(size=points.shape) / 10  # no ties, which a last bit of a mean would decide
    problem = ClusteringProblem(Cost(Space(points), "db"), 6, Budget(evaluations=1), automatic=True)
    slots = problem.sample(rng, 1).reshape(6, -1)
    slots[:2, -1] = 0.9
    (row,), (value,) = problem.refine(slots.reshape(1, -1), rng, steps)
    expected = twins.mend(points, slots, steps)
    if len(expected) < 2:
        assert value == np.inf
    else:
        np.testing.assert_allclose(problem.centres(row), expected, rtol=1e-9, atol=1e-12)
        assert value == pytest.approx(twins.cost("db", points, expected), rel=1e-12)


@pytest.mark.parametrize("name", ["distance_sum", "sse", "cs", "db", "silhouette", "calinski_harabasz"])
def test_a_large_offset_costs_no_precision(name):
    points = np.random.default_rng(0).integers(1000, size=(600, 2)).astype(float)
    moved = points + 1.7e12
    assert score_centres(moved, moved[:5], name) == pytest.approx(
        score_centres(points, points[:5], name), rel=1e-6
    )


@pytest.mark.parametrize("name", ["cs", "db", "silhouette", "calinski_harabasz"])
def test_a_degenerate_partition_costs_infinity_and_a_tiny_scale_changes_nothing(name):
    points = dataset("iris").points
    assert score_centres(points, points[[0, 0]], name) == np.inf
    sound = score_centres(points, points[[0, 60, 120]], name)
    assert score_centres(points * 1e-12, points[[0, 60, 120]] * 1e-12, name) == pytest.approx(sound, rel=1e-3)


@pytest.mark.parametrize("name", ["cs", "db"])
def test_coincident_means_cost_infinity(name):
    space = Space(np.array([[-1.0], [1], [-2], [2], [9]]))
    members = members_of(np.array([0, 0, 1, 1, 2])[space.order])[None]
    assert Cost(space, name).score_with_partitions(None, members)[0] == np.inf


@given(case=cases())
def test_both_ways_to_the_farthest_clustermate_give_the_same_cs(case):
    """Large data has no table of ranks. Any labels will do, and one cluster holds most of the points."""
    points, _, rng = case
    space, share = Space(points), rng.choice([0.02, 0.2, 0.6])
    labels = (rng.random(len(points)) < share) * rng.integers(1, 3, len(points))
    labels[points[:, 0] > np.quantile(points[:, 0], 1 - share / 3)] = 3
    members, tiles = members_of(labels[space.order])[None], space.tiles
    ranked, searched = (
        indices.compact_separated(tiles, guide(tiles, len(points)), memo.new_memo(tiles.x), members)
        for guide in (ranks.new_ranks, farthest.new_search)
    )
    assert ranked == searched


@pytest.mark.parametrize("name", ["cs", "db", "cs_yarpiz"])
@pytest.mark.parametrize("entries", [1, 3, 1000])
def test_remembered_clusters_change_no_value(name, entries, monkeypatch):
    monkeypatch.setattr(memo, "_MOST_ENTRIES", entries)
    space, rng = Space(dataset("iris").points), np.random.default_rng(0)
    genes = space.points[[0, 60, 120]] + rng.normal(size=(200, 3, 4)) / 10
    assert Cost(space, name)(genes).tolist() == [Cost(space, name)(row[None])[0] for row in genes]


@pytest.mark.parametrize("scale", [1e-170, 1e-9, 1, 1e140])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_ruling_out_centres_keeps_every_tie(scale, offset):
    """On a grid, many points lie exactly between two centres, at the very corner of a tile's box."""
    rng = np.random.default_rng(0)
    points = (rng.integers(40, size=(1500, 1)) / 10 + offset) * scale
    for centres in points[rng.integers(1500, size=(20, 9))]:
        assert np.array_equal(Space(points).labels(centres), twins.labels_of(points, centres))


@pytest.mark.parametrize("name", ["iris", "wine", "yeast"])
def test_db_agrees_with_scikit_learn(name):
    points = dataset(name).points
    expected = metrics.davies_bouldin_score(points, twins.labels_of(points, points[::40]))
    assert score_centres(points, points[::40], "db") == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("centres", "db", "cs"),
    [
        ([(1, 0), (10, 2)], 0.805799, 0.515580),
        ([(0, 0), (10, 0)], 0.853227, 0.515580),
        ([(1, 0), (10, 2), (20, 6)], 0.278829, 0.201067),
        ([(1, 0), (10, 2), (0, 6)], 29.655973, 8.900076),
    ],
)
def test_the_firefly_papers_indices(centres, db, cs):
    points = np.array([(0, 0), (2, 0), (10, 0), (10, 4), (20, 6)])
    assert score_centres(points, centres, "db_yarpiz") == pytest.approx(db, abs=1e-6)
    assert score_centres(points, centres, "cs_yarpiz") == pytest.approx(cs, abs=1e-6)
    assert score_centres(points, [(1, 0), (10, 2), (20, 6)], "cs") == pytest.approx(0.205413, abs=1e-6)


@pytest.mark.parametrize("witness", WITNESSES, ids=lambda w: f"{w['dataset']}-{w['index']}")
def test_witnesses_give_the_firefly_papers_best(witness):
    points = dataset(witness["dataset"], **VARIANTS[witness["variant"]]).points
    centres, name = np.array(witness["centres"]), witness["index"] + "_yarpiz"
    value = score_centres(points, centres, name)
    assert np.bincount(Space(points).labels(centres)).tolist() == witness["sizes"]
    assert value == pytest.approx(witness["value"], abs=1e-8)
    assert value == pytest.approx(witness["printed"], abs=2.5e-4)
    assert value == pytest.approx(twins.cost(name, points, centres), rel=1e-12)


@pytest.mark.parametrize("name", ["cs_yarpiz", "db_yarpiz", "db", "sse"])
@pytest.mark.parametrize("rows", [[0, 0], [0, 0, 900], [900, 0, 0], [0, 900, 0]])
def test_of_coincident_centres_the_first_takes_the_points(name, rows):
    points = dataset("yeast").points
    expected = twins.cost(name, points, points[rows])
    assert score_centres(points, points[rows], name) == pytest.approx(expected, rel=1e-12)
