"""Tables for a spreadsheet: one table as CSV, and all as a workbook."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from io import BytesIO
from typing import Any

import pandas as pd
import xlsxwriter

from metabench.core.files import csv_bytes
from metabench.report.table import EMPTY, Entry, TextTable

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]\d+)?")
_LONGEST_SHEET_NAME = 31  # Excel's limit


def _unstacked(table: TextTable) -> Iterator[list[Entry]]:
    """Yield the header and the rows with one value in each cell, and with every row's labels filled in.

    A standard deviation, and the signs beside a value, get rows of their own.
    """
    is_stacked = any(entry.spread or entry.mark or entry.flag for row in table.rows for entry in row)
    yield list(map(Entry, [*table.header[: table.keys], *[""] * is_stacked, *table.header[table.keys :]]))
    first = Entry("")
    for row in table.rows:
        first = row[0] if row[0].text else first
        labels, entries = [first, *row[1 : table.keys]], row[table.keys :]
        spreads = [Entry(entry.spread) for entry in entries]
        signs = [Entry(f"({entry.mark}){entry.flag}" if entry.mark else entry.flag) for entry in entries]
        has_spreads = any(entry.text for entry in spreads)
        yield [*labels, *[Entry("Mean" if has_spreads else "")] * is_stacked, *entries]
        if has_spreads:
            yield [*labels, Entry("Std"), *spreads]
        if any(entry.text for entry in signs):
            yield [*labels, Entry("Sign"), *signs]


def table_csv(table: TextTable) -> bytes:
    """Return a table as CSV, with its numbers as they are shown."""
    header, *rows = ([entry.text for entry in row] for row in _unstacked(table))
    cells = [["" if text == EMPTY else text for text in row] for row in rows]
    return csv_bytes(pd.DataFrame(cells, columns=header, dtype=object))


def _sheet_names(paths: list[str]) -> list[str]:
    """Return a distinct name that Excel allows for each table's path."""
    names: list[str] = []
    for place, path in enumerate(paths, 1):
        name = re.sub(r"[^\w.+-]", " ", path)
        if len(name) > _LONGEST_SHEET_NAME or name.casefold() in map(str.casefold, names):
            name = f"({place}) {name}"[:_LONGEST_SHEET_NAME]
        names.append(name)
    return names


def _number_format(text: str) -> str:
    """Return the format under which Excel shows a number as this text does."""
    decimals = len(text.partition("e")[0].partition(".")[2])
    return f"0.{'0' * decimals}".rstrip(".") + ("E+00" if "e" in text else "")


def workbook(tables: Mapping[str, TextTable]) -> bytes:
    """Return an Excel workbook with a sheet for each table. Names stay text, whatever they look like."""
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same tables give the same file
        style: Any = cache(lambda **properties: book.add_format(properties))
        for name, table in zip(_sheet_names(list(tables)), tables.values(), strict=True):
            sheet, (header, *rows) = book.add_worksheet(name), _unstacked(table)
            labels = len(header) - len(table.header) + table.keys
            sheet.write_string(0, 0, table.title, style(bold=True))
            for column, entry in enumerate(header):
                align = "left" if column < labels else "right"
                sheet.write_string(1, column, entry.text, style(bold=True, top=1, bottom=1, align=align))
                width = max(len(row[column].text) for row in (header, *rows))
                sheet.set_column(column, column, min(width, 40) + 3)
            for line, row in enumerate(rows, 2):
                for column, entry in enumerate(row):
                    if column >= labels and _NUMBER.fullmatch(entry.text):
                        shown = style(bold=entry.best, num_format=_number_format(entry.text))
                        sheet.write_number(line, column, float(entry.text), shown)
                    elif entry.text:
                        align = "left" if column < labels else "right"
                        sheet.write_string(line, column, entry.text, style(align=align))
            for line, note in enumerate(table.printed_notes, len(rows) + 3):
                sheet.write_string(line, 0, note)
            sheet.freeze_panes(2, labels)
    return content.getvalue()
