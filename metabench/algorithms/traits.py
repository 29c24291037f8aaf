"""Declare what an algorithm requires of an experiment, so that a mismatch is found in the config."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from annotated_types import Ge, Gt, Le

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Count = Annotated[int, Ge(0)]

Function = TypeVar("Function", bound=Callable[..., Any])


class Traits(NamedTuple):
    """The requirements of an algorithm, as declared with `suits`."""

    k: Literal["fixed", "auto"] | None = None
    objectives: tuple[str, ...] | None = None
    min_population: int = 1
    max_dimension: int | None = None
    population: Callable[[int], int] | None = None


def suits(
    *,
    k: Literal["fixed", "auto"] | None = None,
    objectives: tuple[str, ...] | None = None,
    min_population: int = 1,
    max_dimension: int | None = None,
    population: Callable[[int], int] | None = None,
) -> Callable[[Function], Function]:
    """Declare that an algorithm works only with this encoding, these objectives or within these sizes.

    `population` computes the algorithm's own population size from the dimension. That size is used unless the
    algorithm's entry in the config sets one.
    """

    def declare(search: Function) -> Function:
        search.traits = Traits(k, objectives, min_population, max_dimension, population)  # type: ignore[attr-defined]
        return search

    return declare


def traits_of(search: Callable[..., Any]) -> Traits:
    """Return the requirements that an algorithm declares, or the defaults if it declares none."""
    return getattr(search, "traits", Traits())


def owns_loop(search: Callable[..., Any]) -> bool:
    """Return whether an algorithm runs its own loop and never yields.

    Such an algorithm has no iterations to count, so it needs a budget in evaluations.
    """
    return not inspect.isgeneratorfunction(inspect.unwrap(search))
