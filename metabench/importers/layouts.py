"""Where another program's table keeps its algorithms and datasets: in a column, the header or its name."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from metabench.analysis.choices import COSTS, OUTCOMES
from metabench.analysis.directions import COST, RISING, column_key, is_measure, measure_of
from metabench.core.errors import Advice, InputError
from metabench.core.names import folded, name_key
from metabench.importers.roles import find_roles, has_fractions, with_objectives
from metabench.records.columns import CELL, FLAGS, NUMBERS
from metabench.tables.numerals import kind
from metabench.tables.reader import Table

PLACES = {"algorithm": ("file",), "dataset": ("file", "header", "rows"), "run": ("rows",)}
"""What a user may name in place of a column: the file's name, the header's words or the rows' numbers."""

SUMMARY = r"(average|avg\.?|mean|sum|total|overall)?([ _]of)?[ _]?(ranks?|ranking)?|median|std\.?|stdev|wins"

_UNNAMED = "1"
"""What the table reader calls a first column that has no name."""
_NOT_RESULTS = re.compile(
    f"{SUMMARY}|.+[ _](std|sd)|p[ _-]?value|(?-i:k|n)|dim|dimensions?|size|instances|features|classes|seed"
    "|optimum|optimal|bks|best[ _-]known.*|f_?min|f_?opt|(cpu |run ?)?time( .*)?",
    re.IGNORECASE,
)
_ROW_NUMBER = re.compile(rf"{_UNNAMED}|unnamed: 0|id|index|#|(s\.? ?)?no\.?", re.IGNORECASE)
_REMARKS = re.compile(r"(remark|note|comment|description)s?", re.IGNORECASE)
_STEP = re.compile(r"(iter|iteration|gen|generation|epoch)[ _]?(\d+)", re.IGNORECASE)
_RUN = re.compile(rf"(run|trial|rep|fold|seed|{'|'.join(COSTS)})[ _#]*\d+", re.IGNORECASE)
_HOLDS_SCORES = re.compile(r"(.*[ _-])?(accuracy|ari|auc|hv|hypervolume|nmi|purity)([ _-].*)?", re.IGNORECASE)
_FUNCTION = re.compile(r"f[ _]?\d+", re.IGNORECASE)
_HOLDS_COSTS = re.compile(f"[ _-]({'|'.join(COSTS)})$", re.IGNORECASE)
_LAYOUTS = (
    "Results are either long (columns dataset, algorithm, value, and optionally run) "
    "or wide (datasets in the first column, then one column per algorithm)."
)


def is_place(role: str, word: str) -> bool:
    return word.casefold() in PLACES.get(role, ())


def _say(sentence: str, role: str, place: str) -> Advice:
    return Advice(sentence, "columns", {role: place})


def _holds_figures(table: Table, word: str) -> bool:
    values, is_text = table.parse(word)
    return not is_text.any() and has_fractions(values)


def _are_datasets(words: list[str], beside: Collection[str] | None) -> bool:
    """Return whether a header names numbered functions, or datasets of the other results."""
    spelt = set(map(folded, words))
    numbered = all(map(_FUNCTION.fullmatch, words)) and bool(spelt - {"f1"})  # F1 alone may be the score
    return numbered or not spelt.isdisjoint(map(folded, beside or []))


def _check_header(table: Table) -> None:
    keys: dict[str, str] = {}
    for word in table.columns:
        if (first := keys.setdefault(column_key(word), word)) != word:
            raise InputError(f"{table.path} has two columns called '{first}' and '{word}'. Rename one.")


