"""Test a paper's headline claims on our runs, and on its own printed means for comparison.

Each test takes tables of runs in which lower values are better, and returns a list of one judged claim. The
list is empty if our runs cannot decide the claim. The claim's algorithm is called the proposed one.
"""

from collections.abc import Iterable

import pandas as pd

from metabench.analysis.compare import Comparison, compare_runs
from metabench.analysis.ranking import ranks_by_dataset
from metabench.analysis.ties import TOLERANCE
from metabench.audit.evidence import Evidence
from metabench.audit.paper import Audit, Claim, JudgedClaim
from metabench.audit.printed_value import PrintedValue, first
from metabench.core.groups import grouped
from metabench.core.phrases import listing
from metabench.records.columns import ALL, CELL

SUPPORTED, NOT_SUPPORTED, MIXED = "supported", "not_supported", "mixed"
PRINTED_TIE = 1e-12
"""This tolerance is so small that printed means that differ in any digit are not tied."""


def judge_claims(audit: Audit, evidence: Evidence) -> list[JudgedClaim]:
    """Judge those of the paper's claims for which we have comparable runs."""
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
            found.append(outcome._replace(evidence=f"{outcome.evidence} {evidence.caveats(means)}".strip()))
    return found


def printed_runs(means: Iterable[PrintedValue]) -> pd.DataFrame:
    """Return printed means as a table of runs, one for each mean, so that they can be ranked and tested."""
    return pd.DataFrame([(*mean.key, float(mean.printed)) for mean in means], columns=[*CELL, "value"])


def _tests(ours: pd.DataFrame, printed: pd.DataFrame, proposed: str) -> tuple[Comparison, Comparison]:
    """Run the statistical tests on our runs and on the printed means, with `proposed` as the control."""
    return (
        compare_runs(ours.assign(group=ALL), control=proposed),
        compare_runs(printed.assign(group=ALL), control=proposed, tolerance=PRINTED_TIE),
    )


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the means with a row per dataset and a column per algorithm, without incomplete datasets."""
    return runs.pivot_table(index="dataset", columns="algorithm", values="value", sort=False).dropna()


def _finding(in_part: bool, in_full: bool) -> str:
    """Return the finding for a claim that holds in full, only in part, or not at all."""
    if not in_part:
        return NOT_SUPPORTED
    return SUPPORTED if in_full else MIXED


def _scope(ours: pd.DataFrame, printed: pd.DataFrame) -> str:
    """Return a phrase that says how much of the paper's experiment we ran, or '' if we ran all of it.

    Runs on only some of the datasets or algorithms are not enough to support a claim.
    """
    parts = [
        f"{ours[column].nunique()} of the {printed[column].nunique()} {column}s"
        for column in ("dataset", "algorithm")
        if ours[column].nunique() < printed[column].nunique()
    ]
    return f" (only {listing(parts)})" if parts else ""


def ranks_first(claim: Claim, ours: pd.DataFrame, printed: pd.DataFrame) -> list[JudgedClaim]:
    """Test the claim that an algorithm has the lowest mean rank.

    It is supported if that algorithm alone has the lowest, and mixed if another is tied with it.
    """
    proposed, means = claim.algorithm, _means(ours)
    if proposed not in means or means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]

    def standing(tests: Comparison) -> tuple[int, int, str]:
        """Return the proposed algorithm's place, how many have that place, and a description."""
        ranks = tests.ranks.set_index("algorithm")["mean_rank"].round(9).sort_values(kind="stable")
        place = 1 + len(ranks[ranks < ranks[proposed]])
        tied = len(ranks[ranks == ranks[proposed]])
        words = "mean ranks " + ", ".join(f"{name} {rank:.2f}" for name, rank in ranks.items())
        if len(tests.friedman):
            holm = tests.holm[tests.holm["reject"].astype(bool)]
            ahead = holm["better"] == proposed
            words += (
                f"; Friedman p = {tests.friedman['p_value'].iloc[0]:.2g}; "
                f"by the Holm post-hoc test {proposed} beats "
                f"{listing(holm['algorithm'][ahead]) or 'none'} and loses to "
                f"{listing(holm['algorithm'][~ahead]) or 'none'}"
            )
        return place, tied, words

    our_tests, printed_tests = _tests(ours, printed, proposed)
    place, tied, words = standing(our_tests)
    printed_place, _, printed_words = standing(printed_tests)
    scope = _scope(ours, printed)
    finding = _finding(place == 1, tied == 1 and not scope)
    short = (
        f"{'First' if place == 1 else 'Not first'} in our runs{scope}; "
        f"{'first' if printed_place == 1 else 'not first'} on the printed means."
    )
    return [
        JudgedClaim(claim.claim, finding, f"Our runs{scope}: {words}. Printed means: {printed_words}.", short)
    ]


