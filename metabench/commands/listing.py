"""`metabench list`."""


def command() -> None:
    """List algorithms with their parameters, datasets, objectives and bundled configs."""
    from metabench.api.listing import show

    show()