def rows_of(table: Table, named: Mapping[str, str], beside: Collection[str] | None) -> pd.DataFrame:
    """A row per run, indexed by line. `beside` holds the datasets of other results, if there are any."""
    _check_header(table)
    roles = find_roles(table.columns, named, lambda word: _holds_figures(table, word))
    if roles.keys() & {"algorithm", "objective", "dataset"} == {"algorithm", "objective"} and (
        "dataset" not in named and any(map(_STEP.fullmatch, table.columns))
    ):
        roles["dataset"] = roles.pop("objective")  # benchmark functions, each with its curves
    said = {
        role: word.casefold() for role, word in named.items() if role not in roles and is_place(role, word)
    }
    rest = [word for word in table.columns if word not in roles.values() and not _REMARKS.fullmatch(word)]
    if "dataset" not in roles and any(kind(word) == "number" for word in table.columns[1:]):
        raise InputError(f"{table.path} has no header, or no column called 'dataset'. {_LAYOUTS}")
    if rest[:1] == table.columns[:1] and _ROW_NUMBER.fullmatch(rest[0]) and rest[1:] and "dataset" in roles:
        del rest[0]

    names = pd.DataFrame({role: table.cells[word] for role, word in roles.items()}, index=table.cells.index)
    if "run" in names:
        names["run"] = _counter(names["run"])
    stem = _HOLDS_COSTS.sub("", table.path.name.removesuffix(".gz").rsplit(".", 1)[0])
    if said.get("dataset") == "rows":
        names["dataset"] = [str(row) for row in range(1, len(names) + 1)]
    elif said.get("dataset") == "file" or (
        "dataset" not in {*roles, *said} and folded(stem) in map(folded, beside or [])
    ):
        names["dataset"] = stem
    first_is_text = bool(rest) and table.parse(rest[0])[1].all()
    figures = rest[1:] if first_is_text or rest[:1] == [_UNNAMED] else rest
    across = "dataset" not in names and (said.get("dataset") == "header" or _are_datasets(figures, beside))
    if beside and "dataset" not in names and first_is_text and _run_columns(figures, alone=False):
        names["dataset"] = table.cells[rest.pop(0)]
    if "algorithm" not in names and across and first_is_text:
        names["algorithm"] = table.cells[rest.pop(0)]
    elif "algorithm" not in names and (
        said.get("algorithm") == "file" or across or _is_one_algorithm(table, names, rest, beside is None)
    ):
        names["algorithm"] = stem

    if "algorithm" not in names:
        runs = _column_per_algorithm(table, names, rest, stem, "run" in said, beside is None)
        if beside is None and _HOLDS_SCORES.fullmatch(stem) and measure_of(stem).maximise:
            return with_objectives(runs, stem)
    elif "dataset" in names:
        runs = _long(table, names, rest, roles, "run" in said)
    elif "value" in names:
        runs = _long(table, names.assign(dataset=stem), rest, roles, "run" in said)
    elif "algorithm" not in roles or across:
        runs = _spread(table, names, [word for word in rest if word != _UNNAMED], "dataset")
    else:
        raise InputError(
            f"{table.path} has a column '{roles['algorithm']}' but none called 'dataset'.",
            _say("If it has another name, say {}.", "dataset", "NAME"),
            _say("If the other columns are datasets, say {};", "dataset", "header"),
            _say("if the file is about one dataset, {}.", "dataset", "file"),
        )
    return with_objectives(runs, roles.get("value"))


def _is_one_algorithm(table: Table, names: pd.DataFrame, rest: list[str], alone: bool) -> bool:
    """Return whether the other columns are plainly not algorithms."""
    if "dataset" not in names and "value" not in names:
        return bool(_HOLDS_COSTS.search(table.path.stem))
    if "value" in names:
        return not alone
    if any(map(_STEP.fullmatch, rest)):
        return True
    if _run_columns(rest, alone) or all(
        is_measure(word) or name_key(word) in (*OUTCOMES, "score") for word in rest
    ):
        return bool(rest)
    measured = all(len(word) > 2 and measure_of(word).maximise is not None for word in rest)
    return not alone and (measured or any(map(is_measure, rest)))


def _run_columns(words: list[str], alone: bool) -> list[str]:
    """Such as Run1 and Run2. Beside other results, whose algorithms have names, so are 1, 2 and R1, R2."""
    counted = [word.lstrip("Rr") for word in words] == [str(n) for n in range(1, len(words) + 1)]
    return (
        words
        if counted and len(words) > 1 and not alone
        else [word for word in words if _RUN.fullmatch(word)]
    )


def _column_per_algorithm(
    table: Table, names: pd.DataFrame, rest: list[str], stem: str, rows_are_runs: bool, alone: bool
) -> pd.DataFrame:
    path, texts = table.path, [word for word in rest if table.parse(word)[1].all()]
    if "value" in names or len(texts) > ("dataset" not in names) or len(rest) == len(texts):
        strange = f" Its column '{texts[-1]}' holds text." if texts else ""
        raise InputError(
            f"{path} has no column 'algorithm', and no column per algorithm.{strange} {_LAYOUTS}",
            Advice("Name its columns with {}.", "columns", dict.fromkeys(["algorithm", "dataset"], "NAME")),
            _say("If the file is about one algorithm, say {}.", "algorithm", "file"),
        )
    if "run" not in names and (seeds := [word for word in rest if word.casefold() == "seed"]):
        names, rest = names.assign(run=_counter(table.cells[seeds[0]])), [w for w in rest if w not in seeds]
    if "dataset" in names:
        rows_are_runs |= names["dataset"].eq(stem).all()
    elif kind(table.cells[rest[0]].iloc[0]) != "number" or (rest[0] == _UNNAMED and not rows_are_runs):
        names, rest = names.assign(dataset=table.cells[rest[0]]), rest[1:]
    elif alone and (rows_are_runs or "run" in names):
        names, rest = names.assign(dataset=stem), [word for word in rest if word != _UNNAMED]
    elif alone:
        raise InputError(
            f"{path} has no column that names the datasets. Are its rows runs or datasets?",
            _say("Say {} if they are runs on one dataset,", "run", "rows"),
            _say("or {} if each is a dataset.", "dataset", "rows"),
            _say("If a column of numbers names the datasets, say {}.", "dataset", "NAME"),
        )
    else:
        raise InputError(
            f"{path} names neither its algorithm nor its dataset.",
            _say("Say {} if it holds one algorithm, with a column per dataset,", "algorithm", "file"),
            _say("or {} if it holds one dataset, with a column per algorithm.", "dataset", "file"),
        )
    repeats = names.duplicated() & (names["dataset"] != "")
    if "run" not in names and not rows_are_runs and repeats.any():
        line = repeats.idxmax()
        raise InputError(
            f"{path}, line {line}: dataset '{names['dataset'][line]}' has a second row.",
            "Remove or rename one.",
            _say("If the rows are runs, say {}.", "run", "rows"),
        )
    return _spread(table, names, rest, "algorithm")


