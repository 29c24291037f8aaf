"""Check whether any set of runs could have a printed best, worst, mean and standard deviation.

A printed value is rounded, so it stands for an interval of true values, called its span. A summary is ruled
out only if no choice from the spans is possible, so every bound here uses the ends of the spans that favour
the table.
"""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from metabench.core.phrases import listing

STATISTICS = ("best", "worst", "mean", "std")
_ORDERS = {"lower": ("best", "worst"), "higher": ("worst", "best")}

NOISE = 5e-7
"""This relative tolerance allows for the authors' arithmetic, which may have been in single precision."""


class Span(NamedTuple):
    """A closed interval of real numbers, such as the true values that a rounded number may stand for."""

    low: float
    high: float

    def meets(self, other: "Span") -> bool:
        """Return whether the two intervals overlap or touch."""
        return self.low <= other.high and other.low <= self.high

    def widened(self, by: float) -> "Span":
        """Return the interval with each end moved outwards by the given amount."""
        return Span(self.low - by, self.high + by)

    def times(self, factor: float) -> "Span":
        """Return the interval multiplied by a factor, which may be negative."""
        return Span(*sorted((self.low * factor, self.high * factor)))

    def within(self, limits: "Span") -> "Span":
        """Return the interval with both ends clipped to `limits`."""
        return Span(limits.nearest(self.low), limits.nearest(self.high))

    def nearest(self, value: float) -> float:
        """Return the point of the interval that is nearest to `value`."""
        return min(max(value, self.low), self.high)

    @property
    def middle(self) -> float:
        """Return the midpoint of the interval."""
        return self.low / 2 + self.high / 2

    @property
    def size(self) -> float:
        """Return the largest absolute value in the interval, which is not its width."""
        return max(abs(self.low), abs(self.high))


class Conflict(NamedTuple):
    """A set of statistics that cannot all be true. Arithmetic does not say which of them is wrong."""

    rule: str
    statistics: tuple[str, ...]
    reason: str
    """This is a clause, to be used as the end of a sentence."""


def hull(*spans: Span) -> Span:
    """Return the smallest interval that contains all the given ones."""
    return Span(min(part.low for part in spans), max(part.high for part in spans))


def last_place(number: Decimal) -> float:
    """Return one unit of the last digit written, such as 0.01 for 1.20."""
    return float(Decimal(1).scaleb(int(number.as_tuple().exponent)))


def span(text: str, decimals: int | None = None) -> Span:
    """Return the interval of true values that a printed number may stand for.

    It extends one unit of the last digit each way, which covers rounding in any direction and truncation.
    `decimals` is the precision of a table that drops trailing zeros.
    """
    unit = last_place(Decimal(text))
    return Span(float(text), float(text)).widened(unit if decimals is None else min(unit, 10.0**-decimals))


def read_row(texts: Mapping[str, str]) -> dict[str, Span]:
    """Return the span of each statistic in a summary whose precision is unknown.

    The zeros that end a whole number, as in 1200, may only be placeholders. So may the '.0' that programs add
    to a whole number.
    """
    numbers = {name: Decimal(text) for name, text in texts.items()}
    significant = {name: number.normalize() for name, number in numbers.items() if number != 0}
    levels = [number for name, number in significant.items() if name != "std"] or list(significant.values())
    finest = min(map(last_place, levels), default=0.0)
    has_two_digits = any(len(number.as_tuple().digits) > 1 for number in levels)
    spans = {}
    for name, number in numbers.items():
        value, unit = float(number), last_place(number)
        is_whole = "e" not in texts[name].lower() and texts[name].partition(".")[2] in ("", "0")
        if is_whole:
            coarse_unit = last_place(significant[name]) if number != 0 else finest
            if number != 0 and has_two_digits and name != "std":
                # Beside a mean of 25, a worst of 20 has two significant digits, and cannot stand for 29.
                coarse_unit = min(coarse_unit, max(finest, 10.0 ** (number.adjusted() - 1)))
            unit = max(unit, coarse_unit)
        spans[name] = Span(value - unit, value + unit)
        if name == "std" and value > 0 and unit > finest:
            # Beside more precise values, a std of 0.1 is not 0.001 rounded up.
            spans[name] = Span(max(value - unit, value / 2), value + unit)
    return spans


def check(spans: Mapping[str, Span], runs: int | None, better: str = "") -> Conflict | None:
    """Return the reason why no `runs` numbers have this best, worst, mean and std, or None if some may.

    Any statistic may be absent. `better` is `lower` or `higher`; without it, the best may be either extreme.
    """
    if "std" in spans and spans["std"].high <= 0:
        return Conflict("negative_std", ("std",), "a standard deviation cannot be negative")
    scale = max((spans[name].size for name in _printed_levels(spans)), default=0.0) or 1.0
    scaled = {name: Span(low / scale, high / scale).widened(NOISE) for name, (low, high) in spans.items()}
    orders = [order for way, order in _ORDERS.items() if better in ("", way)]
    found = [_check(scaled, runs, low, high, scale) for low, high in orders]
    if not all(found):
        return None
    # Both directions fail, so report the one that the order of the printed values suggests.
    ends = [scaled[name].middle for name in ("best", "worst", "mean") if name in scaled]
    if "best" not in scaled:
        ends.reverse()
    return found[-1] if len(ends) > 1 and ends[0] > ends[1] else found[0]


