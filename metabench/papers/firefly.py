"""Behera et al., "Automatic Data Clustering by Hybrid Enhanced Firefly and Particle Swarm Optimization
Algorithms", Mathematics 10(19):3532, 2022."""

from collections import defaultdict

import numpy as np

from metabench.analysis import pairs
from metabench.analysis.compare import compare, listing
from metabench.audit import verdicts
from metabench.papers import claims
from metabench.papers.cells import Cell, Key, grouped, printed_cells, printed_runs
from metabench.papers.claims import Claim
from metabench.papers.evidence import Evidence

TITLE = "Firefly-PSO hybrids (Behera et al. 2022)"
CONTROL, HYBRIDS = "hfapso", ("hcfapso", "hvsfapso")
INDICES = {"cs_yarpiz": "CS", "db_yarpiz": "DB"}
UNIDENTIFIED = ("wine", "heart")
"""No preparation that we tried gives the paper's values on these."""

Summaries = dict[Key, dict[str, Cell]]


def audit(evidence: Evidence) -> tuple[list[Cell], list[Claim]]:
    evidence.unidentified |= dict.fromkeys(
        UNIDENTIFIED, "We could not tell how the paper prepared this data."
    )
    cells = printed_cells("firefly")
    summaries = grouped(cells, 3, 4, 5)
    for group in summaries.values():
        evidence.judge_summary(group)
        evidence.note_record(group["best"])
    for key, group in grouped(cells, 6).items():
        for name, cell in group.items():
            _repeat(cell, summaries[key][name])
    for group in grouped(cells, 7).values():
        _rank_sum(group["rank_sum_p"], summaries, evidence)

    found = []
    for objective, index in INDICES.items():
        means = {key: group["mean"] for key, group in summaries.items() if key[0] == objective}
        ours, printed = evidence.runs_of(means), printed_runs(means.values())
        tests = compare(printed)
        ranks = ", ".join(f"{row.algorithm} {row.mean_rank:.2f}" for row in tests.ranks.itertuples())
        note = f"The printed means rank {ranks} (Friedman p = {tests.friedman['p_value'].iloc[0]:.2g})."
        note += evidence.marks(ours)
        for hybrid in HYBRIDS:
            claim = f"{hybrid.upper()} beats HFAPSO on {index}"
            found += claims.beats(claim, hybrid, CONTROL, ours, printed, note=note)
    return cells, found + _bests(summaries, evidence)


def _repeat(cell: Cell, first: Cell) -> None:
    """Table 6 prints the means and deviations of Tables 3-5 again."""
    cell.ours, cell.judgement = first.ours, first.judgement
    if cell.span.meets(first.span):
        cell.notes += [f"It repeats Table {first.table}.", *first.notes]
        if first.conflicts:
            cell.conflicts["repeats_impossible"] = " ".join(first.conflicts.values())
        return
    cell.conflicts["repeat_differs"] = f"Table {first.table} prints {first.printed} for the same runs."
    first.notes.append(f"Table {cell.table} prints {cell.printed} for it.")
    if first.judgement:
        cell.judge(verdicts.place(cell.span, first.ours, first.judgement.expected))


def _rank_sum(cell: Cell, summaries: Summaries, evidence: Evidence) -> None:
    keys = (cell.objective, cell.dataset, CONTROL), cell.key
    control, rival = (evidence.values(key) for key in keys)
    obstacle = evidence.obstacle(keys[0]) or evidence.obstacle(keys[1])
    if min(control.size, rival.size) > 1:
        test = pairs.rank_sum(control, rival)
        cell.ours = test.p_value
        if not obstacle:
            cell.judge(verdicts.judge_rank_sum(cell.span, cell.ours, control, rival, evidence.paper_runs))
        if test.p_value <= 0.05:
            cell.notes.append(f"In our runs {CONTROL if test.a12 > 0.5 else cell.algorithm} is the better.")
    if obstacle:
        cell.notes.append(obstacle)
    ends = {summaries[key][name].printed for key in keys for name in ("best", "worst")}
    if len(ends) == 1 and cell.span.high < 0.05:
        cell.notes.append(
            f"Both samples are printed as the constant {ends.pop()}, so this p can only rest on differences "
            "beyond the printed digits."
        )


def _bests(summaries: Summaries, evidence: Evidence) -> list[Claim]:
    """For each dataset and index, the lowest Best of Tables 3-5 against our lowest."""
    bests = defaultdict(list)
    for (objective, dataset, _), group in summaries.items():
        bests[dataset, INDICES[objective]].append(group["best"])
    outcomes: dict[str, list[str]] = {"match": [], "beat": [], "miss": []}
    unidentified = 0
    for (dataset, index), cells in bests.items():
        ran = [cell.ours for cell in cells if evidence.follows_protocol(cell.key)]
        if not ran:
            continue
        lowest, ours = min(cells, key=lambda cell: float(cell.printed)), np.min(ran)
        outcome = "beat" if ours < lowest.span.low else "match" if ours <= lowest.span.high else "miss"
        outcomes[outcome].append(f"{dataset} {index} ({ours:.4f} against {lowest.printed})")
        unidentified += dataset in UNIDENTIFIED and outcome != "miss"
    match, beat, miss = map(len, outcomes.values())
    if not (tried := match + beat + miss):
        return []
    scope = f" that we ran, of {len(bests)}" * (tried < len(bests))
    short = f"We match {match} and beat {beat} of {tried}{scope}"
    short += f" ({unidentified} on unidentified data)." if unidentified else "."
    evidence_text = f"{short} Missed: {listing(outcomes['miss'], len(bests)) or 'none'}."
    finding = claims.NOT_SUPPORTED if miss == tried else claims.MIXED if miss or scope else claims.SUPPORTED
    return [Claim("The printed Best values can be reached", finding, evidence_text, short)]
