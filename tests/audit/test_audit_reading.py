"""Tables as reviewers have them, beyond the regular layouts: marks, captions and unclear cases."""

import io

import openpyxl
import pytest
from printed_tables import read

from metabench.core.errors import InputError
from metabench.tables.cells import clean, parts


def values_in(content, *fields, **stated):
    """Each as 'dataset/algorithm/statistic=printed', after any other fields asked for."""
    names = (*fields, "dataset", "algorithm", "statistic")
    found, _ = read(content, **stated)
    return sorted("/".join(str(getattr(one, name)) for name in names) + f"={one.printed}" for one in found)


def notes(content, topic):
    return " ".join(note.text for note in read(content)[1] if note.topic == topic)


@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        ("1.20E+03*", ["1.20E+03"]),
        ("\u22120.0500\u2020", ["-0.0500"]),
        (".5", ["0.5"]),
        ("16,292.18", ["16292.18"]),
        ("16\u202f292.18 +/- 0.10", ["16292.18", "0.10"]),
        ("3.40 \u00d7 10\u207b\u00b2 (1.0 \u00d7 10\u207b\u00b3) \u2248", ["3.40e-2", "1.0e-3"]),
        ("(1.23 ± 0.04) \u00d7 10^3", ["1.23e3", "0.04e3"]),
        ("5.25\u00b2", ["5.25"]),
        ("96.66 [12]", ["96.66"]),
        ("96.7^a ± 0.3% (2)", ["96.7", "0.3", "2"]),
        ("< 10^-5", ["<1e-5"]),
        ("1.2-3.4", []),
        ("F1", []),
    ],
)
def test_a_cell_keeps_its_digits_and_loses_its_marks(cell, numbers):
    assert [part.text("point") for part in parts(clean(cell))] == numbers


TWO = ["Iris/GA/mean=97.20", "Iris/GA/std=0.31", "Wine/GA/mean=16300.5", "Wine/GA/std=4.25"]
SAME = {
    "semicolons": "Dataset;Algorithm;Mean;SD\nIris;GA;97,20;0,31\nWine;GA;16.300,5;4,25",
    "title and total": "\ufeffCosts, all\n\ndataset,algorithm,mean,std\r\nIris,GA,97.20,0.31\r\n,,,\r\n"
    'Wine,GA,"16,300.5",4.25\r\nAverage,,8198.9,2.28\r\nSource: ours',
    "labels last": "No.,mean,std,dataset,algorithm\n1,97.20,0.31,Iris,GA\n2,16300.5,4.25,Wine,GA",
    "flat header": "dataset,GA_mean,GA_std\nIris,97.20,0.31\nWine,16300.5,4.25",
    "a statistic a row": "dataset,algorithm,statistic,value\nIris,GA,mean,97.20\nIris,GA,std,0.31\n"
    "Wine,GA,mean,16300.5\nWine,GA,std,4.25",
    "spread below": "Dataset\tGA\nIris\t97.20\n\t(0.31)\nWine\t16300.5\n\t(4.25)",
    "spread beside": "Dataset & GA & \\\\ Iris & 97.20 & $\\pm$0.31 \\\\ Wine & 16300.5 & $\\pm$4.25 \\\\",
    "sections": "Algorithm\tMean\tStd\nIris\nGA\t97.20\t0.31\nWine\nGA\t16300.5\t4.25",
    "groups": "Dataset,Algorithm,Mean,Std\nSmall\nIris,GA,97.20,0.31\nLarge\nWine,GA,16300.5,4.25",
    "name on its own line": "Dataset Criteria GA\nMean 97.20\nIris\nStd 0.31\nMean 16300.5\nWine\nStd 4.25",
    "header again": "Dataset Method Mean Std\nIris GA 97.20 0.31\n"
    "Dataset Method Mean Std\nWine GA 16300.5 4.25",
    "a table a dataset": "Table 1. Iris\nMethod Mean Std\nGA 97.20 0.31\nTable 2. Wine\nMethod Mean Std\n"
    "GA 16300.5 4.25",
    "a cell a line": "Results\nDataset\nCriteria\nGA\nIris\nMean\n97.20\nStd\n0.31\n"
    "Wine\nMean\n16300.5\nStd\n4.25",
    "line breaks in cells": 'Dataset\tGA\nIris\t"97.20\n(0.31)"\nWine\t"16300.5\n(4.25)"',
    "lost plus-minus": "Dataset GA\nIris 97.20 + 0.31\nWine 16300.5 + 4.25",
    "test marks": "Algorithm Iris Wine\nGA Mean 97.20 + 16300.5 \u2212\nStd 0.31 4.25",
    "unclosed HTML": "<table><tr><th>Data set<th>GA<tr><td>Iris<td>97.20&nbsp;&plusmn;&nbsp;0.31<sup>a</sup>"
    "<tr><td><p>Wine</p><td>16300.5<!-- x --> &plusmn; 4.25</table>",
    "decorated LaTeX": r"""\begin{table}\caption{Costs}\resizebox{\textwidth}{!}{
        \begin{tabular}{@{}llr@{}}
        \rowcolor{gray!20} Data & & GA~\cite{h75} \\[2pt] \hline
        & \textit{Mean} & \cellcolor[rgb]{.9,.9,.9}\textcolor{red}{\underline{97.20}}$^{\dagger}$ \\
        \multirow{-2}{*}{\rotatebox{90}{Iris}} & \makecell{Std.\\dev.} & \phantom{0}0.31 \\ \cline{2-3}
        \multirow{2}{2cm}{Wine} & Mean & {\bf 16{,}300.5} \\ & SD & \best{4.25}\end{tabular}}\end{table}""",
    "Markdown with formulas": "| Data | GA |\n|---|--:|\n| Iris | $97.20 \\pm 0.31$ |\n"
    "| _Wine_ | **16300.5** ± 4.25 |",
}


