"""The conclusions of the tests, in short sentences. They give counts, and the tables have the names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from metabench.analysis.directions import measure_of
from metabench.core.phrases import counted, listing
from metabench.records.columns import ALL
from metabench.records.tolerances import REACHED, SOLVED
from metabench.report import caveats, marks, shift, sweeps
from metabench.report.cell_tables import has_infeasible_runs
from metabench.report.decision import algorithms_differ, decide, ranking
from metabench.report.gap_tables import reference_name
from metabench.report.table import number, p_value
from metabench.report.view import View

_MOST_NAMES = 2
_MOST_SENTENCES = 3
"""With more competitors than this, their tests are counted together."""
_SPELLED_OUT = {"ari": "the adjusted Rand index (ARI) against the true classes"}


class Claim(NamedTuple):
    """A conclusion, with the caveats that limit it."""

    text: str
    caveats: Sequence[str] = ()
    table: str = ""
    """The name of the table that shows it."""


def _names(view: View, names: Sequence[str], noun: str = "competitor") -> str:
    """Name one or two algorithms, and count more."""
    return listing(map(view.algorithm, names)) if len(names) <= _MOST_NAMES else counted(len(names), noun)


def _leaders(view: View, group: str) -> list[str]:
    ranks = ranking(view, group)
    return list(ranks.index[ranks == ranks.min()])


def _result(view: View) -> str:
    return "result" if has_infeasible_runs(view) else "mean"


def _first_place(view: View, group: str) -> str:
    """Say who ranks first in a group of problems, and where the control ranks if that is another."""
    ranks, leaders = ranking(view, group), _leaders(view, group)
    size, names = view.rows("ranks", group)["datasets"].iloc[0], _names(view, leaders, "algorithm")
    if size == 1:
        dataset = view.grid("mean").loc[view.members(group), ranks.index].dropna().index[0]
        verb = "has" if len(leaders) == 1 else "share"
        opening = f"{names} {verb} the best {_result(view)} on {view.dataset(dataset)}"
    else:
        where = f"{size} {view.noun}s{view.signs(view.datasets)}"
        if group != ALL:
            where = f"the {size} {view.group(group)} {view.noun}s"
        verb = "ranks first" if len(leaders) == 1 else "share first place"
        opening = f"{names} {verb} over {where} (mean rank {ranks.min():.2f})"
    if view.control in ranks and view.control not in leaders:
        place = 1 + int((ranks < ranks[view.control]).sum())
        verb = "shares" if (ranks == ranks[view.control]).sum() > 1 else "is in"
        opening += f", and {view.algorithm(view.control)} {verb} place {place} of {len(ranks)}"
    return f"{opening}."


def _no_difference(view: View, group: str) -> str:
    """Say that the Friedman and Iman-Davenport tests do not establish a difference."""
    omnibus = view.rows("friedman", group)
    friedman, iman = ("p < 0.001" if p < 0.001 else f"p = {p_value(p)}" for p in omnibus["p_value"])
    if omnibus["reject"].any():
        return (
            f"The Friedman ({friedman}) and Iman-Davenport ({iman}) tests disagree, "
            "so a difference is not established."
        )
    return f"The Friedman test does not show that the algorithms differ ({friedman})."


def _group(view: View, group: str) -> str:
    """Say who ranks first in a group of problems, and what the deciding test shows about the control."""
    opening = _first_place(view, group)
    if not algorithms_differ(view, group):
        return f"{opening} {_no_difference(view, group)}"
    decision = decide(view, group)
    parts = [
        f"{phrase} {_names(view, competitors)}"
        for phrase, competitors in (
            ("is significantly better than", decision.beaten),
            ("is significantly worse than", decision.ahead),
            ("does not differ significantly from", decision.undecided),
        )
        if competitors
    ]
    if not parts:
        return opening
    return f"{opening} By {decision.test}, {view.algorithm(view.control)} {listing(parts, last=', and ')}."


def headline(view: View) -> str:
    """Say which algorithm is best over all datasets, and how many others the control beats significantly."""
    if len(view.algorithms) == 1:
        others = " with its ablations" if view.ablations else ""
        return f"Only {view.algorithm(view.algorithms[0])} was run{others}, so nothing is ranked."
    return _group(view, ALL) if view.groups else "Nothing is ranked."


def _outcomes(tests: pd.DataFrame) -> list[tuple[str, int]]:
    """Count the control's significant wins and losses among some rank-sum tests.

    The wins come first unless there are only losses, so that a sentence never opens with what did not happen.
    """
    wins, losses = (int((tests["outcome"] == outcome).sum()) for outcome in ("win", "loss"))
    counts = [("better", wins), ("worse", losses)]
    return counts[::-1] if losses and not wins else counts


def _against(view: View, tests: pd.DataFrame, competitor: str) -> str:
    """Return a phrase such as `is significantly better than GWO on 9 of 12 datasets, and worse on 1`."""
    own = tests[tests["algorithm"] == competitor]
    (way, count), (other_way, other_count) = _outcomes(own)
    name, problems = view.algorithm(competitor), counted(len(own), view.noun)
    if not count:
        return f"does not differ significantly from {name} on {'any of ' * (len(own) > 1)}{problems}"
    rest = f"{other_way} on {other_count or 'none'}"
    return f"is significantly {way} than {name} on {count} of {problems}, and {rest}"


def _wins(view: View, opening: str, noun: str = "competitor") -> str:
    """Count the control's wins and losses by the rank-sum test of each problem. Empty if none was made."""
    tests, control = view.rows("wilcoxon"), view.algorithm(view.control)
    competitors = list(tests["algorithm"].unique())
    if len(competitors) <= _MOST_SENTENCES:
        phrases = [_against(view, tests, competitor) for competitor in competitors]
        return f"{opening}, {control} {'. It '.join(phrases)}." if phrases else ""
    (way, count), (other_way, other_count) = _outcomes(tests)
    comparisons = f"{len(tests)} comparisons with its {len(competitors)} {noun}s"
    if not count:
        return f"{opening}, {control} does not differ significantly in any of {comparisons}."
    text = f"{opening}, {control} is significantly {way} in {count} of {comparisons}, and {other_way} in "
    text += f"{other_count or 'none'}."
    wins = (tests["outcome"] == "win").groupby(tests["algorithm"], sort=False).sum()
    if wins.all():
        text += f" Against each {noun}, it is better on at least {counted(wins.min(), view.noun)}."
    elif wins.any():
        unbeaten = _names(view, list(wins.index[wins == 0]), noun)
        text += f" It is not significantly better than {unbeaten} on any {view.noun}."
    return text


