"""Test that each rule for measures, bounds, ranks and tests finds its fault and accepts correct values."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from printed_tables import audited, faults, said
from scipy import stats
from sklearn.metrics import adjusted_rand_score, rand_score

from metabench.audit.feasibility import Span
from metabench.audit.pair_rules import smallest_p
from metabench.audit.score_rules import ari_range, ceilings

HEADER = "dataset,algorithm,best,worst,mean,std\n"


@pytest.mark.parametrize(
    ("row", "stated", "found"),
    [
        ("a,x,101.2,,95.1,", {"objective": "accuracy"}, [("range", "impossible", ["101.2"])]),
        ("a,x,0.33,2.29,0.95,", {"objective": "error"}, []),
        ("a,x,2.25,1.06,1.24,", {"objective": "accuracy"}, []),
        ("a,x,0.98,,0.95,", {"objective": "accuracy"}, []),
        ("a,x,0.9,-1.2,,", {"objective": "ARI"}, [("range", "impossible", ["-1.2"])]),
        ("a,x,,,0.99,0.31", {"objective": "nmi"}, [("std_too_large", "in_conflict", ["0.99", "0.31"])]),
        ("a,x,,,5.1,-0.31", {}, [("negative_std", "impossible", ["-0.31"])]),
        ("a,x,9.5,1.5,,", {"objective": "sse"}, [("direction", "in_conflict", ["9.5", "1.5"])]),
        ("a,x,9.5,1.5,,", {}, []),
        ("a,x,,,3.15,", {"objective": "k", "runs": 50}, [("whole_numbers", "impossible", ["3.15"])]),
        ("a,x,,,3.15,", {"objective": "k", "runs": 20}, []),
        (
            "a,x,,,3.25,0.04",
            {"objective": "k", "runs": 40},
            [("whole_numbers", "in_conflict", ["3.25", "0.04"])],
        ),
        ("Iris,x,96.25,,,", {"objective": "accuracy"}, [("whole_points", "suspect", ["96.25"])]),
        ("Iris,x,96.67,,,", {"objective": "accuracy"}, []),
        ("Cancer,x,96.05,,,\nWBC,x,95.85,,,", {"objective": "accuracy"}, []),
        ("Iris,x,,,89.3,", {"objective": "accuracy", "k": 2}, [("k_ceiling", "suspect", ["89.3"])]),
        ("Iris,x,,,66.7,", {"objective": "accuracy", "k": 2}, []),
    ],
)
def test_each_kind_of_measure(row, stated, found):
    assert faults(HEADER + row, **stated) == found


def test_scores_of_one_row_against_each_other():
    table = "Dataset,Algorithm,Clusters,ARI,RI\nIris,GA,2.04,0.9000,0.9550\nArt,GA,3.00,0.9500,0.9000"
    assert faults(table) == [
        ("k_ceiling", "suspect", ["0.9000", "2.04"]),
        ("k_ceiling", "suspect", ["0.9550", "2.04"]),
        ("ari_bound", "suspect", ["0.9500", "0.9000"]),  # no label says that they are of the same runs
    ]


def test_every_mean_and_std_of_a_few_counts_passes():
    rows = [
        f"a,x{i},,,{np.mean(counts):.2f},{np.std(counts, ddof=i % 2):.2f}"
        for i, counts in enumerate(combinations_with_replacement(range(2, 6), 6))
    ]
    assert faults(HEADER + "\n".join(rows), objective="k", runs=6) == []


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1, max_size=30))
def test_no_partition_breaks_the_limits_on_ari_and_ri(points):
    classes, clusters = np.array([(0, 0), (0, 1), (1, 1), *points]).T
    ri, ari = rand_score(classes, clusters), adjusted_rand_score(classes, clusters)
    sizes = tuple(sorted(np.unique(classes, return_counts=True)[1], reverse=True))
    assert ari_range(Span(ri, ri), sizes).meets(Span(ari, ari).widened(1e-12))
    assert ari <= ri + 1e-12
    assert ri <= ceilings(sizes, len(set(clusters)))["ri"] + 1e-12


def test_the_ceilings_of_too_few_clusters_are_reached():
    classes = np.array([0, 0, 0, 1, 1, 2, 2])
    splits = [np.array(labels) for labels in product([0, 1], repeat=7) if 0 < sum(labels) < 7]
    found = ceilings((3, 2, 2), 2)
    assert found["ri"] == pytest.approx(max(rand_score(classes, labels) for labels in splits))
    assert found["accuracy"] == pytest.approx(5 / 7)


def test_a_guess_about_brackets_makes_a_conflict_only_suspect():
    table = "Method\tBest\tWorst\tMean\nGA\t1.50\t1.60\t1.55 (7.31)"
    assert [fault[1] for fault in faults(table)] == ["suspect"]
    assert [fault[1] for fault in faults(table.replace("Mean", "Mean (SD)"))] == ["in_conflict"]


def test_a_repeated_table_is_no_new_fault_and_another_table_is_no_repeat():
    table = "Table {}\nData,Method,Best,Worst,Mean\nF1,GA,1.5,2.5,{}\n"
    assert len(faults(table.format(1, 9.5) + table.format(2, 9.5))) == 1
    assert faults(table.format(1, 2.0) + table.format(2, 2.2)) == []


SUMS = "dataset,algorithm,best\nIris,A,96.66\nIris,B,{}\nWine,A,16292.19\n"


@pytest.mark.parametrize(
    ("best", "stated", "verdict"),
    [
        ("91.07", {}, "suspect"),
        ("91.07", {"objective": "distance_sum"}, "suspect"),
        ("91.07", {"objective": "distance_sum", "scale": "none"}, "impossible"),
        ("91.07", {"objective": "distance_sum", "scale": "none", "k": 2}, "impossible"),
        ("91.07", {"objective": "distance_sum", "scale": "none", "k": 4}, None),
        ("96.5403", {"objective": "distance_sum", "scale": "none"}, None),  # Fisher's copy
        ("91.07", {"objective": "accuracy"}, None),
    ],
)
def test_a_printed_value_below_the_proven_bound(best, stated, verdict):
    found = [fault[1:] for fault in faults(SUMS.format(best), **stated) if fault[0] == "lower_bound"]
    assert found == ([(verdict, [best])] if verdict else [])


def test_a_misprint_below_the_bound_that_also_breaks_its_summary_is_one_fault():
    table = HEADER + "Iris,A,96.66,,,\nIris,B,69.66,97.10,96.80,0.12\nWine,A,16292.19,,,"
    (fault,) = audited(table, runs=20).faults
    assert (fault.verdict, fault.likeliest.printed) == ("in_conflict", "69.66")
    assert faults(table, runs=20, objective="distance_sum", scale="none") == [
        ("lower_bound", "impossible", ["69.66"])
    ]


WITH_K = "Dataset,Algorithm,Number of clusters,SSE\nIris,A,{},70.85 ± 5.3\n"


@pytest.mark.parametrize(
    ("table", "scale", "verdicts"),
    [
        (WITH_K.format("4.60 ± 0.49"), "none", []),
        (WITH_K.format("3.00 ± 0.64"), "none", []),
        (WITH_K.format("3.00 ± 0.00"), "none", ["impossible"]),
        ('Dataset,Algorithm,Best\n"Thyroid (7200, 21)",A,20730.62', "none", []),
        ('Dataset,Algorithm,Best\n"Thyroid (215, 5, 3)",A,20730.62', "none", ["impossible"]),
        ("Dataset,Algorithm,Best,Mean\nWine,A,2.3707,2.4812", "none", []),
        ("Dataset,Algorithm,Best,Mean\nWine,A,48.954,49.812", "none", ["suspect"]),
        ("Dataset,Algorithm,Best\nBreast Cancer Wisconsin (Original),A,237.99", "minmax", []),
    ],
)
def test_a_bound_applies_only_where_k_the_data_and_the_unit_are_established(table, scale, verdicts):
    assert [fault[1] for fault in faults(table, runs=30, objective="sse", scale=scale)] == verdicts


def test_z_scores_by_n_and_filled_rows_pass():
    by_n = 127.97643675 * np.sqrt(150 / 149)
    assert faults(HEADER + f"Iris,x,{by_n:.4f},,,", objective="distance_sum", scale="zscore") == []
    assert faults(HEADER + "WBC,x,2964.39,,,\nWBC,y,3028.12,,,", objective="distance_sum", scale="none") == []


@pytest.mark.parametrize(
    "rows",
    [
        "Iris,A,,,96.67,1.1\nIris,B,,,89.33,2.2\nWine,A,,,88.57,3.3\nWine,B,,,70.22,1.5\nGlass,A,,,54.2,2.1",
        "Iris,A,32.0,33.3,,\nWine,A,60.67,62.92,,\nGlass,A,63.2,64.5,,",
        "Iris,A,91.07,,,",
        "Iris,A,96.66,,,\nCMC,A,5532.2,,,\nWine,A,88.70,,,",
    ],
    ids=["unnamed accuracies", "unnamed errors", "either sum", "one dataset scaled"],
)
def test_no_best_known_value_is_applied_on_a_guess(rows):
    audit = audited(HEADER + rows)
    assert not audit.faults
    assert not any("record" in entry.extra for entry in audit.printed_values)


def test_a_stated_objective_that_the_printed_values_do_not_fit_is_remarked_on():
    assert "fits a sum of distances (distance_sum) on raw data" in said(
        audited(SUMS.format(97.1), objective="sse", scale="none"), "Remark"
    )


def ranked_tables(seed, slip=None):
    """Means, mean ranks and tests as SciPy gives them, with one printed value perhaps changed."""
    rng = np.random.default_rng(seed)
    n, k = rng.integers(5, 15), rng.integers(3, 7)
    means = rng.normal(50 + 3 * np.arange(k), 4, (n, k)).round(0 if seed % 2 and not slip else 3)
    ranks, names = stats.rankdata(means, axis=1).mean(axis=0), [f"M{j}" for j in range(k)]
    chi2 = stats.friedmanchisquare(*means.T).statistic + 3 * (slip == "friedman")
    f = (n - 1) * chi2 / max(n * (k - 1) - chi2, 1e-9)
    z = np.abs(ranks[1:] - ranks[0]) / np.sqrt(k * (k + 1) / (6 * n))
    p = 2 * stats.norm.sf(z + 0.5 * (slip == "holm"))
    lines = ["Table 1. Means", "\t".join(["Function", *names])]
    lines += ["\t".join([f"F{i}", *(f"{mean:.3f}" for mean in row)]) for i, row in enumerate(means)]
    shown = ranks[::-1][np.argsort(rng.random(k))] if slip == "shuffled" else ranks
    lines.append("\t".join(["Average rank", *(f"{rank:.2f}" for rank in shown + 0.5 * (slip == "ranks"))]))
    if slip != "ranks":
        lines += [
            "Table 2",
            "Test\tStatistic\tp-value",
            f"Friedman\t{chi2:.3f}\t{stats.chi2.sf(chi2, k - 1):.3g}",
        ]
        lines += [f"Iman-Davenport\t{f:.3f}\t{stats.f.sf(f, k - 1, (k - 1) * (n - 1)):.3g}"] * int(f < 1e6)
        lines += ["Table 3. Holm's test", "Algorithm\tz\tp"]
        lines += [f"{name}\t{a:.4f}\t{b:.3g}" for name, a, b in zip(names[1:], z, p, strict=True)]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(12))
def test_honest_ranks_and_tests_are_checked_and_pass(seed):
    audit = audited(ranked_tables(seed))
    assert audit.faults == []
    assert all(entry.checked for entry in audit.printed_values if entry.part == "ranks and tests")
    assert {"mean_rank", "friedman", "friedman_p", "holm_z", "holm_p"} <= {
        one.statistic for one in audit.printed_values
    }


@pytest.mark.parametrize(
    ("slip", "statistic"), [("ranks", "mean_rank"), ("friedman", "friedman"), ("holm", "holm_p")]
)
def test_a_slip_is_one_fault_however_far_it_is_carried(slip, statistic):
    (fault,) = audited(ranked_tables(4, slip)).faults
    assert {entry.statistic for entry in fault.printed_values} == {statistic}


@pytest.mark.parametrize(
    ("table", "found"),
    [
        ("Algorithm,Ranking\nGA,1.25\nPSO,2.25\nDE,2.5", []),
        ("Algorithm,Mean rank\nGA,1.25\nPSO,2.25\nDE,2.9", [("rank_sum", "suspect")]),
        ("Algorithm,Mean rank\nGA,1.25\nPSO,2.25\nDE,2.1", []),  # ties may all have got the lowest rank
        ("Data,GA,DE\nF1,0.76 (1),0.72 (2)\nF2,0.51 (2),0.59 (1)\nMean rank,1.5,1.5", []),
        ("Data,,GA,DE\nF1,Mean,1.5,2.5\n,Rank,1,2\nF2,Mean,1.5,2.5\n,Rank,1,2\nSum of ranks,,2,4", []),
        ("Data,,GA,DE\nF1,Best,1.1,2.1\n,Mean,1.5,2.5\n,Rank,2,1", [("ranks", "in_conflict")]),
        ("Data,,GA,DE\nF1,Mean,1.5,1.5\n,Rank,1,1", []),
        (
            "Table 1. Rank-sum p-values, 10 runs\nData,GA,DE\nF1,1.8e-4,3.0e-11",
            [("smallest_p", "impossible")],
        ),
        ("Table 1. p-values, 10 runs\nData,GA,DE\nF1,1.8e-4,3.0e-11", [("smallest_p", "suspect")]),
        ("Table 1. t-test p-values, 10 runs\nData,Method,Mean,p\nF1,GA,1.5,3.0e-11", []),
        ("Algorithm,Mean rank\nGA,1.3333333333333333\nPSO,2.333333333333333\nDE,2.333333333333333", []),
        ("Algorithm,p,Holm\nGA,0.0021,0.0125\nDE,0.0082,0.0569", []),
        (
            "Algorithm,z,p,alpha/i,Hypothesis\nGA,2.5,0.0124,0.025,Rejected\nDE,1.0,0.3173,0.05,Rejected",
            [("tests", "in_conflict")],
        ),
        ("Data,Method,p-value\nF1,GA,1.31", [("range", "impossible")]),
        ("Comparison,R+,R-\nGA vs DE,50,5\nGA vs PSO,50,8", [("rank_sum", "suspect")]),
    ],
)
def test_ranks_and_p_values_as_papers_print_them(table, found):
    assert [fault[:2] for fault in faults(table)] == found


@pytest.mark.parametrize("runs", [3, 5, 10, 30])
def test_no_form_of_wilcoxon_s_tests_goes_below_the_smallest_p(runs):
    apart, ones = np.arange(1.0, runs + 1), np.ones(runs)
    rank_sum = [
        stats.mannwhitneyu(-apart, apart, alternative="less", method="exact").pvalue,
        stats.mannwhitneyu(-ones, ones, alternative="less", method="asymptotic", use_continuity=False).pvalue,
    ]
    signed = [
        stats.wilcoxon(apart, alternative="greater", method="exact").pvalue,
        stats.wilcoxon(ones, alternative="greater", method="asymptotic").pvalue,
    ]
    assert smallest_p("rank_sum_p", runs) == pytest.approx(min(rank_sum))
    assert smallest_p("signed_rank_p", runs) == pytest.approx(min(signed))


@pytest.mark.parametrize("name", ["leaderboard", "mfo_paper", "firefly_paper", "autotlbo_paper"])
def test_our_own_summaries_are_not_accused(name):
    audit = audited((ROOT / "results" / name / "summary.csv").read_bytes())
    assert sum(entry.checked for entry in audit.printed_values) > 150
    assert audit.faults == []


@pytest.mark.parametrize(("second", "faults"), [("96.655482469", 0), ("96.655582467", 1)])
def test_means_within_numerical_noise_may_share_a_rank(second, faults):
    table = f"dataset,algorithm,mean,rank\nd,A,96.655482467,1.5\nd,B,{second},1.5\nd,C,99.1,3\n"
    assert len(audited(table.encode()).faults) == faults
