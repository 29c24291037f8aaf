"""The look of every figure: a fixed style per algorithm, and a sheet of panels laid out by arithmetic.

Matplotlib's layout engines draw a figure once more to measure it, which doubles the time of a report.
"""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

WIDTH = 7.2
"""Of every figure, in inches: the text of a two-column journal page."""
DPI = 170
INK, FAINT = "#222222", "#666666"

# Okabe and Ito's palette, then colours of Paul Tol's and ColorBrewer's colour-blind-safe schemes.
COLOURS = {
    "mfo": "#0072B2",
    "bha": "#D55E00",
    "mvo": "#009E73",
    "hho": "#CC79A7",
    "gwo": "#E69F00",
    "kmeans": "#56B4E9",
    "memetic": "#000000",
    "hfapso": "#332288",
    "fa": "#882255",
    "pso": "#999933",
    "random_search": "#888888",
    "de": "#8C510A",
    "cmaes": "#AA4499",
    "kmeans_pp": "#117733",
    "hcfapso": "#EE7733",
    "hvsfapso": "#44AA99",
    "autotlbo": "#004488",
    "acde": "#DDAA33",
    "autoga": "#BB5566",
}
_MARKERS = "osD^vPX<>*hp"
_DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (2.5, 1))]

_SETTINGS: dict[Any, Any] = {
    "font.size": 7.5,
    "text.parse_math": False,  # users' names stay text
    "text.color": INK,
    "text.hinting": "none",
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "pdf.compression": 3,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "labelsize": 6.5,
            "color": FAINT,
            "labelcolor": INK,
            "major.size": 2,
            "major.pad": 2,
        }.items()
    },
}


class Look(NamedTuple):
    colour: str
    marker: str
    dashes: Any


def looks(algorithms: Sequence[str]) -> dict[str, Look]:
    """A built-in algorithm always has its own look; others take the free ones in order.

    Marker and dashes change along with the colour, so that colour is never the only clue.
    """
    places = {name: place for place, name in enumerate(COLOURS)}
    free = (place for place in count() if place not in {places.get(name) for name in algorithms})
    colours = list(COLOURS.values())
    chosen = {name: places[name] if name in places else next(free) for name in algorithms}
    return {
        name: Look(colours[i % len(colours)], _MARKERS[i % len(_MARKERS)], _DASHES[i % len(_DASHES)])
        for name, i in chosen.items()
    }


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save within this. It leaves a notebook's own settings alone."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def shorten(name: str, most: int = 26) -> str:
    """The end stays: it tells variants apart and carries the marks."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most - most // 2 - 1) :]}"


def inches(names: Sequence[str]) -> float:
    """About how wide the longest is as a tick's label."""
    return 0.056 * max(len(name) + 0.3 * sum(char.isupper() for char in name) for name in names)


class Room(NamedTuple):
    """Inches around each panel, and more at the sheet's left and under its last row."""

    left: float = 0.52
    bottom: float = 0.24
    top: float = 0.24
    margin: float = 0.0
    last: float = 0.0


def sheet(
    title: str,
    panels: int,
    columns: int,
    height: float,
    *,
    legend: Sequence[tuple[Artist, str]] = (),
    xlabel: str = "",
    notes: Sequence[str] = (),
    room: Room = Room(),  # noqa: B008
) -> tuple[Figure, list[Axes]]:
    """A title and legend, rows of panels `height` inches tall, and notes."""
    rows = math.ceil(panels / columns)
    titles = textwrap.wrap(title, 92)
    lines = [line for note in notes for line in textwrap.wrap(note, 135)]
    labels = [shorten(label) for _, label in legend]
    across = max(1, int((WIDTH - 0.2) / (1.1 * inches(labels) + 0.46))) if legend else 1
    legend_rows = math.ceil(len(legend) / across)
    under_title = 0.12 + 0.16 * len(titles)
    head, foot = under_title + 0.16 * legend_rows, 0.06 + 0.115 * len(lines) + 0.16 * bool(xlabel) + room.last
    tile_width, tile_height = (WIDTH - 0.15 - room.margin) / columns, room.top + height + room.bottom
    total = head + rows * tile_height + foot

    figure = Figure((WIDTH, total), dpi=DPI)
    figure.text(0.1 / WIDTH, 1 - 0.08 / total, "\n".join(titles), size=9.5, va="top")
    figure.text(0.1 / WIDTH, 0.06 / total, "\n".join(lines), size=6.5, va="bottom", color="#444444")
    figure.text(0.52, foot / total, xlabel, ha="center", va="top")
    if legend:
        figure.legend(
            [handle for handle, _ in legend],
            labels,
            loc="upper left",
            bbox_to_anchor=(0.1 / WIDTH, 1 - under_title / total),
            ncols=math.ceil(len(legend) / legend_rows),
            borderpad=0,
            borderaxespad=0,
            handlelength=2.4,
            handletextpad=0.5,
            columnspacing=1.4,
        )
    axes = []
    for place in range(panels):
        row, column = divmod(place, columns)
        x, y = (
            room.margin + column * tile_width + room.left,
            foot + (rows - 1 - row) * tile_height + room.bottom,
        )
        axes.append(figure.add_axes((x / WIDTH, y / total, (tile_width - room.left) / WIDTH, height / total)))
    return figure, axes


def _short(value: float, _: object = None) -> str:
    if abs(value) >= 1e12 or 0 < abs(value) < 1e-4:
        return f"{value:.6g}"
    for unit, letter in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= unit:
            return f"{value / (1e3 if letter == 'k' else unit):.7g}{letter}"
    return f"{value + 0.0:.7g}"


def ticks(axis: Axis, most: int = 4, *, log: bool = False, whole: bool = False) -> None:
    """Few ticks with plain labels; matplotlib's own typeset powers of ten are slow."""
    low, high = sorted(axis.get_view_interval())
    if log and high > 10 * low:
        axis.set_major_locator(
            LogLocator(
                numticks=most + (1 if high > 1e5 * low else 3), subs=(1,) if high > 100 * low else (1, 3)
            )
        )
    else:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(_short))


def save(figure: Figure, kind: str) -> bytes:
    """As "png" or "pdf". The same figure gives the same bytes."""
    options: dict[str, Any] = (
        {"pil_kwargs": {"compress_level": 3}} if kind == "png" else {"metadata": {"CreationDate": None}}
    )
    content = BytesIO()
    figure.savefig(content, format=kind, **options)
    return content.getvalue()
