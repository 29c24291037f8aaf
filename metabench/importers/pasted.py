"""Line up rows that lost their columns when a table was copied.

Text from a web page lacks the cells that a merged cell covered. Text from a PDF lacks every empty cell, and
the difference between a space in a name and one between columns. Both are lined up from the right, where the
values are. `spaced` is true of the second kind.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, groupby, pairwise

from metabench.core.phrases import counted
from metabench.experiment.paper_names import built_in_datasets
from metabench.importers.vocabulary import is_name, parse, role
from metabench.tables.cells import clean, is_whole, is_word, parts
from metabench.tables.grid import Row

_NAMES = ("dataset", "algorithm")
_MARKS = [("\t[+=~\u2248](?=\t|$)", ""), ("\t[+=~\u2248-](?=\t|$)", ""), ("\t[+]\t", " + ")]
"""A lone sign may mark a test's outcome, a dash may be a gap, and + may be what is left of ±."""
_FOLLOWS = re.compile(r"[(\[±/&]|(and|vs\.?|%)$")
_ADJECTIVE = re.compile("fuzzy|hybrid|improved|modified|standard|basic|original|classical", re.IGNORECASE)
_LEADS = re.compile(r"([±/&]|\b(and|vs\.?)|\([^)]*)$")


_CITATION = re.compile(r"\[[\d,-]+\]|\((19|20)\d\d\)")
_PLAIN_NUMBERS = re.compile(r"(?:[\d. ]|-(?=\d)|(?<=\d)[eE][+-]?(?=\d))+")
_TWO_VALUES = re.compile(r"\.\d\S* [\d+-]\S*\d|^\S+ -?\d+\.\d+$")
_SPLIT_NUMBER = re.compile(
    r"(?<=  )(?:[-\u2212\u2013] ?)?"
    r"(?:\d*\.?\d*0(?: 0)+\d+|\d{1,3}(?: \d{3})*(?:\.\d+)?|[\d.]+)(?:[eE]\S+)?(?=  |$)"
)
"""A number that fills a column, with spaces after its minus, among its zeros or between its thousands."""
_GLUE = re.compile(
    r"(?<=[\d%*)]) ?± ?(?=[\d.])"  # 1.2 ± 0.1
    r"|(?<=[\d)]) ?[\u00d7x\u00b7] ?10 ?(?=[\d^+-])"  # 1.2 x 10-3
    r"|(?<=\d) ?[eE] ?[+-] ?(?=\d)"  # 1.2 E + 03
    r"|(?<=[<(]) (?=[\d.])|(?<=[\d%)*+]) (?=[%)*\u2020\u2021^]|\([\d.+=~\u2248-])"
)


def split_lines(lines: list[Row]) -> tuple[list[Row], bool]:
    """Split lines of text at their spaces. Returns the rows, and whether they must still be lined up."""
    lines = [(number, [_repaired(text)]) for number, (text,) in lines]
    if regrouped := _a_cell_a_line(lines):
        return regrouped, False
    if in_columns := _at_wide_gaps(lines):
        return in_columns, False
    rows = [(number, _words(text)) for number, (text,) in lines]
    even = list(dropwhile(lambda cells: len(cells) != len(rows[-1][1]), (cells for _, cells in rows)))
    has_header = bool(even) and (len(even) == len(rows) or not any(map(parts, even[0])))
    starts = [tuple(cells[:2]) for cells in even[1:100] if all(map(is_word, cells[:2]))]
    may_be_one_name = len(set(starts)) < len(starts) < 99 and all(a[0] != b[0] for a, b in pairwise(starts))
    return rows, not has_header or may_be_one_name or any(len(cells) != len(even[0]) for cells in even)


def _repaired(text: str) -> str:
    """Close the single spaces within numbers, in a line whose columns are further apart."""
    if text.count("  ") < 2:
        return text
    return _SPLIT_NUMBER.sub(lambda number: number[0].replace(" ", ""), text)


