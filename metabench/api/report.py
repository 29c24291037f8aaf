"""`metabench report`: one self-contained page, with its figures and tables as files beside it."""

import base64
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import quote

import jinja2
import yaml
from PIL import Image

from metabench.api.comparisons import Choices, Job, Paths, prepare, tell, tree_of
from metabench.core.files import publish, safe_name
from metabench.report.audit_section import audit_section
from metabench.report.cell_tables import cell_tables
from metabench.report.conclusions import conclusions
from metabench.report.figures import Picture, pictures
from metabench.report.latex import latex
from metabench.report.markdown import markdown
from metabench.report.significance_tables import significance_tables
from metabench.report.view import count, experiment_notes, plain, views

PAGE = "report.html"
INDEX = "index.html"


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("metabench.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _render(template: str, **content: Any) -> bytes:
    return _templates().get_template(template).render(content, version=version("metabench")).encode()


def _embedded(picture: Picture) -> dict[str, Any]:
    """The page's copy of a figure is WebP, a fraction of the PNG's size."""
    image, content = Image.open(BytesIO(picture.png)).convert("RGB"), BytesIO()
    kind = "webp" if image.height < 16384 else "png"  # WebP's limit
    image.save(content, kind, quality=82, method=1)
    source = f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
    return {"name": picture.name, "title": picture.title, "source": source, "size": image.size}


def _overview(job: Job) -> dict[str, Any]:
    """What both the page and the index say first."""
    results, parts = job.results, views(job.results, job.comparison)
    runs = results.runs
    sizes = [count(runs[name].nunique(), name) for name in ("algorithm", "dataset")]
    return {
        "name": plain(results.name),
        "sizes": ", ".join([*sizes, count(len(runs), "result")]),
        "findings": [{"view": view, "sentences": conclusions(view)} for view in parts],
        "notes": experiment_notes(results),
        "audit": audit_section(results, parts),
    }


def _write(job: Job) -> dict[str, Any]:
    overview, files, parts = _overview(job), {}, []
    for finding in overview["findings"]:
        view = finding["view"]
        folder = safe_name(view.objective)
        tables, tests, drawn = cell_tables(view, signs=True), significance_tables(view), pictures(view)
        for table in (*tables, *tests):
            files[f"tables/{folder}/{table.name}.tex"] = latex(table).encode()
            files[f"tables/{folder}/{table.name}.md"] = markdown(table).encode()
        for picture in drawn:
            files[f"figures/{folder}/{picture.name}.png"] = picture.png
            files[f"figures/{folder}/{picture.name}.pdf"] = picture.pdf
        figures = [_embedded(picture) for picture in drawn]
        finding["ranks"] = [replace(table, notes=[]) for table in tests if table.name == "ranks"]
        parts.append({"view": view, "folder": folder, "tables": tables, "tests": tests, "figures": figures})
    manifest = job.results.manifest
    config = manifest.get("config")
    page = _render(
        PAGE,
        **overview,
        parts=parts,
        config=yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True)
        if config
        else "",
        datasets=manifest.get("datasets") or [],
        setup={**(manifest.get("versions") or {}), **(manifest.get("machine") or {})},
        alpha=job.comparison.alpha,
    )
    job.publish("report", {**files, PAGE: page})
    return overview


def report(
    path: Paths, *, out: Path | str | None = None, show: bool = True, **choices: Unpack[Choices]
) -> Path:
    """Write report.html, figures/ and tables/ where `stats` writes. Returns the page, or a tree's index."""
    jobs = prepare(path, out=out, **choices)
    overviews = [_write(job) for job in jobs]
    page = _index(tree, out, jobs, overviews) if (tree := tree_of(path)) else jobs[0].destination / PAGE
    if show:
        tell(f"Wrote the report, with figures and LaTeX tables. Open {page}")
    return page


def _index(path: Path, out: Path | str | None, jobs: list[Job], overviews: list[dict[str, Any]]) -> Path:
    root = path if out is None else Path(out)
    name = f"index-{Path(jobs[0].subfolder).name}.html" if jobs[0].subfolder else INDEX
    for job, overview in zip(jobs, overviews, strict=True):
        overview["link"] = quote((job.destination / PAGE).relative_to(root).as_posix())
    index = _render(INDEX, name=path.resolve().name, experiments=overviews)
    publish(root, name, {name: index})
    return root / name