def best_mean(claim: Claim, ours: pd.DataFrame, printed: pd.DataFrame) -> list[JudgedClaim]:
    """Test the claim that an algorithm has the best mean on at least `claim.count` datasets.

    This needs runs of every dataset and algorithm. A tie for the lowest mean counts in favour of the claim.
    """
    if _means(ours).shape != _means(printed).shape:
        return []

    def lowest(runs: pd.DataFrame, tolerance: float) -> list[str]:
        """Return the datasets on which the proposed algorithm has the lowest mean."""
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
    """Test the claim that one algorithm beats another.

    It is supported if the algorithm wins on more datasets than it loses and the Wilcoxon signed-rank test
    agrees. More wins without that agreement give a mixed finding.
    """
    proposed, competitor = claim.algorithm, claim.rival
    ours, printed = (runs[runs["algorithm"].isin([proposed, competitor])] for runs in (ours, printed))
    means = _means(ours)
    if means.shape[1] < 2 or means.empty:
        return []
    ours = ours[ours["dataset"].isin(means.index)]
    found, theirs = _tests(ours, printed, proposed)
    tally, their_tally = found.win_tie_loss.iloc[0], theirs.win_tie_loss.iloc[0]
    agreed = any(test.reject and test.r_plus > test.r_minus for test in found.signed_rank.itertuples())
    scope = _scope(ours, printed)
    finding = _finding(tally["wins"] > tally["losses"], agreed and not scope)

    def tally_text(row: pd.Series, prefix: str = "") -> str:
        """Write wins, ties and losses in the form `5/2/1`."""
        return "/".join(f"{row[prefix + name]:.0f}" for name in ("wins", "ties", "losses"))

    evidence = (
        f"Our runs{scope}: {proposed} wins/ties/loses {tally_text(tally)} datasets by the Wilcoxon rank-sum "
        f"test at 0.05, and {tally_text(tally, 'mean_')} by mean{_signed_rank(found, proposed, competitor)}. "
        f"Printed means: {tally_text(their_tally, 'mean_')}{_signed_rank(theirs, proposed, competitor)}."
    )
    short = (
        f"Wins/ties/losses {tally_text(tally)} by rank-sum{scope}; "
        f"printed means {tally_text(their_tally, 'mean_')}."
    )
    return [JudgedClaim(claim.claim, finding, evidence, short)]


def _signed_rank(tests: Comparison, proposed: str, competitor: str) -> str:
    """Return a clause with the result of the signed-rank test, or '' if there was no such test."""
    if tests.signed_rank.empty:
        return ""
    test = next(tests.signed_rank.itertuples())
    words = f"; signed-rank p = {test.p_value:.2g}"
    winner = proposed if test.r_plus > test.r_minus else competitor
    return f"{words}, in favour of {winner}" if test.reject else words


def bests_reached(claim: Claim, bests: list[PrintedValue], evidence: Evidence) -> list[JudgedClaim]:
    """Test whether our best run reaches the lowest printed Best, for each dataset and objective."""
    problems = grouped(bests, lambda best: (best.dataset, best.objective))
    match, beat, missed, unidentified = 0, 0, [], 0
    for (dataset, objective), entries in problems.items():
        ran = [sample for sample in map(evidence.sample, entries) if not sample.unfit]
        if not ran:
            continue
        lowest = min(entries, key=lambda best: best.value)
        ours = min(sample.values.min() for sample in ran)
        if ours > lowest.span.high:
            missed.append(f"{dataset} under {objective} ({ours:.4f} against {lowest.printed})")
            continue
        if ours < lowest.span.low:
            beat += 1
        else:
            match += 1
        if ran[0].other_data:
            unidentified += 1
    tried = match + beat + len(missed)
    if tried == 0:
        return []
    scope = f" that we ran, of {len(problems)}" if tried < len(problems) else ""
    short = f"We match {match} and beat {beat} of {tried}{scope}"
    short += f" ({unidentified} on unidentified data)." if unidentified else "."
    finding = _finding(len(missed) < tried, not missed and not scope)
    return [JudgedClaim(claim.claim, finding, f"{short} Missed: {listing(missed, 99) or 'none'}.", short)]
