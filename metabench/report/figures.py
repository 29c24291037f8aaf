"""Which figures a report has, what each is drawn from, and its caption."""

import math

import numpy as np
import pandas as pd

from metabench.analysis.directions import direction, measure_of
from metabench.analysis.summary import samples
from metabench.core.files import safe_name
from metabench.records.columns import ALL
from metabench.report import decision, marks, scatter, search_behaviour, segmented, sweeps
from metabench.report.caveats import below_optimum
from metabench.report.drawing import Drawing, Drawings, Look, NoDrawing, exponents, looks, pages
from metabench.report.view import View
from metabench.report.wrapping import wrap

Looks = dict[str, Look]

MOST_ALGORITHMS = 24
"""More cannot be told apart in one panel, so only the best ranked are drawn."""
CURVE_POINTS = 120
_SCORES = ["ari", "nmi", "f_measure", "error", "silhouette", "db", "psnr", "ssim"]
"""The table of scores has the others, most of which follow these closely."""
_GAP = (
    "The gap is the difference from the best known value or, where there is none, from the best that any run "
    "found."
)


def _caption(view: View, styles: Looks, *lines: str) -> str:
    if len(styles) < len(view.algorithms):
        lines += (f"Only the {len(styles)} best ranked of the {len(view.algorithms)} algorithms are drawn.",)
    return " ".join(filter(None, [*lines, view.suite_note]))


def _critical_differences(view: View, everyone: Looks) -> Drawings:
    """Yield a diagram of the mean ranks for each group of problems that was tested."""
    groups = [group for group in reversed(view.groups) if len(view.rows("holm", group))]
    if not groups:
        yield NoDrawing(
            f"There is no diagram of ranks: it needs three algorithms ranked on two {view.noun}s."
        )
    for group in groups:
        ranks, size = decision.ranking(view, group), view.rows("ranks", group)["datasets"].iloc[0]
        where = (
            f"all {size}{view.signs(view.datasets)}" if group == ALL else f"the {size} {view.group(group)}"
        )
        alpha = f"at alpha {view.comparison.alpha:g}"
        if not decision.algorithms_differ(view, group):
            meaning = "One bar joins all the algorithms, because the Friedman and Iman-Davenport tests do "
            meaning += f"not both find a difference {alpha}."
        else:
            whom = "apart" if view.picked else f"from the control, {view.algorithm(view.control)},"
            meaning = f"A bar joins algorithms that the test of ranks does not tell {whom} {alpha}, with "
            meaning += f"{view.correction}."
        lines = [f"Mean ranks by {view.title} over {where} {view.noun}s.", meaning, *view.rank_caveats()]
        key = [everyone[name] for name in ranks.index]
        data = {"ranks": ranks.to_numpy(dtype=float), "key": key, "bars": decision.bars(view, group)}
        yield Drawing(f"critical-difference-{safe_name(group)}", " ".join(lines), "critical_difference", data)


def _sign(view: View) -> int:
    """Return -1 if the tasks' values are maximised, and 1 if they are minimised."""
    return -1 if any(task.maximise for task in view.tasks.values()) else 1


def _references(view: View) -> pd.Series:
    """Return, for each dataset, the best finite value that is known or was found."""
    costs = _sign(view) * view.runs.reindex(columns=["value", "best_known"]).astype(float)
    return (
        _sign(view) * costs.where(np.isfinite(costs)).min(axis="columns").groupby(view.runs["dataset"]).min()
    )


def _floor(view: View, gaps: np.ndarray, reference: float) -> float:
    """Return the exponent at the bottom of an axis of gaps: a little under the least that is no tie."""
    noise = view.tolerance * abs(reference)
    gaps = gaps[np.isfinite(gaps) & (gaps > noise)]
    least = gaps.min() if gaps.size else noise or 1e-8
    return math.floor(math.log10(least) - 0.5)


def _gap_label(view: View) -> str:
    if len(view.with_optimum) == len(view.datasets) and not any(below_optimum(view)):
        return "gap to the optimum"
    return "absolute gap to the best" + ("" if view.with_optimum else f" {view.value_title}")


