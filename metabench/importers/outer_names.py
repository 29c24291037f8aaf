"""Take the names that a table lacks from its title, sheet, file and folder, or from its rows' numbers."""

from itertools import product

from metabench.core.names import plain_name
from metabench.importers.labels import leaning, split_numbers
from metabench.importers.layout import Axis, Context, Layout, counted_within, sources_of
from metabench.importers.table import LONGEST_TITLE, OUTER, Table
from metabench.importers.vocabulary import OF_RUNS, is_algorithm, is_name, is_problem, parse, phrases, words


def outer_axes(table: Table, layout: Layout, named: dict[str, str], context: Context) -> list[Axis]:
    """Return what the title and the names of the sheets, files and folders add to a table's own labels."""
    found: list[Axis] = []
    for place in OUTER:
        whole = Axis(table.origins[place], place)
        is_constant = len(set(whole.labels)) == 1
        is_sentence = place == "title" and len(whole.labels[0].split()) > LONGEST_TITLE
        if is_constant and place not in named and (context.is_printed or is_sentence):
            continue
        names, terms, numbers = _split(whole, context)
        if place in named:
            is_enough = (
                len(names) == 1 and all(names[0].labels) and len(names[0].distinct) == len(whole.distinct)
            )
            found.append(
                Axis((names[0] if is_enough else whole).labels, place, "", named[place], is_given=True)
            )
            continue
        if len(names) == 1 and len(layout.lacking()) == 2 and not layout.having(""):
            names = _split_crossed(names[0])
        found += names
        if terms.distinct and (len(set(terms.labels)) > 1 or _adds_terms(terms, layout)):
            found.append(terms)
        for axis in numbers:
            is_known = any(other.role == axis.role for other in (*layout.axes, *found))
            if (axis.role == "run" and not is_constant) or (axis.role in ("dimension", "k") and not is_known):
                found.append(axis)
    return found


def _split(axis: Axis, context: Context) -> tuple[list[Axis], Axis, list[Axis]]:
    """Split names such as `PSO_F3_D10_error` into axes of names, of terms and of numbers."""
    bare, *numbers = split_numbers(axis)
    pieces = {label: _pieces(label, context) for label in bare.distinct}
    problems, others, both, terms = ({label: own[i] for label, own in pieces.items()} for i in range(4))
    if not all(terms.values()):  # a term in only some names is part of those, as in SumOfSquares
        is_bare = not any(both.values())
        both |= {
            label: label
            for label, own in terms.items()
            if (parse(own).measures if both[label] else own and not is_bare)
        }
        terms = {label: own for label, own in terms.items() if both[label] != label}
    has_two_names = all(problems.values()) and all(others.values())
    names = [bare.mapped(own) for own in ([problems, others] if has_two_names else [both])]
    return [part for part in names if part.distinct], bare.mapped(terms, "terms"), numbers


def _split_crossed(axis: Axis) -> list[Axis]:
    """Split names such as `Fox_moss` in two, if each of the first parts occurs with most of the second."""
    for separator, split in product("_- ", (str.rpartition, str.partition)):
        first, second = ({name: split(name, separator)[i] for name in axis.distinct} for i in (0, 2))
        sizes = [len(set(part.values())) for part in (first, second)]
        if (
            all([*first.values(), *second.values()])
            and min(sizes) > 1
            and len(first) > 0.5 * sizes[0] * sizes[1]
        ):
            return [axis.mapped(first), axis.mapped(second)]
    return [axis]


def _pieces(text: str, context: Context) -> tuple[str, str, str, str]:
    """Return a name's known problem, its other words that may be a name, both together, and its terms."""
    if plain_name(text) in context.datasets or is_algorithm(text) or is_name(text):
        return "", "", text, ""
    problems, others, terms = [], [], []
    for start, end, field, _ in phrases(text, split_case=False):
        word = plain_name(text[start:end])
        is_generic = any(
            word.rstrip("0123456789") in words(name) for name in ("generic", "values", "modifiers")
        )
        if word in context.datasets or (is_problem(word) and not is_generic):
            problems.append((start, end))
        elif word in words("costs") or (field != "rest" and not is_algorithm(word)):
            terms.append((start, end))
        elif not is_generic:
            others.append((start, end))
    if problems and all(text[start:end].isdigit() for start, end in others):
        problems, others = sorted(problems + others), []

    def stretch(spans: list[tuple[int, int]]) -> str:
        return text[spans[0][0] : spans[-1][1]] if spans else ""

    outside = [
        text[start:end] for start, end in terms if not (others and others[0][0] < start < others[-1][1])
    ]
    return stretch(problems), stretch(others), stretch(sorted(problems + others)), " ".join(outside)


