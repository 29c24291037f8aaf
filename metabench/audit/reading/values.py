"""Every number of a grid, with the dataset, algorithm, measure and statistic that its labels give it."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from metabench.audit.kinds import KINDS
from metabench.audit.printed_value import HOLM, LEVELS, OMNIBUS, PrintedValue, grouped, listed
from metabench.audit.reading.axes import NAMES, Axes, find_layout
from metabench.audit.reading.captions import Caption
from metabench.audit.reading.entries import NOT_REJECTED, REJECTED, CellNumber, is_void, parts
from metabench.audit.reading.grids import Grid
from metabench.audit.reading.labels import UNCHECKED, parse
from metabench.audit.reading.meanings import OF_RUNS, Meaning, meanings
from metabench.core.errors import InputError
from metabench.tables.numerals import Mark

_BRACKETS = "A value in brackets after a mean is its std."


@dataclass
class Reading:
    printed_values: list[PrintedValue] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)


def read_grid(grid: Grid, caption: Caption, mark: Mark) -> Reading:
    """No values, unless some label or the caption shows that this is a table of results."""
    layout = find_layout(grid, dataset_in_caption=bool(caption.dataset))
    numbers = [parts(grid.body[i].cells[j]) for i in layout.rows for j in layout.columns]
    caption = _borne_out(caption, numbers, max(len(layout.rows), len(layout.columns)), mark)
    of_ranks = caption.statistic == "rank" and not caption.paired
    rows, columns = (meanings(layout, across=across, of_ranks=of_ranks) for across in (False, True))
    cells = [
        (i, j, row + column)
        for i, row in zip(layout.rows, rows, strict=True)
        for j, column in zip(layout.columns, columns, strict=True)
        if not is_void(grid.body[i].cells[j])
    ]
    labelled = any(
        OF_RUNS & set(one.statistics) and "rank" not in one.statistics for one in (*rows, *columns)
    )
    reading = Reading([], [*grid.left_out, *layout.ignored], [*layout.assumed, *filter(None, [grid.doubt])])
    if not _gives_results(layout, [*rows, *columns], caption):
        return Reading()

    found: list[tuple[int, PrintedValue]] = []
    for i, j, meaning in cells:
        cell = parts(grid.body[i].cells[j])
        line, texts = grid.body[i].number, [part.text(mark) or "" for part in cell]
        if meaning.unread or not texts or not all(texts):
            reading.ignored.append(meaning.unread or f"'{grid.body[i].cells[j][:40]}' in line {line}")
            continue
        if not (meaning.statistics or meaning.tests or texts[0] in (REJECTED, NOT_REJECTED) or cell[1:]):
            if labelled and not meaning.measures:
                reading.ignored.append(f"a value without a statistic in line {line}")
                continue
            if not caption.statistic:
                reading.assumed.append("A value whose statistic is not named is a mean.")
        base = replace(_named(meaning, layout, caption, line, cell[0].percent), assumed=grid.doubt)
        statistics = _statistics(meaning, caption, cell, texts[0])
        for place, part in enumerate(cell):
            statistic = statistics[place] if place < len(statistics) else UNCHECKED
            if statistic == UNCHECKED or (part.sign == "<" and statistic in (*LEVELS, "min", "max")):
                reading.ignored.append(_describe(layout, i, j, place))
                continue
            entry = replace(base, statistic=statistic, printed=texts[place], notes=[], extra={})
            if place and statistic == "std" and "std" not in meaning.statistics and not caption.spread:
                entry.assumed = _BRACKETS if part.joiner == "(" else entry.assumed
                reading.assumed.append(
                    _BRACKETS if part.joiner == "(" else f"A value after {part.joiner} is a std."
                )
            found.append((meaning.repeat, entry))
    for same in grouped(found, lambda pair: (pair[1].table, pair[1].summary_key)).values():
        reading.printed_values += _told_apart(same, reading)
    _settle_tests(reading)
    return reading


def _borne_out(caption: Caption, numbers: list[tuple[CellNumber, ...]], most: int, mark: Mark) -> Caption:
    """A caption may mention ranks or p-values in passing, and brackets may hold ranks unannounced."""
    texts = [cell[0].text(mark) or "" for cell in numbers if cell]
    values = [float(text.lstrip("<")) for text in texts if text not in ("", REJECTED, NOT_REJECTED)]
    low, high = {"p": (0, 1), "rank": (1, most)}.get(caption.statistic, (-float("inf"), float("inf")))
    if sum(low <= value <= high for value in values) < 0.75 * len(values):
        caption = caption._replace(statistic="")
    seconds = [cell[1] for cell in numbers if cell[1:]]
    if seconds and all(
        part.joiner == "(" and re.fullmatch(r"[1-9]\d?([.,]5)?", part.digits) for part in seconds
    ):
        caption = caption._replace(spread=caption.spread or "rank")
    return caption._replace(paired=bool(seconds))


def _gives_results(layout: Axes, sides: list[Meaning], caption: Caption) -> bool:
    roles = {axis.role for axis in layout.axes}
    if not any(axis.across and axis.role != "qualifier" for axis in layout.axes):
        return len(layout.rows) > 1 and (caption.paired or any(one.statistics for one in sides))
    if any(set(one.statistics) - {"total", UNCHECKED} or one.tests for one in sides):
        return True
    named = roles.issuperset(NAMES) and not layout.assumed
    measures = {measure for one in sides for measure in one.measures}
    measured = measures if "algorithm" in roles else measures & (KINDS.keys() - {"k"})
    return bool(roles & set(NAMES)) and bool(caption.paired or caption.statistic or named or measured)


def _named(meaning: Meaning, layout: Axes, caption: Caption, line: int, percent: bool) -> PrintedValue:
    """A value with all but its statistic and its digits. The corner may name the whole table's measure."""
    headings = [parse(axis.heading) for axis in layout.axes if axis.role == "terms" and not axis.across]
    corner = next((label for label in headings if label.measures and label.only_terms), parse(""))
    measures = meaning.measures or corner.measures
    roles = {axis.role for axis in layout.axes}
    percent = percent or meaning.percent or corner.percent or (caption.percent and not measures)
    return PrintedValue(
        table=meaning.names.get("table", caption.table),
        objective=", ".join(measures[:-1] or measures),
        dataset=meaning.names.get("dataset", "" if "dataset" in roles else caption.dataset),
        algorithm=meaning.names.get(
            "algorithm", "" if roles & {"algorithm", "qualifier"} else caption.algorithm
        ),
        statistic="",
        printed="",
        measure=measures[-1] if measures[1:] else "",
        runs=_setting(meaning, "runs", line),
        k=_setting(meaning, "k", line),
        scale=meaning.names.get("scale", ""),
        unit="%" if percent else "",
        line=line,
    )


