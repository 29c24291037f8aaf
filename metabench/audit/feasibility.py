"""Which printed summaries no set of runs could give.

A printed figure stands for a span of true values. A summary is ruled out only if no choice from the spans
fits, so every bound here is taken at the corner that favours the table.
"""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

STATISTICS = ("best", "worst", "mean", "std")
_ORDERS = {"lower": ("best", "worst"), "higher": ("worst", "best")}

NOISE = 5e-7
"""Relative slack for the authors' own arithmetic, which may have been in single precision."""


class Span(NamedTuple):
    low: float
    high: float

    def meets(self, other: "Span") -> bool:
        return self.low <= other.high and other.low <= self.high

    def widened(self, by: float) -> "Span":
        return Span(self.low - by, self.high + by)

    def times(self, factor: float) -> "Span":
        return Span(*sorted((self.low * factor, self.high * factor)))

    def within(self, limits: "Span") -> "Span":
        return Span(limits.nearest(self.low), limits.nearest(self.high))

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    @property
    def middle(self) -> float:
        return self.low / 2 + self.high / 2

    @property
    def size(self) -> float:
        return max(abs(self.low), abs(self.high))


class Conflict(NamedTuple):
    """Figures that cannot all be true. Arithmetic does not say which of them is wrong."""

    rule: str
    statistics: tuple[str, ...]
    reason: str
    """A clause."""


def hull(*spans: Span) -> Span:
    return Span(min(part.low for part in spans), max(part.high for part in spans))


def last_place(figure: Decimal) -> float:
    """One unit of the last digit written."""
    return float(Decimal(1).scaleb(int(figure.as_tuple().exponent)))


def span(text: str, decimals: int | None = None) -> Span:
    """One unit either way, which covers rounding in any direction and truncation.

    `decimals` is the precision of a table that drops trailing zeros.
    """
    unit = last_place(Decimal(text))
    return Span(float(text), float(text)).widened(unit if decimals is None else min(unit, 10.0**-decimals))


def read_row(texts: Mapping[str, str]) -> dict[str, Span]:
    """Spans for one summary whose precision is unknown.

    Zeros that end a whole number may only hold places (1200), and so may the '.0' that programs add to one.
    """
    figures = {name: Decimal(text) for name, text in texts.items()}
    digits = {name: figure.normalize() for name, figure in figures.items() if figure}
    levels = [figure for name, figure in digits.items() if name != "std"] or list(digits.values())
    finest = min(map(last_place, levels), default=0.0)
    two_digits = any(len(figure.as_tuple().digits) > 1 for figure in levels)
    spans = {}
    for name, figure in figures.items():
        value, unit = float(figure), last_place(figure)
        if "e" not in texts[name].lower() and texts[name].partition(".")[2] in ("", "0"):
            loose = last_place(digits[name]) if figure else finest
            if figure and two_digits and name != "std":  # beside a mean of 25, a worst of 20 is not 29
                loose = min(loose, max(finest, 10.0 ** (figure.adjusted() - 1)))
            unit = max(unit, loose)
        spans[name] = Span(value - unit, value + unit)
        if name == "std" and value > 0 and unit > finest:  # beside finer figures, 0.1 is not a rounded 0.001
            spans[name] = Span(max(value - unit, value / 2), value + unit)
    return spans


def check(spans: Mapping[str, Span], runs: int | None, better: str = "") -> Conflict | None:
    """Why no `runs` numbers have this best, worst, mean and std, or None if some may.

    Any statistic may be absent. `better` is `lower` or `higher`; without it, the best may be either end.
    """
    if "std" in spans and spans["std"].high <= 0:
        return Conflict("negative_std", ("std",), "a spread cannot be negative")
    scale = max((part.size for part in spans.values()), default=0.0) or 1.0
    scaled = {name: Span(low / scale, high / scale).widened(NOISE) for name, (low, high) in spans.items()}
    orders = [order for way, order in _ORDERS.items() if better in ("", way)]
    found = [_check(scaled, runs, low, high, scale) for low, high in orders]
    if not all(found):
        return None
    ends = [scaled[name].middle for name in ("best", "worst", "mean") if name in scaled]
    if "best" not in scaled:
        ends.reverse()
    return found[-1] if len(ends) > 1 and ends[0] > ends[1] else found[0]


