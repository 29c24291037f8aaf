"""The tables of the centroids of an algorithm's best run, beside those that a paper prints."""

import math
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from metabench.audit.printed_value import FAULTY
from metabench.papers.layout import CentroidTable
from metabench.records.columns import CELL
from metabench.records.results import Results, TaskDetails
from metabench.report.reproduction.side_by_side import Cell, SideBySide
from metabench.report.table import fixed, number


def _ours(results: Results, audited: Any, printed: np.ndarray) -> tuple[np.ndarray | None, str]:
    """Return our centroids in the order of the printed ones nearest to them, and a sentence about them."""
    key = audited.objective, audited.dataset
    solutions = results.details.get(key, TaskDetails()).solutions
    is_of_cell = (results.runs[CELL] == [*key, audited.algorithm]).all(axis="columns")
    if solutions.empty or not is_of_cell.any():
        return None, "These results hold no centroids to set beside the printed ones."
    best = solutions[solutions["algorithm"] == audited.algorithm]
    ours = best.iloc[:, 2:].to_numpy(dtype=float)  # the first two columns name the algorithm and the cluster
    if ours.shape != printed.shape:
        return (
            None,
            "Our best run has another number of clusters or features, so its centroids are not shown.",
        )
    distances = np.linalg.norm(printed[:, None] - ours[None], axis=2)
    rows, columns = linear_sum_assignment(distances)
    value = results.runs["value"][is_of_cell].min()
    return ours[columns], (
        f"Our centroids score {value:.10g}, which is our Best, and are ordered to match the printed ones; "
        f"the farthest pair is {number(distances[rows, columns].max(), 2)} apart."
    )


def centroid_table(
    results: Results, audited: Any, printed: list[list[str]], table: CentroidTable
) -> SideBySide:
    """Return the table of one dataset's centroids. `audited` is the row of audit.csv on the printed ones."""
    coordinates = np.array(printed, float)
    ours, sentence = _ours(results, audited, coordinates)
    decimals = 2 if np.abs(coordinates).max() >= 1000 else 6
    fault = audited.verdict if audited.verdict in FAULTY else ""
    grid = []
    for cluster, texts in enumerate(printed):
        if ours is None:
            grid.append([Cell(printed=text, fault=fault) for text in texts])
        else:
            pairs = zip(ours[cluster].tolist(), texts, strict=True)
            grid.append([Cell(value, fixed(value, decimals), text, fault=fault) for value, text in pairs])
    down = [f"C{place}" for place in range(1, len(printed) + 1)]
    across = [f"F{place}" for place in range(1, len(printed[0]) + 1)]
    if table.features_as_rows:
        down, across, grid = across, down, [list(column) for column in zip(*grid, strict=True)]
    sentences = [sentence]
    if not math.isnan(audited.ours):
        outcome = f"where the printed Best is {audited.printed}" if fault else "which is the printed Best"
        sentences.append(f"The printed centroids score {audited.ours:.10g}, {outcome}.")
    rows = [([label], cells) for label, cells in zip(down, grid, strict=True)]
    return SideBySide(
        table.caption, [table.corner], across, rows, [*sentences, *filter(None, [table.remark])]
    )
