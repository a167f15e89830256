"""What must not be done on a guess, and what must not be done at the same time."""

import re
from dataclasses import replace

from silstm.serving.home_assistant.calls import Call
from silstm.serving.home_assistant.home import Device
from silstm.text.function_words import CONNECTIVES, any_of
from silstm.text.script import simplify
from silstm.types import Intent, Turn

_ENTRANCES = {"door", "garage", "gate"}  # device classes of covers
# Many devices have no class, or are a plain relay, so a name's last noun counts too.
_NAMED_AS_GUARDED = re.compile(
    r"(门|锁|阀|闸|车库|door|gate|garage|lock|valve)(开关)?\W*\d*$", re.I
)
_NAMED_AS_SHADE = re.compile(r"[帘窗纱篷蓬棚幕]|衣架|curtain|blind|shade", re.I)

# These come to the same in any order, as long as each sets something else.
_SETTERS = {"HassLightSet", "HassFanSetSpeed", "HassSetVolume", "HassClimateSetTemperature"}
_BETWEEN_REQUESTS = re.compile(rf"(?:\W|{any_of(CONNECTIVES)})*")


def is_exact(request: Intent, turn: Turn) -> bool:
    """Whether it has a template's own words, and no word of the turn was passed over."""
    spans = [range(each.start, each.end) for each in turn.intents]
    rest = "".join(c for place, c in enumerate(turn.text) if not any(place in s for s in spans))
    is_all_heard = bool(_BETWEEN_REQUESTS.fullmatch(simplify(rest)))
    return request.confidence == 1 and not request.carried and is_all_heard


def opens_guarded(call: Call) -> bool:
    """Whether it may unlock or open a lock, door, garage or valve."""
    if not call.intent.startswith("Hass"):  # the user's own intent may do either
        return any(opens_guarded(replace(call, intent=i)) for i in ("HassTurnOn", "HassTurnOff"))
    if call.intent not in ("HassTurnOn", "HassTurnOff", "HassSetPosition"):
        return False
    # The call itself may say so, of a device that is not known here yet.
    kinds = call.kinds if "name" not in call.slots else ()
    unknown = [Device("", (), kind, each) for kind in kinds for each in call.classes or [None]]
    return any(_opens(call, device) for device in (*call.targets, *unknown))


def _opens(call: Call, device: Device) -> bool:
    kinds = {device.kind} if device.kind else set(call.kinds)
    names = [simplify(name) for name in device.names]
    is_named_so = any(map(_NAMED_AS_GUARDED.search, names))
    if "lock" in kinds and call.intent == "HassTurnOff":
        return True
    if kinds & {"cover", "valve"} and call.intent != "HassTurnOff":
        is_shade = device.device_class or any(map(_NAMED_AS_SHADE.search, names))
        is_guarded = "valve" in kinds or device.device_class in _ENTRANCES or not is_shade
        return (is_guarded or is_named_so) and call.slots.get("position") != 0
    # Nothing tells which way a relay or a script moves what it is named after.
    return is_named_so and not kinds <= {"lock", "cover", "valve", "light", "fan"}


def clash(first: Call, second: Call) -> bool:
    """Whether the outcome depends on their order. Home Assistant runs them at the same time."""
    if "HassNevermind" in (first.intent, second.intent):  # it may take the other back
        return True
    if first.is_question and second.is_question:
        return False
    if first.is_timer and second.is_timer:
        return {first.intent, second.intent} != {"HassStartTimer"}
    if "item" in first.slots or "item" in second.slots:  # of a list
        return first.slots.get("item") == second.slots.get("item")
    if not first.overlaps(second):
        return False
    if first.intent == second.intent and first.intent in ("HassTurnOn", "HassTurnOff"):
        return False
    if not {first.intent, second.intent} <= {"HassTurnOn", *_SETTERS}:
        return True
    return first.intent == second.intent and not first.settings.isdisjoint(second.settings)


def undoes(repair: Call, wrong: Call) -> bool:
    """Whether nothing of `wrong` is left after `repair`, as when 26度 becomes 24度."""
    if not wrong.targets or not wrong.targets <= repair.targets:
        return False
    if {repair.intent, wrong.intent} == {"HassTurnOn", "HassTurnOff"}:
        return True
    is_absolute = wrong.intent in ("HassSetPosition", *_SETTERS)
    return is_absolute and repair.intent == wrong.intent and wrong.settings <= repair.settings
