"""What the labels of one row or one column of values say together."""

from collections import Counter
from dataclasses import dataclass, field, replace

from metabench.audit.names import built_in_algorithm
from metabench.audit.printed_value import LEVELS, SPREADS
from metabench.audit.reading.axes import NAMES, Axes, Axis
from metabench.audit.reading.labels import is_name, measure_named, parse, role, without_k

OF_RUNS = frozenset([*LEVELS, *SPREADS, "min", "max"])


@dataclass
class Meaning:
    names: dict[str, str] = field(default_factory=dict)
    """By the role of the axis."""
    statistics: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    percent: bool = False
    unread: str = ""
    """A label whose values cannot be checked."""
    repeat: int = 0
    """How many rows or columns before this one have the very same labels."""

    def __add__(self, other: "Meaning") -> "Meaning":
        """A rank or a test's value stays one, even in a column of means."""
        named = [side.statistics for side in (self, other) if side.statistics]
        named = [statistics for statistics in named if statistics[-1] not in OF_RUNS] or named
        clash = " of ".join(f"'{' '.join(statistics)}'" for statistics in named) if named[1:] else ""
        return Meaning(
            self.names | other.names,
            sum(named, ()),
            self.measures + other.measures,
            self.tests + other.tests,
            self.percent or other.percent,
            self.unread or other.unread or clash,
            self.repeat + other.repeat,
        )


def meanings(layout: Axes, *, across: bool, of_ranks: bool) -> list[Meaning]:
    """One for each column of values, or else for each row. `of_ranks` says that the table holds ranks."""
    axes = [axis for axis in layout.axes if axis.across == across]
    lacking = [name for name in NAMES if all(axis.role != name for axis in layout.axes)]
    each = [_of_axis(axis, lacking, of_ranks) for axis in axes]
    found = []
    for i in range(len(layout.columns if across else layout.rows)):
        found.append(sum((of_axis[i] for of_axis in each), Meaning()))
        if axes and not any(axis.labels[i] for axis in axes):
            found[-1].unread = f"a {'column' if across else 'row'} without a label"
    ks: dict[str, set[str]] = {}
    for meaning in found:
        if (dimension := meaning.names.pop("dimension", "")) and "dataset" in meaning.names:
            meaning.names["dataset"] += f" ({dimension})"
        if {"dataset", "k"} <= meaning.names.keys():
            ks.setdefault(meaning.names["dataset"], set()).add(meaning.names["k"])
    seen = Counter[str]()
    for meaning in found:
        if len(given := ks.get(meaning.names.get("dataset", ""), ())) == 1:  # written once for its block
            meaning.names["k"] = min(given)
        identity = repr(replace(meaning, names=dict(sorted(meaning.names.items()))))
        meaning.repeat = seen[identity]
        seen[identity] += 1
    return found


def _of_axis(axis: Axis, lacking: list[str], of_ranks: bool) -> list[Meaning]:
    if axis.role == "terms":
        return _terms(axis, lacking)
    if axis.role in NAMES:
        return [_name(label, axis.role, of_ranks and axis.role == "dataset") for label in axis.labels]
    if axis.role == "qualifier":
        return [Meaning(measures=(label,) if label else ()) for label in axis.labels]
    return [Meaning({axis.role: label} if label else {}) for label in axis.labels]


def _name(text: str, named: str, of_ranks: bool) -> Meaning:
    """Among datasets or algorithms, 'Mean rank' is a statistic and 'Average' sums up other values."""
    label = parse(text)
    if label.only_terms and not label.measures and not is_name(text) and (len(text) > 2 or text == "p"):
        if label.tests or not set(label.statistics) <= {*OF_RUNS, "total"}:
            return Meaning({}, label.statistics, (), label.tests)
        if of_ranks and label.statistics in (("mean",), ("total",)):
            return Meaning({}, (*label.statistics, "rank"))
        if label.statistics:
            return Meaning(unread=f"'{text}', which sums up other values")
    names = {named: without_k(text), "k": str(label.k or "")}
    return Meaning({name: value for name, value in names.items() if value})


def _terms(axis: Axis, lacking: list[str]) -> list[Meaning]:
    """`lacking` holds the names that no axis gives, which a label such as 'GA best' may then give."""
    rests = {label.rest for label in map(parse, axis.distinct) if label.statistics}
    found: list[Meaning] = []
    for text in axis.labels:
        label = parse(text)
        names = {"k": str(label.k)} if label.k else {}
        meaning = Meaning(names, label.statistics, label.measures, label.tests, label.percent)
        if role(axis.heading) == "terms" and text == measure_named(text) == "error":
            meaning.measures = (text,)
        elif label.rest and label.statistics and lacking and (is_name(label.rest) or "" not in rests):
            is_dataset = is_name(label.rest) and not built_in_algorithm(label.rest)
            names[lacking[0] if is_dataset else lacking[-1]] = label.rest
        elif label.rest and label.statistics:
            meaning.measures = (" ".join([*label.measures, label.rest]),)
        elif label.rest and not rests:
            meaning.measures = (text,)
        elif text and rests and not label.only_terms and not label.k:
            meaning.unread = f"'{text}'"
        is_spread = label.only_terms and not label.measures and label.statistics in (("std",), ("variance",))
        if is_spread and found and (found[-1].unread or found[-1].measures):  # 'Time, Std': that of the time
            meaning = replace(found[-1], statistics=label.statistics)
            meaning.unread = meaning.unread and f"'{text}' after {meaning.unread}"
        found.append(meaning)
    return found
