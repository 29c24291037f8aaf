"""Results from several places as one comparison. Runs from two places are never pooled in one cell."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metabench.analysis.choices import OUTCOMES, find_measure, is_cost
from metabench.analysis.directions import COST, GAIN, RISING, directions, is_maximised, is_ours, measure_of
from metabench.core.errors import Advice, InputError
from metabench.core.names import folded, matches, name_key
from metabench.core.phrases import listing
from metabench.records.columns import ALL, CELL, FLAGS
from metabench.records.manifest import Manifest
from metabench.records.measures import SCORES
from metabench.records.results import Results, with_duplicates_marked
from metabench.records.tasks import TaskKey
from metabench.records.tolerances import BEATEN, REACHED

_PROBLEM = ["objective", "dataset"]
_FRACTIONS = [name_key(name) for name, score in SCORES.items() if score.is_fraction and not score.unit]


def join(
    parts: Sequence[Results], name: str, measure: str, maximise: bool | None, objectives: Sequence[str] | None
) -> Results:
    """Our experiments come first, so that their spellings, groups and records hold for all."""
    parts = sorted(parts, key=lambda part: not part.manifest.is_known)
    _check_same_problems(parts)
    tables = _one_measure(parts, measure, maximise)
    notes = _error_rates_as_percent(tables, parts) if name_key(measure) == "error" else []
    for column in (*CELL, "group"):
        _spell_alike(tables, parts, column)
    known = pd.concat(runs[_PROBLEM] for runs in tables).drop_duplicates().query("objective != 'value'")
    if objectives:
        wanted = [found for word in objectives for found in matches(word, known["objective"].unique())]
        known = known[known["objective"].isin(wanted)]
    tables = [_with_objective(runs, known, part) for runs, part in zip(tables, parts, strict=True)]
    _check_related(tables, parts)

    runs = tables[0]
    for theirs, part in zip(tables[1:], parts[1:], strict=True):
        theirs, told = _keep_apart(runs, theirs, part)
        if not part.manifest.is_known:
            theirs, doubts = _with_records(theirs, runs)
            told += doubts
        runs, notes = pd.concat([runs, theirs], ignore_index=True), notes + told
    runs["group"] = runs["group"].mask(runs["group"] == ALL).groupby(runs["dataset"]).transform("first")
    runs["group"] = runs["group"].fillna(ALL)
    for column in runs.columns.intersection(FLAGS):
        runs[column] = runs[column].eq(True)
    manifest = _manifest(parts, notes)
    return Results(name, with_duplicates_marked(runs, manifest), manifest)


def _check_same_problems(parts: Sequence[Results]) -> None:
    """Refuse two different problems of one name."""
    first_with: dict[TaskKey, Results] = {}
    for part in parts:
        for task in part.manifest.tasks:
            first = first_with.setdefault(task.key, part)
            if differing := first.manifest.task[task.key].differences(task):
                raise InputError(
                    f"{first.source} and {part.source} both have the {task.kind} '{task.dataset}', but their "
                    f"values cannot be compared, since they differ in this: {listing(differing)}. "
                    "Run both with the same settings, or give one of them another `label`."
                )


def _one_measure(parts: Sequence[Results], measure: str, maximise: bool | None) -> list[pd.DataFrame]:
    """Each part's runs, with the measure under one name."""
    objectives = {name_key(name) for part in parts for name in part.runs["objective"].unique()}
    found = []
    for part in parts:
        own = [
            name for name in part.runs if name_key(name) in objectives
        ]  # such as SSE, beside runs under sse
        by_objective = measure == "value" and "value" not in part.runs and len(own) == 1
        try:
            found.append(find_measure(part.runs, own[0] if by_objective else measure))
            if found[-1] != "value" and not ("value" in found and name_key(found[-1]) in OUTCOMES):
                directions(part.runs, found[-1], maximise)  # each part's name for it must tell
        except InputError as error:
            raise error.at(str(part.source)) from None
    target = "value" if "value" in found else found[0]
    tables = []
    for part, name in zip(parts, found, strict=True):
        runs = part.runs.copy()
        if is_ours(runs):
            runs["indicator"] = np.where(is_maximised(runs), GAIN, COST)
        if target == "value" != name and name_key(name) in objectives:
            runs["objective"] = runs["objective"].replace("value", name)
        elif name_key(name) != name_key(target) and not (_is_plain(name) and _is_plain(target)):
            raise InputError(
                f"{part.source} holds '{name}', where the other results hold '{target}'.",
                Advice("If they all have it, compare it with {}.", "measure", name),
                Advice("If it is the same thing, say {}.", "columns", {"value": name}),
            )
        tables.append(runs.rename(columns={name: target}))
    if name_key(target) in _FRACTIONS and any(runs[target].max() <= 1 for runs in tables):
        for runs in tables:
            if 1.5 < runs[target].max() <= 100:  # percentages beside shares
                runs[target] /= 100
    return tables


