"""Everything that is wrong with a config is found before any work, and named with its place."""

import pytest
from helpers import cli
from hypothesis import given
from hypothesis import strategies as st

from metabench.core.errors import InputError
from metabench.experiment import dispatch
from metabench.experiment.config_reading import bundled_configs, read_config
from metabench.experiment.plan import make_plan
from metabench.tables.yamlfile import read_yaml, to_yaml

CLEAN = """\
runs: 2
evaluations: 1000
objective: sse
control: mine
algorithms:
  - {name: mfo, label: mine, params: {b: 0.001, tighten: false}}
  - gwo
datasets:
  - iris
  - {name: wine, scale: zscore, k: 4}
"""


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "points.csv").write_text("x,y\n0.5,1.5\n0.5,1.5\n2.5,3.1\n7.2,0.4\n")

    (tmp_path / "loop.py").write_text("def search(problem, rng):\n    pass\n")

    def make(text, **options):
        (tmp_path / "study.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return make_plan(*read_config(tmp_path / "study.yaml"), **options)

    return make


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        ("# Étude\n" + CLEAN).encode("cp1252"),
        "# A title\n---\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.upper().replace("MINE", "mine"),
        CLEAN.replace("0.001", "1e-3").replace("1000", "1e3"),
        CLEAN.replace("1000", "1_000").replace("false", "no").replace("runs: 2", "runs: '2'"),
        CLEAN.replace("objective: sse", "objective: [sse]").replace("- gwo", "- {name: gwo, params: }"),
        CLEAN.replace("{name: wine, scale: zscore, k: 4}", "{<<: {scale: zscore, k: 9}, name: wine, k: 4}"),
    ],
)
def test_a_config_as_people_type_it_means_the_same(plan, text):
    assert plan(text).cells == plan(CLEAN).cells


