"""Run `metabench stats`, and get its comparison or its refusal."""

import shlex

import pytest
from typer.testing import CliRunner

from metabench.api.comparisons import prepare_jobs
from metabench.cli.app import app
from metabench.core.errors import InputError


def stats(line):
    CliRunner().invoke(app, ["stats", *shlex.split(line)], catch_exceptions=False)


def refusal(line):
    with pytest.raises(InputError) as caught:
        stats(line)
    return str(caught.value)


def compared(*paths, **choices):
    (job,) = prepare_jobs(list(paths), **choices)
    return job.comparison


def means(comparison):
    return {(row.dataset, row.algorithm): row.mean for row in comparison.summary.itertuples()}
