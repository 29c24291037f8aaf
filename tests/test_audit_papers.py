"""The audit of the three papers, on runs that are made up here."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from metabench.papers.audit import audit_paper
from metabench.papers.cells import printed_cells
from sklearn.metrics import adjusted_rand_score, rand_score

from metabench.analysis.compare import compare
from metabench.analysis.results import Results
from metabench.api.audit import audit, scorecard
from metabench.audit.feasibility import Span
from metabench.core.errors import InputError
from metabench.papers import claims, mfo, rank_tables
from metabench.papers.autotlbo import ari_range

CELL = ["objective", "dataset", "algorithm"]


def experiment(paper, datasets=None, values=None, runs=20, **settings):
    """Runs spread closely around each printed mean, or around what `values` makes of it."""
    config = yaml.safe_load((files("metabench.configs") / f"{paper}_paper.yaml").read_bytes()) | settings
    rows = [
        (*cell.key, "all", run, (values or (lambda _, mean: mean))(cell, float(cell.printed)) * factor)
        for cell in printed_cells(paper)
        if cell.statistic in ("mean", "ari")
        and cell.table != "6"
        and (not datasets or cell.dataset in datasets)
        for run, factor in enumerate(np.linspace(1 - 1e-5, 1 + 1e-5, runs), 1)
    ]
    frame = pd.DataFrame(rows, columns=[*CELL, "group", "run", "value"])
    frame["uses_labels"] = paper == "autotlbo"
    frame["ari" if paper == "autotlbo" else "curve_mean"] = frame["value"]
    return Results(paper, frame, {"paper": paper, "config": config}, None)


def save(results, folder):
    folder.mkdir(parents=True)
    results.runs.to_csv(folder / "runs.csv", index=False)
    (folder / "manifest.json").write_text(json.dumps(results.manifest))
    return folder


def broken(cells, rule, columns=("dataset", "algorithm")):
    return set(cells[cells["rule"].str.contains(rule)][list(columns)].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def mfo_audit(shared):
    return audit_paper(experiment("mfo"))


@pytest.fixture(scope="module")
def firefly_audit():
    return audit_paper(experiment("firefly", ["iris", "wine", "jain"]))


@pytest.fixture(scope="module")
def autotlbo_audit():
    return audit_paper(experiment("autotlbo"))


def test_every_cell_has_one_verdict_and_a_reason(mfo_audit, firefly_audit, autotlbo_audit):
    sizes = 12 * 6 * 4 + 12 + 12 + 40 + 12, 18 * (24 + 12 + 4), 39 * 11
    for (cells, _), size in zip((mfo_audit, firefly_audit, autotlbo_audit), sizes, strict=True):
        assert len(cells.drop_duplicates(["table", *CELL, "statistic"])) == len(cells) == size
        assert cells["reason"].str.endswith(".").all()


def test_the_printed_figures_are_the_papers(shared):
    for paper, year in (("mfo", 2021), ("firefly", 2022), ("autotlbo", 2018)):
        text = (shared / "papers" / f"{paper}-{year}.txt").read_text(encoding="utf-8")
        words = set(text.replace(" ", "").split())
        assert {cell.printed.replace(" ", "") for cell in printed_cells(paper)} <= words
    table = pd.read_csv(shared / "papers" / "mfo-tables-3-4.csv", dtype=str).set_index(CELL[1:])
    summaries = [cell for cell in printed_cells("mfo") if cell.table in ("3", "4")]
    assert {(c.dataset, c.algorithm, c.statistic): c.printed for c in summaries} == (
        table.drop(columns="runs").stack().to_dict()
    )


def test_mfo_s_48_impossible_groups(mfo_audit):
    groups = broken(mfo_audit.cells, "mean_range|std_")
    assert len(groups) == 48
    assert {algorithm for _, algorithm in groups} == {"mfo", "bha", "hho", "gwo"}
    assert len(broken(mfo_audit.cells, "mean_range")) == 11


def test_mfo_s_centres_give_its_best_except_on_d31(mfo_audit):
    cells = mfo_audit.cells.query("algorithm == 'mfo'").set_index(["statistic", "dataset"]).sort_index()
    for statistic in ("centres", "best"):
        assert list(cells.loc[statistic].query("verdict == 'impossible'").index) == ["d31"]
    assert cells.loc[("centres", "d31"), "ours"] == pytest.approx(3778.362099)
    assert (cells.loc["centres", "verdict"] == "reproduced").sum() == 11


def test_mfo_s_shape_ranks_do_not_follow_from_its_means_and_its_uci_ranks_do(mfo_audit):
    derived = mfo_audit.cells[mfo_audit.cells["recomputed"].notna()]
    wrong = derived[derived["verdict"] != "reproduced"]
    assert set(zip(wrong["dataset"], wrong["verdict"], strict=True)) == {("shape", "impossible")}
    found = wrong.set_index(["algorithm", "statistic"])["recomputed"].to_dict()
    assert set(found) == {
        *((name, statistic) for name in ("mvo", "hho") for statistic in ("mean_rank", "holm_z", "holm_p")),
        ("", "friedman"),
        ("", "iman_davenport"),
    }
    keys = [("mvo", "mean_rank"), ("hho", "mean_rank"), ("", "friedman"), ("", "iman_davenport")]
    assert [found[key] for key in keys] == pytest.approx([5, 2.875, 33.0714, 33.4124], abs=1e-4)


def test_rank_figures_agree_with_the_statistics_command():
    runs = experiment("mfo", runs=1).runs
    tests = compare(runs, control="mfo")
    found = rank_tables.figures(tests.ranks["mean_rank"].tolist(), mfo.ALGORITHMS, 12)
    for row in tests.friedman.itertuples():
        assert (found["", row.test], found["", f"{row.test}_p"]) == pytest.approx(
            (row.statistic, row.p_value)
        )
    for row in tests.holm.itertuples():
        ours = [found[row.algorithm, f"holm_{name}"] for name in ("z", "p", "threshold", "reject")]
        assert ours == pytest.approx([row.z, row.p_value, row.threshold, float(row.reject)])


def test_mfo_s_claims_record_and_curve_reading(mfo_audit):
    assert list(mfo_audit.claims["finding"]) == ["supported", "supported", "not_supported"]
    assert "on 9 in the printed tables" in mfo_audit.claims["evidence"][2]
    cells = mfo_audit.cells
    assert cells[cells["record"].notna()][CELL[1:]].values.tolist() == [["iris", "gwo"]]
    curves = cells.groupby("statistic")["curve_verdict"].agg(set)
    assert (curves["mean"], curves["worst"]) == ({"reproduced"}, {"not_comparable"})
    possible = cells.query("statistic == 'std' and algorithm == 'mfo'").set_index("dataset")["curve_possible"]
    # One value d from the mean of 1,000 makes the std at least d / 31.6: 0.63 on flame and 2.8 on iris.
    assert possible[["flame", "iris"]].tolist() == [True, False]


def test_a_best_below_the_record_is_not_reproduced_by_a_wide_spread():
    results = experiment("mfo", ["iris"])
    results.runs["value"] = np.where(results.runs["run"] % 4, 96.66, 127.7)
    best = (
        audit_paper(results).cells.query("dataset == 'iris' and statistic == 'best'").set_index("algorithm")
    )
    assert best.loc["mfo", "low"] < 91 < best.loc["gwo", "low"]
    assert best.loc["gwo", "against_ours"] == "ours_worse"


def test_a_rival_far_ahead_does_not_reproduce_a_significant_lead():
    uci = ["iris", "glass", "wine", "yeast"]
    found = audit_paper(experiment("mfo", uci, lambda cell, mean: 1 / mean))
    row = found.cells.query("table == '9' and algorithm == 'kmeans'").set_index("statistic")
    assert row.loc["holm_p", "ours"] == pytest.approx(0.000157, abs=1e-6)
    assert set(row["verdict"]) == {"ours_worse"}
    assert found.claims[["claim", "finding"]].values.tolist() == [
        ["MFO ranks first on the UCI sets", "not_supported"]
    ]
    assert set(found.cells.query("dataset == 'shape'")["verdict"]) == {"not_comparable", "impossible"}


def test_firefly_s_14_impossible_groups_and_two_misprints(firefly_audit):
    cells = firefly_audit.cells.assign(index=firefly_audit.cells["objective"].str[:2])
    found = {" ".join(key) for key in broken(cells, "mean_range|std_", ["dataset", "index", "table"])}
    expected = (
        "jain db 3,jain db 5,spiral db 5,glass cs 5,glass db 3,glass db 5,wine cs 4,d31 cs 4,jain cs 5,"
        "wdbc_with_id db 3,iris cs 4,iris cs 5,spiral db 4,r15 cs 5"
    )
    assert found == set(expected.split(","))
    assert broken(cells, "repeat_differs", ["table", "printed"]) == {("6", "0.06739"), ("6", "0.7658")}
    constant = cells["dataset"][cells["reason"].str.contains("printed as the constant")]
    assert sorted(constant) == ["glass", *sorted(["heart", "hepatitis", "thyroid", "wdbc_with_id"] * 2)]


def test_what_is_not_comparable(firefly_audit, autotlbo_audit):
    means = firefly_audit.cells.query("statistic == 'mean' and table == '3'").set_index("dataset")
    assert set(means.loc["iris", "verdict"]) == {"reproduced"}
    assert set(means.loc[["wine", "yeast"], "verdict"]) == {"not_comparable"}
    assert means.loc["wine", "ours"].notna().all()
    assert means.loc["yeast", "reason"].str.contains("did not run").all()
    compared = autotlbo_audit.cells.query("against_ours != 'not_comparable'")
    assert set(compared["dataset"]) == {"iris_fisher", "wine", "glass"}
    assert compared["uses_labels"].all()
    assert not firefly_audit.cells["uses_labels"].any()


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"iterations": 20}, "iterations is 20, not 200"),
        ({"population": 5}, "population is 5, not 25"),
        ({"k": 3}, "k is 3, not auto"),
        ({"algorithms": [{"name": "pso", "label": "hfapso"}]}, "name is pso, not hfapso"),
        ({"algorithms": [{"name": "hfapso", "params": {"gamma": 3}}]}, "gamma is 3"),
        ({"runs": 4}, "needs 5 runs, and we have 4"),
        ({"seed": 7, "algorithms": [{"name": "hfapso", "params": {"gamma": 1}}]}, "Within the 99% interval"),
    ],
)
def test_another_protocol_is_not_comparable(settings, why):
    cells = audit_paper(experiment("firefly", ["iris"], **settings)).cells
    cell = cells.query("dataset == 'iris' and statistic == 'mean'").iloc[0]
    assert why in cell["reason"]
    assert cell["verdict"] == ("reproduced" if "seed" in settings else "not_comparable")


def test_other_data_under_the_same_name_is_not_comparable():
    results = experiment("firefly", ["iris"])
    results.manifest["config"]["datasets"] = [{"name": "iris_fisher", "label": "iris"}]
    found = audit_paper(results)
    assert "name is iris_fisher, not iris; scale is none, not zscore" in found.cells["reason"][0]
    assert set(found.cells["verdict"]) == {"not_comparable", "impossible"}
    assert found.claims.empty


def test_best_values_matched_beaten_and_missed():
    lowest = {"cs_yarpiz": {"iris": 0.71915, "glass": 0.05}, "db_yarpiz": {"iris": 0.57, "glass": 0.3339}}
    results = experiment("firefly", ["iris", "glass"], lambda cell, _: lowest[cell.objective][cell.dataset])
    claim = audit_paper(results).claims.iloc[-1]
    assert claim["evidence"].startswith("We match 2 and beat 1 of 4 that we ran, of 36. Missed: glass DB")
    assert claim["finding"] == "mixed"


def test_autotlbo_s_identities_bounds_and_error_ranges(autotlbo_audit):
    cells = autotlbo_audit.cells
    failing = pd.Series([algorithm for _, algorithm in broken(cells, "identity")])
    assert failing.value_counts().to_dict() == {"autoga": 13, "autotlbo": 11, "acde": 2}
    assert len(broken(cells.query("algorithm == 'autotlbo' and statistic != 'ri'"), "identity", cells)) == 16
    assert broken(cells, "ari_bound") == {
        *(("wine", "autotlbo"), ("wine", "autoga"), ("glass", "autotlbo")),
        *(("synthetic2", "autotlbo"), ("synthetic4", "autoga")),
    }
    assert broken(cells, "order") == {("synthetic1", "acde")}
    errors = cells[cells["statistic"].str.startswith("error")].astype({"printed": float})
    errors = errors.pivot(index=CELL[1:], columns="statistic", values="printed")
    outside = set(errors.query("not error_min <= error <= error_max").index)
    assert len(outside) == 19
    too_near_an_end = {("synthetic2", "acde"), ("synthetic3", "acde"), ("synthetic4", "autoga")}
    assert broken(cells, "order|mean_range") == outside | too_near_an_end
    assert {text for (text,) in broken(cells, "whole_numbers", ["printed"])} == {
        "3.15",
        "4.51",
        "3.33",
        "2.09",
        "2.31",
    }


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1, max_size=30))
def test_no_partition_breaks_the_ari_bounds(points):
    classes, clusters = np.array([(0, 0), (0, 1), (1, 1), *points]).T
    ri, ari = rand_score(classes, clusters), adjusted_rand_score(classes, clusters)
    assert ari_range(Span(ri, ri), classes).meets(Span(ari, ari).widened(1e-12))
    assert ari <= ri + 1e-12


@pytest.mark.parametrize(
    ("gains", "finding"), [([1] * 8, "supported"), ([1, 1, 0, 0], "mixed"), ([1, -1, 0], "not_supported")]
)
def test_a_claim_that_one_algorithm_beats_another(gains, finding):
    rows = [
        ("f", f"d{i}", name, run + 100 * gain * (name == "new"))
        for i, gain in enumerate(gains)
        for name in ("new", "old")
        for run in range(8)
    ]
    runs = pd.DataFrame(rows, columns=[*CELL, "value"])
    assert claims.beats("", "new", "old", runs, runs, maximise=True)[0].finding == finding
    assert claims.beats("", "new", "old", runs, runs)[0].finding == "not_supported"
    larger = pd.concat([runs, runs.assign(dataset="more")])
    assert claims.beats("", "new", "old", runs, larger, maximise=True)[0].finding != "supported"


def test_a_tree_and_the_scorecard(tmp_path, capsys):
    paper = save(experiment("autotlbo", ["wine"]), tmp_path / "tree" / "paper")
    other = save(
        Results("", experiment("mfo", ["iris"]).runs, {"paper": None}, None), tmp_path / "tree" / "other"
    )
    scorecard([paper, other])
    card = capsys.readouterr().out
    audit(tmp_path / "tree")
    shown = capsys.readouterr().out
    assert "429 printed cells" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert not (other / "audit.csv").exists()
    assert "AutoTLBO beats ACDE on ARI: MIXED" in card
    assert list(pd.read_csv(paper / "claims.csv")["finding"]) == ["mixed", "mixed"]
    scorecard([paper])
    assert capsys.readouterr().out == card

    audit(tmp_path / "tree", out=tmp_path / "out", show=False)
    assert (tmp_path / "out" / "paper" / "audit.csv").read_bytes() == (paper / "audit.csv").read_bytes()
    assert not capsys.readouterr().out
    with pytest.raises(InputError, match="no experiment of a paper"):
        audit(other)
    (other / "manifest.json").write_text('{"paper": "mfo", "config": {"datasets": [5]}}')
    with pytest.raises(InputError, match="cannot be read"):
        audit(other)
