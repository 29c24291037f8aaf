"""The arithmetic never accuses an honest summary, and its bounds are the true ones."""

import decimal
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from metabench.audit.feasibility import STATISTICS, Span, check, read_row, span

MODES = [decimal.ROUND_HALF_EVEN, decimal.ROUND_DOWN, decimal.ROUND_FLOOR, decimal.ROUND_CEILING]


def summary(values, ddof, maximise=False):
    low, high = values.min(), values.max()
    best, worst = (high, low) if maximise else (low, high)
    std = values.std(ddof=min(ddof, len(values) - 1))
    return {"best": float(best), "worst": float(worst), "mean": float(values.mean()), "std": float(std)}


def write(value, digits, significant, mode, style):
    number = Decimal(value)
    place = number.adjusted() - max(digits, 0) if significant else -digits
    number = number.quantize(Decimal(1).scaleb(place), mode, decimal.Context(prec=400))
    if style == "python":
        return repr(float(number))
    if style == "scientific":
        return f"{number:E}"
    return f"{number.normalize():f}" if style == "stripped" else f"{number:f}"


def draw_sample(rng, n):
    shape = [
        rng.normal(size=n),
        rng.lognormal(0, 3, n),
        rng.integers(2, size=n),  # the greatest std
        np.r_[1.0, np.zeros(n - 1)],  # the mean as near an end as it can be
        np.r_[-1.0, 1.0, np.zeros(n)][:n],  # the least std
        np.zeros(n),
    ][rng.integers(6)]
    return rng.normal() * 10.0 ** rng.integers(-3, 7) + rng.normal() * 10.0 ** rng.integers(-5, 5) * shape


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    n=st.sampled_from([1, 2, 3, 4, 5, 10, 20, 51, 1000]),
    digits=st.integers(-2, 12),
    significant=st.booleans(),
    style=st.sampled_from(["fixed", "stripped", "python", "scientific"]),
)
def test_an_honest_summary_is_never_impossible(seed, n, digits, significant, style):
    rng = np.random.default_rng(seed)
    for _ in range(30):
        values = draw_sample(rng, n).astype(rng.choice([np.float32, np.float64]))
        numbers = summary(values, rng.integers(2), rng.random() < 0.5)
        texts = {
            name: write(value, digits, significant, rng.choice(MODES), style)
            for name, value in numbers.items()
            if rng.random() < 0.9
        }
        assert check(read_row(texts), n) is None, texts
        assert check(read_row(texts), None) is None, texts


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=30), st.lists(st.integers(1, 9), min_size=4))
def test_each_printed_value_may_have_its_own_precision(values, digits):
    numbers = summary(np.array(values), 1)
    texts = {name: f"{numbers[name]:.{places + 1}f}" for name, places in zip(numbers, digits, strict=False)}
    assert check(read_row(texts), len(values)) is None


def row(text):
    return read_row({name: part for name, part in zip(STATISTICS, text.split(), strict=True) if part != "-"})


@pytest.mark.parametrize(
    ("numbers", "runs", "rule"),
    [
        ("770.09978 790.112976 770.312682 0.934345", 20, "mean_range"),
        ("10 20 25 1", 20, "mean_range"),
        ("1.0 2.0 2.5 0.3", 20, "mean_range"),
        ("0.9500 0.9000 0.9700 0.0100", 30, "mean_range"),
        ("1.00e+03 2.00e+03 9.00e+02 -", 20, "mean_range"),
        ("1.000 2.000 1.300 -", 2, "mean_range"),
        ("1.000 2.000 1.500 0.600", 20, "std_too_large"),
        ("1.000 2.000 - 0.600", 20, "std_too_large"),
        ("1.000 2.000 1.500 0.800", None, "std_too_large"),
        ("0.5298 0.5298 0.5298 0.1", 20, "std_too_large"),
        ("1.000 - 1.100 0.500", 20, "std_too_large"),
        ("1.000 2.000 1.500 0.100", 20, "std_too_small"),
        ("1.000 - 2.000 0.100", 20, "std_too_small"),
        ("1.000 2.000 1.500 -0.300", 20, "negative_std"),
        ("1.000 2.000 1.500 -", 1, "one_run"),
        ("1.000 1.000 1.000 0.500", 1, "one_run"),
        ("1200 1290 1240 0", 1000, None),
        ("1230.0 1290.0 1295.2 -", 20, None),
        ("0.9500 0.9000 0.9300 0.0100", 30, None),
    ],
)
def test_rules(numbers, runs, rule):
    conflict = check(row(numbers), runs)
    assert (conflict and conflict.rule) == rule


def test_a_std_is_blamed_with_the_mean_only_if_no_mean_would_suit_it():
    assert check(row("770.10 790.11 770.31 0.93"), 20).statistics == STATISTICS
    assert check(row("770.10 790.11 770.31 5.93"), 20).statistics == STATISTICS[:3]


def test_direction_counts_only_when_it_is_known():
    numbers = row("2.00 1.00 1.50 0.30")
    assert check(numbers, 20) is None
    assert check(numbers, 20, better="lower").rule == "order"


def test_a_table_s_precision_restores_dropped_zeros():
    assert span("0.57") == pytest.approx((0.56, 0.58))
    assert span("0.57", 4) == pytest.approx((0.5699, 0.5701))
    assert span("0.06739", 4) == pytest.approx((0.06738, 0.0674))


@pytest.mark.parametrize(("n", "mean"), [(3, 0.4), (4, 0.6), (7, 0.2), (7, 0.55)])
def test_the_std_bounds_are_those_that_a_search_finds(n, mean):
    rng = np.random.default_rng(1)

    def extreme(sign):
        tries = [
            minimize(
                lambda inner: sign * np.r_[0, 1, inner].var(),
                rng.random(n - 2),
                bounds=[(0, 1)] * (n - 2),
                constraints={"type": "eq", "fun": lambda inner: (1 + inner.sum()) / n - mean},
                tol=1e-12,
            )
            for _ in range(4)
        ]
        return np.sqrt(sign * min(found.fun for found in tries if found.success))

    def rule(std):
        exact = {name: Span(x, x) for name, x in zip(STATISTICS, (0, 1, mean, std), strict=True)}
        return getattr(check(exact, n), "rule", None)

    least, most = extreme(1), extreme(-1) * np.sqrt(n / (n - 1))
    found = [rule(std) for std in (least * 0.999, least * 1.001, most * 0.999, most * 1.001)]
    assert found == ["std_too_small", None, None, "std_too_large"]
