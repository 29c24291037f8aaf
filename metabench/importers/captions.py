"""What a caption says about the values under it."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from metabench.experiment.paper_names import built_in_algorithm, built_in_datasets
from metabench.importers.table import Table
from metabench.importers.vocabulary import DIMENSION, ERROR_VALUE, GIVEN_K, UNCHECKED, parse
from metabench.records.measures import KINDS, kind_of
from metabench.records.observations import LEVELS
from metabench.tables.cells import parts

TITLE = re.compile(r"[#* ]*(?:table|tab\.) ?((?:[A-Z]\.?)?\d+(?:[.-]\d+)?[a-z]?|[IVXL]+)\b", re.IGNORECASE)
_RUNS = re.compile(
    r"(?<![\w.,])(?<!\d and )(?<!\d or )(?<!only )(\d{1,6})[ -]"
    r"(?:(?:independent|different|separate|random|repeated|monte.carlo) )*"
    r"(?:runs|trials|executions|repetitions|simulations)\b(?! of \d+ runs)|\bruns ?[=:] ?(\d{1,6})\b",
    re.IGNORECASE,
)
_RUN_TIMES = re.compile(
    r"\b(?:run|runs|ran|executed|repeated|conducted|performed)(?: \w+){0,3}? "
    r"(\d{1,4}) (?:independent )?times\b"
    r"|\bnumber of (?:independent )?runs[^.\d]{0,60}\b(?:was|is|to) (\d{1,4})\b",
    re.IGNORECASE,
)
_CEC = re.compile(r"(?<![a-z])CEC[\W_]{0,2}(?:20)?(\d\d)(?![^\W_])", re.IGNORECASE)
_CLASSIC = re.compile(
    r"\b(23|twenty.three)( [\w-]+){0,4} (functions|problems)|\bclassic (\w+ )?functions", re.IGNORECASE
)
_ERRORS = re.compile(r"(?<!standard )(?<!squared )(?<!square )\berrors?\b(?! rate)", re.IGNORECASE)
_OBJECTIVE = re.compile(
    r"([\w-]+ ?[\w-]*)[ -](?:based|as(?: the| an?)?) (?:fitness|objective)"
    r"|(?:minimi[sz]ing|optimi[sz]ing) (?:the )?(\w+)",
    re.IGNORECASE,
)
_BOLD_IS_BEST = re.compile(r"best[^.]{0,80}bold|bold[^.]{0,80}best", re.IGNORECASE)
_BOLD_IS_MORE = re.compile(
    r"(second|signif|statistical|simil|two best|three best)[^.]{0,80}bold"
    r"|bold[^.]{0,80}(second|signif|statistical|simil)",
    re.IGNORECASE,
)
_SEVERAL_K = re.compile(r"\bk ?= ?\d+( ?(,|to|and|-) ?\d+(?! ?\w* runs)| for |.*\bk ?=)", re.IGNORECASE)
_FOUND_K = re.compile(
    r"^\W*(the )?(number|no\.?) of clusters|(mean|average|estimated|predicted) (number|no\.?) of clusters"
    r"|clusters (found|obtained|detected|estimated)",
    re.IGNORECASE,
)
_OTHER_SPREAD = re.compile(
    r"standard errors?|std\.? err|\bs\.?e\.?m?\b|confidence|\bCI\b|IQR|interquartile", re.IGNORECASE
)
_GAP = re.compile(r"\bgaps?\b|\bA?RPD\b|(relative|percent\w*) (error|deviation)", re.IGNORECASE)
_A_PERCENTAGE = re.compile(r"\b\d+ ?%")
"""A number such as a significance level, which says nothing about the unit of a table."""


class Caption(NamedTuple):
    """What a caption names. Each field is empty unless it names exactly one."""

    table: str
    runs: int | None
    k: int | None
    dataset: str
    algorithm: str
    measure: str
    statistic: str
    test: str
    spread: str
    """What a value after ± or in brackets is: a statistic, or UNCHECKED."""
    percent: bool
    dimension: str
    suite: str
    names_errors: bool
    """Whether it speaks of errors that may be distances from an optimum."""
    optimised: str
    """The measure that it calls the objective or the fitness function."""
    bold_is_best: bool


def _only(found: set[str]) -> str:
    """Return the one item of a set, or "" if it has none or several."""
    return found.pop() if len(found) == 1 else ""


def _statistic(text: str) -> tuple[str, str]:
    """Return the statistic of the values under a caption, and that of a second number beside each."""
    terms = parse(text)
    named = set(terms.statistics)
    spread = UNCHECKED if _OTHER_SPREAD.search(text) else _only(named & {"std", "variance"})
    for outside, inside in re.findall(r"(\w+) ?\((\w+)\)", text):  # such as 'mean (best)'
        pair = parse(outside).statistics + parse(inside).statistics
        if len(pair) == 2 and set(pair) <= set(LEVELS):
            return pair[0], pair[1]
    only_a_test = not named and not terms.measures and {"rank_sum", "signed_rank"} & set(terms.tests)
    if only_a_test or (re.search(r"\bp.?values?\b", text, re.IGNORECASE) and "mean" not in named):
        return "p", spread
    if re.search(r"cent(roid|re|er)s", text, re.IGNORECASE):  # 'the best centroids' are no results
        return "", spread
    if "rank" in named:
        return "rank", spread
    level = _only(named & set(LEVELS))
    return level or ("" if "mean" in named else _only(named & {"std", "variance"})), spread


def read_caption(text: str) -> Caption:
    """Return what a caption says about its table's values."""
    title, whole = TITLE.match(text), text
    last_line = text.splitlines()[-1] if text else ""
    text = text[title.end() if title else 0 :][:400]
    terms, words = parse(text), re.findall(r"[\w+-]+", text)
    runs = _only({first or second for first, second in _RUNS.findall(text)})
    k = None if _SEVERAL_K.search(text) else GIVEN_K.search(text)
    tests = set(terms.tests)
    for general, particular in (("rank_sum", "signed_rank"), ("friedman", "holm")):
        if particular in tests:
            tests.discard(general)
    names_more = re.search(r"\band (?!(the |its )?st)", text, re.IGNORECASE)  # than a standard deviation
    in_passing = {"cs", ERROR_VALUE} if _FOUND_K.search(text) and not names_more else {"cs", ERROR_VALUE, "k"}
    measures = [name for name in terms.measures if name in KINDS or name == ERROR_VALUE]
    measures = measures or [name for name in terms.measures if name.upper() in words]  # such as IGD
    statistic, spread = _statistic(text)
    return Caption(
        table=title[1] if title else "",
        runs=int(runs) if runs and int(runs) else None,
        k=int(k[1]) if k else None,
        dataset=last_line if built_in_datasets(last_line) else _only(set(filter(built_in_datasets, words))),
        algorithm=_only({word for word in words if built_in_algorithm(word) and word.lower() != "random"}),
        measure=_only(set(measures) - in_passing) if len(measures) == 1 else "",
        statistic=statistic,
        test=UNCHECKED if UNCHECKED in tests else _only(tests),
        spread=spread,
        percent=parse(_A_PERCENTAGE.sub("", text)).percent,
        dimension=_only({found[1] or found[2] for found in DIMENSION.finditer(text) if found[0] != "D31"}),
        suite=suite_named(text),
        names_errors=_ERRORS.search(text) is not None,
        optimised=_only(
            {name for found in _OBJECTIVE.findall(text) for name in parse(" ".join(found)).measures}
        ),
        bold_is_best=bool(_BOLD_IS_BEST.search(whole) and not _BOLD_IS_MORE.search(whole)),
    )


