"""Whole papers: honest tables that pdflatex sets amid prose, real papers, and files that cannot be read."""

import json
import re
import subprocess
from base64 import b64decode
from decimal import Decimal
from io import BytesIO

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from printed_tables import audited, said

from metabench.api.audit import audit
from metabench.core.errors import InputError
from metabench.core.names import plain_name
from metabench.tables import pdf_text

ALGORITHMS = ["GWO", "PSO", "L-SHADE", "Fox", "IBH-2"]
STATISTICS = {"best": "Best", "worst": "Worst", "mean": "Mean", "std": "Std"}
PROSE = (
    r"The search slows down after 200 iterations, as Table~1 shows for 3 of the 12 functions [14]. "
    r"Its step falls from 2.5 to 0.1, which costs about 1.7 seconds in all and was first tried in 2014. "
)


def typed(value, style):
    """Return a number in LaTeX, and as it should be read back."""
    if style == "fixed":
        return f"${value:.4f}$", f"{value:.4f}"
    digits, power = f"{value:.3e}".split("e")
    if style == "power":
        return rf"${digits}\times10^{{{int(power)}}}$", f"{digits}e{power}"
    return f"{value:.3E}".replace("-", "$-$"), f"{value:.3E}"


def results(rng, problems, algorithms, style, plant):
    """Return the statistics of 30 runs in each cell. With `plant`, the last cell's mean is below its best."""
    cells = {}
    for problem in problems:
        scale, sign = 10.0 ** rng.integers(*((0, 2) if style == "fixed" else (-5, 5))), rng.choice([1, 1, -1])
        for algorithm in algorithms:
            runs = sign * scale * rng.uniform(1, 9, 30)
            own = {"best": runs.min(), "worst": runs.max(), "mean": runs.mean(), "std": runs.std(ddof=1)}
            if plant and (problem, algorithm) == (problems[-1], algorithms[-1]):
                own["mean"] = runs.min() - scale
            cells |= {(problem, algorithm, name): typed(value, style) for name, value in own.items()}
    return cells


def tabular(rng, cells, problems, algorithms, *, across):
    """Return a table with its statistics in the rows or, with `across`, in the header."""
    top, middle, bottom = [(r"\toprule", r"\midrule", r"\bottomrule"), (r"\hline",) * 3, ("",) * 3][
        rng.integers(3)
    ]
    is_centred = rng.random() < 0.5
    inner, columns = (algorithms, list(STATISTICS)) if across else (list(STATISTICS), algorithms)
    rows = []
    for problem in problems:
        for i, label in enumerate(inner):
            name = rf"\smash{{\raisebox{{-1.5\normalbaselineskip}}{{{problem}}}}}" if is_centred else problem
            keys = [(problem, label, other) if across else (problem, other, label) for other in columns]
            rows.append([name * (i == 0), STATISTICS.get(label, label), *(cells[key][0] for key in keys)])
    header = ["Function", "Algorithm" if across else "Metric", *(STATISTICS.get(one, one) for one in columns)]
    lines = [" & ".join(row) + r" \\" for row in (header, *rows)]
    start = rf"\begin{{tabular}}{{ll{rng.choice(list('lcr')) * len(columns)}}}"
    return "\n".join([start, top, lines[0], middle, *lines[1:], bottom, r"\end{tabular}"])


def paper(seed, plant):
    """Return the LaTeX of a paper with three tables, and the values in them."""
    rng = np.random.default_rng(seed)
    two_columns, captions_below = seed % 2, seed % 5 == 4
    body, expected = ["Each algorithm was run 30 times. " + PROSE * 6], {}
    for number, floating in enumerate(rng.permutation(["table", "table*", "sidewaystable*"]), 1):
        is_narrow = two_columns and floating == "table"
        algorithms = [str(one) for one in rng.permutation(ALGORITHMS)[: 2 if is_narrow else 4]]
        problems = [f"F{i}" for i in range(1, rng.integers(3, 6))]
        cells = results(rng, problems, algorithms, rng.choice(["fixed", "power", "E"]), plant and number == 2)
        parts = [
            r"\caption{Results of the algorithms on the test functions, all with the same budget.}",
            r"\footnotesize "
            + tabular(rng, cells, problems, algorithms, across=not is_narrow and rng.random() < 0.4),
        ]
        inside = "\n".join(parts[::-1] if captions_below else parts)
        body += [rf"\begin{{{floating}}}\centering {inside}\end{{{floating}}}", PROSE * rng.integers(4, 14)]
        expected |= {(str(number), *key): Decimal(text) for key, (_, text) in cells.items()}
    start = rf"\documentclass[{'twocolumn' * two_columns}]{{article}}\usepackage{{booktabs,rotating}}"
    return "\n\n".join([start + r"\textwidth=16cm \begin{document}", *body, r"\end{document}"]), expected


def typeset(source, folder):
    (folder / "paper.tex").write_text(source)
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, check=True, capture_output=True)
    return folder / "paper.pdf"


def values(result):
    return {
        (one.table, one.dataset, one.algorithm, one.statistic): Decimal(one.printed)
        for one in result.printed_values
        if one.quantity != "evaluations"
    }


