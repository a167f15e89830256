"""The values that every package shares: parses going out, and labelled examples coming in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from silstm.tool_calls import tool_call

MAX_TURN_CHARACTERS = 512
MAX_SESSION_ENTRIES = 20_000
MAX_ALTERNATIVES = 32

SlotType = Literal["number", "digits", "time", "duration"]
Rule = Literal["gated", "paper", "off"]
Source = Literal["model", "rule", "example"]
FOLLOW_UP_KINDS = ("ellipsis", "substitution", "pronoun", "repair")
Arguments = dict[str, Any]  # JSON values, by the arguments' names


class MatchedRule(NamedTuple):
    """What the template that answered a request says beside its slots."""

    response: str | None
    requires: Mapping[str, Sequence[Any]]  # its `requires_context`; with no values, any will do


@dataclass(slots=True)
class Intent:
    """One request of a turn, with its stretch of the text and its own slots.

    The name is None for out-of-scope speech if the data has no such label.
    `slots` are what was said, and `arguments` what was meant.
    """

    name: str | None
    confidence: float
    start: int = 0
    end: int = 0
    slots: tuple["Slot", ...] = ()
    in_scope: bool = True
    source: Source = "model"
    arguments: Arguments = field(default_factory=dict)
    carried: tuple[str, ...] = ()  # the arguments that came from earlier requests
    defaulted: tuple[str, ...] = ()  # those that came from the session's defaults
    replaces: bool = False  # whether it repairs the last request
    excluded: tuple["Slot", ...] = ()  # the slots that were ruled out
    missing: tuple[str, ...] = ()  # required arguments that it lacks
    invalid: tuple[str, ...] = ()  # arguments that break their schema
    rule: MatchedRule | None = field(default=None, compare=False, repr=False)

    @property
    def is_complete(self) -> bool:
        """Whether it can be carried out as it is, and so gives a tool call."""
        has_lost_exclusion = self.excluded and "exclude" not in self.arguments
        return self.in_scope and not (self.missing or self.invalid or has_lost_exclusion)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "confidence": self.confidence,
            "start": self.start,
            "end": self.end,
            "slots": [slot.to_dict() for slot in self.slots],
            "source": self.source,
            "arguments": dict(self.arguments),
            "carried": list(self.carried),
            "defaulted": list(self.defaulted),
            "replaces": self.replaces,
            "excluded": [slot.to_dict() for slot in self.excluded],
            "missing": list(self.missing),
            "invalid": list(self.invalid),
        }


class Ranked(NamedTuple):
    """An intent that a turn may have, with its probability."""

    name: str | None
    confidence: float


class Candidate(NamedTuple):
    """A thesaurus entry that the speaker may have meant."""

    value: str
    score: float
    ids: tuple[str, ...] = ()


class Resolved(NamedTuple):
    """What a typed slot means: a number and its unit, digits, a time and its grain, a duration.

    A time that repeats is its next occurrence, with an iCalendar rule in `repeat`: "FREQ=DAILY".
    """

    value: int | float | str | datetime | timedelta
    unit: str | None = None
    grain: str | None = None
    repeat: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: a time in ISO 8601, a duration in seconds."""
        value = self.value
        if isinstance(value, datetime):
            value = value.isoformat()
        elif isinstance(value, timedelta):
            value = value.total_seconds()
        fields = {"value": value, "unit": self.unit, "grain": self.grain}
        return fields | {"repeat": self.repeat} if self.repeat else fields


@dataclass(slots=True)
class Slot:
    """A span of the caller's text (`text[start:end] == slot.text`) and the value it stands for."""

    name: str
    text: str
    value: str
    start: int
    end: int
    intent: str | None = None
    listed: bool = False
    ids: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    resolved: Resolved | None = None
    confidence: float = field(default=1.0, compare=False)
    role: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "text": self.text,
            "value": self.value,
            "start": self.start,
            "end": self.end,
            "intent": self.intent,
            "listed": self.listed,
            "ids": list(self.ids),
            "candidates": [
                {"value": c.value, "score": c.score, "ids": list(c.ids)} for c in self.candidates
            ],
            "resolved": self.resolved.to_dict() if self.resolved else None,
            "confidence": self.confidence,
            "role": self.role,
        }


