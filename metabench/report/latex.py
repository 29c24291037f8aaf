"""Tables as LaTeX floats that need only booktabs and fit the page of a plain article."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import cache

from metabench.report.table import EMPTY, Entry, TextTable

TEXT_WIDTH = 345
"""Of the article class at 10pt, in points."""
SIZES = [("small", 4.7, 14), ("footnotesize", 4.3, 13), ("scriptsize", 4.0, 13), ("scriptsize", 4.0, 9)]
"""Type sizes, each with the width of a digit and the gap between columns, in points."""
ROWS = 36
"""Lines of a float; longer tables continue in another."""
LONGEST_NAME = 22
"""In digits. Longer names wrap."""

_SYMBOLS = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after a line break these would start an argument
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "±": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    **{char: char for char in "ßæÆœŒøØłŁ°"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΦΨΩ"


@cache
def _character(char: str) -> str:
    """What pdflatex cannot set without more packages is shown by its code point."""
    if char in _SYMBOLS or char.isascii():
        return _SYMBOLS.get(char, char)
    base, *accents = list(unicodedata.normalize("NFKD", char))
    if base.isascii() and all(accent in _ACCENTS for accent in accents):
        text = _character(base)
        for accent in accents:
            text = f"\\{_ACCENTS[accent]}{{{text}}}"
        return text
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?!OMICRON)(\w+)", unicodedata.name(base, ""))
    if greek and (base in _GREEK_CAPITALS or 0x3B1 <= ord(base) <= 0x3C9):
        letter = greek[2].replace("LAMDA", "LAMBDA")
        return f"$\\{letter.lower() if greek[1] == 'SMALL' else letter.title()}$"
    return f"{{[}}U+{ord(char):04X}{{]}}"


def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text).replace("--", "-\0-"))).replace(
        "\0", "{}"
    )


def _lines(name: str) -> list[str]:
    letters = len(name) * LONGEST_NAME / max(_length(name), LONGEST_NAME)
    return textwrap.wrap(name, max(1, math.ceil(letters))) or [""]


def _name(name: str, align: str) -> str:
    lines = [escape(line) for line in _lines(name)]
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _figure(cell: Entry) -> str:
    text = "--" if cell.text == EMPTY else re.sub(r"^-", "$-$", escape(cell.text))
    text = rf"\textbf{{{text}}}" if cell.best else text
    return rf"{text}\rlap{{$^{{{cell.mark}}}$}}" if cell.mark else text


@cache
def _breadth(char: str) -> float:
    """Roughly, in digits."""
    if "U+" in _character(char):
        return 8.5
    if char in "MW":
        return 2.1
    return 1.6 if char.isupper() or char in "mw±%&<>+=#@" else 0.7 if char in " .,()-ilftjr" else 1


def _length(text: str) -> float:
    return sum(map(_breadth, text))


def _widths(table: TextTable) -> list[float]:
    widths = []
    for place, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        if place < table.keys:
            lengths = [_length(line) for cell in cells for line in _lines(cell.text)]
        else:
            lengths = [_length(cell.text) * (1.16 if cell.best else 1) for cell in cells]
        widths.append(max(*lengths, *map(_length, _lines(name))))
    return widths


def _pages(table: TextTable) -> Iterator[list[list[list[Entry]]]]:
    """Whole blocks while they fit, and a block longer than a page row by row."""

    def height(rows: list[list[Entry]]) -> int:
        return sum(max(len(_lines(cell.text)) for cell in row[: table.keys]) for row in rows)

    page: list[list[list[Entry]]] = []
    used = 0
    for block in table.blocks:
        whole = height(block) <= ROWS
        for place, row in enumerate(block):
            if page and used + height(block if whole and not place else [row]) > ROWS:
                yield page
                page, used = [], 0
            if not place or not page:
                page.append([])
            page[-1].append(row)
            used += height([row])
    yield page


def _float(table: TextTable, blocks: list[list[list[Entry]]], size: str, gap: float, continued: bool) -> str:
    aligns = "l" * table.keys + "r" * (len(table.header) - table.keys)

    def line(row: list[Entry]) -> str:
        names = (_name(cell.text, "l") for cell in row[: table.keys])
        return " & ".join([*names, *map(_figure, row[table.keys :])]) + r" \\"

    return "\n".join(
        [
            r"\begin{table}[htbp]",
            rf"\caption{{{escape(table.title)}{' (continued)' * continued}}}",
            rf"\smallskip\centering\{size}\setlength{{\tabcolsep}}{{{gap / 2}pt}}",
            r"\providecommand{\resizebox}[3]{#3}% with graphicx, shrink to a narrower column",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{aligns}}}",
            r"\toprule",
            " & ".join(map(_name, table.header, aligns)) + r" \\",
            r"\midrule",
            "\n\\addlinespace\n".join("\n".join(map(line, block)) for block in blocks),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\par\smallskip{{\scriptsize\raggedright {escape(' '.join(table.printed_notes))}\par}}",
            r"\end{table}",
        ]
    )


def latex(table: TextTable) -> str:
    """At the largest size that fits; a table too wide even at the smallest is cut into panels."""
    digits = _widths(table)
    for size, digit, gap in SIZES:  # noqa: B007
        panels = table.panels([width * digit + gap for width in digits], TEXT_WIDTH)
        if len(panels) == 1:
            break
    parts = [(panel, page) for panel in panels for page in _pages(panel)]
    floats = [
        _float(panel, page, size, gap, place > 0)
        + "\n\\clearpage" * (place % 8 == 7)  # LaTeX holds few floats
        for place, (panel, page) in enumerate(parts)
    ]
    return "% Needs \\usepackage{booktabs}\n" + "\n\n".join(floats) + "\n"
