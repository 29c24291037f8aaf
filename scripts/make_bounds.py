"""Make the built-in real datasets' records and certificates again. Only a lower value replaces a record."""

import argparse
import json
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from metabench.algorithms import memetic
from metabench.api.bound import bound
from metabench.clustering.best_known import KNOWN, centres_file, certificate_file, record_name, records
from metabench.clustering.bounds.tighten import compile_kernels
from metabench.clustering.cost import Cost, score_centres
from metabench.clustering.problem import ClusteringProblem
from metabench.clustering.space import Space
from metabench.core.files import write_atomic
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.problem import Budget, solve
from metabench.records.tolerances import BEATEN

Record = dict[str, Any]

PAGE = Path(__file__).parents[1] / "docs" / "bounds.md"
OTHER_K = {"glass": [7]}  # one of its seven classes has no rows
OTHER_SCALES = {"wine": ["uint16"]}

SECONDS = 4
LONGER = {
    "yeast-k10-distance_sum": 150,
    "yeast-k10-sse": 40,
    "wine-minmax-k3-distance_sum": 150,
    "wine-minmax-k3-sse": 40,
    "wine-uint16-k3-distance_sum": 150,
    "wine-zscore-k3-distance_sum": 30,
    "ionosphere-k2-distance_sum": 120,
    "segmentation-k7-distance_sum": 15,
}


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


def save(index: list[Record]) -> None:
    lines = [json.dumps(record) for record in index if "value" in record]
    write_atomic(KNOWN / "index.json", ("[\n" + ",\n".join(lines) + "\n]\n").encode())
    records.cache_clear()


def improve_record(record: Record, data: Dataset) -> None:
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


def make_certificate(record: Record, data: Dataset) -> None:
    seconds = LONGER.get(record_name(record), SECONDS)
    if data.points.shape[1] > 50:
        seconds = 0  # only the neighbours' bound is within reach
    path = certificate_file(record)
    record["lower_bound"] = bound(
        data.points, record["k"], objective=record["objective"], seconds=seconds, out=path
    ).lower_bound


def write_table(index: list[Record]) -> None:
    """The table that ends the docs' page: a row for each dataset and k."""
    proven = {record_name(record): record for record in index if record.get("lower_bound")}
    rows: dict[str, list[str]] = {}
    for raw in (record for record in proven.values() if record["scale"] == "none"):
        name = f"{raw['dataset']} ({raw['missing']})" if raw["missing"] else raw["dataset"]
        cells = rows.setdefault(f"{name}|{raw['k']}", [])
        cells += [f"{raw['value']:.10g}", f"{raw['lower_bound']:.8g}"]
        for scale in ("none", "minmax", "zscore"):
            record = proven.get(record_name(raw | {"scale": scale}))
            cells.append(f"{100 * (1 - record['lower_bound'] / record['value']):.2g}" if record else "")
    text, rule, _ = PAGE.read_text(encoding="utf-8").partition("--:|\n")
    table = "".join(f"|{name}|{'|'.join(cells)}|\n" for name, cells in rows.items())
    PAGE.write_text(text + rule + table, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only records whose names start so, such as iris-k3")
    parser.add_argument("--keep-records", action="store_true", help="make only the certificates")
    options = parser.parse_args()
    old = {record_name(record): record for record in records()}
    index = [old.get(record_name(record), record) for record in wanted()]
    compile_kernels()
    for record in index:
        if not record_name(record).startswith(tuple(options.names or [""])):
            continue
        data = load(DatasetSpec(name=record["dataset"], scale=record["scale"], missing=record["missing"]))
        if not options.keep_records or "value" not in record:
            improve_record(record, data)
            save(index)
        start = time.process_time()
        make_certificate(record, data)
        save(index)
        gap, seconds = 1 - record["lower_bound"] / record["value"], time.process_time() - start
        print(f"{record_name(record)}: gap {gap:.4%} in {seconds:.1f} s", flush=True)
    write_table(index)


main()
