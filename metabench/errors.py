"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The command line prints the message, with no traceback, and exits with status 2."""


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
    return f"unknown {kind} '{word}'. Choose from: {', '.join(shown[:50])}{', ...' * (len(shown) > 50)}."