def suite_named(text: str) -> str:
    """Return the one suite of benchmark functions that a text names, such as `cec2017`, or else ""."""
    named = {f"cec20{year}" for year in _CEC.findall(text)}
    return _only(named | ({"classic"} if _CLASSIC.search(text) else set()))


def runs_stated(prose: str) -> dict[int, str]:
    """Return each number of runs that a paper's text states, with the first sentence that states it."""
    text, found = " ".join(prose.split()), dict[int, str]()
    for match in sorted([*_RUNS.finditer(text), *_RUN_TIMES.finditer(text)], key=re.Match.start):
        before = re.split(
            r"[.:] (?=[A-Z])|(?<=\d) (?=[A-Z][a-z]+ )|[{}]", text[max(match.start() - 200, 0) : match.start()]
        )[-1]
        after = re.split(r"(?<=\.) |[{}]", text[match.end() : match.end() + 200])[0]
        if (runs := int(match[1] or match[2])) > 1:
            found.setdefault(runs, f"{before}{match[0]}{after}".strip())
    return found


def caption_of(table: Table) -> Caption:
    """Return what a table's caption says, as far as its values bear that out.

    A caption may mention ranks or p-values in passing, and brackets may hold ranks without a word.
    """
    caption = read_caption(table.caption)
    values = table.values[np.isfinite(table.values)]
    low, high = {"p": (0, 1), "rank": (1, max(table.cells.shape))}.get(caption.statistic, (-np.inf, np.inf))
    if np.sum((values >= low) & (values <= high)) < 0.6 * len(values):
        caption = caption._replace(statistic="")
    if caption.percent and _GAP.search(table.caption) and not any(map(_GAP.search, table.first_labels)):
        caption = caption._replace(measure="")  # the values are gaps in that measure
    seconds = [parts(cell)[1] for cell in table.cells[:200, :200].ravel() if parts(cell)[1:]]
    if seconds and all(
        part.joiner == "(" and re.fullmatch(r"[1-9]\d?([.,]5)?", part.digits) for part in seconds
    ):
        caption = caption._replace(spread=caption.spread or "rank")
    return caption._replace(statistic="") if seconds and caption.statistic == "rank" else caption


def suits_values(measure: str, values: Collection[float]) -> bool:
    """Return whether most values lie in the range of a measure, as fractions or percentages."""
    kind = kind_of(measure)
    outside = [value for value in values if value < min(kind.low, kind.low * 100) or value > kind.high * 100]
    return bool(measure) and len(values) > 0 and len(outside) <= max(len(values) // 10, 1)
