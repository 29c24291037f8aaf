"""`metabench cluster`: a good clustering of one file, for people who want no experiment."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.api.cluster_input import Measurements, count_classes, read_measurements
from metabench.api.cluster_output import Outputs
from metabench.api.cluster_profile import about_outliers, descriptions, profile
from metabench.api.cluster_search import Clustering, cluster_means, find_clusters
from metabench.clustering.choose_k import (
    MOST_K,
    MOST_ROWS,
    WIDE_RATIO,
    Choice,
    spread_ratio,
)
from metabench.clustering.task import check_k
from metabench.core.errors import InputError
from metabench.core.events import progress
from metabench.core.files import csv_bytes
from metabench.core.phrases import counted, listing
from metabench.data.column_roles import coordinates
from metabench.data.load import builtin_values
from metabench.data.logarithms import offset_of, with_logarithms
from metabench.data.prepare import prepare
from metabench.data.spec import DatasetSpec
from metabench.experiment.entries import parse_k
from metabench.report.cluster_picture import Shown, cluster_picture
from metabench.tables.writer import with_column


class Clustered(NamedTuple):
    """What `cluster` returns."""

    summary: list[str]
    """Sentences on the clusters that were found, and on every choice that was made."""
    written: list[Path]


def _every_row(data: Measurements, found: Clustering) -> np.ndarray:
    """Return each row's cluster from 1, or 0 for none.

    A row with missing values goes by those that it has.
    """
    clusters = np.zeros(len(data.points), np.int64)
    clusters[data.rows] = found.labels + 1
    others = np.flatnonzero((clusters == 0) & ~np.isnan(data.points).all(axis=1))
    if others.size:
        points = with_logarithms(data.points, found.logged)
        spreads, centres = np.ptp(points[data.rows], axis=0), cluster_means(points[data.rows], found.labels)
        weights = np.ptp(found.points, axis=0) / np.where(spreads > 0, spreads, 1)
        distances = [np.nansum(((points[others] - centre) * weights) ** 2, axis=1) for centre in centres]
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
    count = counted(len(sizes), "overlapping cluster" if kind == "overlapping" else "cluster")
    if sizes.min() == sizes.max():
        return f"{count} of {counted(int(sizes[0]), 'row')}{' each' * (len(sizes) > 1)}"
    return f"{count} of {sizes.min():,} to {sizes.max():,} rows"


def _about_k(choice: Choice, k_max: int | None, rows: int) -> str:
    """Say how k was chosen, or why there are no compact clusters."""
    if choice.kind == "none":
        advice = f" To divide the rows anyway, the best choice is --k {choice.segments}." * bool(
            choice.segments
        )
        return f"No well-separated clusters were found, and the data cannot be told from noise.{advice}"
    if choice.kind == "overlapping":
        return (
            f"The clusters overlap: they are segments of one cloud, with no gap between them. k = {choice.k} "
            f"has the best silhouette ({choice.scores[choice.k]:.2f}) of 2 to {max(choice.scores)}. For "
            "finer segments, give --k."
        )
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


def _about_scale(spec: DatasetSpec, found: Clustering, ratio: float, logged: list[str]) -> str:
    """Say how the features were scaled. `ratio` is the widest spread over the narrowest."""
    units = "The sum of squared errors (SSE) is in those units, and the centres are in the file's own."
    if spec.scale != "none":
        return f"The features were scaled ({spec.scale}). {units}"
    if logged:
        zeros = " A small value was added to those with zeros." * any(found.logged.values())
        return (
            f"Logarithms were taken of these heavily skewed amounts: {listing(logged, 20)}.{zeros} "
            f"The features were then standardised. {units}"
        )
    if found.standardised:
        return f"The features were standardised, since their spreads differ {ratio:,.0f}-fold. {units}"
    if ratio > WIDE_RATIO and "scale" not in spec.model_fields_set:
        return f"The spreads differ {ratio:,.0f}-fold, but standardising would blur the clusters."
    return ""


def _about_weights(names: list[str]) -> str:
    """Say which features were given more weight, if any."""
    if not names:
        return ""
    return f"More weight was given to {listing(names)}, whose values fall into two separate groups."


def cluster(
    spec: DatasetSpec, k_text: str, out: Path | None, k_max: int | None, seed: int, *, force: bool = False
) -> Clustered:
    """Cluster one dataset, and write its rows, centres, profile and picture.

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
        is_a_map = len(data.features) == 2 and coordinates(data.features, complete)
        may_scale = "scale" not in spec.model_fields_set and not is_a_map
        found = find_clusters(points, k, may_scale=may_scale, k_max=k_max, seed=seed)
    if spec.scale == "log":
        found = found._replace(logged={j: offset_of(column) for j, column in enumerate(complete.T)})
    centres, fitted = cluster_means(complete, found.labels), cluster_means(found.points, found.labels)
    clusters, logged = _every_row(data, found), [data.features[j] for j in found.logged]
    sizes = np.bincount(clusters)[1:]
    described = profile(data, found, sizes)
    title = f"{spec.title}: {_headline(found, sizes)}"
    scores = found.choice.scores if found.choice else {}

    counts = pd.DataFrame({"cluster": range(1, len(sizes) + 1), "size": sizes})
    names = [f"{name} (feature)" if name in counts else name for name in data.features]
    is_overlapping = found.choice and found.choice.kind == "overlapping"
    score_name = f"{'silhouette' if is_overlapping else 'fit of k clusters'}, higher is better"
    shown = Shown(complete, found.points, found.labels, data.features, list(found.logged))
    files = {
        "rows": _rows_file(spec, data, clusters),
        "centres": csv_bytes(counts.join(pd.DataFrame(centres, columns=names))),
        "profile": csv_bytes(described),
        "picture": cluster_picture(shown, title=title, k_scores=scores, score_name=score_name),
    }
    if scores:
        files["k"] = csv_bytes(pd.DataFrame(scores.items(), columns=["k", "score"]))
    written = outputs.write(files, force)

    lines = [
        f"{title}; SSE {np.sum((found.points - fitted[found.labels]) ** 2):.8g}.",
        _about_k(found.choice, k_max, len(points)) if found.choice else "",
        data.describe(),
        data.on_missing_values,
        ""
        if is_a_map and spec.scale == "none"
        else _about_scale(spec, found, spread_ratio(complete), logged),
        _about_weights([data.features[j] for j in found.weighted]),
        *descriptions(described, logged),
        about_outliers(data, found, fitted),
    ]
    return Clustered(list(filter(None, lines)), written)
