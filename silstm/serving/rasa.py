"""A turn in the form of Rasa's `/model/parse`, as Rasa's own `nlu:` endpoint expects it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from silstm.runtime import Pipeline
from silstm.types import Slot, Turn

PATH = "/model/parse"

_FALLBACK = "nlu_fallback"  # Rasa's name for no intent
_RANKED = 10
_MOST_PAYLOAD_CHARACTERS = 10_000
# What a button sends: /intent, then optionally @confidence and a JSON object of entities.
_PAYLOAD = re.compile(
    r"\s*/(?P<intent>[^\s{@/][^\s{@]*)\s*(?:@(?P<confidence>\d+(?:\.\d*)?|\.\d+)\s*)?"
    r"(?:(?P<entities>\{.*\})[^}]*|\{[^}]*)?",
    re.DOTALL,
)
_ENTITIES = TypeAdapter(dict[str, JsonValue])

Score = tuple[str, float]  # an intent's full name, and its confidence


class RasaRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "导航去机场"}]})

    text: str = Field(
        max_length=_MOST_PAYLOAD_CHARACTERS,
        description='A turn, or a button\'s payload such as `/inform{"city": "杭州"}`.',
    )
    token: Any = Field(None, description="The server's token, if it is not sent another way.")
    message_id: Any = Field(None, description="Ignored, as is any other key.")


class RasaIntent(TypedDict):
    name: str
    confidence: float
    full_retrieval_intent_name: NotRequired[str]


class RasaEntity(TypedDict):
    entity: str
    start: int
    end: int
    value: Any
    confidence_entity: float
    extractor: str
    role: NotRequired[str]


class RasaParse(TypedDict):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]
    response_selector: NotRequired[
        Annotated[dict[str, Any], Field(description="For a retrieval intent, as `chitchat/who`.")]
    ]


_ANSWER = TypeAdapter(RasaParse)


def parse_as_rasa(nlu: Pipeline, text: str, threshold: float) -> bytes:
    """The answer, as JSON. An intent that is less sure than `threshold` is the fallback."""
    if payload := _PAYLOAD.fullmatch(text):
        confidence = min(float(payload["confidence"] or 1), 1.0)
        answer = _answer(text, [(payload["intent"], confidence)], _payload_entities(payload))
    else:
        turn = nlu.parse(text)
        answer = _answer(text, _scores(turn, nlu.spec.combinations), list(map(_entity, turn.slots)))
        if answer["intent"]["confidence"] < threshold:
            _fall_back(answer, threshold)
    return _ANSWER.dump_json(answer)


def _scores(turn: Turn, labelled: Sequence[Sequence[str]]) -> list[Score]:
    """What the turn was parsed as, and then the other intents, best first."""
    names = list(dict.fromkeys(intent.name or _FALLBACK for intent in turn.intents))
    chosen = _joined(names, labelled) if len(names) > 1 else names[0]
    confidence = min(intent.confidence for intent in turn.intents)
    ranking = [(name or _FALLBACK, score) for name, score in turn.ranking]
    return [(chosen, confidence), *[score for score in ranking if score[0] not in names]]


def _joined(names: Sequence[str], labelled: Sequence[Sequence[str]]) -> str:
    """Several intents as one, in the order of a label that has them: Rasa's domain has that."""
    # Rasa has no form for a retrieval intent among others, so there it goes by its first part.
    said, *labels = [list(dict.fromkeys(map(_base, each))) for each in (names, *labelled)]
    same = [label for label in labels if set(label) == set(said)]
    return "+".join(said if said in same or not same else same[0])


def _fall_back(answer: RasaParse, threshold: float) -> None:
    """As Rasa's FallbackClassifier does, which does not run behind `nlu:`."""
    answer["intent"] = RasaIntent(name=_FALLBACK, confidence=threshold)
    guesses = [intent for intent in answer["intent_ranking"] if intent["name"] != _FALLBACK]
    answer["intent_ranking"] = [answer["intent"], *guesses][:_RANKED]
    answer.pop("response_selector", None)


def _base(name: str) -> str:
    """`chitchat` for the retrieval intent `chitchat/who`."""
    return name.partition("/")[0]


def _answer(text: str, scores: Sequence[Score], entities: list[RasaEntity]) -> RasaParse:
    totals: dict[str, float] = {}
    for name, confidence in scores:
        totals[_base(name)] = min(totals.get(_base(name), 0.0) + confidence, 1.0)
    most = totals[_base(scores[0][0])]  # Rasa takes the ranking's first for the intent
    first, *others = [
        RasaIntent(name=n, confidence=min(total, most)) for n, total in totals.items()
    ]
    others.sort(key=lambda intent: -intent["confidence"])
    answer = RasaParse(
        text=text, intent=first.copy(), intent_ranking=[first, *others][:_RANKED], entities=entities
    )
    if (full_name := scores[0][0]) != first["name"]:
        answer["intent"]["full_retrieval_intent_name"] = full_name
        answer["response_selector"] = _response_selector(first["name"], scores)
    return answer


def _response_selector(base: str, scores: Sequence[Score]) -> dict[str, Any]:
    """Where Rasa looks for a retrieval intent's response. The texts are in its own domain."""
    own = [score for score in scores if _base(score[0]) == base]
    total = sum(confidence for _, confidence in own) or 1.0
    ranking = [{"intent_response_key": name, "confidence": c / total} for name, c in own]
    response = ranking[0] | {"utter_action": f"utter_{own[0][0]}", "responses": []}
    return {"all_retrieval_intents": [base], base: {"response": response, "ranking": ranking}}


def _entity(slot: Slot) -> RasaEntity:
    entity = RasaEntity(
        entity=slot.name,
        start=slot.start,
        end=slot.end,
        value=slot.value,
        confidence_entity=slot.confidence,
        extractor="silstm",
    )
    if slot.role is not None:
        entity["role"] = slot.role
    return entity


def _payload_entities(payload: re.Match[str]) -> list[RasaEntity]:
    given = {}
    with suppress(ValidationError):  # as in Rasa, the intent holds even if its JSON is malformed
        given = _ENTITIES.validate_json(payload["entities"] or "{}")
    start, end = payload.span("entities")
    return [
        RasaEntity(
            entity=name,
            start=start,
            end=end,
            value=value,
            confidence_entity=1.0,
            extractor="RegexMessageHandler",
        )
        for name, values in given.items()
        for value in (values if isinstance(values, list) else [values])
    ]
