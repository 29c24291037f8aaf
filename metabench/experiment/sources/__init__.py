"""Where code comes from. A source is a module with `find` and `load`, and with `layout` if it has files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from metabench.algorithms.registry import ALGORITHMS
from metabench.core.errors import InputError, unknown_algorithm
from metabench.experiment.sources import built_in, library, matlab, python_file, python_function, user_modules
from metabench.experiment.sources.code import Code

SOURCES: dict[str, Any] = {
    "python_function": python_function,
    "built_in": built_in,
    "library": library,
    "matlab": matlab,
    "python_file": python_file,
}
"""In the order in which they are asked for a name."""


def find(name: Any, base: Path = Path()) -> Code:
    """Return the code that a config names. Paths are relative to `base`."""
    name = name if callable(name) else str(name).strip()
    for source in SOURCES.values():
        if code := source.find(name, base):
            return code
    raise InputError(unknown_algorithm(name, ALGORITHMS))


def load(code: Code) -> Callable[..., Any]:
    """Return the function. A user's is loaded afresh, so that it holds nothing from an earlier run."""
    return SOURCES[code.source].load(code)


@contextmanager
def fresh(code: Code) -> Iterator[Callable[..., Any]]:
    """Provide the function for one run.

    What a user's code imports or changes in the block is undone after it.
    """
    with user_modules.isolated():
        yield load(code)
