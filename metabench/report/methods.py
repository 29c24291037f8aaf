"""methods.tex and references.bib: the protocol of an experiment, from its manifest."""

from metabench.core.groups import grouped
from metabench.core.phrases import counted, listing, one_line
from metabench.records.columns import ALL
from metabench.records.tasks import DataInfo, TaskInfo
from metabench.report import marks
from metabench.report.latex import prose
from metabench.report.latex_tables import latex_table
from metabench.report.problem_sets import suite_title
from metabench.report.references import sources_of
from metabench.report.setup_tables import families, setup_tables, used_datasets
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
    return listing(phrases, None)


def _algorithms(view: View, cited: Cited) -> str:
    """Return the sentence that lists the algorithms, and add their sources to `cited`."""
    names, ablations = [], []
    for title, (about, *others) in families(view).items():
        if about.parent in view.about:
            ablations.append(prose(f"{title} is an ablation of {view.algorithm(about.parent)}."))
            continue
        sources = {} if about.origin == "plug-in" else sources_of(about.name.partition(":")[0])
        names.append(_cite(f"{len(others) + 1} settings of {title}" if others else title, sources, cited))
    if ablations:
        ablations.append("An ablation is compared with its parent alone, and is not ranked with the others.")
    return " ".join([f"We compared {_all(names)}.", *ablations])


def _preparation(datasets: list[DataInfo]) -> list[str]:
    """Return a sentence for each way in which some datasets were scaled or changed."""
    changed: dict[str, list[str]] = {}
    for data in datasets:
        changes = []
        if data.missing is not None:
            changes.append(_PREPARATIONS.get(str(data.missing), f"missing values were set to {data.missing}"))
        if data.scale != "none":
            changes.append(_PREPARATIONS.get(data.scale, f"the features were scaled by {data.scale}"))
        for change in changes:
            changed.setdefault(change, []).append(one_line(data.name))
    return [prose(f"In {_all(names)}, {change}.") for change, names in changed.items()]


def _problems_with_data(parts: list[View], cited: Cited) -> list[str]:
    """Return the sentences on the datasets and their objectives, and add their sources to `cited`."""
    if not (datasets := used_datasets(parts)):
        return []
    names = [_cite(one_line(data.name), sources_of(f"data:{data.built_in}"), cited) for data in datasets]
    on_data = [view for view in parts if any(data.name in view.datasets for data in datasets)]
    return [
        rf"The datasets were {_all(names)} (Table~\ref{{tab:datasets}}).",
        *_preparation(datasets),
        f"The objective on them was the {_all([prose(view.value_title) for view in on_data])}.",
        *_agreement(on_data, cited),
    ]


def _agreement(parts: list[View], cited: Cited) -> list[str]:
    """Return the sentence on how partitions were scored against the true classes, if any were."""
    if not any("ari" in view.quality_scores for view in parts):
        return []
    ari = _cite("the adjusted Rand index (ARI)", sources_of("ari"), cited)
    nmi = _cite("the normalised mutual information (NMI)", sources_of("nmi"), cited)
    return [f"Each run's partition was compared with the true classes by {ari}, {nmi} and the accuracy."]


def _members(tasks: list[TaskInfo]) -> str:
    """Name the problems of one suite by their numbers, and any others by their names."""
    numbers = [task.number for task in tasks if task.number is not None]
    if not numbers:
        return _all([one_line(task.dataset) for task in tasks])
    is_long_run = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1))
    which = f"F{numbers[0]} to F{numbers[-1]}" if is_long_run else _all([f"F{number}" for number in numbers])
    numbering = " (in its first numbering, which counts 1 and 3 to 30)" if tasks[0].suite == "cec2017" else ""
    return f"{which} of the {suite_title(tasks[0].suite or '')} suite{numbering}"


def _problems_without_data(view: View, cited: Cited) -> list[str]:
    """Return the sentences on functions, designs or images, and add their sources to `cited`."""
    if view.kind == "image":
        return [
            _cite(
                f"Multilevel thresholding maximised the {view.value_title}", sources_of(view.objective), cited
            )
            + prose(f" on {_all(list(map(one_line, view.datasets)))}, where m counts the thresholds."),
            "The exact optimum comes from dynamic programming. In a segmented image each pixel takes the "
            "mean of its class, and the image is compared with the original by PSNR and "
            + _cite("SSIM", sources_of("ssim"), cited)
            + ".",
        ]
    if view.kind == "design":
        sources = sources_of("designs") if any(task.suite for task in view.tasks.values()) else {}
        return [
            _cite(f"The design problems were {_all(list(map(one_line, view.datasets)))}", sources, cited)
            + ".",
            _cite("A feasible solution always beat an infeasible one", sources_of("feasibility"), cited)
            + ", and of two infeasible ones the smaller sum of violations won.",
            "A run's result is its best feasible solution.",
        ]
    suites: dict[tuple[str | None, int | None], list[TaskInfo]] = {}
    for name, task in view.tasks.items():
        if name not in view.manifest.dataset:
            suites.setdefault((task.suite, task.dimension), []).append(task)
    if not suites:
        return []
    phrases = [
        _cite(_members(tasks), sources_of(suite or ""), cited)
        + (f" in {counted(dimension, 'dimension')}" if dimension else "")
        for (suite, dimension), tasks in suites.items()
    ]
    minus_optimum = ", minus its optimum where that is known" if view.with_optimum else ""
    return [
        f"The benchmark {view.noun}s were {'; '.join(phrases)}.",
        f"A {view.noun}'s result is the best value found{minus_optimum}.",
    ]


