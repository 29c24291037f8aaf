"""Lining up rows of different lengths.

Text from a web page has lost the cells that a merged cell covered. Text from a PDF has lost every empty
cell, and the difference between a space in a name and one between columns. Both are lined up from the
right, where the values are.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile

from metabench.audit.names import built_in_datasets
from metabench.audit.reading.entries import is_whole, parts, split_values
from metabench.audit.reading.labels import is_name, parse, role
from metabench.audit.reading.sources import Line
from metabench.core.phrases import counted

_NAMES = ("dataset", "algorithm")
_MARKS = [("\t[+=~\u2248](?=\t|$)", ""), ("\t[+=~\u2248-](?=\t|$)", ""), ("\t[+]\t", " + ")]
"""A lone sign may mark a test's outcome, a dash may be a gap, and + may be what is left of ±."""
_FOLLOWS = re.compile(r"[(\[±/&]|(and|vs\.?|%)$")
_ADJECTIVE = re.compile("fuzzy|hybrid|improved|modified|standard|basic|original|classical", re.IGNORECASE)
_LEADS = re.compile(r"([±/&]|\b(and|vs\.?)|\([^)]*)$")


def cycles(labels: Sequence[object]) -> list[range]:
    """The blocks in which labels such as Best, Mean, Std come round. Each starts as the first does."""
    starts = [i for i, label in enumerate(labels) if label == labels[0]]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)]


def body(lines: list[Line], above: list[list[str]], spaced: bool) -> tuple[list[Line], int, list[str]]:
    """Rows of one width, how many columns at the left hold labels, and what had to be left out."""
    if spaced:
        return _spaced_body(lines, above)
    sizes = [(len(split_values(cells)[0]), len(cells)) for _, cells in lines if any(map(parts, cells))]
    labels, width = max((size[0] for size in sizes), default=0), max(len(cells) for _, cells in lines)
    width = max(width, len(above[-1]) if above else 0)
    rows = []
    for number, cells in lines:
        short = width - len(cells)
        lost_labels = any(map(parts, cells)) and len(split_values(cells)[0]) == labels - short
        rows.append(Line(number, [""] * short + cells if lost_labels else cells + [""] * short))
    return rows, labels, []


def _spaced_body(lines: list[Line], above: list[list[str]]) -> tuple[list[Line], int, list[str]]:
    header = _phrases(above[-1]) if above else []
    columns_named = len(list(dropwhile(role, header)))
    ways = [
        [
            (number, words, _without_marks(values, *way))
            for number, cells in lines
            for words, values in [split_values(cells)]
        ]
        for way in _MARKS
    ]
    split = max(ways, key=lambda way: sum(len(values) == columns_named for _, _, values in way))
    counts = Counter(len(values) for _, _, values in split if values)
    if not counts:
        return [], 0, []
    count = max(counts, key=lambda size: (counts[size], size))
    if len(header) >= count > 1 and role(header[-count]) in _NAMES:  # the names end in a number
        count -= 1
    numbered = all(words and is_whole(words[0]) for _, words, _ in split)
    kept, left_out = [], []
    for number, words, values in split:
        if len(values) == _before_tests(header[-count:]):  # the control has no test against itself
            values = values + [""] * (count - len(values))
        extra = max(len(values) - count, 0)
        if values and (len(values) < count or not all(map(is_whole, values[:extra]))):
            left_out.append(
                f"line {number}, which has {counted(len(values), 'value')} where most have {count}"
            )
        else:
            kept.append(
                (number, words[1 if numbered else 0 :] + values[:extra], values[extra:] or [""] * count)
            )
    roles = {role(phrase) for cells in above[-3:] for phrase in _phrases(cells)[:3]}
    beside_numbers = [words for _, words, values in kept if any(values)]
    columns = _label_columns([words for _, words, _ in kept], beside_numbers, roles.issuperset(_NAMES))
    rows = [
        Line(number, [column[i] for column in columns] + values) for i, (number, _, values) in enumerate(kept)
    ]
    return rows, len(columns), left_out


