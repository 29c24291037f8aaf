"""Each format's reader, brought to one shape: numbered rows of text."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError
from metabench.tables.columns import find_column, hint
from metabench.tables.numerals import Mark, kind

MAX_BYTES = 2**30
MAX_UNPACKED = 2**28
"""Of a workbook, whose reader is some twenty times slower."""
MAX_LINE = 2**23
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
ENCODINGS = ["utf-8", "windows-1252"]
"""Tried in this order on a file that has no byte-order mark."""

_GAP = re.compile(r"\t|\xa0(?!\d{3})")  # before three digits, a no-break space marks thousands

Row = tuple[int, list[str]]
"""A line number and its cells."""


@dataclass
class Source:
    rows: Generator[Row, None, None]
    separator: str | None = None
    """None for a workbook, whose rows end at their last value, and for ARFF."""
    lines: int = 0
    """About how many rows there are, if that is known before reading."""
    names: list[str] = field(default_factory=list)
    """The columns, where the format declares them; and those of them that it declares to be categories."""
    nominal: list[str] = field(default_factory=list)


def open_source(path: Path, sheet: int | str | None, decimal: Mark | None) -> Source:
    from bs4 import UnicodeDammit

    if not path.is_file():
        fault = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {fault}.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"{path} has {size:,} bytes; the limit is {MAX_BYTES:,}. Take a sample of its rows.")
    if not (content := path.read_bytes()):
        raise InputError(f"{path} has no rows of data.")
    if content.startswith(b"PK\x03\x04"):
        return Source(_workbook(path, sheet, decimal))
    if sheet is not None:
        raise InputError(f"{path} is not an xlsx workbook, so it has no sheet '{sheet}'.")
    text = UnicodeDammit(content, user_encodings=ENCODINGS)
    if not text.original_encoding or re.search(r"[\x01-\x08\x0e-\x19]", (text.unicode_markup or "")[:4096]):
        raise InputError(f"{path} is neither text nor an xlsx workbook. Save it as CSV in UTF-8, or as xlsx.")
    lines = _lines(path, text.original_encoding)
    count = max(content.count(b"\n"), content.count(b"\r"))
    head = sample(lines, len)
    if path.suffix.lower() == ".arff" or any(line.lower().startswith("@relation ") for line in head[:100]):
        return _arff(path, chain(head, lines), count)
    separator = _separator(path, head, decimal)
    return Source(_delimited(path, chain(head, lines), separator), separator, count)


def sample(items: Iterator[Any], size: Any, budget: int = 200_000) -> list[Any]:
    """The first items, from which a file's layout is judged: 1,000 of them, or fewer if they are large."""
    head = []
    for item in items:
        head.append(item)
        budget -= size(item)
        if len(head) >= 1000 or (budget < 0 and len(head) >= 12):
            break
    return head


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding) as file:
        for count, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(
                    f"{path}, line {count}: the line is past the limit of {MAX_LINE:,} characters."
                )
            yield line.replace("\0", "").lstrip("\ufeff").removesuffix("\x1a")


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (_GAP.sub(" ", line).strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _delimited(path: Path, lines: Iterable[str], separator: str) -> Generator[Row, None, None]:
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    start = 1
    try:
        for cells in _reader(recorded(), separator):
            if len(record) > 1:  # a cell with a line break, or a stray quote that swallowed rows
                list(_reader(record, separator, strict=True))
            yield start, list(map(str.strip, cells))
            start += len(record)
            record.clear()
    except csv.Error:
        raise InputError(
            f"{path}, line {start}: a quotation mark is not closed, "
            f"or a cell is past the limit of {csv.field_size_limit():,} characters."
        ) from None


def _separator(path: Path, head: list[str], decimal: Mark | None) -> str:
    """The separator that leaves most of the text as numbers; NUL, which no line holds, for one column."""
    lines = [line for line in head if line.strip(" \t\n,;|")]
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t ])"?\n', lines[0], re.IGNORECASE)):
        return declared[1]
    if any(max(map(line.count, ",;|\t")) > MAX_COLUMNS for line in lines):
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    digits, words, even = {}, {}, {}
    for separator in "\t;|, ":
        try:
            rows = list(_reader(lines, separator))
        except csv.Error:
            rows = [line.split(separator.strip(" ") or None) for line in lines]
        late = rows[len(rows) // 2 :]
        if 2 * sum(len(row) > 1 for row in late) < max(len(late), 1):
            continue
        cells = [cell.strip() for row in late[:30] for cell in row[:200]]
        digits[separator] = sum(len(cell) for cell in cells if kind(cell) == "number")
        words[separator] = sum(kind(cell) == "text" for cell in cells)
        even[separator] = max(Counter(len(row) for row in rows if len(row) > 1).values())
    if not digits:
        return "\0"
    best = max((separator for separator in digits if separator != " "), key=digits.__getitem__, default=" ")
    if best != " " and " " in digits:
        if words[" "] < words[best] and digits[" "] > digits[best]:
            return " "
        if best == "\t" and words[" "] == words[best] and even[" "] > even[best]:  # runs of tabs
            return " "
    return "\0" if best == "," and _one_column(path, lines, decimal) else best


def _one_column(path: Path, lines: list[str], decimal: Mark | None) -> bool:
    """Whether lines such as 5,1 are fractions rather than pairs of whole numbers."""
    numeric = [bool(re.fullmatch(r"[+-]?\d+(,\d+)?", line.strip())) for line in lines]
    if not any(numeric) or decimal == "point":
        return False
    start = numeric.index(True)
    body = [line for line in lines[start:] if kind(line.strip()) != "missing"]
    if sum(numeric) < len(body) or (start and "," in lines[start - 1]):
        return False
    if decimal is None and (start or any(re.search(r",0\d", line) for line in body)):
        example = next(line.strip() for line in body if "," in line)
        raise InputError(
            f"{path}: a line such as '{example}' could be one number or two. "
            "Say `decimal: comma` for one, or `decimal: point` for two."
        )
    return decimal == "comma"


def _arff(path: Path, lines: Iterable[str], count: int) -> Source:
    import arff

    at = 0
    declaration = re.compile(r"""(?i)^@attribute\s+('.*?'|".*?"|\S+)\s+(?:numeric|real|integer|date)\b.*""")

    def quoted(values: str) -> str:
        """Published files often leave out the quotes that ARFF demands around `Class 1`."""
        if " " not in values or "'" in values or '"' in values:
            return values
        return ",".join(f"'{cell}'" if " " in cell else cell for cell in map(str.strip, values.split(",")))

    def counted() -> Iterator[str]:
        nonlocal at
        for line in lines:
            at += 1
            line = line.strip()
            if line.startswith("@"):  # read as text: the reader would cut an `integer` of 1.5 down to 1
                line = declaration.sub(r"@attribute \1 string", line.replace("\t", " "))
                start, brace, values = line.partition("{")
                line = f"{start}{{{quoted(values[:-1])}}}" if brace and values.endswith("}") else line
            elif line[:1] not in "%{":
                line = quoted(line)
            yield line

    def refusal(error: Exception) -> InputError:
        fault = {
            arff.BadDataFormat: "the row does not have one value for each attribute",
            arff.BadNominalValue: "a value is not among those that its attribute declares",
            arff.BadAttributeName: "two attributes have the same name",
            arff.BadAttributeType: "the attribute's type is not numeric, nominal, string or date",
        }.get(type(error), "expected @relation, @attribute lines, @data and then rows")
        return InputError(f"{path}, line {at}: not valid ARFF: {fault}.")

    def rows() -> Generator[Row, None, None]:
        try:
            for values in content["data"]:
                yield at, ["" if value is None else str(value).strip() for value in values]
        except InputError:
            raise
        except (arff.ArffException, ValueError, IndexError) as error:
            raise refusal(error) from None

    try:
        content = arff.load(counted(), return_type=arff.DENSE_GEN)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        raise refusal(error) from None
    names = [name for name, _ in content["attributes"]]
    nominal = [name for name, values in content["attributes"] if isinstance(values, list)]
    return Source(rows(), None, count, names, nominal)


def _workbook(path: Path, sheet: int | str | None, decimal: Mark | None) -> Generator[Row, None, None]:
    import openpyxl

    def text(value: object) -> str:
        if isinstance(value, float) and decimal == "comma":
            return repr(value).replace(".", ",")
        return "" if value is None else str(value).replace("\0", "").strip()

    def rows(page: Any) -> Iterator[Row]:
        page.reset_dimensions()  # some programs write a wrong size, at which the reader would stop
        found = enumerate(page.iter_rows(values_only=True), 1)
        while True:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions, not values
                batch = list(islice(found, 200))
            if not batch:
                return
            if batch[-1][0] > 2**20:
                raise ValueError("more rows than a sheet can have")
            for line, values in batch:
                if values.count(None) < len(values):
                    yield line, trimmed([text(value) for value in values])

    def has_table(page: Any) -> bool:
        return sum(any(kind(cell) == "number" for cell in cells) for _, cells in islice(rows(page), 50)) > 1

    try:
        with path.open("rb") as file:
            if (size := sum(part.file_size for part in zipfile.ZipFile(file).infolist())) > MAX_UNPACKED:
                raise InputError(f"{path} unpacks to {size:,} bytes; the limit is {MAX_UNPACKED:,}. Use CSV.")
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            if sheet is not None:
                page = book[find_column([page.title for page in book.worksheets], sheet, str(path), "sheet")]
            else:
                shown = [page for page in book.worksheets if page.sheet_state == "visible"]
                page, *others = [page for page in shown if has_table(page)] or shown[:1]
                if others:
                    titles = ", ".join(repr(one.title) for one in [page, *others])
                    raise InputError(
                        f"{path} has tables on the sheets {titles}. "
                        f"Choose one, as with `sheet: {hint(page.title)}`, or save it as a file of its own."
                    )
            yield from rows(page)
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise InputError(
            f"{path} is not a readable xlsx workbook ({error}). Save it as xlsx or CSV."
        ) from None


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]
