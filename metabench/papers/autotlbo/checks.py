"""Check the AutoTLBO paper's SIL and HIM columns against its Rand index (RI).

In 11 of ACDE's 13 rows, SIL is 1 - RI and HIM is 2 RI - 1. If that is how they are defined, both identities
must also hold for means.
"""

from metabench.audit.feasibility import Span
from metabench.audit.paper import Audit
from metabench.audit.printed_value import SUSPECT
from metabench.core.groups import grouped
from metabench.core.phrases import listed

_FROM_RI = {"sil": ("1 - RI", -1, 1), "him": ("2 RI - 1", 2, -1)}
"""For each column, this gives its formula in terms of RI, and that formula's slope and offset."""


def check(audit: Audit) -> None:
    """Check that SIL and HIM follow from RI in each row, and add a suspect fault where they do not."""
    for entries in grouped(audit.printed_values, lambda entry: entry.key).values():
        row = {entry.column: entry for entry in entries}
        ri, wrong, clauses = row["ri"], [], []
        audit.checked("SIL and HIM against RI", [ri, row["sil"], row["him"]])
        for name, (formula, slope, offset) in _FROM_RI.items():
            implied = Span(*sorted(slope * end + offset for end in ri.span))
            row[name].extra["recomputed"] = round(implied.middle, 12)
            if not row[name].span.meets(implied):
                wrong.append(row[name])
                clauses.append(f"{name.upper()} {row[name].printed} is not {formula} = {implied.middle:.4f}")
        if wrong:  # RI itself is in doubt only if neither column agrees with it.
            doubted = [*wrong, ri] if len(wrong) == 2 else wrong
            audit.add_fault("identity", SUSPECT, doubted, f"with RI {ri.printed}, {listed(clauses)}")
