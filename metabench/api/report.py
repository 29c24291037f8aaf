"""`metabench report`: one self-contained page, with its figures and tables as files beside it."""

from pathlib import Path
from typing import Any, Unpack
from urllib.parse import quote

from metabench.api.comparisons import Choices, Paths, prepare_jobs, tree_of
from metabench.api.outputs import Job, write_report
from metabench.core.files import publish
from metabench.records.file_names import PAGE
from metabench.report import documents, painting

INDEX = "index.html"


def report(path: Paths, *, out: Path | str | None = None, **choices: Unpack[Choices]) -> Path:
    """Write the page, the figures and paper.tex where `stats` writes. Returns the page, or a tree's index."""
    with painting.head_start():
        jobs = prepare_jobs(path, out=out, details=True, **choices)
        overviews = [write_report(job) for job in jobs]
    tree = tree_of(path)
    return _index(tree, out, jobs, overviews) if tree else jobs[0].destination / PAGE


def _index(path: Path, out: Path | str | None, jobs: list[Job], overviews: list[dict[str, Any]]) -> Path:
    """Write the page that links to the report of each experiment in a folder, and return its path."""
    root = path if out is None else Path(out)
    name = f"index-{Path(jobs[0].subfolder).name}.html" if jobs[0].subfolder else INDEX
    for job, overview in zip(jobs, overviews, strict=True):
        overview["link"] = quote((job.destination / PAGE).relative_to(root).as_posix())
    publish(root, name, {name: documents.index(path.resolve().name, overviews)})
    return root / name
