"""Read the sheets of an xlsx workbook as rows of text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError
from metabench.tables.grid import Row, trimmed
from metabench.tables.numerals import Mark

MAX_UNPACKED = 2**28
"""The largest unpacked size of a workbook. Reading one is about twenty times slower than reading text."""


@contextmanager
def open_workbook(path: Path, content: bytes) -> Iterator[Any]:
    """Open a workbook for reading its values. Damage that shows while it is read raises InputError."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # they concern styles and extensions, not values
    try:
        size = sum(part.file_size for part in zipfile.ZipFile(BytesIO(content)).infolist())
        if size > MAX_UNPACKED:
            raise InputError(
                f"{path} unpacks to {size:,} bytes; the limit is {MAX_UNPACKED:,}. Save the sheet as CSV."
            )
        yield openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise InputError(f"{path} is not a readable xlsx workbook ({error}). Save it as CSV.") from None


def sheet_rows(sheet: Any, decimal: Mark | None = None, *, as_shown: bool = False) -> Iterator[Row]:
    """Yield the non-empty rows of a sheet as text, each with its row number.

    Numbers have all their digits or, with `as_shown`, those that the cell's format shows.
    """
    sheet.reset_dimensions()  # some programs write a wrong size, at which the reader would stop
    for line, values in enumerate(sheet.iter_rows(values_only=not as_shown), 1):
        if line > 2**20:
            raise ValueError("more rows than a sheet can have")
        if as_shown:
            values = [_as_shown(cell.value, cell.number_format) for cell in values]
        if values.count(None) < len(values):
            yield line, trimmed([_cell_text(value, decimal) for value in values])


def _cell_text(value: object, decimal: Mark | None) -> str:
    """Return the value of a workbook's cell as text, with the given decimal mark."""
    if isinstance(value, float) and decimal == "comma":
        return repr(value).replace(".", ",")
    return "" if value is None else str(value).replace("\0", "")


def _as_shown(value: object, number_format: str) -> object:
    """Return a number as text with the digits that its format shows, and any other value as it is."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    shown = re.match(r"[#,]*0(?:\.(0+))?(E\+0+|%)?(?![.#0])", number_format)
    if not shown:
        return f"{value:.15g}"
    style = {"": "f", "%": "%", "E": "E"}[(shown[2] or "")[:1]]
    return f"{value:.{len(shown[1] or '')}{style}}"
