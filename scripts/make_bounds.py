"""Make the records of the built-in real datasets again. A record is replaced only by a lower one."""

import argparse
import json
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from metabench.algorithms import memetic
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.records import BEATEN, KNOWN, centres_file, record_name, records
from metabench.clustering.space import Cost, Space, score_centres
from metabench.core.task import Budget
from metabench.data.catalogue import CATALOGUE
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.problem import solve

Record = dict[str, Any]

OTHER_K = {"glass": [7]}  # one of its seven classes has no rows
OTHER_SCALES = {"wine": ["uint16"]}


def wanted() -> Iterator[Record]:
    for name, entry in CATALOGUE.items():
        if entry.group not in ("shape", "uci"):
            continue
        scales = ["none"] if entry.group == "shape" else ["none", "minmax", "zscore"]
        for missing, scale, k, objective in product(
            ["drop", "median"] if entry.missing else [None],
            scales + OTHER_SCALES.get(name, []),
            [entry.classes, *OTHER_K.get(name, [])],
            ["distance_sum", "sse"],
        ):
            yield {"dataset": name, "scale": scale, "missing": missing, "k": k, "objective": objective}


def improve_record(record: Record) -> None:
    data = load(DatasetSpec(name=record["dataset"], scale=record["scale"], missing=record["missing"]))
    k, objective = record["k"], record["objective"]
    large = k * data.points.shape[1] > 1_000
    problem = ClusteringProblem(
        Cost(Space(data.points), objective), k, Budget(evaluations=3_000 if large else 3_000 * k)
    )
    centres = problem.centres(solve(memetic.search, problem, np.random.default_rng(0)))
    digits = 5 if large else 12
    lines = [",".join(f"{number:.{digits}g}" for number in centre) for centre in centres]
    value = score_centres(data.points, np.loadtxt(lines, delimiter=",", ndmin=2), objective)
    if record.get("checksum") != data.checksum:
        record.update(value=np.inf, lower_bound=None, checksum=data.checksum)
    if value < record["value"] * (1 - BEATEN):
        record["value"] = value
        centres_file(record).write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only records whose names start so, such as iris-k3")
    names = tuple(parser.parse_args().names or [""])
    old = {record_name(record): record for record in records()}
    index = [old.get(record_name(record), record) for record in wanted()]
    for record in index:
        if record_name(record).startswith(names):
            improve_record(record)
            print(record_name(record), record["value"], flush=True)
    lines = [json.dumps(record) for record in index if "value" in record]
    (KNOWN / "index.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


main()
