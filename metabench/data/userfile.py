"""From a user's table to a dataset: which columns are features, which is the label, and what is refused."""

import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from metabench.core.errors import Advice, InputError
from metabench.data.column_roles import EMPTY, LABEL, TEXT, TOTAL, ends_in_sums, find_roles, is_code_name
from metabench.data.dataset import Dataset
from metabench.data.prepare import check_cells, prepare
from metabench.data.problems import Problems
from metabench.data.spec import DatasetSpec
from metabench.tables.columns import find_column, find_columns
from metabench.tables.numerals import JOIN, UNITS, kind, proven_marks, unit_of
from metabench.tables.reader import Table

_LEDGER = re.compile(rf"(?<![^\0])(?:\(([\d., {UNITS}]+)\)|(\d[\d., ]*)-)(?![^\0])")


class Columns(NamedTuple):
    """What a file's columns are, apart from the ignored ones."""

    features: list[str]
    points: np.ndarray
    """NaN where missing."""
    roles: dict[str, str]
    """What each other column looks like, such as "an id". It does not hold the label that was named."""
    label: str | None
    kept: list[str]
    problems: Problems
    """What is wrong even if the other columns are left out."""


def sort_columns(spec: DatasetSpec, table: Table, *, words_are_gaps: bool = False) -> Columns:
    """With `words_are_gaps`, a word among measurements, such as "unknown" or #DIV/0!, is a missing cell."""
    label, ignore, keep = _named(spec, table)
    problems = Problems(str(table.path), table.place, ignore)
    left_out = {label, *ignore}
    names = [name for name in table.columns if name not in left_out]
    table = replace(table, packed=table.packed | {name: _as_numbers(table.packed[name]) for name in names})
    has_total = _note_total(table, problems)

    points = np.empty((len(table.lines), len(names)))
    roles, unclear, mistyped = {}, {}, set()
    for j, name in enumerate(names):
        try:
            points[:, j], is_text = table.parse(name)
        except InputError as error:  # the decimal mark, which matters only if this proves to be a feature
            unclear[name] = error
            points[:, j], is_text = replace(table, decimal="point").parse(name)
        numbers = int(np.count_nonzero(~np.isnan(points[:, j])))
        if is_text.any() and (name in keep or _has_slips(table, name, is_text, numbers)):
            if words_are_gaps and numbers and _only_words(table, name, is_text):
                continue
            mistyped.add(name)
            if not (has_total and is_text.argmax() == len(is_text) - 1):
                _note_text(table, name, is_text, problems, ignorable=name not in keep)
        elif is_text.any():
            roles[name] = TEXT
        elif not numbers and name in keep:
            problems.add(f"column '{name}' is empty, so it cannot be kept.")
        elif not numbers:
            roles[name] = EMPTY
    with np.errstate(all="ignore"):  # infinite cells are noted later, with their place
        roles = find_roles(table, names, points, roles, keep, seek_label=spec.label_column is None)
        places = [j for j, name in enumerate(names) if name not in roles and name not in mistyped]
        if len(places) < len(names):
            points = points[:, places]
        if not has_total and ends_in_sums(points):
            problems.add(
                "the last row is the sum of the others. Delete it, or move it up if it is a point.", -1
            )
    features = [names[j] for j in places]
    for name in features:
        if name in unclear:
            problems.include(unclear[name])
    return Columns(features, points, roles, label, keep, problems)


def from_table(spec: DatasetSpec, table: Table) -> Dataset:
    """Nothing is left out unasked: one message names every column in doubt and every other problem."""
    features, points, roles, label, _, problems = sort_columns(spec, table)
    _note_roles(spec, table, roles, problems)
    check_cells(problems, points, features, gaps_allowed=spec.missing is not None)
    classes = None
    if label is not None:
        try:
            classes = read_classes(table, label, spec.match_case)
        except InputError as error:
            problems.include(error)
    if classes is not None and spec.missing != "drop" and (unlabelled := classes == "").any():
        problems.add(
            f"the label in column '{label}' is missing ({unlabelled.sum():,} in all).",
            int(unlabelled.argmax()),
            Advice("Leave out rows that have gaps with {}.", "missing", "drop"),
        )
    problems.refuse()
    return prepare(spec, points, classes, features, str(table.path), label=label)


def _named(spec: DatasetSpec, table: Table) -> tuple[str | None, list[str], list[str]]:
    """The label, the ignored columns and the kept ones."""
    where = str(table.path)
    if not table.has_header:
        where += " (in which no row of column names was found)"
    ignore = find_columns(table.columns, spec.ignore, f"{where}, ignore")
    keep = find_columns(table.columns, spec.keep, f"{where}, keep")
    label = None
    if spec.label_column is not None and str(spec.label_column).strip().lower() != "none":
        label = find_column(table.columns, spec.label_column, f"{where}, label_column")
    if clash := sorted({*ignore} & {*keep} | {label} & {*ignore, *keep}, key=str):
        raise InputError(
            f"{table.path}: column '{clash[0]}' is in more than one of label_column, ignore and keep."
        )
    return label, ignore, keep