def _on_each_problem(view: View) -> Iterator[Claim]:
    """Yield the counts of the best means, and of the rank-sum tests."""
    if not view.groups or len(view.algorithms) < 2 or len(view.datasets) < 2:
        return
    ranks = view.grid("rank").loc[view.distinct_datasets].dropna(subset=view.control)
    firsts = int((ranks[view.control] == ranks.min(axis="columns")).sum())
    control, problems = view.algorithm(view.control), counted(len(ranks), view.noun)
    if firsts:
        best = f"{control} has the best {_result(view)}, alone or tied, on {firsts} of {problems}."
    else:
        best = f"{control} does not have the best {_result(view)} on any of {problems}."
    text = f"{best} {_wins(view, 'By the Wilcoxon rank-sum test')}".strip()
    yield Claim(text, list(caveats.chance_findings(view)), "means")


def _quality(view: View) -> Iterator[Claim]:
    """Yield the counts of the rank-sum tests on ARI, or on an image's PSNR."""
    for score in view.quality_scores[:1] if len(view.algorithms) > 1 else []:
        title, scored = measure_of(score).title, view.by_score(score)
        opening = f"Measured by {_SPELLED_OUT.get(score, title)}"
        if text := _wins(scored, opening):
            yield Claim(text, list(caveats.chance_findings(scored)), "quality")


