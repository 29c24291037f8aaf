"""`metabench verify` rejects what was falsified, and never what is honest."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES
from helpers import cli, experiment
from packs import (
    members,
    on_another_cpu,
    stored_runs,
    verdict,
    with_manifest,
    with_runs,
    with_table,
    with_tables_remade,
)

import metabench

pytestmark = pytest.mark.slow

RUNS = "results/runs.csv"
OLD_PACK = FIXTURES / "pack-0.2.0.zip"
GUESS = "import numpy as np\ndef search(problem, rng):\n    while True:\n"
GUESS += "        yield problem.evaluate(problem.sample({}, 5))\n"


def packed(home, with_data=False, **config):
    folder = experiment(home, **config).folder
    return members(metabench.pack(folder, out=home / "made.zip", with_data=with_data))


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    functions = [{"suite": "classic", "only": [9], "dimension": 2}]
    return packed(tmp_path_factory.mktemp("author"), algorithms=["de", "gwo"], functions=functions, runs=8)


@pytest.fixture
def check(tmp_path, capsys):
    return lambda files, **options: verdict(files, tmp_path / "pack.zip", capsys, **options)


def test_an_honest_pack_is_verified_and_on_another_platform_partly(honest, check):
    assert check(honest) == "Verified."
    assert re.match("Partly verified.*author's platform", check(on_another_cpu(honest)))


def scaled(text, factor):
    return repr(float(text) * factor + 1e-30)


def alter_runs_table(files, kind, rng):
    def edit(table):
        on_iris = table.index[table["dataset"] == "iris"]
        row = rng.choice(on_iris if kind == "score" else table.index)
        if kind == "delete":
            return table.drop(row)
        if kind == "invent":
            return pd.concat([table, table.loc[[row]].assign(run="9")])
        column = "value" if kind == "value" else rng.choice(["nmi", "accuracy", "db", "evaluations"])
        table.loc[row, column] = scaled(table.loc[row, column], 1 + 10 ** rng.uniform(-7, -1))

    return with_table(files, RUNS, edit)


def alter_store(files, kind, rng, scratch):
    runs = stored_runs(files, scratch)
    names = [name for name, run in runs.items() if kind != "score" or run.row["dataset"] == "iris"]
    key, number = names[rng.integers(len(names))]
    run, factor = runs[key, number], 1 - 10 ** rng.uniform(-7, -2)
    if kind == "delete":
        del runs[key, number]
    elif kind == "invent":
        runs[key, 9] = run._replace(row=run.row | {"run": 9})
    elif kind == "value":
        curve = run.improved_to * factor - 1e-6
        runs[key, number] = run._replace(row=run.row | {"value": curve[-1]}, improved_to=curve)
    else:
        score = rng.choice(["ri", "accuracy", "purity", "k"])
        runs[key, number] = run._replace(row=run.row | {score: run.row[score] + 1})
    return with_runs(files, runs)


def alter_table(files, rng):
    tables = [
        name for name in files if re.search(r"(summary|ranks|wilcoxon)\.csv|tables/.*/(means|ranks)", name)
    ]
    name = tables[rng.integers(len(tables))]
    digits = [found.start(1) for found in re.finditer(rb"[,|&] ?\**\d+\.(\d)", files[name])]
    place = rng.choice(digits)
    other = b"%d" % ((int(files[name][place : place + 1]) + rng.integers(1, 10)) % 10)
    return files | {name: files[name][:place] + other + files[name][place + 1 :]}


KINDS = ["delete", "invent", "value", "score"]


@pytest.mark.parametrize("seed", range(20))
def test_any_one_alteration_is_found_though_the_checksums_agree(honest, check, tmp_path, seed):
    rng, kind = np.random.default_rng(seed), KINDS[seed % 4]
    if seed < 4:
        files = alter_runs_table(honest, kind, rng)
    elif seed < 8:
        files = alter_table(honest, rng)
    elif seed < 12:
        files = with_tables_remade(alter_store(honest, kind, rng, tmp_path))
    else:
        files = alter_store(honest, kind, rng, tmp_path)
    if rng.random() < 0.5:
        files = on_another_cpu(files)
    last = check(files)
    assert last.startswith("NOT VERIFIED")
    assert ("do not follow" in last) == (seed < 8)


@pytest.mark.parametrize("name", ["report.html", "figures/function/boxes.png"])
def test_an_altered_page_or_picture_is_found(honest, check, name):
    other = honest["results/figures/distance_sum/boxes.png"]
    content = honest[f"results/{name}"].replace(b">gwo<", b">de<") if name == "report.html" else other
    assert name in check(honest | {f"results/{name}": content})


def test_a_better_solution_with_more_centres_is_no_solution(honest, check, tmp_path):
    runs = stored_runs(honest, tmp_path)
    name, run = next(item for item in runs.items() if item[1].row["dataset"] == "iris")
    runs[name] = run._replace(solution=np.vstack([run.solution, run.solution[:1]]))
    assert "is not a valid one" in check(with_runs(honest, runs))


def test_good_runs_copied_over_bad_ones_do_not_repeat(honest, check, tmp_path):
    runs = stored_runs(honest, tmp_path)
    for (key, number), run in runs.items():
        best = min((other for (k, _), other in runs.items() if k == key), key=lambda run: run.row["value"])
        runs[key, number] = best._replace(row=best.row | {"run": number, "seed": run.row["seed"]})
    forged = with_tables_remade(with_runs(honest, runs))
    assert re.match(r"NOT VERIFIED. Run \d of .* differs", check(forged))
    assert "differ in distribution" in check(on_another_cpu(forged))


def test_a_bad_run_cannot_be_passed_off_as_failed(honest, check, tmp_path):
    runs = stored_runs(honest, tmp_path)
    row = runs.pop(next(iter(runs))).row
    entry = {name: row[name] for name in ("objective", "dataset", "algorithm")}
    entry |= {"runs": 1, "numbers": [row["run"]], "reason": "it crashed"}
    files = with_manifest(with_runs(honest, runs), lambda manifest: manifest["missing"].append(entry))
    assert "as failed, but it succeeds" in check(with_tables_remade(files))


def test_a_shorter_budget_in_the_config_is_found(honest, check):
    config = honest["config.yaml"].replace(b"evaluations: 80", b"evaluations: 40")
    assert "settings in config.yaml were altered" in check(honest | {"config.yaml": config})


def test_noisy_functions_and_infeasible_runs_are_verified(tmp_path, check):
    (tmp_path / "f.py").write_text(
        "import numpy as np\ndef noisy(x):\n    return x @ x + np.random.rand()\n"
        "def walls(x):\n    return x.sum() if x.min() > 0.9 else np.inf\n"
    )
    own = [{"name": f"f.py:{name}", "lower": [0, 0], "upper": 1} for name in ("noisy", "walls")]
    functions = [{"suite": "classic", "only": [7], "dimension": 2}, *own]
    files = packed(tmp_path, datasets=None, functions=functions, algorithms=["random_search"], runs=6)
    assert b",inf," in files[RUNS] and check(files) == "Verified."


def test_every_objective_and_automatic_k_are_verified(tmp_path, check):
    objectives = ["cs", "db", "calinski_harabasz", "silhouette", "rand", "cs_yarpiz", "db_yarpiz"]
    config = {"k": "auto", "k_max": 5, "objective": objectives, "algorithms": ["autotlbo", "acde", "de"]}
    folder = experiment(tmp_path, runs=2, **config).folder
    assert check(members(metabench.pack(folder, out=tmp_path / "made.zip"))) == "Verified."


def test_withheld_data_is_partly_verified_even_if_it_is_all_there_is(tmp_path, check, monkeypatch):
    np.savetxt(tmp_path / "own.csv", np.random.default_rng(0).normal(size=(20, 2)), "%.7f", ",")
    files = packed(tmp_path, datasets=[{"path": "own.csv", "k": 2}])
    assert not any(
        run.solution.size or run.labels.size for run in stored_runs(files, tmp_path / "s").values()
    )
    monkeypatch.chdir(tmp_path)
    assert check(files).endswith("Not checked: the solutions on own.")
    (tmp_path / "own.csv").unlink()
    assert re.match("Partly verified.*the runs on own", check(files))


def test_code_that_does_not_repeat_or_sometimes_fails_is_partly_verified(tmp_path, check, monkeypatch):
    monkeypatch.setattr("metabench.api.verification.repeats.ALPHA", 1e-7)  # so that chance cannot fail it
    (tmp_path / "wild.py").write_text(GUESS.format("np.random.default_rng()"))
    (tmp_path / "frail.py").write_text(
        GUESS.format("rng").replace("    while", "    assert rng.random() < 0.8\n    while")
    )
    algorithms = [{"name": f"{name}.py:search", "label": name} for name in ("wild", "frail")]
    last = check(packed(tmp_path, algorithms=algorithms, runs=24))
    assert (
        last.startswith("Partly verified")
        and "missing runs of frail" in last
        and "exact runs of wild" in last
    )


def test_a_pack_of_version_0_2_is_verified_as_far_as_it_can_be(tmp_path):
    last = cli("verify", OLD_PACK, "--jobs", 1, cwd=tmp_path).stdout.splitlines()[-1]
    assert last.startswith("Partly verified") and "the solution of each run" in last


def test_runs_of_the_library_cmaes_are_not_judged_by_our_own_implementation(check):
    last = check(members(OLD_PACK.with_name("pack-0.2.0-cmaes.zip")))
    assert last.startswith("Partly verified") and "the runs of cmaes on glass" in last


@pytest.mark.parametrize(
    ("name", "edit", "finding"),
    [
        (RUNS, lambda table: table.drop(0), "lacks runs"),
        (RUNS, lambda table: pd.concat([table, table[:1].assign(run="9")]), "does not plan"),
        (RUNS, lambda table: pd.concat([table, table[:1]]), "both hold run 1"),
        (RUNS, lambda table: table.assign(ari="0.99"), "does not give its ari"),
        (RUNS, lambda table: table.assign(evaluations="10"), "does not agree with its budget"),
        (RUNS, lambda table: table.assign(value="90"), "below the certified lower bound"),
        (
            "results/summary.csv",
            lambda table: table.assign(algorithm=table["algorithm"][::-1].values),
            "summary",
        ),
    ],
)
def test_an_altered_pack_of_version_0_2_is_not(check, name, edit, finding):
    last = check(on_another_cpu(with_table(members(OLD_PACK), name, edit)))
    assert last.startswith("NOT VERIFIED") and finding in last


@pytest.mark.parametrize("name", ["format1", "format2"])
def test_a_folder_of_an_earlier_release_packs_and_verifies(tmp_path, check, name):
    folder = shutil.copytree(OLD_PACK.with_name(name), tmp_path / "old")
    assert check(members(metabench.pack(folder, out=tmp_path / "made.zip"))).startswith("Partly verified")
