"""Printed mean ranks, Friedman, Iman-Davenport and Holm: against the printed means, and against our runs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from scipy import stats

from metabench.analysis import adjust, ranking
from metabench.audit import verdicts
from metabench.audit.feasibility import Span
from metabench.papers.cells import Cell, Key
from metabench.papers.evidence import Evidence

ALPHA = 0.05

CARRIED = 1e-4
"""Authors may round a test statistic to four decimals before they work out what follows from it."""

Figures = dict[tuple[str, str], float]
"""By algorithm (empty for a test of them all) and statistic."""


def figures(ranks: Sequence[float], names: Sequence[str], n: int, nudge: float = 0.0) -> Figures:
    """Every figure of the tables from the mean ranks over n datasets. The first name is the control's."""
    k, mean_ranks = len(names), np.array(ranks)
    chi2 = ranking.friedman(mean_ranks, n).statistic + nudge
    f = (n - 1) * chi2 / (n * (k - 1) - chi2) if chi2 < n * (k - 1) - 1e-9 else np.inf
    found = {(name, "mean_rank"): rank for name, rank in zip(names, ranks, strict=True)}
    for test, value, p in (
        ("friedman", chi2, stats.chi2.sf(chi2, k - 1)),
        ("iman_davenport", f, stats.f.sf(f, k - 1, (k - 1) * (n - 1))),
    ):
        found |= {("", test): value, ("", f"{test}_p"): p, ("", f"{test}_reject"): float(p <= ALPHA)}
    gaps = mean_ranks[1:] - mean_ranks[0]
    size = ranking.z_test(gaps, k, n)[0] + nudge
    p_values = np.minimum(2 * stats.norm.sf(size), 1)
    holm = {
        "holm_z": np.sign(gaps) * size,
        "holm_p": p_values,
        "holm_threshold": ALPHA / stats.rankdata(size, method="ordinal"),
        "holm_reject": adjust.holm(p_values) <= ALPHA,
    }
    for statistic, values in holm.items():
        found |= {(name, statistic): float(value) for name, value in zip(names[1:], values, strict=True)}
    return found


def _for_control(found: Figures, name: str, statistic: str) -> float:
    """The figure as evidence for the control: a rival that is ahead gives none, however small its p."""
    nothing = {"holm_p": 1.0, "holm_reject": 0.0, "holm_threshold": ALPHA}
    return (
        nothing[statistic] if statistic in nothing and found[name, "holm_z"] < 0 else found[name, statistic]
    )


def audit(cells: Sequence[Cell], means: Mapping[Key, Cell], names: Sequence[str], evidence: Evidence) -> None:
    """Judge the `cells` that were derived from one group's printed `means`."""
    objective = cells[0].objective
    datasets = list(dict.fromkeys(dataset for _, dataset, _ in means))
    keys = [(objective, dataset, name) for dataset in datasets for name in names]

    @cache
    def from_ranks(ranks: tuple[float, ...], nudge: float) -> Figures:
        return figures(ranks, names, len(datasets), nudge)

    def from_means(values: Sequence[float] | np.ndarray, nudge: float = 0.0) -> Figures:
        table = np.reshape(values, (len(datasets), len(names)))
        return from_ranks(tuple(ranking.ranks_by_dataset(table).mean(axis=0)), nudge)

    printed = [float(means[key].printed) for key in keys]
    exact, *nudged = (from_means(printed, nudge) for nudge in (0.0, -CARRIED, CARRIED))
    for cell in cells:
        which = (cell.algorithm, cell.statistic)
        allowed = [found[which] for found in (exact, *nudged)]
        cell.extra["recomputed"] = exact[which]
        if cell.span.meets(Span(min(allowed), max(allowed))):
            cell.notes.append("It follows from the printed means.")
        else:
            cell.conflicts["recomputed"] = f"The printed means give {exact[which]:.7g}."

    obstacle = next((f"{key[2]} on {key[1]}: {why}" for key in keys if (why := evidence.obstacle(key))), None)
    if obstacle:
        for cell in cells:
            cell.notes.append(f"It needs comparable runs of the whole group. {obstacle}")
    else:
        _against_ours(cells, exact, [evidence.values(key) for key in keys], evidence.paper_runs, from_means)


def _against_ours(
    cells: Sequence[Cell],
    exact: Figures,
    samples: list[np.ndarray],
    runs: int,
    from_means: Callable[[np.ndarray], Figures],
) -> None:
    rng = np.random.default_rng(0)
    means = np.column_stack([verdicts.resample(values, runs, rng, 1000).mean(axis=1) for values in samples])
    ours = from_means(np.array([values.mean() for values in samples]))
    futures = [from_means(row) for row in means]
    for cell in cells:
        which = (cell.algorithm, cell.statistic)
        expected = verdicts.interval(np.array([_for_control(future, *which) for future in futures]))
        lower_is_better = cell.statistic.endswith(("_rank", "_p", "_threshold"))
        printed = cell.span
        if not cell.conflicts:  # what the authors' rounding carried into a figure is no difference from ours
            printed = Span(min(printed.low, exact[which] - 1e-12), max(printed.high, exact[which] + 1e-12))
        cell.judge(verdicts.place(printed, ours[which], expected, maximise=not lower_is_better))
        if cell.statistic.endswith("_reject"):
            cell.notes.append("1 is rejected, 0 is not.")
        if cell.statistic.startswith("holm") and ours[cell.algorithm, "holm_z"] < 0:
            cell.notes.append(f"In our runs {cell.algorithm} is ahead, which is no evidence for the control.")
