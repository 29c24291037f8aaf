"""What is known of each measure before any run: its range, and which way is better."""

from math import inf
from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    low: float
    high: float
    maximise: bool | None
    spellings: str = ""
    """Without spaces or punctuation, beside the measure's own name."""
    in_runs: float = 1.0
    """What runs.csv holds for a value of 1."""
    negatable: bool = False
    """Often printed negated, as the cost that was minimised."""

    @property
    def is_share(self) -> bool:
        """Such a measure may be printed as a percentage."""
        return self.high == 1


ANY_SUM = "intra_cluster_distance"
"""Papers use this name for the sum of distances, for that of their squares, and for averages of either."""

KINDS = {
    "distance_sum": Kind("a sum of distances", 0, inf, False, "sumofdistances sumofeuclideandistances"),
    "sse": Kind("a sum of squares", 0, inf, False, "wcss sumofsquarederrors sumofsquarederror sumofsquares"),
    ANY_SUM: Kind(
        "a distance",
        0,
        inf,
        False,
        "sicd intraclusterdistances sumofintraclusterdistances sumofintraclusterdistance "
        "sumoftheintraclusterdistances withinclusterdistance",
    ),
    "accuracy": Kind("accuracy", 0, 1, True, "acc accuracies clusteringaccuracy classificationaccuracy"),
    "error": Kind("an error rate", 0, 1, False, "errorrate errorrates er misclassificationrate", in_runs=100),
    "purity": Kind("purity", 0, 1, True),
    "f_measure": Kind("the F-measure", 0, 1, True, "fscore f1score f1measure fm"),
    "precision": Kind("precision", 0, 1, True),
    "recall": Kind("recall", 0, 1, True),
    "nmi": Kind("NMI", 0, 1, True, "normalizedmutualinformation normalisedmutualinformation"),
    "ri": Kind("the Rand index", 0, 1, True, "randindex"),
    "ari": Kind("ARI", -1, 1, True, "adjustedrand adjustedrandindex"),
    "mirkin": Kind("Mirkin's index", 0, 1, False),
    "hubert": Kind("Hubert's index", -1, 1, True),
    "silhouette": Kind("a silhouette", -1, 1, True, "sil silhouettecoefficient", negatable=True),
    "sil2": Kind("a silhouette", -1, 1, True),
    "calinski_harabasz": Kind("the Calinski-Harabasz index", -inf, inf, True, "ch", negatable=True),
    "db": Kind("the Davies-Bouldin index", 0, inf, False, "dbi daviesbouldin"),
    "cs": Kind("the CS index", 0, inf, False),
    "dunn": Kind("Dunn's index", 0, inf, True),
    "k": Kind(
        "a number of clusters",
        1,
        inf,
        None,
        "clusters numberofclusters noofclusters noofautoclusters clusternumber clustersfound kfound",
    ),
    "evaluations": Kind(
        "a count", 0, inf, None, "fes nfe nfes functionevaluations numberoffunctionevaluations"
    ),
    "seconds": Kind("a time", 0, inf, False, "time cputime runtime runningtime executiontime"),
}
UNKNOWN = Kind("this measure", -inf, inf, None)


def general_name(measure: str) -> str:
    """The name in KINDS, which for a variant such as `db_other` is `db`. Other names stay as they are."""
    stem = measure.partition("_")[0]
    return stem if measure not in KINDS and stem in ("db", "cs") else measure


def kind_of(measure: str) -> Kind:
    return KINDS.get(general_name(measure), UNKNOWN)
