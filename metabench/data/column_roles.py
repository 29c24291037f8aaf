"""Columns that are not measurements: ids, codes, dates and classes. They ruin a clustering.

A name counts only where the values agree with it. Values alone count only where the name is not that of a
quantity, since an income has as many digits as a zip code.
"""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from metabench.core.names import name_words
from metabench.tables.numerals import kind
from metabench.tables.reader import Table

TEXT, EMPTY, LABEL = "text", "empty", "a class label"
ID, ROW_NUMBER, CODE, PHONE, DATE = "an id", "a row number", "a code", "a phone number", "a date"

_THING = (
    r"(account|acct|card|case|client|cust|customer|emp|employee|invoice|item|member|order|participant"
    r"|passenger|patient|person|policy|product|pupil|record|respondent|row|sample|serial|store|student"
    r"|subject|ticket|user)"
)
_NUMBER = r"(no|nr|num|number|#)"
_ID = re.compile(
    rf"(.+ )?(id|idx|uid|identifier)( {_NUMBER}|\d+)?|id .+|index|row( ?names?)?|nr|#|serial|unnamed 0"
    rf"|{_THING} ?(id|key|(code )?{_NUMBER})|(s|sl|sr) {_NUMBER}|ssn|mrn|isbn|ean|upc|sku|barcode"
    r"|(.+ )?(\w+nummer|\w*nr)"
)
_ID_IF_UNIQUE = re.compile(rf"{_THING}|{_NUMBER}|key|ref|reference|\w+ card")
_CODE = re.compile(
    r"(.+ )?((?!g)\w*zip|\w*zip ?code|post ?code|postal|plz|postleitzahl|pincode|cep|fips)( ?\d)?"
    r"|(?!.* of )(.+ )?code( postal)?|region|channel|pin"
)
_PHONE = re.compile(rf"(.+ )?(\w*phone|tel|telefon\w*|mobile|cell|fax|contact) ?({_NUMBER}|\d)?")
_DATE = re.compile(
    r"(?!.*(to date|idate|mandate))"
    r"(.*(date|datum|fecha|time ?stamp|\bdob|birthday)|created|updated)(time| .+)?"
    r"|joined|sign ?up|(\w+ )?since|last (seen|login|visit)|month"
)
_LABEL = re.compile(
    r"(.+ )?(labels?|class(es)?|classlabel|target|clusters?|species|category|group|type|segment|kind|variety"
    r"|cultivar|diagnosis|outcome|truth)( (id|code|no|number|\d+))?|grp|cls|gt|gnd"
)
_QUANTITY = re.compile(
    r"\b(age|amount|area|balance|budget|bytes|cap|children|cost|count|days|distance|duration|gdp|height|hours"
    r"|income|length|mass|minutes|n(?= )|number of|per|population|price|profit|quantity|revenue|salary"
    r"|sales|score|seconds|size|spend|spending|temperature|total|value|visits|volume|weight"
    r"|width|years)s?\b"
)
_ANONYMOUS = re.compile(r"(v|x|y|f|a|c|var|col|column|att|attr|feature)? ?\d*")
_OUR_COLUMN = re.compile(r"(new_)*cluster")
TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def _words(name: str) -> str:
    return " ".join(name_words(name, keep="#"))


def is_code_name(name: str) -> bool:
    """Whether a column of this name may well mix numbers and text."""
    patterns = (_ID, _ID_IF_UNIQUE, _CODE, _PHONE, _DATE, _LABEL)
    return any(pattern.fullmatch(_words(name)) for pattern in patterns)