@pytest.mark.parametrize("form", SAME)
def test_other_ways_of_printing_give_the_same_printed_values(form):
    assert values_in(SAME[form]) == TWO


def test_a_workbook_s_numbers_have_the_digits_that_it_shows():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Dataset", "Algorithm", "Mean", "Std"],
        ["Iris", "GA", 97.2, 0.31234],
        ["Wine", "GA", 16300.5, 4.25],
    ]:
        book.active.append(row)
    book.active["C2"].number_format = book.active["D2"].number_format = "#,##0.00"
    book.save(content)
    assert values_in(content.getvalue()) == TWO


def test_a_printed_value_that_spans_columns_is_not_copied_into_the_std():
    page = "<tr><td>Method<td>Mean<td>Std<tr><td>GA<td>97.2<td>0.3<tr><td>Exact<td colspan=2>96.7"
    assert values_in(page) == ["/Exact/mean=96.7", "/GA/mean=97.2", "/GA/std=0.3"]


def test_a_caption_gives_what_the_labels_do_not_and_an_option_comes_first():
    table = "Table IV. Best accuracy (%) on Iris over 30 independent runs (k = 3)\nGA\tPSO\n90.00\t89.33"
    expected = "IV/accuracy/%/{}/3/Iris/GA/best=90.00"
    fields = "table", "objective", "unit", "runs", "k"
    assert values_in(table, *fields)[0] == expected.format(30)
    assert values_in(table, *fields, runs=20)[0] == expected.format(20)


def test_a_caption_s_passing_words_are_not_taken_for_the_measure():
    table = "Table 1. Solution accuracy and ranks; bold has a p-value under 0.05\n"
    table += "Function\tGA\tPSO\nF1\t2e5\t3e4\nF2\t5e3\t7e3"
    assert values_in(table, "objective")[0] == "/F1/GA/mean=2e5"


def test_each_measure_keeps_its_own_statistics():
    table = "Method,Best,Mean,Std,Time (s),Std,Mean FEs,Skewness\nGA,1.5,2.5,0.5,9.1,3.3,400.5,0.2"
    assert values_in(table, "objective") == [
        *("//GA/best=1.5", "//GA/mean=2.5", "//GA/std=0.5", "evaluations//GA/mean=400.5"),
        *("seconds//GA/mean=9.1", "seconds//GA/std=3.3"),
    ]
    assert notes(table, "Ignored") == "'Skewness'."
    table = "Dataset\tMethod\tCost\t\tIterations\n\t\tBest\tWorst\tMean\tStd\nF1\tGA\t1.5\t2.5\t40.5\t9.1"
    assert len({text.partition("/")[0] for text in values_in(table, "objective")}) == 2


