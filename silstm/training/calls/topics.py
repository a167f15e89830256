"""Each intent's thing and action, as its examples show them, and which intents share which."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from silstm.model.features.word_features import word_features
from silstm.model.graphs import Array
from silstm.model.memory import EMPTY, last_intent
from silstm.model.relations import FULL_KINSHIP, Relation
from silstm.model.spec import Spec
from silstm.networks.heads import FollowUps
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import follow_up_speech, speech

_MOST_READ = 60  # of an intent's examples
_USUAL = 0.25  # a word in this share of an intent's examples is its own, and so is such an action
_NAMED = 0.4  # where fewer examples name a thing, a slot names it: 打开[台灯]
_RELATIVE = ("up", "down")


class Word(NamedTuple):
    text: str
    start: int
    end: int


class Topic(NamedTuple):
    action: str | None  # a key of `follow_ups.toml`'s actions
    words: frozenset[str]  # that name its thing
    slots: frozenset[str]  # that name its thing, where no word does
    features: Counter[str]  # how often the characters of those words occur, and those slots

    def is_named_in(self, example: TrainingExample) -> bool:
        """By character, since 开窗 is one word."""
        has_slot = any(span.name in self.slots for span in example.spans)
        return has_slot or any(character in self.features for character in example.wording)


@cache
def _actions() -> dict[str, str]:
    """Each verb's action."""
    return {
        verb: name for name, action in follow_up_speech().actions.items() for verb in action.verbs
    }


@cache
def _small_words() -> frozenset[str]:
    words = follow_up_speech()
    others = (word for action in words.actions.values() for word in action.also)
    return frozenset([*_actions(), *others, *speech().droppable, *words.small_words])


def words_of(example: TrainingExample) -> Iterator[Word]:
    """The words outside the slots."""
    edges = {0, len(example.text)} | {edge for span in example.spans for edge in span[1:3]}
    edges |= word_features().edges(example.text)
    for start, end in pairwise(sorted(edges)):
        if example.is_outside_slots(start, end):
            yield Word(example.text[start:end], start, end)


def _actions_in(example: TrainingExample) -> set[str]:
    """A verb may be two of jieba's words, as 调高 is."""
    words, found, place = [word.text for word in words_of(example)], set(), 0
    while place < len(words):
        size = next((n for n in (3, 2, 1) if "".join(words[place : place + n]) in _actions()), 0)
        if size:
            found.add(_actions()["".join(words[place : place + size])])
        place += size or 1
    return found


def _topic(examples: Sequence[TrainingExample], spec: Spec) -> Topic:
    examples = examples[:: len(examples) // _MOST_READ + 1]
    actions = Counter(action for example in examples for action in _actions_in(example))
    action, count = max(actions.items(), key=lambda item: item[::-1], default=(None, 0))
    said = [{word.text for word in words_of(example)} - _small_words() for example in examples]
    counts, usual = Counter(word for words in said for word in words), _USUAL * len(examples)
    is_noun = word_features().is_noun
    words = {
        word
        for word, n in counts.items()
        if (is_noun(word) and n >= usual / 5)
        or (n >= usual and len(word) > 1 and not word.isascii())
    }
    verbs = {*"".join(_actions()), *"".join(follow_up_speech().small_words)}
    features = Counter[str]()
    for word in words:
        features.update(dict.fromkeys(set(word) - verbs, counts[word]))
    slots = Counter(name for example in examples for name in {s.name for s in example.spans})
    own = frozenset[str]()
    if sum(not words.isdisjoint(each) for each in said) < _NAMED * len(examples):
        own = frozenset(n for n in slots if slots[n] >= usual and n not in spec.slot_types)
        features.update({f"<{name}>": slots[name] for name in own})
    return Topic(action if count >= usual else None, frozenset(words), own, features)


class Topics:
    def __init__(self, examples: Sequence[TrainingExample], spec: Spec) -> None:
        self._spec = spec
        whole = defaultdict(list)
        for example in examples:
            if example.relation is Relation.WHOLE and len(example.intents) == 1:
                whole[example.intents[0]].append(example)
        self.of = {intent: _topic(group, spec) for intent, group in whole.items() if intent}
        self._followed = {
            (last_intent(example.memory or EMPTY), example.intents[0])
            for example in examples
            if example.relation is Relation.LABELLED
        }

    def with_relation(self, example: TrainingExample) -> TrainingExample:
        """An example that acts on no named thing is open: 调到二十度 may go on from 副驾太热了."""
        topic = self.of.get(example.intents[0])
        if example.relation is not Relation.WHOLE or not topic or not topic.action:
            return example
        is_open = not topic.is_named_in(example) and topic.action in _actions_in(example)
        return example._replace(relation=Relation.OPEN) if is_open else example

    def without_carried_steps(self, spec: Spec) -> Spec:
        """再高一点 after 调高两度 is a little more, and not two degrees more."""
        parameters = dict(spec.parameters)
        for intent, topic in self.of.items():
            if topic.action in _RELATIVE and (name := spec.intents[intent]):
                parameters[name] = {
                    key: own | {"carried": "never"} if "carried" in own else own
                    for key, own in parameters[name].items()
                }
        return replace(spec, parameters=parameters)

    def initialise(self, head: FollowUps) -> None:
        """A base model keeps what it knew of its own intents."""
        head.kinship.copy_(head.kinship.maximum(torch.from_numpy(self.kinship())))
        for intent, topic in self.of.items():
            if topic.action and not head.actions[intent].any():
                head.actions[intent, list(follow_up_speech().actions).index(topic.action)] = 1

    def kinship(self) -> Array:
        """[last intent, its thing or its action, intent], from 0 to FULL_KINSHIP."""
        size, known = len(self._spec.intents), list(self.of)
        table = np.zeros((2, size, size))
        if any(topic.features for topic in self.of.values()):
            things = normalize(DictVectorizer().fit_transform(t.features for t in self.of.values()))
            table[0][np.ix_(known, known)] = (things @ things.T).toarray()
        for one, ours in self.of.items():
            table[1, one, known] = [self._shares_action(one, ours, other) for other in known]
        table[:, known, known] = 1
        for last, intent in self._followed:
            table[0, last, intent] = max(table[0, last, intent], 0.5 * bool(last and intent))
        return np.round(table.transpose(1, 0, 2) * FULL_KINSHIP).astype(np.uint8)

    def _shares_action(self, one: int, ours: Topic, other: int) -> float:
        """Without a common verb, two intents do the like if they take the same slots."""
        if ours.action or self.of[other].action:
            return ours.action == self.of[other].action
        slots, others = set(self._spec.allowed[one]), set(self._spec.allowed[other])
        return len(slots & others) / (len(slots | others) or 1)
