"""Text and figures as LaTeX that pdflatex sets without further packages."""

import hashlib
import re
import unicodedata
from functools import cache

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
    "§": r"$^\S$",
    "¶": r"$^\P$",
    "◊": r"$^\diamond$",
    "△": r"$^\triangle$",
    "⊘": r"$^\oslash$",
    "⊙": r"$^\odot$",
    "⊣": r"$^\dashv$",
    "↓": r"$^\downarrow$",
    "≡": r"$^\equiv$",
    "±": r"$\pm$",
    "∞": r"$\infty$",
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
    """Return the LaTeX for one character, or its code point if pdflatex needs more packages to set it."""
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
    """Escape text so that pdflatex sets it literally."""
    return "".join(map(_character, unicodedata.normalize("NFC", text).replace("--", "-\0-"))).replace(
        "\0", "{}"
    )


def prose(text: str) -> str:
    """Escape text for a paragraph, in which a long name must be able to break."""
    pieces = re.findall(r"\S{1,24}?[_/:]|\S{1,24}|\s+", text)
    return re.sub(r"\0(?=\s|$)|(?<=\s)\0", "", "\0".join(map(escape, pieces))).replace("\0", r"\allowbreak{}")


def label(*parts: str) -> str:
    """Return a key for a LaTeX label or citation, from any text."""
    text = ":".join(parts)
    key = re.sub(r"[^A-Za-z0-9:._-]", "", text)
    return key if key == text else f"{key}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def figure(path: str, caption: str, key: str) -> str:
    """Return a LaTeX float that shows a PDF file with its caption and label."""
    return rf"""% Needs \usepackage{{graphicx}}
\begin{{figure*}}[htp]
\centering\sloppy
\includegraphics[width=\linewidth,height=0.82\textheight,keepaspectratio]{{{path}}}
\caption{{{prose(caption)}}}
\label{{{key}}}
\end{{figure*}}
"""
