"""A function that is given in a config from Python."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError
from metabench.experiment.sources import user_modules
from metabench.experiment.sources.code import Code
from metabench.experiment.sources.pickling import fingerprint, pickled


def find(function: Any, base: Path) -> Code | None:
    """Pickle a function for the workers, or return None if the config gave a name."""
    if not callable(function):
        return None
    try:
        content, digest = pickled(function), fingerprint(function)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{function!r} cannot be pickled for a worker process ({error}). Put it in a file, and name "
            "it as FILE.py:FUNCTION."
        ) from None
    name, folders = getattr(function, "__name__", "search"), tuple(user_modules.search_path())
    return Code("python_function", name, name, digest, folders=folders, pickled=content)


def load(code: Code) -> Callable[..., Any]:
    """Unpickle a fresh copy of the function."""
    user_modules.serve({}, code.folders)  # for what it imports only as it runs
    return pickle.loads(code.pickled)