def _check(spans: Mapping[str, Span], n: int | None, low: str, high: str, scale: float) -> Conflict | None:
    """`low` and `high` name the smallest and the largest value. Spans are in units of `scale`."""
    far = 1e3 * (n or 1)  # no absent figure can lie further out than this, given the others
    a, b, m = (spans.get(name, Span(-far, far)) for name in (low, high, "mean"))
    levels = tuple(name for name in ("best", "worst", "mean") if name in spans)
    given = " and ".join(name for name in levels if name != "mean")
    count = f"{n} runs" if n else "any number of runs"

    def shown(value: float) -> str:
        return f"{value * scale:.7g}"

    if a.low > b.high:
        return Conflict("order", ("best", "worst"), "the lowest value is above the highest")
    if n == 1:
        if max(a.low, b.low, m.low) > min(a.high, b.high, m.high):
            return Conflict("one_run", levels, "one run has the same best, worst and mean")
        if "std" in spans and spans["std"].low > 0:
            return Conflict("one_run", ("std",), "one run has no spread")
        return None

    # One run lies at each end, so the mean is at least range / n inside both.
    least = a.low + (max(b.low - a.low, 0) / n if n else 0)
    most = b.high - (max(b.high - a.high, 0) / n if n else 0)
    if not m.meets(Span(least, most)):
        limit = f"at least {shown(least)}" if m.high < least else f"at most {shown(most)}"
        reason = f"with this {given}, the mean of {count} is {limit}"
        if _check({name: spans[name] for name in spans if name != "mean"}, n, low, high, scale):
            return Conflict("mean_range", (*levels, "std"), f"{reason}, and no mean suits the std")
        return Conflict("mean_range", levels, reason)
    if "std" not in spans or len(levels) < 2:
        return None

    m, std, everything = Span(max(m.low, least), min(m.high, most)), spans["std"], (*levels, "std")
    given = f"{', '.join(levels[:-1])} and {levels[-1]}"
    if n:
        smallest = math.sqrt(_least_squares(a.high, b.low, m, n) / n)
        if std.high < smallest:
            reason = f"with this {given}, the std of {count} is at least {shown(smallest)}"
            return Conflict("std_too_small", everything, reason)
        largest = math.sqrt(_most_squares(a.low, b.high, m, n) / (n - 1))
    elif low in spans and high in spans:
        middle = m.nearest((a.low + b.high) / 2)
        largest = math.sqrt(2 * max((b.high - middle) * (middle - a.low), 0))  # n / (n - 1) is at most 2
    else:
        return None
    if std.low > largest:
        reason = f"with this {given}, the std of {count} is at most {shown(largest)}"
        return Conflict("std_too_large", everything, reason)
    return None


def _least_squares(a: float, b: float, mean: Span, n: int) -> float:
    """The least sum of squared deviations when one run is at most `a` and another at least `b`."""
    m = mean.nearest((a + b) / 2)
    near, far = sorted((max(m - a, 0), max(b - m, 0)))
    if near * (n - 1) <= far:  # the runs that balance the far end already pass the near one
        return far**2 * n / (n - 1)
    if n == 2:
        return 2 * far**2
    return near**2 + far**2 + (far - near) ** 2 / (n - 2)


def _most_squares(a: float, b: float, mean: Span, n: int) -> float:
    """The greatest sum of squared deviations of runs within [a, b]: all but one lie at an end."""
    if b <= a:
        return 0.0

    def squares(m: float) -> float:
        below, above = m - a, b - m
        part = n * min(below, above) / (b - a) % 1  # where the one run between the ends lies
        return max(n * below * above - (b - a) ** 2 * part * (1 - part), 0)

    # Between means that put every run at an end the sum is convex, so only these can be the maximum.
    step = (b - a) / n
    steps = (mean.nearest((a + b) / 2) - a) / step
    corners = (mean.low, mean.high, a + math.floor(steps) * step, a + math.ceil(steps) * step)
    return max(squares(mean.nearest(m)) for m in corners)
