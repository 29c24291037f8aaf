"""No false finding: picked controls, ties, repeated runs, and values of any size."""

import itertools
import statistics
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_results import made_manifest, made_runs, task, wide, write_experiment
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from metabench.analysis import pairs, ranking, studies, ties
from metabench.api.compare import compare
from metabench.api.stats import stats as write_stats
from metabench.experiment import curves as convergence
from metabench.experiment.folder import read_results

pytestmark = pytest.mark.filterwarnings("error")


def long(values, **columns):
    """Runs from values[objective, dataset, algorithm, run]."""
    names = ["objective", "dataset", "algorithm", "run"]
    index = pd.MultiIndex.from_product([list(map(str, range(n))) for n in np.shape(values)], names=names)
    return pd.DataFrame({"value": np.ravel(values)}, index=index).reset_index().assign(**columns)


def test_identical_algorithms_are_seldom_called_different():
    """A small benchmarks/false_findings.py. Testing the winner as if it were named fails it by far."""
    trials, datasets = 100, 12
    found = compare(long(np.random.default_rng(0).lognormal(size=(trials, datasets, 12, 8))))
    tally = found.win_tie_loss
    claims = {
        "friedman": found.friedman.groupby("objective").filter(lambda both: both["reject"].all()),
        "aligned": found.omnibus.query("test == 'aligned_ranks' and reject"),
        "quade": found.omnibus.query("test == 'quade' and reject"),
        "all pairs": found.all_pairs.query("reject or p_nemenyi <= 0.05"),
        "holm and finner": found.holm.query("reject or p_finner <= 0.05"),
        "signed-rank": found.signed_rank.query("reject"),
        "tally": tally.query("sure_wins + sure_losses > 0"),
    }
    for family, rows in claims.items():
        assert rows["objective"].nunique() <= stats.binom.ppf(0.99, trials, 0.05), family
    assert (tally["wins"] + tally["losses"]).sum() <= 0.05 * trials * datasets


@pytest.mark.parametrize("control", [None, "0"])
def test_a_picked_control_is_corrected_over_all_pairs_and_a_named_one_over_its_rivals(control):
    values = np.random.default_rng(1).normal(size=(14, 5, 12)) + 0.4 * np.arange(5)[:, None]
    found, means = compare(long([values]), control=control), values.mean(axis=2)
    assert (found.controls, found.picked) == ({"0": "0"}, {"0": control is None})
    family = list(itertools.combinations(range(5), 2))[: 4 if control else 10]
    ranks = stats.rankdata(means, axis=1).mean(axis=0)
    expected = {
        "wilcoxon": [stats.mannwhitneyu(*values[0, [a, b]], method="asymptotic").pvalue for a, b in family],
        "signed_rank": [stats.wilcoxon(means[:, a], means[:, b]).pvalue for a, b in family],
        "holm": [2 * stats.norm.sf(abs(ranks[a] - ranks[b]) / np.sqrt(5 / 14)) for a, b in family],
    }
    for name, p in expected.items():
        rows = getattr(found, name)[:4].sort_values("algorithm")
        assert rows["p_adjusted"].tolist() == approx(multipletests(p, method="holm")[1][:4]), name


def test_runs_too_few_for_any_finding_are_pointed_out():
    runs = made_runs(algorithms=list("abcdefg"), runs=6)
    assert any("6 runs are too few" in note and "21 pairs" in note for note in compare(runs).notes["sse"])
    assert set(compare(runs, control="a").wilcoxon["outcome"]) == {"win"}
    assert not any("too few" in note for note in compare(made_runs().assign(value=1.0)).notes["sse"])


def test_a_stray_win_among_many_datasets_is_not_sure():
    level = [range(6), range(6)]
    values = [[range(6), range(4, 10)], *[level] * 9]
    tally = compare(long([values]), control="0").win_tie_loss.iloc[0]
    assert tally[["wins", "ties", "sure_wins"]].tolist() == [1, 9, 0]
    assert compare(made_runs()).win_tie_loss.iloc[-1][["wins", "sure_wins"]].tolist() == [3, 3]


