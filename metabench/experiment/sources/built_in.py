"""The built-in algorithms as a source of code."""

from pathlib import Path
from typing import Any

from metabench.algorithms.registry import ALGORITHMS
from metabench.experiment.sources.code import Code
from metabench.problem import Search


def find(name: Any, base: Path) -> Code | None:
    """Return the code of a built-in algorithm, or None if there is none of that name."""
    name = name.lower()
    return Code("built_in", name, name, digest=name) if name in ALGORITHMS else None


def load(code: Code) -> Search:
    """Return the built-in algorithm."""
    return ALGORITHMS[code.name]
