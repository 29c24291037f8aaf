"""Each kind of panel, drawn from plain arrays onto the axes given."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba

from metabench.analysis.ranking import cliques
from metabench.report.style import COLOURS, DPI, FAINT, INK, Look, ticks

CURVE_POINTS = 150
SCATTER_POINTS = 3100
_CLUSTER_COLOURS = [colour for colour in COLOURS.values() if colour != "#000000"]


def _scale(ax: Axes, axis: str, values: np.ndarray) -> None:
    """Fit an axis to the finite values: logarithmic over a wide range, and never zoomed in on noise."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    log = bool(low > 0 and high > 30 * low)
    pad = max(0.05 * (high - low), 1e-4 * abs(high)) or 0.5
    limits = (low / (high / low) ** 0.05, high * (high / low) ** 0.05) if log else (low - pad, high + pad)
    if log:
        ax.set(**{f"{axis}scale": "log"})
    ax.set(**{f"{axis}lim": limits})
    ticks(getattr(ax, f"{axis}axis"), 3 if axis == "x" else 4, log=log)


def curves(
    ax: Axes, lines: Sequence[tuple[Look, np.ndarray]], *, log_x: bool, record: float = np.nan
) -> None:
    """Each array has the columns x and y, and for a band its lower and upper edges too.

    The first steps of an unusually bad start run off the top, so that they do not flatten the rest.
    """
    drawn, starts, ends = [np.array([record])], [], []
    if log_x:
        ax.set_xscale("log")
    for place, (look, line) in enumerate(lines):
        line = line[np.isfinite(line[:, :2]).all(axis=1) & ((line[:, 0] > 0) | (not log_x))]
        if not len(line):
            continue
        drawn.append(line[len(line) // 50 :, 1:].ravel())
        starts.append(line[0, 1])
        ends.append((*line[-1, :2], look.colour))
        if len(line) > CURVE_POINTS:  # the early steps matter, on either kind of axis
            steps = [space(1, len(line), CURVE_POINTS // 2) for space in (np.geomspace, np.linspace)]
            line = line[np.unique(np.rint(steps)).astype(int) - 1]
        x, y, *band = line.T
        if band:
            ax.fill_between(x, *band, color=look.colour, alpha=0.16, linewidth=0)
        along = np.log(x) if log_x else x
        shares = (np.arange(3) + (place + 0.5) / len(lines)) / 3  # staggered, so that markers do not pile up
        marked = np.searchsorted(along, along[0] + shares * (along[-1] - along[0])).clip(max=len(x) - 1)
        ax.plot(
            x,
            y,
            color=look.colour,
            linestyle=look.dashes,
            marker=look.marker,
            markersize=3,
            markevery=list(marked),
        )
    if not ends:
        ax.text(0.5, 0.5, "no finite value", transform=ax.transAxes, ha="center")
        ax.set_axis_off()
        return
    last = max(x for x, _, _ in ends)
    for stop, level, colour in ends:
        if stop < last:
            ax.plot([stop, last], [level, level], color=colour, linewidth=0.5, zorder=1)
    if np.isfinite(record):
        ax.axhline(record, color=FAINT, linewidth=0.7, zorder=1)
    ax.margins(x=0.01)
    ticks(ax.xaxis, 4 if ax.bbox.width < 4 * DPI else 8, log=log_x, whole=True)
    _scale(ax, "y", np.concatenate([*drawn, [np.median(starts)]]))


def _rectangle(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def boxes(ax: Axes, samples: Sequence[np.ndarray], looks: Sequence[Look], record: float) -> None:
    """Tukey's box plots, one above another. Values that are not finite are counted, not drawn."""
    shapes, colours, whiskers, medians, outliers = [], [], [], [], []
    for y, (sample, look) in enumerate(zip(samples, looks, strict=True)):
        values = sample[np.isfinite(sample)]
        if lost := len(sample) - len(values):
            ax.text(
                1,
                y,
                f"{lost} infinite",
                transform=ax.get_yaxis_transform(),
                size=5.5,
                ha="right",
                va="center",
            )
        if not len(values):
            continue
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
        inside = (values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))
        shapes.append(_rectangle(low, high, y - 0.32, y + 0.32))
        colours.append(look.colour)
        whiskers.append([(values[inside].min(initial=low), y), (values[inside].max(initial=high), y)])
        medians.append([(median, y - 0.32), (median, y + 0.32)])
        outliers += [(value, y) for value in values[~inside]]
    faces = [to_rgba(colour, 0.35) for colour in colours]
    ax.add_collection(LineCollection(whiskers, colors=colours, linewidths=0.8), autolim=False)
    ax.add_collection(
        PolyCollection(shapes, facecolors=faces, edgecolors=colours, linewidths=0.8), autolim=False
    )
    ax.add_collection(LineCollection(medians, colors=colours, linewidths=1.8), autolim=False)
    if outliers:
        ax.plot(
            *np.transpose(outliers), "o", markersize=2, color=FAINT, fillstyle="none", markeredgewidth=0.5
        )
    if np.isfinite(record):
        ax.axvline(record, color=FAINT, linewidth=0.7, zorder=0)
    ax.set_ylim(len(samples) - 0.4, -0.6)
    _scale(ax, "x", np.concatenate([*samples, [record]]))


def bars(ax: Axes, heights: np.ndarray, looks: Sequence[Look]) -> None:
    """A group of bars for each row. If a few would dwarf the rest, markers on a logarithmic axis."""
    groups, each = heights.shape
    width = 0.8 / each
    centres = np.arange(groups)[:, None] - 0.4 + width * (np.arange(each) + 0.5)
    finite = np.isfinite(heights)
    for x in centres[np.isinf(heights)]:
        ax.text(x, 1, "∞", transform=ax.get_xaxis_transform(), ha="center", va="top")
    ax.set_xlim(-0.6, groups - 0.4)
    ax.grid(axis="y")
    values = heights[finite]
    if values.size and values.min() > 0 and values.max() > 50 * np.median(values):
        for x, y, look in zip(centres.T, heights.T, looks, strict=True):
            ax.plot(x, y, look.marker, color=look.colour, markersize=3)
        _scale(ax, "y", values)
        return
    shapes = [
        _rectangle(x - width / 2, x + width / 2, 0, y) for x, y in zip(centres[finite], values, strict=True)
    ]
    colours = [looks[column].colour for column in np.nonzero(finite)[1].tolist()]
    ax.add_collection(
        PolyCollection(shapes, facecolors=colours, edgecolors="white", linewidths=0.2), autolim=False
    )
    ax.set_ylim(
        1.05 * values.min(initial=0), 1.05 * values.max(initial=0) or float(values.min(initial=0) == 0)
    )
    ticks(ax.yaxis, 3 if ax.bbox.height < 1.5 * DPI else 6)


def critical_difference_rows(ranks: np.ndarray, difference: float) -> float:
    """How many lines of text the diagram is tall."""
    return 3 + 0.45 * len(cliques(np.sort(ranks), difference)) + (len(ranks) + 1) // 2


def critical_difference(
    ax: Axes, ranks: np.ndarray, names: Sequence[str], looks: Sequence[Look], difference: float
) -> None:
    """Demšar's diagram: a bar joins algorithms that the Nemenyi test does not tell apart."""
    k, order = len(ranks), np.argsort(ranks, kind="stable")
    joined = cliques(ranks[order], difference)
    end = max(k, 1 + difference)
    ax.set(
        xlim=(1 - 0.52 * (end - 1), end + 0.52 * (end - 1)),
        ylim=(critical_difference_rows(ranks, difference) - 2.2, -2.2),
    )
    ax.set_axis_off()
    marks = range(1, k + 1, 1 + k // 21)
    rules: list[tuple[float, ...]] = [(1, 0, k, 0), (1, -1.5, 1 + difference, -1.5)]
    rules += [(x, 0, x, -0.25) for x in marks] + [(x, -1.35, x, -1.65) for x in (1, 1 + difference)]
    segments = list(np.reshape(rules, (-1, 2, 2)))
    ax.add_collection(LineCollection(segments, colors=INK, linewidths=0.8), autolim=False)
    ax.text(1 - 0.02 * (end - 1), -1.5, f"CD = {difference:.3f}", ha="right", va="center")
    for x in marks:
        ax.text(x, -0.35, str(x), ha="center", va="bottom", size=6.5)
    for place, i in enumerate(order):
        left = place < (k + 1) // 2
        y = 1 + 0.45 * len(joined) + (place if left else k - 1 - place)
        edge, step = (1, -0.02 * (end - 1)) if left else (k, 0.02 * (end - 1))
        ax.plot(
            [ranks[i], ranks[i], edge + step],
            [0, y, y],
            color=looks[i].colour,
            marker=looks[i].marker,
            markersize=4,
            markevery=[0],
        )
        ax.text(
            edge + 2 * step, y, f"{names[i]} ({ranks[i]:.2f})", ha="right" if left else "left", va="center"
        )
    for row, (first, last) in enumerate(joined):
        span = ranks[order[[first, last]]]
        ax.plot(
            span + np.array([-0.008, 0.008]) * (end - 1),
            [0.6 + 0.45 * row] * 2,
            color=INK,
            linewidth=2.4,
            gid="clique",
        )


def projection(
    points: np.ndarray, features: Sequence[str]
) -> tuple[Callable[[np.ndarray], np.ndarray], list[str]]:
    """A map into the plane and its axes' names: the features themselves, or two principal components."""
    if points.shape[1] <= 2:
        return (lambda rows: np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))), [*features, ""][:2]
    mean = points.mean(axis=0)
    sample = points[thinned(len(points), min(SCATTER_POINTS, max(200, 10**6 // points.shape[1])))]
    _, spread, directions = np.linalg.svd(np.vstack([sample, mean]) - mean, full_matrices=False)
    shares = spread[:2] ** 2 / (np.sum(spread**2) or 1)
    names = [f"principal component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]
    return (lambda rows: (rows - mean) @ directions[:2].T), names


def thinned(rows: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def scatter(ax: Axes, points: np.ndarray, labels: np.ndarray, centres: np.ndarray, size: float) -> None:
    """Points of the plane coloured by cluster, and a cross on each centre."""
    shades = labels % len(_CLUSTER_COLOURS)
    size *= float(np.clip((300 / len(points)) ** 0.3, 0.5, 1.3))
    for shade in np.unique(shades):
        ax.plot(
            *points[shades == shade].T, "o", color=_CLUSTER_COLOURS[shade], markersize=size, markeredgewidth=0
        )
    cross = 4.5 + size if len(centres) < 12 else 3 + size
    ax.plot(*centres.T, "X", color="black", markersize=cross, markeredgecolor="white", markeredgewidth=0.5)