@pytest.mark.parametrize(
    ("table", "kept", "ignored"),
    [
        ("dataset,algorithm,n,best\na,x,150,2.5", ["a/x/best=2.5"], "the column 'n'"),
        ("dataset,algorithm,best,max\na,x,2.5,2.6", ["a/x/best=2.5"], "'max', which beside best"),
        (
            "dataset,algorithm,best,std\na,x,2.5,low\nb,x,,1.5",
            ["a/x/best=2.5", "b/x/std=1.5"],
            "'low' in line 2",
        ),
        ("dataset,algorithm,mean ± SE\na,x,2.5 ± 9.9", ["a/x/mean=2.5"], "further number in 'mean ± SE'"),
        ("Table 1. Means ± standard errors\nData\tGA\na\t2.5 ± 9.9", ["a/GA/mean=2.5"], "further number"),
        ("Data GA PSO\nF1 1.5 2.5\nF2 3.5", ["F1/GA/mean=1.5", "F1/PSO/mean=2.5"], "line 3, which has 1"),
        ("Data,Mean,Best,Mean,Time\nF1,1.5,2.5,3.5,1.0", ["F1//mean=1.0"], "unclear which mean"),
    ],
)
def test_what_is_left_out_is_said(table, kept, ignored):
    assert values_in(table) == kept
    assert ignored in notes(table, "Ignored")


def test_a_header_from_a_pdf_is_parted_at_wide_gaps_or_else_numbered():
    table = "Dataset  Criteria  GA  Fuzzy C means\nIris Best 1.5 2.5\nMean 1.6 2.6"
    assert "Iris/Fuzzy C means/mean=2.6" in values_in(table)
    assert "column 2/Iris//mean=2.6" in values_in(
        table.replace("  ", " ").replace("Fuzzy", "Soft"), "objective"
    )


def test_rows_with_the_same_labels_are_never_merged():
    table = "dataset,algorithm,population,best,mean\na,x,10,5.5,\na,x,50,,2.5"
    assert values_in(table) == ["a (population=10)/x/best=5.5", "a (population=50)/x/mean=2.5"]
    table = "dataset,algorithm,best,mean\na,x,5.5,\na,x,,2.5"
    assert values_in(table) == ["a/x (2)/mean=2.5", "a/x/best=5.5"]
    assert "numbered" in notes(table, "Assumed")


def test_min_and_max_follow_the_measure():
    table = "dataset,algorithm,objective,min,max\na,x,ARI,0.1,0.9\na,x,sse,1.5,2.5"
    assert values_in(table) == ["a/x/best=0.9", "a/x/best=1.5", "a/x/worst=0.1", "a/x/worst=2.5"]


def test_a_comma_that_could_be_either_needs_an_option():
    table = "dataset;algorithm;mean\na;x;1,234"
    with pytest.raises(InputError, match="1,234 could be a decimal number or a number of thousands"):
        read(table)
    assert [values_in(table, decimal=mark) for mark in ("comma", "point")] == [
        ["a/x/mean=1.234"],
        ["a/x/mean=1234"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dataset,algorithm,run,value\na,x,1,2.5", "single runs"),
        ("dataset,algorithm,runs,best\na,x,2.5,1.5", "line 2: runs must be a whole number"),
        ("dataset,algorithm,best,mean\na,x,,", "no values"),
        ("x,y\n1.5,2.5\n3.5,4.5", "no values"),
        ("Dataset GA Soft C means\nIris 1.5 2.5\nWine 1.6 2.6", "two spaces"),
        (
            "\t\tGA\n\tMean\t1.5\nA\tStd\t0.1\nB\tBest\t1.0\n\tMean\t1.5\n\tStd\t0.1",
            "which rows belong to A and B",
        ),
        ("statistic,printed\nmeen,1.5", "Did you mean 'mean'"),
        (b"%PDF-1.7", "damaged PDF"),
        (b"PK\x03\x04 broken", "not a readable xlsx"),
        ("<table>" + "<tr><td colspan=1000 rowspan=1000>a" * 300, "limit"),
        (b" " * 2_000_001, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
