"""What the words of a heading, a row's label or a caption mean, according to vocabulary.yaml."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import yaml

from metabench.core.names import name_words, plain_name
from metabench.experiment.paper_names import built_in_algorithm, built_in_datasets
from metabench.records.measures import KINDS
from metabench.records.observations import LEVELS, SPREADS
from metabench.tables.cells import clean

UNCHECKED = "unchecked"
"""A statistic or a test that we know of and have no rule for."""
OF_RUNS = frozenset([*LEVELS, *SPREADS, "min", "max"])
"""The statistics that describe a set of runs."""
ERROR_VALUE = "error value"
"""The measure that is called just `error`, which is as often a distance from the optimum as an error rate."""

_VOCABULARY = yaml.load(Path(__file__).with_name("vocabulary.yaml").read_bytes(), yaml.CBaseLoader)
_CHINESE = sorted(set(re.findall("[\u4e00-\u9fff]+", str(_VOCABULARY))), key=lambda word: (-len(word), word))
_WORD = re.compile(
    "|".join([*_CHINESE, r"\b\w&\w\b", r"[^\W_]+\+*"])
)  # Chinese has no spaces between its words
_CAMEL_CASE = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
GIVEN_K = re.compile(r"\(?\bk ?= ?(\d{1,6})\b\)?", re.IGNORECASE)
DIMENSION = re.compile(
    r"\(?(?:(?<![^\W_])|(?-i:(?<=[a-z]{3})(?=D)))(?:(?:d|dims?|dimensions?)[ _=:-]*(\d{1,5})"
    r"|(\d{1,5})[ _-]?(?:d|dims?|dimension(?:s|al)?))(?![^\W_])\)?",
    re.IGNORECASE,
)

_FUNCTION = re.compile(
    r"(?:(classic|cec20\d\d)_)?(?:f|fn|fun|func|function)?[ _-]?(\d{1,2})(?: \(.*\))?", re.IGNORECASE
)


class NumberedFunction(NamedTuple):
    """What a name such as `F5` or `cec2017_f5_d10` says. The suite and the dimension may be empty."""

    suite: str
    number: int
    dimension: str


class Terms(NamedTuple):
    """The known words of a label."""

    statistics: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    rest: str = ""
    """The stretch of the label from its first unknown word to its last."""
    is_value: bool = False
    """Whether it has a word for a run's result, such as `value`, `fitness` or `cost`."""
    percent: bool = False

    @property
    def has_terms(self) -> bool:
        """Return whether the label names a statistic, a measure or a test."""
        return bool(self.statistics or self.measures or self.tests)

    @property
    def only_terms(self) -> bool:
        """Return whether the label names a statistic, a measure or a test, and nothing else."""
        return not self.rest and self.has_terms


@cache
def words(name: str) -> frozenset[str]:
    """Return one of the vocabulary's lists of words."""
    return frozenset(_VOCABULARY[name].split())


@lru_cache(maxsize=2**14)
def spelling(text: str) -> str:
    """Return a word as the vocabulary spells it, which is without accents."""
    return plain_name(re.sub("[\u0300-\u036f]", "", normalize("NFD", text)))


@cache
def _roles() -> dict[str, tuple[str, int]]:
    """Return the role that each heading names, with its place among the likeliest headings of that role."""
    found: dict[str, tuple[str, int]] = {}
    for ending in ["", *_VOCABULARY["endings"].split()]:
        for name, spellings in _VOCABULARY["roles"].items():
            for place, word in enumerate(spellings.split()):
                if not ending or len(word) > 1:
                    found.setdefault(word + ending, (name, place))
    for word, (name, place) in list(found.items()):
        if name in ("dimension", "setting", "k", "runs") and len(word) > 2:
            found |= {start + word: (name, place) for start in words("beginnings")}
    return found


def ranked_role(heading: str) -> tuple[str, int]:
    """Return the role that a heading names, or "", with a rank that is lower for a likelier heading."""
    return _roles().get(spelling(heading), ("", len(_roles())))


def role(heading: str) -> str:
    """Return the role that a heading such as `Data set` gives the labels under it, or "" if it names none."""
    return ranked_role(heading)[0]


@cache
def _terms() -> dict[str, tuple[str, str]]:
    """Return, for each known word, the field of `Terms` that it belongs to and our name for it."""
    measures = {word: word for name in ("higher", "lower", "effort") for word in words(name)}
    measures |= {name: f"{plain_name(name)} {kind.spellings}" for name, kind in KINDS.items()}
    found: dict[str, tuple[str, str]] = {}
    for field, entries in [
        ("measures", measures),
        *((name, _VOCABULARY[name]) for name in ("statistics", "tests")),
    ]:
        for name, spellings in entries.items():
            found |= dict.fromkeys(spellings.split(), (field, name))
    return found


def measure_named(name: str) -> str:
    """Return our name for a measure that the audit knows, and any other name as it is."""
    field, found = _terms().get(plain_name(name), ("", ""))
    return found if field == "measures" and found in KINDS else name


def is_algorithm(text: str) -> bool:
    """Return whether a label is the name of a well-known algorithm."""
    return (
        plain_name(text) in words("algorithms") or text in words("acronyms") or bool(built_in_algorithm(text))
    )


