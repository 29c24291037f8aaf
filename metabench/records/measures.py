"""What is known of each score and objective: its names, direction, unit and range. It is said only here."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Measure:
    """A quantity by which runs are compared, such as an objective or a cluster validity index."""

    name: str
    """Its name in configs and in runs.csv."""
    title: str
    """Its heading in a table."""
    maximise: bool | None
    """Whether higher is better. None where neither way is, or that is not known."""
    low: float = -inf
    high: float = inf
    """Its range, as a fraction even where runs.csv holds a percentage."""
    phrase: str = ""
    """Its name in a sentence. Only the measures that papers print have one."""
    spellings: str = ""
    """Other names that papers give it, without spaces or punctuation."""
    unit: str = ""
    """`%` if runs.csv holds it as a percentage."""
    needs_labels: bool = False
    """Whether it compares clusters with the true labels."""
    decimals: int = 4
    """The decimal places of its mean in a table."""
    uses_sample: bool = False
    """Whether it is computed on a sample of a large dataset."""
    negatable: bool = False
    """Whether papers often print it negated, as the cost that was minimised."""
    as_objective: str = ""
    """Its description as a built-in objective, which on a dataset is always minimised."""
    caveat: str = ""
    """A sentence for the reader of an audit, if its name does not settle how it is computed."""

    @property
    def is_fraction(self) -> bool:
        """Return whether it is at most 1, and so may be printed as a percentage."""
        return self.high == 1

    @property
    def scale_in_runs(self) -> float:
        """The number that runs.csv holds for a value of 1."""
        return 100.0 if self.unit == "%" else 1.0


def _by_name(*measures: Measure) -> dict[str, Measure]:
    return {measure.name: measure for measure in measures}


def _external(name: str, title: str, maximise: bool, low: float, phrase: str, spellings: str = "") -> Measure:
    """Describe an external validity index, which compares clusters with the true labels."""
    return Measure(name, title, maximise, low, 1, phrase, spellings, needs_labels=True)


SCORES = _by_name(
    Measure(
        "k",
        "k found",
        None,
        1,
        inf,
        "a number of clusters",
        "clusters numberofclusters noofclusters noofautoclusters clusternumber clustersfound kfound",
        decimals=2,
    ),
    _external("ari", "ARI", True, -1, "ARI", "adjustedrand adjustedrandindex"),
    _external("ri", "RI", True, 0, "the Rand index", "randindex randscore"),
    _external("mirkin", "Mirkin", False, 0, "Mirkin's index"),
    _external("hubert", "Hubert", True, -1, "Hubert's index"),
    _external(
        "nmi",
        "NMI",
        True,
        0,
        "NMI",
        "normalizedmutualinformation normalisedmutualinformation normalizedmutualinfo",
    ),
    _external(
        "accuracy",
        "Accuracy",
        True,
        0,
        "accuracy",
        "acc accuracies clusteringaccuracy classificationaccuracy",
    ),
    _external("f_measure", "F-measure", True, 0, "the F-measure", "fscore f1score f1measure fm"),
    _external("purity", "Purity", True, 0, "purity"),
    _external("precision", "Precision", True, 0, "precision"),
    _external("recall", "Recall", True, 0, "recall"),
    _external("specificity", "Specificity", True, 0, "specificity"),
    _external("mcc", "MCC", True, -1, "Matthews' correlation coefficient"),
    Measure(
        "silhouette",
        "Silhouette",
        True,
        -1,
        1,
        "a silhouette",
        "sil silhouettecoefficient",
        uses_sample=True,
        negatable=True,
        as_objective="mean silhouette width, negated",
    ),
    Measure("sil2", "Sil2", True, -1, 1, "a silhouette", uses_sample=True),
    Measure("dunn", "Dunn", True, 0, inf, "Dunn's index", uses_sample=True),
    Measure(
        "cs",
        "CS",
        False,
        0,
        inf,
        "the CS index",
        uses_sample=True,
        as_objective="Chou-Su-Lai compact-separated index",
    ),
    Measure(
        "db",
        "DB",
        False,
        0,
        inf,
        "the Davies-Bouldin index",
        "dbi daviesbouldin",
        as_objective="Davies-Bouldin index",
    ),
    Measure(
        "error",
        "Error %",
        False,
        0,
        1,
        "an error rate",
        "errorrate errorrates er misclassificationrate",
        unit="%",
        needs_labels=True,
        decimals=2,
    ),
    Measure("noise", "Noise fraction", None, 0, 1),
    Measure("psnr", "PSNR", True, 0, inf, decimals=2),
    Measure("ssim", "SSIM", True, -1, 1),
)
"""The scores of a run's final partition or segmented image, in the order of the tables."""

