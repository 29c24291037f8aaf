"""Decide whether a printed value could have come from runs like ours.

Each rule builds a 99% prediction interval for the value that another set of runs would give. A printed value
is reproduced when its span overlaps that interval. Random draws are seeded, so verdicts are repeatable.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import stdtrit

from metabench.analysis.pairs import rank_sums
from metabench.analysis.ties import snap
from metabench.audit.feasibility import Span, hull
from metabench.audit.printed_value import BETTER, REPRODUCED, WORSE, Judgement

EVERYTHING = Span(-np.inf, np.inf)
TAIL = 0.005
DRAWS = 4000
FEWEST_RUNS = 5
"""With fewer runs, the intervals are so wide that nearly anything would count as reproduced."""


def resample(values: np.ndarray, runs: int, rng: np.random.Generator, draws: int = DRAWS) -> np.ndarray:
    """Simulate `draws` experiments of `runs` runs by a double bootstrap, and return one in each row.

    Resampling twice allows for the sampling error of our runs as well as that of the paper's.
    """
    ours = rng.choice(np.sort(values), (draws, len(values)))
    return np.take_along_axis(ours, rng.integers(len(values), size=(draws, runs)), axis=1)


def _normal(mean: float, std: float, n: int, runs: int, rng: np.random.Generator) -> np.ndarray:
    """Simulate experiments from a normal distribution whose mean and std were estimated from `n` runs.

    Each row of the result is one experiment of `runs` runs.
    """
    sigma = std * np.sqrt((n - 1) / rng.chisquare(n - 1, (DRAWS, 1)))
    return mean + sigma * (rng.normal(size=(DRAWS, 1)) / np.sqrt(n) + rng.normal(size=(DRAWS, runs)))


def interval(draws: np.ndarray) -> Span:
    """Return the interval that holds the middle 99% of the draws."""
    low, high = np.quantile(np.asarray(draws, float), [TAIL, 1 - TAIL], method="inverted_cdf")
    return Span(float(low), float(high))


def judge_value(printed: Span, ours: float, expected: Span, *, maximise: bool = False) -> Judgement:
    """Judge a printed value by whether it lies within, above or below the expected interval."""
    digits = 10 if expected.high - expected.low < 1e-4 * expected.size else 6
    within = f"the 99% interval from our runs, {expected.low:.{digits}g} to {expected.high:.{digits}g}"
    if printed.meets(expected):
        return Judgement(ours, expected, REPRODUCED, f"Within {within}.")
    above = printed.low > expected.high
    printed_is_better = above if maximise else not above
    verdict = WORSE if printed_is_better else BETTER
    return Judgement(ours, expected, verdict, f"{'Above' if above else 'Below'} {within}.")


def _statistics(rows: np.ndarray, maximise: bool) -> dict[str, np.ndarray]:
    """Return the best, worst, mean, median and std of each row."""
    low, high = rows.min(axis=-1), rows.max(axis=-1)
    return {
        "best": high if maximise else low,
        "worst": low if maximise else high,
        "mean": rows.mean(axis=-1),
        "median": np.median(rows, axis=-1),
        "std": rows.std(axis=-1, ddof=min(1, rows.shape[-1] - 1)),
    }


def describe(values: np.ndarray, *, maximise: bool = False) -> dict[str, float]:
    """Return the best, worst, mean, median and std of one set of runs."""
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

    If the printed values are `consistent` with each other, one may be used to judge another: the printed std
    then gives the standard error of the printed mean. For a count, `step` is 1, which lets two of the paper's
    runs differ by one even if ours are all equal. No run can lie outside the `limits`.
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
    expected["std"] = Span(max(low * float(np.sqrt(1 - 1 / runs)), 0.0), high)  # Their std may divide by n.
    widest = Span(0.0, (limits.high - limits.low) / np.sqrt(2))
    expected = {name: part.within(widest if name == "std" else limits) for name, part in expected.items()}
    found = {
        name: judge_value(span, ours[name], expected[name], maximise=maximise and name != "std")
        for name, span in printed.items()
    }
    if consistent:
        found |= _rare_runs(found)
    return found


def _welch(mean: float, std: float, n: int, their_std: float, runs: int) -> Span:
    """Return the means of `runs` other runs that Welch's t-test at 1% does not distinguish from ours."""
    ours, theirs = std**2 / n, their_std**2 / runs
    if ours + theirs == 0:
        return Span(mean, mean)
    fraction = ours / (ours + theirs)
    freedom = 1 / (fraction**2 / (n - 1) + (1 - fraction) ** 2 / (runs - 1))
    return Span(mean, mean).widened(float(-stdtrit(freedom, TAIL) * np.sqrt(ours + theirs)))


def _rare_runs(found: Mapping[str, Judgement]) -> dict[str, Judgement]:
    """Return revised judgements for the statistics that a few rare runs would explain.

    An outcome that none of our runs had may still occur in the paper's, and nothing bounds how extreme it is.
    It moves one extreme outwards and raises the std, while the mean and the other extreme still agree.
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
    printed: Span, ours: float, control: np.ndarray, competitor: np.ndarray, runs: int
) -> Judgement:
    """Judge a printed Wilcoxon rank-sum p-value against those of experiments resampled from our runs.

    A smaller p-value counts as better, because it is stronger evidence of a difference.
    """
    rng = np.random.default_rng(0)
    pooled = snap(np.concatenate([control, competitor]))
    first, second = (resample(part, runs, rng, DRAWS // 4) for part in np.split(pooled, [len(control)]))
    # Nearly equal values were made equal before resampling, so the test needs no tolerance of its own.
    p_values = np.array([test.p_value for test in rank_sums(first, second, tolerance=0)])
    return judge_value(printed, ours, hull(interval(p_values), Span(ours, ours)))
