"""Find successively higher bounds, each fully proven before the next is tried. This need not be trusted."""

import math
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from metabench.clustering.bounds import neighbours
from metabench.clustering.bounds.certificate import POWERS, BoxSearch, Certificate
from metabench.clustering.bounds.multipliers import MultiplierSearch
from metabench.clustering.bounds.partition import fit_partition
from metabench.clustering.bounds.proof import MOST_FEATURES, Attempt, prove, turn
from metabench.data.dataset import Dataset

SMALL_GAP = 1e-5
TAPERS = (1.0, 1.5, 2.5)
"""The higher the taper, the more the splits keep to the leading axes."""


def _rounded(numbers: np.ndarray) -> list[float]:
    """Round the numbers to seven significant digits."""
    return [float(f"{number:.7g}") for number in numbers]


def _just_under(bound: float) -> float:
    """Return a number just below the bound, or 0, that has few enough digits to be printed exactly."""
    return float(f"{max(bound, 0) * (1 - 1e-7):.8g}")


def _neighbour_multipliers(points: np.ndarray, power: int, k: int) -> np.ndarray:
    """Return multipliers for the bound from nearest neighbours.

    Each cluster is charged a price, chosen so that the sizes which the points then prefer add up to k
    clusters.
    """
    multipliers, price = np.empty(len(points)), None
    for rows in neighbours.blocks(points, k):
        floors = neighbours.floors(points[rows], power)
        sizes = np.arange(1, len(floors) + 1)
        if price is None:
            high = max(floors.max(), 1e-140) * len(floors) ** 2
            low = high * 1e-40
            for _ in range(16):
                price = math.sqrt(low) * math.sqrt(high)
                clusters = (1 / sizes[(floors + price / sizes).argmin(axis=1)]).sum()
                low, high = (price, high) if clusters > k * (1 + 1e-9) else (low, price)
            price = high
        multipliers[rows] = (floors + price / sizes).min(axis=1)
    return np.maximum(multipliers, 0)


def first_certificate(data: Dataset, objective: str, k: int, labels: np.ndarray) -> Certificate:
    """Return a certificate of the weak bound from nearest neighbours, with `labels` as its solution."""
    power = POWERS[objective]
    best = fit_partition(data.points, labels, power)[0]
    multipliers, bound = [0.0] * len(labels), 0.0
    if best > 0:
        multipliers = _rounded(_neighbour_multipliers(data.points, power, k))
        bound = neighbours.neighbour_bound(data.points, power, k, np.array(multipliers))
    return Certificate(
        objective=objective,
        k=k,
        checksum=data.checksum,
        lower_bound=_just_under(bound),
        best_found=best,
        labels=labels.tolist(),
        multipliers=multipliers,
    )


def principal_axes(points: np.ndarray) -> np.ndarray:
    """Return the principal axes of the points as rows, largest variance first, rounded to nine decimals."""
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1].T[::-1].round(9) + 0.0


class _Rung(NamedTuple):
    """The number of boxes that one proof needed.

    `slack` is the distance of its bound below the estimate, as a fraction of the best value.
    """

    slack: float
    boxes: int


def _next_slack(last: _Rung, other: _Rung | None, affordable: float) -> float:
    """Return the slack for the next proof, aiming at four times as many boxes as the last one needed.

    If no further proof would fit after that, it aims at all the `affordable` boxes. The number of boxes is
    assumed to grow as a power of 1 / slack, whose exponent is estimated from two proofs.
    """
    if other is None or max(last.boxes, other.boxes) < 300 or other.slack == last.slack:
        return last.slack / 1.5
    steepness = max(math.log(last.boxes / other.boxes) / math.log(other.slack / last.slack), 0.1)
    growth = affordable / last.boxes
    if growth > 12:
        growth = 4
    return last.slack / min(max(growth, 1) ** (1 / steepness), 5)


def tighten(
    data: Dataset, proven: Certificate, seconds_left: Callable[[], float], stop: Callable[[], bool]
) -> Iterator[Certificate]:
    """Yield ever better certificates than `proven`.

    It ends when the optimality gap is small, or when no better certificate fits in the time left.
    """
    if proven.gap <= SMALL_GAP or data.points.shape[1] > MOST_FEATURES or stop():
        return
    power, k, best = POWERS[proven.objective], proven.k, proven.best_found
    axes = principal_axes(data.points)
    turned = turn(data.points, axes)
    centres = fit_partition(turned.points, np.array(proven.labels), power)[1]
    search = MultiplierSearch(turned, power, k, centres, best)

    def attempt(taper: float, most_boxes: float) -> Attempt:
        return prove(turned, power, k, np.array(multipliers), bound, taper, int(most_boxes), stop)

    slack, taper, tuned, most_boxes = 0.8 * proven.gap, TAPERS[1], False, math.inf
    last: _Rung | None = None
    other: _Rung | None = None
    while not stop():
        while min(search.gap, search.smoothing) > slack / 10 and not stop():
            search.step()
        multipliers, bound = _rounded(search.multipliers), _just_under(search.estimate - slack * best)
        if bound <= proven.lower_bound and slack > max(SMALL_GAP / 2, search.gap / 50):
            slack /= 1.5
            continue
        start = time.thread_time()
        outcome = attempt(taper, min(most_boxes, 2**62))
        seconds = time.thread_time() - start
        if outcome.witness is not None:
            before = search.estimate
            search.offer(outcome.witness)
            if search.estimate > before - slack * best / 2:  # rounding is the limit
                return
            continue
        if outcome.proven:
            if not tuned and seconds > seconds_left() / 100:
                tuned = True
                for rival in set(TAPERS) - {taper}:
                    if (trial := attempt(rival, outcome.boxes)).proven:
                        taper, seconds, outcome = rival, seconds * trial.boxes / outcome.boxes, trial
            if bound > proven.lower_bound:
                steps = BoxSearch(boxes=outcome.boxes, taper=taper, axes=axes.tolist())
                changes = {"lower_bound": bound, "multipliers": multipliers, "search": steps}
                yield (proven := proven.model_copy(update=changes))
            if proven.gap <= SMALL_GAP or slack <= max(SMALL_GAP / 2, search.gap / 50):
                return
            last, other = _Rung(slack, outcome.boxes), last
        elif last is None or not outcome.boxes:
            return
        else:
            other = _Rung(slack, 4 * outcome.boxes)
        affordable = 0.7 * seconds_left() * outcome.boxes / max(seconds, 1e-6)
        slack = _next_slack(last, other, affordable)
        if slack > 0.99 * last.slack:
            return
        slack, most_boxes = max(slack, SMALL_GAP / 2), 40 * last.boxes + 20_000


@cache
def compile_kernels() -> None:
    """Run each kernel once, so that compiling it is not charged to a time limit."""
    turned = turn(np.arange(4.0)[:, None], np.eye(1))
    search = MultiplierSearch(turned, 2, 2, turned.points[1:3], 2.0)
    search.step()
    prove(turned, 2, 2, search.multipliers, 0.0, 1.0, 1, lambda: False)