def _error_rates_as_percent(tables: list[pd.DataFrame], parts: Sequence[Results]) -> list[str]:
    """Our error rate is a percentage. Convert another program's fractions, and return a note on each."""
    if not is_ours(parts[0].runs) or "error" not in tables[0]:
        return []
    notes = []
    for runs, part in zip(tables, parts, strict=True):
        says_percent = "%" in find_measure(part.runs, "error")
        if is_ours(part.runs) or says_percent or not 0 < runs["error"].max() <= 1:
            continue
        if tables[0]["error"].max() <= 1:
            raise InputError(
                f"The error rates in {part.source} could be fractions or percentages, and ours are "
                "percentages. Give them in percent, in a column called 'error %'."
            )
        runs["error"] *= 100
        notes.append(
            f"The error rates in {part.name} are all at most 1, so they were read as fractions and "
            "multiplied by 100. If they are percentages, call their column 'error %'."
        )
    return notes


def _is_plain(name: str) -> bool:
    return name == "value" or is_cost(name) or name_key(name) in OUTCOMES


def _key(column: str, name: str) -> str:
    """What two spellings of a name share. R-15.mat is the dataset r15, but f1_1 is not f11."""
    if column == "dataset":
        bare = re.sub(r"\.(arff|csv|data?|mat|txt|xlsx)$", "", folded(name))
        return re.sub(r"(?<=[^\W\d])[ _-](?=\w)", "", bare).replace(" ", "_")
    return folded(name) if column == "algorithm" else "_".join(folded(name).split())


def _spell_alike(tables: list[pd.DataFrame], parts: Sequence[Results], column: str) -> None:
    """Give the names in other programs' files the spelling that came first."""
    usual: dict[str, str] = {}
    for runs, part in zip(tables, parts, strict=True):
        keys = pd.Series({name: _key(column, name) for name in runs[column].unique()})
        plain = keys.drop_duplicates(keep=False)  # names that one file keeps apart stay apart
        spelt = {name: usual.setdefault(key, str(name)) for name, key in plain.items()}
        if not part.manifest.is_known:
            runs[column] = runs[column].map(spelt).fillna(runs[column])


def _with_objective(runs: pd.DataFrame, known: pd.DataFrame, part: Results) -> pd.DataFrame:
    """A file that names no objective takes the one that the other results have for each dataset."""
    if known.empty or (runs["objective"] != "value").any():
        return runs
    taken = {}
    for dataset in runs["dataset"].unique():
        same = known[known["dataset"] == dataset]
        options = (same if len(same) else known)["objective"].unique()
        if len(options) > 1 and len(same):
            raise InputError(
                f"{part.source} does not say which objective its values on {dataset} are: the other results "
                f"have {listing(options)}. Give it a column 'objective'.",
                Advice("Or compare under one of them, as with {}.", "objectives", [options[0]]),
            )
        taken[dataset] = options[0] if len(options) == 1 else "value"
    if "indicator" in runs:  # a column that was named as the value, if its name tells nothing
        untold = [name for name in runs["indicator"].unique() if measure_of(name).maximise is None]
        runs = runs.assign(indicator=runs["indicator"].mask(runs["indicator"].isin({*untold} - {RISING})))
    return runs.assign(objective=runs["dataset"].map(taken))


