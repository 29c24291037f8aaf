"""Look up the best known values of the built-in datasets, and the certified lower bounds on them.

`known/index.json` holds the numbers. Beside it, each entry has a file of cluster centres that achieve its
value, and a certificate of its lower bound if it has one.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

KNOWN = Path(__file__).with_name("known")


@cache
def records() -> list[dict[str, Any]]:
    """Return the entries of the index of best known values.

    Each has `dataset`, `scale`, `missing`, `k`, `objective`, `value`, `lower_bound` and `checksum`. `missing`
    is None for a dataset without missing values, and `lower_bound` is None if no useful one is proven.
    """
    return json.loads((KNOWN / "index.json").read_bytes())


def find_record(checksum: str, k: int | str, objective: str) -> dict[str, Any] | None:
    """Return the entry for the points with this checksum, whatever the dataset is called, or None."""
    key = (checksum, k, objective)
    return next((r for r in records() if (r["checksum"], r["k"], r["objective"]) == key), None)


def best_known(checksum: str, k: int | str, objective: str) -> float | None:
    """Return the lowest objective value that any k centres are known to achieve, or None if unknown."""
    record = find_record(checksum, k, objective)
    return record["value"] if record else None


def lower_bound(checksum: str, k: int | str, objective: str) -> float | None:
    """Return a certified value that no k or fewer centres can score below, or None if none is stored."""
    record = find_record(checksum, k, objective)
    return record["lower_bound"] if record else None


def record_name(record: dict[str, Any]) -> str:
    """Return the stem of an entry's files, such as `iris-k3-sse` or `breast-drop-minmax-k2-distance_sum`."""
    parts = [record["dataset"], record["missing"], record["scale"], f"k{record['k']}", record["objective"]]
    return "-".join(part for part in parts if part not in (None, "none"))


def centres_file(record: dict[str, Any]) -> Path:
    """Return the path of the CSV file of the centres that achieve an entry's best known value."""
    return KNOWN / "centres" / f"{record_name(record)}.csv"


def certificate_file(record: dict[str, Any]) -> Path:
    """Return the path of the certificate of an entry's lower bound. The file may not exist."""
    return KNOWN / "certificates" / f"{record_name(record)}.json"
