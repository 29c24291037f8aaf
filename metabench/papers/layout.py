"""How a paper arranges its tables and figures, which its folder gives in layout.yaml."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Axis = Literal["objective", "measure", "dataset", "algorithm", "test", "statistic"]
"""A label of printed values.

`test` is friedman or iman_davenport, whose `statistic` is value, p or reject.
"""


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Item(_Data):
    number: str = ""
    """The paper's number for it. Empty for a table that the paper does not have."""
    caption: str
    remark: str = ""
    """What we know of why it differs, or what the paper leaves open. It must hold for any runs."""
    names: dict[str, str] = {}
    """The paper's words for our labels, where they differ from those of the whole paper."""


class ValueTable(_Item):
    """A table of the printed values that have its number in printed.csv, in their order there."""

    kind: Literal["values"]
    rows: dict[Axis, str]
    """The labels that name a row, each with its heading."""
    columns: list[Axis]
    countdown: str = ""
    """The heading of a first column that numbers the rows down to 1, as Holm's tables have."""
    decimals: int | None = None
    """The decimal places of our values. By default they follow the printed ones."""
    factors: dict[str, float] = {}
    """For a statistic that is printed in another unit than ours, what ours is multiplied by."""


class CentroidTable(_Item):
    """The centroids of one algorithm's best run, which have this table's number in centres.csv."""

    kind: Literal["centroids"]
    corner: str
    """The heading of the first column."""
    features_as_rows: bool = False


class DatasetTable(_Item):
    """The sizes of some datasets, and how we prepared them."""

    kind: Literal["datasets"]
    headings: tuple[str, str, str, str] = ("Dataset", "Points", "Features", "Classes")
    printed: dict[str, list[str]] = {}
    """The three sizes that the paper gives for each dataset. By default, all that were run are listed."""


class ParameterTable(_Item):
    """The settings of the algorithms."""

    kind: Literal["parameters"]
    printed: dict[str, dict[str, str]] = {}
    """The value that the paper gives, by algorithm and by our name of the parameter."""


class Figure(_Item):
    """A figure of our runs: convergence curves, CPU times, clusters, or the values of one table."""

    kind: Literal["convergence", "times", "clusters", "indices"]
    objective: str = ""
    datasets: list[str] = []
    algorithms: list[str] = []
    """These three choose the runs. By default it has the first objective, and all of the others."""
    table: str = ""
    """For `indices`, the table whose columns are drawn."""


class OnScreen(_Data):
    """The printed values that `metabench run` ends by showing beside ours."""

    title: str
    tables: list[str]
    statistic: str
    names: dict[str, str] = {}
    """Shorter words than the paper's, where those would not fit."""


Item = Annotated[
    ValueTable | CentroidTable | DatasetTable | ParameterTable | Figure, Field(discriminator="kind")
]


class Layout(_Data):
    """A paper's tables and figures, in its own order."""

    introduction: str = ""
    names: dict[str, str] = {}
    """The paper's words for our labels of objectives, datasets, algorithms and statistics."""
    on_screen: OnScreen | None = None
    items: list[Item] = []

    def name(self, label: str, item: _Item | None = None) -> str:
        """Return what the paper calls one of our labels, in one of its tables or else in general."""
        if item and label in item.names:
            return item.names[label]
        return self.names.get(label, label)
