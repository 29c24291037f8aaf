"""Look up the measures that papers print, such as accuracy or the Davies-Bouldin index."""

from metabench.records.measures import MEASURES, Measure

KINDS = {name: measure for name, measure in MEASURES.items() if measure.phrase}
"""These are the measures that the audit recognises in a printed table, by name."""
UNKNOWN = Measure("", "", None, phrase="this measure")


def general_name(measure: str) -> str:
    """Return the name in KINDS, which for a variant such as `db_other` is `db`.

    Other names stay as they are.
    """
    stem = measure.partition("_")[0]
    return stem if measure not in KINDS and stem in ("db", "cs") else measure


def kind_of(measure: str) -> Measure:
    """Return what is known of a printed measure, or UNKNOWN."""
    return KINDS.get(general_name(measure), UNKNOWN)
