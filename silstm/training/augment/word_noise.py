"""Variations of the words outside the slots, so that an intent is more than its few sentences."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from silstm.model.features.word_features import word_features
from silstm.model.spec import Spec, name_words
from silstm.text.function_words import HESITATIONS, NEGATIONS
from silstm.text.words import dictionary
from silstm.training.augment.base import Variation, draw, raised
from silstm.training.augment.slot_values import common_words
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import speech

_WORD_START = re.compile(r"(?<!\S)\S")
_MOST_REORDERED, _MOST_UNKNOWN = 0.2, 0.25
_MOST_SYNONYMS, _MOST_SHORTENED, _MOST_COURTESY = 0.5, 0.15, 0.15


def named_intents(spec: Spec) -> list[TrainingExample]:
    """Each intent's name as a turn of its own, less the words that all the names share."""
    names = [name_words(name or "") for name in spec.intents[1:]]
    own = [[word for word in words if not all(word in other for other in names)] for words in names]
    return [TrainingExample(" ".join(w), (intent,)) for intent, w in enumerate(own, 1) if w]


class StrayWords(Variation):
    """In a spaced language, one of the data's words, away from the slots' edges."""

    @property
    def applies(self) -> bool:
        return not self.data.is_chinese and bool(self._words)

    @cached_property
    def _words(self) -> list[str]:
        outside = (e.with_values(lambda *_: " ").text for e in self.data.examples)
        return sorted({word for text in outside for word in text.split()})

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        starts = (match.start() for match in _WORD_START.finditer(example.text))
        places = [n for n in starts if not any(s.start <= n <= s.end + 1 for s in example.spans)]
        if not places:
            return example
        place = rng.choice(places)
        return example.spliced(place, place, rng.choice(self._words) + " ")


class _ChineseVariation(Variation):
    most: float  # the share that it grows towards as the data grows scarce

    @property
    def applies(self) -> bool:
        return self.data.is_chinese

    def chance(self, example: TrainingExample) -> float:
        return raised(self.weight, self.most, self.data.scarcity_of(example))


@cache
def _synonyms() -> dict[str, list[str]]:
    """Each word's stand-ins. A word of several groups has those of its first."""
    groups = defaultdict(list)
    for line in speech().synonyms:
        for word in line.split():
            groups[word].append(line.split())
    return {word: found[0] for word, found in groups.items()}


@cache
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def whole_words(example: TrainingExample, words: tuple[str, ...]) -> Iterator[re.Match[str]]:
    """Where the turn has any of `words`, outside its slots and not as part of a longer word."""
    found = [
        match
        for match in _any_of(words).finditer(example.text)
        if example.is_outside_slots(*match.span())
    ]
    edges = word_features().edges(example.text) if found else set()
    return (match for match in found if edges.issuperset(match.span()))


class Synonyms(_ChineseVariation):
    """Another word for the same action or thing. It also teaches which words are opposites."""

    most = _MOST_SYNONYMS

    @cached_property
    def _users(self) -> dict[str, set[tuple[int, ...]]]:
        """For each word, the intents whose turns have it."""
        users = defaultdict(set)
        for example in self.data.examples:
            for match in _any_of(tuple(_synonyms())).finditer(example.text):
                users[match[0]].add(example.intents)
        return users

    @cached_property
    def _labels(self) -> dict[str, tuple[int, ...]]:
        return {example.wording: example.intents for example in self.data.examples}

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        found = list(whole_words(example, tuple(_synonyms())))
        varied = example
        for match in sorted(rng.sample(found, min(len(found), 2)), key=lambda m: -m.start()):
            word = rng.choice(_synonyms()[match[0]])
            # The data may tell two intents apart by words that elsewhere mean the same.
            users = self._users.get(word)
            if not users or users & self._users.get(match[0], {example.intents}):
                varied = varied.spliced(*match.span(), word)
        is_taken = self._labels.get(varied.wording, example.intents) != example.intents
        return example if is_taken else varied


@cache
def _everyday_words() -> list[str]:
    return [
        word
        for word, count, part in dictionary()
        if count > 800 and part in ("n", "v", "vn", "a", "d") and {*word}.isdisjoint(NEGATIONS)
    ]


