"""Tables with a figure for every dataset and algorithm: values, records, costs and scores."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from metabench.analysis.measures import SCORES, describe
from metabench.analysis.ties import snap
from metabench.clustering.records import REACHED
from metabench.report.table import EMPTY, Entry, TextTable, fixed, number
from metabench.report.view import View, count, plain

SIGNS = {"win": "+", "tie": "=", "loss": "-"}
UNEQUAL = 1.01
"""Evaluation counts on one dataset are shown if the highest is this many times the lowest."""


def ranked(values: Iterable[float], show: Callable[[float], str], maximise: bool | None) -> list[Entry]:
    """A row of cells with the best marked, ties included. With no direction or no rival none is."""
    values = np.array(list(values), dtype=float)
    best = np.zeros(len(values), dtype=bool)
    if maximise is not None and np.count_nonzero(~np.isnan(values)) > 1:
        costs = snap(-values if maximise else values)
        best = (costs == np.nanmin(costs)) & (costs < np.inf)
    return [Entry(show(value), bool(flag)) for value, flag in zip(values, best, strict=True)]


def sign_legend(view: View) -> str:
    return (
        f"{view.algorithm(view.control)} is better (+), worse (-) or not shown to differ (=) by the rank-sum "
        f"test, with Holm's correction over each dataset's rivals, alpha {view.comparison.alpha:g}. "
        "The test ranks the runs, so it can disagree with the means."
    )


def _signed(view: View, rows: dict[str, list[Entry]]) -> dict[str, list[Entry]]:
    signs = {(t.dataset, t.algorithm): SIGNS[t.outcome] for t in view.rows("wilcoxon").itertuples()}
    return {
        dataset: [
            c._replace(mark=signs.get((dataset, a), "")) for a, c in zip(view.algorithms, row, strict=True)
        ]
        for dataset, row in rows.items()
    }


def _rows(grid: pd.DataFrame, show: Callable[[float], str], maximise: bool | None) -> dict[str, list[Entry]]:
    return {name: ranked(row, show, maximise) for name, row in zip(grid.index, grid.to_numpy(), strict=True)}


def _by_dataset(
    view: View, name: str, title: str, rows: dict[str, list[Entry]], notes: list[str], extra: bool = False
) -> TextTable:
    body = [[Entry(view.dataset(dataset)), *row] for dataset, row in rows.items()]
    header = ["Dataset", *map(view.algorithm, view.algorithms)]
    return TextTable(name, title, header, [body], notes=notes + view.caveats(rows), extra=extra)


def _stacked(
    view: View, name: str, title: str, lines: dict[str, dict[str, list[Entry]]], notes: list[str], extra: bool
) -> TextTable:
    """Several lines for each dataset."""
    datasets = list(next(iter(lines.values())))
    blocks = [
        [
            [Entry("" if place else view.dataset(dataset)), Entry(line), *rows[dataset]]
            for place, (line, rows) in enumerate(lines.items())
        ]
        for dataset in datasets
    ]
    header = ["Dataset", "", *map(view.algorithm, view.algorithms)]
    return TextTable(name, title, header, blocks, keys=2, notes=notes + view.caveats(datasets), extra=extra)


def _plus_minus(means: list[Entry], spreads: list[Entry]) -> list[Entry]:
    return [
        mean if spread.text == EMPTY else mean._replace(text=f"{mean.text} ± {spread.text}")
        for mean, spread in zip(means, spreads, strict=True)
    ]


def values(view: View, *, signs: bool) -> Iterator[TextTable]:
    """Best, worst, mean and std; with `signs`, the rank-sum outcomes and a compact form too."""
    notes = view.sampling() if view.measure in ("silhouette", "cs") else []
    means = _rows(view.grid("mean"), number, view.maximise)
    fewest, most = view.summary["runs"].min(), view.summary["runs"].max()
    if most <= 1:
        yield _by_dataset(view, "summary", f"{view.title}, {view.direction}", means, notes)
        return
    runs = count(most, "run") if fewest == most else f"{fewest} to {most} runs"
    title = f"{view.title} over {runs}, {view.direction}"
    if signs and len(view.rows("wilcoxon")):
        means, notes = _signed(view, means), [sign_legend(view), *notes]
    if signs:
        brief = _signed(view, _rows(view.grid("mean"), partial(number, digits=5), view.maximise))
        spreads = _rows(view.grid("std"), partial(number, digits=3), None)
        compact = {dataset: _plus_minus(row, spreads[dataset]) for dataset, row in brief.items()}
        yield _by_dataset(view, "means", f"Mean ± standard deviation of {title}", compact, notes)
    best, worst = ("Lowest", "Highest") if view.maximise is None else ("Best", "Worst")
    lines = {
        best: _rows(view.grid("best"), number, view.maximise),
        worst: _rows(view.grid("worst"), number, view.maximise),
        "Mean": means,
        "Std": _rows(view.grid("std"), partial(number, digits=4), None),
    }
    if fewest != most:
        lines["Runs"] = _rows(view.grid("runs"), partial(fixed, decimals=0), None)
    yield _stacked(view, "summary", title, lines, notes, extra=signs)


def records(view: View) -> Iterator[TextTable]:
    gaps = view.grid("gap").dropna(how="all")
    if len(gaps):
        lines = {
            # Ranked as ratios to the record: ties are relative, and a gap near 0 is all rounding noise.
            "Gap": _rows(1 + gaps, lambda ratio: fixed(100 * (ratio - 1), 2), False),
            "Reached": _rows(100 * view.grid("reached"), partial(fixed, decimals=0), None),
        }
        title = f"Mean gap to the best known {view.title}, and runs that reach it, in %"
        note = f"A run within {100 * REACHED:g}% has reached it."
        yield _stacked(view, "gap", title, lines, [note], extra=False)


def unequal_evaluations(view: View) -> bool:
    """Under a budget in evaluations, fewer only means that an algorithm finished early."""
    counts = view.grid("mean_evaluations")
    exact = (view.results.manifest.get("config") or {}).get("evaluations")
    return not exact and bool((counts.max(axis="columns") > UNEQUAL * counts.min(axis="columns")).any())


def costs(view: View, *, with_scores: bool) -> Iterator[TextTable]:
    """`with_scores` says that the table of scores, which holds k and CPU time too, is on show."""
    if view.automatic_k and view.measure != "k":
        rows = _rows(view.grid("mean_k"), partial(fixed, decimals=2), None)
        yield _by_dataset(view, "k", view.under("Mean k found"), rows, [], with_scores)
    if view.has("evaluations") and view.measure != "evaluations":
        unequal = unequal_evaluations(view)
        rows = _rows(view.grid("mean_evaluations"), partial(fixed, decimals=0), None)
        notes = ["The algorithms did not use the same number of evaluations."] * unequal
        yield _by_dataset(view, "evaluations", view.under("Mean evaluations a run"), rows, notes, not unequal)
    if view.has("seconds") and view.measure != "seconds":
        rows = _rows(view.grid("mean_seconds"), partial(fixed, decimals=4), None)
        yield _by_dataset(view, "seconds", view.under("Mean CPU seconds a run"), rows, [], with_scores)


def scores_expected(view: View) -> bool:
    """The AutoTLBO paper's tables are the scores, not the objective."""
    paper = view.results.manifest.get("paper") == "autotlbo"
    return view.measure == "value" and (paper or view.objective == "rand")


