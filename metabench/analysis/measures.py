"""What each column of runs.csv is called in a table, and which way is better."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    maximise: bool | None
    """None where neither way is better."""


SCORES = {
    "k": Measure("k found", None),
    "ari": Measure("ARI", True),
    "ri": Measure("RI", True),
    "mirkin": Measure("Mirkin", False),
    "hubert": Measure("Hubert", True),
    "nmi": Measure("NMI", True),
    "silhouette": Measure("Silhouette", True),
    "sil2": Measure("Sil2", True),
    "cs": Measure("CS", False),
    "db": Measure("DB", False),
    "error": Measure("Error %", False),
}
"""The scores of a run's final partition."""

_HIGHER = (
    "acc accuracy ami auc calinski_harabasz completeness dunn f1 f_measure homogeneity precision purity "
    "rand_index recall v_measure"
)
_KNOWN = {
    **SCORES,
    "value": Measure("value", False),
    "seconds": Measure("CPU seconds", False),
    **{name: Measure(name, None) for name in ("scored_points", "best_known")},
    **{name: Measure(name, True) for name in _HIGHER.split()},  # usual in other programs' files
}


def column_key(name: str) -> str:
    """A column's name without regard to letter case or spacing."""
    return "_".join(name.casefold().replace("-", " ").split())


def describe(measure: str) -> Measure:
    """Lower is better for a column that we do not know."""
    return _KNOWN.get(measure, Measure(measure, False))