@pytest.mark.parametrize("name", ["no", "001", "1.10", "true", "NA"])
def test_names_stay_as_written(plan, name):
    assert next(iter(plan(CLEAN.replace("mine", name)).variants)) == name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs:", "rnus:", r"line 1 \(rnus\).*Did you mean 'runs'"),
        ("algorithms:", "algoritms:", "line 5.*Did you mean 'algorithms'"),
        ("- gwo", "- gow", r"line 7 \(algorithms\[2\]\).*Did you mean 'gwo'"),
        ("- iris", "- irsi", "line 9.*Did you mean 'iris'"),
        ("tighten", "tigten", r"line 6 \(algorithms\[1\].params.tigten\).*Did you mean 'tighten'"),
        ("scale:", "scael:", "line 10.*Did you mean 'scale'"),
        ("zscore", "zcore", "line 10.*Did you mean 'zscore'"),
        ("sse", "see", "line 3.*Did you mean 'sse'"),
        ("control: mine", "control: mien", "line 4.*Did you mean 'mine'"),
        ("k: 4", "k: atuo", "Did you mean 'auto'"),
        ("k: 4", "k: 2.5", "whole number"),
        ("k: 4", "k: auto", "k_max: 10"),
        ("k: 4", "k_max: 4", "goes with `k: auto`"),
        ("runs: 2", "runs: 2\nruns: 3", "line 2: 'runs' is given twice, first on line 1"),
        ("runs: 2", "runs: 0", "greater than or equal to 1"),
        ("runs: 2", "runs: true", "expected a number"),
        ("runs: 2", "runs: 2\niterations: 5", "exactly one of iterations and evaluations"),
        ("evaluations: 1000", "", "exactly one of iterations and evaluations"),
        ("0.001", "fast", "params.b.*be a number"),
        ("0.001", "true", "params.b.*expected a number"),
        ("0.001", "[1, 2]", "under sweep"),
        ("- gwo", "- {name: gwo, b: 2}", "parameters go under params"),
        ("- gwo", "- {name: de, params: {cr: 2}}", "params.cr"),
        ("- gwo", "- gwo\n  - GWO", "line 8.*listed twice"),
        ("- iris", "- wine", "listed twice"),
        ("- gwo", "- {name: gwo, population: 2}", "population of at least 3"),
        ("- gwo", "- autotlbo", "autotlbo cannot run on iris: it chooses the number of clusters itself"),
        ("- gwo", "- mine.py:search", "no file"),
        ("- gwo", "- mine.py", "name the function"),
        ("- gwo", "- clypto:OriginalWAO", "Did you mean 'Original"),
        ("- gwo", "- {name: 'clypto:OriginalPSO', params: {c1: 99}}", "refuses these settings"),
        ("- gwo", "- {name: 'clypto:OriginalPSO', params: {cc1: 1}}", "Did you mean 'c1'"),
        ("- iris", "- breast", "missing: drop"),
        ("- iris", "- {path: points.csv}", "no labels to count"),
        ("- iris", "- {path: points.csv, k: 4}", "only 3 distinct points"),
        ("- iris", "- {path: absent.csv, k: 4}", "line 9.*absent.csv"),
        ("  - gwo", "\t- gwo", "line 7.*not tabs"),
        ("runs: 2", "runs: 2\npopulation: 1e9", "past the limit"),
        ("runs: 2", "runs: " + "[" * 5000, "nested more than 20"),
        ("runs: 2", "runs: &a [*a]", "aliases expand"),
        ("runs: 2", "runs: &a {<<: *a}", "aliases expand"),
        pytest.param("runs: 2", "#" * 200_001, "larger than 200,000 bytes", id="size"),
    ],
)
def test_a_mistake_gets_one_message_with_its_place(plan, old, new, message):
    with pytest.raises(InputError, match=f"study.yaml.*{message}"):
        plan(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "key: value"),
        ("- a\n- b", "key: value"),
        ("iterations: 5\nalgorithms: mfo", "'datasets' is missing"),
        ("iterations: 5\nalgorithms: []\ndatasets: iris", "at least one"),
        (
            "iterations: 5\nalgorithms: mfo\nobjective: rand\ndatasets: {path: points.csv, k: 2}",
            "true labels.*has none",
        ),
        (
            "iterations: 5\nalgorithms: memetic\nobjective: db\ndatasets: iris",
            "cannot optimise the objective db",
        ),
        ("iterations: 5\nalgorithms: kmeans\nk: auto\nk_max: 5\ndatasets: iris", "needs a fixed k"),
        ("iterations: 5\nalgorithms: mfo\nk: 1\nobjective: db\ndatasets: iris", "at least two clusters"),
        (
            "iterations: 5\nalgorithms: mfo\npopulation: 99999\nk: 100\ndatasets: wine",
            "with 1,300 variables each is past",
        ),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "aliases expand",
        ),
    ],
)
def test_whole_configs_that_cannot_run(plan, text, message):
    with pytest.raises(InputError, match=message):
        plan(text)


def test_a_job_that_cannot_fit_in_memory_is_refused_and_a_tight_one_gets_fewer_workers(plan, monkeypatch):
    memory = dispatch.psutil.virtual_memory()
    monkeypatch.setattr(dispatch.psutil, "virtual_memory", lambda: memory._replace(available=1e9))
    assert dispatch.count_workers(plan(CLEAN), 8) == 3
    with pytest.raises(InputError, match=r"needs about 1\.9 GB of memory and 1\.0 GB are free"):
        dispatch.count_workers(plan(CLEAN.replace("k: 4", "k: 100") + "population: 12500"), 1)


def test_a_sweep_expands_into_labelled_variants(plan):
    made = plan(CLEAN.replace("- gwo", "- {name: de, sweep: {f: [0.5, 1], cr: [0.1, 0.9]}}"))
    assert list(made.variants)[1:] == ["de_f=0.5_cr=0.1", "de_f=0.5_cr=0.9", "de_f=1_cr=0.1", "de_f=1_cr=0.9"]
    assert made.variants["de_f=1_cr=0.1"].params == {"f": 1.0, "cr": 0.1}


