"""Each format's reader, brought to one shape: numbered rows of text."""

import csv
import gzip
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from metabench.core.errors import Advice, InputError
from metabench.tables.arrays import read_mat, read_npy
from metabench.tables.columns import find_column
from metabench.tables.numerals import UNITS, Mark, kind
from metabench.tables.text import decode

MAX_BYTES = 2**30
MAX_UNPACKED = 2**28
"""Of a workbook, whose reader is some twenty times slower."""
MAX_LINE = 2**23
MAX_COLUMNS = 100_000

_GAP = re.compile(r"\t|\xa0(?!\d{3})")  # before three digits, a no-break space marks thousands
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""

Row = tuple[int, list[str]]
"""A line number and its cells."""


class Contents(NamedTuple):
    rows: Iterator[Row]
    separator: str | None = None
    """Of delimited text only. A workbook's rows end at their last value."""
    lines: int = 0
    """About how many rows there are, if that is known before reading."""
    names: Sequence[str] = ()
    """The columns, where the format declares them; and those of them that it declares to be categories."""
    nominal: Sequence[str] = ()


def read_contents(path: Path, sheet: int | str | None, decimal: Mark | None) -> Contents:
    content = _unpacked(path)
    if content.startswith(b"PK\x03\x04"):
        return Contents(_workbook(path, content, sheet, decimal))
    is_mat = content.startswith((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"))
    if sheet is not None and not is_mat:
        raise InputError(f"{path} is not an xlsx workbook or a MAT file, so it has no sheet '{sheet}'.")
    if is_mat or content.startswith(b"\x93NUMPY"):
        names, array = read_mat(path, content, sheet) if is_mat else read_npy(path, content)
        rows = enumerate((list(map(str, row.tolist())) for row in array), 1)
        return Contents(rows, None, len(array), names)
    text = decode(content)
    if re.search(r"[\x01-\x08\x0e-\x19]", text[:4096]):
        raise InputError(f"{path} is neither text nor xlsx, MAT or npy. Save it as CSV in UTF-8.")
    lines, count = _lines(path, text), max(text.count("\n"), text.count("\r"))
    head = sample(lines, len)
    if ".arff" in path.name.lower() or any(line.lower().startswith("@relation") for line in head[:100]):
        return _arff(path, enumerate(map(str.strip, chain(head, lines)), 1), count)
    separator = _separator(path, head, decimal)
    return Contents(_delimited(path, chain(head, lines), separator), separator, count)


def _unpacked(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if (size := path.stat().st_size) <= MAX_BYTES and (content := path.read_bytes()).startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{path} is a damaged or incomplete gzip file.") from None
    if size > MAX_BYTES or len(content) > MAX_BYTES:
        raise InputError(f"{path} is too large: the limit is {MAX_BYTES:,} bytes, unpacked. Take a sample.")
    return content


def sample(items: Iterator[Any], size: Any, budget: int = 200_000) -> list[Any]:
    """The first items, from which a file's layout is judged: 1,000 of them, or fewer if they are large."""
    head: list[Any] = []
    while len(head) < 1000 and (budget >= 0 or len(head) < 12) and (item := next(items, None)) is not None:
        head.append(item)
        budget -= size(item)
    return head


def _lines(path: Path, text: str) -> Iterator[str]:
    for count, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text), 1):
        if len(line := match[1]) >= MAX_LINE:
            raise InputError(f"{path}, line {count}: the line is past the limit of {MAX_LINE:,} characters.")
        yield line.replace("\0", "").lstrip("\ufeff").removesuffix("\x1a") + "\n"


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (_GAP.sub(" ", line).strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _delimited(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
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
            yield start, cells
            start += len(record)
            record.clear()
    except csv.Error:
        fault = f"a quotation mark is not closed, or a cell has over {csv.field_size_limit():,} characters"
        raise InputError(f"{path}, line {start}: {fault}.") from None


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
        cells = [cell.strip().strip(UNITS).strip() for row in late[:30] for cell in row[:200]]
        digits[separator] = sum(len(cell) for cell in cells if kind(cell) == "number")
        words[separator] = sum(kind(cell) == "text" for cell in cells)
        even[separator] = max(Counter(len(row) for row in rows if len(row) > 1).values())
    if not digits:
        return "\0"
    if any(even.get(separator) == len(lines) > even.get(",", 0) for separator in "\t;|"):
        digits.pop(",", None)  # commas within cells, as in addresses, are not in the header
    best = max((separator for separator in digits if separator != " "), key=digits.__getitem__, default=" ")
    if best != " " and " " in digits:
        within_cells = even[best] > even[" "] and (best != "," or even[best] == len(lines))
        if words[" "] < words[best] and digits[" "] > digits[best] and not within_cells:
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
            f"{path}: a line such as '{example}' could be one number or two.",
            Advice("Say {} for one.", "decimal", "comma"),
            Advice("Say {} for two.", "decimal", "point"),
        )
    return decimal == "comma"


def _arff_values(text: str, count: int = 1) -> list[str]:
    """Commas part the values. If that gives fewer than `count`, spaces do so too."""
    values = re.findall(rf"(?:^|,)\s*({_QUOTED}|[^,]*)", text)
    if len(values) < count:
        values = re.findall(rf"{_QUOTED}|[^\s,]+", text)
    return [re.sub(r"\\(.)", r"\1", v[1:-1]) if v.startswith(("'", '"')) else v.strip() for v in values]


def _arff(path: Path, numbered: Iterator[tuple[int, str]], count: int) -> Contents:
    lines = ((at, line) for at, line in numbered if line and not line.startswith("%"))
    names, categories = [], {}
    for _, line in lines:
        if found := re.fullmatch(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:{{(.*)}})?.*", line):
            names.append(_arff_values(found[1])[0])
            if found[2]:
                categories[len(names) - 1] = _arff_values(found[2])
        elif line.lower().startswith("@data"):
            break
    if not names:
        raise InputError(f"{path}: not valid ARFF: expected @attribute lines, @data and then rows.")

    def rows() -> Iterator[Row]:
        for at, line in lines:
            if line.startswith("{"):  # sparse: what is not listed is 0, or the first category
                listed = dict(re.findall(rf"(\d+)\s+({_QUOTED}|[^,}}]+)", line))
                cells = [listed.pop(str(j), categories.get(j, "0")[0]) for j in range(len(names))]
                line = ",".join([*cells, *listed])
            if len(cells := _arff_values(line, len(names))) != len(names):
                raise InputError(f"{path}, line {at}: not valid ARFF: expected one value for each attribute.")
            yield at, cells

    return Contents(rows(), None, count, names, [names[j] for j in categories])


def _workbook(path: Path, content: bytes, sheet: int | str | None, decimal: Mark | None) -> Iterator[Row]:
    import openpyxl

    def text(value: object) -> str:
        if isinstance(value, float) and decimal == "comma":
            return repr(value).replace(".", ",")
        return "" if value is None else str(value).replace("\0", "")

    def rows(page: Any) -> Iterator[Row]:
        page.reset_dimensions()  # some programs write a wrong size, at which the reader would stop
        for line, values in enumerate(page.iter_rows(values_only=True), 1):
            if line > 2**20:
                raise ValueError("more rows than a sheet can have")
            if values.count(None) < len(values):
                yield line, trimmed([text(value) for value in values])

    def has_table(page: Any) -> bool:
        return sum(any(kind(cell) == "number" for cell in cells) for _, cells in islice(rows(page), 50)) > 1

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, not values
    try:
        size = sum(part.file_size for part in zipfile.ZipFile(BytesIO(content)).infolist())
        if size > MAX_UNPACKED:
            raise InputError(f"{path} unpacks to {size:,} bytes; the limit is {MAX_UNPACKED:,}. Use CSV.")
        book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
        shown = [page.title for page in book.worksheets if page.sheet_state == "visible"]
        if sheet is None and len(tables := [n for n in shown if has_table(book[n])] or shown[:1]) > 1:
            several = f"{path} has tables on the sheets {', '.join(map(repr, tables))}. Save one by itself."
            raise InputError(several, Advice("Or choose one, as with {}.", "sheet", tables[0]))
        name = tables[0] if sheet is None else find_column(book.sheetnames, sheet, str(path), "sheet")
        yield from rows(book[name])
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise InputError(f"{path} is not a readable xlsx workbook ({error}). Save it as CSV.") from None


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
