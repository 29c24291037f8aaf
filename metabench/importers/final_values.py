"""List the final values in other programs' tables and named formats, with sentences on how each was read."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from metabench.analysis.directions import BETTER
from metabench.core.errors import InputError
from metabench.core.phrases import listed
from metabench.importers.captions import Caption, caption_of, suits_values
from metabench.importers.layout import NAMES, Context, Unclear, sources_of
from metabench.importers.named_formats import Series
from metabench.importers.observations import NO_LABEL, ROLES, last_checkpoints, meaning, observe
from metabench.importers.recognition import recognise
from metabench.importers.table import OUTER, Table
from metabench.records.observations import LEVELS


def observe_tables(tables: list[Table], context: Context) -> list[pd.DataFrame]:
    """Return the observations of each table.

    An unclear table is skipped and listed if its file has another that names its algorithms and problems,
    unless nearly all tables are unclear.
    """
    found, errors = [], []
    for table in tables:
        try:
            found.append(_observe(table, context))
        except Unclear as error:
            error.table = table
            errors.append((table, error))
    paths = {path for part in found if part["is_whole"].all() for path in part["path"].unique()}
    skipped = []
    for table, refusal in errors:
        if not paths.issuperset(table.origins["path"]) or len(errors) > 2 * len(found):
            raise refusal
        skipped.append(f"Skipped {_sources(table)[0]}: {refusal}")
    kept = []
    for part in found:
        if part["is_whole"].all() or part["path"].iloc[0] not in paths:
            kept.append(part)
        else:
            skipped.append(
                f"Skipped {part['source'].iloc[0]}, which does not name its algorithms and problems."
            )
    return [part.assign(reading="\n".join([part["reading"].iloc[0], *skipped])) for part in kept]


def _sources(table: Table) -> np.ndarray:
    """Return a phrase for each row that names its file, and its sheet or table if the file has several."""
    sources, names = sources_of(table), []
    for row in np.unique(sources, return_index=True)[1]:
        path, sheet = table.origins["path"][row], table.origins["sheet"][row]
        parts = [path, sheet and f"sheet {sheet!r}", table.position and f"table {table.position + 1}"]
        names.append(", ".join(map(str, filter(None, parts))))
    return np.array(names, dtype=object)[sources]


def _observe(table: Table, context: Context) -> pd.DataFrame:
    """Return the final values of one table, with what is needed to check and describe them."""
    caption = caption_of(table)
    layout = recognise(table, caption, context)
    if layout.doubts:
        raise min(layout.doubts, key=lambda doubt: bool(doubt.choices))  # first what no option can settle
    if table.left_out:
        raise Unclear(f"{table.left_out[0]}, cannot be lined up with the other rows. Save the table as CSV.")
    keep, trend = last_checkpoints(table, layout)
    table.origins["source"] = _sources(table)
    found = observe(table, layout, caption, keep)
    skipped, found = found[(found["skip"] != "") & (found["text"] != "")], found[found["skip"] == ""]
    if found.empty:
        raise Unclear("it holds no results.")
    last_lines = skipped["source"].map(found.groupby("source")["line"].max())
    unnamed = skipped[
        (skipped["skip"] == NO_LABEL["row"]) & skipped["value"].notna() & (skipped["line"] < last_lines)
    ]
    if len(unnamed):
        row = unnamed.iloc[0]
        raise InputError(f"{row['source']}, line {row['line']}: the row has no name. Give it on every row.")
    paths = list(dict.fromkeys(table.origins["path"]))
    lines = [f"Read {listed((path.name for path in paths), 3)}. {layout.describe()}"]
    lines += [f"Assumed: {sentence}" for sentence in (*layout.assumed, table.doubt) if sentence]
    if ignored := [*layout.ignored, *skipped["skip"].unique()]:
        lines.append(f"Ignored: {listed(ignored)}.")
    settings = layout.having("setting", "variant", "dimension")
    return _with_caption(found, caption).assign(
        trend=trend[found["row"], found["column"]],
        is_wide=any(axis.across for axis in layout.having("algorithm")),
        is_whole=all(axis.place not in (*OUTER, "rows") for axis in layout.having(*NAMES)),
        is_stated=not settings and all(axis.is_stated for axis in layout.having(*NAMES)),
        setting_names="+".join(axis.name for axis in settings if axis.place == "column"),
        files=str(paths),
        headings=" ".join(table.headings[:200]),
        reading="\n".join(lines),
        suite="",
        **{BETTER: ""},
        **{f"{role}_name": layout.name_of(role) for role in (*NAMES, "checkpoint")},
    )


def _with_caption(found: pd.DataFrame, caption: Caption) -> pd.DataFrame:
    """Give observations the measure and the dimension that only their caption names."""
    has_measure = found["indicator"].any() or any(
        meaning(terms).measures for terms in found["terms"].unique()
    )
    levels = found["value"][found["statistic"].isin(["", *LEVELS])]
    if not has_measure and caption.measure and suits_values(caption.measure, levels):
        found = found.assign(terms=(found["terms"] + "\n" + caption.measure).str.strip())
    return found if found["dimension"].any() else found.assign(dimension=caption.dimension)


def observe_series(named: Mapping[Path, list[Series]]) -> pd.DataFrame:
    """Return the runs in files of named formats as observations."""
    rows = [{"path": path, **series._asdict()} for path, own in named.items() for series in own]
    found = pd.DataFrame(rows).explode("value", ignore_index=True).astype({"value": float, "dimension": str})
    texts = (*ROLES, *OUTER, "statistic", "text", "files", "headings", "setting_names")
    blank = {name: "" for name in texts if name not in found}
    sources = found["path"].astype(str)
    return found.assign(**blank).assign(
        source=sources,
        file=sources,
        line=1,
        trend=0,
        is_word=False,
        is_wide=False,
        is_stated=True,
        dataset_name="file",
        algorithm_name="file",
    )
