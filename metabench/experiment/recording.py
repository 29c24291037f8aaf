"""A config's values as results record them: as plain JSON, and without absolute paths."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from metabench.core.files import without_paths

_MOST_LEVELS = 2  # above the config's folder; the names of higher ones would tell about the user's disk
_FREE_TEXT = ("label", "title", "group")


def project_folders(base: Path) -> list[Path]:
    """List the config's folder, and the folders just above it that may still belong to the project."""
    return [base, *(parent for parent in base.parents[:_MOST_LEVELS] if parent.name)]


def as_recorded(value: Any) -> Any:
    """Return a value as plain data, with functions by their names and absolute paths by their last names."""
    if isinstance(value, dict):
        return {str(key): item if key in _FREE_TEXT else as_recorded(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [as_recorded(item) for item in value]
    if isinstance(value, str | os.PathLike):
        return without_paths(os.fspath(value))
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    return value if isinstance(value, int | float | None) else repr(value)


def with_relative_paths(value: Any, base: Path, changed: set[str]) -> Any:
    """Record parameters with each absolute path written from `base`, or by its last name if it lies far away.

    The new spellings are added to `changed`.
    """
    if isinstance(value, dict):
        return {str(key): with_relative_paths(item, base, changed) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_relative_paths(item, base, changed) for item in value]
    if not isinstance(value, str | os.PathLike):
        return as_recorded(value)
    text = os.fspath(value)
    shown = without_paths(text)
    if shown in (text, ""):  # the separator "/" is no path
        return text
    path = Path(os.path.expanduser(text))
    if path.is_absolute() and any(map(path.resolve().is_relative_to, project_folders(base))):
        shown = Path(os.path.relpath(path.resolve(), base)).as_posix()
    changed.add(shown)
    return shown
