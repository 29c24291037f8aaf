"""`metabench audit`: judge a printed table, or a paper by its experiment, and write the verdicts."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from metabench import papers
from metabench.api.outputs import write_audit
from metabench.audit.draft import DRAFT, draft_config
from metabench.audit.paper import Paper
from metabench.audit.printed_value import to_audit
from metabench.core.errors import InputError, unknown
from metabench.core.files import LEDGER, publish, safe_name
from metabench.experiment.folder import read_results, restore
from metabench.importers import loading
from metabench.importers.printed import MAX_PDF_BYTES, Stated, read_printed
from metabench.records.file_names import MANIFEST, PRINTED, RUNS
from metabench.report.audit_page import audit_files
from metabench.tables.documents import is_pdf

STANDARD_INPUT = "-"


class Audited(NamedTuple):
    """One audit that has been written."""

    title: str
    tables: dict[str, pd.DataFrame]
    """Its tables as text, by the names of their files."""
    folder: Path
    is_of_experiment: bool = False
    draft: Path | None = None
    """A config whose runs could judge the table, if one could be drafted."""


def _content(path: Path) -> bytes:
    """Return a file's bytes, or those on standard input if the path is `-`. It stops just past the limit."""
    if str(path) == STANDARD_INPUT:
        return sys.stdin.buffer.read(MAX_PDF_BYTES + 1)
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Give a paper, a file with its table, or a folder that `run` wrote."
        )
    with path.open("rb") as file:
        return file.read(MAX_PDF_BYTES + 1)


def _read(path: Path, stated: Stated, content: bytes | None = None) -> Paper:
    """Read the printed values in a file, or in its `content` if that is at hand."""
    name = Path("table") if str(path) == STANDARD_INPUT else path
    printed = read_printed(_content(path) if content is None else content, name, stated)
    return Paper(name.name, to_audit(printed.values), printed.notes, tables=printed.tables)


def find_paper(name: str, base: Path) -> Paper:
    """Load a built-in paper, or a file of printed values whose path is relative to `base`."""
    if name.strip().lower() in papers.built_in():
        return papers.load_paper(name.strip().lower())
    path = base / Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {path}, and it is an {unknown('paper', name, papers.built_in())}")
    return _read(path, Stated())


def paper_of(name: str, folder: Path, stated: Stated) -> Paper:
    """Load the paper of the experiment in `folder`: a built-in one, or the printed values kept there."""
    if name in papers.built_in():
        if any(stated):
            raise InputError(
                f"The paper {name} is built in, and its config gives its runs, objective, k and scale. "
                "Leave out those options."
            )
        return papers.load_paper(name)
    if not (folder / PRINTED).is_file():
        raise InputError(
            f"{folder} has lost its {PRINTED}, the copy of the printed table. Run the experiment again, "
            f"or use `metabench audit TABLE --against {folder}`."
        )
    kept = _read(folder / PRINTED, stated)
    return Paper(name, kept.printed_values, kept.notes)


def _audit_experiments(tree: Path, stated: Stated, out: Path | str | None) -> list[Audited]:
    """Audit the paper of each experiment in or below `tree` by that experiment's runs."""
    audits = []
    for folder in (folder for folder in loading.find(tree) if (folder / MANIFEST).is_file()):
        results = read_results(folder)
        if name := results.manifest.paper:
            destination = Path(out) / folder.relative_to(tree) if out else folder
            _, tables = write_audit(destination, paper_of(name, folder, stated), results)
            audits.append(Audited(papers.paper_title(name), tables, destination, is_of_experiment=True))
    if not audits:
        raise InputError(
            f"{tree} holds no experiment of a paper. To judge a printed table by these runs, use "
            f"`metabench audit TABLE --against {tree}`."
        )
    return audits


def _audit_table(path: Path, stated: Stated, against: Path | str | None, out: Path | str | None) -> Audited:
    """Audit a file of printed values, by itself or against some results, and write the audit."""
    content = _content(path)
    paper = _read(path, stated, content)
    results = loading.load(against) if against else None
    is_earlier_audit = (
        path.name == PRINTED and path.with_name(LEDGER).is_file() and not path.with_name(RUNS).exists()
    )
    usual = path.parent if is_earlier_audit else Path("results", f"{safe_name(Path(paper.name).stem)}-audit")
    folder = Path(out) if out else usual
    found, tables = write_audit(folder, paper, results)
    if not (folder / RUNS).exists():  # an experiment has a page of its own
        publish(folder, "audit page", audit_files(found, tables, content if is_pdf(content) else None))
    if results is None and (draft := draft_config(found)):
        publish(folder, "draft", {DRAFT: draft.encode()})
        return Audited(paper.name, tables, folder, draft=folder / DRAFT)
    return Audited(paper.name, tables, folder)


def audit(
    path: Path | str,
    *,
    against: Path | str | None = None,
    runs: int | None = None,
    objective: str | None = None,
    k: int | None = None,
    scale: str | None = None,
    decimal: str | None = None,
    columns: Mapping[str, str] | None = None,
    suite: str | None = None,
    tables: Collection[str] | None = None,
    out: Path | str | None = None,
) -> list[Audited]:
    """Audit a paper or a table (`-` is standard input), one experiment, or each paper's experiment in a tree.

    `runs`, `objective`, `k`, `scale`, `decimal`, `columns` and `suite` say what a table does not. `tables`
    chooses some of a paper's tables by their numbers. `against` names results by which to judge them.
    """
    path, stated = Path(path), Stated(runs, objective, k, scale, decimal, columns, suite, tables)
    restore(Path(against or path))
    if path.name == RUNS and path.with_name(MANIFEST).is_file():
        path = path.parent
    if not path.is_dir():
        return [_audit_table(path, stated, against, out)]
    if against:
        raise InputError(
            f"--against compares results with a printed table, and {path} is a folder. Give the table's file."
        )
    return _audit_experiments(path, stated, out)
