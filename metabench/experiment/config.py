"""The settings that all configs share, and messages that say where in a config a mistake lies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from metabench.clustering.problem import Start
from metabench.core.errors import Advice, InputError, unknown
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
    algorithms: Annotated[list[AlgorithmEntry], BeforeValidator(as_list), Field(min_length=1)]

    def entries(self, kind: str) -> list[Any]:
        """Return the entries of one kind of task, such as `datasets`."""
        return getattr(self, kind)

    @field_validator("objective")
    @classmethod
    def _once_each(cls, entries: list[ObjectiveEntry]) -> list[ObjectiveEntry]:
        return [entry for n, entry in enumerate(entries) if entry not in entries[:n]]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        """Check that the config gives exactly one kind of budget."""
        if [self.iterations, self.evaluations, self.evaluations_per_dimension].count(None) != 2:
            raise ValueError(
                "give exactly one of iterations and evaluations (or evaluations_per_dimension), "
                "such as `iterations: 1000`."
            )
        return self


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
        return InputError(*why).at(f"{self.title}{line}{path}")

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Say where in the config the input errors of a block lie."""
        try:
            yield
        except InputError as error:
            raise self.error(place, *error.parts) from None


def explain(
    error: ValidationError, keys_at: Callable[[Place], Iterable[str]] = lambda place: ()
) -> tuple[Place, str]:
    """Return the place and the reason of the mistake to report.

    A misspelt key comes first, since it causes others. `keys_at` gives the valid keys at a place.
    """
    first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    place = first["loc"]
    match first["type"]:
        case "extra_forbidden":
            return place, unknown("key", place[-1], keys_at(place[:-1]))
        case "missing":
            return place[:-1], f"'{place[-1]}' is missing."
        case "value_error":
            return place, first["msg"].removeprefix("Value error, ")
        case "too_short":
            return place, "give at least one."
        case "literal_error":
            return place, unknown("value", first["input"], first["ctx"]["expected"].split("'")[1::2])
        case "less_than_equal":
            return place, f"{first['input']} is past the limit of {first['ctx']['le']:,}."
        case "model_type" | "dict_type":
            return place, f"expected `key: value` pairs, not {first['input']!r:.60}."
    return place, f"{first['msg'].replace('Input should', 'this should')}, not {first['input']!r:.60}."


def by_label(labelled: Sequence[tuple[str, Item, Place]], file: ConfigFile) -> dict[str, Item]:
    """Return the items by their labels. Two labels that differ only in letter case are refused."""
    seen: set[str] = set()
    for label, _, place in labelled:
        if folded(label) in seen:
            raise file.error(place, f"'{label}' is listed twice. Give one of them another `label`.")
        seen.add(folded(label))
    return {label: item for label, item, _ in labelled}
