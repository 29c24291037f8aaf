"""`metabench cluster`: a good clustering of one file, for people who want no experiment."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.algorithms import memetic
from metabench.api.cluster_input import Measurements, count_classes, read_measurements
from metabench.api.cluster_output import Outputs
from metabench.clustering.choose_k import (
    MOST_K,
    MOST_ROWS,
    WIDE_RATIO,
    Choice,
    choose_k,
    choose_scaled,
    sample,
    spread_ratio,
    standard_units,
)
from metabench.clustering.objectives import OBJECTIVES
from metabench.clustering.task import ClusteringTask, check_k
from metabench.core.errors import InputError
from metabench.core.events import progress
from metabench.core.files import csv_bytes
from metabench.core.phrases import counted
from metabench.data.dataset import Dataset
from metabench.data.load import builtin_values
from metabench.data.prepare import prepare
from metabench.data.spec import DatasetSpec
from metabench.experiment.entries import parse_k
from metabench.experiment.execute import execute
from metabench.problem import Budget
from metabench.report.cluster_picture import cluster_picture
from metabench.tables.writer import with_column


class Clustering(NamedTuple):
    """A partition of some points, with the choices that led to it."""

    labels: np.ndarray
    """From 0, largest cluster first."""
    points: np.ndarray
    """As they were clustered."""
    standardised: bool
    choice: Choice | None


class Clustered(NamedTuple):
    """What `cluster` returns."""

    summary: list[str]
    """Sentences on the clusters that were found, and on every choice that was made."""
    written: list[Path]


def lowest_sse(points: np.ndarray, k: int, seed: int, passes: int) -> np.ndarray:
    """Return the labels of the best partition that `memetic` finds in so many passes over the points."""
    if k == 1:
        return np.zeros(len(points), np.int64)
    task = ClusteringTask(Dataset("", "", np.ascontiguousarray(points)), OBJECTIVES["sse"], k)
    return task.labels(execute(task, memetic.search, seed, Budget(evaluations=passes), scored=False).solution)


def find_clusters(
    points: np.ndarray,
    k: int | None = None,
    *,
    may_scale: bool = True,
    k_max: int | None = None,
    seed: int = 1,
) -> Clustering:
    """Cluster points by the lowest SSE. k is chosen if it is None, and so is the scaling with `may_scale`."""

    def quick(points: np.ndarray, k: int) -> np.ndarray:
        return lowest_sse(points, k, seed, 100 + 5 * k)

    standardise, choice = False, None
    if may_scale and spread_ratio(points) > WIDE_RATIO:
        standardise, choice = choose_scaled(sample(points, seed), standard_units(points), quick, k_max)
    if k is None:
        choice = choice or choose_k(sample(points, seed), quick, k_max)
        k = choice.k
    else:
        choice = None
    if standardise:
        points = (points - points.mean(axis=0)) / standard_units(points)
    passes = max(200 + 5 * k, min(10_000, 2500 * k, 100_000_000 * k // points.size))
    _, labels, sizes = np.unique(lowest_sse(points, k, seed, passes), return_inverse=True, return_counts=True)
    return Clustering(np.argsort(np.argsort(-sizes, kind="stable"))[labels], points, standardise, choice)


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([points[labels == c].mean(axis=0) for c in range(labels.max() + 1)])


def _every_row(data: Measurements, found: Clustering, centres: np.ndarray) -> np.ndarray:
    """Return each row's cluster from 1, or 0 for none.

    A row with missing values goes by those that it has.
    """
    clusters = np.zeros(len(data.points), np.int64)
    clusters[data.rows] = found.labels + 1
    others = np.flatnonzero((clusters == 0) & ~np.isnan(data.points).all(axis=1))
    spreads = np.ptp(data.points[data.rows], axis=0)
    weights = np.ptp(found.points, axis=0) / np.where(spreads > 0, spreads, 1)
    distances = [np.nansum(((data.points[others] - centre) * weights) ** 2, axis=1) for centre in centres]
    clusters[others] = np.argmin(distances, axis=0) + 1
    return clusters


def _rows_file(spec: DatasetSpec, data: Measurements, clusters: np.ndarray) -> bytes:
    """Return the input's rows with a column of clusters added, as the content of a file."""
    cells = [str(cluster or "") for cluster in clusters.tolist()]
    if data.table is None:
        points, _, features = builtin_values(spec)
        return csv_bytes(pd.DataFrame(points, columns=features).assign(cluster=cells))
    name = "cluster"
    while name in map(str.casefold, data.table.columns):
        name = f"new_{name}"
    return b"".join(with_column(data.table, name, cells))


