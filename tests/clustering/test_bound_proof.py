"""The trusted part of the bounds, against plain twins and against enumeration."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from metabench.api.bound import bound, check_bound
from metabench.clustering.bounds import boxes
from metabench.clustering.bounds.neighbours import neighbour_bound
from metabench.clustering.bounds.partition import fit_partition
from metabench.clustering.bounds.proof import prove, turn
from metabench.clustering.bounds.tighten import principal_axes

SEEDS, POWERS = st.integers(0, 2**32), st.sampled_from([1, 2])


def gains(points, multipliers, power, centres):
    return np.maximum(multipliers - cdist(centres, points) ** power, 0).sum(axis=1)


def twin_paraboloid(points, multipliers, power, low, high, centre, radius):
    height, weight, pull = 0.0, 0.0, np.zeros(len(centre))
    for point, multiplier in zip(points, multipliers, strict=True):
        distance = np.linalg.norm(point - centre)
        near = max(np.linalg.norm(point - np.clip(point, low, high)), distance - radius)
        far = min(np.linalg.norm(np.maximum(abs(point - low), abs(point - high))), distance + radius)
        best, worst = max(multiplier - near**power, 0), max(multiplier - far**power, 0)
        slope = (best - worst) / (far**2 - near**2)
        height += best - slope * (distance**2 - near**2)
        weight += slope
        pull += slope * (point - centre)
    return height, weight, pull


def random_region(seed, power):
    """A gain, a region, and centres in the region, many of them on its faces, corners and sphere."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(1, 80), rng.integers(1, 7)
    turned = turn(rng.normal(size=(n, d)).round(rng.integers(3)), np.eye(d))
    multipliers = rng.exponential(d, n) * (rng.random(n) < 0.9)
    low = rng.normal(size=d) - (widths := rng.exponential(10 ** rng.uniform(-2, 0.5), d)) / 2
    high, centre = low + widths, np.clip(low + widths * rng.uniform(-0.2, 1.2, d), low, low + widths)
    radius = np.linalg.norm(widths) * rng.uniform(0.1, 1.1)
    tiles = np.arange(len(turned.x))
    stack = boxes.Stack(
        np.array([[low, high, centre]] * 2), np.full(2, radius), tiles, np.full(2, len(tiles))
    )
    claim = boxes.Gain(turned.x, turned.in_lanes(multipliers), power, 0.0, turned.pad + 1e-14)
    steps = (
        np.clip(np.vstack([turned.points, low + widths * rng.uniform(-0.5, 1.5, (600, d))]), low, high)
        - centre
    )
    steps *= radius / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), radius)
    return turned.points, multipliers, claim, stack, np.clip(centre + steps, low, high)


def inside(stack, top, centres):
    low, high, centre = stack.corners[top]
    in_ball = np.linalg.norm(centres - centre, axis=1) <= stack.radii[top] + 1e-14
    return ((low <= centres) & (centres <= high)).all(axis=1) & in_ball


@settings(max_examples=200)
@given(SEEDS, POWERS)
def test_the_paraboloid_equals_its_twin_and_no_centre_in_the_region_beats_it(seed, power):
    points, multipliers, claim, stack, centres = random_region(seed, power)
    lanes = np.empty((1, points.shape[1], claim.x.shape[2]))
    height, weight, _ = boxes.paraboloid(claim, stack, 0, lanes)
    pull, steps = lanes[0].sum(axis=1), centres - stack.corners[0, boxes.CENTRE]
    expected = twin_paraboloid(points, multipliers, power, *stack.corners[0], stack.radii[0])
    assert np.hstack([height, weight, pull]) == pytest.approx(np.hstack(expected), rel=1e-5, abs=1e-5)
    above = height + 2 * steps @ pull - weight * np.square(steps).sum(axis=1)
    assert (gains(points, multipliers, power, centres) <= above + 1e-11).all()


@settings(max_examples=200)
@given(SEEDS, POWERS, st.floats(0, 0.999))
def test_shrinking_and_splitting_lose_no_centre_above_the_limit(seed, power, quantile):
    points, multipliers, claim, stack, centres = random_region(seed, power)
    values = gains(points, multipliers, power, centres)
    claim = claim._replace(limit=np.quantile(values, quantile))
    wanted = centres[values > claim.limit + 1e-11]
    pull = np.empty((1, points.shape[1], claim.x.shape[2]))
    height, weight, _ = boxes.paraboloid(claim, stack, 0, pull)
    if weight > 0 and not boxes.shrink(claim, stack, 0, height, weight, pull):
        assert not len(wanted)
        return
    boxes.split(stack, 0, np.ones(points.shape[1]))
    assert (inside(stack, 0, wanted) | inside(stack, 1, wanted)).all()


