"""A file of results, long or wide, as one table of runs. What is ambiguous is refused."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from metabench.analysis.measures import SCORES, column_key
from metabench.analysis.summary import CELL, MARKS
from metabench.core.errors import InputError
from metabench.core.files import from_text
from metabench.tables.numerals import kind
from metabench.tables.reader import Table, read_table

NAMES = ["objective", "dataset", "group", "algorithm"]
_UNNAMED = "1"
"""What the table reader calls a first column that has no name."""
_FLAGS = [*MARKS, "sampled"]
_NUMBERS = {"value", "evaluations", "seconds", "best_known", "scored_points", *SCORES}
_OTHER_NAMES = {
    "dataset": ["datasets", "data_set", "dataset_name", "data", "problem", "function", "instance"],
    "algorithm": ["algorithms", "algorithm_name", "method", "optimizer", "optimiser", "solver"],
    "run": ["run_id", "trial", "repeat", "repetition", "rep", "fold"],
    "value": ["values"],
}
_SUMMARY = r"(average|avg\.?|mean|sum|total|overall)?([ _]of)?[ _]?(ranks?|ranking)?|median|std\.?|stdev|wins"
_NOT_A_DATASET = re.compile(f"{_SUMMARY}|best|worst|w/t/l|p[ _-]?value", re.IGNORECASE)
_NOT_AN_ALGORITHM = re.compile(
    f"{_SUMMARY}|.+[ _](std|sd)|p[ _-]?value|(?-i:k|n)|dim|dimensions?|size|instances|features|classes|seed",
    re.IGNORECASE,
)
_CONFIG_ADVICE = re.compile(r"Name the decimal mark with .*?, or |; or say `header: false`[^.]*")
_LAYOUTS = (
    "Results are either long (columns dataset, algorithm, value, and optionally run) "
    "or wide (datasets in the first column, then one column per algorithm)."
)


def read_runs(path: Path, *, ours: bool = False) -> pd.DataFrame:
    """`ours` is a file that metabench wrote: its names are taken as they stand."""
    try:
        return _read(path, ours)
    except InputError as error:  # the table reader also offers config keys, and results have no config
        raise InputError(_CONFIG_ADVICE.sub("", str(error)).replace(". save ", ". Save ")) from None


def _read(path: Path, ours: bool) -> pd.DataFrame:
    table = read_table(path, header=True)
    columns = _columns(table, path)
    if "dataset" not in columns and any(kind(word) == "number" for word in table.columns[1:]):
        raise InputError(f"{path} has no header, or its first column is not called 'dataset'. {_LAYOUTS}")
    runs = _long(table, columns, path) if "algorithm" in columns else _wide(table, columns, path)
    runs["objective"] = runs.get("objective", "value")
    runs["group"] = runs["group"].replace("", "all") if "group" in runs else "all"
    for name in NAMES:
        runs[name] = runs[name].map(from_text)
        for line in runs.index[runs[name] == ""]:
            raise InputError(f"{path}, line {line}: the {name} has no name. Give it on every row.")
    if "run" not in runs:
        runs["run"] = runs.groupby(CELL, sort=False).cumcount() + 1
    for name in [] if ours else NAMES:
        runs[name] = _one_spelling(runs, name, path)
    _check_grid(runs, path, ours)
    first = [*NAMES, "run"]
    return runs[[*first, *runs.columns.drop(first)]].reset_index(drop=True)


def _columns(table: Table, path: Path) -> dict[str, str]:
    """The header's words by our names for them."""
    columns: dict[str, str] = {}
    for word in table.cells.columns:
        key = column_key(word)
        if key in columns:
            raise InputError(f"{path} has two columns called '{columns[key]}' and '{word}'. Rename one.")
        columns[key] = word
    for name, others in _OTHER_NAMES.items():
        other = next((other for other in others if other in columns), None)
        if other and name not in columns:
            columns[name] = columns.pop(other)
    return columns


def _long(table: Table, columns: dict[str, str], path: Path) -> pd.DataFrame:
    if "dataset" not in columns:
        raise InputError(
            f"{path} has a column '{columns['algorithm']}' but none called 'dataset'. {_LAYOUTS}"
        )
    runs = pd.DataFrame({name: table.cells[word] for name, word in columns.items()})
    for name, word in columns.items():
        if name in _NUMBERS:
            runs[name] = table.numbers(word)
            if name in ("evaluations", "k", "scored_points") and (runs[name] % 1 == 0).all():
                runs[name] = runs[name].astype("int64")
        elif name in _FLAGS:
            runs[name] = _flags(table.cells[word], path)
        elif name in ("run", "seed"):
            runs[name] = _counter(table.cells[word])
        elif name not in NAMES:
            with suppress(InputError):  # a column of text, such as comments
                runs[name] = table.numbers(word)
    if runs.drop(columns=["run", "seed"], errors="ignore").select_dtypes("number").columns.empty:
        raise InputError(f"{path} has no column of numbers called 'value'. {_LAYOUTS}")
    if "run" not in runs:
        _check_repeats_are_runs(runs, columns, path)
    return runs


