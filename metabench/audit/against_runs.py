"""Printed figures beside runs: summaries, rank-sum p-values, and ranks with the tests made from them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import stats

from metabench.analysis import adjust, pairs, ranking
from metabench.audit import verdicts
from metabench.audit.evidence import Evidence
from metabench.audit.feasibility import Span, hull
from metabench.audit.figure import FAULTY, PrintedFigure, Summary, first, listed
from metabench.audit.names import key, versus
from metabench.audit.paper import Audit
from metabench.audit.rank_rules import Ranking
from metabench.audit.summaries import figure_of, spans

ALPHA = 0.05

Derived = dict[tuple[str, str], float]
"""By algorithm (empty for a test of them all) and statistic."""


def judge_summaries(audit: Audit, evidence: Evidence) -> None:
    faulty = audit.faulty(*FAULTY)
    unlike = {figure for fault in audit.faults if fault.rule == "whole_points" for figure in fault.figures}
    for summary in audit.summaries:
        _judge(audit, evidence, summary, consistent=faulty.isdisjoint(summary.values()))
    for figure in unlike:
        figure.judgement = None
    figures = [first(summary) for summary in audit.summaries]
    for kind, find in (("dataset", evidence.dataset), ("algorithm", evidence.algorithm)):
        names = [getattr(figure, kind) for figure in figures if getattr(figure, kind)]
        if lacking := [name for name in names if not find(name)]:
            audit.note("Remark", f"The runs have no {kind} for {listed(lacking)}.")
        if renamed := [f"{name} is {find(name)}" for name in names if key(find(name) or name) != key(name)]:
            audit.note("Assumed", f"In the runs, {listed(renamed)}.")


def _judge(audit: Audit, evidence: Evidence, summary: Summary, *, consistent: bool) -> None:
    one = first(summary)
    sample, printed = evidence.sample(one), spans(summary)
    maximise = one.better == "higher" or (not one.better and bool(one.kind.maximise) and one.value >= 0)
    ours = verdicts.describe(sample.values, maximise=maximise) if sample.values.size else {}
    obstacle = sample.obstacle
    if one.quantity == "seconds":
        obstacle = "Times depend on the hardware. Ours is in CPU seconds."
    found = {}
    if not obstacle:
        if not one.runs:
            audit.note("Assumed", "For the intervals, the paper made as many runs as we did.")
        limits = Span(one.kind.low, one.kind.high).times(one.whole)
        if not one.measure and one.quantity not in evidence.runs:  # a normal law knows no floor, but runs do
            floors = evidence.column(sample, "best_known")
            limits = (
                Span(max(limits.low, min(floors.min(), ours["best"])), limits.high) if floors.size else limits
            )
        limits = hull(limits, Span(sample.values.min(), sample.values.max()))
        is_count = one.quantity == "k"
        if is_count and "mean" in summary and len(printed) == 1 and (classes := evidence.classes(sample)):
            maximise = (abs(ours["mean"] - classes) < abs(one.value - classes)) == (ours["mean"] > one.value)
            one.notes.append(f"The data has {classes} classes, and nearer is better.")
        runs = one.runs or len(sample.values)
        found = verdicts.judge_summary(
            printed,
            sample.values,
            runs,
            maximise=maximise,
            consistent=consistent,
            step=is_count,
            limits=limits,
        )
    for name in printed:
        figure = figure_of(summary, name)
        power = 2 if figure.statistic == "variance" else 1
        figure.ours = ours.get(name, np.nan) ** power
        if obstacle:
            figure.notes.append(obstacle)
        elif power == 1:
            figure.judge(found[name])
        else:
            expected = Span(found[name].expected.low ** 2, found[name].expected.high ** 2)
            reason = f"As a std: {found[name].reason}"
            figure.judge(found[name]._replace(ours=figure.ours, expected=expected, reason=reason))


def judge_rank_sums(audit: Audit, evidence: Evidence) -> None:
    control = audit.paper.protocol.control if audit.paper.protocol else None
    for figure in audit.figures:
        names = [*versus(figure.algorithm), control][:2]
        if figure.statistic != "rank_sum_p" or not names[1]:
            continue
        rival, first_named = (evidence.sample(figure, name) for name in names)
        if obstacle := first_named.obstacle or rival.obstacle:
            figure.notes.append(obstacle)
        if min(rival.values.size, first_named.values.size) < 2:
            continue
        test = pairs.rank_sum(first_named.values, rival.values)
        figure.ours = test.p_value
        if not obstacle:
            runs = figure.runs or len(rival.values)
            figure.judge(
                verdicts.judge_rank_sum(figure.span, figure.ours, first_named.values, rival.values, runs)
            )
        if test.p_value <= ALPHA:
            ahead = names[1] if (test.a12 > 0.5) != bool(figure.kind.maximise) else names[0]
            figure.notes.append(f"In our runs {ahead} is the better.")


def derive(ranks: Sequence[float], names: Sequence[str], n: int) -> Derived:
    """Every figure that follows from the mean ranks over n datasets. The first name is the control's."""
    k, mean_ranks = len(names), np.array(ranks)
    chi2 = ranking.friedman(mean_ranks, n).statistic
    f = (n - 1) * chi2 / (n * (k - 1) - chi2) if chi2 < n * (k - 1) - 1e-9 else np.inf
    found = {(name, "mean_rank"): rank for name, rank in zip(names, ranks, strict=True)}
    for test, value, p in (
        ("friedman", chi2, stats.chi2.sf(chi2, k - 1)),
        ("iman_davenport", f, stats.f.sf(f, k - 1, (k - 1) * (n - 1))),
    ):
        found |= {("", test): value, ("", f"{test}_p"): p, ("", f"{test}_reject"): float(p <= ALPHA)}
    gaps = mean_ranks[1:] - mean_ranks[0]
    size, p_values = ranking.z_test(gaps, k, n)
    holm = {
        "holm_z": np.sign(gaps) * size,
        "holm_p": p_values,
        "holm_threshold": ALPHA / stats.rankdata(size, method="ordinal"),
        "holm_reject": adjust.holm(p_values) <= ALPHA,
    }
    for statistic, values in holm.items():
        found |= {(name, statistic): float(value) for name, value in zip(names[1:], values, strict=True)}
    return found


