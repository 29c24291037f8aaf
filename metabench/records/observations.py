"""One number from somebody else's table, with the labels that say what it is."""

from dataclasses import dataclass
from typing import NamedTuple

LEVELS = ("best", "worst", "mean", "median")
"""These statistics of a set of runs are on the scale of a single run's result."""
SPREADS = ("std", "variance")
OMNIBUS = tuple(f"{test}{part}" for test in ("friedman", "iman_davenport") for part in ("", "_p", "_reject"))
HOLM = ("holm_z", "holm_p", "holm_adjusted", "holm_threshold", "holm_reject")
PAIR_P = ("rank_sum_p", "signed_rank_p", "p")
TESTS = ("rank", "mean_rank", "rank_total", *OMNIBUS, *HOLM, *PAIR_P, "r_plus", "r_minus", "mark_count")
STATISTICS = (*LEVELS, *SPREADS, *TESTS)

REJECTED, NOT_REJECTED = "Rejected", "Not Rejected"
"""The two decisions of a test, as `Observation.printed` holds them."""
GROUP_SUFFIX = " (group)"
"""This ends the `dataset` of a rank or test that is over a group of problems, and not over runs."""
LAYOUT_IN_DOUBT = "The table could be read in more than one way, and the likeliest was taken."
"""What `Observation.assumed` holds for the values of such a table."""


class Note(NamedTuple):
    """A sentence about a table or its audit, under a topic such as Read, Ignored, Assumed or Checked."""

    topic: str
    text: str


READ, WITHOUT_RESULTS, UNREADABLE = "read", "not a table of results", "not readable"


class TableStatus(NamedTuple):
    """What became of one of a paper's tables."""

    table: str
    page: int | None
    outcome: str
    reason: str


class Box(NamedTuple):
    """A rectangle on a page of a PDF, in points, with the page turned so that its text is upright."""

    page: int
    """The page's number, counted from 1."""
    turns: int
    """The number of clockwise quarter turns that make the text upright."""
    left: float
    top: float
    right: float
    bottom: float

    def union(self, other: "Box") -> "Box":
        """Return the smallest box around two boxes, or the first if they are on different pages."""
        if self[:2] != other[:2]:
            return self
        return self._replace(
            left=min(self.left, other.left),
            top=min(self.top, other.top),
            right=max(self.right, other.right),
            bottom=max(self.bottom, other.bottom),
        )


class Function(NamedTuple):
    """What is known of the benchmark function in one row of a table."""

    suite: str = ""
    number: int | None = None
    holds: str = ""
    """`values` or `errors`, if it is known which of them the table gives."""
    floor: float | None = None
    """No run's result can be lower than this, in the table's terms."""
    assumed: str = ""
    """A clause on what was inferred to get the floor, if anything was."""


@dataclass(eq=False)
class Observation:
    """One printed number with its labels. Its fields up to `line` are the columns of printed.csv."""

    table: str
    objective: str
    dataset: str
    algorithm: str
    statistic: str
    printed: str
    """The number as text, which keeps the digits that the paper shows."""
    measure: str = ""
    """The score that the number gives, if it is not a value of the objective."""
    runs: int | None = None
    k: int | None = None
    scale: str = ""
    unit: str = ""
    better: str = ""
    """`lower` or `higher` if that is known, as it is where best and worst were printed as Min and Max."""
    decimals: int | None = None
    """The number of decimal places of a table that drops trailing zeros."""
    column: str = ""
    """A name to show in place of the statistic."""
    assumed: str = ""
    """What we inferred in reading the value. A fault that depends on it is only suspect."""
    optimised: str = ""
    """The objective that the caption says the runs optimised."""
    suite: str = ""
    """The suite of benchmark functions that the caption or the user names."""
    dimension: int | None = None
    bold: str = ""
    """`best` for a value in bold under a caption which says that bold marks the best."""
    mark: str = ""
    """The +, = or - beside the value, which gives the outcome of a test."""
    runs_from: str = ""
    """`text` if the number of runs is the paper's, which may not hold for this table."""
    page: int | None = None
    line: int | None = None
    box: Box | None = None
    block: Box | None = None
    """A box around all the values that stand under the same header on its page."""
    function: Function | None = None
    """The benchmark function that the value is a result on, if it is known. It follows from the others."""

    @property
    def names(self) -> str:
        """Return a phrase such as `PSO on Iris` that locates the value in a message."""
        return " on ".join(filter(None, [self.algorithm, self.dataset])) or "the table"

    @property
    def quantity(self) -> str:
        """Return the name of what was measured: the score if there is one, or else the objective."""
        return self.measure or self.objective

    @property
    def summary_key(self) -> tuple[object, ...]:
        """Return a key that is equal for values that describe the same runs by the same measure."""
        return self.objective, self.dataset, self.algorithm, self.measure, self.k, self.scale, self.runs
