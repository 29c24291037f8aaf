"""methods.tex and references.bib: the protocol of an experiment, from its manifest."""

from typing import Any

from metabench.analysis.compare import ALL
from metabench.core.files import without_paths
from metabench.core.phrases import counted, listing, one_line
from metabench.experiment.entries import DatasetEntry
from metabench.experiment.originals import dataset_entries
from metabench.report import marks
from metabench.report.latex import prose
from metabench.report.latex_tables import latex_table
from metabench.report.references import dataset_source, sources_of
from metabench.report.table import Entry, TextTable
from metabench.report.tuning import tuning_sentences
from metabench.report.view import View

Cited = dict[str, str]
"""BibTeX entries by key."""

_PREPARATIONS = {
    "minmax": "each feature was scaled to lie between 0 and 1",
    "zscore": "each feature was standardised",
    "drop": "points with a missing value were left out",
    "median": "missing values were replaced by the feature's median",
}


def _cite(text: str, sources: Cited, cited: Cited) -> str:
    cited.update(sources)
    return prose(text) + (rf"~\cite{{{','.join(sources)}}}" if sources else "")


def _all(phrases: list[str]) -> str:
    return listing(phrases, len(phrases))


def _families(view: View) -> dict[str, list[dict[str, Any]]]:
    """An algorithm's title with its entry in the manifest, or a sweep's name with those of its variants."""
    found: dict[str, list[dict[str, Any]]] = {}
    for name, entry in view.entries.items():
        found.setdefault(view.family(name), []).append(entry)
    return found


def _algorithms(view: View, cited: Cited) -> str:
    names = []
    for title, (entry, *others) in _families(view).items():
        sources = sources_of(entry["name"]) if entry.get("origin") == "built-in" else {}
        names.append(_cite(f"{len(others) + 1} settings of {title}" if others else title, sources, cited))
    return f"We compared {_all(names)}."


def _settings(view: View) -> TextTable:
    cells, rows = view.results.manifest.get("cells") or [], []
    for title, variants in _families(view).items():
        labels = {entry.get("label") for entry in variants}
        values: dict[str, list[Any]] = {
            "population": [c["population"] for c in cells if c["algorithm"] in labels and c.get("population")]
        }
        for entry in variants:
            for name, value in (entry.get("params") or {}).items():
                values.setdefault(name, []).append("automatic" if value is None else value)
        if len(set(values["population"])) == 1 and values["population"][0] == view.config.get("population"):
            del values["population"]
        parts = [
            f"{name} = {' / '.join(dict.fromkeys(map(str, them)))}" for name, them in values.items() if them
        ]
        nothing = "none" if variants[0] else "not known"
        rows.append([Entry(title), Entry(one_line(without_paths(", ".join(parts))) or nothing)])
    return TextTable("parameters", "The algorithms' parameters", ["Algorithm", "Parameters"], [rows], keys=2)


def _datasets(parts: list[View]) -> list[dict[str, Any]]:
    used = {name for view in parts for name in view.datasets}
    return [entry for entry in parts[0].results.manifest.get("datasets") or [] if entry["name"] in used]


def dataset_table(parts: list[View]) -> TextTable | None:
    rows = []
    for entry in _datasets(parts):
        view = next(view for view in parts if entry["name"] in view.datasets)
        k = f"found, up to {entry['k_max']}" if entry.get("k_max") else entry.get("k", "")
        sizes = [entry.get("rows", ""), len(entry.get("features", [])), k]
        rows.append([Entry(view.dataset(entry["name"])), *(Entry(one_line(size)) for size in sizes)])
    notes = list(dict.fromkeys(line for view in parts for line in view.caveats()))
    header = ["Dataset", "Points", "Features", "Clusters"]
    return TextTable("datasets", "The datasets", header, [rows], notes=notes) if rows else None


def _preparation(entries: dict[str, DatasetEntry]) -> list[str]:
    changed: dict[str, list[str]] = {}
    for name, entry in entries.items():
        changes = []
        if entry.missing is not None:
            changes.append(
                _PREPARATIONS.get(str(entry.missing), f"missing values were set to {entry.missing}")
            )
        if entry.scale != "none":
            changes.append(_PREPARATIONS.get(entry.scale, f"the features were scaled by {entry.scale}"))
        for change in changes:
            changed.setdefault(change, []).append(one_line(name))
    return [prose(f"In {_all(names)}, {change}.") for change, names in changed.items()]