def _headline(found: Clustering, sizes: np.ndarray) -> str:
    """Say how many clusters were found, and how large they are."""
    kind = found.choice.kind if found.choice else "compact"
    if kind == "none":
        return "no compact clusters were found, so k = 1"
    if kind == "shapes":
        return "no compact clusters, but shapes such as rings or chains"
    if len(sizes) == 1:
        return f"1 cluster of {counted(int(sizes[0]), 'row')}"
    if sizes.min() == sizes.max():
        return f"{len(sizes)} clusters of {counted(int(sizes[0]), 'row')} each"
    return f"{len(sizes)} clusters of {sizes.min():,} to {sizes.max():,} rows"


def _about_k(choice: Choice, k_max: int | None, rows: int) -> str:
    """Say how k was chosen, or why there are no compact clusters."""
    if choice.kind == "none":
        return "No well-separated clusters were found. To divide the rows anyway, give --k."
    if choice.kind == "shapes":
        return (
            f"The {choice.k} clusters written cut across those shapes, as any regions around centres would. "
            "A method that follows density, such as HDBSCAN, suits such data."
        )
    pieces = max(choice.scores, key=choice.scores.__getitem__)
    line = f"k = {choice.k} was chosen from 1 to {max(choice.scores)}"
    line += f", on a sample of {MOST_ROWS:,} rows." if rows > MOST_ROWS else "."
    if pieces > choice.k:
        line += f" A mixture of {pieces} Gaussians fits best, but not each is a cluster of its own."
    if pieces == (k_max or MOST_K):
        line += " That is the most tried, so there may be more: raise --k-max."
    return line


def _about_scale(spec: DatasetSpec, found: Clustering, ratio: float) -> str:
    """Say whether the features were scaled. `ratio` is the widest spread over the narrowest."""
    units = "The SSE is in those units, and the centres are in the file's own."
    if found.standardised:
        return f"The features were standardised, since their spreads differ {ratio:,.0f}-fold. {units}"
    if spec.scale != "none":
        return f"The features were scaled ({spec.scale}). {units}"
    if ratio > WIDE_RATIO and "scale" not in spec.model_fields_set:
        return f"The spreads differ {ratio:,.0f}-fold, but standardising would blur the clusters."
    return ""


def cluster(
    spec: DatasetSpec, k_text: str, out: Path | None, k_max: int | None, seed: int, *, force: bool = False
) -> Clustered:
    """Cluster one dataset, and write its rows, centres and picture.

    `scale` is chosen unless the spec sets it.
    """
    try:
        wanted = parse_k(k_text)
    except ValueError:
        raise InputError(f"--k takes auto or a whole number from 1, not '{k_text}'.") from None
    data = read_measurements(spec)
    complete = data.points[data.rows]
    points = prepare(spec, complete.copy(), None, data.features, spec.path or spec.title).points
    k = None
    if wanted != "auto":
        k = count_classes(spec, data) if wanted == "classes" else int(wanted)
        check_k(points, k, spec.title)
    outputs = Outputs(spec, data.table, out)
    outputs.check(force)

    with progress(None) as advance:
        advance(0, "Clustering")
        may_scale = "scale" not in spec.model_fields_set
        found = find_clusters(points, k, may_scale=may_scale, k_max=k_max, seed=seed)
    centres, fitted = _means(complete, found.labels), _means(found.points, found.labels)
    clusters = _every_row(data, found, centres)
    sizes = np.bincount(clusters)[1:]
    title = f"{spec.title}: {_headline(found, sizes)}"
    scores = found.choice.scores if found.choice else {}

    counts = pd.DataFrame({"cluster": range(1, len(sizes) + 1), "size": sizes})
    names = [f"{name} (feature)" if name in counts else name for name in data.features]
    shown, crosses = (complete, centres) if len(names) <= 2 else (found.points, fitted)
    files = {
        "rows": _rows_file(spec, data, clusters),
        "centres": csv_bytes(counts.join(pd.DataFrame(centres, columns=names))),
        "picture": cluster_picture(shown, found.labels, crosses, data.features, title=title, k_scores=scores),
    }
    if scores:
        files["k"] = csv_bytes(pd.DataFrame(scores.items(), columns=["k", "score"]))
    written = outputs.write(files, force)

    lines = [
        f"{title}; SSE {np.sum((found.points - fitted[found.labels]) ** 2):.8g}.",
        _about_k(found.choice, k_max, len(points)) if found.choice else "",
        data.describe(),
        data.on_missing_values,
        _about_scale(spec, found, spread_ratio(complete)),
    ]
    return Clustered(list(filter(None, lines)), written)
