"""A request as a call: where each argument came from, and what else is to be said of it."""

import json
from collections.abc import Mapping
from typing import Literal

from silstm.model.parameters import argument_name
from silstm.types import Intent

Origin = Literal["said", "inferred", "carried", "default"]


def origins(request: Intent) -> dict[str, Origin]:
    """An argument is inferred if it is this turn's own, yet no slot has it."""
    said = {"exclude"} if request.excluded else set()
    for slot in request.slots:
        name = argument_name(slot.name, slot.role)
        said |= {name, name.partition(".")[0]}  # the slot a.b fills the nested argument a

    def origin(name: str) -> Origin:
        if name in request.carried:
            return "carried"
        if name in request.defaulted:
            return "default"
        return "said" if name in said else "inferred"

    return {name: origin(name) for name in request.arguments}


def remarks(request: Intent) -> list[str]:
    """What it replaces, rules out, lacks or has wrong."""
    listed = {
        "excluded": [f"{slot.name}={slot.value}" for slot in request.excluded],
        "missing": request.missing,
        "invalid": request.invalid,
    }
    found = ["replaces the last request"] if request.replaces else []
    found += [f"{label}: {', '.join(items)}" for label, items in listed.items() if items]
    if request.in_scope and not request.is_complete:
        found.append("gives no tool call")
    return found


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def call_text(
    name: str | None, arguments: Mapping[str, object], marks: Mapping[str, Origin] | None = None
) -> str:
    """As `turn_on(target=车窗 [carried], position=副驾)`. What was said takes no mark."""
    marked = {key: f" [{origin}]" for key, origin in (marks or {}).items() if origin != "said"}
    given = (f"{key}={value_text(value)}{marked.get(key, '')}" for key, value in arguments.items())
    return f"{name}({', '.join(given)})"


def request_text(request: Intent) -> str:
    call = call_text(request.name, request.arguments, origins(request))
    return "; ".join([call, *remarks(request)])


def says_more_than_slots(request: Intent) -> bool:
    spoken = {slot.name: slot.value for slot in request.slots}
    return request.arguments != spoken or bool(remarks(request))
