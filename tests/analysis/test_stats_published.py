"""The tests against published figures."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from metabench.analysis import adjust, ranking
from metabench.api.compare import compare
from metabench.importers.loading import load

FILES = ["demsar2006_ranks", "demsar2006_auc", "garcia_herrera2008", "garcia2010", "derrac2011"]


@pytest.fixture
def published(shared):
    def read(name, **options):
        table = json.loads((shared / "references/published_statistics.json").read_bytes())["tables"][
            f"{name}.csv"
        ]
        runs = load(shared / "references" / f"{name}.csv").runs
        maximise = table["direction"].startswith("higher")
        return table, compare(runs, maximise=maximise, control=table["computed"]["control"], **options)

    return read


def omnibus(found):
    """The examples use the plain Friedman formula."""
    figures = {}
    names = {
        "friedman": ("friedman_chi2", "friedman_p"),
        "iman_davenport": ("iman_davenport_f", "iman_davenport_p"),
        "aligned_ranks": ("aligned_statistic", "aligned_p"),
        "quade": ("quade_f", "quade_p"),
    }
    mean_ranks, n = found.ranks["mean_rank"].to_numpy(), found.ranks["datasets"].iloc[0]
    figures.update(zip(names["friedman"], ranking.friedman(mean_ranks, n), strict=True))
    figures.update(zip(names["iman_davenport"], ranking.iman_davenport(mean_ranks, n), strict=True))
    for row in found.omnibus.itertuples():
        figures.update(zip(names[row.test], (row.statistic, row.p_value), strict=True))
    return figures


@pytest.mark.parametrize("name", FILES)
def test_every_figure_computed_in_exact_arithmetic(published, name):
    table, found = published(name)
    expected, ranks = table["computed"], found.ranks.set_index("algorithm")
    shown = {key: value for key, value in omnibus(found).items() if key in expected}
    assert len(shown) >= 4
    assert shown == approx({key: expected[key] for key in shown}, rel=1e-8)
    columns = {
        "mean_ranks": "mean_rank",
        "aligned_mean_ranks": "aligned_rank",
        "quade_mean_ranks": "quade_rank",
    }
    for key in columns.keys() & expected.keys():
        assert ranks[columns[key]].to_dict() == approx(expected[key], rel=1e-8)
    assert ranks["critical_difference"].iloc[0] == approx(expected["nemenyi_cd"]["0.05"], rel=1e-8)

    assert len(found.holm) == len(expected["versus_control"])
    for row in found.holm.itertuples():
        want = [expected["versus_control"][row.algorithm][key] for key in ("z", "p", "holm", "finner")]
        assert [row.z, row.p_value, row.p_adjusted, row.p_finner] == approx(want, rel=1e-7)
    pairs = {frozenset(key.split(" vs ")): value for key, value in expected["all_pairs"].items()}
    assert len(found.all_pairs) == len(pairs)
    for row in found.all_pairs.itertuples():
        pair = pairs[frozenset([row.algorithm, row.other])]
        want = [pair[key] for key in ("z", "p", "holm", "shaffer", "nemenyi_range")]
        assert [row.z, row.p_value, row.p_holm, row.p_shaffer, row.p_nemenyi] == approx(want, rel=1e-6)


@pytest.mark.parametrize("name", ["demsar2006_ranks", "garcia_herrera2008", "garcia2010"])
def test_printed_omnibus_tests(published, name):
    table, found = published(name)
    printed, ours = table["printed"], omnibus(found)
    digit = 0.005 if name.startswith("demsar") else 0.0005
    assert found.ranks.set_index("algorithm")["mean_rank"].to_dict() == approx(
        printed["mean_ranks"], abs=5e-4
    )
    for key in {"friedman_chi2", "iman_davenport_f", "quade_f"} & printed.keys():
        assert ours[key] == approx(printed[key], abs=digit)


def test_demsars_statistic_corrected_for_ties(published):
    assert published("demsar2006_ranks")[1].friedman["statistic"].iloc[0] == approx(10.228, abs=5e-4)


def test_derrac_from_its_printed_mean_ranks(published):
    printed = published("derrac2011")[0]["printed"]
    ranks = pd.Series(printed["mean_ranks"])
    assert ranking.friedman(ranks.to_numpy(), 25).statistic == approx(printed["friedman_chi2"], abs=1e-5)
    assert ranking.iman_davenport(ranks.to_numpy(), 25).statistic == approx(
        printed["iman_davenport_f"], abs=1e-6
    )
    rivals = pd.DataFrame(printed["versus_control"]).T
    _, p = ranking.z_test((ranks[rivals.index] - ranks[printed["control"]]).to_numpy(), 9, 25)
    assert adjust.holm(p) == approx(rivals["holm"].to_numpy(), abs=1e-6)
    assert adjust.finner(p) == approx(rivals["finner"].to_numpy(), abs=1e-6)


@pytest.mark.parametrize(("alpha", "difference"), [(0.05, 1.25), (0.10, 1.12)])
def test_alpha_sets_the_critical_difference(published, alpha, difference):
    found = published("demsar2006_ranks", alpha=alpha)[1]
    assert found.ranks["critical_difference"].iloc[0] == approx(difference, abs=0.005)
    assert found.holm["threshold"].tolist() == approx(alpha / np.array([3, 2, 1]))


def test_mfo_papers_uci_tables_follow_from_its_printed_means(shared):
    runs = load(shared / "papers/mfo-tables-3-4.csv").runs
    runs["group"] = np.where(runs["dataset"].isin(["iris", "wine", "glass", "yeast"]), "uci", "shape")
    found = compare(runs, measure="mean", maximise=False, control="mfo")
    ranks, friedman, holm = (t[t["group"] == "uci"] for t in (found.ranks, found.friedman, found.holm))
    assert ranks["mean_rank"].tolist() == [1, 3, 5, 2.75, 3.25, 6]
    assert friedman["statistic"].tolist() == approx([17.85714, 25], abs=1e-5)
    assert friedman["p_value"].iloc[0] == approx(0.003131, abs=1e-6)
    assert holm["algorithm"].tolist() == ["kmeans", "mvo", "gwo", "bha", "hho"]
    assert holm["z"].tolist() == approx([3.77964, 3.02371, 1.70084, 1.51186, 1.32287], abs=1e-5)
    # The paper looked p up from z, to about four figures.
    assert holm["p_value"].tolist() == approx([0.000157, 0.002497, 0.088981, 0.130585, 0.185902], rel=5e-4)
    assert holm["threshold"].tolist() == approx([0.01, 0.0125, 0.0167, 0.025, 0.05], abs=5e-5)
    assert holm["reject"].tolist() == [True, True, False, False, False]
