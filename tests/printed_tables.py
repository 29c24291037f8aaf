"""Write tables of runs as papers print them, in every layout and format that the audit reads."""

import csv
import html
import io
from itertools import product
from pathlib import Path

import openpyxl

from metabench.audit.judge import audit_paper
from metabench.audit.paper import Paper
from metabench.audit.printed_value import to_audit
from metabench.importers.printed import Stated, read_printed

HEADINGS = {"d": "Dataset", "a": "Algorithm", "s": "Criteria"}
LAYOUTS = ["da|s", "ad|s", "ds|a", "as|d", "sd|a", "d|as", "a|ds", "d|sa", "s|da"]
"""Each layout lists the row labels and then the column labels, the outer first.

The letters stand for dataset, algorithm and statistic.
"""


def read(content, **stated):
    """Read a table from text or bytes, and return its printed values and notes."""
    content = content.encode() if isinstance(content, str) else content
    observations, notes, _ = read_printed(content, Path("t"), Stated(**stated))
    return to_audit(observations), notes


def audited(content, results=None, **stated):
    """Return the audit of a table, compared with `results` if they are given."""
    content = content.encode() if isinstance(content, str) else content
    observations, notes, tables = read_printed(content, Path("t"), Stated(**stated))
    return audit_paper(Paper("t", to_audit(observations), notes, tables=tables), results)


def faults(content, **stated):
    """Audit a table, and return the rule, verdict and printed values of each fault."""
    found = audited(content, **stated).faults
    return [(fault.rule, fault.verdict, [entry.printed for entry in fault.printed_values]) for fault in found]


def said(audit, topic):
    """Return an audit's notes on one topic as a single string."""
    return " ".join(note.text for note in audit.notes if note.topic == topic)


def arrange(cells, layout):
    """Arrange cells in a layout, as rows of (text, rows spanned, columns spanned).

    A position that another cell spans holds None.
    """
    names = {axis: list(dict.fromkeys(key[i] for key in cells)) for i, axis in enumerate("das")}
    down, across = layout.split("|")
    rows, columns = (list(product(*(names[axis] for axis in side))) for side in (down, across))

    def label(keys, i, level):
        span = sum(other[: level + 1] == keys[i][: level + 1] for other in keys)
        return (keys[i][level], span) if i % span == 0 else None

    grid = []
    for level in range(len(across)):
        corner = [None if level else (HEADINGS[axis], len(across), 1) for axis in down]
        labels = (label(columns, j, level) for j in range(len(columns)))
        grid.append(corner + [found and (found[0], 1, found[1]) for found in labels])
    for i, row in enumerate(rows):
        grid.append([(found := label(rows, i, level)) and (*found, 1) for level in range(len(down))])
        for column in columns:
            named = dict(zip(down + across, row + column, strict=True))
            grid[-1].append((cells[named["d"], named["a"], named["s"]], 1, 1))
    return grid


def _texts(grid, middle):
    """Return a grid's texts, with each name at the top of its block or else in the `middle` of it."""
    texts = [[""] * len(row) for row in grid]
    for i, row in enumerate(grid):
        for j, cell in enumerate(row):
            if cell:
                texts[i + (cell[1] // 2 if middle and i else 0)][j] = cell[0]
    return texts


def as_tabs(grid, middle):
    """Write a grid as tab-separated text."""
    return "\n".join("\t".join(row) for row in _texts(grid, middle))


def as_csv(grid, middle):
    """Write a grid as CSV."""
    text = io.StringIO()
    csv.writer(text).writerows(_texts(grid, middle))
    return text.getvalue()


def as_copied_from_a_page(grid, middle):
    """Write a grid as it is copied from a web page, which omits the positions that a cell spans."""
    return "\n".join("\t".join(cell[0] for cell in row if cell) for row in grid)


def as_copied_from_a_pdf(grid, middle):
    """Write a grid as it is copied from a PDF, with single spaces and no empty cells."""
    return "\n".join(" ".join(filter(None, row)) for row in _texts(grid, middle))


def as_markdown(grid, middle):
    """Write a grid as a Markdown table, with its last value in bold."""
    lines = [f"| {' | '.join(row)} |" for row in _texts(grid, middle)]
    lines[-1] = lines[-1].replace(grid[-1][-1][0], f"**{grid[-1][-1][0]}**")
    return "\n".join([lines[0], "|:--" * len(grid[0]) + "|", *lines[1:]])


def as_html(grid, middle):
    """Write a grid as an HTML table with merged cells."""

    def cell(text, rows, columns):
        text = html.escape(text).replace("^{", "<sup>").replace("}", "</sup>")
        return f'<td rowspan="{rows}" colspan={columns}><b>{text}</b></td>'

    return "<table>" + "".join(f"<tr>{''.join(cell(*one) for one in row if one)}</tr>" for row in grid)


def as_latex(grid, middle):
    """Write a grid as a LaTeX tabular with merged cells, rules and comments."""
    lines = []
    for row in grid:
        cells, covered = [], 0
        for cell in row:
            if covered:
                covered -= 1
                continue
            text, rows, columns = cell or ("", 1, 1)
            if text[:1].isdigit():
                text = "$\\mathbf{" + text.replace("±", "\\pm").replace("\u00d7", "\\times") + "}$"
            text = f"\\multirow{{{rows}}}{{*}}{{{text}}}" if rows > 1 else text
            cells.append(f"\\multicolumn{{{columns}}}{{c|}}{{{text}}}" if columns > 1 else text)
            covered = columns - 1
        lines.append(" & ".join(cells) + " \\\\ \\cmidrule(lr){2-3} % a & b")
    return "\n".join(["\\begin{tabular}{l|rr}\\toprule", *lines, "\\bottomrule\\end{tabular}"])


def as_workbook(grid, middle):
    """Return a grid as the bytes of an xlsx workbook with merged cells."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    for i, row in enumerate(grid, 1):
        for j, cell in enumerate(row, 1):
            if cell:
                book.active.cell(i, j, cell[0].replace("{", "").replace("}", ""))
                book.active.merge_cells(None, i, j, i + cell[1] - 1, j + cell[2] - 1)
    book.save(content)
    return content.getvalue()


FORMATS = [
    as_tabs,
    as_csv,
    as_copied_from_a_page,
    as_copied_from_a_pdf,
    as_markdown,
    as_html,
    as_latex,
    as_workbook,
]