def _setting(meaning: Meaning, name: str, line: int) -> int | None:
    text = meaning.names.get(name)
    if text is None:
        return None
    if not re.fullmatch(r"[1-9]\d{0,8}([.,]0+)?", text):
        raise InputError(f"line {line}: {name} must be a whole number from 1, not '{text}'.")
    return int(re.split("[.,]", text)[0])


def _statistics(meaning: Meaning, caption: Caption, cell: tuple[CellNumber, ...], text: str) -> list[str]:
    """Those of a cell's first numbers, in order."""
    named = list(meaning.statistics)
    if text in (REJECTED, NOT_REJECTED):
        statistic = _test_statistic(meaning, caption, text)
        return [statistic] if statistic.endswith("_reject") else []
    if len(named) >= len(cell) > 1 and named[0] in OF_RUNS:
        return [name if name in (*OF_RUNS, "rank") else UNCHECKED for name in named]
    if len(named) > 1 and named[0] in OF_RUNS and named[-1] != "rank" and not meaning.tests:
        alone = caption.paired and named[0] in ("mean", "median")  # under 'Mean ± SD', but without a spread
        return named[:1] if alone or named[1] == "best" else []
    if meaning.tests or not OF_RUNS.issuperset(named):
        return [_test_statistic(meaning, caption, text)]
    if not named and not cell[1:] and caption.statistic in ("p", "rank"):
        return [_test_statistic(replace(meaning, statistics=(caption.statistic,)), caption, text)]
    if not cell[1:]:
        return named or [caption.statistic or "mean"]
    if not named and caption.spread in LEVELS:
        return [caption.statistic, caption.spread]
    statistic = named[0] if named else "mean"
    return (
        [statistic, caption.spread or "std"]
        if statistic == "mean" or caption.spread == "rank"
        else [statistic]
    )


