"""If SIL is 1 - RI and HIM is 2 RI - 1, as in 11 of ACDE's 13 rows, both must hold for means too."""

from metabench.audit.feasibility import Span
from metabench.audit.figure import SUSPECT, grouped, listed
from metabench.audit.paper import Audit

_FROM_RI = {"sil": ("1 - RI", -1, 1), "him": ("2 RI - 1", 2, -1)}


def check(audit: Audit) -> None:
    for figures in grouped(audit.figures, lambda figure: figure.key).values():
        row = {figure.column: figure for figure in figures}
        ri, wrong, due = row["ri"], [], []
        audit.checked("SIL and HIM against RI", [ri, row["sil"], row["him"]])
        for name, (formula, slope, offset) in _FROM_RI.items():
            implied = Span(*sorted(slope * end + offset for end in ri.span))
            row[name].extra["recomputed"] = round(implied.middle, 12)
            if not row[name].span.meets(implied):
                wrong.append(row[name])
                due.append(f"{name.upper()} {row[name].printed} is not {formula} = {implied.middle:.4f}")
        if wrong:  # RI itself is in doubt only if neither agrees with it
            doubted = [*wrong, ri] if len(wrong) == 2 else wrong
            audit.accuse("identity", SUSPECT, doubted, f"with RI {ri.printed}, {listed(due)}")
