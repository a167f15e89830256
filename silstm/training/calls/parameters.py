"""The arguments of a run's functions: what their schemas say, and what the labels show."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

from silstm.lexicon import Lexicon
from silstm.model.features.word_features import word_features
from silstm.model.parameters import ABSENT, AS_SAID, Kind, Parameter, flattened
from silstm.model.spec import Spec
from silstm.tool_calls import function_name
from silstm.training.calls.alignment import (
    Locator,
    implied,
    items_of,
    labelled_values,
    with_carried,
)
from silstm.training.calls.notations import learn_notations
from silstm.training.calls.properties import properties
from silstm.types import FOLLOW_UP_KINDS, Arguments, Entry, Example, Tool

# A value is predicted, and so stored in the model, if so many turns have it. One that a single
# turn implies is more often a slip, or a private name.
_LEAST_MENTIONS = 2
_LEAST_IMPLIED = 0.03  # of an argument's mentions; fewer are slips among names that are said
# Two values are kept apart if chance alone would have joined them so many times.
_LEAST_EXPECTED = 5
_NEARLY_ALWAYS = 0.95
_LEAST_CHANCES = 4  # follow-ups that could have carried an argument, to tell that none does
_KINDS: dict[Kind, tuple[str, str]] = {  # by the words of an argument's name, or jieba's tag
    "place": ("city|place|location|destination|address|poi|via|origin|地点|城市|目的地", "ns"),
    "person": ("contact|person|singer|artist|actor|author|recipient|联系人|歌手|人名", "nr"),
}

log = logging.getLogger("silstm")


class _Call(NamedTuple):
    """One labelled request."""

    intent: str
    arguments: Arguments  # flattened; for data without calls, the slots' values
    implied: Arguments
    offered: Arguments  # the last request's arguments, if this one is a follow-up


class Functions:
    """`examples` are the given ones, with each argument's span or source found."""

    def __init__(
        self, examples: Sequence[Example], tools: Sequence[Tool], lexicon: Lexicon
    ) -> None:
        intents = {name for example in examples for name in example.intents or ()}
        by_function = {function_name(name): name for name in intents}
        self.tools = [tool._replace(name=by_function.get(tool.name, tool.name)) for tool in tools]
        self._properties = {tool.name: properties(tool.parameters) for tool in self.tools}
        self._enums: dict[str, list[Any]] = defaultdict(list)
        for own in self._properties.values():
            for name, (parameter, _) in own.items():
                self._enums[name] += [
                    v for v in parameter.get("enum", ()) if v not in self._enums[name]
                ]
        self._labelled: dict[str, list[Any]] = defaultdict(list)
        for name, value, _ in (values := list(labelled_values(examples))):
            self._labelled[name].append(value)
        self._notations = learn_notations(values)
        enumerated = {name for name, enum in self._enums.items() if enum} - set(self._notations)
        locate = Locator(lexicon, self._notations, enumerated)
        self.examples = with_carried(list(map(locate, examples)))

    def thesauri(self, spec: Spec, lexicon: Lexicon) -> dict[str, list[Entry]]:
        """An enumeration of Chinese words lists its slot's values, unless a thesaurus does."""
        lists = {
            name: [Entry(v, fuzzy=False) for v in enum if isinstance(v, str) and not v.isascii()]
            for name, enum in self._enums.items()
            if name in spec.slots and name not in lexicon.slots
        }
        return {name: entries for name, entries in lists.items() if entries}

    def described(self, spec: Spec, base: Spec | None) -> Spec:
        """The spec with its arguments. A base model's keep their columns."""
        calls = list(_calls(self.examples))
        values = list(base.values if base else ())
        known = {(name, repr(value)) for name, value in values}
        values += [pair for pair in self._values(calls) if (pair[0], repr(pair[1])) not in known]
        by_intent = defaultdict(list)
        for call in calls:
            by_intent[call.intent].append(call)
        shared = self._shared(calls, spec)
        parameters = dict(base.parameters if base else {})
        for intent in filter(None, spec.intents[1:]):
            older = base.parameters_of(intent) if base else {}
            own = self._parameters(intent, by_intent[intent], shared, values)
            parameters[intent] = own | older if intent not in self._properties else own
        self._warn(spec)
        slots = {spec.argument_of(slot): slot for slot in spec.slots}
        return replace(
            spec,
            parameters=parameters,
            schemas=(base.schemas if base else {})
            | {t.name: t.parameters for t in self.tools if t.name in spec.numbers and t.parameters},
            values=values,
            allowed=[
                sorted({*own, *(slots[n] for n in parameters.get(intent or "", ()) if n in slots)})
                for intent, own in zip(spec.intents, spec.allowed, strict=True)
            ],
            slot_types={n: kind for n, kind in spec.slot_types.items() if n not in self._labelled}
            | {name: each.type for name, each in self._notations.items() if name in spec.slots},
        )

    def _values(self, calls: Sequence[_Call]) -> Iterator[tuple[str, Any]]:
        """The values that the network predicts: an enumeration's, and those that turns imply."""
        mentions = Counter((n, repr(v)) for call in calls for n, v in call.arguments.items())
        unsaid: dict[str, list[Any]] = defaultdict(list)
        for call in calls:
            for name, value in call.implied.items():
                is_time = name in self._notations and self._notations[name].type == "time"
                if mentions[name, repr(value)] >= _LEAST_MENTIONS and not is_time:
                    unsaid[name].append(value)
        for name in self._notations.keys() & unsaid.keys():
            # A number that is mostly said was merely not found in these turns.
            counts = Counter(map(repr, unsaid[name]))
            unsaid[name] = [
                v for v in unsaid[name] if 2 * counts[repr(v)] > mentions[name, repr(v)]
            ]
        for name, labelled in self._labelled.items():
            is_often = len(unsaid[name]) >= _LEAST_IMPLIED * len(labelled)
            own = self._enums.get(name, []) + (unsaid[name] if is_often else [])
            if own:
                distinct = {repr(value): value for value in own}.values()
                yield from ((name, value) for value in (ABSENT, AS_SAID, *distinct))

    def _shared(self, calls: Sequence[_Call], spec: Spec) -> dict[str, Parameter]:
        """What the labels show of each argument, whatever its function. The commonest is first."""
        values: dict[str, list[Any]] = defaultdict(list)
        for call in calls:
            for name, value in call.arguments.items():
                values[name].append(value)
        shared: dict[str, Parameter] = {}
        for name, own in sorted(values.items(), key=lambda item: -len(item[1])):
            parameter = shared[name] = Parameter()
            lists = sum(isinstance(value, list) for value in own)
            if not lists or (lists == len(own) and name in self._labelled):
                parameter["count"] = "list" if lists else "one"
            if notation := self._notations.get(name):
                parameter["type"] = notation.type
                parameter["as_string"] = all(isinstance(v, str) for v in self._labelled[name])
                if notation.unit:
                    parameter["unit"] = notation.unit
            elif name in self._labelled:
                parameter["type"] = "text"
            if parameter.get("type", spec.slot_types.get(name)) in ("number", "duration"):
                parameter["carried"] = "same function"  # another's amounts have another scale
            elif kind := _kind(name, own):
                parameter["kind"] = kind
        return shared

    def _parameters(
        self,
        intent: str,
        calls: Sequence[_Call],
        shared: Mapping[str, Parameter],
        values: Sequence[tuple[str, Any]],
    ) -> dict[str, Parameter]:
        schema = self._properties.get(intent)
        names = {name for call in calls for name in call.arguments} if schema is None else schema
        own = {name: shared[name].copy() for name in shared if name in names}
        for name, (stated, is_number) in (schema or {}).items():
            learned = own.get(name, Parameter())
            if learned.get("type") == "duration" or (
                learned.get("type") == "time" and not is_number
            ):
                stated = {k: v for k, v in stated.items() if k in ("count", "enum")}  # type: ignore[assignment]
            own[name] = learned | stated
            if is_number:
                own[name]["as_string"] = False
            elif "type" not in own[name]:
                own[name]["type"] = "text"
        _add_what_goes_together(own, calls, values)
        for name, parameter in own.items():
            chances = [
                call.arguments.get(name) == call.offered[name]
                for call in calls
                if name in call.offered and call.arguments.get(name) in (None, call.offered[name])
            ]
            if len(chances) >= _LEAST_CHANCES and 2 * sum(chances) < len(chances):
                parameter["carried"] = "never"
        return own

    def _warn(self, spec: Spec) -> None:
        if not self.tools:
            return
        if strangers := [n for n in spec.intents[1:] if n and n not in self._properties]:
            log.warning("These intents are not among the tools: %s", ", ".join(strangers))
        taken = {name for own in self._properties.values() for name in own}
        if unlabelled := sorted(taken - {*self._labelled, *spec.slots}):
            names = ", ".join(unlabelled)
            log.warning("No example gives these arguments, so they are never filled: %s", names)


