"""Match the names that papers give to datasets and algorithms with our own names."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache

from metabench.core.names import plain_name
from metabench.data.catalogue import CATALOGUE

_DATASETS = {
    "iris iris_fisher": "iris irisplant irisplants irisflower fisheriris fishersiris irisfisher",
    "breast wdbc": "cancer breast breastcancer wbc wbcd bcw wisconsin breastw breastcancerwisconsin "
    "wisconsinbreastcancer cancerwisconsin breastwisconsin",
    "breast": "breastcancerwisconsinoriginal breastcanceroriginal cancerint",
    "wdbc": "breastcancerwisconsindiagnostic breastcancerdiagnostic wisconsindiagnosticbreastcancer",
    "cmc": "contraceptive contraceptivemethodchoice",
    "glass": "glassidentification ripleysglass",
    "thyroid": "newthyroid thyroidgland thyroiddisease",
    "heart": "statlogheart heartstatlog",
    "seeds": "seed wheatseeds",
    "wine": "winerecognition",
    "segmentation": "imagesegmentation segment",
    "leaves_shape leaves_margin leaves_texture": "leaves",
}
"""Each key lists built-in datasets, the likeliest first, and its value lists the names that may mean them."""

_SIZES = r"\((?:[\d\s,;=x\u00d7]|\b[a-z]\b|uci)*\)"
_OTHER_SIZES = {"breast": {683}, "hepatitis": {80}, "glass": {7}}
"""Papers also print these sizes: the rows without missing values, and Glass's documented classes."""

HAS_OTHER_COPIES = ("segmentation", "ecoli", "heart")
"""Papers also use these names for datasets with other rows, of which we have no copy."""

_ALGORITHMS = {
    "kmeans": "km",
    "kmeans_pp": "kmeans++ km++",
    "bha": "bh blackhole",
    "random_search": "random",
}


@cache
def _datasets() -> dict[str, tuple[str, ...]]:
    """Return the built-in datasets that each known spelling of a name may mean."""
    found: dict[str, tuple[str, ...]] = {plain_name(name): (name,) for name in CATALOGUE}
    for names, spellings in _DATASETS.items():
        found |= dict.fromkeys(spellings.split(), tuple(names.split()))
    return found


@lru_cache(maxsize=2**16)
def built_in_datasets(name: str) -> tuple[str, ...]:
    """Return the built-in datasets, other than stand-ins, that a paper may mean by this name.

    A name can have several, such as the UCI copy of Iris and Fisher's original. The likeliest is first.
    """
    bare = re.sub(rf"{_SIZES}|\b(the|uci|data ?sets?|data(base)?)\b", "", name, flags=re.IGNORECASE)
    found = _datasets().get(plain_name(bare), ())
    sizes = " ".join(re.findall(_SIZES, name, flags=re.IGNORECASE))
    return tuple(
        dataset for dataset in found if not CATALOGUE[dataset].stand_in and _has_sizes(dataset, sizes)
    )


def _has_sizes(dataset: str, printed: str) -> bool:
    """Return whether each printed number, as in `Iris (150, 4, 3)`, is one of the dataset's sizes."""
    entry = CATALOGUE[dataset]
    known = {entry.rows, entry.classes, entry.features, entry.features + 1, entry.features + 2}
    known |= _OTHER_SIZES.get(dataset, set())
    without_k = re.sub(r"\bk\s*=\s*\d+", "", printed, flags=re.IGNORECASE)
    for number in re.findall(r"\d,\d{3}\b|\d+", without_k):
        # A comma may separate thousands, or two sizes.
        as_one_size = int(number.replace(",", ""))
        as_two_sizes = set(map(int, number.split(",")))
        if as_one_size not in known and not as_two_sizes <= known:
            return False
    return True


def find_dataset(name: str, among: Mapping[str, str | None]) -> str | None:
    """Return the dataset label that a printed name means, or None unless exactly one matches.

    `among` maps each label to the name of its built-in dataset, or to None if it is not built in.
    """
    same = [label for label in among if label == name]
    same = same or [label for label in among if plain_name(label) == plain_name(name)]
    for copy in built_in_datasets(name):
        same = same or [label for label, built_in in among.items() if (built_in or label) == copy]
    return same[0] if len(same) == 1 else None


def find_algorithm(name: str, among: Mapping[str, Collection[str]]) -> str | None:
    """Return the algorithm label that a printed name means, or None unless exactly one matches.

    `among` maps each label to the algorithm's other names.
    """
    same = [label for label in among if label == name]
    for spelling in filter(None, (name, built_in_algorithm(name))):
        same = same or [label for label in among if plain_name(label) == plain_name(spelling)]
        same = same or [
            label for label, names in among.items() if plain_name(spelling) in map(plain_name, names)
        ]
    return same[0] if len(same) == 1 else None


def versus(name: str) -> list[str]:
    """Split a label such as 'A vs. B' into its two algorithms. Any other label gives a list of one."""
    return re.split(r" +(?:vs\.?|versus) +", name, maxsplit=1, flags=re.IGNORECASE)


@cache
def _algorithms() -> dict[str, str]:
    """Return the built-in algorithm that each known spelling of a name means."""
    from metabench.algorithms.registry import ALGORITHMS  # slow to import

    found = {plain_name(name): name for name in ALGORITHMS}
    for name, spellings in _ALGORITHMS.items():
        found |= dict.fromkeys(spellings.split(), name)
    return found


@lru_cache(maxsize=2**16)
def built_in_algorithm(name: str) -> str | None:
    """Return the name of the built-in algorithm that a printed name means, or None if there is none."""
    bare = re.sub(r"\((ours|proposed|[^()]*\d{4})\)|\balgorithm\b", "", name, flags=re.IGNORECASE)
    return _algorithms().get(plain_name(bare))