def _check(spans: Mapping[str, Span], n: int | None, low: str, high: str, scale: float) -> Conflict | None:
    """Check a summary of `n` runs for one direction of optimisation, and return the first conflict.

    `low` and `high` name the statistics that give the smallest and the largest value, whose spans are called
    a and b here; m is the mean's. The spans are in units of `scale`.
    """
    a, b, m = _ends_and_mean(spans, n, low, high)
    levels = _printed_levels(spans)
    if a.low > b.high:
        return Conflict("order", ("best", "worst"), "the lowest value is above the highest")
    if n == 1:
        if max(a.low, b.low, m.low) > min(a.high, b.high, m.high):
            return Conflict("one_run", levels, "one run has the same best, worst and mean")
        if "std" in spans and spans["std"].low > 0:
            return Conflict("one_run", ("std",), "one run has a standard deviation of 0")
        return None

    # One run lies at each end, so the mean is at least range / n inside both.
    least = a.low + (max(b.low - a.low, 0) / n if n else 0)
    most = b.high - (max(b.high - a.high, 0) / n if n else 0)
    if not m.meets(Span(least, most)):
        limit = f"at least {least * scale:.7g}" if m.high < least else f"at most {most * scale:.7g}"
        given = listing(name for name in levels if name != "mean")
        reason = f"with this {given}, the mean of {_runs_phrase(n)} is {limit}"
        without_mean = {name: spans[name] for name in spans if name != "mean"}
        if _check(without_mean, n, low, high, scale):
            return Conflict("mean_range", (*levels, "std"), f"{reason}, and no mean is possible with the std")
        return Conflict("mean_range", levels, reason)
    if "std" not in spans or len(levels) < 2:
        return None
    possible_mean = Span(max(m.low, least), min(m.high, most))
    return _check_std(spans, possible_mean, n, low, high, scale)


def _check_std(
    spans: Mapping[str, Span], mean: Span, n: int | None, low: str, high: str, scale: float
) -> Conflict | None:
    """Check that the std is possible with the extremes and `mean`. The other arguments are as in `_check`."""
    a, b, _ = _ends_and_mean(spans, n, low, high)
    levels, std = _printed_levels(spans), spans["std"]
    start = f"with this {listing(levels)}, the std of {_runs_phrase(n)}"
    if n:
        smallest = math.sqrt(_least_squares(a.high, b.low, mean, n) / n)
        if std.high < smallest:
            return Conflict("std_too_small", (*levels, "std"), f"{start} is at least {smallest * scale:.7g}")
        largest = math.sqrt(_most_squares(a.low, b.high, mean, n) / (n - 1))
    elif low in spans and high in spans:
        middle = mean.nearest((a.low + b.high) / 2)
        largest = math.sqrt(2 * max((b.high - middle) * (middle - a.low), 0))  # n / (n - 1) is at most 2.
    else:
        return None
    if std.low > largest:
        return Conflict("std_too_large", (*levels, "std"), f"{start} is at most {largest * scale:.7g}")
    return None


def _ends_and_mean(spans: Mapping[str, Span], n: int | None, low: str, high: str) -> tuple[Span, Span, Span]:
    """Return the spans of the lowest value, highest value and mean, with a wide span for any not printed."""
    far = 1e3 * (n or 1)  # Given the others, a statistic that is not printed cannot lie further out.
    unknown = Span(-far, far)
    return spans.get(low, unknown), spans.get(high, unknown), spans.get("mean", unknown)


def _printed_levels(spans: Mapping[str, Span]) -> tuple[str, ...]:
    """Return those of the names best, worst and mean that have a span."""
    return tuple(name for name in ("best", "worst", "mean") if name in spans)


def _runs_phrase(n: int | None) -> str:
    """Write a number of runs, which may be unknown, for a message."""
    return f"{n} runs" if n else "any number of runs"


def _least_squares(a: float, b: float, mean: Span, n: int) -> float:
    """Return the least sum of squared deviations when one run is at most `a` and another at least `b`."""
    m = mean.nearest((a + b) / 2)
    near, far = sorted((max(m - a, 0), max(b - m, 0)))
    if near * (n - 1) <= far:  # The runs that balance the far end already pass the near one.
        return far**2 * n / (n - 1)
    if n == 2:
        return 2 * far**2
    return near**2 + far**2 + (far - near) ** 2 / (n - 2)


def _most_squares(a: float, b: float, mean: Span, n: int) -> float:
    """Return the greatest sum of squared deviations of `n` runs within [a, b].

    It is reached when all runs but one lie at an end of the interval.
    """
    if b <= a:
        return 0.0

    def squares(m: float) -> float:
        """Return the greatest sum of squared deviations for the mean `m`."""
        below, above = m - a, b - m
        part = n * min(below, above) / (b - a) % 1  # This locates the one run between the ends.
        return max(n * below * above - (b - a) ** 2 * part * (1 - part), 0)

    # Between means that put every run at an end the sum is convex, so only these can be the maximum.
    step = (b - a) / n
    steps = (mean.nearest((a + b) / 2) - a) / step
    corners = (mean.low, mean.high, a + math.floor(steps) * step, a + math.ceil(steps) * step)
    return max(squares(mean.nearest(m)) for m in corners)