def _restricted(view: View) -> list[str]:
    """Return a sentence on the algorithms that ran on some kinds of problem only."""
    manifest, kinds = view.manifest, {}
    for label in view.about if manifest.skipped else []:
        tasks = (manifest.task.get(cell.name[:2]) for cell in manifest.cells if cell.algorithm == label)
        kinds[view.algorithm(label)] = tuple(dict.fromkeys(f"the {task.kind}s" for task in tasks if task))
    everything = len({task.kind for task in manifest.tasks})
    return [
        f"{_all(names)} ran only on {_all(list(own))}."
        for own, names in grouped(kinds, kinds.__getitem__).items()
        if 0 < len(own) < everything
    ]


def _protocol(view: View) -> list[str]:
    """Return the sentences on the runs, the population, the budget and any tuning."""
    config, versions = view.manifest.config, view.manifest.versions
    budgets = {"iterations": "iterations", "evaluations": "evaluations"}
    budgets["evaluations_per_dimension"] = "evaluations for each dimension"
    terms = [f"a budget of {config[key]:,} {unit}" for key, unit in budgets.items() if config.get(key)]
    if config.get("population"):
        terms.append(f"a population of {config['population']}, unless its parameters give another")
    lines, each = [], "Each algorithm"
    if config and (
        foreign := [view.algorithm(label) for label, about in view.about.items() if not about.name]
    ):
        lines.append(f"The results of {_all(foreign)} come from elsewhere, under a protocol of their own.")
        each = "Each of the others"
    if view.manifest.runs or terms:
        runs = counted(view.manifest.runs, "run") if view.manifest.runs else "its runs"
        lines.append(f"{each} made {runs} on each problem{', with ' if terms else ''}{_all(terms)}.")
    lines += view.results.protocols
    if "seed" in config:
        lines.append(f"The runs' random seeds derive from the base seed {config['seed']}.")
    if "metabench" in versions:
        lines.append(f"The experiment was run with metabench {versions['metabench']}.")
    lines += _restricted(view)
    return list(map(prose, [*lines, *tuning_sentences(view.manifest), *marks.fairness(view), *view.subset()]))


def _tests(parts: list[View], cited: Cited) -> list[str]:
    """Return the sentences on the statistical tests that were made, and add their sources to `cited`."""
    lines = []
    if any(len(view.rows("holm", ALL)) for view in parts):
        lines.append(
            "Over problems, the algorithms were ranked by their mean results, and Holm's post-hoc test "
            "compared the ranks. Its differences count only where the Friedman and Iman-Davenport tests, "
            "corrected for ties, both rejected."
        )
    elif any(len(view.rows("signed_rank", ALL)) for view in parts):
        lines.append("Over problems, mean results were compared by Wilcoxon's signed-rank test.")
    if any(len(view.rows("wilcoxon")) for view in parts):
        lines.append("On each problem, the runs were compared by the Wilcoxon rank-sum (Mann-Whitney) test.")
    if not lines:
        return []
    controls = grouped((view for view in parts if view.control), lambda view: (view.control, view.picked))
    for view, *others in controls.values():
        for one in [view, *others] if len(controls) > 1 else [view]:
            subject = one.under("The control") if len(controls) > 1 else "The control"
            lines.append(f"{subject} was {one.algorithm(one.control)}, with {one.correction}.")
    level = (
        f"All tests are two-sided, at a significance level of {parts[0].comparison.alpha:g}, and follow the "
        "usual practice"
    )
    tolerance = f"{parts[0].tolerance:g}".replace("e-0", "e-")
    ties = f"Values within {tolerance} of each other, relative to the larger, count as ties."
    return [*map(prose, lines), _cite(level, sources_of("tests"), cited) + ".", prose(ties)]


def methods(parts: list[View]) -> tuple[str, str]:
    """Return the texts of methods.tex and references.bib. Without a manifest they tell only of the tests."""
    view = parts[0]
    cited: Cited = {}
    first = [_algorithms(view, cited)]
    if view.manifest.algorithms:
        first.append(r"Table~\ref{tab:parameters} gives the parameters.")
    tables = [latex_table(table, f"tab:{table.name}") for table in setup_tables(parts)]
    paragraphs = [first + _protocol(view), _problems_with_data(parts, cited)]
    paragraphs += [_problems_without_data(part, cited) for part in parts]
    paragraphs.append(_tests(parts, cited))
    text = "\n\n".join([*("\n".join(lines) for lines in paragraphs if lines), *tables])
    return text + "\n", "".join(entry + "\n\n" for entry in cited.values())
