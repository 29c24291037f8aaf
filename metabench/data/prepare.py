"""From raw values to a dataset: missing cells, then scaling, then the label as a feature."""

from collections.abc import Callable, Sequence

import numpy as np

from metabench.core.errors import InputError
from metabench.data.dataset import Dataset
from metabench.data.spec import DatasetSpec, Scale
from metabench.tables.columns import hint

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


def prepare(
    spec: DatasetSpec,
    points: np.ndarray,
    classes: np.ndarray | None,
    features: Sequence[str],
    *,
    source: str,
    place: Callable[[int], str],
    group: str,
    label_column: str | None,
    stand_in: bool = False,
) -> Dataset:
    """`points` (NaN where missing) is used up. `classes` is text, "" where missing. `place` names a row."""
    rows = np.arange(len(points), dtype=np.int64)
    if not features:
        raise InputError(f"{source}: no column is left to cluster on.")
    if (wild := np.argwhere((points > LARGEST) | (points < -LARGEST))[:1]).size:
        i, j = wild[0]
        fault = "is infinite" if np.isinf(points[i, j]) else f"is beyond the limit of {LARGEST:g}"
        raise InputError(
            f"{place(i)}: {points[i, j]:g} in column '{features[j]}' {fault}. "
            f"Mend the cell, or leave the column out with `ignore: [{hint(features[j])}]`."
        )
    if isinstance(spec.missing, float) and abs(spec.missing) > LARGEST:
        raise InputError(f"{source}: `missing: {spec.missing:g}` is beyond the limit of {LARGEST:g}.")

    gaps = np.isnan(points)
    unlabelled = np.zeros(len(points), bool) if classes is None else classes == ""
    if (empty := np.flatnonzero(gaps.all(axis=0))).size:
        name = features[empty[0]]
        raise InputError(f"{source}: column '{name}' is empty. Say `ignore: [{hint(name)}]`.")
    if spec.missing == "drop":
        rows = np.flatnonzero(~gaps.any(axis=1) & ~unlabelled).astype(np.int64)
        points, classes = points[rows], None if classes is None else classes[rows]
        if not len(rows):
            raise InputError(f"{source}: every row has a missing cell. Fill them with `missing: median`.")
    elif unlabelled.any():
        raise InputError(
            f"{place(int(unlabelled.argmax()))}: the label in column '{label_column}' is missing "
            f"({unlabelled.sum()} in all). Leave such rows out with `missing: drop`."
        )
    elif gaps.any():
        if spec.missing is None:
            i, j = np.unravel_index(gaps.argmax(), gaps.shape)
            raise InputError(
                f"{place(int(i))}: column '{features[j]}' has a missing value ({gaps.sum()} missing in all). "
                "Leave such rows out with `missing: drop`, or fill the cells with `missing: median` "
                "or with a number, such as `missing: 0`."
            )
        for j in np.flatnonzero(gaps.any(axis=0)):
            points[gaps[:, j], j] = np.nanmedian(points[:, j]) if spec.missing == "median" else spec.missing

    points = scaled(points, spec.scale)
    if 0 < np.ptp(points, axis=0).max() < SMALLEST_SPREAD:
        raise InputError(
            f"{source}: the points lie within {SMALLEST_SPREAD:g} of each other, too close for squared "
            "distances. Spread them with `scale: minmax`."
        )
    labels, numbers = (None, np.empty(0)) if classes is None else encode(classes)
    if spec.label_as_feature:
        if labels is None:
            raise InputError(
                f"{source}: `label_as_feature: true` needs labels, such as `label_column: last`."
            )
        points, features = np.column_stack([points, numbers[labels]]), [*features, label_column or "label"]
    return Dataset(
        name=spec.title,
        group=spec.group or group,
        points=np.ascontiguousarray(points, dtype=np.float64),
        labels=labels,
        features=tuple(features),
        label_column=label_column,
        label_as_feature=spec.label_as_feature,
        stand_in=stand_in,
        rows=rows,
    )
