"""The page and the plain-text list that a reviewer gets from the audit of a paper or a table."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from metabench.audit.paper import Audit
from metabench.audit.printed_value import FAULTY, SUSPECT, Fault
from metabench.core.groups import grouped
from metabench.core.phrases import counted, one_line
from metabench.records.file_names import AUDIT, FINDINGS, NOTES, PAGE, REFEREE
from metabench.report.audit_section import MEANINGS, audit_section, places
from metabench.report.pages import environment

MOST_PICTURES = 60
MOST_LISTED = 3
"""The list for a referee report gives so many faults of each table, and counts the rest."""


def audit_files(audit: Audit, tables: Mapping[str, pd.DataFrame], pdf: bytes | None) -> dict[str, bytes]:
    """Return report.html and referee.txt. `pdf` is the paper, from which the faults are pictured."""
    rows: list[dict[str, Any]] = []
    named = places(tables[FINDINGS], tables[AUDIT], with_table=bool(audit.paper.tables))
    for fault, place in zip(audit.faults, named, strict=True):
        page = fault.printed_values[0].page
        rows.append(
            {"fault": fault, "place": one_line(f"{place} (page {page})" if page else place), "picture": ""}
        )
    rows.sort(key=lambda row: FAULTY.index(row["fault"].verdict))
    pictured = [row for row in rows if pdf and row["fault"].printed_values[0].box][:MOST_PICTURES]
    if pdf and pictured:
        for row, png in zip(pictured, _pictures(audit, [row["fault"] for row in pictured], pdf), strict=True):
            row["picture"] = "data:image/png;base64," + base64.b64encode(png).decode()
    notes = tables[NOTES]
    result = " ".join(notes["text"][notes["topic"] == "Result"])
    referee = _referee_text(rows, result)
    html = (
        environment()
        .get_template("audit_page.html")
        .render(
            name=one_line(audit.paper.name),
            result=result,
            faults=grouped(rows, lambda row: row["fault"].verdict),
            meanings=MEANINGS,
            statuses=list(notes["text"][notes["topic"] == "Table"]),
            referee=referee,
            audit=audit_section({**tables, NOTES: notes[notes["topic"] != "Table"]}, []),
        )
    )
    return {PAGE: html.encode(), REFEREE: referee.encode()}


def _pictures(audit: Audit, faults: Sequence[Fault], pdf: bytes) -> list[bytes]:
    """Return a PNG of the part of a page that each fault is on."""
    from metabench.tables.pdf_picture import Excerpt, draw_excerpts  # its library is slow to import

    excerpts = []
    for fault in faults:
        block = fault.printed_values[0].block
        assert block is not None
        excerpts.append(
            Excerpt([one.box for one in fault.printed_values if one.box and one.block == block], block)
        )
    return list(draw_excerpts(Path(audit.paper.name), pdf, excerpts))


def _referee_text(rows: list[dict[str, Any]], result: str) -> str:
    """Return the faults as a short numbered list, after the audit's `result`."""
    lines = []
    for same in grouped(rows, lambda row: row["fault"].printed_values[0].table).values():
        for row in same[:MOST_LISTED]:
            ask = " Please check this." if row["fault"].verdict == SUSPECT else ""
            lines.append(one_line(f"{row['place']}: {row['fault'].reason}{ask}"))
        if len(same) > MOST_LISTED:
            lines[-1] += f" The same table has {counted(len(same) - MOST_LISTED, 'further finding')}."
    opening = f"I checked the printed values for arithmetic consistency with metabench. {result}"
    return (
        "\n".join([opening, "", *(f"{number}. {line}" for number, line in enumerate(lines, 1))]).strip()
        + "\n"
    )
