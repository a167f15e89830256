"""A request as the intent and slots that Home Assistant takes, with the devices that it reaches."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import home_assistant_intents

from silstm.serving.home_assistant.home import Area, Device, Home
from silstm.serving.home_assistant.languages import Language, Message
from silstm.text.function_words import PARTICLES
from silstm.types import Intent

TARGET_SLOTS = {"name", "area", "floor", "domain", "device_class"}
# Their meaning depends on the device's kind: HassTurnOff unlocks a lock.
_OF_ANY_KIND = {"HassTurnOn", "HassTurnOff", "HassSetPosition", "HassGetState"}
# Responses read these slots aloud, and their values are English.
_SPOKEN_AS_SAID = {"device_class", "state", "color"}

_intent_info = cache(lambda: home_assistant_intents.get_intent_info() or {})


class RefusalError(Exception):
    """A turn that is not to be acted on."""

    def __init__(self, message: Message) -> None:
        self.message = message


@dataclass(frozen=True)
class Call:
    intent: str
    slots: dict[str, Any]
    speech: str = ""
    kinds: tuple[str, ...] = ()  # of the devices that it is for; none for a timer or the time
    targets: frozenset[Device] = frozenset()

    @property
    def is_timer(self) -> bool:
        return "Timer" in self.intent

    @property
    def is_question(self) -> bool:
        return self.intent.startswith(("HassGet", "HassClimateGet", "HassTimerStatus"))

    @property
    def classes(self) -> tuple[str, ...]:
        return _listed(self.slots.get("device_class"))

    @property
    def settings(self) -> set[str]:
        return self.slots.keys() - TARGET_SLOTS

    def overlaps(self, other: "Call") -> bool:
        return not self.targets.isdisjoint(other.targets) or (
            bool(self.kinds) and self._address == other._address
        )

    @property
    def _address(self) -> list[Any]:
        return [self.kinds, *map(self.slots.get, sorted(TARGET_SLOTS - {"domain"}))]


def call_of(
    request: Intent, language: Language, home: Home, room: Area | None, last: Call | None
) -> Call:
    """It raises `RefusalError` unless the devices are beyond doubt.

    `room` is the speaker's, and `last` the call that a follow-up goes on from.
    """
    intent, rule = request.name, request.rule
    assert intent and rule
    slots = {k: value for k, value in request.arguments.items() if k not in request.defaulted}
    kinds = _listed(slots.get("domain") or rule.requires.get("domain") or kind_of(intent))
    # Some templates for 所有灯 ask for the speaker's area too, and then answer for the whole home.
    is_here = "area" in rule.requires and not (rule.response or "").endswith("_all")
    if last and "area" in request.carried and "area" not in last.slots:
        del slots["area"]  # the session's default, which that call did without
        is_here = kinds != last.kinds
    if "name" in slots and "name" not in request.carried and "area" in request.carried:
        slots.pop("area", None)  # another device may be anywhere
    if last and "name" in slots and {"name", "area"}.intersection(request.carried):
        # Of several with the name, the one where the last call was is meant.
        room = next((device.area for device in last.targets), room)
    if isinstance(command := slots.get("conversation_command"), str):
        slots["conversation_command"] = command.rstrip("".join(PARTICLES))
    if len(alike := language.classes_like(slots.get("device_class"))) > 1:
        slots["device_class"] = alike

    found = home.find(slots.get("name"), kinds, _listed(slots.get("device_class")))
    if is_here and not slots.keys() & {"area", "floor"}:
        slots |= _here(found, slots, home, room)
    if not kinds and intent not in _OF_ANY_KIND:  # a timer, the time, or the user's own intent
        targets = found if "name" in slots and "Timer" not in intent else []
    elif intent == "HassVacuumCleanArea":  # its area is where to go
        targets = found
    elif "name" in slots:
        targets = [device := _named(found, slots, room)]
        if intent in _OF_ANY_KIND and (own := device.kind or list(kinds)):
            slots["domain"] = own  # so no device of another kind can answer to the name
    else:
        targets = [each for each in found if each.is_in(slots.get("area"), slots.get("floor"))]
    speech = _speech(request, language.response(intent, rule.response))
    return Call(intent, slots, speech, kinds, frozenset(targets))


def _named(found: list[Device], slots: dict[str, Any], room: Area | None) -> Device:
    """The one device that is meant. Of several with a name, that is the one in the room."""
    placed = [each for each in found if each.is_in(slots.get("area"), slots.get("floor"))]
    # Home Assistant has the last word on a device whose area is not known here.
    found = placed or [each for each in found if not each.area]
    here = [each for each in found if each.area == room]
    if len(found) > 1 and room and here:
        found, slots["area"] = here, room.names[0]
    if len(found) != 1:
        raise RefusalError(Message.WHICH_ROOM if found else Message.NO_DEVICE)
    return found[0]


def _here(
    found: list[Device], slots: dict[str, Any], home: Home, room: Area | None
) -> dict[str, str]:
    """With no area, 开灯 reaches every light. That is right only if they are all in one place."""
    if room:
        return {"area": room.names[0]}
    is_unlisted = home.rooms is None and "domain" in slots
    if is_unlisted or len({each.area or each.id for each in found}) > 1:
        raise RefusalError(Message.WHICH_ROOM)
    return {}


def _speech(request: Intent, response: str) -> str:
    said = {s.name: s.text for s in request.slots if s.name in _SPOKEN_AS_SAID and s.text}
    if not (said and response):
        return response
    return f"{{% set slots = dict(slots, **{json.dumps(said, ensure_ascii=False)}) %}}{response}"


def _listed(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def kind_of(intent: str | None) -> str | None:
    """The kind of device that an intent is for, if it has one."""
    kind = _intent_info().get(intent or "", {}).get("domain")
    return None if kind in ("homeassistant", "intent") else kind
