"""`metabench audit`: judge a table or a paper's experiment, write the verdicts, and sum them up."""

import sys
from pathlib import Path

import pandas as pd

from metabench import papers
from metabench.analysis import results
from metabench.audit.draft import DRAFT, draft_config
from metabench.audit.judge import audit_paper, frames
from metabench.audit.paper import Paper
from metabench.audit.printed import Stated, read_printed
from metabench.audit.printed_value import AUDIT, CLAIMS, FINDINGS, NOTES
from metabench.audit.reading.sources import MAX_BYTES
from metabench.audit.tidy import PRINTED, tidy_frame
from metabench.core.errors import InputError, unknown
from metabench.core.files import LEDGER, csv_bytes, publish, safe_name
from metabench.report.audit_terminal import show_brief, show_full

STANDARD_INPUT = "-"
Tables = dict[str, pd.DataFrame]


def audit(
    path: Path | str,
    *,
    against: Path | str | None = None,
    runs: int | None = None,
    objective: str | None = None,
    k: int | None = None,
    scale: str | None = None,
    decimal: str | None = None,
    out: Path | str | None = None,
    show: bool = True,
) -> None:
    """Audit a printed table (`-` is standard input), one experiment, or each paper's experiment in a tree.

    `runs`, `objective`, `k`, `scale` and `decimal` say what a table does not. `against` names results by
    which to judge it.
    """
    path, stated = Path(path), Stated(runs, objective, k, scale, decimal)
    if path.name == results.RUNS and path.with_name(results.MANIFEST).is_file():
        path = path.parent
    if not path.is_dir():
        _audit_table(path, stated, against, out, show=show)
        return
    if against:
        raise InputError(f"{path} is a folder, but it is a table's file that is set against results.")
    experiments = [
        results.load(place) for place in results.find(path) if (place / results.MANIFEST).is_file()
    ]
    experiments = [experiment for experiment in experiments if experiment.manifest.get("paper")]
    if not experiments:
        raise InputError(
            f"{path} holds no experiment of a paper. To judge a printed table by these runs, use "
            f"`metabench audit TABLE --against {path}`."
        )
    for experiment in experiments:
        assert experiment.folder is not None
        paper = _paper_of(experiment, stated)
        folder = Path(out) / experiment.folder.relative_to(path) if out else experiment.folder
        tables = _write(folder, paper, frames(audit_paper(paper, experiment)))
        if show:
            show_full(paper.about.short or paper.name, tables)
            print(f"Wrote {folder / AUDIT}, {FINDINGS} and {CLAIMS}", file=sys.stderr)


def find_paper(name: str, base: Path) -> Paper:
    """A built-in paper, or a file of printed figures whose path is relative to `base`."""
    if name.strip().lower() in papers.built_in():
        return papers.load_paper(name.strip().lower())
    path = base / Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {path}, and it is an {unknown('paper', name, papers.built_in())}")
    return _read(path, Stated())


def audit_experiment(folder: Path, paper: Paper, *, show: bool) -> None:
    """Judge a paper by the experiment in `folder`, whose tables are written."""
    tables = _write(folder, paper, frames(audit_paper(paper, results.load(folder))))
    if show:
        show_brief(paper.about.short or paper.name, tables, f"For more: metabench audit {folder}")


def scorecard(folders: list[Path]) -> None:
    """A few lines on each folder's audit, as it was written."""
    for folder in map(Path, folders):
        experiment = results.load(folder)
        tables = {
            name: results.side_table(experiment, Path(name), [], text=True) for name in (AUDIT, CLAIMS, NOTES)
        }
        show_brief(papers.about(experiment.manifest["paper"]).short, tables)


def _read(path: Path, stated: Stated) -> Paper:
    piped = str(path) == STANDARD_INPUT
    if not piped and not path.exists():
        raise InputError(f"{path} does not exist. Give a table's file, or an experiment's folder.")
    name = "table" if piped else path.name
    if piped:
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    try:
        return Paper(name, *read_printed(content, Path(name).stem, stated))
    except InputError as error:
        raise error.at("Standard input" if piped else str(path)) from None


def _paper_of(experiment: results.Results, stated: Stated) -> Paper:
    name = str(experiment.manifest["paper"])
    assert experiment.folder is not None
    if name in papers.built_in():
        if any(stated):
            raise InputError(
                f"The paper {name} is built in, and its config gives its runs, objective, k and scale."
            )
        return papers.load_paper(name)
    if not (experiment.folder / PRINTED).is_file():
        raise InputError(
            f"{experiment.folder} has lost its {PRINTED}. Run the experiment again, or use "
            f"`metabench audit TABLE --against {experiment.folder}`."
        )
    kept = _read(experiment.folder / PRINTED, stated)
    return Paper(name, kept.printed_values, kept.notes)


def _audit_table(
    path: Path, stated: Stated, against: Path | str | None, out: Path | str | None, *, show: bool
) -> None:
    paper, experiment = _read(path, stated), None
    if against:
        place, *others = results.find(against)
        if others:
            raise InputError(f"{against} holds {len(others) + 1} experiments. Name one, such as {place}.")
        experiment = results.load(place)
    folder = Path("results", f"{safe_name(Path(paper.name).stem)}-audit")
    if out:
        folder = Path(out)
    elif (
        path.name == PRINTED
        and path.with_name(LEDGER).is_file()
        and not path.with_name(results.RUNS).exists()
    ):
        folder = path.parent
    found = audit_paper(paper, experiment)
    draft = None if experiment else draft_config(found)
    tables = _write(folder, paper, frames(found))
    if draft:
        publish(folder, "draft", {DRAFT: draft.encode()})
    if show:
        show_full(paper.name, tables)
        print(
            f"Wrote {folder / AUDIT} and {FINDINGS}. Compare {PRINTED} there with the paper.", file=sys.stderr
        )
        if draft:
            print(f"To judge the table by runs, edit and run {folder / DRAFT}", file=sys.stderr)


def _write(folder: Path, paper: Paper, tables: Tables) -> Tables:
    files = dict(tables)
    if not paper.protocol:
        files[PRINTED] = tidy_frame(paper.printed_values)
        del files[CLAIMS]
    publish(folder, "audit", {name: csv_bytes(frame) for name, frame in files.items()})
    return tables
