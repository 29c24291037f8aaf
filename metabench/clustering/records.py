"""The lowest values known, each with centres that score it. They are upper bounds, not proofs."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

REACHED = 1e-4
"""A run within this share of the record has reached it."""

BEATEN = 1e-9
"""A run must undercut the record by this share to beat it; less is rounding."""


@cache
def records() -> list[dict[str, Any]]:
    """Each has `dataset`, `scale`, `k`, `objective`, `value`, `centres` and the points' `checksum`."""
    return json.loads((files(__package__) / "best_known.json").read_bytes())


def best_known(checksum: str, k: int | str, objective: str) -> float | None:
    """The record for these very points, whatever the dataset is called."""
    key = (checksum, k, objective)
    return next((r["value"] for r in records() if (r["checksum"], r["k"], r["objective"]) == key), None)