def test_a_sweep_may_hold_the_population_and_a_title_changes_no_run(plan):
    swept = "- {name: de, title: DE, sweep: {population: [10, 20], f: 0.7}}"
    made = plan(CLEAN.replace("- gwo", swept))
    assert [(v.label, v.title, v.params) for v in made.variants.values()][2] == (
        "de_population=20_f=0.7",
        "DE (population=20, f=0.7)",
        {"f": 0.7},
    )
    assert [cell.budget.population for cell in made.cells[:3]] == [50, 10, 20]
    untitled = plan(CLEAN.replace("- gwo", swept.replace("title: DE, ", "")))
    assert [cell.key for cell in made.cells] == [cell.key for cell in untitled.cells]


def test_population_per_feature(plan):
    cells = plan(CLEAN.replace("- gwo", "- {name: gwo, population_per_feature: 10}")).cells
    assert [cell.budget.population for cell in cells] == [50, 40, 50, 130]


def test_options_choose_and_add_without_changing_a_run(plan):
    whole, part = plan(CLEAN), plan(CLEAN, algorithms=["GWO", "de"], datasets=["wine", "seeds"])
    assert part.cells[0] == whole.cells[3]
    assert (part.is_customised, part.config.control, len(part.cells)) == (True, None, 4)
    assert not plan(CLEAN, runs=2, seed=1, datasets=["wine", "iris"]).is_customised
    with pytest.raises(InputError, match=r"--datasets.*Did you mean 'wine'"):
        plan(CLEAN, datasets=["wien"])


def test_options_keep_the_configs_preparation_and_drop_nothing(plan, tmp_path):
    (wine,) = plan(CLEAN.replace("k: 4", "label: z"), datasets=["wine"]).tasks
    assert wine.task.info.dataset == "z" and wine.dataset.points.max() < 5
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"def search(problem, rng):\n    yield '{name}'\n")
    with pytest.raises(InputError, match="would both be called 'search'"):
        plan(CLEAN, algorithms=[f"{tmp_path}/{name}.py:search" for name in "ab"])


def test_every_run_has_a_seed_of_its_own(plan):
    cells = plan(CLEAN).cells + plan(CLEAN, seed=2).cells
    assert len({cell.seed(run) for cell in cells for run in range(1, 51)}) == 400


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("demo", 300),
        ("mfo_paper", 1440),
        ("firefly_paper", 2160),
        ("firefly_clean", 2160),
        ("autotlbo_paper", 1950),
        ("autotlbo_unsupervised", 3900),
        ("leaderboard", 5520),
    ],
)
def test_bundled_configs(shared, name, runs):
    made = make_plan(*read_config(name))
    assert name in bundled_configs()
    assert len(made.cells) * made.config.runs == runs
    assert any(planned.dataset.label_as_feature for planned in made.tasks) == (name == "firefly_paper")


def test_bad_input_exits_with_2_and_writes_nothing(tmp_path):
    (tmp_path / "study.yaml").write_text(CLEAN.replace("runs", "rnus"))
    assert "Did you mean 'runs'" in cli("run", "study.yaml", cwd=tmp_path, status=2).stderr
    assert "Did you mean 'mfo_paper'" in cli("run", "mfo_papr", cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


_PLAIN_DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)
    | st.sampled_from(["no", "1e-3", "010", "0o7", "~", "1:30", "2024-01-31", "a.py:f", "=", "<<", "", "数"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(["a", "On"]), values),
    max_leaves=6,
)  # fmt: skip


@given(_PLAIN_DATA)
def test_written_yaml_reads_back_unchanged(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "round-trip.yaml"
    path.write_text(to_yaml({"params": value}), encoding="utf-8")
    assert repr(read_yaml(path)[0]) == repr({"params": value})
