"""Any of our algorithms as a scikit-learn clusterer."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from metabench.clustering.objectives import OBJECTIVES, SUMS, Objective, Space
from metabench.core.errors import InputError, unknown
from metabench.experiment.config import AlgorithmEntry, Source
from metabench.experiment.plan import check_suits
from metabench.experiment.variants import expand
from metabench.problem import Problem, Search, solve


class MetaheuristicClustering(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator):
    """Nearest-centre clustering by a metaheuristic.

    Parameters
    ----------
    n_clusters : a number, or "auto" to let the algorithm choose up to `k_max`.
    algorithm : a built-in name, "FILE.py:FUNCTION", "clypto:NAME" or a function; `params` are its parameters.
    objective : any but `rand`. "auto" needs an index, such as "calinski_harabasz".
    population, evaluations : the population, and the exact budget.

    Attributes
    ----------
    cluster_centers_, labels_, n_clusters_ : the non-empty clusters of the best solution.
    objective_, n_evaluations_ : its value, and the evaluations made.
    """

    def __init__(
        self,
        n_clusters: int | str = 8,
        *,
        algorithm: str | Search = "memetic",
        objective: str = "sse",
        k_max: int = 10,
        population: int = 50,
        evaluations: int = 5_000,
        params: Mapping[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.algorithm = algorithm
        self.objective = objective
        self.k_max = k_max
        self.population = population
        self.evaluations = evaluations
        self.params = params
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64, order="C")
        automatic = self.n_clusters == "auto"
        slots = int(
            check_scalar(
                self.k_max if automatic else self.n_clusters,
                "k_max" if automatic else "n_clusters",
                Integral,
                min_val=1 + automatic,
            )
        )
        for name in ("population", "evaluations"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        if self.objective not in (usable := [name for name in OBJECTIVES if name != "rand"]):
            raise InputError(unknown("objective", self.objective, usable))
        if automatic and self.objective in SUMS:
            raise InputError(
                f'{self.objective} falls with every added centre. With "auto", choose an index such as "db".'
            )
        if slots > len(X):
            raise InputError(f"n_samples={len(X)} should be at least the number of clusters, {slots}.")
        entry = AlgorithmEntry(name=self.algorithm, params=dict(self.params or {}))
        (variant,) = expand(entry, Source(type(self).__name__), ())
        check_suits(
            variant, self.objective, automatic, self.population, slots * (X.shape[1] + automatic), False
        )

        space = Space(X)
        problem = Problem(
            Objective(space, self.objective),
            slots,
            automatic=automatic,
            population=self.population,
            evaluations=self.evaluations,
        )
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        centres = solve(variant.search, problem, rng, **variant.params)
        used, self.labels_ = np.unique(space.labels(centres), return_inverse=True)
        self.cluster_centers_ = centres[used]
        self.n_clusters_ = self._n_features_out = len(used)
        self.objective_, self.n_evaluations_ = problem.best_value, problem.evaluations
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row."""
        return self._squared(X).argmin(axis=1)

    def transform(self, X: Any) -> np.ndarray:
        """The distance from each row to each centre."""
        return np.sqrt(self._squared(X))

    def _squared(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return cdist(
            validate_data(self, X, dtype=np.float64, reset=False), self.cluster_centers_, "sqeuclidean"
        )
