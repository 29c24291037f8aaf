"""What the benchmarks share. Each compares with a peer in the same run, on one core, in CPU time."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np


def seconds(action: Callable[[], Any]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.log(list(values)).mean()))


def show(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, ready for docs/performance.md."""
    print(f"\n{title}\n")
    for row in (heads, ["---"] * len(heads), *rows):
        cells = [(f"{c:,.0f}" if c >= 100 else f"{c:.3g}") if isinstance(c, float) else str(c) for c in row]
        print("|", " | ".join(cells), "|", flush=True)
