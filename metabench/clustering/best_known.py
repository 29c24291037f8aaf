"""What is known of the built-in datasets: the lowest values found, and proven bounds below them.

`known/index.json` holds the figures. Beside it, each record has a file of centres that score its value, and
a certificate of its bound if it has one.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

KNOWN = Path(__file__).with_name("known")


@cache
def records() -> list[dict[str, Any]]:
    """Each has `dataset`, `scale`, `missing`, `k`, `objective`, `value`, `lower_bound` and `checksum`.

    `missing` is None for a dataset without empty cells, and `lower_bound` where no useful one is proven.
    """
    return json.loads((KNOWN / "index.json").read_bytes())


def find_record(checksum: str, k: int | str, objective: str) -> dict[str, Any] | None:
    """The record for these very points, whatever the dataset is called."""
    key = (checksum, k, objective)
    return next((r for r in records() if (r["checksum"], r["k"], r["objective"]) == key), None)


def best_known(checksum: str, k: int | str, objective: str) -> float | None:
    """The lowest value that any k centres are known to score."""
    record = find_record(checksum, k, objective)
    return record["value"] if record else None


def lower_bound(checksum: str, k: int | str, objective: str) -> float | None:
    """A value that no k centres, or fewer, can score under."""
    record = find_record(checksum, k, objective)
    return record["lower_bound"] if record else None


def record_name(record: dict[str, Any]) -> str:
    """Such as `iris-k3-sse` or `breast-drop-minmax-k2-distance_sum`."""
    parts = [record["dataset"], record["missing"], record["scale"], f"k{record['k']}", record["objective"]]
    return "-".join(part for part in parts if part not in (None, "none"))


def centres_file(record: dict[str, Any]) -> Path:
    return KNOWN / "centres" / f"{record_name(record)}.csv"


def certificate_file(record: dict[str, Any]) -> Path:
    return KNOWN / "certificates" / f"{record_name(record)}.json"
