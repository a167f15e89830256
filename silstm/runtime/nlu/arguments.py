"""From a request's slots to its arguments."""

from collections.abc import Iterable
from typing import Any

from silstm.types import Arguments, Slot


def _value(slot: Slot) -> Any:
    value = slot.resolved.to_dict()["value"] if slot.resolved else slot.value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def arguments_of(slots: Iterable[Slot]) -> Arguments:
    named: dict[str, list[Any]] = {}
    for slot in slots:
        name = f"{slot.name}_{slot.role}" if slot.role else slot.name
        named.setdefault(name, []).append(_value(slot))
    arguments: Arguments = {}
    for name, values in named.items():
        # A log's nested argument is read as the slot a.b, so that is given back nested.
        has_plain_parent = any(name.startswith(f"{other}.") for other in named)
        *parents, key = [name] if has_plain_parent else name.split(".")
        inner = arguments
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = values if len(values) > 1 else values[0]
    return arguments
