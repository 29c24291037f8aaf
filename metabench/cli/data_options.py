"""The options that name a dataset and say how to read it."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Argument, Option

from metabench.cli.options import advice_as
from metabench.core.errors import InputError, as_option

Data = Annotated[str, Argument(help="A data file, or the name of a built-in dataset.")]
LabelColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="The true classes, by name or position, or none.")
]
Ignore = Annotated[list[str] | None, Option(metavar="A,B", help="Columns to leave out.")]
Keep = Annotated[
    list[str] | None, Option(metavar="A,B", help="Columns that are features, whatever they look like.")
]
Scale = Annotated[str | None, Option(help="none, minmax, zscore or uint16. [default: none]")]
Missing = Annotated[str | None, Option(help="For missing values: drop, median or a number.")]
Reading = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any other key of a config's dataset, such as sheet=2."),
]


@contextmanager
def dataset_options(
    data: str, settings: list[str] | None, **options: str | list[str] | None
) -> Iterator[Any]:
    """Provide a dataset's spec from a command's options, and word the advice of errors as options."""
    from metabench.api.datasets import dataset_from_options
    from metabench.data.spec import DatasetSpec

    def spell(key: str, value: Any) -> str:
        """Write a dataset's setting as the option that gives it, or else as --set KEY=VALUE."""
        if key in options or key not in DatasetSpec.model_fields:
            return as_option(key, value)
        text = str(value).lower() if isinstance(value, bool) else value
        return f"--set {shlex.quote(f'{key}={text}')}"

    pairs = []
    for key, given in options.items():
        pairs += [(key, text) for text in ([given] if isinstance(given, str) else given or [])]
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{setting}'.")
        pairs.append((key.strip(), text))
    with advice_as(spell):
        yield dataset_from_options(data, pairs)
