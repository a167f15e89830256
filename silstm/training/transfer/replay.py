"""Extending a model without its corpus: it rehearses turns that it has labelled for itself."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from silstm.config import Config
from silstm.formats import read_corpus
from silstm.runtime import Pipeline
from silstm.runtime.spec import Spec
from silstm.runtime.vocabulary import common_characters
from silstm.text.normalise import match_key
from silstm.text.words import segmenter
from silstm.training.augment.out_of_scope import PHRASES, Negatives, grams, phrases, telling_grams
from silstm.training.augment.sampler import Augmenter
from silstm.training.augment.slot_values import common_words, misheard
from silstm.training.data.examples import Lesson
from silstm.training.transfer.distill import Question, Teachers

_REHEARSED = 60_000
_SEARCH_ROUNDS = 8
_KEPT_AN_INTENT = 40


def rehearsal(
    base: Pipeline, lessons: Sequence[Lesson], spec: Spec, config: Config, seed: int
) -> list[Lesson]:
    """What the base model says of many texts, less those on which the user's labels have a say."""
    rng, teacher = random.Random(seed), Teachers([base], spec)
    intents = len(base.spec.intents)

    def placed(text: str) -> Question:
        return text, rng.randrange(2 * len(spec.intents)) if rng.random() < 0.7 else rng.randrange(
            2
        )

    everyday = [example.text for example in read_corpus([PHRASES / "car.txt"]).examples]
    known = teacher.label(map(placed, everyday + _commands(teacher, lessons, intents, rng)), None)
    augmenter = Augmenter(known, (), spec, config, base.catalogue.lexicon)
    negatives = Negatives(known, spec)
    slotted = [lesson for lesson in known if lesson.spans] or known

    def text() -> str:
        kind = rng.random()
        if kind < 0.2:
            return rng.choice(known).text
        if kind < 0.55:
            lesson = augmenter.varied(rng.choice(slotted), rng, swap=0.8)
            if rng.random() < 0.4:
                lesson = lesson.rewritten(lambda _, text: _name(text, rng))
            return lesson.heard(lesson.spans[0]) if lesson.spans and kind < 0.32 else lesson.text
        if kind < 0.65:  # the user's wording around other things
            words = list(segmenter().cut(rng.choice(lessons).text))
            return "".join(rng.choice(common_words()) if rng.random() < 0.4 else w for w in words)
        if kind < 0.72:
            return misheard(rng.choice(known).text + rng.choice(("", rng.choice(phrases()))), rng)
        if kind < 0.8:
            return rng.choice(phrases())
        return (negatives(rng) or rng.choice(known)).text

    texts = [text() for _ in range(_REHEARSED)]
    theirs = {match_key(lesson.text) for lesson in lessons}
    telling = partial(telling_grams, lessons, [*everyday, *phrases()], elsewhere=0.008)
    # Of the things that the user's data names, one mention is enough.
    things = telling(pairs=0, singles=1).intersection(common_words(("n",)))
    topical = telling(pairs=0.25, singles=0.4) | things
    kept = [t for t in texts if match_key(t) not in theirs and not grams(t) & topical]
    return teacher.label(map(placed, kept), "Asking the base model")


def _name(like: str, rng: random.Random) -> str:
    if like.isascii():
        return like
    words = [rng.choice(common_words(("ns", "nr", "nt", "nz")))]
    return "".join(words + rng.choices(common_words(), k=rng.randrange(3)))


def _commands(
    teacher: Teachers, lessons: Sequence[Lesson], intents: int, rng: random.Random
) -> list[str]:
    """Texts that the base model takes for each of its intents, found by mutation and selection."""
    words = [*common_characters()[97:3852], *rng.sample(common_words(), 6000)]
    texts = [*words, *phrases(), *(lesson.text for lesson in lessons)]
    best: dict[int, dict[str, float]] = defaultdict(dict)
    for _ in range(_SEARCH_ROUNDS):
        answers = teacher.label(((text, 0) for text in texts), None)
        for intent in range(1, intents):
            scores = {a.text: a.soft[intent] - 0.01 * len(a.text) for a in answers if a.soft}
            ranked = sorted((best[intent] | scores).items(), key=lambda item: -item[1])
            best[intent] = dict(ranked[:_KEPT_AN_INTENT])
        texts = []
        for parents in map(list, best.values()):
            for _ in range(400):
                text, piece = rng.choice(parents), rng.choice(rng.choice((words, parents)))
                place = rng.randint(0, len(text))
                texts.append(
                    text[:place] + piece[rng.randrange(2) :] + text[place + rng.randrange(3) :]
                )
    return [text for found in best.values() for text in found]
