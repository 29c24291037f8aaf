"""What a config may say. Each mistake gets one message with the file, the place and the nearest word."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from metabench.clustering.objectives import OBJECTIVES
from metabench.core.errors import Advice, InputError, unknown
from metabench.data.spec import DatasetSpec
from metabench.experiment.yamlfile import Place, read_yaml, scalar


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


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _word(kind: str, valid: Any) -> BeforeValidator:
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


class DatasetEntry(DatasetSpec):
    k: K | None = None
    k_max: KMax | None = None


class AlgorithmEntry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Any
    """A built-in name, FILE.py:FUNCTION, clypto:NAME or, from Python, the function itself."""
    label: Label | None = None
    population: Population | None = None
    population_per_feature: Population | None = None
    params: Annotated[dict[str, Any], Free] = {}
    sweep: Annotated[
        dict[str, Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]], Free
    ] = {}

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | cls) else {"name": value}

    @model_validator(mode="after")
    def _one_population(self) -> Self:
        if self.population and self.population_per_feature:
            raise ValueError("give population or population_per_feature, not both.")
        return self


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Label = "experiment"
    paper: Annotated[str, _word("paper", ["mfo", "firefly", "autotlbo"])] | None = None
    seed: Annotated[Whole, Field(ge=0)] = 1
    runs: Annotated[Whole, Field(ge=1, le=100_000)] = 20
    population: Population = 50
    iterations: Annotated[Whole, Field(ge=1, le=10**9)] | None = None
    evaluations: Annotated[Whole, Field(ge=1, le=10**12)] | None = None
    time_limit: Annotated[float, BeforeValidator(_number), Field(gt=0, le=1e7)] | None = None
    objective: Annotated[
        list[Annotated[str, _word("objective", OBJECTIVES)]], BeforeValidator(_listed), Field(min_length=1)
    ] = ["distance_sum"]
    k: K = "classes"
    k_max: KMax | None = None
    control: Label | None = None
    algorithms: Annotated[list[AlgorithmEntry], BeforeValidator(_listed), Field(min_length=1)]
    datasets: Annotated[list[DatasetEntry], BeforeValidator(_listed), Field(min_length=1)]

    @field_validator("objective")
    @classmethod
    def _once_each(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(names))

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if (self.iterations is None) == (self.evaluations is None):
            raise ValueError("give exactly one of iterations and evaluations, such as `iterations: 1000`.")
        return self


@dataclass(frozen=True)
class Source:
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
            models: dict[object, type[BaseModel]] = {"algorithms": AlgorithmEntry, "datasets": DatasetEntry}
            model = models[place[0]] if len(place) > 1 else Config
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


def validate(content: Any, source: Source) -> Config:
    try:
        return Config.model_validate(content)
    except ValidationError as error:
        raise source.error(*explain(error)) from None


def bundled_configs() -> dict[str, Path]:
    paths = sorted(Path(str(path)) for path in files("metabench.configs").iterdir())
    return {path.stem: path for path in paths if path.suffix == ".yaml"}


def read_config(config: str | Path | Mapping[str, Any]) -> tuple[Config, Source]:
    """A config from a file, the name of a bundled one, or a dictionary."""
    if isinstance(config, Mapping):
        return validate(dict(config), Source()), Source()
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
    source = Source(str(path), path.parent, lines)
    if not isinstance(content, dict):
        raise source.error(
            (), "a config is a set of `key: value` lines, with algorithms, datasets and a budget."
        )
    return validate({**content, "name": content.get("name") or path.stem}, source), source