def _at_wide_gaps(lines: list[Row]) -> list[Row]:
    """Return the rows of text whose columns are two or more spaces apart, or none if they are not."""
    rows = [(number, re.split(r"\s{2,}", text)) for number, (text,) in lines]
    numeric = [
        cells for _, cells in rows[:500] if sum(bool(parts(cell)) for cell in " ".join(cells).split()) > 1
    ]
    whole = [cells for cells in numeric if cells[2:] and not any(_TWO_VALUES.search(cell) for cell in cells)]
    width = max(map(len, whole), default=0)
    has_header = any(len(cells) == width and not any(map(parts, cells)) for _, cells in rows[:500])
    is_even = 2 * sum(len(cells) == width for cells in whole) > len(numeric)
    return rows if has_header and is_even and len(whole) >= 0.8 * len(numeric) else []


def _words(text: str) -> list[str]:
    """Split a line into words and values. A header that kept its wide gaps may have spaces in its names."""
    if _PLAIN_NUMBERS.fullmatch(text):
        return text.split()
    glued = _GLUE.sub(lambda found: found[0].replace(" ", ""), clean(text))
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', glued)]
    apart = re.split(r"\s{2,}", text.strip())
    return apart if len(apart) > 2 and not any(map(parts, words)) else words


def _a_cell_a_line(lines: list[Row]) -> list[Row]:
    """Return the rows of a table that was copied with each cell on its own line, or none if it was not.

    The first row is taken to have as many labels as any other, and the words before them are the header.
    """
    cells = [(number, text) for number, (text,) in lines]
    if any(
        parts(text) == () and len(_words(text)) > 1 and row_of_numbers(_words(text)) for _, text in cells[:99]
    ):
        return []
    if any(part.joiner == "(" and "(" not in cell for _, cell in cells[:99] for part in parts(cell)):
        return []  # values a space apart are cells of one row
    runs = [list(run) for _, run in groupby(cells, lambda cell: is_word(cell[1]))]
    if len(runs) < 4 or not is_word(cells[0][1]):
        return []
    labels, top = max(map(len, runs[2:-1:2] or [runs[2]])), runs[0]
    start = next((i for i, (_, cell) in enumerate(top) if role(cell)), len(top) - 2 * labels - len(runs[1]))
    rows = [*([cell] for cell in top[: max(start, 0)]), top[max(start, 0) : -labels], top[-labels:] + runs[1]]
    rows += [words + numbers for words, numbers in zip(runs[2::2], runs[3::2], strict=False)]
    return [(row[0][0], [cell for _, cell in row]) for row in rows if row]


def split_values(cells: list[str]) -> tuple[list[str], list[str]]:
    """Return a row's cells up to its last word, and the values or missing values after that."""
    if cells[-2:-1] == ["Not"]:
        cells = [*cells[:-2], " ".join(cells[-2:])]
    end = max((j + 1 for j, cell in enumerate(cells) if is_word(cell)), default=0)
    if end and cells[end + 1 :] and _CITATION.fullmatch(cells[end]):
        end += 1
    return cells[:end], cells[end:]


def row_of_numbers(words: list[str]) -> list[str]:
    """Return the values that end a line, unless it is more like a sentence, a formula or a page number."""
    labels, values = split_values(words)
    if len(labels) > 10 or re.search(r"(?<!k)=", "".join(labels)):
        return []
    return [] if len(values) == 1 and (is_whole(values[0]) or len(labels) > 4) else values


def cycles(labels: Sequence[object]) -> list[range]:
    """Return the blocks in which labels such as Best, Mean, Std recur. Each starts as the first does."""
    starts = [i for i, label in enumerate(labels) if label == labels[0]]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)]


def aligned_body(lines: list[Row], above: list[list[str]], spaced: bool) -> tuple[list[Row], int, list[str]]:
    """Return rows of one width, the number of columns of labels, and phrases on the lines left out."""
    widths = {len(cells) for _, cells in lines}
    if not spaced and len(widths) == 1 and len(above[-1] if above else []) <= min(widths):
        return lines, max(len(split_values(cells)[0]) for _, cells in lines[:200]), []
    if spaced:
        return _spaced_body(lines, above)
    sizes = [(len(split_values(cells)[0]), len(cells)) for _, cells in lines if any(map(parts, cells))]
    labels, width = max((size[0] for size in sizes), default=0), max(len(cells) for _, cells in lines)
    width = max(width, len(above[-1]) if above else 0)
    rows = []
    for number, cells in lines:
        short = width - len(cells)
        lost_labels = (
            any(map(parts, cells))
            and not is_word(cells[-1])
            and len(split_values(cells)[0]) == labels - short
        )
        rows.append((number, [""] * short + cells if lost_labels else cells + [""] * short))
    return rows, labels, []


