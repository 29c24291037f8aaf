"""Exact CS beside compiled all-pairs, on candidates that real HFAPSO runs evaluated."""

import numba
import numpy as np
from common import seconds, show

from metabench.algorithms import hfapso
from metabench.clustering.cost import Cost
from metabench.clustering.kernels.encoding import decode
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.problem import Budget, solve


@numba.njit(fastmath=True)
def all_pairs(points: np.ndarray, labels: np.ndarray, k: int) -> float:
    """Every pair within each cluster once, vectorised, with the labels already known."""
    within, means = 0.0, np.empty((k, points.shape[1]))
    for c in range(k):
        columns = np.ascontiguousarray(points[labels == c].T)
        n = columns.shape[1]
        farthest, distance = np.zeros(n), np.empty(n)
        bits, own = distance.view(np.int64), farthest.view(np.int64)  # same order, and max vectorises
        for q in range(n):
            distance[:q] = 0.0
            for f in range(len(columns)):
                place = columns[f, q]
                for p in range(q):
                    distance[p] += (columns[f, p] - place) ** 2
            top = 0
            for p in range(q):
                own[p] = max(own[p], bits[p])
                top = max(top, bits[p])
            own[q] = top
        within += np.sqrt(farthest).mean()
        means[c] = columns.sum(axis=1) / n
    between = 0.0
    for a in range(k):
        between += min([np.sqrt(((means[a] - means[b]) ** 2).sum()) for b in range(k) if b != a])
    return within / between


def candidates(space: Space) -> np.ndarray:
    """300 of all the rows of three whole runs, evenly spread."""
    seen = []

    class Recording(Cost):
        def __call__(self, genes: np.ndarray) -> np.ndarray:
            seen.append(genes.copy())
            return super().__call__(genes)

    for seed in range(3):
        problem = ClusteringProblem(
            Recording(space, "cs_yarpiz"), 10, Budget(population=25, iterations=200), automatic=True
        )
        solve(hfapso.search, problem, np.random.default_rng(seed))
    genes = np.concatenate(seen)
    return genes[np.linspace(0, len(genes) - 1, 300).astype(int)]


def measure(spec: DatasetSpec) -> list[object]:
    space = Space(load(spec).points)
    objective, points, genes = Cost(space, "cs"), np.array(space.points), candidates(space)
    genes = genes[np.isfinite(objective(genes))]
    labels = [np.unique(space.labels(decode(g, 10, points.shape[1])), return_inverse=True)[1] for g in genes]

    def slowly() -> list[float]:
        return [all_pairs(points, row, row.max() + 1) for row in labels]

    np.testing.assert_allclose(objective(genes), slowly(), rtol=1e-12)
    # In turns, so that a shared machine's drift falls on both. A new Cost remembers no earlier clusters.
    turns = [(seconds(lambda: Cost(space, "cs")(genes)), seconds(slowly)) for _ in range(5)]
    fast, slow = np.min(turns, axis=0)
    return [spec.name, fast / len(genes) * 1e6, slow / len(genes) * 1e6, slow / fast]


if __name__ == "__main__":
    specs = [DatasetSpec(name="d31", label_as_feature=True), DatasetSpec(name="yeast")]
    show(
        "CS: CPU microseconds an evaluation",
        ["Dataset", "metabench", "All pairs", "Ratio"],
        map(measure, specs),
    )
