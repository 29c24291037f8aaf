"""The errors that users are meant to read."""

import json
import re
import shlex
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

from metabench.core.names import name_key

Spelling = Callable[[str, Any], str | None]
"""How a front end writes a setting, given its key and value. None if it has no such setting."""

_MOST_MISTAKES = 30
_NOT_TEXT = {"true", "false", "yes", "no", "on", "off", "null"}


class Advice(NamedTuple):
    """A sentence that proposes a setting, which takes the place of `{}` in it."""

    sentence: str
    key: str
    value: Any


def _yaml(value: Any) -> str:
    """Write a setting's value as it would be typed in a YAML config, in quotes only where it needs them."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"[1-9][0-9]*|[^\W\d]\w*([ .-]\w+)*", value)
    return value if plain and value.lower() not in _NOT_TEXT else json.dumps(value, ensure_ascii=False)


def in_config(key: str, value: Any) -> str:
    """Write a setting as a line of a YAML config."""
    return f"{key}: {_yaml(value)}"


def as_option(key: str, value: Any) -> str:
    """Write a setting as a command-line option. A list gives one option for each item."""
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
        self.errors = [self]
        """The separate mistakes that it states."""
        self.line = 0
        """The line of a config to which it refers, or 0."""

    @property
    def advice(self) -> list[Advice]:
        """The settings that would correct the input."""
        return [part for part in self.parts if isinstance(part, Advice)]

    def at(self, place: str) -> "InputError":
        """Return the same error, preceded by the place where it lies."""
        return InputError(f"{place}:", *self.parts)

    def __str__(self) -> str:
        """Join the message's sentences, writing each advised setting as this interface takes it."""
        sentences = []
        for part in self.parts:
            if not isinstance(part, Advice):
                sentences.append(part)
            elif setting := self.spelling(part.key, part.value):
                sentences.append(part.sentence.replace("{}", f"`{setting}`", 1))
        return " ".join(sentences).replace(" \n ", "\n")


class Unavailable(Exception):
    """A dataset could not be downloaded. The message says which file to put where."""


class RunError(Exception):
    """An algorithm or an objective broke a rule, or nothing was found that can be reported."""


def _refusal(kind: str, word: object, near: list[str], valid: list[str]) -> str:
    """Say that a word is unknown, and suggest the nearest valid one or list them."""
    if near:
        return f"unknown {kind} '{word}'. Did you mean '{near[0]}'?"
    if not valid:
        return f"unknown {kind} '{word}'; there are none to choose from."
    more = ", ..." if len(valid) > 50 else ""
    return f"unknown {kind} '{word}'. Choose from: {', '.join(valid[:50])}{more}."


def unknown(kind: str, word: object, valid: Iterable[str]) -> str:
    """Return a sentence that refuses `word` and suggests the nearest valid one, or lists them all."""
    options = {option.lower(): option for option in valid}
    near = get_close_matches(str(word).lower(), options, n=1, cutoff=0.6)
    return _refusal(kind, word, [options[name] for name in near], list(options.values()))


def _key(name: object) -> str:
    return name_key(name, keep="+").replace("+", "p")  # kmeans++ is kmeans_pp


def _misspellings(name: str) -> set[str]:
    """Return slips after the first letter: two swapped, one doubled or, inside a long word, one left out."""
    key, capitals = (
        _key(name),
        {place for place, letter in enumerate(filter(str.isalnum, name)) if not letter.islower()},
    )
    found = {key}
    for i in range(1, len(key)):
        before, letter, after = key[:i], key[i], key[i + 1 :]
        found |= {before + after[:1] + letter + after[1:], before + letter * 2 + after}
        if len(key) > 6 and after and i not in capitals:
            found.add(before + after)
    return found


def unknown_algorithm(word: object, valid: Iterable[str]) -> str:
    """Refuse an algorithm's name.

    Only a misspelling is corrected, since a similar name is another algorithm.
    """
    options, typed = list(dict.fromkeys(valid)), _key(word)
    same = [name for name in options if _key(name) == typed]
    near = same or [name for name in options if typed in _misspellings(name)]
    return _refusal("algorithm", word, near, options)


def needs_extra(what: str, library: str, extra: str) -> str:
    """Return a sentence on how to install an optional library that `what` needs."""
    command = f"pip install '.[{extra}]'"
    return f"{what} needs {library}, which is not installed. In metabench's folder, run: {command}"


class Mistakes:
    """Gathers the input errors of independent checks, so that they can be reported together.

    An InputError inside `with mistakes:` ends that block alone.
    """

    def __init__(self, errors: Iterable[InputError] = ()) -> None:
        self.errors = list(errors)

    def __enter__(self) -> None:
        """Start a check."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        """Keep the check's input error, if it raised one."""
        if isinstance(error, InputError):
            self.errors += error.errors
        return isinstance(error, InputError)

    def refuse(self) -> None:
        """Raise one InputError that states each distinct mistake on a line of its own, if there are any."""
        distinct = {str(error): error for error in self.errors}
        errors = sorted(distinct.values(), key=lambda error: error.line)
        if len(errors) == 1:
            raise errors[0]
        if errors:
            parts: list[str | Advice] = [f"there are {len(errors):,} mistakes."]
            for error in errors[:_MOST_MISTAKES]:
                parts += ["\n", *error.parts]
            if len(errors) > _MOST_MISTAKES:
                parts += ["\n", f"These are the first {_MOST_MISTAKES}."]
            together = InputError(*parts)
            together.errors = errors
            raise together
