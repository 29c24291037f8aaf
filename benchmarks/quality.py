"""`memetic` beside KMeans with restarts and breathing k-means: the SSE of each in equal CPU time."""

import itertools
import time
from collections.abc import Callable, Iterator

import numpy as np
from bkmeans import BKMeans
from common import show
from sklearn.cluster import KMeans

from metabench.algorithms import memetic
from metabench.clustering.cost import Cost
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.problem import Budget, solve

DATASETS = {"d31": 31, "a3": 50, "yeast": 10, "leaves_shape": 100}
SECONDS, REPEATS = 1.0, 5


def ours(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    deadline = time.process_time() + SECONDS

    def until_deadline(problem: ClusteringProblem, rng: np.random.Generator) -> Iterator[None]:
        return itertools.takewhile(lambda _: time.process_time() < deadline, memetic.search(problem, rng))

    problem = ClusteringProblem(Cost(Space(points), "sse"), k, Budget(evaluations=10**9))
    return problem.centres(solve(until_deadline, problem, np.random.default_rng(seed)))


def restarted(make: Callable[[int, int], KMeans]) -> Callable[[np.ndarray, int, int], np.ndarray]:
    """The best of as many fits as begin in time. The last one may finish late, which favours the peer."""

    def fit(points: np.ndarray, k: int, seed: int) -> np.ndarray:
        deadline, models = time.process_time() + SECONDS, []
        while time.process_time() < deadline:
            models.append(make(k, seed * 100_000 + len(models)).fit(points))
        return min(models, key=lambda model: model.inertia_).cluster_centers_

    return fit


SETUPS = {
    "memetic": ours,
    "KMeans, restarted": restarted(lambda k, seed: KMeans(k, n_init=1, random_state=seed)),
    "bkmeans, restarted": restarted(lambda k, seed: BKMeans(n_clusters=k, random_state=seed)),
}


def measure(name: str) -> list[object]:
    points, k = load(DatasetSpec(name=name)).points, DATASETS[name]
    sse = Cost(Space(points), "sse")
    warm_up = ClusteringProblem(sse, k, Budget(evaluations=300))  # to compile
    solve(memetic.search, warm_up, np.random.default_rng(0))
    own, *peers = (
        np.median(sse(np.array([setup(points, k, seed) for seed in range(REPEATS)], order="C")))
        for setup in SETUPS.values()
    )
    return [name, k, f"{own:.8g}", *(f"{peer / own - 1:+.4%}" for peer in peers)]


if __name__ == "__main__":
    title = f"Median SSE of {REPEATS} tries of {SECONDS:g} CPU seconds; peers relative to memetic"
    show(title, ["Dataset", "k", *SETUPS], map(measure, DATASETS))
