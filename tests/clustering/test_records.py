"""The shipped records."""

import numpy as np
import pytest
import twins
from helpers import dataset, objective, solved

from metabench.clustering.best_known import best_known, centres_file, record_name, records
from metabench.data.catalogue import CATALOGUE

EASY_TO_MISS = [
    record
    for record in records()
    if record["scale"] == "none" and record["dataset"] in ("r15", "d31", "compound", "glass", "wine", "yeast")
]


@pytest.mark.parametrize("name", sorted({record["dataset"] for record in records()}))
def test_each_record_scores_again(name):
    for record in (record for record in records() if record["dataset"] == name):
        data = dataset(name, scale=record["scale"], missing=record["missing"])
        centres = np.loadtxt(centres_file(record), delimiter=",")
        value = twins.cost(record["objective"], data.points, centres)
        assert best_known(data.checksum, len(centres), record["objective"]) == pytest.approx(value, rel=1e-10)


def test_every_real_dataset_has_records():
    real = {name for name, entry in CATALOGUE.items() if entry.group in ("uci", "shape")}
    assert {record["dataset"] for record in records()} == real


@pytest.mark.parametrize("record", EASY_TO_MISS, ids=record_name)
def test_memetic_reaches_each_record_on_a_tenth_of_the_budget(record):
    """It has no schedule, so a run of 50,000 evaluations begins as these do and can only end lower."""
    cost = objective(record["dataset"], record["objective"])
    median = np.median(
        [solved("memetic", cost, record["k"], seed, evaluations=5_000).best_value for seed in range(5)]
    )
    assert median <= record["value"] * (1.001 if record["dataset"] == "yeast" else 1.0001)
