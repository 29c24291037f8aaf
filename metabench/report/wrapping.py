"""Breaking a long name into lines."""

import re


def wrap(name: str, width: int) -> list[str]:
    """Break a name into lines of at most `width` characters, if possible after a space or a sign."""
    lines = [""]
    for word in re.findall(r"[^ _:/,]*[ _:/,]*", name):
        for start in range(0, len(word), width):
            piece = word[start : start + width]
            if len((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]
