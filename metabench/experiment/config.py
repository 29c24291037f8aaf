"""What a config may say. Each mistake gets one message with the file, the place and the nearest word."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self, get_args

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
from metabench.experiment.entries import (
    AlgorithmEntry,
    DatasetEntry,
    FunctionEntry,
    K,
    KMax,
    Label,
    Number,
    ObjectiveEntry,
    Population,
    Tuned,
    Whole,
    listed,
    word,
)
from metabench.tables.yamlfile import Place, read_yaml

_ENTRIES: dict[object, type[BaseModel]] = {
    "algorithms": AlgorithmEntry,
    "datasets": DatasetEntry,
    "objective": ObjectiveEntry,
    "functions": FunctionEntry,
}


class Config(BaseModel):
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
    objective: Annotated[list[ObjectiveEntry], BeforeValidator(listed), Field(min_length=1)] = [
        ObjectiveEntry(name="distance_sum")
    ]
    k: K = "classes"
    k_max: KMax | None = None
    start: Annotated[Start, word("start", get_args(Start))] = "uniform"
    control: Label | None = None
    algorithms: Annotated[list[AlgorithmEntry], BeforeValidator(listed), Field(min_length=1)]
    datasets: Annotated[list[DatasetEntry], BeforeValidator(listed)] = []
    functions: Annotated[list[FunctionEntry], BeforeValidator(listed)] = []

    @field_validator("objective")
    @classmethod
    def _once_each(cls, entries: list[ObjectiveEntry]) -> list[ObjectiveEntry]:
        return [entry for n, entry in enumerate(entries) if entry not in entries[:n]]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.datasets and not self.functions:
            raise ValueError("'datasets' is missing. List at least one, or some `functions`.")
        if [self.iterations, self.evaluations, self.evaluations_per_dimension].count(None) != 2:
            raise ValueError(
                "give exactly one of iterations and evaluations (or evaluations_per_dimension), "
                "such as `iterations: 1000`."
            )
        return self


@dataclass(frozen=True)
class ConfigFile:
    """Where a config came from: for messages, and for the paths in it."""

    title: str = "config"
    base: Path = Path()
    lines: dict[Place, int] = field(default_factory=dict)

    def error(self, place: Place, *why: str | Advice) -> InputError:
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines), None)
        where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(
            "."
        )
        line = f", line {self.lines[known]}" if known else ""
        return InputError(*why).at(f"{self.title}{line}{f' ({where})' if where else ''}")

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Say where in the config the input errors of a block lie."""
        try:
            yield
        except InputError as error:
            raise self.error(place, *error.parts) from None


def explain(error: ValidationError) -> tuple[Place, str]:
    """The place and the reason of the mistake to report. A misspelt key comes first, as it causes others."""
    first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    place = first["loc"]
    match first["type"]:
        case "extra_forbidden":
            model = _ENTRIES[place[0]] if len(place) > 1 else Config
            if "tuned" in place[:-1]:
                model = Tuned
            hint = " An algorithm's parameters go under params." if model is AlgorithmEntry else ""
            return place, unknown("key", place[-1], model.model_fields) + hint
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


def validate(content: Any, file: ConfigFile) -> Config:
    try:
        return Config.model_validate(content)
    except ValidationError as error:
        raise file.error(*explain(error)) from None


def bundled_configs() -> dict[str, Path]:
    paths = sorted(Path(str(path)) for path in files("metabench.configs").iterdir())
    return {path.stem: path for path in paths if path.suffix == ".yaml"}


def read_config(config: str | Path | Mapping[str, Any]) -> tuple[Config, ConfigFile]:
    """A config from a file, the name of a bundled one, or a dictionary."""
    if isinstance(config, Mapping):
        return validate(dict(config), ConfigFile()), ConfigFile()
    path = Path(config).expanduser()
    if not path.is_file():
        bundled = bundled_configs()
        name = str(config).lower().removesuffix(".yaml")
        if name not in bundled:
            raise InputError(
                f"There is no file {config}, and it is an {unknown('bundled config', config, bundled)}"
            )
        path = bundled[name]
    content, lines = read_yaml(path)
    file = ConfigFile(str(path), path.parent, lines)
    if not isinstance(content, dict):
        raise file.error(
            (), "a config is a set of `key: value` lines, with algorithms, datasets and a budget."
        )
    return validate({**content, "name": content.get("name") or path.stem}, file), file
