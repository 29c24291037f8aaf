"""One audit from start to end, the same for a built-in paper and for a reviewer's table."""

import copy
import math
from collections import Counter

import pandas as pd

from metabench.records.results import Results
from metabench.records.columns import MARKS
from metabench.audit import verdicts
from metabench.audit.against_runs import judge_rank_sums, judge_ranks, judge_summaries
from metabench.audit.claims import JudgedClaim, judge_claims
from metabench.audit.evidence import Evidence
from metabench.audit.figure import (
    AUDIT,
    CLAIMS,
    CONSISTENT,
    FAULTY,
    FINDINGS,
    IMPOSSIBLE,
    IN_CONFLICT,
    NOT_COMPARABLE,
    NOTES,
    REPRODUCED,
    Fault,
    Note,
    PrintedFigure,
    first,
    listed,
)
from metabench.audit.floors import check_floors
from metabench.audit.pair_rules import check_pairs
from metabench.audit.paper import Audit, Paper
from metabench.audit.rank_rules import check_ranks
from metabench.audit.score_rules import check_scores
from metabench.audit.significance_rules import check_tests
from metabench.audit.summaries import gather
from metabench.audit.summary_rules import check_ranges, check_summaries, name_likeliest
from metabench.core.phrases import counted

_TOPICS = ("Paper", "Result", "Read", "Ignored", "Assumed", "Checked", "Remark")


def audit_paper(paper: Paper, results: Results | None = None) -> Audit:
    audit = Audit(paper, copy.deepcopy(paper.figures), list(paper.notes))
    gather(audit)
    check_ranges(audit)
    check_summaries(audit)
    inconsistent = {
        figure for fault in audit.faults if fault.rule != "repeat_differs" for figure in fault.figures
    }
    check_scores(audit)
    check_floors(audit)
    rankings = check_ranks(audit)
    tests = check_tests(audit, rankings)
    check_pairs(audit)
    if results is not None:
        audit.evidence = evidence = Evidence(results, audit)
        judge_summaries(audit, evidence)
        judge_rank_sums(audit, evidence)
        for ranking in rankings:
            judge_ranks(evidence, ranking.printed, ranking, "")
        for tested in tests:
            judge_ranks(evidence, *tested)
        audit.claims = judge_claims(audit, evidence)
    if paper.checks:
        paper.checks(audit)
    name_likeliest(audit)
    _carry_to_repeats(audit)
    _sum_up(audit, inconsistent)
    return audit


def _carry_to_repeats(audit: Audit) -> None:
    """A repeated figure shares the faults of the first, and adds none."""
    for figure in audit.figures:
        if not (earlier := figure.repeats):
            continue
        figure.ours, figure.judgement = earlier.ours, earlier.judgement
        if figure.span.meets(earlier.span):
            figure.notes += [f"It repeats Table {earlier.table}.", *earlier.notes]
            for fault in audit.faults:
                if earlier in fault.figures:
                    fault.figures.append(figure)
        elif earlier.judgement:
            expected, maximise = earlier.judgement.expected, earlier.better == "higher"
            figure.judge(verdicts.place(figure.span, earlier.ours, expected, maximise=maximise))


