"""Citations for what an experiment used."""

import re
from functools import cache
from importlib.resources import files

from metabench.data.catalogue import CATALOGUE
from metabench.report.latex import escape, label


@cache
def _entries() -> list[tuple[str, list[str], str]]:
    """Return each entry of references.bib as its citation key, its keywords, and its text without them."""
    text = (files("metabench.report") / "references.bib").read_text(encoding="utf-8")
    pattern = r"^(@\w+\{(\w+),.*?),\n  keywords = \{(.*?)\}"
    found = re.findall(pattern, text, re.MULTILINE | re.DOTALL)
    return [(key, topics.split(", "), entry + "\n}") for entry, key, topics in found]


def sources_of(topic: str) -> dict[str, str]:
    """Return the BibTeX entries by key for a built-in algorithm, a suite of functions or `tests`."""
    return {key: entry for key, topics, entry in _entries() if topic in topics}


def dataset_source(name: str) -> dict[str, str]:
    """Return the BibTeX entry that credits a built-in dataset. Datasets with one source share a key."""
    if name not in CATALOGUE or CATALOGUE[name].stand_in:
        return {}
    credit = CATALOGUE[name].credit
    key = label("data", next(other for other, entry in CATALOGUE.items() if entry.credit == credit))
    return {key: f"@misc{{{key},\n  key = {{{escape(credit)}}},\n  note = {{{escape(credit)}}}\n}}"}
