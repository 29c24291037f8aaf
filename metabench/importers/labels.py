"""Take an axis's labels apart, so that each part has one role, as in `GA_mean`, `Best_D10` and `Iter20`."""

import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from metabench.core.groups import grouped
from metabench.core.names import name_words, plain_name
from metabench.importers.layout import Axis, Context, Layout, groups_of
from metabench.importers.vocabulary import (
    DIMENSION,
    GIVEN_K,
    OF_RUNS,
    is_algorithm,
    is_effort,
    is_name,
    is_problem,
    parse,
    role,
    words,
)

_NUMBERED = re.compile(r"(\D*?)[ _#=-]*(\d+)(?:\.0)?")
_RUN_IN_NAME = re.compile(r"(?<![^\W_])(?:run|trial|seed|rep|fold)[ _#=-]*(\d+)(?![^\W_])", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")


def is_count(labels: Collection[str]) -> bool:
    """Return whether labels are the numbers 0, 1, 2 and so on, or 1, 2, 3 and so on."""
    numbers = sorted(int(label) for label in labels if label.isdecimal())
    return len(labels) > 1 and numbers in (list(range(len(labels))), list(range(1, len(labels) + 1)))


def leaning(axis: Axis, context: Context) -> float:
    """Return the fraction of an axis's labels that are known algorithms, minus that of known problems."""
    score, names = 0, axis.distinct[:200]
    for name in names:
        problem = plain_name(name) in context.datasets or is_problem(name)
        algorithm = plain_name(name) in context.algorithms or is_algorithm(name)
        if not problem and not algorithm:
            problem = any(map(is_problem, _WORD.findall(name)[:6]))
            algorithm = any(map(is_algorithm, _WORD.findall(name)[:6]))
        score += algorithm - problem
    return score / max(len(names), 1) or 0.01 * (plain_name(axis.heading) in words("variants"))


def holds_terms(axis: Axis) -> bool:
    """Return whether an axis's labels are statistics and measures, and not mostly names."""
    labels = axis.distinct[:2000]
    unknown = {label for label in labels if parse(label).rest or is_name(label)}
    short = {label for label in labels if _is_short(label)} - unknown
    known = [parse(label) for label in labels if label not in unknown and label not in short]
    statistics = {terms.statistics for terms in known if terms.statistics}
    several = len(statistics) if len(statistics) > 1 else 0
    results = [terms for terms in known if terms.is_value or not all(map(is_effort, terms.measures))]
    names = [label for label in unknown | short if is_algorithm(label) or is_problem(label)]
    has_other_heading = axis.place == "column" and not axis.heading.isdecimal()
    has_means = ("mean",) in statistics
    if len(names) > len(results) + several or (
        has_other_heading and (unknown or not labels[1:]) and not has_means
    ):
        return False
    foreign = {label for label in unknown if not _has_term(label)}
    if results or not foreign:
        return bool(known or unknown - foreign or any(parse(label).statistics for label in short))
    return several > 0 and 2 * len(foreign) <= len(labels)


def _is_short(label: str) -> bool:
    """Return whether a label is too short to tell a term from a name: CS is a measure and an algorithm."""
    return len(label) <= 2 or re.fullmatch(r"\w\w?-\w\w", label) is not None


def _has_term(label: str) -> bool:
    """Return whether a label with unknown words, such as `Mean separation`, also has a known term."""
    terms = parse(label)
    is_modified = not words("modifiers").isdisjoint(name_words(label))
    has_measure = any(len(name) > 2 for name in terms.measures)
    return bool(terms.statistics or terms.is_value or has_measure or is_modified) and not is_algorithm(label)


def split_numbers(axis: Axis) -> list[Axis]:
    """Return an axis without the numbers of runs, checkpoints and dimensions, and then axes of those."""
    rest, axes = {label: label for label in axis.distinct}, []
    numbered = filter(None, map(_NUMBERED.fullmatch, axis.distinct))
    for prefix, same in grouped(numbered, lambda found: found[1]).items():
        numbers = {found[0]: found[2] for found in same}
        if said := _role_of_numbered(axis, prefix, numbers):
            axes.append(axis.mapped(numbers, said))
            rest = {label: label for label in rest if label not in numbers}
    for name, pattern in (("k", GIVEN_K), ("dimension", DIMENSION), ("run", _RUN_IN_NAME)):
        found = {label: match for label, text in rest.items() if (match := pattern.search(text))}
        if name == "dimension":  # D31 alone is a dataset
            found = {
                label: match for label, match in found.items() if match[0] != label or label[0].isdigit()
            }
        if found and (name != "dimension" or 2 * len(found) > len(rest)):
            axes.append(
                axis.mapped({label: match[match.lastindex or 0] for label, match in found.items()}, name)
            )
            rest |= {label: pattern.sub("", rest[label]).strip(" ,_-") for label in found}
    return [axis.mapped(rest, axis.role), *axes]


def _role_of_numbered(axis: Axis, prefix: str, numbers: dict[str, str]) -> str:
    """Return the role of the labels that are one word and a number, or "" if they are names."""
    said, counts = role(prefix or axis.heading), is_count(numbers.values())
    others = [label for label in axis.distinct if label not in numbers]
    if said in ("run", "checkpoint") or (
        said == "dimension" and not counts and not others and not any(map(is_name, numbers))
    ):
        return said
    names_runs = any(plain_name(prefix) in words(name) for name in ("numbered_runs", "costs", "values"))
    is_summed_up = not prefix and others and all(parse(label).only_terms for label in others)
    return "run" if counts and axis.across and (names_runs or is_summed_up) else ""


def _name_and_terms(label: str) -> tuple[str, str]:
    """Split a label such as `GA_mean` into its name and its terms. Either may be empty."""
    first = next(iter(_WORD.findall(label)), "")
    name = label if is_algorithm(label) else parse(label).rest or (first if is_algorithm(first) else "")
    terms = label.replace(name, " ", 1).strip(" _-:") if name else label
    if name and (name not in label or not (parse(terms).has_terms or parse(terms).is_value)):
        return label, ""
    return name, terms


def split_compounds(axis: Axis) -> list[Axis]:
    """Split an axis into one of names and one of terms, if its labels are like `GA_mean` and `GA_std`."""
    pairs = {label: _name_and_terms(label) for label in axis.distinct[:5000]}
    compound = [(name, terms) for name, terms in pairs.values() if name and terms]
    uses = Counter(name for name, _ in pairs.values() if name)
    unnamed = [parse(terms) for name, terms in pairs.values() if not name]
    commonest = max(Counter(terms for _, terms in compound).values(), default=0)
    recurs = (
        any(uses[name] > 1 for name, _ in compound)
        or commonest > max(1, 0.7 * len(compound))
        or commonest > 2
    )
    is_outnumbered = len(compound) <= len(unnamed) and any(
        OF_RUNS.intersection(one.statistics) or not all(map(is_effort, one.measures)) for one in unnamed
    )
    is_modifier = any(plain_name(name) in words("modifiers") for name, _ in compound)
    names_with_terms = {name for name, _ in compound}
    is_rare = 2 * sum(uses[name] for name in names_with_terms) < uses.total()
    is_sparse = 2 * len(set(compound)) < len(names_with_terms) * len({terms for _, terms in compound})
    if not recurs or is_rare or is_sparse or is_outnumbered or is_modifier:
        return [axis]
    bare = [label for label, (_, terms) in pairs.items() if not terms]
    if names_with_terms.isdisjoint(bare) and len(pairs) < 200:
        pairs |= _other_terms(bare, names_with_terms)
    names, terms = ({label: pair[i] for label, pair in pairs.items()} for i in (0, 1))
    return [axis.mapped(names), axis.mapped(terms, "terms")]


def _other_terms(labels: Collection[str], names: Collection[str]) -> dict[str, tuple[str, str]]:
    """Split labels such as `GA ratio`, in which several known `names` go with the same unknown word."""
    found = {}
    for label in labels:
        own = name_words(label)
        for name in sorted(names, key=len):
            size = len(name_words(name))
            for part, rest in ((own[:size], own[size:]), (own[-size:], own[:-size])):
                if rest and part == name_words(name):
                    found[label] = name, " ".join(rest)
    uses = Counter(terms for _, terms in found.values())
    return {label: pair for label, pair in found.items() if uses[pair[1]] > 1}


def packing_rules(axis: Axis) -> set[str]:
    """Return the labels such as BestFit, if one such as FirstFit shows that they are bin-packing rules."""
    labels = {label for label in axis.distinct[:200] if "fit" in plain_name(label)}
    return set() if words("packing").isdisjoint(map(plain_name, labels)) else labels


def _algorithms_with_runs(axis: Axis, layout: Layout, context: Context) -> set[str]:
    """Return the labels in a column headed as algorithms that have several runs, which no summary has."""
    if context.is_printed or axis.role != "algorithm" or not axis.is_stated or axis.across:
        return set()
    others = [one for one in layout.axes if not one.across and one.role != "run"]
    return set(axis.labels[pd.Series(groups_of(others, len(axis.labels))).duplicated()])


def split_summaries(axis: Axis, layout: Layout, of_ranks: bool, context: Context) -> list[Axis]:
    """Return an axis of names without labels such as `Mean rank` or `Average`, and then axes for those."""
    terms, skipped = {}, {}
    for label in axis.distinct[:5000]:
        found = parse(label)
        is_short = _is_short(label) and not (label in ("p", "SD") and len(axis.distinct) > 2)
        is_selector = plain_name(label) in words("selectors") and not context.is_printed
        is_heading = (
            role(label) in ("run", "runs", "checkpoint", "dimension", "variant") and axis.role == "algorithm"
        )
        if (role(label) == "ignored" or is_heading) and not is_short and not is_algorithm(label):
            skipped[label] = f"'{label}'"
        elif not found.only_terms or is_short or is_selector or is_algorithm(label) or is_problem(label):
            continue
        elif found.tests or not set(found.statistics) <= {*OF_RUNS, "total"}:
            terms[label] = label
        elif of_ranks and axis.role == "dataset" and found.statistics in (("mean",), ("total",)):
            terms[label] = f"{label} rank"
        elif found.statistics:
            skipped[label] = f"'{label}', which sums up other values"
        elif axis.role == "algorithm":
            skipped[label] = f"'{label}', which is no algorithm"
    if terms or skipped:
        algorithms = packing_rules(axis) | _algorithms_with_runs(axis, layout, context)
        terms = {label: text for label, text in terms.items() if label not in algorithms}
        skipped = {label: reason for label, reason in skipped.items() if label not in algorithms}
    names = {label: label for label in axis.distinct if label not in terms and label not in skipped}
    axes = [axis.mapped(names, axis.role), axis.mapped(terms, "terms"), axis.mapped(skipped, "skip")]
    return [part for part in axes if part.distinct]
