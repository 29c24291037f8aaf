"""`metabench audit`: write audit.csv and claims.csv, and sum them up in the terminal."""

import sys
import textwrap
from pathlib import Path

import pandas as pd

from metabench.analysis import results
from metabench.audit.verdicts import IMPOSSIBLE, VERDICTS
from metabench.core.errors import InputError
from metabench.core.files import csv_bytes, publish, safe_name
from metabench.papers.any_table import audit_table
from metabench.papers.audit import PAPERS, Audit, audit_paper

AUDIT, CLAIMS = "audit.csv", "claims.csv"
WIDTH = 80
LISTED = 10
"""How many findings of a kind the terminal shows."""


def audit(path: Path | str, *, out: Path | str | None = None, show: bool = True) -> None:
    """Audit one experiment, each paper's experiment in a tree, or a printed table."""
    path = Path(path)
    if path.name == results.RUNS and path.with_name(results.MANIFEST).is_file():
        path = path.parent
    places = results.find(path)
    if not path.is_dir():
        cells = audit_table(path)
        folder = Path(out) if out else Path("results") / f"{safe_name(path.stem)}-audit"
        publish(folder, "audit", {AUDIT: csv_bytes(cells)})
        if show:
            _show_table(path, cells)
            print(f"Wrote {folder / AUDIT}", file=sys.stderr)
        return

    experiments = {place: results.load(place) for place in places if (place / results.MANIFEST).is_file()}
    experiments = {place: found for place, found in experiments.items() if found.manifest.get("paper")}
    if not experiments:
        configs = ", ".join(f"{paper}_paper" for paper in PAPERS)
        raise InputError(
            f"{path} holds no experiment of a paper. Run one of {configs} first, or name a CSV file of a "
            "printed table (dataset, algorithm, runs, best, worst, mean, std)."
        )
    for place, experiment in experiments.items():
        found = audit_paper(experiment)
        folder = Path(out) / place.relative_to(path) if out else place
        publish(folder, "audit", {AUDIT: csv_bytes(found.cells), CLAIMS: csv_bytes(found.claims)})
        if show:
            _show_paper(experiment, found, in_full=True)
            print(f"Wrote {folder / AUDIT} and {CLAIMS}", file=sys.stderr)


def scorecard(folders: list[Path]) -> None:
    """Verdict counts and claims for each folder that holds a paper's experiment."""
    for folder in map(Path, folders):
        if not (folder / results.RUNS).is_file():
            _say(f"{folder}: no results.")
            continue
        experiment = results.load(folder)
        if not experiment.manifest.get("paper"):
            continue
        if all((folder / name).is_file() for name in (AUDIT, CLAIMS)):
            tables = (
                pd.read_csv(folder / name, dtype=str, keep_default_na=False) for name in (AUDIT, CLAIMS)
            )
            _show_paper(experiment, Audit(*tables), in_full=False)
        else:
            _show_paper(experiment, audit_paper(experiment), in_full=False)


def _say(text: str, indent: int = 0, hang: int = 2) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    plain = "".join(c if c.isprintable() else " " for c in text).encode(encoding, "replace").decode(encoding)
    print(textwrap.fill(plain, WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + hang)))


def _counts(verdicts: pd.Series) -> str:
    return "".join(f"{(verdicts == verdict).sum():>{len(verdict) + 2}}" for verdict in VERDICTS)


def _show_paper(experiment: results.Results, found: Audit, *, in_full: bool) -> None:
    cells = found.cells
    _say(f"{PAPERS[experiment.manifest['paper']].TITLE}: {len(cells)} printed cells")
    print(" " * 14 + "".join(f"  {verdict.replace('_', ' ')}" for verdict in VERDICTS))
    if in_full:
        centres = cells["statistic"] == "centres"
        for name, part in cells.groupby(("Table " + cells["table"]).mask(centres, "Centres"), sort=False):
            print(f"  {name:<12}{_counts(part['verdict'])}")
    print(f"  {'All':<12}{_counts(cells['verdict'])}")
    if in_full and "curve_verdict" in cells:
        print(f"  {'As curves':<12}{_counts(cells['curve_verdict'])}")
        groups = cells[cells["statistic"] == "mean"]
        _say(
            "'As curves' reads Tables 3-4 as figures of one run's convergence curve. Impossible groups: "
            f"{(groups['verdict'] == IMPOSSIBLE).sum()} as final values, "
            f"{groups['curve_possible'].eq(False).sum()} as curves.",
            2,
        )
    if in_full and "record" in cells:
        for cell in cells[cells["record"].notna()].itertuples():
            _say(
                f"Below the record of {cell.record:.7g}: {cell.algorithm} on {cell.dataset}, {cell.printed}.",
                2,
            )
    if marked := _marks(experiment.runs):
        _say(marked, 2)
    for claim in found.claims.itertuples():
        _say(f"{claim.claim}: {claim.finding.replace('_', ' ').upper()}", 2)
        _say(claim.in_short, 4, 0)
    if found.claims.empty:
        _say("No claim was tested: that needs five runs or more under the paper's protocol.", 2)
    print()


def _marks(runs: pd.DataFrame) -> str:
    words = {"uses_labels": "Runs saw the true labels", "stand_in": "Our data is a stand-in"}
    counts = {name: runs["dataset"][runs[name]].nunique() for name in words if name in runs}
    total = runs["dataset"].nunique()
    return " ".join(f"{words[name]} on {n} of {total} datasets." for name, n in counts.items() if n)


def _show_table(path: Path, cells: pd.DataFrame) -> None:
    faulty = cells[cells["verdict"] == IMPOSSIBLE].drop_duplicates("line")
    rows = cells["line"].nunique()
    if faulty.empty:
        _say(f"{path.name}: {rows} row{'s' * (rows != 1)}, none impossible. That does not prove them right.")
    else:
        _say(f"{path.name}: {len(faulty)} of {rows} row{'s' * (rows != 1)} cannot come from any set of runs.")
    _list(faulty)
    if "record" in cells:
        below = cells[cells["record"].notna()]
        _say(f"Best below a record: {len(below)}.")
        _list(below.assign(reason=below["reason"].str.extract(r"(If this is .*)", expand=False)))


def _list(cells: pd.DataFrame) -> None:
    for cell in cells[:LISTED].itertuples():
        _say(f"Line {cell.line}, {cell.algorithm} on {cell.dataset}: {cell.reason}", 2)
    if len(cells) > LISTED:
        _say(f"... and {len(cells) - LISTED} more in {AUDIT}.", 2)