def _before_tests(header: list[str]) -> int | None:
    """How many columns precede a p-value after which there is no other statistic."""
    statistics = [parse(phrase).statistics for phrase in header]
    if ("p",) not in statistics[1:]:
        return None
    place = statistics.index(("p",))
    return place if all(statistics[:place]) and not any(statistics[place + 1 :]) else None


def _without_marks(values: list[str], pattern: str, becomes: str) -> list[str]:
    return re.sub(pattern, becomes, "\t".join(values)).split("\t") if values else []


def _label_columns(
    rows: list[list[str]], beside_numbers: list[list[str]], two_names: bool
) -> list[list[str]]:
    """Part the words before the values into an outer name, an inner name, a measure and a statistic."""

    def peel(words: list[str], field: str) -> str:
        for start in range(len(words)):
            label = parse(" ".join(words[start:]))
            opening = parse(" ".join(words[start : start + 1]))
            if not label.only_terms or (
                not opening.has_terms and parse(" ".join(words[start + 1 :])) == label
            ):
                continue
            if label.measures if field == "measures" else not label.measures:
                found, words[start:] = " ".join(words[start:]), []
                return found
        return ""

    rows, names = [list(words) for words in rows], [list(words) for words in beside_numbers]
    peeled = [peel(words, "statistics") for words in names]
    among_names = any(names) and not any(map(all, zip(names, peeled, strict=True)))  # a last row, 'Average'
    statistics = ["" if among_names else peel(words, "statistics") for words in rows]
    before = [list(words) for words in rows]
    measures = [peel(words, "measures") for words in rows]
    kinds = {parse(text).measures for text in measures if text}
    if len(kinds) < 2 and kinds != {("seconds",)}:  # one alone is likelier a name: CS is also cuckoo search
        rows, measures = before, [""] * len(rows)
    outer, inner = _two_names(rows, two_names and not all(len(words) < 2 for words in rows))
    return [column for column in (outer, inner, measures, statistics) if any(column)]


def _two_names(rows: list[list[str]], expected: bool) -> tuple[list[str], list[str]]:
    """The outer label is a dataset or a statistic that we know, or what precedes a recurring ending."""
    endings = Counter(tuple(words[start:]) for words in rows for start in range(len(words)))

    def known(words: list[str]) -> int:
        starts = {" ".join(words[:end]): end for end in range(len(words), 0, -1)}
        named = (end for text, end in starts.items() if built_in_datasets(text) or _is_statistic(text))
        return next(named, 0)

    if not expected and not any(endings[tuple(words[known(words) :])] > 1 for words in rows if known(words)):
        return [" ".join(words) for words in rows], [""] * len(rows)
    inner_names = {tuple(words[known(words) :]) for words in rows if known(words)}
    cuts = []
    for words in rows:
        starts = [start for start in range(len(words)) if tuple(words[start:]) in inner_names]
        starts = starts or [start for start in range(len(words)) if endings[tuple(words[start:])] > 1]
        cuts.append(known(words) or (starts[0] if starts else max(len(words) - 1, 0)))
    pairs = list(zip(rows, cuts, strict=True))
    return [" ".join(words[:cut]) for words, cut in pairs], [" ".join(words[cut:]) for words, cut in pairs]


def _is_statistic(text: str) -> bool:
    return bool(parse(text).statistics) and parse(text).only_terms and not parse(text).measures


def _phrases(words: list[str], *, with_measures: bool = False) -> list[str]:
    """The words of a header, joined where they are one label: 'Std. Dev.', 'Mean ± SD', 'GA [12]'."""
    found: list[str] = []
    i = 0
    while i < len(words):
        sizes = range(min(5, len(words) - i), 1, -1)
        size = next((size for size in sizes if _is_one(words[i : i + size], with_measures)), 1)
        phrase = " ".join(words[i : i + size])
        if found and (_FOLLOWS.match(phrase) or _LEADS.search(found[-1])):
            found[-1] += f" {phrase}"
        else:
            found.append(phrase)
        i += size
    return found


