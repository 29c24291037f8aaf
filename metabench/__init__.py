"""An experiment runner for metaheuristic clustering. docs/python.md describes the names below."""

from importlib import import_module
from typing import Any

_HOMES = {
    "run": "metabench.api.run",
    "Experiment": "metabench.api.run",
    "compare": "metabench.analysis.compare",
    "MetaheuristicClustering": "metabench.estimator",
    "suits": "metabench.algorithms.traits",
    "InputError": "metabench.core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `metabench --help` loads nothing heavy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'metabench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
