"""The templates of the HTML pages."""

from functools import cache
from importlib.metadata import version

import jinja2

from metabench.audit.printed_value import in_words
from metabench.core.phrases import capital, counted
from metabench.report.table import TextTable

PRINTED_WIDTH = 112
"""How many digits of a table's type fit across a printed page."""


def _printed_panels(table: TextTable) -> list[TextTable]:
    """Cut a wide table into parts that fit on paper. Names may wrap there, and numbers may not."""
    widths = []
    for place, (name, *entries) in enumerate(zip(table.header, *table.rows, strict=True)):
        widest = max(
            (max(len(entry.text), len(entry.spread) + 2, len(entry.printed)) for entry in entries), default=0
        )
        widths.append(min(widest, 26) + 2 if place < table.keys else max(widest, min(len(name), 10)) + 3.5)
    return table.panels(widths, PRINTED_WIDTH)


@cache
def environment() -> jinja2.Environment:
    """Return the Jinja environment of the HTML pages. It escapes all text."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("metabench.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(version=version("metabench"), counted=counted)
    templates.filters.update(printed_panels=_printed_panels, capital=capital, in_words=in_words)
    return templates
