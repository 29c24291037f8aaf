"""Each test against known values and independent implementations, and the cases that trip others."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_results import made_runs, wide
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from metabench.analysis import adjust, pairs, ranking, significance
from metabench.analysis.compare import COLUMNS
from metabench.analysis.ties import rank, snap
from metabench.api.compare import compare
from metabench.core.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
small = st.lists(st.integers(-5, 5), min_size=2, max_size=9).map(lambda values: np.array(values, dtype=float))


def of_all(table, column):
    return table.loc[table["group"] == "all", column].tolist()


@pytest.mark.parametrize("sample", [[1.0] * 5, [1.0, 2, 3, 4, 5], [np.inf] * 3, [0.0, 0.0]])
def test_identical_samples_give_p_of_one(sample):
    sample = np.array(sample)
    assert pairs.rank_sum(sample, sample) == (1, 0.5)
    assert pairs.signed_rank(sample, sample).p_value == 1


def test_identical_algorithms_give_p_of_one_in_every_table():
    found = compare(made_runs().assign(value=lambda runs: runs["run"] / 10))
    for name in ("friedman", "holm", "wilcoxon", "signed_rank", "omnibus", "all_pairs"):
        assert set(getattr(found, name)["p_value"]) == {1}, name


def test_rank_sum_with_ties_and_with_full_separation():
    assert pairs.rank_sum(np.ones(10), np.repeat([1.0, 2], 5)) == approx((0.01365, 0.75), abs=5e-6)
    assert pairs.rank_sum(np.arange(20.0), np.arange(20.0) + 20) == approx((6.7956e-08, 1), rel=1e-5)


@given(small, small)
def test_a12_counts_pairs(a, b):
    assert pairs.rank_sum(a, b).a12 == approx(np.mean((a[:, None] < b) + 0.5 * (a[:, None] == b)))


def test_effect_sizes_are_named_alike_on_both_sides():
    sizes = [pairs.magnitude(a12) for a12 in (0.5, 0.56, 0.44, 0.64, 0.36, 0.71, 0.29)]
    assert sizes == ["negligible", "small", "small", "medium", "medium", "large", "large"]


def test_signed_rank_drops_zeros_and_is_exact():
    assert pairs.signed_rank(np.zeros(8), np.array([0.0, 0, 1, 2, -3, 4, 5, 6]))[:3] == (18, 3, 0.15625)


@pytest.mark.parametrize("gains", [np.arange(1.0, 61), np.ones(60)])
def test_signed_rank_keeps_a_tiny_p(gains):
    assert pairs.signed_rank(np.zeros(60), gains).p_value == 2.0**-59


@given(small)
def test_signed_rank_equals_trying_every_sign(gains):
    kept = gains[gains != 0]
    ranks = stats.rankdata(np.abs(kept))
    sums = np.array([ranks @ signs for signs in itertools.product([-1, 1], repeat=len(kept))])
    expected = np.mean(np.abs(sums) >= abs(ranks @ np.sign(kept)))
    assert pairs.signed_rank(np.full(len(gains), 7.1), 7.1 + gains / 1000).p_value == approx(expected)


def test_signed_rank_over_very_many_datasets_is_scipys():
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    assert pairs.signed_rank(a, b).p_value == approx(stats.wilcoxon(a, b).pvalue)


def test_rounding_noise_is_a_tie_and_a_real_difference_is_not():
    a, b = 769.9661517669133, 769.9661517669135
    assert rank(snap([b, a, a * (1 + 3e-8), np.inf, np.inf])).tolist() == [1.5, 1.5, 3, 4.5, 4.5]
    assert rank(snap([1e-30, 2e-30, 0])).tolist() == [2, 3, 1]
    assert pairs.rank_sum(np.full(20, a), np.full(20, b)).p_value == 1
    found = compare(wide([[a, b, 800]] * 9), control="A")
    assert of_all(found.ranks, "mean_rank") == [1.5, 1.5, 3]
    assert of_all(found.signed_rank, "p_value")[0] == 1
    assert of_all(found.win_tie_loss, "mean_ties") == [9, 0]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
@settings(max_examples=10)
def test_holm_is_statsmodels(p):
    assert adjust.holm(np.array(p)) == approx(multipletests(p, method="holm")[1])


def test_holm_stops_at_the_first_failure():
    assert adjust.holm(np.array([0.03, 0.04])) == approx([0.06, 0.06])
    rows = significance._against_control(
        ["A", "B", "C"], np.array([1.36, 2.33, 2.31]), 10, significance.Question("A")
    )
    assert all(0.025 < row["p_value"] < 0.05 and not row["reject"] for row in rows)


def test_adjustments_keep_a_tiny_p():
    assert adjust.finner(np.array([1e-30, 1.0])) == approx([2e-30, 1], rel=1e-9, abs=0)
    assert ranking.nemenyi(np.array([12.0]), 3) == approx(6 * stats.norm.sf(12), rel=1e-6, abs=0)


@given(st.integers(0, 1000), st.integers(2, 12), st.integers(3, 7))
def test_friedman_is_scipys_when_nothing_ties(seed, n, k):
    table = np.random.default_rng(seed).normal(size=(n, k))
    ours = ranking.friedman(ranking.ranks_by_dataset(table).mean(axis=0), n)
    assert ours == approx(tuple(stats.friedmanchisquare(*table.T)), abs=1e-6)


@pytest.mark.parametrize(("n", "reject"), [(2, False), (20, True)])
def test_perfect_agreement_has_an_infinite_f_and_its_exact_p(n, reject):
    row = compare(wide([[1, 2, 3]] * n)).friedman.iloc[1]
    assert (row["test"], row["statistic"], row["reject"]) == ("iman_davenport", np.inf, reject)
    assert row["p_value"] == approx(float(Fraction(1, 6) ** (n - 1)), rel=1e-9, abs=0)


def test_the_critical_difference_of_three_algorithms_on_twenty_datasets():
    ranks = compare(wide([[1, 2, 3]] * 20)).ranks
    assert ranks["critical_difference"].iloc[0] == approx(0.741, abs=5e-4)


def test_each_measure_knows_its_direction_and_maximise_overrides():
    runs = made_runs()
    assert of_all(compare(runs, measure="ARI").ranks, "mean_rank") == [1, 2, 3]
    assert of_all(compare(runs, measure="error").ranks, "mean_rank") == [3, 2, 1]
    assert of_all(compare(runs, measure="ari", maximise=False).ranks, "mean_rank") == [3, 2, 1]
    found = compare(runs, maximise=True)
    assert found.controls == {"sse": "pso"}
    assert set(found.wilcoxon["outcome"]) == {"win"}
    assert (found.summary["best"] > found.summary["worst"]).all()


def test_k_is_summarised_and_not_ranked():
    found = compare(made_runs(), measure="k")
    assert set(found.summary["mean"]) == {3}
    assert all(getattr(found, name).empty for name in COLUMNS)
    assert "not ranked" in found.notes["sse"][0]


def test_summary_is_pandas_and_measures_against_the_record():
    runs = made_runs()
    runs.loc[:1, "value"] = [77 * (1 - 1e-6), 77.005]
    runs.loc[8, "value"] = 77 * (1 - 1e-11)
    summary = compare(runs).summary
    expected = runs.groupby(["dataset", "algorithm"], sort=False)["value"].agg(
        ["min", "max", "mean", "std", "median"]
    )
    assert summary[["best", "worst", "mean", "std", "median"]].to_numpy() == approx(expected.to_numpy())
    assert summary["gap"][0] == approx(expected["mean"].iloc[0] / 77 - 1)
    assert summary["reached"][:3].tolist() == [2 / 8, 1 / 8, 0]
    assert summary["beats_record"][:3].tolist() == [True, False, False]
    assert compare(runs, measure="ari").summary["gap"].isna().all()


@pytest.mark.parametrize(
    ("shape", "ran", "why"),
    [
        ({"datasets": ["iris"]}, {"ranks", "wilcoxon", "win_tie_loss"}, "two or more datasets"),
        ({"runs": 1}, set(COLUMNS) - {"wilcoxon"}, "two or more runs"),
        ({"algorithms": ["a", "b"]}, {"ranks", "wilcoxon", "signed_rank", "win_tie_loss"}, "three or more"),
        ({"algorithms": ["a"]}, set(), "one algorithm"),
    ],
)
def test_with_too_little_data_the_tests_that_apply_run(shape, ran, why):
    found = compare(made_runs(**shape))
    assert {name for name in COLUMNS if len(getattr(found, name))} == ran
    assert sum(why in note for note in found.notes["sse"]) == 1


def test_an_incomplete_dataset_is_left_out_of_the_ranks():
    runs = made_runs()
    found = compare(runs.query("not (dataset == 'wine' and algorithm == 'mfo')"))
    pd.testing.assert_frame_equal(found.ranks, compare(runs.query("dataset != 'wine'")).ranks)
    assert any("wine (no mfo)" in note for note in found.notes["sse"])


def test_an_infinite_value_ranks_last_and_an_empty_one_is_counted_out():
    runs = made_runs()
    runs.loc[(runs["algorithm"] == "mfo") & (runs["run"] == 1), "value"] = np.inf
    runs.loc[(runs["algorithm"] == "gwo") & (runs["run"] == 1), "value"] = np.nan
    found = compare(runs)
    assert of_all(found.ranks, "mean_rank") == [3, 1, 2]
    assert found.summary["runs"][:3].tolist() == [8, 7, 8]
    assert found.summary.loc[0, ["worst", "mean"]].tolist() == [np.inf, np.inf]
    assert found.omnibus.empty
    assert [note[:15] for note in found.notes["sse"][:2]] == ["No value, so le", "No finite value"]


def test_marks_reach_the_groups_and_datasets_they_belong_to():
    found = compare(made_runs().assign(uses_labels=lambda runs: runs["dataset"] == "r15"))
    assert dict(found.ranks[["group", "uses_labels"]].to_numpy()) == {
        "uci": False,
        "shape": True,
        "all": True,
    }
    assert set(found.wilcoxon.query("uses_labels")["dataset"]) == {"r15"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "mfoo"}, "Did you mean 'mfo'"),
        ({"measure": "arri"}, "Did you mean 'ari'"),
        ({"measure": "dataset"}, "holds text"),
        ({"measure": "nmi"}, "needs data with true labels"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"alpha": float("nan")}, "between 0 and 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        compare(made_runs().assign(nmi=np.nan), **options)


def test_too_many_algorithms_are_refused():
    with pytest.raises(InputError, match="501 algorithms; the limit is 500"):
        compare(wide([range(501)], algorithms=list(map(str, range(501)))))


def test_one_algorithm_under_two_labels_is_seldom_called_different():
    """Random search for two centres: 1,000 trials of 10 runs on one dataset, and of 6 datasets' means."""
    rng = np.random.default_rng(0)
    points = rng.integers(0, 20, 12)

    def search(*shape):
        centres = rng.integers(0, 20, (*shape, 5, 2, 1))
        return np.abs(centres - points).min(axis=-2).sum(axis=-1).min(axis=-1).astype(float)

    by_runs = [
        significance.rank_sums({"a": a, "b": b}, significance.Question("a"))[0]["outcome"] != "tie"
        for a, b in search(1000, 2, 10)
    ]
    by_datasets = [pairs.signed_rank(a, b).p_value <= 0.05 for a, b in search(1000, 2, 6, 3).mean(axis=-1)]
    assert 10 <= sum(by_runs) <= 75
    assert 10 <= sum(by_datasets) <= 75
