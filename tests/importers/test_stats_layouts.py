"""Random results in every layout are read exactly or refused, and the advice in a refusal can be followed."""

import csv
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from made_files import save_workbook

from metabench.api.comparisons import prepare_jobs
from metabench.core.errors import InputError

ALGORITHMS = [["PSO", "GWO", "DE", "CS"], ["Fox", "Hare", "Owl", "Mean Shift"], ["IBH-2", "XQA", "Ours", "M"]]
PROBLEMS = [
    ["F1", "F2", "F5", "F12"],
    ["moss", "fern", "reed", "dune"],
    ["Iris", "Wine", "Crude Oil", "Glass"],
]
HEADINGS = {
    "algorithm": ["algorithm", "Method", "optimizer_name", "who"],
    "problem": ["dataset", "Function", "Problem ID", "where"],
    "setting": ["dim", "n_var", "population", "M", "hardness"],
    "run": ["run", "Trial", "seed", "attempt no", "Case index", None],
    "checkpoint": ["milestone", "evaluations", "generation"],
    "value": ["value", "fitness", "Best cost", "error"],
}


class Study:
    """Runs whose values all differ, so that any mix-up shows."""

    def __init__(self, seed, folder):
        self.rng, self.folder = np.random.default_rng(seed), folder
        self.algorithms = self.one(ALGORITHMS)[: self.rng.integers(2, 5)]
        self.problems = self.one(PROBLEMS)[: self.rng.integers(2, 5)]
        self.settings = self.one([[None], [None], [10, 30], [2, 10, 50]])
        self.runs = int(self.rng.integers(3, 12))
        self.heading = {role: self.one(options) for role, options in HEADINGS.items()}
        scales = dict(zip(self.problems, self.one([[3] * 4, [3, 200, 40_000, 9e6]]), strict=False))
        self.values = {
            (problem, setting, name): (scales[problem] * self.rng.uniform(1, 2, self.runs)).round(7)
            for problem, setting, name in product(self.problems, self.settings, self.algorithms)
        }

    def one(self, options):
        return options[self.rng.integers(len(options))]

    def labels(self):
        """Return the headings of the problem and its setting, and their labels in each block of rows."""
        if self.settings == [None]:
            return [self.heading["problem"]], {(name, None): [name] for name in self.problems}
        pairs = product(self.problems, self.settings)
        return [self.heading["problem"], self.heading["setting"]], {pair: list(pair) for pair in pairs}

    def save(self, rows, name="r"):
        """Write rows in one of the formats, and return the path."""
        form = self.one(["csv", "semicolons", "tsv", "xlsx", "tex", "md"]) if name == "r" else "csv"
        path, texts = self.folder / f"{name}.{form}", [list(map(str, row)) for row in rows]
        if form == "xlsx":
            return self.workbook({"Sheet1": rows})
        if form == "tex":
            body = "".join(" & ".join(row).replace("_", r"\_") + " \\\\\n" for row in texts)
            path.write_text(f"\\begin{{tabular}}{{l}}\n{body}\\end{{tabular}}")
        elif form == "md":
            lines = [f"| {' | '.join(row)} |" for row in texts]
            path.write_text("\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]))
        else:
            if form == "semicolons":
                texts = [
                    [cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row] for row in texts
                ]
            with path.open("w", newline="") as file:
                csv.writer(file, delimiter={"csv": ",", "tsv": "\t"}.get(form, ";")).writerows(texts)
        return path

    def workbook(self, sheets):
        return save_workbook(self.folder / "r.xlsx", sheets)


def with_counter(study, rows):
    """Sometimes put a column before the others that counts the rows, as pandas and people do."""
    heading, start = study.one([(None, 0), (None, 0), ("", 0), ("No.", 1)])
    return (
        rows
        if heading is None
        else [[heading, *rows[0]], *([i, *row] for i, row in enumerate(rows[1:], start))]
    )


def long(study):
    headings, labels = study.labels()
    steps, run = study.one([[None], [None], [1, 10, 50, 100]]), study.heading["run"]
    extras = study.one([[], ["time"], ["time", "solution"]])
    header = [study.heading["algorithm"], *headings, run, steps[0] and study.heading["checkpoint"]]
    rows = [[*filter(None, header), study.heading["value"], *extras]]
    for (*problem, name), values in study.values.items():
        for (number, value), step in product(enumerate(values, 1), steps):
            other = {"time": round(study.rng.random(), 4), "solution": str(study.rng.random(2).round(3))}
            counters = [number] * bool(run) + [step] * bool(step)
            shown = round(value * 100 / step, 7) if step else value
            rows.append([name, *labels[tuple(problem)], *counters, shown, *(other[one] for one in extras)])
    return study.save(with_counter(study, rows))


def wide(study):
    headings, labels = study.labels()
    run = study.heading["run"]
    rows = [[*headings, *[run] * bool(run), *study.algorithms]]
    for (problem, own), number in product(labels.items(), range(study.runs)):
        values = [study.values[(*problem, name)][number] for name in study.algorithms]
        rows.append([*own, *[number + 1] * bool(run), *values])
    return study.save(with_counter(study, rows))


def run_headers(study):
    form, start = study.one([("Run {}", 1), ("trial_{}", 0), ("{}", 1), ("R{}", 1)])
    return [form.format(start + number) for number in range(study.runs)]


def runs_across(study):
    headings, labels = study.labels()
    statistics = study.one([[], ["Mean", "Std"]])
    rows = [[study.heading["algorithm"], *headings, *run_headers(study), *statistics]]
    for (*problem, name), values in study.values.items():
        rows.append(
            [name, *labels[tuple(problem)], *values, *[values.mean(), values.std()][: len(statistics)]]
        )
    return study.save(rows)


def curves_across(study):
    headings, labels = study.labels()
    rows = [[study.heading["algorithm"], *headings, "ExecutionTime", "Iter1", "Iter2", "Iter10"]]
    for (*problem, name), values in study.values.items():
        rows += [[name, *labels[tuple(problem)], 0.25, 9 * value, 3 * value, value] for value in values]
    return study.save(rows)


def per_algorithm(study):
    headings, labels = study.labels()
    header = [*headings, *run_headers(study)]
    tables = {
        name: [header, *([*own, *study.values[(*problem, name)]] for problem, own in labels.items())]
        for name in study.algorithms
    }
    if study.one([False, True]):
        return study.workbook(tables)
    pattern = study.one(["{}", "{}_results", "table_{}"])
    for name, rows in tables.items():
        study.save(rows, pattern.format(name))
    return study.folder


def sheet_per_problem(study):
    study.values = {key: values for key, values in study.values.items() if key[1] == study.settings[0]}
    columns = {
        name: [study.values[name, study.settings[0], one] for one in study.algorithms]
        for name in study.problems
    }
    return study.workbook(
        {name: [study.algorithms, *np.transpose(own).tolist()] for name, own in columns.items()}
    )


def statistics_of(study):
    """Replace each cell's runs by their mean, and return its printed statistics."""
    found = {
        key: {"best": values.min(), "mean": values.mean().round(7), "std": values.std().round(7)}
        for key, values in study.values.items()
    }
    study.values = {key: np.array([own["mean"]]) for key, own in found.items()}
    return found


def means(study):
    (headings, labels), found = study.labels(), statistics_of(study)
    form = study.one(["plus-minus", "compound", "rows", "long", "sheets"])
    names = ["best", "mean", "std"]

    def table(header, cells):
        return [[*headings, *header], *([*own, *cells(problem)] for problem, own in labels.items())]

    def row(problem, statistic):
        return [found[(*problem, name)][statistic] for name in study.algorithms]

    if form == "sheets":
        return study.workbook(
            {one: table(study.algorithms, lambda key, one=one: row(key, one)) for one in names}
        )
    if form == "plus-minus":
        rows = table(study.algorithms, lambda key: map("{} ± {}".format, row(key, "mean"), row(key, "std")))
    elif form == "compound":
        pairs = list(product(study.algorithms, names))
        rows = table(map("_".join, pairs), lambda key: [found[(*key, name)][one] for name, one in pairs])
    elif form == "rows":
        rows = [[*headings, "Metric", *study.algorithms]]
        rows += [[*own, one.title(), *row(key, one)] for (key, own), one in product(labels.items(), names)]
    else:
        rows = [[*headings, study.heading["algorithm"], *names]]
        rows += [[*labels[key[:2]], key[2], *own.values()] for key, own in found.items()]
    return study.save(rows)


def read(path, columns):
    """Return each algorithm's sets of values, which must have been kept apart by problem and setting."""
    (job,) = prepare_jobs(path, columns=columns)
    assert set(job.comparison.directions.values()) == {False}
    cells = job.results.runs.groupby(["algorithm", "dataset", "objective"])[job.comparison.measure]
    found = defaultdict(set)
    for (name, *_), values in cells:
        found[name].add(tuple(sorted(values.round(6))))
    return found


@pytest.mark.parametrize(
    "layout", [long, wide, runs_across, curves_across, per_algorithm, sheet_per_problem, means]
)
def test_results_are_read_exactly_or_refused_with_advice_that_works(layout, tmp_path, seeds=range(16)):
    without_options = 0
    for seed in seeds:
        (tmp_path / f"s{seed}").mkdir()
        study = Study(seed, tmp_path / f"s{seed}")
        path, truth = layout(study), defaultdict(set)
        for (*_, name), values in study.values.items():
            truth[name].add(tuple(sorted(values.round(6))))
        try:
            assert read(path, {}) == truth, path
            without_options += 1
        except InputError as error:
            readings = [read(path, advice.value) for advice in error.advice if advice.key == "columns"]
            assert truth in readings, f"{path}: {error}"
            finals = sorted(value for cells in truth.values() for cell in cells for value in cell)
            for found in readings:  # the other readings differ only in which names are the algorithms
                assert (
                    sorted(value for cells in found.values() for cell in cells for value in cell) == finals
                ), error
                assert {name.split(" (")[0] for name in found} <= {*study.algorithms, *study.problems}, error
    assert without_options >= 0.7 * len(seeds)
