"""`metabench list`."""


def command() -> None:
    """List the built-in algorithms, datasets, objectives and configs."""
    from metabench.api.listing import contents
    from metabench.cli.terminal import console, print_list

    for header, rows in contents().items():
        print_list(console(), header, rows)
