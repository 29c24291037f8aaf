"""The figures of a report."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from scipy.spatial.distance import cdist

from metabench.analysis.measures import SCORES, describe
from metabench.analysis.results import side_table
from metabench.analysis.summary import samples
from metabench.core.files import safe_name
from metabench.report import panels
from metabench.report.style import (
    FAINT,
    WIDTH,
    Look,
    Room,
    inches,
    looks,
    save,
    sheet,
    shorten,
    styled,
    ticks,
)
from metabench.report.view import View

T = TypeVar("T")
Looks = dict[str, Look]


class Picture(NamedTuple):
    name: str
    """For its files."""
    title: str
    png: bytes
    pdf: bytes


Drawn = Iterator[tuple[str, str, Figure]]
"""A name, a title and the figure."""


def _pages(name: str, items: Sequence[T], most: int, step: int = 1) -> Iterator[tuple[str, Sequence[T]]]:
    """Even pages of at most `most` items, in whole rows of `step`, numbered if there are several."""
    pages = math.ceil(len(items) / most)
    size = step * math.ceil(len(items) / pages / step) if pages else 1
    for page, start in enumerate(range(0, len(items), size), 1):
        yield f"{name}-{page}" if pages > 1 else name, items[start : start + size]


def _columns(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def _line_legend(view: View, styles: Looks) -> list[tuple[Artist, str]]:
    return [
        (Line2D([], [], color=colour, marker=marker, markersize=3.5, linestyle=dashes), view.algorithm(name))
        for name, (colour, marker, dashes) in styles.items()
    ]


def _records(view: View) -> pd.Series:
    return view.grid("best_known").min(axis="columns")


def _record_legend(records: pd.Series) -> list[tuple[Artist, str]]:
    return [(Line2D([], [], color=FAINT, linewidth=0.7), "best known")] * bool(records.notna().any())


def _per_dataset(view: View, kind: str, needs: list[str]) -> dict[str, pd.DataFrame]:
    where = Path(kind, safe_name(view.objective))
    found = {
        name: side_table(view.results, where / f"{safe_name(name)}.csv", needs) for name in view.datasets
    }
    return {name: table for name, table in found.items() if len(table)}


def _critical_differences(view: View, styles: Looks) -> Drawn:
    for group in reversed(view.groups):
        rows = view.rows("ranks", group)
        ranks, difference = rows["mean_rank"].to_numpy(), rows["critical_difference"].iloc[0]
        if np.isnan(difference):
            continue
        title = f"Mean ranks by {view.title}: {view.group(group)} datasets ({rows['datasets'].iloc[0]})"
        note = (
            "Rank 1 is best. A bar joins algorithms that the Nemenyi test does not tell apart "
            f"at alpha {view.comparison.alpha:g}; CD is its critical difference."
        )
        height = 0.17 * panels.critical_difference_rows(ranks, difference)
        figure, (ax,) = sheet(
            title, 1, 1, height, notes=[note, *view.rank_caveats()], room=Room(0.15, 0.05, 0.05)
        )
        names = [shorten(view.algorithm(name), 22) for name in rows["algorithm"]]
        panels.critical_difference(ax, ranks, names, [styles[name] for name in rows["algorithm"]], difference)
        yield f"critical-difference-{safe_name(group)}", title, figure


def _boxes(view: View, styles: Looks) -> Drawn:
    cells, records = samples(view.runs, view.measure), _records(view)
    names = [shorten(view.algorithm(name)) for name in styles]
    height = 0.25 + 0.125 * len(names)
    several = view.summary["runs"].max() > 1
    title = f"{view.title}{' of each run' * bool(several)}, {view.direction}"
    for name, datasets in _pages("boxes", view.datasets, 3 * max(1, int(9 / (height + 0.5))), 3):
        columns = _columns(len(datasets))
        notes = ["A box spans the quartiles, a whisker reaches the last run within 1.5 boxes of it."] * bool(
            several
        )
        figure, axes = sheet(
            title,
            len(datasets),
            columns,
            height,
            legend=_record_legend(records[datasets]),
            notes=notes + view.caveats(datasets),
            room=Room(left=0.25, margin=inches(names) - 0.05),
        )
        for place, (ax, dataset) in enumerate(zip(axes, datasets, strict=True)):
            runs = [cells.get((view.objective, dataset, name), np.empty(0)) for name in styles]
            panels.boxes(ax, runs, list(styles.values()), records[dataset])
            ax.set_title(shorten(view.dataset(dataset)))
            labels = names if place % columns == 0 else []
            ax.set_yticks(range(len(labels)), labels)
        yield name, title, figure


def _convergence(view: View, styles: Looks) -> Drawn:
    tables = _per_dataset(
        view, "convergence", ["algorithm", "iteration", "evaluations", "median", "best", "worst"]
    )
    records = _records(view)
    by_evaluations = (view.results.manifest.get("config") or {}).get("evaluations")
    for x, unit in (("iteration", "iterations"), ("evaluations", "evaluations"))[bool(by_evaluations) :]:
        title = f"Best {view.value_title} so far against {unit}"
        for name, datasets in _pages(f"convergence-{unit}", list(tables), 18, 3):
            quartiles = all("q25" in tables[dataset] for dataset in datasets)
            band, edges = ("the middle half", ["q25", "q75"]) if quartiles else ("all", ["best", "worst"])
            figure, axes = sheet(
                title,
                len(datasets),
                _columns(len(datasets)),
                1.1 if len(datasets) > 12 else 1.35 if len(datasets) > 2 else 2.2,
                legend=_line_legend(view, styles) + _record_legend(records[datasets]),
                xlabel=unit,
                notes=[
                    f"The line is the median, and the band holds {band} of the runs. "
                    "A thin line carries on the value at which an algorithm stopped.",
                    *view.caveats(datasets),
                ],
            )
            for ax, dataset in zip(axes, datasets, strict=True):
                lines = [
                    (styles[algorithm], rows[[x, "median", *edges]].to_numpy(dtype=float))
                    for algorithm, rows in tables[dataset].groupby("algorithm", sort=False)
                    if algorithm in styles
                ]
                panels.curves(ax, lines, log_x=x == "evaluations", record=records[dataset])
                ax.set_title(shorten(view.dataset(dataset)))
            yield name, title, figure


def _ecdf(view: View, styles: Looks) -> Drawn:
    table = side_table(view.results, Path("ecdf.csv"), ["objective", "algorithm", "evaluations", "share"])
    lines = [
        (styles[name], rows[["evaluations", "share"]].to_numpy(dtype=float))
        for name, rows in table[table["objective"] == view.objective].groupby("algorithm", sort=False)
        if name in styles
    ]
    if lines:
        title = f"Share of targets reached on {view.value_title}{view.signs(view.datasets)}, higher is better"
        note = (
            "Over all datasets and runs. Targets are relative gaps to the best known value or, "
            "where there is none, to the best found."
        )
        legend, notes = _line_legend(view, styles), [note, *view.caveats()]
        figure, (ax,) = sheet(
            title, 1, 1, 2.6, legend=legend, xlabel="evaluations", notes=notes, room=Room(top=0.1)
        )
        panels.curves(ax, lines, log_x=True)
        ax.set(yscale="linear", ylim=(-0.02, 1.02))
        ticks(ax.yaxis, 6)
        ax.grid(axis="y")
        yield "ecdf", title, figure


def _clusters(view: View, styles: Looks) -> Drawn:
    tables = _per_dataset(view, "centres", ["algorithm", "cluster"])
    clouds = {name: side_table(view.results, Path("points", f"{safe_name(name)}.csv"), []) for name in tables}
    columns = math.ceil(len(styles) / math.ceil(len(styles) / 6))
    rows = math.ceil(len(styles) / columns)  # for each dataset
    abreast = max(1, 6 // len(styles))  # datasets side by side
    drawable = [name for name in tables if len(clouds[name])]
    abreast = min(abreast, len(drawable) or 1)
    height = min(2.6, WIDTH / (columns * abreast) - 0.15)
    title = view.under("Clusters of each algorithm's best run")
    for name, datasets in _pages("clusters", drawable, abreast * max(1, 6 // rows), abreast):
        notes = ["Crosses are the centres, and each point has the colour of the nearest."]
        if any(clouds[dataset].shape[1] > 2 for dataset in datasets):
            notes.append(
                "Data with more than two features are shown on their first two principal components."
            )
        figure, axes = sheet(
            title,
            len(datasets) * rows * columns,
            columns * abreast,
            height,
            notes=notes + view.caveats(datasets),
            room=Room(left=0.1, bottom=0.05, top=0.32),
        )
        letters = 120 // (columns * abreast)
        for ax in axes:
            ax.set_axis_off()  # ticks are slow to draw, and the scale says little here
        for place, dataset in enumerate(datasets):
            points, table = clouds[dataset].to_numpy(dtype=float), tables[dataset]
            project, _ = panels.projection(points, list(clouds[dataset]))
            heading = shorten(view.dataset(dataset), letters)
            for ax, algorithm in zip(axes[place * rows * columns :], styles, strict=False):
                centres = (
                    table[table["algorithm"] == algorithm].iloc[:, -points.shape[1] :].to_numpy(dtype=float)
                )
                found = "no run"
                if len(centres):
                    centres = centres[np.argsort(project(centres)[:, 0])]  # like clusters get like colours
                    used, labels = np.unique(cdist(points, centres).argmin(axis=1), return_inverse=True)
                    panels.scatter(ax, project(points), labels, project(centres[used]), 1.2 + 0.6 * height)
                    found = f"k={len(used)}"
                ax.add_artist(Rectangle((0, 0), 1, 1, transform=ax.transAxes, color="#F4F4F4", zorder=0))
                ax.set_title(
                    f"{heading}\n{shorten(view.algorithm(algorithm), letters - 5)}, {found}", size=6.5, pad=2
                )
        yield name, title, figure


def _bars(view: View, styles: Looks, name: str, title: str, scores: list[str], notes: list[str]) -> Drawn:
    grids = {score: view.means(score) for score in scores if view.has(score)}
    legend = [(Patch(color=look.colour), view.algorithm(algorithm)) for algorithm, look in styles.items()]
    for page, datasets in _pages(name, view.datasets if grids else [], max(1, min(20, 200 // len(styles)))):
        labels = [shorten(view.dataset(dataset), 20) for dataset in datasets]
        columns = min(
            len(grids),
            3 if len(datasets) * len(styles) <= 12 else 2 if len(datasets) * len(styles) <= 60 else 1,
        )
        slanted = bool(inches(labels) * len(labels) > WIDTH / columns - 0.7)
        height = 2.0 if len(grids) == 1 else 0.85 if columns > 1 else 0.55
        figure, axes = sheet(
            title,
            len(grids),
            columns,
            height,
            legend=legend,
            notes=notes + view.caveats(datasets),
            room=Room(bottom=0.06, last=0.15 + 0.72 * inches(labels) * slanted, margin=0.15 * slanted),
        )
        for place, (ax, (score, grid)) in enumerate(zip(axes, grids.items(), strict=True)):
            panels.bars(ax, grid.loc[datasets].to_numpy(), list(styles.values()))
            heading, maximise = describe(score)
            ax.set_title(
                heading + {None: "", True: ", higher is better", False: ", lower is better"}[maximise]
            )
            if place < len(grids) - columns:
                ax.set_xticks([])
            elif slanted:
                ax.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
            else:
                ax.set_xticks(range(len(labels)), labels)
        yield page, title, figure


def _drawn(view: View, styles: Looks) -> Drawn:
    for draw in (_critical_differences, _boxes, _convergence, _ecdf, _clusters):
        yield from draw(view, styles)
    yield from _bars(view, styles, "seconds", view.under("Mean CPU time a run"), ["seconds"], [])
    title = view.under("Mean scores of the final partitions")
    yield from _bars(view, styles, "scores", title, list(SCORES), view.sampling())


def pictures(view: View) -> list[Picture]:
    """Every figure of one objective that the files at hand allow."""
    everyone = looks(list(view.results.runs["algorithm"].unique()))
    with styled():
        drawn = _drawn(view, {name: everyone[name] for name in view.algorithms})
        return [
            Picture(name, title, save(figure, "png"), save(figure, "pdf")) for name, title, figure in drawn
        ]
