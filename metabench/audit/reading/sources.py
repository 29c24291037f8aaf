"""Any source as lines of cells: pasted or delimited text, Markdown, LaTeX, HTML or a workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from metabench.audit.reading.entries import Spanned, clean, is_void, is_word, parts, row_of_numbers
from metabench.audit.reading.labels import role
from metabench.core.errors import InputError
from metabench.core.files import from_text
from metabench.tables.text import decode

MAX_BYTES = 2_000_000
MAX_CELLS = 200_000
_TOO_LARGE = f"it has more than {MAX_CELLS:,} cells, which is the limit. Give only the tables to be checked."

_GLUE = re.compile(
    r"(?<=[\d%*)]) ?± ?(?=[\d.])"  # 1.2 ± 0.1
    r"|(?<=[\d)]) ?[\u00d7x\u00b7] ?10 ?(?=[\d^+-])"  # 1.2 x 10-3
    r"|(?<=\d) ?[eE] ?[+-] ?(?=\d)"  # 1.2 E + 03
    r"|(?<=[<(]) (?=[\d.])|(?<=[\d%)*+]) (?=[%)*\u2020\u2021^]|\([\d.+=~\u2248-])"
)


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    """One table or more, with whatever stands above and between them."""

    lines: list[Line]
    spaced: bool = False
    """Only spaces part the cells, so each cell is one word or value and empty cells are lost."""


def sheets(content: bytes) -> tuple[str, list[Sheet]]:
    """The name of the format, which is told from the content, and what it holds."""
    if len(content) > MAX_BYTES:
        raise InputError(f"it has over {MAX_BYTES:,} bytes, the limit. Give only the tables to be checked.")
    if content.startswith(b"PK\x03\x04"):
        return "a workbook", _workbook(content)
    text = decode(content)
    if text.startswith("%PDF") or re.search(r"[\x00-\x08\x0e-\x19]", text[:4096].rstrip("\0")):
        raise InputError(
            "it is neither text nor an xlsx workbook. Copy the table and paste it in a text file."
        )
    if re.search(r"<t[rd][\s>]", text, re.IGNORECASE):
        return "HTML", _html(text)
    tables = []
    if "&" in text and "\\\\" in text:
        from metabench.audit.reading.tabular import tabulars

        tables = [sheet_of(caption, rows) for caption, rows in tabulars(text)]
    if tables and re.search(r"\\begin\{(tabul|longtable)", text):
        return "LaTeX", tables
    plain = _text(text.replace("\x1a", "").replace("\0", ""))
    if sum(map(_digits, tables)) >= max(_digits(plain), 1):  # rows without an environment around them
        return "LaTeX", tables
    return "text", [plain]


def sheet_of(caption: str, rows: Iterable[tuple[int, dict[int, Spanned]]]) -> Sheet:
    """Rows of cells by column. A label fills all that it spans; a value stays in its first cell."""
    rows = list(rows)
    placed: dict[tuple[int, int], str] = {}
    room = MAX_CELLS
    for i, (_, cells) in enumerate(rows):
        for j, cell in cells.items():
            text = clean(cell.text)
            first, last = sorted((i, i + cell.rows - 1 if cell.rows > 0 else i + cell.rows + 1))
            covered = range(max(first, 0), min(last + 1, len(rows)))
            if (room := room - len(covered) * cell.columns) < 0:
                raise InputError(_TOO_LARGE)
            if parts(text):
                placed[i, j] = text
            elif text:
                placed |= {(row, j + step): text for row in covered for step in range(cell.columns)}
    columns = sorted({j for _, j in placed})
    if len(columns) * len(rows) > MAX_CELLS:
        raise InputError(_TOO_LARGE)
    lines = [Line(line, [placed.get((i, j), "") for j in columns]) for i, (line, _) in enumerate(rows)]
    return Sheet([line for line in [Line(0, [clean(caption)]), *lines] if any(line.cells)])


def _digits(sheet: Sheet) -> int:
    rows = (row_of_numbers(cells) if sheet.spaced else cells for _, cells in sheet.lines if cells[1:])
    return sum(c.isdigit() for row in rows for cell in row if parts(cell) for c in cell)


def _text(text: str) -> Sheet:
    """The way of parting cells that leaves most digits in values. Spaces must do clearly the best."""
    raw = re.split(r"\r\n|\r|\n", text)
    delimited = [_lines(raw, separator) for separator in "\t|;," if separator in text]
    best, spaced = max([*delimited, _a_cell_a_line(raw)], key=_digits), _lines(raw, " ")
    return best if _digits(best) >= 0.7 * _digits(spaced) else spaced


def _a_cell_a_line(raw: list[str]) -> Sheet:
    """Some PDF viewers copy so. The first row has as many labels as any other; before them is the header."""
    cells = [(number, clean(text)) for number, text in enumerate(raw, 1) if text.strip()]
    if any(part.joiner == "(" and "(" not in cell for _, cell in cells for part in parts(cell)):
        return Sheet([])  # values a space apart are cells of one row
    runs = [list(run) for _, run in groupby(cells, lambda cell: is_word(cell[1]))]
    if len(runs) < 4 or not is_word(cells[0][1]):
        return Sheet([])
    labels, top = max(map(len, runs[2:-1:2] or [runs[2]])), runs[0]
    start = next((i for i, (_, cell) in enumerate(top) if role(cell)), len(top) - 2 * labels - len(runs[1]))
    rows = [*([cell] for cell in top[: max(start, 0)]), top[max(start, 0) : -labels], top[-labels:] + runs[1]]
    rows += [words + numbers for words, numbers in zip(runs[2::2], runs[3::2], strict=False)]
    return Sheet([Line(row[0][0], [cell for _, cell in row]) for row in rows if row])


def _lines(raw: list[str], separator: str) -> Sheet:
    if separator in " |":
        rows = list(enumerate(map(_words if separator == " " else _markdown, raw), 1))
    else:
        rows = _delimited(raw, separator)
    lines = [
        Line(number, [from_text(clean(_without_math(cell))) for cell in cells]) for number, cells in rows
    ]
    return Sheet([line for line in lines if not all(map(_is_rule, line.cells))], separator == " ")


def _is_rule(cell: str) -> bool:
    return is_void(cell) or not cell.strip("-=:_+ ")


def _words(text: str) -> list[str]:
    words = _GLUE.sub(lambda glued: glued[0].replace(" ", ""), clean(_without_math(text))).split()
    apart = re.split(r"\s{2,}", text.strip())  # a header that kept its columns may have spaces in its names
    return apart if len(apart) > 2 and not any(map(parts, words)) else words


def _markdown(text: str) -> list[str]:
    text = text.replace("<sup>", "^").replace("<br>", " ").strip().removeprefix("|").removesuffix("|")
    text = re.sub(r"\*\*|__|`|</?(b|i|u|em|strong|sub|sup)>", "", text)
    text = re.sub(r"(?<![\w\\])\*([\w.+-]+)\*", r"\1", text)
    return [re.sub(r"\\([|*_])", r"\1", cell.strip(" _")) for cell in re.split(r"(?<!\\)\|", text)]


def _delimited(raw: list[str], separator: str) -> list[tuple[int, list[str]]]:
    """A quoted cell may hold line breaks. Where the quotation marks do not pair up, they are only text."""
    reader = csv.reader(
        (f"{text}\n" for text in raw), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        return [(number, text.split(separator)) for number, text in enumerate(raw, 1)]


def _without_math(cell: str) -> str:
    """Web pages and Markdown keep formulas as LaTeX."""
    if cell.count("$") < 2 and not re.search(r"\\(pm|times|\()", cell):
        return cell
    from metabench.audit.reading.tabular import plain_text

    return plain_text(cell)


def _html(text: str) -> list[Sheet]:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(text if "<table" in text.lower() else f"<table>{text}</table>", "html.parser")
    for tag in page.find_all(["script", "style", "annotation"]):
        tag.decompose()
    for tag in page.find_all(["sup", "br", "p", "div"]):
        tag.insert_before("^" if tag.name == "sup" else " ")
    for tag in page.find_all("msup"):
        for power in tag.find_all(recursive=False)[1:]:
            power.insert_before("^")
    return [sheet_of(_html_caption(table), _html_rows(table)) for table in page.find_all("table")]


def _html_caption(table: Any) -> str:
    """Its own caption, or else the nearest block since the last table that starts with 'Table 3'."""
    if table.caption:
        return table.caption.get_text()
    for tag in table.find_all_previous(True, limit=30):
        if tag.name in ("td", "table"):
            break
        own = tag.get_text().strip() if not tag.find("table") else ""
        if re.match(r"Table\s+\w+\W+\w", own, re.IGNORECASE):
            return own
    return ""


def _html_rows(table: Any) -> Iterable[tuple[int, dict[int, Spanned]]]:
    """Cells and rows need no end tags, so each text and cell goes to the nearest that encloses it."""

    def span(cell: Any, name: str) -> int:
        given = str(cell.get(name, "")).strip()
        return min(max(int(given), 1), 1000) if given.isdecimal() and len(given) < 9 else 1

    rows: dict[int, list[Any]] = {}
    texts: dict[int, str] = {}
    for cell in table.find_all(["td", "th"]):
        if cell.find_parent("table") is table:
            rows.setdefault(id(cell.find_parent("tr")), []).append(cell)
    for string in table.strings:
        owner = id(string.find_parent(["td", "th"]))
        texts[owner] = texts.get(owner, "") + string
    taken_until: dict[int, int] = {}
    for number, cells in enumerate(rows.values(), 1):
        placed, j = {}, 0
        for cell in cells:
            while taken_until.get(j, 0) >= number:
                j += 1
            text = _without_math(texts.get(id(cell), ""))
            placed[j] = Spanned(text, span(cell, "rowspan"), span(cell, "colspan"))
            taken_until |= dict.fromkeys(range(j, j + placed[j].columns), number + placed[j].rows - 1)
            if (j := j + placed[j].columns) > MAX_CELLS:
                raise InputError(_TOO_LARGE)
        yield number, placed


def _workbook(content: bytes) -> list[Sheet]:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > 10 * MAX_BYTES:
            raise InputError(_TOO_LARGE)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, not values
            book = openpyxl.load_workbook(io.BytesIO(content), data_only=True, keep_links=False)
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise InputError(f"it is not a readable xlsx workbook ({error}). Save it as xlsx or CSV.") from None
    found = []
    for page in book.worksheets:
        if page.sheet_state != "visible":
            continue
        if page.max_row * page.max_column > 10 * MAX_CELLS:
            raise InputError(_TOO_LARGE)
        merged = {(part.min_row, part.min_col): part.size for part in page.merged_cells.ranges}
        rows = []
        for i, row in enumerate(page.iter_rows(), 1):
            cells = {}
            for j, cell in enumerate(row, 1):
                size = merged.get((i, j), {"rows": 1, "columns": 1})
                if cell.value is not None:
                    cells[j] = Spanned(
                        _as_shown(cell.value, cell.number_format), size["rows"], size["columns"]
                    )
            rows.append((i, cells))
        found.append(sheet_of(page.title if re.match("Table", page.title) else "", rows))
    return found


def _as_shown(value: object, number_format: str) -> str:
    """A number with the digits that its format shows."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    shown = re.match(r"[#,]*0(?:\.(0+))?(E\+0+|%)?(?![.#0])", number_format)
    if not shown:
        return f"{value:.15g}"
    decimals = len(shown[1] or "")
    if shown[2] == "%":
        return f"{value:.{decimals}%}"
    return f"{value:.{decimals}E}" if shown[2] else f"{value:.{decimals}f}"
