"""Tables as GitHub-flavoured Markdown."""

import html
import re

from metabench.report.table import Entry, TextTable

_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is plain


def escape(text: str) -> str:
    """Escape text so that Markdown shows it literally."""
    return _SPECIAL.sub(r"\\\g<0>", html.escape(text, quote=False))


def _cell(cell: Entry) -> str:
    """Return the Markdown for one cell of a table, with its std, its marks and any printed value under it."""
    text = escape(f"{cell.text} ± {cell.spread}" if cell.spread else cell.text)
    if cell.printed:
        marked = "\N{NO-BREAK SPACE}".join(filter(None, [text, cell.flag]))
        return f"{marked}<br><sub>{escape(cell.printed)}</sub>"
    text = (f"**{text}**" if cell.best else text) + cell.flag
    return f"{text} ({cell.mark})" if cell.mark else text


def paragraph(text: str) -> str:
    """Escape a paragraph, so that a name at its start does not open a heading or a list."""
    return re.sub(r"^(\d*)([#+.)-])", r"\1\\\2", escape(text))


def grid(table: TextTable) -> str:
    """Return a table's header and rows as Markdown."""
    rule = [":--" if place < table.keys else "--:" for place in range(len(table.header))]
    rows = [list(map(escape, table.header)), rule, *([_cell(cell) for cell in row] for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(table: TextTable) -> str:
    """Return a table with its title and notes as Markdown."""
    return "\n\n".join([paragraph(table.title), grid(table), *map(paragraph, table.printed_notes)]) + "\n"
