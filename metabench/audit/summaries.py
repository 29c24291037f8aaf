"""Figures gathered into summaries, each with the span of true values that it may stand for."""

import re
import statistics
from decimal import Decimal

from metabench.audit import feasibility
from metabench.audit.feasibility import Span
from metabench.audit.figure import (
    IN_CONFLICT,
    LEVELS,
    SPREADS,
    TESTS,
    PrintedFigure,
    Summary,
    first,
    grouped,
    levels,
)
from metabench.audit.paper import Audit
from metabench.audit.reading.entries import NOT_REJECTED, REJECTED

_RANKS = ("rank", "mean_rank", "rank_total")


def gather(audit: Audit) -> None:
    """A summary that an earlier table has already printed is a repeat, and is not checked again."""
    _test_spans([figure for figure in audit.figures if figure.statistic in TESTS])
    of_runs = (figure for figure in audit.figures if figure.statistic in (*LEVELS, *SPREADS))
    earlier: dict[object, Summary] = {}
    for figures in grouped(of_runs, lambda figure: (figure.table, figure.summary_key)).values():
        for summary in _split(figures):
            _summary_spans(summary)
            before = earlier.get(first(summary).summary_key)
            if before and (audit.paper.protocol or _same(summary, before)):
                _join(audit, summary, before)
            else:
                earlier.setdefault(first(summary).summary_key, summary)
                audit.summaries.append(summary)
    _percentages(audit)


def _split(figures: list[PrintedFigure]) -> list[Summary]:
    """Where a statistic is printed twice under the same names, nothing says which others it goes with."""
    summary = {figure.statistic: figure for figure in figures}
    return [summary] if len(summary) == len(figures) else [{figure.statistic: figure} for figure in figures]


def _same(summary: Summary, before: Summary) -> bool:
    equal = all(name in before and figure.printed == before[name].printed for name, figure in summary.items())
    return equal and first(summary).table != first(before).table


def _join(audit: Audit, summary: Summary, before: Summary) -> None:
    for name, figure in summary.items():
        if name not in before:
            before[name] = figure
            continue
        figure.repeats = earlier = before[name]
        audit.checked("repeated figures", [figure])
        if not figure.span.meets(earlier.span):
            clause = f"Table {figure.table} prints {figure} where Table {earlier.table} has {earlier.printed}"
            audit.accuse("repeat_differs", IN_CONFLICT, [figure, earlier], clause)


def own_span(figure: PrintedFigure, decimals: int | None = None) -> Span:
    if figure.printed in (REJECTED, NOT_REJECTED):
        return Span(float(figure.printed == REJECTED), float(figure.printed == REJECTED))
    if figure.printed.startswith("<"):
        return Span(0.0, float(figure.printed[1:]))
    return feasibility.span(figure.printed, decimals if figure.decimals is None else figure.decimals)


def _summary_spans(summary: Summary) -> None:
    plain = {
        name: one.printed for name, one in summary.items() if one.decimals is None and one.printed[0] != "<"
    }
    renamed = {"std" if name == "variance" and "std" not in plain else name: name for name in plain}
    spans = feasibility.read_row({name: plain[original] for name, original in renamed.items()})
    for figure in summary.values():
        figure.span = own_span(figure)
    for name, original in renamed.items():
        summary[original].span = spans[name]


def _test_spans(figures: list[PrintedFigure]) -> None:
    """Rows of ranks drop their trailing zeros: beside 4.875, a rank of 3 is 3.000."""
    for same in grouped(figures, lambda one: (one.table, one.quantity, one.statistic)).values():
        decimals = None
        if same[0].statistic in _RANKS:
            places = [-int(Decimal(figure.printed.lstrip("<")).as_tuple().exponent) for figure in same]
            decimals = max(places) if same[0].statistic == "mean_rank" and max(places) else 2
        for figure in same:
            lost_a_decimal = re.fullmatch(r"\d\d+\.\d+", figure.printed)  # 10.2 beside 9.25
            span = own_span(figure, None if lost_a_decimal else decimals)
            figure.span = span.widened(feasibility.NOISE * span.size)


def _percentages(audit: Audit) -> None:
    """A share is taken as a percentage where its table's are, or where it could be nothing else."""
    shares = (summary for summary in audit.summaries if first(summary).kind.is_fraction and levels(summary))
    for (_, name), summaries in grouped(shares, lambda one: (first(one).table, first(one).quantity)).items():
        values = [abs(figure.value) for summary in summaries for figure in levels(summary)]
        usually = statistics.median(values) > (1 if name == "accuracy" and len(values) > 2 else 2)
        usually = usually or (name == "error" and max(values) > 1)  # small percentages are usual there
        for summary in summaries:
            sizes = [abs(figure.value) for figure in levels(summary)]
            marked = any(figure.unit for figure in summary.values())
            low_is_rare = name in ("accuracy", "purity", "ri") and max(sizes) <= 1
            if not marked and (min(sizes) > 2 or (usually and not low_is_rare)):
                audit.note("Assumed", f"The figures of {name} are percentages.")
                marked = True
            for figure in summary.values():
                figure.unit = "%" if marked else ""


def std_span(summary: Summary) -> Span | None:
    if "std" in summary or "variance" not in summary:
        return summary["std"].span if "std" in summary else None
    low, high = summary["variance"].span
    return Span(max(low, 0) ** 0.5, high**0.5) if high > 0 else Span(low, high)


def spans(summary: Summary) -> dict[str, Span]:
    """By statistic, with a variance as the std that it stands for."""
    found = {name: summary[name].span for name in LEVELS if name in summary}
    std = std_span(summary)
    return found | {"std": std} if std else found


def figure_of(summary: Summary, name: str) -> PrintedFigure:
    """The figure behind one of `spans`."""
    return summary[name if name in summary else "variance"]
