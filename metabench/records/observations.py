"""One number from somebody else's table, with the labels that say what it is."""

from dataclasses import dataclass
from typing import NamedTuple

LEVELS = ("best", "worst", "mean", "median")
"""These statistics of a set of runs are on the scale of a single run's result."""
SPREADS = ("std", "variance")
OMNIBUS = tuple(f"{test}{part}" for test in ("friedman", "iman_davenport") for part in ("", "_p", "_reject"))
HOLM = ("holm_z", "holm_p", "holm_adjusted", "holm_threshold", "holm_reject")
PAIR_P = ("rank_sum_p", "signed_rank_p", "p")
TESTS = ("rank", "mean_rank", "rank_total", *OMNIBUS, *HOLM, *PAIR_P, "r_plus", "r_minus")
STATISTICS = (*LEVELS, *SPREADS, *TESTS)

REJECTED, NOT_REJECTED = "Rejected", "Not Rejected"
"""The two decisions of a test, as `Observation.printed` holds them."""


class Note(NamedTuple):
    """A sentence about a table or its audit, under a topic such as Read, Ignored, Assumed or Checked."""

    topic: str
    text: str


@dataclass(eq=False)
class Observation:
    """One printed number with its labels. The fields are the columns of the tidy table, printed.csv."""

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
    line: int | None = None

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