def find_roles(
    table: Table,
    names: list[str],
    points: np.ndarray,
    known: dict[str, str],
    keep: Collection[str],
    *,
    seek_label: bool,
) -> dict[str, str]:
    """Column -> what it looks like, for each that is no measurement. `known` has the text and empty ones."""
    numeric = {name: column for name, column in zip(names, points.T, strict=True) if name not in known}
    distinct = {name: _distinct_whole(column) for name, column in numeric.items()}
    roles = dict(known)
    for name, column in numeric.items():
        if name not in keep and (role := _by_name(_words(name), column, distinct[name])):
            roles[name] = role
    if table.has_header and table.verbatim[0][0] == "" and len(distinct.get(table.columns[0], ())):
        roles[table.columns[0]] = ROW_NUMBER  # the index that pandas and R write

    rest = [name for name in numeric if name not in roles]
    axes = {"x", "y", "z"} if {"x", "y"} <= set(map(_words, names)) else set()
    unsure = [name for name in rest if len(distinct[name]) and not _QUANTITY.search(_words(name))]
    found = {}
    for name in unsure:
        if _words(name) not in axes and (role := _by_values(table.text(name), numeric[name], distinct[name])):
            found[name] = role
    if Counter(found.values())[ROW_NUMBER] > 2:  # rankings, of which only the first column may count rows
        found = {name: role for name, role in found.items() if role != ROW_NUMBER or name == table.columns[0]}
    if names and names[0] in unsure and _is_anonymous(names[0]) and _dwarfs(points, distinct[names[0]]):
        found[names[0]] = ID
    if len(found) < len(rest):  # if all columns look like that, it is what the data is like
        roles |= found

    if seek_label:
        ours = [name for name in roles if _OUR_COLUMN.fullmatch(name)]
        roles |= {name: LABEL for name in table.nominal if name in numeric and name not in roles}
        roles |= _text_label(table, [name for name in known if known[name] == TEXT])
        rest = [name for name in rest if name not in roles]
        if len(rest) > 1 and not any(role == LABEL and name not in ours for name, role in roles.items()):
            ends = [name for name in (rest[-1], rest[0]) if name in unsure and _words(name) not in axes]
            others = {name: distinct[name] for name in rest}
            labels = [name for name in ends if _holds_classes(name, numeric[name], others)]
            roles |= dict.fromkeys(labels[:1], LABEL)
    return {name: roles[name] for name in names if name in roles and name not in keep}


def _distinct_whole(values: np.ndarray) -> np.ndarray:
    """The distinct values of a column of whole numbers; nothing for any other."""
    known = values[np.isfinite(values)]
    return np.unique(known) if (known == np.rint(known)).all() else known[:0]


def _is_anonymous(name: str) -> bool:
    return bool(_ANONYMOUS.fullmatch(_words(name)))


def _by_name(words: str, column: np.ndarray, whole: np.ndarray) -> str | None:
    rows, quantity = len(column), _QUANTITY.search(words)
    if _DATE.fullmatch(words) and not quantity and np.nanmedian(column) >= 1900:
        return DATE
    if not len(whole):
        return None
    unique = len(whole) >= 0.9 * rows
    plain_classes = " " not in words or (
        whole[-1] <= 2 * len(whole) + 10 and not re.search(r"\b(of|per) ", words)
    )
    if _LABEL.fullmatch(words) and (len(whole) < rows or rows < 5) and plain_classes:
        return LABEL
    if _ID.fullmatch(words) or (_ID_IF_UNIQUE.fullmatch(words) and (unique or whole[0] >= 100)):
        return ID
    if _CODE.fullmatch(words):
        return CODE
    if _PHONE.fullmatch(words) and not quantity and np.median(whole) >= 1e6:
        return PHONE
    if re.search(rf" {_NUMBER}$", words) and unique and not quantity:
        rising = (np.diff(column) > 0).all() and rows >= 12
        return ID if rising or (whole[0] >= 1e4 and _same_length(whole)) else None
    return None


def _by_values(cells: list[str], column: np.ndarray, whole: np.ndarray) -> str | None:
    if _are_dates(whole[whole != 0]):  # 0 stands for no date
        return DATE
    written = [cell for cell in cells[:1000] if kind(cell) == "number"]
    if written and all(re.fullmatch(r"\+\d{9,}", cell) for cell in written):
        return PHONE
    if any(re.fullmatch(r"0\d{3,}", cell) for cell in written):  # a quantity has no leading zeros
        return CODE
    if whole[0] >= 1e8 and _same_length(whole) and (whole % 100).any() and len(whole) >= 4:
        return CODE  # phone, card and account numbers, and times in seconds since 1970
    if _counts_rows(column, whole):
        return ROW_NUMBER
    return ID if _never_repeats(column, whole) else None


