"""The arguments that a request takes from earlier ones, and from the application's defaults."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from silstm.model.parameters import Parameter, argument_name, fitting, flattened
from silstm.model.spec import Spec
from silstm.runtime.dialog.state import PastRequest
from silstm.text.function_words import PERSON_PRONOUNS, PLACE_PRONOUNS, THING_PRONOUNS
from silstm.types import Arguments, Slot
from silstm.values.conversion import convert

_KINDS = (
    dict.fromkeys(THING_PRONOUNS)
    | dict.fromkeys(PLACE_PRONOUNS, "place")
    | dict.fromkeys(PERSON_PRONOUNS, "person")
)


def is_pronoun(slot: Slot) -> bool:
    """A thesaurus may list one as a name, such as a song's."""
    return slot.text in _KINDS and not (slot.listed and slot.value == slot.text)


def referent(name: str, pronoun: str, past: Sequence[PastRequest], spec: Spec) -> Any:
    """The latest value that a pronoun in the argument `name` can stand for, or None.

    That is the same argument's, or another's of the pronoun's kind. 它 has no kind, so it reaches
    no further back than the last request.
    """
    kind = _KINDS[pronoun]
    for request in past if kind else past[:1]:
        arguments = flattened(request.arguments)
        kindred = [
            n for n, p in spec.parameters_of(request.intent).items() if p.get("kind") == kind
        ]
        for own in [name, *kindred] if kind else [name]:
            if own in arguments:
                return arguments[own]
    return None


def carried_from(
    last: PastRequest, intent: str | None, own: Arguments, parameters: Mapping[str, Parameter]
) -> Arguments:
    """Those arguments of the last request that a follow-up with the arguments `own` keeps."""
    allowed = (None, "same function") if intent == last.intent else (None,)
    offered = {
        name: value
        for name, value in flattened(last.arguments).items()
        if name in parameters and parameters[name].get("carried") in allowed
    }
    return fitting(offered, own, parameters)


def revised_times(
    slots: Sequence[Slot], last: PastRequest, parameters: Mapping[str, Parameter], now: datetime
) -> Arguments:
    """The times that a follow-up says, completed from the last request's."""
    revised = {}
    for slot in slots:
        name, said = argument_name(slot.name, slot.role), slot.resolved
        if not (said and isinstance(said.value, datetime)) or said.repeat:
            continue
        try:
            earlier = datetime.fromisoformat(flattened(last.arguments)[name])
        except (KeyError, TypeError, ValueError):  # there was none, or none with a day
            continue
        from silstm.values.times import revised_time

        if (whole := revised_time(slot.text, said, earlier, now)) != said:
            revised[name] = convert(whole, parameters.get(name, {}).get("unit"), slot.text)
    return revised


def entailed(arguments: Arguments, parameters: Mapping[str, Parameter]) -> Arguments:
    """What the others bring along: a temperature that was carried gives a bare number its unit."""
    offered = {
        name: value
        for name, parameter in parameters.items()
        for value, other, theirs in parameter.get("follows", ())
        if arguments.get(other) == theirs
    }
    return fitting(offered, arguments, parameters)
