"""Anyone's table of best, worst, mean and std: which figures no set of runs could give."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import pandas as pd

from metabench.analysis.measures import SCORES, column_key
from metabench.audit import feasibility
from metabench.audit.feasibility import STATISTICS, Span
from metabench.clustering.records import BEATEN, records
from metabench.core.errors import InputError
from metabench.core.files import from_text
from metabench.papers.cells import Cell, frame, rule_out
from metabench.tables.reader import Table, read_table

LAYOUT = "A printed table has the columns dataset, algorithm, runs, best, worst, mean and std."
_SPELLINGS = {
    "dataset": "dataset datasets data problem function instance",
    "algorithm": "algorithm algorithms method optimizer optimiser",
    "runs": "runs n nruns numberofruns trials",
    "best": "best min minimum",
    "worst": "worst max maximum",
    "mean": "mean average avg ave",
    "std": "std sd stdev stddev stadev standarddeviation",
    "objective": "objective",
    "table": "table",
    "k": "k",
}
_TOTAL = re.compile(r"(grand |sub)?totals?:?|(sum|average|avg\.?|mean|overall)( ranks?)?:?", re.IGNORECASE)
"""Such a row sums up other rows, and describes no set of runs."""


def audit_table(path: Path) -> pd.DataFrame:
    """One row of audit.csv for each printed figure."""
    table = read_table(path)
    columns = _columns(table, path)
    numbers = {name: table.numbers(columns[name]) for name in (*STATISTICS, "runs") if name in columns}
    texts = {name: table.cells[word].tolist() for name, word in columns.items()}
    cells: list[Cell] = []
    for i, line in enumerate(table.cells.index):
        row = {name: from_text(column[i]) for name, column in texts.items()}
        if _TOTAL.fullmatch(row["dataset"]) or _TOTAL.fullmatch(row["algorithm"]):
            continue
        runs = numbers["runs"][i] if "runs" in numbers else math.nan
        if not math.isnan(runs) and not (1 <= runs <= 1e9 and runs.is_integer()):
            raise InputError(
                f"{path}, line {line}: runs must be a whole number from 1 to a billion, not '{row['runs']}'."
            )
        figures = {
            name: _plain(row[name], numbers[name][i])
            for name in STATISTICS
            if name in numbers and not math.isnan(numbers[name][i])
        }
        names = row.get("table") or path.stem, row.get("objective", ""), row["dataset"], row["algorithm"]
        group = {name: Cell(*names, name, text, extra={"line": line}) for name, text in figures.items()}
        _check_row(group, None if math.isnan(runs) else int(runs), row.get("k", ""))
        cells += group.values()
    if not cells:
        raise InputError(f"{path} holds no figures to check. {LAYOUT}")
    return frame(cells).drop(columns=["against_ours", "low", "high"])


def _columns(table: Table, path: Path) -> dict[str, str]:
    """The header's words by our names for them. The earlier spelling wins, as 'runs' does over 'n'."""
    words: dict[str, list[str]] = {}
    for word in table.cells.columns:
        words.setdefault(re.sub(r"[\W_]", "", word.casefold()), []).append(word)
    columns = {}
    for name, spellings in _SPELLINGS.items():
        found = next((words[key] for key in spellings.split() if key in words), [])
        if len(found) > 1:
            raise InputError(f"{path} has two columns called '{found[0]}' and '{found[1]}'. Rename one.")
        if found:
            columns[name] = found[0]
    if columns.get("runs", "").casefold() == "n":  # as often the number of points, which would accuse falsely
        raise InputError(
            f"{path}: if column '{columns['runs']}' counts runs, call it 'runs'; if not, add one."
        )
    if not table.has_header:
        raise InputError(f"{path} has no header. {LAYOUT}")
    for name in ("dataset", "algorithm"):
        if name not in columns:
            raise InputError(f"{path} has no column '{name}'. {LAYOUT}")
    if columns.keys().isdisjoint(STATISTICS):
        raise InputError(
            f"{path} has no best, worst, mean or std. {LAYOUT} For single runs, use metabench stats."
        )
    if (
        columns.keys() >= {"best", "worst"}
        and sum(columns[n].casefold()[0] == "m" for n in ("best", "worst")) == 1
    ):
        raise InputError(  # the best and the max may be the same end
            f"{path} has '{columns['best']}' beside '{columns['worst']}'. Name both ends best and worst."
        )
    return columns


def _plain(text: str, value: float) -> str:
    """The figure with a decimal point and no separators, and with exactly the digits that were written."""
    if math.isinf(value):
        return str(value)
    mantissa, scientific, power = text.lower().partition("e")
    digits = Decimal(re.sub(r"\D", "", mantissa))
    if value:
        exponent = Decimal(repr(float(value))).adjusted() - digits.adjusted()
        if digits.scaleb(exponent) > 2 * Decimal(abs(value)):  # a long 0.99...9 was read as 1
            exponent -= 1
        figure = Decimal((int(value < 0), digits.as_tuple().digits, exponent))
    else:
        decimals = len(re.sub(r"^\D*\d*(?=[.,]|$)|\D", "", mantissa))
        shift = int(re.sub(r"\D", "", power)[:3] or 0) * (1 if power[:1] in "+0123456789" else -1)
        figure = Decimal((0, (0,), min(shift, 300) - decimals))
    return f"{figure:e}" if scientific else f"{figure:f}"


def _check_row(group: Mapping[str, Cell], runs: int | None, k: str) -> None:
    finite = {name: cell.printed for name, cell in group.items() if abs(float(cell.printed)) < 1e305}
    spans = feasibility.read_row(finite)
    conflict = feasibility.check(spans, runs)
    if conflict:
        rule_out(group, conflict)
    count = f"{runs} run{'s' * (runs > 1)}" if runs else "some number of runs (the table gives none)"
    for name, cell in group.items():
        if name not in spans:
            cell.notes.append("An infinite figure cannot be checked.")
        elif not conflict:
            cell.notes.append(f"The row is consistent: {count} could give it, to the printed precision.")
        elif not cell.conflicts:
            cell.notes.append("It takes no part in the conflict between this row's other figures.")
    if "best" in spans and all(spans["best"].low <= spans[name].high for name in spans if name != "std"):
        _note_record(group["best"], spans["best"], k)


def _note_record(cell: Cell, best: Span, k: str) -> None:
    """A table seldom says what it minimised, so this names the nearest record above its Best."""
    objective = column_key(cell.objective)
    named = objective in ("distance_sum", "sse") or objective.removesuffix("_yarpiz") in SCORES
    known = [
        record
        for record in records()
        if record["dataset"] == cell.dataset.casefold()
        and (not named or objective == record["objective"])
        and k in ("", str(record["k"]))
    ]
    above = [record for record in known if best.high < record["value"] * (1 - BEATEN)]
    if not above:
        return
    record = min(above, key=lambda record: record["value"])
    reached = [other["value"] for other in known if other not in above]
    if reached and (best.low < 1.01 * max(reached) or 2 * best.high < record["value"]):
        return  # it fits another objective or k far better
    scale = "" if record["scale"] == "none" else f" on data scaled to {record['scale']}"
    cell.extra["record"] = record["value"]
    cell.notes.append(
        f"If this is {record['objective']} with k = {record['k']}{scale}, it is below the record, "
        f"{record['value']:.10g}. A record is the lowest value known, not a proof."
    )
