"""The clusters of each algorithm's best run, as tiles of points in the plane."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from metabench.analysis.results import side_table
from metabench.core.files import safe_name
from metabench.core.phrases import listing
from metabench.experiment.originals import points_of
from metabench.report.drawing import Drawing, Drawings, NoDrawing, pages
from metabench.report.view import View

MOST_POINTS = 3100

Tile = tuple[str, np.ndarray, np.ndarray, np.ndarray]


def projection(points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A map into the plane: the features themselves, or two principal components."""
    if points.shape[1] <= 2:
        return lambda rows: np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))
    mean = points.mean(axis=0)
    sample = points[_thinned(len(points), max(200, 10**6 // points.shape[1]))]
    directions = np.linalg.svd(np.vstack([sample, mean]) - mean, full_matrices=False)[2]
    return lambda rows: (rows - mean) @ directions[:2].T


def _thinned(rows: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def _file(view: View, kind: str, dataset: str) -> Path:
    return Path(kind, safe_name(view.objective), f"{safe_name(dataset)}.csv")


def _points(view: View, folder: Path, name: str) -> np.ndarray | None:
    """A folder of format 1 holds a sample of them."""
    sample = side_table(view.results, Path("points", f"{safe_name(name)}.csv"), [])
    if len(sample):
        return sample.to_numpy(dtype=float)
    dataset = points_of(folder, view.results.manifest, name)
    return None if dataset is None else dataset.points


def _tiles(
    view: View, name: str, cloud: np.ndarray, table: pd.DataFrame, algorithms: list[str]
) -> list[Tile]:
    shown = _thinned(len(cloud), MOST_POINTS)
    points = cloud[shown]
    stored = side_table(view.results, _file(view, "labels", name), ["row"])
    project = projection(points)
    flat = project(points)
    tiles = []
    for algorithm in algorithms:
        centres = table[table["algorithm"] == algorithm].iloc[:, -points.shape[1] :].to_numpy(dtype=float)
        title = f"{view.dataset(name)}\n{view.algorithm(algorithm)}"
        if not len(centres):
            tiles.append((f"{title}, no run", flat[:0], flat[:0], np.empty(0, int)))
            continue
        if algorithm in stored and len(stored) == len(cloud):
            labels = stored[algorithm].to_numpy()[shown].astype(int) - 1
        else:
            labels = np.argmin([np.square(points - centre).sum(axis=1) for centre in centres], axis=0)
        used, labels = np.unique(labels, return_inverse=True)
        crosses = project(centres[used] if used[-1] < len(centres) else centres)
        across = np.bincount(labels, flat[:, 0]) / np.bincount(labels)
        colours = across.argsort().argsort()[labels]  # like clusters get like colours in every tile
        both = np.vstack([flat, crosses])
        low, span = both.min(axis=0), np.ptp(both, axis=0)
        both = np.divide(both - low, span, out=np.full_like(both, 0.5), where=span > 0)
        tiles.append((f"{title}, k={len(used)}", both[: len(flat)], both[len(flat) :], colours))
    return tiles


def drawings(view: View, algorithms: list[str], note: str) -> Drawings:
    folder = view.results.folder
    centres = {
        name: side_table(view.results, _file(view, "centres", name), ["algorithm"]) for name in view.datasets
    }
    centres = {name: table for name, table in centres.items() if len(table)}
    if folder is None or not centres:
        if not view.functions:
            yield NoDrawing("The clusters are not drawn: these results have no centres/ folder.", "clusters")
        return
    found = {name: _points(view, folder, name) for name in centres}
    datasets = {name: dataset for name, dataset in found.items() if dataset is not None}
    if absent := [view.dataset(name) for name in found if name not in datasets]:
        yield NoDrawing(
            f"The clusters of {listing(absent)} are not drawn: results hold no copy of the data, "
            "and the original file has moved or changed.",
            "clusters",
        )
    columns = math.ceil(len(algorithms) / math.ceil(len(algorithms) / 6))
    rows = math.ceil(len(algorithms) / columns)  # for each dataset
    abreast = max(1, min(6 // len(algorithms), len(datasets)))  # datasets side by side
    for page, names in pages("clusters", list(datasets), abreast * max(1, 6 // rows), abreast):
        tiles: list[Tile | None] = []
        for name in names:
            tiles += _tiles(view, name, datasets[name], centres[name], algorithms)
            tiles += [None] * (rows * columns - len(algorithms))
        lines = [view.under("The clusters of each algorithm's best run") + ". Crosses are the centres."]
        if any(datasets[name].shape[1] > 2 for name in names):
            lines.append(
                "Data with more than two features are shown on their first two principal components."
            )
        if any(len(datasets[name]) > MOST_POINTS for name in names):
            lines.append(f"At most {MOST_POINTS:,} points are shown.")
        caption = " ".join([*lines, note, *view.caveats(names)])
        yield Drawing(page, caption, "clusters", {"panels": tiles, "columns": columns * abreast})