def _check_related(tables: list[pd.DataFrame], parts: Sequence[Results]) -> None:
    """Each part must add an algorithm to the others' problems, or a problem to the others' algorithms."""
    links = [
        {*runs[_PROBLEM].drop_duplicates().itertuples(index=False), *runs["algorithm"].unique()}
        for runs in tables
    ]

    def problems(runs: pd.DataFrame) -> str:
        under = listing(name for name in runs["objective"].unique() if name != "value")
        return listing(runs["dataset"].unique(), 4) + (f" under {under}" if under else "")

    for place in reversed(range(len(parts))):
        if all(links[place].isdisjoint(other) for other in links[:place] + links[place + 1 :]):
            raise InputError(
                f"{parts[place].source} ({problems(tables[place])}) has no problem or algorithm in common "
                f"with {parts[place - 1].source} ({problems(tables[place - 1])}). Name the datasets and the "
                "objective alike in both."
            )


def _keep_apart(runs: pd.DataFrame, theirs: pd.DataFrame, part: Results) -> tuple[pd.DataFrame, list[str]]:
    """An algorithm that both have on one problem is counted once if its runs are the same, or renamed."""
    shared = theirs[CELL].drop_duplicates().merge(runs[CELL].drop_duplicates())
    numbers = runs.select_dtypes("number").columns.intersection(theirs.select_dtypes("number").columns)
    numbers = ["value"] if "value" in numbers else numbers.difference(["run", "seed", "seconds"])
    notes = []
    for name, cells in shared.groupby("algorithm", sort=False):
        old, new = (table.merge(cells).sort_values(CELL, kind="stable") for table in (runs, theirs))
        if old[numbers].reset_index(drop=True).equals(new[numbers].reset_index(drop=True)):
            theirs = theirs[~pd.MultiIndex.from_frame(theirs[CELL]).isin(pd.MultiIndex.from_frame(cells))]
            notes.append(f"The runs of {name} in {part.name} repeat those before it, and are counted once.")
            continue
        place = part.source.resolve().parent.name if part.source and part.name == name else part.name
        label, count = f"{name} ({place})", 1
        while (runs["algorithm"] == label).any():
            count += 1
            label = f"{name} ({place} {count})"
        theirs = theirs.assign(algorithm=theirs["algorithm"].replace({name: label}))
        notes.append(f"Two of these results have runs of {name}. Those in {part.name} are shown as {label}.")
    return theirs, notes


def _with_records(theirs: pd.DataFrame, runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Measure another program's runs against our records. It sets no new one, since we cannot score it."""
    columns = [name for name in ("best_known", "lower_bound") if name in runs and name not in theirs]
    if "best_known" not in columns or "value" not in theirs:
        return theirs, []
    theirs = theirs.merge(runs.groupby(_PROBLEM, as_index=False)[columns].first(), how="left")
    lowest, record = theirs.groupby(CELL)["value"].transform("min"), theirs["best_known"]
    doubtful = theirs[lowest < record - REACHED * record.abs()]
    theirs.loc[lowest < record - BEATEN * record.abs(), "best_known"] = np.nan
    return theirs, [
        f"On {listing(cells['dataset'].unique())}, {name} is below the best value known. Check that it was "
        "run on the same data, with the same scaling, k and objective."
        for name, cells in doubtful.groupby("algorithm", sort=False)
    ]


def _merged(lists: Iterable[Mapping[Any, Any]]) -> list[Any]:
    """Return the first entry of each name."""
    entries: dict[Any, Any] = {}
    for by_name in lists:
        entries |= {name: entry for name, entry in by_name.items() if name not in entries}
    return list(entries.values())


def _manifest(parts: Sequence[Results], notes: list[str]) -> Manifest:
    """Join the lists of all manifests. The config and the machine are kept only if there is one of each."""
    manifests = [part.manifest for part in parts if part.manifest.is_known]
    controls = {manifest.control for manifest in manifests if manifest.control}
    joined = Manifest(config={"control": controls.pop()} if len(controls) == 1 else {})
    foreign = [part.name for part in parts if not part.manifest.is_known]
    if manifests and foreign:
        notes = [f"The runs in {listing(foreign)} were made elsewhere, with settings not known here.", *notes]
    return replace(
        manifests[0] if len(manifests) == 1 else joined,
        tasks=_merged(manifest.task for manifest in manifests),
        datasets=_merged(manifest.dataset for manifest in manifests),
        algorithms=_merged(manifest.algorithm for manifest in manifests),
        missing=[entry for manifest in manifests for entry in manifest.missing],
        notes=[*(note for manifest in manifests for note in manifest.notes), *notes],
    )
