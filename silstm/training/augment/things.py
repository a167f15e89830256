"""What each of the data's commands acts on, and which everyday things the data never names."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from silstm.text.function_words import COURTESIES
from silstm.training.calls.topics import Topics
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import PHRASES, follow_up_speech

Pair = tuple[str, str]  # a thing and a property, by their first names; either may be empty
_BY_CHANCE = 0.02  # of an intent's turns


@dataclass(frozen=True)
class ThingSpeech:
    """`phrases/things.toml` describes these. Things and properties go by their first names."""

    chores: dict[str, list[str]]
    complaints: list[str]
    mentions: list[str]
    results: list[str]
    left_on: list[str]
    left_off: list[str]
    troubles: list[str]
    qualities: dict[str, list[str]]
    feelings: dict[str, list[str]]
    properties: dict[str, list[str]]  # of each thing
    names: dict[str, list[str]]  # of each thing and each property


@cache
def thing_speech() -> ThingSpeech:
    lists = tomllib.loads((PHRASES / "things.toml").read_text("utf-8"))
    things, synonyms = lists.pop("things"), lists.pop("properties")
    properties = {names.split()[0]: own.split() for names, own in things.items()}
    names = {name: [name] for own in properties.values() for name in own}
    names |= {name: [name, *others.split()] for name, others in synonyms.items()}
    names |= {own.split()[0]: own.split() for own in things}
    return ThingSpeech(**lists, properties=properties, names=names)


class Command(NamedTuple):
    """An example that switches or adjusts something, which it names outside its slots."""

    example: TrainingExample
    action: str  # a key of `follow_ups.toml`'s actions
    verb: tuple[int, int]
    object: tuple[int, int]
    name: str  # the object as it is said, such as 座椅的温度
    thing: str
    property: str


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def usual_terms(examples: Iterable[TrainingExample]) -> list[str]:
    """The things and properties that some intent's turns name more than by chance."""
    texts = defaultdict(list)
    for example in examples:
        texts[example.intents].append(example.text)
    texts.pop(OUT_OF_SCOPE, None)
    return [
        term
        for term, names in thing_speech().names.items()
        for joined, size in (("\n".join(own), len(own)) for own in texts.values())
        if sum(map(joined.count, names)) > 1 + _BY_CHANCE * size
    ]


class Things:
    def __init__(
        self, examples: Sequence[TrainingExample], values: Iterable[str], topics: Topics
    ) -> None:
        """`examples` are in scope, and so are `values`, such as the entries of thesauri."""
        self._topics, words = topics, thing_speech()
        self._verbs = {v: name for name, a in follow_up_speech().actions.items() for v in a.verbs}
        own = {word for topic in topics.of.values() if topic.action for word in topic.words}
        self._terms = {word: word for word in sorted(own - {*self._verbs, *COURTESIES})}
        self._terms |= {name: term for term, names in words.names.items() for name in names}
        self._term = re.compile(_any_of(self._terms))
        self._object = re.compile(f"(?:{self._term.pattern})(?:的?(?:{self._term.pattern}))*")
        self._verb = re.compile(_any_of(self._verbs))
        # Where a slot names the thing, as in 打开[台灯], any thing may be meant.
        self.open_actions = {topic.action for topic in topics.of.values() if topic.slots}
        for example in examples:
            if any(self._terms.get(example.heard(s)) in words.properties for s in example.spans):
                self.open_actions.update(map(self._verbs.get, self._verb.findall(example.wording)))

        texts: dict[tuple[int, ...], str] = defaultdict(str)
        for example in examples:
            texts[example.intents] += example.text + "\n"
        self._intents = [
            (self._terms_in(text), {action for v, action in self._verbs.items() if v in text})
            for text in texts.values()
        ]
        listed = {self._terms[value] for value in values if value in self._terms}
        self._named = listed.union(*(terms for terms, _ in self._intents))
        self.commands = list(filter(None, map(self._command, examples)))
        # By each of their two terms. Those under "" are a thing alone or a property alone.
        self.lacking: dict[str, list[Pair]] = {term: [] for term in ("", *self._terms.values())}
        for pair in dict.fromkeys(self._lacking()):
            for term in pair:
                self.lacking[term].append(pair)

    def actions_on(self, command: Command) -> set[str] | None:
        """What the data does to the command's object, or None if it does so in unlisted words."""
        term = command.property or command.thing
        found = [actions for terms, actions in self._intents if term in terms]
        return set().union(*found) if all(found) else None

    def _terms_in(self, text: str) -> set[str]:
        """A name counts inside a longer one too, unless it is one character, as 窗 in 天窗 is."""
        inner = {term for name, term in self._terms.items() if len(name) > 1 and name in text}
        return inner | {self._terms[name] for name in self._term.findall(text)}

    def _command(self, example: TrainingExample) -> Command | None:
        objects, verbs = (
            [m for m in pattern.finditer(example.text) if example.is_outside_slots(*m.span())]
            for pattern in (self._object, self._verb)
        )
        if len(objects) != 1:
            return None
        start, end = objects[0].span()
        verbs = [verb for verb in verbs if verb.end() <= start or end <= verb.start()]
        topic = self._topics.of.get(example.intents[0])
        if len(verbs) != 1 or not topic or topic.action != (action := self._verbs[verbs[0][0]]):
            return None
        terms = [self._terms[name] for name in self._term.findall(objects[0][0])]
        words = thing_speech()
        properties = [t for t in terms if t in words.names and t not in words.properties]
        thing = next((term for term in terms if term not in properties), "")
        places = verbs[0].span(), (start, end)
        return Command(example, action, *places, objects[0][0], thing, [*properties, ""][0])

    def _lacking(self) -> list[Pair]:
        """Things that the data never names, and properties that it has for other things only."""
        properties = thing_speech().properties
        pairs = [(thing, "") for thing in properties if thing not in self._named]
        for thing, own in properties.items():
            for name in own:
                users = [terms for terms, _ in self._intents if name in terms]
                # An intent that names no owner, as 调高温度 does, may mean any.
                owners = [{t for t in terms if name in properties.get(t, ())} for terms in users]
                if all(named and thing not in named for named in owners):
                    pairs.append((thing, name))
                if name not in self._named:
                    pairs.append(("", name))
        return pairs
