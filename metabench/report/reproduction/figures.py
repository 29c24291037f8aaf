"""A paper's figures, drawn from our runs. Each function returns None if the results lack its input."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metabench.papers.layout import Figure, Layout
from metabench.records.results import Results, TaskDetails
from metabench.report.drawing import Drawing, Look, looks
from metabench.report.scatter import Tile, tiles

MOST_POINTS = 1000
"""A longer convergence curve is thinned."""


class Selection:
    """The runs that one figure shows, under the paper's names."""

    def __init__(self, results: Results, figure: Figure, layout: Layout) -> None:
        """Choose the objective, datasets and algorithms that one of the paper's figures shows."""
        self.results, self.figure, self.layout = results, figure, layout
        self.objective = figure.objective or results.runs["objective"].iloc[0]
        runs = results.runs[results.runs["objective"] == self.objective]
        self.datasets = self._chosen(figure.datasets, runs["dataset"])
        self.algorithms = self._chosen(figure.algorithms, runs["algorithm"])

    def _chosen(self, wanted: list[str], column: pd.Series) -> list[str]:
        """Return the wanted labels that were run. By default those are all, in the paper's order."""
        ran = list(column.unique())
        return [label for label in dict.fromkeys(wanted or [*self.layout.names, *ran]) if label in ran]

    def name(self, label: str) -> str:
        """Return what the paper calls one of our labels."""
        return self.layout.name(label, self.figure)

    def details(self, dataset: str) -> TaskDetails:
        """Return the curves, solutions and points of one dataset."""
        return self.results.details.get((self.objective, dataset), TaskDetails())

    def looks(self) -> dict[str, Look]:
        """Return each algorithm's colour and marker."""
        return looks({label: self.name(label) for label in self.algorithms})


def _convergence(chosen: Selection) -> Drawing | None:
    """Draw the mean of the best value so far against the iteration, with a panel for each dataset."""
    styles, panels = chosen.looks(), {}
    for dataset in chosen.datasets:
        curves = chosen.details(dataset).curves
        if curves.empty:
            return None
        lines = {}
        for label, look in styles.items():
            line = curves[curves["algorithm"] == label][["iteration", "mean"]].to_numpy(dtype=float)
            line = line[np.isfinite(line).all(axis=1)]
            if len(line):
                lines[look] = line[np.unique(np.linspace(0, len(line) - 1, MOST_POINTS).astype(int))]
        panels[chosen.name(dataset)] = lines
    data = {"panels": panels, "key": list(styles.values()), "ylabel": chosen.name(chosen.objective)}
    return Drawing("", "", "mean_curves", data)


def _times(chosen: Selection) -> Drawing | None:
    """Draw the mean CPU time of the chosen algorithms, with a bar for each dataset and objective."""
    runs = chosen.results.runs
    runs = runs[runs["algorithm"].isin(chosen.algorithms)]
    if "seconds" not in runs:
        return None
    means = runs.pivot_table("seconds", "dataset", "objective", sort=False).reindex(chosen.datasets)
    series = {chosen.name(objective): means[objective].to_numpy() for objective in means}
    names = [chosen.name(dataset) for dataset in chosen.datasets]
    return Drawing("", "", "bars", {"series": series, "names": names, "ylabel": "mean CPU time of a run (s)"})


def _clusters(chosen: Selection) -> Drawing | None:
    """Draw the clusters of each algorithm's best run, with a tile for each dataset and algorithm."""
    panels: list[Tile] = []
    for dataset in chosen.datasets:
        details = chosen.details(dataset)
        if details.points is None or details.solutions.empty or details.labels.empty:
            return None
        data = chosen.results.manifest.dataset.get(dataset)
        if data and data.entry.get("label_as_feature"):  # the shape is seen without that coordinate
            details = replace(
                details, points=details.points[:, :-1], solutions=details.solutions.iloc[:, :-1]
            )
        titles = {label: f"{chosen.name(dataset)}\n{chosen.name(label)}" for label in chosen.algorithms}
        panels += tiles(details, titles)
    abreast = 2 if len(panels) == 4 else 3
    if len(chosen.algorithms) > 1:
        abreast = len(chosen.algorithms) * (
            2 if len(chosen.datasets) > 3 and len(chosen.algorithms) <= 3 else 1
        )
    return Drawing("", "", "clusters", {"panels": panels, "columns": abreast})


def _indices(chosen: Selection, values: pd.DataFrame) -> Drawing | None:
    """Draw our values of one table, with a panel for each of its columns and the datasets along each."""
    panels = {}
    for statistic, rows in values[values["table"] == chosen.figure.table].groupby("statistic", sort=False):
        grid = rows.pivot(index="dataset", columns="algorithm", values="ours")
        panels[chosen.name(statistic)] = grid.reindex(
            index=chosen.datasets, columns=chosen.algorithms
        ).to_numpy()
    names = [chosen.name(dataset) for dataset in chosen.datasets]
    data = {"panels": panels, "names": names, "key": list(chosen.looks().values()), "xlabel": "dataset"}
    return Drawing("", "", "dots", data) if panels else None


def drawing(chosen: Selection, values: pd.DataFrame) -> Drawing | None:
    """Return the drawing of a figure, or None if its input is absent. `values` are the rows of audit.csv."""
    if not chosen.datasets or not chosen.algorithms:
        return None
    if chosen.figure.kind == "indices":
        return _indices(chosen, values)
    return {"convergence": _convergence, "times": _times, "clusters": _clusters}[chosen.figure.kind](chosen)
