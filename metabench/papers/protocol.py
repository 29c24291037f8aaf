"""Did an experiment follow a paper's protocol? The paper's bundled config states it."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Self

import yaml

from metabench.data.catalogue import CATALOGUE
from metabench.data.spec import DatasetSpec

Settings = dict[str, Any]


@dataclass(frozen=True)
class Protocol:
    """What decides a run's result, by the names that results carry. The seed is no part of it."""

    runs: int
    specs: dict[str, DatasetSpec]
    datasets: dict[str, Settings]
    algorithms: dict[str, Settings]

    @classmethod
    def bundled(cls, paper: str) -> Self:
        return cls.of(yaml.safe_load((files("metabench.configs") / f"{paper}_paper.yaml").read_bytes()))

    @classmethod
    def of(cls, config: Settings | None) -> Self:
        config = config or {}
        specs, datasets, algorithms = {}, {}, {}
        for entry in _entries(config, "datasets"):
            spec = DatasetSpec(
                **{key: value for key, value in entry.items() if key in DatasetSpec.model_fields}
            )
            k = entry.get("k") or config.get("k") or "classes"
            specs[spec.title] = spec
            datasets[spec.title] = {
                **spec.model_dump(include={"name", "scale", "missing", "ignore", "label_as_feature"}),
                "k": CATALOGUE[spec.name].classes if k == "classes" and spec.name else k,
                "k_max": (entry.get("k_max") or config.get("k_max")) if k == "auto" else None,
            }
        for entry in _entries(config, "algorithms"):
            per_feature = entry.get("population_per_feature")
            algorithms[entry.get("label") or entry["name"]] = {
                "name": entry["name"],
                "iterations": config.get("iterations"),
                "evaluations": config.get("evaluations"),
                "population": None if per_feature else entry.get("population") or config.get("population"),
                "population_per_feature": per_feature,
                **_changed(entry["name"], entry.get("params") or {}),
            }
        return cls(config.get("runs", 0), specs, datasets, algorithms)

    def departure(self, paper: Self, key: tuple[str, str, str]) -> str | None:
        """How this protocol differs from the paper's for one cell, if it does."""
        _, dataset, algorithm = key
        if dataset not in self.datasets or algorithm not in self.algorithms:
            return "the manifest does not say how they were made"
        found = [
            f"{name} is {ours.get(name)}, not {theirs.get(name)}".replace("None", "unset")
            for ours, theirs in (
                (self.datasets[dataset], paper.datasets[dataset]),
                (self.algorithms[algorithm], paper.algorithms[algorithm]),
            )
            for name in theirs | ours
            if ours.get(name) != theirs.get(name)
        ]
        return "; ".join(found) or None


def _changed(algorithm: str, params: Settings) -> Settings:
    """The parameters that are not at their defaults."""
    if not params:
        return {}
    from metabench.algorithms.registry import ALGORITHMS  # slow to import, and seldom needed

    defaults = getattr(ALGORITHMS.get(algorithm), "__kwdefaults__", None) or {}
    return {name: value for name, value in params.items() if value != defaults.get(name)}


def _entries(config: Settings, section: str) -> list[Settings]:
    return [{"name": entry} if isinstance(entry, str) else entry for entry in config.get(section, [])]