def _adds_terms(axis: Axis, layout: Layout) -> bool:
    """Return whether the terms in one file's name say what the table's own labels leave open."""
    terms = parse(axis.distinct[0])
    own = [parse(label) for other in layout.having("terms") for label in other.distinct]
    if (
        axis.place == "folder"
        or terms.tests
        or terms.statistics[1:]
        or not OF_RUNS.issuperset(terms.statistics)
    ):
        return False
    if terms.statistics and (own or axis.place == "title"):
        return False
    if not terms.has_terms and any(label.is_value for label in own):
        return False
    return not layout.having("indicator") and not any(label.measures or label.rest for label in own)


def name_from_outside(table: Table, layout: Layout, named: dict[str, str], context: Context) -> None:
    """Name the problems and algorithms that no column or header names, and drop unused outer names."""
    outer = [axis for axis in layout.having("") if axis.place in OUTER]
    if (
        "dataset" in layout.lacking()
        and layout.having("setting")
        and not any(one.distinct[1:] for one in outer)
    ):
        first = layout.having("setting")[0]
        first.role, first.labels = "dataset", first.with_heading()
    if "rows" in named:
        layout.axes.append(Axis(counted_within(sources_of(table)), "rows", role=named["rows"], is_given=True))
    elif "dataset" in layout.lacking() and not any(leaning(axis, context) < 0 for axis in outer):
        _name_bare_rows(table, layout)
    for name in reversed(layout.lacking()):
        axis = _best_name(outer, 1 if name == "algorithm" else -1, context)
        if axis is None:
            place = "folder" if name == "dataset" and len(set(table.origins["file"])) > 1 else "file"
            axis = Axis(table.origins[place], place)
            layout.axes.append(axis)
        elif axis.place == "file" and not axis.distinct[1:] and not leaning(axis, context):
            is_split = any(other.place == "file" and other is not axis for other in layout.axes)
            axis.labels = axis.labels if is_split else table.origins["file"]
        axis.role = name
    layout.axes = [axis for axis in layout.axes if axis.role]


def _best_name(outer: list[Axis], sign: int, context: Context) -> Axis | None:
    """Return the unused outer axis likeliest to name algorithms (`sign` 1) or problems (-1), if any."""
    ranked = {}
    for axis in outer:
        lean, differs = sign * leaning(axis, context), bool(axis.distinct[1:])
        if not axis.role and lean >= 0 and all(axis.labels) and (axis.place != "folder" or lean or differs):
            ranked[axis] = lean, differs
    return max(ranked, key=ranked.__getitem__, default=None)


def _name_bare_rows(table: Table, layout: Layout) -> None:
    """Number rows without labels as problems if they cannot be runs, and ask if they could be either."""
    sources = sources_of(table)
    if any(axis.place in ("column", "section") for axis in layout.axes) or len(set(sources)) == len(sources):
        return
    labels = [label for axis in layout.having("terms") for label in axis.distinct]
    has_means = any({"mean", "median", "std"}.intersection(parse(label).statistics) for label in labels)
    across = {axis.role for axis in layout.axes if axis.across}
    if has_means or "±" in "".join(table.cells[0]) or "run" in across:
        layout.axes.append(Axis(counted_within(sources), "rows", role="dataset"))
    elif "algorithm" in across:
        choices = {"they are runs on one problem": {"run": "rows"}, "each is a problem": {"dataset": "rows"}}
        layout.doubt("no column names the problems. Are its rows runs or datasets?", choices)