INTERNAL_INDICES = ("silhouette", "sil2", "dunn", "cs", "db")
"""The scores that judge a partition by the points alone, and favour some numbers of clusters."""

ANY_SUM = "intra_cluster_distance"
"""Papers use this name for the sum of distances, for that of their squares, and for averages of either."""

_OBJECTIVES = _by_name(
    Measure(
        "distance_sum",
        "Sum of distances",
        False,
        0,
        inf,
        "a sum of distances",
        "sumofdistances sumofeuclideandistances",
        as_objective="sum of distances to the nearest centre",
    ),
    Measure(
        "sse",
        "SSE",
        False,
        0,
        inf,
        "a sum of squares",
        "wcss sumofsquarederrors sumofsquarederror sumofsquares",
        as_objective="sum of squared distances to the nearest centre",
    ),
    Measure(
        "calinski_harabasz",
        "Calinski-Harabasz",
        True,
        phrase="the Calinski-Harabasz index",
        spellings="ch",
        negatable=True,
        as_objective="Calinski-Harabasz index, negated",
    ),
    Measure(
        "rand",
        "1 - RI",
        False,
        0,
        1,
        needs_labels=True,
        as_objective="1 - Rand index against the true labels",
    ),
    Measure("otsu", "Otsu", True, 0, inf, as_objective="between-class variance of Otsu"),
    Measure("kapur", "Kapur", True, 0, inf, as_objective="entropy of Kapur"),
    Measure("cs_yarpiz", "CS (Yarpiz)", False, 0, inf, as_objective="Yarpiz's variant of CS"),
    Measure("db_yarpiz", "DB (Yarpiz)", False, 0, inf, as_objective="Yarpiz's variant of DB"),
)
_ONLY_IN_PAPERS = _by_name(
    Measure(
        ANY_SUM,
        "Intra-cluster distance",
        False,
        0,
        inf,
        "a distance",
        "sicd intraclusterdistances sumofintraclusterdistances sumofintraclusterdistance "
        "sumoftheintraclusterdistances withinclusterdistance",
        caveat="Papers use that name for several sums.",
    ),
)
_EFFORT = _by_name(
    Measure(
        "evaluations",
        "evaluations",
        None,
        0,
        inf,
        "a count",
        "fes nfe nfes functionevaluations numberoffunctionevaluations",
    ),
    Measure(
        "seconds",
        "CPU seconds",
        False,
        0,
        inf,
        "a time",
        "time times timing timings cputime runtime runtimes runningtime executiontime",
    ),
)

MEASURES = SCORES | _OBJECTIVES | _ONLY_IN_PAPERS | _EFFORT
"""Every measure that has a meaning of its own, by name."""

OF_THE_OBJECTIVE = ("value", "first_value", "curve_start", "curve_mean")
"""The columns of runs.csv that hold values of the run's objective, and so share its direction."""

KINDS = {name: measure for name, measure in MEASURES.items() if measure.phrase}
"""These are the measures that the audit recognises in a printed table, by name."""
UNKNOWN = Measure("", "", None, phrase="this measure")


def general_name(measure: str) -> str:
    """Return the name in KINDS, which for a variant such as `db_other` is `db`.

    Other names stay as they are.
    """
    stem = measure.partition("_")[0]
    return stem if measure not in KINDS and stem in ("db", "cs") else measure


def kind_of(measure: str) -> Measure:
    """Return what is known of a printed measure, or UNKNOWN."""
    return KINDS.get(general_name(measure), UNKNOWN)
