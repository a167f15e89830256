"""An epoch's turns: the labelled ones, varied at random, and generated ones beside them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from silstm.config import Config
from silstm.lexicon import Lexicon
from silstm.runtime.spec import Spec
from silstm.training.augment.multi_intent import Composer, Mix
from silstm.training.augment.out_of_scope import Negatives
from silstm.training.augment.slot_values import Values, misheard
from silstm.training.augment.word_noise import StrayWords, named_intents
from silstm.training.data.examples import Lesson
from silstm.types import MAX_TURN_CHARACTERS, Span

_HALVING = 27  # so many out-of-scope turns in the data halve the generated ones
_AROUND_ANSWERS = [("", "")] * 12 + [("是", ""), ("", "吧"), ("就", "吧"), ("嗯", ""), ("", "啊")]


class Augmenter:
    def __init__(
        self,
        lessons: Sequence[Lesson],
        taught: Sequence[Lesson],
        spec: Spec,
        config: Config,
        lexicon: Lexicon,
        *,
        mixes: Sequence[Mix] = (),
        negatives: bool = True,
    ) -> None:
        """`taught` are turns that a teacher or a base model labelled; each epoch draws on them."""
        self._strays = None
        if spec.tokens == "words" and config.augment.stray_words:
            lessons, self._strays = [*lessons, *named_intents(spec)], StrayWords(lessons)
        self._lessons, self._taught, self._spec, self._shares = (
            lessons,
            taught,
            spec,
            config.augment,
        )
        self._size = max(len(lessons), config.training.small_data)
        # The fewer the examples, the more often each is repeated, so the more it has to vary.
        self._scarcity = scarcity = 1 - len(lessons) / self._size
        self._swap, self._novelty = (
            share and share + (most - share) * scarcity * (share < most)
            for share, most in ((self._shares.swap_values, 0.7), (self._shares.novel_values, 0.6))
        )
        self.values = Values(lessons, spec, lexicon)
        self._composer = Composer(lessons, spec, mixes)
        self._by_intent: dict[int, list[Lesson]] = defaultdict(list)
        self._by_slot: dict[str, list[tuple[Lesson, Span]]] = defaultdict(list)
        for lesson in lessons:
            if len(lesson.intents) == 1:
                self._by_intent[lesson.intents[0]].append(lesson)
                for span in lesson.spans if lesson.intents[0] else ():
                    self._by_slot[span.name].append((lesson, span))
        self._repeats = Counter(lesson.text for lesson in lessons)
        self._negatives = None
        self._shortage = 1 / (1 + (len(self._by_intent.get(0, ())) / _HALVING) ** 2)
        if negatives and self._shortage > 0.01 and self._shares.out_of_scope:
            self._negatives = Negatives(lessons, spec)

    def epoch(self, rng: random.Random, *, plain: bool = False) -> list[Lesson]:
        """With `plain`, each labelled turn is there as it was written, and no intent is boosted."""
        lessons = [
            lesson for lesson in self._draw(rng, plain) if len(lesson.text) <= MAX_TURN_CHARACTERS
        ]
        return [self._placed(lesson, rng) for lesson in lessons]

    def varied(self, lesson: Lesson, rng: random.Random, swap: float | None = None) -> Lesson:
        if swap is None:  # which bare names are commands is for the data to say, if there is enough
            swap = self._swap * self._scarcity if lesson.bare else self._swap
        if lesson.spans and rng.random() < swap:
            another = partial(self.values.another, lesson, novelty=self._novelty, rng=rng)
            lesson = lesson.rewritten(lambda span, _: another(span))
        if lesson.spans and rng.random() < self._shares.homophones:
            typed = self._spec.slot_types
            lesson = lesson.rewritten(
                lambda s, text: text if s.name in typed else misheard(text, rng)
            )
        if self._strays and rng.random() < self._shares.stray_words:
            lesson = self._strays(lesson, rng)
        return lesson

    def _draw(self, rng: random.Random, plain: bool) -> Iterator[Lesson]:
        shares, size = self._shares, self._size
        copies = size // len(self._lessons)
        lessons = [*self._lessons] * copies + rng.sample(self._lessons, size % len(self._lessons))
        for group in () if plain else self._by_intent.values():
            lessons += rng.choices(group, k=max(0, shares.balance - copies * len(group)))
        for number, lesson in enumerate(lessons):
            yield lesson if plain and number < len(self._lessons) else self.varied(lesson, rng)
        for _ in range(int(shares.compose * size)):
            if parts := self._composer.choose(rng):
                yield self._composer.join([self.varied(part, rng) for part in parts], rng)
        for _ in range(int(shares.out_of_scope * size * self._shortage * (1 - self._scarcity / 2))):
            if self._negatives and (negative := self._negatives(rng)):
                yield negative
        for _ in range(int(shares.answers * size) if self._by_slot else 0):
            yield from self._answer(rng)
        yield from rng.sample(self._taught, min(len(self._taught), int(shares.distil * size)))

    def _answer(self, rng: random.Random) -> Iterator[Lesson]:
        """What a user says when asked for a slot: its bare value, or something else altogether."""
        slots = list(self._by_slot)
        slot = rng.choices(slots, [len(self._by_slot[slot]) ** 0.5 for slot in slots])[0]
        source, span = rng.choice(self._by_slot[slot])
        memory = 2 * source.intents[0]
        if rng.random() < 0.55:
            value = self.values.another(source, span, max(self._novelty, 0.3), rng)
            before, after = rng.choice(
                _AROUND_ANSWERS if self._spec.tokens == "characters" else [("", "")]
            )
            answer = Span(slot, len(before), len(before) + len(value), value)
            yield Lesson(before + value + after, source.intents, (answer,), memory, expect=slot)
            return
        other = rng.choice(rng.choice([self._lessons, rng.choice(list(self._by_intent.values()))]))
        if self._negatives and self._negatives.phrases and rng.random() < 0.2:
            other = Lesson(rng.choice(self._negatives.phrases), (0,))
        # A short out-of-scope turn that was said only once is most often a name: a fine answer.
        if other.bare or (
            other.intents == (0,) and len(other.text) < 7 and self._repeats[other.text] < 6
        ):
            return
        # The question fits the turn's own history, which may decide its intent.
        asked = [s for s in self._spec.allowed[(other.memory or 0) // 2] if s in self._by_slot]
        if asked:
            slot = rng.choices(asked, [len(self._by_slot[slot]) ** 0.5 for slot in asked])[0]
        if asked or not other.memory:
            yield other._replace(
                expect=slot, memory=memory if other.memory is None else other.memory
            )

    def _placed(self, lesson: Lesson, rng: random.Random) -> Lesson:
        """A turn from outside any session goes under a random history."""
        memory = lesson.memory
        if memory is None:
            memory = rng.choice(self._lessons).memory if rng.random() < 0.7 else None
        if memory is None:
            memory = rng.randrange(2 * len(self._spec.intents)) * (rng.random() < 0.7)
        if self._negatives:  # the data seldom shows what follows out-of-scope speech
            memory |= rng.random() < 0.3
        return lesson if memory == lesson.memory else lesson._replace(memory=memory)