def _calls(examples: Sequence[Example]) -> Iterator[_Call]:
    before: dict[str | None, Arguments] = {}
    for example in examples:
        for request, intent in enumerate(() if example.names_only else example.intents or ()):
            if not example.arguments:
                yield _Call(intent, _slot_values(example, request), {}, {})
                continue
            arguments = flattened(example.arguments[request])
            follows = example.kind in FOLLOW_UP_KINDS or example.carried
            offered = before.get(example.session, {}) if follows and not request else {}
            yield _Call(intent, arguments, implied(example, request), offered)
            if example.session is not None:
                before[example.session] = arguments


def _slot_values(example: Example, request: int) -> Arguments:
    named = defaultdict(list)
    for span in example.spans:
        if span.request == request or len(example.intents or ()) == 1:
            named[span.name.replace(":", "_")].append(span.value)
    return {name: own if len(set(own)) > 1 else own[0] for name, own in named.items()}


def _kind(name: str, values: Sequence[Any]) -> Kind | None:
    words = {item for value in values for item in items_of(value) if isinstance(item, str)}
    tags = Counter(map(word_features().part_of_speech, words))
    for kind, (pattern, tag) in _KINDS.items():
        if re.search(pattern, name, re.IGNORECASE) or tags[tag] > max(2, len(words) / 3):
            return kind
    return None


