"""A config's algorithms, checked and with their sweeps expanded."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from metabench.core.errors import InputError
from metabench.experiment.code import Code, find, load
from metabench.experiment.config import AlgorithmEntry, Source
from metabench.experiment.params import check_value, defaults, parameters
from metabench.experiment.yamlfile import Place
from metabench.problem import Search

MOST_VARIANTS = 1_000


@dataclass(frozen=True)
class Variant:
    """An algorithm with one setting of its parameters: a column of the tables."""

    label: str
    code: Code
    search: Search
    params: dict[str, Any]
    """Those that the config sets."""
    entry: AlgorithmEntry
    place: Place


def expand(entry: AlgorithmEntry, source: Source, place: Place) -> list[Variant]:
    with source.at(*place):
        code = find(entry.name, source.base)
        search = load(code)
        required = set(parameters(search)) - set(defaults(search))
        if math.prod(map(len, entry.sweep.values())) > MOST_VARIANTS:
            raise InputError(f"this sweep has more than {MOST_VARIANTS:,} variants, the limit.")
    spelling = {name.lower(): name for name in parameters(search)} | {
        name: name for name in parameters(search)
    }
    choices: dict[str, list[Any]] = {}
    for key, given in (
        ("params", {name: [value] for name, value in entry.params.items()}),
        ("sweep", entry.sweep),
    ):
        for written, values in given.items():
            name = spelling.get(written) or spelling.get(written.lower(), written)
            with source.at(*place, key, written):
                if name in choices:
                    raise InputError(f"{name} is set twice.")
                choices[name] = [check_value(search, name, value) for value in values]
    if absent := sorted(required - set(choices)):
        raise source.error(place, f"{absent[0]} has no default. Set it with `params: {{{absent[0]}: ...}}`.")

    stem = entry.label or (f"clypto:{code.name}" if code.origin == "clypto" else code.name)
    variants = []
    for setting in itertools.product(*choices.values()):
        params = dict(zip(choices, setting, strict=True))
        swept = list(params.items())[len(entry.params) :]
        label = stem + "".join(f"_{name}={str(value).removesuffix('.0')}" for name, value in swept)
        variants.append(Variant(label, code, search, params, entry, place))
    return variants
