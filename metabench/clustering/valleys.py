"""Find valleys, where the density of the points drops between two components of a mixture.

A mixture needs several components for one skewed, square or curved cluster, but there is no valley between
those components.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from metabench.clustering.mixture import Mixture

_PLACES = np.linspace(-0.25, 1.25, 25)
_BANDWIDTH = 0.11
"""Both constants are in units of the distance from one mean to the other."""


class Valley(NamedTuple):
    """The clearest dip in the density between the components `a` and `b` of a mixture."""

    a: int
    b: int
    floor: float
    """The density in the valley as a fraction of the lower side's: 0 if it is empty, 1 if there is no dip."""
    certainty: float
    """The depth of the valley in standard errors."""
    slender: bool
    """Whether both components are thin and point at each other, as the links of a chain do."""


def find_valleys(points: np.ndarray, mixture: Mixture) -> list[Valley]:
    """Return, for each pair of components, the clearest dip in density along Fisher's discriminant."""
    members = {int(c): points[mixture.labels == c] for c in np.unique(mixture.labels)}
    spreads = points.std(axis=0)
    standard = mixture.covariances / np.outer(spreads, spreads)
    thinnest = np.linalg.eigvalsh(standard)[:, 0]
    valleys = []
    for a, b in combinations(members, 2):
        step = mixture.means[b] - mixture.means[a]
        direction = np.linalg.solve(mixture.covariances[a] + mixture.covariances[b], step)
        along = (np.vstack([members[a], members[b]]) - mixture.means[a]) @ direction
        along /= step @ direction + 1e-12
        # The factor makes the variance of these smooth counts equal their mean, as that of plain counts does.
        counts = np.sqrt(2) * np.exp(-0.5 * ((along[:, None] - _PLACES) / _BANDWIDTH) ** 2).sum(axis=0) + 1e-9
        sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        depths = (sides - counts) / np.sqrt(sides + counts)
        at = depths.argmax()
        heading = step / spreads / (np.linalg.norm(step / spreads) + 1e-12)
        slender = all(heading @ standard[c] @ heading > 3 * thinnest[c] for c in (a, b))
        valleys.append(Valley(a, b, counts[at] / sides[at], depths[at], slender))
    return valleys


def join(mixture: Mixture, shallow: Iterable[Valley]) -> np.ndarray:
    """Return each point's group, after joining the components on both sides of each `shallow` valley.

    The densest are joined first, and a component far less dense than both groups joins only one of them. So a
    wide scatter of noise does not bridge the clusters within it.
    """
    log_density = mixture.peaks
    group = np.arange(len(log_density))  # each component's group, named by its densest component
    bridges = [(min(log_density[v.a], log_density[v.b]), v.floor, v.a, v.b) for v in shallow]
    for lower_peak, _, a, b in sorted(bridges, reverse=True):
        sparser, denser = sorted(group[[a, b]], key=log_density.__getitem__)
        if lower_peak > log_density[sparser] - np.log(3):  # it is at least a third as dense
            group[group == sparser] = denser
    return group[mixture.labels]
