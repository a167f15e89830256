"""The JSON that the routes take and give. Requests are validated straight from their bytes."""

from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired, TypeVar

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    FiniteFloat,
    Tag,
    TypeAdapter,
    ValidationError,
    with_config,
)
from pydantic_core import to_json
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from silstm.errors import UsageError
from silstm.runtime import explanations
from silstm.runtime.dialog.state import MAX_ARGUMENT_BYTES
from silstm.types import (
    MAX_ALTERNATIVES,
    MAX_SESSION_ENTRIES,
    MAX_TURN_CHARACTERS,
    Arguments,
    Source,
)

Body = TypeVar("Body", bound=BaseModel)

MAX_CHOICES = 100
_HINTS = {"intents", "expect", "alternatives", "now", "confirm", "choices"}

Text = Annotated[str, Field(max_length=MAX_TURN_CHARACTERS)]
Texts = Annotated[list[Text], Field(fail_fast=True)]
SessionId = Annotated[str, Field(min_length=1, max_length=256, coerce_numbers_to_str=True)]
Intents = Annotated[list[Text | None], Field(max_length=1000, fail_fast=True)]


def _in_the_calendar(now: datetime) -> datetime:
    if not 1900 <= now.year < 3000:
        raise ValueError("give a time between the years 1900 and 2999")
    return now


def _small(defaults: Arguments) -> Arguments:
    if len(to_json(defaults)) > MAX_ARGUMENT_BYTES:
        raise ValueError(f"they take at most {MAX_ARGUMENT_BYTES:,} bytes as JSON")
    return defaults


# A text and an object are told apart first, so that an error speaks of the form that was meant.
_BY_FORM = Discriminator(lambda item: "object" if isinstance(item, dict) else "text")


@with_config(ConfigDict(extra="forbid"))
class Entry(TypedDict):
    value: Text
    aliases: NotRequired[Texts | None]
    weight: NotRequired[Annotated[float, Field(ge=0, allow_inf_nan=False)] | None]
    id: NotRequired[Annotated[Text, Field(coerce_numbers_to_str=True)] | None]
    fuzzy: NotRequired[bool | None]


TextOrEntry = Annotated[Annotated[Text, Tag("text")] | Annotated[Entry, Tag("object")], _BY_FORM]
Entries = Annotated[list[TextOrEntry], Field(max_length=MAX_SESSION_ENTRIES, fail_fast=True)]


@with_config(ConfigDict(extra="forbid"))
class Done(TypedDict):
    """A request that the application or an LLM has carried out."""

    intent: Text | None
    arguments: NotRequired[Arguments | None]


TextOrDone = Annotated[Annotated[Text, Tag("text")] | Annotated[Done, Tag("object")], _BY_FORM]


@with_config(ConfigDict(extra="allow"))
class PastRequest(TypedDict):
    intent: Text
    arguments: Arguments
    time: Annotated[FiniteFloat | None, Field(description="In seconds since 1970.")]
    confidence: NotRequired[Annotated[float, Field(ge=0, le=1)]]


@with_config(ConfigDict(extra="allow"))
class SessionState(TypedDict):
    """The library's `session.state`."""

    version: int
    intent: Text | None
    interrupted: bool
    requests: NotRequired[
        Annotated[list[PastRequest], Field(fail_fast=True, description="The latest first.")]
    ]


class TurnRequest(BaseModel):
    """A turn, and the session in which it is said."""

    # A misspelt `session_id` must not pass for a turn without memory.
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"text": "我想听周杰伦的青花词", "session_id": "car-17"}]},
    )

    text: Text
    session_id: SessionId | None = Field(None, description="Without it the turn has no memory.")
    thesauri: dict[str, Entries] | None = Field(
        None, description="The session's own lists, by slot. They stay until they are replaced."
    )
    state: SessionState | None = Field(
        None, description="An earlier answer's `session.state`, which replaces the memory."
    )
    now: Annotated[datetime, AfterValidator(_in_the_calendar)] | None = Field(
        None, description="The speaker's clock, for typed slots and the age of earlier requests."
    )
    defaults: Annotated[Arguments, AfterValidator(_small)] | None = Field(
        None, description="Arguments to take where none is said. They stay until they are replaced."
    )
    intents: Intents | None = Field(None, description="The only intents to choose from.")
    expect: Text | None = Field(None, description="The slot that was just asked for.")
    alternatives: Annotated[Texts, Field(max_length=MAX_ALTERNATIVES)] | None = Field(
        None, description="The recogniser's other hypotheses, best first."
    )
    remember: TextOrDone | None = Field(
        None, description="What was done since the last turn: an intent, or one with arguments."
    )
    confirm: bool = Field(False, description="A yes-or-no question was just asked.")
    choices: Annotated[Texts, Field(max_length=MAX_CHOICES)] | None = Field(
        None, description="The options that were just offered, in the order spoken."
    )

    @property
    def hints(self) -> dict[str, Any]:
        """The options of `Session.parse` that are given."""
        given = {name: getattr(self, name) for name in self.model_fields_set & _HINTS}
        return {name: hint for name, hint in given.items() if hint not in (None, False)}


class ParseRequest(TurnRequest):
    partial: bool = Field(False, description="A partial transcript is parsed but not remembered.")

    @property
    def is_plain(self) -> bool:
        """Whether it is a final transcript with no options, which can share a batch."""
        has_options = self.partial or self.thesauri or self.state or self.hints
        return not has_options and self.remember is None and self.defaults is None

    @property
    def length(self) -> int:
        """The characters to be read."""
        return sum(map(len, [self.text, *(self.alternatives or ()), *(self.choices or ())]))


class BatchRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"sessions": [["导航去机场", "取消"]]}]}
    )

    sessions: Annotated[list[Texts], Field(fail_fast=True)]


class RelevanceRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "导航去机场再放首歌"}]}
    )

    text: Text
    intents: Annotated[Intents, Field(min_length=1)] | None = Field(
        None, description="The turn's intents. Without them it is parsed, with no memory."
    )


class Candidate(BaseModel):
    value: str
    score: float
    ids: list[str]


class Resolved(BaseModel):
    value: float | str = Field(description="A number, digits, an ISO 8601 time, or seconds.")
    unit: str | None
    grain: str | None
    repeat: str | None = Field(None, description="An iCalendar rule, for a time that repeats.")


class Slot(BaseModel):
    name: str
    text: str = Field(description="As heard.")
    value: str = Field(description="As corrected.")
    start: int = Field(description="In code points.")
    end: int
    intent: str | None
    listed: bool
    ids: list[str]
    candidates: list[Candidate]
    resolved: Resolved | None
    confidence: float
    role: str | None = Field(description="Rasa's role.")


class Ranked(BaseModel):
    name: str | None
    confidence: float


class Intent(Ranked):
    """One request of a turn, with its stretch of the text and its own slots."""

    start: int
    end: int
    slots: list[Slot] = Field(description="What was said.")
    source: Source = Field(description="What decided it.")
    arguments: Arguments = Field(description="What was meant: complete, normalised and typed.")
    carried: list[str] = Field(description="The arguments that came from earlier requests.")
    defaulted: list[str] = Field(description="The arguments that came from `defaults`.")
    replaces: bool = Field(description="Whether it repairs the last request.")
    excluded: list[Slot] = Field(description="The slots that were ruled out.")
    missing: list[str] = Field(description="Required arguments that it lacks.")
    invalid: list[str] = Field(description="Arguments that break their schema.")


class Turn(BaseModel):
    text: str
    intent: str | None
    confidence: float = Field(description="Of the intent.")
    intents: list[Intent] = Field(description="One for each request; an intent may repeat.")
    slots: list[Slot]
    partial: bool
    parse_confidence: float = Field(description="That every intent and every slot is right.")
    ranking: list[Ranked] = Field(description="The likeliest intents, best first.")
    source: Literal["model", "rule"]
    confirmed: bool | None = Field(description="The answer to `confirm`; null for neither.")
    choice: int | None = Field(description="The place in `choices` of the one chosen, from 0.")
    left_out: list[tuple[int, int]] = Field(description="The stretches of its out-of-scope parts.")


class SessionSummary(TypedDict):
    """A session as the server has it. One that is new or has expired starts from no turns."""

    turns: Annotated[int, Field(description="Its final turns so far.")]
    state: Annotated[dict[str, Any], Field(description="Send it back to restore the memory.")]
    thesauri: Annotated[dict[str, int], Field(description="The size of each of its own lists.")]
    defaults: Arguments


class SessionTurn(Turn):
    session: SessionSummary | None = Field(
        None, description="After this turn. Absent if it had no `session_id` and no `state`."
    )


class ExplainedRequest(BaseModel):
    intent: str | None
    text: str
    start: int
    end: int
    decided_by: explanations.Decider
    rule: explanations.RulePlace | None
    ranking: list[Ranked] = Field(description="The network's own, whatever decided.")
    words: list[explanations.Word]
    with_memory: float | None = Field(description="The network's probability of the intent.")
    without_memory: float | None = Field(description="The same, with an empty memory cell.")
    origins: dict[str, explanations.Origin] = Field(description="Where each argument came from.")


class Explanation(BaseModel):
    turn: Turn
    requests: list[ExplainedRequest]
    state: SessionState = Field(description="The memory before the turn.")
    without_memory: Turn | None = Field(description="Null if the memory was empty.")
    matches: list[explanations.ThesaurusMatch]
    nearest: list[explanations.NearExample] = Field(
        description="Always empty: a server has no data."
    )


class Relevance(BaseModel):
    tokens: list[str]
    intents: list[str | None]
    weights: list[list[float]] = Field(description="A row for each intent.")


class Labels(BaseModel):
    intents: list[str]
    slots: list[str]
    lists: list[str] = Field(description="The names that a thesaurus may have.")
    out_of_scope: str | None
    relevance: bool = Field(description="Whether `/v1/relevance` works with this model.")


class Refusal(BaseModel):
    error: str


_MOST_ERRORS = 1000
_SESSION_ID: TypeAdapter[str] = TypeAdapter(SessionId)


def _refusal(error: ValidationError, whole: str) -> UsageError:
    if error.error_count() > _MOST_ERRORS:  # listing them would take long
        return UsageError(f"{whole}: {error.error_count():,} keys are wrong; see /docs")
    first = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(str(part)[:80] for part in first["loc"]) or whole
    return UsageError(f"{place}: {first['msg']}")


def decode(kind: type[Body], raw: bytes | str) -> Body:
    try:
        return kind.model_validate_json(raw)
    except ValidationError as error:
        raise _refusal(error, "body") from None


def checked_id(session_id: str) -> str:
    try:
        return _SESSION_ID.validate_python(session_id)
    except ValidationError as error:
        raise _refusal(error, "session_id") from None


def encode(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