def _sum_up(audit: Audit, inconsistent: set[PrintedFigure]) -> None:
    several = [summary for summary in audit.summaries if len(summary) > 1]
    sentences = []
    if several:
        count = sum(not inconsistent.isdisjoint(summary.values()) for summary in several)
        verb = "is" if count == 1 else "are"
        sentences.append(f"{count} of {counted(len(several), 'summary', 'summaries')} {verb} inconsistent.")
    if audit.faults:
        kinds = Counter(fault.verdict for fault in audit.faults)
        parts = listed(
            f"{kinds[verdict]} {verdict.replace('_', ' ')}" for verdict in FAULTY if kinds[verdict]
        )
        sentences.append(f"{counted(len(audit.faults), 'fault')} in all: {parts}.")
    elif not any(note.topic == "Result" for note in audit.notes):
        sentences.append("No fault was found, which does not prove the figures right.")
    audit.notes.insert(0, Note("Result", " ".join(sentences)))
    if audit.paper.about.citation:
        audit.note("Paper", audit.paper.about.citation)
    checks = [f"{name} ({count})" for name, count in audit.checks.items()]
    if judged := sum(figure.judgement is not None for figure in audit.figures):
        checks.append(f"agreement with the runs ({judged})")
    audit.note("Checked", f"{'; '.join(checks)}." if checks else "Nothing: no rule applies to these figures.")
    in_conflict = audit.faulty(IN_CONFLICT) - audit.faulty(IMPOSSIBLE)
    agree = sum(
        one.judgement.verdict == REPRODUCED for one in in_conflict if one.judgement and not one.repeats
    )
    if agree:
        audit.note("Remark", f"Our runs agree with {agree} of the figures in conflict.")
    if audit.evidence and (marks := audit.evidence.marks(map(first, audit.summaries))):
        audit.note("Remark", marks)
    audit.notes.sort(key=lambda note: _TOPICS.index(note.topic))


def frames(audit: Audit) -> dict[str, pd.DataFrame]:
    """The audit's tables, by the names of their files."""
    return {
        AUDIT: _verdicts(audit),
        FINDINGS: pd.DataFrame(map(_finding, audit.faults), columns=_FINDING),
        CLAIMS: pd.DataFrame(audit.claims, columns=JudgedClaim._fields),
        NOTES: pd.DataFrame(audit.notes, columns=Note._fields),
    }


_FINDING = ("table", "dataset", "algorithm", "rule", "reason", "verdict", "measure", "likeliest", "figures")


def _finding(fault: Fault) -> tuple[object, ...]:
    own = [figure for figure in fault.figures if not figure.repeats or fault.rule == "repeat_differs"]
    own.sort(key=lambda figure: (len(figure.table), figure.table))
    table, dataset, algorithm, measure = (
        listed(filter(None, (getattr(figure, name) for figure in own)), 4)
        for name in ("table", "dataset", "algorithm", "quantity")
    )
    likeliest = fault.likeliest.column or fault.likeliest.statistic if fault.likeliest else ""
    return (
        table,
        dataset,
        algorithm,
        fault.rule,
        fault.reason,
        fault.verdict,
        measure,
        likeliest,
        len(fault.figures),
    )


def _verdicts(audit: Audit) -> pd.DataFrame:
    """A fault comes first; `against_ours` is the verdict without it."""
    faults: dict[PrintedFigure, list[Fault]] = {}
    for fault in sorted(audit.faults, key=lambda fault: FAULTY.index(fault.verdict)):
        for figure in fault.figures:
            faults.setdefault(figure, []).append(fault)
    evidence = audit.evidence
    marked = {mark: evidence.marked(mark) for mark in MARKS} if evidence else {}
    rows = []
    for figure in audit.figures:
        own, found = faults.get(figure, []), figure.judgement
        if own:
            verdict, reasons = own[0].verdict, [fault.reason for fault in own]
        elif found:
            verdict, reasons = found.verdict, []
        elif figure.checked:
            verdict, reasons = CONSISTENT, ["It is consistent with all that it was checked against."]
        else:
            verdict, reasons = NOT_COMPARABLE, ["No check applies to it."]
        reasons += [found.reason if found else "", figure.assumed, *figure.notes]
        ran = evidence.dataset(figure.dataset) if evidence and not math.isnan(figure.ours) else None
        rows.append(
            {
                **{name: getattr(figure, name) for name in ("table", "objective", "dataset", "algorithm")},
                "statistic": figure.column or figure.statistic,
                "printed": figure.printed,
                "ours": figure.ours,
                "verdict": verdict,
                "reason": " ".join(filter(None, reasons)),
                "rule": " ".join(fault.rule for fault in own),
                "against_ours": found.verdict if found else NOT_COMPARABLE,
                "low": found.expected.low if found else math.nan,
                "high": found.expected.high if found else math.nan,
                "part": figure.part,
                "measure": figure.measure,
                "line": figure.line or "",
                **{mark: ran in datasets for mark, datasets in marked.items()},
                **figure.extra,
            }
        )
    return pd.DataFrame(rows)
