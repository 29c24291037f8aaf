"""Run a whole audit and tabulate its results, in the same way for a built-in paper and a user's table."""

import copy
import math
from collections import Counter

import pandas as pd

from metabench.audit import verdicts
from metabench.audit.against_runs import judge_rank_sums, judge_ranks, judge_summaries
from metabench.audit.bound_rules import check_bounds
from metabench.audit.claims import judge_claims
from metabench.audit.evidence import AuditContext, Evidence
from metabench.audit.function_rules import check_optima
from metabench.audit.mark_rules import check_marks
from metabench.audit.pair_rules import check_pairs
from metabench.audit.paper import Audit, JudgedClaim, Paper
from metabench.audit.printed_value import (
    CONSISTENT,
    FAULTY,
    IMPOSSIBLE,
    IN_CONFLICT,
    NOT_COMPARABLE,
    REPRODUCED,
    Fault,
    PrintedValue,
    first,
    in_words,
)
from metabench.audit.rank_rules import check_ranks
from metabench.audit.score_rules import check_scores
from metabench.audit.significance_rules import check_tests
from metabench.audit.summaries import gather
from metabench.audit.summary_rules import check_ranges, check_summaries, name_likeliest
from metabench.core.groups import grouped
from metabench.core.phrases import counted, listed
from metabench.records.columns import MARKS
from metabench.records.file_names import AUDIT, CLAIMS, FINDINGS, NOTES
from metabench.records.observations import READ, Note
from metabench.records.results import Results

_TOPICS = ("Paper", "Result", "Table", "Read", "Ignored", "Assumed", "Checked", "Remark")


def audit_paper(paper: Paper, results: Results | None = None) -> Audit:
    """Check a paper's printed values against every rule, and against `results` if they are given.

    The paper is not modified: the audit works on a copy of its values.
    """
    audit = Audit(paper, copy.deepcopy(paper.printed_values), list(paper.notes))
    gather(audit)
    check_ranges(audit)
    check_summaries(audit)
    check_optima(audit)
    inconsistent: set[PrintedValue] = set()
    for fault in audit.faults:
        if fault.rule != "repeat_differs":
            inconsistent.update(fault.printed_values)
    check_scores(audit)
    check_bounds(audit)
    rankings = check_ranks(audit)
    tests = check_tests(audit, rankings)
    check_pairs(audit)
    check_marks(audit)
    if results is not None:
        context = AuditContext(paper.protocol, paper.about.unidentified, audit.fits)
        audit.evidence = evidence = Evidence(results, context)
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
    """Give each repeated value the faults and judgement of its first occurrence, without adding faults.

    A repeat that differs from the first is judged separately, against the same interval.
    """
    for entry in audit.printed_values:
        if not (earlier := entry.repeats):
            continue
        entry.ours, entry.judgement = earlier.ours, earlier.judgement
        entry.not_compared = earlier.not_compared
        if entry.span.meets(earlier.span):
            entry.notes += [f"It repeats Table {earlier.table}.", *earlier.notes]
            for fault in audit.faults:
                if earlier in fault.printed_values:
                    fault.printed_values.append(entry)
        elif earlier.judgement:
            expected, maximise = earlier.judgement.expected, earlier.better == "higher"
            entry.judge(verdicts.judge_value(entry.span, earlier.ours, expected, maximise=maximise))


def _count_faults(audit: Audit) -> str:
    """Return a sentence that counts the faults by their verdict."""
    kinds = Counter(fault.verdict for fault in audit.faults)
    found = f"The audit found {counted(len(audit.faults), 'fault')}"
    if len(kinds) == 1:
        return f"{found} with the verdict '{in_words(audit.faults[0].verdict)}'."
    parts = listed(f"{kinds[verdict]} {in_words(verdict)}" for verdict in FAULTY if kinds[verdict])
    return f"{found} ({parts})."


def _result(audit: Audit, inconsistent: set[PrintedValue]) -> str:
    """Return the audit's headline, which counts the inconsistent summaries and the faults."""
    several = [summary for summary in audit.summaries if len(summary) > 1]
    sentences = []
    if several:
        count = len([summary for summary in several if not inconsistent.isdisjoint(summary.values())])
        verb = "is" if count == 1 else "are"
        if count or not audit.faults:  # or it would read as an all-clear
            total = counted(len(several), "summary", "summaries")
            sentences.append(f"{count} of {total} {verb} inconsistent.")
    if audit.faults:
        sentences.append(_count_faults(audit))
    elif not any(note.topic == "Result" for note in audit.notes):
        checked = sum(entry.checked for entry in audit.printed_values)
        some = f"{checked:,} of " if checked < len(audit.printed_values) else ""
        sentences.append(
            f"No fault was found in the {some}{counted(len(audit.printed_values), 'value')} "
            "that could be checked, which does not prove that they are correct."
            if checked
            else "No value could be checked."
        )
    if outcomes := Counter(outcome for outcome, _ in _table_outcomes(audit)):
        counts = listed(
            f"1 is {outcome}" if count == 1 else f"{count} are {outcome.replace('a table', 'tables')}"
            for outcome, count in outcomes.items()
        )
        sentences.append(f"Of {counted(outcomes.total(), 'table')}, {counts}.")
    return " ".join(sentences)


