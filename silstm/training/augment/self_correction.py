"""Second thoughts, in which only the last value or the last command counts."""

import random

from silstm.model.memory import cell_of
from silstm.training.augment.base import Generator, draw
from silstm.training.augment.word_noise import core_of
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import speech
from silstm.types import Span

_NOVELTY = 0.2


class SelfCorrected(Generator):
    @property
    def applies(self) -> bool:
        return self.data.is_chinese and bool(self.data.commands)

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        example = self.data.varied(self.data.draw_command(rng), rng)._replace(memory=None)
        if not example.spans:
            return self._other_command(example, rng) if rng.random() < 0.4 else None
        span = rng.choice(example.spans)
        wrong = self.data.values.another(example, span, _NOVELTY, rng)
        if wrong == example.heard(span) or rng.random() < 0.15:
            return self._other_command(example, rng)
        kinds = {self._in_place: 4, self._said_again: 2, self._afterwards: 1, self._a_turn_later: 2}
        return draw(kinds, rng)(example, span, wrong, rng)

    def _other_command(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        """打开车窗不对打开天窗."""
        wrong = core_of(self.data.draw_command(rng)).text
        return core_of(example).surrounded(wrong + rng.choice(speech().retractions))

    def _in_place(
        self, example: TrainingExample, span: Span, wrong: str, rng: random.Random
    ) -> TrainingExample:
        """导航去西湖啊不对灵隐寺."""
        return example.spliced(span.start, span.start, wrong + rng.choice(speech().repairs))

    def _said_again(
        self, example: TrainingExample, span: Span, wrong: str, rng: random.Random
    ) -> TrainingExample:
        """导航去西湖不对去灵隐寺."""
        start = max(span.start - rng.choice((1, 1, 2, 3)), 0)
        if not example.is_outside_slots(start, span.start):
            start = span.start
        repeated = example.text[start : span.start]
        return example.spliced(
            span.start, span.start, wrong + rng.choice(speech().retractions) + repeated
        )

    def _afterwards(
        self, example: TrainingExample, span: Span, wrong: str, rng: random.Random
    ) -> TrainingExample:
        """给小王打电话不对是小李."""
        others = example._replace(spans=tuple(s for s in example.spans if s != span))
        first = others.spliced(span.start, span.end, wrong)
        first, value = first.surrounded("", rng.choice(speech().repairs)), example.heard(span)
        last = Span(span.name, len(first.text), len(first.text) + len(value), value)
        return first._replace(text=first.text + value, spans=(*first.spans, last))

    def _a_turn_later(
        self, example: TrainingExample, span: Span, wrong: str, rng: random.Random
    ) -> TrainingExample:
        """不是西湖是西溪湿地, which takes its intent from the memory cell."""
        if not self.data.config.features.memory:
            return example
        value = example.heard(span)
        bare = TrainingExample(value, example.intents, (Span(span.name, 0, len(value), value),))
        before, after = rng.choice(speech().later_repairs).split("{new}")
        said = bare.surrounded(before.replace("{old}", wrong), after.replace("{old}", wrong))
        return said._replace(memory=cell_of(example.intents[0]))