def _problems(parts: list[View], cited: Cited) -> list[str]:
    lines = []
    if datasets := _datasets(parts):
        known = dataset_entries(parts[0].results.manifest)
        used = {dataset["name"]: known[dataset["name"]] for dataset in datasets if dataset["name"] in known}
        names = []
        for dataset in datasets:
            built_in = used[dataset["name"]].name if dataset["name"] in used else None
            names.append(_cite(one_line(dataset["name"]), dataset_source(built_in or ""), cited))
        objectives = _all([prose(view.value_title) for view in parts if not view.functions])
        lines.append(rf"The datasets were {_all(names)} (Table~\ref{{tab:datasets}}).")
        lines += [*_preparation(used), f"The objective on them was the {objectives}."]
    suites: dict[tuple[str | None, int], list[dict[str, Any]]] = {}
    for view in parts:
        for entry in view.functions.values():
            suites.setdefault((entry.get("suite"), entry["dimension"]), []).append(entry)
    phrases = []
    for (suite, dimension), entries in suites.items():
        which = _all([f"f{e['number']}" if suite else one_line(e["name"]) for e in entries])
        numbers = [entry.get("number") for entry in entries]
        if (
            suite
            and len(numbers) > 2
            and numbers == list(range(entries[0]["number"], entries[-1]["number"] + 1))
        ):
            which = f"f{numbers[0]} to f{numbers[-1]}"
        name = _cite(f"{which} of the suite {suite}" if suite else which, sources_of(suite or ""), cited)
        phrases.append(f"{name} in {counted(dimension, 'dimension')}")
    if phrases:
        lines.append(f"The benchmark functions were {'; '.join(phrases)}.")
        lines.append("A function's result is the best value found, less its optimum where that is known.")
    return lines


def _protocol(view: View) -> list[str]:
    config, versions = view.config, view.results.manifest.get("versions") or {}
    budgets = {"iterations": "iterations", "evaluations": "evaluations"}
    budgets["evaluations_per_dimension"] = "evaluations for each dimension"
    terms = [f"a budget of {config[key]:,} {unit}" for key, unit in budgets.items() if config.get(key)]
    if config.get("population"):
        terms.append(f"a population of {config['population']}, unless its parameters give another")
    lines, each = [], "Each algorithm"
    if config and (foreign := [view.algorithm(name) for name, entry in view.entries.items() if not entry]):
        lines.append(f"The results of {_all(foreign)} come from elsewhere, under a protocol of their own.")
        each = "Each of the others"
    if config.get("runs") and terms:
        lines.append(f"{each} made {counted(config['runs'], 'run')} on each problem, with {_all(terms)}.")
    if "seed" in config:
        lines.append(f"The seeds of the runs derive from the seed {config['seed']}.")
    if "metabench" in versions:
        lines.append(f"The experiment was run with metabench {versions['metabench']}.")
    return [
        prose(line)
        for line in (*lines, *tuning_sentences(view.results.manifest), *marks.fairness(view), *view.subset())
    ]


def _tests(parts: list[View], cited: Cited) -> list[str]:
    lines = []
    if any(len(view.rows("holm", ALL)) for view in parts):
        lines.append(
            "Over problems, the algorithms were ranked by their mean results. Where the Friedman and "
            "Iman-Davenport tests, corrected for ties, both rejected, Holm's test compared the ranks."
        )
    elif any(len(view.rows("signed_rank", ALL)) for view in parts):
        lines.append("Over problems, mean results were compared by Wilcoxon's signed-rank test.")
    if any(len(view.rows("wilcoxon")) for view in parts):
        lines.append("On each problem, the runs were compared by Wilcoxon's rank-sum test.")
    if not lines:
        return []
    for view in parts:
        if view.control:
            lines.append(
                f"{view.under('The control')} was {view.algorithm(view.control)}, with {view.correction}."
            )
    level = f"All tests are two-sided, at alpha {parts[0].comparison.alpha:g}, and follow the usual practice"
    ties = f"Values within {parts[0].tolerance:g} of each other, relative to the larger, count as ties."
    return [*map(prose, lines), _cite(level, sources_of("tests"), cited) + ".", prose(ties)]


def methods(parts: list[View]) -> tuple[str, str]:
    """methods.tex and references.bib. Results without a manifest can only tell of the tests."""
    view, tables = parts[0], []
    cited: Cited = {}
    first = [_algorithms(view, cited)]
    if view.results.manifest.get("algorithms"):
        first.append(r"Table~\ref{tab:parameters} gives their parameters.")
        tables.append(latex_table(_settings(view), "tab:parameters"))
    if datasets := dataset_table(parts):
        tables.append(latex_table(datasets, "tab:datasets"))
    paragraphs = [first + _protocol(view), _problems(parts, cited), _tests(parts, cited)]
    text = "\n\n".join([*("\n".join(lines) for lines in paragraphs if lines), *tables])
    return text + "\n", "".join(entry + "\n\n" for entry in cited.values())
