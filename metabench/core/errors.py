"""The errors that users are meant to read."""

import json
import re
import shlex
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

Spelling = Callable[[str, Any], str | None]
"""How a front end writes a setting, given its key and value. None if it has no such setting."""

_NOT_TEXT = {"true", "false", "yes", "no", "on", "off", "null"}


class Advice(NamedTuple):
    """A sentence that proposes a setting, which takes the place of `{}` in it."""

    sentence: str
    key: str
    value: Any


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"[1-9][0-9]*|[^\W\d]\w*([ .-]\w+)*", value)
    return value if plain and value.lower() not in _NOT_TEXT else json.dumps(value, ensure_ascii=False)


def in_config(key: str, value: Any) -> str:
    return f"{key}: {_yaml(value)}"


def in_python(key: str, value: Any) -> str:
    return f"{key!r}: {value!r}"


def as_option(key: str, value: Any) -> str:
    """A list is one option for each item, since an item may hold a comma."""
    option = f"--{key.replace('_', '-')}"
    if value is True:
        return option
    items = value if isinstance(value, list) else [value]
    return " ".join(f"{option} {shlex.quote(str(item))}" for item in items)


class InputError(ValueError):
    """Bad input. The command line prints the message, with no traceback, and exits with status 2.

    Its parts are sentences and advice. The advice reads as lines of a config unless `spelling` is changed.
    """

    def __init__(self, *parts: str | Advice) -> None:
        super().__init__(*parts)
        self.parts = parts
        self.spelling: Spelling = in_config

    @property
    def advice(self) -> list[Advice]:
        return [part for part in self.parts if isinstance(part, Advice)]

    def at(self, place: str) -> "InputError":
        """The same error, after the place where it lies."""
        return InputError(f"{place}:", *self.parts)

    def __str__(self) -> str:
        sentences = []
        for part in self.parts:
            if not isinstance(part, Advice):
                sentences.append(part)
            elif setting := self.spelling(part.key, part.value):
                sentences.append(part.sentence.replace("{}", f"`{setting}`", 1))
        return " ".join(sentences).replace(" \n ", "\n")


class Unavailable(Exception):
    """A dataset cannot be had. The message says which file to put where; other datasets still run."""


def unknown(kind: str, word: object, valid: Iterable[str]) -> str:
    """A sentence that refuses `word` and names the nearest valid one, or lists them if none is near."""
    options = {option.lower(): option for option in valid}
    near = get_close_matches(str(word).lower(), options, n=1, cutoff=0.6)
    if near:
        return f"unknown {kind} '{word}'. Did you mean '{options[near[0]]}'?"
    if not options:
        return f"unknown {kind} '{word}'; there are none to choose from."
    shown = list(options.values())
    more = ", ..." if len(shown) > 50 else ""
    return f"unknown {kind} '{word}'. Choose from: {', '.join(shown[:50])}{more}."
