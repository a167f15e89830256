"""Other values for a slot, so that a model learns the sentence around a value and not the value."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, islice

from silstm.lexicon import Lexicon
from silstm.model.spec import Spec
from silstm.text.function_words import PERSON_PRONOUNS, PLACE_PRONOUNS
from silstm.text.normalise import match_key
from silstm.text.pinyin import homophones
from silstm.text.words import dictionary
from silstm.training.augment.typed_values import invent
from silstm.training.data.examples import TrainingExample
from silstm.types import Span
from silstm.values import resolve

_MOST_LISTED = 50_000
_CLOSED_SWAPS = 0.3
_PRONOUNS = frozenset([*PLACE_PRONOUNS, *PERSON_PRONOUNS])


@cache
def common_words(parts: tuple[str, ...] = ()) -> list[str]:
    """jieba's commoner words, of any part of speech or of those given."""
    return [
        word
        for word, count, part in dictionary()
        if (part in parts and count > 3 if parts else count >= 20)
    ]


@cache
def _everyday_words() -> tuple[list[str], list[float]]:
    rows = [
        (word, count**0.8) for word, count, part in dictionary() if count > 200 and part != "ns"
    ]
    return [word for word, _ in rows], list(accumulate(weight for _, weight in rows))


def babble(length: int, rng: random.Random) -> str:
    """Words drawn about as often as they are said, in no order."""
    words, weights = _everyday_words()
    return "".join(rng.choices(words, cum_weights=weights, k=length))


def misheard(text: str, rng: random.Random) -> str:
    """The text with one character replaced by another of its sound, where there is one."""
    place = rng.randrange(len(text))
    others = "" if text[place].isascii() else homophones(text[place])
    return text[:place] + rng.choice(others or text[place]) + text[place + 1 :]


def lone_values(examples: Sequence[TrainingExample]) -> dict[tuple[str, str], str | None]:
    """The (slot, match key) that no two sessions share, each with the session that has it."""
    sources: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for example in examples:
        for span in example.spans:
            found = sources[span.name, match_key(example.heard(span))]
            # Turns with several intents are often composed from the same few sentences.
            if len(example.intents) == 1:
                found.add(example.source)
    return {
        value: min(found, default=None, key=str)
        for value, found in sources.items()
        if len(found) < 2
    }


def _implying(examples: Sequence[TrainingExample]) -> set[tuple[str, str]]:
    """The (slot, text) that bring along an implied argument which the slot's others seldom have."""
    counts: Counter[tuple[str, ...]] = Counter()
    for example in (example for example in examples if example.implied is not None):
        for span in example.spans:
            for extra in ("", *map(repr, example.implied or ())):
                counts.update([(span.name, example.heard(span), extra), (span.name, "", extra)])
    return {
        (slot, text)
        for (slot, text, extra), count in counts.items()
        if count > 2
        and count / counts[slot, text, ""] > 0.5 > counts[slot, "", extra] / counts[slot, "", ""]
    }


