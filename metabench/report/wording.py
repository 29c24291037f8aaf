"""Small pieces of text."""

import re


def plain(text: object) -> str:
    """On one line, and without control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(text))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def wrap(name: str, width: int) -> list[str]:
    """Lines of at most `width` characters, broken after a space or a sign such as _ where there is one."""
    lines = [""]
    for word in re.findall(r"[^ _:/,]*[ _:/,]*", name):
        for start in range(0, len(word), width):
            piece = word[start : start + width]
            if len((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]