@pytest.mark.needs_program("pdflatex")
@pytest.mark.parametrize("seed", [*range(10), 19, 21])
def test_typeset_tables_are_read_back_exactly_and_only_a_planted_fault_is_found(seed, tmp_path):
    plant = seed % 3 == 0
    source, expected = paper(seed, plant)
    for content in (typeset(source, tmp_path).read_bytes(), source):
        result = audited(content)
        assert values(result) == expected
        assert {one.runs for one in result.printed_values} == {30}
        accused = [
            (one.table, one.dataset, one.algorithm) for fault in result.faults for one in fault.printed_values
        ]
        assert set(accused) == ({[key[:3] for key in expected if key[0] == "2"][-1]} if plant else set())


@pytest.mark.needs_program("pdflatex")
def test_a_table_goes_on_overleaf_and_bold_type_is_seen(tmp_path):
    means = [(rf"\textbf{{{i}.25}}", f"{i}.{75 if i != 70 else 15}") for i in range(1, 81)]
    rows = "\n".join(rf"F{i} & {ours} & {theirs} \\" for i, (ours, theirs) in enumerate(means, 1))
    table = r"\begin{longtable}{lrr}\caption{Mean results. The best is in bold.}\\ Function & Fox & Hare \\"
    start = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    source = "\n".join([start, PROSE * 5, table, rows, r"\end{longtable}", PROSE])
    result = audited(typeset(source + r"\end{document}", tmp_path).read_bytes())
    assert len(result.printed_values) == 160
    assert [
        (fault.rule, fault.printed_values[0].dataset, fault.printed_values[0].page) for fault in result.faults
    ] == [("bold", "F70", 2)]


@pytest.mark.needs_program("pdflatex")
def test_one_header_that_goes_over_two_lines_is_no_title(tmp_path):
    table = r"""\begin{table}[h]\caption{Mean results.}\begin{tabular}{lrrr} \hline & & k-means & \\
    Dataset & PSO & (Lloyd) & GWO \\ Iris & 97.1 & 98.2 & 99.3 \\ Glass & 211.4 & 215.5 & 260.6
    \end{tabular}\end{table}"""
    source = rf"\documentclass{{article}}\begin{{document}}{PROSE * 5}{table}{PROSE}\end{{document}}"
    found = values(audited(typeset(source, tmp_path).read_bytes()))
    assert {key[2]: float(value) for key, value in found.items() if key[1] == "Iris"} == {
        "PSO": 97.1,
        "k-means (Lloyd)": 98.2,
        "GWO": 99.3,
    }


@pytest.mark.needs_program("pdflatex")
def test_the_page_outlines_a_fault_and_the_options_choose_tables(tmp_path):
    path = typeset(paper(3, plant=True)[0].replace("Fox", r"\textless{}b\textgreater{}x"), tmp_path)
    (done,) = audit(path, tables=["2"], out=tmp_path / "audit")
    page = (done.folder / "report.html").read_text()
    assert "<b>" not in page
    (picture,) = re.findall(r"image/png;base64,([^\"]+)", page)
    pixels = np.asarray(Image.open(BytesIO(b64decode(picture))).convert("RGB")).astype(int)
    assert 200 < np.sum(pixels[..., 0] - pixels[..., 1] > 100) < pixels[..., 0].size / 10
    assert (done.folder / "referee.txt").read_text().count("Table 2, ") == 1
    assert set(done.tables["audit.csv"]["table"]) == {"2"}
    assert "page" in (done.folder / "printed.csv").read_text().splitlines()[0].split(",")
    with pytest.raises(InputError, match="--tables names an unknown table"):
        audit(path, tables=["9"], out=tmp_path / "other")


def blank_pdf(pages):
    document = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        document.new_page(100, 100)
    document.save(content := BytesIO())
    return content.getvalue()


ENCRYPTION = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>/Root" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (blank_pdf(1), "has no text layer"),
        (blank_pdf(1)[:150], "is a damaged PDF"),
        (blank_pdf(1).replace(b"/Root", ENCRYPTION), "is encrypted"),
        (blank_pdf(pdf_text.MAX_PAGES + 1), "301 pages, and the limit is 300"),
    ],
    ids=["pictures", "damaged", "encrypted", "long"],
)
def test_a_pdf_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        audited(content)


@pytest.mark.parametrize("name", ["iwoa2021", "mswoa2020", "woa_memoria"])
def test_real_papers_give_their_spot_values_and_no_clean_table_is_accused(shared, name):
    folder = shared / "cases/public/papers"
    (answer,) = [one for one in json.loads((folder / "answers.json").read_text()) if one["name"] == name]
    result = audited((folder / f"{name}.pdf").read_bytes(), runs=answer["runs"])
    read = {
        (table, problem.partition("/")[0], plain_name(algorithm), statistic): float(value)
        for (table, problem, algorithm, statistic), value in values(result).items()
    }
    for table in answer["tables"]:
        for spot in table["spots"]:
            statistic = spot["statistic"].replace("value", "mean")
            assert (
                read[table["table"], spot["problem"], plain_name(spot["algorithm"]), statistic]
                == spot["value"]
            )
    accused = {fault.printed_values[0].table for fault in result.faults}
    assert accused.isdisjoint(answer["clean_tables"])
    assert bool(accused) == bool(answer["true_faults"])


def test_tables_without_a_text_layer_are_listed_as_such(shared):
    result = audited((shared / "cases/public/papers/fapso2019.pdf").read_bytes())
    assert said(result, "Table").count("has no text layer") == 8
    assert said(result, "Result") == "No value could be checked. Of 8 tables, 8 are not readable."