def _is_one(words: list[str], with_measures: bool) -> bool:
    text = " ".join(words)
    if _FOLLOWS.match(text):
        return False
    if role(text) or re.fullmatch(r"(proposed|our) (method|algorithm|approach)", text, re.IGNORECASE):
        return True
    if role(words[0]) in (*_NAMES, "terms"):
        return False
    label = parse(text)
    if not label.only_terms:
        return is_name(text)
    if with_measures:
        paired = label.statistics == ("mean", "std") and re.search("[±(]", text) is not None
        of_ranks = label.statistics in (("mean", "rank"), ("total", "rank"))
        return (len(label.statistics) <= 1 or paired or of_ranks) and len(label.measures) <= 1
    return len(label.statistics + label.measures + label.tests) == 1


def _at_capitals(words: list[str]) -> list[str]:
    """Labels of several words, such as 'Mean inter cluster distance' or 'Fuzzy C-means'."""
    found: list[str] = []
    for word in _phrases(words):
        continues = word.split()[0].islower() and not is_name(word) and parse(word).statistics != ("p",)
        if found and (continues or _ADJECTIVE.fullmatch(found[-1])):
            found[-1] += f" {word}"
        else:
            found.append(word)
    return found


def _one_header(lines: list[list[str]], labels: int, width: int) -> list[str]:
    """'Method Cost Std Time' over 'Best Mean Worst', which can only belong under the one that is no term."""
    upper, lower = map(_phrases, lines[-2:]) if lines[1:] else ([], [])
    vague = [j for j, label in enumerate(upper) if j >= labels and not parse(label).has_terms]
    if not vague or any(is_name(upper[j]) for j in vague) or not all(map(_is_statistic, lower)):
        return []
    row = upper[: vague[0]] + lower + upper[vague[-1] + 1 :]
    return row if len(row) == width > labels + len(lower) and vague[-1] - vague[0] < len(vague) else []


def head(lines: list[list[str]], labels: int, width: int, spaced: bool) -> tuple[list[list[str]], str]:
    """As many of the last lines as are headers, each of the full width, and what was assumed."""
    if spaced and (joined := _one_header(lines, labels, width)):
        return [[""] * width, joined], ""
    rows: list[list[str]] = []
    doubt = ""
    for cells in reversed(lines):
        if not spaced and not any(cells[1:]) and not role(cells[0]):
            break
        if not spaced and (len(cells) >= width or "" in cells[1:]):
            if len(set(cells)) == 1 and width > 1:
                break
            rows.insert(0, (cells + [""] * width)[:width])
            continue
        below = list(zip(*rows, strict=True))[labels:]
        blocks = cycles(below) if any(map(any, below)) else [range(j, j + 1) for j in range(width - labels)]
        words = " ".join(cells).split()
        ways = [_phrases(cells), _phrases(words), _phrases(words, with_measures=True)] if spaced else [cells]
        if spaced and not rows:  # further up, it would pass a caption for a header
            ways.append(_at_capitals(words))
        row = next(filter(None, (_spread(way, labels, blocks, bool(rows), spaced) for way in ways)), None)
        if row is None and not spaced and not rows:
            row = cells + [""] * (width - len(cells))
        if row is None:
            break
        if len({len(block) for block in blocks}) > 1 and len(set(row[labels:])) > 1:
            doubt = (
                "The headers have lost their widths, so each was taken to start where the labels under it do."
            )
        rows.insert(0, row)
    return rows, doubt


def _spread(
    cells: list[str], labels: int, blocks: list[range], upper: bool, spaced: bool
) -> list[str] | None:
    """A header with one label for each block of columns, or one for them all. None if it has neither."""
    width = blocks[-1].stop if blocks else 0
    corner = 0
    while corner < len(cells) and len(cells) - corner != len(blocks):
        cell = cells[corner]
        over_labels = corner < labels and not parse(cell).statistics and not is_name(cell)
        if cell and not role(cell) and not (over_labels and (parse(cell).measures or not upper)):
            break
        corner += 1
    names = cells[corner:]
    if any(role(name) in _NAMES and len(name) > 1 for name in names[:-1]):
        return None
    if len(names) == len(blocks):
        row = [name for name, block in zip(names, blocks, strict=True) for _ in block]
    elif not names or (upper and len(names) == 1):
        row = (names or [""]) * width
    else:
        return None
    headings = [cell for cell in cells[:corner] if not spaced or role(cell) not in ("other", "dimension")]
    return (headings + [""] * labels)[:labels] + row