def _boxes(view: View, styles: Looks) -> Drawings:
    """Yield box plots of the runs' final results, with a panel for each problem."""
    cells, references = samples(view.runs, view.measure), _references(view)
    as_gaps = view.measure == "value" and view.maximise == (_sign(view) < 0)
    lines = max(len(wrap(look.label, 34)) for look in styles.values())
    rows = max(1, int(8.5 / (0.5 + 0.125 * lines * len(styles))))
    words = [f"The {view.title} of each run, {view.direction}."]
    if view.summary["runs"].max() > 1:
        words.append("A box spans the quartiles, and whiskers the runs within 1.5 interquartile ranges.")
    if as_gaps:
        words.append(_GAP)
    for name, datasets in pages("boxes", view.datasets, 3 * rows, 3):
        panels: dict[str, tuple[float | None, list[np.ndarray]]] = {}
        for dataset in datasets:
            runs = [cells.get((view.objective, dataset, algorithm), np.empty(0)) for algorithm in styles]
            floor, best = None, references[dataset]
            if as_gaps and np.isfinite(best):
                with np.errstate(over="ignore"):
                    runs = [_sign(view) * (values - best) for values in runs]
                floor = _floor(view, np.concatenate(runs), best)
            panels[view.dataset(dataset)] = (floor, runs)
        xlabel = _gap_label(view) if as_gaps else view.title
        data = {"panels": panels, "key": list(styles.values()), "xlabel": xlabel}
        yield Drawing(name, _caption(view, styles, *words, *view.caveats(datasets)), "boxes", data)


