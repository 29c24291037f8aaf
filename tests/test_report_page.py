"""`metabench report`: the page in a browser, the tables in LaTeX and Markdown, and the figures."""

import base64
import io
import itertools
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import need
from made_results import made_runs, wide, write_experiment
from markdown_it import MarkdownIt
from matplotlib.text import Text
from PIL import Image

from metabench.analysis.compare import compare
from metabench.analysis.results import Results, load
from metabench.api.report import report
from metabench.core.errors import InputError
from metabench.core.files import csv_bytes, publish
from metabench.report import figures, panels, style
from metabench.report.cell_tables import cell_tables
from metabench.report.latex import latex
from metabench.report.significance_tables import significance_tables
from metabench.report.view import views

ODD = "<b>R&D_50%</b>"
NASTY = r"[a]*|$\x{#}^~$"
CONFIG = {"iterations": 50, "algorithms": [{"name": "mfo"}], "datasets": [{"path": "a.csv", "label": ODD}]}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A whole experiment with an audit, and one as bare as can be."""
    root = tmp_path_factory.mktemp("tree")
    runs = made_runs(datasets=[ODD, "wines", "r15"], algorithms=["mfo", NASTY, "pso"])
    runs["uses_labels"] = runs["dataset"] == ODD
    runs.loc[len(runs) - 1, ["value", "cs"]] = np.inf
    missing = [{"objective": None, "dataset": "spiral", "algorithm": None, "runs": 8, "reason": "no file"}]
    datasets = [{"name": ODD, "rows": 90, "features": ["x"], "k": 3, "checksum": "f" * 64}]
    folder = write_experiment(
        root / "paper", runs, details=True, config=CONFIG, missing=missing, datasets=datasets
    )
    cell = {"table": "3", "objective": "sse", "dataset": ODD, "algorithm": "mfo", "statistic": "mean"}
    verdicts = ["reproduced"] * 990 + ["impossible"] * 10
    audit = pd.DataFrame(cell | {"printed": "1.50", "ours": 1.5, "verdict": verdicts, "reason": "so " * 40})
    claims = pd.DataFrame({"claim": ["MFO ranks first"], "finding": "not_supported", "evidence": ODD})
    publish(folder, "audit", {"audit.csv": csv_bytes(audit), "claims.csv": csv_bytes(claims)})
    (root / "bare #1").mkdir()
    wide([[1, 2]]).to_csv(root / "bare #1/runs.csv", index=False)
    assert report(root) == root / "index.html"
    return root


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "Chromium is not installed")
    from playwright.sync_api import sync_playwright

    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*flags, "--disable-sync"]
        )


def first_view(runs):
    return views(Results("study", runs, {}, None), compare(runs))[0]


@pytest.mark.parametrize("width", [1366, 360])
def test_the_pages_open_cleanly_offline(tree, browser, width):
    page, faults, requests = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: requests.append(request.url))
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    page.goto((tree / "index.html").as_uri())
    assert page.evaluate(overflow) == 0
    page.click("text=bare #1")
    assert "A has the best mean" in page.inner_text(".lead")
    page.go_back()
    page.click("a:text('paper')")
    page.wait_for_load_state()

    assert page.locator("h2").all_inner_texts() == [
        "Conclusions",
        "Tables",
        "Tests",
        "Audit",
        "Figures",
        "Setup",
    ]
    assert re.search(
        "not supported.*10 impossible.*990 reproduced", page.inner_text("#conclusions"), re.DOTALL
    )
    assert page.locator("#audit tr:visible").count() == 3
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate(overflow) == 0
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 9
    assert page.locator("b").count() == 0
    assert all(f"{ODD}†" in page.inner_text(part) for part in ("#tables", "#tests", "#audit"))
    assert yaml.safe_load(page.inner_text("pre")) == CONFIG
    assert faults == []
    assert all(
        url.startswith(tree.as_uri()) and url.endswith(".html") for url in requests if url[:5] != "data:"
    )


def test_every_link_has_its_file_and_every_figure_both_forms(tree):
    html = (tree / "paper/report.html").read_text(encoding="utf-8")
    files = {path.relative_to(tree / "paper").as_posix() for path in (tree / "paper").glob("[ft]*/*/*")}
    assert set(re.findall(r'<a href="([^#][^"]*)"', html)) == files
    kinds = "boxes clusters convergence-evaluations convergence-iterations ecdf scores seconds"
    kinds += " critical-difference-all critical-difference-uci"
    assert {name for name in files if name[0] == "f"} == {
        f"figures/sse/{kind}.{form}" for kind in kinds.split() for form in ("png", "pdf")
    }
    embedded = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', html)[1])))
    assert embedded.size == Image.open(tree / "paper/figures/sse/critical-difference-all.png").size


def test_a_file_from_another_program_gets_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.csv").write_text("Problem;A;B\nf1;0,5;1e-9\nf2;0;300\n")
    page = report("theirs.csv", maximise=True)
    assert page.as_posix() == "results/theirs-stats/report.html"
    assert f"Open {page}" in capsys.readouterr().err
    assert "| f2 | 0 | **300.0000** |" in (page.parent / "tables/value/summary.md").read_text()


def test_a_damaged_curve_is_named(tmp_path):
    folder = write_experiment(tmp_path, made_runs(datasets=["iris"]), details=True)
    (folder / "convergence/sse/iris.csv").write_text("algorithm,iteration\nmfo,1\n")
    with pytest.raises(InputError, match=r"iris\.csv"):
        report(folder)


def test_markdown_renders_names_as_text_and_the_winner_in_bold(tree):
    text = (tree / "paper/tables/sse/means.md").read_text(encoding="utf-8")
    html = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    assert "&lt;b&gt;R&amp;D_50%&lt;/b&gt;†</td>" in html and f">{NASTY}</th>" in html
    assert html.count("<strong>") == 3 and html.count("(+)</td>") == 6


def test_the_latex_compiles_and_fits_the_page(tree, tmp_path):
    need(shutil.which("pdflatex") and shutil.which("pdftotext"), "pdflatex or pdftotext is not installed")
    names = ["Zoë-Ørsted ΣΑ λ 数据", "W" * 50, 'a--b `q` "x"', *(f"set_{i}" for i in range(40))]
    big = first_view(
        made_runs(names, [f"ALGORITHM_{i}" for i in range(7)], runs=2).drop(columns=["nmi", "ri"])
    )
    sources = [path.read_text(encoding="utf-8") for path in sorted(tree.glob("paper/tables/sse/*.tex"))]
    sources += [latex(table) for table in (*cell_tables(big, signs=True), *significance_tables(big))]
    assert all(r"\toprule" in source for source in sources)
    body = "\n\\clearpage\n".join(sources)
    assert r"\textbf{77." in body and r"\rlap{$^{+}$}" in body
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    ran = subprocess.run(
        ["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
    )
    log = (tmp_path / "all.log").read_text(encoding="latin-1")
    assert ran.returncode == 0, log[-2000:]
    assert re.findall("Overfull.*|Float too large.*|Missing character.*", log) == []
    text = subprocess.run(["pdftotext", "-l", "9", "all.pdf", "-"], cwd=tmp_path, capture_output=True).stdout
    assert re.search(rb"<b>R&D.50%</b>", text)  # the underscore is drawn as a rule


def test_figures_keep_names_as_text_carry_the_marks_and_cut_nothing_off(tree):
    results = load(tree / "paper")
    (view,) = views(results, compare(results.runs))
    with style.styled():
        for name, _, figure in figures._drawn(view, style.looks(view.algorithms)):
            figure.draw_without_rendering()
            texts = figure.findobj(Text)
            words = " ".join(text.get_text() for text in texts)
            assert NASTY in words and "Saw the true labels" in words and "Lacks spiral" in words, name
            assert f"{ODD}†" in words or name.startswith(("critical", "ecdf")), name
            assert not any(text.get_parse_math() for text in texts)
            box = figure.get_tightbbox()
            assert (
                box.x0 >= 0 and box.y0 >= 0 and box.x1 <= style.WIDTH and box.y1 <= figure.get_figheight()
            ), name


@pytest.mark.parametrize(("datasets", "bars"), [(20, []), (5, [(1, 2), (2, 3)]), (2, [(1, 3)])])
def test_the_diagram_draws_the_bars_that_the_test_allows(datasets, bars):
    view = first_view(wide([[1, 2, 3]] * datasets, objective="sse"))
    with style.styled():
        ((_, _, figure),) = figures._critical_differences(view, style.looks(view.algorithms))
    assert [tuple(line.get_xdata().round()) for line in figure.axes[0].lines if line.get_gid()] == bars


def test_a_bad_start_does_not_flatten_the_curves_and_a_finished_one_carries_on():
    steps = np.arange(1.0, 101)
    lines = [np.column_stack([steps, 10 + start * (steps == 1) - steps / 100]) for start in (1, 2, 900)]
    lines[0] = lines[0][:60]
    _, (ax,) = style.sheet("", 1, 1, 1)
    panels.curves(ax, list(zip(style.looks("abc").values(), lines, strict=True)), log_x=False)
    assert 8.5 < ax.get_ylim()[0] < 9 and 12 < ax.get_ylim()[1] < 13
    assert ax.lines[-1].get_xydata().tolist() == [[60, 9.4], [100, 9.4]]


def test_boxes_are_matplotlibs_own():
    from matplotlib.cbook import boxplot_stats

    values = np.random.default_rng(3).lognormal(size=40)
    (expected,) = boxplot_stats(values)
    _, (ax,) = style.sheet("", 1, 1, 1)
    panels.boxes(ax, [np.append(values, np.inf)], list(style.looks(["a"]).values()), np.nan)
    whisker, box, median = (sorted({*part.get_paths()[0].vertices[:, 0]}) for part in ax.collections)
    assert [*whisker, *box, *median] == pytest.approx(
        [expected[key] for key in ("whislo", "whishi", "q1", "q3", "med")]
    )
    assert sorted(ax.lines[0].get_xdata()) == sorted(expected["fliers"])
    assert ax.texts[0].get_text() == "1 infinite"


def test_an_algorithm_keeps_its_colour_and_sixteen_stay_apart():
    assert style.looks(["gwo", "mine"])["gwo"] == style.looks(["mfo", "bha", "gwo"])["gwo"]
    looks = style.looks([*(f"rival{i}" for i in range(14)), "mfo", "gwo"]).values()
    for one, other in itertools.combinations(looks, 2):
        assert one.colour != other.colour and one[1:] != other[1:]


def test_projection_keeps_distances_of_points_in_a_plane():
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(30, 2))
    points = 1e6 + flat @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T
    shown = panels.projection(points, list("abcde"))[0](points)
    assert np.linalg.norm(shown - shown[0], axis=1) == pytest.approx(np.linalg.norm(flat - flat[0], axis=1))
