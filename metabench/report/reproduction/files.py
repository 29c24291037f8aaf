"""The files of the folder reproduction/: its README.md, and each table as CSV and as LaTeX."""

from collections.abc import Collection

from metabench.core.files import csv_bytes
from metabench.records.file_names import REPRODUCTION_PAGE
from metabench.report import latex
from metabench.report.latex_tables import latex_table
from metabench.report.markdown import escape, grid, paragraph
from metabench.report.reproduction.document import Exhibit, Reproduction


def _section(exhibit: Exhibit, has_picture: bool) -> list[str]:
    """Return the paragraphs of one table or figure in README.md."""
    lines = [f"## {escape(exhibit.heading)}", paragraph(exhibit.caption)]
    if table := exhibit.side_by_side:
        links = f"[CSV]({exhibit.name}.csv), [LaTeX]({exhibit.name}.tex)"
        small_print = escape(" ".join(table.notes))
        return [
            *lines,
            grid(table),
            paragraph(" ".join(exhibit.sentences)),
            f"<sub>{small_print} Files: {links}.</sub>",
        ]
    if not has_picture:
        return [*lines, Reproduction.not_drawn]
    return [*lines, f"![{exhibit.heading}]({exhibit.name}.png)", paragraph(" ".join(exhibit.sentences))]


def reproduction_files(document: Reproduction, pictures: Collection[str]) -> dict[str, bytes]:
    """Return README.md and each table's CSV and LaTeX, by their paths. `pictures` are the figures drawn."""
    found = {}
    lines = [f"# {escape(document.title)}: its tables beside our runs", *map(paragraph, document.paragraphs)]
    if document.claims:
        rows = [
            f"| {escape(claim['claim'])} | {claim['finding'].replace('_', ' ')} | "
            f"{escape(claim.get('in_short', ''))} |"
            for claim in document.claims
        ]
        lines.append(
            "\n".join(["| The paper's claim | By our runs | Evidence |", "| :-- | :-- | :-- |", *rows])
        )
    for exhibit in document.exhibits:
        lines += _section(exhibit, exhibit.stem in pictures)
        if exhibit.table:
            source = (
                f" It follows {exhibit.heading} of {document.title}."
                if exhibit.name.startswith("table")
                else ""
            )
            ours = exhibit.table.text_table(f"{exhibit.caption}{source}", with_printed=False)
            label = latex.label("tab", "reproduction", exhibit.name)
            found[f"{exhibit.stem}.tex"] = latex_table(ours, label, in_one_piece=True).encode()
            found[f"{exhibit.stem}.csv"] = csv_bytes(exhibit.table.frame())
    return found | {REPRODUCTION_PAGE: ("\n\n".join(filter(None, lines)) + "\n").encode()}
