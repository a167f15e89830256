"""A turn in the form of Rasa's `/model/parse`."""

from typing import Any

from pydantic import BaseModel, Field

from silstm.runtime import Pipeline
from silstm.serving.schemas import Text
from silstm.text.tokens import split_characters, split_words

_FALLBACK = "nlu_fallback"  # Rasa's name for no intent
_RANKED = 10


class RasaRequest(BaseModel):
    text: Text = Field(examples=["导航去机场"])
    message_id: Any = Field(None, description="Ignored, as is any other key.")


class RasaIntent(BaseModel):
    name: str
    confidence: float


class RasaEntity(BaseModel):
    entity: str
    start: int
    end: int
    value: str
    confidence_entity: float = Field(description="The turn's confidence: slots have none.")
    extractor: str


class RasaParse(BaseModel):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]


def parse_as_rasa(nlu: Pipeline, text: str) -> RasaParse:
    spec = nlu.spec
    split = split_words if spec.tokens == "words" else split_characters
    ranking = []
    if split(text).symbols:
        (turn,), probabilities = nlu.engine.scored([text], [0], nlu.catalogue)
        scores = probabilities[0].tolist()
        ranking = [
            RasaIntent(name=name or _FALLBACK, confidence=score)
            for name, score in zip(spec.intents, scores, strict=True)
        ]
    else:
        turn = nlu.parse(text)
    confidence = min(intent.confidence for intent in turn.intents)
    names = "+".join(intent.name or _FALLBACK for intent in turn.intents)
    chosen = RasaIntent(name=names, confidence=confidence)
    others = sorted((i for i in ranking if i.name != names), key=lambda i: -i.confidence)
    entities = [
        RasaEntity(
            entity=slot.name,
            start=slot.start,
            end=slot.end,
            value=slot.value,
            confidence_entity=confidence,
            extractor="silstm",
        )
        for slot in turn.slots
    ]
    return RasaParse(
        text=text, intent=chosen, intent_ranking=[chosen, *others][:_RANKED], entities=entities
    )
