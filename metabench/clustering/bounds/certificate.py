"""Read and write certificates of lower bounds, and check one by proving its bound again."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from metabench.clustering.bounds.neighbours import neighbour_bound
from metabench.clustering.bounds.partition import fit_partition
from metabench.clustering.bounds.proof import LARGEST_MULTIPLIER, MOST_FEATURES, prove, turn
from metabench.clustering.objectives import OBJECTIVES
from metabench.data.dataset import Dataset
from metabench.tables.text import decode

MOST_ROWS = 200_000
POWERS = {name: objective.power for name, objective in OBJECTIVES.items() if objective.power}

Amount = Annotated[float, Field(ge=0, le=LARGEST_MULTIPLIER)]


class CertificateRefused(Exception):
    """The error for a certificate that does not hold, or a file that is not one. Its message says why."""


class BoxSearch(BaseModel):
    """The settings of the search over boxes. They make a check fast, but cannot make a false bound pass."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, frozen=True)

    boxes: int = Field(ge=0)
    taper: float = Field(ge=0, le=4)
    axes: list[Annotated[list[Annotated[float, Field(ge=-1, le=1)]], Field(fail_fast=True)]] = Field(
        fail_fast=True
    )


class Certificate(BaseModel):
    """A lower bound and a solution, with what it takes to verify both. It holds no coordinates."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, frozen=True)

    format: Literal[1] = 1
    objective: str = Field(pattern=f"^({'|'.join(POWERS)})$")
    k: int = Field(ge=1, le=MOST_ROWS)
    checksum: str
    lower_bound: Amount
    best_found: Amount
    labels: list[Annotated[int, Field(ge=0, lt=MOST_ROWS)]] = Field(fail_fast=True, repr=False)
    """The partition that scores `best_found`."""
    multipliers: list[Amount] = Field(fail_fast=True, repr=False)
    search: BoxSearch | None = Field(default=None, repr=False)
    """The settings of the search, or None if the bound comes from nearest neighbours."""

    @property
    def gap(self) -> float:
        """Return the optimality gap: the best value found minus the bound, as a fraction of that value."""
        return 1 - self.lower_bound / self.best_found if self.best_found else 0.0

    def to_bytes(self) -> bytes:
        """Return the certificate as JSON, with one line for each key."""
        fields = self.model_dump().items()
        lines = [f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in fields]
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def parse_certificate(content: bytes) -> Certificate:
    """Parse a certificate from JSON, without checking its bound. Raises CertificateRefused if malformed."""
    try:
        return Certificate.model_validate_json(decode(content))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise CertificateRefused(f"It is not a valid certificate ({place}: {first['msg']}).") from None


def read_certificate(path: Path, rows: int = MOST_ROWS) -> Certificate:
    """Read a certificate from a file, without checking its bound.

    Raises CertificateRefused if the file is not a certificate, or is too large to be one for `rows` rows.
    """
    most = 128 * (rows + MOST_FEATURES**2)
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise CertificateRefused(
            f"It is over {most:,} bytes, which is too large for a certificate of {rows:,} rows."
        )
    return parse_certificate(content)


def check_certificate(
    certificate: Certificate, data: Dataset, stop: Callable[[], bool] = lambda: False
) -> None:
    """Prove the bound and score the solution again, from the data, or raise CertificateRefused."""
    points, power, k = data.points, POWERS[certificate.objective], certificate.k
    (n, d), bound, search = points.shape, certificate.lower_bound, certificate.search
    multipliers, labels = np.array(certificate.multipliers), np.array(certificate.labels)
    if certificate.checksum != data.checksum:
        raise CertificateRefused(
            "It is for other data, or for these rows in another order or prepared in another way."
        )
    if len(multipliers) != n or len(labels) != n:
        raise CertificateRefused(
            f"It has {len(multipliers):,} multipliers and {len(labels):,} labels for {n:,} rows."
        )
    if labels.max() >= k:
        raise CertificateRefused(f"Its solution has more than k = {k} clusters.")
    value = fit_partition(points, labels, power)[0]
    if abs(certificate.best_found - value) > 1e-8 * value:
        raise CertificateRefused(f"Its solution scores {value:.10g}, not {certificate.best_found:.10g}.")
    if bound > certificate.best_found:
        raise CertificateRefused(f"Its bound, {bound:.10g}, is above its own solution, {value:.10g}.")

    if search is None:
        if bound > 0 and not neighbour_bound(points, power, k, multipliers) >= bound:
            raise CertificateRefused(f"Its multipliers do not give a bound of {bound:.10g}.")
        return
    if d > MOST_FEATURES or len(search.axes) != d or any(len(axis) != d for axis in search.axes):
        raise CertificateRefused(f"Its axes do not fit {d:,} features.")
    most_boxes = 2 * search.boxes + 1_000  # another CPU rounds differently, and so splits other boxes
    turned = turn(points, np.array(search.axes))
    outcome = prove(turned, power, k, multipliers, bound, search.taper, most_boxes, stop)
    if outcome.proven:
        return
    if outcome.witness is None and stop():
        raise CertificateRefused("The check was stopped before the proof was complete.")
    if outcome.boxes >= most_boxes:
        raise CertificateRefused(
            f"Its bound, {bound:.10g}, is not proven in twice the boxes that it claims to need."
        )
    raise CertificateRefused(f"Its multipliers do not give a bound of {bound:.10g}.")
