"""Turn what a config says about a dataset into its points."""

import os
from pathlib import Path

from metabench.core.errors import InputError
from metabench.data.builtin import read_builtin
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.prepare import prepare
from metabench.data.spec import DatasetSpec
from metabench.data.userfile import from_table
from metabench.tables.columns import find_column
from metabench.tables.reader import Table, read_table


def load(spec: DatasetSpec, base: Path = Path()) -> Dataset:
    """Read and prepare a dataset; a `path` is relative to `base`. Raises InputError or Unavailable."""
    if spec.name is None:
        return from_table(spec, read_source(spec, base))
    entry = CATALOGUE[spec.name]
    source = f"Dataset {entry.name}"
    ignored = {find_column(entry.columns, column, source) for column in spec.ignore}
    kept = [j for j, name in enumerate(entry.columns) if name not in ignored]
    points, classes = read_builtin(entry)
    return prepare(
        spec,
        points[:, kept],
        classes,
        [entry.columns[j] for j in kept],
        source=source,
        place=lambda row: f"{source}, row {row + 1}",
        group=entry.group,
        label_column="label",
        stand_in=entry.stand_in,
    )


def read_source(spec: DatasetSpec, base: Path = Path()) -> Table:
    """A file's rows as text. `Dataset.rows` holds places among them: `table.cells.iloc[dataset.rows]`."""
    if spec.path is None:
        raise InputError(f"{spec.name} is a built-in dataset, not a file.")
    path = base / os.path.expanduser(spec.path)
    return read_table(path, header=spec.header, sheet=spec.sheet, decimal=spec.decimal)


def describe(dataset: Dataset) -> str:
    """One line on what was read."""
    names = dataset.features
    shown = ", ".join(names if len(names) <= 6 else [*names[:4], "...", names[-1]])
    label = "no label"
    if dataset.labels is not None:
        label = f"label '{dataset.label_column}' with {dataset.classes} class{'es' * (dataset.classes != 1)}"
    notes = ", also a feature" * dataset.label_as_feature + "; a stand-in" * dataset.stand_in
    rows = len(dataset.points)
    return (
        f"{dataset.name}: {rows:,} row{'s' * (rows != 1)}, "
        f"{len(names)} feature{'s' * (len(names) != 1)} ({shown}), {label}{notes}"
    )