def _check_repeats_are_runs(runs: pd.DataFrame, columns: dict[str, str], path: Path) -> None:
    """Without a run column, a cell's rows are its runs, unless another column tells them apart."""
    text = runs.select_dtypes(exclude=["number", "bool"]).columns.difference([*NAMES, "seed"])
    cells = runs.groupby([name for name in CELL if name in runs])
    for name in [*text, *runs.columns.intersection(["iteration", "generation"])]:
        if cells[name].nunique().max() > 1:
            raise InputError(
                f"{path}: rows of one dataset and algorithm differ in '{columns[name]}', so they may not be "
                "repeated runs. If they are, add a column 'run'. To compare each kind apart, "
                "call that column 'objective'."
            )


def _wide(table: Table, columns: dict[str, str], path: Path) -> pd.DataFrame:
    cells = table.cells
    keys = {name: columns[name] for name in (*NAMES, "run") if name in columns}
    algorithms = [word for word in table.columns if word not in keys.values()]
    if "value" in columns or len(algorithms) < 1 + ("dataset" not in keys):
        raise InputError(f"{path} has no column 'algorithm', and no column per algorithm. {_LAYOUTS}")
    if "dataset" not in keys:
        first = keys["dataset"] = algorithms.pop(0)
        if first != _UNNAMED and kind(cells[first].iloc[0]) == "number":
            raise InputError(f"{path}: column '{first}' holds numbers, not the names of datasets. {_LAYOUTS}")
    elif algorithms[0] == table.columns[0] == _UNNAMED and len(algorithms) > 1:  # row numbers
        del algorithms[0]
    for word in algorithms:
        if _NOT_AN_ALGORITHM.fullmatch(word) or table.parse(word)[1].all():
            raise InputError(
                f"{path}: column '{word}' does not look like an algorithm's results, one number a cell. "
                f"Remove or rename it. {_LAYOUTS}"
            )
    named = pd.DataFrame({name: cells[word] for name, word in keys.items()})
    if "run" in named:
        named["run"] = _counter(named["run"])
    elif (repeat := named.duplicated([name for name in CELL if name in named])).any():
        name = named["dataset"][repeat.idxmax()]
        if name:
            raise InputError(
                f"{path}, line {repeat.idxmax()}: dataset '{name}' has a second row. "
                "If the rows are runs, add a column 'run'; otherwise remove or rename one."
            )
    parts = [named.assign(algorithm=word, value=table.numbers(word)) for word in algorithms]
    return pd.concat(parts).sort_index(kind="stable")


def _counter(cells: pd.Series) -> pd.Series:
    """Runs and seeds are whole numbers if all are written so, and names otherwise."""
    whole = cells.str.replace(r"[.,]0+$", "", regex=True)
    return pd.to_numeric(whole) if whole.str.fullmatch(r"\d{1,19}").all() else cells


def _flags(cells: pd.Series, path: Path) -> pd.Series:
    words = cells.str.casefold()
    true = words.isin(["true", "1", "yes"])
    if (odd := ~true & ~words.isin(["false", "0", "no", ""])).any():
        line = odd.idxmax()
        raise InputError(f"{path}, line {line}: '{cells.name}' must be True or False, not '{cells[line]}'.")
    return true


def _one_spelling(runs: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """Names that differ only in letter case or spacing are one, unless both claim the same run."""
    usual: dict[str, str] = {}
    spellings = runs[column].value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    names = runs[column].map({s: usual.setdefault(" ".join(s.casefold().split()), s) for s in spellings})
    before = runs[[*CELL, "run"]]
    clash = (before.assign(**{column: names}).duplicated() & ~before.duplicated()).to_numpy()
    if clash.any():
        alike = runs[column][names == names.iloc[clash.argmax()]].drop_duplicates()
        places = " and ".join(f"'{name}' (line {line})" for line, name in alike.items())
        raise InputError(
            f"{path}: the {column}s {places} differ only in letter case or spacing. "
            "Spell them alike if they are one, or rename one."
        )
    return names


def _check_grid(runs: pd.DataFrame, path: Path, ours: bool) -> None:
    keys = runs[[*CELL, "run"]]
    if (repeat := keys.duplicated().to_numpy()).any():
        row = keys.iloc[repeat.argmax()]
        first = keys.index[np.all(keys == row, axis=1)][0]
        raise InputError(
            f"{path}, lines {first} and {row.name}: both hold run {row['run']} of {row['algorithm']} "
            f"on {row['dataset']}. Remove one, or number the runs apart."
        )
    datasets = runs.drop_duplicates(["dataset", "group"])
    for line, name in datasets["dataset"][datasets["dataset"].duplicated().to_numpy()].items():
        raise InputError(f"{path}, line {line}: dataset '{name}' is in two groups. Give it one.")
    for line, name in datasets["dataset"].items():
        if not ours and _NOT_A_DATASET.fullmatch(name):
            raise InputError(
                f"{path}, line {line}: '{name}' looks like a summary of the other rows, and would be ranked "
                "as a dataset. Remove the row, or rename the dataset."
            )
