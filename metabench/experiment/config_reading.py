"""Reading and checking a config. Each mistake gets one message that says where it lies."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError, create_model

from metabench.core.errors import InputError, unknown
from metabench.experiment.config import Config, ConfigFile, explain
from metabench.experiment.entries import AlgorithmEntry, ObjectiveEntry, Tuned, as_list
from metabench.experiment.kinds import KINDS
from metabench.experiment.kinds.base import Kind
from metabench.tables.yamlfile import Place, read_yaml


@cache
def _model(*kinds: type[Kind]) -> type[Config]:
    """Return the class of a config that has a list of entries for each of these kinds of task."""
    lists: dict[str, Any] = {}
    for kind in kinds:
        entry: Any = kind.entry
        lists[kind.key] = Annotated[list[entry], BeforeValidator(as_list)], []
    return create_model("Config", __base__=Config, **lists)


def _keys_at(place: Place) -> list[str]:
    """List the keys that are valid at a place in a config, for suggesting one."""
    entries: dict[object, type[BaseModel]] = {"algorithms": AlgorithmEntry, "objective": ObjectiveEntry}
    entries |= {kind.key: kind.entry for kind in KINDS}
    if not place:
        return list(_model(*KINDS).model_fields)
    return list((Tuned if "tuned" in place else entries[place[0]]).model_fields)


def validate(content: Any, file: ConfigFile) -> Config:
    """Check a config's content, and return it as a `Config`."""
    try:
        config = _model(*KINDS).model_validate(content)
    except ValidationError as error:
        place, reason = explain(error, _keys_at)
        if place[:1] == ("algorithms",) and reason.startswith("unknown key"):
            reason += " An algorithm's parameters go under params."
        raise file.error(place, reason) from None
    if not any(config.entries(kind.key) for kind in KINDS):
        first, *others = (kind.key for kind in KINDS)
        raise file.error((), f"'{first}' is missing. List at least one, or some `{'` or `'.join(others)}`.")
    return config


def bundled_configs() -> dict[str, Path]:
    """Return the paths of the configs that come with metabench, by name."""
    paths = sorted(Path(str(path)) for path in files("metabench.configs").iterdir())
    return {path.stem: path for path in paths if path.suffix == ".yaml"}


def read_config(config: str | Path | Mapping[str, Any]) -> tuple[Config, ConfigFile]:
    """Read a config from a file, from the name of a bundled one, or from a dictionary."""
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
