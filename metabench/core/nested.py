"""Changing the texts in nested settings, such as a config."""

from collections.abc import Callable
from typing import Any


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Return nested dictionaries and lists with `change` applied to each text in them, apart from keys."""
    if isinstance(value, dict):
        return {key: map_texts(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(change, item) for item in value]
    return change(value) if isinstance(value, str) else value
