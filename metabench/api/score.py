"""`metabench score`: every objective and validity index for cluster centres that came from anywhere."""

from pathlib import Path

import numpy as np

from metabench.clustering.best_known import best_known, lower_bound
from metabench.clustering.cost import Cost
from metabench.clustering.objectives import OBJECTIVES
from metabench.clustering.scores import partition_scores
from metabench.clustering.space import Space
from metabench.core.errors import InputError
from metabench.core.events import say
from metabench.core.files import from_text
from metabench.data.dataset import Dataset
from metabench.data.load import describe, load
from metabench.data.spec import DatasetSpec
from metabench.tables.reader import read_table


def read_centres(path: Path, dataset: Dataset) -> dict[str, np.ndarray]:
    """Read the sets of centres in a file: one, or one for each name in its column `algorithm`."""
    table, d = read_table(path), len(dataset.features)
    columns = {from_text(name).casefold(): name for name in table.columns}
    wanted = [name.casefold() for name in dataset.features]
    if table.has_header and all(name in columns for name in wanted):
        chosen = [columns.get(f"{name} (feature)", columns[name]) for name in wanted]
    else:  # by position, leaving out columns that only name the rows
        chosen = [
            name for key, name in columns.items() if key not in ("algorithm", "cluster", "centre", "center")
        ]
        if len(chosen) == d + 1 and table.parse(chosen[0])[1].all():
            del chosen[0]
        if len(chosen) != d:
            raise InputError(
                f"{path} has {len(chosen)} columns of coordinates, but {dataset.name} has {d} features. "
                "Give one centre a row."
            )
        if moved := [
            name for n, name in enumerate(chosen) if name.casefold() in wanted[:n] + wanted[n + 1 :]
        ]:
            raise InputError(
                f"{path}: column '{moved[0]}' is not where the dataset has that feature. Give the "
                f"centres a column for each of {', '.join(dataset.features)}."
            )
    centres = np.column_stack([table.numbers(name) for name in chosen])
    if len(bad := np.flatnonzero(~np.isfinite(centres).all(axis=1))):
        raise InputError(
            f"{table.place(bad[0])}: a coordinate of a cluster centre is missing or infinite. Give every "
            "coordinate a number."
        )
    if "algorithm" not in columns or columns["algorithm"] in chosen:
        return {"value": centres}
    owners = np.array(table.text(columns["algorithm"]))
    return {from_text(name): centres[owners == name] for name in dict.fromkeys(owners.tolist())}


def all_scores(dataset: Dataset, space: Space, centres: np.ndarray) -> dict[str, float | None]:
    """Return every objective and score of some centres.

    Indices have their textbook sign, and are not negated.
    """
    scores = partition_scores(space, space.labels(centres), dataset.labels)
    genes = np.array([centres], order="C")
    found: dict[str, float | None] = {"centres": len(centres)}
    for name, objective in OBJECTIVES.items():
        unknowable = objective.needs_labels and dataset.labels is None
        if name not in scores and not unknowable and not (objective.effort > 1 and scores["sampled"]):
            value = Cost(space, objective, dataset.labels)(genes)[0]
            found[name] = -value if objective.negated else value
        if objective.power:
            found[f"best known {name}"] = best_known(dataset.checksum, len(centres), name)
            found[f"lower bound of {name}"] = lower_bound(dataset.checksum, len(centres), name)
    del scores["scored_points"], scores["sampled"]
    return found | scores


def score(spec: DatasetSpec, centres: Path) -> tuple[Dataset, dict[str, dict[str, float | None]]]:
    """Score the cluster centres in a file. Returns the dataset, and the scores of each set of centres."""
    dataset = load(spec)
    say(describe(dataset))
    sets, space = read_centres(centres, dataset), Space(dataset.points)
    return dataset, {name: all_scores(dataset, space, rows) for name, rows in sets.items()}