def _test_statistic(meaning: Meaning, caption: Caption, text: str) -> str:
    """Our name for a rank or a test's value, from the test that is named and the quantity."""
    words = set(meaning.statistics) - {"mean", "total"}
    test = UNCHECKED if UNCHECKED in meaning.tests else next(iter(meaning.tests), caption.test)
    word = "reject" if text in (REJECTED, NOT_REJECTED) else next(iter(words), "")
    names = meaning.names
    if len(words) > 1 or (test == UNCHECKED and (meaning.tests or word != "rank")):
        return UNCHECKED
    if word in ("r_plus", "r_minus"):
        return word
    if word == "rank" or (test == "friedman" and not word and "algorithm" in names):
        if "total" in meaning.statistics:
            return "rank_total"
        return "rank" if word and "mean" not in meaning.statistics else "mean_rank"
    if word == "chi2" or (
        test in ("friedman", "iman_davenport") and (meaning.tests or "algorithm" not in names)
    ):
        ending = {"": "", "statistic": "", "chi2": "", "p": "_p", "reject": "_reject"}.get(word)
        return UNCHECKED if ending is None else (test if test == "iman_davenport" else "friedman") + ending
    if test in ("rank_sum", "signed_rank"):
        if not word and float(text.lstrip("<")) > 1 and "dataset" not in names:
            return "rank_total"
        return f"{test}_p" if word in ("p", "") else UNCHECKED
    if test == "holm" or word in ("z", "threshold", "reject"):
        return "holm_" + {"statistic": "z", "": "adjusted"}.get(word, word)
    return "p" if word in ("p", "adjusted") else UNCHECKED


def _describe(layout: Axes, i: int, j: int, place: int) -> str:
    labels = [
        axis.labels[layout.columns.index(j) if axis.across else layout.rows.index(i)] for axis in layout.axes
    ]
    under = " ".join(label for label in labels if parse(label).has_terms)
    under = f"'{under}'" if under else "cells whose statistic is unclear"
    return f"the further number in {under}" if place else under


def _told_apart(same: list[tuple[int, PrintedValue]], reading: Reading) -> list[PrintedValue]:
    """Rows or columns with the very same labels are other sets of runs, and are numbered."""
    counts = Counter(entry.statistic for _, entry in same)
    if max(counts.values()) == 1 and len({repeat for repeat, _ in same}) == 1:
        return [entry for _, entry in same]
    places = Counter((repeat, entry.statistic) for repeat, entry in same)
    lines = {repeat: {entry.line for other, entry in same if other == repeat} for repeat, _ in same}
    a_line_each = all(len(own) == 1 for own in lines.values()) and len(set().union(*lines.values())) == len(
        lines
    )
    if max(places.values()) > 1 or (len(set(counts.values())) > 1 and not a_line_each):
        twice = listed(statistic for statistic, count in counts.items() if count > 1)
        reading.ignored.append(
            f"{same[0][1].names}, where it is unclear which {twice} goes with which values"
        )
        return []
    reading.assumed.append("Values with the same labels are separate sets of runs, and are numbered.")
    for repeat, entry in same:
        if repeat:
            entry.algorithm = f"{entry.algorithm} ({repeat + 1})".strip()
    return [entry for _, entry in same]


def _settle_tests(reading: Reading) -> None:
    """What only the whole table can tell: a lone 'Friedman' value is the statistic, and no mean rank."""
    ranks = [entry for entry in reading.printed_values if entry.statistic == "rank" and entry.dataset]
    if any(float(entry.printed.lstrip("<")) % 0.5 for entry in ranks):
        for entry in ranks:
            entry.statistic = "mean_rank"
    overall = [one for one in reading.printed_values if not one.dataset]
    totals = [one for one in overall if one.statistic == "rank_total"]
    are_places = all(float(one.printed.lstrip("<")) <= len(totals) for one in totals)  # 'Overall rank'
    for what, entries in (
        ("the final places", [one for one in overall if one.statistic == "rank"]),
        ("the final places", totals if are_places else []),
        ("the whole numbers under 'p'", [one for one in reading.printed_values if one.statistic == "p"]),
    ):
        if all(one.printed.isdigit() for one in entries) and any(one.printed not in "01" for one in entries):
            reading.ignored.append(what)
            reading.printed_values = [entry for entry in reading.printed_values if entry not in entries]
    groups = grouped(reading.printed_values, lambda entry: (entry.statistic, entry.quantity, entry.dataset))
    has_ranks = any(key[0] in ("mean_rank", "rank") and not key[2] for key in groups)
    has_holm = any(statistic in HOLM and statistic != "holm_reject" for statistic, _, _ in groups)
    for (statistic, _, dataset), entries in groups.items():
        if statistic == "rank" and not dataset:
            for entry in entries:
                entry.statistic = "mean_rank"
        elif statistic == "p" and has_holm:
            for entry in entries:
                entry.statistic = "holm_p"
        elif len(entries) == 1 and statistic == "mean_rank":
            entries[0].statistic = "friedman"
        elif len(entries) == 1 and statistic == "p" and has_ranks and not dataset:
            entries[0].statistic = "friedman_p"
        for entry in entries:
            if entry.statistic in OMNIBUS:
                entry.algorithm = ""
