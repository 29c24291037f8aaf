"""`metabench tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from metabench.cli.options import Jobs, TrustStored, words


def command(
    config: Annotated[str, Argument(help="A YAML file whose algorithms have `tune` ranges.")],
    train: Annotated[list[str], Option(metavar="X,Y", help="The datasets or functions to tune on.")],
    out: Annotated[Path, Option(metavar="FILE", help="The tuned config to write.")],
    trials: Annotated[int, Option(min=1, max=10_000, metavar="N", help="Trials of each algorithm.")] = 30,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="Runs of a trial on each set. [default: the config's]")
    ] = None,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="The base seed.")] = None,
    jobs: Jobs = None,
    trust_stored: TrustStored = False,
) -> None:
    """Tune algorithms' hyperparameters on training sets.

    It writes a config with the best values, which leaves the training sets out.
    """
    from metabench.api.tune import tune

    tune(
        config,
        train=words(train) or [],
        trials=trials,
        out=out,
        runs=runs,
        seed=seed,
        jobs=jobs,
        trust_stored=trust_stored,
    )
