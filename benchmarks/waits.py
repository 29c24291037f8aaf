"""Whole commands beside version 0.1.0, in wall time, with compiled code cached.

Give that version's `metabench`, and optionally the names of the jobs to time.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import show

SMALL = "runs: 20\nevaluations: 3000\nalgorithms: [mfo]\ndatasets: [iris]\n"
REPEATS = 5


def wall(program: str, home: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([program, *arguments], cwd=home, check=True, capture_output=True)
    return time.perf_counter() - start


def afresh(program: str, home: Path, *arguments: str) -> float:
    shutil.rmtree(home / "out", ignore_errors=True)
    return wall(program, home, *arguments, "--out", "out")


def small(program: str, home: Path) -> float:
    (home / "small.yaml").write_text(SMALL)
    return afresh(program, home, "run", "small.yaml", "--no-report")


def demo(program: str, home: Path) -> float:
    return afresh(program, home, "run", "demo")


def reproduce(program: str, home: Path) -> float:
    for paper in ("mfo", "firefly", "autotlbo"):  # compile
        afresh(program, home, "run", f"{paper}_paper", "--runs", "1", "--datasets", "wine", "--no-report")
    return wall(program, home, "reproduce")


def report(program: str, home: Path) -> float:
    """Into an empty folder, so that every figure is drawn."""
    if not (home / "results/mfo_paper").exists():
        wall(program, home, "run", "mfo_paper", "--no-report")
    return afresh(program, home, "report", "results/mfo_paper")


JOBS = {
    "small": ("20 runs of 3,000 evaluations, no report", small, REPEATS),
    "demo": ("`metabench run demo`", demo, 3),
    "reproduce": ("`metabench reproduce`", reproduce, 1),
    "report": ("`metabench report` on the MFO paper", report, 3),
}


def main() -> None:
    programs = [str(Path(sys.argv[1]).absolute()), str(Path(sys.executable).with_name("metabench"))]
    rows = []
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        for title, job, repeats in (JOBS[name] for name in sys.argv[2:] or JOBS):
            # The two take turns, and each keeps its best time, which also leaves out any compiling.
            rounds = [
                [job(*side) for side in zip(programs, (Path(old), Path(new)), strict=True)]
                for _ in range(repeats)
            ]
            before, now = map(min, zip(*rounds, strict=True))
            rows.append([title, before, now, now / before])
    show("Whole commands, wall seconds", ["Command", "0.1.0", "Now", "Ratio"], rows)


if __name__ == "__main__":
    main()