@dataclass(slots=True)
class Turn:
    """One parsed turn. `intents` has one for each request, in spoken order, and is never empty.

    A part that is out of scope is listed only if the whole turn is.
    `error` is set only for a turn that a stream was told to pass over instead of raising.
    """

    text: str
    intents: tuple[Intent, ...]
    slots: tuple[Slot, ...] = ()
    partial: bool = False
    error: str | None = None
    parse_confidence: float = 1.0  # that every intent and every slot is right
    ranking: Sequence[Ranked] = ()  # the likeliest intents of the first request, best first
    source: Literal["model", "rule"] = "model"
    confirmed: bool | None = None
    choice: int | None = None
    left_out: tuple[tuple[int, int], ...] = ()  # the stretches of its out-of-scope parts

    @property
    def intent(self) -> str | None:
        return self.intents[0].name

    @property
    def confidence(self) -> float:
        return self.intents[0].confidence

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "text": self.text,
            "intent": self.intent,
            "confidence": self.confidence,
            "intents": [intent.to_dict() for intent in self.intents],
            "slots": [slot.to_dict() for slot in self.slots],
            "partial": self.partial,
            "parse_confidence": self.parse_confidence,
            "ranking": [{"name": name, "confidence": score} for name, score in self.ranking],
            "source": self.source,
            "confirmed": self.confirmed,
            "choice": self.choice,
            "left_out": list(map(list, self.left_out)),
        }
        if self.error is not None:
            fields["error"] = self.error
        return fields

    def to_tool_calls(self, *, names: Mapping[str, str] | None = None) -> list[dict[str, Any]]:
        """OpenAI's `tool_calls`: one for each request that is complete.

        `names` gives intents other function names than `tool_calls.function_name` does.
        """
        return [
            tool_call(request.name, request.arguments, names or {})
            for request in self.intents
            if request.name and request.is_complete
        ]


class Relevance(NamedTuple):
    """How much each token of a turn speaks for each intent: `weights[intent][token]`."""

    tokens: list[str]
    intents: list[str | None]
    weights: list[list[float]]


class Entry(NamedTuple):
    """One row of a thesaurus. An entry that is not `fuzzy` is only ever matched exactly."""

    value: str
    aliases: tuple[str, ...] = ()
    weight: float | None = None
    id: str | None = None
    fuzzy: bool = True


class Span(NamedTuple):
    """A labelled slot. `value` is the corrected value, or the text itself if none is given.

    `request` is the place of its own intent among the example's `intents`, where that is known.
    """

    name: str
    start: int
    end: int
    value: str
    role: str | None = None
    request: int | None = None


@dataclass(slots=True)
class Example:
    """A turn read from a file.

    `intents` is None for an unlabelled turn and empty for one labelled with no intent.
    It has one for each request, so an intent may repeat. `parts` are the requests' stretches of
    the text, where the file gives them.
    `session` is None where the format has no sessions. `spans` are sorted and do not overlap.
    `arguments` has each request's whole arguments, said or not, where the file gives calls.
    `names_only` marks a turn whose labels say nothing about slots or arguments.
    `kind` is the file's own word for the turn, such as "ellipsis", by which scores are grouped.
    `context_only` marks a log's history: its calls precede the next turn, but are not a label.
    """

    text: str
    intents: tuple[str, ...] | None = None
    spans: tuple[Span, ...] = ()
    session: str | None = None
    path: str = ""
    line: int = 0
    parts: tuple[tuple[int, int], ...] = ()
    arguments: tuple[Arguments, ...] | None = None
    names_only: bool = False
    kind: str | None = None
    context_only: bool = False
    carried: tuple[tuple[str, ...], ...] = ()  # each request's, as training works them out


class Tool(NamedTuple):
    """A function as it is described to an LLM. `parameters` is the JSON Schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(slots=True)
class Corpus:
    """Labelled examples in file order, with any thesauri that their files define.

    `tagged` marks token-per-line and `seq.in` corpora, which are scored on exact spans.
    `templates` are the paths of the files that hold sentence templates in place of examples.
    `tools` are the functions that the files declare, as a chat log does.
    """

    examples: list[Example]
    thesauri: dict[str, list[Entry]] = field(default_factory=dict)
    tagged: bool = False
    templates: list[str] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
