"""What a report and a pack say about algorithms whose parameters were tuned."""

from typing import Any

from metabench.core.phrases import counted, listing, one_line, with_noun
from metabench.records.manifest import Manifest, is_range


def _value(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _range(name: str, values: list[Any]) -> str:
    if is_range(values):
        return f"{name} from {_value(values[0])} to {_value(values[1])}"
    return f"{name} among {', '.join(map(_value, values))}"


def tuning_sentences(manifest: Manifest) -> list[str]:
    """Return a few sentences for each tuned algorithm: its training sets, ranges and number of trials."""
    tested_on = {task.dataset for task in manifest.tasks}
    lines = []
    for about in manifest.algorithms:
        if not (tuned := about.tuned):
            continue
        ranges = "; ".join(_range(name, values) for name, values in tuned.ranges.items())
        line = (
            f"The parameters of {about.title} were tuned on the "
            f"{with_noun('training set', tuned.train, None)}, in "
            f"{counted(tuned.trials, 'trial')} of {counted(tuned.runs, 'run')} on each, over these "
            f"ranges: {ranges}."
        )
        if edited := [name for name, value in tuned.chosen.items() if about.params.get(name, value) != value]:
            line += f" After tuning, {listing(edited)} was set by hand."
        if seen := [name for name in tuned.train if name in tested_on]:
            line += f" The results on {listing(seen)} are on training data, and so favour it."
        if ablations := [other.title for other in manifest.algorithms if other.parent == about.label]:
            line += f" The tuned values were passed on to {listing(ablations)}."
        lines.append(one_line(line))
    return lines
