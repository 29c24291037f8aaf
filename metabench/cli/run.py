"""`metabench run`."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from metabench.cli.options import Algorithms, Datasets, Jobs, TrustStored, words

if TYPE_CHECKING:
    from metabench.analysis.compare import Comparison
    from metabench.records.results import Results


def command(
    config: Annotated[str, Argument(help="A YAML file, or the name of a bundled config.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="[default: results/NAME, or results/NAME-custom]")
    ] = None,
    jobs: Jobs = None,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="Runs of each algorithm on each dataset.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="The base seed.")] = None,
    algorithms: Algorithms = None,
    datasets: Datasets = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, tcp://HOST:PORT.")
    ] = None,
    report: Annotated[bool, Option(help="Write report.html, figures and LaTeX tables.")] = True,
    trust_stored: TrustStored = False,
) -> None:
    """Run an experiment, or what is left of it, and write its tables."""
    from metabench.experiment.worker_pool import head_start

    with nullcontext() if scheduler else head_start():
        from metabench.api.run import run

        done = run(
            config,
            out=out,
            jobs=jobs,
            runs=runs,
            seed=seed,
            algorithms=words(algorithms),
            datasets=words(datasets),
            scheduler=scheduler,
            report=report,
            trust_stored=trust_stored,
        )
    if done.results and done.stats:
        _show(done.results, done.stats, done.folder, report)
    raise typer.Exit(bool(done.missing))


def _show(results: "Results", comparison: "Comparison", folder: Path, has_report: bool) -> None:
    """Print one screen of results, or those of a paper beside its printed ones, and where to find more."""
    from metabench.cli.results_display import show_brief
    from metabench.cli.terminal import print_message
    from metabench.records.file_names import PAGE, REPRODUCTION_PAGE

    if results.manifest.paper:
        from metabench.cli.audit_display import show_run_of_paper

        show_run_of_paper(results, comparison, folder)
    else:
        show_brief(results, comparison)
    if has_report and results.manifest.paper:
        print_message(
            f"The paper's tables, with our values beside its own, are in {folder / REPRODUCTION_PAGE}"
        )
    page = f"Open {folder / PAGE} for the report. " if has_report else ""
    print_message(f"{page}For all the tables and tests: metabench stats {shlex.quote(str(folder))}")
