"""The signs that tables put beside names and values, and the notes that explain them."""

from metabench.analysis.summary import is_uncounted
from metabench.core.phrases import listing
from metabench.records.tolerances import SOLVED
from metabench.report.view import View

IDENTICAL, SOLVED_SIGN, READ_POINTS, UNSPENT, FEWER_CLUSTERS = "≡", "§", "¶", "◊", "↓"
OUT_OF_BOUNDS, INFEASIBLE, CLASSICAL, RESCALED, CUT_SHORT = "⊘", "°", "△", "⊙", "⊣"
LEGEND = {
    IDENTICAL: "All runs are identical, so they count as one run.",
    SOLVED_SIGN: f"A certified lower bound puts the best known value within {SOLVED:.1%} of the optimum.",
    FEWER_CLUSTERS: "Some runs ended with fewer clusters than were asked for.",
    READ_POINTS: "Uses the data points, and not only the fitness of its solutions.",
    UNSPENT: "Left most of its budget unspent, on one problem at least.",
    OUT_OF_BOUNDS: "Spent over a quarter of its evaluations outside the bounds, on one problem at least.",
    CLASSICAL: "A classical method, which read the data points and ran to its own stopping rule.",
    RESCALED: "Takes one range for all variables, so it searched a box that was mapped onto their own "
    "ranges.",
    CUT_SHORT: "Ignores its budget argument, so it was stopped before its own schedule had ended.",
    INFEASIBLE: "Some runs were infeasible. The mean and std are of the others, and rank after any algorithm "
    "with a higher fraction of feasible runs.",
}
_STARTS = {"points": "data points", "kmeans_pp": "k-means++ seeds"}


def legend(signs: str) -> list[str]:
    """Return the note for each of these signs."""
    return [f"{sign} {meaning}" for sign, meaning in LEGEND.items() if sign in signs]


def solved(view: View) -> list[str]:
    """List the datasets whose best known value is proven to be nearly optimal."""
    return list(view.summary["dataset"][view.summary["solved"]].unique())


def reading_points(view: View) -> list[str]:
    """List the algorithms that read the data points, unless all did, without the classical methods."""
    found = list(view.summary["algorithm"][view.summary["read_points"]].unique())
    if len(found) == len(view.algorithms):
        return []
    return [name for name in found if name not in classical(view)]


def under_budget(view: View) -> list[str]:
    """List the algorithms that left more than half of their budget unspent on some dataset."""
    found = view.summary["algorithm"][view.summary["budget_spent"] < 0.5].unique()
    return [name for name in found if name not in classical(view)]


def classical(view: View) -> list[str]:
    """List the algorithms of which only the result was evaluated, such as scikit-learn's clusterers."""
    return list(view.runs["algorithm"][is_uncounted(view.runs)].unique())


def flagged(view: View, column: str) -> list[str]:
    """List the algorithms that have a run of which a column of runs.csv is true."""
    return list(view.runs["algorithm"][view.runs[column].eq(True)].unique()) if column in view.runs else []


def out_of_bounds(view: View) -> list[str]:
    """List the algorithms that made over a quarter of their evaluations outside the bounds somewhere."""
    return list(view.summary["algorithm"][view.summary["out_of_bounds"] > 0.25].unique())


def headings(view: View) -> dict[str, str]:
    """Return each algorithm's title with its signs."""
    found = {name: view.algorithm(name) for name in view.algorithms}
    for sign, names in (
        (READ_POINTS, reading_points(view)),
        (UNSPENT, under_budget(view)),
        (OUT_OF_BOUNDS, out_of_bounds(view)),
        (CLASSICAL, classical(view)),
        (RESCALED, flagged(view, "rescaled")),
        (CUT_SHORT, flagged(view, "cut_short")),
    ):
        for name in names:
            found[name] += sign
    return found


def start(view: View) -> list[str]:
    """Return a sentence on how first populations were drawn, unless that was uniformly."""
    kind = view.manifest.config.get("start", "uniform")
    if kind == "uniform" or not view.may_have_clusters:
        return []
    return [f"First populations were drawn from {_STARTS.get(kind, kind)}, not uniformly within the bounds."]


def fairness(view: View) -> list[str]:
    """Return the facts behind the signs as sentences, for the conclusions."""
    lines = start(view)
    if names := reading_points(view):
        lines.append(
            f"{listing(map(view.algorithm, names))} read the data points, while others saw only the fitness "
            "of their solutions."
        )
    if names := under_budget(view):
        lines.append(f"{listing(map(view.algorithm, names))} left most of the budget unspent.")
    if names := out_of_bounds(view):
        lines.append(
            f"{listing(map(view.algorithm, names))} spent over a quarter of the evaluations outside the "
            "bounds, where no solution counts, on one problem at least."
        )
    for names, fact in (
        (classical(view), "read the data points and ran until convergence, whatever the budget"),
        (flagged(view, "rescaled"), "searched a box with one range for all variables, mapped onto their own"),
        (flagged(view, "cut_short"), "ignored the budget argument, and had to be stopped at the budget"),
    ):
        if names:
            lines.append(f"{listing(map(view.algorithm, names))} {fact}.")
    return lines