def _spread(table: Table, names: pd.DataFrame, words: list[str], role: str) -> pd.DataFrame:
    """Columns of values, whose header gives each its algorithm, dataset or run."""
    for word in words or ["any"]:
        if not words or _NOT_RESULTS.fullmatch(word):
            raise InputError(
                f"{table.path}: column '{word}' does not look like the results of one {role}, one number a "
                f"cell. Remove or rename it. {_LAYOUTS}"
            )
    parts = [names.assign(**{role: word, "value": table.numbers(word)}) for word in words]
    return pd.concat(parts).sort_index(kind="stable")


def _long(
    table: Table, names: pd.DataFrame, rest: list[str], roles: dict[str, str], rows_are_runs: bool
) -> pd.DataFrame:
    steps = {int(found[2]): word for word in rest if (found := _STEP.fullmatch(word))}
    repeats = _run_columns(rest, alone=False)
    others = {column_key(word): word for word in rest if word not in {*steps.values(), *repeats}}
    runs = names.assign(
        **{key: _column(table, key, word) for key, word in others.items() if key not in names}
    )
    for key in runs.columns.intersection(["d", "dim", "dims", "dimension", "dimensions"]):
        if runs.groupby("dataset")[key].nunique().max() > 1:
            runs["dataset"] += "_d" + table.cells[others[key]]
        del runs[key]
    if "run" not in runs and not rows_are_runs:
        _check_repeats_are_runs(table, runs, others)
    if "value" in roles:
        runs["value"] = table.numbers(roles["value"])
    elif steps:
        runs["objective"] = runs.get("objective", "value")
        runs = runs.assign(**_ends_of_curves([table.numbers(steps[step]) for step in sorted(steps)]))
    elif repeats:
        runs = _spread(table, runs, repeats, "run")
    if runs.drop(columns=["run", "seed"], errors="ignore").select_dtypes("number").columns.empty:
        for word in others.values():
            if not table.parse(word)[1].all():
                table.numbers(word)  # refuses the text among its numbers
        raise InputError(f"{table.path} has no column of numbers called 'value'. {_LAYOUTS}")
    return runs


def _column(table: Table, key: str, word: str) -> pd.Series | np.ndarray:
    if key in FLAGS:
        return _flags(table, word)
    if key == "seed":
        return _counter(table.cells[word])
    if key not in NUMBERS and table.parse(word)[1].any():  # such as comments
        return table.cells[word]
    values = table.numbers(word)
    counts = key in ("evaluations", "k", "scored_points") and np.isfinite(values).all()
    return values.astype("int64") if counts and (values % 1 == 0).all() else values


def _ends_of_curves(steps: list[np.ndarray]) -> dict[str, object]:
    """Columns such as Iter1, Iter2, ... hold the best value so far. Its course shows which way is better."""
    curves = pd.DataFrame(np.array(steps).T).ffill(axis="columns").to_numpy()
    before, after = curves[:, :-1], curves[:, 1:]
    rises = np.sum((after > before) & (before != 0))  # some programs leave a curve's first point at 0
    return {"value": curves[:, -1], "indicator": RISING if rises > np.sum(after < before) else COST}


def _check_repeats_are_runs(table: Table, runs: pd.DataFrame, words: dict[str, str]) -> None:
    """Without a run column, a cell's rows are its runs, unless another column tells them apart."""
    text = (
        runs.select_dtypes(exclude=["number", "bool"]).columns.intersection(list(words)).difference(["seed"])
    )
    cells = runs.groupby([name for name in (*CELL, "indicator") if name in runs])
    settings = list(runs.columns.intersection(["iteration", "generation", "epoch"]))
    if "k" in runs and (cells["k"].nunique() == cells.size()).all():  # a k that was found would repeat
        settings.append("k")
    for key in [*text, *settings]:
        if cells[key].nunique().max() > 1:
            raise InputError(
                f"{table.path}: rows of one dataset and algorithm differ in '{words[key]}', so they may not "
                "be repeated runs.",
                _say("If they are, say {}.", "run", "rows"),
                _say("To compare each kind apart, say {}.", "objective", words[key]),
            )


def _counter(cells: pd.Series) -> pd.Series:
    """Runs and seeds are whole numbers if all are written so, and names otherwise."""
    whole = cells.str.replace(r"[.,]0+$", "", regex=True)
    return pd.to_numeric(whole) if whole.str.fullmatch(r"\d{1,19}").all() else cells


def _flags(table: Table, word: str) -> pd.Series:
    cells = table.cells[word]
    true = cells.str.casefold().isin(["true", "1", "yes"])
    if (odd := ~true & ~cells.str.casefold().isin(["false", "0", "no", ""])).any():
        line = odd.idxmax()
        raise InputError(f"{table.path}, line {line}: '{word}' must be True or False, not '{cells[line]}'.")
    return true
