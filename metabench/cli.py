"""The command line. Each command is a file in `commands`."""

import os
import sys

import typer

from metabench.commands import audit, check, cluster, listing, report, reproduce, run, score, stats
from metabench.core.errors import InputError, Unavailable

COMMANDS = {
    "run": run.command,
    "stats": stats.command,
    "report": report.command,
    "audit": audit.command,
    "reproduce": reproduce.command,
    "score": score.command,
    "cluster": cluster.command,
    "check": check.command,
    "list": listing.command,
}

app = typer.Typer(
    help="Run, test and audit metaheuristic clustering experiments. Start with: metabench run demo",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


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