def scores(view: View) -> Iterator[TextTable]:
    present = [score for score in (*SCORES, "seconds") if view.has(score)]
    if not set(present) - {"k", "seconds"}:
        return
    extra = not scores_expected(view)
    lines = {}
    for score in present:
        title, maximise = describe(score)
        show = partial(fixed, decimals={"k": 2, "error": 2}.get(score, 4))
        lines[title] = _rows(view.means(score), show, None if score == "seconds" else maximise)
    notes = view.sampling()
    if "sil2" in present:
        notes.append("Sil2 is the silhouette on squared distances.")
    if empty := [describe(score).title for score in present if _partly_empty(view.runs, score)]:
        notes.append(plain(f"Runs without a value are left out of the means of {', '.join(empty)}."))
    yield _stacked(view, "scores", view.under("Mean scores of the final partitions"), lines, notes, extra)
    if "error" in present:
        errors = view.runs.groupby(["dataset", "algorithm"], sort=False)["error"]
        lines = {
            line: _rows(view.arrange(extremes.to_numpy()), partial(fixed, decimals=2), False)
            for line, extremes in (("Lowest", errors.min()), ("Highest", errors.max()))
        }
        yield _stacked(view, "error-range", view.under("Lowest and highest error %"), lines, [], extra)


def _partly_empty(runs: pd.DataFrame, score: str) -> bool:
    return bool(runs[score].isna().groupby([runs["dataset"], runs["algorithm"]]).nunique().max() > 1)


def cell_tables(view: View, *, signs: bool, extras: bool = True) -> list[TextTable]:
    expected = scores_expected(view)
    tables = [*values(view, signs=signs), *records(view)]
    if extras or expected:
        tables += scores(view)
    tables += costs(view, with_scores=expected and view.has("ari"))
    return [table for table in tables if extras or not table.extra]
