"""What each cluster is: its size, the features that set it apart, and the rows that fit in none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metabench.api.cluster_input import Measurements
from metabench.api.cluster_search import Clustering
from metabench.clustering.outliers import far_from_the_cloud, far_outliers
from metabench.core.phrases import counted, listing

_MOST_FEATURES_IN_THE_FILE, _MOST_FEATURES_SHOWN = 10, 3
_MOST_CLUSTERS_SHOWN = 12
_NOTABLE = 0.3
"""A cluster's mean stands out if it is this many standard deviations from that of all rows."""
_NOTABLE_RATIO = 1.25
"""A cluster's median stands out if it differs from that of all rows by more than this factor."""
_LARGEST_STRAY_CLUSTER = 0.01


def profile(data: Measurements, found: Clustering, sizes: np.ndarray) -> pd.DataFrame:
    """Return a row for each cluster and each of the features that set it apart most, in the file's units.

    `difference` is the cluster's mean minus that of all rows, in standard deviations of the feature as it was
    clustered.
    """
    values, spreads = data.points[data.rows], found.points.std(axis=0)
    overall = {"mean": values.mean(axis=0), "median": np.median(values, axis=0)}
    middle, tables = found.points.mean(axis=0), []
    for cluster, size in enumerate(sizes):
        inside = found.labels == cluster
        differences = (found.points[inside].mean(axis=0) - middle) / np.where(spreads > 0, spreads, np.inf)
        chosen = np.argsort(-abs(differences).round(9), kind="stable")[:_MOST_FEATURES_IN_THE_FILE]
        own = values[:, chosen][inside]
        table = {"cluster": cluster + 1, "size": size, "feature": np.array(data.features)[chosen]}
        table |= {"mean": own.mean(axis=0), "median": np.median(own, axis=0)}
        table |= {f"overall_{name}": numbers[chosen] for name, numbers in overall.items()}
        tables.append(pd.DataFrame(table | {"difference": differences[chosen].round(9) + 0.0}))
    return pd.concat(tables, ignore_index=True)


def _amounts(own: float, overall: float) -> list[str]:
    """Write two numbers with three significant digits, or with as many more as show their difference."""
    noise = 1e-12 * max(abs(own), abs(overall))  # as in the mean of a centred feature
    own, overall = (0.0 if abs(value) < noise else value for value in (own, overall))
    for digits in range(3, 16):
        rounded = [float(f"{value:.{digits}g}") for value in (own, overall)]
        if max(abs(rounded[0] - own), abs(rounded[1] - overall)) <= 0.05 * abs(own - overall):
            break
    return [f"{value:,.15g}" for value in rounded]


def _traits(notable: pd.DataFrame, by_median: set[str]) -> Iterator[str]:
    """Yield a phrase for each feature that sets one cluster apart, such as `low spend (median 178, ...)`."""
    for row in notable.to_dict("records"):
        statistic = "median" if row["feature"] in by_median else "mean"
        own, overall = row[statistic], row[f"overall_{statistic}"]
        if statistic == "median" and max(own, overall) <= _NOTABLE_RATIO * min(own, overall):
            continue
        value, usual = _amounts(own, overall)
        level = "high" if own > overall else "low"
        yield f"{level} {row['feature']} ({statistic} {value}, overall {statistic} {usual})"


def descriptions(table: pd.DataFrame, logged: list[str]) -> Iterator[str]:
    """Yield a line for each cluster of a profile.

    A feature is described by one statistic in all clusters, so that they can be compared. That is the median
    for a skewed feature, unless equal values, such as many zeros, hide a difference from it.
    """
    total, clusters = table.drop_duplicates("cluster")["size"].sum(), table["cluster"].max()
    if clusters == 1:
        return
    notable = table[table["difference"].abs() >= _NOTABLE]
    by_median = set(logged) - set(notable["feature"][notable["median"] == notable["overall_median"]])
    for cluster, own in table[table["cluster"] <= _MOST_CLUSTERS_SHOWN].groupby("cluster"):
        traits = list(_traits(notable[notable["cluster"] == cluster], by_median))
        size = int(own["size"].iloc[0])
        described = ", ".join(traits[:_MOST_FEATURES_SHOWN]) or "typical in every feature"
        yield f"Cluster {cluster}: {counted(size, 'row')} ({size / total:.0%}); {described}."
    if clusters > _MOST_CLUSTERS_SHOWN:
        yield (
            f"The profile file describes the other {counted(clusters - _MOST_CLUSTERS_SHOWN, 'cluster')} too."
        )


def about_outliers(data: Measurements, found: Clustering, centres: np.ndarray) -> str:
    """Name the rows that lie far from their cluster's centre, or form a tiny, distant cluster."""
    offsets, sizes = found.points - centres[found.labels], np.bincount(found.labels)
    is_stray = (sizes <= max(1, _LARGEST_STRAY_CLUSTER * len(offsets)))[found.labels] & far_from_the_cloud(
        found.points
    )
    offsets[is_stray] = found.points[is_stray] - np.median(found.points, axis=0)
    far = np.flatnonzero(is_stray | far_outliers(offsets))
    if not far.size:
        return ""
    examples = []
    for place in far[np.argsort(-np.linalg.norm(offsets[far], axis=1), kind="stable")][:3]:
        row, feature = data.rows[place], int(abs(offsets[place]).argmax())
        number = data.table.lines[row] if data.table else row + 1
        where = f"line {number}" if data.table and data.table.separator else f"row {number}"
        examples.append(f"{where} ({data.features[feature]} {data.points[row, feature]:,.10g})")
    start = "1 row is a far outlier:" if len(far) == 1 else f"{len(far):,} rows are far outliers:"
    return f"{start} {listing([*examples, *[f'{len(far) - 3:,} more'] * (len(far) > 3)])}."
