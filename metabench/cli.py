"""The command line: arguments in, one call, output out. Each command imports only what it needs."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from metabench.errors import InputError, Unavailable

app = typer.Typer(
    help="Run, test and audit metaheuristic clustering experiments. Start with: metabench run demo",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

PAPERS = ("mfo_paper", "firefly_paper", "autotlbo_paper")

Out = Annotated[Path | None, Option(metavar="DIR", help="Where to write.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Worker processes. [default: all cores]")]
Results = Annotated[
    Path, Argument(help="A tree of experiments, one experiment, or a CSV from another program.")
]
Control = Annotated[
    str | None, Option(help="Compare the others with this one. [default: the config's, or the best]")
]
Alpha = Annotated[float, Option(help="Significance level.")]
Measure = Annotated[str, Option(metavar="COLUMN", help="The column of runs.csv to compare, such as ari.")]
Maximise = Annotated[
    bool | None, Option("--maximise/--minimise", help="Which way is better. [default: as the measure has it]")
]
Data = Annotated[str, Argument(help="A data file, or the name of a built-in dataset.")]
LabelColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="The true classes, by name or position, or none.")
]
Ignore = Annotated[str | None, Option(metavar="A,B", help="Columns to leave out.")]
Keep = Annotated[
    str | None, Option(metavar="A,B", help="Columns that are features, whatever they look like.")
]
Scale = Annotated[str | None, Option(help="none, minmax, zscore or uint16. [default: none]")]
Missing = Annotated[str | None, Option(help="For missing cells: drop, median or a number.")]
Reading = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any other key of a config's dataset, such as sheet=2."),
]


def _words(text: str | None) -> list[str] | None:
    if text is None:
        return None
    if words := [word.strip() for word in text.split(",") if word.strip()]:
        return words
    raise InputError("A list of names is empty. Write it as a,b.")


@contextmanager
def _dataset(data: str, settings: list[str] | None, **options: Any) -> Iterator[Any]:
    """A dataset's spec from options. Advice that errors give as config lines is turned into options."""
    from metabench.experiment.config import dataset_from_options

    def as_option(match: re.Match[str]) -> str:
        key, value = match[1], match[2].strip("[]").replace(", ", ",")
        return (
            f"`--{key.replace('_', '-')} {value}`"
            if key in [*options, "k", "k_max"]
            else f"`--set {key}={value}`"
        )

    pairs = dict(setting.partition("=")[::2] for setting in settings or [])
    try:
        yield dataset_from_options(
            data, {key: value for key, value in options.items() if value is not None} | pairs
        )
    except InputError as error:
        raise InputError(re.sub(r"`(\w+): ([^`]*)`", as_option, str(error))) from None


def _restored(path: Path) -> Path:
    from metabench.analysis.from_store import restore

    restore(path)
    return path


@app.command()
def run(
    config: Annotated[str, Argument(help="A YAML file, or the name of a bundled config.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="[default: results/NAME, or results/NAME-custom]")
    ] = None,
    jobs: Jobs = None,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="Runs of each algorithm on each dataset.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="The base seed.")] = None,
    algorithms: Annotated[str | None, Option(metavar="A,B", help="Only these algorithms.")] = None,
    datasets: Annotated[str | None, Option(metavar="X,Y", help="Only these datasets.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, tcp://HOST:PORT.")
    ] = None,
    report: Annotated[bool, Option(help="Write report.html, figures and LaTeX tables.")] = True,
) -> None:
    """Run an experiment, or what is left of it, and write its tables."""
    from metabench import api

    done = api.run(
        config,
        out=out,
        jobs=jobs,
        runs=runs,
        seed=seed,
        algorithms=_words(algorithms),
        datasets=_words(datasets),
        scheduler=scheduler,
        report=report,
        show=True,
    )
    raise typer.Exit(bool(done.missing))


@app.command()
def stats(
    path: Results,
    control: Control = None,
    alpha: Alpha = 0.05,
    measure: Measure = "value",
    maximise: Maximise = None,
    out: Out = None,
    full: Annotated[bool, Option("--full", help="Print the scores and the further tests too.")] = False,
) -> None:
    """Print and write the tables and tests."""
    from metabench.report.stats import stats

    stats(
        _restored(path), control=control, alpha=alpha, measure=measure, maximise=maximise, out=out, full=full
    )


@app.command()
def report(
    path: Results,
    control: Control = None,
    alpha: Alpha = 0.05,
    measure: Measure = "value",
    maximise: Maximise = None,
    out: Out = None,
) -> None:
    """Write report.html, figures, and LaTeX and Markdown tables."""
    from metabench.report.page import report

    report(_restored(path), control=control, alpha=alpha, measure=measure, maximise=maximise, out=out)


@app.command()
def audit(
    path: Annotated[Path, Argument(help="A paper's experiment, or a CSV of printed figures.")],
    out: Out = None,
) -> None:
    """Judge a paper's printed cells, or find impossible figures in any table."""
    from metabench.report.audit import audit

    audit(_restored(path), out=out)


@app.command()
def reproduce(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("results"), jobs: Jobs = None
) -> None:
    """Run and audit all three papers, and print a scorecard for each."""
    from metabench import api
    from metabench.report.audit import scorecard
    from metabench.report.page import report

    done = [api.run(name, out=out / name, jobs=jobs, report=False) for name in PAPERS]
    report(out)
    scorecard([experiment.folder for experiment in done if experiment.stats])
    raise typer.Exit(any(experiment.missing for experiment in done))


@app.command()
def score(
    dataset: Data,
    centres: Annotated[Path, Argument(help="A table with one centre a row.")],
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Scale = None,
    missing: Missing = None,
    settings: Reading = None,
) -> None:
    """Score given centres with every objective and index."""
    from metabench.score import score

    with _dataset(
        dataset, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        score(spec, centres)


@app.command()
def cluster(
    data: Data,
    k: Annotated[str, Option("--k", metavar="N|auto", help="The number of clusters.")] = "auto",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="[default: DATA-clusters.csv, in this folder]")
    ] = None,
    k_max: Annotated[
        int | None, Option(min=2, help="The most that auto tries. [default: 50, fewer on small data]")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed.")] = 1,
    label_column: LabelColumn = None,
    ignore: Ignore = None,
    keep: Keep = None,
    scale: Scale = None,
    missing: Missing = None,
    settings: Reading = None,
) -> None:
    """Cluster one file: its rows with a cluster column, the centres and a picture."""
    from metabench.cluster import cluster

    with _dataset(
        data, settings, label_column=label_column, ignore=ignore, keep=keep, scale=scale, missing=missing
    ) as spec:
        cluster(spec, k, out, k_max, seed)


@app.command()
def check(
    algorithms: Annotated[
        list[str] | None, Argument(help="FILE.py:FUNCTION or a name. [default: all built-in]")
    ] = None,
) -> None:
    """Check that an algorithm keeps the rules, and whether it leans toward the origin."""
    from metabench.check import check

    raise typer.Exit(not check(algorithms or []))


@app.command("list")
def listing() -> None:
    """List algorithms with their parameters, datasets, objectives and bundled configs."""
    from metabench.listing import show

    show()


def main() -> None:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # our matrices are small; threads only cost time
        os.environ.setdefault(name, "1")
    try:
        app(prog_name="metabench")
    except (InputError, Unavailable) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        print(f"Error: {error.strerror or error}{where}. Runs already stored are kept.", file=sys.stderr)
        sys.exit(1)
    except SystemExit as leaving:
        if leaving.code == 130:
            print(
                "Interrupted. Finished runs are kept; the same command goes on from there.", file=sys.stderr
            )
        raise
