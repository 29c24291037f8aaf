"""Compute certified lower bounds on `distance_sum` or `sse`, and check such certificates."""

import math
import os
import time
from collections.abc import Callable, Iterator
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metabench.algorithms import memetic
from metabench.api.datasets import dataset_spec
from metabench.clustering.best_known import centres_file, find_record
from metabench.clustering.bounds.certificate import (
    MOST_ROWS,
    POWERS,
    Certificate,
    CertificateRefused,
    check_certificate,
    parse_certificate,
    read_certificate,
)
from metabench.clustering.bounds.proof import MOST_FEATURES
from metabench.clustering.bounds.tighten import compile_kernels, first_certificate, tighten
from metabench.clustering.cost import Cost
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.core.errors import Advice, InputError, unknown
from metabench.core.files import guard_overwrite, write_atomic
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.data.prepare import check_cells, prepare
from metabench.data.problems import Problems
from metabench.problem import Budget, solve

DEFAULT_SECONDS = 60.0
MOST_CELLS = 20_000_000
MOST_WORK = 2_000_000_000
"""Rows times features, and that times k."""
MANY_FEATURES = 10
WEAK_GAP = 0.2

Data = ArrayLike | str | os.PathLike[str]


def _dataset(data: Data, reading: dict[str, Any]) -> Dataset:
    """Load a built-in dataset, a file or an array of points, prepared as `reading` says."""
    if isinstance(data, str | os.PathLike):
        return load(dataset_spec(data, reading))
    spec = dataset_spec(Path("the array"), reading)
    if others := sorted(set(reading) - {"scale", "missing"}):
        raise InputError(f"{others[0]} is for files and built-in datasets, not for an array. Leave it out.")
    try:
        points = np.asarray(data).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError("The data must be an array of real numbers, with one point in each row.") from None
    if points.ndim not in (1, 2) or not points.size:
        raise InputError(f"The points must have the shape (rows, features), not {points.shape}.")
    points = points.reshape(len(points), -1)
    features = [f"x{j + 1}" for j in range(points.shape[1])]
    problems = Problems("The array", lambda row: f"The array, row {row + 1}", [])
    check_cells(problems, points, features, gaps_allowed=spec.missing is not None)
    problems.refuse()
    return prepare(spec, points, None, features, "The array")


def refuse_bad_request(data: Dataset, k: int, objective: str, seconds: float | None) -> None:
    """Refuse an objective, a k, a time or a size of data for which no bound can be computed."""
    n, d = data.points.shape
    if objective not in POWERS:
        raise InputError(f"No bound is known for this objective: {unknown('objective', objective, POWERS)}")
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= k <= n:
        raise InputError(f"k must be a whole number from 1 to the number of rows, {n:,}, not {k!r}.")
    if seconds is not None and not 0 <= seconds < math.inf:
        raise InputError(f"seconds must be a finite number from 0, not {seconds!r}.")
    if n > MOST_ROWS or n * d > MOST_CELLS or (k < n and n * d * k > MOST_WORK):
        raise InputError(
            f"{data.name} has {n:,} rows and {d:,} features, and k is {k:,}. A bound takes at most "
            f"{MOST_ROWS:,} rows, {MOST_CELLS:,} cells and {MOST_WORK:,} for cells times k. "
            "Cut the rows into parts: the parts' bounds add up to a bound on the whole."
        )


def _certificate_at(path: Path) -> Certificate | None:
    """Return the certificate of a lower bound that is stored at `path`, or None if no valid one is."""
    try:
        return read_certificate(path) if path.is_file() else None
    except CertificateRefused:
        return None


def _not_a_certificate(path: Path) -> str | None:
    is_empty = path.is_file() and not path.stat().st_size
    return None if is_empty or _certificate_at(path) else "is not a certificate"


def existing_certificate(out: Path) -> Certificate | None:
    """Return the certificate that writing to `out` would replace. Any other file there is refused."""
    guard_overwrite(out, _not_a_certificate, Advice("One choice is {}.", "out", "bound.json"))
    return _certificate_at(out)