def is_problem(text: str) -> bool:
    """Return whether a label is the name of a well-known dataset or function, or is numbered like F12."""
    stem, number = re.findall(r"(\D*)(\d*)", plain_name(text))[0]
    is_numbered = bool(number) and stem in words("numbered_problems")
    return (
        is_numbered
        or stem in words("problems") | words("functions")
        or (len(text) > 2 and bool(built_in_datasets(text)))
    )


def numbered_function(name: str) -> NumberedFunction | None:
    """Return the parts of a benchmark function's name, or None if it is not named by a number."""
    size = DIMENSION.search(name)
    found = _FUNCTION.fullmatch(DIMENSION.sub("", name).strip(" _-"))
    if not found:
        return None
    return NumberedFunction((found[1] or "").lower(), int(found[2]), (size[1] or size[2]) if size else "")


def is_test_function(text: str) -> bool:
    """Return whether a label names one of the classic test functions, which are minimised."""
    return not words("functions").isdisjoint(name_words(text))


def is_name(text: str) -> bool:
    """Return whether a label is a dataset or an algorithm that is built in. A1 and S2 could be anything."""
    return bool(built_in_algorithm(text) or (built_in_datasets(text) and len(text) > 2))


def phrases(text: str, *, split_case: bool = True) -> Iterator[tuple[int, int, str, str]]:
    """Yield the longest known phrase at each word: its start and end, its field of `Terms`, and its name.

    With `split_case`, a capital letter starts a word, as in `BestCost`.
    """
    spans: list[tuple[int, int]] = []
    for word in _WORD.finditer(text):
        cuts = [word.start() + cut.start() for cut in _CAMEL_CASE.finditer(word[0]) if split_case]
        spans += pairwise([word.start(), *cuts, word.end()])
    i = 0
    while i < len(spans):
        size, field, name = 1, "rest", ""
        for count in range(min(6, len(spans) - i), 0, -1):
            phrase = text[spans[i][0] : spans[i + count - 1][1]]
            if count > 1 and is_algorithm(phrase):  # k-means has neither a k nor a mean
                size = count
                break
            if "(" in text[: spans[i + count - 1][0]] and text.startswith("=", spans[i + count - 1][1]):
                continue  # a parameter, as in GA (p=0.1)
            may_be_in_name = phrase.lower() in words("in_names") and spans[1:]
            if may_be_in_name and any(is_algorithm(text[start:end]) for start, end in spans):
                break
            if spelling(phrase) in _terms():
                size, (field, name) = count, _terms()[spelling(phrase)]
                break
        yield spans[i][0], spans[i + size - 1][1], field, name
        i += size


@lru_cache(maxsize=2**14)
def parse(text: str) -> Terms:
    """Return the statistics, measures and tests that a label names, and what else it says."""
    text = GIVEN_K.sub("", clean(text[:400]))
    text = re.sub(r"\b[RTW]\^?([+-])(?!\w)", lambda sign: "rplus" if sign[1] == "+" else "rminus", text)
    text = re.sub(r"(?<!10)\^(?=2)|(?<=^z) ?=.*", "", text)
    text = re.sub(r"\b[tT] ?\(m?s\)", "time", text)
    text = re.sub(r"\u03c3(?=[0^_])", "sigma", text)  # with an index it is a parameter, and no std
    percent = "%" in text or "percent" in text.lower()
    found: dict[str, list[str]] = {"statistics": [], "measures": [], "tests": []}
    rest, is_value = [], False
    for start, end, field, name in phrases(text):
        word = plain_name(text[start:end])
        if field != "rest":
            found[field].append(ERROR_VALUE if word == "error" and not percent else name)
        elif word in words("costs") | words("values"):
            is_value = True
        elif word not in words("filler") or text.lower() in ("s", "index"):
            rest.append((start, end, word))
    if found["statistics"] == ["total"] and (found["measures"] or rest or is_value):  # as in `total cost`
        found["statistics"] = []
    if found["measures"]:  # what is left may be its unit
        rest = [entry for entry in rest if entry[2] not in words("units")]
    return Terms(
        tuple(found["statistics"]),
        tuple(dict.fromkeys(found["measures"])),
        tuple(dict.fromkeys(found["tests"])),
        text[rest[0][0] : rest[-1][1]] if rest else "",
        is_value,
        percent,
    )


def is_effort(measure: str) -> bool:
    """Return whether a measure says what a run took, such as its time, and not how good its result is."""
    return measure in ("seconds", "evaluations", "k") or measure in words("effort")


def is_higher_better(label: str) -> bool | None:
    """Return whether higher is better for the measure that a label names, or None if its words do not tell.

    `cs` does not tell: it is Chou and Su's index here, and completeness in other programs.
    """
    measures, own = parse(label).measures, set(name_words(label))
    ways = {_direction(measure) for measure in measures if not is_effort(measure)}
    if not ways and (own & words("costs") or set(measures) - {"k"}):
        ways = {False}
    is_turned = label.startswith("-") or not (own - set(measures)).isdisjoint(words("turning"))
    return ways.pop() if len(ways) == 1 and not is_turned else None


def _direction(measure: str) -> bool | None:
    """Return whether higher is better for a measure that `parse` found."""
    if measure in KINDS:
        return None if measure == "cs" else KINDS[measure].maximise
    return measure in words("higher")
