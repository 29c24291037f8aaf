"""Sentences on what limits a conclusion: an unfair comparison, infeasible runs, or chance."""

from collections.abc import Iterator
from decimal import Decimal

from metabench.analysis.significance import smallest_p
from metabench.core.phrases import counted, listing
from metabench.records.columns import ALL
from metabench.records.tolerances import NEAR_ZERO
from metabench.report import marks, shift
from metabench.report.cell_tables import unequal_evaluations
from metabench.report.view import View

_CEC_BUDGETS = {10: 200_000, 20: 1_000_000}
_CEC_RUNS, _CEC_FUNCTIONS = 30, 12


def warnings(view: View) -> list[str]:
    """Return a sentence on each thing that may make the comparison unfair or wrong."""
    return [*below_optimum(view), *shift.bias(view), *marks.fairness(view), *_effort(view)]


def of_the_ranking(view: View) -> list[str]:
    """Return all that limits the ranking of the algorithms."""
    return [*view.rank_caveats(), *_infeasible_runs(view), *warnings(view), *_fewer_clusters(view)]


def _infeasible_runs(view: View) -> Iterator[str]:
    """Yield a sentence with the number of feasible runs, if some were infeasible."""
    cells = view.summary[view.summary["feasible"] < 1]
    feasible, runs = f"{(cells['feasible'] * cells['runs']).sum():.0f}", cells["runs"].sum()
    if len(cells) == 1:
        where = f"{view.algorithm(cells['algorithm'].iloc[0])} on {view.dataset(cells['dataset'].iloc[0])}"
        yield (
            f"Only {feasible} of the {runs} runs of {where} were feasible. A higher feasible fraction ranks "
            "first."
        )
    elif len(cells):
        algorithms = counted(cells["algorithm"].nunique(), "algorithm")
        problems = counted(cells["dataset"].nunique(), view.noun)
        yield (
            f"{runs - int(feasible)} runs, of {algorithms} on {problems}, were infeasible. A higher feasible "
            "fraction ranks first."
        )


def _fewer_clusters(view: View) -> Iterator[str]:
    """Yield a sentence on the runs that ended with fewer clusters than were asked for."""
    short = (view.fewer_clusters * view.grid("runs")).sum(axis="columns").round()
    if short.any():
        datasets = short.index[short > 0]
        where = listing(map(view.dataset, datasets), 3)
        runs = view.grid("runs").loc[datasets].sum().sum()
        where += " (not counting the ablations)" if view.ablations else ""
        yield (
            f"Of the {runs:,.0f} runs on {where}, {short.sum():,.0f} ended with fewer clusters than were "
            "asked for."
        )


def chance_findings(view: View) -> Iterator[str]:
    """Yield a caution on rank-sum tests that do not survive a correction for the number of datasets."""
    tally = view.rows("win_tie_loss", ALL)
    shown, sure = (tally[[f"{kind}wins", f"{kind}losses"]].sum().sum() for kind in ("", "sure_"))
    if sure >= shown:
        return
    runs, problems = int(view.summary["runs"].max()), view.rows("ranks", ALL)["datasets"].iloc[0]
    if problems * smallest_p(runs, len(view.algorithms), view.picked) > view.comparison.alpha:
        yield (
            f"With {runs} runs, no difference could remain significant under a Bonferroni correction for the "
            f"number of {view.noun}s."
        )
    else:
        yield (
            f"Of the {counted(int(shown), 'significant difference')}, {sure:.0f} would remain under a "
            f"Bonferroni correction for the number of {view.noun}s."
        )


def competition_protocol(view: View) -> Iterator[str]:
    """Yield a caution if the experiment does not follow the protocol of the CEC 2022 competition."""
    tasks = {name: task for name, task in view.tasks.items() if task.suite == "cec2022"}
    budgets = [(tasks[c.dataset].dimension, c.evaluations) for c in view.manifest.cells if c.dataset in tasks]
    has_budgets = all(_CEC_BUDGETS.get(dimension or 0) == spent for dimension, spent in budgets)
    has_all = (view.cec_scores["functions"] % _CEC_FUNCTIONS == 0).all()
    if not (has_budgets and has_all and view.manifest.runs == _CEC_RUNS):
        yield (
            f"The competition itself had {_CEC_RUNS} runs on all {_CEC_FUNCTIONS} functions, with "
            f"{_CEC_BUDGETS[10]:,} evaluations in 10 dimensions and {_CEC_BUDGETS[20]:,} in 20."
        )


def _rounding_of(optimum: float) -> float:
    """Return how far the true optimum may lie from a declared one that was rounded to its last digit."""
    if optimum.is_integer():
        return NEAR_ZERO * max(1.0, abs(optimum))
    last_digit = 10.0 ** int(Decimal(repr(optimum)).as_tuple().exponent)
    return max(NEAR_ZERO * max(1.0, abs(optimum)), min(last_digit, 1e-3 * abs(optimum)))


def below_optimum(view: View) -> Iterator[str]:
    """Yield a sentence for each function on which a run is better than the declared optimum."""
    if "value" not in view.runs:
        return
    for name, task in view.tasks.items():
        optimum = task.best_known if task.is_exact else task.optimum
        if optimum is None:
            continue
        values, sign = view.runs["value"][view.runs["dataset"] == name], -1 if task.maximise else 1
        error = (sign * (values - (task.best_known or 0.0))).min()
        if error < -_rounding_of(float(optimum)):
            yield (
                f"A run on {view.dataset(name)} reached {optimum + sign * error:.8g}, which is "
                f"{'above' if task.maximise else 'below'} its declared optimum of {optimum:.8g}. The "
                "function or that optimum is wrong, and so are its errors."
            )


def _effort(view: View) -> Iterator[str]:
    """Yield a sentence of warning if the algorithms made clearly different numbers of evaluations."""
    counts = view.grid("mean_evaluations").dropna(how="all", axis="columns").dropna().mean()
    if unequal_evaluations(view) and counts.notna().any():
        fewest, most = (f"{counts[a]:,.0f} ({view.algorithm(a)})" for a in (counts.idxmin(), counts.idxmax()))
        yield f"The effort was unequal: a run took on average from {fewest} to {most} evaluations."
