"""`metabench cluster`: a good clustering of one file, for people who want no experiment."""

import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track

from metabench.algorithms import memetic
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Cost, Space
from metabench.clustering.task import check_k
from metabench.core.errors import InputError
from metabench.core.files import csv_bytes, safe_name, write_atomic
from metabench.core.task import Budget
from metabench.data.dataset import Dataset
from metabench.data.load import describe, load, read_source
from metabench.data.spec import DatasetSpec
from metabench.data.userfile import from_table
from metabench.experiment.entries import parse_k
from metabench.problem import solve
from metabench.report.cluster_picture import cluster_picture
from metabench.tables.reader import Table

MOST_K = 50
SEARCHED_POINTS = 20_000
"""On more points than this, k is chosen on a sample."""

_SIGNATURES = {
    "rows": rb".*,(new_)*cluster\n",
    "centres": rb"cluster,size,",
    "picture": rb"\x89PNG",
    "k": rb"k,calinski_harabasz\n",
}


def best_centres(space: Space, k: int, seed: int, passes: int) -> np.ndarray:
    """The lowest SSE that `memetic` finds. On large data it gets fewer passes, but enough to converge."""
    passes = max(k + 200, min(passes, int(passes * 200_000 / space.points.size)))
    problem = ClusteringProblem(Cost(space, "sse"), k, Budget(evaluations=passes))
    return problem.centres(solve(memetic.search, problem, np.random.default_rng([seed, k])))


def score_each_k(points: np.ndarray, k_max: int | None, seed: int) -> dict[int, float]:
    """The Calinski-Harabasz index of the best solution for each k."""
    if len(points) > SEARCHED_POINTS:
        points = points[np.random.default_rng(seed).choice(len(points), SEARCHED_POINTS, replace=False)]
    distinct = len(np.unique(points, axis=0))
    if distinct < 3:
        raise InputError(f"There are too few distinct points ({distinct}) to choose k. Set `k: {distinct}`.")
    space = Space(points)
    index = Cost(space, "calinski_harabasz")
    ks = range(2, min(k_max or min(MOST_K, max(2, distinct // 5, math.isqrt(len(points)))), distinct) + 1)
    bar = track(ks, "Trying each k", console=Console(stderr=True), transient=True)
    scores = {k: -index(best_centres(space, k, seed, 1_000)[None])[0] for k in bar if k < distinct}
    if ks[-1] == distinct < len(points) / 2:  # a few much-repeated points: no scatter is left
        scores[distinct] = np.inf
    return scores


def _outputs(spec: DatasetSpec, out: Path | None) -> dict[str, Path]:
    """Where each file goes. None may be the input, or a file that an earlier `cluster` did not leave."""
    out = out or Path(f"{safe_name(spec.title)}-clusters.csv")
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise InputError(f"--out takes the name of a .csv file, not {out}.")
    kinds = {"centres": ".centres.csv", "picture": ".png", "k": ".k.csv"}
    paths = {"rows": out} | {kind: out.with_suffix(suffix) for kind, suffix in kinds.items()}
    source = Path(spec.path).expanduser() if spec.path else None
    for kind, path in paths.items():
        if not path.exists():
            continue
        if source and source.exists() and path.samefile(source):
            raise InputError(f"{path} is the input, which is never overwritten. Choose another --out.")
        with path.open("rb") as file:
            start = file.readline() + file.read(100)
        if start and not (paths["centres"].exists() and re.match(_SIGNATURES[kind], start)):
            raise InputError(
                f"{path} exists, and is not from an earlier `metabench cluster`. Choose another --out."
            )
    return paths


def _rows(dataset: Dataset, table: Table | None, labels: np.ndarray) -> Iterator[bytes]:
    """The input with its cluster column, which is empty for rows that `missing: drop` left out."""
    clusters = np.full(len(table.lines) if table else dataset.rows[-1] + 1, "", object)
    clusters[dataset.rows] = labels + 1
    if table is None:
        yield csv_bytes(pd.DataFrame(dataset.points, columns=dataset.features).assign(cluster=labels + 1))
        return
    name = "cluster"
    while name in map(str.casefold, table.columns):
        name = f"new_{name}"
    yield csv_bytes(table.cells.assign(**{name: clusters}))


def cluster(spec: DatasetSpec, k_text: str, out: Path | None, k_max: int | None, seed: int) -> None:
    try:
        wanted = parse_k(k_text)
    except ValueError:
        raise InputError(f"--k takes auto or a whole number from 1, not '{k_text}'.") from None
    paths = _outputs(spec, out)
    table = read_source(spec) if spec.path else None
    dataset = from_table(spec, table) if table else load(spec)
    print(describe(dataset), file=sys.stderr)
    scores = score_each_k(dataset.points, k_max, seed) if wanted == "auto" else None
    k = (
        max(scores, key=scores.__getitem__)
        if scores
        else dataset.classes
        if wanted == "classes"
        else int(wanted)
    )
    if k is None:
        raise InputError("There are no labels to count classes from. Set `label_column: ...` or `k: auto`.")
    check_k(dataset.points, k, dataset.name)

    space = Space(dataset.points)
    centres = best_centres(space, k, seed, 10_000)
    centres = centres[np.argsort(-np.bincount(space.labels(centres), minlength=k), kind="stable")]
    labels = space.labels(centres)
    sizes = pd.DataFrame({"cluster": range(1, k + 1), "size": np.bincount(labels, minlength=k)})
    title = f"{dataset.name}: {k} cluster{'s' * (k > 1)}"
    features = pd.DataFrame(
        centres, columns=[f"{n} (feature)" if n in sizes else n for n in dataset.features]
    )
    finite = scores and {count: value for count, value in scores.items() if np.isfinite(value)}
    picture = cluster_picture(dataset.points, labels, centres, dataset.features, title=title, k_scores=finite)
    write_atomic(paths["centres"], csv_bytes(sizes.join(features)))
    write_atomic(paths["rows"], b"".join(_rows(dataset, table, labels)))
    write_atomic(paths["picture"], picture)

    sse = Cost(space, "sse")(centres[None])[0]
    print(f"{title} of {sizes['size'].min():,} to {sizes['size'].max():,} rows; SSE {sse:.8g}.")
    if scores:
        write_atomic(paths["k"], csv_bytes(pd.DataFrame(scores.items(), columns=["k", "calinski_harabasz"])))
        sample = f", on a sample of {SEARCHED_POINTS:,} rows" * (len(labels) > SEARCHED_POINTS)
        print(f"k = {k} has the highest Calinski-Harabasz index of k = 2 to {max(scores)}{sample}.")
        if k == max(scores) > 2 and np.isfinite(scores[k]):
            print("That is the most tried: the data may have more clusters (see --k-max), or no clear ones.")
    else:
        paths.pop("k").unlink(missing_ok=True)
    if spec.scale != "none":
        print(f"The centres are in the scaled units ({spec.scale}).")
    print("Wrote", ", ".join(map(str, paths.values())), file=sys.stderr)
