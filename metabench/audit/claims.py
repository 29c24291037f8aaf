"""A paper's headline claims, set against our runs and against its own printed means."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from metabench.analysis.compare import Comparison, compare_runs
from metabench.records.columns import ALL
from metabench.analysis.ranking import ranks_by_dataset
from metabench.records.columns import CELL
from metabench.analysis.ties import TOLERANCE
from metabench.audit.evidence import Evidence
from metabench.audit.figure import PrintedFigure, first, grouped
from metabench.audit.paper import Audit, Claim
from metabench.core.phrases import listing

SUPPORTED, NOT_SUPPORTED, MIXED = "supported", "not_supported", "mixed"
PRINTED_TIE = 1e-12
"""Printed means that differ in any digit are not tied."""


class JudgedClaim(NamedTuple):
    claim: str
    finding: str
    """What our runs say. The printed means appear in the evidence only."""
    evidence: str
    in_short: str


def judge_claims(audit: Audit, evidence: Evidence) -> list[JudgedClaim]:
    """Only the claims that some comparable runs bear on."""
    found = []
    for claim in audit.paper.about.claims:
        chosen = [
            summary
            for summary in audit.summaries
            if claim.measure in (None, first(summary).quantity)
            and (not claim.tables or first(summary).table in claim.tables)
        ]
        if claim.test == "bests_reached":
            found += bests_reached(
                claim, [summary["best"] for summary in chosen if "best" in summary], evidence
            )
            continue
        means = [summary["mean"] for summary in chosen if "mean" in summary]
        ours, printed = evidence.runs_of(means), printed_runs(means)
        if means and means[0].kind.maximise:
            ours, printed = (runs.assign(value=-runs["value"]) for runs in (ours, printed))
        test = {"ranks_first": ranks_first, "best_mean": best_mean, "beats": beats}[claim.test]
        for outcome in test(claim, ours, printed):
            found.append(outcome._replace(evidence=f"{outcome.evidence} {evidence.marks(means)}".strip()))
    return found


def printed_runs(means: Iterable[PrintedFigure]) -> pd.DataFrame:
    """Printed means in the shape of runs, one to a cell, so that they can be ranked and tested."""
    return pd.DataFrame([(*mean.key, float(mean.printed)) for mean in means], columns=[*CELL, "value"])


def _tests(ours: pd.DataFrame, printed: pd.DataFrame, champion: str) -> tuple[Comparison, Comparison]:
    return (
        compare_runs(ours.assign(group=ALL), control=champion),
        compare_runs(printed.assign(group=ALL), control=champion, tolerance=PRINTED_TIE),
    )


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    """Datasets by algorithms, without the incomplete datasets."""
    return runs.pivot_table(index="dataset", columns="algorithm", values="value", sort=False).dropna()


def _finding(in_part: bool, in_full: bool) -> str:
    if not in_part:
        return NOT_SUPPORTED
    return SUPPORTED if in_full else MIXED


def _scope(ours: pd.DataFrame, printed: pd.DataFrame) -> str:
    """What part of the paper's grid our runs cover, if not all. A part is too little to support a claim."""
    parts = [
        f"{ours[column].nunique()} of the {printed[column].nunique()} {column}s"
        for column in ("dataset", "algorithm")
        if ours[column].nunique() < printed[column].nunique()
    ]
    return f" (only {listing(parts)})" if parts else ""


def ranks_first(claim: Claim, ours: pd.DataFrame, printed: pd.DataFrame) -> list[JudgedClaim]:
    """Supported if the champion alone has the lowest mean rank, mixed if it shares it."""
    champion, means = claim.algorithm, _means(ours)
    if champion not in means or means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]

    def standing(tests: Comparison) -> tuple[int, int, str]:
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

    (place, level, words), (printed_place, _, printed_words) = map(standing, _tests(ours, printed, champion))
    scope = _scope(ours, printed)
    finding = _finding(place == 1, level == 1 and not scope)
    short = (
        f"{'First' if place == 1 else 'Not first'} in our runs{scope}; "
        f"{'first' if printed_place == 1 else 'not first'} on the printed means."
    )
    return [
        JudgedClaim(claim.claim, finding, f"Our runs{scope}: {words}. Printed means: {printed_words}.", short)
    ]


