"""Time and memory of whole commands as the job grows, and what a second worker gains."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from common import show

from metabench.tables.yamlfile import to_yaml

USUAL = {"points": 3_000, "features": 10, "k": 10, "runs": 4, "iterations": 1_000}
JOBS: dict[str, dict[str, int]] = {
    "usual": {},
    "10 x points": {"points": 30_000},
    "10 x features": {"features": 100},
    "10 x clusters": {"k": 100},
    "10 x runs": {"runs": 40},
    "a million points": {"points": 1_000_000, "runs": 2, "iterations": 100},
}


def watch(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds of a command, and the peak megabytes of its parent and of its largest worker."""
    start, peaks = time.perf_counter(), [0.0, 0.0]
    command = [sys.executable, "-m", "metabench", *map(str, arguments)]
    parent = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while parent.poll() is None:
        try:
            for process in [parent, *parent.children()]:
                peaks[process != parent] = max(peaks[process != parent], process.memory_info().rss / 1e6)
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if parent.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peaks[0], peaks[1]


def grown(folder: Path, name: str, points: int, features: int, k: int, **budget: int) -> list[Any]:
    rng = np.random.default_rng(1)
    blobs = 3 * rng.normal(size=(k, features))[rng.integers(k, size=points)] + rng.normal(
        size=(points, features)
    )
    np.savetxt(folder / "blobs.csv", blobs, "%.6f", ",")
    config = {**budget, "k": k, "algorithms": ["mfo"], "datasets": [{"path": "blobs.csv"}]}
    (folder / "job.yaml").write_text(to_yaml(config))
    measured = watch("run", folder / "job.yaml", "--out", folder / name, "--jobs", 2, "--no-report")
    return [name, pd.read_csv(folder / name / "runs.csv")["seconds"].mean(), *measured]


def workers(folder: Path) -> None:
    """A shared machine's speed drifts, so the last column divides that out."""
    walls, rows = [], []
    for n in (1, 2):
        wall, *memory = watch(
            "run", "mfo_paper", "--runs", 5, "--jobs", n, "--no-report", "--out", folder / f"{n}"
        )
        cpu = float(pd.read_csv(folder / f"{n}/runs.csv")["seconds"].sum())
        walls.append((wall, wall / cpu))
        rows.append([n, wall, cpu, *memory, *np.divide(walls[0], walls[-1])])
    heads = ["Workers", "Wall s", "CPU s of runs", "Parent MB", "Worker MB", "Speed-up", "At equal CPU time"]
    show("mfo_paper --runs 5 --no-report", heads, rows)
    quick = {"--help": ["--help"], "stats on mfo_paper": ["stats", folder / "2"]}
    show(
        "Answers", ["Command", "Wall s"], [[n, min(watch(*a)[0] for _ in range(3))] for n, a in quick.items()]
    )


def growth(folder: Path) -> None:
    rows = [grown(folder, name, **USUAL | change) for name, change in JOBS.items()]
    for row in rows:
        row.insert(2, row[1] / rows[0][1])
    heads = ["Job", "CPU s a run", "Times the usual", "Wall s", "Parent MB", "Worker MB"]
    show(f"MFO on blobs, two workers; usual is {USUAL}", heads, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # Compile first.
        watch("run", "mfo_paper", "--runs", 1, "--datasets", "iris", "--no-report", "--out", scratch)
        for part in (workers, growth):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
