"""Replay: a base model labels generated turns, and the extended model learns those too."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from silstm.formats import read_corpus
from silstm.model.features.vocabulary import common_characters
from silstm.model.memory import EMPTY, cell_count, cell_of
from silstm.runtime import Pipeline
from silstm.text.normalise import match_key
from silstm.text.words import segmenter
from silstm.training.augment.base import TrainingSet, draw
from silstm.training.augment.out_of_scope import OutOfScope, grams, telling_grams
from silstm.training.augment.sampler import Sampler
from silstm.training.augment.slot_values import common_words, misheard
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import PHRASES, everyday_phrases
from silstm.training.transfer.distill import Question, Teachers

_REPLAYED = 30_000
_SEARCH_ROUNDS = 8
_MUTATIONS = 400  # for each intent, in each round
_KEPT_AN_INTENT = 40


def replayed(base: Pipeline, data: TrainingSet, seed: int) -> list[TrainingExample]:
    """What the base says of many texts, less those on which the user's labels have a say."""
    rng, teacher, examples = random.Random(seed), Teachers([base], data.spec), data.examples

    def with_history(text: str) -> Question:
        if rng.random() < 0.7:
            return text, rng.randrange(cell_count(len(data.spec.intents)))
        return text, cell_of(0, interrupted=rng.random() < 0.5)

    files = [PHRASES / name for name in data.config.training.replay]
    listed = [example.text for example in read_corpus(files).examples] if files else []
    found = _commands(teacher, examples, len(base.spec.intents), rng)
    known = teacher.label(map(with_history, listed + found), None)
    texts = _Texts(replace(data, examples=known, pseudo_labelled=()), examples, rng)

    theirs = {match_key(example.text) for example in examples}
    telling = partial(telling_grams, examples, [*listed, *everyday_phrases()], elsewhere=0.008)
    # Of the things that the user's data names, one mention is enough.
    things = telling(pairs=0, singles=1).intersection(common_words(("n",)))
    topical = telling(pairs=0.25, singles=0.4) | things
    drawn = (texts.draw() for _ in range(_REPLAYED))
    kept = [t for t in drawn if match_key(t) not in theirs and not grams(t) & topical]
    return teacher.label(map(with_history, kept), "Asking the base model")


class _Texts:
    """Texts around those that the base is known to understand, and around the user's."""

    def __init__(
        self, known: TrainingSet, users: Sequence[TrainingExample], rng: random.Random
    ) -> None:
        self._known, self._users, self._rng = known, users, rng
        self._slotted = [e for e in known.examples if e.spans] or known.examples
        self._augmented = Sampler(known).epoch(rng)
        self._unrelated = OutOfScope(known, 1)

    def draw(self) -> str:
        kinds = {
            self._as_known: 15,
            self._as_augmented: 15,
            self._with_other_values: 20,
            self._bare_value: 10,
            self._users_wording: 10,
            self._misheard: 5,
            self._everyday: 13,
            self._noise: 12,
        }
        return draw(kinds, self._rng)()

    def _as_known(self) -> str:
        return self._rng.choice(self._known.examples).text

    def _as_augmented(self) -> str:
        return self._rng.choice(self._augmented).text

    def _swapped(self) -> TrainingExample:
        rng, values = self._rng, self._known.values
        example = rng.choice(self._slotted)
        if rng.random() < 0.4:
            return example.with_values(lambda _, text: _name(text, rng))
        return example.with_values(lambda span, _: values.another(example, span, 0.15, rng))

    def _with_other_values(self) -> str:
        return self._swapped().text

    def _bare_value(self) -> str:
        example = self._swapped()
        return example.heard(example.spans[0]) if example.spans else example.text

    def _users_wording(self) -> str:
        """Around other things than the user's."""
        rng = self._rng
        words = segmenter().cut(rng.choice(self._users).text)
        return "".join(rng.choice(common_words()) if rng.random() < 0.4 else w for w in words)

    def _misheard(self) -> str:
        return misheard(self._as_known() + self._rng.choice(("", self._everyday())), self._rng)

    def _everyday(self) -> str:
        return self._rng.choice(everyday_phrases())

    def _noise(self) -> str:
        return self._unrelated.text(self._rng) if self._known.commands else self._everyday()


def _name(like: str, rng: random.Random) -> str:
    if like.isascii():
        return like
    words = [rng.choice(common_words(("ns", "nr", "nt", "nz")))]
    return "".join(words + rng.choices(common_words(), k=rng.randrange(3)))


def _commands(
    teacher: Teachers, examples: Sequence[TrainingExample], intents: int, rng: random.Random
) -> list[str]:
    """Texts that the base model takes for each of its intents, found by mutation and selection."""
    words = [*common_characters()[97:3852], *rng.sample(common_words(), 6000)]
    texts = [*words, *everyday_phrases(), *(example.text for example in examples)]
    best: dict[int, dict[str, float]] = defaultdict(dict)
    for _ in range(_SEARCH_ROUNDS):
        answers = teacher.label(((text, EMPTY) for text in texts), None)
        for intent in range(1, intents):
            scores = {a.text: a.soft[intent] - 0.01 * len(a.text) for a in answers if a.soft}
            ranked = sorted((best[intent] | scores).items(), key=lambda item: -item[1])
            best[intent] = dict(ranked[:_KEPT_AN_INTENT])
        texts = []
        for parents in map(list, best.values()):
            for _ in range(_MUTATIONS):
                text, piece = rng.choice(parents), rng.choice(rng.choice((words, parents)))
                place = rng.randint(0, len(text))
                texts.append(
                    text[:place] + piece[rng.randrange(2) :] + text[place + rng.randrange(3) :]
                )
    return [text for found in best.values() for text in found]