def _add_what_goes_together(
    parameters: Mapping[str, Parameter], calls: Sequence[_Call], values: Sequence[tuple[str, Any]]
) -> None:
    """Set `apart`, `needs` and `follows`, where a function has examples enough to show them."""
    predicted = {(name, value) for name, value in values if isinstance(value, str)}
    alone: Counter[tuple[str, str]] = Counter()
    together: Counter[tuple[tuple[str, str], ...]] = Counter()
    for call in calls:
        given = [(name, value) for name, value in call.arguments.items() if name in parameters]
        keys = [(name, AS_SAID) for name, _ in given]
        keys += [pair for pair in given if isinstance(pair[1], str) and pair in predicted]
        alone.update(keys)
        together.update(permutations(keys, 2))
    for one, other in permutations(alone, 2):
        (name, value), (other_name, other_value) = one, other
        expected = alone[one] * alone[other] / len(calls)
        if name == other_name or expected < _LEAST_EXPECTED:
            continue
        if not together[one, other]:
            parameters[name].setdefault("apart", []).append([value, other_name, other_value])
        is_amount = parameters[other_name].get("type") == "number"
        is_bound = together[one, other] == alone[one] > expected + _LEAST_EXPECTED
        if is_amount and is_bound and value == other_value == AS_SAID:
            parameters[name]["needs"] = other_name
    for one, other in permutations((key for key in alone if key[1] != AS_SAID), 2):
        # Of the turns that have the other value, those in which this one would mean something.
        needed = parameters[one[0]].get("needs")
        chances = together[other, (needed, AS_SAID)] if needed else alone[other]
        if chances >= _LEAST_EXPECTED * 4 and together[one, other] >= _NEARLY_ALWAYS * chances:
            parameters[one[0]].setdefault("follows", []).append([one[1], *other])
