"""The optimisers of other libraries, as LIBRARY:NAME. One is screened before any run."""

from functools import cache
from pathlib import Path
from typing import Any

from metabench.algorithms.adapters.libraries import LIBRARIES, adapt, misnamed
from metabench.core.errors import InputError
from metabench.experiment.sources.code import Code
from metabench.problem import Search


def _code(library: str, optimiser: str) -> Code:
    label = f"{library}:{optimiser}"
    return Code("library", optimiser, label, digest=label.lower(), library=library)


def find(name: Any, base: Path) -> Code | None:
    library, _, optimiser = name.partition(":")
    return _code(library.lower(), optimiser) if library.lower() in LIBRARIES else None


@cache
def refusal(library: str, optimiser: str) -> str | None:
    """Why it may not be run, if so. It is tried with its default parameters."""
    from metabench.experiment import screen  # which loads its code from here

    code = _code(library, optimiser)
    if reason := misnamed(library, optimiser):
        return f"{code.label} is not what its name says: {reason}"
    try:
        reason = next((text for status, text in screen.findings(code) if status == "FAIL"), None)
    except Exception as error:
        reason = f"It raised {type(error).__name__}: {error}"
    return (
        reason and f"{code.label} failed the trial that a library's optimiser gets before any run. {reason}"
    )


def load(code: Code) -> Search:
    search: Any = adapt(str(code.library), code.name)
    accepts = search.validate

    def validate(population: int, params: dict[str, Any]) -> None:
        accepts(population, params)
        if reason := refusal(str(code.library), code.name):
            raise InputError(reason)

    search.validate = validate
    return search
