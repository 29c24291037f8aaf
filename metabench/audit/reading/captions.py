"""What a caption says about the values under it."""

import re
from typing import NamedTuple

from metabench.audit.names import built_in_algorithm, built_in_datasets
from metabench.audit.printed_value import LEVELS
from metabench.audit.reading.grids import TITLE
from metabench.audit.reading.labels import UNCHECKED, parse

_RUNS = re.compile(
    r"\b(\d{1,6})[ -](?:(?:independent|different|separate|random|repeated|monte.carlo) )*"
    r"(?:runs|trials|executions|repetitions|simulations)\b|\bruns ?[=:] ?(\d{1,6})\b",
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


class Caption(NamedTuple):
    """Each field is empty unless the caption names exactly one."""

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
    paired: bool = False
    """Whether some cells under it hold two numbers."""


def _only(found: set[str]) -> str:
    return found.pop() if len(found) == 1 else ""


def read_caption(text: str) -> Caption:
    title = TITLE.match(text)
    short = text.splitlines()[-1] if text else ""
    text = text[title.end() if title else 0 :][:400]
    label = parse(text)
    words = re.findall(r"[\w+-]+", text)
    runs = _only({first or second for first, second in _RUNS.findall(text)})
    statistics = set(label.statistics)
    spread = UNCHECKED if _OTHER_SPREAD.search(text) else _only(statistics & {"std", "variance"})
    only_a_test = not statistics and not label.measures and {"rank_sum", "signed_rank"} & set(label.tests)
    if only_a_test or (re.search(r"\bp.?values?\b", text, re.IGNORECASE) and "mean" not in statistics):
        statistic = "p"
    elif re.search(r"cent(roid|re|er)s", text, re.IGNORECASE):  # 'the best centroids' are no results
        statistic = ""
    elif "rank" in statistics:
        statistic = "rank"
    else:
        statistic = _only(statistics & {"best", "worst", "mean", "median"})
        statistic = statistic or ("" if "mean" in statistics else _only(statistics & {"std", "variance"}))
    for outside, inside in re.findall(r"(\w+) ?\((\w+)\)", text):  # such as 'mean (best)'
        pair = parse(outside).statistics + parse(inside).statistics
        if len(pair) == 2 and set(pair) <= set(LEVELS):
            statistic, spread = pair
    tests = set(label.tests)
    for general, particular in (("rank_sum", "signed_rank"), ("friedman", "holm")):
        if particular in tests:
            tests.discard(general)
    more = re.search(r"\band (?!(the |its )?st)", text, re.IGNORECASE)  # than a standard deviation
    doubtful = {"cs", "error value"} if _FOUND_K.search(text) and not more else {"cs", "error value", "k"}
    return Caption(
        table=title[1] if title else "",
        runs=int(runs) if runs and int(runs) else None,
        k=None if _SEVERAL_K.search(text) else label.k,
        dataset=short
        if built_in_datasets(short)
        else _only({word for word in words if built_in_datasets(word)}),
        algorithm=_only({word for word in words if built_in_algorithm(word) and word.lower() != "random"}),
        measure=_only(set(label.measures) - doubtful) if len(label.measures) == 1 else "",
        statistic=statistic,
        test=UNCHECKED if UNCHECKED in tests else _only(tests),
        spread=spread,
        percent=label.percent,
    )
