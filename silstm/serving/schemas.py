"""The JSON that the routes take and give. Requests are validated straight from their bytes."""

from datetime import datetime
from typing import Annotated, Any, NotRequired, TypeVar

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    ValidationError,
    with_config,
)
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from silstm.errors import UsageError
from silstm.types import MAX_ALTERNATIVES, MAX_SESSION_ENTRIES, MAX_TURN_CHARACTERS

Body = TypeVar("Body", bound=BaseModel)

Text = Annotated[str, Field(max_length=MAX_TURN_CHARACTERS)]
Texts = Annotated[list[Text], Field(fail_fast=True)]
SessionId = Annotated[str, Field(min_length=1, max_length=256, coerce_numbers_to_str=True)]
Intents = Annotated[list[Text | None], Field(max_length=1000, fail_fast=True)]


def _in_the_calendar(now: datetime) -> datetime:
    if not 1900 <= now.year < 3000:
        raise ValueError("give a time between the years 1900 and 2999")
    return now


@with_config(ConfigDict(extra="forbid"))
class Entry(TypedDict):
    value: Text
    aliases: NotRequired[Texts | None]
    weight: NotRequired[Annotated[float, Field(ge=0, allow_inf_nan=False)] | None]
    id: NotRequired[Annotated[Text, Field(coerce_numbers_to_str=True)] | None]
    fuzzy: NotRequired[bool | None]


# Told apart first, so that an error speaks of the form that was meant.
TextOrEntry = Annotated[
    Annotated[Text, Tag("text")] | Annotated[Entry, Tag("entry")],
    Discriminator(lambda item: "entry" if isinstance(item, dict) else "text"),
]
Entries = Annotated[list[TextOrEntry], Field(max_length=MAX_SESSION_ENTRIES, fail_fast=True)]


class ParseRequest(BaseModel):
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
    partial: bool = Field(False, description="A partial transcript is parsed but not remembered.")
    intents: Intents | None = Field(None, description="The only intents to choose from.")
    expect: Text | None = Field(None, description="The slot that was just asked for.")
    alternatives: Annotated[Texts, Field(max_length=MAX_ALTERNATIVES)] | None = Field(
        None, description="The recogniser's other hypotheses, best first."
    )
    now: Annotated[datetime, AfterValidator(_in_the_calendar)] | None = Field(
        None, description="The speaker's clock, for typed slots."
    )
    remember: Text | None = Field(
        None, description="An intent that the application has acted on since the last turn."
    )

    @property
    def is_plain(self) -> bool:
        """Whether it is a final transcript with no options, which can share a batch."""
        options = self.thesauri, self.intents, self.expect, self.now, self.remember
        return not (self.partial or self.alternatives) and options.count(None) == len(options)


class BatchRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"sessions": [["导航去机场", "取消"]]}]}
    )

    sessions: Annotated[list[Texts], Field(fail_fast=True)]


class RelevanceRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text
    intents: Intents = Field(min_length=1, description="The turn's intents, as it was parsed.")


class Intent(BaseModel):
    name: str | None
    confidence: float


class Candidate(BaseModel):
    value: str
    score: float
    ids: list[str]


class Resolved(BaseModel):
    value: float | str = Field(description="A number, digits, an ISO 8601 time, or seconds.")
    unit: str | None
    grain: str | None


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


class Turn(BaseModel):
    text: str
    intent: str | None
    confidence: float
    intents: list[Intent]
    slots: list[Slot]
    partial: bool


class Relevance(BaseModel):
    tokens: list[str]
    intents: list[str | None]
    weights: list[list[float]] = Field(description="A row for each intent.")


class Labels(BaseModel):
    intents: list[str]
    slots: list[str]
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
