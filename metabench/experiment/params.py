"""An algorithm's keyword arguments are the schema of its parameters."""

import inspect
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from metabench.core.errors import InputError, unknown
from metabench.experiment.config import explain
from metabench.problem import Search

_RULES = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
_BY_DEFAULT: dict[type, Any] = {bool: bool, float: float, int: int | float, str: str}


def parameters(search: Search) -> dict[str, inspect.Parameter]:
    """All that come after `problem` and `rng`."""
    try:
        signature = inspect.signature(search, eval_str=True)
    except (NameError, AttributeError):  # a hint that only a type checker can resolve
        signature = inspect.signature(search)
    try:
        taken = signature.bind_partial(None, None).arguments
    except TypeError:
        raise InputError(
            f"an algorithm takes (problem, rng, *, parameters), but this one takes {signature}."
        ) from None
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if name not in taken and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


def defaults(search: Search) -> dict[str, Any]:
    return {name: p.default for name, p in parameters(search).items() if p.default is not p.empty}


def check_value(search: Search, name: str, value: Any) -> Any:
    """The value in the parameter's own type. A parameter without a hint has the type of its default."""
    known = parameters(search)
    if name not in known:
        raise InputError(unknown("parameter", name, known))
    hint = known[name].annotation
    if hint is inspect.Parameter.empty or isinstance(hint, str):
        hint = _BY_DEFAULT.get(type(known[name].default), Any)
    try:
        checked = TypeAdapter(hint, config=_RULES).validate_python(value)
    except ValidationError as error:
        hint = " To try each of several values, list them under sweep." if isinstance(value, list) else ""
        raise InputError(explain(error)[1] + hint) from None
    if isinstance(value, bool) and not isinstance(checked, bool):
        raise InputError(f"expected a number, not {str(value).lower()}.")
    return checked
