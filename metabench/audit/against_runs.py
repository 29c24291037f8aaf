"""Compare printed summaries, rank-sum p-values, mean ranks and the tests on those ranks with our runs."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import fdtrc

from metabench.analysis import adjust, pairs, ranking
from metabench.audit import verdicts
from metabench.audit.evidence import Evidence, Sample
from metabench.audit.feasibility import Span, hull
from metabench.audit.paper import Audit
from metabench.audit.printed_value import FAULTY, Judgement, PrintedValue, Summary, first
from metabench.audit.rank_rules import Ranking
from metabench.audit.significance_rules import iman_davenport_f
from metabench.audit.summaries import entry_of, spans
from metabench.core.names import plain_name
from metabench.core.phrases import listed
from metabench.experiment.paper_names import versus

ALPHA = 0.05

Derived = dict[tuple[str, str], float]
"""These are mean ranks and test results, by algorithm (empty for an omnibus test) and statistic."""


def judge_summaries(audit: Audit, evidence: Evidence) -> None:
    """Judge every printed summary against our runs, and note how the printed names were matched."""
    faulty = audit.faulty(*FAULTY)
    for summary in audit.summaries:
        _judge(audit, evidence, summary, consistent=faulty.isdisjoint(summary.values()))
    for fault in audit.faults:
        if fault.rule == "whole_points":  # These values may be of another measure than ours.
            for entry in fault.printed_values:
                entry.judgement = None
    entries = [first(summary) for summary in audit.summaries]
    for kind, find in (("dataset", evidence.dataset), ("algorithm", evidence.algorithm)):
        labels = {name: find(name) for name in (getattr(entry, kind) for entry in entries) if name}
        if kind == "dataset":
            labels |= {
                one.dataset: key[1] for one in entries if one.function and (key := evidence.sample(one).key)
            }
        if lacking := [name for name, label in labels.items() if not label]:
            audit.note("Remark", f"The runs have no {kind} for {listed(lacking)}.")
        renamed = [
            f"{name} is {label}"
            for name, label in labels.items()
            if label and plain_name(label) != plain_name(name)
        ]
        if renamed:
            audit.note("Assumed", f"In the runs, {listed(renamed)}.")


def _judge(audit: Audit, evidence: Evidence, summary: Summary, *, consistent: bool) -> None:
    """Give each value of one summary our own statistic, and a judgement if the runs are comparable."""
    one = first(summary)
    sample, printed = evidence.sample(one), spans(summary)
    maximise = one.better == "higher" or (not one.better and bool(one.kind.maximise) and one.value >= 0)
    ours = verdicts.describe(sample.values, maximise=maximise) if sample.values.size else {}
    obstacle = sample.obstacle
    if one.quantity == "seconds":
        obstacle = "Times depend on the hardware, so they are not compared."
        one.notes.append("Ours is in CPU seconds.")
    if obstacle:
        for name in printed:
            entry, value = entry_of(summary, name), ours.get(name, np.nan)
            entry.ours = value**2 if entry.statistic == "variance" else value
            entry.leave_uncompared(obstacle)
        return
    if not one.runs:
        audit.note("Assumed", "For the intervals, the paper made as many runs as we did.")
    is_count = one.quantity == "k"
    if (
        is_count
        and [name for name in printed if name != "std"] == ["mean"]
        and (classes := evidence.classes(sample))
    ):
        # Choose the direction in which the mean that is nearer to the number of classes is the better one.
        ours_is_nearer = abs(ours["mean"] - classes) < abs(summary["mean"].value - classes)
        ours_is_higher = ours["mean"] > summary["mean"].value
        maximise = ours_is_higher if ours_is_nearer else not ours_is_higher
        one.notes.append(
            f"The data has {classes} classes, and a number of clusters nearer to that is better."
        )
    found = verdicts.judge_summary(
        printed,
        sample.values,
        one.runs or len(sample.values),
        maximise=maximise,
        consistent=consistent,
        step=1 if is_count else 0,
        limits=_limits(evidence, one, sample, ours["best"]),
    )
    for name, judgement in found.items():
        entry = entry_of(summary, name)
        entry.judge(_as_variance(judgement) if entry.statistic == "variance" else judgement)


def _limits(evidence: Evidence, entry: PrintedValue, sample: Sample, our_best: float) -> Span:
    """Return the range in which the result of any run must lie, which always includes our own runs.

    A normal distribution has no lower limit, so for an objective the range stops at the best known value.
    """
    limits = Span(entry.kind.low, entry.kind.high).times(entry.whole)
    is_objective = not entry.measure and entry.quantity not in evidence.runs
    if is_objective and not entry.function:
        best_known = evidence.column(sample, "best_known")
        if best_known.size:
            limits = Span(max(limits.low, min(best_known.min(), our_best)), limits.high)
    return hull(limits, Span(sample.values.min(), sample.values.max()))


def _as_variance(of_std: Judgement) -> Judgement:
    """Convert the judgement of a standard deviation to that of a variance."""
    expected = Span(of_std.expected.low**2, of_std.expected.high**2)
    return Judgement(of_std.ours**2, expected, of_std.verdict, f"As a std: {of_std.reason}")


def judge_rank_sums(audit: Audit, evidence: Evidence) -> None:
    """Judge each printed Wilcoxon rank-sum p-value against the same test on our runs.

    A label such as 'A vs. B' names both algorithms. Otherwise the second is the control in the paper's
    config.
    """
    default_control = audit.paper.protocol.control if audit.paper.protocol else None
    for entry in audit.printed_values:
        names = versus(entry.algorithm)
        control_name = names[1] if len(names) > 1 else default_control
        if entry.statistic != "rank_sum_p" or not control_name:
            continue
        competitor, control = evidence.sample(entry, names[0]), evidence.sample(entry, control_name)
        if obstacle := control.obstacle or competitor.obstacle:
            entry.leave_uncompared(obstacle)
        if min(competitor.values.size, control.values.size) < 2:
            continue
        test = pairs.rank_sum(control.values, competitor.values)
        entry.ours = test.p_value
        if not obstacle:
            runs = entry.runs or len(competitor.values)
            entry.judge(
                verdicts.judge_rank_sum(entry.span, entry.ours, control.values, competitor.values, runs)
            )
        if test.p_value <= ALPHA:
            control_is_lower = test.a12 > 0.5
            control_is_better = not control_is_lower if entry.kind.maximise else control_is_lower
            winner = control_name if control_is_better else names[0]
            entry.notes.append(f"In our runs {winner} is significantly better.")


def derive(ranks: Sequence[float], names: Sequence[str], n: int) -> Derived:
    """Return the mean ranks over `n` datasets with their Friedman, Iman-Davenport and Holm post-hoc tests.

    The first of the `names` is the control. A decision is 1 if the null hypothesis is rejected, and 0 if not.
    """
    k, mean_ranks = len(names), np.array(ranks)
    friedman = ranking.friedman(mean_ranks, n)
    f = iman_davenport_f(friedman.statistic, n, k)
    found = {(name, "mean_rank"): rank for name, rank in zip(names, ranks, strict=True)}
    for test, value, p in (
        ("friedman", friedman.statistic, friedman.p_value),
        ("iman_davenport", f, fdtrc(k - 1, (k - 1) * (n - 1), f)),
    ):
        found |= {("", test): value, ("", f"{test}_p"): p, ("", f"{test}_reject"): float(p <= ALPHA)}
    differences = mean_ranks[1:] - mean_ranks[0]
    size, p_values = ranking.z_test(differences, k, n)
    holm = {
        "holm_z": np.sign(differences) * size,
        "holm_p": p_values,
        "holm_threshold": ALPHA / (1 + size.argsort(kind="stable").argsort()),
        "holm_reject": adjust.holm(p_values) <= ALPHA,
    }
    for statistic, values in holm.items():
        found |= {(name, statistic): float(value) for name, value in zip(names[1:], values, strict=True)}
    return found


def _for_control(found: Derived, name: str, statistic: str) -> float:
    """Return a derived value as evidence in favour of the control.

    A competitor that ranks better than the control gives no such evidence, however small its p-value.
    """
    no_evidence = {"holm_p": 1.0, "holm_reject": 0.0, "holm_threshold": ALPHA}
    if statistic in no_evidence and found[name, "holm_z"] < 0:
        return no_evidence[statistic]
    return found[name, statistic]


def judge_ranks(evidence: Evidence, entries: list[PrintedValue], ranked: Ranking, control: str) -> None:
    """Judge printed mean ranks or tests against those of 1,000 experiments resampled from our runs."""
    if len(ranked.rows) < 2 or first(ranked.rows[0]).statistic not in ("mean", "rank"):
        return
    names = sorted(ranked.spans, key=lambda name: name != control)  # The control comes first.
    means = [row[name] for row in ranked.rows for name in names]
    samples = [evidence.sample(mean) for mean in means]
    for mean, sample in zip(means, samples, strict=True):
        if sample.obstacle:
            why = f"This needs comparable runs of all that was ranked. {mean.names}: {sample.obstacle}"
            for entry in entries:
                entry.leave_uncompared(why)
            return
    sign = -1 if means[0].better == "higher" or means[0].kind.maximise else 1
    from_ranks = cache(lambda ranks: derive(ranks, names, len(ranked.rows)))

    def from_means(values: np.ndarray) -> Derived:
        """Rank the means, given dataset by dataset, and derive the tests from the ranks."""
        return from_ranks(tuple(ranking.ranks_by_dataset(sign * values.reshape(-1, len(names))).mean(axis=0)))

    rng, runs = np.random.default_rng(0), means[0].runs or len(samples[0].values)
    drawn = np.column_stack(
        [verdicts.resample(sample.values, runs, rng, 1000).mean(axis=1) for sample in samples]
    )
    ours = from_means(np.array([sample.values.mean() for sample in samples]))
    simulated = [from_means(experiment) for experiment in drawn]
    for entry in entries:
        if (plain_name(entry.algorithm), entry.statistic) in ours:
            _judge_derived(entry, ours, simulated)


def _judge_derived(entry: PrintedValue, ours: Derived, simulated: list[Derived]) -> None:
    """Judge one printed mean rank or test result against the same result of the simulated experiments."""
    name, statistic = plain_name(entry.algorithm), entry.statistic
    expected = verdicts.interval(np.array([_for_control(found, name, statistic) for found in simulated]))
    lower_is_better = statistic.endswith(("_rank", "_p", "_threshold"))
    is_decision = statistic.endswith("_reject")
    # The authors may have computed the value from a statistic that was already rounded.
    rounding = 0.0 if is_decision else 2e-4 * min(abs(entry.value), 1)
    printed = entry.span.widened(rounding)
    entry.judge(verdicts.judge_value(printed, ours[name, statistic], expected, maximise=not lower_is_better))
    if is_decision:
        entry.notes.append("1 means that the null hypothesis is rejected, and 0 that it is not.")
    if statistic.startswith("holm") and ours[name, "holm_z"] < 0:
        entry.notes.append(
            f"In our runs {entry.algorithm} ranks better, which is no evidence for the control."
        )
