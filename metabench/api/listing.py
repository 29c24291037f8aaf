"""`metabench list`."""

import inspect

from rich.console import Console
from rich.table import Table

from metabench.algorithms.registry import ALGORITHMS
from metabench.algorithms.traits import traits_of
from metabench.clustering.objectives import OBJECTIVES
from metabench.data.catalogue import CATALOGUE
from metabench.experiment.config import bundled_configs, read_config
from metabench.experiment.params import defaults
from metabench.problem import Search


def _about(search: Search) -> str:
    params = ", ".join(
        f"{name}={str(value).lower().removesuffix('.0')}" for name, value in defaults(search).items()
    )
    return f"{inspect.getdoc(search)}\n{params}".strip()


def _config(name: str) -> list[str]:
    config = read_config(bundled_configs()[name])[0]
    sizes = f"{len(config.datasets)} datasets x {len(config.algorithms)} algorithms x {config.runs} runs"
    return [name, ", ".join(config.objective), sizes]


def show() -> None:
    console = Console(markup=False, highlight=False)
    sections = {
        ("Algorithm", "k", "What it is, and its parameters"): [
            *([name, traits_of(search).k or "any", _about(search)] for name, search in ALGORITHMS.items()),
            ["FILE.py:FUNC", "", "Your own."],
            ["clypto:NAME", "any", "One of mealpy's optimisers, with the extra `clypto`."],
        ],
        ("Dataset", "Group", "Rows", "Features", "Classes", "Origin"): [
            [name, e.group, e.rows, e.features, e.classes, e.origin + " stand-in" * e.stand_in]
            for name, e in CATALOGUE.items()
        ],
        ("Objective", "What is minimised"): list(map(list, OBJECTIVES.items())),
        ("Config", "Objectives", "Size"): [_config(name) for name in bundled_configs()],
    }
    for heads, rows in sections.items():
        table = Table(*heads, box=None, pad_edge=False)
        table.columns[0].no_wrap = True
        for row in rows:  # type: ignore[attr-defined]
            table.add_row(*map(str, row))
        console.print(table, "")
