"""The values that every package shares: parses going out, and labelled examples coming in."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

MAX_TURN_CHARACTERS = 512
MAX_SESSION_ENTRIES = 20_000
MAX_ALTERNATIVES = 32

SlotType = Literal["number", "digits", "time", "duration"]
Rule = Literal["gated", "paper", "off"]


@dataclass(slots=True)
class Intent:
    """A detected intent. The name is None for out-of-scope speech if the data has no such label."""

    name: str | None
    confidence: float


class Candidate(NamedTuple):
    """A thesaurus entry that the speaker may have meant."""

    value: str
    score: float
    ids: tuple[str, ...] = ()


class Resolved(NamedTuple):
    """What a typed slot means: a number and its unit, digits, a time and its grain, a duration."""

    value: int | float | str | datetime | timedelta
    unit: str | None = None
    grain: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: a time in ISO 8601, a duration in seconds."""
        value = self.value
        if isinstance(value, datetime):
            value = value.isoformat()
        elif isinstance(value, timedelta):
            value = value.total_seconds()
        return {"value": value, "unit": self.unit, "grain": self.grain}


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
        }


@dataclass(slots=True)
class Turn:
    """One parsed turn. `intents` is in spoken order and never empty.

    `error` is set only for a turn that a stream was told to pass over instead of raising.
    """

    text: str
    intents: tuple[Intent, ...]
    slots: tuple[Slot, ...] = ()
    partial: bool = False
    error: str | None = None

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
            "intents": [{"name": i.name, "confidence": i.confidence} for i in self.intents],
            "slots": [slot.to_dict() for slot in self.slots],
            "partial": self.partial,
        }
        if self.error is not None:
            fields["error"] = self.error
        return fields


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
    """A labelled slot. `value` is the corrected value, or the text itself if none is given."""

    name: str
    start: int
    end: int
    value: str


@dataclass(slots=True)
class Example:
    """A turn read from a file.

    `intents` is None for an unlabelled turn and empty for one labelled with no intent.
    `session` is None where the format has no sessions. `spans` are sorted and do not overlap.
    """

    text: str
    intents: tuple[str, ...] | None = None
    spans: tuple[Span, ...] = ()
    session: str | None = None
    path: str = ""
    line: int = 0


@dataclass(slots=True)
class Corpus:
    """Labelled examples in file order, with any thesauri that their files define.

    `tagged` marks token-per-line and `seq.in` corpora, which are scored on exact spans.
    """

    examples: list[Example]
    thesauri: dict[str, list[Entry]] = field(default_factory=dict)
    tagged: bool = False
