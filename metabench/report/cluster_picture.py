"""The picture of one clustering."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

MOST_POINTS = 12_000
MOST_NUMBERED = 100
# Okabe and Ito's colour-blind-safe palette, then colours of Paul Tol's schemes.
_COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#882255",
    "#999933",
    "#888888",
    "#44AA99",
]
_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # users' names stay text
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _short(name: str, most: int) -> str:
    name = " ".join("".join(char if char.isprintable() else " " for char in name).split())
    return name if len(name) <= most else f"{name[: most - 1]}…"


def _scatter(
    ax: Axes, points: np.ndarray, labels: np.ndarray, centres: np.ndarray, names: Sequence[str]
) -> None:
    """The features themselves, or their first two principal components."""
    if points.shape[1] == 1:
        heights = np.random.default_rng(0).uniform(-1, 1, len(points))
        points, centres = np.column_stack([points, heights]), np.pad(centres, ((0, 0), (0, 1)))
        names = [names[0], "(spread at random)"]
        ax.set(yticks=[], ylim=(-3, 3))
    elif points.shape[1] > 2:
        mean = points.mean(axis=0)
        some = points[: max(200, 10**6 // points.shape[1])]
        _, spread, directions = np.linalg.svd(np.vstack([some, mean]) - mean, full_matrices=False)
        shares = spread[:2] ** 2 / (np.sum(spread**2) or 1)
        names = [f"principal component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]
        points, centres = (points - mean) @ directions[:2].T, (centres - mean) @ directions[:2].T
    size = float(np.clip(70 / np.sqrt(len(points)), 1.5, 5))
    for shade, colour in enumerate(_COLOURS):
        ax.plot(*points[labels % len(_COLOURS) == shade].T, "o", color=colour, ms=size, markeredgewidth=0)
    ax.plot(*centres.T, "X", color="black", ms=7, markeredgecolor="white", markeredgewidth=0.5)
    for number, centre in enumerate(centres[:MOST_NUMBERED], 1):
        ax.annotate(str(number), centre, (4, 4), textcoords="offset points", weight="bold")
    ax.set(xlabel=_short(names[0], 50), ylabel=_short(names[1], 50))


def cluster_picture(
    points: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    features: Sequence[str],
    *,
    title: str,
    k_scores: dict[int, float] | None = None,
) -> bytes:
    """A PNG of one clustering; with `k_scores`, beside the score of each k tried."""
    shown = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
    note = "Crosses are the centres."
    if len(shown) < len(points):
        note += f" {len(shown):,} of the {len(points):,} points are shown."
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((7.2, 3.6 if k_scores else 5.4), dpi=170, layout="constrained")
        figure.suptitle(_short(title, 90))
        figure.supxlabel(note, size=7)
        axes = figure.subplots(1, 2 if k_scores else 1, squeeze=False)[0]
        _scatter(axes[0], points[shown], labels[shown], centres, features)
        if k_scores:
            axes[1].plot(list(k_scores), list(k_scores.values()), "o-", ms=2.5, color=_COLOURS[0])
            axes[1].axvline(len(centres), color=_COLOURS[1], linewidth=0.8, zorder=0)
            axes[1].set(xlabel=f"k (chosen: {len(centres)})", ylabel="score of a mixture of k Gaussians")
            axes[1].xaxis.set_major_locator(MaxNLocator(8, integer=True))
        content = BytesIO()
        figure.savefig(content, format="png")
    return content.getvalue()
