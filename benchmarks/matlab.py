"""What our pipe adds to one evaluation of MATLAB code, beside a cost function written in Octave."""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from common import show

from metabench.algorithms.adapters import matlab_code, octave, octave_process
from metabench.problem import Budget, Problem, solve

EVALUATIONS = 20_000
CODE = """function A(N, MaxFEs, lb, ub, dim, fobj)
fobj(lb); own = @(x) sum(x .^ 2);
for e = 2:MaxFEs, {}(lb); end
"""


def microseconds(cost: str, dimension: int) -> tuple[float, float]:
    """For one evaluation: the CPU time of both processes, and the time on the clock. The best of three."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "A.m").write_text(CODE.format(cost))
        search = octave.adapt(matlab_code.read(Path(folder) / "A.m"))
    child, times = psutil.Process(octave_process.running().process.pid), []

    def now() -> np.ndarray:
        return np.array([time.process_time() + sum(child.cpu_times()[:2]), time.perf_counter()])

    for _ in range(3):
        bounds, budget = np.repeat([[-1.0], [1.0]], dimension, axis=1), Budget(30, evaluations=EVALUATIONS)
        problem, start = Problem(lambda rows: np.square(rows).sum(axis=1), bounds, budget), now()
        solve(search, problem, np.random.default_rng(0))
        times.append(now() - start)
    cpu, clock = np.min(times, axis=0) / EVALUATIONS * 1e6
    return cpu, clock


if __name__ == "__main__":
    rows = [(size, *microseconds("fobj", size), microseconds("own", size)[0]) for size in (10, 100, 1000)]
    heads = ["Dimension", "Our fobj, CPU", "Our fobj, clock", "In Octave, CPU"]
    show("Microseconds for one evaluation of the sphere from MATLAB code", heads, rows)
