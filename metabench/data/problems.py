"""Everything that is wrong with a dataset, gathered into one message."""

from collections.abc import Callable, Sequence

from metabench.core.errors import Advice, InputError

MOST_LINES = 20
MOST_NAMES = 200


class Problems:
    """The faults go one a line. The advice follows them, with a single list of the columns to ignore."""

    def __init__(self, source: str, place: Callable[[int], str], ignored: Sequence[int | str]) -> None:
        self.source, self.place, self.ignored = source, place, ignored
        self.lines: list[str] = []
        self.advice: list[Advice] = []
        self.ignore: list[str] = []
        self.keep: list[int | str] = []

    def add(self, fault: str, row: int | None = None, *advice: Advice, ignore: str | None = None) -> None:
        place = self.source if row is None else self.place(row)
        self.include(InputError(f"{place}: {fault}", *advice), ignore=ignore)

    def include(self, error: InputError, *, ignore: str | None = None) -> None:
        """`ignore` is a column without which the fault would be gone."""
        self.lines.append(" ".join(part for part in error.parts if isinstance(part, str)))
        self.advice += error.advice
        if ignore is not None:
            self.ignore.append(ignore)

    def refuse(self) -> None:
        """Raise the message, if there is any problem."""
        if not self.lines:
            return
        lines = self.lines[:MOST_LINES]
        if len(self.lines) > MOST_LINES:
            lines.append(f"There are {len(self.lines) - MOST_LINES:,} more problems.")
        advice = list(dict.fromkeys(self.advice))
        if 0 < len(self.ignore) <= MOST_NAMES:
            what = "the column" if len(self.ignore) == 1 else "the columns"
            advice.insert(0, Advice(f"Leave out {what} with {{}}.", "ignore", [*self.ignored, *self.ignore]))
        if 0 < len(self.keep) <= MOST_NAMES:
            advice.append(Advice("To cluster on those numbers instead, say {}.", "keep", self.keep))
        if advice and len(lines) > 1:
            raise InputError("\n".join(lines), "\n", *advice)
        raise InputError("\n".join(lines), *advice)