class Values:
    def __init__(self, examples: Sequence[TrainingExample], spec: Spec, lexicon: Lexicon) -> None:
        self._spec = spec
        self._implying = _implying(examples)
        mentions: dict[str, list[str]] = defaultdict(list)
        by_intent: dict[tuple[tuple[int, ...], str], list[str]] = defaultdict(list)
        for example in examples:
            for span in example.spans:
                if match_key(heard := example.heard(span)) and heard not in _PRONOUNS:
                    mentions[span.name].append(heard)
                    by_intent[example.intents, span.name].append(heard)
        self.seen = {slot: sorted(set(texts)) for slot, texts in mentions.items()}
        # Intents that share a slot may fill it from different sets, where the data can show it.
        self._own = {
            key: sorted(set(texts)) for key, texts in by_intent.items() if len(texts) > 100
        }
        # Slots such as from.city and to.city hold the same kind of value.
        kinds: dict[str, list[str]] = defaultdict(list)
        for slot, values in self.seen.items():
            kinds[self._kind(slot)] += values
        self._kin = {
            slot: kin
            for slot, values in self.seen.items()
            if (kin := kinds[self._kind(slot)]) != values
        }
        self.listed = {
            slot: [
                name
                for entry in islice(lexicon.entries(slot), _MOST_LISTED)
                for name in (entry.value, *entry.aliases)
                if 0 < len(match_key(name)) <= len(name) <= 32
            ]
            for slot in lexicon.slots
        }
        # A slot is open if its values keep being new, as titles do and genres do not.
        self._open = {
            slot
            for slot, texts in mentions.items()
            if len(self.seen[slot]) > max(3, len(texts) ** 0.75)
        }
        named = self._open if spec.tokens == "characters" else ()
        self._names = {slot: kind for slot in named if (kind := _kind_of_name(self.seen[slot]))}

    def _kind(self, slot: str) -> str:
        return self._spec.without_role(slot).rpartition(".")[2]

    def places(self) -> dict[str, list[str]]:
        """jieba's place names, for each slot whose values are places."""
        return {slot: common_words(("ns",)) for slot, kind in self._names.items() if kind == "ns"}

    def another(
        self, example: TrainingExample, span: Span, novelty: float, rng: random.Random
    ) -> str:
        """A value that implies another argument, as 温度 may imply 空调, neither goes nor comes."""
        like, other = example.heard(span), self._any_other(example, span, novelty, rng)
        return like if self._implying & {(span.name, like), (span.name, other)} else other

    def _any_other(
        self, example: TrainingExample, span: Span, novelty: float, rng: random.Random
    ) -> str:
        slot, like = span.name, example.heard(span)
        if like in _PRONOUNS:
            return like
        kind = self._spec.slot_types.get(self._spec.without_role(slot))
        if kind and self._spec.tokens == "characters":
            return invent(kind, like, rng) if resolve(like, kind) else like
        seen = self._own.get((example.intents, slot)) or self.seen.get(slot, [like])
        spaced = self._spec.tokens == "words"
        if slot in self._open and rng.random() < novelty:
            return _spliced(seen, rng) if spaced else self._novel(slot, rng)
        # A closed slot's word often tells the other slots apart, as "album" does a title's kind.
        # A rare intent's values still change, or it would be known by them.
        telling = spaced and slot not in self._open and (example.intents, slot) in self._own
        if telling and rng.random() > _CLOSED_SWAPS:
            return like
        listed = self.listed.get(self._spec.without_role(slot)) or self._kin.get(slot)
        return rng.choice(listed if listed and rng.random() < 0.5 else seen)

    def _novel(self, slot: str, rng: random.Random) -> str:
        """A value that the data lacks: a name of the slot's kind, two halves, or random words."""
        one, other = rng.choices(self.seen[slot], k=2)
        if slot in self._names and rng.random() < 0.6:
            return rng.choice(common_words((self._names[slot],)))
        if rng.random() < 0.5 and min(len(one), len(other)) > 1 and (one + other).isalpha():
            return one[: rng.randrange(1, len(one))] + other[rng.randrange(1, len(other)) :]
        name = rng.choice(common_words())
        while len(name) < min(len(one), 10) - 1:
            name += rng.choice(common_words())
        return name


def _spliced(values: Sequence[str], rng: random.Random) -> str:
    """The first words of one value and the last of another."""
    head, tail = map(str.split, rng.choices(values, k=2))
    start, end = (rng.randint(1, max(len(words) - 1, 1)) for words in (head, tail))
    return " ".join(head[:start] + tail[end:])


@cache
def _parts_of_speech() -> dict[str, str]:
    return {word: part for word, _, part in dictionary()}


def _kind_of_name(values: Sequence[str]) -> str | None:
    """Whether jieba knows the values mostly as places or as people, by its part of speech."""
    known = _parts_of_speech()
    parts = Counter(known[value] for value in set(values) if value in known)
    return next((part for part in ("ns", "nr") if parts[part] > max(2, parts.total() * 0.4)), None)
