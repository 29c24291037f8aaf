"""Group items by a key."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Group = TypeVar("Group")


def grouped(items: Iterable[Item], by: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    """Group the items by the result of `by`, keeping the order in which they first appear."""
    groups: dict[Group, list[Item]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups
