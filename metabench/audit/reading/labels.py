"""What the words of a header, a row's label or a caption mean."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from metabench.audit.kinds import KINDS
from metabench.audit.names import built_in_algorithm, built_in_datasets, plain_name

UNCHECKED = "unchecked"
"""A statistic or a test that we know of and have no rule for."""

_STATISTICS = {
    "best": "best bestsofar fbest",
    "worst": "worst worse fworst",
    "min": "min minimum lowest",
    "max": "max maximum highest",
    "mean": "mean average avg ave aver avrg faverage favg fmean μ",
    "median": "median med",
    "std": "std sd stdev stddev stadev stdv sdev stdd standarddeviation standarddeviations stddeviation "
    "stdeviation standarddev standdev standard deviation dev σ",  # noqa: RUF001
    "variance": "variance var",
    "rank": "rank ranks ranking rankings",
    "total": "sum total subtotal grandtotal overall",
    "statistic": "statistic statisticalvalue teststatistic",
    "chi2": "chi2 chisquare chisquared χ2 χ2f χf2",
    "z": "z zscore",
    "p": "p pvalue pvalues pval unadjustedp unadjustedpvalue",
    "adjusted": "adjustedp adjustedpvalue adjustedpvalues apv pholm padj",
    "threshold": "alphai αi threshold",  # noqa: RUF001
    "reject": "hypothesis decision nullhypothesis",
    "r_plus": "rplus",
    "r_minus": "rminus",
    UNCHECKED: "se sem standarderror standarderrors stderr stderror ci confidenceinterval "
    "confidenceintervals iqr range criticalvalue df",
}
_TESTS = {
    "friedman": "friedman friedmans",
    "iman_davenport": "imandavenport imananddavenport ff",
    "holm": "holm holms holmhochberg holmhochberghommel",
    "rank_sum": "ranksum wilcoxonranksum mannwhitney wilcoxon wilcoxons",
    "signed_rank": "signedrank signedranks wilcoxonsignedrank wilcoxonsignedranks",
    UNCHECKED: "ttest anova quade aligned friedmanaligned alignedfriedman kruskalwallis hochberg "
    "hommel finner bonferroni nemenyi shaffer",
}
_ROLES = {
    "dataset": "dataset datasets data datasetused datasetname function functions func fun f problem problems "
    "instance benchmark testfunction database",
    "algorithm": "algorithm algorithms algo alg method methods optimizer optimizers optimiser optimisers "
    "technique techniques approach comparison",
    "terms": "criteria criterion statistic statistics stat stats measure measures metric metrics "
    "index indices indicator objective parameter parameters item test testname",
    "runs": "runs nruns numberofruns noofruns trials",
    "run": "run seed trial",
    "k": "k clusters numberofclusters noofclusters",
    "scale": "scale scaling",
    "table": "table",
    "dimension": "d dim dims dimension dimensions m",
    "other": "no sno srno slno id i n size instances samples features attributes classes optimum optimal "
    "fmin bks bestknown actualk truek actualclusters actualnumberofclusters actualnoofclusters",
}
_FILLER = re.compile(
    "(value|solution|result|score)s?|fitness|cost|objective|function|index|indices|of|the|and|in|obtained|"
    "found|final|test|f|s|percent|percentage|measure"
)
_WORD = re.compile(r"[^\W_]+\+*")
_GIVEN_K = re.compile(r"\(?\bk ?= ?(\d{1,6})\b\)?", re.IGNORECASE)


class Label(NamedTuple):
    statistics: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    rest: str = ""
    """The words that are none of these."""
    k: int | None = None
    percent: bool = False

    @property
    def has_terms(self) -> bool:
        return bool(self.statistics or self.measures or self.tests)

    @property
    def only_terms(self) -> bool:
        return not self.rest and self.has_terms


@cache
def _terms() -> dict[str, tuple[str, str]]:
    measures = {name: f"{plain_name(name)} {kind.spellings}" for name, kind in KINDS.items()}
    measures["mse"] = "mse meansquareerror meansquarederror"
    found: dict[str, tuple[str, str]] = {}
    for field, words in (("measures", measures), ("statistics", _STATISTICS), ("tests", _TESTS)):
        for name, spellings in words.items():
            found |= dict.fromkeys(spellings.split(), (field, name))
    return found


def role(heading: str) -> str:
    """What a heading such as 'Data set' says that the labels under it name."""
    word = plain_name(heading)
    return next((name for name, spellings in _ROLES.items() if word in spellings.split()), "")


def measure_named(name: str) -> str:
    """Our name for a measure that a user named on purpose; any other name as it is."""
    field, found = _terms().get(plain_name(name), ("", ""))
    return found if field == "measures" else name


def is_name(text: str) -> bool:
    """Return whether this is a dataset or an algorithm that we know. A1 and S2 could be anything."""
    return bool(built_in_algorithm(text) or (built_in_datasets(text) and len(text) > 2))


def _phrases(text: str) -> Iterator[tuple[int, int, str, str]]:
    """The longest known phrase at each word: its start, its end, a field of Label and a name."""
    words = list(_WORD.finditer(text))
    i = 0
    while i < len(words):
        size, field, name = 1, "rest", ""
        for count in range(min(6, len(words) - i), 0, -1):
            phrase = text[words[i].start() : words[i + count - 1].end()]
            if count > 1 and built_in_algorithm(phrase):  # k-means has neither a k nor a mean
                size = count
                break
            if plain_name(phrase) in _terms():
                size, (field, name) = count, _terms()[plain_name(phrase)]
                break
        yield words[i].start(), words[i + size - 1].end(), field, name
        i += size


@lru_cache(maxsize=2**14)
def parse(text: str) -> Label:
    given_k = _GIVEN_K.search(text)
    text = re.sub(
        r"\b[RTW]\^?([+-])(?!\w)",
        lambda r: "rplus" if r[1] == "+" else "rminus",
        _GIVEN_K.sub("", text[:400]),
    )
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", text)
    text = re.sub(r"(?<!10)\^(?=2)|(?<=^z) ?=.*", "", text)
    percent = "%" in text or "percent" in text.lower()
    found: dict[str, list[str]] = {"statistics": [], "measures": [], "tests": []}
    rest = []
    for start, end, field, name in _phrases(text):
        if name == "error" and plain_name(text[start:end]) == "error" and not percent:
            name = "error value"  # alone, the word is as often a distance from the optimum
        if field != "rest":
            found[field].append(name)
        elif not _FILLER.fullmatch(text[start:end].casefold()):
            rest.append((start, end))
    if found["measures"] == ["seconds"]:  # what is left is its unit
        rest = [
            (start, end)
            for start, end in rest
            if plain_name(text[start:end]) not in ("m", "ms", "sec", "cpu")
        ]
    return Label(
        tuple(found["statistics"]),
        tuple(dict.fromkeys(found["measures"])),
        tuple(dict.fromkeys(found["tests"])),
        text[rest[0][0] : rest[-1][1]] if rest else "",
        int(given_k[1]) if given_k else None,
        percent,
    )


def without_k(text: str) -> str:
    return _GIVEN_K.sub("", text).strip(" ,")