def _thinned(curve: pd.DataFrame) -> np.ndarray:
    """Return a curve from where it is finite, in few enough steps to draw."""
    line = curve.to_numpy(dtype=float)
    line = line[np.isfinite(line[:, :2]).all(axis=1)]
    if len(line) > CURVE_POINTS:  # the early steps matter, on either kind of axis
        steps = [space(1, len(line), CURVE_POINTS // 2) for space in (np.geomspace, np.linspace)]
        line = line[np.unique(np.rint(steps)).astype(int) - 1]
    return line


def _mean_convergence(view: View, styles: Looks) -> Drawings:
    """Yield the curves of the mean best value, as papers draw them, in the unit of the budget."""
    tables = {name: view.details(name).curves for name in view.datasets if len(view.details(name).curves)}
    if not tables:
        yield NoDrawing("", "mean-convergence")
    x = "iteration" if view.manifest.iterations else "evaluations"
    for name, datasets in pages("mean-convergence", list(tables), 15, 3):
        panels = {}
        for dataset in datasets:
            curves = tables[dataset].groupby("algorithm", sort=False)
            lines = {styles[label]: _thinned(rows[[x, "mean"]]) for label, rows in curves if label in styles}
            panels[view.dataset(dataset)] = {look: line for look, line in lines.items() if len(line)}
        words = [f"Convergence curves: the best {view.value_title} so far, as a mean over the runs."]
        if any(np.isinf(tables[dataset]["mean"]).any() for dataset in datasets):
            words.append("A curve begins where all its runs have a feasible solution.")
        if marks.classical(view):
            words.append("A classical method is a level line at its result.")
        data = {"panels": panels, "key": list(styles.values()), "xlabel": x, "ylabel": view.value_title}
        caption = _caption(view, styles, *words, *view.caveats(datasets))
        yield Drawing(name, caption, "mean_curves", data | {"may_be_logarithmic": True})


def _curves(
    view: View, styles: Looks, table: pd.DataFrame, x: str, best: float
) -> tuple[float, dict[Look, np.ndarray]]:
    """Return the lowest gap that one panel shows, and each algorithm's median curve with its quartiles."""
    lines = {}
    for algorithm, rows in table.groupby("algorithm", sort=False):
        line = _thinned(rows[[x, "median", "q25", "q75"]])
        if algorithm in styles and len(line) and np.isfinite(best):
            with np.errstate(over="ignore"):
                line[:, 1:] = _sign(view) * (line[:, 1:] - best)
            lines[styles[algorithm]] = line
    finals = np.array([line[-1, 1] for line in lines.values()])
    floor = _floor(view, finals, best) if lines else 0
    for line in lines.values():
        line[:, 1:] = exponents(line[:, 1:], floor)
    return floor, lines


def _convergence(view: View, styles: Looks) -> Drawings:
    """Yield the convergence curves, with a panel for each problem."""
    tables = {name: view.details(name).curves for name in view.datasets}
    tables = {name: table for name, table in tables.items() if len(table)}
    if not tables:
        yield NoDrawing(
            "There are no convergence curves, since these results hold only final values.", "convergence-"
        )
        return
    references, axes = _references(view), {"evaluations": "evaluations"}
    if view.manifest.iterations:
        axes["iterations"] = "iteration"
    for unit, column in axes.items():
        for name, datasets in pages(f"convergence-{unit}", list(tables), 15, 3):
            band = view.details(datasets[0]).band
            caption = _caption(
                view,
                styles,
                f"The best {view.value_title} so far, against {unit}. The line is the median, and the band "
                f"holds {band} of the runs. A thin line carries on the value at which an algorithm stopped.",
                _GAP,
                *view.caveats(datasets),
            )
            panels = {
                view.dataset(d): _curves(view, styles, tables[d], column, references[d]) for d in datasets
            }
            ylabel = _gap_label(view)
            data = {"panels": panels, "key": list(styles.values()), "xlabel": unit, "ylabel": ylabel}
            yield Drawing(name, caption, "convergence", data)


def _ecdf(view: View, styles: Looks) -> Drawings:
    """Yield the figure of the fraction of targets reached against evaluations."""
    table = view.results.ecdf.reindex(columns=["objective", "algorithm", "evaluations", "share"])
    lines = {
        styles[name]: rows[["evaluations", "share"]].to_numpy(dtype=float)
        for name, rows in table[table["objective"] == view.objective].groupby("algorithm", sort=False)
        if name in styles
    }
    if not lines:
        yield NoDrawing(
            "The fraction of targets reached is not drawn: it needs the runs of one experiment, or of "
            "several on the same problems and targets.",
            "ecdf",
        )
        return
    caption = (
        f"The fraction of targets that have been reached, over all runs on all of the experiment's "
        f"{view.noun}s{view.signs(view.datasets)}; higher is better. A run reaches a target when its gap in "
        f"{view.value_title} is that small. There are 21 targets, evenly spaced on a logarithmic scale from "
        "100% down to 0.01% or, for a benchmark function or a best value of 0, from 100 down to 1e-8."
    )
    yield Drawing("ecdf", _caption(view, styles, caption, _GAP, *view.caveats()), "ecdf", {"lines": lines})


def _dots(view: View, styles: Looks, name: str, caption: str, columns: list[str]) -> Drawings:
    """Yield dot plots of each cell's mean, with a panel for each of these columns of the runs."""
    grids = {measure_of(column).title: view.means(column) for column in columns if view.has(column)}
    if not grids:
        return
    for page, datasets in pages(name, view.datasets, max(1, min(20, 200 // len(styles)))):
        data = {
            "panels": {title: grid.loc[datasets, list(styles)].to_numpy() for title, grid in grids.items()},
            "names": [view.dataset(dataset) for dataset in datasets],
            "key": list(styles.values()),
            "xlabel": view.noun,
        }
        notes = view.caveats(datasets)
        if any(np.isinf(grid.loc[datasets, list(styles)]).any(axis=None) for grid in grids.values()):
            notes = ["The sign ∞ stands for an infinite mean.", *notes]
        yield Drawing(page, _caption(view, styles, caption, *notes), "dots", data)


def _scores(view: View, styles: Looks) -> Drawings:
    """Yield dot plots of the mean validity indices of the final partitions."""
    scores = ["k", *_SCORES] if view.automatic_k else _SCORES
    caption = view.under(f"Mean scores of the {view.outcomes}") + "."
    for way, word in ((True, "Higher"), (False, "Lower")):
        if names := [measure_of(s).title for s in scores if view.has(s) and direction(view.runs, s) is way]:
            caption += f" {word} is better for {', '.join(names)}."
    if view.has("db"):
        caption += " DB is the Davies-Bouldin index, which is infinite for a single cluster."
    yield from _dots(view, styles, "scores", " ".join([caption, *view.sampling()]), scores)


def drawings(view: View) -> Drawings:
    """Yield every figure of one objective, or the reason why it cannot be drawn."""
    everyone = looks({name: view.algorithm(name) for name in view.about})
    leading = view.by_rank[:MOST_ALGORITHMS]
    styles = {name: everyone[name] for name in view.algorithms if name in leading}
    yield from _critical_differences(view, everyone)
    yield from sweeps.drawings(view)
    yield from _mean_convergence(view, styles)
    yield from _convergence(view, styles)
    yield from _boxes(view, styles)
    yield from _ecdf(view, styles)
    yield from scatter.drawings(view, list(styles), _caption(view, styles))
    yield from segmented.drawings(view, list(styles), _caption(view, styles))
    yield from search_behaviour.drawings(view)
    yield from _dots(view, styles, "seconds", view.under("Mean CPU time of a run") + ".", ["seconds"])
    yield from _scores(view, styles)
