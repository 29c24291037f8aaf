"""`metabench run`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from metabench.commands.options import Algorithms, Datasets, Jobs, TrustStored, words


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
            show=True,
        )
    raise typer.Exit(bool(done.missing))
