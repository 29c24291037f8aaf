import gc
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from metabench.data.load import load
from metabench.data.spec import DatasetSpec
from metabench.report import painting

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
SHARED = ROOT.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ["METABENCH_MIRROR"] = "http://127.0.0.1:0/"  # no port: no test can reach the real addresses
# The tests keep every core busy already, so a command starts further processes only when asked to.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
gc.set_threshold(20_000)  # as the command line does
# As in an install without the extra `parquet`. Commands in another process keep text in pyarrow's arrays.
pd.options.mode.string_storage = "python"
if SHARED.is_dir():
    os.environ.setdefault("METABENCH_DATA", str(SHARED / "datasets" / "downloads"))
if "METABENCH_DATA" in os.environ:  # tests change folder
    os.environ["METABENCH_DATA"] = str(Path(os.environ["METABENCH_DATA"]).resolve())


def need(present, reason):
    """Skip for want of something outside the repository. In CI nothing may be wanting."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the repository."""
    need(SHARED.is_dir(), "the reference data in ../shared is absent")
    return SHARED


@pytest.fixture
def read(tmp_path):
    """Saves some content as a file, and loads that."""

    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(DatasetSpec(path=name, **options), tmp_path)

    return read


@pytest.fixture(scope="session")
def painted():
    return {}


@pytest.fixture(autouse=True)
def paint_once(request, monkeypatch, painted):
    """Slow tests pack and verify the same runs many times, so they share the figures of equal data.

    Commands in another process, and the quick tests of figures, still draw every one.
    """
    paint = painting.paint

    def remembered(drawing):
        key = painting._digest(drawing, b"", b"")
        if key not in painted:
            painted[key] = paint(drawing)
        return painted[key]

    if request.node.get_closest_marker("slow"):
        monkeypatch.setattr(painting, "paint", remembered)


def pytest_collection_modifyitems(items):
    """Start with the manual's examples. They take longest, and at the end would leave cores idle."""
    items.sort(key=lambda item: item.path.name != "test_docs.py")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs_program"):
        for program in mark.args:
            need(shutil.which(program), f"{program} is not installed")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Makes an empty folder the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def save(here):
    """Saves a text in the current folder, with " | " for the end of a line."""

    def write(name, text):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(text.replace(" | ", "\n") + "\n")
        return name

    return write
