"""The clusters of each algorithm's best run, as tiles of points in the plane."""

import math

import numpy as np

from metabench.core.phrases import listing
from metabench.data.projection import MOST_POINTS, plane_of, shown_rows
from metabench.records.results import TaskDetails
from metabench.report.drawing import Drawing, Drawings, NoDrawing, pages
from metabench.report.segmented import images_of
from metabench.report.view import View

Tile = tuple[str, np.ndarray, np.ndarray, np.ndarray]


def tiles(details: TaskDetails, titles: dict[str, str]) -> list[Tile]:
    """Return a tile for the best run on one dataset of each algorithm that has a title here."""
    cloud, table, stored = details.points, details.solutions, details.labels
    assert cloud is not None
    shown, project = shown_rows(cloud), plane_of(cloud)
    points = cloud[shown]
    flat = project(points)
    found = []
    for algorithm, title in titles.items():
        centres = table[table["algorithm"] == algorithm].iloc[:, -points.shape[1] :].to_numpy(dtype=float)
        if not len(centres):
            found.append((f"{title}, no run", flat[:0], flat[:0], np.empty(0, int)))
            continue
        if algorithm in stored and len(stored) == len(cloud):
            labels = stored[algorithm].to_numpy()[shown].astype(int) - 1
        else:
            labels = np.argmin([np.square(points - centre).sum(axis=1) for centre in centres], axis=0)
        clustered, colours = labels >= 0, labels.copy()  # noise keeps its -1
        used, labels = np.unique(labels[clustered], return_inverse=True)
        crosses = project(centres[used] if used.max(initial=0) < len(centres) else centres)
        across = np.bincount(labels, flat[clustered, 0]) / np.bincount(labels)
        colours[clustered] = across.argsort().argsort()[labels]  # so that colours agree between tiles
        both = np.vstack([flat, crosses])
        low, span = both.min(axis=0), np.ptp(both, axis=0)
        both = np.divide(both - low, span, out=np.full_like(both, 0.5), where=span > 0)
        found.append((f"{title}, k={len(used)}", both[: len(flat)], both[len(flat) :], colours))
    return found


def drawings(view: View, algorithms: list[str], note: str) -> Drawings:
    """Yield the scatter plots of these algorithms' best runs, or the reason why there are none."""
    tables = [name for name in view.datasets if name not in images_of(view)]
    found = {name: view.details(name).points for name in tables if len(view.details(name).solutions)}
    if not view.may_have_clusters or not tables:
        return
    if not found:
        yield NoDrawing("The clusters are not drawn: these results have no centres/ folder.", "clusters")
        return
    datasets = {name: points for name, points in found.items() if points is not None}
    if absent := [view.dataset(name) for name in found if name not in datasets]:
        yield NoDrawing(
            f"The clusters of {listing(absent)} are not drawn: results hold no copy of the data, "
            "and the original file has moved or changed.",
            "clusters",
        )
    columns = math.ceil(len(algorithms) / math.ceil(len(algorithms) / 8))
    rows = math.ceil(len(algorithms) / columns)  # for each dataset
    abreast = max(1, min(6 // len(algorithms), len(datasets)))  # datasets side by side
    for page, names in pages("clusters", list(datasets), abreast * max(1, 6 // rows), abreast):
        panels: list[Tile | None] = []
        for name in names:
            titles = {label: f"{view.dataset(name)}\n{view.algorithm(label)}" for label in algorithms}
            panels += tiles(view.details(name), titles)
            panels += [None] * (rows * columns - len(algorithms))
        lines = [view.under("The clusters of each algorithm's best run") + "."]
        lines.append("Crosses are the cluster centres (centroids).")
        if view.has("noise"):
            lines.append("Pale grey points are noise.")
        if any(datasets[name].shape[1] > 2 for name in names):
            lines.append(
                "Data with more than two features are shown on their first two principal components."
            )
        if any(len(datasets[name]) > MOST_POINTS for name in names):
            lines.append(f"At most {MOST_POINTS:,} points are shown.")
        caption = " ".join([*lines, note, *view.caveats(names)])
        yield Drawing(page, caption, "clusters", {"panels": panels, "columns": columns * abreast})
