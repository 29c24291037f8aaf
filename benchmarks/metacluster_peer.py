"""MFO in MetaCluster, run by speed.py in MetaCluster's own environment. Prints microseconds an evaluation."""

import sys
from typing import Any

import numpy as np
from common import seconds
from metacluster import Data, MhaKCentersClustering
from metacluster.utils import mealpy_util


def main(path: str, k: int) -> None:
    points, calls = np.load(path), 0
    problem = mealpy_util.KCentersClusteringProblem
    score = problem.obj_func

    def counted(self: Any, solution: np.ndarray) -> Any:
        nonlocal calls
        calls += 1
        return score(self, solution)

    problem.obj_func = counted
    model = MhaKCentersClustering("OriginalMFO", {"epoch": 20, "pop_size": 50}, seed=1)
    data = Data(points, np.arange(len(points)) % k)  # it takes k from the number of labels
    print(seconds(lambda: model.fit(data, obj="SSEI", verbose=False)) / calls * 1e6)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
