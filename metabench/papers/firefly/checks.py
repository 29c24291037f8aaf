"""Check the firefly-PSO paper's p-values against its summaries.

Table 7 reports significant differences between samples that Tables 3-5 print as the same constant.
"""

from metabench.audit.paper import Audit
from metabench.audit.printed_value import first


def check(audit: Audit) -> None:
    """Note each significant p-value whose two samples are printed as the same constant.

    This is a remark and not a fault, since a rank test also detects differences beyond the printed digits.
    """
    summaries = {first(summary).key: summary for summary in audit.summaries}
    count = 0
    for entry in audit.printed_values:
        if entry.statistic != "rank_sum_p" or entry.span.high >= 0.05:
            continue
        both = summaries[entry.key], summaries[entry.objective, entry.dataset, "hfapso"]
        ends = {summary[name].printed for summary in both for name in ("best", "worst")}
        if len(ends) == 1:
            count += 1
            entry.notes.append(f"Both samples are printed as the constant {ends.pop()}.")
    audit.note(
        "Remark", f"{count} p-values under 0.05 compare samples that are printed as the same constant."
    )
