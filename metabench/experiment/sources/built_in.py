"""Our own algorithms."""

from pathlib import Path
from typing import Any

from metabench.algorithms.registry import ALGORITHMS
from metabench.experiment.sources.code import Code
from metabench.problem import Search


def find(name: Any, base: Path) -> Code | None:
    name = name.lower()
    return Code("built_in", name, name, digest=name) if name in ALGORITHMS else None


def load(code: Code) -> Search:
    return ALGORITHMS[code.name]
