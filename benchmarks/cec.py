"""Time per evaluation on a CEC function, beside clypto's. Both call the same function of minionpy."""

import clypto
import minionpy
import numpy as np
from common import seconds, show

from metabench.algorithms.registry import ALGORITHMS
from metabench.experiment.execute import execute
from metabench.functions.suites import suite_tasks
from metabench.problem import Budget

SIZE, DIMENSION, REPEATS = 50, 10, 5
NUMBERS = (1, 4, 6)
PEERS = {"mfo": clypto.MFO.OriginalMFO, "de": clypto.DE.OriginalDE}


def ours(name: str, number: int, iterations: int = 1000) -> float:
    (task,) = suite_tasks("cec2022", [DIMENSION], [number])
    row = execute(task, ALGORITHMS[name], 1, Budget(SIZE, iterations=iterations)).row
    return row["seconds"] / row["evaluations"]


def theirs(name: str, number: int, iterations: int = 100) -> float:
    function, calls = minionpy.CEC2022Functions(number, DIMENSION), []

    def cost(x: np.ndarray) -> float:
        calls.append(None)
        return function([x.tolist()])[0]

    box = clypto.FloatVar(lb=[-100] * DIMENSION, ub=[100] * DIMENSION)
    problem = {"obj_func": cost, "bounds": box, "minmax": "min", "log_to": None}
    return seconds(lambda: PEERS[name](epoch=iterations, pop_size=SIZE).solve(problem, seed=1)) / len(calls)


def main() -> None:
    rows = []
    for name in PEERS:
        for number in NUMBERS:
            ours(name, number, 2)  # compile
            own, peer = 1e6 * np.min(
                [(ours(name, number), theirs(name, number)) for _ in range(REPEATS)], axis=0
            )
            rows.append([name, f"f{number}", own, peer, peer / own])
    title = f"CEC 2022 in {DIMENSION} dimensions, population {SIZE}: CPU microseconds an evaluation"
    show(title, ["Algorithm", "Function", "metabench", "clypto", "Ratio"], rows)


if __name__ == "__main__":
    main()
