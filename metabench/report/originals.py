"""The points behind a folder of results, and text that tells nothing of the user's disk."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from metabench.core.files import safe_name
from metabench.data.dataset import Dataset


def points_of(folder: Path, manifest: dict[str, Any], name: str) -> Dataset | None:
    path = folder / "points" / f"{safe_name(name)}.csv"
    return Dataset(name, "", pd.read_csv(path).to_numpy(dtype=float)) if path.is_file() else None


def without_paths(text: str) -> str:
    return re.sub(r"(?<![^\s(='\"])/\S*/", "", text)


def to_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, default_flow_style=None, allow_unicode=True)