class UnknownWords(_ChineseVariation):
    """An everyday word away from the slots, or every unfamiliar word would be taken for a value."""

    most = _MOST_UNKNOWN

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        if not example.spans:
            return example
        edges = sorted({0, len(example.text), *word_features().edges(example.text)})
        places = [n for n in edges if not any(s.start <= n <= s.end for s in example.spans)]
        if not places:
            return example
        place = rng.choice(places)
        return example.spliced(place, place, rng.choice(_everyday_words()))


class Reorder(_ChineseVariation):
    """The thing before its action, as 空调给我开一下 is of 打开空调."""

    most = _MOST_REORDERED

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        core = core_of(example)
        actions = tuple(
            word for poles in speech().opposites for p in poles for word in p[0].split()
        )
        found = next(whole_words(core, actions), None)
        if not found or found.start() or len(core.text) - found.end() < 2:
            return example
        before, after = rng.choice(speech().reorderings).replace("{do}", found[0]).split("{}")
        return object_of(core, *found.span()).surrounded(before, after)


class Shorten(_ChineseVariation):
    """A turn without its small words, as 查物流 is of 帮我查一下物流."""

    most = _MOST_SHORTENED

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        if _says_stop(example):
            return example
        shorter = example
        for match in reversed(list(whole_words(example, tuple(speech().droppable)))):
            shorter = shorter.spliced(*match.span(), "") if rng.random() < 0.7 else shorter
        return example if len(shorter.text) < 2 or shorter.bare else shorter


class Courtesy(_ChineseVariation):
    """Courtesy words, fillers and wake words, which stay out of the slots."""

    most = _MOST_COURTESY

    def chance(self, example: TrainingExample) -> float:
        return 0 if example.bare else super().chance(example)

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        kinds = {self._opener: 2, self._closer: 4, self._filler: 2, self._wake_word: 2}
        if example.intents[0]:
            kinds |= {self._question: 2, self._reason: 1}
        for _ in range(rng.choice((1, 1, 2))):
            example = draw(kinds, rng)(example, rng)
        return example

    def _opener(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        return example.surrounded(rng.choice(speech().openers))

    def _closer(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        return example.surrounded("", rng.choice(speech().closers))

    def _filler(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        place = rng.choice([0, *(span.start for span in example.spans)])
        return example.spliced(place, place, rng.choice(HESITATIONS))

    def _wake_word(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        pattern = rng.choice(speech().wake_words)
        word = pattern.format(rng.choice(speech().nicknames), rng.choice(common_words(("nz",))))
        return example.surrounded(word) if rng.random() < 0.85 else example.surrounded("", word)

    def _reason(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        return example.surrounded(rng.choice(speech().reasons))

    def _question(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        return core_of(example).surrounded(*rng.choice(speech().polite_questions).split("{}"))


_OPENING = re.compile(
    "(?:请问?你?|麻烦你?|帮我|帮忙|给我(?![妈爸老])|我想要?|我要|能不能|可不可以|可以|嗯|那个)+"
)
_STOP = re.compile("[别不甭].*了")
_CLOSING = re.compile(r"(?:好吗|谢谢|[吧啊呀吗呢了\W])+$")


def _says_stop(example: TrainingExample) -> bool:
    """别开了 turns a thing off, and without its 了 would only forbid turning it on."""
    return bool(_STOP.search(example.text))


def core_of(example: TrainingExample) -> TrainingExample:
    """A command without the courtesy around it, to be built into a longer sentence."""
    closing = None if _says_stop(example) else _CLOSING.search(example.text)
    for found in (closing, _OPENING.match(example.text)):
        if found and len(found[0]) < len(example.text) and example.is_outside_slots(*found.span()):
            example = example.spliced(*found.span(), "")
    return example


def object_of(example: TrainingExample, start: int, end: int) -> TrainingExample:
    """What a command acts on: all but its action, which lies from `start` to `end`."""
    thing = core_of(example.spliced(start, end, ""))
    for word in ("把", "将", "一下", "一点", "点"):
        place = thing.text.find(word)
        if (
            place in (0, len(thing.text) - len(word))
            and place >= 0
            and thing.is_outside_slots(place, place + len(word))
        ):
            thing = thing.spliced(place, place + len(word), "")
    return thing
