"""The picture that `metabench cluster` draws of one clustering."""

from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from metabench.core.phrases import one_line
from metabench.data.column_roles import coordinates
from metabench.data.logarithms import offset_of
from metabench.data.projection import plane_of, sample_rows
from metabench.report import style
from metabench.report.plots import CLUSTER_COLOURS, scatter

MOST_POINTS = 12_000
MOST_NUMBERED = 25


def _short(name: str, most: int) -> str:
    name = " ".join(one_line(name).split())
    return name if len(name) <= most else f"{name[: most - 1]}…"


class Shown(NamedTuple):
    """The rows of a clustering, as the file has them and as they were clustered."""

    values: np.ndarray
    points: np.ndarray
    labels: np.ndarray
    features: list[str]
    logged: list[int]
    """The features that were clustered by their logarithms."""


def _draw_clusters(ax: Axes, flat: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> None:
    """Draw points of the plane in their clusters' colours, with a numbered cross at each cluster's mean."""
    sizes, rows = np.bincount(labels), sample_rows(len(flat), MOST_POINTS)
    centres = np.column_stack([np.bincount(labels, column) / sizes for column in flat.T])
    scatter(
        ax, flat[rows], labels[rows], centres, dot=float(np.clip(70 / np.sqrt(len(rows)), 1.5, 5)), cross=7
    )
    halo = [withStroke(linewidth=2, foreground="white")]
    for number, centre in enumerate(centres[:MOST_NUMBERED], 1):
        ax.annotate(str(number), centre, (4, 4), textcoords="offset points", weight="bold", path_effects=halo)
    ax.set(xlabel=style.wrapped(names[0], 52), ylabel=style.wrapped(names[1], 48))


def _draw_features(ax: Axes, shown: Shown) -> None:
    """Draw one or two features in the file's own units, on a logarithmic axis if they were clustered so."""
    flat, names = shown.values, [_short(name, 50) for name in shown.features]
    if len(names) == 1:
        flat = np.column_stack([flat, np.random.default_rng(0).uniform(-1, 1, len(flat))])
        names.append("(spread at random)")
        ax.set(yticks=[], ylim=(-3, 3))
    for column in shown.logged:
        set_scale = ax.set_yscale if column else ax.set_xscale
        set_scale("symlog", linthresh=offset_of(flat[:, column]) or flat[:, column].min(), linscale=0.3)
        (ax.yaxis if column else ax.xaxis).set_major_formatter("{x:g}")
    _draw_clusters(ax, flat, shown.labels, names)


def _draw_components(ax: Axes, shown: Shown) -> None:
    """Draw the first two principal components, each named by the features that weigh most in it."""
    project = plane_of(shown.points)
    assert project.variance is not None
    signs, names = [], []
    for number, (weights, part) in enumerate(zip(project.directions, project.variance, strict=True), 1):
        heaviest = np.argsort(-abs(weights), kind="stable")[:3]
        signs.append(np.sign(weights[heaviest[0]]) or 1)
        terms = [
            f"{'more' if weights[j] * signs[-1] > 0 else 'less'} {_short(shown.features[j], 24)}"
            for j in heaviest
            if abs(weights[j]) >= abs(weights[heaviest[0]]) / 2
        ]
        names.append(
            f"principal component {number} ({part:.0%} of the variance), rising with {', '.join(terms)}"
        )
    _draw_clusters(ax, project(shown.points) * signs, shown.labels, names)


def _draw_map(ax: Axes, shown: Shown, east: int, north: int) -> None:
    """Draw the rows by longitude and latitude, with north up and true proportions in the middle."""
    names = [_short(shown.features[column], 50) for column in (east, north)]
    _draw_clusters(ax, shown.values[:, [east, north]], shown.labels, names)
    ax.set_aspect(1 / max(0.2, np.cos(np.radians(np.median(shown.values[:, north])))), "datalim")


def _draw_k_scores(ax: Axes, scores: dict[int, float], chosen: int, name: str) -> None:
    """Plot the score of each number of clusters, with a vertical line at the chosen one."""
    ax.plot(list(scores), list(scores.values()), "o-", ms=2.5, color=CLUSTER_COLOURS[0])
    ax.axvline(chosen, color=CLUSTER_COLOURS[1], linewidth=0.8, zorder=0)
    ax.set(xlabel=f"k (chosen: {chosen})", ylabel=name)
    style.plain_ticks(ax.xaxis, 8, whole=True)


def cluster_picture(
    shown: Shown, *, title: str, k_scores: dict[int, float] | None = None, score_name: str = "score"
) -> bytes:
    """Return a PNG of one clustering, with a map if it has coordinates, and the score of each k if given."""
    place, panels = coordinates(shown.features, shown.values), []
    if len(shown.features) > 2:
        panels.append(partial(_draw_components, shown=shown))
    elif not place:
        panels.append(partial(_draw_features, shown=shown))
    if place:
        panels.append(partial(_draw_map, shown=shown, east=place[0], north=place[1]))
    if k_scores and len(panels) == 1:
        panels.append(
            partial(_draw_k_scores, scores=k_scores, chosen=shown.labels.max() + 1, name=score_name)
        )
    note = "Crosses are the cluster centres (centroids)."
    if shown.labels.max() >= MOST_NUMBERED:
        note += f" The {MOST_NUMBERED} largest clusters are numbered."
    if len(shown.features) > 2:
        note += " The principal components are the two directions in which the rows differ most."
    if len(shown.values) > MOST_POINTS:
        note += f" {MOST_POINTS:,} of the {len(shown.values):,} points are shown."
    with style.styled():
        figure = Figure((style.WIDTH, 3.8 if len(panels) > 1 else 5.4), dpi=style.DPI, layout="constrained")
        figure.suptitle(style.wrapped(_short(title, 90), 110))
        figure.supxlabel(style.wrapped(note, 130), size=7)
        widths = [3, 2] if k_scores and not (place and len(shown.features) > 2) else None
        for draw, ax in zip(
            panels, figure.subplots(1, len(panels), squeeze=False, width_ratios=widths)[0], strict=True
        ):
            draw(ax)
        content = BytesIO()
        figure.savefig(content, format="png")
    return content.getvalue()
