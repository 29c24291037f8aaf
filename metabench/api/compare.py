"""`metabench.compare`: the statistics of `metabench stats`, for a data frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from metabench.analysis.choices import choose
from metabench.analysis.compare import Comparison, compare_runs, with_defaults
from metabench.analysis.ties import TOLERANCE
from metabench.core.errors import InputError
from metabench.importers.loading import from_frame
from metabench.importers.measures import with_usual_direction


def _as_keyword(key: str, value: Any) -> str:
    return f"{key}={value!r}"


def compare(
    runs: pd.DataFrame,
    *,
    measure: str = "value",
    maximise: bool | None = None,
    control: str | None = None,
    alpha: float = 0.05,
    tolerance: float = TOLERANCE,
    algorithms: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    objectives: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> Comparison:
    """Compare the algorithms under each objective. `runs` is a table in any layout that `stats` reads.

    The options are those of `metabench stats`. `maximise` defaults to the measure's own direction, and
    `control` to the best-ranked algorithm. `columns` gives other names, as in `{"algorithm": "who"}`.
    """
    try:
        found = from_frame(runs, columns or {}, measure)
        runs = with_usual_direction(with_defaults(found.runs), found.measure)
        measure = found.measure if measure == "value" or "value" in (columns or {}) else measure
        (runs,) = choose([runs], {"algorithm": algorithms, "dataset": datasets, "objective": objectives})
        return compare_runs(runs, measure, maximise, control, alpha, tolerance)
    except InputError as error:
        error.spelling = _as_keyword
        raise