def cluster_costs(points, power):
    """For each subset, as bits, a cost that some centre reaches and that is all but the least."""
    n = len(points)
    member = (np.arange(1, 2**n)[:, None] >> np.arange(n) & 1).astype(float)
    centres = member @ points / member.sum(axis=1, keepdims=True)
    for _ in range(150 if power == 1 else 0):
        weights = member / np.maximum(cdist(centres, points), 1e-14 * np.ptp(points) + 1e-300)
        centres = weights / weights.sum(axis=1, keepdims=True) @ points
    costs = (member * cdist(centres, points) ** power).sum(axis=1)
    return np.append(0, np.minimum(costs, (member @ cdist(points, points) ** power).min(axis=1)))


def optimum(points, k, power):
    """The best of all partitions into at most k clusters."""
    costs = best = cluster_costs(points - points[-1], power)
    whole, part = np.indices((len(costs), len(costs)))
    for _ in range(k - 1):
        best = np.where(whole & part == part, costs[part] + best[whole ^ part], np.inf).min(axis=1)
    return best[-1]


def small_case(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(2, 9), rng.choice([1, 1, 2, 2, 3, 5])
    points = rng.normal(size=(n, d))
    if rng.random() < 0.3:  # a grid: ties, and medians that are points
        points = points.round()
    if rng.random() < 0.3:
        points = points[rng.integers(n, size=n)]
    if rng.random() < 0.2:
        points[:, -1] = 7
    if rng.random() < 0.2:
        points[0] += 10.0 ** rng.integers(2, 12)
    points = (points + rng.choice([0, 0, 1e6, 1e13])) * rng.choice([1, 1, 1e-30, 1e30])
    return points, int(rng.integers(1, min(n, 4) + 1))


@pytest.mark.parametrize(("objective", "power"), [("distance_sum", 1), ("sse", 2)])
def test_no_bound_exceeds_the_optimum_by_enumeration(objective, power):
    close = 0
    for seed in range(150):
        points, k = small_case(1_000 * power + seed)
        found, best = bound(points, k, objective=objective, seconds=0.05), optimum(points, k, power)
        assert found.lower_bound <= best, seed
        assert found.best_found >= best * (1 - 1e-3), seed
        check_bound(points, found)
        close += found.lower_bound >= 0.99 * best
    assert close > 120


@settings(max_examples=100)
@given(SEEDS, POWERS)
def test_no_multipliers_or_axes_prove_more_than_the_optimum(seed, power):
    points, k = small_case(seed)
    rng, best = np.random.default_rng(seed), optimum(points, k, power)
    good = np.array(bound(points, k, objective=["distance_sum", "sse"][power - 1], seconds=0.02).multipliers)
    d = points.shape[1]
    for multipliers in (good, good * rng.uniform(0, 3, len(points)), good + 1e18 * best):
        assert neighbour_bound(points, power, k, multipliers) <= best
        for axes in (principal_axes(points), np.ones((d, d)), rng.uniform(-1, 1, (d, d))):
            turned = turn(points, axes)
            assert not prove(turned, power, k, multipliers, best * (1 + 1e-9) + 1e-300, 1, 3_000, bool).proven


@given(SEEDS, POWERS)
def test_the_neighbour_bound_allows_for_the_gain_of_every_cluster(seed, power):
    rng = np.random.default_rng(seed)
    points, multipliers = rng.normal(size=(6, 3)), rng.exponential(2, 6)
    subsets = [list(rows) for size in range(1, 7) for rows in combinations(range(6), size)]
    costs = cluster_costs(points, power)
    gain = max(multipliers[rows].sum() - costs[sum(1 << row for row in rows)] for rows in subsets)
    assert neighbour_bound(points, power, 2, multipliers) <= multipliers.sum() - 2 * gain


def test_a_partition_is_scored_at_its_medians():
    triangle, line = [[0, 0], [2, 0], [1, 3**0.5]], [[50, 0], [51, 0], [60, 0]]
    value, centres = fit_partition(np.array(triangle + line), np.array([0, 0, 0, 1, 1, 1]), 1)
    assert value == pytest.approx(2 * 3**0.5 + 10, rel=1e-12)
    assert centres == pytest.approx(np.array([[1, 3**-0.5], [51, 0]]))
