"""`metabench report`: one self-contained page, with its figures and tables as files beside it."""

import hashlib
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import quote

from metabench.analysis.summary import CELL
from metabench.api.comparisons import Choices, Job, Paths, prepare, tell, tree_of
from metabench.core.files import csv_bytes, publish
from metabench.report import documents, painting
from metabench.report.drawing import KEPT
from metabench.report.view import views

PAGE = "report.html"
INDEX = "index.html"


def _write(job: Job) -> dict[str, Any]:
    """Returns what the index says of this experiment."""
    runs_digest = hashlib.sha256(
        csv_bytes(job.results.runs[[*CELL, "run", job.comparison.measure]])
    ).hexdigest()[:24]
    earlier = painting.earlier_figures(
        job.destination, runs_digest, own_folder=job.folder == job.results.folder
    )
    parts = [documents.part(view, earlier) for view in views(job.results, job.comparison)]
    overview = documents.overview([part.view for part in parts])
    drawings = {stem: drawing for part in parts for stem, drawing in part.figures.items()}
    pictures, files = painting.pictures(drawings, job.destination, runs_digest)
    floats = [f"{stem}.tex" for stem, drawing in drawings.items() if drawing.plot == KEPT]
    files |= {
        name: (job.destination / name).read_bytes() for name in floats if (job.destination / name).is_file()
    }
    page = documents.page(overview, parts, pictures)
    job.publish("report", {**documents.manuscript(parts), **files, PAGE: page})
    return overview


def report(
    path: Paths, *, out: Path | str | None = None, show: bool = True, **choices: Unpack[Choices]
) -> Path:
    """Write the page and paper.tex where `stats` writes. Returns the page, or a tree's index."""
    with painting.head_start():
        jobs = prepare(path, out=out, **choices)
        overviews = [_write(job) for job in jobs]
    page = _index(tree, out, jobs, overviews) if (tree := tree_of(path)) else jobs[0].destination / PAGE
    if show:
        tell(f"Wrote the report, with figures, tables and paper.tex. Open {page}")
    return page


def _index(path: Path, out: Path | str | None, jobs: list[Job], overviews: list[dict[str, Any]]) -> Path:
    root = path if out is None else Path(out)
    name = f"index-{Path(jobs[0].subfolder).name}.html" if jobs[0].subfolder else INDEX
    for job, overview in zip(jobs, overviews, strict=True):
        overview["link"] = quote((job.destination / PAGE).relative_to(root).as_posix())
    publish(root, name, {name: documents.index(path.resolve().name, overviews)})
    return root / name
