"""Numbers that are not measurements: ids, row numbers, classes and totals. They ruin a clustering."""

import re

import numpy as np

_ID = re.compile(
    r"(.+ )?(id|idx|uid|identifier)|id .+|index|row( ?(num|number|names?))?|nr|no|#|serial|unnamed 0"
)
_NUMBERED = re.compile(
    r"(sample|case|record|row|serial|patient|customer|subject|s|sl|sr) (code )?(no|nr|num|number)"
)
_LABEL = re.compile(
    r"(.+ )?(labels?|class(es)?|target|clusters?|species|category|group|type|segment|kind|variety|cultivar"
    r"|diagnosis|outcome|truth)( (id|code|no|number|\d+))?|grp|cls|gt"
)
_ANONYMOUS = re.compile(r"(v|x|y|f|a|c|var|col|column|att|attr|feature)? ?\d*")
TOTAL = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def _words(name: str) -> str:
    """CustomerID -> customer id"""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _distinct_whole(values: np.ndarray) -> np.ndarray:
    """The distinct values of a column of whole numbers; nothing for any other."""
    known = values[np.isfinite(values)]
    return np.unique(known) if (known == np.rint(known)).all() else known[:0]


def _are_codes(distinct: np.ndarray, rows: int) -> bool:
    """A few small numbers with few gaps, each used several times."""
    return 2 <= len(distinct) <= rows / 3 and -1 <= distinct[0] <= 2 and distinct[-1] <= 2 * len(distinct)


def find_suspects(points: np.ndarray, names: list[str], *, seek_label: bool) -> dict[str, str]:
    """Column -> what it looks like. Values alone suggest a label only if one is sought."""
    rows, width = points.shape
    distinct = [_distinct_whole(column) for column in points.T]
    coded = [_are_codes(values, rows) for values in distinct]
    plane = {"x", "y"} <= {name.lower() for name in names}
    found = {}
    for j, (name, column, values) in enumerate(zip(names, points.T, distinct, strict=True)):
        if not len(values):
            continue
        words = _words(name)
        axis = plane and words in ("x", "y", "z")
        anonymous = bool(_ANONYMOUS.fullmatch(words)) and not axis
        if _LABEL.fullmatch(words) and (len(values) < rows or rows < 5):
            found[name] = "a class label"
        elif (_ID.fullmatch(words) and (words != "no" or len(values) == rows)) or _NUMBERED.fullmatch(words):
            found[name] = "an id"
        elif width == 1:
            continue
        elif len(values) == rows and _counts_rows(column, values):
            found[name] = "a row number"
        elif j == 0 and anonymous and len(values) >= max(20, 0.8 * rows) and _dwarfs(points):
            found[name] = "an id"
        elif seek_label and coded[j] and j in (0, width - 1):
            in_blocks = np.count_nonzero(np.diff(column)) < len(values)
            like_the_rest = all(coded) and len(values) >= np.median([len(other) for other in distinct])
            if (anonymous and not like_the_rest and len(values) <= 100) or (
                in_blocks and rows >= 10 and not axis
            ):
                found[name] = "a class label"
    return found


def _counts_rows(column: np.ndarray, values: np.ndarray) -> bool:
    """Consecutive numbers in order; in a longer file also shuffled, or with rows taken out."""
    rows, span = len(column), values[-1] - values[0] + 1
    if (column == values).all():
        return (span == rows >= 5) or (rows >= 20 and span <= 2 * rows)
    return span == rows >= 12


def _dwarfs(points: np.ndarray) -> bool:
    """Whether the first column is large, and spreads a thousand times as far as any other."""
    spans = np.fmax.reduce(points) - np.fmin.reduce(points)
    return bool(np.nanmin(points[:, 0]) >= 1000 and spans[0] > 1000 * np.fmax.reduce(spans[1:]))


def ends_in_sums(points: np.ndarray) -> bool:
    """Whether the last row is the sum of those above it, in too many places for chance."""
    above = points[:-1]
    if min(points.shape) < 2 or not np.allclose(above.sum(axis=0), points[-1], rtol=1e-6, atol=0):
        return False
    return bool(np.count_nonzero(above, axis=0).min() >= 4 and points[-1].all())