def _for_control(found: Derived, name: str, statistic: str) -> float:
    """The figure as evidence for the control: a rival that is ahead gives none, however small its p."""
    nothing = {"holm_p": 1.0, "holm_reject": 0.0, "holm_threshold": ALPHA}
    if statistic in nothing and found[name, "holm_z"] < 0:
        return nothing[statistic]
    return found[name, statistic]


def judge_ranks(evidence: Evidence, figures: list[PrintedFigure], ranked: Ranking, control: str) -> None:
    """Against the same figures from 1,000 resampled experiments."""
    if len(ranked.rows) < 2 or first(ranked.rows[0]).statistic not in ("mean", "rank"):
        return
    names = sorted(ranked.spans, key=lambda name: name != control)
    means = [row[name] for row in ranked.rows for name in names]
    samples = [evidence.sample(mean) for mean in means]
    for mean, sample in zip(means, samples, strict=True):
        if sample.obstacle:
            why = f"It needs comparable runs of the whole group. {mean.names}: {sample.obstacle}"
            for figure in figures:
                figure.notes.append(why)
            return
    sign = -1 if means[0].better == "higher" or means[0].kind.maximise else 1
    from_ranks = cache(lambda ranks: derive(ranks, names, len(ranked.rows)))

    def from_means(values: np.ndarray) -> Derived:
        return from_ranks(tuple(ranking.ranks_by_dataset(sign * values.reshape(-1, len(names))).mean(axis=0)))

    rng, runs = np.random.default_rng(0), means[0].runs or len(samples[0].values)
    drawn = np.column_stack(
        [verdicts.resample(sample.values, runs, rng, 1000).mean(axis=1) for sample in samples]
    )
    ours, futures = (
        from_means(np.array([sample.values.mean() for sample in samples])),
        list(map(from_means, drawn)),
    )
    for figure in figures:
        which = key(figure.algorithm), figure.statistic
        if which not in ours:
            continue
        expected = verdicts.interval(np.array([_for_control(future, *which) for future in futures]))
        lower_is_better = figure.statistic.endswith(("_rank", "_p", "_threshold"))
        carried = 0.0 if figure.statistic.endswith("_reject") else 2e-4 * min(abs(figure.value), 1)
        figure.judge(
            verdicts.place(figure.span.widened(carried), ours[which], expected, maximise=not lower_is_better)
        )
        if figure.statistic.endswith("_reject"):
            figure.notes.append("1 is rejected, 0 is not.")
        if figure.statistic.startswith("holm") and ours[which[0], "holm_z"] < 0:
            figure.notes.append(
                f"In our runs {figure.algorithm} is ahead, which is no evidence for the control."
            )