def _spaced_body(lines: list[Row], above: list[list[str]]) -> tuple[list[Row], int, list[str]]:
    """Line up rows of words and values, leaving out those with another number of values than most."""
    header = _phrases(above[-1]) if above else []
    columns_named = len(list(dropwhile(lambda name: role(name) or name.lower() == "result", header)))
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
    may_end_names = any(is_whole(values[0]) for _, _, values in split if values)
    has_index = columns_named == count - 1 and all(
        not words and is_whole(own[0]) for _, words, own in split if own
    )
    if has_index or (len(header) >= count > 1 and role(header[-count]) in _NAMES and may_end_names):
        count -= 1
    ends_in_rank = columns_named == count + 1 in counts and parse(header[-1]).statistics == ("rank",)
    count += ends_in_rank  # only one row of each block has a rank
    numbered = all(words and is_whole(words[0]) for _, words, _ in split)
    kept, left_out = [], []
    for number, words, values in split:
        is_control = len(values) == _before_tests(header[-count:])  # it has no test against itself
        if is_control or (ends_in_rank and len(values) == count - 1):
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
        (number, [column[i] for column in columns] + values) for i, (number, _, values) in enumerate(kept)
    ]
    return rows, len(columns), left_out


def _before_tests(header: list[str]) -> int | None:
    """Return how many columns precede a p-value after which there is no other statistic, or None."""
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
    """Split the words before the values into an outer name, an inner name, a measure and a statistic."""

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
    """Split each row's words into two names. The first is a known name, or precedes a recurring ending."""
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
    """Return the words of a header, joined where they are one label, such as `Std. Dev.` or `GA [12]`."""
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
    """Return whether some words of a header together label one column."""
    text = " ".join(words)
    if _FOLLOWS.match(text):
        return False
    if role(text) or re.fullmatch(r"(proposed|our) (method|algorithm|approach)", text, re.IGNORECASE):
        return True
    if role(words[0]) in (*_NAMES, "terms", "indicator"):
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
    """Split a header before its capital letters, as for `Mean inter cluster distance Time`."""
    found: list[str] = []
    for word in _phrases(words):
        continues = word.split()[0].islower() and not is_name(word) and parse(word).statistics != ("p",)
        if found and (continues or _ADJECTIVE.fullmatch(found[-1])):
            found[-1] += f" {word}"
        else:
            found.append(word)
    return found


def _one_header(lines: list[list[str]], labels: int, width: int) -> list[str]:
    """Merge `Method Cost Std` with `Best Mean` below it, which can only belong under the unknown word."""
    upper, lower = map(_phrases, lines[-2:]) if lines[1:] else ([], [])
    vague = [j for j, label in enumerate(upper) if j >= labels and not parse(label).has_terms]
    if not vague or any(is_name(upper[j]) for j in vague) or not all(map(_is_statistic, lower)):
        return []
    row = upper[: vague[0]] + lower + upper[vague[-1] + 1 :]
    return row if len(row) == width > labels + len(lower) and vague[-1] - vague[0] < len(vague) else []


def aligned_head(
    lines: list[list[str]], labels: int, width: int, spaced: bool
) -> tuple[list[list[str]], str]:
    """Return as many of the last lines as are headers, each at the full width, and what was assumed."""
    if spaced and (joined := _one_header(lines, labels, width)):
        return [[""] * width, joined], ""
    rows: list[list[str]] = []
    doubt = ""
    for cells in reversed(lines):
        is_sentence = len(set(cells)) <= 3 and max(len(cell.split()) for cell in cells) > 8
        if not spaced and (
            is_sentence or (not any(cells[1:]) and not role(cells[0]) and (rows or width > 1))
        ):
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
    """Return a header with one label for each block of columns or one for all, or None if it has neither."""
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
    headings = [
        cell
        for cell in cells[:corner]
        if not spaced or role(cell) not in ("ignored", "setting", "variant", "dimension")
    ]
    return (headings + [""] * labels)[:labels] + row
