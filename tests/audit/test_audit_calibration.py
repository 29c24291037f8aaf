"""Real runs under one seed, printed as a paper would print them, against real runs under another."""

from collections import Counter

import pytest

import metabench
from metabench.analysis.summary import samples
from metabench.audit.feasibility import check, span
from metabench.audit.printed_value import REPRODUCED
from metabench.audit.verdicts import describe, judge_summary

pytestmark = pytest.mark.slow

RUNS, DECIMALS = 20, 4
CONFIG = {
    "runs": RUNS,
    "population": 15,
    "iterations": 40,
    "algorithms": ["mfo", "mvo", "gwo", "kmeans"],
    "datasets": ["iris", "flame", "wine"],
}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    first, second = (
        samples(
            metabench.run(
                CONFIG | {"seed": seed}, out=tmp_path_factory.mktemp("seed"), jobs=1, report=False
            ).runs,
            "value",
        )
        for seed in (1, 2)
    )
    assert any((first[key] != second[key]).all() for key in first)
    return [pair for key in first for pair in ((first[key], second[key]), (second[key], first[key]))]


def printed(reported):
    return {name: span(f"{value:.{DECIMALS}f}") for name, value in reported.items()}


def test_another_seed_is_reproduced(pairs):
    verdicts = Counter()
    for ours, theirs in pairs:
        reported = printed(describe(theirs))
        assert check(reported, RUNS, "lower") is None
        verdicts.update(found.verdict for found in judge_summary(reported, ours, RUNS).values())
    assert verdicts.total() == 120
    assert verdicts[REPRODUCED] >= 0.95 * 120, verdicts


@pytest.mark.parametrize(("sign", "verdict"), [(1, "ours_better"), (-1, "ours_worse")])
def test_a_moved_mean_is_not(pairs, sign, verdict):
    for ours, theirs in pairs:
        reported = describe(theirs)
        reported["mean"] += sign * max(5 * reported["std"], 5 * ours.std(ddof=1), 10 * 10.0**-DECIMALS)
        assert judge_summary(printed(reported), ours, RUNS)["mean"].verdict == verdict
