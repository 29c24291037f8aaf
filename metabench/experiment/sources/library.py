"""The optimisers of other libraries, as LIBRARY:NAME."""

from pathlib import Path
from typing import Any

from metabench.algorithms.adapters.libraries import LIBRARIES, adapt
from metabench.experiment.sources.code import Code
from metabench.problem import Search


def find(name: Any, base: Path) -> Code | None:
    library, _, optimiser = name.partition(":")
    if library.lower() not in LIBRARIES:
        return None
    label = f"{library.lower()}:{optimiser}"
    return Code("library", optimiser, label, digest=label.lower(), library=library.lower())


def load(code: Code) -> Search:
    return adapt(str(code.library), code.name)