@given(st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=9), min_size=3, max_size=3))
@settings(max_examples=25)
def test_rank_sum_is_scipys_with_ties_and_unequal_runs(cells):
    runs = pd.DataFrame([("x", a, v) for a, cell in zip("abc", cells, strict=True) for v in cell])
    found = compare(runs.set_axis(["dataset", "algorithm", "value"], axis="columns"), control="a")
    for p, rival in zip(found.wilcoxon["p_value"], cells[1:], strict=True):
        same = len({*cells[0], *rival}) == 1
        assert p == approx(1 if same else stats.mannwhitneyu(cells[0], rival, method="asymptotic").pvalue)


@pytest.mark.parametrize("seed", range(3))
def test_friedman_allows_for_ties_as_scipy_does(seed):
    table = np.random.default_rng(seed).integers(0, 3, (9, 5))
    chi2, p = stats.friedmanchisquare(*table.T)
    f = 8 * chi2 / (9 * 4 - chi2)
    found = compare(wide(table)).friedman[["statistic", "p_value"]].to_numpy()
    assert found == approx(np.array([[chi2, p], [f, stats.f.sf(f, 4, 32)]]))


def test_agreement_on_a_ranking_with_ties_has_its_exact_chance():
    row = compare(wide([[1] * 18 + [2]] * 2, list(map(str, range(19))))).friedman.iloc[1]
    assert (row["p_value"], row["reject"]) == (approx(1 / 19), False)


@pytest.mark.parametrize("k", [2, 3, 19, 500])
def test_the_studentized_range_is_scipys(k):
    z = np.array([0.3, 2.0, 4.5])
    assert ranking.nemenyi(z, k) == approx(stats.studentized_range.sf(z * np.sqrt(2), k, np.inf), rel=1e-6)
    q = ranking.critical_difference(k, 1, 0.05) / np.sqrt(k * (k + 1) / 12)
    assert stats.studentized_range.sf(q, k, np.inf) == approx(0.05, rel=1e-7)


def test_noise_is_no_finding_and_no_spread_unless_the_tolerance_is_zero():
    noise = 1e-10 * np.random.default_rng(0).random(20)
    runs = long([[[2574.2 * (1 + noise), 2574.2 * (1 + 2e-10 + noise)]]])
    found, exact = compare(runs), compare(runs, tolerance=0)
    assert (found.wilcoxon["p_value"].tolist(), found.summary["std"].tolist()) == ([1], [0, 0])
    assert exact.wilcoxon["outcome"].tolist() == ["win"]
    assert exact.summary["std"].min() > 0
    wide_ties = compare(made_runs(), tolerance=0.1)
    assert set(wide_ties.ranks["mean_rank"]) == {2}
    assert wide_ties.summary["std"].min() > 0


@given(st.lists(st.lists(st.integers(0, 40), min_size=9, max_size=9), min_size=1, max_size=3))
def test_a_chain_of_near_values_ties_none_that_are_far_apart(rows):
    values = 1000.0 + np.array(rows)
    snapped = ties.snap(values, 0.005)
    assert np.all((snapped <= values) & (values - snapped <= 0.005 * values))
    assert snapped.tolist() == [ties.snap(row, 0.005).tolist() for row in values]
    assert np.all(np.diff(np.take_along_axis(snapped, values.argsort(axis=1), axis=1)) >= 0)
    assert ties.rank(snapped).tolist() == stats.rankdata(snapped, axis=1).tolist()


def test_a_chain_is_cut_where_it_is_widest():
    assert ties.snap([100, 100.99, 101.02, 101.5], 0.01).tolist() == [100, 100.99, 100.99, 100.99]
    assert pairs.rank_sum(1 + 5e-9 * np.arange(20), 1 + 5e-9 * np.arange(20, 40)).p_value < 1e-6


@pytest.mark.parametrize("size", [1e-300, -1e-170, 1e10, 4e307])
def test_means_and_spreads_of_any_size(size):
    values = [size * factor for factor in (1, 2, 4)]
    cell = compare(long([[[values]]])).summary.iloc[0]
    expected = [statistics.mean(values), statistics.stdev(values)]
    assert [cell["mean"], cell["std"]] == approx(expected, rel=1e-14, abs=0)


