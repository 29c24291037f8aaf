"""The options that name a dataset and say how to read it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

from metabench.core.errors import InputError

Data = Annotated[str, Argument(help="A data file, or the name of a built-in dataset.")]
LabelColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="The true classes, by name or position, or none.")
]
Ignore = Annotated[str | None, Option(metavar="A,B", help="Columns to leave out.")]
Keep = Annotated[
    str | None, Option(metavar="A,B", help="Columns that are features, whatever they look like.")
]
Scale = Annotated[str | None, Option(help="none, minmax, zscore or uint16. [default: none]")]
Missing = Annotated[str | None, Option(help="For missing cells: drop, median or a number.")]
Reading = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any other key of a config's dataset, such as sheet=2."),
]


@contextmanager
def dataset_spec(data: str, settings: list[str] | None, **options: Any) -> Iterator[Any]:
    """A dataset's spec from options. Advice that errors give as config lines is turned into options."""
    from metabench.api.dataset_options import dataset_from_options

    def as_option(match: re.Match[str]) -> str:
        key, value = match[1], match[2].strip("[]").replace(", ", ",")
        return (
            f"`--{key.replace('_', '-')} {value}`"
            if key in [*options, "k", "k_max"]
            else f"`--set {key}={value}`"
        )

    pairs = dict(setting.partition("=")[::2] for setting in settings or [])
    try:
        yield dataset_from_options(
            data, {key: value for key, value in options.items() if value is not None} | pairs
        )
    except InputError as error:
        raise InputError(re.sub(r"`(\w+): ([^`]*)`", as_option, str(error))) from None
