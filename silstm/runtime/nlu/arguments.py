"""What a request's own words say of its arguments: from its slots, or predicted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from math import exp
from typing import Any, NamedTuple

from silstm.lexicon import Lexicon
from silstm.model.graphs import Array
from silstm.model.parameters import AS_SAID, Parameter, argument_name, fitting
from silstm.model.spec import Spec
from silstm.text.function_words import CONJUNCTIONS
from silstm.text.normalise import match_key
from silstm.types import Intent, Slot
from silstm.values import find_numbers, find_values, resolve
from silstm.values.conversion import convert

REPEAT = "repeat"  # the argument that says how a time repeats
_SURE = 0.9  # from here, the network's value beats a listed one: 副驾后面 is not the listed 副驾
_UNLIKELY = 0.2  # below this, the network knows no better than the span


class Prediction(NamedTuple):
    """The network's likeliest value of an argument, if it is given at all. It may be AS_SAID."""

    value: Any
    probability: float
    absent: float  # the probability that it is not given


class ArgumentReader:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._columns: dict[str | None, dict[str, list[int]]] = {}  # by intent, when first needed

    def said(
        self, slots: Sequence[Slot], intent: str | None, now: datetime | None
    ) -> dict[str, Any]:
        """The arguments that the slots give."""
        parameters, named = self._spec.parameters_of(intent), _by_argument(slots)
        arguments = {}
        for name, own in named.items():
            parameter = parameters.get(name, {})
            values = [_value(slot, parameter, REPEAT in parameters, now) for slot in own]
            if len(values) > 1 and parameter.get("count") != "list":
                values = list(dict.fromkeys(values))
            is_list = len(values) > 1 or parameter.get("count") == "list"
            arguments[name] = values if is_list else values[0]
        return arguments

    def predicted(self, intent: str | None, scores: Array | None) -> dict[str, Prediction]:
        """For each of the intent's arguments that has a set of values."""
        if scores is None:
            return {}
        if (columns := self._columns.get(intent)) is None:
            columns = self._columns[intent] = self._spec.value_columns(intent)
        logits, predictions = scores.tolist(), {}
        for name, own in columns.items():
            highest, best = max(logits[n] for n in own), max(own[1:], key=logits.__getitem__)
            odds = {column: exp(logits[column] - highest) for column in own}
            total, value = sum(odds.values()), self._spec.values[best][1]
            predictions[name] = Prediction(value, odds[best] / total, odds[own[0]] / total)
        return predictions

    def merge(
        self,
        intent: Intent,
        text: str,
        arguments: dict[str, Any],
        predictions: Mapping[str, Prediction],
        lexicon: Lexicon,
    ) -> float:
        """Add the predicted values to the said `arguments`. Returns how likely all are right."""
        parameters, certainty = self._spec.parameters_of(intent.name), 1.0
        ruled_out = [slot.value for slot in intent.excluded]
        offered = {
            name: each.value for name, each in predictions.items() if each.probability > each.absent
        }
        possible = fitting(offered, arguments, parameters)
        for name, (value, probability, absent) in predictions.items():
            if name in offered and name not in arguments and name not in possible:
                continue  # such as a unit with no number
            is_value = value != AS_SAID and value not in ruled_out
            if name not in arguments:
                wins = is_value and probability > absent
                if wins and parameters[name].get("type") == "number" and _has_number(intent, text):
                    wins = False  # 调小点 may imply 1, but not beside a number that the tagger lost
                certainty *= probability if wins else absent
            else:
                wins = is_value and _beats_slot(
                    name, arguments[name], probability, parameters[name], lexicon
                )
                certainty *= probability if wins else 1 - absent
            if wins:
                is_wrapped = parameters[name].get("count") == "list" and not isinstance(value, list)
                arguments[name] = [value] if is_wrapped else value
        return certainty

    def one_for_each(self, intent: Intent, text: str) -> Iterator[Intent]:
        """A request for each of the values that it lists for an argument that takes one.

        左后和右后车窗都打开 is two, and so is 主驾二十度副驾二十六度.
        """
        parameters = self._spec.parameters_of(intent.name)
        repeated = [
            slots
            for name, slots in _by_argument(intent.slots).items()
            if len({slot.value for slot in slots}) > 1
            and parameters.get(name, {}).get("count") == "one"
        ]
        are_pairs = len(repeated) > 1 and len(set(map(len, repeated))) == 1
        if not (are_pairs or (len(repeated) == 1 and _are_conjoined(repeated[0], text))):
            yield intent
            return
        others = [slot for slot in intent.slots if not any(slot in slots for slots in repeated)]
        for own in zip(*repeated, strict=True):
            yield replace(intent, slots=tuple(sorted([*own, *others], key=lambda s: s.start)))


def _by_argument(slots: Sequence[Slot]) -> dict[str, list[Slot]]:
    named: dict[str, list[Slot]] = {}
    for slot in slots:
        named.setdefault(argument_name(slot.name, slot.role), []).append(slot)
    return named


def _value(slot: Slot, parameter: Parameter, can_repeat: bool, now: datetime | None) -> Any:
    """A span that cannot be read as its type stays text, which the schema then reports.

    So does 每天七点, unless the function has a place for the 每天.
    """
    kind = parameter.get("type")
    if kind == "text":
        return slot.value
    resolved = slot.resolved or (resolve(slot.value, kind, now=now) if kind else None)
    if kind and not resolved and len(inside := find_values(slot.value, kind, now=now)) == 1:
        resolved = inside[0][2]  # the tagger took in a neighbouring word
    value = convert(resolved, parameter.get("unit"), slot.text) if resolved else None
    if value is None or (resolved and resolved.repeat and not can_repeat):
        return slot.value
    return str(value) if parameter.get("as_string") else value


def _beats_slot(
    name: str, said: Any, probability: float, parameter: Parameter, lexicon: Lexicon
) -> bool:
    """Whether a predicted value replaces a slot's. Numbers and listed things stay as said."""
    if "enum" in parameter and not isinstance(said, list):
        return said not in parameter["enum"] or probability > _SURE
    if parameter.get("type", "text") != "text":
        return isinstance(said, str) and not find_numbers(said) and probability > 0.5
    if isinstance(said, list) and parameter.get("count") != "one":
        return False
    return name not in lexicon.slots and probability > _UNLIKELY


def _has_number(intent: Intent, text: str) -> bool:
    """Whether the request says one outside its slots."""
    return any(
        intent.start <= start < intent.end
        and not any(s.start <= start < s.end for s in intent.slots)
        for start, _ in find_numbers(text)
    )


def _are_conjoined(slots: Sequence[Slot], text: str) -> bool:
    """Two listed values need no word between them, but two others may be one name in pieces."""
    gaps = [match_key(text[one.end : other.start]) for one, other in pairwise(slots)]
    marks = [text[one.end : other.start] for one, other in pairwise(slots)]
    return all(
        gap.endswith(CONJUNCTIONS) or (not gap and (mark or all(s.listed for s in slots)))
        for gap, mark in zip(gaps, marks, strict=True)
    )