def _table_outcomes(audit: Audit) -> list[tuple[str, str]]:
    """Return what became of each of a whole paper's tables, in a few words and in a sentence."""
    found = []
    tables = grouped(audit.printed_values, lambda one: one.table.partition(" (")[0])
    for status in audit.paper.tables:
        outcome, reasons = status.outcome, [status.reason.rstrip(".")]
        if outcome == READ:
            entries = tables.get(status.table, [])
            checked = sum(entry.checked for entry in entries)
            outcome = "checked" if checked else "read but not checked"
            reasons.insert(0, f"a rule applies to {checked:,} of its {counted(len(entries), 'value')}")
        page = f" (page {status.page})" if status.page else ""
        found.append((outcome, f"{status.table}{page} is {outcome}: {'; '.join(filter(None, reasons))}."))
    return found


def _sum_up(audit: Audit, inconsistent: set[PrintedValue]) -> None:
    """Add the closing notes on the result, the paper and the checks made, and sort all notes by topic."""
    audit.notes.insert(0, Note("Result", _result(audit, inconsistent)))
    audit.notes += [Note("Table", sentence) for _, sentence in _table_outcomes(audit)]
    if audit.paper.about.citation:
        audit.note("Paper", audit.paper.about.citation)
    checks = [f"{name} ({count})" for name, count in audit.checks.items()]
    if judged := [entry for entry in audit.printed_values if entry.judgement]:
        checks.append(f"agreement with the runs ({len(judged)})")
    audit.note("Checked", f"{'; '.join(checks)}." if checks else "Nothing: no rule applies to these values.")
    in_conflict = audit.faulty(IN_CONFLICT) - audit.faulty(IMPOSSIBLE)
    agreeing = [entry for entry in in_conflict if entry.verdict_from_runs == REPRODUCED and not entry.repeats]
    if agreeing:
        audit.note("Remark", f"Our runs agree with {len(agreeing)} of the printed values in conflict.")
    if audit.evidence and (caveats := audit.evidence.caveats(map(first, audit.summaries))):
        audit.note("Remark", caveats)
    audit.notes.sort(key=lambda note: _TOPICS.index(note.topic))


def frames(audit: Audit) -> dict[str, pd.DataFrame]:
    """Return the audit's tables, by the names of their files."""
    return {
        AUDIT: _verdicts(audit),
        FINDINGS: pd.DataFrame(map(_finding, audit.faults), columns=_FINDING),
        CLAIMS: pd.DataFrame(audit.claims, columns=JudgedClaim._fields),
        NOTES: pd.DataFrame(audit.notes, columns=Note._fields),
    }


_FINDING = ("table", "dataset", "algorithm", "rule", "reason", "verdict", "measure", "likeliest", "figures")


def _finding(fault: Fault) -> tuple[object, ...]:
    """Return the row of findings.csv for one fault."""
    own = [entry for entry in fault.printed_values if not entry.repeats or fault.rule == "repeat_differs"]
    own.sort(key=lambda entry: (len(entry.table), entry.table))
    table, dataset, algorithm, measure = (
        listed(filter(None, (getattr(entry, name) for entry in own)), 4)
        for name in ("table", "dataset", "algorithm", "quantity")
    )
    likeliest = (fault.likeliest.column or fault.likeliest.statistic) if fault.likeliest else ""
    return (
        table,
        dataset,
        algorithm,
        fault.rule,
        fault.reason,
        fault.verdict,
        measure,
        likeliest,
        len(fault.printed_values),
    )


def _verdicts(audit: Audit) -> pd.DataFrame:
    """Return the table of audit.csv, with a row for each printed value.

    A fault takes precedence in `verdict`. The column `against_ours` gives the verdict of our runs alone.
    """
    faults: dict[PrintedValue, list[Fault]] = {}
    for fault in sorted(audit.faults, key=lambda fault: FAULTY.index(fault.verdict)):
        for entry in fault.printed_values:
            faults.setdefault(entry, []).append(fault)
    evidence = audit.evidence
    marked = {mark: evidence.marked(mark) for mark in MARKS} if evidence else {}
    rows = []
    for entry in audit.printed_values:
        own, found = faults.get(entry, []), entry.judgement
        if own:
            verdict, reasons = own[0].verdict, [fault.reason for fault in own]
        elif found:
            verdict, reasons = found.verdict, []
        elif entry.checked:
            verdict, reasons = CONSISTENT, ["It is consistent with everything that it was checked against."]
        else:
            verdict, reasons = NOT_COMPARABLE, ["No check applies to it."]
        reasons += [found.reason if found else "", entry.assumed, *entry.notes]
        ran = evidence.dataset(entry.dataset) if evidence and not math.isnan(entry.ours) else None
        rows.append(
            {
                **{name: getattr(entry, name) for name in ("table", "objective", "dataset", "algorithm")},
                "statistic": entry.column or entry.statistic,
                "printed": entry.printed,
                "ours": entry.ours,
                "verdict": verdict,
                "reason": " ".join(filter(None, reasons)),
                "rule": " ".join(fault.rule for fault in own),
                "against_ours": found.verdict if found else NOT_COMPARABLE,
                "not_compared": entry.not_compared,
                "low": found.expected.low if found else math.nan,
                "high": found.expected.high if found else math.nan,
                "part": entry.part,
                "measure": entry.measure,
                "line": entry.line or "",
                **{mark: ran in datasets for mark, datasets in marked.items()},
                **entry.extra,
            }
        )
    return pd.DataFrame(rows, columns=None if rows else ["table", "objective", "verdict", "part"])
