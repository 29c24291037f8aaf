"""Reading a YAML config as its author means it, and remembering the line of everything in it."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.error import MarkedYAMLError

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


def scalar(text: str) -> Any:
    """A value as it is typed outside a config: a number, a truth value, nothing, or else text."""
    for kind in (int, float):
        with suppress(ValueError):
            if any(char.isdigit() for char in text):
                return kind(text)
    return {"true": True, "false": False, "null": None, "": None}.get(text.lower(), text)


def _walk(path: Path, root: Node) -> dict[Place, int]:
    """Note each place's line, put our keys in lower case, and keep names and dates as text."""
    lines: dict[Place, int] = {}
    waiting: list[tuple[Node, Place, int]] = [(root, (), 0)]
    for node, place, depth in waiting:
        where = f"{path}, line {node.start_mark.line + 1}"
        if len(waiting) > MOST_VALUES or depth > MOST_DEPTH:
            raise InputError(
                f"{where}: this is nested more than {MOST_DEPTH} deep, or its aliases expand past "
                f"{MOST_VALUES:,} values. Those are the limits for a config."
            )
        lines.setdefault(place, node.start_mark.line + 1)
        free = not _FREE.isdisjoint(place)
        if isinstance(node, SequenceNode):
            waiting += [(item, (*place, index), depth + 1) for index, item in enumerate(node.value)]
        elif isinstance(node, MappingNode):
            seen: dict[str, int] = {}
            for key, value in node.value:
                if not isinstance(key, ScalarNode):
                    raise InputError(f"{where}: a key must be a word.")
                if key.value == "<<":
                    parents = value.value if isinstance(value, SequenceNode) else [value]
                    waiting += [(parent, place, depth + 1) for parent in parents]
                    continue
                key.tag, line = f"{_TAG}str", key.start_mark.line + 1
                key.value = key.value if free else key.value.strip().lower()
                if key.value in seen:
                    first = seen[key.value]
                    raise InputError(
                        f"{path}, line {line}: '{key.value}' is given twice, first on line {first}."
                    )
                seen[key.value] = line
                lines.setdefault((*place, key.value), line)
                waiting.append((value, (*place, key.value), depth + 1))
        else:
            is_name = not free and not _NAMES.isdisjoint(place[-1:]) and node.value not in ("", "null", "~")
            if is_name or node.tag in (f"{_TAG}timestamp", f"{_TAG}value"):
                node.tag = f"{_TAG}str"
    return lines


def read_yaml(path: Path) -> tuple[Any, dict[Place, int]]:
    """The file's content, and the line of each place in it. In YAML 1.2, 1e-3 is a number and `no` a word."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, the limit for a config.")
    text = decode(content).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    yaml = YAML(typ="safe", pure=True)
    try:
        root = yaml.compose(text)
        if root is None:
            return None, {}
        lines = _walk(path, root)
        return yaml.constructor.construct_document(root), lines
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        hint = " Indent with spaces, not tabs." if "\t" in text else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except RecursionError:
        raise InputError(f"{path} is nested more than {MOST_DEPTH} deep, the limit for a config.") from None
    except InputError:
        raise
    except (YAMLError, ValueError):
        raise InputError(f"{path} is not a YAML text file.") from None


def to_yaml(value: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda _: True
    yaml.width = 110
    yaml.dump(value, text)
    return text.getvalue()
