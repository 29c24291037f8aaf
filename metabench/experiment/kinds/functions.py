"""A config's `functions`: benchmark suites, and users' own functions with their bounds."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from metabench.core.errors import InputError
from metabench.experiment import sources
from metabench.experiment.entries import Entry, Label, Number, Params, Whole, as_list, one_of
from metabench.experiment.kinds.base import Kind, PlannedTask, Target
from metabench.experiment.kinds.user_code import own_definition, trying, users_function
from metabench.functions.suites import SUITES, suite_tasks
from metabench.functions.task import OBJECTIVE, FunctionTask, bind_users
from metabench.records.tasks import aspects
from metabench.tables.yamlfile import Place


class FunctionEntry(Entry):
    """A benchmark suite, or a user's own function with its bounds."""

    suite: Annotated[str, one_of("suite", SUITES)] | None = None
    dimension: Annotated[list[Annotated[Whole, Field(ge=1, le=100_000)]], BeforeValidator(as_list)] = []
    only: Annotated[list[Whole], BeforeValidator(as_list)] = []
    name: Any = None
    """FILE.py:FUNCTION or, from Python, the function itself."""
    label: Label | None = None
    group: Label | None = None
    lower: Annotated[list[Number], BeforeValidator(as_list)] = []
    upper: Annotated[list[Number], BeforeValidator(as_list)] = []
    optimum: Number | None = None
    params: Params = {}

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        if isinstance(value, Mapping | cls):
            return value
        return {"name" if callable(value) or ".py" in str(value).lower() else "suite": value}

    @model_validator(mode="after")
    def _suite_or_own(self) -> Self:
        """Check that the entry is either a suite or a user's function, and has only keys that apply."""
        if (self.suite is None) == (self.name is None):
            raise ValueError("give exactly one of suite and name (your own function, as FILE.py:FUNCTION).")
        own_keys = self.model_dump(exclude={"suite", "dimension", "only"}, exclude_defaults=True)
        if self.suite and own_keys:
            raise ValueError(
                f"{next(iter(own_keys))} is for your own functions, not for a benchmark suite. Remove it "
                "from this entry."
            )
        if self.name and self.only:
            raise ValueError(
                "`only` is for a suite, where it chooses functions by number. Remove it from your own "
                "function."
            )
        if self.name and not (self.lower and self.upper):
            raise ValueError("give the bounds, such as `lower: [0, 0]` and `upper: [1, 5]`.")
        return self


def bounds_of(entry: FunctionEntry, dimension: int) -> np.ndarray:
    """Return the lower and the upper bounds of a user's function, as two rows."""
    if not {len(entry.lower), len(entry.upper)} <= {1, dimension}:
        raise InputError(
            f"lower has {len(entry.lower)} numbers and upper has {len(entry.upper)}. "
            f"Each needs {dimension}, or one for all dimensions."
        )
    bounds = np.array([np.broadcast_to(bound, dimension) for bound in (entry.lower, entry.upper)], float)
    if (wrong := np.flatnonzero(bounds[0] > bounds[1])).size:
        raise InputError(f"lower is above upper in dimension {wrong[0] + 1}. Correct the bounds.")
    return bounds


def box_definition(bounds: np.ndarray, optimum: float | None) -> dict[str, str]:
    """Return the aspects of a user's function that the config gives beside its code."""
    return aspects({"bounds": bounds.tolist(), "optimum": optimum})


def _target(entry: FunctionEntry, place: Place, task: FunctionTask, planned: PlannedTask) -> Target:
    aliases = tuple(str(name) for name in (entry.name, task.suite, task.group) if name)
    return Target(task.name, entry, place, (OBJECTIVE,), aliases, planned=(planned,))


class Functions(Kind):
    """Functions to minimise inside bounds."""

    key, entry = "functions", FunctionEntry

    def targets(self, entry: Any, place: Place) -> list[Target]:
        """Return a target for each function and dimension that an entry names."""
        if not entry.suite:
            return self._own_targets(entry, place)
        with self.file.at(*place):
            tasks = suite_tasks(entry.suite, entry.dimension, entry.only)
        targets = []
        for task in tasks:
            alone = entry.model_copy(update={"dimension": [task.suite_dimension], "only": [task.number]})
            targets.append(_target(alone, place, task, PlannedTask(task)))
        return targets

    def _own_targets(self, entry: FunctionEntry, place: Place) -> list[Target]:
        """Load a user's function, try it once in each of its dimensions, and return a target for each."""
        code, _, params, digest = users_function(entry, ("x",), self.file, place)
        bind, label = partial(bind_users, partial(sources.load, code), params), entry.label or code.label
        targets = []
        for dimension in dict.fromkeys(entry.dimension or [max(len(entry.lower), len(entry.upper))]):
            name = f"{label}_d{dimension}" if len(entry.dimension) > 1 else label
            with self.file.at(*place):
                bounds, rng = bounds_of(entry, dimension), np.random.default_rng(0)
                with trying(f"the function {label}"):
                    (test_value,) = bind(rng)(rng.uniform(bounds[0], bounds[1], (1, dimension)))
            own = own_definition(code.digest, entry.params, test_value) | box_definition(
                bounds, entry.optimum
            )
            group = entry.group or "user"
            task = FunctionTask(
                name, group, bounds, bind, entry.optimum, code_digest=digest, own_definition=own
            )
            alone = entry.model_copy(update={"label": name, "dimension": [dimension]})
            targets.append(_target(alone, place, task, PlannedTask(task, code)))
        return targets

    def entries_for(self, targets: list[Target]) -> list[Any]:
        """Return entries for just these functions, with neighbours from one suite in one entry."""
        entries: list[FunctionEntry] = []
        for entry in (target.entry for target in targets):
            last = entries[-1] if entries else None
            if last and entry.suite and (last.suite, last.dimension) == (entry.suite, entry.dimension):
                entries[-1] = last.model_copy(update={"only": [*last.only, *entry.only]})
            else:
                entries.append(entry)
        return entries
