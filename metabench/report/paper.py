"""paper.tex: the methods, and for each objective its conclusions with the tables and figures behind them."""

from collections.abc import Iterator
from typing import NamedTuple

from metabench.core.files import safe_name
from metabench.core.phrases import capital, listing, one_line
from metabench.report import conclusions, latex
from metabench.report.parts import Part

_PREAMBLE = r"""% Compile in this folder: pdflatex paper, bibtex paper, and pdflatex paper twice more.
\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,flafter}
\sloppy
% Let tables and figures fill a page, from its top.
\setcounter{topnumber}{4}\setcounter{dbltopnumber}{4}\setcounter{totalnumber}{6}
\renewcommand{\topfraction}{0.95}\renewcommand{\dbltopfraction}{0.95}\renewcommand{\textfraction}{0.05}
\renewcommand{\floatpagefraction}{0.7}\renewcommand{\dblfloatpagefraction}{0.7}
\makeatletter\setlength{\@fptop}{0pt}\setlength{\@fpsep}{20pt}
\setlength{\@dblfptop}{0pt}\setlength{\@dblfpsep}{20pt}\makeatother
"""
_TABLES = {
    "means": "the mean and standard deviation of the results",
    "summary": "the results",
    "feasible": "the feasible runs",
    "holm": "",
    "cec-score": "",
    "shift": "",
    "gap": "",
    "design": "the best designs",
    "quality": "",
    "ablation": "",
}
"""How the names of the paper's tables begin, with what they give unless a conclusion cites them."""
_FIGURES = {
    "critical-difference-all": "the mean ranks",
    "sweep": "the effect of the parameters",
    "mean-convergence": "the convergence curves",
    "boxes": "the spread of the runs",
    "clusters": "the clusters",
    "segmented": "the segmented images",
    "search": "the search behaviour",
}
_FLOATS_AT_ONCE = 16  # LaTeX holds few


class _Float(NamedTuple):
    kind: str
    """Its key in _TABLES or _FIGURES."""
    label: str
    path: str


def _tables(part: Part) -> Iterator[_Float]:
    for kind in _TABLES:
        for table in (*part.tables, *part.tests):
            if table.name.startswith(kind) and not table.extra:
                label = latex.label("tab", part.folder, table.name)
                yield _Float(kind, label, f"tables/{part.folder}/{table.name}.tex")


def _figures(part: Part) -> Iterator[_Float]:
    """Yield the paper's figures. It shows the search of the control alone, if that was traced."""
    view = part.view
    traced = [label for label in view.algorithms if view.about[label].traced]
    shown = view.control if view.control in traced else next(iter(traced), "")
    for kind in _FIGURES:
        for stem, drawing in part.figures.items():
            is_wanted = kind != "search" or drawing.name.partition("+")[0] == f"search-{safe_name(shown)}"
            if drawing.name.startswith(kind) and is_wanted:
                yield _Float(kind, latex.label("fig", part.folder, drawing.name), f"{stem}.tex")


def _reference(word: str, floats: list[_Float], kind: str) -> str:
    """Return a phrase such as `Tables 3 and 4` for the floats of one kind, or nothing if there are none."""
    references = [rf"\ref{{{one.label}}}" for one in floats if one.kind == kind]
    if len(references) > 2:
        return f"{word}s~{references[0]} to~{references[-1]}"
    return f"{word}{'s' * (len(references) > 1)}~{listing(references)}" if references else ""


def _guide(word: str, verb: str, floats: list[_Float], contents: dict[str, str]) -> str:
    """Return a sentence such as `Figure 1 shows the mean ranks, and Figure 2 the convergence curves.`"""
    clauses: list[str] = []
    for kind, content in contents.items():
        if content and (reference := _reference(word, floats, kind)):
            own_verb = "" if clauses else f" {verb}" if reference.startswith(f"{word}s") else f" {verb}s"
            clauses.append(f"{reference}{own_verb} {content}")
    return listing(clauses, None, last=", and ") + "." if clauses else ""


def _heading(part: Part) -> str:
    view = part.view
    if view.kind == "function" or view.kind == "design":
        kind = "benchmark functions" if view.kind == "function" else "design problems"
        return f"Results on the {kind}" + (f" ({view.title})" if view.objective.endswith("maximised") else "")
    work = {"dataset": "Clustering", "image": "Thresholding"}.get(view.kind) if view.tasks else None
    return f"{work} by the {view.title}" if work else f"Results in {view.title}"


def _section(part: Part) -> list[str]:
    """Return the lines of one objective's section. It ends its last page, so that no float leaves it."""
    tables, figures = list(_tables(part)), list(_figures(part))
    paragraphs = [_guide("Table", "give", tables, _TABLES)]
    for claim in conclusions.claims(part.view):
        text = latex.prose(claim.text)
        if not _TABLES.get(claim.table) and (reference := _reference("Table", tables, claim.table)):
            text += f" See {reference}."
        paragraphs.append("\n".join([text, *map(latex.prose, claim.caveats)]))
    paragraphs += ["\n".join(map(latex.prose, part.view.notes)), _guide("Figure", "show", figures, _FIGURES)]
    lines = [
        rf"\section{{{latex.prose(capital(_heading(part)))}}}",
        "\n\n".join(filter(None, paragraphs)),
        "",
    ]
    floats = [*tables, *figures]
    for place, one in enumerate(floats, 1):
        lines.append(rf"\input{{{one.path}}}")
        if place % _FLOATS_AT_ONCE == 0 or place == len(floats):
            lines.append(r"\clearpage")
    return [*lines, ""]


def paper(parts: list[Part], *, cites: bool) -> str:
    """Return the text of paper.tex."""
    title = latex.prose(one_line(parts[0].view.results.name))
    lines = [_PREAMBLE + rf"\title{{{title}}}\author{{}}\date{{}}", r"\begin{document}", r"\maketitle", ""]
    lines += [r"\section{Experimental setup}", r"\input{methods}", r"\clearpage", ""]
    for part in parts:
        lines += _section(part)
    if cites:
        lines += [r"\bibliographystyle{ieeetr}", r"\bibliography{references}"]
    return "\n".join([*lines, r"\end{document}", ""])
