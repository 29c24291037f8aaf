"""Let `python -m metabench` start the command line."""

from metabench.cli import main

main()
