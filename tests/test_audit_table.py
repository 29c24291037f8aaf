"""`metabench audit TABLE.csv`."""

import io

import numpy as np
import pandas as pd
import pytest

from metabench.api.audit import audit
from metabench.core.errors import InputError

HEADER = "dataset,algorithm,runs,best,worst,mean,std\n"
TABLE = HEADER + "a,x,20,0.3340,0.9849,0.7447,0.7379\nb,x,30,1292.18,1310.50,1295.25,3.91\n"


@pytest.fixture
def audited(tmp_path):
    def run(text, show=False):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        audit(tmp_path / "t.csv", out=tmp_path / "out", show=show)
        return pd.read_csv(tmp_path / "out" / "audit.csv", dtype=str, keep_default_na=False)

    return run


def test_each_figure_gets_a_verdict_and_a_reason(audited):
    cells = audited(TABLE)
    design = "table objective dataset algorithm statistic printed ours verdict reason"
    assert list(cells.columns[:9]) == design.split()
    assert list(cells["verdict"]) == ["impossible"] * 4 + ["not_comparable"] * 4
    assert "at most 0.314" in cells["reason"][3]
    assert cells["reason"][4:].str.contains("consistent").all()
    assert list(cells["printed"][[0, 5]]) == ["0.3340", "1310.50"]


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        TABLE + "Total,,50,1292.51,1311.48,1295.99,0.01\n",
        "\ufeffTable 3\n\n" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(HEADER, "Data set,Method,RUNS,Min,Max,Average,Std. Dev.\n"),
        TABLE.replace("1292.18", '"1,292.18"').replace(",20,", ", 20.0 ,"),
    ],
)
def test_other_ways_of_saving_give_the_same_audit(audited, text):
    pd.testing.assert_frame_equal(audited(text).drop(columns="line"), audited(TABLE).drop(columns="line"))


def test_written_digits_survive(audited):
    figures = ["1.20E+03", "-0.0500", "0.000", "0.00E-02", ".5", "1200", "0.99999999999999999999", "0"]
    cells = audited("dataset,algorithm,runs,mean\n" + "".join(f"a,x,5,{text}\n" for text in figures))
    expected = ["1.20e+3", "-0.0500", "0.000", "0e-4", "0.5", "1200", "0.99999999999999999999", "0"]
    assert list(cells["printed"]) == expected


def test_honest_rows_in_mixed_formats_pass(audited):
    rng, rows = np.random.default_rng(0), []
    formats = ["{:.0f}", "{:.2f}", "{:.3g}", "{:.2E}", "{:.6f}", "{!r}"]
    for i in range(300):
        values = rng.lognormal(rng.uniform(-3, 12), rng.choice([1e-6, 0.01, 1]), rng.integers(2, 40))
        figures = [
            *[values.min(), values.max()][:: rng.choice([1, -1])],
            values.mean(),
            values.std(ddof=i % 2),
        ]
        rows.append(f"d{i},x,{len(values)}," + ",".join(formats[i % 6].format(float(v)) for v in figures))
    cells = audited(HEADER + "\n".join(rows))
    assert len(cells) == 1200
    assert set(cells["verdict"]) == {"not_comparable"}


def test_absent_and_infinite_figures(audited):
    cells = audited(HEADER + "a,x,1,2.5,2.5,2.5,NaN\nb,x,,1.00,2.00,3.00,\nc,x,9,1.5,inf,inf,-\n")
    verdicts = cells.groupby("dataset")["verdict"].agg(set).to_dict()
    assert verdicts == {"a": {"not_comparable"}, "b": {"impossible"}, "c": {"not_comparable"}}
    assert len(cells) == 9


@pytest.mark.parametrize(
    ("objective", "best", "noted"),
    [
        ("", "91.07", True),
        ("", "96.65", False),
        ("", "78.95", False),
        ("sse", "91.07", False),
        ("DB", "0.5", False),
    ],
)
def test_a_best_below_the_record_is_noted_and_not_accused(audited, objective, best, noted):
    cell = audited(f"objective,dataset,algorithm,runs,best\n{objective},Iris,gwo,20,{best}\n").iloc[0]
    assert cell["verdict"] == "not_comparable"
    assert ("distance_sum with k = 3, it is below the record, 96.655" in cell["reason"]) == noted
    assert ("record" in cell["reason"]) == noted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,algorithm,run,value\na,x,1,2.5\n", "no best, worst, mean or std"),
        ("dataset,runs,best\na,20,2.5\n", "no column 'algorithm'"),
        ("dataset,algorithm,n,best\na,x,150,2.5\n", "call it 'runs'"),
        ("dataset,algorithm,runs,best,max\na,x,5,2.5,2.5\n", "Name both ends"),
        (TABLE.replace(",30,", ",2.5,"), "line 3: runs must be a whole number"),
        (TABLE.replace("3.91", "low"), "line 3: 'low'"),
        (HEADER + "a,x,20,,,,\n", "no figures"),
    ],
)
def test_bad_tables_are_refused(audited, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        audited(text)
    assert not (tmp_path / "out").exists()


def test_default_folder_and_terminal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.csv").write_text(TABLE.replace("a,x", "=[b]R&D[/b],x"))
    audit("theirs.csv")
    shown = capsys.readouterr().out
    assert "1 of 2 rows" in shown
    assert "=[b]R&D[/b]" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "'=[b]R&D[/b]" in (tmp_path / "results" / "theirs-audit" / "audit.csv").read_text()


def test_a_terminal_that_cannot_show_a_name(audited, monkeypatch):
    screen = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", screen)
    assert audited(TABLE.replace("a,x", "Zoë,x"), show=True)["dataset"][0] == "Zoë"
    assert b"x on Zo?:" in screen.buffer.getvalue()


def test_the_mfo_paper_s_table(shared, audited):
    cells = audited((shared / "papers" / "mfo-tables-3-4.csv").read_text())
    faulty = cells[cells["verdict"] == "impossible"].drop_duplicates("line")
    assert faulty["algorithm"].value_counts().to_dict() == dict.fromkeys(["mfo", "bha", "hho", "gwo"], 12)
