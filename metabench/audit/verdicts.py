"""Could a printed figure have come from runs like ours?

Each rule builds a 99% prediction interval for the figure that another set of runs would give. A printed
figure is reproduced when its span meets that interval. Random draws are seeded, so verdicts repeat.
"""

from collections.abc import Mapping

import numpy as np
from scipy import stats

from metabench.analysis.ties import snap
from metabench.audit.feasibility import Span, hull
from metabench.audit.figure import BETTER, REPRODUCED, WORSE, Judgement

EVERYTHING = Span(-np.inf, np.inf)
TAIL = 0.005
DRAWS = 4000
FEWEST_RUNS = 5
"""With fewer, the intervals are so wide that nearly anything would count as reproduced."""


def resample(values: np.ndarray, runs: int, rng: np.random.Generator, draws: int = DRAWS) -> np.ndarray:
    """Rows of `runs` future values. Resampling twice allows for the luck of our runs as well as of theirs."""
    ours = rng.choice(np.sort(values), (draws, len(values)))
    return np.take_along_axis(ours, rng.integers(len(values), size=(draws, runs)), axis=1)


def _normal(mean: float, std: float, n: int, runs: int, rng: np.random.Generator) -> np.ndarray:
    """Rows of future values from a normal law whose mean and std were estimated from n runs."""
    sigma = std * np.sqrt((n - 1) / rng.chisquare(n - 1, (DRAWS, 1)))
    return mean + sigma * (rng.normal(size=(DRAWS, 1)) / np.sqrt(n) + rng.normal(size=(DRAWS, runs)))


def interval(draws: np.ndarray) -> Span:
    low, high = np.quantile(np.asarray(draws, float), [TAIL, 1 - TAIL], method="inverted_cdf")
    return Span(float(low), float(high))


def place(printed: Span, ours: float, expected: Span, *, maximise: bool = False) -> Judgement:
    digits = 10 if expected.high - expected.low < 1e-4 * expected.size else 6
    within = f"the 99% interval from our runs, {expected.low:.{digits}g} to {expected.high:.{digits}g}"
    if printed.meets(expected):
        return Judgement(ours, expected, REPRODUCED, f"Within {within}.")
    above = printed.low > expected.high
    verdict = BETTER if above != maximise else WORSE
    return Judgement(ours, expected, verdict, f"{'Above' if above else 'Below'} {within}.")


def _statistics(rows: np.ndarray, maximise: bool) -> dict[str, np.ndarray]:
    low, high = rows.min(axis=-1), rows.max(axis=-1)
    return {
        "best": high if maximise else low,
        "worst": low if maximise else high,
        "mean": rows.mean(axis=-1),
        "median": np.median(rows, axis=-1),
        "std": rows.std(axis=-1, ddof=min(1, rows.shape[-1] - 1)),
    }


def describe(values: np.ndarray, *, maximise: bool = False) -> dict[str, float]:
    with np.errstate(invalid="ignore"):
        return {name: float(value) for name, value in _statistics(values, maximise).items()}


def judge_summary(
    printed: Mapping[str, Span],
    values: np.ndarray,
    runs: int,
    *,
    maximise: bool = False,
    consistent: bool = True,
    step: float = 0.0,
    limits: Span = EVERYTHING,
) -> dict[str, Judgement]:
    """Judge the best, worst, mean, median or std that were printed for `runs` runs against our `values`.

    Figures that are `consistent` may speak for each other, as the printed std does for the mean's spread.
    For a count, `step` is 1: however constant our runs, two of theirs may then lie a step away.
    No run can lie outside the `limits`.
    """
    rng, n = np.random.default_rng(0), len(values)
    ours = describe(values, maximise=maximise)
    models = [resample(values, runs, rng), _normal(ours["mean"], ours["std"], n, runs, rng)]
    futures = [_statistics(rows, maximise) for rows in models]
    expected = {name: hull(*(interval(future[name]) for future in futures)) for name in ours}
    expected["mean"] = hull(expected["mean"], Span(ours["mean"], ours["mean"]).widened(2 * step / runs))
    if consistent and "std" in printed and runs > 1:
        welch = _welch(ours["mean"], ours["std"], n, printed["std"].high, runs)
        expected["mean"] = hull(expected["mean"], welch)

    noise = 1e-12 * float(np.abs(values).max())
    expected = {name: part.widened(noise) for name, part in expected.items()}
    low, high = expected["std"]
    expected["std"] = Span(max(low * float(np.sqrt(1 - 1 / runs)), 0.0), high)  # theirs may divide by n
    widest = Span(0.0, (limits.high - limits.low) / np.sqrt(2))
    expected = {name: part.within(widest if name == "std" else limits) for name, part in expected.items()}
    found = {
        name: place(figure, ours[name], expected[name], maximise=maximise and name != "std")
        for name, figure in printed.items()
    }
    return found | _rare_runs(found) if consistent else found


def _welch(mean: float, std: float, n: int, their_std: float, runs: int) -> Span:
    ours, theirs = std**2 / n, their_std**2 / runs
    if ours + theirs == 0:
        return Span(mean, mean)
    share = ours / (ours + theirs)
    freedom = 1 / (share**2 / (n - 1) + (1 - share) ** 2 / (runs - 1))
    return Span(mean, mean).widened(float(stats.t.isf(TAIL, freedom) * np.sqrt(ours + theirs)))


def _rare_runs(found: Mapping[str, Judgement]) -> dict[str, Judgement]:
    """An outcome that none of our runs met may still turn up in theirs, and nothing bounds how far out.

    It moves one extreme outwards and the std up, while the mean and the other extreme still agree.
    """
    verdicts = [found[name].verdict if name in found else None for name in ("best", "mean", "worst")]
    if verdicts not in ([REPRODUCED, REPRODUCED, BETTER], [WORSE, REPRODUCED, REPRODUCED]):
        return {}
    names = ["best" if verdicts[0] == WORSE else "worst"]
    if "std" in found and found["std"].verdict == BETTER:
        names.append("std")
    why = " The mean and the other extreme agree, so a few rare runs would explain it."
    return {name: found[name]._replace(verdict=REPRODUCED, reason=found[name].reason + why) for name in names}


def judge_rank_sum(
    printed: Span, ours: float, control: np.ndarray, rival: np.ndarray, runs: int
) -> Judgement:
    """A printed rank-sum p-value. Smaller counts as better: it is stronger evidence of a difference."""
    rng = np.random.default_rng(0)
    pooled = snap(np.concatenate([control, rival]))
    first, second = (resample(part, runs, rng, DRAWS // 4) for part in np.split(pooled, [len(control)]))
    with np.errstate(invalid="ignore", divide="ignore"):
        p = stats.mannwhitneyu(first, second, method="asymptotic", axis=1).pvalue
    return place(printed, ours, hull(interval(np.nan_to_num(p, nan=1.0)), Span(ours, ours)))
