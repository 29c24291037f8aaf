"""Collect everything that is wrong with a dataset into one error message."""

from collections.abc import Callable, Sequence

from metabench.core.errors import Advice, InputError

MOST_LINES = 20
MOST_NAMES = 200


class Problems:
    """A collection of the problems found in a dataset, which are reported together, one per line.

    The advice follows them, with a single list of the columns to ignore. `locate` turns a row's index into
    text such as "data.csv, line 3", and `ignored` holds the columns that the user already ignores.
    """

    def __init__(self, source: str, locate: Callable[[int], str], ignored: Sequence[int | str]) -> None:
        """Start a list of the faults in the file `source`. `locate` gives the file and line of a row."""
        self.source, self.locate, self.ignored = source, locate, ignored
        self.lines: list[str] = []
        self.advice: list[Advice] = []
        self.ignore: list[str] = []
        self.keep: list[int | str] = []

    def add(self, fault: str, row: int | None = None, *advice: Advice, ignore: str | None = None) -> None:
        """Add a problem in the row with this index, or in the dataset as a whole if `row` is None."""
        location = self.source if row is None else self.locate(row)
        self.include(InputError(f"{location}: {fault}", *advice), ignore=ignore)

    def include(self, error: InputError, *, ignore: str | None = None) -> None:
        """Add an error's message and advice. `ignore` names a column whose removal would solve it."""
        self.lines.append(" ".join(part for part in error.parts if isinstance(part, str)))
        self.advice += error.advice
        if ignore is not None:
            self.ignore.append(ignore)

    def refuse(self) -> None:
        """Raise one InputError that lists the problems, if there are any."""
        if not self.lines:
            return
        lines = self.lines[:MOST_LINES]
        if len(self.lines) > MOST_LINES:
            lines.append(f"There are {len(self.lines) - MOST_LINES:,} more problems.")
        advice = list(dict.fromkeys(self.advice))
        if self.ignore and len(self.ignore) <= MOST_NAMES:
            what = "the column" if len(self.ignore) == 1 else "the columns"
            advice.insert(0, Advice(f"Leave out {what} with {{}}.", "ignore", [*self.ignored, *self.ignore]))
        if self.keep and len(self.keep) <= MOST_NAMES:
            advice.append(Advice("To cluster on those numbers instead, use {}.", "keep", self.keep))
        if advice and len(lines) > 1:
            raise InputError("\n".join(lines), "\n", *advice)
        raise InputError("\n".join(lines), *advice)
