"""Reading a YAML config as its author means it, and remembering the line of everything in it."""

import re
from pathlib import Path
from typing import Any

import yaml
from bs4 import UnicodeDammit

from metabench.core.errors import InputError

MOST_BYTES, MOST_DEPTH, MOST_VALUES = 200_000, 20, 100_000

Place = tuple[str | int, ...]

_NAMES = {"name", "label", "group", "path", "control"}  # stay text, even 001 or true
_FREE = {"params", "sweep"}  # their keys are an algorithm's own, and keep their case
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[+-]?\d+(_\d+)*")
_FLOAT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def scalar(text: str) -> Any:
    """An unquoted value. Unlike in YAML 1.1, 1e-3 is a number, 010 is ten and `no` is a word."""
    if len(text) < 100 and _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if len(text) < 100 and _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)


def _compose(path: Path) -> yaml.Node | None:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, the limit for a config.")
    text = UnicodeDammit(content or b" ", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MOST_DEPTH:
                raise InputError(f"{path} is nested more than {MOST_DEPTH} deep, the limit for a config.")
        return yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        hint = " Indent with spaces, not tabs." if r"'\t'" in str(error.problem) else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not a YAML text file.") from None


def read_yaml(path: Path) -> tuple[Any, dict[Place, int]]:
    """The file's content, and the line of each place in it."""
    lines: dict[Place, int] = {}
    budget = iter(range(MOST_VALUES))

    def refuse(node: yaml.Node, why: str) -> InputError:
        return InputError(f"{path}, line {node.start_mark.line + 1}: {why}")

    def build(node: yaml.Node, place: Place) -> Any:
        if next(budget, None) is None or len(place) > MOST_DEPTH:
            raise refuse(node, f"aliases expand past the limit of {MOST_VALUES:,} values, {MOST_DEPTH} deep.")
        lines.setdefault(place, node.start_mark.line + 1)
        free = bool(_FREE.intersection(place))
        if isinstance(node, yaml.ScalarNode):
            is_name = place and place[-1] in _NAMES and not free and node.value not in ("", "null", "~")
            return node.value if node.style or is_name else scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [build(item, (*place, index)) for index, item in enumerate(node.value)]
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_node, value in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise refuse(key_node, "a key must be a word.")
            key = key_node.value if free else key_node.value.strip().lower()
            if key == "<<":
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if (
                        not isinstance(parent, yaml.MappingNode)
                        or parent.start_mark.index <= node.start_mark.index < parent.end_mark.index
                    ):
                        raise refuse(key_node, "<< takes another mapping.")
                    merged = {**build(parent, place), **merged}
            elif key in own:
                raise refuse(key_node, f"'{key}' is given twice, first on line {lines[*place, key]}.")
            else:
                lines[*place, key] = key_node.start_mark.line + 1
                own[key] = build(value, (*place, key))
        return {**merged, **own}

    root = _compose(path)
    try:
        return (None if root is None else build(root, ())), lines
    except RecursionError:
        raise InputError(f"{path}: its << keys are nested past the limit for a config.") from None