def _ablations(view: View) -> Iterator[Claim]:
    """Yield the counts of each algorithm's rank-sum tests against its ablations."""
    for study in view.ablations.values():
        if text := _wins(study, "In the ablation study", "ablation"):
            yield Claim(text, list(caveats.chance_findings(study)), "ablation")


def _gap(view: View) -> Iterator[Claim]:
    """Yield how far the control's means lie from the best known values, and how far those are proven."""
    label = view.control or view.algorithms[0]
    gaps = view.grid("gap")[label].dropna()
    if gaps.empty:
        return
    reference, reached = reference_name(view), int((gaps <= REACHED).sum())
    text = f"The mean of {view.algorithm(label)} is{' not' * (not reached)} within "
    text += f"{100 * REACHED:g}% of the {reference}"
    text += f" on {reached or 'any'} of {len(gaps):,} {view.noun}s." if len(gaps) > 1 else "."
    if reached < len(gaps) and np.isfinite(gaps.max()):
        text += f" Its largest gap is {number(100 * gaps.max(), 3)}%, on {view.dataset(str(gaps.idxmax()))}."
    if solved := marks.solved(view):
        text += (
            f" On {counted(len(solved), view.noun)}, a lower bound proves that the {reference} is within "
            f"{SOLVED:.1%} of the optimum."
        )
    yield Claim(text, table="gap")


def _new_best_values(view: View) -> Iterator[Claim]:
    """Yield a sentence on each best known value that a run has beaten."""
    beating = (
        view.all_cells[view.all_cells["beats_record"]].sort_values("best_gap").drop_duplicates("dataset")
    )
    for cell in beating.itertuples():
        if cell.dataset in view.tasks and view.tasks[cell.dataset].is_exact:
            continue  # `below_optimum` says what is wrong
        yield Claim(
            f"New best known value: {view.algorithm(cell.algorithm)} reached {cell.best:.12g} on "
            f"{view.dataset(cell.dataset)}, where the best known was {cell.best_known:.12g}."
        )


def _competition(view: View) -> Iterator[Claim]:
    """Yield who comes first in the ranking of the CEC 2022 competition."""
    if len(scores := view.cec_scores):
        scores = scores[scores["group"] == scores["group"].iloc[-1]]
        winners = list(scores["algorithm"][scores["score"] == scores["score"].max()])
        verb = "has" if len(winners) == 1 else "share"
        text = f"{_names(view, winners, 'algorithm')} {verb} the highest score by the rules of CEC 2022."
        yield Claim(text, list(caveats.competition_protocol(view)), "cec-score")


def claims(view: View) -> list[Claim]:
    """Return the conclusions, the most important first."""
    return [
        Claim(headline(view), caveats.of_the_ranking(view), "holm"),
        *_on_each_problem(view),
        *_competition(view),
        *_new_best_values(view),
        *_gap(view),
        *_quality(view),
        *_ablations(view),
        *map(Claim, sweeps.sentences(view)),
        *(Claim(text, table="shift") for text in shift.sentences(view)),
    ]


def details(view: View) -> list[str]:
    """Return the sentences on each group of problems, and advice on which test supports which claim."""
    groups = [group for group in view.groups if group != ALL and len(view.rows("signed_rank", group))]
    lines = [_group(view, group) for group in groups]
    if len(view.rows("signed_rank", ALL)) and len(view.rows("wilcoxon")):
        noun = view.noun
        lines.append(
            f"Quote {decide(view, ALL).test} for a claim about {noun}s in general, and the rank-sum test for "
            f"a claim about one {noun}. They can differ, because the first counts each {noun} once, however "
            f"many runs it has, and so needs many {noun}s."
        )
    return lines
