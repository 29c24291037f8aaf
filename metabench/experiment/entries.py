"""The entries of a config's lists: algorithms, datasets, objectives and functions."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from metabench.clustering.objectives import OBJECTIVES
from metabench.core.errors import unknown
from metabench.data.spec import DatasetSpec
from metabench.functions.suites import SUITES
from metabench.tables.yamlfile import scalar


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}.")
    return scalar(value.strip()) if isinstance(value, str) else value


def parse_k(value: Any) -> int | str:
    value = _number(value)
    if isinstance(value, str):
        if value.lower() not in ("classes", "auto"):
            raise ValueError(unknown("k", value, ["classes", "auto", "a number"]))
        return value.lower()
    if not hasattr(value, "__float__") or not 1 <= value < 2**31 or value % 1:
        raise ValueError(f"k must be classes, auto or a whole number from 1, not {value}.")
    return int(value)


def listed(value: Any) -> Any:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def word(kind: str, valid: Any) -> BeforeValidator:
    def check(word: Any) -> str:
        if str(word).strip().lower() not in valid:
            raise ValueError(unknown(kind, word, valid))
        return str(word).strip().lower()

    return BeforeValidator(check)


Whole = Annotated[int, BeforeValidator(_number)]
Population = Annotated[Whole, Field(ge=1, le=100_000)]
K = Annotated[int | Literal["classes", "auto"], BeforeValidator(parse_k)]
KMax = Annotated[Whole, Field(ge=2)]
Label = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$")]
Free = BeforeValidator(lambda value: {} if value is None else value)
Number = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]
Params = Annotated[dict[str, Any], Free]
Choices = Annotated[dict[str, Annotated[list[Any], BeforeValidator(listed), Field(min_length=1)]], Free]


class DatasetEntry(DatasetSpec):
    k: K | None = None
    k_max: KMax | None = None


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | cls) else {"name": value}


class Tuned(BaseModel):
    """How `metabench tune` chose an algorithm's parameters."""

    model_config = ConfigDict(extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    train: list[str]
    """The training datasets and functions."""
    trials: int
    runs: int
    """The runs of each trial on each training set."""
    ranges: dict[str, list[Any]]
    chosen: dict[str, Any]
    path: str | None = None
    """The table of trials, from the config's folder."""
    digest: str = ""
    """Of that table, which a later `tune` may have replaced."""


class AlgorithmEntry(_Entry):
    name: Any
    """A built-in name, FILE.py:FUNCTION, FILE.m, LIBRARY:NAME or, from Python, the function itself."""
    label: Label | None = None
    title: Label | None = None
    population: Population | None = None
    population_per_feature: Population | None = None
    params: Params = {}
    sweep: Choices = {}
    tune: Choices = {}
    tuned: Tuned | None = None

    @model_validator(mode="after")
    def _one_population(self) -> Self:
        if self.population and self.population_per_feature:
            raise ValueError("give population or population_per_feature, not both.")
        return self


class ObjectiveEntry(_Entry):
    name: Any
    """A built-in name, FILE.py:FUNCTION or, from Python, the function itself."""
    label: Label | None = None
    params: Params = {}

    @field_validator("name")
    @classmethod
    def _known(cls, name: Any) -> Any:
        if callable(name) or ".py" in str(name).lower():
            return name
        if str(name).strip().lower() not in OBJECTIVES:
            raise ValueError(
                f"{unknown('objective', name, OBJECTIVES)} Your own is written FILE.py:FUNCTION."
            )
        return name.strip().lower()

    @property
    def built_in(self) -> bool:
        return isinstance(self.name, str) and self.name in OBJECTIVES

    @model_validator(mode="after")
    def _plain_if_built_in(self) -> Self:
        if self.built_in and (self.label or self.params):
            raise ValueError(f"label and params are for your own objectives, and {self.name} is built in.")
        return self


class FunctionEntry(_Entry):
    suite: Annotated[str, word("suite", SUITES)] | None = None
    dimension: Annotated[list[Annotated[Whole, Field(ge=1, le=100_000)]], BeforeValidator(listed)] = []
    only: Annotated[list[Whole], BeforeValidator(listed)] = []
    name: Any = None
    """FILE.py:FUNCTION or, from Python, the function itself."""
    label: Label | None = None
    group: Label | None = None
    lower: Annotated[list[Number], BeforeValidator(listed)] = []
    upper: Annotated[list[Number], BeforeValidator(listed)] = []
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
        if (self.suite is None) == (self.name is None):
            raise ValueError("give exactly one of suite and name (your own function, as FILE.py:FUNCTION).")
        own_keys = self.model_dump(exclude={"suite", "dimension", "only"}, exclude_defaults=True)
        if self.suite and own_keys:
            raise ValueError(f"{next(iter(own_keys))} is for your own functions, not for a suite.")
        if self.name and self.only:
            raise ValueError("only is for a suite.")
        if self.name and not (self.lower and self.upper):
            raise ValueError("give the bounds, such as `lower: [0, 0]` and `upper: [1, 5]`.")
        return self
