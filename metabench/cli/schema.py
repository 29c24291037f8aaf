"""`metabench schema`."""

import json


def command() -> None:
    """Print the JSON schema of configs, which editors can use."""
    from metabench.experiment.schema import config_schema

    print(json.dumps(config_schema(), indent=2))
