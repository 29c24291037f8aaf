"""Habits of real papers: summing rows, folded tables, headers of several words, and typesetting."""

import pytest
from printed_tables import faults, read

READ = {
    "a last row of averages": (
        "Dataset GA PSO\nIris 0.88 0.89\nWine 0.70 0.71\nAverage 0.79 0.80",
        4,
        "/Wine/PSO/mean=0.71",
    ),
    "ranks with their average": (
        "Table 7. Ranks\nDataset GA PSO\nIris 2 1\nWine 1 2\nGlass 2 1\nAverage 1.67 1.33",
        8,
        "//GA/mean_rank=1.67",
    ),
    "a tally is no spread": ("F\tPSO\tGA\nF1\t3.1\t2.1\nF2\t3.5\t2.0\n+/=/-\t2/0/0\t", 4, "/F2/PSO/mean=3.5"),
    "an exponent without its sign": ("F,Mean,Std\nF1,6.59E 28,0.1\nF2,1.5,0.2", 3, "/F2//mean=1.5"),
    "the same from a PDF": ("F Mean Std\nF1 6.59E 28 0.1\nF2 1.5 0.2", 3, "/F1//std=0.1"),
    "a caption on its own line": (
        "Table 2\nThe accuracy of each method\nDataset GA DE\nIris 0.9 0.8",
        2,
        "accuracy/Iris/GA/mean=0.9",
    ),
    "a row of times": (
        "Dataset Criteria GA\nIris Best 96.7\nTime 1.2\nWine Best 16300.1\nTime 2.2",
        4,
        "seconds/Wine/GA/mean=2.2",
    ),
    "clusters in passing": (
        "Table 2. Number of clusters and costs\nDataset,GA\nIris,96.66",
        1,
        "/Iris/GA/mean=96.66",
    ),
    "units in headers": (
        "Dataset GA (%) PSO (%)\nIris 13.42 10.06\nWine 31.14 28.79",
        4,
        "/Iris/PSO (%)/mean=10.06",
    ),
    "mean rank and rank": ("Algorithm Mean rank Rank\nGA 1.35 1\nPSO 1.65 2", 2, "//GA/mean_rank=1.35"),
    "long headers": (
        "Algorithm Avg no. of clusters found Mean separation\nGA 3.2±0.4 2.5±0.1\nDE 3.1±0.3 2.6±0.2",
        8,
        "k//DE/std=0.3",
    ),
    "a header partly on a second line": (
        "Method Function value Standard deviation CPU time (s)\nFbest Faverage Fworst\n"
        "PSO 96.89 97.23 97.89 0.34 30\nSA 97.45 99.95 102.01 2.01 32",
        10,
        "//SA/worst=102.01",
    ),
    "citations": (
        "Algorithm Best Mean\nGA 1.5 1.6\nPSO [23] 1.7 1.8\nDE 1.1 1.2",
        6,
        "//PSO [23]/best=1.7",
    ),
    "no p-value for the control": (
        "Algorithm Mean Std p-value\nGA 1.5 0.1 0.01\nDE 1.4 0.1 0.02\nOurs 1.1 0.3",
        8,
        "//Ours/std=0.3",
    ),
    "folded": ("Function,Mean,Function,Mean\nF1,1.5,F3,3.5\nF2,2.5,F4,4.5", 4, "/F1//mean=1.5"),
    "dimensions": (
        "Function,Dim,GA,DE\nF1,30,1.5,1.6\n,100,2.5,2.6\nF2,30,3.5,3.6\n,100,4.5,4.6",
        8,
        "/F1 (100)/DE/mean=2.6",
    ),
    "a dataset over several k": (
        "Dataset,k,Best\nIris,2,152.35\n,3,78.85\nWine,2,4543749.6",
        3,
        "/Iris//best=78.85",
    ),
    "best in brackets": ("Table 3 Mean (best)\nDataset,GA\nIris,102.5 (97.33)", 2, "/Iris/GA/best=97.33"),
    "counts of clusters": (
        "Table 2. Number of clusters found\nDataset,Actual k,GA\nIris,3,3.10\nWine,3,3.20",
        2,
        "k/Iris/GA/mean=3.10",
    ),
    "scores of one algorithm": (
        "Dataset,Accuracy,NMI\nIris,0.90,0.78\nWine,0.71,0.43",
        4,
        "nmi/Wine//mean=0.43",
    ),
    "T+ and T-": ("Comparison,T+,T-\nA vs B,83,382\nA vs C,0,465", 4, "//A vs B/r_minus=382"),
    "Holm with Hochberg": (
        "Table 2. Holm / Hochberg\nalgorithm,z,p\nGA,4.02,0.00006\nDE,1.90,0.057",
        4,
        "//GA/holm_z=4.02",
    ),
    "Holm for each group, with the winner": (
        "Table 2. Holm's test\nGroup,Rival,p,Holm p,Better\n"
        "unimodal,GA,0.01,0.02,control\n,DE,0.30,0.30,neither\n"
        "all,GA,0.02,0.04,control\n,DE,0.40,0.40,neither",
        8,
        "/unimodal (group)/GA/holm_adjusted=0.02",
    ),
    "footnote signs": ("Dataset,GA†,A*\nIris^§↓,96.7 ± 0.1,97.1 ± 0.2", 4, "/Iris/GA/mean=96.7"),
    "a sign that tells names apart": ("Dataset,GA,GA†\nIris,96.7 ± 0.1,97.1 ± 0.2", 4, "/Iris/GA†/mean=97.1"),
    "LaTeX": (
        r"\begin{tabu}{ll} Method & Iris \\ \Xhline{1pt} GA & $82.13_{\pm 10.2}$ \\ \end{tabu}",
        2,
        "/Iris/GA/std=10.2",
    ),
    "Markdown": ("|Dataset|*k*-means|\n|-|-|\n|Iris|*89.33* ± 0.1 \u25e6|", 2, "/Iris/k-means/mean=89.33"),
    "MathJax": (
        r"<tr><td>Dataset<td>Mean<td>Std<tr><td>Iris<td>96.7<td>\(1.2\times 10^{-13}\)",
        2,
        "/Iris//std=1.2e-13",
    ),
}