def _as_numbers(blocks: list[str]) -> list[str]:
    """With 1 and 0 for TRUE and FALSE, -5 for a ledger's (5) and 5-, and without the column's unit."""
    blocks = [
        _LEDGER.sub(r"-\1\2", block) if ")" in block or "-\0" in block + JOIN else block for block in blocks
    ]
    cells = (cell for block in blocks for cell in block.split(JOIN))
    first = next((cell for cell in cells if kind(cell) != "missing" and cell != "0"), "")
    if first.lower() in ("true", "false"):
        return [block.lower().replace("true", "1").replace("false", "0") for block in blocks]
    unit = unit_of(first)
    if not unit or any(unit not in cell and re.match(r"[^#]*[1-9]", cell) for cell in cells):
        return blocks
    sign = rf"\s*{re.escape(unit)}\s*"
    nought = rf"(?<![^\0])(?:{sign}-|-{sign})(?![^\0])"  # as a spreadsheet's accounting format shows it
    bare = [re.sub(sign, "", re.sub(nought, "0", block)) for block in blocks]
    if unit in "$£¥₹" and not first.endswith(unit) and "comma" not in proven_marks(bare):
        return [re.sub(r"(?<=\d),(?=\d{3}|\d\d,)", "", block) for block in bare]  # $1,250 is no fraction
    return bare


def _has_slips(table: Table, name: str, is_text: np.ndarray, numbers: int) -> bool:
    """Whether a column with text is still one of measurements, which must not be left out quietly."""
    if is_code_name(name):
        return False
    words = {cell for cell, text in zip(table.text(name), is_text, strict=True) if text}
    if 10 < is_text.sum() > numbers / 10 and len(words) == 1 and re.fullmatch(r"\d+ ?\+", min(words)):
        return False  # categories, such as 0, 1, 2 and 3+
    if numbers > is_text.sum() and len(words) <= max(2, numbers / 10):
        return True
    return all(kind(word.strip(UNITS)) == "number" for word in words)


def _only_words(table: Table, name: str, is_text: np.ndarray) -> bool:
    """Whether no text in a column could be a mistyped number, or its name."""
    words = {cell for cell, text in zip(table.text(name), is_text, strict=True) if text}
    digits = any(re.search(r"\d", word) and not word.startswith("#") for word in words)
    return not digits and (table.has_header or not is_text[0])


def _note_text(table: Table, name: str, is_text: np.ndarray, problems: Problems, ignorable: bool) -> None:
    row = int(is_text.argmax())
    parts: list[str | Advice] = [table.not_a_number(name, row), "Mend the cell, or empty it."]
    if row == 0 and is_text.sum() == 1 and not table.has_header:
        parts.append(Advice("If that line holds the column names, say {}.", "header", True))
    problems.include(InputError(*parts), ignore=name if ignorable else None)


def _note_total(table: Table, problems: Problems) -> bool:
    for name, blocks in table.packed.items():
        cell = blocks[-1].rpartition(JOIN)[2]
        if TOTAL.fullmatch(cell) and table.text(name).count(cell) == 1:
            problems.add(
                f"the last row, '{cell}', looks like a summary of the others. "
                "Delete it, or move it up if it is a point.",
                -1,
            )
            return True
    return False


def _note_roles(spec: DatasetSpec, table: Table, roles: dict[str, str], problems: Problems) -> None:
    """Propose the likeliest column as the label, if none was named, and to ignore the others."""
    labels = [name for name, role in roles.items() if role == LABEL and spec.label_column is None]
    for name, role in roles.items():
        cells = table.text(name)
        words = [row for row, cell in enumerate(cells[:1000]) if kind(cell) == "text"]
        if role == EMPTY:
            fault = InputError(f"{table.path}: column '{name}' is empty.")
        elif words:
            fault = InputError(table.not_a_number(name, words[0]))
        else:
            start = ", ".join(cells[:3])
            fault = InputError(f"{table.path}: column '{name}' ({start}, ...) looks like {role}.")
            problems.keep.append(name)
        if name in labels[-1:]:
            problems.include(fault)
            problems.advice.append(Advice("Score against the classes with {}.", "label_column", name))
        else:
            problems.include(fault, ignore=name)
    if problems.keep:
        problems.keep[:0] = spec.keep


def read_classes(table: Table, label: str, match_case: bool | None) -> np.ndarray:
    """Each row's class in one spelling, or "" where it has none."""
    cells = table.text(label)
    spelling = {cell: _plain(cell) for cell in dict.fromkeys(cells)}
    known = [cell for cell in spelling if kind(cell) != "missing"]
    numeric = all(kind(cell) == "number" for cell in known)
    if numeric and (len(known) > max(10, len(cells) / 2) or len(known) == len(cells) > 4):
        raise InputError(
            f"{table.path}: the label column '{label}' has {len(known):,} different numbers in "
            f"{len(cells):,} rows, so these are not classes. Name another.",
            Advice("If there is none, say {}.", "label_column", "none"),
        )
    # Among words, "none" and "-" are classes; so is NA among codes such as EU.
    absent = {"", "?", "nan", "n/a", "#n/a", "<na>", "null"}
    if not any(cell.isupper() and len(cell) <= 4 for cell in known):
        absent.add("na")
    first: dict[str, str] = {}
    for cell, plain in spelling.items():
        if cell.lower() in absent or (numeric and known and kind(cell) == "missing"):
            spelling[cell] = ""
        elif not match_case:
            other = first.setdefault(plain.casefold(), plain)
            if other != plain and len(plain) <= 2 and match_case is None and plain.lower() != "no":
                raise InputError(
                    f"{table.place(cells.index(cell))}: the labels '{other}' and '{plain}' could be "
                    "one class or two.",
                    Advice("Say {} for one.", "match_case", False),
                    Advice("Say {} for two.", "match_case", True),
                )
            spelling[cell] = plain.casefold()
    return np.array([spelling[cell] for cell in cells], dtype=object)


def _plain(cell: str) -> str:
    """Without what does not make another class: spacing, letter width, a final full stop, the .0 of 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if re.fullmatch(r"[+-]?\d+([.,]\d+)?[eE][+-]\d\d", text):
        text = repr(float(text.replace(",", ".")))
    return re.sub(r"^\+?(-?\d+)[.,]0+$", r"\1", text).removesuffix(".") or text
