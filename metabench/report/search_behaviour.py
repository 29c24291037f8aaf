"""The figure of an algorithm's search behaviour, from the trace of its first run on each problem."""

import numpy as np
import pandas as pd

from metabench.core.files import safe_name
from metabench.data.projection import plane_of, sample_rows
from metabench.report.drawing import Drawing, Drawings, NoDrawing, Search, pages
from metabench.report.view import View

_PROBLEMS_A_PAGE = 6
_MOST_DATA_POINTS = 600


def _search(view: View, dataset: str, trace: pd.DataFrame) -> Search:
    """Return one row of the figure."""

    def series(name: str, *columns: str) -> np.ndarray:
        return trace[trace["series"] == name][list(columns)].to_numpy(dtype=float, copy=True)

    points, ground = view.details(dataset).points, np.empty((0, 2))
    if points is not None and view.may_have_clusters:
        ground = plane_of(points)(points[sample_rows(len(points), _MOST_DATA_POINTS)])
    landscape = series("landscape", "x", "y", "value")
    landscape[:, 2] *= -1 if view.tasks[dataset].maximise else 1
    curves = [series(name, "evaluations", "value") for name in ("trajectory", "mean", "diversity")]
    visited, final = series("visited", "x", "y", "evaluations"), series("final", "x", "y")
    return Search(view.dataset(dataset), visited, final, ground, landscape, curves)


def _caption(view: View, algorithm: str, rows: list[Search]) -> str:
    """Say what the four columns of the figure show."""
    if view.may_have_clusters:
        history = "a sample of the cluster centres that were evaluated, over the data in grey"
        history += ", on the first two features or principal components"
    else:
        history = "a sample of the solutions that were evaluated, in their first two variables"
    if any(len(row.landscape) for row in rows):
        history += ", over the landscape, which is darker where it is worse"
    return (
        f"The search behaviour of {view.algorithm(algorithm)} in its first run. The search history is "
        f"{history}. Early points are purple, late ones yellow, and crosses mark the result. The trajectory "
        f"is the first variable of the best solution so far. The fitness is the {view.value_title}. Its "
        "mean and the diversity are computed over blocks of consecutive evaluations, each as large as the "
        "population. Diversity is the mean distance of a variable from its median, as a fraction of its "
        "range."
    )


def drawings(view: View) -> Drawings:
    """Yield the figures of each traced algorithm, with a row for each problem."""
    labels = [label for label in view.all_cells["algorithm"].unique() if view.about[label].traced]
    traces = {name: view.details(name).trace for name in view.tasks if len(view.details(name).trace)}
    if labels and not traces:
        yield NoDrawing("The search behaviour is not drawn: these results hold no trace of it.", "search-")
    for label in labels:
        own = {name: trace[trace["algorithm"] == label] for name, trace in traces.items()}
        searched = [name for name, trace in own.items() if (trace["series"] == "mean").sum() > 1]
        for page, (_, datasets) in enumerate(pages("", searched, _PROBLEMS_A_PAGE), 1):
            rows = [_search(view, name, own[name]) for name in datasets]
            caption = " ".join(
                filter(None, [_caption(view, label, rows), view.suite_note, *view.caveats(datasets)])
            )
            name = f"search-{safe_name(label)}" + (f"+{page}" if page > 1 else "")
            yield Drawing(name, caption, "search_behaviour", {"panels": rows})
