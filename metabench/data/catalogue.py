"""List the built-in datasets with their sizes, sources and checksums."""

import json
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Literal

from metabench.data.generators import GAUSSIANS, SHAPE_POINTS, SHAPES


@dataclass(frozen=True)
class Listing:
    """The catalogue's entry for one built-in dataset."""

    name: str
    group: str
    origin: Literal["bundled", "download", "generated"]
    rows: int
    classes: int
    columns: tuple[str, ...]
    credit: str
    source: str
    licence: str
    missing: int = 0
    """The number of missing values."""
    copy: str = ""
    """The package that a bundled file was built from, or the URL of the folder to download from."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 checksum of each file, by file name."""
    codes: list[int] = field(default_factory=list)
    """The original codes of the classes 1, 2, and so on, if the downloaded copy renumbers them."""

    @property
    def features(self) -> int:
        """Return the number of features."""
        return len(self.columns)

    @property
    def stand_in(self) -> bool:
        """Return whether the dataset is generated as a substitute for one that a paper did not publish."""
        return self.origin == "generated"


def _generated(name: str, rows: int, classes: int, features: int) -> Listing:
    """Return the catalogue's entry for a generated dataset."""
    credit = "metabench's stand-in for a set of the AutoTLBO paper (2018)"
    columns = tuple("xyz"[:features])
    return Listing(name, "synthetic", "generated", rows, classes, columns, credit, "generators.py", "MIT")


CATALOGUE: dict[str, Listing] = {
    name: Listing(name=name, **entry | {"columns": tuple(entry["columns"].split())})
    for name, entry in json.loads((files("metabench.datasets") / "catalogue.json").read_bytes()).items()
}
for _name, _parts in GAUSSIANS.items():
    CATALOGUE[_name] = _generated(_name, sum(size for size, _, _ in _parts), len(_parts), len(_parts[0][1]))
for _name in SHAPES:
    CATALOGUE[_name] = _generated(_name, 2 * SHAPE_POINTS, 2, 2)
