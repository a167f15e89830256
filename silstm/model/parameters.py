"""What a model knows of each argument of a function, from its schema and from the labels."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from silstm.types import Arguments, SlotType

# Beside an argument's own values, the network chooses between these two.
ABSENT, AS_SAID = None, ""

Kind = Literal["place", "person"]


class Parameter(TypedDict, total=False):
    type: SlotType | Literal["text"]  # how a span is read; by default, as its slot's type
    unit: str  # see `values.conversion.convert`
    as_string: bool  # whether a number is written as a string
    count: Literal["one", "list"]  # by default, one value stands alone and several are a list
    enum: list[Any]
    kind: Kind  # which pronouns stand for it
    # A follow-up takes it from an earlier request of any function, unless this says otherwise.
    carried: Literal["same function", "never"]
    needs: str  # the argument without which it means nothing, as a unit does without its number
    # [own value, other argument, its value] that are never given together. AS_SAID is any value.
    apart: list[list[Any]]
    follows: list[list[Any]]  # the same, for a value that nearly always comes with the other


def flattened(arguments: Mapping[str, Any], prefix: str = "") -> Arguments:
    """A nested argument is named as its slot is: {"a": {"b": 1}} is {"a.b": 1}."""
    flat: Arguments = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{name}.")
        elif value is not None:
            flat[prefix + name] = value
    return flat


def nested(flat: Arguments) -> Arguments:
    arguments: Arguments = {}
    for name, value in flat.items():
        if "." not in name or any(name.startswith(f"{other}.") for other in flat):
            arguments[name] = value
            continue
        *parents, key = name.split(".")
        inner = arguments
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = value
    return arguments


def argument_name(slot: str, role: str | None) -> str:
    return f"{slot}_{role}" if role else slot


def fitting(
    offered: Mapping[str, Any], own: Arguments, parameters: Mapping[str, Parameter]
) -> Arguments:
    """The offered values that the function takes, and that go with the request's `own`."""
    kept = {
        name: value
        for name, value in offered.items()
        if name in parameters and name not in own and not _clashes(value, parameters[name], own)
    }
    return {
        name: value
        for name, value in kept.items()
        if (needed := parameters[name].get("needs")) is None or needed in own or needed in kept
    }


def _clashes(value: Any, parameter: Parameter, others: Arguments) -> bool:
    return any(
        ours in (AS_SAID, value) and other in others and theirs in (AS_SAID, others[other])
        for ours, other, theirs in parameter.get("apart", ())
    )
