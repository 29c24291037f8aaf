"""The audit of the three papers, on runs that are made up here."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from made_results import made_manifest
from typer.testing import CliRunner

from metabench import papers
from metabench.api.audit import audit
from metabench.api.compare import compare
from metabench.audit import claims
from metabench.audit.against_runs import derive
from metabench.audit.judge import audit_paper, frames
from metabench.audit.paper import Claim
from metabench.cli.app import app
from metabench.cli.audit_display import show_brief
from metabench.core.errors import InputError
from metabench.experiment.config_reading import bundled_configs
from metabench.experiment.folder import manifest_bytes, read_audit
from metabench.records.results import Results
from metabench.report.audit_section import audit_section
from metabench.tables.yamlfile import read_yaml

CELL = ["objective", "dataset", "algorithm"]


def experiment(paper, datasets=None, values=None, runs=20, **settings):
    """Runs spread closely around each printed mean, or around what `values` makes of it."""
    config = read_yaml(bundled_configs()[f"{paper}_paper"])[0] | settings
    rows = [
        (*cell.key, "all", run, (values or (lambda _, mean: mean))(cell, float(cell.printed)) * factor)
        for cell in papers.load_paper(paper).printed_values
        if (cell.column or cell.statistic) in ("mean", "ari")
        and cell.table != "6"
        and (not datasets or cell.dataset in datasets)
        for run, factor in enumerate(np.linspace(1 - 1e-5, 1 + 1e-5, runs), 1)
    ]
    frame = pd.DataFrame(rows, columns=[*CELL, "group", "run", "value"])
    frame["uses_labels"] = paper == "autotlbo"
    frame["ari" if paper == "autotlbo" else "curve_mean"] = frame["value"]
    return Results(paper, frame, made_manifest(paper=paper, config=config))


class Judged(NamedTuple):
    cells: pd.DataFrame
    faults: pd.DataFrame
    claims: pd.DataFrame
    notes: pd.DataFrame


def judged(results):
    return Judged(*frames(audit_paper(papers.load_paper(results.name), results)).values())


def save(results, folder):
    folder.mkdir(parents=True)
    results.runs.to_csv(folder / "runs.csv", index=False)
    (folder / "manifest.json").write_bytes(manifest_bytes(results.manifest))
    return folder


def broken(cells, rule, columns=("dataset", "algorithm")):
    return set(cells[cells["rule"].str.contains(rule)][list(columns)].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def mfo_audit(shared):
    return judged(experiment("mfo"))


@pytest.fixture(scope="module")
def firefly_audit():
    return judged(experiment("firefly", ["iris", "wine", "jain"]))


@pytest.fixture(scope="module")
def autotlbo_audit():
    return judged(experiment("autotlbo"))


def test_every_cell_has_one_verdict_and_a_reason(mfo_audit, firefly_audit, autotlbo_audit):
    sizes = 12 * 6 * 4 + 12 + 12 + 40 + 12, 18 * (24 + 12 + 4), 39 * 11
    for (cells, *_), size in zip((mfo_audit, firefly_audit, autotlbo_audit), sizes, strict=True):
        assert len(cells.drop_duplicates(["table", *CELL, "statistic"])) == len(cells) == size
        assert cells["reason"].str.endswith(".").all()


def test_the_printed_values_are_the_papers(shared):
    for paper, year in (("mfo", 2021), ("firefly", 2022), ("autotlbo", 2018)):
        text = (shared / "papers" / f"{paper}-{year}.txt").read_text(encoding="utf-8")
        words = set(text.replace(" ", "").split())
        assert {cell.printed.replace(" ", "") for cell in papers.load_paper(paper).printed_values} <= words
    table = pd.read_csv(shared / "papers" / "mfo-tables-3-4.csv", dtype=str).set_index(CELL[1:])
    summaries = [cell for cell in papers.load_paper("mfo").printed_values if cell.table in ("3", "4")]
    assert {(c.dataset, c.algorithm, c.statistic): c.printed for c in summaries} == (
        table.drop(columns="runs").stack().to_dict()
    )


def test_mfo_s_48_inconsistent_summaries(mfo_audit):
    groups = broken(mfo_audit.cells, "mean_range|std_")
    assert len(groups) == 48
    assert {algorithm for _, algorithm in groups} == {"mfo", "bha", "hho", "gwo"}
    assert len(broken(mfo_audit.cells, "mean_range")) == 11
    others = mfo_audit.faults[~mfo_audit.faults["rule"].str.contains("mean_range|std_")]
    assert len(mfo_audit.faults) == 48 + len(others)
    assert others[["dataset", "algorithm", "rule", "verdict"]].values.tolist() == [
        ["iris", "gwo", "lower_bound", "impossible"],
        ["shape", "mvo and hho", "ranks", "in_conflict"],
        ["d31", "mfo", "centres", "in_conflict"],
    ]


def test_mfo_s_centres_give_its_best_except_on_d31(mfo_audit):
    cells = mfo_audit.cells.query("algorithm == 'mfo'").set_index(["statistic", "dataset"]).sort_index()
    for statistic in ("centres", "best"):
        assert list(cells.loc[statistic].query("verdict == 'in_conflict'").index) == ["d31"]
    assert cells.loc[("centres", "d31"), "ours"] == pytest.approx(3778.362099)
    assert (cells.loc["centres", "verdict"] == "reproduced").sum() == 11


def test_mfo_s_shape_ranks_do_not_follow_from_its_means_and_its_uci_ranks_do(mfo_audit):
    derived = mfo_audit.cells[mfo_audit.cells["part"] == "ranks and tests"]
    wrong = derived[derived["verdict"] == "in_conflict"]
    assert wrong[["dataset", "algorithm", "statistic", "recomputed"]].values.tolist() == [
        ["shape", "mvo", "mean_rank", 5],
        ["shape", "hho", "mean_rank", 2.875],
    ]
    assert set(derived.query("dataset == 'uci'")["verdict"]) == {"reproduced"}


def test_rank_printed_values_agree_with_the_statistics_command():
    runs = experiment("mfo", runs=1).runs
    tests = compare(runs, control="mfo")
    found = derive(tests.ranks["mean_rank"].tolist(), tests.ranks["algorithm"].tolist(), 12)
    for row in tests.friedman[:2].itertuples():
        assert (found["", row.test], found["", f"{row.test}_p"]) == pytest.approx(
            (row.statistic, row.p_value)
        )
    for row in tests.holm.itertuples():
        ours = [found[row.algorithm, f"holm_{name}"] for name in ("z", "p", "threshold", "reject")]
        assert ours == pytest.approx([row.z, row.p_value, row.threshold, float(row.reject)])


def test_mfo_s_claims_best_known_value_and_curve_reading(mfo_audit):
    assert list(mfo_audit.claims["finding"]) == ["supported", "supported", "not_supported"]
    assert "on 9 in the printed tables" in mfo_audit.claims["evidence"][2]
    cells = mfo_audit.cells
    assert cells[cells["record"].notna()][CELL[1:]].values.tolist() == [["iris", "gwo"]]
    curves = cells.groupby("statistic")["curve_verdict"].agg(set)
    assert (curves["mean"], curves["worst"]) == ({"reproduced"}, {"not_comparable"})
    possible = cells.query("statistic == 'std' and algorithm == 'mfo'").set_index("dataset")["curve_possible"]
    # One value d from the mean of 1,000 makes the std at least d / 31.6: 0.63 on flame and 2.8 on iris.
    assert possible[["flame", "iris"]].tolist() == [True, False]


def test_a_best_below_the_best_known_value_is_not_reproduced_by_a_wide_spread():
    results = experiment("mfo", ["iris"])
    results.runs["value"] = np.where(results.runs["run"] % 4, 96.66, 127.7)
    results.runs["best_known"] = 96.655
    best = judged(results).cells.query("dataset == 'iris' and statistic == 'best'").set_index("algorithm")
    assert best.loc["gwo", "low"] == 96.655
    assert best.loc["gwo", "against_ours"] == "ours_worse"


def test_a_competitor_far_ahead_does_not_reproduce_a_significant_lead():
    uci = ["iris", "glass", "wine", "yeast"]
    found = judged(experiment("mfo", uci, lambda cell, mean: 1 / mean))
    row = found.cells.query("table == '9' and algorithm == 'kmeans'").set_index("statistic")
    assert row.loc["holm_p", "ours"] == pytest.approx(0.000157, abs=1e-6)
    assert set(row["verdict"]) == {"ours_worse"}
    assert found.claims[["claim", "finding"]].values.tolist() == [
        ["MFO ranks first on the UCI sets", "not_supported"]
    ]
    assert set(found.cells.query("dataset == 'shape'")["against_ours"]) == {"not_comparable"}


def test_firefly_s_14_inconsistent_summaries_and_two_misprints(firefly_audit):
    cells = firefly_audit.cells.assign(index=firefly_audit.cells["objective"].str[:2])
    found = {
        " ".join(key)
        for key in broken(cells.query("table != '6'"), "mean_range|std_", ["dataset", "index", "table"])
    }
    expected = (
        "jain db 3,jain db 5,spiral db 5,glass cs 5,glass db 3,glass db 5,wine cs 4,d31 cs 4,jain cs 5,"
        "wdbc_with_id db 3,iris cs 4,iris cs 5,spiral db 4,r15 cs 5"
    )
    assert found == set(expected.split(","))
    assert broken(cells, "repeat_differs", ["printed"]) == {
        ("0.06739",),
        ("0.6739",),
        ("0.7658",),
        ("0.7685",),
    }
    assert len(firefly_audit.faults) == 16
    constant = cells["dataset"][cells["reason"].str.contains("printed as the constant")]
    assert sorted(constant) == ["glass", *sorted(["heart", "hepatitis", "thyroid", "wdbc_with_id"] * 2)]


def test_what_is_not_comparable(firefly_audit, autotlbo_audit):
    means = firefly_audit.cells.query("statistic == 'mean' and table == '3'").set_index("dataset")
    assert set(means.loc["iris", "against_ours"]) == {"reproduced"}
    assert set(means.loc[["wine", "yeast"], "verdict"]) == {"consistent"}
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
    cells = judged(experiment("firefly", ["iris"], **settings)).cells
    cell = cells.query("dataset == 'iris' and statistic == 'mean'").iloc[0]
    assert why in cell["reason"]
    assert cell["verdict"] == ("reproduced" if "seed" in settings else "consistent")


def test_other_data_under_the_same_name_is_not_comparable():
    results = experiment("firefly", ["iris"])
    results.manifest.config["datasets"] = [{"name": "iris_fisher", "label": "iris"}]
    found = judged(results)
    assert "name is iris_fisher, not iris; scale is none, not zscore" in found.cells["reason"][0]
    assert set(found.cells["against_ours"]) == {"not_comparable"}
    assert found.claims.empty


def test_best_values_matched_beaten_and_missed():
    lowest = {"cs_yarpiz": {"iris": 0.71915, "glass": 0.05}, "db_yarpiz": {"iris": 0.57, "glass": 0.3339}}
    results = experiment("firefly", ["iris", "glass"], lambda cell, _: lowest[cell.objective][cell.dataset])
    claim = judged(results).claims.iloc[-1]
    assert claim["evidence"].startswith(
        "We match 2 and beat 1 of 4 that we ran, of 36. Missed: glass under db"
    )
    assert claim["finding"] == "mixed"


def test_autotlbo_s_identities_bounds_and_error_ranges(autotlbo_audit):
    cells = autotlbo_audit.cells
    failing = pd.Series([algorithm for _, algorithm in broken(cells, "identity")])
    assert failing.value_counts().to_dict() == {"autoga": 13, "autotlbo": 11, "acde": 2}
    assert list(cells.query("rule == 'identity'")["verdict"].unique()) == ["suspect"]
    assert cells["rule"].str.contains("identity").sum() == 62
    lowest = cells.query("statistic == 'error_min' and dataset == 'iris_fisher'")
    assert list(lowest["rule"].str.contains("whole_points")) == [True, True, False]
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
    claim, lower = (
        Claim(claim="", test="beats", algorithm="new", rival="old"),
        runs.assign(value=-runs["value"]),
    )
    assert claims.beats(claim, lower, lower)[0].finding == finding
    assert claims.beats(claim, runs, runs)[0].finding == "not_supported"
    larger = pd.concat([lower, lower.assign(dataset="more")])
    assert claims.beats(claim, lower, larger)[0].finding != "supported"


def test_a_tree_and_the_scorecard(tmp_path, capsys):
    paper = save(experiment("autotlbo", ["wine"]), tmp_path / "tree" / "paper")
    other = save(Results("", experiment("mfo", ["iris"]).runs, made_manifest()), tmp_path / "tree" / "other")
    shown = CliRunner().invoke(app, ["audit", str(tmp_path / "tree")], env={"COLUMNS": "80"}).stdout
    assert "22 of 39 summaries" in " ".join(shown.split())
    assert "AutoTLBO beats ACDE on ARI: MIXED" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert not (other / "audit.csv").exists()
    show_brief("AutoTLBO", read_audit(paper))
    card = capsys.readouterr().out
    assert "22 of 39" in card and "AutoTLBO beats ACDE on ARI: MIXED" in card
    show_brief("AutoTLBO", read_audit(paper), "For more")
    brief = capsys.readouterr().out
    assert "Claims: 2 mixed." in brief
    assert len(brief.partition("For more")[0].splitlines()) <= 7

    audit(tmp_path / "tree", out=tmp_path / "out")
    assert (tmp_path / "out" / "paper" / "audit.csv").read_bytes() == (paper / "audit.csv").read_bytes()
    assert not capsys.readouterr().out
    with pytest.raises(InputError, match="no experiment of a paper"):
        audit(other)
    (other / "manifest.json").write_text('{"format": 3, "paper": "mfo", "config": {"datasets": [5]}}')
    with pytest.raises(InputError, match="cannot be read"):
        audit(other)


def test_the_page_gives_each_fault_once_with_the_citation():
    results = Results("", pd.DataFrame(), audit=read_audit(ROOT / "results" / "firefly_paper"))
    section = audit_section(results.audit, [])
    assert sum(map(len, section["faults"].values())) == 16
    assert not {"impossible", "in_conflict", "suspect"} & set(section["printed"])
    assert "Behera" in section["citation"] and "10.3390/math10193532" in section["citation"]


@pytest.mark.parametrize("paper", papers.built_in())
def test_the_committed_audits_are_today_s(shared, paper, tmp_path):
    folder = ROOT / "results" / f"{paper}_paper"
    audit(folder, out=tmp_path)
    for name, columns in (
        ("findings.csv", ["reason"]),
        ("audit.csv", ["verdict"]),
        ("claims.csv", ["finding"]),
    ):
        pd.testing.assert_frame_equal(*(pd.read_csv(place / name)[columns] for place in (folder, tmp_path)))


def test_a_fourth_paper_is_a_folder_without_code(tmp_path, monkeypatch):
    folder = tmp_path / "more" / "fourth"
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(
        "paper: fourth\nruns: 5\niterations: 20\nalgorithms: [kmeans, random_search]\ndatasets: [iris]\n"
    )
    (folder / "paper.yaml").write_text(
        "short: Fourth\nconfig: config.yaml\nclaims:\n"
        "  - {claim: It wins, test: beats, algorithm: random_search, rival: kmeans}\n"
    )
    (folder / "printed.md").write_text(
        "| Data | K-means | Random search |\n|-|-|-|\n| Iris | 97.3 ± 9.1 | 90.1 ± 0.1 |"
    )
    monkeypatch.setattr(papers, "__path__", [str(tmp_path / "more")])
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["reproduce", "--jobs", "1"])
    assert done.exit_code == 0, done.output
    assert "Fourth: " in done.stdout
    cells = pd.read_csv("results/fourth_paper/audit.csv").query("statistic == 'mean'")
    assert list(cells["verdict"]) == ["reproduced", "impossible"]
    assert list(pd.read_csv("results/fourth_paper/claims.csv")["finding"]) == ["not_supported"]


def test_general_code_names_no_paper():
    named = re.compile("|".join(papers.built_in()), re.IGNORECASE)
    places = [
        "audit/**/*.py",
        "api/*.py",
        "commands/*.py",
        "analysis/*.py",
        "papers/*.py",
        "report/audit*",
        "report/templates/*",
    ]
    paths = [path for place in places for path in (ROOT / "metabench").glob(place)]
    assert len(paths) > 50
    assert [path.name for path in paths if named.search(path.read_text(encoding="utf-8"))] == []
