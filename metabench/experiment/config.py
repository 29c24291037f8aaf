"""The settings that all configs share, and messages that say where in a config a mistake lies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from metabench.clustering.problem import Start
from metabench.core.errors import Advice, InputError, Mistakes, unknown
from metabench.core.names import folded
from metabench.experiment.entries import (
    AlgorithmEntry,
    K,
    KMax,
    Label,
    Number,
    ObjectiveEntry,
    Population,
    Whole,
    as_list,
    one_of,
)
from metabench.tables.yamlfile import Place

Item = TypeVar("Item")


def _flag_or_list(value: Any) -> Any:
    """Accept true, false, or the names of one or more algorithms."""
    if isinstance(value, bool):
        return value
    if not all(isinstance(name, str) for name in as_list(value)):
        raise ValueError(f"give true, false or a list of algorithms, not {value!r:.60}.")
    return as_list(value)


class Config(BaseModel):
    """A checked config. `config_reading` adds a list of entries for each kind of task."""

    model_config = ConfigDict(extra="forbid")

    name: Label | None = None
    paper: Annotated[str, BeforeValidator(str)] | None = None
    seed: Annotated[Whole, Field(ge=0)] = 1
    runs: Annotated[Whole, Field(ge=1, le=100_000)] = 20
    population: Population = 50
    iterations: Annotated[Whole, Field(ge=1, le=10**9)] | None = None
    evaluations: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    evaluations_per_dimension: Annotated[Whole, Field(ge=1, le=10**8)] | None = None
    time_limit: Annotated[Number, Field(gt=0, le=1e7)] | None = None
    objective: Annotated[list[ObjectiveEntry], BeforeValidator(as_list), Field(min_length=1)] = [
        ObjectiveEntry(name="distance_sum")
    ]
    k: K = "classes"
    k_max: KMax | None = None
    start: Annotated[Start, one_of("start", get_args(Start))] = "uniform"
    control: Label | None = None
    trace: Annotated[bool | list[Label], BeforeValidator(_flag_or_list)] = False
    algorithms: Annotated[list[AlgorithmEntry], BeforeValidator(as_list), Field(min_length=1)]

    def entries(self, kind: str) -> list[Any]:
        """Return the entries of one kind of task, such as `datasets`."""
        return getattr(self, kind)

    @field_validator("objective")
    @classmethod
    def _once_each(cls, entries: list[ObjectiveEntry]) -> list[ObjectiveEntry]:
        return [entry for n, entry in enumerate(entries) if entry not in entries[:n]]


@dataclass(frozen=True)
class ConfigFile:
    """The source of a config, for its relative paths and for the places of its mistakes."""

    title: str = "config"
    base: Path = Path()
    lines: dict[Place, int] = field(default_factory=dict)

    def error(self, place: Place, *why: str | Advice) -> InputError:
        """Return an error that names the file, the line and the entry at this place."""
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines), None)
        steps = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place]
        line = f", line {self.lines[known]}" if known else ""
        path = f" ({''.join(steps).lstrip('.')})" if steps else ""
        error = InputError(*why).at(f"{self.title}{line}{path}")
        error.line = self.lines[known] if known else 0
        return error

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Say where in the config the input errors of a block lie."""
        try:
            yield
        except InputError as error:
            Mistakes(self.error(place, *one.parts) for one in error.errors).refuse()


def _reason(error: Any, keys_at: Callable[[Place], Iterable[str]]) -> tuple[Place, str]:
    """Return the place of one of pydantic's errors, and its reason in our words."""
    place = error["loc"]
    match error["type"]:
        case "extra_forbidden":
            return place, unknown("key", place[-1], keys_at(place[:-1]))
        case "missing":
            return place[:-1], f"'{place[-1]}' is missing."
        case "value_error":
            return place, error["msg"].removeprefix("Value error, ")
        case "too_short":
            return place, "give at least one."
        case "literal_error":
            return place, unknown("value", error["input"], error["ctx"]["expected"].split("'")[1::2])
        case "less_than_equal":
            return place, f"{error['input']} is past the limit of {error['ctx']['le']:,}."
        case "int_parsing" | "int_from_float":
            return place, f"this should be a whole number, not {error['input']!r:.60}."
        case "float_parsing":
            return place, f"this should be a number, not {error['input']!r:.60}."
        case "model_type" | "dict_type":
            return place, f"expected `key: value` pairs, not {error['input']!r:.60}."
    return place, f"{error['msg'].replace('Input should', 'this should')}, not {error['input']!r:.60}."


def explain(
    error: ValidationError, keys_at: Callable[[Place], Iterable[str]] = lambda place: ()
) -> list[tuple[Place, str]]:
    """Return the place and the reason of each mistake. `keys_at` gives the valid keys at a place.

    A key is not called missing beside one that is misspelt.
    """
    errors = error.errors()
    misspelt_in = {item["loc"][:-1] for item in errors if item["type"] == "extra_forbidden"}
    told = [item for item in errors if item["type"] != "missing" or item["loc"][:-1] not in misspelt_in]
    return [_reason(item, keys_at) for item in told]


def by_label(labelled: Sequence[tuple[str, Item, Place]], file: ConfigFile) -> dict[str, Item]:
    """Return the items by their labels. Two labels that differ only in letter case are refused."""
    seen: set[str] = set()
    for label, _, place in labelled:
        if folded(label) in seen:
            raise file.error(place, f"'{label}' is listed twice. Give one of them another `label`.")
        seen.add(folded(label))
    return {label: item for label, item, _ in labelled}