@pytest.mark.parametrize("habit", READ)
def test_every_printed_value_is_read_under_its_own_labels(habit):
    table, count, example = READ[habit]
    found = ["/".join((*one.key, one.statistic)) + f"={one.printed}" for one in read(table)[0]]
    assert example in found
    assert len(found) == count


MEANS = (
    "F,Metric,PSO,GWO,Ours\nF1,Mean,5.1,3.1,1.1\n,Std,2.1,2.1,0.1\nF2,Mean,5.5,3.0,1.0\n,Std,2.1,2.1,0.1\n"
)


@pytest.mark.parametrize(
    ("row", "rules"),
    [
        ("Friedman mean rank,,2.85,1.87,1.28", []),
        ("Overall rank,,3,2,1", []),
        ("Friedman mean rank,,2.85,1.87,1.68", ["rank_sum"]),
        ("Friedman mean rank,,2.50,2.50,1.00", []),  # as the stds rank
        ("Friedman mean rank,,3.00,1.00,2.00", ["ranks"]),
    ],
)
def test_ranks_over_runs_and_final_places_are_not_set_against_the_means(row, rules):
    assert [rule for rule, _, _ in faults(MEANS + row)] == rules


def test_accuracy_on_a_test_split_is_no_fault_but_a_lone_misfit_is_suspect():
    table = "Dataset,Algorithm,Best accuracy\nIris,GA,{}\nIris,DE,{}\nIris,PSO,91.11"
    assert faults(table.format("97.78", "95.56")) == []
    assert faults(table.format("96.00", "89.33")) == [("whole_points", "suspect", ["91.11"])]


PROSE = "The study that we report here has three parts in all.\n" * 3
LOOKALIKES = {
    "the P of S&P": "Market,Algorithm,Cost,Time\nIBEX,GA,3.5,1.2\nS&P 100,GA,4.5,1.5\nS&P 500,GA,5.5,1.7",
    "RI for a method": "function,med. base,med. RI\nsphere,1570,1640\nlevy,4410,4522\nackley,5270,5590",
    "a step size": "Table 2. Success by \u03c3^(0)\nF,GA,DE,Change\nF1,0.64,0.66,0.02\nF2,0.55,0.54,-0.01",
    "ranks down the columns": (
        "Table 1. Average rankings\n,moss,,fern,,reed,\n,MAE,MSE,MAE,MSE,MAE,MSE\n"
        "fox,1.2,1.2,1.5,1.5,1.4,1.4\nhare,2.2,2.2,2.0,2.0,1.9,1.9\nowl,2.6,2.6,2.5,2.5,2.7,2.7"
    ),
    "the runs of an exception": (
        f"{PROSE}There were only 3 runs on the largest.\n"
        "Table 6. Results\nProblem GA SA p\nF1 1.89 3.01 1e-16\nF2 2.85 3.49 1e-16"
    ),
    "a header that is taken for a row": (
        f"{PROSE}Table 10. Results of the regression\n\tcoef\tstd err\tZ\tprob\tlower\t0.975\n"
        "flow max\t-1.9\t1.0\t-1.8\t0.06\t-3.8\t0.09\nflow min\t8.5\t2.1\t1.9\t0.05\t-0.03\t8.3\n"
        "flow mean\t-5.1\t0.9\t-1.2\t0.21\t-2.9\t0.63"
    ),
}


@pytest.mark.parametrize("habit", LOOKALIKES)
def test_what_only_looks_like_a_statistic_or_a_measure_is_not_accused(habit):
    assert faults(LOOKALIKES[habit]) == []


def test_one_rand_index_out_of_range_is_still_a_fault():
    table = "Dataset,Algorithm,Mean RI\nmoss,GA,0.8\nmoss,DE,0.9\nmoss,PSO,870"
    assert faults(table) == [("range", "impossible", ["870"])]