def best_mean(claim: Claim, ours: pd.DataFrame, printed: pd.DataFrame) -> list[JudgedClaim]:
    """A count over the whole grid. A shared lowest mean counts for the champion."""
    if _means(ours).shape != _means(printed).shape:
        return []

    def lowest(runs: pd.DataFrame, tolerance: float) -> list[str]:
        means = _means(runs)
        ranks = ranks_by_dataset(means.to_numpy(), tolerance)
        return list(means.index[ranks[:, means.columns.get_loc(claim.algorithm)] == ranks.min(axis=1)])

    found, theirs = lowest(ours, TOLERANCE), lowest(printed, PRINTED_TIE)
    short = f"Best mean on {len(found)} in our runs, and on {len(theirs)} in the printed tables."
    evidence = f"{short} Ours: {listing(found, 99) or 'none'}. Printed: {listing(theirs, 99) or 'none'}."
    return [
        JudgedClaim(claim.claim, SUPPORTED if len(found) >= claim.count else NOT_SUPPORTED, evidence, short)
    ]


def beats(claim: Claim, ours: pd.DataFrame, printed: pd.DataFrame) -> list[JudgedClaim]:
    """Supported if the champion wins more datasets than it loses and the signed-rank test agrees.

    More wins without that agreement are mixed.
    """
    champion, rival = claim.algorithm, claim.rival
    ours, printed = (runs[runs["algorithm"].isin([champion, rival])] for runs in (ours, printed))
    means = _means(ours)
    if means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]
    found, theirs = _tests(ours, printed, champion)
    tally, their_tally = found.win_tie_loss.iloc[0], theirs.win_tie_loss.iloc[0]
    agreed = any(test.reject and test.r_plus > test.r_minus for test in found.signed_rank.itertuples())
    scope = _scope(ours, printed)
    finding = _finding(tally["wins"] > tally["losses"], agreed and not scope)

    def record(row: pd.Series, prefix: str = "") -> str:
        return "/".join(f"{row[prefix + name]:.0f}" for name in ("wins", "ties", "losses"))

    evidence = (
        f"Our runs{scope}: {champion} wins/ties/loses {record(tally)} datasets by the rank-sum test at 0.05, "
        f"and {record(tally, 'mean_')} by mean{_signed_rank(found, champion, rival)}. "
        f"Printed means: {record(their_tally, 'mean_')}{_signed_rank(theirs, champion, rival)}."
    )
    short = (
        f"Wins/ties/losses {record(tally)} by rank-sum{scope}; printed means {record(their_tally, 'mean_')}."
    )
    return [JudgedClaim(claim.claim, finding, evidence, short)]


def _signed_rank(tests: Comparison, champion: str, rival: str) -> str:
    for test in tests.signed_rank.itertuples():
        words = f"; signed-rank p = {test.p_value:.2g}"
        ahead = champion if test.r_plus > test.r_minus else rival
        return f"{words}, in favour of {ahead}" if test.reject else words
    return ""


def bests_reached(claim: Claim, bests: list[PrintedFigure], evidence: Evidence) -> list[JudgedClaim]:
    """For each dataset and objective, the lowest printed Best against the lowest of our runs."""
    problems = grouped(bests, lambda best: (best.dataset, best.objective))
    match, beat, missed, unidentified = 0, 0, [], 0
    for (dataset, objective), figures in problems.items():
        ran = [sample for sample in map(evidence.sample, figures) if not sample.unfit]
        if not ran:
            continue
        lowest, ours = min(figures, key=lambda best: best.value), min(one.values.min() for one in ran)
        if ours > lowest.span.high:
            missed.append(f"{dataset} under {objective} ({ours:.4f} against {lowest.printed})")
            continue
        beat += ours < lowest.span.low
        match += ours >= lowest.span.low
        unidentified += bool(ran[0].other_data)
    if not (tried := match + beat + len(missed)):
        return []
    scope = f" that we ran, of {len(problems)}" if tried < len(problems) else ""
    short = f"We match {match} and beat {beat} of {tried}{scope}"
    short += f" ({unidentified} on unidentified data)." if unidentified else "."
    finding = _finding(len(missed) < tried, not missed and not scope)
    return [JudgedClaim(claim.claim, finding, f"{short} Missed: {listing(missed, 99) or 'none'}.", short)]
