"""Name the ranks and the test results in a printed table, which its labels seldom spell out in full."""

from metabench.core.groups import grouped
from metabench.importers.captions import Caption
from metabench.importers.observations import meaning
from metabench.importers.vocabulary import UNCHECKED
from metabench.records.observations import HOLM, NOT_REJECTED, OMNIBUS, REJECTED, Observation


def test_statistic(entry: Observation, terms: str, caption: Caption) -> str:
    """Return our name for a rank or a test's result, from the test and the quantity that its labels name."""
    found = meaning(terms)
    statistics = set(found.statistics or [caption.statistic] * (not found.tests)) - {""}
    quantities = statistics - {"mean", "total"}
    test = UNCHECKED if UNCHECKED in found.tests else next(iter(found.tests), caption.test)
    word = "reject" if entry.printed in (REJECTED, NOT_REJECTED) else next(iter(quantities), "")
    if len(quantities) > 1 or (test == UNCHECKED and (found.tests or word != "rank")):
        return UNCHECKED
    if word in ("r_plus", "r_minus"):
        return word
    if word == "rank" or (test == "friedman" and not word and entry.algorithm):
        if "total" in statistics:
            return "rank_total"
        return "rank" if word and "mean" not in statistics else "mean_rank"
    if word == "chi2" or (test in ("friedman", "iman_davenport") and (found.tests or not entry.algorithm)):
        ending = {"": "", "statistic": "", "chi2": "", "p": "_p", "reject": "_reject"}.get(word)
        return UNCHECKED if ending is None else (test if test == "iman_davenport" else "friedman") + ending
    return _pair_statistic(entry, test, word)


def _pair_statistic(entry: Observation, test: str, word: str) -> str:
    """Return our name for a result of a test between two algorithms."""
    if test in ("rank_sum", "signed_rank"):
        if not word and float(entry.printed.lstrip("<")) > 1 and not entry.dataset:
            return "rank_total"
        return f"{test}_p" if word in ("p", "") else UNCHECKED
    if test == "holm" or word in ("z", "threshold", "reject"):
        name = "holm_" + {"statistic": "z", "": "adjusted"}.get(word, word)
        return name if name in HOLM else UNCHECKED
    return "p" if word in ("p", "adjusted") else UNCHECKED


def name_mean_ranks(entries: list[Observation]) -> None:
    """Take a row `Mean` of no problem for mean ranks, if its values fit and a row of places follows."""
    means = [one for one in entries if one.statistic == "mean" and not one.dataset and not one.quantity]
    places = [one for one in entries if one.statistic == "rank" and not one.dataset]
    is_alone = all(one.statistic in ("mean", "rank") for one in entries if not one.dataset)
    if (
        is_alone
        and len(means) == len(places)
        and all(1 <= float(one.printed) <= 2 * len(means) for one in means)
    ):
        for entry in means:
            entry.statistic, entry.assumed = (
                "mean_rank",
                "A row of means above a row of places holds mean ranks.",
            )


def without_places(entries: list[Observation], ignored: list[str]) -> list[Observation]:
    """Return a table's values without the final places 1, 2, 3 that follow its mean ranks."""
    overall = [one for one in entries if not one.dataset]
    totals = [one for one in overall if one.statistic == "rank_total"]
    are_places = all(float(one.printed.lstrip("<")) <= len(totals) for one in totals)  # 'Overall rank'
    for what, some in (
        ("the final places", [one for one in overall if one.statistic == "rank"]),
        ("the final places", totals if are_places else []),
        ("the whole numbers under 'p'", [one for one in entries if one.statistic == "p"]),
    ):
        if all(one.printed.isdigit() for one in some) and any(one.printed not in "01" for one in some):
            ignored.append(what)
            entries = [entry for entry in entries if entry not in some]
    return entries


def settle_tests(entries: list[Observation]) -> None:
    """Rename what only the whole table can tell.

    A lone `Friedman` value is the statistic, and no mean rank.
    """
    ranks = [entry for entry in entries if entry.statistic == "rank" and entry.dataset]
    are_means = any(float(entry.printed.lstrip("<")) % 0.5 for entry in ranks)
    groups = grouped(entries, lambda entry: (entry.statistic, entry.quantity, entry.dataset))
    has_ranks = any(statistic in ("mean_rank", "rank") and not dataset for statistic, _, dataset in groups)
    has_holm = any(statistic in HOLM and statistic != "holm_reject" for statistic, _, _ in groups)
    for (statistic, _, dataset), some in groups.items():
        name = statistic
        if statistic == "rank" and (are_means or not dataset):
            name = "mean_rank"
        elif statistic == "p" and has_holm:
            name = "holm_p"
        elif len(some) == 1 and statistic == "mean_rank":
            name = "friedman"
        elif len(some) == 1 and statistic == "p" and has_ranks and not dataset:
            name = "friedman_p"
        for entry in some:
            entry.statistic, entry.algorithm = name, "" if name in OMNIBUS else entry.algorithm
