"""The examples in the README and the manual, run as a reader would run them from the root of a clone.

docs/development.md says what each kind of code block means to this test.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from conftest import ROOT, need
from forked import run_forked

from metabench.experiment.manifest import machine

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
REASONS_TO_SKIP = {"install", "long", "cluster"}
PROGRAMS = {"pdflatex": "pdflatex", r"\w\.m\b": "octave-cli"}
MADE_WITH = json.loads((ROOT / "results/mfo_paper/manifest.json").read_text())
SAME_PLATFORM = (MADE_WITH["machine"]["system"], MADE_WITH["versions"]["numpy"]) == (
    machine()["system"],
    np.__version__,
)


class Block(NamedTuple):
    language: str
    options: dict
    text: str


def blocks(page):
    found = re.findall(r"^```(\w*)(.*?)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [Block(kind, dict(re.findall(r'(\w+)="(.*?)"', info)), text) for kind, info, text in found]


def commands(block):
    """Yields each command of a block, with the output that the page shows for it."""
    if "skip" in block.options or "title" in block.options:
        return
    if block.language == "sh":
        yield ["bash", "-ec", block.text], ""
    if block.language == "python":
        yield (
            [sys.executable, "-c", block.text],
            "\n".join(re.findall(r"^# > (.*)", block.text, re.MULTILINE)),
        )
    if block.language == "console":
        for part in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
            command, _, shown = part.partition("\n")
            yield ["bash", "-ec", command], shown


def assert_shown(shown, printed):
    """On another platform a last bit can send a run another way, so there the output may differ."""
    rest = " ".join(printed.split())
    for piece in shown.split("...") if SAME_PLATFORM else []:
        _, found, rest = rest.partition(" ".join(piece.split())) if piece.strip() else ("", True, rest)
        assert found, f"The page shows\n{piece}\nbut the command printed\n{printed}"


def name(page):
    return str(page.relative_to(ROOT))


def run(command, page, folder):
    """Run a command. Those of the README and the tutorial always start from nothing, as a newcomer's do."""
    plain = re.fullmatch(r"metabench ([\w ./:,-]+?)( +#.*)?\n?", command[-1])
    if plain and page not in (README, TUTORIAL):
        return run_forked(plain[1].split(), folder, one_stream=True)
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def follow(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for committed in set(
        re.findall(r"results/(mfo_paper|firefly_paper|autotlbo_paper|leaderboard)", page.read_text("utf-8"))
    ):
        shutil.copytree(
            ROOT / "results" / committed,
            tmp_path / "results" / committed,
            ignore=shutil.ignore_patterns("store", "convergence", "figures", "tables", "labels"),
        )
    for block in blocks(page):
        for pattern, program in PROGRAMS.items():
            if "skip" not in block.options and re.search(pattern, block.text):
                need(shutil.which(program), f"{program} is not installed")
        if "title" in block.options:
            (tmp_path / block.options["title"]).write_text(block.text, "utf-8")
        for command, shown in commands(block):
            done = run(command, page, tmp_path)
            assert done.returncode == int(block.options.get("status", 0)), f"{command[-1]}\n{done.stdout}"
            assert_shown(shown, done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if p != TUTORIAL and any(any(commands(b)) for b in blocks(p))], ids=name
)
def test_a_pages_commands_run_and_print_what_it_shows(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.slow
@pytest.mark.needs_program("pdflatex", "pdftotext")
def test_the_tutorial_ends_with_a_paper(tmp_path):
    follow(TUTORIAL, tmp_path)
    folder = tmp_path / "results/tuned"
    assert not re.search("Overfull|undefined", (folder / "paper.log").read_text(encoding="latin-1"))
    paper = " ".join(subprocess.check_output(["pdftotext", folder / "paper.pdf", "-"], text=True).split())
    for phrase in (
        "Clustering quality",
        "Ablation study of climb",
        "search behaviour of climb",
        "Differential evolution",
    ):
        assert phrase in paper
    table = (folder / "tables/distance_sum/means.md").read_text(encoding="utf-8")
    assert all(word in table for word in ("climb", "DE", "k-means++", "thyroid", "**"))
    assert "seeds" not in table


def test_the_fields_terms_lead_to_a_page():
    text = " ".join(
        " ".join(page.read_text("utf-8").lower().split()) for page in PAGES if page.stem != "glossary"
    )
    terms = ["centroid", "post-hoc", "mann-whitney", "validity index", "baseline", "swarm intelligence"]
    assert [
        term for term in [*terms, "fitness", "hyperparameter", "wcss", "centre bias"] if term not in text
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_block_names_its_language_and_is_skipped_only_for_a_known_reason(page):
    for block in blocks(page):
        assert block.language, block.text
        assert block.options.get("skip", "install") in REASONS_TO_SKIP, block.text


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        file, _, heading = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w\- ]", "", t.lower()).replace(" ", "-") for t in titles], link
