"""Operations on cluster centres that k-means, k-means++ and the memetic algorithm have in common."""

from collections.abc import Iterator

import numpy as np

from metabench.algorithms.clipping import keep_inside
from metabench.clustering.problem import ClusteringProblem
from metabench.core.compiled import kernel


def random_points(points: np.ndarray, rng: np.random.Generator, k: int) -> np.ndarray:
    """Return k different data points at random. They repeat only if fewer than k are distinct."""
    chosen: dict[tuple[float, ...], int] = {}
    for row in rng.permutation(len(points)):
        chosen.setdefault(tuple(points[row]), row)
        if len(chosen) == k:
            break
    return points[np.resize(list(chosen.values()), k)]


def draw(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Draw `count` indices with replacement, with probabilities proportional to their weights."""
    running = weights.cumsum()
    return running[:-1].searchsorted(rng.random(count) * running[-1], side="right")


def plus_plus(problem: ClusteringProblem, rng: np.random.Generator) -> np.ndarray:
    """Return centres chosen by k-means++ seeding, which takes k - 1 passes over the points.

    Each further centre is drawn with probability proportional to its squared distance from the nearest one.
    """
    rows, squared = [int(rng.integers(len(problem.points)))], np.full(len(problem.points), np.inf)
    while len(rows) < problem.slots:
        squared = np.minimum(squared, problem.assign(problem.points[rows[-1:]]).squared)
        rows.append(draw(rng, squared, 1)[0])
    return problem.points[rows]


def lloyd(problem: ClusteringProblem, centres: np.ndarray) -> Iterator[None]:
    """Run Lloyd's algorithm until no point changes its cluster, yielding after each pass.

    Under an objective other than the SSE, an intermediate step can score better than the final one. Reporting
    that step would no longer be k-means, so the steps are provisional until the last.
    """
    labels = problem.assign(centres).labels
    while True:
        yield
        centres = means(problem.points, labels, centres)[0]
        keep_inside(centres, problem.lower, problem.upper)  # a mean can leave the box by rounding
        before, labels = labels, problem.assign(centres, provisional=problem.objective != "sse").labels
        if np.array_equal(before, labels):
            return problem.settle()


@kernel
def means(points: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the size of each cluster. An empty cluster keeps its centre."""
    moved, sizes = np.zeros(centres.shape), np.zeros(len(centres))
    for p in range(len(points)):
        c = np.uint64(labels[p])
        sizes[c] += 1
        for f in range(points.shape[1]):
            moved[c, f] += points[p, f] - centres[c, f]
    for j in range(len(centres)):
        for f in range(points.shape[1]):
            moved[j, f] = centres[j, f] + moved[j, f] / max(sizes[j], 1)
    return moved, sizes


@kernel
def hartigan(
    points: np.ndarray,
    labels: np.ndarray,
    squared: np.ndarray,
    rivals: np.ndarray,
    rival_squared: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Move points to their second-nearest cluster where that lowers the SSE once both means are updated.

    `centres` holds the means of the clusters in `labels`, and is updated in place, as is `sizes`. `rivals`
    holds each point's second-nearest cluster. The last pass's distances select the points to try.
    """
    for p in range(len(points)):
        a, b = np.uint64(labels[p]), np.uint64(rivals[p])
        leave, join = sizes[a] * (sizes[b] + 1), sizes[b] * (sizes[a] - 1)
        if a == b or sizes[a] < 2 or join * rival_squared[p] >= leave * squared[p]:
            continue
        to_a = to_b = 0.0
        for f in range(points.shape[1]):
            to_a += (points[p, f] - centres[a, f]) ** 2
            to_b += (points[p, f] - centres[b, f]) ** 2
        if join * to_b < leave * to_a:
            sizes[a] -= 1
            sizes[b] += 1
            for f in range(points.shape[1]):
                centres[a, f] -= (points[p, f] - centres[a, f]) / sizes[a]
                centres[b, f] += (points[p, f] - centres[b, f]) / sizes[b]


@kernel
def weiszfeld(points: np.ndarray, labels: np.ndarray, squared: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return the centres after one Weiszfeld step toward each cluster's geometric median.

    Points that lie on their centre hold it back, as in Vardi and Zhang, PNAS 97, 2000. The step is lengthened
    by a factor of 1.6: any factor under 2 still descends, and this one converges sooner.
    """
    pull, weight, held = np.zeros(centres.shape), np.zeros(len(centres)), np.zeros(len(centres))
    for p in range(len(points)):
        c = np.uint64(labels[p])
        if squared[p] > 0:
            share = 1 / np.sqrt(squared[p])
            weight[c] += share
            for f in range(points.shape[1]):
                pull[c, f] += share * (points[p, f] - centres[c, f])
        else:
            held[c] += 1
    for j in range(len(centres)):
        force = 0.0
        for f in range(points.shape[1]):
            force += pull[j, f] ** 2
        force = np.sqrt(force)
        step = 1.6 * (1 - held[j] / force) / weight[j] if force > held[j] else 0.0
        for f in range(points.shape[1]):
            pull[j, f] = centres[j, f] + step * pull[j, f]
    return pull
