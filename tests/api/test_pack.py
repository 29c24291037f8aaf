"""`metabench pack` and `metabench verify`."""

import os
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import experiment
from packs import members, verdict
from scipy.io import savemat

import metabench
from metabench.core.compiler_cache import cache_folder
from metabench.experiment import archive

pytestmark = pytest.mark.slow

MINE = """
import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "lib"))
from sizes import COUNT
def search(problem, rng):
    while True:
        yield problem.evaluate(problem.sample(rng, COUNT))
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("author")
    for name, text in {"src/mine.py": MINE, "lib/sizes.py": "COUNT = 5\n"}.items():
        (home / name).parent.mkdir()
        (home / name).write_text(text)
    np.savetxt(home / "secret.csv", np.random.default_rng(0).normal(size=(20, 2)), "%.7f", ",")
    datasets = ["iris", {"path": "secret.csv", "k": 2}]
    experiment(home, algorithms=["src/mine.py:search", "kmeans"], datasets=datasets, runs=8)
    metabench.pack(home / "out", out=home / "pack.zip")
    metabench.pack(home / "out", out=home / "data.zip", with_data=True)
    return home


def test_users_data_goes_in_only_when_asked(home):
    without, with_data = members(home / "pack.zip"), members(home / "data.zip")
    assert {
        "config.yaml",
        "requirements.txt",
        "lib/sizes.py",
        "results/runs.csv",
        "results/report.html",
    } < set(without)
    assert f"numpy=={np.__version__}".encode() in without["requirements.txt"]
    assert {name for name in without if "secret" in name} == {"results/convergence/distance_sum/secret.csv"}
    assert with_data["data/2/secret.csv"] == (home / "secret.csv").read_bytes()
    figure = "results/figures/distance_sum/clusters.pdf"
    assert len(without[figure]) < len(with_data[figure])
    assert not any(str(home).encode() in content for content in with_data.values())


def test_a_pack_verifies_from_any_folder(home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache_folder().parent))
    assert metabench.verify(shutil.copy(home / "pack.zip", tmp_path), jobs=1)
    said = capsys.readouterr().out
    assert said.startswith("This runs the code in the pack") and "Not checked: the runs on secret" in said
    assert "search: 5 of 5 sampled runs repeat" in said and "kmeans: 5 of 5" in said


def test_the_config_of_a_pack_makes_the_same_runs(home, tmp_path):
    shutil.unpack_archive(home / "data.zip", tmp_path)
    runs = metabench.run(tmp_path / "config.yaml", out=tmp_path / "again", jobs=1, report=False).runs
    assert runs["value"].tolist() == pd.read_csv(home / "out/runs.csv")["value"].tolist()


@pytest.mark.parametrize("name", ["lib/sizes.py", "results/runs.csv", "src/numpy.py"])
def test_an_altered_or_added_file_is_found_before_any_code_runs(home, tmp_path, capsys, name):
    with zipfile.ZipFile(tmp_path / "altered.zip", "w") as packed:
        packed.writestr(archive.CONTENTS, zipfile.Path(home / "pack.zip", archive.CONTENTS).read_bytes())
        for member, content in (members(home / "pack.zip") | {name: b"raise SystemExit"}).items():
            packed.writestr(member, content)
    assert not metabench.verify(tmp_path / "altered.zip") and name in capsys.readouterr().out


def test_altered_code_is_found_though_the_checksums_were_made_again(home, tmp_path, capsys):
    files = members(home / "data.zip")
    files["src/mine.py"] += b"# edited\n"
    assert "altered since the runs of search" in verdict(files, tmp_path / "p.zip", capsys)


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "/out.txt", "..\\out.txt", "C:out.txt"])
def test_a_path_that_leaves_the_folder_is_refused(tmp_path, name):
    archive.write(tmp_path / "p.zip", {name: b""})
    with pytest.raises(metabench.InputError, match="outside its folder"):
        archive.unpack(tmp_path / "p.zip", tmp_path / "a/b")
    assert [path.name for path in tmp_path.iterdir()] == ["p.zip"]


def test_what_is_too_large_or_no_pack_is_refused(home, tmp_path, monkeypatch):
    (tmp_path / "cut.zip").write_bytes((home / "pack.zip").read_bytes()[:5000])
    for path, message in ((tmp_path / "cut.zip", "damaged"), (tmp_path / "absent.zip", "Cannot read")):
        with pytest.raises(metabench.InputError, match=message):
            metabench.verify(path)
    with pytest.raises(metabench.InputError, match="exists, and is not a pack"):
        metabench.pack(home / "out", out=tmp_path / "cut.zip")
    monkeypatch.setattr(archive, "MOST_BYTES", 10_000)
    with pytest.raises(metabench.InputError, match="limit for a pack is 10,000 bytes"):
        metabench.verify(home / "pack.zip")


def test_code_that_was_edited_after_the_runs_is_not_packed(tmp_path):
    source = f"# {tmp_path}\ndef search(problem, rng):\n    yield problem.evaluate(problem.sample(rng, 5))\n"
    (tmp_path / "mine.py").write_text(source)
    folder = experiment(tmp_path, algorithms=["mine.py:search"], runs=1).folder
    (tmp_path / "mine.py").write_text(source.replace("5", "50"))
    with pytest.raises(metabench.InputError, match=r"Cannot find mine\.py as it was"):
        metabench.pack(folder, out=tmp_path / "p.zip")


def test_files_that_the_code_reads_keep_their_places(tmp_path, monkeypatch, capsys):
    source = {
        "src/f.py": "import pathlib, sys\nTOP = pathlib.Path(__file__).parents[1]\n"
        "SHIFT = float(open('input/shift.txt').read())\n"
        "def cost(x):\n    sys.path.append(str(TOP / 'lib'))\n"
        "    return __import__('square').of(x[0] - SHIFT)\n",
        "lib/square.py": "def of(x):\n    return x * x\n",
        "input/shift.txt": "0.25",
    }
    for name, text in source.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    function = {"name": "src/f.py:cost", "lower": 0, "upper": 1}
    folder = experiment(tmp_path, datasets=None, functions=[function], runs=1).folder
    monkeypatch.chdir(folder)
    assert "input/shift.txt" not in members(metabench.pack(folder, out=tmp_path / "p.zip"))
    assert "reads shift.txt, which the pack does not hold" in capsys.readouterr().err
    assert metabench.verify(metabench.pack(folder, out=tmp_path / "p.zip", with_data=True), jobs=1)


def test_runs_come_from_the_store_and_not_from_an_edited_table(tmp_path):
    done = experiment(tmp_path)
    table = (done.folder / "runs.csv").read_bytes()
    (done.folder / "runs.csv").write_bytes(b"".join(table.splitlines(keepends=True)[:2]))
    assert members(metabench.pack(done.folder, out=tmp_path / "p.zip"))["results/runs.csv"] == table
    next(done.folder.glob("store/*")).unlink()
    with pytest.raises(metabench.InputError, match="does not hold them all"):
        metabench.pack(done.folder, out=tmp_path / "p.zip")


@pytest.mark.needs_program("octave-cli")
def test_data_that_matlab_code_loads_goes_in_only_when_asked_and_other_files_never(tmp_path, capsys):
    (tmp_path / "ALG.m").write_text(
        "function score = ALG(N, MaxIter, lb, ub, dim, fobj)\nload weights\nxlabel('score'); table = 1;\n"
        "for t = 1:MaxIter, X = lb + w * rand(N, dim) .* (ub - lb); score = fobj(X); end\nsave('X.mat', 'X');"
    )
    for name in ("weights", "X", "score"):
        savemat(tmp_path / f"{name}.mat", {"w": 0.5})
    (tmp_path / "table.m").write_text("salaries = [1 2 3];")
    folder = experiment(tmp_path, algorithms=["ALG.m"]).folder
    for with_data, held, outcome in ((False, set(), "Partly"), (True, {"weights.mat"}, "Verified")):
        files = members(metabench.pack(folder, out=tmp_path / "p.zip", with_data=with_data))
        assert {name for name in files if name.endswith((".mat", ".m"))} == {"ALG.m", *held}
        assert verdict(files, tmp_path / "p.zip", capsys).startswith(outcome)
    assert b"Octave " in files["requirements.txt"] and b"octave==" not in files["requirements.txt"]


def test_no_program_or_cache_is_packed_but_the_users_own_script_is(tmp_path, monkeypatch, capsys):
    home = tmp_path / "project"
    texts = {
        "tools/bin/solver": "#!/bin/sh\necho 2",
        "project/env/conda-meta/history": "",
        "project/env/bin/other": "#!/bin/sh\necho 1",
        ".cache/fonts.json": "1",
        "project/size.sh": "#!/bin/sh\necho 3",
        "project/mine.py": "import subprocess\nimport matplotlib.font_manager\ndef search(problem, rng):\n"
        f"    programs = [{str(tmp_path / 'tools/bin/solver')!r}, {str(home / 'env/bin/other')!r}, "
        "'./size.sh']\n"
        f"    count = int(open({str(tmp_path / '.cache/fonts.json')!r}).read())\n"
        "    count += sum(int(subprocess.check_output([program])) for program in programs)\n"
        "    yield problem.evaluate(problem.sample(rng, count))\n",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.chdir(home)
    monkeypatch.setenv("PATH", f"{tmp_path / 'tools/bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("MPLCONFIGDIR", str(home / "mpl"))
    experiment(home, "first", algorithms=["mine.py:search"], runs=1)  # it writes the cache of fonts
    folder = experiment(home, algorithms=["mine.py:search"], runs=1).folder
    files = members(metabench.pack(folder, out=tmp_path / "p.zip", with_data=True))
    ours = {"README.md", "config.yaml", "requirements.txt"}
    assert {name for name in files if not name.startswith("results/")} == {*ours, "mine.py", "size.sh"}
    assert metabench.verify(tmp_path / "p.zip", jobs=1) and capsys.readouterr().out.endswith("Verified.\n")


@pytest.mark.parametrize("place", ["a/b/c/study/input/w.txt", "a/b/c/w.txt", "far/w.txt"])
def test_an_absolute_path_among_the_parameters_points_into_the_pack(tmp_path, capsys, place):
    home, weights = tmp_path / "a/b/c/study", tmp_path / place
    for folder in (home, weights.parent):
        folder.mkdir(parents=True, exist_ok=True)
    weights.write_text("4")
    (home / "mine.py").write_text(
        "def search(problem, rng, *, file: str):\n"
        "    yield problem.evaluate(problem.sample(rng, int(open(file).read())))\n"
    )
    folder = experiment(
        home, algorithms=[{"name": "mine.py:search", "params": {"file": str(weights)}}]
    ).folder
    packs = [
        members(metabench.pack(folder, out=tmp_path / "p.zip", with_data=data)) for data in (True, False)
    ]
    weights.unlink()
    assert not any(str(tmp_path).encode() in content for content in packs[0].values())
    assert verdict(packs[0], tmp_path / "p.zip", capsys) == "Verified."
    assert verdict(packs[1], tmp_path / "p.zip", capsys).startswith("Partly verified")
