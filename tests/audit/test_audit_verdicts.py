"""The rules that set a printed value against our runs are calibrated."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from metabench.audit.feasibility import Span, span
from metabench.audit.printed_value import REPRODUCED
from metabench.audit.verdicts import describe, judge_rank_sum, judge_summary

DISTRIBUTIONS = {
    "normal": lambda rng, n: rng.normal(100, 3, n),
    "skewed": lambda rng, n: 100 + rng.lognormal(0, 1.5, n),
    "converged": lambda rng, n: 100 + 10.0 ** rng.uniform(-10, -2, n),
    "two optima": lambda rng, n: rng.choice([96.6555, 127.668], n, p=[0.7, 0.3]),
    "rarely stuck": lambda rng, n: rng.choice([96.6555, 127.668], n, p=[0.95, 0.05]),
    "rarely lucky": lambda rng, n: rng.choice([0.334, 0.609], n, p=[0.05, 0.95]),
    "constant": lambda rng, n: np.full(n, 0.0607),
}


def printed(values, decimals=6):
    return {name: span(f"{value:.{decimals}f}") for name, value in describe(values).items()}


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_another_seed_is_reproduced_and_a_moved_mean_is_not(distribution):
    rng, trials, reproduced = np.random.default_rng(1), 50, Counter()
    for _ in range(trials):
        ours, theirs = DISTRIBUTIONS[distribution](rng, 20), DISTRIBUTIONS[distribution](rng, 20)
        found = judge_summary(printed(theirs), ours, 20)
        reproduced.update(name for name in found if found[name].verdict == REPRODUCED)
    assert reproduced.total() >= 0.95 * 4 * trials, reproduced

    for sign, verdict in [(1, "ours_better"), (-1, "ours_worse")] * 5:
        ours = DISTRIBUTIONS[distribution](rng, 20)
        moved = ours.mean() + sign * max(5 * ours.std(ddof=1), 10 * 1e-6)
        reported = printed(ours) | {"mean": span(f"{moved:.6f}")}
        assert judge_summary(reported, ours, 20)["mean"].verdict == verdict


def test_on_normal_runs_the_interval_for_a_mean_is_student_s():
    values = np.random.default_rng(2).normal(size=12)
    half = stats.t.ppf(0.995, 11) * values.std(ddof=1) * np.sqrt(1 / 12 + 1 / 30)
    low, high = judge_summary({"mean": Span(0, 0)}, values, 30)["mean"].expected
    assert (values.mean() - low, high - values.mean()) == pytest.approx((half, half), rel=0.1)


def test_higher_is_better_turns_the_verdict_round():
    values = np.linspace(0.90, 0.92, 20)
    assert judge_summary({"mean": span("0.8000")}, values, 20, maximise=True)["mean"].verdict == "ours_better"
    assert judge_summary({"mean": span("0.8000")}, values, 20)["mean"].verdict == "ours_worse"


def test_a_truncated_printed_value_is_reproduced():
    found = judge_summary({"best": span("0.0607"), "worst": span("0.0606")}, np.full(20, 0.06079), 20)
    assert [found[name].verdict for name in ("best", "worst")] == [REPRODUCED, "ours_worse"]


def test_one_rare_run_is_allowed_for_but_a_wide_spread_is_not():
    ours = np.ones(20)
    rare = judge_summary(printed(np.r_[np.ones(19), 2]), ours, 20)
    assert {found.verdict for found in rare.values()} == {REPRODUCED}
    wide = judge_summary(printed(np.linspace(0.5, 1.5, 20)), ours, 20)
    assert [found.verdict for found in wide.values()] == [
        "ours_worse",
        "ours_better",
        REPRODUCED,
        REPRODUCED,
        "ours_better",
    ]


def test_a_count_may_differ_in_a_few_runs():
    verdicts = [
        judge_summary({"mean": span(k)}, np.full(50, 3.0), 50, step=1)["mean"].verdict
        for k in ("3.02", "3.12")
    ]
    assert verdicts == [REPRODUCED, "ours_better"]


def test_rank_sum_p_values():
    apart, same = (np.arange(20.0), np.arange(100.0, 120)), (np.ones(20), np.ones(20))
    cases = [("0.000", 6.8e-8, apart), ("0.400", 6.8e-8, apart), ("1.000", 1, same), ("0.003", 1, same)]
    verdicts = [judge_rank_sum(span(text), p, *samples, 20).verdict for text, p, samples in cases]
    assert verdicts == [REPRODUCED, "ours_better", REPRODUCED, "ours_worse"]
