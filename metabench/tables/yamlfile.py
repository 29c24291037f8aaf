"""Reading a YAML config as its author means it, and remembering the line of everything in it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.composer import Composer

from metabench.core.errors import InputError
from metabench.tables.text import decode

MOST_BYTES, MOST_DEPTH, MOST_VALUES = 200_000, 20, 100_000

Place = tuple[str | int, ...]

_NAMES = {
    "name",
    "label",
    "title",
    "group",
    "path",
    "control",
    "paper",
    "digest",
}  # stay text, even 001 or true
_FREE = {
    "params",
    "sweep",
    "tune",
    "ranges",
    "chosen",
}  # their keys are an algorithm's own, and keep their case
_TAG = "tag:yaml.org,2002:"


_YAML_1_2 = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?([0-9][0-9_]*|0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+)",
    "float": r"[-+]?(([0-9][0-9_]*\.?|\.[0-9])[0-9_]*([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN)",
    "merge": r"<<",
}
"""Plain values as people mean them. PyYAML's own rules read 1e-3 as text, `no` as false and 010 as 8."""


class _Loader(Composer, yaml.CSafeLoader):
    """Knows only the rules of YAML 1.2 for plain values.

    libyaml's parser accepts `?` and tabs inside brackets. Python's composer cannot overflow the C stack.
    """

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)


class _Dumper(yaml.SafeDumper):
    """Quotes any text that either set of rules would read as something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _integer(loader: _Loader, node: ScalarNode) -> int:
    text = node.value.replace("_", "")
    return int(text, 10 if text.lstrip("+-").isdigit() else 0)


_Loader.yaml_implicit_resolvers = {}
for _kind, _pattern in _YAML_1_2.items():
    for _rules in (_Loader, _Dumper):
        _rules.add_implicit_resolver(f"{_TAG}{_kind}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor(f"{_TAG}int", _integer)


def scalar(text: str) -> Any:
    """Parse a value that is typed on the command line as a number, true, false or null, or else as text."""
    for kind in (int, float):
        with suppress(ValueError):
            if any(char.isdigit() for char in text):
                return kind(text)
    return {"true": True, "false": False, "null": None, "": None}.get(text.lower(), text)


def _items(path: Path, mapping: MappingNode, *, keep_case: bool) -> list[tuple[ScalarNode, Node]]:
    """Return a mapping's keys and values, with each key as text. A repeated key is refused."""
    seen: dict[str, int] = {}
    for key, _ in mapping.value:
        line = key.start_mark.line + 1
        if not isinstance(key, ScalarNode):
            raise InputError(f"{path}, line {line}: a key must be a word, not a list or a mapping.")
        if key.value == "<<":
            continue
        key.tag = f"{_TAG}str"
        key.value = key.value if keep_case else key.value.strip().lower()
        if key.value in seen:
            raise InputError(
                f"{path}, line {line}: '{key.value}' is given twice, first on line {seen[key.value]}. "
                "Keep one of the two."
            )
        seen[key.value] = line
    return mapping.value


def _walk(path: Path, root: Node) -> dict[Place, int]:
    """Return each place's line. On the way, put our keys in lower case and keep names as text."""
    lines: dict[Place, int] = {}
    waiting: list[tuple[Node, Place, int]] = [(root, (), 0)]
    for node, place, depth in waiting:
        if len(waiting) > MOST_VALUES or depth > MOST_DEPTH:
            raise InputError(
                f"{path}, line {node.start_mark.line + 1}: this is nested more than {MOST_DEPTH} deep, "
                "or its "
                f"aliases expand past {MOST_VALUES:,} values. Those are the limits for a config."
            )
        lines.setdefault(place, node.start_mark.line + 1)
        is_free = not _FREE.isdisjoint(place)
        if isinstance(node, SequenceNode):
            waiting += [(item, (*place, index), depth + 1) for index, item in enumerate(node.value)]
        elif isinstance(node, MappingNode):
            for key, value in _items(path, node, keep_case=is_free):
                if key.value == "<<":
                    parents = value.value if isinstance(value, SequenceNode) else [value]
                    waiting += [(parent, place, depth + 1) for parent in parents]
                else:
                    lines.setdefault((*place, key.value), key.start_mark.line + 1)
                    waiting.append((value, (*place, key.value), depth + 1))
        elif not is_free and not _NAMES.isdisjoint(place[-1:]) and node.value not in ("", "null", "~"):
            node.tag = f"{_TAG}str"
    return lines


def read_yaml(path: Path) -> tuple[Any, dict[Place, int]]:
    """Read a YAML file, and return its content with the line of each place in it."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, the limit for a config.")
    text = decode(content).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    too_deep = InputError(f"{path} is nested more than {MOST_DEPTH} deep, the limit for a config.")
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return None, {}
        lines = _walk(path, root)
        return loader.construct_document(root), lines
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml's own limit, which is far higher
            raise too_deep from None
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        hint = " Indent with spaces, not tabs." if "\t" in text else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except RecursionError:
        raise too_deep from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError):
        raise InputError(f"{path} is not a YAML text file. Save the config as plain text.") from None


def to_yaml(value: Any) -> str:
    """Write plain data as YAML that `read_yaml` reads back unchanged."""
    return yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
    )
