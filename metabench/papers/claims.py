"""A paper's headline claims, set against our runs and against its own printed means."""

from typing import NamedTuple

import pandas as pd

from metabench.analysis.compare import ALL, Comparison, compare, listing
from metabench.analysis.ranking import ranks_by_dataset

SUPPORTED, NOT_SUPPORTED, MIXED = "supported", "not_supported", "mixed"


class Claim(NamedTuple):
    claim: str
    finding: str
    """What our runs say. The printed means appear in the evidence only."""
    evidence: str
    in_short: str


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    """Datasets by algorithms, without the incomplete datasets."""
    return runs.pivot_table(index="dataset", columns="algorithm", values="value", sort=False).dropna()


def _scope(ours: pd.DataFrame, printed: pd.DataFrame) -> str:
    """What part of the paper's grid our runs cover, if not all. A part is too little to support a claim."""
    parts = [
        f"{ours[column].nunique()} of the {printed[column].nunique()} {column}s"
        for column in ("dataset", "algorithm")
        if ours[column].nunique() < printed[column].nunique()
    ]
    return f" (only {listing(parts)})" if parts else ""


def ranks_first(claim: str, champion: str, ours: pd.DataFrame, printed: pd.DataFrame) -> list[Claim]:
    """Supported if the champion alone has the lowest mean rank, mixed if it shares it."""
    means = _means(ours)
    if champion not in means or means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]

    def standing(runs: pd.DataFrame) -> tuple[int, int, str]:
        tests = compare(runs.assign(group=ALL), control=champion)
        ranks = tests.ranks.set_index("algorithm")["mean_rank"].round(9).sort_values(kind="stable")
        place, level = int((ranks < ranks[champion]).sum()) + 1, int((ranks == ranks[champion]).sum())
        words = "mean ranks " + ", ".join(f"{name} {rank:.2f}" for name, rank in ranks.items())
        if len(tests.friedman):
            holm = tests.holm[tests.holm["reject"].astype(bool)]
            ahead = holm["better"] == champion
            words += (
                f"; Friedman p = {tests.friedman['p_value'].iloc[0]:.2g}; by Holm's test {champion} beats "
                f"{listing(holm['algorithm'][ahead]) or 'none'} and loses to "
                f"{listing(holm['algorithm'][~ahead]) or 'none'}"
            )
        return place, level, words

    (place, level, words), (printed_place, _, printed_words) = standing(ours), standing(printed)
    scope = _scope(ours, printed)
    finding = NOT_SUPPORTED if place > 1 else MIXED if level > 1 or scope else SUPPORTED
    short = (
        f"Place {place} of {means.shape[1]} in our runs{scope}; place {printed_place} on the printed means."
    )
    return [Claim(claim, finding, f"Our runs{scope}: {words}. Printed means: {printed_words}.", short)]


def best_mean_on(
    claim: str, champion: str, claimed: int, ours: pd.DataFrame, printed: pd.DataFrame
) -> list[Claim]:
    """A count over the whole grid. A shared lowest mean counts for the champion."""
    if _means(ours).shape != _means(printed).shape:
        return []

    def lowest(runs: pd.DataFrame) -> list[str]:
        means = _means(runs)
        ranks = ranks_by_dataset(means.to_numpy())
        return list(means.index[ranks[:, means.columns.get_loc(champion)] == ranks.min(axis=1)])

    found, theirs = lowest(ours), lowest(printed)
    short = f"Lowest mean on {len(found)} in our runs, and on {len(theirs)} in the printed tables."
    evidence = f"{short} Ours: {listing(found, 99) or 'none'}. Printed: {listing(theirs, 99) or 'none'}."
    return [Claim(claim, SUPPORTED if len(found) >= claimed else NOT_SUPPORTED, evidence, short)]


def beats(
    claim: str,
    champion: str,
    rival: str,
    ours: pd.DataFrame,
    printed: pd.DataFrame,
    *,
    maximise: bool = False,
    note: str = "",
) -> list[Claim]:
    """Supported if the champion wins more datasets than it loses and the signed-rank test agrees.

    More wins without that agreement are mixed.
    """
    ours, printed = (runs[runs["algorithm"].isin([champion, rival])] for runs in (ours, printed))
    means = _means(ours)
    if means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]
    found, theirs = (
        compare(runs.assign(group=ALL), maximise=maximise, control=champion) for runs in (ours, printed)
    )
    tally, their_tally = found.win_tie_loss.iloc[0], theirs.win_tie_loss.iloc[0]
    agreed = any(test.reject and test.r_plus > test.r_minus for test in found.signed_rank.itertuples())
    scope = _scope(ours, printed)
    finding = (
        NOT_SUPPORTED if tally["wins"] <= tally["losses"] else MIXED if scope or not agreed else SUPPORTED
    )

    def record(row: pd.Series, prefix: str = "") -> str:
        return "/".join(f"{row[prefix + name]:.0f}" for name in ("wins", "ties", "losses"))

    evidence = (
        f"Our runs{scope}: {champion} wins/ties/loses {record(tally)} datasets by the rank-sum test at 0.05, "
        f"and {record(tally, 'mean_')} by mean{_signed_rank(found, champion, rival)}. "
        f"Printed means: {record(their_tally, 'mean_')}{_signed_rank(theirs, champion, rival)}. {note}"
    )
    short = (
        f"Wins/ties/losses {record(tally)} by rank-sum{scope}; printed means {record(their_tally, 'mean_')}."
    )
    return [Claim(claim, finding, evidence.strip(), short)]


def _signed_rank(tests: Comparison, champion: str, rival: str) -> str:
    for test in tests.signed_rank.itertuples():
        ahead = f", in favour of {champion if test.r_plus > test.r_minus else rival}" * bool(test.reject)
        return f"; signed-rank p = {test.p_value:.2g}{ahead}"
    return ""
