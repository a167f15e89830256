"""What a user says when asked for a slot: its bare value, or something else altogether."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from silstm.model.memory import EMPTY, cell_of, last_intent
from silstm.training.augment.base import Generator, draw, raised
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import phrases, speech
from silstm.types import Span

_ANSWERED, _UNANSWERED, _DRESSED, _SIDE_TALK = 0.5, 0.25, 0.3, 0.2
_LEAST_NOVELTY, _MOST_NOVELTY = 0.3, 0.6
# A short out-of-scope turn that was seldom said is most often a name, and so a fine answer.
_NAME_LENGTH, _NAME_REPEATS = 6, 5


class Answers(Generator):
    @property
    def applies(self) -> bool:
        return bool(self._mentions)

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[TrainingExample, Span]]]:
        mentions = defaultdict(list)
        for intent, group in self.data.by_intent.items():
            for example in group if intent else ():
                for span in example.spans:
                    mentions[span.name].append((example, span))
        return dict(mentions)

    @cached_property
    def _repeats(self) -> Counter[str]:
        return Counter(example.text for example in self.data.examples)

    @cached_property
    def _out_of_scope(self) -> set[str]:
        return {example.text for example in self.data.by_intent.get(0, ())}

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        source, span = rng.choice(self._mentions[self._draw_slot(self._mentions, rng)])
        if rng.random() < _ANSWERED:
            return self._answer(source, span, rng)
        if self.data.is_chinese and rng.random() < _UNANSWERED:
            text, memory = rng.choice(phrases("non_answers")), cell_of(source.intents[0])
            if text not in self._repeats or text in self._out_of_scope:
                return TrainingExample(text, OUT_OF_SCOPE, (), memory, expect=span.name)
        return self._other_turn(source, span.name, rng)

    def _draw_slot(self, slots: Iterable[str], rng: random.Random) -> str:
        return draw({slot: len(self._mentions[slot]) ** 0.5 for slot in slots}, rng)

    def _answer(self, source: TrainingExample, span: Span, rng: random.Random) -> TrainingExample:
        data = self.data
        novelty = raised(_LEAST_NOVELTY, _MOST_NOVELTY, data.scarcity)
        value = data.values.another(source, span, novelty, rng)
        spans, memory = (Span(span.name, 0, len(value), value),), cell_of(source.intents[0])
        answer = TrainingExample(value, source.intents, spans, memory, expect=span.name)
        if data.is_chinese and rng.random() < _DRESSED:
            return answer.surrounded(*rng.choice(speech().around_answers).split("{}"))
        return answer

    def _other_turn(
        self, source: TrainingExample, slot: str, rng: random.Random
    ) -> TrainingExample | None:
        data = self.data
        group = rng.choice([data.examples, rng.choice(list(data.by_intent.values()))])
        other = rng.choice(group)
        if data.negatives and rng.random() < _SIDE_TALK:
            other = TrainingExample(rng.choice(data.negatives), OUT_OF_SCOPE)
        is_short_and_rare = (
            len(other.text) <= _NAME_LENGTH and self._repeats[other.text] <= _NAME_REPEATS
        )
        if other.bare or (other.intents == OUT_OF_SCOPE and is_short_and_rare):
            return None
        # The question fits the turn's own history, which may decide its intent.
        topic = last_intent(other.memory or EMPTY)
        if asked := [s for s in data.spec.allowed[topic] if s in self._mentions]:
            slot = self._draw_slot(asked, rng)
        elif other.memory:
            return None
        memory = cell_of(source.intents[0]) if other.memory is None else other.memory
        return other._replace(expect=slot, memory=memory)
