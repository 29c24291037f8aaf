"""From raw values to a dataset: missing cells, then scaling, then the label as a feature."""

from collections.abc import Sequence

import numpy as np

from metabench.core.errors import Advice, InputError
from metabench.data.dataset import Dataset
from metabench.data.problems import Problems
from metabench.data.spec import DatasetSpec, Scale

LARGEST = 1e50
"""Squared distances are summed, and a variance squares those sums again: both must stay finite."""
SMALLEST_SPREAD = 1e-50


def scaled(points: np.ndarray, scale: Scale) -> np.ndarray:
    """Scale each column, in place. A constant column becomes 0."""
    if scale == "none":
        return points
    low = points.min(axis=0)
    span = points.max(axis=0) - low
    for j, column in enumerate(points.T):
        if span[j] == 0:
            column[:] = 0
        elif scale == "zscore":
            column /= 2.0 ** np.frexp(span[j])[1]  # exact, and keeps the squares in range
            column[:] = (column - column.mean()) / column.std(ddof=1)
        else:
            column[:] = (column - low[j]) / span[j]
    if scale == "uint16":
        np.rint(np.multiply(points, 65535, out=points), out=points)
    return points


def encode(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes from 0, and each class's number: its own if all are numbers, else its alphabetical place."""
    cells = classes.tolist()
    names = {name: code for code, name in enumerate(sorted(set(cells)))}
    codes = np.array([names[cell] for cell in cells])
    try:
        numbers = np.array(list(names), dtype=float)
    except ValueError:
        numbers = np.full(len(names), np.nan)
    if not (np.abs(numbers) <= LARGEST).all() or len(np.unique(numbers)) < len(names):
        numbers = np.arange(1.0, len(names) + 1)
    order = np.argsort(numbers)
    return np.argsort(order)[codes].astype(np.int64), numbers[order]


def check_cells(
    problems: Problems, points: np.ndarray, features: Sequence[str], *, gaps_allowed: bool
) -> None:
    """Note the values that cannot be clustered."""
    for name, column in zip(features, points.T, strict=True):
        wild, gaps = np.abs(column) > LARGEST, np.isnan(column)
        if wild.any():
            row = int(wild.argmax())
            fault = "is infinite" if np.isinf(column[row]) else f"is beyond the limit of {LARGEST:g}"
            problems.add(f"{column[row]:g} in column '{name}' {fault}. Mend the cell.", row, ignore=name)
        elif gaps.any() and not gaps_allowed:
            problems.add(
                f"column '{name}' has a missing value ({gaps.sum():,} missing in all).",
                int(gaps.argmax()),
                Advice("Leave out rows that have gaps with {}.", "missing", "drop"),
                Advice("To fill the gaps instead, say {} or give a number.", "missing", "median"),
            )


def treat_gaps(
    points: np.ndarray, missing: str | float | None, source: str, labelled: np.ndarray | None = None
) -> np.ndarray:
    """The rows to use. Unless those with gaps are dropped, the gaps are filled in place."""
    gaps, used = np.isnan(points), np.ones(len(points), bool) if labelled is None else labelled
    if isinstance(missing, float) and abs(missing) > LARGEST:
        raise InputError(f"{source}: {missing:g} for missing cells is beyond the limit of {LARGEST:g}.")
    if missing == "drop":
        used = used & ~gaps.any(axis=1)
    else:
        for j in np.flatnonzero(gaps.any(axis=0)):
            points[gaps[:, j], j] = np.nanmedian(points[:, j]) if missing == "median" else missing
    if not used.any():
        fill = Advice("Fill them with {}.", "missing", "median")
        raise InputError(f"{source}: every row has a missing cell.", fill)
    return np.flatnonzero(used).astype(np.int64)


def prepare(
    spec: DatasetSpec,
    points: np.ndarray,
    classes: np.ndarray | None,
    features: Sequence[str],
    source: str,
    *,
    group: str = "user",
    label: str | None = None,
    stand_in: bool = False,
) -> Dataset:
    """`points` (NaN where missing) has passed `check_cells`, and is used up. A missing class is empty."""
    if not features:
        raise InputError(f"{source}: no column is left to cluster on.")
    rows = treat_gaps(points, spec.missing, source, None if classes is None else classes != "")
    if len(rows) < len(points):
        points, classes = points[rows], None if classes is None else classes[rows]
    points = scaled(points, spec.scale)
    if 0 < np.ptp(points, axis=0).max() < SMALLEST_SPREAD:
        raise InputError(
            f"{source}: the points lie within {SMALLEST_SPREAD:g} of each other, too close for squared "
            "distances.",
            Advice("Spread them with {}.", "scale", "minmax"),
        )
    labels, numbers = (None, np.empty(0)) if classes is None else encode(classes)
    if spec.label_as_feature:
        if labels is None:
            raise InputError(
                f"{source}: label_as_feature needs labels.",
                Advice("Name their column, as with {}.", "label_column", "last"),
            )
        points, features = np.column_stack([points, numbers[labels]]), [*features, label or "label"]
    return Dataset(
        name=spec.title,
        group=spec.group or group,
        points=np.ascontiguousarray(points, dtype=np.float64),
        labels=labels,
        features=tuple(features),
        label_column=label,
        label_as_feature=spec.label_as_feature,
        stand_in=stand_in,
        rows=rows,
    )
