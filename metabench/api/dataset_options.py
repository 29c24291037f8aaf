"""A dataset as the options of a command describe it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from metabench.core.errors import InputError, unknown
from metabench.data.spec import DatasetSpec
from metabench.experiment.config import explain


def dataset_from_options(data: str, options: Iterable[tuple[str, str]]) -> DatasetSpec:
    """The spec of a file or built-in set, from a dataset's keys and values as typed on a command line."""
    is_file = Path(data).expanduser().is_file() or Path(data).suffix or len(Path(data).parts) > 1
    content: dict[str, Any] = {"path" if is_file else "name": data}
    for key, text in options:
        if key not in DatasetSpec.model_fields:
            raise InputError(f"--set: {unknown('key', key, DatasetSpec.model_fields)}")
        if key in ("ignore", "keep"):
            content.setdefault(key, []).append(text)
        elif content.setdefault(key, text) != text:
            raise InputError(f"{key} is given twice, as '{content[key]}' and '{text}'. Give it once.")
    try:
        return DatasetSpec.model_validate(content)
    except ValidationError as error:
        raise InputError(explain(error)[1]) from None
