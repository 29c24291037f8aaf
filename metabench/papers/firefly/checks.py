"""Table 7 finds differences between samples that Tables 3-5 print as one and the same constant."""

from metabench.audit.figure import first
from metabench.audit.paper import Audit


def check(audit: Audit) -> None:
    """Only a remark, since a rank test also sees differences beyond the printed digits."""
    summaries = {first(summary).key: summary for summary in audit.summaries}
    count = 0
    for figure in audit.figures:
        if figure.statistic != "rank_sum_p" or figure.span.high >= 0.05:
            continue
        both = summaries[figure.key], summaries[figure.objective, figure.dataset, "hfapso"]
        ends = {summary[name].printed for summary in both for name in ("best", "worst")}
        if len(ends) == 1:
            count += 1
            figure.notes.append(f"Both samples are printed as the constant {ends.pop()}.")
    audit.note(
        "Remark", f"{count} p-values under 0.05 compare samples that are printed as the same constant."
    )
