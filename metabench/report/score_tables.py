"""Tables of the scores of the final partitions or segmented images, such as ARI and PSNR."""

from collections.abc import Iterator

import pandas as pd

from metabench.analysis.directions import direction, measure_of
from metabench.core.phrases import listing, one_line
from metabench.records.measures import MEASURES, SCORES
from metabench.report.rows import by_dataset, closed, closing_rows, means_and_spreads, rows_of, sign_legend
from metabench.report.table import Entry, TextTable, fixed
from metabench.report.view import View

_DIFFERENT_K = "An internal index has no best where the partitions have different numbers of clusters."


def different_k(view: View, columns: list[str]) -> list[str]:
    """Return a note if some row of these columns has no best value, since the numbers of clusters differ."""
    has_all = all(view.may_be_best(column).any(axis="columns").all() for column in columns)
    return [] if has_all else [_DIFFERENT_K]


def quality(view: View) -> Iterator[TextTable]:
    """Yield the compact table of ARI, NMI and accuracy, or of PSNR and SSIM, with their tests."""
    scored = {measure_of(score).title: view.by_score(score) for score in view.quality_scores}
    if not scored:
        return
    first = next(iter(scored.values()))
    datasets = first.grid("mean").dropna(how="all").index
    lines = {}
    for title, part in scored.items():
        decimals = min(3, measure_of(part.measure).decimals)
        rows = means_and_spreads(part, fixed, decimals, decimals)
        lines[title] = {name: rows[name] for name in datasets}
    closing = {title: closing_rows(part) for title, part in scored.items()}
    summary = [
        [Entry("" if place else name), Entry(title), *rows[name]]
        for name in next(iter(closing.values()))
        for place, (title, rows) in enumerate(closing.items())
        if name in rows
    ]
    if len(scored) == 1:
        summary = [[name, *entries] for name, _, *entries in summary]
    what = "Segmentation quality" if view.has("psnr") else "Clustering quality"
    title = f"{view.under(what)}: mean ± standard deviation of {listing(scored)}, higher is better"
    notes = [sign_legend(first)] if len(first.rows("wilcoxon")) else []
    yield closed(by_dataset(first, "quality", title, lines, notes), summary)


def scores_expected(view: View) -> bool:
    """Return whether the value says little alone, as under `k: auto` or on an image."""
    needs_labels = view.objective in MEASURES and MEASURES[view.objective].needs_labels
    return view.measure == "value" and (view.automatic_k or needs_labels or view.has("psnr"))


def _partly_empty(runs: pd.DataFrame, score: str) -> bool:
    return bool(runs[score].isna().groupby([runs["dataset"], runs["algorithm"]]).nunique().max() > 1)


def scores(view: View) -> Iterator[TextTable]:
    """Yield the tables of the validity indices of the final partitions."""
    present = [score for score in (*SCORES, "seconds") if view.has(score)]
    if not set(present) - {"k", "seconds"}:
        return
    extra = not scores_expected(view)
    lines = {}
    for score in present:
        measure, maximise = measure_of(score), None if score == "seconds" else direction(view.runs, score)
        eligible = view.may_be_best(score)
        lines[measure.title] = rows_of(view, view.means(score), fixed, measure.decimals, maximise, eligible)
    notes = [*different_k(view, present), *view.sampling()]
    if "sil2" in present:
        notes.append("Sil2 is the silhouette on squared distances.")
    if empty := [measure_of(score).title for score in present if _partly_empty(view.runs, score)]:
        notes.append(one_line(f"Runs without a value are left out of the means of {', '.join(empty)}."))
    title = view.under(f"Mean scores of the {view.outcomes}")
    if len(lines) == 1:
        title += f": {next(iter(lines))}"
    yield by_dataset(view, "scores", title, lines, notes, extra=extra)
    if "error" in present:
        errors = view.runs.groupby(["dataset", "algorithm"], sort=False)["error"]
        lines = {
            line: rows_of(view, view.arrange(extremes.to_numpy()), fixed, 2, False)
            for line, extremes in (("Lowest", errors.min()), ("Highest", errors.max()))
        }
        yield by_dataset(
            view, "error-range", view.under("Lowest and highest error %"), lines, [], extra=extra
        )


def fewer_clusters(view: View) -> Iterator[TextTable]:
    """Yield the table of how many runs ended with fewer clusters than were asked for, if any did."""
    fractions = view.fewer_clusters[view.fewer_clusters.max(axis="columns") > 0]
    if len(fractions):
        title = view.under("Runs that ended with fewer clusters than were asked for") + ", in %"
        note = "A cluster is lost when its centre is the nearest of no point."
        rows = rows_of(view, 100 * fractions, fixed, 0)
        yield by_dataset(view, "fewer-clusters", title, {"": rows}, [note], extra=True)
