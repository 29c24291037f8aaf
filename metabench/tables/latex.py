"""Read the tables of a LaTeX document as grids, with pylatexenc."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from metabench.core.errors import InputError
from metabench.tables.grid import Cell, Grid, Spanned, spanned_grid

Rows = list[tuple[int, dict[int, Spanned]]]

_TABULARS = {
    **dict.fromkeys(["tabular", "longtable", "supertabular", "tabu", "tblr", "NiceTabular"], "[{"),
    **dict.fromkeys(["tabular*", "tabularx", "tabulary"], "{[{"),
}
_FLOATS = ["table", "table*", "sidewaystable", "sidewaystable*"]
_WRAPPERS = {
    "multicolumn": "{{{",
    "multirow": "[{[{[{",
    "textcolor": "[{{",
    "colorbox": "[{{",
    "rotatebox": "[{{",
    "raisebox": "{[[{",
    "smash": "[{",
    "makebox": "[[{",
    "parbox": "[{{",
    "caption": "*[{",
    "tbl": "{",
    **dict.fromkeys(["makecell", "shortstack", "thead", "num"], "[{"),
    **dict.fromkeys(
        [
            "textbf",
            "mathbf",
            "boldsymbol",
            "bm",
            "textit",
            "emph",
            "underline",
            "mathit",
            "mbox",
            "textsuperscript",
        ],
        "{",
    ),
}
"""Macros whose last argument is their text."""
_SILENT = {
    **dict.fromkeys(["cellcolor", "rowcolor", "color", "cite", "citep", "footnote", "tnote"], "[{"),
    **dict.fromkeys(["cline", "cmidrule", "hhline", "label", "phantom", "hphantom", "noalign"], "{"),
    **dict.fromkeys(["hspace", "vspace", "Xhline", "ref", "citet", "arrayrulecolor"], "*{"),
    **dict.fromkeys(["Xcline", "setlength", "fontsize"], "{{"),
    **dict.fromkeys(["toprule", "midrule", "bottomrule", "addlinespace"], "["),
    "rule": "[{{",
    "specialrule": "{{{",
}


@cache
def _grammar() -> Any:
    """Return pylatexenc's grammar, with the arguments of the macros and environments of tables."""
    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    grammar = latexwalker.get_default_latex_context_db()
    grammar.add_context_category(
        "tables",
        macros=[macrospec.MacroSpec(name, given) for name, given in (_WRAPPERS | _SILENT).items()],
        environments=[macrospec.EnvironmentSpec(name, given) for name, given in _TABULARS.items()],
        prepend=True,
    )
    return grammar


def _parse(source: str) -> list[Any]:
    """Parse LaTeX into pylatexenc's nodes."""
    # The trimming of a rule is in round brackets, which are no argument to the parser.
    source = re.sub(r"(\\cmidrule)(\[[^\]\n]*\])?\([^)\n]*\)", r"\1", source)
    try:
        return latexwalker.LatexWalker(source, _grammar(), tolerant_parsing=True).get_latex_nodes()[0]
    except (latexwalker.LatexWalkerError, RecursionError):
        raise InputError("its LaTeX cannot be parsed. Give only the table's environment.") from None


def _arguments(node: Any) -> list[Any]:
    return getattr(getattr(node, "nodeargd", None), "argnlist", None) or []


def _children(node: Any) -> list[Any]:
    return [child for child in getattr(node, "nodelist", None) or _arguments(node) if child is not None]


def _text(nodes: list[Any]) -> str:
    """Return the text that some nodes would print, without citations and formatting."""
    pieces = []
    for node in nodes:
        macro = getattr(node, "macroname", None)
        if node is None or macro in _SILENT:
            continue
        if macro in _WRAPPERS:
            pieces.append("^" if macro == "textsuperscript" else "")
            pieces.append(_text(_arguments(node)[-1:]))
        elif hasattr(node, "nodelist"):
            pieces.append(_text(node.nodelist))
        else:
            pieces.append(getattr(node, "chars", None) or _converter().node_to_text(node))
    return "".join(pieces)


@cache
def _converter() -> Any:
    return latex2text.LatexNodes2Text()


def plain_text(source: str) -> str:
    """Return the text that a piece of LaTeX would print."""
    return _text(_parse(re.sub(r"(?<!\\)%", r"\\%", source)))


def _find(nodes: list[Any], attribute: str, names: Any) -> Iterator[Any]:
    """Yield the outermost nodes whose `attribute` is one of `names`."""
    for node in nodes:
        if getattr(node, attribute, None) in names:
            yield node
        else:
            yield from _find(_children(node), attribute, names)


def _span(nodes: list[Any], macro: str, place: int) -> int:
    """Return the count that is argument `place` of a cell's multirow or multicolumn, or else 1."""
    for node in _find(nodes, "macroname", [macro]):
        given = _text(_arguments(node)[place : place + 1]).strip()
        if re.fullmatch(r"-?[1-9]\d{0,2}", given):
            return int(given)
    return 1


def _starts_bold(nodes: list[Any]) -> bool:
    """Return whether a cell's first digit comes after a macro for bold type."""
    source = "".join(node.latex_verbatim() for node in nodes)
    return re.match(r"\D*\\(textbf|mathbf|bf|bfseries|boldsymbol|bm)\b", source) is not None


def _rows(nodes: list[Any], source: str) -> Rows:
    """Split the nodes of a tabular into rows, each with its line number and its cells by column."""
    rows: list[list[list[Any]]] = [[[]]]
    for node in nodes:
        if getattr(node, "macroname", None) in ("\\", "tabularnewline"):
            rows.append([[]])
        elif getattr(node, "specials_chars", None) == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(node)
    found = []
    for row in rows:
        cells, j = {}, 0
        for cell in row:
            text = Cell(_text(cell), is_bold=True) if _starts_bold(cell) else _text(cell)
            cells[j] = Spanned(text, _span(cell, "multirow", 1), abs(_span(cell, "multicolumn", 0)))
            j += cells[j].columns
        found.append((source.count("\n", 0, row[-1][0].pos if row[-1] else 0) + 1, cells))
    return found


def latex_grids(source: str) -> list[Grid]:
    """Return a grid for each table. Bare rows, with no environment around them, are one table."""
    nodes = _parse(source)
    captions: dict[int, str] = {}
    is_paper = "\\begin{document}" in source
    for number, floating in enumerate(_find(nodes, "environmentname", _FLOATS), 1):
        caption = _text(list(_find(floating.nodelist, "macroname", ["caption", "tbl"])))
        caption = f"Table {number}. {caption}" if is_paper and caption else caption
        captions |= {table.pos: caption for table in _find(floating.nodelist, "environmentname", _TABULARS)}
    tables = list(_find(nodes, "environmentname", _TABULARS))
    if not tables:
        return [spanned_grid("", _rows(nodes, source))]
    return [spanned_grid(captions.get(table.pos, ""), _rows(table.nodelist, source)) for table in tables]
