"""What the runtime needs to know about a model, beside its graphs."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from silstm.errors import UsageError
from silstm.model.parameters import ABSENT, AS_SAID, Parameter, argument_name
from silstm.types import Rule, SlotType

OUT_OF_SCOPE_NAMES = ("out_of_scope", "others", "oos", "nlu_fallback")
_WORD_IN_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_a-zA-Z]+")


def name_words(name: str) -> list[str]:
    """The words of a name such as Open_Window, music.play or HassTurnOn, in lower case."""
    return [word.lower() for word in _WORD_IN_NAME.findall(name)]


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The labels and settings in a model's manifest.

    `intents[0]` is always the out-of-scope intent, None if the data has no name for it.
    `allowed[i]` holds the slots seen with `intents[i]`.
    """

    intents: list[str | None]
    slots: list[str]
    allowed: list[list[str]]
    slot_types: dict[str, SlotType] = field(default_factory=dict)
    max_intents: int = 1
    refuses_unfamiliar: bool = False  # having few out-of-scope turns to learn from
    masked: bool = True  # whether an intent's tags are held strictly to its slots
    tokens: Literal["characters", "words"] = "characters"
    jieba: bool = False
    word_features: bool = False  # whether the small encoder reads jieba's words beside the tokens
    pieces: bool = False  # whether a pretrained encoder reads its own word pieces
    vocabulary: list[int] = field(default_factory=list)  # checksums of a spaced language's words
    letters: bool = False  # whether the network reads those words letter by letter too
    transitions: list[list[float]] | None = None  # a learned CRF's; see `tags.bio_transitions`
    rule: Rule = "gated"
    m: float = 1.8
    p: float = 0.55
    uncorrected: list[str] = field(default_factory=list)
    bundled_thesauri: bool = False
    closed: list[str] = field(default_factory=list)  # the slots that take listed values only
    # The slot and role that a name in `slots` stands for: "city:from" is ("city", "from").
    roles: dict[str, tuple[str, str]] = field(default_factory=dict)
    confidence: list[float] | None = None  # the fields of a `confidence.Calibration`
    combinations: list[list[str]] = field(default_factory=list)  # the labels' orders of intents
    parameters: dict[str, dict[str, Parameter]] = field(default_factory=dict)  # by intent
    schemas: dict[str, dict[str, Any]] = field(default_factory=dict)  # the tools', by intent
    # The (argument, value) that each of the encoder's `values` stands for.
    values: list[tuple[str, Any]] = field(default_factory=list)
    follow_ups: bool = False  # whether the network has the outputs of `model.relations`
    # By intent, the forms of `model.forms` that its examples have. Formats 1 and 2 have none.
    forms: dict[str, list[str]] | None = None
    clause_share: float = 0.0  # of its single requests, those that the form network would cut
    excluding_slots: list[str] = field(default_factory=list)  # those for what is ruled out

    @cached_property
    def numbers(self) -> dict[str | None, int]:
        """Each intent's place in `intents`."""
        return {name: number for number, name in enumerate(self.intents)}

    @cached_property
    def predicted_arguments(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.values))

    def parameters_of(self, intent: str | None) -> dict[str, Parameter]:
        """In a model of format 1 or 2, they are just the intent's slots."""
        if intent in self.parameters:
            return self.parameters[intent]
        slots = self.allowed[self.numbers[intent]] if intent in self.numbers else ()
        return {self.argument_of(slot): {} for slot in slots}

    def argument_of(self, slot: str) -> str:
        return argument_name(*self.roles.get(slot, (slot, None)))

    def value_columns(self, intent: str | None) -> dict[str, list[int]]:
        """The places in `values` that each of an intent's arguments may take, ABSENT's first."""
        parameters = self.parameters_of(intent)
        columns: dict[str, list[int]] = {}
        for column, (name, value) in enumerate(self.values):
            if name not in parameters:
                continue
            enum = parameters[name].get("enum")
            items = value if isinstance(value, list) else [value]
            if value in (ABSENT, AS_SAID) or enum is None or all(item in enum for item in items):
                columns.setdefault(name, []).append(column)
        return columns

    def is_out_of_scope(self, name: str) -> bool:
        """Whether a rule's intent means that. Any model's may be called by a usual name."""
        is_usual = name.lower().replace("-", "_") in OUT_OF_SCOPE_NAMES
        return name == self.intents[0] or (is_usual and name not in self.intents)

    def without_role(self, slot: str) -> str:
        return self.roles[slot][0] if slot in self.roles else slot

    def intent_number(self, name: str | None) -> int:
        if name not in self.intents:
            known = ", ".join(filter(None, self.intents))
            raise UsageError(f"unknown intent {name!r}; this model has {known}")
        return self.intents.index(name)

    def slot_number(self, name: str) -> int:
        if name not in self.slots:
            known = ", ".join(self.slots) or "no slots"
            raise UsageError(f"unknown slot {name!r}; this model has {known}")
        return self.slots.index(name)