def _best_labels(data: Dataset, k: int, objective: str, enough: Callable[[], bool]) -> np.ndarray:
    """Return the best known partition if there is one, or else the best that `memetic` finds."""
    distinct, groups = np.unique(data.points + 0.0, axis=0, return_inverse=True)
    if k >= len(distinct):
        return groups.ravel()
    if k == 1:
        return np.zeros(len(data.points), int)
    if known := find_record(data.checksum, k, objective):
        return Space(data.points).labels(np.loadtxt(centres_file(known), delimiter=",", ndmin=2))

    def search(problem: ClusteringProblem, rng: np.random.Generator) -> Iterator[None]:
        """Run the memetic algorithm until `enough` says to stop."""
        for _ in memetic.search(problem, rng):
            if enough():
                return
            yield

    space = Space(data.points - np.median(data.points, axis=0))
    passes = max(k + 100, min(10 * len(data.points), 2_000) * k)
    problem = ClusteringProblem(Cost(space, objective), k, Budget(evaluations=passes))
    return space.labels(problem.centres(solve(search, problem, np.random.default_rng(0))))


def is_weak(certificate: Certificate, data: Dataset) -> bool:
    """Return whether the features are too many for the search over boxes to give a useful bound."""
    no_use = certificate.gap > WEAK_GAP or (certificate.search is None and certificate.gap > 0.01)
    return no_use and data.points.shape[1] >= MANY_FEATURES


def certificates(
    data: Dataset, k: int, objective: str, seconds: float | None, stop: Callable[[], bool] = lambda: False
) -> Iterator[Certificate]:
    """Yield ever better certificates, and at least one however soon `stop` says so. `seconds` is CPU time."""
    if not stop() and data.points.shape[1] <= MOST_FEATURES:
        compile_kernels()
    if not stop():
        _best_labels(Dataset("", "", np.arange(4.0)[:, None]), 2, objective, lambda: True)
    start, allowed = time.thread_time(), DEFAULT_SECONDS if seconds is None else seconds

    def spent() -> float:
        return time.thread_time() - start

    labels = _best_labels(data, k, objective, lambda: stop() or spent() > min(allowed / 5, 5))
    best = first_certificate(data, objective, k, labels)
    yield best
    patience = spent() + max(4, allowed / 30)

    def finished() -> bool:
        """Return whether to stop tightening: time is up, or the bound is tight or stays weak."""
        if stop() or spent() > allowed:
            return True
        if spent() > patience and seconds is None and best.gap < 1e-4:
            return True
        return spent() > patience * max(1, len(labels) / 20_000) and is_weak(best, data)

    for better in tighten(data, best, lambda: allowed - spent(), finished):
        best = better
        yield best


def bound(
    data: Data,
    k: int,
    *,
    objective: str = "distance_sum",
    seconds: float | None = None,
    out: str | os.PathLike[str] | None = None,
    **reading: Any,
) -> Certificate:
    """Prove a value that no k centres can score under. The result has `lower_bound`, `best_found` and `gap`.

    `data` is an array of points, a built-in dataset's name or a file, and `reading` holds keys of a config's
    dataset, such as `scale`. The certificate is also written to `out`. Ctrl-C returns the best so far.
    """
    dataset = _dataset(data, reading)
    refuse_bad_request(dataset, k, objective, seconds)
    path = None if out is None else Path(out).expanduser()
    if path:
        existing_certificate(path)
    found = certificates(dataset, int(k), objective, seconds)
    best = next(found)
    try:
        while True:
            if path:
                write_atomic(path, best.to_bytes())
            best = next(found)
    except (StopIteration, KeyboardInterrupt):
        return best


def check_bound(data: Data, certificate: Certificate | str | os.PathLike[str], **reading: Any) -> Certificate:
    """Prove a certificate, or the file of one, again. Returns it, or raises CertificateRefused."""
    dataset = _dataset(data, reading)
    if isinstance(certificate, Certificate):
        certificate = parse_certificate(certificate.to_bytes())
    else:
        certificate = read_certificate(Path(certificate).expanduser(), len(dataset.points))
    check_certificate(certificate, dataset)
    return certificate