def _are_dates(whole: np.ndarray) -> bool:
    """Whether all the numbers spell a date in the same way. A two-digit year needs more of them as proof."""
    year, month, day = r"(19|20)\d\d", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
    forms = [rf"{year}{month}({day}(\d{{4}}|\d{{6}})?)?"]
    if len(whole) >= 12:
        forms += [rf"\d\d{month}{day}", rf"\d\d?{month}{year}", rf"1?\d{day}{year}"]
    return len(whole) > 0 and any(all(re.fullmatch(form, f"{n:.0f}") for n in whole) for form in forms)


def _never_repeats(column: np.ndarray, whole: np.ndarray) -> bool:
    """Whether all differ, though measurements in so narrow a range would repeat five times or more."""
    if len(whole) < max(len(column), 20) or np.abs(whole).max() > 2**53:
        return False
    places = (whole[-1] - whole[0]) / np.gcd.reduce(np.diff(whole).astype(np.int64))
    return bool(len(whole) < places <= len(whole) ** 2 / 10)


def _same_length(whole: np.ndarray) -> bool:
    return len(f"{whole[0]:.0f}") == len(f"{whole[-1]:.0f}")


def _counts_rows(column: np.ndarray, whole: np.ndarray) -> bool:
    """Consecutive numbers. The longer the file, the more disorder, gaps and repeats they may have."""
    rows, span, steps = len(column), whole[-1] - whole[0] + 1, np.diff(column)
    if rows < 5 or len(whole) < 0.8 * rows:
        return False
    counting = max(np.mean(steps == 1), np.mean(steps == -1))
    from_the_start = whole[0] in (0, 1) and span <= rows + 1
    return bool(
        counting == 1
        or (counting >= 0.6 and (rows >= 12 or from_the_start))
        or (rows >= 12 and len(whole) >= 0.9 * max(rows, span))
        or (rows >= 20 and (steps >= 0).all() and len(whole) >= 0.95 * rows and span <= 2 * rows)
    )


def _dwarfs(points: np.ndarray, whole: np.ndarray) -> bool:
    """Whether the first column is large, seldom repeats, and spreads a thousand times as far as any other."""
    if points.shape[1] < 2 or len(whole) < max(20, 0.8 * len(points)):
        return False
    spans = np.fmax.reduce(points) - np.fmin.reduce(points)
    return bool(whole[0] >= 1000 and spans[0] > 1000 * np.fmax.reduce(spans[1:]))


def _text_label(table: Table, names: list[str]) -> dict[str, str]:
    """Of columns of text that repeats, one that is named like a label, or else stands at an end."""
    ends = table.columns[:2] + table.columns[-1:]
    likely = [name for name in names if _LABEL.fullmatch(_words(name))]
    likely = likely or [name for name in names if name == ends[-1] or (name in ends and _is_anonymous(name))]
    most = min(0.75 * len(table.lines), 10 + len(table.lines) / 10)
    repeating = [name for name in likely if 1 < len(set(table.text(name))) <= most]
    return dict.fromkeys(repeating[-1:], LABEL)


def _are_codes(whole: np.ndarray, rows: int) -> bool:
    """A few small numbers with few gaps, each used several times."""
    return 2 <= len(whole) <= rows / 3 and -1 <= whole[0] <= 2 and whole[-1] <= 2 * len(whole)


def _holds_classes(name: str, column: np.ndarray, distinct: dict[str, np.ndarray]) -> bool:
    """Codes that come in blocks, or that have no real name and are unlike the other columns."""
    rows, whole, features = len(column), distinct[name], distinct.values()
    if not _are_codes(whole, rows):
        return False
    if rows >= 10 and np.count_nonzero(np.diff(column)) < len(whole):
        return True
    if len(whole) > 100 or not (_words(name) == "y" or all(map(_is_anonymous, distinct))):
        return False
    like_the_rest = all(len(other) > 0 and other[0] <= 2 for other in features)
    fewer_values = 2 * len(whole) <= np.median([len(other) for other in features])
    return _words(name) == "y" or not like_the_rest or fewer_values


def ends_in_sums(points: np.ndarray) -> bool:
    """Whether the last row is the sum of those above it, in too many places for chance."""
    above = points[:-1]
    if min(points.shape) < 2 or not np.allclose(above.sum(axis=0), points[-1], rtol=1e-6, atol=0):
        return False
    return bool(np.count_nonzero(above, axis=0).min() >= 4 and points[-1].all())
