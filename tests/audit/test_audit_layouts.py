"""Honest tables of random runs, in every layout, format and rounding, are read back exactly."""

import decimal
from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from printed_tables import FORMATS, LAYOUTS, arrange, as_html, as_latex, audited

from metabench.audit.draft import draft_config
from metabench.audit.judge import frames
from metabench.core.errors import InputError

DATASETS = ["Art1", "Crude Oil", "F7", "Vowel", "Liver"]
ALGORITHMS = ["GA", "K-means", "IBH-2", "Ours", "CS", "ACO+SA"]
SPELLINGS = {
    "best": ["Best", "BEST", "Best value"],
    "worst": ["Worst"],
    "mean": ["Mean", "Average", "Avg."],
    "std": ["Std", "SD", "Std. Dev.", "Standard deviation"],
    "variance": ["Variance"],
}
PAIRS = {"{} ± {}": "Mean ± SD", "{}±{}": "Mean±Std", "{} ({})": "Mean (Std)"}
MODES = [decimal.ROUND_HALF_EVEN, decimal.ROUND_DOWN, decimal.ROUND_CEILING]


def written(value, style, digits, mode):
    number = Decimal(float(value))
    place = -digits if style == "fixed" else number.adjusted() - digits
    number = number.quantize(Decimal(1).scaleb(place), mode, decimal.Context(prec=99))
    return f"{number:f}" if style in ("fixed", "significant") else f"{number:.{digits}E}"


@st.composite
def tables(draw, form, plant=False):
    """The table, its printed values by their names, the number of runs, and where a fault was planted."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))

    def some(options, least):
        return [str(name) for name in rng.permutation(options)[: rng.integers(least, 5)]]

    def one(options):
        return options[rng.integers(len(options))]

    layout, runs, maximise = one(LAYOUTS), int(rng.integers(2, 51)), one([False, True])
    datasets, algorithms = some(DATASETS, 2), some(ALGORITHMS, 2)
    if form.__name__.endswith("pdf"):  # there a space in a name is known only from the rows below it
        datasets = [name.replace(" ", "") if "d" in layout.partition("|")[2] else name for name in datasets]
    statistics = [*some(["best", "worst"], 1), "mean", one(["std", "std", "variance"])]
    labels = {name: one(SPELLINGS[name]) for name in statistics}
    pair = one([None, None, *PAIRS]) if "std" in labels else None
    style, digits, mode = one(["fixed", "significant", "E", "times"]), int(rng.integers(2, 7)), one(MODES)
    planted = (one(datasets), one(algorithms)) if plant else None

    cells, expected = {}, {}
    for place in product(datasets, algorithms):
        values = rng.lognormal(rng.uniform(0, 9), one([1e-5, 0.01, 0.5]), runs)
        best, worst = sorted([values.min(), values.max()], reverse=maximise)
        std = values.std(ddof=one([0, 1]))
        if place == planted:
            std = 9 * values.max() * runs
        true = {"best": best, "worst": worst, "mean": values.mean(), "std": std, "variance": std**2}
        texts = {name: written(true[name], style, digits, mode) for name in statistics}
        expected |= {(*place, name): Decimal(text).as_tuple() for name, text in texts.items()}
        if style == "times":
            raised = "^{{{}}}" if form in (as_latex, as_html) else one(["^{}", "{}"])
            parts = {name: text.split("E") for name, text in texts.items()}
            texts = {name: f"{a} \u00d7 10{raised.format(int(b))}" for name, (a, b) in parts.items()}
        if pair:
            texts["mean"] = pair.format(texts["mean"], texts.pop("std"))
        texts["mean"] += one(["", "", "*", "+", " (=)"])
        names = labels | ({"mean": PAIRS[pair]} if pair else {})
        cells |= {(*place, names[name]): text for name, text in texts.items()}
    return form(arrange(cells, layout), one([False, True])), expected, runs, planted


@pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.__name__)
@settings(max_examples=40)
@given(data=st.data())
def test_honest_tables_are_read_back_exactly_and_not_accused(form, data):
    content, expected, runs, _ = data.draw(tables(form))
    audit = audited(content, runs=runs)
    found = {
        (one.dataset, one.algorithm, one.statistic): Decimal(one.printed).as_tuple()
        for one in audit.printed_values
    }
    assert found == expected, content
    assert len(audit.printed_values) == len(expected)
    assert not audit.faults, content


@pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.__name__)
@settings(max_examples=12)
@given(data=st.data())
def test_one_planted_fault_is_found_in_its_row(form, data):
    content, _, runs, planted = data.draw(tables(form, plant=True))
    (fault,) = audited(content, runs=runs).faults
    assert {(entry.dataset, entry.algorithm) for entry in fault.printed_values} == {planted}
    assert fault.verdict == "in_conflict"


WORDS = (
    *(
        "",
        "",
        "Dataset",
        "Algorithm",
        "Iris",
        "Wine",
        "GA",
        "PSO",
        "A vs B",
        "runs",
        "k",
        "Table 2",
        "Accuracy",
    ),
    *(
        "Best",
        "Mean",
        "Std",
        "Min",
        "Median",
        "Variance",
        "Rank",
        "Mean rank",
        "Friedman",
        "Holm",
        "z",
        "p",
        "R+",
    ),
)
NUMBERS = (
    "0",
    "1",
    "3",
    "1.5",
    "-2.25",
    "96.66",
    "1e999",
    "1e-400",
    "<0.01",
    "2.5 ± 0.1",
    "2 (1)",
    "Rejected",
    "-",
)


@settings(max_examples=150)
@given(st.integers(0, 10**9))
def test_a_jumble_of_labels_and_printed_values_is_audited_or_refused(seed):
    rng = np.random.default_rng(seed)
    width, labels, heads = rng.integers(2, 7), rng.integers(0, 3), rng.integers(1, 3)
    rows = [
        [
            rng.choice(WORDS if i < heads or j < labels or rng.random() < 0.05 else NUMBERS)
            for j in range(width)
        ]
        for i in range(rng.integers(2, 8))
    ]
    try:
        audit = audited(
            "\n".join(map(rng.choice(list("\t ,|")).join, rows)), runs=int(rng.integers(3)) or None
        )
    except InputError:
        return
    draft_config(audit)
    assert len(frames(audit)["audit.csv"]) == len(audit.printed_values) > 0