def test_records_of_zero_and_below_and_proven_bounds():
    def cell(values, **columns):
        return compare(long([[[values]]], **columns)).summary.iloc[0]

    zero = cell([0, 1e-300, -1e-12, 3], best_known=0.0)
    assert zero[["best_known", "reached", "beats_record"]].tolist() == [0, 0.75, False]
    assert np.isnan(zero["gap"])
    assert cell([-10, -8], best_known=-10.0)[["gap", "best_gap", "reached"]].tolist() == [0.1, 0, 0.5]
    assert [cell([101], best_known=100.0, lower_bound=b)["solved"] for b in (99.91, 99.89, np.nan)] == [
        1,
        0,
        0,
    ]
    effort = cell([1, 2], read_points=[False, True], budget_spent=[0.25, 0.75])
    assert effort[["read_points", "budget_spent"]].tolist() == [True, 0.5]


def test_targets_are_absolute_for_functions():
    class Run:
        improved_at, improved_to = np.array([1, 5, 9]), np.array([500.0, 0.5, 1e-300])

    for hits in (convergence.first_hits([Run], 0.0), convergence.first_hits([Run], 1e-300, absolute=True)):
        assert hits.tolist() == [5 if target > 0.5 else 9 for target in np.geomspace(1e-8, 100, 21)]


@pytest.mark.parametrize("start", ["first_value", "curve_start"])
def test_one_run_repeated_counts_once_but_runs_that_reach_one_optimum_all_count(start, tmp_path):
    values = [[5.0] * 9, [5.0] * 9, [5.0] * 9, list(range(6, 15))]
    starts = [[20.0] * 9, range(20, 29), [5.0] * 9, range(20, 29)]
    runs = long([[values]], seconds=range(36), **{start: np.ravel(starts)})
    stored = write_experiment(tmp_path, runs.assign(group="all"))
    found = compare(read_results(stored).runs, control="3")
    assert found.summary["identical"].tolist() == [True, False, False, False]
    assert found.wilcoxon[["algorithm", "outcome"]].to_numpy().tolist() == [["1", "loss"], ["2", "loss"]]
    assert "The runs of 0 on 0 are identical" in found.notes["0"][0]
    assert not compare(long([[values]])).summary["identical"].any()


def test_a_sweep_has_a_column_for_each_parameter(tmp_path):
    algorithms = [
        {"label": "mfo", "family": "mfo", "swept": {}},
        {"label": "gwo", "family": "de", "swept": {"population": 20, "best": True}},
        {"label": "pso", "family": "pso", "swept": {"w": 0.5}},
    ]
    (job,) = write_stats(write_experiment(tmp_path, made_runs(), algorithms=algorithms))
    lines = (tmp_path / "sweep.csv").read_text().splitlines()
    assert lines[0].startswith("objective,dataset,family,algorithm,population,best (parameter),w,runs,best,")
    assert lines[1].startswith(f"sse,iris,de,gwo,20,True,,8,{job.comparison.summary['best'][1]}")
    assert len(lines) == 1 + 2 * 3


def test_what_an_algorithm_loses_when_the_optimum_moves():
    summary = compare(wide([[1e-300, 1], [0, 4], [100, 1], [1e4, 4], [1, 1]])).summary
    twins = {"d2": "d0", "d3": "d1", "d4": "absent", "d0": None}
    manifest = made_manifest(tasks=[task(name, "value", unshifted=twin) for name, twin in twins.items()])
    assert studies.shift_losses(summary, manifest).to_numpy().tolist() == [
        ["A", 2, 2, 11, 1, 2],
        ["B", 2, 0, 0, 2, 1],
    ]
    assert studies.shift_losses(summary, made_manifest()).empty


def test_stats_imports_nothing_slow(tmp_path):
    write_experiment(tmp_path, made_runs())
    command = [sys.executable, "-X", "importtime", "-m", "metabench", "stats", tmp_path]
    log = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pandas" in imported
    assert not imported & {"scipy.stats", "scipy.optimize", "sklearn", "matplotlib", "numba"}
