"""From a user's table to a dataset: which columns are features, which is the label, and what is refused."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from metabench.core.errors import InputError
from metabench.data.column_roles import TOTAL, ends_in_sums, find_suspects
from metabench.data.dataset import Dataset
from metabench.data.prepare import prepare
from metabench.data.spec import DatasetSpec
from metabench.tables.columns import find_column, hint
from metabench.tables.numerals import JOIN, kind
from metabench.tables.reader import Table

SHOWN = 5
"""How many faulty columns one message describes."""


def from_table(spec: DatasetSpec, table: Table) -> Dataset:
    source, columns = str(table.path), table.columns
    where = source if table.has_header else f"{source} (in which no row of column names was found)"
    ignore = [find_column(columns, column, f"{where}, ignore") for column in spec.ignore]
    keep = [find_column(columns, column, f"{where}, keep") for column in spec.keep]
    label = None
    if spec.label_column is not None and str(spec.label_column).strip().lower() != "none":
        label = find_column(columns, spec.label_column, f"{where}, label_column")
    if clash := sorted({*ignore} & {*keep} | {label} & {*ignore, *keep}, key=str):
        raise InputError(
            f"{source}: column '{clash[0]}' is in more than one of label_column, ignore and keep."
        )
    left_out = {label, *ignore}
    features = [name for name in columns if name not in left_out]

    _refuse_total(table)
    points = np.empty((len(table.lines), len(features)))
    faults: dict[str, str] = {}
    for j, name in enumerate(features):
        points[:, j], is_text = table.parse(name)
        if is_text.any():
            faults[name] = _text_fault(table, name, is_text, ignore, label) if len(faults) < SHOWN else ""
    with np.errstate(all="ignore"):  # infinite cells are refused later, with their place
        # With text among the features, that is the likelier label.
        suspects = find_suspects(points, features, seek_label=spec.label_column is None and not faults)
        sums = not faults and bool(features) and ends_in_sums(points)
    unnamed = table.has_header and features[:1] == ["1"] and "2" not in columns
    if unnamed and not (np.rint(points[:, 0]) != points[:, 0]).any():  # the index that pandas and R write
        suspects["1"] = "a row number"
    if spec.label_column is None:
        suspects |= {name: "a class label" for name in table.nominal if name in features}
    for name, what in suspects.items():
        if name not in keep and name not in faults:
            faults[name] = ""
            if len(faults) <= SHOWN:
                start, leave = ", ".join(table.text(name)[:3]), "Leave"
                if what == "a class label" and label is None:
                    leave = f"Score against it with `label_column: {hint(name)}`, leave"
                faults[name] = (
                    f"{source}: column '{name}' ({start}, ...) looks like {what}, not a measurement. "
                    f"{leave} it out with {_line('ignore', [*ignore, name])}, "
                    f"or cluster on it with {_line('keep', [*keep, name])}."
                )
    if faults:
        messages = [message for message in faults.values() if message]
        if len(faults) > 1:
            everything = _line("ignore", [*ignore, *(name for name in features if name in faults)])
            listed = f" To leave them all out: {everything}." if len(faults) <= 50 else ""
            messages.append(f"{len(faults):,} columns are in doubt.{listed}")
        raise InputError("\n".join(messages))
    if sums:
        raise InputError(
            f"{table.place(-1)}: the last row is the sum of the others. "
            "Delete it, or move it up if it is a point."
        )
    classes = None if label is None else _classes(table, label, spec.match_case)
    return prepare(
        spec, points, classes, features, source=source, place=table.place, group="user", label_column=label
    )


def _line(key: str, names: Iterable[str]) -> str:
    return f"`{key}: [{', '.join(map(hint, names))}]`"


def _refuse_total(table: Table) -> None:
    for name, blocks in table.packed.items():
        cell = blocks[-1].rpartition(JOIN)[2]
        if TOTAL.fullmatch(cell) and table.text(name).count(cell) == 1:
            raise InputError(
                f"{table.place(-1)}: the last row, '{cell}', looks like a summary of the others. "
                "Delete it, or move it up if it is a point."
            )


def _text_fault(table: Table, name: str, is_text: np.ndarray, ignore: list[str], label: str | None) -> str:
    row, leave = int(is_text.argmax()), _line("ignore", [*ignore, name])
    fault = table.not_a_number(name, row)
    if row == 0 and is_text.sum() == 1 and not table.has_header:
        return f"{fault} If that line holds the column names, say `header: true`; if not, mend the cell."
    if is_text.mean() < 0.5:
        return (
            f"{fault} Mend the cell, empty it if the value is missing, or leave the column out with {leave}."
        )
    if label is None and len(set(table.text(name))) < len(is_text):
        return f"{fault} If these are classes, say `label_column: {hint(name)}`; if not, say {leave}."
    return f"{fault} Leave the column out with {leave}."


def _classes(table: Table, label: str, match_case: bool | None) -> np.ndarray:
    """Each row's class in one spelling, or "" where it has none."""
    cells = table.text(label)
    spelling = {cell: _plain(cell) for cell in dict.fromkeys(cells)}
    known = [cell for cell in spelling if kind(cell) != "missing"]
    numeric = all(kind(cell) == "number" for cell in known)
    if numeric and (len(known) > max(10, len(cells) / 2) or len(known) == len(cells) > 4):
        raise InputError(
            f"{table.path}: the label column '{label}' has {len(known):,} different numbers in "
            f"{len(cells):,} rows, so these are not classes. "
            "Name another, or say `label_column: none`."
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
                    "one class or two. Say `match_case: false` for one, or `match_case: true` for two."
                )
            spelling[cell] = plain.casefold()
    return np.array([spelling[cell] for cell in cells], dtype=object)


def _plain(cell: str) -> str:
    """Without what does not make another class: spacing, letter width, a final full stop, the .0 of 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if re.fullmatch(r"[+-]?\d+([.,]\d+)?[eE][+-]\d\d", text):
        text = repr(float(text.replace(",", ".")))
    return re.sub(r"^\+?(-?\d+)[.,]0+$", r"\1", text).removesuffix(".") or text
